- id: hermes-plugin-lsp
  name: hermes-plugin-lsp check
  description: Check Hermes Agent plugins without running their code
  entry: hermes-plugin-lsp check
  language: python
  # A change to one file, or its removal, can break another, so whole plugins are checked.
  pass_filenames: false
  always_run: true

# Save as .github/workflows/plugins.yml, and set the repository variable
# HERMES_PLUGIN_LSP to git+<repository URL>@<commit>.
name: Hermes plugins

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the checker
        env:
          SOURCE: ${{ vars.HERMES_PLUGIN_LSP }}
        run: python -I -m pip install "${SOURCE:?set the repository variable HERMES_PLUGIN_LSP}"
      - name: Check the plugins, and load each in a sandbox
        run: hermes-plugin-lsp doctor --ci --fail-on warning --format github

if vim.g.loaded_hermes_plugin_lsp then
  return
end
vim.g.loaded_hermes_plugin_lsp = true

-- A plugin's code may have been opened before it had a manifest, and so before the server had a reason to attach.
vim.api.nvim_create_autocmd('BufWritePost', {
  group = vim.api.nvim_create_augroup('hermes_plugin_lsp', {}),
  pattern = { 'plugin.yaml', 'plugin.yml', 'pyproject.toml' },
  callback = function()
    require('hermes_plugin_lsp').attach_open_buffers()
  end,
})

vim.api.nvim_create_user_command('HermesPlugin', function(command)
  require('hermes_plugin_lsp.commands').run(command.args)
end, {
  nargs = '+',
  desc = 'Run the doctor, call a tool, make a plugin, restart the server or show its log',
  complete = function(lead, line)
    return require('hermes_plugin_lsp.commands').complete(lead, line)
  end,
})

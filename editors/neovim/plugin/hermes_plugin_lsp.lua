if vim.g.loaded_hermes_plugin_lsp then
  return
end
vim.g.loaded_hermes_plugin_lsp = true

vim.api.nvim_create_user_command('HermesPlugin', function(command)
  require('hermes_plugin_lsp.commands').run(command.args)
end, {
  nargs = '+',
  desc = 'Run the doctor, call a tool, make a plugin, restart the server or show its log',
  complete = function(lead, line)
    return require('hermes_plugin_lsp.commands').complete(lead, line)
  end,
})

-- A plugin manager that adds this folder to 'runtimepath' late has not run plugin/.
vim.cmd.runtime('plugin/hermes_plugin_lsp.lua')

local plugin = require('hermes_plugin_lsp')

---@type vim.lsp.Config
return {
  cmd = { 'hermes-plugin-lsp', 'serve' },
  -- Outside the project, so that no relative entry of PATH or PYTHONPATH leads into it.
  cmd_cwd = vim.uv.os_homedir(),
  filetypes = { 'python', 'yaml', 'toml' },
  root_dir = function(bufnr, on_dir)
    local folder = plugin.plugin_folder(vim.api.nvim_buf_get_name(bufnr))
    if folder then
      on_dir(vim.fs.root(folder, '.git') or folder)
    end
  end,
  -- Neovim sends `settings` only after the server has started, and by then it would have begun to look for Hermes.
  before_init = function(params, config)
    local settings = vim.tbl_get(config, 'settings', 'hermesPluginLsp') or {}
    params.initializationOptions = vim.tbl_extend('force', vim.empty_dict(), settings, config.init_options or {})
  end,
  handlers = { ['hermesPluginLsp/status'] = plugin.on_status },
}

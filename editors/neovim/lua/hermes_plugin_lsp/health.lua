local plugin = require('hermes_plugin_lsp')

local M = {}

local function check_server(program)
  if vim.fn.executable(program) == 0 then
    return vim.health.error(("'%s' is not on PATH"):format(program), 'See :help hermes-plugin-lsp-install')
  end
  local ran = vim.system({ program, '--version' }, { text = true, cwd = vim.uv.os_homedir() }):wait(10000)
  if ran.code == 0 then
    vim.health.ok(('%s, at %s'):format(vim.trim(ran.stdout), vim.fn.exepath(program)))
  else
    vim.health.error(("'%s --version' failed: %s"):format(program, vim.trim(ran.stderr)))
  end
end

function M.check()
  vim.health.start('Set-up')
  if vim.fn.has('nvim-0.11.2') == 0 then
    return vim.health.error('Neovim 0.11.2 or later is needed')
  end
  local cmd = vim.lsp.config[plugin.name].cmd
  if type(cmd) == 'table' then
    check_server(cmd[1])
  end
  if vim.lsp.is_enabled(plugin.name) then
    vim.health.ok('The server is enabled')
  else
    vim.health.warn('The server is not enabled', ("Call vim.lsp.enable('%s')"):format(plugin.name))
  end

  vim.health.start('Open plugins')
  if vim.tbl_isempty(plugin.statuses) then
    vim.health.info('None')
  end
  for folder, status in vim.spairs(plugin.statuses) do
    vim.health.info(('%s: %s\n%s'):format(folder, plugin.describe(status), status.summary))
  end
end

return M

local M = {}

M.name = 'hermes_plugin_lsp'

---@class hermes_plugin_lsp.Status
---@field root string
---@field host string
---@field sandbox string?
---@field state 'idle'|'running'|'passed'|'failed'|'inconclusive'|'blocked'|'closed'
---@field summary string

--- By plugin folder.
---@type table<string, hermes_plugin_lsp.Status>
M.statuses = {}

local function is_file(folder, name)
  local about = vim.uv.fs_stat(vim.fs.joinpath(folder, name))
  return about ~= nil and about.type == 'file'
end

local function has_entry_point(folder)
  local file = is_file(folder, 'pyproject.toml') and io.open(vim.fs.joinpath(folder, 'pyproject.toml'))
  if not file then
    return false
  end
  local text = file:read('*a')
  file:close()
  return text:find('hermes_agent.', 1, true) ~= nil
end

--- Only a reason to start the server, which has the last word on what is a plugin.
---@param file string
---@return string?
function M.plugin_folder(file)
  if file == '' then
    return nil
  end
  for folder in vim.fs.parents(file) do
    if is_file(folder, 'plugin.yaml') or is_file(folder, 'plugin.yml') or has_entry_point(folder) then
      return folder
    end
  end
  return file:match('^(.*/%.?hermes/plugins/[^/]+)/') or file:match('^(.*)/plugin%.ya?ml$')
end

function M.attach_open_buffers()
  if vim.lsp.is_enabled(M.name) then
    vim.cmd.doautoall('nvim.lsp.enable FileType')
  end
end

---@param status hermes_plugin_lsp.Status
function M.on_status(_, status)
  M.statuses[vim.uri_to_fname(status.root)] = status.state ~= 'closed' and status or nil
  vim.api.nvim_exec_autocmds('User', { pattern = 'HermesPluginStatus', data = status, modeline = false })
  vim.cmd.redrawstatus()
end

---@param status hermes_plugin_lsp.Status
function M.describe(status)
  local parts = { status.host }
  if type(status.sandbox) == 'string' then
    table.insert(parts, status.sandbox == 'none' and 'no sandbox' or status.sandbox)
  end
  table.insert(parts, ({ idle = 'not run', blocked = 'static checks only' })[status.state] or status.state)
  return table.concat(parts, ' · ')
end

--- The host, the sandbox and the doctor's verdict, for a status line. Empty outside a plugin.
---@param bufnr integer?
function M.status(bufnr)
  for folder in vim.fs.parents(vim.api.nvim_buf_get_name(bufnr or 0)) do
    if M.statuses[folder] then
      return M.describe(M.statuses[folder])
    end
  end
  return ''
end

return M

local plugin = require('hermes_plugin_lsp')

local M = {}

local function fail(message)
  vim.notify('HermesPlugin: ' .. message, vim.log.levels.ERROR)
end

local function execute(client, name, arguments, done)
  local params = { command = 'hermesPluginLsp.' .. name, arguments = arguments }
  client:request('workspace/executeCommand', params, function(err, result)
    if err then
      fail(err.message)
    else
      done(result)
    end
  end)
end

local function attached_client()
  return vim.lsp.get_clients({ name = plugin.name, bufnr = 0 })[1] or fail('this buffer belongs to no Hermes plugin')
end

--- Starts a server for the occasion where none is running.
local function with_any_client(use)
  local running = vim.lsp.get_clients({ name = plugin.name })[1]
  if running then
    return use(running)
  end
  local config = vim.tbl_extend('force', vim.lsp.config[plugin.name], { root_dir = vim.fn.getcwd(), on_init = use })
  vim.lsp.start(config, { attach = false })
end

local function show(lines)
  vim.cmd('botright 12new')
  vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
  vim.cmd('setlocal buftype=nofile bufhidden=wipe noswapfile nomodeline nomodifiable')
end

local subcommands = {}

function subcommands.doctor()
  local client = attached_client()
  if client then
    execute(client, 'runDoctor', { vim.uri_from_bufnr(0) }, function(status)
      vim.notify(status.summary)
    end)
  end
end

function subcommands.call(name, json)
  local client, uri = attached_client(), vim.uri_from_bufnr(0)
  if not client then
    return
  end
  local function call(tool, arguments)
    execute(client, 'callTool', { uri, tool, arguments }, function(outcome)
      show(outcome.lines)
    end)
  end
  if name ~= '' then
    return call(name, json)
  end
  execute(client, 'listTools', { uri }, function(tools)
    local function label(tool)
      return tool.name
    end
    vim.ui.select(tools, { prompt = 'Call which tool?', format_item = label }, function(tool)
      if tool then
        vim.ui.input({ prompt = 'Arguments, as JSON: ', default = tool.arguments }, function(arguments)
          return arguments and call(tool.name, arguments)
        end)
      end
    end)
  end)
end

function subcommands.new(name, kind)
  if name == '' then
    return fail('usage: :HermesPlugin new {name} [kind]')
  end
  local parent = vim.uri_from_fname(vim.fn.getcwd())
  with_any_client(function(client)
    local function make(chosen)
      execute(client, 'newPlugin', { parent, name, chosen }, function(manifest)
        vim.cmd.edit(vim.fn.fnameescape(vim.uri_to_fname(manifest)))
      end)
    end
    if kind ~= '' then
      return make(kind)
    end
    execute(client, 'listKinds', {}, function(kinds)
      vim.ui.select(kinds, { prompt = 'Kind of plugin' }, function(chosen)
        return chosen and make(chosen)
      end)
    end)
  end)
end

function subcommands.restart()
  local clients = vim.lsp.get_clients({ name = plugin.name })
  for _, client in ipairs(clients) do
    client:stop()
  end
  vim.wait(5000, function()
    return not vim.iter(clients):any(function(client)
      return vim.lsp.get_client_by_id(client.id) ~= nil
    end)
  end)
  plugin.statuses = {}
  vim.lsp.enable(plugin.name)
  plugin.attach_open_buffers()
end

function subcommands.log()
  vim.cmd.tabnew(vim.fn.fnameescape(vim.lsp.log.get_filename()))
end

--- The last argument keeps its spaces, because it may be JSON.
---@param text string
function M.run(text)
  local name, first, rest = text:match('^%s*(%S*)%s*(%S*)%s*(.-)%s*$')
  if subcommands[name] then
    subcommands[name](first, rest)
  else
    fail(("'%s' is not one of: %s"):format(name, table.concat(M.complete('', ''), ', ')))
  end
end

function M.complete(lead, line)
  local names = line:match('HermesP%a*%s+%S+%s') and {} or vim.tbl_keys(subcommands)
  table.sort(names)
  return vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, names)
end

return M

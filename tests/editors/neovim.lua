-- Scenarios for test_neovim.py: nvim --clean --headless -l neovim.lua SCENARIO, run in the plugin's folder.

local function await(what, condition)
  assert(vim.wait(60000, condition, 20), ('timed out waiting for %s: %s'):format(what, vim.inspect(vim.diagnostic.get())))
end

local function keys(typed)
  vim.api.nvim_feedkeys(vim.keycode(typed), 'tx', false)
end

local function text(name)
  return table.concat(vim.api.nvim_buf_get_lines(vim.fn.bufnr(name), 0, -1, true), '\n')
end

local function status()
  return require('hermes_plugin_lsp').status()
end

local function edit(name)
  vim.cmd.edit(name)
  await('the server', function()
    return status() ~= '' and #vim.lsp.get_clients({ bufnr = 0 }) == 1
  end)
end

local function finding(rule)
  local function find()
    return vim.iter(vim.diagnostic.get(0)):find(function(found)
      return found.code == rule or found.source == rule
    end)
  end
  await(rule, find)
  local found = find()
  found.marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
  return found
end

local function fix(found, title)
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
  await('the fix', function()
    return #vim.diagnostic.get() == 0
  end)
end

local function enable()
  vim.opt.runtimepath:append(vim.env.CLIENT)
  vim.lsp.enable('hermes_plugin_lsp')
end

local scenarios = {}

function scenarios.journey()
  enable()
  edit('plugin.yaml')
  keys('Go- ghost_tool<Esc>')
  local ghost = finding('unregistered-tool')
  assert(ghost.marked == 'ghost_tool' and ghost.severity == vim.diagnostic.severity.WARN, vim.inspect(ghost))
  fix(ghost, 'Remove')
  assert(not text('plugin.yaml'):find('ghost_tool'))

  edit('plugin.py')
  -- The menu fills in later, so Insert mode is held open until it has.
  vim.o.completeopt = 'menuone,noinsert'
  local timer = assert(vim.uv.new_timer())
  timer:start(20, 20, vim.schedule_wrap(function()
    if vim.fn.pumvisible() == 1 and timer:is_active() then
      timer:stop()
      vim.api.nvim_input('<C-y><Esc>')
    end
  end))
  vim.api.nvim_feedkeys(vim.keycode('Goctx.register_hook("post_tool_c<C-x><C-o>'), 'tx!', false)
  assert(text('plugin.py'):find('ctx.register_hook("post_tool_call', 1, true), text('plugin.py'))
  keys('Gdd')

  vim.fn.search('name="\\zsmorning_ping')
  vim.lsp.buf.rename('dawn_ping')
  await('the rename', function()
    return text('plugin.py'):find('name="dawn_ping"')
  end)
  assert(text('plugin.yaml'):find('- dawn_ping') and text('schemas.py'):find('"name": "dawn_ping"'))

  keys('Goraise RuntimeError("the kettle is cold")<Esc>')
  vim.cmd('silent wall')
  local raised = finding('hermes-plugin-lsp doctor')
  assert(raised.lnum == 6 and raised.message:find('the kettle is cold'), vim.inspect(raised))
  await('the verdict', function()
    return vim.endswith(status(), 'failed')
  end)
end

function scenarios.create_file()
  enable()
  edit('plugin.yaml')
  os.remove('__init__.py')
  fix(finding('hermes-plugin-lsp'), 'Create')
  vim.cmd('silent wall')
end

function scenarios.wide_characters()
  enable()
  edit('plugin.yaml')
  keys('/provides_tools<CR>cGprovides_tools: ["朝😀早", morning_ping, ghost_tool]<Esc>')
  await('both ghosts', function()
    return #vim.diagnostic.get(0) >= 2
  end)
  keys('0f"df,x')
  await('one ghost', function()
    return #vim.diagnostic.get(0) == 1
  end)
  keys('0Ctags: [😀]<CR>provides_tools: [morning_ping, 幽霊😀]<Esc>')
  await('the last ghost', function()
    return vim.diagnostic.get(0)[1].message:find('幽霊')
  end)
  local ghost = finding('unregistered-tool')
  assert(ghost.marked == '幽霊😀', vim.inspect(ghost))
  fix(ghost, 'Remove')
  vim.cmd('silent write')
end

function scenarios.commands()
  enable()
  vim.cmd('HermesPlugin new greeter tools')
  await('the new plugin', function()
    return status() ~= ''
  end)
  assert(vim.endswith(vim.api.nvim_buf_get_name(0), 'greeter/plugin.yaml'))

  edit('morning-check/plugin.py')
  vim.cmd('HermesPlugin doctor')
  await('the verdict', function()
    return vim.endswith(status(), 'passed')
  end)

  vim.ui.select = function(items, _, choose)
    choose(items[1])
  end
  vim.ui.input = function(options, confirm)
    confirm(options.default)
  end
  vim.cmd('HermesPlugin call')
  await("the tool's answer", function()
    return vim.bo.buftype == 'nofile' and text('%'):find('awake')
  end)
  vim.cmd.close()

  local before = vim.lsp.get_clients({ bufnr = 0 })[1].id
  vim.cmd('HermesPlugin restart')
  await('a new server', function()
    return vim.endswith(status(), 'not run') and vim.lsp.get_clients({ bufnr = 0 })[1].id ~= before
  end)

  vim.cmd('silent checkhealth hermes_plugin_lsp')
  await('the health report', function()
    return text('%'):find('morning%-check: ')
  end)
  assert(text('%'):find('OK hermes%-plugin%-lsp %d') and not text('%'):find('ERROR'), text('%'))
  vim.cmd('HermesPlugin log')
  assert(vim.endswith(vim.api.nvim_buf_get_name(0), 'lsp.log'))
end

function scenarios.plugin_manager()
  vim.pack.add({ { src = vim.env.REPOSITORY, name = 'hermes-plugin-lsp' } }, { confirm = false })
  local client = vim.pack.get({ 'hermes-plugin-lsp' })[1].path .. '/editors/neovim'
  vim.opt.runtimepath:append(client)
  vim.lsp.enable('hermes_plugin_lsp')
  edit('plugin.yaml')
  vim.cmd.help(':HermesPlugin')
  assert(vim.startswith(vim.api.nvim_buf_get_name(0), client))
end

function scenarios.empty_folder()
  enable()
  vim.cmd.edit('__init__.py')
  keys('idef register(ctx):<CR>ctx.register_hook("pre_llm_call", lambda **kwargs: None)<Esc>:write<CR>')
  local code = vim.api.nvim_get_current_buf()
  vim.cmd.edit('plugin.yaml')
  keys('iname: fresh<CR>version: 1.0.0<CR>description: New.<Esc>:write<CR>')
  vim.cmd.buffer(code)
  await('the server in the earlier buffer', function()
    return #vim.lsp.get_clients({ bufnr = code }) == 1
  end)
  fix(finding('undeclared-hook'), 'Declare')
  assert(text('plugin.yaml'):find('pre_llm_call'))
end

function scenarios.other_files()
  enable()
  vim.cmd.edit('../notes.py')
  vim.wait(200)
  assert(#vim.lsp.get_clients({ _uninitialized = true }) == 0)
end

scenarios[arg[1]]()

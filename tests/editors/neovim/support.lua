-- Runs a scenario, and gives it ways to press keys and to read what Neovim shows.
local M = {}

-- A scenario is a coroutine, so that between its steps Neovim takes typed keys and redraws as it does for a user.
local scenario

function M.expect(ask, wanted)
  local function holds()
    local answer = ask()
    return type(wanted) == 'string' and wanted ~= '' and tostring(answer):find(wanted, 1, true) ~= nil
      or vim.deep_equal(answer, wanted)
  end
  local deadline = vim.uv.now() + 20000
  while not holds() do
    assert(vim.uv.now() < deadline, ('wanted %s, got %s'):format(vim.inspect(wanted), vim.inspect(ask())))
    vim.defer_fn(M.resume, 20)
    coroutine.yield()
  end
end

function M.lens()
  local namespace = vim.api.nvim_create_namespace('whichrules.lens')
  local mark = vim.api.nvim_buf_get_extmarks(0, namespace, { 0, 0 }, { 0, -1 }, { details = true })[1]
  return mark and mark[4].virt_text[1][1] or ''
end

function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), '\n')
end

function M.popup()
  local window = vim.b.lsp_floating_preview
  return window and vim.api.nvim_win_is_valid(window) and M.text(vim.api.nvim_win_get_buf(window)) or ''
end

function M.side()
  local buffer = vim.iter(vim.api.nvim_list_bufs()):find(function(other)
    return vim.bo[other].filetype == 'whichrules'
  end)
  return buffer and M.text(buffer) or ''
end

function M.codes()
  return vim.tbl_map(function(diagnostic)
    return diagnostic.code
  end, vim.diagnostic.get(nil, { severity = vim.diagnostic.severity.ERROR }))
end

function M.place()
  return vim.fn.expand('%:.') .. ':' .. vim.fn.line('.')
end

-- Neovim holds these events back while a script runs.
function M.press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mtx', false)
  vim.cmd('doautocmd CursorMoved | doautocmd TextChanged')
end

function M.open_users()
  vim.cmd.edit('src/api/users.ts')
  M.expect(M.lens, '4 rule documents · explain context')
  M.expect(require('whichrules').status, '4 rule documents')
end

-- Returns once the new server has answered.
function M.restart()
  local old = require('whichrules.client').get()
  vim.cmd('WhichRules restart')
  M.expect(function()
    return vim.lsp.get_client_by_id(old.id) == nil and require('whichrules.client').get() ~= nil
  end, true)
  vim.b.whichrules, vim.b.whichrules_lens = nil, ''
  require('whichrules.lens').refresh_visible()
  M.expect(function()
    return vim.b.whichrules ~= nil
  end, true)
end

function M.resume()
  local passed, failure = coroutine.resume(scenario)
  if coroutine.status(scenario) ~= 'dead' then
    return
  -- Neovim's own plug-in for Markdown leaves E31 behind, silently, whenever a file is loaded again.
  elseif passed and (vim.v.errmsg == '' or vim.startswith(vim.v.errmsg, 'E31:')) then
    io.stdout:write('scenario passed\n')
  else
    io.stderr:write(debug.traceback(scenario, failure or vim.v.errmsg))
  end
  vim.cmd('qall!')
end

-- Starts the scenario that the environment names.
function M.run(scenarios)
  scenario = coroutine.create(scenarios[vim.env.SCENARIO])
  vim.api.nvim_create_autocmd('VimEnter', { callback = vim.schedule_wrap(M.resume) })
end

return M

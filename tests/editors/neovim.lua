local scenarios = {}

local function expect(ask, wanted)
  local function holds()
    local answer = ask()
    return type(wanted) == 'string' and wanted ~= '' and tostring(answer):find(wanted, 1, true) ~= nil
      or vim.deep_equal(answer, wanted)
  end
  assert(vim.wait(20000, holds, 20), ('wanted %s, got %s'):format(vim.inspect(wanted), vim.inspect(ask())))
end

local function lens()
  local namespace = vim.api.nvim_create_namespace('whichrules.lens')
  local mark = vim.api.nvim_buf_get_extmarks(0, namespace, { 0, 0 }, { 0, -1 }, { details = true })[1]
  return mark and mark[4].virt_text[1][1] or ''
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), '\n')
end

local function popup()
  local window = vim.b.lsp_floating_preview
  return window and vim.api.nvim_win_is_valid(window) and text(vim.api.nvim_win_get_buf(window)) or ''
end

local function place()
  return vim.fn.expand('%:.') .. ':' .. vim.fn.line('.')
end

-- Neovim holds these events back while a script runs.
local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mtx', false)
  vim.cmd('doautocmd CursorMoved | doautocmd TextChanged')
end

local function open_users()
  vim.cmd.edit('src/api/users.ts')
  expect(lens, '4 rule documents · explain context')
  expect(require('whichrules').status, '4 rules')
end

function scenarios.the_lens_stays_on_line_one_and_follows_the_disk()
  open_users()
  press('ggO// new<Esc>Ggg')
  expect(lens, '4 rule documents')
  vim.fn.writefile({ '---', 'globs: x', '---' }, '.elowen/rules/api.md')
  expect(lens, '3 rule documents · ⚠ 1 refused')
  expect(require('whichrules').status, '3 rules, 1 refused')
end

function scenarios.a_file_with_no_type_is_attached_under_the_command_lines_root()
  vim.cmd('cd src/api | edit NOTES')
  expect(lens, '3 rule documents')
  local answer = vim.json.decode(vim.fn.system({ 'whichrules', 'resolve', 'NOTES', '--format', 'json' }))
  expect(require('whichrules').status, '3 rules')
  assert(vim.bo.filetype == '' and vim.b.whichrules.path == answer.results[1].path)
  assert(vim.bo.omnifunc == '' and vim.bo.tagfunc == '', 'options were taken over')
end

function scenarios.k_is_ours_on_line_one_and_as_before_elsewhere()
  local presses = 0
  vim.keymap.set('n', 'K', function()
    presses = presses + 1
  end)
  open_users()
  press('K')
  expect(popup, '`.elowen/rules/api.md` · matches `src/api/**/*.ts`')
  press('j')
  press('K')
  assert(presses == 1)
  vim.cmd.edit('AGENTS.md')
  expect(require('whichrules').status, '2 rules')
  press('G')
  press('K')
  assert(presses == 2, 'in a document, K falls back where there is no hover')
end

function scenarios.a_server_that_attaches_later_still_gets_k()
  open_users()
  local answers =
    { initialize = { capabilities = { hoverProvider = true } }, ['textDocument/hover'] = { contents = 'the language' } }
  local function nothing() end
  local function request(method, _, reply)
    vim.schedule(function()
      reply(nil, answers[method])
    end)
    return true, 1
  end
  local id = vim.lsp.start({
    name = 'other',
    cmd = function()
      return { request = request, notify = nothing, is_closing = nothing, terminate = nothing }
    end,
  })
  expect(function()
    return #vim.lsp.get_clients({ id = id, bufnr = 0 }) == 1 and vim.fn.maparg('K', 'n', false, true).desc
  end, 'whichrules hover')
  press('j')
  press('K')
  expect(popup, 'the language')
end

function scenarios.enter_jumps_from_the_chain_and_from_the_explanation()
  for command, marker in pairs({ WhichRules = '(elowen)', ['WhichRules explain'] = 'Left out' }) do
    open_users()
    vim.cmd(command)
    expect(text, marker)
    press('/api.md<CR><CR>')
    expect(place, '.elowen/rules/api.md:3')
  end
  assert(vim.deep_equal(vim.fn.getcompletion('WhichRules e', 'cmdline'), { 'explain' }))
end

function scenarios.a_diagnostic_comes_while_typing_and_clears_when_fixed()
  local function codes()
    return vim.tbl_map(function(diagnostic)
      return diagnostic.code
    end, vim.diagnostic.get(0))
  end
  vim.cmd.edit('.elowen/rules/api.md')
  expect(lens, 'explain context')
  press('2Gciwglobs<Esc>')
  expect(codes, { 'unknown-key' })
  vim.cmd('WhichRules problems')
  expect(text, 'api.md|2 col 1-6 error|')
  vim.cmd.cclose()
  press('2G0ciwpaths<Esc>')
  expect(codes, {})
end

function scenarios.a_header_is_completed_and_fixed_and_its_reach_is_shown()
  vim.cmd.edit('.elowen/rules/api.md')
  expect(lens, 'governs 1 file')
  expect(require('whichrules').status, 'rules')
  press('2G')
  press('K')
  expect(popup, 'The module attaches when')
  press('3G0C  - "./src/**"<Esc>')
  expect(function()
    return #vim.diagnostic.get(0)
  end, 1)
  vim.lsp.buf.code_action({ apply = true })
  expect(text, '- "src/**"')
  expect(lens, 'governs 3 files')
  assert(vim.bo.omnifunc == 'v:lua.vim.lsp.omnifunc')
  press('3G0f/l')
  local client = vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/completion' })[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  assert(client:request_sync('textDocument/completion', params, 20000, 0).result[2].label == 'ui/')
  vim.cmd('WhichRules governed')
  expect(text, 'src/ui/cart.ts')
end

function scenarios.the_log_level_reaches_the_server()
  vim.lsp.log.set_level('debug')
  open_users()
  vim.cmd('WhichRules restart')
  expect(function()
    return table.concat(vim.fn.readfile(vim.lsp.log.get_filename()), '\n')
  end, 'files_to_send')
end

function scenarios.setup_chooses_the_program_and_health_reports_it()
  open_users()
  require('whichrules').setup({ cmd = { 'no-such-server' } })
  expect(lens, '')
  vim.cmd.checkhealth('whichrules')
  expect(text, '`no-such-server` was not found')
  require('whichrules').setup({ cmd = { 'whichrules', 'lsp' }, settings = { tools = { 'agents-md' } } })
  vim.cmd.help('whichrules.status()')
  vim.cmd('close | tabonly | edit src/api/users.ts')
  expect(lens, '2 rule documents')
end

vim.api.nvim_create_autocmd('VimEnter', {
  callback = vim.schedule_wrap(function()
    local passed, failure = xpcall(scenarios[vim.env.SCENARIO], debug.traceback)
    if passed and vim.v.errmsg == '' then
      io.stdout:write('scenario passed\n')
    else
      io.stderr:write(failure or vim.v.errmsg)
    end
    vim.cmd('qall!')
  end),
})

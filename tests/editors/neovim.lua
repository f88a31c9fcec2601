local scenarios = {}

-- A scenario is a coroutine, so that between its steps Neovim takes typed keys and redraws as it does for a user.
local resume

local function expect(ask, wanted)
  local function holds()
    local answer = ask()
    return type(wanted) == 'string' and wanted ~= '' and tostring(answer):find(wanted, 1, true) ~= nil
      or vim.deep_equal(answer, wanted)
  end
  local deadline = vim.uv.now() + 20000
  while not holds() do
    assert(vim.uv.now() < deadline, ('wanted %s, got %s'):format(vim.inspect(wanted), vim.inspect(ask())))
    vim.defer_fn(resume, 20)
    coroutine.yield()
  end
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

local function side()
  local buffer = vim.iter(vim.api.nvim_list_bufs()):find(function(other)
    return vim.bo[other].filetype == 'whichrules'
  end)
  return buffer and text(buffer) or ''
end

local function codes()
  return vim.tbl_map(function(diagnostic)
    return diagnostic.code
  end, vim.diagnostic.get(nil, { severity = vim.diagnostic.severity.ERROR }))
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

-- Returns once the new server has answered.
local function restart()
  local old = require('whichrules.client').get()
  vim.cmd('WhichRules restart')
  expect(function()
    return vim.lsp.get_client_by_id(old.id) == nil and require('whichrules.client').get() ~= nil
  end, true)
  vim.b.whichrules, vim.b.whichrules_lens = nil, ''
  require('whichrules.lens').refresh_visible()
  expect(function()
    return vim.b.whichrules ~= nil
  end, true)
end

function scenarios.skills_and_the_users_own_files_are_in_the_side_window()
  local function write(file, lines)
    vim.fn.mkdir(vim.fs.dirname(file), 'p')
    vim.fn.writefile(lines, file)
  end
  write(vim.env.HOME .. '/.claude/CLAUDE.md', { 'Mine.' })
  write('.claude/skills/ship/SKILL.md', { '---', 'description: Ships.', '---' })
  vim.cmd.edit('src/api/users.ts')
  expect(lens, '(1 yours)')
  vim.cmd('WhichRules side')
  expect(side, 'Skills and agents: 1 skill')
  expect(side, 'user file, only yours')
  vim.api.nvim_set_current_win(vim.fn.bufwinid(vim.iter(vim.api.nvim_list_bufs()):find(function(buffer)
    return vim.bo[buffer].filetype == 'whichrules'
  end)))
  vim.fn.search('claude/CLAUDE.md')
  press('<CR>')
  expect(text, 'Mine.')
end

function scenarios.the_lens_stays_on_line_one_and_follows_the_disk()
  open_users()
  press('ggO// new<Esc>Ggg')
  expect(lens, '4 rule documents')
  vim.fn.writefile({ '---', 'globs: src/ui/**', '---' }, '.elowen/rules/api.md')
  expect(lens, '3 rule documents · explain context')
  vim.fn.writefile({ '---', 'globs: src/api/**', '---' }, '.elowen/rules/api.md')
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
  expect(popup, 'Validate every input at the boundary.')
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
  vim.api.nvim_input('K')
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
  vim.cmd('WhichRules governed')
  expect(text, 'src/ui/cart.ts')
end

function scenarios.the_menu_offers_the_next_level_once_a_folder_is_accepted()
  vim.fn.mkdir('srv')
  vim.cmd.edit('.elowen/rules/api.md')
  expect(lens, 'governs 1 file')
  local function menu()
    return table.concat(
      vim.tbl_map(function(item)
        return item.word
      end, vim.fn.complete_info({ 'items' }).items),
      ' '
    )
  end
  vim.api.nvim_input('3G0C  - "sr<C-x><C-o>')
  expect(menu, 'src/')
  vim.api.nvim_input('<C-y>')
  expect(menu, 'ui/')
  assert(vim.api.nvim_get_current_line() == '  - "src/')
  vim.api.nvim_input('<C-n><C-n><C-y>')
  expect(vim.api.nvim_get_current_line, '- "src/ui/')
end

function scenarios.a_link_in_the_hover_jumps()
  open_users()
  vim.api.nvim_input('K')
  expect(popup, 'Also')
  vim.api.nvim_input('K/style.md<CR><CR>')
  expect(place, '.elowen/rules/style.md:1')
end

function scenarios.the_side_window_follows_the_file_and_every_row_jumps()
  open_users()
  vim.cmd('WhichRules side')
  expect(side, '116 B · matches src/api/**/*.ts')
  vim.cmd.edit('src/ui/cart.ts')
  expect(side, 'Rules for src/ui/cart.ts')
  press('<C-w>l/Left out<CR><Tab>')
  expect(side, 'no match: it is for `src/api/**/*.ts`')
  press('/api.md<CR><CR>')
  expect(place, '.elowen/rules/api.md:3')
  open_users()
  expect(side, 'Rules for src/api/users.ts')
  press('<C-w>lgg/api.md<CR><Tab>/API<CR><CR>')
  expect(place, '.elowen/rules/api.md:5')
  vim.cmd('WhichRules side')
  expect(side, '')
end

function scenarios.a_chosen_agent_is_remembered_and_hides_no_diagnostic()
  vim.fn.writefile({ '---', 'globs: x', '---' }, '.elowen/rules/db.md')
  open_users()
  local files = vim.fn.system('find . -type f')
  assert(vim.deep_equal(vim.fn.getcompletion('WhichRules agent cod', 'cmdline'), { 'codex' }))
  vim.cmd('WhichRules agent codex')
  expect(lens, '1 rule document for Codex')
  restart()
  expect(require('whichrules').status, '1 rule for Codex')
  expect(codes, { 'unknown-key' })
  assert(vim.fn.system('find . -type f') == files)
  vim.cmd('WhichRules agent all')
  expect(lens, '4 rule documents ·')
end

function scenarios.the_agents_text_is_read_only_and_leads_to_its_sources()
  open_users()
  vim.cmd('WhichRules text elowen')
  expect(text, '==> .elowen/rules/api.md')
  assert(not vim.bo.modifiable and not text():find('paths:'))
  press('/password<CR><CR>')
  expect(place, '.elowen/rules/api.md:8')
end

function scenarios.the_text_past_a_cut_is_dimmed()
  vim.fn.mkdir('.codex')
  vim.fn.writefile({ 'project_doc_max_bytes = 10' }, '.codex/config.toml')
  vim.fn.writefile({ '# Café', 'Read and unread.' }, 'AGENTS.md')
  vim.cmd.edit('AGENTS.md')
  expect(function()
    local mark = vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace('whichrules.cuts'), 0, -1, {})[1]
    return mark and { mark[2], mark[3] }
  end, { 1, 2 })
end

function scenarios.an_open_rule_whose_file_has_gone_counts_only_if_it_was_edited()
  vim.cmd.edit('.elowen/rules/api.md')
  local rule = vim.api.nvim_get_current_buf()
  expect(lens, 'governs 1 file')
  open_users()
  vim.fn.rename('.elowen/rules/api.md', 'api.txt')
  expect(lens, '3 rule documents')
  restart()
  expect(lens, '3 rule documents')
  vim.cmd('silent! sbuffer ' .. rule)
  local function rules()
    return require('whichrules').status(vim.fn.bufnr('users.ts'))
  end
  vim.api.nvim_input('GA!<Esc>')
  expect(rules, '4 rules')
  vim.api.nvim_input('u')
  expect(rules, '3 rules')
end

function scenarios.a_page_follows_its_file_through_a_rename()
  open_users()
  vim.cmd('WhichRules explain')
  expect(text, 'Rules for `src/api/users.ts`')
  local page = vim.api.nvim_get_current_buf()
  vim.cmd('wincmd p | silent saveas src/ui/users.ts')
  expect(function()
    return text(page)
  end, 'Rules for `src/ui/users.ts`')
end

function scenarios.a_killed_server_does_not_pass_for_a_clean_project()
  local said = ''
  vim.notify = function(message)
    said = message
  end
  open_users()
  vim.cmd('WhichRules side')
  vim.uv.kill(vim.api.nvim_get_proc_children(vim.fn.getpid())[1], 'sigkill')
  expect(lens, 'whichrules is not running')
  expect(side, 'not running')
  for _, command in ipairs({ 'WhichRules', 'WhichRules problems' }) do
    said = ''
    vim.cmd(command)
    assert(said:find('not running'), said)
  end
  vim.cmd('WhichRules restart')
  expect(lens, '4 rule documents')
end

function scenarios.the_diff_and_the_audit_are_live_pages_with_links()
  vim.fn.system('git init -q && git add . && git -c user.name=T -c user.email=t@example.com commit -qm All')
  open_users()
  vim.cmd('WhichRules diff')
  expect(text, 'as they were')
  vim.fn.rename('src/ui', 'src/web')
  expect(text, '`src/ui` moved to `src/web`')
  vim.cmd('WhichRules audit')
  expect(text, '1 rule reaches no file')
  press('/ui.md<CR><CR>')
  expect(vim.fn.bufname, '.elowen/rules/ui.md')
end

function scenarios.a_drifted_copy_opens_beside_its_twin()
  vim.fn.writefile({ '- Use cents.', '- Use UTC.', '- Use tabs.' }, 'AGENTS.md')
  vim.fn.writefile({ '- Use cents.', '- Use UTC.', '- Use spaces.' }, 'CLAUDE.md')
  vim.cmd.edit('CLAUDE.md')
  expect(function()
    return (vim.diagnostic.get(0, { lnum = 2 })[1] or {}).code
  end, 'drifted-copy')
  press('G')
  vim.lsp.buf.code_action({ apply = true })
  expect(function()
    return { vim.fn.expand('%:t'), vim.wo.diff, #vim.api.nvim_list_wins() }
  end, { 'AGENTS.md', true, 2 })
end

local function on_disk(file)
  return function()
    return vim.fn.filereadable(file) == 1 and table.concat(vim.fn.readfile(file), '\n')
  end
end

function scenarios.rules_follow_a_moved_folder()
  open_users()
  vim.cmd('WhichRules move src/ui src/my\\ web')
  expect(on_disk('.elowen/rules/ui.md'), 'src/my web')
  expect(function()
    return { vim.fn.isdirectory('src/ui'), vim.fn.isdirectory('src/my web') }
  end, { 0, 1 })
end

function scenarios.a_section_moves_to_the_scope_that_the_user_gives()
  vim.fn.writefile({ '# Shop', 'Be brief.', '## Pages', 'Keep `src/ui/` dumb.' }, 'CLAUDE.md')
  vim.cmd.edit('CLAUDE.md')
  expect(lens, 'governs')
  local proposed
  vim.ui.input = function(options, on_confirm)
    proposed = options.default
    on_confirm('src/ui/*.*')
  end
  press('3G')
  vim.lsp.buf.code_action({ apply = true, context = { only = { 'refactor' }, diagnostics = {} } })
  expect(on_disk('.claude/rules/pages.md'), 'Keep `src/ui/` dumb.')
  expect(function()
    return { proposed, vim.fn.readfile('CLAUDE.md') }
  end, { 'src/ui/**', { '# Shop', 'Be brief.' } })
end

local SHOP = { '# Shop', 'Be brief.', '## Pages', 'Keep pages dumb.', '## Api', 'Check input.' }

local function messages()
  local said = {}
  vim.lsp.handlers['window/showMessage'] = function(_, params)
    table.insert(said, params.message)
  end
  vim.notify = function(message)
    table.insert(said, message)
  end
  return function()
    return table.concat(said, '\n')
  end
end

local function open_shop(file)
  vim.fn.writefile(SHOP, file)
  vim.cmd.edit(file)
  expect(lens, 'governs')
end

local function split(heading, scope)
  vim.ui.input = function(_, on_confirm)
    on_confirm(scope)
  end
  vim.fn.search('## ' .. heading)
  vim.lsp.buf.code_action({ apply = true, context = { only = { 'refactor' }, diagnostics = {} } })
end

local function split_twice()
  open_shop('CLAUDE.md')
  split('Pages', 'src/ui')
  expect(text, '# Shop\nBe brief.\n## Api')
  split('Api', 'src/api')
  expect(on_disk('src/api/CLAUDE.md'), 'Check input.')
  expect(function()
    return vim.api.nvim_buf_line_count(0)
  end, 2)
end

local function expect_no_split()
  expect(function()
    return { vim.fn.readfile('CLAUDE.md'), on_disk('src/ui/CLAUDE.md')(), on_disk('src/api/CLAUDE.md')() }
  end, { SHOP, false, false })
  expect(text, table.concat(SHOP, '\n'))
end

function scenarios.our_undo_takes_back_two_splits_in_a_row()
  split_twice()
  vim.cmd('WhichRules undo')
  expect(text, 'Check input.')
  vim.cmd('WhichRules undo')
  expect_no_split()
end

function scenarios.two_undos_of_the_editor_take_back_all_files_once_they_are_saved()
  split_twice()
  press('uu')
  expect(text, table.concat(SHOP, '\n'))
  expect(on_disk('src/ui/CLAUDE.md'), 'Keep pages dumb.')
  vim.cmd.write()
  expect_no_split()
  press('<C-r><C-r>')
  vim.cmd.write()
  expect(on_disk('src/ui/CLAUDE.md'), 'Keep pages dumb.')
  expect(on_disk('src/api/CLAUDE.md'), 'Check input.')
end

function scenarios.a_draft_is_neither_split_nor_saved()
  local said = messages()
  open_shop('CLAUDE.md')
  press('GoA draft.<Esc>')
  split('Pages', 'src/ui')
  expect(said, '`CLAUDE.md` has unsaved edits')
  vim.cmd('WhichRules move OTHER.md')
  expect(said, '/CLAUDE.md has unsaved edits')
  expect(function()
    return { vim.fn.readfile('CLAUDE.md'), vim.bo.modified }
  end, { SHOP, true })
end

function scenarios.a_split_is_planned_again_if_the_text_changed_while_its_question_was_open()
  vim.fn.mkdir('.codex', 'p')
  vim.fn.writefile({}, '.codex/config.toml')
  open_shop('AGENTS.md')
  vim.lsp.handlers['window/showMessageRequest'] = function(_, params)
    vim.api.nvim_buf_set_lines(0, 1, 1, false, { 'Typed one.', 'Typed two.' })
    vim.cmd.write()
    return params.actions[1]
  end
  split('Pages', 'src/ui/*.*')
  expect(function()
    return vim.fn.readfile('AGENTS.md')
  end, { '# Shop', 'Typed one.', 'Typed two.', 'Be brief.', '## Api', 'Check input.' })
  expect(on_disk('.elowen/rules/pages.md'), 'Keep pages dumb.')
end

function scenarios.a_stale_copy_names_its_source_and_is_synced()
  vim.fn.system('whichrules sync --from elowen --to cursor')
  vim.fn.writefile({ '', 'Use cents.' }, '.elowen/rules/ui.md', 'a')
  vim.cmd.edit('.cursor/rules/ui.mdc')
  expect(lens, 'generated from .elowen/rules/ui.md')
  vim.fn.search('whichrules-sync')
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, 'Sync')
    end,
  })
  expect(on_disk('.cursor/rules/ui.mdc'), 'Use cents.')
end

function scenarios.references_to_an_id_are_found()
  vim.cmd.edit(vim.env.FIXTURES .. '/majordomus/.ai/repo/rules/project/cents.v1.md')
  expect(require('whichrules').status, 'rules')
  press('2G$')
  vim.lsp.buf.references()
  expect(text, 'audit.v1.md|10')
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

local scenario = coroutine.create(scenarios[vim.env.SCENARIO])

function resume()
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

vim.api.nvim_create_autocmd('VimEnter', { callback = vim.schedule_wrap(resume) })

-- Reading rules: the lens, the hover, the side window and the pages.
local support = dofile(vim.env.SUPPORT)
local expect = support.expect
local lens = support.lens
local text = support.text
local popup = support.popup
local side = support.side
local codes = support.codes
local place = support.place
local press = support.press
local open_users = support.open_users
local restart = support.restart

local scenarios = {}

local function start_language_server()
  local answers =
    { initialize = { capabilities = { hoverProvider = true } }, ['textDocument/hover'] = { contents = 'the language' } }
  local function nothing() end
  local function request(method, _, reply)
    vim.schedule(function()
      reply(nil, answers[method])
    end)
    return true, 1
  end
  return vim.lsp.start({
    name = 'other',
    cmd = function()
      return { request = request, notify = nothing, is_closing = nothing, terminate = nothing }
    end,
  })
end

local function open_file_with_mention()
  vim.fn.writefile({ '- Never call `parseFloat` on an amount.' }, 'src/AGENTS.md')
  vim.fn.writefile({ '// Prices', 'const é = parseFloat(a);', 'parseFloat(b);' }, 'src/price.ts')
  vim.cmd.edit('src/price.ts')
  press('2Gfp')
  expect(function()
    return vim.fn.maparg('K', 'n', false, true).desc
  end, 'whichrules hover')
end

function scenarios.k_on_a_mention_shows_the_rule_with_the_languages_hover()
  open_file_with_mention()
  local id = start_language_server()
  expect(function()
    return #vim.lsp.get_clients({ id = id, bufnr = 0 }) == 1 and vim.fn.maparg('K', 'n', false, true).desc
  end, 'whichrules hover')
  vim.api.nvim_input('K')
  expect(popup, 'Never call `parseFloat` on an amount.')
  expect(popup, 'the language')
end

function scenarios.k_on_a_mention_still_runs_the_users_own_mapping()
  local presses = 0
  vim.keymap.set('n', 'K', function()
    presses = presses + 1
  end)
  open_file_with_mention()
  vim.api.nvim_input('K')
  expect(popup, 'Never call `parseFloat` on an amount.')
  expect(function()
    return presses
  end, 1)
end

function scenarios.mentions_are_in_the_location_list_and_the_side_window()
  open_file_with_mention()
  vim.cmd('WhichRules side')
  expect(side, 'parseFloat, line 2')
  vim.cmd('WhichRules mentions')
  expect(text, 'src/price.ts|2 col 12| parseFloat: Never call `parseFloat` on an amount. (src/AGENTS.md:1)')
  expect(text, 'src/price.ts|3 col 1|')
end

function scenarios.the_drift_page_opens_two_copies_side_by_side()
  vim.fn.writefile({ '- Use cents.', '- Use UTC.', '- Use tabs.' }, 'AGENTS.md')
  vim.fn.writefile({ '- Use cents.', '- Use UTC.', '- Use spaces.' }, 'CLAUDE.md')
  vim.cmd.edit('CLAUDE.md')
  expect(lens, 'governs')
  vim.cmd('WhichRules drift')
  expect(text, 'Open side by side')
  assert(not text():find('file:'))
  press('/side by<CR><CR>')
  expect(function()
    return vim.wo.diff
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
  expect(side, 'Skills and sub-agents: 1 skill')
  expect(side, 'only yours · ')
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
  expect(lens, '3 rule documents · ⚠ 1 not loaded')
  expect(require('whichrules').status, '3 rule documents, 1 not loaded')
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
  expect(require('whichrules').status, '2 rule documents')
  press('G')
  press('K')
  assert(presses == 2, 'in a document, K falls back where there is no hover')
end

function scenarios.a_server_that_attaches_later_still_gets_k()
  open_users()
  local id = start_language_server()
  expect(function()
    return #vim.lsp.get_clients({ id = id, bufnr = 0 }) == 1 and vim.fn.maparg('K', 'n', false, true).desc
  end, 'whichrules hover')
  press('j')
  vim.api.nvim_input('K')
  expect(popup, 'the language')
end

function scenarios.enter_jumps_from_the_chain_and_from_the_explanation()
  for command, marker in pairs({ WhichRules = '(Elowen', ['WhichRules explain'] = 'no agent loads here' }) do
    open_users()
    vim.cmd(command)
    expect(text, marker)
    press('/api.md<CR><CR>')
    expect(place, '.elowen/rules/api.md:3')
  end
  assert(vim.deep_equal(vim.fn.getcompletion('WhichRules e', 'cmdline'), { 'explain' }))
end

function scenarios.a_link_in_the_hover_jumps()
  open_users()
  vim.api.nvim_input('K')
  expect(popup, 'style.md')
  vim.api.nvim_input('K/style.md<CR><CR>')
  expect(place, '.elowen/rules/style.md:3')
end

function scenarios.the_side_window_follows_the_file_and_every_row_jumps()
  open_users()
  vim.cmd('WhichRules side')
  expect(side, 'tokens · matches src/api/**/*.ts')
  vim.cmd.edit('src/ui/cart.ts')
  expect(side, 'Rules for src/ui/cart.ts')
  press('<C-w>l/Not loaded<CR><Tab>')
  expect(side, 'it is for `src/api/**/*.ts`')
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
  expect(require('whichrules').status, '1 rule document for Codex')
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

function scenarios.a_page_follows_its_file_through_a_rename()
  open_users()
  vim.cmd('WhichRules explain')
  expect(text, 'to `src/api/users.ts`')
  local page = vim.api.nvim_get_current_buf()
  vim.cmd('wincmd p | silent saveas src/ui/users.ts')
  expect(function()
    return text(page)
  end, 'to `src/ui/users.ts`')
end

function scenarios.the_transcripts_have_two_pages()
  local root = vim.uv.cwd()
  local change = { type = 'FileChange', changes = { [root .. '/src/api/users.ts'] = {} } }
  local records = vim.tbl_map(function(record)
    return vim.json.encode({ timestamp = '2026-12-30T10:00:00Z', type = record[1], payload = record[2] })
  end, {
    { 'session_meta', { cwd = root } },
    { 'world_state', { state = { agents_md = { text = 'Be brief.' } } } },
    { 'event_msg', { type = 'item_completed', item = change } },
  })
  vim.fn.mkdir(vim.env.HOME .. '/.codex/sessions', 'p')
  vim.fn.writefile(records, vim.env.HOME .. '/.codex/sessions/rollout-1.jsonl')
  open_users()
  vim.cmd('WhichRules recorded')
  expect(text, 'Codex edited `src/api/users.ts` on 2026')
  vim.cmd('WhichRules usage')
  expect(text, 'was missing in 1 conversation')
end

function scenarios.the_diff_and_the_audit_are_live_pages_with_links()
  vim.fn.system('git init -q && git add . && git -c user.name=T -c user.email=t@example.com commit -qm All')
  open_users()
  vim.cmd('WhichRules diff')
  expect(text, 'as they were')
  vim.fn.rename('src/ui', 'src/web')
  expect(text, '`src/ui` moved to `src/web`')
  vim.cmd('WhichRules audit')
  expect(text, '1 rule document does not load for any file')
  press('/ui.md<CR><CR>')
  expect(vim.fn.bufname, '.elowen/rules/ui.md')
end

support.run(scenarios)

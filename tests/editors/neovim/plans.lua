-- Changing files: moves, splits, syncs and their undo.
local support = dofile(vim.env.SUPPORT)
local expect = support.expect
local lens = support.lens
local text = support.text
local press = support.press
local open_users = support.open_users

local scenarios = {}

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

function scenarios.unify_asks_which_version_stays()
  vim.fn.writefile({ '## Style', '- Use tabs.', '- Keep lines short.', '- Name things in full.' }, 'AGENTS.md')
  vim.fn.writefile({ '## Style', '- Use spaces.', '- Keep lines short.', '- Name things in full.' }, 'CLAUDE.md')
  vim.fn.system('git init -q && git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm Start')
  vim.cmd.edit('CLAUDE.md')
  expect(lens, 'governs')
  vim.lsp.handlers['window/showMessageRequest'] = function(_, params)
    return vim.iter(params.actions):find(function(action)
      return action.title:find('CLAUDE.md', 1, true) ~= nil
    end)
  end
  vim.cmd('WhichRules unify')
  expect(on_disk('AGENTS.md'), 'Use spaces.')
  expect(text, '@AGENTS.md')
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

support.run(scenarios)

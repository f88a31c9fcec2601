-- Starting, configuring and losing the server.
local support = dofile(vim.env.SUPPORT)
local expect = support.expect
local lens = support.lens
local text = support.text
local side = support.side
local open_users = support.open_users

local scenarios = {}

function scenarios.a_file_with_no_type_is_attached_under_the_command_lines_root()
  vim.cmd('cd src/api | edit NOTES')
  expect(lens, '3 rule documents')
  local answer = vim.json.decode(vim.fn.system({ 'whichrules', 'resolve', 'NOTES', '--format', 'json' }))
  expect(require('whichrules').status, '3 rule documents')
  assert(vim.bo.filetype == '' and vim.b.whichrules.path == answer.results[1].path)
  assert(vim.bo.omnifunc == '' and vim.bo.tagfunc == '', 'options were taken over')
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

support.run(scenarios)

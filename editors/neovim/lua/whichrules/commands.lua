---`:WhichRules` and its subcommands.
local M = {}

local client = require('whichrules.client')
local pages = require('whichrules.pages')
local side = require('whichrules.side')

---Returns the buffer that commands act on. In one of our windows, that is the buffer that the window describes.
---@return integer
local function subject()
  local of_page = vim.b.whichrules_subject ---@type integer?
  local buffer = side.subject() or of_page
  return buffer and vim.api.nvim_buf_is_loaded(buffer) and buffer or vim.api.nvim_get_current_buf()
end

---@param on_summary fun(summary: whichrules.Summary)
local function with_summary(on_summary)
  local buffer = subject()
  client.request(buffer, 'whichrules/summary', {}, function(summary)
    if summary then
      on_summary(summary)
    else
      client.say_why_not(buffer, 'This file is not in a project.')
    end
  end)
end

---@type table<string, fun(argument?: string, second?: string)>
local subcommands = { restart = client.restart, side = side.toggle }

function subcommands.chain()
  with_summary(function(summary)
    if #summary.documents + #summary.problems == 0 then
      local for_agent = summary.agent and ' for ' .. summary.agent.name or ''
      vim.notify(('No rule document applies to this file%s. :WhichRules explain says why.'):format(for_agent))
    else
      require('whichrules.window').chain(summary)
    end
  end)
end

function subcommands.agent(id)
  with_summary(function(summary)
    require('whichrules.agent').choose(summary, id)
  end)
end

for _, kind in ipairs({ 'explain', 'audit', 'diff', 'drift', 'usage', 'recorded' }) do
  subcommands[kind] = function()
    pages.page(subject(), kind)
  end
end

function subcommands.mentions()
  require('whichrules.mentions').fill_location_list(subject())
end

function subcommands.governed()
  pages.governed(subject())
end

function subcommands.text(agent)
  pages.text(subject(), agent)
end

function subcommands.move(first, second)
  local running = client.get()
  if not running or not first then
    local usage = 'whichrules: use `:WhichRules move NEW` for this file, or `move OLD NEW` for any file or folder.'
    return vim.notify(running and usage or client.NOT_RUNNING, vim.log.levels.WARN)
  end
  require('whichrules.edits').move(running, second and first or vim.api.nvim_buf_get_name(subject()), second or first)
end

function subcommands.unify()
  with_summary(function(summary)
    require('whichrules.edits').execute(assert(client.get()), 'whichrules.unify', { summary.root })
  end)
end

function subcommands.undo()
  with_summary(function(summary)
    require('whichrules.edits').execute(assert(client.get()), 'whichrules.undo', { summary.root })
  end)
end

function subcommands.problems()
  local ours = vim.tbl_filter(function(diagnostic)
    return diagnostic.source == 'whichrules'
  end, vim.diagnostic.get(nil, { severity = { min = vim.diagnostic.severity.INFO } }))
  vim.fn.setqflist({}, ' ', { title = 'whichrules', items = vim.diagnostic.toqflist(ours) })
  if #ours > 0 then
    vim.cmd('botright copen')
  else
    local absence = client.has_stopped and client.NOT_RUNNING or 'whichrules: open a file of the project first.'
    vim.notify(client.get() and 'whichrules: no problems.' or absence)
  end
end

---@param typed string
---@param line? string The whole command line.
---@return string[]
function M.complete(typed, line)
  local names = vim.tbl_keys(subcommands)
  local subcommand = (line or ''):match('%s(%a+)%s+%S*$')
  if (line or ''):match('%smove%s') then
    return vim.fn.getcompletion(typed, 'file')
  elseif subcommand == 'agent' or subcommand == 'text' then
    local summary = vim.b[subject()].whichrules ---@type whichrules.Summary?
    names = vim.tbl_map(function(agent)
      return agent.id
    end, summary and (subcommand == 'text' and summary.agents or require('whichrules.agent').choices(summary)) or {})
  end
  names = vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, names)
  table.sort(names)
  return names
end

---@param arguments string
function M.run(arguments)
  local words = vim.tbl_map(function(word)
    return (word:gsub('\\ ', ' '))
  end, vim.fn.split(arguments, [[\\\@<!\s\+]]))
  local name, argument, second = unpack(words)
  local subcommand = subcommands[name or 'chain']
  if subcommand then
    subcommand(argument, second)
  else
    vim.notify(
      ('whichrules: `%s` is not one of %s'):format(name, table.concat(M.complete(''), ', ')),
      vim.log.levels.ERROR
    )
  end
end

return M

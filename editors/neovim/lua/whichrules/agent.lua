---Tracks the agent that the user has chosen for each project. The choices are kept in Neovim's state folder.
local M = {}

---@class whichrules.Agent
---@field id string
---@field name string
---@field isInUse? boolean

M.ALL = 'all'

---@return string
local function file()
  return vim.fs.joinpath(vim.fn.stdpath('state') --[[@as string]], 'whichrules', 'agents.json')
end

---Returns the saved choices, keyed by the URI of each project's root.
---@return table<string, string>
local function saved()
  local is_read, choices = pcall(function()
    return vim.json.decode(table.concat(vim.fn.readfile(file()), '\n'))
  end)
  return is_read and type(choices) == 'table' and choices or {}
end

---@param server vim.lsp.Client
---@param root string
---@param id string?
local function send(server, root, id)
  require('whichrules.client').notify(server, 'whichrules/chooseAgent', { root = root, agent = id })
end

---@param server vim.lsp.Client
function M.restore(server)
  for root, id in pairs(saved()) do
    send(server, root, id)
  end
end

---@param root string
---@param agent whichrules.Agent
local function take(root, agent)
  local choices, server = saved(), require('whichrules.client').get()
  choices[root] = agent.id ~= M.ALL and agent.id or nil
  if server then
    send(server, root, choices[root])
  end
  local is_saved = pcall(function()
    vim.fn.mkdir(vim.fs.dirname(file()), 'p')
    assert(vim.fn.writefile({ vim.json.encode(choices) }, file()) == 0)
  end)
  if not is_saved then
    vim.notify(('whichrules: cannot write %s, so this choice is not remembered.'):format(file()), vim.log.levels.WARN)
  end
end

---@param summary whichrules.Summary
---@return whichrules.Agent[]
function M.choices(summary)
  local in_use, others = { { id = M.ALL, name = 'All agents' } }, {}
  for _, agent in ipairs(summary.agents) do
    table.insert(agent.isInUse and in_use or others, agent)
  end
  return vim.list_extend(in_use, others)
end

---@param summary whichrules.Summary
---@param id? string Without one, the user is asked.
function M.choose(summary, id)
  local choices = M.choices(summary)
  if id then
    local named = vim.iter(choices):find(function(agent)
      return agent.id == id
    end)
    if named then
      return take(summary.root, named)
    end
    return vim.notify(('whichrules: `%s` is no agent. :WhichRules agent lists them.'):format(id), vim.log.levels.ERROR)
  end
  local current = summary.agent and summary.agent.id or M.ALL
  vim.ui.select(choices, {
    prompt = 'Show the rules of which agent?',
    format_item = function(agent)
      return agent.name .. (agent.id == current and ' (current)' or agent.isInUse and ' (in use here)' or '')
    end,
  }, function(agent)
    if agent then
      take(summary.root, agent)
    end
  end)
end

return M

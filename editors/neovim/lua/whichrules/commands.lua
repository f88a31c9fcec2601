---`:WhichRules` and its subcommands.
local M = {}

local client = require('whichrules.client')
local window = require('whichrules.window')

---@param method string
---@param params table
---@param on_result fun(result: any)
local function about_current_file(method, params, on_result)
  client.request(vim.api.nvim_get_current_buf(), method, params, function(result)
    if result then
      on_result(result)
    else
      vim.notify('whichrules: no answer for this buffer. See :checkhealth whichrules', vim.log.levels.WARN)
    end
  end)
end

---@type table<string, fun()>
local subcommands = { restart = client.restart }

function subcommands.chain()
  about_current_file('whichrules/summary', {}, function(summary)
    if #summary.documents + #summary.problems == 0 then
      vim.notify('No rule document governs this file. :WhichRules explain says why.')
    else
      window.chain(summary)
    end
  end)
end

function subcommands.explain()
  about_current_file('whichrules/page', { kind = 'explain' }, window.page)
end

function subcommands.governed()
  about_current_file('whichrules/page', { kind = 'governed' }, window.page)
end

function subcommands.problems()
  local ours = vim.tbl_filter(function(diagnostic)
    return diagnostic.source == 'whichrules'
  end, vim.diagnostic.get(nil, { severity = { min = vim.diagnostic.severity.INFO } }))
  vim.fn.setqflist({}, ' ', { title = 'whichrules', items = vim.diagnostic.toqflist(ours) })
  if #ours > 0 then
    vim.cmd('botright copen')
  else
    vim.notify(client.get() and 'whichrules: no problems.' or 'whichrules: open a file of the project first.')
  end
end

---@param typed string
---@return string[]
function M.complete(typed)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

---@param name string
function M.run(name)
  local subcommand = subcommands[name == '' and 'chain' or vim.trim(name)]
  if subcommand then
    subcommand()
  else
    vim.notify(
      ('whichrules: `%s` is none of %s'):format(name, table.concat(M.complete(''), ', ')),
      vim.log.levels.ERROR
    )
  end
end

return M

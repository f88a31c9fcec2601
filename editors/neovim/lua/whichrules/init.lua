local M = {}

---@class whichrules.Options
---@field cmd? string[] The server's command line.
---@field settings? table<string, any> `hover`, `codeLens`, `tools` and `root`.

---@type { cmd: string[], settings: table<string, any> }
M.options = { cmd = { 'whichrules', 'lsp' }, settings = {} }

---Optional: the plug-in works without it.
---@param options? whichrules.Options
function M.setup(options)
  M.options = vim.tbl_extend('force', M.options, options or {})
  if #M.options.cmd == 1 then
    M.options.cmd = { M.options.cmd[1], 'lsp' }
  end
  require('whichrules.client').restart()
end

---For a status line: `4 rules`, `4 rules, 1 refused`, or nothing.
---@param buffer? integer The current one by default.
---@return string
function M.status(buffer)
  local summary = vim.b[buffer or 0].whichrules ---@type whichrules.Summary?
  if not summary or #summary.documents + #summary.problems == 0 then
    return ''
  end
  local count = ('%d rule%s'):format(#summary.documents, #summary.documents == 1 and '' or 's')
  return #summary.problems > 0 and ('%s, %d refused'):format(count, #summary.problems) or count
end

return M

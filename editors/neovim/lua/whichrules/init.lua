---The plug-in's public API: its options, and the text for a status line.
local M = {}

---@class whichrules.Options
---@field cmd? string[] The server's command line.
---@field settings? table<string, any> `hover`, `codeLens`, `tools`, `root`, `agent` and `personal`.

---@type { cmd: string[], settings: table<string, any> }
M.options = { cmd = { 'whichrules', 'lsp' }, settings = { personal = true } }

---Sets the options and restarts the server. The plug-in also works without this call.
---@param options? whichrules.Options
function M.setup(options)
  M.options = vim.tbl_extend('force', M.options, options or {})
  M.options.settings = vim.tbl_extend('keep', M.options.settings, { personal = true })
  if #M.options.cmd == 1 then
    M.options.cmd = { M.options.cmd[1], 'lsp' }
  end
  require('whichrules.client').restart()
end

---Returns text for a status line: `4 rule documents`, `4 rule documents, 1 not loaded`, or an empty string.
---@param buffer? integer The current one by default.
---@return string
function M.status(buffer)
  local summary = vim.b[buffer or 0].whichrules ---@type whichrules.Summary?
  if require('whichrules.client').has_stopped then
    return 'whichrules is not running'
  elseif summary and summary.agent then
    return ('%s for %s'):format(summary.status ~= '' and summary.status or 'no rule documents', summary.agent.name)
  end
  return summary and summary.status or ''
end

return M

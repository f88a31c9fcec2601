---Neovim shows Markdown as source, where addresses and most escapes are only clutter.
local M = {}

---@param line string
---@return string
function M.readable(line)
  return (line:gsub('%[(`.-`)%]%(file:[^)]*%)', '%1'):gsub('\\([.:@$&#=+)-])', '%1'))
end

return M

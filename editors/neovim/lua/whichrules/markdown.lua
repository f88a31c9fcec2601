---Strips link targets and most escapes from Markdown. Neovim shows it as source, where they are only clutter.
local M = {}

---@class whichrules.Jump
---@field uri string
---@field line integer
---@field compared_with? string The URI of a second file, to show beside the first.
---@field column? integer Where its label starts in the line, in bytes from 0.

---@param text string
---@return string
local function unescaped(text)
  return (text:gsub('\\([.:@$&#=+)-])', '%1'))
end

---@param line string
---@return string, whichrules.Jump[]
local function readable_line(line)
  local shown, links, copied = '', {}, 1
  for start, label, uri, target, title, after in line:gmatch('()%[(`.-`)%]%((file:[^)#]*)#L(%d+)([^)]*)%)()') do
    shown = shown .. unescaped(line:sub(copied, start - 1))
    table.insert(
      links,
      { uri = uri, line = tonumber(target), column = #shown, compared_with = title:match('"([^#]*)#') }
    )
    shown, copied = shown .. label, after
  end
  return shown .. unescaped(line:sub(copied)), links
end

---Returns the lines without their link targets, and the links of each line.
---@param markdown string
---@return string[], whichrules.Jump[][]
function M.readable(markdown)
  local lines, links = {}, {}
  for number, line in ipairs(vim.split(markdown, '\n', { trimempty = true })) do
    lines[number], links[number] = readable_line(line)
  end
  return lines, links
end

---Returns the last of a line's links that starts at or before the cursor, or else the first.
---@param links whichrules.Jump[]?
---@return whichrules.Jump?
function M.under_cursor(links)
  local chosen = links and links[1]
  for _, link in ipairs(links or {}) do
    chosen = (link.column or 0) < vim.fn.col('.') and link or chosen
  end
  return chosen
end

return M

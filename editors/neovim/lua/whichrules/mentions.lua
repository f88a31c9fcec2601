---The names in a file that its rules mention.
local M = {}

local client = require('whichrules.client')

---@class whichrules.NameUse
---@field name string
---@field range lsp.Range
---@field rule whichrules.Place

---The names that each buffer used when it was last asked about, as a set.
---@type table<integer, table<string, boolean>?>
local names_by_buffer = {}

---Asks which names a buffer uses.
---@param buffer integer
---@param on_done fun()
function M.refresh(buffer, on_done)
  client.request(buffer, 'whichrules/mentions', {}, function(uses)
    local names = {}
    for _, use in ipairs(uses or {}) do
      names[use.name] = true
    end
    names_by_buffer[buffer] = names
    on_done()
  end)
end

---@param buffer integer
function M.forget(buffer)
  names_by_buffer[buffer] = nil
end

---Whether the cursor is on one of the buffer's names. The server decides whether that place is a mention.
---@return boolean
function M.may_be_under_cursor()
  local column = vim.fn.col('.')
  for name in pairs(names_by_buffer[vim.api.nvim_get_current_buf()] or {}) do
    local around = vim.api.nvim_get_current_line():sub(math.max(column - #name + 1, 1), column + #name - 1)
    if around:find(name, 1, true) then
      return true
    end
  end
  return false
end

---@param buffer integer
function M.fill_location_list(buffer)
  client.request(buffer, 'whichrules/mentions', {}, function(uses)
    local running = client.get()
    if not running or not uses or #uses == 0 then
      return client.say_why_not(buffer, 'whichrules: no rule mentions a name that this file uses.')
    end
    ---@param use whichrules.NameUse
    local function item(use)
      local start = use.range.start
      local line = vim.api.nvim_buf_get_lines(buffer, start.line, start.line + 1, false)[1] or ''
      local column = vim.str_byteindex(line, running.offset_encoding, start.character, false)
      local text = ('%s: %s (%s:%d)'):format(use.name, use.rule.detail, use.rule.path, use.rule.line)
      return { bufnr = buffer, lnum = start.line + 1, col = column + 1, text = text }
    end
    vim.fn.win_gotoid(vim.fn.bufwinid(buffer))
    vim.fn.setloclist(0, {}, ' ', { title = 'whichrules mentions', items = vim.tbl_map(item, uses) })
    vim.cmd.lopen()
  end)
end

return M

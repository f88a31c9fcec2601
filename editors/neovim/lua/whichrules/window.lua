---Scratch windows in which Enter jumps to the document under the cursor.
local M = {}

---@class whichrules.Content
---@field lines string[]
---@field links table<integer, whichrules.Jump[]> By line number.
---@field highlights? table<integer, string> A group for each whole line that has one.

local namespace = vim.api.nvim_create_namespace('whichrules.window')

---@type table<integer, table<integer, whichrules.Jump[]>>
local links_by_buffer = {}

---Opens a file beside the current one, in diff mode.
---@param uri string
function M.compare_with(uri)
  vim.cmd.diffsplit({ vim.uri_to_fname(uri), mods = { vertical = true }, magic = { file = false, bar = false } })
end

---@param jump whichrules.Jump
function M.go_to(jump)
  local start = { line = jump.line - 1, character = 0 }
  vim.lsp.util.show_document({ uri = jump.uri, range = { start = start, ['end'] = start } }, 'utf-8', { focus = true })
  if jump.compared_with then
    M.compare_with(jump.compared_with)
  end
end

---@param buffer integer
---@param content whichrules.Content
function M.fill(buffer, content)
  links_by_buffer[buffer] = content.links
  if not vim.deep_equal(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), content.lines) then
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, content.lines)
    vim.bo[buffer].modifiable = false
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for line, group in pairs(content.highlights or {}) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, line - 1, 0, { end_col = #content.lines[line], hl_group = group })
  end
end

---Returns the link under the cursor in a scratch window.
---@return whichrules.Jump?
function M.link()
  local links = links_by_buffer[vim.api.nvim_get_current_buf()] or {}
  return require('whichrules.markdown').under_cursor(links[vim.fn.line('.')])
end

---Opens an empty window, and enters it.
---@param config vim.api.keyset.win_config
---@return integer buffer
function M.open(config)
  local origin, buffer = vim.api.nvim_get_current_win(), vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].modifiable, vim.bo[buffer].bufhidden = false, 'wipe'
  vim.b[buffer].whichrules_subject = vim.b.whichrules_subject or vim.api.nvim_get_current_buf()
  local window = vim.api.nvim_open_win(buffer, true, config)
  vim.wo[window][0].cursorline, vim.wo[window][0].linebreak = true, true
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, nowait = true })
  vim.keymap.set('n', '<CR>', function()
    local jump = M.link()
    if jump then
      if config.relative then
        vim.api.nvim_win_close(window, true)
      end
      vim.fn.win_gotoid(origin)
      M.go_to(jump)
    end
  end, { buffer = buffer, desc = 'Go to this document' })
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buffer,
    callback = function()
      links_by_buffer[buffer] = nil
    end,
  })
  return buffer
end

---@param summary whichrules.Summary
function M.chain(summary)
  local places = vim.list_extend(vim.list_slice(summary.documents), summary.problems)
  local path_width = vim.iter(places):fold(0, function(widest, place)
    return math.max(widest, vim.fn.strdisplaywidth(place.path))
  end)
  local lines, links, width = {}, {}, 40
  for number, place in ipairs(places) do
    local padding = (' '):rep(path_width - vim.fn.strdisplaywidth(place.path))
    local tools = place.tools and ('  (%s)'):format(place.tools) or ''
    lines[number] = vim.fn.strtrans(
      (' %s%s  %-14s  %s%s '):format(place.path, padding, place.when or ('⚠ ' .. place.kind), place.detail, tools)
    )
    links[number] = { place }
    width = math.max(width, vim.fn.strdisplaywidth(lines[number]))
  end
  width = math.max(math.min(width, vim.o.columns - 4), 1)
  local buffer = M.open({
    relative = 'editor',
    row = 2,
    col = math.floor((vim.o.columns - width) / 2) - 1,
    width = width,
    height = math.max(math.min(#lines, vim.o.lines - 8), 1),
    style = 'minimal',
    border = 'rounded',
    title = (' Rules for %s '):format(vim.fn.strtrans(summary.path)),
    footer = ' Enter: open · q: close ',
  })
  M.fill(buffer, { lines = lines, links = links })
  vim.wo[0][0].wrap = false
  vim.keymap.set('n', '<Esc>', '<Cmd>close<CR>', { buffer = buffer })
end

return M

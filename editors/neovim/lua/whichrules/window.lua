---Scratch windows in which Enter jumps to the document on the cursor's line.
local M = {}

---@class whichrules.Jump
---@field uri string
---@field line integer

---@param lines string[]
---@param jumps table<integer, whichrules.Jump> By line number.
---@param config vim.api.keyset.win_config
---@return integer buffer
local function open(lines, jumps, config)
  local origin, buffer = vim.api.nvim_get_current_win(), vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable, vim.bo[buffer].bufhidden = false, 'wipe'
  local window = vim.api.nvim_open_win(buffer, true, config)
  vim.wo[window][0].cursorline, vim.wo[window][0].linebreak = true, true
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, nowait = true })
  vim.keymap.set('n', '<CR>', function()
    local jump = jumps[vim.fn.line('.')]
    if jump then
      if config.relative then
        vim.api.nvim_win_close(window, true)
      end
      vim.fn.win_gotoid(origin)
      local start = { line = jump.line - 1, character = 0 }
      vim.lsp.util.show_document(
        { uri = jump.uri, range = { start = start, ['end'] = start } },
        'utf-8',
        { focus = true }
      )
    end
  end, { buffer = buffer, desc = 'Go to this document' })
  return buffer
end

---@param summary whichrules.Summary
function M.chain(summary)
  local places = vim.list_extend(vim.list_slice(summary.documents), summary.problems)
  local path_width = vim.iter(places):fold(0, function(widest, place)
    return math.max(widest, vim.fn.strdisplaywidth(place.path))
  end)
  local lines, width = {}, 40
  for number, place in ipairs(places) do
    local padding = (' '):rep(path_width - vim.fn.strdisplaywidth(place.path))
    local tools = place.tools and ('  (%s)'):format(place.tools) or ''
    lines[number] = vim.fn.strtrans(
      (' %s%s  %-10s  %s%s '):format(place.path, padding, place.when or '⚠ refused', place.detail, tools)
    )
    width = math.max(width, vim.fn.strdisplaywidth(lines[number]))
  end
  width = math.max(math.min(width, vim.o.columns - 4), 1)
  local buffer = open(lines, places, {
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
  vim.wo[0][0].wrap = false
  vim.keymap.set('n', '<Esc>', '<Cmd>close<CR>', { buffer = buffer })
end

---@param markdown string
function M.page(markdown)
  local lines, jumps = vim.split(markdown, '\n', { trimempty = true }), {}
  for number, line in ipairs(lines) do
    local uri, target = line:match('%]%((file:[^)#]*)#L(%d+)%)')
    jumps[number] = uri and { uri = uri, line = tonumber(target) }
    lines[number] = require('whichrules.markdown').readable(line)
  end
  vim.bo[open(lines, jumps, { split = 'below' })].filetype = 'markdown'
end

return M

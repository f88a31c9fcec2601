---Maps `K` only while the cursor is where the server may have a hover. Elsewhere the mapping is removed.
local M = {}

local mentions = require('whichrules.mentions')

local DESCRIPTION = 'whichrules hover'
local group = vim.api.nvim_create_augroup('whichrules.hover', {})

---Each buffer's own `K` mapping, saved while ours replaces it.
---@type table<integer, table<string, any>?>
local displaced = {}

---@return table<string, any>
local function current_mapping()
  return vim.fn.maparg('K', 'n', false, true) --[[@as table]]
end

local function give_back()
  local buffer = vim.api.nvim_get_current_buf()
  if current_mapping().desc == DESCRIPTION then
    vim.keymap.del('n', 'K', { buffer = buffer })
    if displaced[buffer] then
      vim.fn.mapset(displaced[buffer])
    end
  end
  displaced[buffer] = nil
end

---Shows a hover in a popup. A second `K` enters the popup, where Enter follows a link.
---@param text string
local function open_popup(text)
  local markdown = require('whichrules.markdown')
  local origin, lines, links = vim.api.nvim_get_current_win(), markdown.readable(text)
  local options = { focus_id = 'whichrules', max_width = 100 }
  local buffer, window = vim.lsp.util.open_floating_preview(lines, 'markdown', options)
  -- Neovim may drop blank lines, so a line is known by its text.
  local by_text = {}
  for number, line in ipairs(lines) do
    by_text[line] = links[number]
  end
  vim.keymap.set('n', '<CR>', function()
    local jump = markdown.under_cursor(by_text[vim.api.nvim_get_current_line()])
    if jump then
      vim.api.nvim_win_close(window, true)
      vim.fn.win_gotoid(origin)
      require('whichrules.window').go_to(jump)
    end
  end, { buffer = buffer, desc = 'Go to this document' })
end

---Returns the Markdown of the hovers that the buffer's other language servers have at the cursor.
---@param buffer integer
---@return string[]
local function other_hovers(buffer)
  local texts = {}
  for _, other in ipairs(vim.lsp.get_clients({ bufnr = buffer, method = 'textDocument/hover' })) do
    local params = vim.lsp.util.make_position_params(0, other.offset_encoding)
    local answer = other:request_sync('textDocument/hover', params, 1000, buffer)
    local lines = answer and answer.result and vim.lsp.util.convert_input_to_markdown_lines(answer.result.contents)
    if lines and #lines > 0 then
      table.insert(texts, table.concat(lines, '\n'))
    end
  end
  return texts
end

---Has `K` do what it would without the plug-in.
---@param count integer
local function press_usual_key(count)
  give_back()
  vim.api.nvim_feedkeys((count > 0 and count or '') .. 'K', 'mi', false)
  vim.api.nvim_create_autocmd('SafeState', { group = group, once = true, callback = M.sync })
end

---Shows our hover. On a mention, the other servers' hovers share the popup.
---
---Without such a server, a `K` that the user has mapped runs as well.
local function show()
  local buffer, count = vim.api.nvim_get_current_buf(), vim.v.count
  local client = require('whichrules.client').get()
  local params = client and vim.lsp.util.make_position_params(0, client.offset_encoding)
  local answer = client and params and client:request_sync('textDocument/hover', params, 1000, buffer)
  if not answer or not answer.result then
    return press_usual_key(count)
  end
  if not mentions.may_be_under_cursor() then
    return open_popup(answer.result.contents.value)
  end
  local others, window = other_hovers(buffer), vim.api.nvim_get_current_win()
  open_popup(table.concat({ answer.result.contents.value, unpack(others) }, '\n\n---\n\n'))
  local has_hover_server = #vim.lsp.get_clients({ bufnr = buffer, method = 'textDocument/hover' }) > 0
  if not has_hover_server and vim.api.nvim_get_current_win() == window then
    give_back()
    if next(current_mapping()) then
      press_usual_key(count)
    else
      M.sync()
    end
  end
end

---@return boolean
local function may_have_hover()
  local summary = vim.b.whichrules ---@type whichrules.Summary?
  local place = require('whichrules').options.settings.hover
  if not summary or summary.isDocument then
    return summary ~= nil
  end
  local is_at_top = vim.fn.line('.') <= math.max(vim.fn.nextnonblank(1), 1)
  local is_on_mention = (place or 'mentions') == 'mentions' and mentions.may_be_under_cursor()
  return summary.status ~= '' and place ~= 'off' and (is_at_top or place == 'everywhere' or is_on_mention)
end

function M.sync()
  local mapping = current_mapping()
  if not may_have_hover() then
    give_back()
  elseif mapping.desc ~= DESCRIPTION then
    displaced[vim.api.nvim_get_current_buf()] = mapping.buffer == 1 and mapping or nil
    vim.keymap.set('n', 'K', show, { buffer = true, desc = DESCRIPTION })
  end
end

---Finds out again on which names a buffer has a hover.
---@param buffer integer
function M.refresh(buffer)
  mentions.refresh(buffer, M.sync)
end

---Maps `K` for a newly attached server. Neovim does so only if the key is free, and ours may have been in the way.
---@param client vim.lsp.Client?
local function map_for_other_server(client)
  give_back()
  local option = vim.api.nvim_get_option_info2('keywordprg', { buf = 0 })
  local script = option.last_set_sid > 0 and vim.fn.getscriptinfo({ sid = option.last_set_sid })[1] or nil
  local is_default = vim.bo.keywordprg == '' or script and vim.startswith(script.name, vim.fn.expand('$VIMRUNTIME'))
  if client and client:supports_method('textDocument/hover') and is_default and vim.fn.maparg('K', 'n') == '' then
    vim.keymap.set('n', 'K', function()
      vim.lsp.buf.hover()
    end, { buffer = true, desc = 'vim.lsp.buf.hover()' })
  end
  vim.schedule(M.sync)
end

---@param buffer integer
function M.attach(buffer)
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd({ 'CursorMoved', 'BufEnter' }, { group = group, buffer = buffer, callback = M.sync })
  vim.api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave' }, {
    group = group,
    buffer = buffer,
    callback = function()
      M.refresh(buffer)
    end,
  })
  vim.api.nvim_create_autocmd('BufUnload', {
    group = group,
    buffer = buffer,
    callback = function()
      mentions.forget(buffer)
    end,
  })
  vim.api.nvim_create_autocmd('LspAttach', {
    group = group,
    buffer = buffer,
    callback = function(event)
      vim.api.nvim_buf_call(buffer, function()
        map_for_other_server(vim.lsp.get_client_by_id(event.data.client_id))
      end)
    end,
  })
end

return M

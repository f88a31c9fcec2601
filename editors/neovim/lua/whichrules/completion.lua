---Opens the list of a folder's subfolders when its completion is accepted.
local M = {}

local group = vim.api.nvim_create_augroup('whichrules.completion', {})

---Opens the completion menu with nothing selected. The usual 'completeopt' would insert the first item unasked.
local function open_menu()
  local buffer, usual = vim.api.nvim_get_current_buf(), vim.bo.completeopt
  if not vim.b.whichrules_is_completing then
    vim.b.whichrules_is_completing = true
    vim.api.nvim_create_autocmd('InsertLeave', {
      buffer = buffer,
      once = true,
      callback = function()
        vim.bo[buffer].completeopt, vim.b[buffer].whichrules_is_completing = usual, nil
      end,
    })
  end
  vim.bo.completeopt = 'menuone,noselect'
  vim.api.nvim_feedkeys(vim.keycode('<C-x><C-o>'), 'ni', false)
end

local function offer_next_level()
  local item = vim.tbl_get(vim.v.completed_item, 'user_data', 'nvim', 'lsp', 'completion_item')
  local is_folder = item and item.kind == vim.lsp.protocol.CompletionItemKind.Folder
  local is_ours = vim.b.whichrules and vim.b.whichrules.isDocument and vim.bo.omnifunc == 'v:lua.vim.lsp.omnifunc'
  if is_folder and is_ours and vim.v.event.reason == 'accept' then
    -- The completion of a pattern ends in `**` and its closing marks. The next folder goes before those.
    local row, column = unpack(vim.api.nvim_win_get_cursor(0))
    local ending = vim.api.nvim_get_current_line():sub(1, column):match('/(%*%*"?%]?)$') or ''
    vim.api.nvim_win_set_cursor(0, { row, column - #ending })
    open_menu()
  end
end

---@param buffer integer
function M.attach(buffer)
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd('CompleteDone', { group = group, buffer = buffer, callback = offer_next_level })
end

return M

---Accepting a folder opens the list of those inside it.
local M = {}

local group = vim.api.nvim_create_augroup('whichrules.completion', {})

local function offer_next_level()
  local item = vim.tbl_get(vim.v.completed_item, 'user_data', 'nvim', 'lsp', 'completion_item')
  local is_folder = item and item.kind == vim.lsp.protocol.CompletionItemKind.Folder
  local is_ours = vim.b.whichrules and vim.b.whichrules.isDocument and vim.bo.omnifunc == 'v:lua.vim.lsp.omnifunc'
  if is_folder and is_ours and vim.v.event.reason == 'accept' then
    vim.api.nvim_feedkeys(vim.keycode('<C-x><C-o>'), 'ni', false)
  end
end

---@param buffer integer
function M.attach(buffer)
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd('CompleteDone', { group = group, buffer = buffer, callback = offer_next_level })
end

return M

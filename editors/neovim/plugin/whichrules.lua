if vim.g.loaded_whichrules or vim.fn.has('nvim-0.11') == 0 then
  return
end
vim.g.loaded_whichrules = true

---Scheduled, so that the file type is known and a call of `setup` has had its turn.
---@param buffer integer
local function attach(buffer)
  vim.schedule(function()
    require('whichrules.client').attach(buffer)
  end)
end

-- `vim.lsp.enable` would skip files that have no file type.
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufWritePost', 'BufFilePost' }, {
  group = vim.api.nvim_create_augroup('whichrules', {}),
  callback = function(event)
    attach(event.buf)
  end,
})
vim.iter(vim.api.nvim_list_bufs()):each(attach)

vim.api.nvim_create_user_command('WhichRules', function(command)
  require('whichrules.commands').run(command.args)
end, {
  nargs = '*',
  desc = 'Which agent rules govern this file',
  complete = function(typed, line)
    return require('whichrules.commands').complete(typed, line)
  end,
})

---Keeps each buffer's lens, summary and dimmed text current.
local M = {}

---@class whichrules.Place
---@field path string
---@field uri string
---@field line integer
---@field detail string
---@field when? string
---@field tools? string
---@field kind? string

---@class whichrules.Summary
---@field root string
---@field path string
---@field isDocument boolean
---@field documents whichrules.Place[]
---@field problems whichrules.Place[]
---@field status string
---@field agent? whichrules.Agent
---@field agents whichrules.Agent[]
---@field cuts { agent: string, range: lsp.Range }[]

local namespace = vim.api.nvim_create_namespace('whichrules.lens')
local cut_namespace = vim.api.nvim_create_namespace('whichrules.cuts')
local group = vim.api.nvim_create_augroup('whichrules.lens', {})

vim.api.nvim_set_hl(0, 'WhichRulesLens', { link = 'LspCodeLens', default = true })
vim.api.nvim_set_hl(0, 'WhichRulesWarning', { link = 'DiagnosticWarn', default = true })
vim.api.nvim_set_hl(0, 'WhichRulesCut', { link = 'DiagnosticUnnecessary', default = true })
vim.api.nvim_set_hl(0, 'WhichRulesLabel', { link = 'Special', default = true })
vim.api.nvim_set_hl(0, 'WhichRulesDocument', { link = 'Directory', default = true })

---@param buffer integer
local function draw(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  local title = vim.b[buffer].whichrules_lens ---@type string?
  if title and title ~= '' then
    local text = { { title, title:find('⚠') and 'WhichRulesWarning' or 'WhichRulesLens' } }
    vim.api.nvim_buf_set_extmark(buffer, namespace, 0, 0, { virt_text = text, hl_mode = 'combine' })
  end
end

---@param buffer integer
---@param summary whichrules.Summary?
local function dim_cuts(buffer, summary)
  vim.api.nvim_buf_clear_namespace(buffer, cut_namespace, 0, -1)
  local client = require('whichrules.client').get()
  for _, cut in ipairs(summary and summary.cuts or {}) do
    local start = cut.range.start
    local line = vim.api.nvim_buf_get_lines(buffer, start.line, start.line + 1, false)[1]
    if line and client then
      local column = vim.str_byteindex(line, client.offset_encoding, start.character, false)
      vim.api.nvim_buf_set_extmark(buffer, cut_namespace, start.line, column, {
        end_row = vim.api.nvim_buf_line_count(buffer),
        hl_group = 'WhichRulesCut',
        priority = vim.hl.priorities.user,
      })
    end
  end
end

---@param buffer integer
local function refresh(buffer)
  local client = require('whichrules.client')
  local request = client.request
  request(buffer, 'textDocument/codeLens', {}, function(lenses)
    local titles = vim.tbl_map(function(lens)
      return lens.command.title
    end, lenses or {})
    vim.b[buffer].whichrules_lens = client.has_stopped and '⚠ whichrules is not running'
      or table.concat(titles, ' | ')
    draw(buffer)
  end)
  request(buffer, 'whichrules/summary', {}, function(summary)
    vim.b[buffer].whichrules = summary
    dim_cuts(buffer, summary)
    if
      summary
      and summary.isDocument
      and vim.list_contains({ '', 'htmlcomplete#CompleteTags' }, vim.bo[buffer].omnifunc)
    then
      vim.bo[buffer].omnifunc = 'v:lua.vim.lsp.omnifunc'
    end
    require('whichrules.hover').sync()
    require('whichrules.hover').refresh(buffer)
    vim.cmd.redrawstatus({ bang = true })
  end)
end

---Refreshes the visible buffers. Hidden ones are refreshed when they are shown again.
function M.refresh_visible()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.b[buffer].whichrules_lens and #vim.fn.win_findbuf(buffer) > 0 then
      refresh(buffer)
    end
  end
end

---@param buffer integer
function M.attach(buffer)
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd('BufWinEnter', {
    group = group,
    buffer = buffer,
    callback = function()
      refresh(buffer)
    end,
  })
  -- An edit can move the extmark away from line 1.
  vim.api.nvim_create_autocmd({ 'TextChanged', 'TextChangedI' }, {
    group = group,
    buffer = buffer,
    callback = function()
      draw(buffer)
    end,
  })
  refresh(buffer)
end

return M

---The side window: what each agent loads for the current file, and what it leaves out.
local M = {}

local client = require('whichrules.client')
local window = require('whichrules.window')

---@class whichrules.Heading
---@field text string
---@field level integer
---@field line integer
---@field isCut boolean

---@class whichrules.OutlineDocument: whichrules.Place
---@field size string
---@field isCut boolean
---@field isPersonal boolean
---@field headings whichrules.Heading[]

---@class whichrules.LeftOut: whichrules.Place
---@field isFault boolean

---@class whichrules.CatalogItem: whichrules.Place
---@field name string
---@field kind string
---@field isFault boolean

---@class whichrules.OutlineAgent: whichrules.Agent
---@field valid boolean
---@field isInUse boolean
---@field missedCount integer
---@field blockingRules whichrules.Place[]
---@field size string
---@field documents whichrules.OutlineDocument[]
---@field leftOut whichrules.LeftOut[]
---@field catalog { summary: string, items: whichrules.CatalogItem[] }

---@class whichrules.Outline
---@field path string
---@field problems whichrules.Place[]
---@field mentions { name: string, line: integer, rule: whichrules.Place }[]
---@field agents whichrules.OutlineAgent[]

---@class whichrules.Row
---@field text string
---@field group? string Its highlight.
---@field jump? whichrules.Jump
---@field agent? string Enter opens this agent's text.
---@field fold? string The key under which it opens and closes.
---@field is_open? boolean

---@class whichrules.Side
---@field buffer integer
---@field subject? integer
---@field visited? string The document that was opened from here. Following it would take the row away.
---@field outline? whichrules.Outline
---@field rows whichrules.Row[]
---@field opened table<string, boolean>

---@type whichrules.Side?
local side

---@param state whichrules.Side
---@param key string
---@param by_default boolean
---@return boolean, string
local function fold_state(state, key, by_default)
  local is_open = vim.F.if_nil(state.opened[key], by_default)
  return is_open, is_open and '▾' or '▸'
end

---@param state whichrules.Side
---@param agent whichrules.OutlineAgent
---@param document whichrules.OutlineDocument
local function add_document(state, agent, document)
  local key = agent.id .. ' ' .. document.path
  local is_open, sign = fold_state(state, key, false)
  local row = { jump = document, fold = key, is_open = is_open }
  local name = (' %s %s'):format(#document.headings > 0 and sign or ' ', document.path)
  table.insert(state.rows, vim.tbl_extend('keep', { text = name, group = 'WhichRulesDocument' }, row))
  local about = ('     %s%s · %s'):format(
    document.isPersonal and 'only yours · ' or '',
    document.size,
    document.detail
  )
  local group = document.isCut and 'WhichRulesWarning' or 'WhichRulesLens'
  table.insert(state.rows, vim.tbl_extend('keep', { text = about, group = group }, row))
  for _, heading in ipairs(is_open and document.headings or {}) do
    table.insert(state.rows, {
      text = (' '):rep(3 + 2 * heading.level) .. heading.text,
      group = heading.isCut and 'WhichRulesCut' or nil,
      jump = { uri = document.uri, line = heading.line },
      fold = key,
      is_open = true,
    })
  end
end

---@param state whichrules.Side
---@param agent whichrules.OutlineAgent
local function add_left_out(state, agent)
  local key, has_fault = agent.id .. ' left out', agent.leftOut[1].isFault
  local is_open, sign = fold_state(state, key, false)
  table.insert(state.rows, {
    text = (' %s %s (%d)'):format(sign, agent.valid and 'Not loaded for this file' or 'Errors', #agent.leftOut),
    group = has_fault and 'WhichRulesWarning' or nil,
    fold = key,
    is_open = is_open,
  })
  for _, out in ipairs(is_open and agent.leftOut or {}) do
    local why = '       ' .. out.detail
    local group = out.isFault and 'WhichRulesWarning' or 'WhichRulesLens'
    table.insert(state.rows, { text = '     ' .. out.path, jump = out, fold = key, is_open = true })
    table.insert(state.rows, { text = why, group = group, jump = out, fold = key, is_open = true })
  end
end

---@param state whichrules.Side
---@param agent whichrules.OutlineAgent
local function add_catalog(state, agent)
  local key, items = agent.id .. ' catalog', agent.catalog.items
  local is_open, sign = fold_state(state, key, false)
  table.insert(state.rows, {
    text = (' %s Skills and sub-agents: %s'):format(sign, agent.catalog.summary),
    group = items[1].isFault and 'WhichRulesWarning' or nil,
    fold = key,
    is_open = is_open,
  })
  for _, item in ipairs(is_open and items or {}) do
    local about = ('       %s · %s'):format(item.kind, item.detail)
    local group = item.isFault and 'WhichRulesWarning' or 'WhichRulesLens'
    table.insert(state.rows, { text = '     ' .. item.name, jump = item, fold = key, is_open = true })
    table.insert(state.rows, { text = about, group = group, jump = item, fold = key, is_open = true })
  end
end

---Adds a list that is open at first. Each entry is a name, and below it a text that leads to its place.
---@param state whichrules.Side
---@param title string
---@param group string The highlight of the title.
---@param entries { name: string, place: whichrules.Place }[]
local function add_list(state, title, group, entries)
  if #entries == 0 then
    return
  end
  local is_open, sign = fold_state(state, title, true)
  local text = (' %s %s (%d)'):format(sign, title, #entries)
  table.insert(state.rows, { text = text, group = group, fold = title, is_open = is_open })
  for _, entry in ipairs(is_open and entries or {}) do
    local row = { jump = entry.place, fold = title, is_open = true }
    table.insert(state.rows, vim.tbl_extend('keep', { text = '   ' .. entry.name, group = 'WhichRulesDocument' }, row))
    table.insert(state.rows, vim.tbl_extend('keep', { text = '     ' .. entry.place.detail }, row))
  end
end

---@param place whichrules.Place
---@return { name: string, place: whichrules.Place }
local function named_by_path(place)
  return { name = place.path, place = place }
end

---@param state whichrules.Side
local function draw(state)
  local outline = state.outline
  local absence = client.has_stopped and client.NOT_RUNNING or 'Open a file to see the rules that apply to it.'
  state.rows = { { text = outline and ('Rules for ' .. outline.path) or absence, group = 'Title' } }
  if outline then
    add_list(state, 'Problems', 'WhichRulesWarning', vim.tbl_map(named_by_path, outline.problems))
    local mentions = vim.tbl_map(function(mention)
      return { name = ('%s, line %d'):format(mention.name, mention.line), place = mention.rule }
    end, outline.mentions)
    add_list(state, 'Rules about names in this file', 'WhichRulesLabel', mentions)
  end
  for _, agent in ipairs(outline and outline.agents or {}) do
    local missed = agent.missedCount > 0 and ('misses %d · '):format(agent.missedCount) or ''
    local size = #agent.documents > 0 and agent.size or 'nothing'
    local total = (agent.isInUse and missed or 'not set up · ')
      .. (agent.valid and size or 'loads nothing, because of an error')
    table.insert(state.rows, { text = '' })
    table.insert(state.rows, { text = agent.name .. ' · ' .. total, group = 'WhichRulesLabel', agent = agent.id })
    add_list(state, 'Blocking rules', 'WhichRulesLabel', vim.tbl_map(named_by_path, agent.blockingRules))
    for _, document in ipairs(agent.documents) do
      add_document(state, agent, document)
    end
    if #agent.catalog.items > 0 then
      add_catalog(state, agent)
    end
    if #agent.leftOut > 0 then
      add_left_out(state, agent)
    end
  end
  if outline and #outline.agents == 0 then
    table.insert(state.rows, { text = 'No agent has rules for this file.' })
  end
  local content = { lines = {}, links = {}, highlights = {} }
  for number, row in ipairs(state.rows) do
    content.lines[number], content.highlights[number] = vim.fn.strtrans(row.text), row.group
  end
  window.fill(state.buffer, content)
end

---@param state whichrules.Side
local function refresh(state)
  local subject = state.subject
  local function take(outline)
    if side == state and state.subject == subject then
      state.outline = outline
      draw(state)
    end
  end
  if subject and vim.api.nvim_buf_is_loaded(subject) then
    client.request(subject, 'whichrules/outline', {}, take)
  else
    take(nil)
  end
end

---@param state whichrules.Side
local function follow(state)
  local buffer = vim.api.nvim_get_current_buf()
  local is_file = vim.bo[buffer].buftype == '' and vim.api.nvim_buf_get_name(buffer) ~= ''
  if is_file and vim.api.nvim_buf_get_name(buffer) ~= state.visited then
    state.subject, state.visited = buffer, nil
    refresh(state)
  end
end

---@param state whichrules.Side
local function toggle_fold(state)
  local row = state.rows[vim.fn.line('.')]
  if row and row.fold then
    state.opened[row.fold] = not row.is_open
    draw(state)
    local first = vim.iter(ipairs(state.rows)):find(function(_, other)
      return other.fold == row.fold
    end)
    vim.fn.cursor(first or 1, 1)
  end
end

---Enters a window that shows a file, and makes one if there is none.
local function leave()
  local windows = { vim.fn.win_getid(vim.fn.winnr('#')), unpack(vim.api.nvim_tabpage_list_wins(0)) }
  local for_files = vim.iter(windows):find(function(other)
    return other > 0 and vim.bo[vim.api.nvim_win_get_buf(other)].buftype == ''
  end)
  if for_files then
    vim.api.nvim_set_current_win(for_files)
  else
    vim.cmd('topleft vnew')
  end
end

---@param state whichrules.Side
local function activate(state)
  local row, subject = state.rows[vim.fn.line('.')] or {}, state.subject
  if row.jump then
    leave()
    state.subject, state.visited = subject, vim.uri_to_fname(row.jump.uri)
    window.go_to(row.jump)
  elseif row.agent and subject then
    leave()
    require('whichrules.pages').text(subject, row.agent)
  else
    toggle_fold(state)
  end
end

---Returns the buffer that the side window describes, if the cursor is in the side window.
---@return integer?
function M.subject()
  return side and side.buffer == vim.api.nvim_get_current_buf() and side.subject or nil
end

function M.toggle()
  if side then
    local is_in_this_tab = vim.fn.bufwinid(side.buffer) ~= -1
    vim.api.nvim_buf_delete(side.buffer, { force = true })
    if is_in_this_tab then
      return
    end
  end
  local origin = vim.api.nvim_get_current_win()
  local width = math.min(44, math.floor(vim.o.columns / 2))
  local state = { buffer = window.open({ split = 'right', win = -1, width = width }), rows = {}, opened = {} }
  side = state
  local options = vim.wo[0][0]
  options.number, options.relativenumber, options.list, options.spell = false, false, false, false
  options.signcolumn, options.winfixwidth, options.wrap, options.breakindent = 'no', true, true, true
  options.statusline = ' Enter: open · Tab: fold · q: close'
  vim.bo[state.buffer].filetype = 'whichrules'
  local function with_state(action)
    return function()
      action(state)
    end
  end
  vim.keymap.set('n', '<CR>', with_state(activate), { buffer = state.buffer, desc = 'Open this row' })
  vim.keymap.set('n', '<Tab>', with_state(toggle_fold), { buffer = state.buffer, desc = 'Fold or unfold' })
  local group = vim.api.nvim_create_augroup('whichrules.side', {})
  vim.api.nvim_create_autocmd(
    { 'BufEnter', 'LspAttach', 'TextChanged', 'InsertLeave' },
    { group = group, callback = with_state(follow) }
  )
  vim.api.nvim_create_autocmd('BufWipeout', {
    group = group,
    buffer = state.buffer,
    callback = function()
      side = nil
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
  client.on_change(state.buffer, with_state(refresh))
  draw(state)
  vim.api.nvim_set_current_win(origin)
  follow(state)
end

return M

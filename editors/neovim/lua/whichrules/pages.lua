---Shows the explanation, a document's files, an agent's text and the project pages, and keeps each current while open.
local M = {}

local client = require('whichrules.client')
local window = require('whichrules.window')

---@class whichrules.Part: whichrules.Place
---@field text string?
---@field isCut boolean

---@class whichrules.Text
---@field path string
---@field agent whichrules.Agent
---@field size string
---@field parts whichrules.Part[]

---@param markdown string
---@return whichrules.Content
local function from_markdown(markdown)
  local lines, links = require('whichrules.markdown').readable(markdown)
  return { lines = lines, links = links }
end

---@param text whichrules.Text
---@return whichrules.Content
local function from_text(text)
  local content = { lines = {}, links = {}, highlights = {} }
  local function add_ours(line, jump)
    table.insert(content.lines, vim.fn.strtrans(line))
    content.links[#content.lines], content.highlights[#content.lines] = { jump }, 'WhichRulesLabel'
  end
  local size = #text.parts > 0 and text.size or 'no text'
  add_ours(('%s is given %s for %s. Enter on any line opens its source.'):format(text.agent.name, size, text.path))
  for number, part in ipairs(text.parts) do
    table.insert(content.lines, '')
    if number == 1 or text.parts[number - 1].path ~= part.path then
      add_ours(('==> %s · %s'):format(part.path, part.detail), part)
    end
    if not part.text then
      add_ours('It is too large to show, or not text.')
    end
    for offset, line in ipairs(part.text and vim.split((part.text:gsub('\r\n?', '\n')), '\n') or {}) do
      table.insert(content.lines, line)
      content.links[#content.lines] = { { uri = part.uri, line = part.line + offset - 1 } }
    end
    if part.isCut then
      add_ours(text.agent.name .. ' stops reading here.')
    end
  end
  return content
end

---@param subject integer The buffer that it is about, which it follows through a rename.
---@param method string
---@param params table
---@param render fun(result: any): whichrules.Content
---@param absence string What to say where a running server has no such page.
local function show(subject, method, params, render, absence)
  client.request(subject, method, params, function(first)
    if not first then
      return client.say_why_not(subject, absence)
    end
    local buffer = window.open({ split = 'below' })
    window.fill(buffer, render(first))
    vim.bo[buffer].filetype, vim.b[buffer].whichrules_subject = 'markdown', subject
    -- Transcripts are read only when the user asks.
    if params.kind == 'usage' or params.kind == 'recorded' then
      return
    end
    -- A project page is slow, so all changes during a request cause just one further request.
    local is_asking, is_outdated = false, false
    local function update()
      if not vim.api.nvim_buf_is_loaded(subject) then
        return window.fill(buffer, { lines = { 'The file that this page was about has been closed.' }, links = {} })
      end
      is_outdated = is_asking and client.get() ~= nil
      if is_outdated then
        return
      end
      is_asking = true
      client.request(subject, method, params, function(result)
        is_asking = false
        if vim.api.nvim_buf_is_valid(buffer) then
          local notice = client.get() and absence or client.NOT_RUNNING
          window.fill(buffer, result and render(result) or { lines = { notice }, links = {} })
          if is_outdated then
            update()
          end
        end
      end)
    end
    client.on_change(buffer, update)
  end)
end

---@param subject integer
---@param kind 'explain'|'audit'|'diff'|'drift'|'usage'|'recorded'
function M.page(subject, kind)
  show(subject, 'whichrules/page', { kind = kind }, from_markdown, 'This file is not in a project.')
end

---@param subject integer
function M.governed(subject)
  local absence = 'No agent reads this file as a rule document.'
  show(subject, 'whichrules/page', { kind = 'governed' }, from_markdown, absence)
end

---@param subject integer
---@param agent? string By default the chosen one, or else the first that has any text.
function M.text(subject, agent)
  show(subject, 'whichrules/text', { agent = agent }, from_text, 'No such agent has rules for this file.')
end

return M

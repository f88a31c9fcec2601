---Runs one server for all files. The server is given no root, so it finds each file's root as the command line does.
local M = {}

local NAME = 'whichrules'
local group = vim.api.nvim_create_augroup('whichrules.client', {})
local has_complained = false

M.NOT_RUNNING = 'The whichrules server is not running. Try :WhichRules restart'
---Whether the server exited without being asked to.
M.has_stopped = false

---The change listeners, keyed by the buffer that each keeps current.
---@type table<integer, fun()>
local listeners = {}

---Requests that only rule documents can answer, and the options that Neovim takes over for them.
local DOCUMENT_METHODS = {
  ['textDocument/completion'] = 'omnifunc',
  ['textDocument/definition'] = 'tagfunc',
  ['textDocument/references'] = false,
}

---@return vim.lsp.Client?
function M.get()
  return vim.iter(vim.lsp.get_clients({ name = NAME })):find(function(client)
    return not client:is_stopped()
  end)
end

---Removes JSON nulls from a value. Neovim 0.12 keeps them as `vim.NIL`, which counts as true.
---@param value any
---@return any
local function without_nulls(value)
  for key, inner in pairs(type(value) == 'table' and value or {}) do
    value[key] = without_nulls(inner)
  end
  if value ~= vim.NIL then
    return value
  end
end

---@param buffer integer
---@param method string
---@param params table
---@param on_result fun(result: any)
function M.request(buffer, method, params, on_result)
  local client = M.get()
  if not client or not client.attached_buffers[buffer] then
    return on_result(nil)
  end
  params.textDocument = { uri = vim.uri_from_bufnr(buffer) }
  ---@cast method any
  client:request(method, params, function(_, result)
    if vim.api.nvim_buf_is_loaded(buffer) then
      on_result(without_nulls(result))
    end
  end, buffer)
end

---@param client vim.lsp.Client
---@param method string
---@param params table
function M.notify(client, method, params)
  ---@cast method any
  client:notify(method, params)
end

---Tells the user why a command got no answer, so that it is not mistaken for a file without rules.
---@param buffer integer
---@param absence string What it means if the server does know the buffer.
function M.say_why_not(buffer, absence)
  local client = M.get()
  if client and client.attached_buffers[buffer] then
    vim.notify(absence)
  else
    vim.notify(client and 'whichrules: this buffer is not a file.' or M.NOT_RUNNING, vim.log.levels.WARN)
  end
end

---Calls `listener` whenever an answer may have changed, for as long as the buffer exists.
---@param buffer integer
---@param listener fun()
function M.on_change(buffer, listener)
  listeners[buffer] = listener
end

local function announce_change()
  require('whichrules.lens').refresh_visible()
  for buffer, listener in pairs(listeners) do
    if vim.api.nvim_buf_is_valid(buffer) then
      listener()
    else
      listeners[buffer] = nil
    end
  end
end

---@param message string
local function complain(message)
  if not has_complained then
    has_complained = true
    vim.notify('whichrules: ' .. message, vim.log.levels.WARN)
  end
end

---@param client vim.lsp.Client
local function keep_out_of_the_way(client)
  -- Neovim would remap `K` everywhere, and its lens hides on line 1. We do both ourselves.
  client.server_capabilities.hoverProvider = nil
  client.server_capabilities.codeLensProvider = nil
  local supports_method = client.supports_method
  client.supports_method = function(self, method, buffer)
    local name = vim.api.nvim_buf_get_name(type(buffer) == 'number' and buffer or 0)
    local may_be_document = name:match('%.mdc?$') or name:match('workflow%.json$') or name:match('%.ai[/\\].*%.yaml$')
    return (DOCUMENT_METHODS[method] == nil or may_be_document ~= nil) and supports_method(self, method, buffer)
  end
end

---Sends the level set by `vim.lsp.log.set_level()` to the server, whose log goes to Neovim's.
---@param client vim.lsp.Client
local function send_log_level(client)
  local levels = { [0] = 'trace', 'debug', 'info', 'warn', 'error' }
  M.notify(client, 'whichrules/logLevel', { level = levels[vim.lsp.log.get_level()] or 'off' })
end

---Reports a buffer without unsaved edits. The server cannot tell a deleted file from one that was never saved.
---@param client vim.lsp.Client
---@param buffer integer
local function say_if_unedited(client, buffer)
  local is_empty = vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer)) <= 1
  if not vim.bo[buffer].modified and not is_empty then
    M.notify(client, 'whichrules/unedited', { textDocument = { uri = vim.uri_from_bufnr(buffer) } })
  end
end

---The ids of the clients that were told to stop.
---@type table<integer, boolean>
local dismissed = {}

---@param id integer
local function on_exit(_, _, id)
  -- Neovim would keep the diagnostics of files that are not open.
  vim.diagnostic.reset(vim.lsp.diagnostic.get_namespace(id))
  M.has_stopped = not dismissed[id] and M.get() == nil
  announce_change()
end

---@param command lsp.Command Its arguments are the current file and its duplicate.
local function compare(command)
  require('whichrules.window').compare_with(command.arguments[2] --[[@as string]])
end

---@return vim.lsp.ClientConfig
local function config()
  local options = require('whichrules').options
  return {
    name = NAME,
    cmd = options.cmd,
    settings = { whichrules = options.settings },
    init_options = next(options.settings) and options.settings or nil,
    capabilities = vim.tbl_deep_extend('force', vim.lsp.protocol.make_client_capabilities(), {
      experimental = { whichrulesChanged = true, whichrulesWrites = true },
      workspace = { codeLens = { refreshSupport = false } },
    }),
    handlers = { ['whichrules/changed'] = announce_change, ['whichrules/wrote'] = require('whichrules.edits').reload },
    commands = {
      ['whichrules.compare'] = compare,
      ['whichrules.split'] = require('whichrules.edits').split,
    },
    on_init = { keep_out_of_the_way, send_log_level, require('whichrules.agent').restore },
    on_attach = function(client, buffer)
      for method, option in pairs(DOCUMENT_METHODS) do
        local others = vim.tbl_filter(function(other)
          return other ~= client
        end, vim.lsp.get_clients({ bufnr = buffer, method = method }))
        if option and #others == 0 and vim.bo[buffer][option]:match('^v:lua%.vim%.lsp') then
          vim.bo[buffer][option] = (vim.b[buffer].whichrules_options or {})[option] or ''
        end
      end
      M.has_stopped = false
      say_if_unedited(client, buffer)
      vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
      vim.api.nvim_create_autocmd('BufModifiedSet', {
        group = group,
        buffer = buffer,
        callback = function()
          say_if_unedited(client, buffer)
        end,
      })
      require('whichrules.completion').attach(buffer)
      require('whichrules.lens').attach(buffer)
      require('whichrules.hover').attach(buffer)
    end,
    on_exit = vim.schedule_wrap(on_exit),
  }
end

---@param buffer integer
function M.attach(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) or vim.bo[buffer].buftype ~= '' then
    return
  end
  local name = vim.api.nvim_buf_get_name(buffer)
  if name == '' or name:match('^%a[%w+.-]+://') or vim.fn.isdirectory(name) == 1 then
    return
  end
  local program = require('whichrules').options.cmd[1]
  if vim.fn.executable(program) == 0 then
    return complain(('`%s` was not found. See :checkhealth whichrules'):format(program))
  end
  vim.b[buffer].whichrules_options = { omnifunc = vim.bo[buffer].omnifunc, tagfunc = vim.bo[buffer].tagfunc }
  vim.lsp.start(config(), {
    bufnr = buffer,
    reuse_client = function(client)
      return client.name == NAME and not client:is_stopped()
    end,
  })
end

function M.restart()
  has_complained, M.has_stopped = false, false
  for _, client in ipairs(vim.lsp.get_clients({ name = NAME, _uninitialized = true })) do
    dismissed[client.id] = true
    client:stop(not client.initialized)
  end
  vim.schedule(function()
    vim.iter(vim.api.nvim_list_bufs()):each(M.attach)
    announce_change()
  end)
end

return M

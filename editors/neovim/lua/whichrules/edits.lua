---The editor's part of `split`, `sync` and renames. The server writes the files.
local M = {}

---Reloads the files that the server wrote, and closes those that it removed.
---@param _ lsp.ResponseError?
---@param params {uris: string[]}
function M.reload(_, params)
  local written = {} ---@type table<string, true>
  for _, uri in ipairs(params.uris) do
    written[vim.fn.resolve(vim.uri_to_fname(uri))] = true
  end
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local file = vim.fn.resolve(vim.api.nvim_buf_get_name(buffer))
    if written[file] and vim.api.nvim_buf_is_loaded(buffer) and not vim.bo[buffer].modified then
      if vim.fn.filereadable(file) == 1 then
        vim.cmd.checktime(buffer)
      else
        vim.api.nvim_buf_delete(buffer, {})
      end
    end
  end
end

---@param client vim.lsp.Client
---@param command string
---@param arguments lsp.LSPAny[]
function M.execute(client, command, arguments)
  client:request('workspace/executeCommand', { command = command, arguments = arguments }, function(failure)
    if failure then
      vim.notify('whichrules: ' .. failure.message, vim.log.levels.ERROR)
    end
  end)
end

---@param command lsp.Command Its arguments are the file, the heading and the proposed scope.
---@param context {bufnr: integer, client_id: integer}
function M.split(command, context)
  local uri, heading, proposed = unpack(command.arguments)
  local escaped = vim.tbl_map(function(glob)
    return vim.fn.escape(glob, ' ')
  end, proposed --[[@as string[] ]])
  vim.ui.input(
    { prompt = 'For which files (globs from the root)? ', default = table.concat(escaped, ' ') },
    function(typed)
      local globs = vim.tbl_map(function(glob)
        return (glob:gsub('\\ ', ' '))
      end, vim.fn.split(typed or '', [[\\\@<!\s\+]]))
      if #globs > 0 then
        M.execute(assert(vim.lsp.get_client_by_id(context.client_id)), command.command, { uri, heading, globs })
      end
    end
  )
end

---Moves a file or folder, and asks the server to update the rules that refer to it.
---@param client vim.lsp.Client
---@param old string
---@param new string
function M.move(client, old, new)
  old, new = vim.fs.normalize(vim.fs.abspath(old)), vim.fs.normalize(vim.fs.abspath(new))
  if vim.fn.getftype(old) == '' or vim.fn.getftype(new) ~= '' or vim.startswith(new, old .. '/') then
    return vim.notify(
      ('whichrules: %s must exist, and %s must be a new place outside it.'):format(old, new),
      vim.log.levels.ERROR
    )
  end
  -- Neovim would save modified buffers as it renames them.
  for _, buffer in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    if vim.startswith(vim.fs.normalize(buffer.name) .. '/', old .. '/') then
      return vim.notify(
        ('whichrules: %s has unsaved edits. Save it, and try again.'):format(buffer.name),
        vim.log.levels.WARN
      )
    end
  end
  vim.lsp.util.rename(old, new)
  client:notify(
    'workspace/didRenameFiles',
    { files = { { oldUri = vim.uri_from_fname(old), newUri = vim.uri_from_fname(new) } } }
  )
end

return M

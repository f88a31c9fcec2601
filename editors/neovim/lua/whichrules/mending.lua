---The editor's part of the plans that mend: asking for a scope, moving a file, and saving what was edited.
local M = {}

---Agents read the disk, so a plan whose files are half saved would lose or double a rule.
---@param uris string[]
local function save(uris)
  for _, uri in ipairs(uris) do
    vim.api.nvim_buf_call(vim.uri_to_bufnr(uri), function()
      vim.cmd('silent update')
    end)
  end
end

---@param command lsp.Command
---@param context {bufnr: integer, client_id: integer}
function M.execute(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local params = { command = command.command, arguments = command.arguments }
  client:request('workspace/executeCommand', params, function(failure, edited)
    if failure then
      vim.notify('whichrules: ' .. failure.message, vim.log.levels.ERROR)
    elseif type(edited) == 'table' then
      save(edited)
    end
  end, context.bufnr)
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
        M.execute({ title = command.title, command = command.command, arguments = { uri, heading, globs } }, context)
      end
    end
  )
end

---Moves a file or folder, and has the rules follow it.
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
  local files = { { oldUri = vim.uri_from_fname(old), newUri = vim.uri_from_fname(new) } }
  client:request('workspace/willRenameFiles', { files = files }, function(failure, edit)
    if failure then
      return vim.notify('whichrules: ' .. failure.message, vim.log.levels.ERROR)
    end
    if type(edit) == 'table' then
      vim.lsp.util.apply_workspace_edit(edit, client.offset_encoding)
      save(vim.tbl_map(function(change)
        return change.textDocument.uri
      end, edit.documentChanges))
    end
    vim.lsp.util.rename(old, new)
  end)
end

return M

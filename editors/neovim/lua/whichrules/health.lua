---The report for `:checkhealth whichrules`.
local M = {}

function M.check()
  vim.health.start('whichrules')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed.')
  end
  local program = require('whichrules').options.cmd[1]
  if vim.fn.executable(program) == 0 then
    return vim.health.error(('`%s` was not found.'):format(program), {
      'Run `cargo install --locked --path .` in a clone of whichrules, and put it on PATH.',
      "Or name it: require('whichrules').setup({ cmd = { '/path/to/whichrules', 'lsp' } })",
    })
  end
  local version = vim.system({ program, '--version' }, { text = true }):wait(5000)
  if version.code ~= 0 then
    return vim.health.error(('`%s --version` failed: %s'):format(program, version.stderr))
  end
  vim.health.ok(('%s, at %s'):format(vim.trim(version.stdout or ''), vim.fn.exepath(program)))

  local client = require('whichrules.client').get()
  if not client then
    return vim.health.info('The server is not running. It starts with the first file, or on :WhichRules restart.')
  end
  local roots = {} ---@type table<string, boolean>
  for buffer in pairs(client.attached_buffers) do
    local summary = vim.b[buffer].whichrules ---@type whichrules.Summary?
    if summary then
      roots[vim.uri_to_fname(summary.root)] = true
    end
  end
  vim.health.ok('The server is running.')
  for root in vim.spairs(roots) do
    vim.health.info('Project: ' .. root)
  end
end

return M

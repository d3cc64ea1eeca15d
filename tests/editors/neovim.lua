-- Run by setups.test.mjs in a folder that holds the examples. An error ends Neovim with a failure.

local function wait_for(what, find)
  local found
  local arrived = vim.wait(60000, function()
    found = find()
    return found ~= nil
  end, 50)
  assert(arrived, 'waited in vain for ' .. what)
  return found
end

local function diagnostic(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(each)
    return each.code == code
  end)
end

local function wait_for_lens(pattern)
  return wait_for('the lens ' .. pattern, function()
    return vim.iter(vim.lsp.codelens.get({ bufnr = 0 })):find(function(each)
      return each.lens.command and each.lens.command.title:find(pattern)
    end)
  end).lens
end

vim.cmd.edit('loan.rulebase')
assert(vim.bo.filetype == 'rulebase')
local contradiction = wait_for('the contradiction', function()
  return diagnostic('contradiction')
end)
assert(contradiction.message:find('accept_rich'), contradiction.message)
local row = contradiction.lnum
assert(vim.fn.getline(row + 1):find('^rule reject_young'))

vim.treesitter.get_parser():parse(true)
assert(vim.treesitter.get_captures_at_pos(0, row, 0)[1].capture == 'keyword')

vim.api.nvim_buf_set_lines(0, row, row + 1, true, {})
wait_for('the contradiction to go', function()
  return diagnostic('contradiction') == nil or nil
end)

vim.cmd('edit! diagnosis.rulebase')
local first_row = wait_for_lens('not run yet').range.start.line
vim.api.nvim_buf_set_lines(0, 0, 0, true, { '# An edit moves the lenses.' })
wait_for('the lenses to move', function()
  return wait_for_lens('not run yet').range.start.line > first_row or nil
end)
local client = vim.lsp.get_clients({ bufnr = 0, name = 'rulelens' })[1]
client:exec_cmd(wait_for_lens('[Rr]un .*tests').command)
wait_for_lens('^fired in %d+ of %d+ cases')

vim.fn.writefile({ 'test one: given a, b' }, 'five-paths.rulebase', 'a')
vim.cmd('edit! five-paths.rulebase')
wait_for_lens('not run yet')
vim.system({ 'rulelens', 'test', 'five-paths.rulebase' }):wait()
wait_for_lens('^fired in 1 of 1 case')
vim.fn.search('then \\zsgoal')
local hover = client:request_sync('textDocument/hover', vim.lsp.util.make_position_params(0, client.offset_encoding), 60000)
assert(hover.result.contents.value:gsub('%*', ''):find('5 execution paths'), hover.result.contents.value)

vim.cmd.edit('pom.xml')
vim.wait(500)
assert(#vim.lsp.get_clients({ bufnr = 0 }) == 0, 'attached to XML that is not DMN')

io.stdout:write('done')

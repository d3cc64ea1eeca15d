vim.bo.commentstring = '# %s'
vim.bo.comments = ':#'
vim.bo.expandtab = true
vim.bo.shiftwidth = 2
vim.b.undo_ftplugin = 'setlocal commentstring< comments< expandtab< shiftwidth< | call v:lua.vim.treesitter.stop()'

-- The parser is optional: docs/editors.md says how to build it.
if vim.treesitter.language.add('rulebase') then
  vim.treesitter.start()
end

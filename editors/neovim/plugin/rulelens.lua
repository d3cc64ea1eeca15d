vim.lsp.enable('rulelens')

vim.api.nvim_set_hl(0, '@lsp.mod.dead', { link = 'Comment', default = true })

-- The queries are shared with Helix, which has its own name for numbers.
vim.api.nvim_set_hl(0, '@constant.numeric.rulebase', { link = '@number', default = true })

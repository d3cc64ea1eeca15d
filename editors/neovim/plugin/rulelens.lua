vim.lsp.enable('rulelens')

-- The queries are shared with Helix, which has its own name for numbers.
vim.api.nvim_set_hl(0, '@constant.numeric.rulebase', { link = '@number', default = true })

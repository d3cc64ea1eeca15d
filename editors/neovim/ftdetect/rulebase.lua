vim.filetype.add({
  extension = { rulebase = 'rulebase', dmn = 'xml', uvl = 'uvl', pict = 'pict', acts = 'acts' },
})

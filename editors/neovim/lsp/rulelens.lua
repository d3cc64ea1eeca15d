return {
  cmd = { 'rulelens', 'lsp' },
  -- Neovim calls a .clp file `jess`.
  filetypes = { 'rulebase', 'xml', 'jess', 'clips', 'uvl', 'pict', 'acts' },

  root_dir = function(buffer, attach)
    local file = vim.api.nvim_buf_get_name(buffer)
    local is_other_xml = vim.bo[buffer].filetype == 'xml' and not vim.endswith(file, '.dmn')
    if not is_other_xml then
      attach(vim.fs.root(buffer, { 'rulelens.toml', '.git' }) or vim.fs.dirname(file))
    end
  end,

  on_attach = function(_, buffer)
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  end,
}

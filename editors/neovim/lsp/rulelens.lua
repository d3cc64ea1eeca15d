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

  handlers = {
    -- Neovim 0.12 ignores this request in a buffer that has been edited, so a run would leave the old lenses.
    ['workspace/codeLens/refresh'] = function(_, _, context)
      for buffer in pairs(vim.lsp.get_client_by_id(context.client_id).attached_buffers) do
        if vim.lsp.codelens.is_enabled({ bufnr = buffer }) then
          vim.lsp.codelens.enable(false, { bufnr = buffer })
          vim.lsp.codelens.enable(true, { bufnr = buffer })
        end
      end
      return vim.NIL
    end,
  },

  on_attach = function(_, buffer)
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  end,
}

//! DMN decision tables as the editor shows them.

//! The `rulelens` command: the command line, the language server, and all of the product's I/O.
#![allow(dead_code, unused_imports)]

mod cli;
mod files;
mod lsp;
mod search;
mod uri;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}

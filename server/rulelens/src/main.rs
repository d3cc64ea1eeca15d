//! The `rulelens` command: the command line, the language server, and all of the product's I/O.

mod cli;
mod files;
mod lsp;
mod panics;
mod search;
mod uri;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For every thread, as much as the main one has on Linux. Rayon stacks the work that it steals.
const STACK_BYTES: usize = 8 << 20;

fn main() -> std::process::ExitCode {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global().expect("threads can be started");
    cli::main()
}

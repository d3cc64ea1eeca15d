//! The language server.
//!
//! Messages are handled in order on one thread, each to its end, so edits cannot overtake each other. Proofs run on a
//! worker that any edit interrupts, and long requests on threads of their own.

mod coverage;
mod diagnostics;
mod dmn;
mod documents;
mod editor;
mod features;
mod job;
mod lifecycle;
mod navigation;
mod params;
mod positions;
mod progress;
mod review;
mod routes;
mod session;
mod snapshot;
mod transport;
mod view;
mod views;
mod watching;
mod worker;

pub use job::Job;
pub use routes::Routes;
pub use session::Session;
pub use tower_lsp_server::gen_lsp_types as types;
pub use view::View;

use crate::cli::Outcome;

pub fn serve() -> anyhow::Result<Outcome> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let was_shut_down = runtime.block_on(transport::run(register, tokio::io::stdin(), tokio::io::stdout()));
    // Standard input is read on a thread that cannot be stopped, and so must not be waited for.
    runtime.shutdown_background();
    Ok(if was_shut_down { Outcome::Clean } else { Outcome::Faults })
}

fn register(routes: &mut Routes) {
    documents::register(routes);
    watching::register(routes);
    progress::register(routes);
    features::register(routes);
    coverage::register(routes);
    review::register(routes);
    dmn::register(routes);
    navigation::register(routes);
    views::register(routes);
}

//! Carries messages both ways until the editor says to exit, or is gone.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp_server::jsonrpc::Request;
use tower_lsp_server::{Client, LspService, Server};
use tower_service::Service;

use super::editor::{Editor, Outgoing};
use super::lifecycle::Backend;
use super::{Routes, Session, worker};

/// Far more than are ever in flight: at the limit, edits and cancellations would queue behind long requests.
const CONCURRENT_REQUESTS: usize = 4096;
/// How long requests may still take to answer once the editor has stopped sending.
const GRACE: Duration = Duration::from_secs(2);

/// Tells whether the editor asked for a shutdown first.
pub async fn run(register: fn(&mut Routes), mut input: impl AsyncRead + Unpin, output: impl AsyncWrite) -> bool {
    let (sender, outgoing) = unbounded_channel();
    let session = Arc::new(Session::new(Editor::new(sender)));
    let mut routes = Routes::new(LspService::build_with_lifecycle_methods(|client| {
        tokio::spawn(forward(outgoing, client));
        Backend(session.clone())
    }));
    register(&mut routes);
    let (service, socket) = routes.finish(&session);
    worker::start(session.clone());

    let (mut feed, fed) = tokio::io::duplex(1 << 20);
    let read_to_end = async move {
        let _ = tokio::io::copy(&mut input, &mut feed).await;
        drop(feed);
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        () = Server::new(fed, output, socket).concurrency_level(CONCURRENT_REQUESTS).serve(service) => {}
        () = read_to_end => {}
        () = session.editor.has_died.notified() => {}
    }
    session.is_shut_down.load(Ordering::Relaxed)
}

async fn forward(mut outgoing: UnboundedReceiver<Outgoing>, mut client: Client) {
    while let Some(Outgoing { method, params, answer }) = outgoing.recv().await {
        let message = Request::build(method);
        let message = if params.is_null() { message } else { message.params(params) };
        let Some(answer) = answer else {
            let _ = client.call(message.finish()).await;
            continue;
        };
        let response = client.call(message.id(client.next_request_id()).finish());
        tokio::spawn(async move {
            if let Ok(Some(response)) = response.await {
                let _ = answer.send(response.into_parts().1);
            }
        });
    }
}

//! Carries messages both ways until the editor says to exit, or is gone.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, BufReader};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp_server::jsonrpc::Request;
use tower_lsp_server::{Client, LspService, Server};
use tower_service::Service;

use super::editor::{Editor, Outgoing};
use super::lifecycle::Backend;
use super::{Routes, Session, worker};

/// Far more than are ever in flight: at the limit, edits and cancellations would queue behind long requests.
const CONCURRENT_REQUESTS: usize = 4096;
const BUFFER_BYTES: usize = 1 << 20;
/// How long requests may still take to answer once the editor has stopped sending.
const GRACE: Duration = Duration::from_secs(2);

/// Tells whether the editor asked for a shutdown first.
pub async fn run(register: fn(&mut Routes), input: impl AsyncRead + Unpin, output: impl AsyncWrite) -> bool {
    let (sender, outgoing) = unbounded_channel();
    let session = Arc::new(Session::new(Editor::new(sender)));
    let mut routes = Routes::new(LspService::build_with_lifecycle_methods(|client| {
        tokio::spawn(forward(outgoing, client));
        Backend(session.clone())
    }));
    register(&mut routes);
    let (service, socket) = routes.finish(&session);
    worker::start(&session);

    let (mut feed, fed) = tokio::io::duplex(BUFFER_BYTES);
    let read_to_end = async move {
        let _ = tokio::io::copy_buf(&mut BufReader::with_capacity(BUFFER_BYTES, input), &mut feed).await;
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

#[cfg(test)]
mod tests {
    use anyhow::Result;
    use serde_json::{Value, json};
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    fn register(routes: &mut Routes) {
        routes
            .request("quick/panic", |session, _: Value| -> Result<()> { session.change(|_| panic!("under the lock")) });
        routes.job("long/panic", |_, _: Value| -> Result<()> { panic!("in a job") });
        routes.notification("silent/panic", |_, _: Value| panic!("in a notification"));
        routes.job("long/endless", |job, _: Value| -> Result<()> {
            loop {
                job.stop_if_cancelled()?;
                std::thread::sleep(Duration::from_millis(5));
            }
        });
        routes.request("alive", |session, _: Value| Ok(session.read().is_settled()));
    }

    /// The responses, by id, to messages that are all sent at once after `initialize`.
    async fn answers(messages: &[Value]) -> Vec<Value> {
        let (mut editor, server) = tokio::io::duplex(1 << 16);
        let frame = |message: &Value| {
            let mut message = message.clone();
            message["jsonrpc"] = "2.0".into();
            format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len())
        };
        let converse = async {
            let params = json!({"processId": null, "rootUri": null, "capabilities": {}});
            editor.write_all(frame(&json!({"id": 0, "method": "initialize", "params": params})).as_bytes()).await?;
            editor.read_u8().await?;
            editor.write_all(messages.iter().map(frame).collect::<String>().as_bytes()).await?;
            editor.shutdown().await?;
            let mut output = String::new();
            editor.read_to_string(&mut output).await.map(|_| output)
        };
        let (input, output) = tokio::io::split(server);
        let output = tokio::join!(run(register, input, output), converse).1.unwrap();
        let bodies = output.split("Content-Length").skip(1).map(|message| message.split_once("\r\n\r\n").unwrap().1);
        let mut answers: Vec<Value> = bodies.map(|body| serde_json::from_str(body).unwrap()).collect();
        answers.retain(|answer| answer["method"].is_null());
        answers.sort_by_key(|answer| answer["id"].as_i64());
        answers
    }

    #[tokio::test]
    async fn a_panic_answers_its_request_and_the_server_lives_on() {
        let answers = answers(&[
            json!({"id": 1, "method": "quick/panic", "params": {}}),
            json!({"id": 2, "method": "long/panic", "params": {}}),
            json!({"method": "silent/panic", "params": {}}),
            json!({"id": 3, "method": "alive", "params": {}}),
        ])
        .await;
        assert_eq!([&answers[0]["error"]["code"], &answers[1]["error"]["code"]], [-32603, -32603]);
        assert!(answers[0]["error"]["message"].as_str().unwrap().ends_with("under the lock"));
        assert_eq!(answers[2]["result"], true);
    }

    #[tokio::test]
    async fn long_requests_hold_up_neither_other_requests_nor_their_cancellation() {
        let endless = (1..=8).map(|id| json!({"id": id, "method": "long/endless", "params": {}}));
        let cancel = (1..=8).map(|id| json!({"method": "$/cancelRequest", "params": {"id": id}}));
        let alive = json!({"id": 9, "method": "alive", "params": {}});
        let answers = answers(&Vec::from_iter(endless.chain([alive]).chain(cancel))).await;
        assert!(answers[..8].iter().all(|answer| answer["error"]["code"] == -32800), "{answers:?}");
        assert_eq!(answers[8]["result"], true);
    }
}

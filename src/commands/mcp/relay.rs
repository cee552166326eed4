//! Carries messages between stdin, stdout and the server, and answers a line that is not JSON.
//!
//! JSON-RPC asks for a parse error with a null id. The `rmcp` library drops such a line in silence, which
//! leaves the client waiting for ever.

use std::io;

use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::Mutex;

const PARSE_ERROR: i32 = -32700;
const PIPE_BYTES: usize = 64 * 1024;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The server's input and output, and the work of relaying them. That ends when the server closes its output.
pub fn stdio() -> ((DuplexStream, DuplexStream), impl Future<Output = ()>) {
    let (server_input, to_server) = tokio::io::duplex(PIPE_BYTES);
    let (server_output, from_server) = tokio::io::duplex(PIPE_BYTES);
    let relay = async {
        let stdout = Mutex::new(tokio::io::stdout());
        let inward = async {
            // However the client's input ends, the server sees its own end, and may still have replies to send.
            pass_requests(to_server, &stdout).await.ok();
            std::future::pending().await
        };
        tokio::select! {
            () = inward => {}
            _ = pass_replies(from_server, &stdout) => {}
        }
    };
    ((server_input, server_output), relay)
}

async fn pass_requests(mut to_server: DuplexStream, stdout: &Mutex<Stdout>) -> io::Result<()> {
    let mut stdin = BufReader::new(tokio::io::stdin());
    let mut starts_a_line = true;
    loop {
        // A line over the server's limit is passed on in pieces, unread, for the server to refuse.
        let mut piece = Vec::new();
        if (&mut stdin).take(DEFAULT_MAX_LINE_LENGTH as u64).read_until(b'\n', &mut piece).await? == 0 {
            return Ok(());
        }
        let ends_a_line = piece.ends_with(b"\n");
        if starts_a_line
            && ends_a_line
            && let Some(reply) = parse_error(&piece)
        {
            write_line(stdout, reply.to_string().as_bytes()).await?;
        } else {
            to_server.write_all(&piece).await?;
        }
        starts_a_line = ends_a_line;
    }
}

async fn pass_replies(from_server: DuplexStream, stdout: &Mutex<Stdout>) -> io::Result<()> {
    let mut lines = BufReader::new(from_server).split(b'\n');
    while let Some(line) = lines.next_segment().await? {
        write_line(stdout, &line).await?;
    }
    Ok(())
}

/// The reply to a line that is neither JSON nor blank.
fn parse_error(line: &[u8]) -> Option<Value> {
    let message = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii();
    if message.is_empty() {
        return None;
    }
    let cause = serde_json::from_slice::<Value>(message).err()?;
    let error = json!({ "code": PARSE_ERROR, "message": format!("Parse error: {cause}") });
    Some(json!({ "jsonrpc": "2.0", "id": null, "error": error }))
}

async fn write_line(stdout: &Mutex<Stdout>, line: &[u8]) -> io::Result<()> {
    let mut stdout = stdout.lock().await;
    stdout.write_all(&[line, b"\n"].concat()).await?;
    stdout.flush().await
}

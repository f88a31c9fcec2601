//! Stdin and stdout for the protocol.
//!
//! tower-lsp-server stops serving at the first message that it cannot parse, and silently drops one whose URI has a raw
//! bracket or space. Real editors send both kinds, so each message is repaired here first.

use std::io::{self, BufRead, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::mpsc;
use tower_lsp_server::jsonrpc;

use super::protocol::ErrorResponse;
use crate::syntax::json::without_lone_surrogates;

/// A reader of the repaired messages, which a separate thread reads from stdin.
pub struct Input {
    /// The repaired messages, each with its `Content-Length` header.
    frames: mpsc::UnboundedReceiver<Vec<u8>>,
    /// The message that is being read.
    current: io::Cursor<Vec<u8>>,
}

impl Input {
    pub fn start() -> io::Result<Self> {
        let (sender, frames) = mpsc::unbounded_channel();
        std::thread::Builder::new().name("stdin".into()).spawn(move || {
            let mut stdin = io::stdin().lock();
            while let Some(body) = read_body(&mut stdin) {
                let is_delivered = match repair(&body) {
                    // tower-lsp-server treats a `$/` request as a notification, and would leave the client waiting.
                    Ok(message) if is_optional_request(&message) => {
                        send_error(&message["id"], jsonrpc::Error::method_not_found())
                    }
                    Ok(message) => sender.send(frame(&message)).is_ok(),
                    Err(error) => send_error(&Value::Null, error),
                };
                if !is_delivered {
                    break;
                }
            }
        })?;
        Ok(Self {
            frames,
            current: io::Cursor::default(),
        })
    }
}

impl AsyncRead for Input {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.current = io::Cursor::new(ready!(self.frames.poll_recv(context)).unwrap_or_default());
        }
        Pin::new(&mut self.current).poll_read(context, buffer)
    }
}

/// A blocking writer to stdout, which avoids passing each reply to a thread pool. Input has its own thread.
pub struct ProtocolOutput;

impl AsyncWrite for ProtocolOutput {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(write_all(bytes).map(|()| bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

fn write_all(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes)?;
    stdout.flush()
}

/// Whether a message is a request whose method starts with `$/`. LSP lets a server reject those as unknown.
fn is_optional_request(message: &Value) -> bool {
    !message["id"].is_null()
        && message["method"]
            .as_str()
            .is_some_and(|method| method.starts_with("$/"))
}

/// Sends an error response, and returns whether it could be written.
fn send_error(id: &Value, error: jsonrpc::Error) -> bool {
    let response = ErrorResponse {
        jsonrpc: "2.0",
        id: id.clone(),
        error,
    };
    write_all(&frame(&response)).is_ok()
}

/// Serializes a message with its `Content-Length` header.
fn frame(message: &impl Serialize) -> Vec<u8> {
    // Serializing cannot fail, because every key is a string.
    let body = serde_json::to_string(message).unwrap_or_default();
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()
}

/// Reads one message body, or returns `None` at the end of input. Anything before `Content-Length` is skipped.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body).ok()?;
            return Some(body);
        }
    }
}

/// Parses a message, and repairs invalid Unicode and unencoded URIs. Fails if it is not valid JSON-RPC.
fn repair(body: &[u8]) -> Result<Value, jsonrpc::Error> {
    let text = String::from_utf8_lossy(body);
    let parsed = serde_json::from_str(&text).or_else(|_| serde_json::from_str(&without_lone_surrogates(&text)));
    let mut message: Value = parsed.map_err(|_| jsonrpc::Error::parse_error())?;
    let has_id = message["id"].is_i64() || message["id"].is_string();
    let is_request = message["method"].is_string() && (has_id || message["id"].is_null());
    let is_response = has_id
        && (message.get("result").is_some()
            || message["error"]["message"].is_string() && message["error"]["code"].is_i64());
    if message["jsonrpc"] != "2.0" || !(is_request || is_response) {
        return Err(jsonrpc::Error::invalid_request());
    }
    encode_uris(&mut message);
    Ok(message)
}

/// Percent-encodes every string in `value` whose key is `uri` or ends in `Uri`.
fn encode_uris(value: &mut Value) {
    match value {
        Value::Array(items) => {
            for item in items {
                encode_uris(item);
            }
        }
        Value::Object(fields) => {
            for (key, value) in fields {
                match value {
                    Value::String(uri) if key == "uri" || key.ends_with("Uri") => *uri = percent_encode_uri(uri),
                    _ => encode_uris(value),
                }
            }
        }
        _ => {}
    }
}

/// Percent-encodes the characters that are not allowed in a URI.
pub fn percent_encode_uri(uri: &str) -> String {
    const FORBIDDEN: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'[')
        .add(b']')
        .add(b'\\')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    utf8_percent_encode(uri, FORBIDDEN).to_string()
}

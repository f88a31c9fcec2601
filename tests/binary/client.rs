//! A scripted LSP client. It waits for conditions, never for a fixed time.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::folder::{Folder, with_slashes};

/// How long the server must send nothing to count as done.
const QUIET: Duration = Duration::from_millis(60);
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Client {
    pub server: Child,
    incoming: Receiver<Value>,
    root: PathBuf,
    counter: i64,
    /// By root-relative path. Files with none are absent.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    /// Everything else that the server has sent unasked.
    pub heard: Vec<Value>,
    pub capabilities: Value,
    pub configuration: Value,
    /// One for each workspace folder, where there are several.
    pub folder_configurations: Vec<Value>,
}

pub fn uri_of(path: &Path) -> String {
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let encoded = utf8_percent_encode(&with_slashes(path), ESCAPED).to_string();
    match encoded.as_bytes() {
        [b'/', b'/', ..] => format!("file:{encoded}"),
        [b'/', ..] => format!("file://{encoded}"),
        _ => format!("file:///{encoded}"),
    }
}

pub fn path_of(uri: &Value) -> PathBuf {
    let encoded = uri.as_str().unwrap().strip_prefix("file:").unwrap();
    let local = encoded.strip_prefix(if cfg!(windows) { "///" } else { "//" });
    PathBuf::from(&*percent_decode_str(local.unwrap_or(encoded)).decode_utf8().unwrap())
}

impl Client {
    pub fn start(folder: &Folder) -> Self {
        Self::start_with(folder.command(), &folder.root, json!({}))
    }

    /// `changes` replace fields of the usual `initialize` request.
    pub fn start_with(mut command: Command, root: &Path, changes: Value) -> Self {
        let mut server = command
            .args(["lsp", "--stdio"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, incoming) = channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while stdout.read_line(&mut header).unwrap() > 0 {
                let length: usize = header
                    .strip_prefix("Content-Length: ")
                    .expect("not protocol")
                    .trim()
                    .parse()
                    .unwrap();
                let mut body = vec![0; length + "\r\n".len()];
                stdout.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        let mut params = json!({
            "workspaceFolders": [{"uri": uri_of(root), "name": "project"}],
            "capabilities": {
                "workspace": {"applyEdit": true, "configuration": true, "codeLens": {"refreshSupport": true}, "workspaceEdit": {"resourceOperations": ["rename", "create", "delete"]}},
                "textDocument": {
                    "hover": {"contentFormat": ["markdown"]},
                    "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
                },
                "window": {"workDoneProgress": true, "showDocument": {"support": true}},
            },
        });
        params
            .as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        let (diagnostics, capabilities, configuration) = Default::default();
        let mut client = Self {
            server,
            incoming,
            root: root.into(),
            counter: 0,
            diagnostics,
            heard: Vec::new(),
            capabilities,
            configuration,
            folder_configurations: Vec::new(),
        };
        client.capabilities = client.request("initialize", params)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, path: &str) -> String {
        uri_of(&self.root.join(path))
    }

    pub fn send_raw(&mut self, body: &str) {
        write!(
            self.server.stdin.as_ref().unwrap(),
            "Content-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_raw(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub fn send_request(&mut self, method: &str, params: Value) -> i64 {
        self.counter += 1;
        self.send_raw(&json!({"jsonrpc": "2.0", "id": self.counter, "method": method, "params": params}).to_string());
        self.counter
    }

    pub fn response(&mut self, id: i64) -> Value {
        loop {
            let message = self.incoming.recv_timeout(PATIENCE).expect("no response");
            if message["id"] == id && message["method"].is_null() {
                return message;
            }
            self.hear(message);
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send_request(method, params);
        let mut response = self.response(id);
        assert_eq!(response["error"], Value::Null, "{method}");
        response["result"].take()
    }

    fn hear(&mut self, message: Value) {
        if !message["id"].is_null() && !message["method"].is_null() {
            let result = match message["method"].as_str().unwrap() {
                "workspace/configuration" => [&self.configuration]
                    .into_iter()
                    .chain(&self.folder_configurations)
                    .cloned()
                    .collect(),
                "window/showDocument" => json!({"success": true}),
                "workspace/applyEdit" => json!({"applied": true}),
                _ => Value::Null,
            };
            self.send_raw(&json!({"jsonrpc": "2.0", "id": message["id"], "result": result}).to_string());
        }
        if message["method"] != "textDocument/publishDiagnostics" {
            return self.heard.push(message);
        }
        let path = path_of(&message["params"]["uri"]);
        let path = with_slashes(path.strip_prefix(&self.root).unwrap_or(&path));
        self.diagnostics
            .insert(path, message["params"]["diagnostics"].as_array().unwrap().clone());
        self.diagnostics.retain(|_, found| !found.is_empty());
    }

    /// Asks until the answer is the expected one, and still is after the server has gone quiet.
    #[track_caller]
    pub fn eventually<T: PartialEq<E> + std::fmt::Debug, E: std::fmt::Debug>(
        &mut self,
        ask: impl Fn(&mut Self) -> T,
        expected: E,
    ) {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let mut answer = ask(self);
            if answer == expected {
                while let Ok(message) = self.incoming.recv_timeout(QUIET) {
                    self.hear(message);
                }
                answer = ask(self);
                if answer == expected {
                    return;
                }
            }
            assert!(
                Instant::now() < deadline,
                "wanted {expected:?}, and still have {answer:?}"
            );
            if let Ok(message) = self.incoming.recv_timeout(Duration::from_millis(20)) {
                self.hear(message);
            }
        }
    }

    /// Deletes or renames, and tries again if refused.
    /// Windows refuses while the server lists the folder or runs git in it.
    #[track_caller]
    pub fn once_free(&mut self, change: impl Fn() -> io::Result<()>) {
        let deadline = Instant::now() + PATIENCE;
        while let Err(error) = change() {
            assert!(cfg!(windows) && Instant::now() < deadline, "{error}");
            if let Ok(message) = self.incoming.recv_timeout(Duration::from_millis(20)) {
                self.hear(message);
            }
        }
    }

    /// Waits until the errors and warnings are these, as `code path`.
    #[track_caller]
    pub fn expect_problems(&mut self, expected: &[impl AsRef<str>]) {
        let problems = |client: &mut Self| -> Vec<String> {
            let all = client
                .diagnostics
                .iter()
                .flat_map(|(path, found)| found.iter().map(move |found| (path, found)));
            all.filter(|(_, d)| d["severity"].as_u64() <= Some(2))
                .map(|(path, d)| format!("{} {path}", d["code"].as_str().unwrap()))
                .collect()
        };
        self.eventually(problems, expected.iter().map(AsRef::as_ref).collect::<Vec<_>>());
    }

    /// Waits for a message of this method, and takes it.
    pub fn next(&mut self, method: &str) -> Value {
        self.eventually(
            |client| client.heard.iter().any(|message| message["method"] == method),
            true,
        );
        let at = self
            .heard
            .iter()
            .position(|message| message["method"] == method)
            .unwrap();
        self.heard.remove(at)["params"].take()
    }

    pub fn open(&mut self, path: &str, text: &str) {
        self.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": self.uri(path), "languageId": "", "version": 0, "text": text}}),
        );
    }

    pub fn edit(&mut self, path: &str, from: (u32, u32), to: (u32, u32), text: &str) {
        self.counter += 1;
        let change = json!({"range": range(from, to), "text": text});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": {"uri": self.uri(path), "version": self.counter}, "contentChanges": [change]}),
        );
    }

    pub fn close(&mut self, path: &str) {
        self.notify(
            "textDocument/didClose",
            json!({"textDocument": {"uri": self.uri(path)}}),
        );
    }

    pub fn about(&mut self, method: &str, path: &str) -> Value {
        self.request(method, json!({"textDocument": {"uri": self.uri(path)}}))
    }

    pub fn at(&mut self, method: &str, path: &str, (line, character): (u32, u32)) -> Value {
        let position = json!({"line": line, "character": character});
        self.request(method, json!({"textDocument": {"uri": self.uri(path)}, "position": position, "context": {"includeDeclaration": false, "triggerKind": 1}}))
    }

    pub fn hover(&mut self, path: &str, position: (u32, u32)) -> Option<String> {
        let hover = self.at("textDocument/hover", path, position);
        hover["contents"]["value"]
            .as_str()
            .map(|text| text.replace(&uri_of(&self.root), "ROOT"))
    }

    /// The titles of the file's lenses.
    pub fn lens(&mut self, path: &str) -> String {
        let lenses = self.about("textDocument/codeLens", path);
        lenses
            .as_array()
            .unwrap()
            .iter()
            .map(|lens| lens["command"]["title"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" | ")
    }

    pub fn actions(&mut self, path: &str, at: (u32, u32)) -> Value {
        self.request(
            "textDocument/codeAction",
            json!({"textDocument": {"uri": self.uri(path)}, "range": range(at, at), "context": {"diagnostics": []}}),
        )
    }
}

pub fn range(from: (u32, u32), to: (u32, u32)) -> Value {
    json!({"start": {"line": from.0, "character": from.1}, "end": {"line": to.0, "character": to.1}})
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

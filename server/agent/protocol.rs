//! The hook protocols of Claude Code and Codex.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

pub struct Agent {
    /// Its loader's id.
    pub tool: &'static str,
    /// The most that one answer may hold, as `measure` counts it. Past that, the agent cuts the text.
    pub limit: usize,
    pub measure: fn(&str) -> usize,
    /// The paths that a tool call read or wrote.
    pub touched: fn(&Event) -> Vec<&str>,
    /// Names the folder in which it was started, where its events follow a `cd`.
    pub start_variable: Option<&'static str>,
    /// It tells of a sub-agent's compaction as if it were the parent's.
    pub mixes_up_compactions: bool,
}

pub static AGENTS: &[Agent] = &[
    Agent {
        tool: "claude",
        limit: 10_000,
        measure: |text| text.encode_utf16().count(),
        touched: named_file,
        start_variable: Some("CLAUDE_PROJECT_DIR"),
        mixes_up_compactions: true,
    },
    Agent {
        tool: "codex",
        limit: 10_000,
        measure: str::len,
        touched: patched_files,
        start_variable: None,
        mixes_up_compactions: false,
    },
];

#[derive(Deserialize)]
pub struct Event {
    pub hook_event_name: String,
    pub session_id: String,
    /// Only a sub-agent has one.
    pub agent_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub source: Option<String>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
}

fn named_file(event: &Event) -> Vec<&str> {
    let key = match event.tool_name.as_deref() {
        Some("Read" | "Write" | "Edit" | "MultiEdit") => "file_path",
        Some("NotebookEdit") => "notebook_path",
        _ => return Vec::new(),
    };
    event.tool_input[key].as_str().into_iter().collect()
}

fn patched_files(event: &Event) -> Vec<&str> {
    const MARKERS: [&str; 4] = [
        "*** Add File: ",
        "*** Update File: ",
        "*** Delete File: ",
        "*** Move to: ",
    ];
    let patch = event.tool_input["command"]
        .as_str()
        .filter(|_| event.tool_name.as_deref() == Some("apply_patch"));
    let lines = patch.unwrap_or_default().lines();
    lines
        .filter_map(|line| MARKERS.iter().find_map(|marker| line.strip_prefix(marker)))
        .map(str::trim)
        .collect()
}

pub fn context(event: &Event, text: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": event.hook_event_name, "additionalContext": text}})
}

/// Shown to the user, which a hook's stderr is not.
pub fn notice(line: &str) -> Value {
    json!({"systemMessage": line})
}

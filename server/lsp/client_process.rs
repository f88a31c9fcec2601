//! Ends the server when the editor's process ends, even if another process still holds the server's stdin open.

use std::path::PathBuf;
use std::time::Duration;

use crate::host::root;

const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// Exits when `process` ends. Does nothing if the process is not visible, as in a container or without `/proc`.
pub fn exit_when_process_ends(process: u32) {
    let proc_folder = PathBuf::from(format!("/proc/{process}"));
    if !root::is_folder(&proc_folder) {
        return;
    }
    let wait_then_exit = move || {
        while root::is_folder(&proc_folder) {
            std::thread::sleep(POLL_INTERVAL);
        }
        std::process::exit(1);
    };
    if let Err(error) = std::thread::Builder::new().name("editor".into()).spawn(wait_then_exit) {
        tracing::warn!(%error, "cannot follow the editor's process");
    }
}

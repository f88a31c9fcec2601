//! Ends the server when its editor is gone, even if something else still holds its input open.

use std::path::PathBuf;
use std::time::Duration;

use crate::host::root;

const INTERVAL: Duration = Duration::from_secs(2);

/// Exits when `process` ends. Does nothing if the process is not visible, as in a container or without `/proc`.
pub fn exit_with(process: u32) {
    let entry = PathBuf::from(format!("/proc/{process}"));
    if !root::is_folder(&entry) {
        return;
    }
    let follow = move || {
        while root::is_folder(&entry) {
            std::thread::sleep(INTERVAL);
        }
        std::process::exit(1);
    };
    if let Err(error) = std::thread::Builder::new().name("editor".into()).spawn(follow) {
        tracing::warn!(%error, "cannot follow the editor's process");
    }
}

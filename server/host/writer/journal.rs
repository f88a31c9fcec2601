//! Makes an in-place write recoverable, by keeping the old and new text in the cache folder until it completes.
//!
//! The journal is used only under the lock that lets one process write at a time, so it has at most one entry.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::host::{cache, system};

/// An in-place write that has begun.
#[derive(Serialize, Deserialize)]
struct JournalEntry {
    file: PathBuf,
    before: String,
    after: String,
}

fn journal_path() -> io::Result<PathBuf> {
    Ok(cache::private_folder("locks")?.join("in-place.json"))
}

/// Records durably that an in-place write of `file` is about to start.
pub fn begin(file: &Path, before: &str, after: &str) -> io::Result<()> {
    let entry = JournalEntry {
        file: file.to_owned(),
        before: before.to_owned(),
        after: after.to_owned(),
    };
    let mut journal = cache::open_private(&journal_path()?)?;
    journal.set_len(0)?;
    journal.write_all(&serde_json::to_vec(&entry)?)?;
    journal.sync_all()
}

/// Removes the entry of a completed write.
pub fn end() -> io::Result<()> {
    fs::remove_file(journal_path()?)
}

/// Whether an in-place write has begun and not ended, because it is still running or was interrupted.
pub fn has_entry() -> bool {
    journal_path().is_ok_and(|journal| journal.exists())
}

/// Restores the old text of a half-written file, and returns its path. A file with any other text is left alone.
pub fn recover() -> io::Result<Option<PathBuf>> {
    // An unreadable entry is incomplete, which means that the write had not begun.
    let entry = fs::read(journal_path()?)
        .ok()
        .and_then(|bytes| serde_json::from_slice::<JournalEntry>(&bytes).ok());
    let half_written = entry.filter(|entry| fs::read(&entry.file).is_ok_and(|current| entry.is_half_written(&current)));
    if let Some(entry) = &half_written {
        let mut file = system::open_regular(&entry.file, fs::File::options().write(true))?;
        file.write_all(entry.before.as_bytes())?;
        file.set_len(entry.before.len() as u64)?;
        file.sync_all()?;
    }
    end()?;
    Ok(half_written.map(|entry| entry.file))
}

impl JournalEntry {
    /// Whether `current` is the start of the new text followed by the rest of the old text.
    fn is_half_written(&self, current: &[u8]) -> bool {
        let (before, after) = (self.before.as_bytes(), self.after.as_bytes());
        let written_length = current
            .iter()
            .zip(after)
            .take_while(|(current, after)| current == after)
            .count();
        current != before && current != after && current[written_length..] == before[written_length.min(before.len())..]
    }
}

//! Manages drafts: the temporary files that hold new text until the writer moves them into place.

use std::fs::{self, File};
use std::path::Path;

use super::cache;

const PREFIX: &str = ".whichrules-draft-";
const RANDOM_CHARACTERS: usize = 6;

/// Returns a builder for temporary files whose names `is_draft` recognizes.
pub fn builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).rand_bytes(RANDOM_CHARACTERS);
    builder
}

/// Whether `name` is the name of a draft.
///
/// A draft left by a killed run is not part of the project. Its name has no extension, so no tool reads it.
pub fn is_draft(name: &str) -> bool {
    let is_random_suffix =
        |suffix: &str| suffix.len() == RANDOM_CHARACTERS && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric());
    name.strip_prefix(PREFIX).is_some_and(is_random_suffix)
}

/// Takes the lock that lets only one whichrules process write at a time, and removes leftover drafts from `folders`. If
/// another process has the lock, this calls `before_waiting` and waits. The lock is held until the returned file is
/// dropped. Returns `None` if the lock cannot be taken.
///
/// Without the lock, one run's rollback could delete a file into which another run has just moved text.
pub fn acquire_write_lock(
    folders: impl Iterator<Item = impl AsRef<Path>>,
    before_waiting: impl FnOnce(),
) -> Option<File> {
    let lock = cache::open_private(&cache::private_folder("locks").ok()?.join("writing")).ok()?;
    if lock.try_lock().is_err() {
        before_waiting();
        lock.lock().ok()?;
    }
    let entries = folders.flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
    for draft in entries.filter(|entry| is_draft(&entry.file_name().to_string_lossy())) {
        // A draft that cannot be removed is harmless.
        let _ = fs::remove_file(draft.path());
    }
    Some(lock)
}

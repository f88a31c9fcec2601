//! The files in which the writer puts new text, before it moves them into place.

use std::fs::{self, File};
use std::path::Path;

use super::cache;

const PREFIX: &str = ".whichrules-draft-";
const RANDOM_CHARACTERS: usize = 6;

pub fn builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).rand_bytes(RANDOM_CHARACTERS);
    builder
}

/// One that a killed run left behind is no part of the project. It has no extension, so no tool reads it.
pub fn is_draft(name: &str) -> bool {
    let is_random =
        |rest: &str| rest.len() == RANDOM_CHARACTERS && rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
    name.strip_prefix(PREFIX).is_some_and(is_random)
}

/// Waits until no other run is writing, and removes the drafts in these folders. Others wait while the result is kept.
///
/// Otherwise one run's undo could take back text that another has moved there, and has removed from its source.
pub fn take_turn(folders: impl Iterator<Item = impl AsRef<Path>>, before_waiting: impl FnOnce()) -> Option<File> {
    let lock = cache::open_private(&cache::private_folder("locks").ok()?.join("writing")).ok()?;
    if lock.try_lock().is_err() {
        before_waiting();
        lock.lock().ok()?;
    }
    let entries = folders.flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
    for draft in entries.filter(|entry| is_draft(&entry.file_name().to_string_lossy())) {
        // One that stays does no harm.
        let _ = fs::remove_file(draft.path());
    }
    Some(lock)
}

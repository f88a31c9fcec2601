//! Checks whether a file's current text could be restored from git.

use std::path::Path;

use super::GitSnapshot;
use super::git::revisions;
use crate::db::Snapshot;
use crate::syntax::limits;

/// The snapshots of the last commit and the index, where they exist.
pub struct Committed(Vec<GitSnapshot>);

impl Committed {
    pub fn read(root: &Path) -> Self {
        let head = revisions::head(root)
            .ok()
            .flatten()
            .and_then(|commit| GitSnapshot::commit(root, &commit).ok());
        Self(head.into_iter().chain(GitSnapshot::index(root).ok()).collect())
    }

    /// Whether either snapshot has `file` with this text. Line endings are ignored, since checkout may convert them.
    pub fn has_file_with_text(&self, file: &str, text: &str) -> bool {
        let has_same_text = |snapshot: &GitSnapshot| {
            snapshot
                .read(file, limits::DOCUMENT_BYTES)
                .is_ok_and(|source| source.text.lines().eq(text.lines()))
        };
        self.0.iter().any(has_same_text)
    }
}

//! Whether git could give a file's present text back.

use std::path::Path;

use super::Stored;
use super::git::revisions;
use crate::db::Snapshot;
use crate::syntax::limits;

/// The index and the last commit, as far as there are any.
pub struct Committed(Vec<Stored>);

impl Committed {
    pub fn read(root: &Path) -> Self {
        let head = revisions::head(root)
            .ok()
            .flatten()
            .and_then(|commit| Stored::commit(root, &commit).ok());
        Self(head.into_iter().chain(Stored::index(root).ok()).collect())
    }

    /// A checkout may have changed the line ends.
    pub fn holds(&self, file: &str, text: &str) -> bool {
        let is_same = |stored: &Stored| {
            stored
                .read(file, limits::DOCUMENT_BYTES)
                .is_ok_and(|source| source.text.lines().eq(text.lines()))
        };
        self.0.iter().any(is_same)
    }
}

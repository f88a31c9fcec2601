//! One state of a project's files: the working tree, git's index, a commit, or any of them under planned edits.

use std::io;
use std::sync::Arc;

use super::read::Reading;
use super::{GitIndex, Listing, Moves, Selection};

/// The same for every hard link to one file.
pub type FileId = (u64, u64);

/// Paths are root-relative and already free of links.
pub trait Snapshot {
    fn list(&self, folder: &str) -> Listing;

    fn list_many(&self, folders: &[&str]) -> Vec<Listing> {
        folders.iter().map(|folder| self.list(folder)).collect()
    }

    fn read(&self, file: &str, limit: u64) -> Reading;

    /// A link's target, as written.
    fn read_link(&self, link: &str) -> io::Result<String>;

    /// Where a link ends that is absolute or climbs above the root: `None` if that is outside the root.
    fn link_end(&self, link: &str) -> io::Result<Option<String>>;

    /// `None` unless the file has several hard links.
    fn shared_file(&self, _file: &str) -> Option<FileId> {
        None
    }

    /// The root's absolute path, with `/`.
    fn location(&self) -> String;

    fn is_in_git(&self) -> bool;

    fn git_index(&self) -> GitIndex;

    /// For a selection that only a working tree has.
    fn git_selection(&self, _which: Selection) -> GitIndex {
        GitIndex::Absent
    }

    fn git_moves(&self) -> Arc<Moves> {
        Arc::default()
    }

    fn submodule_index(&self, _folder: &str) -> GitIndex {
        GitIndex::Absent
    }

    /// The ignore rules from outside the project's files, outermost first: `info/exclude`, and each `.gitignore` above
    /// the root. Each comes with the way from its folder down to the root.
    fn outer_ignores(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

//! One state of a project's files: the working tree, git's index, a commit, or any of them under planned edits.

use std::io;

use super::read::Reading;
use super::{GitIndex, Listing};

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

    fn submodule_index(&self, _folder: &str) -> GitIndex {
        GitIndex::Absent
    }

    /// The repository's own list of ignored paths, `info/exclude`.
    fn git_excludes(&self) -> Option<String>;
}

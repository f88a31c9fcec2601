//! One state of a project's files: the working tree, git's index, a commit, or any of them under planned edits.

use std::io;
use std::sync::Arc;

use super::file_text::Reading;
use super::{GitIndex, Listing, Moves, Selection};

/// Paths are root-relative and already free of links.
pub trait Snapshot {
    fn list(&self, folder: &str) -> Listing;

    fn list_many(&self, folders: &[&str]) -> Vec<Listing> {
        folders.iter().map(|folder| self.list(folder)).collect()
    }

    fn read(&self, file: &str, limit: u64) -> Reading;

    fn read_many(&self, files: &[&str], limit: u64) -> Vec<Reading> {
        files.iter().map(|file| self.read(file, limit)).collect()
    }

    /// A link's target, as written.
    fn read_link(&self, link: &str) -> io::Result<String>;

    /// Where a link ends that is absolute or climbs above the root: `None` if that is outside the root.
    fn link_end(&self, link: &str) -> io::Result<Option<String>>;

    /// `None` unless the file has several hard links.
    fn shared_file(&self, _file: &str) -> Option<FileId> {
        None
    }

    /// Whether a name finds its file however its accents are encoded.
    fn composes_names(&self) -> bool {
        false
    }

    /// Whether git writes each link's target into a plain file here, as it does on Windows by default.
    fn has_links_as_text(&self) -> bool {
        false
    }

    /// The root's absolute path, with `/`.
    fn location(&self) -> String;

    fn is_in_git(&self) -> bool;

    fn git_index(&self) -> GitIndex;

    /// Starts on what the next call of [`Self::git_index`] gives.
    fn start_git_index(&self) {}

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

    /// The text of the user's global ignore file, with the way from the top of the repository down to the root.
    fn user_ignores(&self) -> Option<(String, String)> {
        None
    }
}

/// The same for every hard link to one file.
pub type FileId = (u64, u64);

//! One state of a project's files: the working tree, git's index, a commit, or any of them under planned edits.

use std::io;
use std::sync::Arc;

use super::file_text::ReadResult;
use super::{GitIndex, GitIndexSubset, History, Listing, Renames};

/// Read access to one state of a project's files. Paths are relative to the root and already free of links.
pub trait Snapshot {
    fn list(&self, folder: &str) -> Listing;

    /// Lists several folders, possibly in parallel. The results are in the order of `folders`.
    fn list_many(&self, folders: &[&str]) -> Vec<Listing> {
        folders.iter().map(|folder| self.list(folder)).collect()
    }

    /// Reads a file as text. A file of more than `limit` bytes gives an error.
    fn read(&self, file: &str, limit: u64) -> ReadResult;

    /// Reads several files, possibly in parallel. The results are in the order of `files`.
    fn read_many(&self, files: &[&str], limit: u64) -> Vec<ReadResult> {
        files.iter().map(|file| self.read(file, limit)).collect()
    }

    /// Returns the target that a symlink stores, without resolving it.
    fn read_link(&self, link: &str) -> io::Result<String>;

    /// Resolves a symlink whose target is absolute or goes above the root, to a root-relative path. Returns `None` if
    /// the resolved path is outside the root.
    fn resolve_link_target(&self, link: &str) -> io::Result<Option<String>>;

    /// Returns the identity of a file that has several hard links, and `None` for any other file.
    fn hard_link_id(&self, _file: &str) -> Option<FileId> {
        None
    }

    /// Whether a file is executable, or `None` if the file system does not record that.
    fn is_executable(&self, _file: &str) -> Option<bool> {
        None
    }

    /// Whether file lookup treats the composed and decomposed Unicode forms of a name as equal, as macOS does.
    fn composes_names(&self) -> bool {
        false
    }

    /// Whether git checks out each symlink as a plain file that contains the target, as it does on Windows by default.
    fn has_links_as_text(&self) -> bool {
        false
    }

    /// Whether git matches its ignore rules in any letter case.
    fn git_ignores_case(&self) -> bool {
        false
    }

    /// Returns the root's absolute path, with `/` as the separator.
    fn location(&self) -> String;

    /// Whether the root is inside a git repository.
    fn is_in_git(&self) -> bool;

    fn git_index(&self) -> GitIndex;

    /// Starts loading the index ahead of the next call to [`Self::git_index`].
    fn start_git_index(&self) {}

    /// Returns a subset of the index, such as the symbolic links. Only the working tree and its overlays implement
    /// this.
    fn git_selection(&self, _selection: GitIndexSubset) -> GitIndex {
        GitIndex::Absent
    }

    /// Returns the renames that git sees in the index.
    fn git_moves(&self) -> Arc<Renames> {
        Arc::default()
    }

    /// Returns the project's history, or `None` while the server is still reading it.
    fn git_history(&self) -> Option<Arc<History>> {
        Some(Arc::default())
    }

    /// Starts loading the history ahead of the next call to [`Self::git_history`].
    fn start_git_history(&self) {}

    /// Returns each tracked file below `folders` that has one of the words, together with that word, or `None` if git
    /// cannot tell. An overlay answers for its base.
    fn search_words(&self, _words: &[&str], _folders: &[&str]) -> Option<Vec<(String, String)>> {
        None
    }

    /// Returns the git index of the submodule at this folder.
    fn submodule_index(&self, _folder: &str) -> GitIndex {
        GitIndex::Absent
    }

    /// Returns the text of `info/exclude` of the repository at this folder, such as a submodule.
    fn nested_excludes(&self, _folder: &str) -> Option<String> {
        None
    }

    /// Returns the ignore rules from outside the project, outermost first: `info/exclude`, and each `.gitignore`
    /// above the root. Each pair is the path from the rules' folder down to the root, and the text of the rules.
    fn outer_ignores(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Returns the path from the top of the repository down to the root, and the user's global ignore rules.
    fn user_ignores(&self) -> Option<(String, String)> {
        None
    }
}

/// The identity of a file on disk, which all its hard links share: its device number and inode number.
pub type FileId = (u64, u64);

//! A disk in memory, for tests.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use super::file_text::{self, Contents, ReadResult};
use super::{EntryKind, GitIndex, Listing, Snapshot};
use crate::syntax::path::{self, to_composed_unicode};

/// An entry of a [`MemoryDisk`].
#[derive(Clone, Debug)]
pub enum MemoryEntry {
    File(Vec<u8>),
    /// A file that git's index lacks.
    Untracked(Vec<u8>),
    /// A file that has a size in bytes but no contents. Reading it panics, unless it exceeds the caller's size limit.
    Huge(u64),
    /// A symlink with this target.
    Link(String),
    Folder,
    Fifo,
}

/// An in-memory snapshot. Clones share their contents, so that a view sees what a test changes.
#[derive(Clone, Default)]
pub struct MemoryDisk {
    /// The entries, by root-relative path. A folder that contains an entry needs no entry of its own.
    pub items: Arc<Mutex<BTreeMap<String, MemoryEntry>>>,
    /// A log of the disk accesses so far, such as `list src` or `read AGENTS.md`.
    pub calls: Arc<Mutex<Vec<String>>>,
    /// Whether lookup ignores how the accents in a name are encoded, as on macOS.
    pub is_macos: bool,
}

impl MemoryDisk {
    /// Records the access in `calls`, and returns the item at `path`.
    fn log_and_get(&self, action: &str, path: &str) -> Option<MemoryEntry> {
        self.calls.lock().unwrap().push(format!("{action} {path}"));
        let stored = self.stored_path(path);
        self.items.lock().unwrap().get(&stored).cloned()
    }

    /// Returns `path` in the Unicode form (composed or decomposed) in which `items` has it, if `is_macos` is set.
    fn stored_path(&self, path: &str) -> String {
        if !self.is_macos {
            return path.to_owned();
        }
        let items = self.items.lock().unwrap();
        let mut existing_paths = items.keys().flat_map(|item| path::folders_from_root(item));
        existing_paths
            .find(|existing| to_composed_unicode(existing) == to_composed_unicode(path))
            .unwrap_or(path)
            .to_owned()
    }
}

impl Snapshot for MemoryDisk {
    fn list(&self, folder: &str) -> Listing {
        self.log_and_get("list", folder);
        let folder = &self.stored_path(folder);
        let items = self.items.lock().unwrap();
        let descendants = items
            .iter()
            .filter_map(|(path, item)| Some((path::relative(folder, path)?, item)));
        descendants
            .filter(|(relative_path, _)| !relative_path.is_empty())
            .map(|(relative_path, item)| match (relative_path.split_once('/'), item) {
                (Some((name, _)), _) => (name, EntryKind::Folder),
                (None, MemoryEntry::Folder) => (relative_path, EntryKind::Folder),
                (None, MemoryEntry::Link(_)) => (relative_path, EntryKind::Link),
                (None, MemoryEntry::Fifo) => (relative_path, EntryKind::Special),
                (None, _) => (relative_path, EntryKind::File),
            })
            .collect()
    }

    fn read(&self, file: &str, limit: u64) -> ReadResult {
        let contents = match self.log_and_get("read", file) {
            Some(MemoryEntry::File(bytes) | MemoryEntry::Untracked(bytes)) => Ok(Contents::Bytes(bytes)),
            Some(MemoryEntry::Huge(size)) if size > limit => Ok(Contents::TooLarge(size)),
            None => Err(io::ErrorKind::NotFound.into()),
            Some(other) => panic!("{file} must not be opened: {other:?}"),
        };
        file_text::decode(file, contents, limit)
    }

    fn read_link(&self, link: &str) -> io::Result<String> {
        match self.log_and_get("link", link) {
            Some(MemoryEntry::Link(target)) => Ok(target),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn resolve_link_target(&self, _: &str) -> io::Result<Option<String>> {
        Ok(None)
    }

    fn composes_names(&self) -> bool {
        self.is_macos
    }

    fn location(&self) -> String {
        "/project".into()
    }

    fn is_in_git(&self) -> bool {
        true
    }

    fn git_index(&self) -> GitIndex {
        self.log_and_get("index", "");
        let items = self.items.lock().unwrap();
        let tracked = items
            .iter()
            .filter(|(_, item)| matches!(item, MemoryEntry::File(_) | MemoryEntry::Link(_)));
        GitIndex::of_paths(tracked.map(|(path, _)| path))
    }
}

//! A disk in memory, for tests.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use super::disk::Contents;
use super::{Disk, GitIndex, Kind, Listing};
use crate::syntax::path;

#[derive(Clone, Debug)]
pub enum Item {
    File(Vec<u8>),
    /// A file that git's index lacks.
    Untracked(Vec<u8>),
    /// Only its size is known: reading it fails the test.
    Huge(u64),
    Link(String),
    Folder,
    Fifo,
}

#[derive(Clone, Default)]
pub struct MemoryDisk {
    pub items: Arc<Mutex<BTreeMap<String, Item>>>,
    /// Every call so far, as `list src` or `read AGENTS.md`.
    pub calls: Arc<Mutex<Vec<String>>>,
}

impl MemoryDisk {
    fn look(&self, action: &str, path: &str) -> Option<Item> {
        self.calls.lock().unwrap().push(format!("{action} {path}"));
        self.items.lock().unwrap().get(path).cloned()
    }
}

impl Disk for MemoryDisk {
    fn list(&self, folder: &str) -> Listing {
        self.look("list", folder);
        let items = self.items.lock().unwrap();
        let below = items.iter().filter_map(|(path, item)| Some((path::relative(folder, path)?, item)));
        below
            .filter(|(rest, _)| !rest.is_empty())
            .map(|(rest, item)| match (rest.split_once('/'), item) {
                (Some((name, _)), _) => (name, Kind::Folder),
                (None, Item::Folder) => (rest, Kind::Folder),
                (None, Item::Link(_)) => (rest, Kind::Link),
                (None, Item::Fifo) => (rest, Kind::Special),
                (None, _) => (rest, Kind::File),
            })
            .collect()
    }

    fn read(&self, file: &str, limit: u64) -> io::Result<Contents> {
        match self.look("read", file) {
            Some(Item::File(bytes) | Item::Untracked(bytes)) if bytes.len() as u64 > limit => {
                Ok(Contents::TooLarge(bytes.len() as u64))
            }
            Some(Item::File(bytes) | Item::Untracked(bytes)) => Ok(Contents::Bytes(bytes)),
            Some(Item::Huge(size)) if size > limit => Ok(Contents::TooLarge(size)),
            None => Err(io::ErrorKind::NotFound.into()),
            Some(other) => panic!("{file} must not be opened: {other:?}"),
        }
    }

    fn read_link(&self, link: &str) -> io::Result<String> {
        match self.look("link", link) {
            Some(Item::Link(target)) => Ok(target),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn link_end(&self, _: &str) -> io::Result<Option<String>> {
        Ok(None)
    }

    fn location(&self) -> String {
        "/project".into()
    }

    fn is_in_git(&self) -> bool {
        true
    }

    fn git_index(&self) -> Option<GitIndex> {
        self.look("index", "");
        let items = self.items.lock().unwrap();
        let tracked = items.iter().filter(|(_, item)| matches!(item, Item::File(_) | Item::Link(_)));
        Some(GitIndex::new(tracked.map(|(path, _)| format!("{path}\0")).collect()))
    }

    fn git_excludes(&self) -> Option<String> {
        None
    }
}

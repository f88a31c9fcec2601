//! The names in one folder, packed tightly because the directory walk keeps a listing of every folder.

use std::cmp::Ordering;

use super::{CONFIG_FILE, Part, Parts};
use crate::syntax::path;

/// The type of a folder entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
    /// A FIFO, socket or device.
    Special,
    /// A file whose name is not UTF-8. It is listed with replacement characters.
    NonUtf8NamedFile,
    /// A folder whose name is not UTF-8, and which therefore cannot be entered.
    NonUtf8NamedFolder,
}

/// A file or folder in a listing. `start` and `length` are the byte range of its name in `Listing::names`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct ListingEntry {
    start: u32,
    length: u16,
    kind: EntryKind,
}

/// The entries of one folder, sorted by name.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The names of all entries, concatenated.
    names: Box<str>,
    entries: Box<[ListingEntry]>,
    /// Why the folder could not be listed, unless it is simply absent.
    pub error: Option<String>,
    /// Whether the folder does not exist, according to its parent's listing.
    pub(super) is_absent: bool,
    /// Whether some entry exists only in the editor.
    pub(super) has_unsaved: bool,
}

impl Listing {
    /// Creates the empty listing of a folder that could not be read.
    pub fn failed(error: String) -> Self {
        Self {
            error: Some(error),
            ..Self::default()
        }
    }

    /// Creates the empty listing of a folder that does not exist.
    pub(super) fn absent() -> Self {
        Self {
            is_absent: true,
            ..Self::default()
        }
    }

    /// Returns the part that the directory walk depends on: the subfolders, and the entries that can exclude a folder
    /// from the walk (`.git`, `.gitignore` and `whichrules.toml`).
    pub(super) fn part_read_by_walk() -> Part {
        Part::named("/")
    }

    pub fn kind(&self, name: &str) -> Option<EntryKind> {
        let found = self
            .entries
            .binary_search_by(|entry| compare_names(entry.bytes(&self.names), name.as_bytes()));
        found.ok().map(|position| self.entries[position].kind)
    }

    pub fn has(&self, name: &str) -> bool {
        self.kind(name).is_some()
    }

    /// Returns the entries in byte order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, EntryKind)> {
        self.entries.iter().map(|entry| (entry.name(&self.names), entry.kind))
    }

    pub fn folders(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.entries
            .iter()
            .filter(|entry| entry.kind == EntryKind::Folder)
            .map(|entry| entry.name(&self.names))
    }

    /// Returns the subfolders whose names are not UTF-8.
    pub fn non_utf8_named_folders(&self) -> impl Iterator<Item = &str> {
        self.entries
            .iter()
            .filter(|entry| entry.kind == EntryKind::NonUtf8NamedFolder)
            .map(|entry| entry.name(&self.names))
    }

    /// Returns the names of all entries except folders and `.git`.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.iter()
            .filter(|(name, kind)| {
                !matches!(kind, EntryKind::Folder | EntryKind::NonUtf8NamedFolder) && *name != ".git"
            })
            .map(|(name, _)| name)
    }
}

impl ListingEntry {
    /// Returns the name as bytes, so that comparisons skip the check of character boundaries.
    fn bytes<'a>(&self, names: &'a str) -> &'a [u8] {
        &names.as_bytes()[self.start as usize..][..self.length as usize]
    }

    fn name<'a>(&self, names: &'a str) -> &'a str {
        &names[self.start as usize..][..self.length as usize]
    }
}

/// Compares names in byte order. Names are short and mostly differ early, so a loop is faster than the `memcmp` call in
/// `Ord::cmp`.
fn compare_names(left: &[u8], right: &[u8]) -> Ordering {
    match left.iter().zip(right).find(|(a, b)| a != b) {
        Some((a, b)) => a.cmp(b),
        None => left.len().cmp(&right.len()),
    }
}

/// Collects entries into a listing. If two have the same name, the first is kept.
impl<Name: AsRef<str>> FromIterator<(Name, EntryKind)> for Listing {
    fn from_iter<I: IntoIterator<Item = (Name, EntryKind)>>(items: I) -> Self {
        const TYPICAL_ENTRY_COUNT: usize = 32;
        let mut names = String::with_capacity(16 * TYPICAL_ENTRY_COUNT);
        let mut entries = Vec::with_capacity(TYPICAL_ENTRY_COUNT);
        for (name, kind) in items {
            if let (Ok(start), Ok(length)) = (names.len().try_into(), name.as_ref().len().try_into()) {
                entries.push(ListingEntry { start, length, kind });
                names.push_str(name.as_ref());
            }
        }
        entries.sort_by(|a, b| compare_names(a.bytes(&names), b.bytes(&names)));
        entries.dedup_by(|a, b| a.bytes(&names) == b.bytes(&names));
        // Copy the buffers, since shrinking them in place would leave a hole in the heap behind each listing.
        Self {
            names: names.as_str().into(),
            entries: entries.as_slice().into(),
            ..Self::default()
        }
    }
}

/// Each name is a part, and so is each group of names that differ only in letter case or accent encoding.
impl Parts for Listing {
    fn differences(&self, earlier: &Self) -> Vec<Part> {
        let added = self.iter().filter(|(name, kind)| earlier.kind(name) != Some(*kind));
        let removed = earlier.iter().filter(|(name, kind)| self.kind(name) != Some(*kind));
        let mut parts = Vec::new();
        for (name, kind) in added.chain(removed) {
            parts.extend([Part::named(name), Part::named(path::fold_case_and_unicode(name))]);
            let is_folder = matches!(kind, EntryKind::Folder | EntryKind::NonUtf8NamedFolder);
            if is_folder || [".git", ".gitignore", CONFIG_FILE].contains(&name) {
                parts.push(Self::part_read_by_walk());
            }
        }
        parts
    }
}

impl PartialEq for Listing {
    fn eq(&self, other: &Self) -> bool {
        let has_same_layout = self.names == other.names && self.entries == other.entries;
        self.error == other.error && (has_same_layout || self.iter().eq(other.iter()))
    }
}

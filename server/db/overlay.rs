//! Previews planned edits, creations, moves and deletions on top of a view. Nothing is written.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use super::file_text::{self, Contents, ReadResult};
use super::snapshot::FileId;
use super::{EntryKind, GitIndex, GitIndexSubset, History, Listing, Part, ReadError, Renames, Snapshot, View};
use crate::model::{RealPath, Source};
use crate::syntax::path;

/// A snapshot that replaces some paths of a base view.
pub struct Overlay {
    base: Rc<View>,
    /// The planned edits, by path.
    entries: BTreeMap<String, Replacement>,
    /// The copied files that must not be added to the overlay's git index.
    untracked: BTreeSet<String>,
    /// The history to use in place of the base view's.
    history: Option<Arc<History>>,
}

/// What the overlay has at a path, in place of the base view's entry.
enum Replacement {
    Text(String),
    /// The file or link at `path` in the view `from`.
    Copy {
        from: Rc<View>,
        path: String,
        kind: EntryKind,
    },
    Removed,
}

impl Overlay {
    /// Creates an overlay of `base` with no edits yet.
    pub fn over(base: &Rc<View>) -> Self {
        Self {
            base: base.clone(),
            entries: BTreeMap::new(),
            untracked: BTreeSet::new(),
            history: None,
        }
    }

    pub fn with_history(self, history: History) -> Self {
        Self {
            history: Some(Arc::new(history)),
            ..self
        }
    }

    /// Edits or creates a file.
    pub fn write(&mut self, file: &RealPath, text: &str) {
        self.entries
            .insert(file.to_string(), Replacement::Text(text.to_owned()));
    }

    /// Removes a file. As in git, a folder that is left empty disappears too.
    pub fn remove(&mut self, file: &str) {
        self.entries.insert(file.to_owned(), Replacement::Removed);
    }

    /// Copies the file or link at `source` in `from` to `file`, or removes `file` if there is no such source.
    /// A move is a copy from the base followed by a removal.
    pub fn copy(&mut self, file: &str, from: &Rc<View>, source: &str) {
        let Some(kind) = real_listing(from, path::parent(source)).kind(path::name(source)) else {
            return self.remove(file);
        };
        self.entries.insert(
            file.to_owned(),
            Replacement::Copy {
                from: from.clone(),
                path: source.to_owned(),
                kind,
            },
        );
    }

    /// Marks these copied files as untracked. Other copied files are added to the overlay's git index.
    pub fn leave_untracked<'a>(&mut self, files: impl Iterator<Item = &'a String>) {
        self.untracked.extend(files.cloned());
    }

    /// Returns the edited names in `folder`. The flag is true if the name is a folder that contains an edited path.
    fn edited_names(&self, folder: &str) -> Vec<(&str, bool)> {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let mut names = Vec::new();
        let mut remaining_edits = self.entries.range(prefix.clone()..);
        while let Some(relative_path) = remaining_edits.next().and_then(|(file, _)| file.strip_prefix(&prefix)) {
            match relative_path.split_once('/') {
                None => names.push((relative_path, false)),
                Some((name, _)) => {
                    names.push((name, true));
                    // Skip the other edits below `name`. `0` is the character after `/`.
                    remaining_edits = self.entries.range(format!("{prefix}{name}0")..);
                }
            }
        }
        names
    }

    /// Whether `folder` contains no file, at any depth, once the edits are applied.
    fn is_left_empty(&self, folder: &str) -> bool {
        let mut pending = vec![folder.to_owned()];
        while let Some(folder) = pending.pop() {
            let edited = self.edited_names(&folder);
            let base_listing = real_listing(&self.base, &folder);
            let edited_names: BTreeSet<&str> = edited.iter().map(|(name, _)| *name).collect();
            if base_listing.iter().any(|(name, _)| !edited_names.contains(name)) {
                return false;
            }
            for (name, has_edits_below) in edited {
                let child_path = path::join(&folder, name);
                if self.replaced_kind(&child_path).is_some() {
                    return false;
                }
                pending.extend(has_edits_below.then_some(child_path));
            }
        }
        true
    }

    /// Returns the kind of the entry that an edit puts at `path`, or `None` if the path is removed or not edited.
    fn replaced_kind(&self, path: &str) -> Option<EntryKind> {
        match self.entries.get(path)? {
            Replacement::Text(_) => Some(EntryKind::File),
            Replacement::Copy { kind, .. } => Some(*kind),
            Replacement::Removed => None,
        }
    }

    /// Returns the view and path from which `file` was copied, or the base view and `file` if it is not a copy.
    fn origin<'a>(&'a self, file: &'a str) -> (&'a View, &'a str) {
        match self.entries.get(file) {
            Some(Replacement::Copy { from, path, .. }) => (from, path),
            _ => (&self.base, file),
        }
    }
}

/// Lists a folder without following links. The listing is empty if the path contains a link.
fn real_listing(view: &View, folder: &str) -> Rc<Listing> {
    let has_no_links = view
        .resolve_links(folder)
        .is_ok_and(|resolved| resolved.real.as_str() == folder);
    if has_no_links {
        view.listing_of_real_folder(folder, Part::WHOLE)
    } else {
        Rc::default()
    }
}

impl Snapshot for Overlay {
    fn list(&self, folder: &str) -> Listing {
        let (listing, edited) = (real_listing(&self.base, folder), self.edited_names(folder));
        if edited.is_empty() {
            return Listing::clone(&listing);
        }
        let mut entries: BTreeMap<&str, EntryKind> = listing.iter().collect();
        for (name, has_edits_below) in edited {
            let child_path = path::join(folder, name);
            let kind_if_nonempty_folder =
                || (has_edits_below && !self.is_left_empty(&child_path)).then_some(EntryKind::Folder);
            match self.replaced_kind(&child_path).or_else(kind_if_nonempty_folder) {
                Some(kind) => entries.insert(name, kind),
                None => entries.remove(name),
            };
        }
        entries.into_iter().collect()
    }

    fn read(&self, file: &str, limit: u64) -> ReadResult {
        match self.entries.get(file) {
            Some(Replacement::Text(text)) => {
                file_text::decode(file, Ok(Contents::Bytes(text.clone().into_bytes())), limit)
            }
            Some(Replacement::Copy { from, path, .. }) => {
                let text = from.read(path, limit)?.text.clone();
                Ok(Rc::new(Source {
                    real: RealPath::from_already_resolved(file),
                    text,
                }))
            }
            Some(Replacement::Removed) => Err(ReadError::Missing),
            None => self.base.read(file, limit),
        }
    }

    fn read_link(&self, link: &str) -> io::Result<String> {
        let (view, link) = self.origin(link);
        view.snapshot.read_link(link)
    }

    fn resolve_link_target(&self, link: &str) -> io::Result<Option<String>> {
        let (view, link) = self.origin(link);
        view.snapshot.resolve_link_target(link)
    }

    fn hard_link_id(&self, file: &str) -> Option<FileId> {
        self.base.snapshot.hard_link_id(file)
    }

    fn is_executable(&self, file: &str) -> Option<bool> {
        self.base.snapshot.is_executable(file)
    }

    fn composes_names(&self) -> bool {
        self.base.composes_names
    }

    fn has_links_as_text(&self) -> bool {
        self.base.snapshot.has_links_as_text()
    }

    fn git_ignores_case(&self) -> bool {
        self.base.snapshot.git_ignores_case()
    }

    fn location(&self) -> String {
        self.base.absolute_root()
    }

    fn is_in_git(&self) -> bool {
        self.base.is_in_git()
    }

    /// Returns the base's index plus the copied files, except those in `untracked`. Writes and removals do not change
    /// the index.
    fn git_index(&self) -> GitIndex {
        let index = self.base.git_index();
        let copied = self
            .entries
            .iter()
            .filter(|(file, entry)| matches!(entry, Replacement::Copy { .. }) && !self.untracked.contains(*file));
        let copied: Vec<&str> = copied.map(|(file, _)| file.as_str()).collect();
        let Some(tracked) = index.files().filter(|_| !copied.is_empty()) else {
            return GitIndex::clone(&index);
        };
        GitIndex::of_paths(tracked.below("").chain(copied.into_iter().map(String::from)))
    }

    fn git_selection(&self, selection: GitIndexSubset) -> GitIndex {
        self.base.snapshot.git_selection(selection)
    }

    fn git_moves(&self) -> Arc<Renames> {
        self.base.snapshot.git_moves()
    }

    fn git_history(&self) -> Option<Arc<History>> {
        self.history.clone().or_else(|| self.base.snapshot.git_history())
    }

    fn search_words(&self, words: &[&str], folders: &[&str]) -> Option<Vec<(String, String)>> {
        self.base.snapshot.search_words(words, folders)
    }

    fn nested_excludes(&self, folder: &str) -> Option<String> {
        self.base.snapshot.nested_excludes(folder)
    }

    fn outer_ignores(&self) -> Vec<(String, String)> {
        self.base.snapshot.outer_ignores()
    }

    fn user_ignores(&self) -> Option<(String, String)> {
        self.base.snapshot.user_ignores()
    }
}

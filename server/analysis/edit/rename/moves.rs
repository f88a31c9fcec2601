//! Models a project before and after some moves, and tracks where each file and folder went.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::edit::preview;
use crate::db::{EntryKind, Overlay, View};
use crate::host::changes::Moved;
use crate::syntax::path;

/// A set of file moves, with views of the project before and after them. The views differ only by the moves.
pub struct Moves {
    pub before: Rc<View>,
    pub after: Rc<View>,
    /// Maps each moved file's old path to its new one.
    pub files: BTreeMap<String, String>,
    /// The project as it really was before the moves. Unlike `before`, it has the files that were deleted since, and
    /// none of the edits that were made since.
    pub(super) real_view_before_moves: Rc<View>,
    /// The paths of all files that changed since the commit. It is empty unless [`Self::since_commit`] found the moves.
    pub(super) paths_changed_since_commit: BTreeSet<String>,
    /// The cached results of `new_folder`, by old path.
    new_folders: RefCell<FxHashMap<String, Option<String>>>,
}

impl Moves {
    /// Describes moves of files or folders that have not happened yet. Each move is an old path and a new path.
    pub fn planned(view: &Rc<View>, moves: &[(String, String)]) -> Self {
        let before = preview::for_every_tool(view);
        let files: BTreeMap<_, _> = moves
            .iter()
            .flat_map(|(old, new)| moved_file_paths(&before, old, new))
            .collect();
        Self {
            after: with_files_moved(&before, files.iter()),
            real_view_before_moves: before.clone(),
            before,
            files,
            paths_changed_since_commit: BTreeSet::new(),
            new_folders: RefCell::default(),
        }
    }

    /// Describes moves of files or folders that have just happened.
    pub fn already_completed(view: &Rc<View>, moves: &[(String, String)]) -> Self {
        let reversed: Vec<_> = moves.iter().map(|(old, new)| (new.clone(), old.clone())).collect();
        let undone = Self::planned(view, &reversed);
        Self {
            files: undone.files.into_iter().map(|(new, old)| (old, new)).collect(),
            real_view_before_moves: undone.after.clone(),
            before: undone.after,
            after: undone.before,
            ..undone
        }
    }

    /// Describes the moves of files since a commit.
    pub fn since_commit(
        view: &Rc<View>,
        Moved {
            mut files,
            paths,
            original,
        }: Moved,
    ) -> Self {
        let after = preview::for_every_tool(view);
        files.retain(|old, new| !after.has(old) && after.has(new));
        Self {
            before: with_files_moved(&after, files.iter().map(|(old, new)| (new, old))),
            real_view_before_moves: Rc::new(after.with_snapshot(original)),
            after,
            files,
            paths_changed_since_commit: paths.into_iter().collect(),
            new_folders: RefCell::default(),
        }
    }

    /// Returns the path of a file after the moves.
    pub fn new_path<'a>(&'a self, old: &'a str) -> &'a str {
        self.files.get(old).map_or(old, String::as_str)
    }

    /// Returns the path of a file or a folder after the moves.
    ///
    /// Returns `None` for a folder that is gone, unless most of its files went to one folder.
    pub(super) fn new_file_or_folder_path(&self, old: &str) -> Option<String> {
        if self.after.has(old) || old.is_empty() {
            return Some(old.to_owned());
        }
        self.files.get(old).cloned().or_else(|| {
            let mut cache = self.new_folders.borrow_mut();
            cache
                .entry(old.to_owned())
                .or_insert_with(|| self.new_folder(old))
                .clone()
        })
    }

    /// Whether the files of the folder `old` went into a folder that already existed. Prose about the old folder may be
    /// false of the merged one.
    pub(super) fn is_folder_merged(&self, old: &str, new: &str) -> bool {
        new != old && !self.files.contains_key(old) && self.real_view_before_moves.has(new)
    }

    /// Returns the folder that received more than half of the files of the folder `old`.
    fn new_folder(&self, old: &str) -> Option<String> {
        let mut file_counts_by_folder = BTreeMap::<&str, usize>::new();
        // `0` is the character after `/`, so this range holds exactly the paths below `old`.
        for (file, new_path) in self.files.range(format!("{old}/")..format!("{old}0")) {
            let new_parent = path::folders_from_root(new_path)
                .rev()
                .nth(path::depth(file) - path::depth(old));
            *file_counts_by_folder.entry(new_parent.unwrap_or_default()).or_default() += 1;
        }
        let original_count = moved_file_paths(&self.real_view_before_moves, old, old)
            .len()
            .max(file_counts_by_folder.values().sum());
        let (new_parent, _) = file_counts_by_folder
            .into_iter()
            .find(|(new_parent, count)| 2 * count > original_count && !new_parent.is_empty())?;
        Some(new_parent.to_owned())
    }
}

/// Returns the file `old`, or each file below that folder, with the path that it has when `old` moves to `new`.
fn moved_file_paths(view: &View, old: &str, new: &str) -> Vec<(String, String)> {
    match view.kind(old) {
        None => return Vec::new(),
        Some(EntryKind::Folder) => {}
        Some(_) => return vec![(old.to_owned(), new.to_owned())],
    }
    let mut files = Vec::new();
    for folder in view.walked_folders().below(old) {
        let destination_folder = path::join(new, path::relative(old, folder).unwrap_or_default());
        let listing = view.list(folder);
        files.extend(
            listing
                .files()
                .map(|name| (path::join(folder, name), path::join(&destination_folder, name))),
        );
    }
    files
}

/// Returns a view in which each of `files` has moved from its first path to its second.
fn with_files_moved<'a>(view: &Rc<View>, files: impl Iterator<Item = (&'a String, &'a String)> + Clone) -> Rc<View> {
    let mut overlay = Overlay::over(view);
    for (from, _) in files.clone() {
        overlay.remove(from);
    }
    for (from, to) in files {
        overlay.copy(to, view, from);
    }
    Rc::new(view.with_snapshot(overlay))
}

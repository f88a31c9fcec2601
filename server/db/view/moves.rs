//! Finds when files were removed, and where they were moved: in commits, in the index, or by a plain `mv`.

use std::sync::Arc;

use crate::db::history::{PastFile, Removal};
use crate::db::index::Renames;
use crate::db::{History, View};
use crate::syntax::{limits, path};

/// File names, without extensions, that are so common that an equal name is no evidence of a move.
const COMMON_BASE_NAMES: &[&str] = &[
    "index", "__init__", "mod", "main", "lib", "README", "types", "utils", "page", "route",
];

/// How many candidates for a file's new path are examined on each side of the old path's position in the sorted list.
/// The list is sorted by reversed path segments, so nearby paths have the longest common suffix.
const CANDIDATES_PER_SIDE: usize = 16;

/// Whether two files of the same name may be assumed to be one file that moved.
fn is_plausible_move(old: &str, new: &str) -> bool {
    let base_name = crate::db::history::base_name(path::name(old));
    let folder_name = |file| path::name(path::parent(file));
    !COMMON_BASE_NAMES.contains(&base_name) || folder_name(old) == folder_name(new)
}

impl View {
    /// Returns the project's history, or `None` while the server is still reading it.
    pub fn history(&self) -> Option<Arc<History>> {
        Option::clone(&self.memo("", history))
    }

    /// Starts reading the history in the background, for a caller that will need [`Self::history`].
    pub fn prefetch_history(&self) {
        self.snapshot.start_git_history();
    }

    /// Returns each tracked file below `folders` that has one of the words, together with that word, or `None` if git
    /// cannot tell.
    pub fn search_words(&self, words: &[&str], folders: &[&str]) -> Option<Vec<(String, String)>> {
        self.snapshot.search_words(words, folders)
    }

    /// Returns how a file that no longer exists went. One that the last commit has was removed since.
    pub fn removal_of(&self, file: &PastFile) -> Removal {
        file.removal
            .clone()
            .unwrap_or_else(|| Removal::uncommitted(self.uncommitted_move_target(&file.path)))
    }

    /// Returns the current path of a file that is gone, as far as git shows it.
    pub fn moved_to(&self, old: &str) -> Option<String> {
        self.last_move(old)?.new_path
    }

    /// Returns the rename that gave a file that is gone its current path.
    pub fn last_move(&self, old: &str) -> Option<Removal> {
        let (history, mut current_path) = (self.history()?, old.to_owned());
        // A file may have moved several times. The limit for symlink chains also serves to stop a cycle of renames.
        for _ in 0..limits::LINK_HOPS {
            let removal = match history.file(&current_path) {
                Some(file) => self.removal_of(file),
                None if current_path == old => return None,
                None => Removal::uncommitted(self.unstaged_move_target(&current_path)),
            };
            current_path = removal.new_path.clone()?;
            if self.has(&current_path) {
                return Some(removal);
            }
        }
        None
    }

    /// Returns the old and the current path of the first moved file that starts with `prefix` and that both
    /// tests accept.
    pub fn find_moved_file(
        &self,
        prefix: &str,
        is_old_path_wanted: impl Fn(&str) -> bool,
        is_new_path_wanted: impl Fn(&str) -> bool,
    ) -> Option<(String, String)> {
        let moved_files = self.memo(prefix, moved_files_starting_with);
        moved_files
            .iter()
            .find(|(old, new)| is_old_path_wanted(old) && is_new_path_wanted(new))
            .cloned()
    }

    fn uncommitted_move_target(&self, old: &str) -> Option<String> {
        self.memo("", moves)
            .0
            .get(old)
            .cloned()
            .or_else(|| self.unstaged_move_target(old))
    }

    /// Finds where a tracked file went after a plain `mv`: an untracked file with the same name. If there are several,
    /// the path that shares the most segments with `old` is chosen.
    fn unstaged_move_target(&self, old: &str) -> Option<String> {
        let index = self.optional_git_index();
        index.files().filter(|tracked| tracked.has(old))?;
        let candidates = self.memo(path::name(old), untracked_files_named);
        let sorted_position = candidates.partition_point(|new| new.rsplit('/').lt(old.rsplit('/')));
        let shared_segments = |new: &&String| {
            new.split('/')
                .filter(|segment| old.split('/').any(|old_segment| old_segment == *segment))
                .count()
        };
        let neighbours = candidates
            .iter()
            .take(sorted_position + CANDIDATES_PER_SIDE)
            .skip(sorted_position.saturating_sub(CANDIDATES_PER_SIDE));
        neighbours
            .filter(|new| is_plausible_move(old, new))
            .max_by_key(shared_segments)
            .cloned()
    }
}

/// The old and the current path of each moved file whose old path starts with `prefix`.
fn moved_files_starting_with(view: &View, prefix: &str) -> Vec<(String, String)> {
    let Some(history) = view.history() else {
        return Vec::new();
    };
    let old_paths = history.starting_with(prefix).iter().map(|file| &file.path);
    old_paths
        .filter(|old| !view.has(old))
        .filter_map(|old| Some((old.clone(), view.moved_to(old)?)))
        .collect()
}

/// The untracked files of one name that git does not ignore, sorted by path segments from last to first.
fn untracked_files_named(view: &View, name: &str) -> Vec<String> {
    let index = view.optional_git_index();
    let mut files: Vec<String> = view
        .folders_holding(name)
        .iter()
        .map(|folder| path::join(folder, name))
        .collect();
    files.retain(|file| index.files().is_some_and(|tracked| !tracked.has(file)) && !view.is_ignored(file));
    files.sort_by(|one, other| one.rsplit('/').cmp(other.rsplit('/')));
    files
}

/// The query for the renames that git sees in the index.
pub(super) fn moves(view: &View, _: &str) -> Arc<Renames> {
    view.snapshot.git_moves()
}

pub(super) fn history(view: &View, _: &str) -> Option<Arc<History>> {
    view.snapshot.git_history()
}

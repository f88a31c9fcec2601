//! Finds where files were moved: in recent commits, in the index, or by a plain `mv`.

use std::sync::Arc;

use crate::db::View;
use crate::db::index::Renames;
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
    let base_name = path::name(old).split('.').next().unwrap_or_default();
    let folder_name = |file| path::name(path::parent(file));
    !COMMON_BASE_NAMES.contains(&base_name) || folder_name(old) == folder_name(new)
}

impl View {
    /// Returns the current path of a file that is gone, as far as git shows it.
    pub fn moved_to(&self, old: &str) -> Option<String> {
        let (moves, mut current_path) = (self.memo("", moves), old.to_owned());
        // A file may have moved several times. The limit for symlink chains also serves to stop a cycle of renames.
        for _ in 0..limits::LINK_HOPS {
            current_path = moves
                .0
                .get(&current_path)
                .cloned()
                .or_else(|| self.unstaged_move_target(&current_path))?;
            if self.has(&current_path) {
                return Some(current_path);
            }
        }
        None
    }

    /// Returns the old and the current path of each moved file whose old path `is_wanted` accepts.
    pub fn moved_files<'a>(&'a self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (String, String)> + 'a {
        let (moves, in_unwalked_folders) = (self.memo("", moves), self.memo("", tracked_in_unwalked_folders));
        let old: Vec<String> = moves
            .0
            .keys()
            .chain(&*in_unwalked_folders)
            .filter(|old| is_wanted(old))
            .cloned()
            .collect();
        let missing_paths = old.into_iter().filter(|old| !self.has(old));
        missing_paths.filter_map(|old| self.moved_to(&old).map(|new| (old, new)))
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

/// The query for the renames that git sees in the index and in recent commits.
pub(super) fn moves(view: &View, _: &str) -> Arc<Renames> {
    view.snapshot.git_moves()
}

/// Returns the tracked files whose folders the walk did not find, as happens after a plain `mv` of a folder.
fn tracked_in_unwalked_folders(view: &View, _: &str) -> Vec<String> {
    let (index, tree) = (view.optional_git_index(), view.walked_folders());
    let files = index
        .files()
        .map(|tracked| tracked.in_folders(|folder| !tree.has(folder)));
    files.unwrap_or_default()
}

//! Finds where files were moved: in recent commits, in the index, or by a plain `mv`.

use std::sync::Arc;

use crate::db::View;
use crate::db::index::Moves;
use crate::syntax::{limits, path};

/// File stems that are too common for a matching name to be evidence of a move.
const COMMON_STEMS: &[&str] = &[
    "index", "__init__", "mod", "main", "lib", "README", "types", "utils", "page", "route",
];

/// How many files of the same name are considered on each side of the one whose path ends most similarly.
const NEIGHBOURS: usize = 16;

/// Whether two files of the same name may be assumed to be one file that moved.
fn is_alike(old: &str, new: &str) -> bool {
    let stem = path::name(old).split('.').next().unwrap_or_default();
    let folder_name = |file| path::name(path::parent(file));
    !COMMON_STEMS.contains(&stem) || folder_name(old) == folder_name(new)
}

impl View {
    /// Returns the current path of a file that is gone, as far as git shows it.
    pub fn moved_to(&self, old: &str) -> Option<String> {
        let (moves, mut place) = (self.memo("", moves), old.to_owned());
        for _ in 0..limits::LINK_HOPS {
            place = moves.0.get(&place).cloned().or_else(|| self.moved_unstaged(&place))?;
            if self.has(&place) {
                return Some(place);
            }
        }
        None
    }

    /// Returns the old and the current path of each moved file whose old path `is_wanted` accepts.
    pub fn moved_files<'a>(&'a self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (String, String)> + 'a {
        let (moves, vanished) = (self.memo("", moves), self.memo("", in_vanished_folders));
        let old: Vec<String> = moves
            .0
            .keys()
            .chain(&*vanished)
            .filter(|old| is_wanted(old))
            .cloned()
            .collect();
        let gone = old.into_iter().filter(|old| !self.has(old));
        gone.filter_map(|old| self.moved_to(&old).map(|new| (old, new)))
    }

    /// Finds the untracked file with the name of a missing tracked one. If there are several, the most similar path
    /// wins.
    fn moved_unstaged(&self, old: &str) -> Option<String> {
        let index = self.optional_git_index();
        index.files().filter(|tracked| tracked.has(old))?;
        let candidates = self.memo(path::name(old), untracked_named);
        let nearest = candidates.partition_point(|new| new.rsplit('/').lt(old.rsplit('/')));
        let likeness = |new: &&String| {
            new.split('/')
                .filter(|part| old.split('/').any(|other| other == *part))
                .count()
        };
        let neighbours = candidates
            .iter()
            .take(nearest + NEIGHBOURS)
            .skip(nearest.saturating_sub(NEIGHBOURS));
        neighbours
            .filter(|new| is_alike(old, new))
            .max_by_key(likeness)
            .cloned()
    }
}

/// The untracked files of one name that git does not ignore, sorted by their paths from the end.
fn untracked_named(view: &View, name: &str) -> Vec<String> {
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

pub(super) fn moves(view: &View, _: &str) -> Arc<Moves> {
    view.snapshot.git_moves()
}

fn in_vanished_folders(view: &View, _: &str) -> Vec<String> {
    let (index, tree) = (view.optional_git_index(), view.tree());
    let files = index
        .files()
        .map(|tracked| tracked.in_folders(|folder| !tree.has(folder)));
    files.unwrap_or_default()
}

//! Builds a git change set: the snapshots before and after, and the paths at which they differ.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use super::GitSnapshot;
use super::git::delta::Delta;
use super::git::revisions::{self, RevisionError};
use super::git_change::{GitChange, NewState, OldState};
use crate::db::git_error::GitError;
use crate::db::{Overlay, View};

/// A change set: views of the project before and after, and the paths that differ.
pub struct Changes {
    pub before: Rc<View>,
    pub after: Rc<View>,
    /// The changed paths, in byte order. A rename contributes both of its paths.
    pub paths: Vec<String>,
    /// The renamed files, as a map from old path to new path.
    pub renames: BTreeMap<String, String>,
    /// The commit and index snapshots behind the views, kept so that `check_git_provided_all_files` can report their read errors.
    git_snapshots: Vec<GitSnapshot>,
}

impl Changes {
    /// Builds the change set on top of the local working tree. The newer state must be that tree or the index.
    ///
    /// Files that git does not compare, such as ignored files, are in both states.
    pub fn in_checkout(change: &GitChange, working_tree: &Rc<View>) -> Result<Self, RevisionError> {
        let (root, older_snapshot) = (&change.root, change.older_as_checked_out()?);
        let Delta { paths, renames, .. } = change.delta()?;
        let index = (change.end == NewState::Index)
            .then(|| GitSnapshot::index(root))
            .transpose()?;
        let index = index.map(|index| index.with_links_as_checked_out(root));
        let after = match &index {
            Some(index) => with_files_from(working_tree, index, paths.iter().chain(&Delta::unstaged(root)?.paths)),
            None => working_tree.clone(),
        };
        Ok(Self {
            before: with_files_from(&after, &older_snapshot, &paths),
            after,
            paths,
            renames,
            git_snapshots: index.into_iter().chain([older_snapshot]).collect(),
        })
    }

    /// Builds the change set as any clone would see it. An untracked file that `is_private` accepts is left out.
    ///
    /// `while_comparing` is called with the older view while git computes the difference.
    pub fn without_untracked_private_files(
        change: &GitChange,
        working_tree: &Rc<View>,
        is_private: impl Fn(&str) -> bool,
        while_comparing: impl FnOnce(&Rc<View>),
    ) -> Result<Self, RevisionError> {
        let GitChange { root, end, .. } = change;
        let older = match end {
            NewState::WorkingTree => change.older_as_checked_out()?,
            NewState::Index | NewState::Revision(_) => change.older()?,
        };
        let before = Rc::new(working_tree.with_snapshot(older.clone()));
        while_comparing(&before);
        let mut delta = change.delta()?;
        let newer_snapshot = match end {
            NewState::WorkingTree => None,
            NewState::Index => Some(GitSnapshot::index(root)?),
            NewState::Revision(revision) => Some(GitSnapshot::commit(root, &revisions::commit_hash(root, revision)?)?),
        };
        let after = match &newer_snapshot {
            Some(newer_snapshot) => Rc::new(working_tree.with_snapshot(newer_snapshot.clone())),
            None => {
                let unsaved = working_tree.unsaved_files().into_iter().map(|(file, _)| file);
                delta.paths.extend(unsaved);
                delta.paths.retain(|file| before.has(file) || !is_private(file));
                delta.renames.retain(|_, new| !is_private(new));
                with_changes(&before, working_tree, &delta)
            }
        };
        Ok(Self {
            before,
            after,
            paths: delta.paths,
            renames: delta.renames,
            git_snapshots: newer_snapshot.into_iter().chain([older]).collect(),
        })
    }

    /// Fails if git was unable to provide any of the files requested so far.
    pub fn check_git_provided_all_files(&self) -> Result<(), GitError> {
        self.git_snapshots
            .iter()
            .find_map(GitSnapshot::failure)
            .map_or(Ok(()), Err)
    }

    /// Builds a change set from two existing views, without running git.
    pub fn of_views(before: Rc<View>, after: Rc<View>, paths: Vec<String>, renames: BTreeMap<String, String>) -> Self {
        Self {
            before,
            after,
            paths,
            renames,
            git_snapshots: Vec::new(),
        }
    }
}

/// The files that moved between a commit and the working tree.
pub struct Moved {
    /// The moved files, as a map from old path to new path.
    pub files: BTreeMap<String, String>,
    /// The paths of all files that changed.
    pub paths: Vec<String>,
    /// The snapshot of the commit, or an empty snapshot if no file moved.
    pub original: GitSnapshot,
}

/// Finds the files that moved between `start` and the working tree.
pub fn renames(root: &Path, start: &OldState) -> Result<Moved, RevisionError> {
    let change = GitChange::start(root, start.clone(), NewState::WorkingTree)?;
    let Delta { paths, renames, .. } = change.delta()?;
    Ok(Moved {
        original: if renames.is_empty() {
            GitSnapshot::empty(root)
        } else {
            change.older()?
        },
        files: renames,
        paths,
    })
}

/// Returns `base` with `paths` taken from `snapshot`. A path that `snapshot` lacks is removed.
fn with_files_from<'a>(
    base: &Rc<View>,
    snapshot: &GitSnapshot,
    paths: impl IntoIterator<Item = &'a String>,
) -> Rc<View> {
    let source = Rc::new(View::of_unchanging_files(snapshot.clone(), base.tools.clone()));
    let mut edits = Overlay::over(base);
    for path in paths {
        edits.copy(path, &source, path);
    }
    Rc::new(base.with_snapshot(edits))
}

/// Returns `commit` with the working tree's changes in `delta` applied on top.
fn with_changes(commit: &Rc<View>, working_tree: &Rc<View>, delta: &Delta) -> Rc<View> {
    let mut edits = Overlay::over(commit);
    for path in &delta.paths {
        edits.copy(path, working_tree, path);
    }
    for file in delta
        .deleted
        .iter()
        .filter(|file| delta.untracked.binary_search(file).is_err())
    {
        edits.remove(file);
    }
    // A moved file still counts as tracked, because untracked files are treated as private.
    let moved: BTreeSet<&String> = delta.renames.values().collect();
    edits.leave_untracked(delta.untracked.iter().filter(|file| !moved.contains(file)));
    Rc::new(working_tree.with_snapshot(edits))
}

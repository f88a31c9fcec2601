//! Builds a git change set: the snapshots before and after, and the paths at which they differ.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use super::GitSnapshot;
use super::git::delta::Delta;
use super::git::revisions::{self, RevisionError};
use crate::db::git_error::GitError;
use crate::db::{Overlay, View};

/// The older state in a change set.
#[derive(Clone, Default)]
pub enum OldState {
    #[default]
    LastCommit,
    /// The merge base of this revision and the newer state.
    MergeBase(String),
}

/// The newer state in a change set.
#[derive(Clone, Default, PartialEq)]
pub enum NewState {
    /// The working tree, including untracked files.
    #[default]
    WorkingTree,
    Index,
    Revision(String),
}

impl OldState {
    /// Returns the name of this state for use in a report.
    pub fn name(&self) -> String {
        match self {
            Self::LastCommit => "HEAD".into(),
            Self::MergeBase(revision) => revision.clone(),
        }
    }
}

impl NewState {
    /// Returns the name of this state for use in a report.
    pub fn name(&self) -> String {
        match self {
            Self::WorkingTree => "working tree".into(),
            Self::Index => "staged".into(),
            Self::Revision(revision) => revision.clone(),
        }
    }

    /// Returns `Index` if `is_staged`, and `WorkingTree` otherwise.
    pub fn index_if_staged_else_working_tree(is_staged: bool) -> Self {
        if is_staged { Self::Index } else { Self::WorkingTree }
    }
}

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
    /// Builds the change set on top of the local working tree. The newer state is the index if `is_staged`, and the
    /// working tree otherwise.
    ///
    /// Files that git does not compare, such as ignored files, are in both states.
    pub fn in_checkout(
        root: &Path,
        working_tree: &Rc<View>,
        start: &OldState,
        is_staged: bool,
    ) -> Result<Self, RevisionError> {
        let end = NewState::index_if_staged_else_working_tree(is_staged);
        let commit = base_commit(root, start, &end)?;
        let Delta { paths, renames, .. } = delta(root, commit.as_deref(), &end)?;
        let older_snapshot = commit_snapshot(root, commit.as_deref())?.with_links_as_checked_out(root);
        let index = is_staged.then(|| GitSnapshot::index(root)).transpose()?;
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
        root: &Path,
        working_tree: &Rc<View>,
        start: &OldState,
        end: &NewState,
        is_private: impl Fn(&str) -> bool,
        while_comparing: impl FnOnce(&Rc<View>),
    ) -> Result<Self, RevisionError> {
        let commit = base_commit(root, start, end)?;
        let (older, delta) = std::thread::scope(|scope| {
            let delta_thread = scope.spawn(|| delta(root, commit.as_deref(), end));
            let older = commit_snapshot(root, commit.as_deref())
                .map(|snapshot| match end {
                    NewState::WorkingTree => snapshot.with_links_as_checked_out(root),
                    NewState::Index | NewState::Revision(_) => snapshot,
                })
                .map(|snapshot| (Rc::new(working_tree.with_snapshot(snapshot.clone())), snapshot));
            if let Ok((view, _)) = &older {
                while_comparing(view);
            }
            (older, delta_thread.join())
        });
        let (before, older) = older?;
        let mut delta = delta.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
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
    let commit = base_commit(root, start, &NewState::WorkingTree)?;
    let Delta { paths, renames, .. } = delta(root, commit.as_deref(), &NewState::WorkingTree)?;
    Ok(Moved {
        original: commit_snapshot(root, commit.as_deref().filter(|_| !renames.is_empty()))?,
        files: renames,
        paths,
    })
}

/// Resolves the older state to a commit hash. Returns `None` if the repository has no commits yet.
fn base_commit(root: &Path, start: &OldState, end: &NewState) -> Result<Option<String>, RevisionError> {
    revisions::require_repository(root)?;
    Ok(match (start, end) {
        (OldState::LastCommit, NewState::Revision(_)) => Some(revisions::commit_hash(root, "HEAD")?),
        (OldState::LastCommit, _) => revisions::head(root)?,
        (OldState::MergeBase(base), NewState::Revision(head)) => Some(revisions::merge_base(root, base, head)?),
        (OldState::MergeBase(base), _) => Some(revisions::merge_base(root, base, "HEAD")?),
    })
}

/// Asks git for the paths that differ between `commit` and the newer state.
fn delta(root: &Path, commit: Option<&str>, end: &NewState) -> Result<Delta, RevisionError> {
    Ok(match end {
        NewState::WorkingTree => Delta::to_working_tree(root, commit),
        NewState::Index => Delta::to_index(root, commit),
        NewState::Revision(revision) => {
            Delta::between(root, commit.unwrap_or("HEAD"), &revisions::commit_hash(root, revision)?)
        }
    }?)
}

/// Returns the snapshot of `commit`, or an empty snapshot for `None`.
fn commit_snapshot(root: &Path, commit: Option<&str>) -> Result<GitSnapshot, GitError> {
    commit.map_or_else(
        || Ok(GitSnapshot::empty(root)),
        |commit| GitSnapshot::commit(root, commit),
    )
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

//! Names the two states of a change, and asks git once how they differ.

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use super::GitSnapshot;
use super::git::delta::Delta;
use super::git::revisions::{self, RevisionError};
use crate::db::git_error::GitError;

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

/// A change in a repository. Git compares its two states on another thread, so the caller can work in the meantime.
pub struct GitChange {
    pub root: PathBuf,
    pub start: OldState,
    pub end: NewState,
    /// The older state, or `None` if the repository has no commits yet.
    commit: Option<String>,
    delta_thread: Cell<Option<JoinHandle<Result<Delta, RevisionError>>>>,
    delta: OnceCell<Result<Delta, RevisionError>>,
    older_as_checked_out: OnceCell<Result<GitSnapshot, GitError>>,
}

impl GitChange {
    /// Resolves the older state, and starts the comparison.
    pub fn start(root: &Path, start: OldState, end: NewState) -> Result<Self, RevisionError> {
        let commit = base_commit(root, &start, &end)?;
        let arguments = (root.to_owned(), commit.clone(), end.clone());
        let delta_thread = std::thread::Builder::new().name("git".into()).spawn(move || {
            let (root, commit, end) = arguments;
            delta(&root, commit.as_deref(), &end)
        });
        Ok(Self {
            root: root.to_owned(),
            start,
            end,
            commit,
            delta_thread: Cell::new(delta_thread.ok()),
            delta: OnceCell::new(),
            older_as_checked_out: OnceCell::new(),
        })
    }

    /// Waits for the paths that differ.
    pub(super) fn delta(&self) -> Result<Delta, RevisionError> {
        let wait = || match self.delta_thread.take() {
            Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => delta(&self.root, self.commit.as_deref(), &self.end),
        };
        self.delta.get_or_init(wait).clone()
    }

    /// Returns the snapshot of the older state, which is empty if the repository has no commits yet.
    pub(super) fn older(&self) -> Result<GitSnapshot, GitError> {
        match &self.commit {
            Some(commit) => GitSnapshot::commit(&self.root, commit),
            None => Ok(GitSnapshot::empty(&self.root)),
        }
    }

    /// Like [`Self::older`], but a link that git checked out as a text file is a file.
    pub(super) fn older_as_checked_out(&self) -> Result<GitSnapshot, GitError> {
        let read = || Ok(self.older()?.with_links_as_checked_out(&self.root));
        self.older_as_checked_out.get_or_init(read).clone()
    }
}

/// The thread must end before the program does, because it removes a temporary folder.
impl Drop for GitChange {
    fn drop(&mut self) {
        drop(self.delta_thread.take().map(JoinHandle::join));
    }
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

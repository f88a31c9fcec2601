//! Resolves the revisions that a user names to full commit hashes.

use std::path::{Path, PathBuf};

use super::{common_git_folder, git, git_folder, run};
use crate::db::git_error::GitError;
use crate::host::files::read_small_text;

/// Why the two commits to compare cannot be found.
#[derive(Clone, Debug)]
pub enum RevisionError {
    Git(GitError),
    /// This project root is not in a git repository.
    NoRepository(PathBuf),
    NoSuchCommit {
        revision: String,
        /// Whether the clone is shallow, which may be why the commit is missing.
        is_shallow: bool,
    },
    NoMergeBase {
        base: String,
        head: String,
        /// Whether the clone is shallow, which may be why no common ancestor was found.
        is_shallow: bool,
    },
}

impl From<GitError> for RevisionError {
    fn from(error: GitError) -> Self {
        Self::Git(error)
    }
}

/// Fails unless `root` is in a repository.
pub fn require_repository(root: &Path) -> Result<(), RevisionError> {
    git_folder(root)
        .map(drop)
        .ok_or_else(|| RevisionError::NoRepository(root.to_owned()))
}

/// Returns the hash of `HEAD`, or `None` if the repository has no commits yet.
pub fn head(root: &Path) -> Result<Option<String>, GitError> {
    match head_from_files(root) {
        Some(hash) => Ok(Some(hash)),
        None => find_commit(root, "HEAD"),
    }
}

/// Returns the commit of `HEAD` without starting git, if its branch is in a file of its own or in `packed-refs`.
fn head_from_files(root: &Path) -> Option<String> {
    let (head, shared_folder) = (
        read_small_text(&git_folder(root)?.join("HEAD"))?,
        common_git_folder(root)?,
    );
    let hash = match head
        .trim()
        .strip_prefix("ref: refs/heads/")
        .filter(|branch| !branch.contains(".."))
    {
        None => head,
        Some(branch) => read_small_text(&shared_folder.join("refs/heads").join(branch)).or_else(|| {
            let packed = read_small_text(&shared_folder.join("packed-refs"))?;
            packed
                .lines()
                .find_map(|line| Some(line.strip_suffix(branch)?.strip_suffix(" refs/heads/")?.to_owned()))
        })?,
    };
    Some(hash.trim().to_owned()).filter(|hash| hash.len() >= 40 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Resolves `revision` to a commit hash.
pub fn commit_hash(root: &Path, revision: &str) -> Result<String, RevisionError> {
    find_commit(root, revision)?.ok_or_else(|| RevisionError::NoSuchCommit {
        revision: revision.into(),
        is_shallow: is_shallow(root),
    })
}

/// Returns the hash of the best common ancestor of two revisions.
pub fn merge_base(root: &Path, base: &str, head: &str) -> Result<String, RevisionError> {
    match run(git(root).args(["merge-base", "--end-of-options", base, head])) {
        Ok(output) => Ok(first_line(&output)),
        Err(GitError::Failed(_)) => {
            commit_hash(root, base)?;
            commit_hash(root, head)?;
            Err(RevisionError::NoMergeBase {
                base: base.into(),
                head: head.into(),
                is_shallow: is_shallow(root),
            })
        }
        Err(error) => Err(error.into()),
    }
}

/// Resolves `revision` to a commit hash, or to `None` if it names no commit.
fn find_commit(root: &Path, revision: &str) -> Result<Option<String>, GitError> {
    let options = ["rev-parse", "--verify", "--quiet", "--end-of-options"];
    match run(git(root).args(options).arg(format!("{revision}^{{commit}}"))) {
        // For `^main`, git prints `^` followed by a hash. That excludes a commit instead of naming one.
        Ok(output) => Ok(Some(first_line(&output)).filter(|hash| !hash.starts_with('^'))),
        // Either there is no such commit, or git refuses the repository.
        Err(GitError::Failed(_)) => run(git(root).args(["rev-parse", "--git-dir"])).map(|_| None),
        Err(error) => Err(error),
    }
}

fn is_shallow(root: &Path) -> bool {
    run(git(root).args(["rev-parse", "--is-shallow-repository"])).is_ok_and(|answer| first_line(&answer) == "true")
}

fn first_line(output: &[u8]) -> String {
    String::from_utf8_lossy(output)
        .lines()
        .next()
        .unwrap_or_default()
        .to_owned()
}

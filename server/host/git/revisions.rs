//! Resolves the revisions that a user names to full commit hashes.

use std::path::Path;

use super::{git, git_folder, run};
use crate::db::git_error::GitError;
use crate::model::words::code;

const DEEPEN: &str = "run `git fetch --unshallow`, or give `actions/checkout` the input `fetch-depth: 0`";

/// Fails with a message for the user unless `root` is in a repository that git can open.
pub fn require_repository(root: &Path) -> Result<(), String> {
    if git_folder(root).is_none() {
        return Err(format!(
            "`{}` is not in a git repository, so there is no change to look at",
            root.display()
        ));
    }
    run(git(root).args(["rev-parse", "--git-dir"]))?;
    Ok(())
}

/// Returns the hash of `HEAD`, or `None` if the repository has no commits yet.
pub fn head(root: &Path) -> Result<Option<String>, GitError> {
    find(root, "HEAD")
}

/// Resolves `revision` to a commit hash, or fails with a message for the user.
pub fn commit(root: &Path, revision: &str) -> Result<String, String> {
    find(root, revision)?.ok_or_else(|| {
        let shallow = is_shallow(root).then(|| format!(". This clone is shallow: {DEEPEN}"));
        format!(
            "{} is not a commit here: name a branch, a tag or a hash, and fetch it first{}",
            code(revision),
            shallow.unwrap_or_default()
        )
    })
}

pub fn merge_base(root: &Path, base: &str, head: &str) -> Result<String, String> {
    match run(git(root).args(["merge-base", &commit(root, base)?, &commit(root, head)?])) {
        Ok(name) => Ok(first_line(&name)),
        Err(GitError::Failed(_)) if is_shallow(root) => Err(format!(
            "this clone is too shallow to show where {} left {}: {DEEPEN}",
            code(head),
            code(base)
        )),
        Err(GitError::Failed(_)) => Err(format!(
            "{} and {} share no history: name the branch that the change is for",
            code(base),
            code(head)
        )),
        Err(error) => Err(error.into()),
    }
}

fn find(root: &Path, revision: &str) -> Result<Option<String>, GitError> {
    let options = ["rev-parse", "--verify", "--quiet", "--end-of-options"];
    match run(git(root).args(options).arg(format!("{revision}^{{commit}}"))) {
        // For `^main`, git prints `^` followed by a hash.
        Ok(name) => Ok(Some(first_line(&name)).filter(|name| !name.starts_with('^'))),
        Err(GitError::Failed(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

fn is_shallow(root: &Path) -> bool {
    run(git(root).args(["rev-parse", "--is-shallow-repository"])).is_ok_and(|answer| first_line(&answer) == "true")
}

fn first_line(printed: &[u8]) -> String {
    String::from_utf8_lossy(printed)
        .lines()
        .next()
        .unwrap_or_default()
        .to_owned()
}

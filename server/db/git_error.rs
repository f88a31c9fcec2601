//! The ways in which a call to git can fail.

use std::fmt;
use std::time::Duration;

/// The reason why a call to git failed.
#[derive(Clone, Debug, PartialEq)]
pub enum GitError {
    CannotStart(String),
    TimedOut(Duration),
    /// Git failed with this message.
    Failed(String),
}

impl fmt::Display for GitError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CannotStart(error) => write!(out, "cannot run git ({error}): install it, or put it on PATH"),
            Self::TimedOut(limit) => {
                write!(
                    out,
                    "git gave no answer in {} seconds: see whether `git status` does",
                    limit.as_secs()
                )
            }
            Self::Failed(said) => write!(
                out,
                "git failed: {}",
                said.split_whitespace().collect::<Vec<_>>().join(" ")
            ),
        }
    }
}

impl From<GitError> for String {
    fn from(error: GitError) -> Self {
        error.to_string()
    }
}

//! Implements `Display` for the errors of git commands, of revision lookups and of section lookups.

use std::fmt;

use crate::analysis::edit::split::outline::SectionError;
use crate::db::git_error::GitError;
use crate::host::git::revisions::RevisionError;
use crate::model::words::code;

const SHALLOW_CLONE_ADVICE: &str = "run `git fetch --unshallow`, or give `actions/checkout` the input `fetch-depth: 0`";

impl fmt::Display for RevisionError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Git(error) => error.fmt(out),
            Self::NoRepository(root) => write!(
                out,
                "`{}` is not in a git repository, so there is no change to look at",
                root.display()
            ),
            Self::NoSuchCommit { revision, is_shallow } => {
                write!(
                    out,
                    "{} is not a commit here: name a branch, a tag or a hash, and fetch it first",
                    code(revision)
                )?;
                match is_shallow {
                    true => write!(out, ". This clone is shallow: {SHALLOW_CLONE_ADVICE}"),
                    false => Ok(()),
                }
            }
            Self::NoMergeBase { base, head, is_shallow } => {
                let (base, head) = (code(base), code(head));
                match is_shallow {
                    true => write!(
                        out,
                        "this clone is too shallow to show where {head} left {base}: {SHALLOW_CLONE_ADVICE}"
                    ),
                    false => write!(
                        out,
                        "{base} and {head} share no history: name the branch that the change is for"
                    ),
                }
            }
        }
    }
}

impl From<RevisionError> for String {
    fn from(error: RevisionError) -> Self {
        error.to_string()
    }
}

impl fmt::Display for SectionError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Missing(name) => write!(out, "no section is called {}", code(name)),
            Self::Ambiguous(name) => write!(
                out,
                "several sections are called {}, so give the line number of one",
                code(name)
            ),
        }
    }
}

impl fmt::Display for GitError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CannotStart(error) => write!(out, "cannot run git ({error}): install it, or put it on PATH"),
            Self::TimedOut(limit) => {
                write!(
                    out,
                    "git did not respond in {} seconds: check whether `git status` works",
                    limit.as_secs()
                )
            }
            Self::Failed(message) => write!(
                out,
                "git failed: {}",
                message.split_whitespace().collect::<Vec<_>>().join(" ")
            ),
        }
    }
}

impl From<GitError> for String {
    fn from(error: GitError) -> Self {
        error.to_string()
    }
}

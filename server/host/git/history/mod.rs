//! Reads a project's history from git, and keeps it in the user's cache.

mod log;
mod record;

use std::hash::BuildHasher;
use std::path::Path;

use rustc_hash::FxBuildHasher;

use crate::db::History;
use crate::db::git_error::GitError;
use crate::host::git::{self, revisions};
use crate::host::{cache, files};
use crate::syntax::limits;
use record::Record;

/// The name of the cache folder. It changes with the format of a [`Record`].
const CACHE_FOLDER: &str = "history-1";

impl History {
    /// Reads the history of `HEAD`. A failure of git gives an empty history, with which the checks are more cautious.
    pub fn read(root: &Path) -> Self {
        read_head(root).unwrap_or_else(|error| {
            let mut history = Self::default();
            history.failure = Some(error);
            history
        })
    }
}

fn read_head(root: &Path) -> Result<History, GitError> {
    if !git::is_repository(root) {
        return Ok(History::default());
    }
    match revisions::head(root)? {
        Some(head) => Ok(cached_or_read(root, head)?.into_history().indexed()),
        None => Ok(History::default()),
    }
}

fn cached_or_read(root: &Path, head: String) -> Result<Record, GitError> {
    // Deepening a shallow clone changes the history of the same commit.
    let shallow_commits =
        git::common_git_folder(root).and_then(|folder| files::read_small_text(&folder.join("shallow")));
    let file_name = format!("{:016x}", FxBuildHasher.hash_one((root, &shallow_commits)));
    let cache_folder = cache::private_folder(CACHE_FOLDER).ok();
    let cached = cache_folder
        .as_ref()
        .and_then(|folder| Record::parse(&std::fs::read_to_string(folder.join(&file_name)).ok()?));
    match cached {
        Some(record) if record.last_commit == head => Ok(record),
        earlier => {
            let record = read_up_to(root, &head, earlier, shallow_commits.is_some())?;
            if let Some(folder) = cache_folder {
                cache::prune(&folder);
                // Without a cache, the next run reads the history again.
                let _ = cache::replace(&folder, &file_name, &record.to_text());
            }
            Ok(record)
        }
    }
}

/// Reads the history of `head`. If `earlier` is that of one of its first parents, only the later commits are read.
fn read_up_to(root: &Path, head: &str, earlier: Option<Record>, is_shallow: bool) -> Result<Record, GitError> {
    let listing = git::run(git::git(root).args(["rev-list", "--first-parent", "--reverse", head, "--"]))?;
    let listing = String::from_utf8_lossy(&listing);
    let commits: Vec<&str> = listing.lines().collect();
    // The first commit that is read moves in large steps, so that a cached record stays usable.
    let step = limits::COMMITS_SEARCHED / 2;
    let first = commits.len().saturating_sub(limits::COMMITS_SEARCHED) / step * step;
    let first_commit = commits.get(first).copied().unwrap_or_default();
    let continued = earlier
        .filter(|earlier| earlier.first_commit == first_commit)
        .and_then(|earlier| {
            let last = commits.iter().position(|commit| *commit == earlier.last_commit)?;
            log::add_commits(root, earlier, &commits, last + 1).ok()
        });
    let from_start = |reads_contents| {
        log::add_commits(
            root,
            Record {
                first_commit: first_commit.into(),
                reads_contents,
                ..Record::default()
            },
            &commits,
            first,
        )
    };
    let mut record = match continued {
        Some(record) => record,
        // A partial clone lacks the old contents, which show the files that were both renamed and edited.
        None => match from_start(true) {
            Err(GitError::Failed(_)) => from_start(false),
            result => result,
        }?,
    };
    (record.last_commit, record.is_complete) = (head.into(), first == 0 && !is_shallow && commits.len() > 1);
    Ok(record)
}

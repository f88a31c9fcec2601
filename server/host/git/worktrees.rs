//! Lists the checkouts of a repository.

use std::path::{Path, PathBuf};

use super::{git, is_repository, run};
use crate::host::checkout_containing;

/// Returns the project's root in each of its repository's worktrees, which includes `root` itself.
pub fn project_roots(root: &Path) -> Vec<PathBuf> {
    let listing = is_repository(root).then(|| run(git(root).args(["worktree", "list", "--porcelain"])).ok());
    let listing = String::from_utf8_lossy(&listing.flatten().unwrap_or_default()).into_owned();
    let in_checkout = checkout_containing(root).and_then(|top| root.strip_prefix(top).ok());
    let tops = listing.lines().filter_map(|line| line.strip_prefix("worktree "));
    let mut roots: Vec<PathBuf> = tops.filter_map(|top| Some(Path::new(top).join(in_checkout?))).collect();
    roots.push(root.to_owned());
    roots
}

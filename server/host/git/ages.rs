//! Asks git when a repository began, and when a file was added to it.

use std::path::Path;

use jiff::Timestamp;

use super::{git, is_repository, run};

/// Returns the time of the oldest commit that the clone has.
pub fn first_commit(root: &Path) -> Option<Timestamp> {
    earliest_time(root, &["--max-parents=0"])
}

/// Returns the time of the first commit that added a file at this path.
pub fn first_added(root: &Path, file: &str) -> Option<Timestamp> {
    earliest_time(
        root,
        &["--diff-filter=A", "--no-renames", "--", &format!(":(literal){file}")],
    )
}

fn earliest_time(root: &Path, arguments: &[&str]) -> Option<Timestamp> {
    let log = || {
        run(git(root)
            .args(["log", "--no-show-signature", "--format=%at"])
            .args(arguments))
        .ok()
    };
    let output = is_repository(root).then(log)??;
    let seconds = String::from_utf8_lossy(&output)
        .lines()
        .filter_map(|line| line.parse().ok())
        .min()?;
    Timestamp::from_second(seconds).ok()
}

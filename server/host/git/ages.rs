//! Asks git when a repository began, and when files were added to it or removed.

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

/// Returns the files that were deleted or renamed after `time`, in a commit or in the working tree.
pub fn removed_since(root: &Path, time: Timestamp) -> Vec<String> {
    let since = format!("--since=@{} +0000", time.as_second());
    let commands = [
        &["log", "--no-show-signature", "--format=", &since][..],
        &["diff-index", "HEAD"],
    ];
    let listings = commands
        .into_iter()
        .filter(|_| is_repository(root))
        .filter_map(|command| {
            run(git(root).args(command).args([
                "--name-only",
                "-z",
                "--relative",
                "--no-renames",
                "--diff-filter=D",
                "--",
            ]))
            .ok()
        });
    let listing = Vec::from_iter(listings).concat();
    String::from_utf8_lossy(&listing)
        .split_terminator('\0')
        .map(String::from)
        .collect()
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

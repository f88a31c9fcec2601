//! Asks git which files were renamed, in the index and in recent commits.

use std::path::Path;

use super::renames::EMPTY_FILES;
use crate::db::index::Moves;
use crate::host::git;
use crate::syntax::{limits, path};

impl Moves {
    /// Reads the recent renames. The result is empty if git fails, since no finding depends on renames alone.
    pub fn read(root: &Path) -> Self {
        let mut moves = Self::default();
        if !git::is_repository(root) {
            return moves;
        }
        moves.add(root, &["diff-index", "--cached"], &["HEAD"]);
        // `git log` would count only the commits that pass its filter, and so might read all of history.
        let count = format!("--max-count={}", limits::COMMITS_SEARCHED);
        let commits =
            git::run(git::git(root).args(["rev-list", "--min-parents=1", "--max-parents=1", &count, "HEAD", "--"]));
        let commits = String::from_utf8_lossy(&commits.unwrap_or_default()).into_owned();
        if !commits.is_empty() {
            let log = ["log", "--no-walk=unsorted", "--no-show-signature", "--format="];
            moves.add(root, &log, &commits.lines().collect::<Vec<_>>());
        }
        moves
    }

    /// Adds the renames that a git command lists. Existing entries win, so newer renames must be added first.
    fn add(&mut self, root: &Path, command: &[&str], revisions: &[&str]) {
        let options = [
            "--raw",
            "-z",
            "--no-abbrev",
            "--diff-filter=R",
            "--relative",
            "--no-textconv",
            "-l1000",
        ];
        let list = |rename_option| {
            git::run(
                git::git(root)
                    .args(command)
                    .args(options)
                    .arg(rename_option)
                    .args(revisions)
                    .arg("--"),
            )
        };
        // A partial clone may lack the contents needed to detect a file that was both renamed and edited.
        let listed = list("--find-renames").or_else(|_| list("--find-renames=100%"));
        let listed = String::from_utf8_lossy(&listed.unwrap_or_default()).into_owned();
        let mut fields = listed.split_terminator('\0');
        while let (Some(record), Some(old), Some(new)) = (fields.next(), fields.next(), fields.next()) {
            // Git pairs any two empty files. Trust such a pair only if the name is the same, and is not that of a
            // placeholder such as `.gitkeep` or `__init__.py`.
            let may_be_unrelated = path::name(old) != path::name(new) || path::name(old).starts_with(['.', '_']);
            if !may_be_unrelated || !EMPTY_FILES.iter().any(|empty| record.contains(empty)) {
                self.0.entry(old.to_owned()).or_insert_with(|| new.to_owned());
            }
        }
    }
}

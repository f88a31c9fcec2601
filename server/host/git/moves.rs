//! Asks git which files were renamed, in the index and in recent commits.

use std::path::Path;

use super::renames::EMPTY_BLOB_IDS;
use crate::db::index::Renames;
use crate::host::git;
use crate::syntax::{limits, path};

impl Renames {
    /// Reads the recent renames. A failure of git gives an empty result, since renames only add detail to findings.
    pub fn read(root: &Path) -> Self {
        let mut moves = Self::default();
        if !git::is_repository(root) {
            return moves;
        }
        moves.add(root, &["diff-index", "--cached"], &["HEAD"]);
        // List the recent commits first. With `--diff-filter`, `git log --max-count` would count only the commits that
        // contain a rename, and so might read all of history.
        let max_count_option = format!("--max-count={}", limits::COMMITS_SEARCHED);
        let commits = git::run(git::git(root).args([
            "rev-list",
            "--min-parents=1",
            "--max-parents=1",
            &max_count_option,
            "HEAD",
            "--",
        ]));
        let commits = String::from_utf8_lossy(&commits.unwrap_or_default()).into_owned();
        if !commits.is_empty() {
            let log_command = ["log", "--no-walk=unsorted", "--no-show-signature", "--format="];
            moves.add(root, &log_command, &commits.lines().collect::<Vec<_>>());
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
        let list_renames = |rename_option| {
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
        let output = list_renames("--find-renames").or_else(|_| list_renames("--find-renames=100%"));
        let output = String::from_utf8_lossy(&output.unwrap_or_default()).into_owned();
        let mut fields = output.split_terminator('\0');
        while let (Some(record), Some(old), Some(new)) = (fields.next(), fields.next(), fields.next()) {
            // Git reports any deleted empty file and any added empty file as a rename. Trust such a rename only if the
            // file name is unchanged, and is not that of a placeholder such as `.gitkeep` or `__init__.py`.
            let may_be_unrelated = path::name(old) != path::name(new) || path::name(old).starts_with(['.', '_']);
            if !may_be_unrelated
                || !EMPTY_BLOB_IDS
                    .iter()
                    .any(|empty_blob_id| record.contains(empty_blob_id))
            {
                self.0.entry(old.to_owned()).or_insert_with(|| new.to_owned());
            }
        }
    }
}

//! Asks git for the files in its index.

use std::path::Path;
use std::sync::Arc;

use crate::db::index::{GitIndex, GitIndexSubset, TrackedFiles};
use crate::host::git;

impl GitIndex {
    /// Lists the selected files of the index with `git ls-files`.
    pub fn read(root: &Path, selection: GitIndexSubset) -> Self {
        let is_sparse = || git::git_folder(root).is_some_and(|folder| folder.join("info/sparse-checkout").exists());
        if !git::is_repository(root) || selection == GitIndexSubset::SparseExcluded && !is_sparse() {
            return Self::Absent;
        }
        let (option, parse_output): (_, git::OutputParser<_>) = match selection {
            GitIndexSubset::Tracked => ("--cached", |output| TrackedFiles::read(output, |line| Some(line))),
            // `-t` tags the files that a sparse checkout leaves out with `S`, for "skip-worktree".
            GitIndexSubset::SparseExcluded => ("-t", |output| {
                TrackedFiles::read(output, |line| line.strip_prefix("S "))
            }),
            // `--stage` prints `mode object stage`, a tab and the path. A symlink has the mode 120000.
            GitIndexSubset::Links => ("--stage", |output| {
                TrackedFiles::read(output, |line| Some(line.strip_prefix("120000 ")?.split_once('\t')?.1))
            }),
        };
        match git::run_within(
            git::git(root).args(["ls-files", "-z", option]),
            git::TIME_LIMIT,
            parse_output,
        ) {
            Ok(tracked) => Self::Files(Arc::new(tracked)),
            Err(error) => Self::Failed(error),
        }
    }
}

//! Asks git for the files in its index.

use std::path::Path;
use std::sync::Arc;

use crate::db::index::{GitIndex, Selection, TrackedFiles};
use crate::host::git;

impl GitIndex {
    /// Lists the selected files of the index with `git ls-files`.
    pub fn read(root: &Path, which: Selection) -> Self {
        let is_sparse = || git::git_folder(root).is_some_and(|folder| folder.join("info/sparse-checkout").exists());
        if !git::is_repository(root) || which == Selection::Unfetched && !is_sparse() {
            return Self::Absent;
        }
        let (option, read): (_, git::OutputParser<_>) = match which {
            Selection::Tracked => ("--cached", |output| TrackedFiles::read(output, |line| Some(line))),
            Selection::Unfetched => ("-t", |output| {
                TrackedFiles::read(output, |line| line.strip_prefix("S "))
            }),
            Selection::Links => ("--stage", |output| {
                TrackedFiles::read(output, |line| Some(line.strip_prefix("120000 ")?.split_once('\t')?.1))
            }),
        };
        match git::run_within(git::git(root).args(["ls-files", "-z", option]), git::TIME_LIMIT, read) {
            Ok(tracked) => Self::Files(Arc::new(tracked)),
            Err(error) => Self::Failed(error),
        }
    }
}

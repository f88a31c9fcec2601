//! Reads the `Rules-Accept` trailers of a range of commits.

use std::collections::BTreeSet;
use std::path::Path;

use super::revisions::RevisionError;
use crate::host::{git, root, system};

const TRAILER: &str = "rules-accept";

/// Returns the documents that the commits of `head` since `base` accept, relative to `root`.
///
/// A trailer counts anywhere in a message, since a squash merge indents or moves it. Its path may be relative to the
/// project's root or to the repository's.
pub fn accepted_documents(root: &Path, base: &str, head: &str) -> Result<BTreeSet<String>, RevisionError> {
    let options = ["log", "--no-show-signature", "--format=%B", "--end-of-options"];
    let messages = git::run(git::git(root).args(options).args([head, &format!("^{base}"), "--"]))?;
    let prefix = system::checkout_containing(root)
        .and_then(|top| root::relative(top, root))
        .unwrap_or_default();
    let mut documents = BTreeSet::new();
    for (key, value) in String::from_utf8_lossy(&messages)
        .lines()
        .filter_map(|line| line.split_once(':'))
    {
        if key.trim().eq_ignore_ascii_case(TRAILER) {
            for file in value
                .split(',')
                .chain([value])
                .map(|file| file.trim().trim_matches('`').trim_start_matches("./"))
            {
                documents.extend(
                    [Some(file), crate::syntax::path::relative(&prefix, file)]
                        .into_iter()
                        .flatten()
                        .map(String::from),
                );
            }
        }
    }
    Ok(documents)
}

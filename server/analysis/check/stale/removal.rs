//! Describes how a file or folder went: in which commit, and where to.

use std::collections::BTreeMap;

use crate::db::history::PastFile;
use crate::db::{History, View};
use crate::model::words::code;
use crate::syntax::path;

/// How many of a folder's files are followed to find where the folder went.
const MAX_FILES_FOLLOWED: usize = 64;

/// A file or folder that once existed, and no longer does.
pub struct RemovedPath {
    pub path: String,
    /// The position in history of the commit that removed it.
    pub at: u32,
    /// The hash of the commit that deleted it or last moved it, or `None` if that change is not committed.
    pub commit: Option<String>,
    /// The new path, if the file or folder was moved.
    pub successor: Option<String>,
    /// The only file that now has the name of a deleted one.
    same_name: Option<String>,
}

impl RemovedPath {
    /// Returns `None` if the history has no such file or folder.
    pub fn of(view: &View, history: &History, old: &str) -> Option<Self> {
        let in_folder = history.starting_with(&format!("{old}/"));
        let last_file = history
            .file(old)
            .into_iter()
            .chain(in_folder)
            .max_by_key(|file| removed_at(file))?;
        let successor = match last_file.path == old {
            true => view.moved_to(old),
            false => folder_successor(
                view,
                old,
                in_folder
                    .iter()
                    .filter(|file| removed_at(file) == removed_at(last_file)),
            ),
        };
        let same_name = match &view.folders_holding(path::name(old))[..] {
            [folder] if last_file.path == old && successor.is_none() => Some(path::join(folder, path::name(old))),
            _ => None,
        };
        let last_move = successor.as_ref().and_then(|_| view.last_move(&last_file.path));
        let commit = last_move
            .or(last_file.removal.clone())
            .and_then(|removal| removal.commit);
        Some(Self {
            path: old.to_owned(),
            at: removed_at(last_file),
            commit,
            successor,
            same_name,
        })
    }

    /// Says what happened to the file or folder, which a document calls `written`.
    pub fn help(&self, written: &str) -> String {
        let subject = if written.trim_start_matches(['.', '/']) == self.path.trim_start_matches('.') {
            "it".into()
        } else {
            code(&self.path)
        };
        match &self.successor {
            Some(successor) => format!(
                "{subject} moved to {}{}",
                code(successor),
                in_commit(self.commit.as_deref())
            ),
            None if let Some(file) = &self.same_name => {
                format!(
                    "{subject} was deleted{}, and {} has the same name",
                    in_commit(self.commit.as_deref()),
                    code(file)
                )
            }
            None => format!(
                "{subject} was deleted{}: update this, or remove it",
                in_commit(self.commit.as_deref())
            ),
        }
    }
}

pub fn in_commit(commit: Option<&str>) -> String {
    commit.map_or(String::new(), |commit| format!(" in commit {commit}"))
}

/// Returns the position in history at which a file that no longer exists was removed.
pub fn removed_at(file: &PastFile) -> u32 {
    file.removal.as_ref().map_or(u32::MAX, |removal| removal.at)
}

/// Returns the folder to which more than half of a folder's last files moved, keeping their paths inside it.
fn folder_successor<'a>(view: &View, old: &str, last_files: impl Iterator<Item = &'a PastFile>) -> Option<String> {
    let files: Vec<_> = last_files.take(MAX_FILES_FOLLOWED).collect();
    let mut counts = BTreeMap::<String, usize>::new();
    for file in &files {
        let (new_path, inner_path) = (view.moved_to(&file.path).unwrap_or_default(), &file.path[old.len()..]);
        if let Some(folder) = new_path.strip_suffix(inner_path) {
            *counts.entry(folder.to_owned()).or_default() += 1;
        }
    }
    // A folder whose files moved up into its parent has no successor of its own.
    let is_successor = |(folder, count): &(String, usize)| count * 2 > files.len() && !path::contains(folder, old);
    counts.into_iter().find(is_successor).map(|(folder, _)| folder)
}

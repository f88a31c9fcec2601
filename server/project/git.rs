//! Runs git, with every way for a repository's configuration to start a program out of play.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::disk::read_small_text;
use crate::syntax::path;

/// The paths in git's index, in byte order.
#[derive(Default)]
pub struct GitIndex {
    /// Each path ends with a zero byte.
    text: String,
    starts: Vec<u32>,
}

impl GitIndex {
    pub fn new(text: String) -> Self {
        let ends = text.match_indices('\0').map(|(at, _)| at + 1);
        let starts = std::iter::once(0).chain(ends).filter(|start| *start < text.len());
        Self { starts: starts.filter_map(|start| start.try_into().ok()).collect(), text }
    }

    /// The file `base`, or the files below that folder.
    pub fn below<'a>(&'a self, base: &'a str) -> impl Iterator<Item = &'a str> {
        let file = |start: &u32| self.text[*start as usize..].split('\0').next().unwrap_or_default();
        let first = self.starts.partition_point(|start| file(start) < base);
        let similar = self.starts[first..].iter().map(file).take_while(move |file| file.starts_with(base));
        similar.filter(move |file| path::contains(base, file))
    }
}

pub(super) fn index(root: &Path) -> Option<GitIndex> {
    let output = git(root).args(["ls-files", "-z"]).output().ok().filter(|output| output.status.success())?;
    let mut text =
        String::from_utf8(output.stdout).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    text.shrink_to_fit();
    Some(GitIndex::new(text))
}

pub(super) fn git(root: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(root).stdin(Stdio::null());
    command.args(["--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
    // A partial clone would fetch what it lacks, through whatever program its remote names.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    // Git sets these for its hooks, for a repository that may not be this one.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    command
}

/// The folder that holds the index of the repository around `root`.
pub fn git_folder(root: &Path) -> Option<PathBuf> {
    let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
    let entry = top.join(".git");
    match read_small_text(&entry) {
        Some(pointer) => dunce::canonicalize(top.join(pointer.strip_prefix("gitdir:")?.trim())).ok(),
        None => Some(entry),
    }
}

/// The git folder that all worktrees share, where `root` is the top of one.
pub(super) fn shared_folder(root: &Path) -> Option<PathBuf> {
    let own = git_folder(root).filter(|_| root.join(".git").exists())?;
    match read_small_text(&own.join("commondir")) {
        Some(pointer) => dunce::canonicalize(own.join(pointer.trim())).ok(),
        None => Some(own),
    }
}

//! Which files are the user's own, so that a cloned repository must not get them passed on by pointing at them.

use super::{EntryKind, GitIndex, View};
use crate::model::{Private, RealPath};
use crate::syntax::path;

impl View {
    /// For answers that leave the machine: it reads nothing private that the repository points at.
    pub fn guarded(self) -> Self {
        Self {
            is_guarded: true,
            ..self
        }
    }

    pub fn is_guarded(&self) -> bool {
        self.is_guarded
    }

    /// `None` for a file that came with the repository. Outside one, that is whatever is not ignored.
    pub fn privacy(&self, file: &str) -> Option<Private> {
        if file.split('/').any(|name| name.eq_ignore_ascii_case(".git")) {
            return Some(Private::GitFolder);
        }
        let index = self.optional_git_index();
        let is_listed = |entry: &str| index.files().is_some_and(|tracked| tracked.has(entry));
        match &*index {
            _ if is_listed(file) => None,
            _ if self.is_ignored(file) => Some(Private::Ignored),
            // A submodule is listed in place of its files.
            GitIndex::Files(_) if !path::lineage(file).any(is_listed) => Some(Private::Untracked),
            GitIndex::Failed(_) => Some(Private::Unknown),
            _ => None,
        }
    }

    /// Whether the repository, and not the user, may have put this file or link here.
    pub fn may_be_cloned(&self, entry: &str) -> bool {
        matches!(self.privacy(entry), None | Some(Private::Unknown))
    }

    /// Why `target` is private, if one of these files or links, which lead to it, may have been cloned.
    pub fn exposure<'a>(&self, pointers: impl IntoIterator<Item = &'a str>, target: &RealPath) -> Option<Private> {
        let why = self.privacy(target)?;
        let mut pointers = pointers.into_iter();
        (why == Private::GitFolder || pointers.any(|pointer| self.may_be_cloned(pointer))).then_some(why)
    }

    /// The same for the links on the way to `path`, with the file at which they end.
    pub fn exposure_by_link(&self, path: &str) -> Option<(RealPath, Private)> {
        let end = self
            .locate(path)
            .ok()
            .filter(|end| end.kind == EntryKind::File && !end.links.is_empty())?;
        let why = self.exposure(end.links.iter().map(String::as_str), &end.real)?;
        Some((end.real, why))
    }
}

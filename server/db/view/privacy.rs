//! Which files are the user's own, so that a cloned repository must not get them passed on by pointing at them.

use crate::db::{EntryKind, GitIndex, View};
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

    /// Why git does not hold a file. `None` for one that came with the repository, or outside one, is not ignored.
    pub fn why_not_in_git(&self, file: &str) -> Option<Private> {
        if is_in_git_folder(file) {
            return Some(Private::GitFolder);
        }
        let index = self.optional_git_index();
        let is_listed = |entry: &str| index.files().is_some_and(|tracked| tracked.has(entry));
        match &*index {
            _ if is_listed(file) => None,
            _ if self.is_ignored(file) => Some(Private::Ignored),
            // A submodule is listed in place of its files.
            GitIndex::Files(_) => match path::lineage(file).find(|folder| is_listed(folder)) {
                Some(submodule) => self.privacy_in_submodule(submodule, file),
                None => Some(Private::Untracked),
            },
            GitIndex::Failed(_) => Some(Private::Unknown),
            _ => None,
        }
    }

    /// Whether git does not track a file and would not add it, by any ignore file. The user's global one counts.
    pub fn is_kept_out_of_git(&self, file: &str) -> bool {
        (self.is_ignored(file) || self.is_ignored_by_user(file)) && self.why_not_in_git(file).is_some()
    }

    /// Only a guarded view asks, since a server does not follow a submodule's index.
    fn privacy_in_submodule(&self, submodule: &str, file: &str) -> Option<Private> {
        let inner = path::relative(submodule, file).filter(|_| self.is_guarded)?;
        match self.memo(submodule, submodule_index).files() {
            Some(tracked) => (!tracked.has(inner)).then_some(Private::Untracked),
            None => Some(Private::Unknown),
        }
    }

    /// Why a guarded view does not read this path.
    pub(super) fn withholds(&self, path: &str) -> Option<Private> {
        match self.is_guarded {
            false => None,
            true if is_in_git_folder(path) => Some(Private::GitFolder),
            true => self.exposure_by_link(path).map(|(_, why)| why),
        }
    }

    /// Whether the repository, and not the user, may have put this file or link here.
    pub fn may_be_cloned(&self, entry: &str) -> bool {
        matches!(self.why_not_in_git(entry), None | Some(Private::Unknown))
    }

    /// Why `target` is private, if one of these files or links, which lead to it, may have been cloned.
    pub fn exposure<'a>(&self, pointers: impl IntoIterator<Item = &'a str>, target: &RealPath) -> Option<Private> {
        let why = self.why_not_in_git(target)?;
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

pub fn is_in_git_folder(file: &str) -> bool {
    file.split('/').any(|name| name.eq_ignore_ascii_case(".git"))
}

fn submodule_index(view: &View, folder: &str) -> GitIndex {
    view.snapshot.submodule_index(folder)
}

//! The read-only, memoising view through which loaders see a project.

use std::any::{Any, TypeId};
use std::collections::BTreeSet;
use std::rc::Rc;

use super::buffers::Buffers;
use super::memo::Memo;
use super::{Disk, GitIndex, Kind, Listing};
use crate::syntax::path;

pub struct View {
    pub(super) disk: Box<dyn Disk>,
    pub(super) buffers: Buffers,
    pub(super) memo: Memo,
    /// The tools that the user asked for, in place of detection.
    pub chosen_tools: Option<Vec<String>>,
}

/// A function names the table of its results.
pub(super) fn table(function: impl Any) -> TypeId {
    function.type_id()
}

impl View {
    /// For one look at files that are taken not to change meanwhile.
    pub fn snapshot(disk: impl Disk + 'static, chosen_tools: Option<Vec<String>>) -> Self {
        Self { disk: Box::new(disk), buffers: Buffers::default(), memo: Memo::new(false), chosen_tools }
    }

    /// For files that change: it must be told of each change.
    pub fn live(disk: impl Disk + 'static, chosen_tools: Option<Vec<String>>) -> Self {
        Self { memo: Memo::new(true), ..Self::snapshot(disk, chosen_tools) }
    }

    /// The result of `compute` for `key`, a path, kept until something that it looked at changes.
    /// Being `Copy + 'static`, `compute` can depend on nothing but its arguments.
    pub fn memo<T: 'static>(&self, key: &str, compute: impl Fn(&View, &str) -> T + Copy + 'static) -> Rc<T> {
        self.memo.get(table(compute), key, || compute(self, key))
    }

    /// Changes whenever an earlier answer may have.
    pub fn revision(&self) -> u64 {
        self.memo.revision()
    }

    /// The entries of a folder whose path is known to hold no link.
    pub(super) fn real_listing(&self, folder: &str) -> Rc<Listing> {
        self.memo(folder, list)
    }

    pub(super) fn known_listing(&self, folder: &str) -> Option<Rc<Listing>> {
        self.memo.peek(table(list), folder)
    }

    /// Lists many folders on several threads, ahead of their use.
    pub(super) fn list_ahead(&self, folders: &[String]) {
        let missing: Vec<&str> =
            folders.iter().map(String::as_str).filter(|f| self.known_listing(f).is_none()).collect();
        let disk = &*self.disk;
        for (folder, listing) in super::walk::in_parallel(&missing, |folder| disk.list(folder)) {
            self.memo.get(table(list), folder, || self.buffers.add_unsaved(folder, listing));
        }
    }

    /// The entries of a folder, through links inside the project. Empty where there is no such folder.
    pub fn list(&self, folder: &str) -> Rc<Listing> {
        match self.locate(folder) {
            Ok(place) if place.kind == Kind::Folder => self.real_listing(&place.real),
            _ => Rc::default(),
        }
    }

    /// Whether the path's folder has an entry of exactly that name, be it a broken link.
    pub fn has(&self, path: &str) -> bool {
        self.list(path::parent(path)).has(path::name(path))
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.locate(path).is_ok_and(|place| place.kind == Kind::Folder)
    }

    /// The root's absolute path, for the few settings that are written in such paths.
    pub fn location(&self) -> String {
        self.disk.location()
    }

    pub fn is_in_git(&self) -> bool {
        *self.memo("", |view, _| view.has(".git") || view.disk.is_in_git())
    }

    pub fn git_index(&self) -> Rc<Option<GitIndex>> {
        self.memo("", index)
    }

    /// Takes note that something happened at each of these paths on disk.
    pub fn refresh(&self, paths: &BTreeSet<String>) {
        // A folder may have been replaced whole, with no word of what is in it.
        let folders: BTreeSet<&str> =
            paths.iter().map(String::as_str).filter(|p| self.known_listing(p).is_some()).collect();
        if !folders.is_empty() {
            self.memo.forget_keys(|key| path::lineage(key).any(|folder| folders.contains(folder)));
        }
        for path in paths {
            self.forget_link(path);
            if !self.buffers.has(path) {
                self.forget_contents(path);
            }
        }
        paths.iter().map(|path| path::parent(path)).collect::<BTreeSet<_>>().into_iter().for_each(|f| self.relist(f));
        if paths.contains(".git") {
            self.refresh_git();
        }
    }

    pub fn refresh_git(&self) {
        self.memo.forget(table(index), "");
        self.forget_git_excludes();
    }

    pub fn refresh_all(&self) {
        self.memo.forget_keys(|_| true);
    }

    /// Most changes, such as a save by rename, leave a folder's names as they were; then nothing is redone.
    pub(super) fn relist(&self, folder: &str) {
        if self.known_listing(folder).is_some_and(|known| *known != list(self, folder)) {
            self.memo.forget(table(list), folder);
        }
    }
}

fn list(view: &View, folder: &str) -> Listing {
    view.buffers.add_unsaved(folder, view.disk.list(folder))
}

fn index(view: &View, _: &str) -> Option<GitIndex> {
    view.disk.git_index()
}

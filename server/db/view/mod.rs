//! The read-only, memoising view through which everything else sees a snapshot.

pub mod buffers;
mod ignore_file;
mod ignored;
mod links;
mod moves;
mod names;
pub mod personal;
pub mod privacy;
pub(super) mod queries;
mod read;
pub mod spelling;
mod submodules;
pub mod walk;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::git_error::GitError;
use super::memo::{Memo, QueryId, SlotId};
use super::snapshot::FileId;
use super::{EntryKind, GitIndex, GitIndexSubset, Listing, Part, Parts, Personal, Snapshot};
use crate::model::RealPath;
use crate::syntax::path;
use buffers::Buffers;
use queries::query_id;

/// A snapshot, the editor's buffers on top of it, and the memoised results of queries about them.
pub struct View {
    pub(super) snapshot: Box<dyn Snapshot>,
    pub(super) buffers: RefCell<Buffers>,
    pub(super) memo: Memo<View>,
    /// Whether names are normalized to composed Unicode, as on macOS.
    pub(super) composes_names: bool,
    /// Whether the view refuses to read private files, such as an untracked file that a tracked symlink points to.
    pub(super) is_guarded: bool,
    /// The user's own files outside the project, if this view may read them.
    pub(super) personal: Option<Rc<Personal>>,
    /// The user's home folder. It is set only in the view of the whole disk, through which personal files are read.
    pub(super) home: Option<String>,
    pub tools: ToolChoice,
}

/// The tools whose documents a view's queries consider.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum ToolChoice {
    /// The tools that `whichrules.toml` names, or else the detected ones.
    #[default]
    ConfiguredOrDetected,
    Only(Vec<String>),
    /// Every detected tool, plus the listed ones.
    DetectedAnd(Vec<String>),
}

impl From<Option<Vec<String>>> for ToolChoice {
    fn from(chosen: Option<Vec<String>>) -> Self {
        chosen.map_or(Self::ConfiguredOrDetected, Self::Only)
    }
}

impl View {
    /// Creates a view of files that are assumed not to change while it exists.
    pub fn of_unchanging_files(snapshot: impl Snapshot + 'static, tools: ToolChoice) -> Self {
        Self {
            composes_names: snapshot.composes_names(),
            snapshot: Box::new(snapshot),
            buffers: RefCell::default(),
            memo: Memo::new(/* records_dependents */ false),
            is_guarded: false,
            personal: None,
            home: None,
            tools,
        }
    }

    /// Creates a view of another, unchanging snapshot, with the same tools and `is_guarded`, but no personal files.
    pub fn with_snapshot(&self, snapshot: impl Snapshot + 'static) -> Self {
        Self {
            is_guarded: self.is_guarded,
            ..Self::of_unchanging_files(snapshot, self.tools.clone())
        }
    }

    /// Creates a view of files that change. The caller must report each change with [`Self::refresh`].
    pub fn of_changing_files(snapshot: impl Snapshot + 'static, tools: ToolChoice) -> Self {
        Self {
            memo: Memo::new(/* records_dependents */ true),
            ..Self::of_unchanging_files(snapshot, tools)
        }
    }

    /// Whether the view tracks changes, which makes it worthwhile to memoise partial results.
    pub fn tracks_changes(&self) -> bool {
        self.memo.records_dependents()
    }

    /// Returns a counter that changes whenever an earlier answer may be outdated.
    pub fn revision(&self) -> u64 {
        self.memo.revalidate(self);
        self.memo.revision()
    }

    /// How many results have been computed so far.
    #[cfg(test)]
    pub fn computation_count(&self) -> u64 {
        self.memo.computation_count()
    }

    /// Lists a folder, following links inside the project. The listing is empty if there is no such folder.
    /// The caller depends on every name in it, so use [`Self::kind`] to look up a single name.
    pub fn list(&self, folder: &str) -> Rc<Listing> {
        self.listing_part(folder, Part::WHOLE)
    }

    /// Returns the kind of the entry with exactly this name. A link in the last component is not followed.
    pub fn kind(&self, path: &str) -> Option<EntryKind> {
        self.kind_in(path::parent(path), path::name(path))
    }

    /// Like [`Self::kind`], for the entry `name` in `folder`.
    pub fn kind_in(&self, folder: &str, name: &str) -> Option<EntryKind> {
        let name = &*self.normalize_unicode(name);
        self.listing_part(folder, Part::named(name)).kind(name)
    }

    pub fn has(&self, path: &str) -> bool {
        self.kind(path).is_some()
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.resolve_links(path)
            .is_ok_and(|resolved| resolved.kind == EntryKind::Folder)
    }

    /// Returns the identity of a file that has several hard links, and `None` for any other file.
    pub fn hard_link_id(&self, file: &RealPath) -> Option<FileId> {
        self.snapshot.hard_link_id(file)
    }

    /// Whether a file is executable, or `None` if the file system does not record that.
    pub fn is_executable(&self, file: &RealPath) -> Option<bool> {
        self.snapshot.is_executable(file)
    }

    /// The root's absolute path, for the few settings that contain absolute paths.
    pub fn absolute_root(&self) -> String {
        self.snapshot.location()
    }

    pub fn is_in_git(&self) -> bool {
        *self.memo("", is_in_git)
    }

    /// Returns git's index for an answer that requires it. If git fails, [`Self::git_failure`] then reports the error.
    pub fn git_index(&self) -> Rc<GitIndex> {
        self.memo("", required_git_index)
    }

    /// Starts git in the background, for a caller that will need [`Self::git_index`].
    pub fn prefetch_git_index(&self) {
        if !self.is_memoised("", git_index) {
            self.snapshot.start_git_index();
        }
    }

    /// Returns git's index for an answer that remains valid even if git fails.
    pub(super) fn optional_git_index(&self) -> Rc<GitIndex> {
        self.memo("", git_index)
    }

    /// The files that a sparse checkout leaves out.
    pub fn sparse_excluded_files(&self) -> Rc<GitIndex> {
        self.memo("", sparse_excluded_in_index)
    }

    /// Whether a sparse checkout leaves out this file, or any file below this folder.
    pub fn is_sparse_excluded(&self, path: &str) -> bool {
        self.sparse_excluded_files()
            .files()
            .is_some_and(|files| files.below(path).next().is_some())
    }

    /// Whether git's index records this file as a symlink.
    pub fn is_link_in_git(&self, file: &str) -> bool {
        self.memo("", links_in_git).files().is_some_and(|links| links.has(file))
    }

    /// Returns the symlinks that git checked out as plain text files. The list is empty unless `core.symlinks` is
    /// false.
    pub fn links_checked_out_as_text(&self) -> Vec<String> {
        if !self.snapshot.has_links_as_text() {
            return Vec::new();
        }
        let links = self.tracked_links().into_iter();
        links.filter(|link| self.kind(link) == Some(EntryKind::File)).collect()
    }

    /// Returns the files that git's index records as symlinks.
    pub fn tracked_links(&self) -> Vec<String> {
        let index = self.memo("", links_in_git);
        index.files().into_iter().flat_map(|links| links.below("")).collect()
    }

    /// Returns git's error, if some answer required the index.
    pub fn git_failure(&self) -> Option<GitError> {
        self.memoised_git_error(query_id(required_git_index))
    }

    /// Returns git's error if the index or the history was read at all, even by an answer that does not require it.
    pub fn git_failure_even_if_not_required(&self) -> Option<GitError> {
        let history_failure = || {
            self.is_memoised("", moves::history)
                .then(|| self.history()?.failure.clone())
        };
        self.memoised_git_error(query_id(git_index))
            .or_else(|| history_failure().flatten())
    }

    /// Returns the error in the memoised result of a query for git's index, without running the query.
    fn memoised_git_error(&self, query: QueryId) -> Option<GitError> {
        match self.memoised_value(query, "")?.downcast_ref()? {
            GitIndex::Failed(error) => Some(error.clone()),
            _ => None,
        }
    }

    /// Like [`Self::list`], but the caller depends on only one part of the listing.
    pub(super) fn listing_part(&self, folder: &str, part: Part) -> Rc<Listing> {
        if let Some((slot, listing)) = self.memoised_listing(folder).filter(|(_, listing)| !listing.is_absent) {
            self.memo.depend(slot, part);
            return listing;
        }
        match self.resolve_links(folder) {
            Ok(resolved) if resolved.kind == EntryKind::Folder => self.listing_of_real_folder(&resolved.real, part),
            _ => Rc::default(),
        }
    }

    /// Lists a folder whose path contains no link.
    pub(super) fn listing_of_real_folder(&self, folder: &str, part: Part) -> Rc<Listing> {
        self.get_or_compute(self.slot_of(listing, folder), part, || listing(self, folder))
    }

    /// Returns a folder's memoised listing, if any. A listing that is not `is_absent` proves that the path is a folder
    /// without links, because a listing is invalidated when the folder's entry in its parent changes.
    pub(super) fn memoised_listing(&self, folder: &str) -> Option<(SlotId, Rc<Listing>)> {
        self.memo.revalidate(self);
        let slot = self.memo.find(query_id(listing), folder)?;
        Some((slot, self.memo.value(slot)?.downcast().ok()?))
    }

    /// Whether a memoised listing shows that the path is of this kind, and that no ancestor is a link.
    pub(super) fn is_known_real_entry(&self, path: &str, kind: EntryKind) -> bool {
        let parent = self.memoised_listing(path::parent(path));
        parent.is_some_and(|(_, listing)| listing.kind(path::name(path)) == Some(kind))
    }

    /// Prefetches the listings of these folders and their ancestors. Folders behind a link are skipped.
    pub fn prefetch_folders<'a>(&self, folders: impl IntoIterator<Item = &'a str>) {
        let unlisted = folders.into_iter().flat_map(|folder| {
            path::folders_from_root(folder)
                .rev()
                .take_while(|ancestor| !self.is_memoised(ancestor, listing))
        });
        let by_depth: BTreeSet<(usize, &str)> = unlisted.map(|folder| (path::depth(folder), folder)).collect();
        for same_depth in Vec::from_iter(by_depth).chunk_by(|one, other| one.0 == other.0) {
            let real_folders = same_depth
                .iter()
                .filter(|(_, folder)| self.is_known_real_entry(folder, EntryKind::Folder));
            let real_folders: Vec<String> = real_folders.map(|(_, folder)| (*folder).to_owned()).collect();
            self.without_recording_dependencies(|| self.prefetch_real_folders(&real_folders));
        }
    }

    /// Prefetches the listings of folders whose paths contain no link.
    pub(super) fn prefetch_real_folders(&self, folders: &[String]) {
        let unlisted: Vec<&str> = folders
            .iter()
            .map(String::as_str)
            .filter(|folder| self.memoised_listing(folder).is_none())
            .collect();
        for (folder, fetched_listing) in unlisted.iter().zip(self.snapshot.list_many(&unlisted)) {
            // `Part::named(())` matches no name, so the caller does not depend on any entry of the listing.
            self.get_or_compute(self.slot_of(listing, folder), Part::named(()), || {
                self.finish_listing(folder, || fetched_listing)
            });
        }
    }

    /// Calls `list`, normalizes the names and adds unsaved files. The listing is absent if the folder does not exist.
    fn finish_listing(&self, folder: &str, list: impl FnOnce() -> Listing) -> Listing {
        let name = path::name(folder);
        let kind = || {
            self.listing_of_real_folder(path::parent(folder), Part::named(name))
                .kind(name)
        };
        if folder.is_empty() || kind() == Some(EntryKind::Folder) {
            self.buffers
                .borrow()
                .add_unsaved(folder, self.with_normalized_names(list()))
        } else {
            Listing::absent()
        }
    }

    /// Invalidates whatever depends on these paths, after they changed on disk.
    pub fn refresh(&self, paths: &BTreeSet<String>) {
        let paths: BTreeSet<String> = paths
            .iter()
            .map(|path| self.normalize_unicode(path).into_owned())
            .collect();
        let any_path_is_folder = paths.iter().any(|path| self.memoised_listing(path).is_some());
        self.memo.batch_changes(|| self.forget_paths(&paths));
        if any_path_is_folder {
            self.memo.revalidate(self);
            self.memo.compact();
        }
    }

    fn forget_paths(&self, paths: &BTreeSet<String>) {
        // A folder may have been replaced as a whole, without any event for its contents.
        let folders: BTreeSet<&str> = paths
            .iter()
            .map(String::as_str)
            .filter(|path| self.memoised_listing(path).is_some())
            .collect();
        let parents: BTreeSet<&str> = paths.iter().map(|path| path::parent(path)).collect();
        let parent_slots: Vec<_> = parents
            .into_iter()
            .filter_map(|folder| Some((folder, self.memoised_listing(folder)?.0)))
            .collect();
        if !folders.is_empty() {
            self.memo
                .forget_keys(|key| path::folders_from_root(key).any(|folder| folders.contains(folder)));
        }
        for path in paths {
            self.forget_link(path);
            if !self.has_buffer(path) {
                self.forget_contents(path);
            }
        }
        for (folder, slot) in parent_slots {
            self.relist(folder, slot);
        }
        if paths.contains(".git") {
            self.refresh_git_index();
            self.refresh_git_excludes();
        }
    }

    /// Invalidates everything that was read from git's index and history.
    pub fn refresh_git_index(&self) {
        for query in [
            query_id(git_index),
            query_id(sparse_excluded_in_index),
            query_id(links_in_git),
            query_id(moves::moves),
            query_id(moves::history),
        ] {
            self.memo.forget(query, "");
        }
    }

    /// Invalidates every memoised result.
    pub fn refresh_all(&self) {
        self.memo.forget_keys(|_| true);
    }

    /// Lists a folder again, and invalidates only what depends on the changed names.
    /// An editor that saves by renaming a temporary file over the original changes no name.
    pub(super) fn relist(&self, folder: &str, slot: SlotId) {
        let Some(old_listing) = self.memo.value(slot).and_then(|value| value.downcast::<Listing>().ok()) else {
            return;
        };
        let new_listing = listing(self, folder);
        if (&new_listing.error, new_listing.is_absent) != (&old_listing.error, old_listing.is_absent) {
            self.memo.forget(query_id(listing), folder);
        } else if new_listing == *old_listing {
            self.memo.store(slot, Rc::new(new_listing));
        } else {
            let changed_parts = new_listing.differences(&old_listing);
            self.memo.replace(slot, Rc::new(new_listing), &changed_parts);
            self.forget_searches_for(&changed_parts);
        }
    }
}

/// The query that lists a folder. Like the queries below, it is a named function because the function's type identifies
/// its memoised results.
fn listing(view: &View, folder: &str) -> Listing {
    view.finish_listing(folder, || view.snapshot.list(folder))
}

fn is_in_git(view: &View, _: &str) -> bool {
    view.has(".git") || view.snapshot.is_in_git()
}

/// Returns the value of `git_index`. This is a separate query so that `git_failure` can tell whether an answer required
/// the index.
fn required_git_index(view: &View, _: &str) -> GitIndex {
    GitIndex::clone(&view.optional_git_index())
}

/// The query for the files that a sparse checkout leaves out.
fn sparse_excluded_in_index(view: &View, _: &str) -> GitIndex {
    view.snapshot.git_selection(GitIndexSubset::SparseExcluded)
}

fn links_in_git(view: &View, _: &str) -> GitIndex {
    view.snapshot.git_selection(GitIndexSubset::Links)
}

fn git_index(view: &View, _: &str) -> GitIndex {
    view.snapshot.git_index()
}

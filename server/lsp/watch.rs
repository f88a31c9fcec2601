//! Watches the folders that were looked into, with no help from the editor.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::time::{Duration, SystemTime};

use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use super::owner::Owner;
use crate::project::{Look, Looks};

pub enum Notice {
    Changed(Vec<PathBuf>),
    /// Events were lost.
    Overflow,
    /// Some folder cannot be watched, for this reason.
    Unwatched(String),
}

/// One project's watches, which end when it is dropped.
///
/// Setting a watch costs more than listing the folder, so no answer waits for one. They are set afterwards, in batches,
/// and then times on disk tell what changed in between.
pub struct Watches {
    watcher: Option<RecommendedWatcher>,
    pub looks: Looks,
    root: PathBuf,
    owner: Owner,
}

/// inotify needs a watch for each folder, so ignored trees are best left out. Elsewhere one watch covers a tree.
const BY_FOLDER: bool = cfg!(any(target_os = "linux", target_os = "android"));

impl Watches {
    pub fn new(root: &Path, owner: Owner) -> Self {
        let listener = owner.clone();
        let handle = move |event: notify::Result<Event>| {
            if let Some(notice) = notice(event) {
                listener.tell(|workspace| workspace.notice(notice));
            }
        };
        // By default reading a file is an event too, and would feed itself.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(handle, config).inspect_err(|error| report(&owner, error)).ok();
        Self { watcher, looks: Looks::default(), root: root.to_owned(), owner }
    }

    pub fn is_behind(&self) -> bool {
        !self.looks.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    /// Watches the folders that were looked into since the last call.
    pub fn catch_up(&mut self) {
        let looks = std::mem::take(&mut *self.looks.lock().unwrap_or_else(PoisonError::into_inner));
        let folders: BTreeSet<&Path> = looks.iter().filter(|look| look.is_folder).map(|look| &*look.path).collect();
        self.watch(folders.iter().filter_map(|folder| self.operation(folder)).collect());
        let unwatched = looks
            .iter()
            .filter(|look| look.is_folder || look.path.parent().is_some_and(|folder| folders.contains(folder)));
        // For a folder, a change to some entry has it listed again.
        let entry = |look: &Look| if look.is_folder { look.path.join("*") } else { look.path.clone() };
        let missed: Vec<_> = unwatched.filter(|look| may_have_changed(look)).map(entry).collect();
        if !missed.is_empty() {
            self.owner.tell(|workspace| workspace.notice(Notice::Changed(missed)));
        }
    }

    fn operation(&self, folder: &Path) -> Option<PathOp> {
        match folder.strip_prefix(&self.root) {
            Ok(below) if !BY_FOLDER => below.as_os_str().is_empty().then(|| PathOp::watch_recursive(folder)),
            _ => Some(PathOp::watch_non_recursive(folder)),
        }
    }

    fn watch(&mut self, mut operations: Vec<PathOp>) {
        let Some(watcher) = self.watcher.as_mut() else { return };
        while !operations.is_empty() {
            match watcher.update_paths(operations) {
                Ok(()) => return,
                Err(error) if matches!(error.source.kind, ErrorKind::MaxFilesWatch) => {
                    return report(&self.owner, &error.source);
                }
                // A folder that is gone, or may not be read, has nothing to watch.
                Err(error) if error.origin.is_some() => operations = error.remaining,
                Err(error) => return report(&self.owner, &error.source),
            }
        }
    }
}

fn may_have_changed(look: &Look) -> bool {
    // File times come from a coarser clock. One in the future proves nothing, and would be reported for ever.
    const TICK: Duration = Duration::from_millis(15);
    let modified = look.path.symlink_metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| (look.time - TICK..=SystemTime::now()).contains(&time))
}

fn report(owner: &Owner, error: &notify::Error) {
    let reason = match &error.kind {
        ErrorKind::MaxFilesWatch => "the system's limit is reached: raise `fs.inotify.max_user_watches`".into(),
        _ => error.to_string(),
    };
    owner.tell(|workspace| workspace.notice(Notice::Unwatched(reason)));
}

fn notice(event: notify::Result<Event>) -> Option<Notice> {
    match event {
        Ok(event) if event.need_rescan() => Some(Notice::Overflow),
        Ok(Event { kind: EventKind::Access(_), .. }) => None,
        // Windows reports a folder as modified whenever something in it is, which has an event of its own.
        Ok(Event { kind: EventKind::Modify(ModifyKind::Any), paths, .. }) if paths.iter().all(|path| path.is_dir()) => {
            None
        }
        Ok(event) => Some(Notice::Changed(event.paths)),
        Err(_) => Some(Notice::Overflow),
    }
}

//! Watches the folders that have been read, without help from the editor.
//! One watcher serves all projects of a workspace.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::RecursiveMode::{self, NonRecursive, Recursive};
use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use crate::host::{Access, AccessLog, root};

/// An event from the watcher or from git that a workspace must handle.
pub enum Notice {
    /// These paths changed on disk.
    Changed(Vec<PathBuf>),
    /// Another program had these files locked, so they should be read again later.
    Locked(Vec<PathBuf>),
    /// Events were lost.
    EventsLost,
    /// Some folder cannot be watched. The string is the reason, for the user.
    Unwatched(String),
    /// Git has finished reading the index of the project at this root.
    IndexRead(PathBuf),
}

/// A callback that delivers notices from any thread to a workspace.
pub type NoticeSender = Arc<dyn Fn(Notice) + Send + Sync>;

/// The file system watcher of one workspace.
///
/// Setting a watch costs more than listing the folder, so requests never wait for a watch.
/// Watches are set afterwards in batches, and timestamps on disk reveal what changed in between.
pub struct Watcher {
    /// The system's watcher, started on first use. `Some(None)` means that the system could not provide one.
    system: Option<Option<RecommendedWatcher>>,
    messenger: NoticeSender,
    /// The folders outside the projects that were listed while looking for the user's personal files.
    pub personal_folders: BTreeSet<PathBuf>,
}

/// Whether each folder needs its own watch, as with inotify, so that ignored trees are best left out.
/// On other systems one watch covers a tree.
const NEEDS_WATCH_PER_FOLDER: bool = cfg!(any(target_os = "linux", target_os = "android"));

impl Watcher {
    pub fn new(messenger: NoticeSender) -> Self {
        Self {
            system: None,
            messenger,
            personal_folders: BTreeSet::new(),
        }
    }

    /// Watches the next batch of folders that the project at `root` has read. `log` lists the reads not handled yet.
    pub fn watch_project_folders(&mut self, root: &Path, log: &AccessLog) {
        self.watch_next_batch(log, |folder| watch_mode(root, folder));
    }

    /// Watches the next batch of folders outside the projects. These watches are never recursive.
    pub fn watch_personal_folders(&mut self, log: &AccessLog, roots: &[&PathBuf]) {
        let folders = log
            .borrow()
            .iter()
            .filter(|access| access.is_folder)
            .map(|access| access.path.clone())
            .collect::<Vec<_>>();
        self.personal_folders.extend(folders);
        let is_covered = |folder: &Path| !NEEDS_WATCH_PER_FOLDER && roots.iter().any(|root| folder.starts_with(root));
        self.watch_next_batch(log, |folder| (!is_covered(folder)).then_some(NonRecursive));
    }

    /// Takes a batch of reads from `log`, and watches their folders. `mode` gives the kind of watch that a folder
    /// needs, or `None` if it needs none. Also reports the paths that were locked, or that changed between the read and
    /// the watch.
    fn watch_next_batch(&mut self, log: &AccessLog, mode: impl Fn(&Path) -> Option<RecursiveMode>) {
        const BATCH_SIZE: usize = 128;
        let accesses: Vec<Access> = {
            let mut log = log.borrow_mut();
            let count = log.len().min(BATCH_SIZE);
            let batch = log.drain(..count).collect();
            if log.is_empty() {
                log.shrink_to_fit();
            }
            batch
        };
        let folders: BTreeSet<&Path> = accesses
            .iter()
            .filter(|access| access.is_folder)
            .map(|access| &*access.path)
            .collect();
        // Except on Linux, setting a watch again restarts it, and events in between are lost.
        let existing_watches = if NEEDS_WATCH_PER_FOLDER {
            BTreeMap::new()
        } else {
            self.current_watches()
        };
        let is_covered =
            |folder: &Path, wanted_mode| [Some(&wanted_mode), Some(&Recursive)].contains(&existing_watches.get(folder));
        let wanted_watches = folders.into_iter().filter_map(|folder| Some((folder, mode(folder)?)));
        let watch = |(folder, mode)| match mode {
            Recursive => PathOp::watch_recursive(folder),
            NonRecursive => PathOp::watch_non_recursive(folder),
        };
        self.update(
            wanted_watches
                .filter(|(folder, mode)| !is_covered(folder, *mode))
                .map(watch)
                .collect(),
        );
        let locked = accesses.iter().filter(|access| access.was_locked);
        let locked: Vec<_> = locked.map(|access| access.path.clone()).collect();
        if !locked.is_empty() {
            (self.messenger)(Notice::Locked(locked));
        }
        // `*` stands for an unknown entry. Reporting it as changed makes the view list the folder again.
        let path_to_report = |access: &Access| {
            if access.is_folder {
                access.path.join("*")
            } else {
                access.path.clone()
            }
        };
        let changed_before_watch: Vec<_> = accesses
            .iter()
            .filter(|access| access.may_be_outdated())
            .map(path_to_report)
            .collect();
        if !changed_before_watch.is_empty() {
            (self.messenger)(Notice::Changed(changed_before_watch));
        }
    }

    /// Removes the watches that are outside all of `top_folders`, except those for personal files.
    pub fn keep_only(&mut self, top_folders: &BTreeSet<PathBuf>) {
        let unneeded = self.current_watches().into_keys().filter(|folder| {
            !self.personal_folders.contains(folder) && !folder.ancestors().any(|top| top_folders.contains(top))
        });
        self.update(unneeded.map(PathOp::unwatch).collect());
    }

    fn current_watches(&self) -> BTreeMap<PathBuf, RecursiveMode> {
        let Some(Some(watcher)) = &self.system else {
            return BTreeMap::new();
        };
        let watches = watcher.watched_paths().unwrap_or_default();
        watches
            .into_iter()
            .map(|watch| (watch.path, watch.recursive_mode))
            .collect()
    }

    /// Adds and removes watches, starting the system's watcher if needed.
    fn update(&mut self, mut operations: Vec<PathOp>) {
        while !operations.is_empty() {
            let Some(watcher) = self.system.get_or_insert_with(|| start(&self.messenger)) else {
                return;
            };
            match watcher.update_paths(operations) {
                Ok(()) => return,
                // A folder that is gone, or may not be read, has nothing to watch.
                Err(error) if error.origin.is_some() && !matches!(error.source.kind, ErrorKind::MaxFilesWatch) => {
                    operations = error.remaining;
                }
                Err(error) => return report_watch_error(&self.messenger, &error.source),
            }
        }
    }
}

/// Starts the system's watcher, or reports the error and returns `None`.
fn start(messenger: &NoticeSender) -> Option<RecommendedWatcher> {
    let listener = messenger.clone();
    let handle = move |event: notify::Result<Event>| {
        if let Some(notice) = notice_for(event) {
            listener(notice);
        }
    };
    // By default, reading a file is an event too, which would cause an endless loop.
    let config = Config::default()
        .with_event_kinds(EventKindMask::CORE)
        .with_follow_symlinks(false);
    RecommendedWatcher::new(handle, config)
        .inspect_err(|error| report_watch_error(messenger, error))
        .ok()
}

/// Returns the kind of watch that `folder` needs, or `None` if the recursive watch on `root` covers it.
fn watch_mode(root: &Path, folder: &Path) -> Option<RecursiveMode> {
    match folder.strip_prefix(root) {
        Ok(relative_path) if !NEEDS_WATCH_PER_FOLDER => relative_path.as_os_str().is_empty().then_some(Recursive),
        _ => Some(NonRecursive),
    }
}

fn report_watch_error(messenger: &NoticeSender, error: &notify::Error) {
    messenger(Notice::Unwatched(match &error.kind {
        ErrorKind::MaxFilesWatch => "the system's limit is reached: raise `fs.inotify.max_user_watches`".into(),
        _ => error.to_string(),
    }));
}

fn notice_for(event: notify::Result<Event>) -> Option<Notice> {
    match event {
        Ok(event) if event.need_rescan() => Some(Notice::EventsLost),
        Ok(Event {
            kind: EventKind::Access(_),
            ..
        }) => None,
        // Windows reports a folder as modified whenever an entry in it changes. That entry has its own event.
        Ok(Event {
            kind: EventKind::Modify(ModifyKind::Any),
            paths,
            ..
        }) if paths.iter().all(|path| root::is_folder(path)) => None,
        Ok(event) => Some(Notice::Changed(event.paths)),
        Err(_) => Some(Notice::EventsLost),
    }
}

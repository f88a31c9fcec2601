//! Watches the folders that were looked into, with no help from the editor.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::owner::Owner;

pub enum Notice {
    Changed(Vec<PathBuf>),
    /// Events were lost.
    Overflow,
    /// Some folder cannot be watched, for this reason.
    Unwatched(String),
}

/// One project's watches, which end when it is dropped.
#[derive(Clone)]
pub struct Watches {
    watcher: Arc<Mutex<Option<RecommendedWatcher>>>,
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
        Self { watcher: Arc::new(Mutex::new(watcher)), root: root.to_owned(), owner }
    }

    pub fn add(&self, folder: &Path) {
        let mode = match folder.strip_prefix(&self.root) {
            Ok(below) if !BY_FOLDER && below.as_os_str().is_empty() => RecursiveMode::Recursive,
            Ok(_) if !BY_FOLDER => return,
            _ => RecursiveMode::NonRecursive,
        };
        let mut watcher = self.watcher.lock().unwrap_or_else(PoisonError::into_inner);
        // A folder that is gone, or may not be read, has nothing to watch.
        if let Some(Err(error @ notify::Error { kind: ErrorKind::MaxFilesWatch, .. })) =
            watcher.as_mut().map(|w| w.watch(folder, mode))
        {
            report(&self.owner, &error);
        }
    }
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

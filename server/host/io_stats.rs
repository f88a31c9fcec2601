//! Counts this process's disk reads, for progress reporting.

use std::sync::atomic::{AtomicUsize, Ordering};

static FOLDERS_LISTED: AtomicUsize = AtomicUsize::new(0);
static FILES_READ: AtomicUsize = AtomicUsize::new(0);

/// The number of folders listed and files read by this process.
pub struct IoStats {
    pub folders: usize,
    pub files: usize,
}

impl IoStats {
    /// Returns the counts since the process started.
    pub fn so_far() -> Self {
        Self {
            folders: FOLDERS_LISTED.load(Ordering::Relaxed),
            files: FILES_READ.load(Ordering::Relaxed),
        }
    }

    pub(super) fn count_folder() {
        FOLDERS_LISTED.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn count_file() {
        FILES_READ.fetch_add(1, Ordering::Relaxed);
    }
}

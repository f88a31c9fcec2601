//! Counts this process's disk reads, for progress reporting.

use std::sync::atomic::{AtomicUsize, Ordering};

static FOLDERS: AtomicUsize = AtomicUsize::new(0);
static FILES: AtomicUsize = AtomicUsize::new(0);

/// The number of folders listed and files read by this process.
pub struct IoStats {
    pub folders: usize,
    pub files: usize,
}

impl IoStats {
    pub fn so_far() -> Self {
        Self {
            folders: FOLDERS.load(Ordering::Relaxed),
            files: FILES.load(Ordering::Relaxed),
        }
    }

    pub(super) fn count_folder() {
        FOLDERS.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn count_file() {
        FILES.fetch_add(1, Ordering::Relaxed);
    }
}

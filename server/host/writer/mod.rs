//! Writes plans to disk. A plan that fails partway is rolled back, and a file changed meanwhile is never overwritten.

mod journal;
mod rollback;
mod staging;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{drafts, root};
use crate::model::{FileChange, RealPath};
use crate::syntax::path;
use rollback::Written;
use staging::{StagedChange, check_unchanged};

pub use rollback::NotRestored;
pub use staging::write_protection_error;

/// A failure to write one file of a plan.
#[derive(Debug)]
pub struct WriteError {
    pub file: RealPath,
    pub cause: io::Error,
    /// The files that rollback left changed, or `None` if everything was restored.
    pub not_restored: Option<NotRestored>,
}

/// A step of [`apply`], which its caller may show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress<'a> {
    /// Another run is writing, and this one is about to wait for it.
    Waiting,
    /// The file's new text is ready in a temporary file.
    Drafted(&'a RealPath),
    Written(&'a RealPath),
}

/// Restores a file that a killed run left half written, and returns its path. Call this before making a plan.
/// `before_waiting` is called if another run is writing.
pub fn recover(before_waiting: impl FnOnce()) -> io::Result<Option<PathBuf>> {
    if !journal::has_entry() {
        return Ok(None);
    }
    let _lock = drafts::acquire_write_lock(std::iter::empty::<&Path>(), before_waiting);
    // Check again, since the entry may have belonged to a run that has now finished and released the lock.
    if journal::has_entry() {
        journal::recover()
    } else {
        Ok(None)
    }
}

/// Writes all changes or none. `on_progress` is called at each step.
pub fn apply(root: &Path, changes: &[FileChange], mut on_progress: impl FnMut(Progress)) -> Result<(), WriteError> {
    if changes.is_empty() {
        return Ok(());
    }
    let parent_folders: BTreeSet<&str> = changes.iter().map(|change| path::parent(&change.file)).collect();
    let _lock = drafts::acquire_write_lock(
        parent_folders.into_iter().map(|folder| root::absolute(root, folder)),
        || on_progress(Progress::Waiting),
    );
    let mut created_folders = Vec::new();
    let outcome = prepare_and_write(root, changes, &mut created_folders, &mut |progress| {
        tracing::debug!(?progress);
        on_progress(progress);
    });
    if outcome.is_err() {
        for folder in created_folders.iter().rev() {
            // Removal fails if another program has put a file in the folder, and the folder should then stay.
            let _ = fs::remove_dir(folder);
        }
    }
    // Remove emptied folders, since an empty `.cursor`, say, still marks its tool as in use.
    for change in changes.iter().filter(|change| change.removes && outcome.is_ok()) {
        let mut folders = path::folders_from_root(path::parent(&change.file))
            .rev()
            .filter(|folder| !folder.is_empty());
        // Remove the ancestors from the innermost outwards, and stop at the first that is not empty.
        folders.find(|folder| fs::remove_dir(root::absolute(root, folder)).is_err());
    }
    outcome
}

/// Prepares every change, then writes them. Steps that need disk space or permissions run before any file changes.
fn prepare_and_write(
    root: &Path,
    changes: &[FileChange],
    created_folders: &mut Vec<PathBuf>,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<(), WriteError> {
    let write_error = |change: &FileChange, cause| WriteError {
        file: change.file.clone(),
        cause,
        not_restored: None,
    };
    let mut prepared = Vec::new();
    for change in changes {
        let original_metadata = fs::symlink_metadata(root::absolute(root, &change.file)).ok();
        let original_metadata = original_metadata.filter(|_| change.before.is_some());
        let staged = StagedChange::prepare(root, change, original_metadata.as_ref(), created_folders)
            .map_err(|cause| write_error(change, cause))?;
        prepared.push((change, original_metadata, staged));
        on_progress(Progress::Drafted(&change.file));
    }
    for change in changes {
        check_unchanged(root, change).map_err(|cause| write_error(change, cause))?;
    }
    // Write text to its new file before removing it from the old file, so that a killed run loses nothing. The order
    // is: new files, files that do not shrink, files that shrink, and removed files.
    prepared.sort_by_key(|(change, ..)| {
        change
            .before
            .as_ref()
            .map(|before| (change.removes, before.len() > change.after.len()))
    });
    let mut written = Vec::new();
    let mut first_error = None;
    for (change, original_metadata, mut staged) in prepared {
        let outcome = staged.finish();
        let is_whole = outcome.is_ok();
        // Record the change for rollback if it completed, or if a failed in-place write has modified the file.
        if is_whole || staged.has_begun_in_place_write {
            written.push(Written {
                change,
                original_metadata,
                is_fully_written: is_whole,
            });
        }
        if let Err(cause) = outcome {
            first_error = Some(write_error(change, cause));
            break;
        }
        on_progress(Progress::Written(&change.file));
    }
    let Some(mut error) = first_error else { return Ok(()) };
    // Roll back after the loop, when the unused temporary files have been deleted and their disk space is free.
    error.not_restored = rollback::roll_back(root, written).err();
    Err(error)
}

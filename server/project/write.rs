//! The one writer. It writes all of a plan or none of it, and never over a file that changed meanwhile.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::read::Contents;
use super::root;
use super::working_tree::read_regular;
use crate::model::{FileChange, RealPath};

#[derive(Debug)]
pub struct WriteError {
    pub file: RealPath,
    pub cause: io::Error,
    /// The files that were written before the failure, and could not be put back.
    pub not_restored: Vec<RealPath>,
}

/// Why the file must be left alone, if it must. Replacing it would work all the same, and undo its owner's choice.
pub fn protection(root: &Path, file: &RealPath) -> Option<io::Error> {
    let path = root::absolute(root, file);
    let is_read_only = fs::symlink_metadata(&path).ok()?.permissions().readonly();
    let is_denied = || {
        let opened = fs::File::options().write(true).open(&path);
        opened.is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
    };
    (is_read_only || is_denied()).then(|| io::Error::other("it is read-only"))
}

pub fn apply(root: &Path, changes: &[FileChange]) -> Result<(), WriteError> {
    let mut created_folders = Vec::new();
    let outcome = prepare_and_write(root, changes, &mut created_folders);
    if outcome.is_err() {
        for folder in created_folders.iter().rev() {
            // Someone else may have put a file there.
            let _ = fs::remove_dir(folder);
        }
    }
    outcome
}

/// Whatever can fail for want of room or rights is done before the first file changes.
fn prepare_and_write(root: &Path, changes: &[FileChange], folders: &mut Vec<PathBuf>) -> Result<(), WriteError> {
    let failure = |change: &FileChange, cause| WriteError {
        file: change.file.clone(),
        cause,
        not_restored: Vec::new(),
    };
    let mut drafts = Vec::new();
    for change in changes {
        let draft = match change.removes {
            true => protection(root, &change.file).map_or(Ok(None), Err),
            false => draft(root, change, folders),
        };
        drafts.push(draft.map_err(|cause| failure(change, cause))?);
    }
    for change in changes {
        check_unchanged(root, change).map_err(|cause| failure(change, cause))?;
    }
    // Text arrives in its new place before it leaves the old, so that a run that is killed loses none.
    let mut ordered: Vec<_> = changes.iter().zip(drafts).collect();
    ordered.sort_by_key(|(change, _)| {
        change
            .before
            .as_ref()
            .map(|before| (change.removes, before.len() > change.after.len()))
    });
    let changes: Vec<&FileChange> = ordered.iter().map(|(change, _)| *change).collect();
    for (number, (change, draft)) in ordered.into_iter().enumerate() {
        // Only a write in place can fail halfway.
        let touched = number + usize::from(draft.is_none() && !change.removes);
        if let Err(cause) = put_in_place(root, change, draft) {
            let mut error = failure(change, cause);
            for earlier in &changes[..touched] {
                if restore(root, earlier).is_err() {
                    error.not_restored.push(earlier.file.clone());
                }
            }
            return Err(error);
        }
        tracing::debug!(file = change.file.as_str(), "wrote");
    }
    Ok(())
}

/// The new text in a file beside the old one. `None` for a file that must be written in place.
fn draft(root: &Path, change: &FileChange, created_folders: &mut Vec<PathBuf>) -> io::Result<Option<TempPath>> {
    let file = root::absolute(root, &change.file);
    let folder = file.parent().unwrap_or(root);
    if !root::canonical(folder).starts_with(root) {
        return Err(io::Error::other("a link on the way leaves the project"));
    }
    let mut draft = if change.before.is_none() {
        create_folders(folder, created_folders)?;
        // Opened as any new file is, so that it gets the usual mode.
        tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?
    } else {
        protection(root, &change.file).map_or(Ok(()), Err)?;
        let metadata = fs::symlink_metadata(&file)?;
        if has_other_names(&metadata) {
            return Ok(None);
        }
        match NamedTempFile::new_in(folder) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(None),
            draft => like(draft?, &metadata)?,
        }
    };
    draft.as_file_mut().write_all(change.after.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(Some(draft.into_temp_path()))
}

fn create_folders(folder: &Path, created: &mut Vec<PathBuf>) -> io::Result<()> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        created.push(folder.to_owned());
    }
    Ok(())
}

/// Gives the draft the owner and the mode of the file that it replaces.
fn like(draft: NamedTempFile, original: &Metadata) -> io::Result<NamedTempFile> {
    // Under `sudo` the file would otherwise change hands. Anyone else may lack the right, and need it less.
    #[cfg(unix)]
    let _ = {
        use std::os::unix::fs::MetadataExt;
        std::os::unix::fs::fchown(draft.as_file(), Some(original.uid()), Some(original.gid()))
    };
    draft.as_file().set_permissions(original.permissions())?;
    Ok(draft)
}

/// A new file under one name would part it from its other hard links.
#[cfg(unix)]
fn has_other_names(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

/// The standard library cannot count them here, so any file may have some.
#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    true
}

fn check_unchanged(root: &Path, change: &FileChange) -> io::Result<()> {
    let file = root::absolute(root, &change.file);
    let is_unchanged = match &change.before {
        None => fs::symlink_metadata(file).is_err(),
        Some(before) => {
            matches!(read_regular(&file, before.len() as u64)?, Contents::Bytes(now) if now == before.as_bytes())
        }
    };
    if is_unchanged {
        Ok(())
    } else {
        Err(io::Error::other("it changed meanwhile"))
    }
}

fn put_in_place(root: &Path, change: &FileChange, draft: Option<TempPath>) -> io::Result<()> {
    let file = root::absolute(root, &change.file);
    match draft {
        None if change.removes => fs::remove_file(file),
        None => overwrite(&file, &change.after),
        Some(draft) if change.before.is_none() => Ok(draft.persist_noclobber(file)?),
        Some(draft) => Ok(draft.persist(file)?),
    }
}

fn restore(root: &Path, change: &FileChange) -> io::Result<()> {
    let file = root::absolute(root, &change.file);
    match &change.before {
        None => fs::remove_file(file),
        Some(before) if change.removes => fs::write(file, before),
        Some(before) => overwrite(&file, before),
    }
}

/// The file is cut only afterwards, so that the old text still has its room if the new one finds none.
fn overwrite(path: &Path, text: &str) -> io::Result<()> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW);
    let mut file = options.write(true).open(path)?;
    file.write_all(text.as_bytes())?;
    file.set_len(text.len() as u64)?;
    file.sync_all()
}

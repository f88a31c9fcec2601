//! Changes one file in two steps: writes a draft (a temporary file) beside it, then moves the draft into place.

use std::fs::{self, Metadata};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::journal;
use crate::db::file_text::Contents;
use crate::db::{GitIndex, GitIndexSubset};
use crate::host::files::{read_regular, read_small_text};
use crate::host::{drafts, root, system};
use crate::model::words::code;
use crate::model::{FileChange, RealPath};
use crate::syntax::path;

/// The phrase that error messages use for a file that `is_link_as_text` accepts.
const LINK_AS_TEXT: &str = "a link that git checked out as text";

/// A prepared change to one file.
pub struct StagedChange<'a> {
    root: &'a Path,
    change: &'a FileChange,
    /// The draft with the new text, or `None` for a file that is removed or written in place.
    draft: Option<TempPath>,
    /// Whether an in-place write has begun to modify the file. No other kind of write can fail partway.
    pub has_begun_in_place_write: bool,
}

impl<'a> StagedChange<'a> {
    /// Prepares a change by doing the steps that need disk space or permissions.
    ///
    /// The file will get the owner and mode of `original`.
    pub fn prepare(
        root: &'a Path,
        change: &'a FileChange,
        original: Option<&Metadata>,
        created_folders: &mut Vec<PathBuf>,
    ) -> io::Result<Self> {
        let draft = match change.removes {
            true => write_protection_error(root, &change.file).map_or(Ok(None), Err)?,
            false => empty_draft(root, change, created_folders)?,
        };
        Ok(Self {
            root,
            change,
            draft: draft
                .map(|draft| write_draft(draft, &change.after, original))
                .transpose()?,
            has_begun_in_place_write: false,
        })
    }

    /// Prepares to overwrite a file that a failed in-place write has left with arbitrary text.
    pub fn over_half_written(root: &'a Path, change: &'a FileChange) -> Self {
        Self {
            root,
            change,
            draft: None,
            has_begun_in_place_write: true,
        }
    }

    /// Applies the change, retrying while another program has the file locked.
    pub fn finish(&mut self) -> io::Result<()> {
        system::retry_write_while_locked(|| self.attempt())
    }

    /// Tries once to apply the change: by moving the draft into place, removing the file, or overwriting it.
    fn attempt(&mut self) -> io::Result<()> {
        // Check on every attempt, since the program that held the lock may have saved the file.
        if !self.has_begun_in_place_write {
            check_unchanged(self.root, self.change)?;
        }
        let file = root::absolute(self.root, &self.change.file);
        match self.draft.take() {
            Some(draft) => self.move_into_place(draft),
            None if self.change.removes => fs::remove_file(&file),
            None => self.overwrite(&file),
        }
    }

    /// Renames the draft to the file's name. If that fails, the draft is kept for the next attempt.
    fn move_into_place(&mut self, draft: TempPath) -> io::Result<()> {
        let destination = draft.with_file_name(path::name(&self.change.file));
        let moved = match self.change.before {
            None => draft.persist_noclobber(destination),
            Some(_) => draft.persist(destination),
        };
        moved.map_err(|failure| {
            self.draft = Some(failure.path);
            failure.error
        })
    }

    /// Writes the file in place. It is truncated last, so that the old text keeps its space if the disk fills up.
    fn overwrite(&mut self, path: &Path) -> io::Result<()> {
        let text = &self.change.after;
        let mut file = system::open_regular(path, fs::File::options().write(true))?;
        // The journal saves the old text, so that a later run can restore it if this one is killed. When rolling back
        // a failed write, keep that write's journal entry, which has the text to restore.
        if !self.has_begun_in_place_write {
            journal::begin(path, self.change.before.as_deref().unwrap_or_default(), text)?;
        }
        let write_result = file.write_all(text.as_bytes());
        // A lock on Windows may allow opening the file, but reject the first byte.
        let is_untouched = write_result.is_err() && file.stream_position().is_ok_and(|position| position == 0);
        self.has_begun_in_place_write |= !is_untouched;
        write_result?;
        file.set_len(text.len() as u64)?;
        file.sync_all()?;
        // A leftover entry is harmless, since the file is complete.
        let _ = journal::end();
        Ok(())
    }
}

/// Returns the reason that the file must not be changed, if any.
///
/// Replacing a read-only file would succeed, but would override its owner's choice.
pub fn write_protection_error(root: &Path, file: &RealPath) -> Option<io::Error> {
    let path = root::absolute(root, file);
    let is_read_only = fs::symlink_metadata(&path).ok()?.permissions().readonly();
    let is_denied = || {
        let opened = fs::File::options().write(true).open(&path);
        opened.is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
    };
    if is_read_only || is_denied() {
        return Some(io::Error::other("it is read-only, so make it writable first"));
    }
    is_link_as_text(root, file).then(|| io::Error::other(format!("it is {LINK_AS_TEXT}")))
}

/// Whether `file` is a symlink that git checked out as text. Git would record any new text as the link's target.
fn is_link_as_text(root: &Path, file: &str) -> bool {
    let is_one_line = read_small_text(&root::absolute(root, file)).is_some_and(|text| !text.contains('\n'));
    let is_link = || {
        GitIndex::read(root, GitIndexSubset::Links)
            .files()
            .is_some_and(|links| links.has(file))
    };
    is_one_line && is_link()
}

/// Fails unless the file still has the text `change.before`, or is still missing if that is `None`.
pub fn check_unchanged(root: &Path, change: &FileChange) -> io::Result<()> {
    let file = root::absolute(root, &change.file);
    let is_unchanged = match &change.before {
        None => match fs::symlink_metadata(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => true,
            found => found.map(|_| false)?,
        },
        Some(text) => {
            matches!(read_regular(&file, text.len() as u64)?, Contents::Bytes(now) if now == text.as_bytes())
        }
    };
    if is_unchanged {
        Ok(())
    } else {
        Err(io::Error::other("it changed while whichrules was running"))
    }
}

/// Creates an empty draft beside the file. Returns `None` if the file must be written in place.
fn empty_draft(
    root: &Path,
    change: &FileChange,
    created_folders: &mut Vec<PathBuf>,
) -> io::Result<Option<NamedTempFile>> {
    let file = root::absolute(root, &change.file);
    let folder = file.parent().unwrap_or(root);
    if !root::with_folder_links_resolved(folder).starts_with(root) {
        return Err(io::Error::other("its path goes through a link that leaves the project"));
    }
    let builder = drafts::builder();
    if change.before.is_none() {
        if let Some(link) = path::folders_from_root(&change.file).find(|ancestor| is_link_as_text(root, ancestor)) {
            return Err(io::Error::other(format!("{} is {LINK_AS_TEXT}", code(link))));
        }
        let mut paths = path::folders_from_root(&change.file).skip(1);
        if let Some(name) = paths.find_map(|entry_path| conflicting_name_on_disk(&root::absolute(root, entry_path))) {
            let cause = format!(
                "this file system treats {} as the same name, so rename that first",
                code(&name)
            );
            return Err(io::Error::other(cause));
        }
        create_folders(folder, created_folders)?;
        // Create the draft like any new file, so that it gets the default mode.
        builder
            .make_in(system::verbatim_path(folder), |path| {
                system::create_new(path, change.is_executable)
            })
            .map(Some)
    } else {
        write_protection_error(root, &change.file).map_or(Ok(()), Err)?;
        // Replacing the file would separate it from its other hard links.
        if system::id_and_link_count(&file)?.hard_link_count > 1 {
            return Ok(None);
        }
        match builder.tempfile_in(system::verbatim_path(folder)) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(None),
            draft => draft.map(Some),
        }
    }
}

/// Writes `text` to the draft, gives the draft the owner and mode of `original`, and flushes it to disk.
fn write_draft(mut draft: NamedTempFile, text: &str, original: Option<&Metadata>) -> io::Result<TempPath> {
    if let Some(original) = original {
        system::keep_owner(draft.as_file(), original);
        draft.as_file().set_permissions(original.permissions())?;
    }
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path())
}

/// Creates `folder` and its missing ancestors, and appends each new folder to `created`.
fn create_folders(folder: &Path, created: &mut Vec<PathBuf>) -> io::Result<()> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        created.push(folder.to_owned());
    }
    Ok(())
}

/// Returns the name on disk of `entry_path`, if it differs in letter case, as it can on a case-insensitive disk.
fn conflicting_name_on_disk(entry_path: &Path) -> Option<String> {
    fs::symlink_metadata(entry_path).ok()?;
    let given_name = entry_path.file_name()?.to_str()?;
    let entries = fs::read_dir(entry_path.parent()?).ok()?.flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut similar_names: Vec<String> = names
        .filter(|name| path::equal_ignoring_case_and_normalisation(name, given_name))
        .collect();
    let is_given_name = |name: &String| path::to_composed_unicode(name) == path::to_composed_unicode(given_name);
    if similar_names.iter().any(is_given_name) {
        None
    } else {
        similar_names.pop()
    }
}

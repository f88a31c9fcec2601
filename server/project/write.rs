//! The one writer. It writes all of a plan or none of it, and never over a file that changed meanwhile.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::read::Contents;
use super::working_tree::{read_regular, read_small_text};
use super::{GitIndex, Selection, drafts, root, spelling, system, undo};
use crate::model::words::code;
use crate::model::{FileChange, RealPath};
use crate::syntax::path;

const LINK_AS_TEXT: &str = "a link that git checked out as text";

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
    if is_read_only || is_denied() {
        return Some(io::Error::other("it is read-only, so make it writable first"));
    }
    is_link_as_text(root, file).then(|| io::Error::other(format!("it is {LINK_AS_TEXT}")))
}

/// Git would record any new text in it as the link's target.
fn is_link_as_text(root: &Path, file: &str) -> bool {
    let is_one_line = read_small_text(&root::absolute(root, file)).is_some_and(|text| !text.contains('\n'));
    let is_link = || {
        GitIndex::read(root, Selection::Links)
            .files()
            .is_some_and(|links| links.has(file))
    };
    is_one_line && is_link()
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
    let places: BTreeSet<&str> = changes.iter().map(|change| path::parent(&change.file)).collect();
    let _writing = drafts::begin(places.into_iter().map(|folder| root::absolute(root, folder)));
    let mut drafts = Vec::new();
    for change in changes {
        let draft = match change.removes {
            true => protection(root, &change.file).map_or(Ok(None), Err),
            false => draft(root, change, folders),
        };
        drafts.push(draft.map_err(|cause| failure(change, cause))?);
        tracing::debug!(file = change.file.as_str(), "drafted");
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
        let mut placing = Placing { draft, is_begun: false };
        if let Err(cause) = system::waiting_to_write(|| placing.attempt(root, change)) {
            return Err(WriteError {
                not_restored: undo::take_back(root, &changes[..number], placing.is_begun.then_some(change)),
                ..failure(change, cause)
            });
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
    let builder = drafts::builder();
    let mut draft = if change.before.is_none() {
        if let Some(link) = path::lineage(&change.file).find(|outer| is_link_as_text(root, outer)) {
            return Err(io::Error::other(format!("{} is {LINK_AS_TEXT}", code(link))));
        }
        let mut places = path::lineage(&change.file).skip(1);
        if let Some(name) = places.find_map(|place| other_spelling(&root::absolute(root, place))) {
            let cause = format!(
                "this disk takes {} for the same name, so rename that first",
                code(&name)
            );
            return Err(io::Error::other(cause));
        }
        create_folders(folder, created_folders)?;
        // Opened as any new file is, so that it gets the usual mode.
        builder.make_in(system::unlimited(folder), |path| fs::File::create_new(path))?
    } else {
        protection(root, &change.file).map_or(Ok(()), Err)?;
        // A new file under one name would part it from its other hard links.
        if system::facts(&file)?.names > 1 {
            return Ok(None);
        }
        let draft = match builder.tempfile_in(system::unlimited(folder)) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(None),
            draft => draft?,
        };
        let original = fs::symlink_metadata(&file)?;
        system::keep_owner(draft.as_file(), &original);
        draft.as_file().set_permissions(original.permissions())?;
        draft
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

fn check_unchanged(root: &Path, change: &FileChange) -> io::Result<()> {
    check_holds(root, &change.file, change.before.as_deref())
}

/// Without a text, the file must be absent.
pub(super) fn check_holds(root: &Path, file: &RealPath, text: Option<&str>) -> io::Result<()> {
    let file = root::absolute(root, file);
    let is_unchanged = match text {
        None => fs::symlink_metadata(&file).is_err(),
        Some(text) => {
            matches!(read_regular(&file, text.len() as u64)?, Contents::Bytes(now) if now == text.as_bytes())
        }
    };
    if is_unchanged {
        Ok(())
    } else {
        Err(io::Error::other("it changed meanwhile"))
    }
}

/// The name under which a disk that ignores letter case has what it finds at `place`, if that is another.
fn other_spelling(place: &Path) -> Option<String> {
    fs::symlink_metadata(place).ok()?;
    let own = place.file_name()?.to_str()?;
    let entries = fs::read_dir(place.parent()?).ok()?.flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut alike: Vec<String> = names.filter(|name| spelling::is_lookalike(name, own)).collect();
    let is_own = |name: &String| path::composed(name) == path::composed(own);
    if alike.iter().any(is_own) { None } else { alike.pop() }
}

/// One file's last step, which is tried again while another program holds the file.
struct Placing {
    draft: Option<TempPath>,
    /// Only a write in place can fail halfway.
    is_begun: bool,
}

impl Placing {
    fn attempt(&mut self, root: &Path, change: &FileChange) -> io::Result<()> {
        // Whoever held it may have been saving it.
        if !self.is_begun {
            check_unchanged(root, change)?;
        }
        let file = root::absolute(root, &change.file);
        let Some(draft) = self.draft.take() else {
            if change.removes {
                return fs::remove_file(&file);
            }
            let opened = open_to_write(&file)?;
            self.is_begun = true;
            return overwrite(opened, &change.after);
        };
        let beside_draft = draft.with_file_name(path::name(&change.file));
        let moved = match change.before {
            None => draft.persist_noclobber(beside_draft),
            Some(_) => draft.persist(beside_draft),
        };
        moved.map_err(|failure| {
            self.draft = Some(failure.path);
            failure.error
        })
    }
}

pub(super) fn open_to_write(file: &Path) -> io::Result<fs::File> {
    system::open_regular(file, fs::File::options().write(true))
}

/// The file is cut only afterwards, so that the old text still has its room if the new one finds none.
pub(super) fn overwrite(mut file: fs::File, text: &str) -> io::Result<()> {
    file.write_all(text.as_bytes())?;
    file.set_len(text.len() as u64)?;
    file.sync_all()
}

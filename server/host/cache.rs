//! Manages the user's private cache folder. Anything in it may be deleted at any time.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How long after its last write `prune` keeps a file.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Returns a cache subfolder that only this user can enter, creating it if needed. Falls back to the temporary folder
/// if the cache is not writable.
pub fn private_folder(name: &str) -> io::Result<PathBuf> {
    let xdg_cache = std::env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .filter(|folder| folder.is_absolute());
    let cache = xdg_cache
        .or_else(dirs::cache_dir)
        .ok_or_else(|| io::Error::other("no cache folder is known"));
    cache
        .and_then(|cache| create_private_subfolder(&cache.join("whichrules"), name))
        .or_else(|error| {
            let user = std::env::var("USER")
                .unwrap_or_default()
                .replace(|c: char| !c.is_alphanumeric(), "");
            create_private_subfolder(&std::env::temp_dir().join(format!("whichrules-{user}")), name).map_err(|_| error)
        })
}

/// Opens a cache file for reading and writing. A missing file is created, readable only by this user.
pub fn open_private(file: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).open(file)
}

/// Writes a cache file atomically, and returns its path.
pub fn replace(folder: &Path, name: &str, text: &str) -> io::Result<PathBuf> {
    let mut temporary_file = tempfile::NamedTempFile::new_in(folder)?;
    temporary_file.write_all(text.as_bytes())?;
    let file = folder.join(name);
    temporary_file.persist(&file)?;
    Ok(file)
}

/// Creates the folder `name` in `cache_root`, accessible only to this user. Fails if another user owns `cache_root`.
fn create_private_subfolder(cache_root: &Path, name: &str) -> io::Result<PathBuf> {
    let folder = cache_root.join(name);
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder)?;
    // Creating a file proves that the folder is writable, and reveals the current user's ID.
    let probe = tempfile::tempfile_in(&folder)?.metadata()?;
    if has_same_owner(&fs::symlink_metadata(cache_root)?, &probe) {
        Ok(folder)
    } else {
        Err(io::Error::other("the cache folder belongs to another user"))
    }
}

#[cfg(unix)]
fn has_same_owner(folder: &fs::Metadata, file: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    folder.uid() == file.uid()
}

#[cfg(not(unix))]
fn has_same_owner(_: &fs::Metadata, _: &fs::Metadata) -> bool {
    true
}

/// Deletes the files that have not been written for a month.
pub fn prune(folder: &Path) {
    let is_old = |entry: &fs::DirEntry| {
        entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|modified| modified.elapsed().is_ok_and(|age| age > MAX_AGE))
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(is_old) {
        // Another process may have deleted the file first.
        let _ = fs::remove_file(entry.path());
    }
}

//! File operations that differ between Linux, macOS and Windows.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::db::snapshot::FileId;

/// A file's identity and hard link count.
pub struct FileFacts {
    pub id: FileId,
    /// The number of hard links to the file.
    pub hard_link_count: u64,
}

/// Whether file names are normalized to composed Unicode.
///
/// macOS finds a file however the accents in its name are encoded, and its git records them composed.
pub const NORMALIZES_NAMES_TO_NFC: bool = cfg!(target_os = "macos");

/// Returns the identity and hard link count of the file or folder at `path`.
#[cfg(unix)]
pub fn id_and_link_count(path: &Path) -> io::Result<FileFacts> {
    use std::os::unix::fs::MetadataExt;
    let metadata = fs::symlink_metadata(path)?;
    Ok(FileFacts {
        id: (metadata.dev(), metadata.ino()),
        hard_link_count: metadata.nlink(),
    })
}

/// Returns the top folder of the git checkout that contains `folder`.
pub fn checkout_containing(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists())
}

/// Returns the identity and hard link count of the file or folder at `path`.
#[cfg(windows)]
pub fn id_and_link_count(path: &Path) -> io::Result<FileFacts> {
    use std::os::windows::fs::OpenOptionsExt;
    /// The flag that allows opening a folder.
    const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
    // Requesting no access rights avoids conflicts with other programs' locks.
    let file = File::options()
        .access_mode(0)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)?;
    let information = winapi_util::file::information(&file)?;
    Ok(FileFacts {
        id: (information.volume_serial_number(), information.file_index()),
        hard_link_count: information.number_of_links(),
    })
}

/// Opens a file, on Unix without following a symlink or blocking on a FIFO.
///
/// A symlink or FIFO may have replaced the file since its folder was listed.
pub fn open_regular(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    options.open(path)
}

/// Whether a file is executable.
#[cfg(unix)]
pub fn is_executable(path: &Path) -> Option<bool> {
    use std::os::unix::fs::MetadataExt;
    Some(fs::metadata(path).ok()?.mode() & 0o100 != 0)
}

/// Returns `None`, because on Windows only git records whether a file is executable.
#[cfg(windows)]
pub fn is_executable(_path: &Path) -> Option<bool> {
    None
}

/// Creates a file that does not exist yet, with the mode that git would give it.
pub fn create_new(path: &Path, is_executable: bool) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_executable { 0o777 } else { 0o666 });
    #[cfg(windows)]
    let _ = is_executable;
    options.write(true).create_new(true).open(path)
}

/// Gives `file` the owner of `original`. Under `sudo`, the owner would otherwise change.
pub fn keep_owner(file: &File, original: &fs::Metadata) {
    // Errors are ignored: users other than root may lack the permission, and rarely need it.
    #[cfg(unix)]
    let _ = {
        use std::os::unix::fs::MetadataExt;
        std::os::unix::fs::fchown(file, Some(original.uid()), Some(original.gid()))
    };
    #[cfg(windows)]
    let _ = (file, original);
}

/// Resolves every symlink in `path`, and returns it in the form that editors and git use.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = fs::canonicalize(path)?;
    let unprefixed = real
        .to_str()
        .filter(|_| cfg!(windows))
        .and_then(without_verbatim_prefix);
    Ok(unprefixed.map_or(real, PathBuf::from))
}

/// Strips the Windows `\\?\` prefix. The standard library adds it back when a path is too long to work without it.
fn without_verbatim_prefix(verbatim: &str) -> Option<String> {
    let rest = verbatim.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => crate::syntax::path::has_drive(rest).then(|| rest.to_owned()),
    }
}

/// Returns a folder's path with the `\\?\` prefix on Windows, which lifts the limit on path length. This is for
/// libraries that pass a path directly to Windows. On other systems the path is unchanged.
pub fn verbatim_path(folder: &Path) -> PathBuf {
    let verbatim = folder.to_str().filter(|_| cfg!(windows)).map(with_verbatim_prefix);
    verbatim.map_or_else(|| folder.to_owned(), PathBuf::from)
}

fn with_verbatim_prefix(path: &str) -> String {
    match path.strip_prefix(r"\\") {
        Some(rest) if rest.starts_with(r"?\") => path.to_owned(),
        Some(share) => format!(r"\\?\UNC\{share}"),
        None => format!(r"\\?\{path}"),
    }
}

/// Whether another program has locked the file, as editors, indexers and virus scanners do on Windows.
fn is_locked(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows) && matches!(error.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION))
}

/// Retries a read for about 100 ms while the file is locked. Most locks are brief, and the server must not stall.
pub fn retry_read_while_locked<T>(attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    retrying(&[2, 8, 30, 60], is_locked, attempt)
}

/// Retries a write for about a second while the file is locked.
///
/// When replacing or deleting a file, Windows may also report a lock as denied permission.
pub fn retry_write_while_locked<T>(attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    use io::ErrorKind::{PermissionDenied, ResourceBusy};
    let is_temporary = |error: &io::Error| {
        is_locked(error) || cfg!(windows) && matches!(error.kind(), PermissionDenied | ResourceBusy)
    };
    retrying(&[2, 8, 30, 60, 100, 200, 600], is_temporary, attempt)
}

/// Calls `attempt`, and retries after each of the pauses while it fails with an error that `is_temporary` accepts. If
/// such an error persists, it is reported as `ResourceBusy`.
fn retrying<T>(
    pauses_ms: &[u64],
    is_temporary: fn(&io::Error) -> bool,
    mut attempt: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    for milliseconds in pauses_ms {
        match attempt() {
            Err(error) if is_temporary(&error) => std::thread::sleep(Duration::from_millis(*milliseconds)),
            outcome => return outcome,
        }
    }
    attempt().map_err(|error| match is_temporary(&error) {
        true => io::Error::new(io::ErrorKind::ResourceBusy, "another program has it open"),
        false => error,
    })
}

#[cfg(test)]
mod tests {
    use super::{with_verbatim_prefix, without_verbatim_prefix};

    #[test]
    fn stripping_and_adding_the_verbatim_prefix_round_trips() {
        for verbatim in [r"\\?\C:\app", r"\\?\UNC\server\share", r"\\?\Volume{1}\app"] {
            assert_eq!(
                with_verbatim_prefix(&without_verbatim_prefix(verbatim).unwrap_or(verbatim.into())),
                verbatim
            );
        }
    }

    #[test]
    fn drives_and_shares_lose_their_prefix() {
        assert_eq!(
            [r"\\?\C:\app", r"\\?\UNC\wsl.localhost\Ubuntu", r"\\?\Volume{1}\app"].map(without_verbatim_prefix),
            [Some(r"C:\app".into()), Some(r"\\wsl.localhost\Ubuntu".into()), None]
        );
    }
}

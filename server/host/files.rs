//! Reads regular files, within a size limit.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::{IoStats, system};
use crate::db::file_text::Contents;

/// Reads a small text file, such as a settings file. Returns `None` if it is unreadable, is not a regular file, or is
/// larger than 1 MiB.
pub fn read_small_text(path: &Path) -> Option<String> {
    if !fs::symlink_metadata(path).ok()?.is_file() {
        return None;
    }
    match read_regular(path, 1 << 20).ok()? {
        Contents::Bytes(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        Contents::TooLarge(_) => None,
    }
}

/// Reads a regular file of at most `limit` bytes, retrying briefly while another program has it locked.
pub fn read_regular(path: &Path, limit: u64) -> io::Result<Contents> {
    IoStats::count_file();
    system::retry_read_while_locked(|| read_once(path, limit))
}

/// Reads a regular file of at most `limit` bytes, without retrying.
pub fn read_once(path: &Path, limit: u64) -> io::Result<Contents> {
    let file = system::open_regular(path, File::options().read(true))?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    if metadata.len() > limit {
        return Ok(Contents::TooLarge(metadata.len()));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(Contents::Bytes(bytes))
}

/// Returns when a file was last written.
pub fn modified_at(path: &Path) -> Option<jiff::Timestamp> {
    fs::metadata(path).ok()?.modified().ok()?.try_into().ok()
}

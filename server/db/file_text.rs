//! The result of reading a file: its text, or the reason why it has none.

use std::rc::Rc;

use crate::model::{Private, RealPath, Source};

/// The reason why a file has no text.
#[derive(Clone, Debug, PartialEq)]
pub enum ReadError {
    Missing,
    /// A symlink points outside the project root. `link` is the file's path, or that of an ancestor folder.
    LinkOutside {
        link: String,
    },
    /// A symlink's target is missing, or the link is part of a loop. `link` is as in `LinkOutside`.
    BrokenLink {
        link: String,
    },
    /// The path is not a regular file. The string says what it is instead.
    NotAFile(&'static str),
    /// The file's name is not UTF-8.
    NonUtf8Name,
    /// Permission was denied, or another I/O error occurred. The string describes the error.
    Denied(String),
    /// Another program has locked the file.
    Locked,
    NotUtf8 {
        /// The file's encoding, if it is recognisable.
        encoding: Option<&'static str>,
        /// The text with `_` for each invalid byte, which preserves offsets. UTF-16 and UTF-32 keep only ASCII.
        legible: Rc<str>,
        /// The file's size.
        bytes: u64,
    },
    /// The file exceeds the caller's size limit. The number is the file's size in bytes.
    TooLarge(u64),
    /// The file is private (not in git), and the view was told by `View::refusing_private_files` not to read such files.
    WithheldAsPrivate(Private),
}

/// A file's text, or the reason why it has none.
pub type ReadResult = Result<Rc<Source>, ReadError>;

/// A file's contents before decoding.
pub enum Contents {
    Bytes(Vec<u8>),
    /// The size in bytes of a file that was not read because it exceeds the size limit.
    TooLarge(u64),
}

/// Decodes the contents of the file at `real_path` as UTF-8, rejecting more than `limit` bytes.
pub fn decode(real_path: &str, contents: std::io::Result<Contents>, limit: u64) -> ReadResult {
    let bytes = match contents {
        Ok(Contents::Bytes(bytes)) if bytes.len() as u64 > limit => {
            return Err(ReadError::TooLarge(bytes.len() as u64));
        }
        Ok(Contents::Bytes(bytes)) => bytes,
        Ok(Contents::TooLarge(size)) => return Err(ReadError::TooLarge(size)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Err(ReadError::Missing),
        Err(error) if error.kind() == std::io::ErrorKind::ResourceBusy => return Err(ReadError::Locked),
        Err(error) => return Err(ReadError::Denied(error.kind().to_string())),
    };
    if let Some(encoding) = wide_encoding(&bytes) {
        return Err(not_utf8(Some(encoding), &bytes));
    }
    let text = String::from_utf8(bytes).map_err(|error| not_utf8(None, error.as_bytes()))?;
    Ok(Rc::new(Source {
        real: RealPath::from_already_resolved(real_path),
        text,
    }))
}

/// Builds a [`ReadError::NotUtf8`] with as much of `bytes` as can be decoded.
pub fn not_utf8(encoding: Option<&'static str>, bytes: &[u8]) -> ReadError {
    let mut legible = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        legible.push_str(chunk.valid());
        legible.extend(chunk.invalid().iter().filter(|_| encoding.is_none()).map(|_| '_'));
    }
    if encoding.is_some() {
        legible.retain(|character| character != '\0' && character.is_ascii());
    }
    ReadError::NotUtf8 {
        encoding,
        legible: legible.into(),
        bytes: bytes.len() as u64,
    }
}

/// Detects UTF-16 and UTF-32. Without a byte-order mark, UTF-16 would pass for UTF-8 full of zero bytes.
pub fn wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some("UTF-32"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0xff, 0, 1..=0xff, 0, ..] | [0, 1..=0xff, 0, 1..=0xff, ..] => {
            Some("UTF-16")
        }
        _ => None,
    }
}

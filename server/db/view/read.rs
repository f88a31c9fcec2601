//! Reads files as text, or says why not.

use std::rc::Rc;

use super::queries::query_id;
use crate::db::{EntryKind, Part, View};
use crate::model::{Private, RealPath, Source};
use crate::syntax::limits;

/// Files up to this size are read at first sight. A larger one is read only for a tool that takes it.
const ORDINARY_BYTES: u64 = 256 * 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Missing,
    /// `link` is the path itself, or a folder on the way.
    LinkOutside {
        link: String,
    },
    BrokenLink {
        link: String,
    },
    /// Holds what it is instead.
    NotAFile(&'static str),
    Misnamed,
    Denied(String),
    /// By another program.
    Locked,
    NotUtf8 {
        /// Where that is plain.
        encoding: Option<&'static str>,
        /// With `_` for each byte that is no UTF-8, so that offsets hold. Of a wide encoding, only the ASCII.
        legible: Rc<str>,
        bytes: u64,
    },
    TooLarge(u64),
    /// Only a guarded view says this.
    Withheld(Private),
}

pub type Reading = Result<Rc<Source>, Fault>;

pub enum Contents {
    Bytes(Vec<u8>),
    /// The size of a file that was not read.
    TooLarge(u64),
}

impl View {
    /// The text at `path`. A file above `limit` is judged by its size.
    pub fn read(&self, path: &str, limit: u64) -> Reading {
        let end = self.locate(path)?;
        match end.kind {
            EntryKind::File => {}
            EntryKind::Folder => return Err(Fault::NotAFile("a folder")),
            EntryKind::Misnamed | EntryKind::MisnamedFolder => return Err(Fault::Misnamed),
            EntryKind::Special | EntryKind::Link => return Err(Fault::NotAFile("a FIFO, socket or device")),
        }
        if let Some(why) = self.withholds(path) {
            return Err(Fault::Withheld(why));
        }
        let reading = match &*self.memo(&end.real, ordinary_text) {
            Err(Fault::TooLarge(size)) if *size <= limit => Reading::clone(&self.memo(&end.real, large_text)),
            reading => reading.clone(),
        };
        match size_of(&reading) {
            size if size > limit => Err(Fault::TooLarge(size)),
            _ => reading,
        }
    }

    /// Reads many files at once, ahead of their use. Any that lies behind a link is left for later.
    pub fn expect_files<'a>(&self, files: impl IntoIterator<Item = &'a str>) {
        let is_unread = |file: &&str| {
            !self.knows(file, ordinary_text) && self.is_plainly(file, EntryKind::File) && !self.has_buffer(file)
        };
        self.untracked(|| {
            let unread = files.into_iter().filter(is_unread);
            let files: Vec<&str> = unread.filter(|file| self.withholds(file).is_none()).collect();
            for (file, reading) in files.iter().zip(self.snapshot.read_many(&files, ORDINARY_BYTES)) {
                self.get(self.slot_of(ordinary_text, file), Part::WHOLE, || reading);
            }
        });
    }

    /// At least the file's size, and less than a kilobyte more. Most keystrokes leave it as it is, so what shows by it
    /// that a limit is far off is seldom redone.
    pub fn rough_size(&self, path: &str) -> u64 {
        *self.memo_steady(path, rough_size)
    }

    /// Has whatever is being computed redone when this file changes. A large file is not read for that.
    pub fn depend_on_text(&self, path: &str) {
        let _ = self.read(path, ORDINARY_BYTES);
    }

    /// The text at `path`, if it can be had.
    pub fn text(&self, path: &str) -> Option<Rc<Source>> {
        self.read(path, limits::DOCUMENT_BYTES).ok()
    }

    /// Whether the file's text passes a test, as far as it can be made out in any encoding. It tells whose file it is.
    pub fn looks_like(&self, path: &str, test: impl Fn(&str) -> bool) -> bool {
        self.look_at(path, test).unwrap_or(false)
    }

    /// `None` where nothing of the file can be made out.
    pub fn look_at<T>(&self, path: &str, look: impl Fn(&str) -> T) -> Option<T> {
        match self.read(path, limits::DOCUMENT_BYTES) {
            Ok(source) => Some(look(&source.text)),
            Err(Fault::NotUtf8 { legible, .. }) => Some(look(&legible)),
            Err(_) => None,
        }
    }

    pub(super) fn forget_contents(&self, real: &str) {
        self.memo.forget(query_id(ordinary_text), real);
        self.memo.forget(query_id(large_text), real);
    }

    /// Forgets a file's contents only if they differ, which they seldom do when an editor opens or closes it.
    pub(super) fn reread(&self, real: &str) {
        let known = self.peek(query_id(ordinary_text), real);
        let known = known.as_ref().and_then(|value| value.downcast_ref::<Reading>());
        let is_file = || self.kind(real) == Some(EntryKind::File);
        if !known.is_some_and(|known| known.is_ok() && is_file() && *known == ordinary_text(self, real)) {
            self.forget_contents(real);
        }
    }
}

fn ordinary_text(view: &View, real: &str) -> Reading {
    load(view, real, ORDINARY_BYTES)
}

fn large_text(view: &View, real: &str) -> Reading {
    load(view, real, limits::DOCUMENT_BYTES)
}

fn rough_size(view: &View, path: &str) -> u64 {
    size_of(&view.read(path, ORDINARY_BYTES)).next_multiple_of(1024)
}

fn size_of(reading: &Reading) -> u64 {
    match reading {
        Ok(source) => source.text.len() as u64,
        Err(Fault::TooLarge(bytes) | Fault::NotUtf8 { bytes, .. }) => *bytes,
        Err(_) => 0,
    }
}

fn load(view: &View, real: &str, limit: u64) -> Reading {
    match view.buffers.borrow().get(real) {
        Some(rope) if rope.len_bytes() as u64 > limit => Err(Fault::TooLarge(rope.len_bytes() as u64)),
        Some(rope) => Ok(Rc::new(Source {
            real: RealPath::resolved(real),
            text: rope.into(),
        })),
        None => view.snapshot.read(real, limit),
    }
}

pub fn decode(real: &str, contents: std::io::Result<Contents>, limit: u64) -> Reading {
    let bytes = match contents {
        Ok(Contents::Bytes(bytes)) if bytes.len() as u64 > limit => return Err(Fault::TooLarge(bytes.len() as u64)),
        Ok(Contents::Bytes(bytes)) => bytes,
        Ok(Contents::TooLarge(size)) => return Err(Fault::TooLarge(size)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Err(Fault::Missing),
        Err(error) if error.kind() == std::io::ErrorKind::ResourceBusy => return Err(Fault::Locked),
        Err(error) => return Err(Fault::Denied(error.kind().to_string())),
    };
    if let Some(encoding) = wide_encoding(&bytes) {
        return Err(not_utf8(Some(encoding), &bytes));
    }
    let text = String::from_utf8(bytes).map_err(|error| not_utf8(None, error.as_bytes()))?;
    Ok(Rc::new(Source {
        real: RealPath::resolved(real),
        text,
    }))
}

fn not_utf8(encoding: Option<&'static str>, bytes: &[u8]) -> Fault {
    let mut legible = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        legible.push_str(chunk.valid());
        legible.extend(chunk.invalid().iter().filter(|_| encoding.is_none()).map(|_| '_'));
    }
    if encoding.is_some() {
        legible.retain(|character| character != '\0' && character.is_ascii());
    }
    Fault::NotUtf8 {
        encoding,
        legible: legible.into(),
        bytes: bytes.len() as u64,
    }
}

/// Without a byte-order mark, UTF-16 passes for UTF-8 full of zero bytes.
fn wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some("UTF-32"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0xff, 0, 1..=0xff, 0, ..] | [0, 1..=0xff, 0, 1..=0xff, ..] => {
            Some("UTF-16")
        }
        _ => None,
    }
}

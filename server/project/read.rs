//! Reads files as text, or says why not.

use std::rc::Rc;

use super::disk::Contents;
use super::view::table;
use super::{Kind, View};
use crate::model::Source;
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
    NotUtf8 {
        /// Where that is plain.
        encoding: Option<&'static str>,
        /// The ASCII characters of its start.
        legible: Rc<str>,
    },
    TooLarge(u64),
}

type Reading = Result<Rc<Source>, Fault>;

impl View {
    /// The text at `path`. A file above `limit` is judged by its size, unread.
    pub fn read(&self, path: &str, limit: u64) -> Reading {
        let place = self.locate(path)?;
        match place.kind {
            Kind::File => {}
            Kind::Folder => return Err(Fault::NotAFile("a folder")),
            Kind::Misnamed | Kind::MisnamedFolder => return Err(Fault::Misnamed),
            Kind::Special | Kind::Link => return Err(Fault::NotAFile("a FIFO, socket or device")),
        }
        match &*self.memo(&place.real, ordinary) {
            Err(Fault::TooLarge(size)) if *size <= limit => Reading::clone(&self.memo(&place.real, large)),
            reading => reading.clone(),
        }
    }

    /// The text at `path`, if it can be had.
    pub fn text(&self, path: &str) -> Option<Rc<Source>> {
        self.read(path, limits::DOCUMENT_BYTES).ok()
    }

    /// Whether the file's text passes a test, as far as it can be made out in any encoding. It tells whose file it is.
    pub fn looks_like(&self, path: &str, test: impl Fn(&str) -> bool) -> bool {
        match self.read(path, limits::DOCUMENT_BYTES) {
            Ok(source) => test(&source.text),
            Err(Fault::NotUtf8 { legible, .. }) => test(&legible),
            Err(_) => false,
        }
    }

    pub(super) fn forget_contents(&self, real: &str) {
        self.memo.forget(table(ordinary), real);
        self.memo.forget(table(large), real);
    }
}

fn ordinary(view: &View, real: &str) -> Reading {
    load(view, real, ORDINARY_BYTES)
}

fn large(view: &View, real: &str) -> Reading {
    load(view, real, limits::DOCUMENT_BYTES)
}

fn load(view: &View, real: &str, limit: u64) -> Reading {
    let text = match view.buffers.get(real) {
        Some(rope) if rope.len_bytes() as u64 > limit => return Err(Fault::TooLarge(rope.len_bytes() as u64)),
        Some(rope) => rope.into(),
        None => decode(view.disk.read(real, limit))?,
    };
    Ok(Rc::new(Source { real: real.to_owned(), text }))
}

fn decode(contents: std::io::Result<Contents>) -> Result<String, Fault> {
    match contents {
        Ok(Contents::Bytes(bytes)) => match wide_encoding(&bytes) {
            None => String::from_utf8(bytes).map_err(|error| not_utf8(None, error.as_bytes())),
            encoding => Err(not_utf8(encoding, &bytes)),
        },
        Ok(Contents::TooLarge(size)) => Err(Fault::TooLarge(size)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(Fault::Missing),
        Err(error) => Err(Fault::Denied(error.kind().to_string())),
    }
}

fn not_utf8(encoding: Option<&'static str>, bytes: &[u8]) -> Fault {
    let legible: String =
        bytes.iter().take(32 * 1024).filter(|byte| (1..0x80).contains(*byte)).map(|byte| char::from(*byte)).collect();
    Fault::NotUtf8 { encoding, legible: legible.into() }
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

//! Reads files as text, or reports why they cannot be read.

use std::rc::Rc;

use super::queries::query_id;
use crate::db::file_text::{ReadError, Reading};
use crate::db::{EntryKind, Part, View};
use crate::model::{RealPath, Source};
use crate::syntax::limits;

/// The size up to which a file is always read. A larger one is read only if the caller's limit allows it.
const ORDINARY_BYTES: u64 = 256 * 1024;

impl View {
    /// Reads the text at `path`. A file larger than `limit` gives only its size, as an error.
    pub fn read(&self, path: &str, limit: u64) -> Reading {
        let end = self.locate(path)?;
        match end.kind {
            EntryKind::File => {}
            EntryKind::Folder => return Err(ReadError::NotAFile("a folder")),
            EntryKind::Misnamed | EntryKind::MisnamedFolder => return Err(ReadError::Misnamed),
            EntryKind::Special | EntryKind::Link => return Err(ReadError::NotAFile("a FIFO, socket or device")),
        }
        if let Some(why) = self.withholds(path) {
            return Err(ReadError::Withheld(why));
        }
        let reading = match &*self.memo(&end.real, ordinary_text) {
            Err(ReadError::TooLarge(size)) if *size <= limit => Reading::clone(&self.memo(&end.real, large_text)),
            reading => reading.clone(),
        };
        match size_of(&reading) {
            size if size > limit => Err(ReadError::TooLarge(size)),
            _ => reading,
        }
    }

    /// Prefetches the text of many files at once. Files behind a link are skipped.
    pub fn prefetch_files<'a>(&self, files: impl IntoIterator<Item = &'a str>) {
        let is_unread = |file: &&str| {
            !self.is_memoised(file, ordinary_text)
                && self.is_known_real_entry(file, EntryKind::File)
                && !self.has_buffer(file)
        };
        self.untracked(|| {
            let unread = files.into_iter().filter(is_unread);
            let files: Vec<&str> = unread.filter(|file| self.withholds(file).is_none()).collect();
            for (file, reading) in files.iter().zip(self.snapshot.read_many(&files, ORDINARY_BYTES)) {
                self.get(self.slot_of(ordinary_text, file), Part::WHOLE, || reading);
            }
        });
    }

    /// Returns the file's size, rounded up to a whole KiB. Most keystrokes leave it unchanged, so a query that only
    /// checks that the file is well below a size limit is seldom recomputed.
    pub fn rough_size(&self, path: &str) -> u64 {
        *self.memo_steady(path, rough_size)
    }

    /// Makes the running query depend on this file's text, without reading the file if it is large.
    pub fn depend_on_text(&self, path: &str) {
        let _ = self.read(path, ORDINARY_BYTES);
    }

    /// Returns the text at `path`, if it can be read.
    pub fn text(&self, path: &str) -> Option<Rc<Source>> {
        self.read(path, limits::DOCUMENT_BYTES).ok()
    }

    /// Whether the file's text, or as much of it as can be decoded, passes `test`. See [`Self::look_at`].
    pub fn looks_like(&self, path: &str, test: impl Fn(&str) -> bool) -> bool {
        self.look_at(path, test).unwrap_or(false)
    }

    /// Applies `inspect` to as much of the file's text as can be decoded. Returns `None` if the file cannot be read.
    pub fn look_at<T>(&self, path: &str, inspect: impl Fn(&str) -> T) -> Option<T> {
        match self.read(path, limits::DOCUMENT_BYTES) {
            Ok(source) => Some(inspect(&source.text)),
            Err(ReadError::NotUtf8 { legible, .. }) => Some(inspect(&legible)),
            Err(_) => None,
        }
    }

    pub(super) fn forget_contents(&self, real: &str) {
        self.memo.forget(query_id(ordinary_text), real);
        self.memo.forget(query_id(large_text), real);
    }

    /// Invalidates a file's contents only if they differ, which they seldom do when an editor opens or closes it.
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
        Err(ReadError::TooLarge(bytes) | ReadError::NotUtf8 { bytes, .. }) => *bytes,
        Err(_) => 0,
    }
}

fn load(view: &View, real: &str, limit: u64) -> Reading {
    match view.buffers.borrow().get(real) {
        Some(rope) if rope.len_bytes() as u64 > limit => Err(ReadError::TooLarge(rope.len_bytes() as u64)),
        Some(rope) => Ok(Rc::new(Source {
            real: RealPath::resolved(real),
            text: rope.into(),
        })),
        None => view.snapshot.read(real, limit),
    }
}

//! Reads files as text, or reports why they cannot be read.

use std::rc::Rc;

use super::queries::query_id;
use crate::db::file_text::{ReadError, ReadResult};
use crate::db::{EntryKind, Part, View};
use crate::model::{RealPath, Source};
use crate::syntax::limits;

/// The size up to which a file is always read. A larger file is read only if the caller's limit allows it.
const SMALL_FILE_BYTES: u64 = 256 * 1024;

impl View {
    /// Reads the text at `path`. A file of more than `limit` bytes gives [`ReadError::TooLarge`].
    pub fn read(&self, path: &str, limit: u64) -> ReadResult {
        let resolved = self.resolve_links(path)?;
        match resolved.kind {
            EntryKind::File => {}
            EntryKind::Folder => return Err(ReadError::NotAFile("a folder")),
            EntryKind::NonUtf8NamedFile | EntryKind::NonUtf8NamedFolder => return Err(ReadError::NonUtf8Name),
            EntryKind::Special | EntryKind::Link => return Err(ReadError::NotAFile("a FIFO, socket or device")),
        }
        // A view whose output is for other people refuses to read private files.
        if let Some(private_reason) = self.reason_to_withhold(path) {
            return Err(ReadError::WithheldAsPrivate(private_reason));
        }
        let reading = match &*self.memo(&resolved.real, small_file_text) {
            Err(ReadError::TooLarge(size)) if *size <= limit => {
                ReadResult::clone(&self.memo(&resolved.real, large_file_text))
            }
            reading => reading.clone(),
        };
        match file_size(&reading) {
            size if size > limit => Err(ReadError::TooLarge(size)),
            _ => reading,
        }
    }

    /// Prefetches the text of many files at once. Files behind a link are skipped.
    pub fn prefetch_files<'a>(&self, files: impl IntoIterator<Item = &'a str>) {
        let is_unread = |file: &&str| {
            !self.is_memoised(file, small_file_text)
                && self.is_known_real_entry(file, EntryKind::File)
                && !self.has_buffer(file)
        };
        self.without_recording_dependencies(|| {
            let unread = files.into_iter().filter(is_unread);
            let files: Vec<&str> = unread.filter(|file| self.reason_to_withhold(file).is_none()).collect();
            for (file, reading) in files.iter().zip(self.snapshot.read_many(&files, SMALL_FILE_BYTES)) {
                self.get_or_compute(self.slot_of(small_file_text, file), Part::WHOLE, || reading);
            }
        });
    }

    /// Returns the file's size, rounded up to a whole KiB. Most keystrokes leave it unchanged, so a query that only
    /// checks that the file is well below a size limit is seldom recomputed.
    pub fn rough_size(&self, path: &str) -> u64 {
        *self.memo_with_equality_check(path, rough_size)
    }

    /// Makes the running query depend on this file's text, without reading the file if it is large.
    pub fn depend_on_text(&self, path: &str) {
        let _ = self.read(path, SMALL_FILE_BYTES);
    }

    /// Returns the text at `path`, if it can be read.
    pub fn text(&self, path: &str) -> Option<Rc<Source>> {
        self.read(path, limits::DOCUMENT_BYTES).ok()
    }

    /// Whether the file's text, or as much of it as can be decoded, passes `test`. See [`Self::inspect_text`].
    pub fn text_satisfies(&self, path: &str, test: impl Fn(&str) -> bool) -> bool {
        self.inspect_text(path, test).unwrap_or(false)
    }

    /// Applies `inspect` to as much of the file's text as can be decoded. Returns `None` if the file cannot be read.
    pub fn inspect_text<T>(&self, path: &str, inspect: impl Fn(&str) -> T) -> Option<T> {
        match self.read(path, limits::DOCUMENT_BYTES) {
            Ok(source) => Some(inspect(&source.text)),
            Err(ReadError::NotUtf8 { legible, .. }) => Some(inspect(&legible)),
            Err(_) => None,
        }
    }

    /// Invalidates the memoised text of a file.
    pub(super) fn forget_contents(&self, real_path: &str) {
        self.memo.forget(query_id(small_file_text), real_path);
        self.memo.forget(query_id(large_file_text), real_path);
    }

    /// Reads a file again, and invalidates its memoised text only if the text differs. Opening or closing a file in an
    /// editor seldom changes the text.
    pub(super) fn reread(&self, real_path: &str) {
        let memoised = self.memoised_value(query_id(small_file_text), real_path);
        let memoised = memoised.as_ref().and_then(|value| value.downcast_ref::<ReadResult>());
        let is_file = || self.kind(real_path) == Some(EntryKind::File);
        if !memoised
            .is_some_and(|memoised| memoised.is_ok() && is_file() && *memoised == small_file_text(self, real_path))
        {
            self.forget_contents(real_path);
        }
    }
}

/// The query that reads a file of at most `SMALL_FILE_BYTES`.
fn small_file_text(view: &View, real_path: &str) -> ReadResult {
    read_buffer_or_snapshot(view, real_path, SMALL_FILE_BYTES)
}

/// The query that reads a larger file, up to the size limit for any document.
fn large_file_text(view: &View, real_path: &str) -> ReadResult {
    read_buffer_or_snapshot(view, real_path, limits::DOCUMENT_BYTES)
}

fn rough_size(view: &View, path: &str) -> u64 {
    file_size(&view.read(path, SMALL_FILE_BYTES)).next_multiple_of(1024)
}

/// Returns the size in bytes of the file that was read, or 0 if the size is unknown.
fn file_size(reading: &ReadResult) -> u64 {
    match reading {
        Ok(source) => source.text.len() as u64,
        Err(ReadError::TooLarge(bytes) | ReadError::NotUtf8 { bytes, .. }) => *bytes,
        Err(_) => 0,
    }
}

fn read_buffer_or_snapshot(view: &View, real_path: &str, limit: u64) -> ReadResult {
    match view.buffers.borrow().get(real_path) {
        Some(rope) if rope.len_bytes() as u64 > limit => Err(ReadError::TooLarge(rope.len_bytes() as u64)),
        Some(rope) => Ok(Rc::new(Source {
            real: RealPath::from_already_resolved(real_path),
            text: rope.into(),
        })),
        None => view.snapshot.read(real_path, limit),
    }
}

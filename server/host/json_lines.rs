//! Reads a file of JSON lines one record at a time, in bounded memory.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::de::IgnoredAny;

use super::{IoStats, system};
use crate::syntax::limits;

/// An open file with one record on each line.
pub struct JsonLines {
    reader: Box<dyn BufRead>,
    bytes: Vec<u8>,
}

impl JsonLines {
    pub fn open(path: &Path) -> io::Result<Self> {
        IoStats::count_file();
        let file = system::open_regular(path, File::options().read(true))?;
        Ok(Self::new(BufReader::with_capacity(32 << 10, file)))
    }

    pub fn new(reader: impl BufRead + 'static) -> Self {
        Self {
            reader: Box::new(reader),
            bytes: Vec::new(),
        }
    }

    /// Returns the next line, or `None` at the end of the file. A line over the size limit is skipped. So is a last line
    /// that is not whole, because it is still being written.
    pub fn next_record(&mut self) -> io::Result<Option<Cow<'_, str>>> {
        loop {
            self.bytes.clear();
            let mut limited = (&mut self.reader).take(limits::TRANSCRIPT_RECORD_BYTES);
            let is_within_limit =
                (limited.read_until(b'\n', &mut self.bytes)? as u64) < limits::TRANSCRIPT_RECORD_BYTES;
            let has_line_end = self.bytes.ends_with(b"\n");
            if has_line_end || is_within_limit {
                let line = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
                let is_unfinished =
                    !has_line_end && serde_json::from_slice::<IgnoredAny>(line).is_err_and(|error| error.is_eof());
                return Ok((!is_unfinished).then(|| String::from_utf8_lossy(line)));
            }
            self.reader.skip_until(b'\n')?;
        }
    }
}

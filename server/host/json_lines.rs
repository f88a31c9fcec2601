//! Reads a file of JSON lines one record at a time, in bounded memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::{IoStats, system};
use crate::syntax::limits;

/// An open file with one record on each line.
pub struct JsonLines {
    reader: Box<dyn BufRead>,
    line: Vec<u8>,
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
            line: Vec::new(),
        }
    }

    /// Returns the next line, or `None` at the end of the file. A line over the size limit is skipped. So is a last line
    /// that is not whole, because it is still being written.
    pub fn next_record(&mut self) -> io::Result<Option<&[u8]>> {
        loop {
            self.line.clear();
            let length = (&mut self.reader)
                .take(limits::TRANSCRIPT_RECORD_BYTES)
                .read_until(b'\n', &mut self.line)?;
            if self.line.ends_with(b"\n") {
                return Ok(Some(&self.line));
            } else if (length as u64) < limits::TRANSCRIPT_RECORD_BYTES {
                let is_unfinished =
                    serde_json::from_slice::<serde::de::IgnoredAny>(&self.line).is_err_and(|error| error.is_eof());
                return Ok((!is_unfinished).then_some(&self.line));
            }
            self.reader.skip_until(b'\n')?;
        }
    }
}

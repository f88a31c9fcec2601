//! Splits text into lines, and converts offsets to positions. A line ends at LF, CRLF or a lone CR, as in LSP.

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};

use super::Span;

pub const BOM: char = '\u{feff}';

/// Returns the offset after the byte-order mark, or 0 if there is none.
pub fn after_bom(text: &str) -> usize {
    if text.starts_with(BOM) { BOM.len_utf8() } else { 0 }
}

/// The position of one line in a text.
pub struct Line {
    /// The span of the line, without its line ending.
    pub span: Span,
    /// The offset at which the next line starts.
    pub next_line_start: usize,
}

/// The lines of `text[within]`.
pub fn lines(text: &str, within: Span) -> impl Iterator<Item = Line> + '_ {
    let mut start = within.start;
    std::iter::from_fn(move || {
        let rest = text.as_bytes().get(start..within.end).filter(|rest| !rest.is_empty())?;
        let length = rest
            .iter()
            .position(|byte| matches!(byte, b'\n' | b'\r'))
            .unwrap_or(rest.len());
        let line_ending_length = if rest[length..].starts_with(b"\r\n") {
            2
        } else {
            usize::from(length < rest.len())
        };
        let line = Line {
            span: start..start + length,
            next_line_start: start + length + line_ending_length,
        };
        start = line.next_line_start;
        Some(line)
    })
}

/// The line that holds `offset`, without its line end.
pub fn line_at(text: &str, offset: usize) -> Span {
    let offset = text.floor_char_boundary(offset);
    let is_line_end = |byte| matches!(byte, b'\n' | b'\r');
    let start = text[..offset]
        .bytes()
        .rposition(is_line_end)
        .map_or(after_bom(text), |at| at + 1);
    let end = text[offset..]
        .bytes()
        .position(is_line_end)
        .map_or(text.len(), |at| offset + at);
    start..end.max(start)
}

/// Returns the 1-based number of the line that holds `offset`.
pub fn line_number(text: &str, offset: usize) -> usize {
    let ends_before = |line: &Line| line.next_line_start <= offset && line.next_line_start > line.span.end;
    1 + lines(text, 0..text.len()).take_while(ends_before).count()
}

/// Returns the line ending of the text's first line, or LF if the text has no line ending.
pub fn line_ending(text: &str) -> &str {
    let first = lines(text, 0..text.len()).next();
    first
        .map(|line| &text[line.span.end..line.next_line_start])
        .filter(|ending| !ending.is_empty())
        .unwrap_or("\n")
}

/// The unit in which columns are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    Byte,
    #[default]
    Utf16,
    Character,
}

impl Unit {
    /// Returns how many columns `character` takes in this unit.
    pub fn width(self, character: char) -> usize {
        match self {
            Self::Byte => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Character => 1,
        }
    }
}

/// Converts between byte offsets and (line, column) pairs that count from 0.
pub struct LineIndex<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    unit: Unit,
}

impl<'a> LineIndex<'a> {
    /// Indexes the text of a file on disk. A byte-order mark takes no column, because editors do not show it.
    pub fn new(text: &'a str, unit: Unit) -> Self {
        let mut index = Self::counting_bom(text, unit);
        index.line_starts[0] = after_bom(text);
        index
    }

    /// Indexes the text of an editor's buffer, in which even a byte-order mark takes a column.
    pub fn counting_bom(text: &'a str, unit: Unit) -> Self {
        let terminated_lines = lines(text, 0..text.len()).filter(|line| line.next_line_start > line.span.end);
        Self {
            text,
            line_starts: std::iter::once(0)
                .chain(terminated_lines.map(|line| line.next_line_start))
                .collect(),
            unit,
        }
    }

    /// Returns the line and the column of the byte offset.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset).max(self.line_starts[0]);
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let before = &self.text[self.line_starts[line]..offset];
        (
            line,
            if before.is_ascii() {
                before.len()
            } else {
                before.chars().map(|c| self.unit.width(c)).sum()
            },
        )
    }

    /// Returns the byte offset of a position, clamped to the end of its line or of the text.
    pub fn offset(&self, line: usize, column: usize) -> usize {
        let Some(&start) = self.line_starts.get(line) else {
            return self.text.len();
        };
        let mut width_so_far = 0;
        let stop = self.text[start..].find(|character| {
            width_so_far += self.unit.width(character);
            width_so_far > column || matches!(character, '\n' | '\r')
        });
        stop.map_or(self.text.len(), |at| start + at)
    }
}

/// Returns the operations that turn `old` into `new`.
///
/// Calling Myers' algorithm directly keeps the library's other algorithms out of the binary.
pub fn diff<T: Eq + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
    hook.into_inner().into_inner().into_ops()
}

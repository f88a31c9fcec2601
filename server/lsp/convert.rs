//! Converts between the protocol's URIs and positions, and our paths and byte offsets.

use std::path::{Path, PathBuf};

use ropey::Rope;
use tower_lsp_server::ls_types as lsp;
use tower_lsp_server::ls_types::{DiagnosticSeverity, Position, Range, TextDocumentContentChangeEvent, Uri};

use crate::db::View;
use crate::model::{Diagnostic, Severity};
use crate::syntax::Span;
use crate::syntax::file_uri::System;
use crate::syntax::lines::{self, LineIndex, Unit};

/// Returns the path of a `file:` URI, or `None` for other schemes such as `git:` and `untitled:`.
pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    System::THIS.path_of(uri.as_str()).map(PathBuf::from)
}

/// Parses a `file:` URI that a client sent as plain text.
pub fn file_uri(text: &str) -> Option<Uri> {
    let uri = super::stdio::percent_encode_uri(text).parse::<Uri>().ok();
    uri.filter(|uri| file_path(uri).is_some())
}

/// Whether the file's extension is one that documents have. For other files, requests about a position in a document,
/// such as completion, can be answered at once with nothing.
pub fn may_be_document(uri: &Uri) -> bool {
    [".md", ".mdc", ".yaml", ".json"]
        .iter()
        .any(|extension| uri.as_str().ends_with(extension))
}

pub fn uri(path: &Path) -> Option<Uri> {
    System::THIS.uri_of(&path.to_string_lossy()).parse().ok()
}

/// Applies an edit from the client. `unit` is the unit in which the client counts columns.
pub fn apply_change(rope: &mut Rope, change: TextDocumentContentChangeEvent, unit: Unit) {
    let Some(range) = change.range else {
        return *rope = change.text.into();
    };
    let (start, end) = (
        character_at(rope, range.start, unit),
        character_at(rope, range.end, unit),
    );
    rope.remove(start.min(end)..start.max(end));
    rope.insert(start.min(end), &change.text);
}

/// Returns the character index of a position, clamped to the end of its line or of the text.
pub fn character_at(rope: &Rope, position: Position, unit: Unit) -> usize {
    let Some(line) = rope.get_line(position.line as usize) else {
        return rope.len_chars();
    };
    let mut column = 0;
    let preceding_characters = line.chars().take_while(|character| {
        column += unit.width(*character);
        column <= position.character as usize && !matches!(character, '\n' | '\r')
    });
    rope.line_to_char(position.line as usize) + preceding_characters.count()
}

/// Whether `line` is the first, or only blank lines come before it.
pub fn is_at_top(rope: &Rope, line: u32) -> bool {
    let mut preceding_lines = rope.lines().take(line as usize);
    (line as usize) < rope.len_lines()
        && preceding_lines.all(|line| line.chars().all(|c| c.is_whitespace() || c == lines::BOM))
}

/// A converter between one file's byte offsets and the client's positions.
pub struct Positions<'a> {
    text: &'a str,
    index: LineIndex<'a>,
}

impl<'a> Positions<'a> {
    /// Creates a converter for `text`, the contents of the file at `real_path`. A byte-order mark takes up a column in
    /// an editor's buffer, but not in a file that is read from disk.
    pub fn new(view: &View, real_path: &str, text: &'a str, unit: Unit) -> Self {
        Self {
            text,
            index: if view.has_buffer(real_path) {
                LineIndex::counting_bom(text, unit)
            } else {
                LineIndex::new(text, unit)
            },
        }
    }

    pub fn offset(&self, position: Position) -> usize {
        self.index.offset(position.line as usize, position.character as usize)
    }

    pub fn range(&self, span: &Span) -> Range {
        let position = |offset| {
            let (line, column) = self.index.position(offset);
            Position::new(line as u32, column as u32)
        };
        Range::new(position(span.start), position(span.end))
    }

    /// Returns the span to underline. An empty range is hard to see, so a whole-file finding uses the first line.
    pub fn span_to_underline(&self, span: &Span) -> Span {
        if *span == (0..0) {
            lines::line_at(self.text, 0)
        } else {
            span.clone()
        }
    }

    /// Converts one of our diagnostics to the protocol's type.
    pub fn diagnostic(&self, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        lsp::Diagnostic {
            range: self.range(&self.span_to_underline(&diagnostic.span)),
            severity: Some(match diagnostic.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Info => DiagnosticSeverity::INFORMATION,
                Severity::Hint => DiagnosticSeverity::HINT,
            }),
            code: Some(lsp::NumberOrString::String(diagnostic.code.name().into())),
            source: Some("whichrules".into()),
            message: diagnostic.full_message(),
            ..Default::default()
        }
    }
}

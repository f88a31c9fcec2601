//! Reads and writes boundaries: the lines that mark where one document ends and another starts inside a file that
//! `whichrules sync` generates.
//!
//! When several documents are concatenated, each starts with a heading that names its source. When an import is
//! expanded, the imported text is put between two comments, directly below the `@` line. Removing those comments and
//! the text between them leaves exactly the text of the importing document.

use super::stamp;
use crate::syntax::{Span, lines};

const MARKER_PREFIX: &str = "<!-- whichrules-sync ";
const DOCUMENT_LINE_PREFIX: &str = "# From ";
const DOCUMENT_LINE_SUFFIX: &str = " <!-- whichrules-sync document -->";
const CONTEXT_LINE_SUFFIX: &str = " <!-- whichrules-sync context -->";
const IMPORT_START_PREFIX: &str = "<!-- whichrules-sync import ";
const IMPORT_END_PREFIX: &str = "<!-- whichrules-sync end";
const COMMENT_END: &str = " -->";

/// The text of one document inside a file.
#[derive(Default)]
pub struct EmbeddedDocument {
    /// The path of the document that this text was copied from, if a boundary or the stamp names one.
    pub source: Option<String>,
    /// Runs of whole lines, in order.
    pub ranges: Vec<Span>,
}

/// Returns the heading line that starts the copy of the document at `source`, among concatenated documents.
pub fn document_start(source: &str) -> String {
    format!(
        "{DOCUMENT_LINE_PREFIX}{}{DOCUMENT_LINE_SUFFIX}\n",
        stamp::encode(source)
    )
}

/// Returns a line that says under which headings and introductory sentence (`context`) a document was imported. The
/// line is for a copy of the imported document that is written to a file of its own.
pub fn import_context(context: &[&str]) -> String {
    format!("Imported under: {}{CONTEXT_LINE_SUFFIX}\n", context.join(" > "))
}

/// Wraps `text`, which is imported from the path `source`, in the two comments that mark an expanded import.
///
/// `headings` are heading lines of the importer. They are repeated after the import, so that the importer's remaining
/// text does not fall under a heading of the imported text.
pub fn expanded_import(source: &str, text: &str, headings: &[&str]) -> String {
    let repeat = match headings.len() {
        0 => String::new(),
        count => format!(" repeat={count}"),
    };
    let headings: String = headings.iter().map(|line| format!("{line}\n")).collect();
    let source = stamp::encode(source);
    format!("{IMPORT_START_PREFIX}{source}{COMMENT_END}\n{text}{IMPORT_END_PREFIX}{repeat}{COMMENT_END}\n{headings}")
}

/// Whether an expanded import follows the line that holds `offset`.
pub fn is_followed_by_expanded_import(text: &str, offset: usize) -> bool {
    text[lines::line_at(text, offset).end..]
        .trim_start()
        .starts_with(IMPORT_START_PREFIX)
}

/// Returns `text` with `new_path` applied to the path in each boundary.
pub fn with_source_paths_renamed(text: &str, new_path: &dyn Fn(&str) -> String) -> String {
    let line = |line: lines::Line| {
        let (line_text, ending) = (&text[line.span.clone()], &text[line.span.end..line.next_line_start]);
        let renamed = [
            (DOCUMENT_LINE_PREFIX, DOCUMENT_LINE_SUFFIX),
            (IMPORT_START_PREFIX, COMMENT_END),
        ]
        .into_iter()
        .find_map(|(start, end)| {
            let path = new_path(&path_between(line_text, start, end)?);
            Some([start, &stamp::encode(&path), end].concat())
        });
        [renamed.as_deref().unwrap_or(line_text), ending].concat()
    };
    lines::lines(text, 0..text.len()).map(line).collect()
}

/// Divides `text[within]` into its documents. The stamp and the boundary lines belong to no document.
pub fn embedded_documents(text: &str, within: Span) -> Vec<EmbeddedDocument> {
    let mut parts = vec![EmbeddedDocument::default()];
    if !text[within.clone()].contains(MARKER_PREFIX) {
        parts[0].ranges.push(within);
        return parts;
    }
    let stamp = stamp::find(text).filter(|found| stamp::has_nothing_after_stamp(&text[found.line.clone()]));
    if let Some([source]) = stamp.as_ref().map(|found| &found.stamp.sources[..]) {
        parts[0].source = Some(source.clone());
    }
    let (mut current_part, mut importer_parts, mut repeated_headings_left) = (0, Vec::new(), 0);
    let mut lines_seen_by_part = rustc_hash::FxHashSet::default();
    for line in lines::lines(text, within) {
        let line_text = text[line.span.clone()].trim_end();
        let is_repeated_heading = repeated_headings_left > 0 && lines_seen_by_part.contains(&(current_part, line_text));
        repeated_headings_left = if is_repeated_heading {
            repeated_headings_left - 1
        } else {
            0
        };
        if is_repeated_heading
            || line_text.ends_with(CONTEXT_LINE_SUFFIX)
            || stamp.as_ref().is_some_and(|found| found.line.end == line.span.end)
        {
            continue;
        }
        let concatenated_path = path_between(line_text, DOCUMENT_LINE_PREFIX, DOCUMENT_LINE_SUFFIX);
        let imported_path = path_between(line_text, IMPORT_START_PREFIX, COMMENT_END);
        if concatenated_path.is_some() || imported_path.is_some() {
            importer_parts.extend(imported_path.is_some().then_some(current_part));
            current_part = parts.len();
            parts.push(EmbeddedDocument {
                source: concatenated_path.or(imported_path),
                ranges: Vec::new(),
            });
        } else if let Some(count) = repeat_count(line_text)
            && let Some(importer) = importer_parts.pop()
        {
            (current_part, repeated_headings_left) = (importer, count);
        } else {
            lines_seen_by_part.insert((current_part, line_text));
            match parts[current_part].ranges.last_mut() {
                Some(range) if range.end == line.span.start => range.end = line.next_line_start,
                _ => parts[current_part].ranges.push(line.span.start..line.next_line_start),
            }
        }
    }
    parts
}

/// Returns the decoded path in `line`, if the line consists of `start`, an encoded path and `end`.
fn path_between(line: &str, start: &str, end: &str) -> Option<String> {
    let path = line.strip_prefix(start)?.strip_suffix(end)?;
    (!path.contains(' ')).then(|| stamp::decode(path))
}

/// Returns how many of the importer's headings are repeated after `line`, or `None` if `line` does not end an import.
fn repeat_count(line: &str) -> Option<usize> {
    match line.strip_prefix(IMPORT_END_PREFIX)?.strip_suffix(COMMENT_END)? {
        "" => Some(0),
        rest => rest.strip_prefix(" repeat=")?.parse().ok(),
    }
}

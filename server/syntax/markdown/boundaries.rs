//! Reads and writes the lines that mark where one document ends and another starts inside a generated file.
//!
//! A joined document starts with a heading that names it. An expanded import is between two comments, directly below
//! its `@` line. Removing the import leaves exactly the text of the document that imports it.

use super::stamp;
use crate::syntax::{Span, lines};

const MARKER_PREFIX: &str = "<!-- whichrules-sync ";
const DOCUMENT_START: &str = "# From ";
const DOCUMENT_END: &str = " <!-- whichrules-sync document -->";
const CONTEXT_END: &str = " <!-- whichrules-sync context -->";
const IMPORT_START: &str = "<!-- whichrules-sync import ";
const IMPORT_END: &str = "<!-- whichrules-sync end";
const COMMENT_END: &str = " -->";

/// The text of one document inside a file.
#[derive(Default)]
pub struct Part {
    /// The path of the document that this part copies, if a boundary or the stamp names one.
    pub source: Option<String>,
    /// Runs of whole lines, in order.
    pub ranges: Vec<Span>,
}

/// The line that starts a joined document.
pub fn document_start(source: &str) -> String {
    format!("{DOCUMENT_START}{}{DOCUMENT_END}\n", stamp::encode(source))
}

/// Returns the line that names the headings and the sentence above an import, for a copy of the imported document that
/// is written to a file of its own.
pub fn import_context(context: &[&str]) -> String {
    format!("Imported under: {}{CONTEXT_END}\n", context.join(" > "))
}

/// Wraps an imported text in its two comments. `headings` are lines of the importer that must be repeated after it.
pub fn expanded_import(source: &str, text: &str, headings: &[&str]) -> String {
    let repeat = match headings.len() {
        0 => String::new(),
        count => format!(" repeat={count}"),
    };
    let headings: String = headings.iter().map(|line| format!("{line}\n")).collect();
    let source = stamp::encode(source);
    format!("{IMPORT_START}{source}{COMMENT_END}\n{text}{IMPORT_END}{repeat}{COMMENT_END}\n{headings}")
}

/// Whether an expanded import follows the line that holds `offset`.
pub fn is_expanded(text: &str, offset: usize) -> bool {
    text[lines::line_at(text, offset).end..]
        .trim_start()
        .starts_with(IMPORT_START)
}

/// The text with the paths in its boundaries changed by `new_path`.
pub fn renamed(text: &str, new_path: &dyn Fn(&str) -> String) -> String {
    let line = |line: lines::Line| {
        let (written, ending) = (&text[line.span.clone()], &text[line.span.end..line.next]);
        let renamed = [(DOCUMENT_START, DOCUMENT_END), (IMPORT_START, COMMENT_END)]
            .into_iter()
            .find_map(|(start, end)| {
                let path = new_path(&path_between(written, start, end)?);
                Some([start, &stamp::encode(&path), end].concat())
            });
        [renamed.as_deref().unwrap_or(written), ending].concat()
    };
    lines::lines(text, 0..text.len()).map(line).collect()
}

/// Divides `text[within]` into its documents. The stamp and the boundaries belong to none.
pub fn parts(text: &str, within: Span) -> Vec<Part> {
    let mut parts = vec![Part::default()];
    if !text[within.clone()].contains(MARKER_PREFIX) {
        parts[0].ranges.push(within);
        return parts;
    }
    let stamp = stamp::find(text).filter(|found| stamp::is_alone(&text[found.line.clone()]));
    if let Some([source]) = stamp.as_ref().map(|found| &found.stamp.sources[..]) {
        parts[0].source = Some(source.clone());
    }
    let (mut current, mut importers, mut repeats_left) = (0, Vec::new(), 0);
    let mut seen = rustc_hash::FxHashSet::default();
    for line in lines::lines(text, within) {
        let written = text[line.span.clone()].trim_end();
        let is_repeat = repeats_left > 0 && seen.contains(&(current, written));
        repeats_left = if is_repeat { repeats_left - 1 } else { 0 };
        if is_repeat
            || written.ends_with(CONTEXT_END)
            || stamp.as_ref().is_some_and(|found| found.line.end == line.span.end)
        {
            continue;
        }
        let joined = path_between(written, DOCUMENT_START, DOCUMENT_END);
        let imported = path_between(written, IMPORT_START, COMMENT_END);
        if joined.is_some() || imported.is_some() {
            importers.extend(imported.is_some().then_some(current));
            current = parts.len();
            parts.push(Part {
                source: joined.or(imported),
                ranges: Vec::new(),
            });
        } else if let Some(count) = repeat_count(written)
            && let Some(importer) = importers.pop()
        {
            (current, repeats_left) = (importer, count);
        } else {
            seen.insert((current, written));
            match parts[current].ranges.last_mut() {
                Some(range) if range.end == line.span.start => range.end = line.next,
                _ => parts[current].ranges.push(line.span.start..line.next),
            }
        }
    }
    parts
}

fn path_between(line: &str, start: &str, end: &str) -> Option<String> {
    let path = line.strip_prefix(start)?.strip_suffix(end)?;
    (!path.contains(' ')).then(|| stamp::decode(path))
}

/// Returns how many repeated lines follow `line`, or `None` if it does not end an import.
fn repeat_count(line: &str) -> Option<usize> {
    match line.strip_prefix(IMPORT_END)?.strip_suffix(COMMENT_END)? {
        "" => Some(0),
        rest => rest.strip_prefix(" repeat=")?.parse().ok(),
    }
}

//! Documents as an agent is given them: each without its header, labelled with its path.

use crate::analysis::report::show::Briefing;
use crate::model::Entry;
use crate::render::terminal::{inert, inert_lines};
use crate::syntax::lines::lines;

/// The label, the text with LF line ends, and a blank line.
pub fn document(entry: &Entry, label: &str) -> String {
    let text = entry.text().trim_matches(['\r', '\n']);
    let body: String = lines(text, 0..text.len())
        .map(|found| inert_lines(&text[found.span]) + "\n")
        .collect();
    let unread = if entry.document.source.is_none() {
        "(too large to show, or not UTF-8: read the file)\n"
    } else {
        ""
    };
    format!("==> {} <==\n{body}{unread}\n", inert(label))
}

/// The lines that a document takes when it is kept, and when it is only named.
pub fn line_cost(entry: &Entry) -> (usize, usize) {
    (document(entry, &entry.document.path).lines().count(), 1)
}

pub fn text(briefing: &Briefing) -> String {
    let dropped = briefing
        .dropped
        .iter()
        .map(|entry| format!("Dropped for the budget: {}\n", inert(&entry.document.path)));
    briefing
        .kept
        .iter()
        .map(|entry| document(entry, &entry.document.path))
        .chain(dropped)
        .collect()
}

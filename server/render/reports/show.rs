//! Documents as an agent is given them: each without its header, labelled with its path.

use crate::analysis::report::show::BudgetedText;
use crate::model::Entry;
use crate::render::terminal::{escape, escape_lines};
use crate::syntax::lines::lines;

/// The label, the text with LF line ends, and a blank line.
pub fn document(entry: &Entry, label: &str) -> String {
    let text = entry.text().trim_matches(['\r', '\n']);
    let body: String = lines(text, 0..text.len())
        .map(|found| escape_lines(&text[found.span]) + "\n")
        .collect();
    let unread = if entry.document.source.is_none() {
        "(too large to show, or not UTF-8: read the file)\n"
    } else {
        ""
    };
    format!("==> {} <==\n{body}{unread}\n", escape(label))
}

/// The lines that a document takes when it is kept, and when it is only named.
pub fn line_cost(entry: &Entry) -> (usize, usize) {
    (document(entry, &entry.document.path).lines().count(), 1)
}

pub fn text(budgeted_text: &BudgetedText) -> String {
    let dropped = budgeted_text
        .dropped
        .iter()
        .map(|entry| format!("Dropped for the budget: {}\n", escape(&entry.document.path)));
    budgeted_text
        .kept
        .iter()
        .map(|entry| document(entry, &entry.document.path))
        .chain(dropped)
        .collect()
}

//! Condenses an answer for a hover: the most specific documents, with their first rules.

use std::cmp::Reverse;

use super::first_rules::{first_rules, is_file_name};
use crate::analysis::answer::{Answer, Row};
use crate::model::{Entry, Reason};
use crate::syntax::line_shapes::line_shapes;
use crate::syntax::markdown::{self, imports, statements};
use crate::syntax::{Span, front_matter, path};

/// The most documents that a hover quotes.
const MOST_FEATURED: usize = 3;

/// An answer, split into the documents that a hover quotes and the rest.
pub struct HoverSummary<'a> {
    /// The quoted documents, most specific first.
    pub featured: Vec<Featured<'a>>,
    /// The documents that are not quoted.
    pub others: Vec<Row<'a>>,
}

/// A document whose title and first rules appear in the hover.
pub struct Featured<'a> {
    /// The document with the tools that load it, followed by any other documents that have the same first rules.
    pub rows: Vec<Row<'a>>,
    pub title: Option<String>,
    /// The first few instructions in the text, as plain sentences.
    pub rules: Vec<String>,
}

/// Chooses which of the documents in `answer` a hover quotes.
pub fn summarize(answer: &Answer) -> HoverSummary<'_> {
    let mut rows = answer.rows();
    let entries: Vec<&Entry> = rows.iter().map(|row| row.entry).collect();
    rows.retain(|row| !is_only_imports(row.entry, &entries));
    rows.sort_by_cached_key(|row| Reverse(specificity(row.entry, &entries)));
    let mut summary = HoverSummary {
        featured: Vec::new(),
        others: Vec::new(),
    };
    for (rank, row) in rows.into_iter().enumerate() {
        let applies_everywhere = specificity(row.entry, &entries) == (0, 0);
        let may_be_featured = !applies_everywhere || summary.featured.is_empty();
        // Only the top-ranked documents are read. Later ones are unlikely to be featured, except as copies.
        let is_worth_reading =
            may_be_featured && rank < 4 * MOST_FEATURED && !row.entry.document.is_at(&answer.target.path);
        let rules = if is_worth_reading {
            rules_of(row.entry)
        } else {
            Vec::new()
        };
        if let Some(original) = summary.featured.iter_mut().find(|featured| featured.rules == rules) {
            original.rows.push(row);
        } else if rules.is_empty() || summary.featured.len() == MOST_FEATURED {
            summary.others.push(row);
        } else {
            summary.featured.push(Featured {
                title: title(row.entry),
                rows: vec![row],
                rules,
            });
        }
    }
    summary
}

/// Returns a rank that is higher for a narrower scope: the number of folders that the scope names, then the number of
/// literal characters in its pattern. An imported file is at least as specific as its importer.
fn specificity(entry: &Entry, entries: &[&Entry]) -> (usize, usize) {
    let importers = std::iter::successors(Some(entry), |entry| match &entry.reason {
        Reason::Import { importer, .. } => entries
            .iter()
            .copied()
            .find(|other| other.document.real == importer.real),
        _ => None,
    });
    importers
        // The limit ends a cycle of imports.
        .take(entries.len())
        .map(Entry::specificity)
        .max()
        .unwrap_or_default()
}

/// Whether the entry states no rule of its own, and imports a document that is among `entries`.
fn is_only_imports(entry: &Entry, entries: &[&Entry]) -> bool {
    const MOST_BYTES: usize = 2048;
    let text = prose(entry);
    if text.len() > MOST_BYTES || !text.contains('@') {
        return false;
    }
    let is_in_answer = |mention: &imports::Mention| {
        let target = path::resolve_lexically(path::parent(&entry.document.real), &mention.path);
        target.is_some_and(|target| entries.iter().any(|other| other.document.is_at(&target)))
    };
    imports::in_prose(text, 0).iter().any(is_in_answer) && rules_of(entry).is_empty()
}

/// Returns the entry's text without front matter, even if the tool passes the front matter on.
fn prose(entry: &Entry) -> &str {
    let (text, span) = (entry.document.text(), entry.loaded_span());
    &text[span.start.max(front_matter::body_start(text)).min(span.end)..span.end]
}

/// Returns a document's opening heading, or else the title or description in its front matter.
/// A heading that is only a file name is skipped.
pub fn title(entry: &Entry) -> Option<String> {
    let prose = markdown::truncated_for_search(prose(entry));
    let first_heading = markdown::headings(prose).into_iter().next();
    // A heading below level 1 counts only if no statement precedes it.
    let opening_heading = first_heading.filter(|first_heading| {
        first_heading.level == 1 || statements::opening(&prose[..first_heading.at], 1).is_empty()
    });
    let heading = opening_heading
        .map(|heading| heading.text)
        .filter(|text| !is_file_name(text));
    heading.or_else(|| title_in_front_matter(entry.document.text()))
}

fn title_in_front_matter(text: &str) -> Option<String> {
    let block = front_matter::find(text)?;
    let value_of = |key: &str| {
        let is_key = |span: Span| &text[span] == key;
        let line = line_shapes(text, block.inner.clone())
            .find(|line| line.indent == 0 && line.key.clone().is_some_and(is_key))?;
        let value = text[line.value].trim().trim_matches(['"', '\'']);
        value.starts_with(char::is_alphanumeric).then(|| value.to_owned())
    };
    value_of("title").or_else(|| value_of("description"))
}

fn rules_of(entry: &Entry) -> Vec<String> {
    first_rules(prose(entry), title(entry).as_deref())
}

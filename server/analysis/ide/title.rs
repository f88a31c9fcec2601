//! Finds a document's title.

use super::wording::is_file_name;
use crate::model::Entry;
use crate::syntax::markdown::{self, statements};
use crate::syntax::yaml_lines::line_shapes;
use crate::syntax::{Span, front_matter};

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
        first_heading.level == 1 || statements::parse(&prose[..first_heading.at], 0).is_empty()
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

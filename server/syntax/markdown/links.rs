//! Finds the references to other files in a Markdown text: links, HTML attributes and `@` imports.

use super::imports;
use crate::syntax::{Span, markdown};

/// A reference to a file or a heading.
pub struct Link {
    /// The span of the destination in the text. For an import, this includes the `@`.
    pub span: Span,
    pub destination: String,
    pub is_import: bool,
}

/// Whether `text` might link to a file or a heading. Returns false only if it certainly does not.
pub fn may_have_links(text: &str) -> bool {
    has_markdown_link(text) || has_html_link(text) || text.contains('@')
}

/// Finds the links in `text`, in order and without overlaps, skipping code.
pub fn find(text: &str) -> Vec<Link> {
    let mut found = Vec::new();
    if has_markdown_link(text) {
        let references = markdown::references_and_definitions(text, 0).into_iter();
        let references = references.chain(repeated_definitions(text));
        found.extend(references.filter(|reference| reference.is_link).map(|link| Link {
            span: link.span,
            destination: link.text,
            is_import: false,
        }));
    }
    if has_html_link(text) {
        found.extend(html_links(text));
    }
    found.extend(imports::in_prose(text, 0).into_iter().map(|mention| Link {
        span: mention.span,
        destination: mention.path,
        is_import: true,
    }));
    found.sort_by_key(|link| link.span.start);
    found.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    found
}

/// Returns the second definition of each link label that is defined twice. The parser keeps only the first.
fn repeated_definitions(text: &str) -> Vec<markdown::Reference> {
    let mut without_first_definitions = text.to_owned();
    for (definition_span, _) in markdown::link_definitions(text, 0) {
        without_first_definitions.replace_range(definition_span.clone(), &" ".repeat(definition_span.len()));
    }
    let second_definitions = markdown::link_definitions(&without_first_definitions, 0).into_iter();
    second_definitions.map(|(_, reference)| reference).collect()
}

/// Finds the quoted values of `href` and `src` attributes.
pub fn html_links(text: &str) -> Vec<Link> {
    let mut found = Vec::new();
    for html in markdown::html(text) {
        let tags = &text[html.clone()];
        for (at, attribute) in [" href=", " src="]
            .into_iter()
            .flat_map(|name| tags.match_indices(name))
        {
            let quoted = &tags[at + attribute.len()..];
            let value = ['"', '\'']
                .into_iter()
                .find_map(|quote| Some(quoted.strip_prefix(quote)?.split_once(quote)?.0));
            let start = html.start + at + attribute.len() + 1;
            found.extend(value.map(|value| Link {
                span: start..start + value.len(),
                destination: value.to_owned(),
                is_import: false,
            }));
        }
    }
    found
}

/// Returns the `#fragment`, without its `#`, by which a link refers to `heading` on GitHub.
pub fn anchor_of(heading: &str) -> String {
    let is_kept = |character: &char| character.is_alphanumeric() || " -_".contains(*character);
    let words: String = heading.trim().to_lowercase().chars().filter(is_kept).collect();
    words.replace(' ', "-")
}

fn has_markdown_link(text: &str) -> bool {
    markdown::may_link_to_files(text) || text.contains("](#")
}

/// Whether `text` might have an HTML link. Returns false only if it certainly does not.
pub fn has_html_link(text: &str) -> bool {
    text.contains(" href=") || text.contains(" src=")
}

//! Splits each line of front matter into its parts. This never fails, so it works on half-typed and invalid text.

use super::lines::lines;
use super::{Span, trim};

/// One line of YAML, split into its indent, list dash, key and value.
#[derive(Clone, Debug)]
pub struct LineShape {
    pub span: Span,
    pub indent: usize,
    /// Whether the line starts with a list item's dash.
    pub is_item: bool,
    pub key: Option<Span>,
    /// What follows the key or the dash, trimmed; a trailing comment is part of it.
    pub value: Span,
}

/// Splits every line of `text[within]`, skipping blank lines and comments.
pub fn line_shapes(text: &str, within: Span) -> impl Iterator<Item = LineShape> + '_ {
    let has_content = |span: &Span| {
        text[span.clone()]
            .trim_start()
            .chars()
            .next()
            .is_some_and(|first| first != '#')
    };
    lines(text, within)
        .map(|line| line.span)
        .filter(has_content)
        .map(|span| line_shape(text, span))
}

/// Splits the line at `span` into its parts.
pub fn line_shape(text: &str, span: Span) -> LineShape {
    let mut value = trim(text, span.clone());
    let indent = value.start - span.start;
    let is_item = is_word_boundary(text[value.clone()].strip_prefix('-'));
    if is_item {
        value = trim(text, value.start + 1..value.end);
    }
    let rest = &text[value.clone()];
    let key_length = rest
        .find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '.'))
        .unwrap_or(rest.len());
    let key = (key_length > 0 && is_word_boundary(rest[key_length..].strip_prefix(':')))
        .then(|| value.start..value.start + key_length);
    if let Some(key) = &key {
        value = trim(text, key.end + 1..value.end);
    }
    LineShape {
        span,
        indent,
        is_item,
        key,
        value,
    }
}

/// Whether `rest`, the text after a `-` or a `:`, is empty or starts with white space. It is false for `None`, which
/// means that the sign itself is missing.
fn is_word_boundary(rest: Option<&str>) -> bool {
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
}

/// Returns the span of an unquoted value, without any ` # comment` after it.
pub fn without_comment(text: &str, value: Span) -> Span {
    match text[value.clone()].find(" #") {
        Some(at) => trim(text, value.start..value.start + at),
        None => value,
    }
}

/// Returns the text inside the quotes, if `value` starts and ends with the same kind of quote.
pub fn unquoted(value: &str) -> Option<&str> {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote))
}

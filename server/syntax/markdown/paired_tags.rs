//! Finds paired delimiters in Markdown: HTML elements, and blocks between comments such as `<!-- begin -->` and
//! `<!-- end -->`.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::syntax::{Span, lines, markdown};

/// Returns the span of each element and each block between paired comments, including both delimiters.
pub fn find(text: &str) -> Vec<Span> {
    let mut pairs = Vec::new();
    // The start offsets of the tags that are not yet closed, by the name in their `Tag`.
    let mut open_tags = FxHashMap::<String, Vec<usize>>::default();
    for html in spans_with_tags(text) {
        let mut rest = html;
        while let Some((tag, span)) = next_tag(text, rest.clone()) {
            match tag {
                Tag::Opening(name) => open_tags.entry(name).or_default().push(span.start),
                Tag::Closing(name) => {
                    pairs.extend(open_tags.get_mut(&name).and_then(Vec::pop).map(|start| start..span.end))
                }
            }
            rest.start = span.end;
        }
    }
    pairs
}

/// Returns, in order, the HTML in `text` and the lines with a tag such as `<never_do>`, which Markdown reads as text.
fn spans_with_tags(text: &str) -> Vec<Span> {
    let has_tag = |line: &Span| {
        let line = text[line.clone()].trim();
        (line.starts_with('<') || line.ends_with('>')) && line.contains(['_', ':'])
    };
    let mut spans = markdown::html(text);
    spans.extend(lines::lines(text, 0..text.len()).map(|line| line.span).filter(has_tag));
    spans.sort_by_key(|candidate| (candidate.start, Reverse(candidate.end)));
    // Merge the spans that overlap.
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        earlier.end = if overlaps {
            earlier.end.max(later.end)
        } else {
            earlier.end
        };
        overlaps
    });
    spans
}

/// An opening or closing delimiter, with the name by which the two are paired.
///
/// The name is `<` plus an element's name, or `<!--` plus a comment's first word. It is empty for a comment with the
/// word `begin`, `start` or `end`, so that any such comments pair up.
enum Tag {
    Opening(String),
    Closing(String),
}

/// Returns the first tag or comment in `text[within]`, with its span.
fn next_tag(text: &str, within: Span) -> Option<(Tag, Span)> {
    let start = within.start + text[within.clone()].find('<')?;
    let rest = &text[start..within.end];
    let (opening, closing) = if rest.starts_with("<!--") {
        ("<!--", "-->")
    } else {
        ("<", ">")
    };
    let (inner, _) = rest[opening.len()..].split_once(closing)?;
    let span = start..start + opening.len() + inner.len() + closing.len();
    let lower_case = inner.trim().to_lowercase();
    let is_separator = |character: char| !character.is_alphanumeric();
    let mut words = lower_case.split(is_separator).filter(|word| !word.is_empty());
    let has_word = |wanted: &[&str]| opening == "<!--" && words.clone().any(|word| wanted.contains(&word));
    let tag = if has_word(&["begin", "start"]) {
        Tag::Opening(String::new())
    } else if has_word(&["end"]) {
        Tag::Closing(String::new())
    } else {
        let name = [opening, words.next().unwrap_or_default()].concat();
        if lower_case.starts_with('/') {
            Tag::Closing(name)
        } else {
            Tag::Opening(name)
        }
    };
    Some((tag, span))
}

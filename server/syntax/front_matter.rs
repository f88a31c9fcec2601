//! Finds the block between `---` fences at the top of a Markdown file.

use super::Span;
use super::lines::{after_bom, lines};

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub opening: Span,
    /// Runs to the end of the file where the header is never closed.
    pub inner: Span,
    pub closing: Option<Span>,
    /// Where the text after the header starts.
    pub body: usize,
}

/// The header that opens on line 1. A byte-order mark, CRLF and spaces after a fence are tolerated.
pub fn find(text: &str) -> Option<Header> {
    opening_at(text, after_bom(text))
}

/// Where the text after the header, if any, starts.
pub fn body_start(text: &str) -> usize {
    find(text)
        .filter(|header| header.closing.is_some())
        .map_or(after_bom(text), |header| header.body)
}

/// A block that would be a header with one of `keys`, were it not for blank space or comments before it.
pub fn find_misplaced(text: &str, keys: &[&str]) -> Option<Header> {
    let header = after_comments(text)?;
    let has_key = |line: &str| line.split_once(':').is_some_and(|(key, _)| keys.contains(&key));
    let scoped = lines(text, header.inner.clone()).any(|line| has_key(&text[line.span]));
    (scoped && header.closing.is_some()).then_some(header)
}

/// Where the text starts after what its author meant for a header, whether or not that is on line 1.
pub fn end_of_intended_header(text: &str) -> usize {
    find(text)
        .or_else(|| after_comments(text))
        .filter(|header| header.closing.is_some())
        .map_or(0, |header| header.body)
}

fn after_comments(text: &str) -> Option<Header> {
    let mut rest = text[after_bom(text)..].trim_start();
    while let Some((_, closer)) = [("<!--", "-->"), ("#", "\n")]
        .into_iter()
        .find(|(opener, _)| rest.starts_with(opener))
    {
        rest = rest.split_once(closer)?.1.trim_start();
    }
    let start = text.len() - rest.len();
    opening_at(text, start).filter(|_| start > after_bom(text))
}

fn opening_at(text: &str, start: usize) -> Option<Header> {
    let is_fence = |span: &Span| text[span.clone()].trim_end_matches([' ', '\t']) == "---";
    if !text[start..].starts_with("---") {
        return None;
    }
    let mut lines = lines(text, start..text.len());
    let first = lines.next().filter(|line| is_fence(&line.span))?;
    let last = lines.find(|line| is_fence(&line.span));
    Some(Header {
        opening: first.span,
        inner: first.next..last.as_ref().map_or(text.len(), |line| line.span.start),
        body: last.as_ref().map_or(text.len(), |line| line.next),
        closing: last.map(|line| line.span),
    })
}

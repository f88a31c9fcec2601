//! Finds front matter, the block between `---` fences at the top of a Markdown file.

use super::Span;
use super::lines::{after_bom, lines};

/// The position of a front matter block and its fences.
#[derive(Clone, Debug, PartialEq)]
pub struct FrontMatter {
    /// The opening `---` line.
    pub opening: Span,
    /// The text between the fences, which runs to the end of the file if there is no closing fence.
    pub inner: Span,
    /// The closing `---` line, if there is one.
    pub closing: Option<Span>,
    /// The offset at which the text after the front matter starts.
    pub body_start: usize,
}

/// Finds the front matter that opens on line 1. A byte-order mark, CRLF and spaces after a fence are tolerated.
pub fn find(text: &str) -> Option<FrontMatter> {
    find_at(text, after_bom(text))
}

/// Returns the offset at which the body starts, after any closed front matter.
pub fn body_start(text: &str) -> usize {
    find(text)
        .filter(|block| block.closing.is_some())
        .map_or(after_bom(text), |block| block.body_start)
}

/// Finds misplaced front matter: a closed `---` block that has one of `keys`, but comes after white space or comments.
pub fn find_misplaced(text: &str, keys: &[&str]) -> Option<FrontMatter> {
    let block = find_after_comments(text)?;
    let has_key = |line: &str| line.split_once(':').is_some_and(|(key, _)| keys.contains(&key));
    let has_wanted_key = lines(text, block.inner.clone()).any(|line| has_key(&text[line.span]));
    (has_wanted_key && block.closing.is_some()).then_some(block)
}

/// Finds front matter that lacks its opening `---`, and returns its first line that has one of `keys`.
///
/// The search covers the first few lines of the text, and stops at a line that does not look like front matter.
pub fn find_unopened(text: &str, keys: &[&str]) -> Option<Span> {
    const MAX_LINES: usize = 12;
    let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    for line in lines(text, after_bom(text)..text.len()).take(MAX_LINES) {
        let line_text = &text[line.span.clone()];
        let is_mistyped_fence = line_text.starts_with("```") || line_text.trim().chars().all(|c| "-–—+".contains(c));
        match line_text.split_once(':') {
            Some((key, _)) if keys.contains(&key) => return Some(line.span),
            Some((key, _)) if is_key(key) => {}
            _ if is_mistyped_fence || line_text.starts_with([' ', '\t']) => {}
            _ => return None,
        }
    }
    None
}

/// Returns the offset after what the author meant as front matter, whether or not that starts on line 1.
pub fn intended_end(text: &str) -> usize {
    find(text)
        .or_else(|| find_after_comments(text))
        .filter(|block| block.closing.is_some())
        .map_or_else(|| end_without_opening_fence(text), |block| block.body_start)
}

/// Returns the offset after front matter that lacks its opening fence, or 0 if there is none.
///
/// The text must start with a key, and only keys and their nested lines may come before the closing fence.
pub fn end_without_opening_fence(text: &str) -> usize {
    let is_key_line = |line: &str| {
        line.split_once(':')
            .is_some_and(|(key, _)| !key.is_empty() && !key.contains([' ', '#']))
    };
    for (number, line) in lines(text, after_bom(text)..text.len()).enumerate() {
        match &text[line.span] {
            line_text if is_key_line(line_text) => {}
            line_text if number > 0 && line_text.trim_end() == "---" => return line.next_line_start,
            line_text if number > 0 && line_text.starts_with([' ', '-']) => {}
            _ => break,
        }
    }
    0
}

/// Finds a fenced block that has only white space or comments before it, and is not at the very start.
fn find_after_comments(text: &str) -> Option<FrontMatter> {
    let mut rest = text[after_bom(text)..].trim_start();
    while let Some((_, closer)) = [("<!--", "-->"), ("#", "\n")]
        .into_iter()
        .find(|(opener, _)| rest.starts_with(opener))
    {
        rest = rest.split_once(closer)?.1.trim_start();
    }
    let start = text.len() - rest.len();
    find_at(text, start).filter(|_| start > after_bom(text))
}

/// Finds the front matter whose opening fence is at the offset `start`.
fn find_at(text: &str, start: usize) -> Option<FrontMatter> {
    let is_fence = |span: &Span| text[span.clone()].trim_end_matches([' ', '\t']) == "---";
    if !text[start..].starts_with("---") {
        return None;
    }
    let mut lines = lines(text, start..text.len());
    let first = lines.next().filter(|line| is_fence(&line.span))?;
    let last = lines.find(|line| is_fence(&line.span));
    Some(FrontMatter {
        opening: first.span,
        inner: first.next_line_start..last.as_ref().map_or(text.len(), |line| line.span.start),
        body_start: last.as_ref().map_or(text.len(), |line| line.next_line_start),
        closing: last.map(|line| line.span),
    })
}

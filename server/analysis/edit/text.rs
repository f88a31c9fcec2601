//! Small edits to a text that keep its line endings and its byte-order mark.

use crate::model::Edit;
use crate::syntax::{Span, front_matter, lines};

/// Applies edits that are sorted by position.
pub fn edited(text: &str, edits: &[Edit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        result.push_str(&text[copied..edit.span.start.max(copied)]);
        result.push_str(&edit.text);
        copied = edit.span.end.max(copied);
    }
    result + &text[copied..]
}

/// Applies edits in any order. Of two that overlap, the later one is dropped.
pub fn with_edits(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    edits.dedup_by(|later, earlier| later.span.start < earlier.span.end || later == earlier);
    edited(text, &edits)
}

/// Returns the text with `\n` line endings, without blank lines at either end, and with a final line ending.
pub fn trimmed(text: &str) -> String {
    let all: Vec<&str> = lines::lines(text, 0..text.len()).map(|line| &text[line.span]).collect();
    let has_text = |line: &&str| !line.trim().is_empty();
    let start = all.iter().position(has_text).unwrap_or(0);
    let end = all.iter().rposition(has_text).map_or(0, |last| last + 1);
    all[start..end].iter().flat_map(|line| [*line, "\n"]).collect()
}

/// Converts the `\n` line endings of `text` to those of `original`.
pub fn with_line_endings_of(original: &str, text: &str) -> String {
    text.replace('\n', lines::line_ending(original))
}

/// Inserts a block with `\n` line endings at the start of a line, with a blank line on each side that has text.
pub fn inserted(text: &str, offset: usize, block: &str) -> String {
    let (before, after, ending) = (&text[..offset], &text[offset..], lines::line_ending(text));
    let has_text = |part: &str| !part.trim_start_matches(lines::BOM).trim().is_empty();
    let endings_before = before[before.trim_end().len()..].matches(ending).count();
    let gap_before = if has_text(before) {
        2_usize.saturating_sub(endings_before)
    } else {
        0
    };
    let gap_after = usize::from(has_text(after) && !after.starts_with(ending));
    let block = with_line_endings_of(text, block);
    [
        before,
        &ending.repeat(gap_before),
        &block,
        &ending.repeat(gap_after),
        after,
    ]
    .concat()
}

/// Adds import lines at the start of the body, so that they belong to no section.
pub fn with_imports(text: &str, imports: &str) -> String {
    let mut start = front_matter::body_start(text);
    // A `whichrules-ignore` comment applies to the whole document only while it comes first.
    let first = lines::lines(text, start..text.len()).find(|line| !text[line.span.clone()].trim().is_empty());
    if let Some(first) = first.filter(|line| is_ignore_comment(&text[line.span.clone()])) {
        start = first.next;
    }
    // Not every tool finds an import directly after a byte-order mark.
    let gap_after_bom = if start > 0 && start == lines::after_bom(text) {
        "\n"
    } else {
        ""
    };
    inserted(text, start, &[gap_after_bom, imports].concat())
}

/// Whether a line is only a `whichrules-ignore` comment.
pub fn is_ignore_comment(line: &str) -> bool {
    let comment = line.trim().strip_prefix("<!--").and_then(|rest| rest.split_once("-->"));
    comment.is_some_and(|(words, rest)| words.trim_start().starts_with("whichrules-ignore") && rest.is_empty())
}

/// Removes whole lines, and the blank lines that only set them apart. `spans` are in order.
pub fn without_lines(text: &str, spans: &[Span]) -> String {
    let (bom_end, mut kept) = (lines::after_bom(text), Vec::<&str>::new());
    let mut is_after_removal = false;
    for line in lines::lines(text, bom_end..text.len()) {
        let is_blank = |line: &str| line.trim().is_empty();
        let written = &text[line.span.start..line.next];
        if spans.binary_search_by_key(&line.span.start, |span| span.start).is_ok() {
            is_after_removal = true;
        } else if !is_blank(written) {
            is_after_removal = false;
            kept.push(written);
        } else if !is_after_removal || kept.last().is_some_and(|last| !is_blank(last)) {
            kept.push(written);
        }
    }
    while is_after_removal && kept.pop_if(|last| last.trim().is_empty()).is_some() {}
    [&text[..bom_end], &kept.concat()].concat()
}

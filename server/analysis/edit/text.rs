//! Small edits to a text that keep its line endings and its byte-order mark.

use crate::model::Edit;
use crate::syntax::{Span, front_matter, lines};

/// Applies edits that are sorted by position.
pub fn with_sorted_edits(text: &str, edits: &[Edit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    for edit in edits {
        result.push_str(&text[copied_up_to..edit.span.start.max(copied_up_to)]);
        result.push_str(&edit.text);
        copied_up_to = edit.span.end.max(copied_up_to);
    }
    result + &text[copied_up_to..]
}

/// Applies edits in any order. Of two that overlap, the later one is dropped.
pub fn with_edits(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    edits.dedup_by(|later, earlier| later.span.start < earlier.span.end || later == earlier);
    with_sorted_edits(text, &edits)
}

/// Returns the text with `\n` line endings, without blank lines at either end, and with a final line ending.
pub fn trimmed(text: &str) -> String {
    let all_lines: Vec<&str> = lines::lines(text, 0..text.len()).map(|line| &text[line.span]).collect();
    let has_text = |line: &&str| !line.trim().is_empty();
    let start = all_lines.iter().position(has_text).unwrap_or(0);
    let end = all_lines.iter().rposition(has_text).map_or(0, |last| last + 1);
    all_lines[start..end].iter().flat_map(|line| [*line, "\n"]).collect()
}

/// Converts the `\n` line endings of `text` to those of `original`.
pub fn with_line_endings_of(original: &str, text: &str) -> String {
    text.replace('\n', lines::line_ending(original))
}

/// Inserts `block`, which has `\n` line endings, at `offset`, which is the start of a line. A blank line separates the
/// block from any text before or after it.
pub fn inserted(text: &str, offset: usize, block: &str) -> String {
    let (before, after, line_ending) = (&text[..offset], &text[offset..], lines::line_ending(text));
    let has_text = |part: &str| !part.trim_start_matches(lines::BOM).trim().is_empty();
    let line_endings_before = before[before.trim_end().len()..].matches(line_ending).count();
    let gap_before = if has_text(before) {
        2_usize.saturating_sub(line_endings_before)
    } else {
        0
    };
    let gap_after = usize::from(has_text(after) && !after.starts_with(line_ending));
    let block = with_line_endings_of(text, block);
    [
        before,
        &line_ending.repeat(gap_before),
        &block,
        &line_ending.repeat(gap_after),
        after,
    ]
    .concat()
}

/// Adds import lines directly after the front matter, so that they are under no heading.
pub fn with_imports(text: &str, imports: &str) -> String {
    let mut start = front_matter::body_start(text);
    // A `whichrules-ignore` comment applies to the whole document only if no text precedes the comment, so the imports
    // go below such a comment.
    let first_line = lines::lines(text, start..text.len()).find(|line| !text[line.span.clone()].trim().is_empty());
    if let Some(first_line) = first_line.filter(|line| is_ignore_comment(&text[line.span.clone()])) {
        start = first_line.next_line_start;
    }
    // Some tools miss an import that directly follows a byte-order mark, so a line break goes between the two.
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

/// Removes the lines at `spans`, which are sorted, and the blank lines that only separated those from other text.
pub fn without_lines(text: &str, spans: &[Span]) -> String {
    let (bom_end, mut kept_lines) = (lines::after_bom(text), Vec::<&str>::new());
    let mut is_after_removal = false;
    for line in lines::lines(text, bom_end..text.len()) {
        let is_blank = |line: &str| line.trim().is_empty();
        let line_text = &text[line.span.start..line.next_line_start];
        if spans.binary_search_by_key(&line.span.start, |span| span.start).is_ok() {
            is_after_removal = true;
        } else if !is_blank(line_text) {
            is_after_removal = false;
            kept_lines.push(line_text);
        } else if !is_after_removal || kept_lines.last().is_some_and(|last| !is_blank(last)) {
            kept_lines.push(line_text);
        }
    }
    while is_after_removal && kept_lines.pop_if(|last| last.trim().is_empty()).is_some() {}
    [&text[..bom_end], &kept_lines.concat()].concat()
}

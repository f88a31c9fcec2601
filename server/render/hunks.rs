//! Renders the lines that differ between two texts. Each old line is shown above the line that replaces it.

use unicode_width::UnicodeWidthStr;

use super::page::{Block, Cell, Page};
use crate::analysis::compare::hunks::{Hunk, SourceLine};
use crate::model::words::count;

/// The maximum number of characters shown of a line.
const MAX_LINE_CHARACTERS: usize = 100;

/// The old or the new text of a comparison.
pub struct LabelledText<'a> {
    /// The label for this text's lines, such as a path or a revision.
    pub name: &'a str,
    /// The file that this side's lines link to, or `None` if they are not on disk.
    pub file: Option<&'a str>,
}

/// Renders up to `max_pairs` pairs of an old and a new line, and counts the rest. `sides` has the old text first.
pub fn render_line_pairs(hunks: &[Hunk], sides: [LabelledText; 2], max_pairs: usize) -> Page {
    let pairs = hunks
        .iter()
        .flat_map(|[old, new]| (0..old.len().max(new.len())).map(|index| [old.get(index), new.get(index)]));
    let pairs: Vec<[Option<&SourceLine>; 2]> = pairs.collect();
    let mut rows = Vec::new();
    for pair in pairs.iter().take(max_pairs) {
        for (side, sign) in [(0, '-'), (1, '+')] {
            let Some(line) = pair[side] else { continue };
            let other_line = pair[1 - side].map_or("", |other_line| &other_line.text);
            rows.push((
                format!("{sign} {}:{}", sides[side].name, line.number),
                side,
                line,
                other_line,
            ));
        }
    }
    let label_width = rows.iter().map(|(label, ..)| label.width()).max().unwrap_or(0);
    let block = |(label, side, line, other_line): (String, usize, &SourceLine, &str)| Block::Line {
        padding: label_width - label.width(),
        label: match sides[side].file {
            Some(file) => Cell::file(file, line.number).labelled(&label),
            None => Cell::Name(label),
        },
        text: around_difference(&line.text, other_line),
    };
    let omitted = pairs.len().checked_sub(max_pairs).filter(|omitted| *omitted > 0);
    let omitted =
        omitted.map(|omitted| Block::Detail(vec![Cell::Faint(format!("And {}.", count(omitted, "more line")))]));
    rows.into_iter().map(block).chain(omitted).collect()
}

/// Shortens a long line to the words around its first difference from `other`.
fn around_difference(text: &str, other: &str) -> String {
    if text.chars().count() <= MAX_LINE_CHARACTERS {
        return text.to_owned();
    }
    let common_prefix_len: usize = text
        .chars()
        .zip(other.chars())
        .take_while(|(a, b)| a == b)
        .map(|(a, _)| a.len_utf8())
        .sum();
    let earliest_start = text.floor_char_boundary(common_prefix_len.saturating_sub(MAX_LINE_CHARACTERS / 3));
    let start = match earliest_start {
        0 => 0,
        _ => text[earliest_start..common_prefix_len]
            .find(' ')
            .map_or(earliest_start, |space| earliest_start + space + 1),
    };
    let end = text[start..].char_indices().nth(MAX_LINE_CHARACTERS).map(|(limit, _)| {
        let limit = start + limit;
        text[common_prefix_len.min(limit)..limit]
            .rfind(' ')
            .map_or(limit, |space| common_prefix_len + space)
    });
    let ellipsis_if = |is_cut: bool| if is_cut { "…" } else { "" };
    [
        ellipsis_if(start > 0),
        &text[start..end.unwrap_or(text.len())],
        ellipsis_if(end.is_some()),
    ]
    .concat()
}

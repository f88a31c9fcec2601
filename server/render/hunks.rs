//! Shows the lines that differ, each old one above its new one, with both sides named.

use unicode_width::UnicodeWidthStr;

use super::page::{Block, Cell, Page};
use crate::analysis::compare::hunks::{Hunk, SourceLine};
use crate::model::words::count;

/// The maximum number of characters shown of a line.
const MOST_CHARACTERS: usize = 100;

/// One side of a comparison.
pub struct Side<'a> {
    pub name: &'a str,
    /// The file that this side's lines link to, or `None` if they are not on disk.
    pub file: Option<&'a str>,
}

/// Shows up to `most` pairs of lines, and counts the rest.
pub fn paired(hunks: &[Hunk], sides: [Side; 2], most: usize) -> Page {
    let pairs = hunks
        .iter()
        .flat_map(|[old, new]| (0..old.len().max(new.len())).map(|at| [old.get(at), new.get(at)]));
    let pairs: Vec<[Option<&SourceLine>; 2]> = pairs.collect();
    let mut rows = Vec::new();
    for pair in pairs.iter().take(most) {
        for (side, sign) in [(0, '-'), (1, '+')] {
            let Some(line) = pair[side] else { continue };
            let other = pair[1 - side].map_or("", |other| &other.text);
            rows.push((
                format!("{sign} {}:{}", sides[side].name, line.number),
                side,
                line,
                other,
            ));
        }
    }
    let width = rows.iter().map(|(label, ..)| label.width()).max().unwrap_or(0);
    let block = |(label, side, line, other): (String, usize, &SourceLine, &str)| Block::Line {
        padding: width - label.width(),
        label: match sides[side].file {
            Some(file) => Cell::file(file, line.number).labelled(&label),
            None => Cell::Name(label),
        },
        text: around_difference(&line.text, other),
    };
    let rest = pairs.len().checked_sub(most).filter(|rest| *rest > 0);
    let rest = rest.map(|rest| Block::Detail(vec![Cell::Faint(format!("And {}.", count(rest, "more line")))]));
    rows.into_iter().map(block).chain(rest).collect()
}

/// Shortens a long line to the words around its first difference from `other`.
fn around_difference(text: &str, other: &str) -> String {
    if text.chars().count() <= MOST_CHARACTERS {
        return text.to_owned();
    }
    let common_prefix_len: usize = text
        .chars()
        .zip(other.chars())
        .take_while(|(a, b)| a == b)
        .map(|(a, _)| a.len_utf8())
        .sum();
    let earliest = text.floor_char_boundary(common_prefix_len.saturating_sub(MOST_CHARACTERS / 3));
    let start = match earliest {
        0 => 0,
        _ => text[earliest..common_prefix_len]
            .find(' ')
            .map_or(earliest, |space| earliest + space + 1),
    };
    let end = text[start..].char_indices().nth(MOST_CHARACTERS).map(|(limit, _)| {
        let limit = start + limit;
        text[common_prefix_len.min(limit)..limit]
            .rfind(' ')
            .map_or(limit, |space| common_prefix_len + space)
    });
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    [
        dots(start > 0),
        &text[start..end.unwrap_or(text.len())],
        dots(end.is_some()),
    ]
    .concat()
}

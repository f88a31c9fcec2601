//! The files that a document or a pattern reaches, and what a key means.

use super::page::{Block, Cell, Page};
use crate::model::words::{code, count, grouped, names};
use crate::model::{Key, Values};

/// `files` are the first of `total`.
fn listed(files: &[String], total: usize) -> impl Iterator<Item = Block> {
    let mut rows: Vec<_> = files.iter().map(|file| vec![Cell::Link { path: file.clone(), line: 1 }]).collect();
    rows.extend(
        (total > files.len()).then(|| vec![Cell::Faint(format!("and {} more", grouped((total - files.len()) as u64)))]),
    );
    (!rows.is_empty()).then_some(Block::List { numbered: false, rows }).into_iter()
}

pub fn governed(document: &str, files: &[String], total: usize) -> Page {
    let title = Block::Title(format!("{} governs {}", code(document), count(total, "file")));
    let rest = (total > files.len()).then(|| Block::text("`whichrules governed` prints them all."));
    std::iter::once(title).chain(listed(files, total)).chain(rest).collect()
}

pub fn pattern(text: &str, files: &[String], total: usize) -> Page {
    std::iter::once(Block::text(format!("{} matches {}", code(text), count(total, "file"))))
        .chain(listed(files, total))
        .collect()
}

pub fn key(key: &Key) -> Page {
    let choices = if let Values::OneOf(values @ [_, _, ..]) = key.values {
        Some(Block::text(format!("One of {}.", names(values, "or"))))
    } else {
        None
    };
    [Block::Paragraph(vec![Cell::Alert(code(key.name))]), Block::text(key.about)].into_iter().chain(choices).collect()
}

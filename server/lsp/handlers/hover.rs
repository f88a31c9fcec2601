//! The hover on a key, a pattern or an id in a document.

use tower_lsp_server::ls_types::Position;

use super::ids;
use super::subject::Subject;
use crate::analysis::ide::completion::SchemaFile;
use crate::analysis::index::inventory;
use crate::analysis::index::pattern_matches::{LonePattern, all_matches};
use crate::render::page::{Block, Page};
use crate::render::reports::governed;

/// Returns the hover for a key, a pattern or an id. A pattern's hover needs the directory walk.
pub fn in_document(subject: &Subject, position: Position) -> Option<Page> {
    let (path, offset) = subject.cursor(position)?;
    if let Some(key) = SchemaFile::of(subject.view(), &path).and_then(|schema_file| schema_file.key_at(offset)) {
        return Some(governed::key(key));
    }
    match pattern_at(subject, position) {
        Some((written, pattern)) => Some(pattern_hover(subject, &written, pattern)),
        None => ids::hover(subject, &path, offset),
    }
}

/// Returns the pattern at a position, with its text as it is written.
pub fn pattern_at(subject: &Subject, position: Position) -> Option<(String, LonePattern)> {
    let (path, offset) = subject.cursor(position)?;
    let documents = inventory::documents_at(subject.view(), &path);
    documents
        .iter()
        .filter(|document| !document.is_borrowed)
        .find_map(|document| {
            let mut patterns = document.scope.patterns()?.items.iter();
            let pattern = patterns.find(|pattern| (pattern.span.start..=pattern.span.end).contains(&offset))?;
            Some((pattern.text.clone(), LonePattern::of(document, pattern)))
        })
}

fn pattern_hover(subject: &Subject, written: &str, pattern: LonePattern) -> Page {
    const MAX_LISTED_FILES: usize = 5;
    if !subject.project.may_walk() {
        return vec![Block::text(
            "This file is in no project, so the pattern's files are not listed.",
        )];
    }
    let files = all_matches(subject.view(), pattern);
    governed::pattern(written, &files[..files.len().min(MAX_LISTED_FILES)], files.len())
}

//! The hover inside a document: on a front matter key, a glob pattern, or an id by which documents refer to each other.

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
    let (path, offset) = subject.document_path_and_offset(position)?;
    if let Some(key) = SchemaFile::of(subject.view(), &path).and_then(|schema_file| schema_file.key_at(offset)) {
        return Some(governed::key_documentation_page(key));
    }
    match pattern_at(subject, position) {
        Some((pattern_text, pattern)) => Some(pattern_hover(subject, &pattern_text, pattern)),
        None => ids::hover(subject, &path, offset),
    }
}

/// Returns the glob pattern at a position, both as source text and in a form that can be matched by itself.
pub fn pattern_at(subject: &Subject, position: Position) -> Option<(String, LonePattern)> {
    let (path, offset) = subject.document_path_and_offset(position)?;
    let documents = inventory::documents_at(subject.view(), &path);
    // Several tools may read this file. Use the pattern as it is parsed by the tool that the file belongs to.
    documents
        .iter()
        .filter(|document| !document.belongs_to_another_tool)
        .find_map(|document| {
            let mut patterns = document.scope.patterns()?.items.iter();
            let pattern = patterns.find(|pattern| (pattern.span.start..=pattern.span.end).contains(&offset))?;
            Some((pattern.text.clone(), LonePattern::of(document, pattern)))
        })
}

/// Returns the hover that counts the files that a pattern matches, and lists the first few.
fn pattern_hover(subject: &Subject, pattern_text: &str, pattern: LonePattern) -> Page {
    const MAX_LISTED_FILES: usize = 5;
    if !subject.project.may_walk() {
        return vec![Block::text(
            "This file is in no project, so the pattern's files are not listed.",
        )];
    }
    let files = all_matches(subject.view(), pattern);
    governed::pattern(pattern_text, &files[..files.len().min(MAX_LISTED_FILES)], files.len())
}

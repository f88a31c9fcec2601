//! The hover on a key, a pattern or an id in a document.

use tower_lsp_server::ls_types::Position;

use super::ids;
use super::subject::{Progress, Subject};
use crate::analysis::ide::completion::Form;
use crate::analysis::index::inventory;
use crate::analysis::index::pattern_matches::{AllMatches, LonePattern};
use crate::db::{Pace, Paused};
use crate::model::Document;
use crate::render::page::{Block, Page};
use crate::render::reports::governed;
use crate::syntax::glob::Pattern;

pub fn in_document(
    subject: &Subject,
    position: Position,
    progress: &mut Progress<AllMatches>,
    pace: &Pace,
) -> Result<Option<Page>, Paused> {
    let Some((path, offset)) = subject.cursor(position) else {
        return Ok(None);
    };
    if let Some(key) = Form::of(subject.view(), &path).and_then(|form| form.key_at(offset)) {
        return Ok(Some(governed::key(key)));
    }
    for document in inventory::documents_at(subject.view(), &path)
        .iter()
        .filter(|document| !document.is_borrowed)
    {
        let mut patterns = document
            .scope
            .patterns()
            .into_iter()
            .flat_map(|patterns| &patterns.items);
        if let Some(pattern) = patterns.find(|pattern| (pattern.span.start..=pattern.span.end).contains(&offset)) {
            return on_pattern(subject, document, pattern, progress, pace).map(Some);
        }
    }
    Ok(ids::hover(subject, &path, offset))
}

fn on_pattern(
    subject: &Subject,
    document: &Document,
    pattern: &Pattern,
    progress: &mut Progress<AllMatches>,
    pace: &Pace,
) -> Result<Page, Paused> {
    const LISTED: usize = 5;
    let view = subject.view();
    if !subject.project.may_walk() || !view.is_walked() && progress.is_overdue() {
        return Ok(vec![Block::text("The project's files are still being listed.")]);
    }
    let search = progress
        .kept_for(view)
        .get_or_insert_with(|| AllMatches::new(LonePattern::of(document, pattern)));
    search.run(view, pace)?;
    search.files.sort_unstable();
    let first = &search.files[..search.files.len().min(LISTED)];
    Ok(governed::pattern(&pattern.text, first, search.files.len()))
}

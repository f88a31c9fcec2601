//! Assembles the text that one agent receives, and finds where tools truncate a document.

use super::resolve;
use crate::analysis::answer::Answer;
use crate::db::View;
use crate::model::{Chain, Entry, Filters, LeftOut, Reason, Target, Tool};
use crate::syntax::{Span, markdown, path};
use crate::tools::{self, Loader};

/// A contiguous part of one document. The span is empty if the file cannot be read as text.
pub struct Piece<'a> {
    pub entry: &'a Entry,
    pub span: Span,
}

/// Returns a chain's text in the order the model receives it, without the front matter and comments the tool removes.
pub fn pieces<'a>(view: &View, answer: &'a Answer, chain: &'a Chain) -> Vec<Piece<'a>> {
    let inlines_imports = tools::by_id(chain.tool.id).is_some_and(|loader| loader.inlines_imports(view));
    let mut pieces = Vec::new();
    for entry in chain
        .documents
        .iter()
        .filter(|entry| !inlines_imports || !matches!(entry.reason, Reason::Import { .. }))
    {
        add_pieces(&mut pieces, chain, entry, inlines_imports);
    }
    let hook_entries = answer.received_entries(chain).skip(chain.documents.len());
    pieces.extend(hook_entries.map(|entry| Piece {
        entry,
        span: entry.loaded_span(),
    }));
    pieces
}

/// Appends the pieces of `entry`. If `inlines_imports`, the tool replaces each import with the imported text, so the
/// pieces of that text go where the import is.
fn add_pieces<'a>(pieces: &mut Vec<Piece<'a>>, chain: &'a Chain, entry: &'a Entry, inlines_imports: bool) {
    let (loaded_span, text) = (entry.loaded_span(), entry.document.text());
    // The spans to cut out: comments that the tool removes, and imports, each with the entry that replaces it.
    let mut gaps: Vec<(Span, Option<&Entry>)> = Vec::new();
    if chain.tool.removes_comments {
        gaps.extend(
            markdown::block_comments(text, loaded_span.clone())
                .into_iter()
                .map(|comment| (comment, None)),
        );
    }
    for imported in chain.documents.iter().filter(|_| inlines_imports) {
        if let Reason::Import { importer, span } = &imported.reason
            && importer.real == entry.document.real
        {
            gaps.push((span.clone(), Some(imported)));
        }
    }
    gaps.sort_by_key(|(span, _)| span.start);
    let mut start = loaded_span.start;
    // The empty gap at the end makes the loop add the text after the last real gap.
    for (gap, imported) in gaps.into_iter().chain([(loaded_span.end..loaded_span.end, None)]) {
        let span = start.min(gap.start)..gap.start;
        if !text[span.clone()].trim().is_empty() || entry.document.contents.is_none() {
            pieces.push(Piece { entry, span });
        }
        if let Some(imported) = imported {
            add_pieces(pieces, chain, imported, inlines_imports);
        }
        start = gap.end;
    }
}

/// Returns the tools that truncate `file` even when the agent starts in the file's own folder, each with the byte
/// offset at which it stops reading. The offset is 0 if the tool's size limit leaves no room for the file.
pub fn truncation_offsets(view: &View, file: &str, loaders: &[&'static dyn Loader]) -> Vec<(&'static Tool, usize)> {
    let truncating_tools = loaders
        .iter()
        .filter(|loader| loader.may_cut())
        .map(|loader| loader.tool().id);
    let filters = Filters {
        start_folder: path::parent(file).to_owned(),
        tools: Some(truncating_tools.collect()),
        ..Filters::default()
    };
    let cut_offset = |chain: &Chain| {
        let entry = chain
            .documents
            .iter()
            .find(|entry| entry.document.is_at(file) && entry.truncated_to_bytes.is_some());
        let is_dropped_entirely = || {
            chain
                .excluded
                .iter()
                .any(|exclusion| exclusion.document.is_at(file) && exclusion.reason == LeftOut::OverBudget)
        };
        Some((
            chain.tool,
            entry
                .map(|entry| entry.loaded_span().end)
                .or_else(|| is_dropped_entirely().then_some(0))?,
        ))
    };
    resolve(view, &Target::file(file), &filters)
        .chains
        .iter()
        .filter_map(cut_offset)
        .collect()
}

//! The passages of the text that a model really gets: no header, nothing past a cut, no line that is only an import.

use crate::loaders;
use crate::model::Document;
use crate::syntax::passages::{Passage, Reading, passages};
use crate::syntax::{Span, imports, lines, path, trim};

/// `within` is the part of the document that its tool passes on.
pub fn of(document: &Document, within: Span) -> Vec<Passage> {
    let text = document.text();
    let alone = |span: &Span| Some(lines::line_at(text, span.start)).filter(|line| trim(text, line.clone()) == *span);
    // One that leads nowhere counts too, so that a document's passages stay the same while its imports come and go.
    let may_import = loaders::by_id(document.tool.id).is_some_and(|loader| loader.follows_imports());
    let mentions = if may_import {
        imports::in_prose(text, document.body)
    } else {
        Vec::new()
    };
    let mentions = mentions.into_iter().map(|mention| mention.span);
    let followed = document.imports.iter().map(|import| import.span.clone());
    let mut imports: Vec<Span> = mentions.chain(followed).filter_map(|span| alone(&span)).collect();
    imports.sort_by_key(|line| line.start);
    let resolve_link = |link: &str| resolved(path::parent(&document.real), link);
    let reading = Reading {
        removes_comments: document.tool.removes_comments,
        skipped_lines: &imports,
        resolve_link: &resolve_link,
    };
    passages(text, within, &reading)
}

/// By its text alone, so that a passage stays the same while the files that it names come and go.
fn resolved(folder: &str, link: &str) -> String {
    let is_path = !link.is_empty() && !link.starts_with(['#', '?']) && !link.starts_with("//") && !link.contains(':');
    let from_root = is_path
        .then(|| path::follow(if link.starts_with('/') { "" } else { folder }, link))
        .flatten();
    from_root.map_or_else(|| link.to_owned(), |target| format!("/{target}"))
}

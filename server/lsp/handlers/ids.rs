//! Hover, go to definition and find references for ids.

use tower_lsp_server::ls_types::{Location, Position};

use super::subject::Subject;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::symbols;
use crate::model::words::code;
use crate::model::{NamedPath, Symbol};
use crate::render::page::{Block, Cell, Page};
use crate::render::reports::governed;
use crate::syntax::path;

/// Returns the declarations and uses of the id at a position, filtered by `is_wanted`.
pub fn occurrences(
    subject: &Subject,
    position: Position,
    is_wanted: impl Fn(&Symbol) -> bool,
) -> Option<Vec<Location>> {
    let (path, offset) = subject.cursor(position)?;
    let id = symbols::at(subject.view(), &path, offset)?;
    let inventory = subject.project.inventory([path::parent(&path)]);
    let found = symbols::occurrences(&inventory, &id).filter(|(_, symbol)| is_wanted(symbol));
    let located = found.filter_map(|(document, symbol)| {
        let uri = if document.path == path {
            subject.uri.clone()
        } else {
            subject.project.uri(&document.path)?
        };
        Some(Location::new(
            uri,
            subject.positions(document.source.as_ref()?).range(&symbol.span),
        ))
    });
    Some(located.collect())
}

pub fn hover(subject: &Subject, path: &NamedPath, offset: usize) -> Option<Page> {
    let id = symbols::at(subject.view(), path, offset)?;
    // A document can only use ids declared along its own path, so the directory walk is not needed.
    let inventory = Inventory::along(subject.view(), [path::parent(path)]);
    let (document, declared, about) = symbols::occurrences(&inventory, &id)
        .find_map(|(document, symbol)| Some((document, symbol, symbol.about.as_ref()?)))?;
    let mut title = vec![Cell::Alert(code(&id.name))];
    if document.path != *path {
        title.extend([Cell::Text("in".into()), Cell::link(document, declared.span.start)]);
    }
    let mut page = vec![Block::Paragraph(title)];
    page.extend(governed::about(about));
    Some(page)
}

//! Hover, go to definition and find references for ids.
//!
//! An id is a name that one document declares and others refer to, as in `supersedes` or `depends_on`.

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
    let (path, offset) = subject.document_path_and_offset(position)?;
    let id = symbols::at(subject.view(), &path, offset)?;
    let inventory = subject.project.inventory([path::parent(&path)]);
    let wanted_occurrences = symbols::occurrences(&inventory, &id).filter(|(_, symbol)| is_wanted(symbol));
    let locations = wanted_occurrences.filter_map(|(document, symbol)| {
        let uri = if document.path == path {
            subject.uri.clone()
        } else {
            subject.project.uri(&document.path)?
        };
        Some(Location::new(
            uri,
            subject.positions(document.contents.as_ref()?).range(&symbol.span),
        ))
    });
    Some(locations.collect())
}

/// Returns the hover for the id at a byte offset, which shows the details of the id's declaration.
pub fn hover(subject: &Subject, path: &NamedPath, offset: usize) -> Option<Page> {
    let id = symbols::at(subject.view(), path, offset)?;
    // A document can only use ids declared for its own folder or an ancestor, so the walk is not needed.
    let inventory = Inventory::of_folders_and_ancestors(subject.view(), [path::parent(path)]);
    // Only a declaration has details in `declaration_details`.
    let (document, declaration, details) = symbols::occurrences(&inventory, &id)
        .find_map(|(document, symbol)| Some((document, symbol, symbol.declaration_details.as_ref()?)))?;
    let mut title = vec![Cell::Alert(code(&id.name))];
    if document.path != *path {
        title.extend([Cell::Text("in".into()), Cell::link(document, declaration.span.start)]);
    }
    let mut page = vec![Block::Paragraph(title)];
    page.extend(governed::id_page(details));
    Some(page)
}

//! Finds where ids are declared and used.

use std::rc::Rc;

use super::inventory::{self, Inventory};
use crate::db::View;
use crate::model::{Document, Symbol};

/// Returns the id at an offset in a file.
pub fn at(view: &View, path: &str, offset: usize) -> Option<Symbol> {
    let documents = inventory::documents_at(view, path);
    documents
        .iter()
        .flat_map(|document| &document.symbols)
        .find(|symbol| (symbol.span.start..=symbol.span.end).contains(&offset))
        .cloned()
}

/// Returns all declarations and uses of a symbol.
pub fn occurrences<'a>(
    inventory: &'a Inventory,
    of: &'a Symbol,
) -> impl Iterator<Item = (&'a Rc<Document>, &'a Symbol)> {
    let all = inventory
        .documents()
        .flat_map(|document| document.symbols.iter().map(move |symbol| (document, symbol)));
    all.filter(|(_, symbol)| symbol.namespace == of.namespace && symbol.name == of.name)
}

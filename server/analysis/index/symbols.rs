//! Finds where symbols are declared and used. A symbol is an id by which one document refers to another.

use std::rc::Rc;

use super::inventory::{self, Inventory};
use crate::db::View;
use crate::model::{Document, Symbol};

/// Returns the symbol at an offset in a file.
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
    wanted: &'a Symbol,
) -> impl Iterator<Item = (&'a Rc<Document>, &'a Symbol)> {
    let all_symbols = inventory
        .documents()
        .flat_map(|document| document.symbols.iter().map(move |symbol| (document, symbol)));
    all_symbols.filter(|(_, symbol)| symbol.namespace == wanted.namespace && symbol.name == wanted.name)
}

//! Hover, go to definition and find references for ids.

use tower_lsp_server::ls_types::{Location, Position, Uri};

use crate::analysis::check::Inventory;
use crate::analysis::symbols;
use crate::lsp::convert::Positions;
use crate::lsp::projects::Project;
use crate::lsp::workspace::Workspace;
use crate::model::Symbol;
use crate::model::words::{code, shortened};
use crate::render::markdown;
use crate::render::page::{Block, Cell};
use crate::syntax::path;

impl Workspace {
    /// The declarations and uses of the id at a position that pass the test.
    pub fn occurrences(
        &mut self,
        uri: &Uri,
        position: Position,
        is_wanted: impl Fn(&Symbol) -> bool,
    ) -> Option<Vec<Location>> {
        let unit = self.unit;
        let (project, path, offset) = self.cursor(uri, position)?;
        let id = symbols::at(&project.view, &path, offset)?;
        let inventory = project.inventory([path::parent(&path)]);
        let found = symbols::occurrences(&inventory, &id).filter(|(_, symbol)| is_wanted(symbol));
        let located = found.filter_map(|(document, symbol)| {
            let range = Positions::new(&project.view, document.identity(), document.text(), unit).range(&symbol.span);
            Some(Location::new(if document.path == path { uri.clone() } else { project.uri(&document.path)? }, range))
        });
        Some(located.collect())
    }
}

impl Project {
    pub(super) fn id_hover(&self, path: &str, offset: usize) -> Option<String> {
        let id = symbols::at(&self.view, path, offset)?;
        // An id that a document may name is declared on the way to it, so no walk is needed.
        let inventory = Inventory::along(&self.view, [path::parent(path)]);
        let (document, declared, about) =
            symbols::occurrences(&inventory, &id).find_map(|(d, s)| Some((d, s, s.about.as_ref()?)))?;
        let place =
            (document.path != path).then(|| [Cell::Text("in".into()), Cell::link(document, declared.span.start)]);
        let mut page = vec![Block::Paragraph(
            [Cell::Alert(code(&id.name))].into_iter().chain(place.into_iter().flatten()).collect(),
        )];
        page.extend(about.iter().map(|line| Block::text(shortened(line, 600))));
        Some(markdown::write(&page, &|path, line| self.link(path, line)))
    }
}

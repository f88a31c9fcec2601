//! The answers to requests. Each renders an analysis, and decides nothing about what applies.

mod authoring;
pub mod chain;
mod ids;
pub mod reach;

use tower_lsp_server::ls_types::{Position, Uri};

use super::convert::Positions;
use super::projects::Project;
use super::workspace::Workspace;
use crate::analysis::check;
use crate::model::Target;

impl Workspace {
    /// The project, path and byte offset of a position in a file that can be read.
    fn cursor(&mut self, uri: &Uri, position: Position) -> Option<(&mut Project, String, usize)> {
        let unit = self.unit;
        let (project, target) = self.subject(uri)?;
        // Only documents are read, so that a source file's text is never copied.
        let document = check::documents_at(&project.view, &target.path).into_iter().next()?;
        let offset = Positions::new(&project.view, document.identity(), document.text(), unit).offset(position);
        Some((project, document.path.clone(), offset))
    }

    /// What there is to say at this very place in a document.
    pub fn own_hover(&mut self, uri: &Uri, position: Position) -> Option<String> {
        let outbox = self.outbox.clone();
        let (project, path, offset) = self.cursor(uri, position)?;
        project
            .key_hover(&path, offset)
            .or_else(|| project.pattern_hover(&path, offset, &outbox))
            .or_else(|| project.id_hover(&path, offset))
    }

    /// The project and target that a request is about.
    fn subject(&mut self, uri: &Uri) -> Option<(&mut Project, Target)> {
        let place = self.locate(uri)?;
        let project = self.projects.get_mut(&place.root)?;
        let is_folder = project.view.is_folder(&place.path);
        Some((project, Target { path: place.path, is_folder }))
    }
}

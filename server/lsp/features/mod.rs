//! The answers to requests. Each renders an analysis, and decides nothing about what applies.

pub mod chain;

use tower_lsp_server::ls_types::Uri;

use super::projects::Project;
use super::workspace::Workspace;
use crate::model::Target;

impl Workspace {
    /// The project and target that a request is about.
    fn subject(&mut self, uri: &Uri) -> Option<(&mut Project, Target)> {
        let place = self.locate(uri)?;
        let project = self.projects.get_mut(&place.root)?;
        let is_folder = project.view.is_folder(&place.path);
        Some((project, Target { path: place.path, is_folder }))
    }
}

//! One module per tool. A loader says which files are its tool's, how it reads one, and what it loads for a path.

mod agents_md;
mod claude;
mod codex;
mod common;
mod copilot;
mod cursor;
pub mod elowen;
mod gemini;
pub mod majordomus;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use crate::model::{Chain, Diagnostic, Document, Filters, Query, Schema, Tool};
use crate::project::{Listing, View};
use crate::syntax::path;

/// In the order in which answers list them.
pub static ALL: &[&dyn Loader] = &[
    &elowen::Elowen,
    &majordomus::Majordomus,
    &claude::Claude,
    &codex::Codex,
    &copilot::Copilot,
    &cursor::Cursor,
    &gemini::Gemini,
    &agents_md::AgentsMd,
];

pub fn ids() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|loader| loader.tool().id)
}

#[cfg(test)]
pub static SCHEMAS: &[&Schema] = &[
    &elowen::module::SCHEMA,
    &claude::paths::SCHEMA,
    &copilot::scoped::SCHEMA,
    &cursor::mdc::SCHEMA,
    &majordomus::schemas::CONTEXT,
    &majordomus::schemas::RULE,
    &majordomus::schemas::MANIFEST,
    &elowen::workflow::SCHEMA,
];

pub trait Loader: Sync {
    fn tool(&self) -> &'static Tool;

    /// Whether this folder shows that the tool is in use, there and below.
    fn is_marked(&self, view: &View, folder: &str, listing: &Listing) -> bool;

    /// Endings of the names, in any letter case, that make a folder worth a survey. The root always is.
    fn name_endings(&self, view: &View) -> Vec<String>;

    /// The files that this folder gives the tool, those in its rule folders and near misses included.
    fn survey(&self, view: &View, folder: &str) -> Survey;

    /// What the tool loads for a path. It looks only at the path's ancestors and at rule folders.
    fn chain(&self, view: &View, query: Query) -> Chain;

    /// What is worth knowing about this folder even where the tool is not detected, since it needs no file of its own.
    fn undetected(&self, _view: &View, _folder: &str) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Faults that take more than one folder's survey to see: between unrelated folders, or against git's index.
    /// They are kept out of surveys, which a lens waits for.
    fn compare(&self, _view: &View, _documents: &mut dyn Iterator<Item = &Document>) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Those of `others` that build on `document`. By default, a folder's file is built on by those below it.
    fn heirs<'a>(
        &self,
        _view: &View,
        document: &Document,
        others: &mut dyn Iterator<Item = &'a Document>,
    ) -> Vec<&'a Document> {
        let folder = &document.scope.folder;
        let is_below = |other: &Document| other.scope.folder != *folder && path::contains(folder, &other.scope.folder);
        others
            .filter(|other| {
                document.is_folder_file() && other.is_folder_file() && other.left_out.is_none() && is_below(other)
            })
            .collect()
    }

    /// Whether chains in this folder can differ from those of the nearest folder above that holds documents.
    fn varies_by_folder(&self, _folder: &str) -> bool {
        false
    }

    /// The keys for a file that is no document yet, but would be with them.
    fn expected_schema(&self, _view: &View, _file: &str) -> Option<&'static Schema> {
        None
    }

    /// The smallest valid set-up, by path. Empty where one Markdown file is all that the tool needs.
    fn starter(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// What an explanation should say besides the chain.
    fn notes(&self, _view: &View, _query: Query, _chain: &Chain) -> Vec<String> {
        Vec::new()
    }

    /// Why the user's filters make no sense in this project, if they do not.
    fn objection(&self, _view: &View, _filters: &Filters) -> Option<String> {
        None
    }
}

#[derive(Default)]
pub struct Survey {
    pub documents: Vec<Rc<Document>>,
    /// Beyond those that each document carries.
    pub diagnostics: Vec<Diagnostic>,
}

impl Survey {
    fn of(documents: &[Rc<Document>]) -> Self {
        Self { documents: documents.to_vec(), diagnostics: Vec::new() }
    }
}

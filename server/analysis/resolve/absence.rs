//! Explains why a tool does not load a document's text for a file.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::file_classes;
use crate::analysis::index::detect;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{Chain, Document, Exclusion, LeftOut, Mismatch, RealPath, Scope, Target, Tool};
use crate::syntax::path;
use crate::tools::Loader;

/// The reason that a tool does not load all of a document for a file.
#[derive(Clone, Debug)]
pub enum Absence {
    /// The tool considers the document for the file, and leaves it out.
    LeftOut(Exclusion),
    /// The tool reads only this many bytes of the document.
    Cut(u64),
    /// The document governs only this folder, which does not contain the file.
    GovernsOtherFolder(String),
    /// The tool's whole chain is invalid, and this is its first problem.
    Invalid(Exclusion),
    /// The tool does not treat the file as a document.
    NotADocumentForTool,
}

/// Two exclusions are equal if they leave out the same document for the same reason, even for different tools.
impl PartialEq for Absence {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::LeftOut(one), Self::LeftOut(other)) | (Self::Invalid(one), Self::Invalid(other)) => {
                (&one.document.path, &one.reason) == (&other.document.path, &other.reason)
            }
            (Self::Cut(one), Self::Cut(other)) => one == other,
            (Self::GovernsOtherFolder(one), Self::GovernsOtherFolder(other)) => one == other,
            (Self::NotADocumentForTool, Self::NotADocumentForTool) => true,
            _ => false,
        }
    }
}

/// A project's instruction documents, grouped by real file. A reading is one tool's document for a file.
pub struct DocumentsByRealFile(FxHashMap<RealPath, Vec<Rc<Document>>>);

impl DocumentsByRealFile {
    pub fn of(inventory: &Inventory) -> Self {
        let mut by_file = FxHashMap::<_, Vec<_>>::default();
        for document in inventory.documents().filter(|document| document.kind.is_instructions()) {
            by_file.entry(document.real.clone()).or_default().push(document.clone());
        }
        Self(by_file)
    }

    pub fn files(&self) -> impl Iterator<Item = &RealPath> {
        self.0.keys()
    }

    /// Returns every tool's reading of a file.
    pub fn of_file(&self, file: &str) -> &[Rc<Document>] {
        self.0.get(file).map_or(&[], Vec::as_slice)
    }

    /// Returns one tool's reading of a file.
    pub fn for_tool<'a>(&'a self, tool: &Tool, file: &RealPath) -> Option<&'a Rc<Document>> {
        self.0.get(file)?.iter().find(|document| document.tool == tool)
    }

    /// Returns why the tool does not load `document` for `file` when the agent starts at the root.
    pub fn why_not_loaded(&self, view: &View, loader: &'static dyn Loader, document: &RealPath, file: &str) -> Absence {
        self.why_not_loaded_starting_in(view, loader, document, file, "")
    }

    /// Returns why the tool does not load `document` for `file` when the agent starts in `start_folder`.
    pub fn why_not_loaded_starting_in(
        &self,
        view: &View,
        loader: &'static dyn Loader,
        document: &RealPath,
        file: &str,
        start_folder: &str,
    ) -> Absence {
        let chain =
            file_classes::chain_with_exclusions(view, loader, &Target::file(file), path::parent(file), start_folder);
        if let Some(first_problem) = chain.excluded.first().filter(|_| !chain.is_resolvable) {
            return Absence::Invalid(first_problem.clone());
        }
        let mut entries = chain.documents.iter().filter(|entry| entry.document.real == *document);
        if let Some(bytes) = entries.find_map(|entry| entry.truncated_to_bytes) {
            return Absence::Cut(bytes);
        }
        if let Some(exclusion) = chain
            .excluded
            .iter()
            .find(|exclusion| exclusion.document.real == *document)
        {
            return Absence::LeftOut(exclusion.clone());
        }
        let in_inventory = self.for_tool(loader.tool(), document).cloned();
        let Some(document) = in_inventory.or_else(|| implied_reading(view, loader, document)) else {
            return Absence::NotADocumentForTool;
        };
        let left_out = |reason| {
            Absence::LeftOut(Exclusion {
                document: document.clone(),
                reason,
            })
        };
        match (document.left_out(), &document.scope) {
            (Some(reason), _) => left_out(reason),
            (None, scope) if !path::contains(scope.folder(), file) => {
                Absence::GovernsOtherFolder(scope.folder().to_owned())
            }
            (None, Scope::Patterns { .. } | Scope::Layer { .. }) => left_out(LeftOut::NoMatch(Mismatch::File)),
            (None, _) => Absence::NotADocumentForTool,
        }
    }
}

/// Returns a file's document for a tool that would read it but shows no sign of being in use.
/// An inventory lacks such documents, because it covers active tools only.
fn implied_reading(view: &View, loader: &'static dyn Loader, file: &RealPath) -> Option<Rc<Document>> {
    let is_implied = |folder: &&str| {
        detect::implied(view, folder)
            .iter()
            .any(|implied| implied.tool() == loader.tool())
    };
    path::folders_from_root(path::parent(file))
        .filter(is_implied)
        .flat_map(|folder| loader.survey(view, folder).documents)
        .find(|document| document.kind.is_instructions() && document.real == *file)
}

/// Returns the tool's chain for `file` when the agent starts at the root.
///
/// The chain's `excluded` list omits the rules whose patterns do not match, so such rules cost no time.
pub fn chain_for(view: &View, loader: &'static dyn Loader, file: &str) -> Chain {
    file_classes::chain_with_exclusions(view, loader, &Target::file(file), path::parent(file), "")
}

//! What the rest of whichrules asks of a tool. A [`crate::tools::spec::ToolSpec`] answers all of it.

use std::rc::Rc;

use super::spec::sync_target::SyncTarget;
use super::spec::{Hook, Role};
use crate::db::{Part, Parts, View};
use crate::model::{Catalog, Chain, Detail, Diagnostic, Document, Extent, Filters, Kind, Query, Schema, Tool};
use crate::syntax::glob::PatternIndex;
use crate::syntax::path;

pub trait Loader: Sync {
    fn tool(&self) -> &'static Tool;

    fn role(&self) -> Role;

    /// The finest aim that its own files can take, when it starts at the root.
    fn narrowest_extent(&self) -> Extent;

    /// Whether text can be kept from it for some files, be it only by where it starts.
    fn can_scope(&self) -> bool {
        true
    }

    /// Whether it reads a folder's file only when it starts in or below that folder.
    fn needs_start_in_folder(&self) -> bool {
        self.can_scope() && self.narrowest_extent() == Extent::Everywhere
    }

    /// How many bytes it reads in all, when it starts in this folder.
    fn budget(&'static self, _view: &View, _from: &str) -> Option<u64> {
        None
    }

    /// Whether this folder shows that the tool is in use, there and below.
    fn is_marked(&'static self, view: &View, folder: &str) -> bool;

    /// The same in words.
    fn detected_by(&self) -> String;

    /// Endings of the names, in any letter case, without which a folder below the root gives the tool nothing.
    fn name_endings(&'static self, view: &View) -> Vec<String>;

    /// The files that this folder gives the tool, those in its rule folders and near misses included.
    fn survey(&'static self, view: &View, folder: &str) -> Survey;

    /// What the tool loads for a path. It looks only at the path's ancestors and at rule folders.
    fn chain(&'static self, view: &View, query: Query) -> Chain;

    /// The skills, commands and sub-agents that it tells its model of for a path, and those that it does not.
    fn catalog(&'static self, _view: &View, _query: Query) -> Catalog {
        Catalog::empty(self.tool())
    }

    /// The folders that it searches for rules, as seen from the folder whose rules they are.
    fn rule_folders(&self) -> Vec<&'static str>;

    /// The folders of a project in which it looks for skills. The first is where `sync` puts one.
    fn skill_folders(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// The sub-agents that it can start here, built-in ones included.
    fn agents(&'static self, _view: &View, _query: Query) -> Vec<String> {
        Vec::new()
    }

    /// Its files in the user's own folders and the managed ones, whether or not they load.
    /// Those that lie in the view's root have the paths of a project's.
    fn personal_documents(&'static self, _view: &View) -> Vec<Rc<Document>> {
        Vec::new()
    }

    /// Whether the user has a folder for it, and so uses it in projects that show no sign of it.
    fn is_installed(&'static self, _view: &View) -> bool {
        false
    }

    /// Whether the view's root lies in a folder where the user keeps files for it.
    fn is_users_folder(&'static self, _view: &View) -> bool {
        false
    }

    /// Every pattern of this folder's documents on which the chain of a file at or below it can depend.
    /// Two files have one chain if they lie below the same documents, and match the same of these.
    fn conditions(&'static self, view: &View, folder: &str) -> Vec<Rc<PatternIndex>>;

    /// Whether chains in this folder can differ from those of the nearest folder above that holds documents.
    fn varies_by_folder(&self, _folder: &str) -> bool {
        false
    }

    /// Whether the file, should it exist, can change the tool's chains without being a document.
    fn is_steered_by(&self, _file: &str) -> bool {
        false
    }

    /// Whether an imported text stands in the place of its import, and not after its importer.
    fn inlines_imports(&'static self, _view: &View) -> bool {
        false
    }

    /// Whether its survey of the root asks which files git tracks.
    fn needs_git_index(&self, _view: &View) -> bool {
        false
    }

    /// Whether it ever reads only the start of a document.
    fn may_cut(&self) -> bool {
        false
    }

    /// Whether this folder has documents for a tool that needs no file of its own, and so may be in use unseen.
    fn is_implied(&self, _view: &View, _folder: &str) -> bool {
        false
    }

    /// `None` for a tool that `sync` and `split` do not write for.
    fn sync_target(&'static self) -> Option<&'static SyncTarget> {
        None
    }

    fn hook(&self) -> Option<&Hook> {
        None
    }

    /// Whether it wrote this text, for one agent, from documents that others are given directly.
    fn has_generated(&self, _text: &str) -> bool {
        false
    }

    /// Rules that govern every file and are in no chain, as one text for an agent.
    fn rule_set_document(&self, _view: &View) -> Option<Rc<Document>> {
        None
    }

    /// Faults that take more than one folder's survey to see: between unrelated folders, or against git's index.
    /// They are kept out of surveys, which a lens waits for.
    fn cross_check(&'static self, _view: &View, _documents: &[&Document]) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Those of `others` that build on `document`. By default, a folder's file is built on by those below it.
    fn dependents<'a>(
        &self,
        _view: &View,
        document: &Document,
        others: &mut dyn Iterator<Item = &'a Document>,
    ) -> Vec<&'a Document> {
        if !matches!(document.kind, Kind::FolderFile | Kind::Imported) {
            return Vec::new();
        }
        let folder = document.scope.folder();
        let is_below =
            |other: &Document| path::relative(folder, other.scope.folder()).is_some_and(|way| !way.is_empty());
        others
            .filter(|other| other.kind == Kind::FolderFile && other.loads() && is_below(other))
            .collect()
    }

    /// The keys of each kind of file that it reads.
    #[cfg(test)]
    fn schemas(&self) -> Vec<&'static Schema>;

    /// The keys for a file that is no document yet, but would be with them.
    fn expected_schema(&self, view: &View, file: &str) -> Option<&'static Schema>;

    /// The smallest valid set-up, by path. Empty where one Markdown file is all that the tool needs.
    fn starter(&self) -> Vec<(&'static str, String)>;

    /// What an explanation should say besides the chain.
    fn notes(&'static self, view: &View, query: Query, chain: &Chain) -> Vec<String>;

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

/// The part of some documents that decides which chains hold them.
pub fn outline() -> Part {
    Part::named("outline")
}

/// The part of a loader's documents that a chain of this detail depends on.
pub fn part_for(detail: Detail) -> Part {
    if detail == Detail::Full { Part::WHOLE } else { outline() }
}

pub fn structure_differences<'a>(
    now: impl ExactSizeIterator<Item = &'a Rc<Document>>,
    earlier: impl ExactSizeIterator<Item = &'a Rc<Document>>,
) -> Vec<Part> {
    let is_same = now.len() == earlier.len() && now.zip(earlier).all(|(now, earlier)| now.has_same_structure(earlier));
    if is_same { Vec::new() } else { vec![outline()] }
}

impl Parts for Document {
    fn differences(&self, earlier: &Self) -> Vec<Part> {
        if self.has_same_structure(earlier) {
            Vec::new()
        } else {
            vec![outline()]
        }
    }
}

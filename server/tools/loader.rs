//! The traits through which whichrules queries a tool. [`crate::tools::spec::ToolSpec`] implements them.

use std::rc::Rc;

use super::spec::sync_target::SyncTarget;
use super::spec::transcripts::TranscriptFormat;
use super::spec::{Hook, Role};
use crate::db::{Part, Parts, View};
use crate::model::{
    Catalog, Chain, Detail, Diagnostic, Document, Extent, Filters, Kind, Query, RuleSetState, Schema, Tool,
};
use crate::syntax::glob::PatternIndex;
use crate::syntax::path;

/// A model of how one tool finds and loads its documents.
pub trait Loader: Detect + Discover + Resolve + ListSkills + ReadUserFiles + Author {}

impl<T: Detect + Discover + Resolve + ListSkills + ReadUserFiles + Author> Loader for T {}

/// Which tool a loader is for.
pub trait Identify: Sync {
    fn tool(&self) -> &'static Tool;

    fn role(&self) -> Role;

    /// The tool that replaces this one, if this one is a legacy tool.
    fn successor(&self) -> Option<&'static Tool> {
        None
    }
}

/// How to tell that a tool is in use.
pub trait Detect: Identify {
    /// Whether this folder has a marker, which shows that the tool is in use in the folder and below it.
    fn is_marked(&'static self, view: &View, folder: &str) -> bool;

    /// Whether `file` is one of the tool's markers or lies inside one, as `.claude/rules/a.md` does for Claude Code.
    fn owns(&self, _file: &str) -> bool {
        false
    }

    /// Describes the tool's markers for the user.
    fn detected_by(&self) -> String;

    /// Whether this folder has documents that the tool reads without any set-up, so it may be in use without a marker.
    fn is_implied(&self, _view: &View, _folder: &str) -> bool {
        false
    }

    /// Whether the project is a submodule or a worktree, and the checkout that it belongs with has a marker.
    fn is_marked_in_other_checkout(&'static self, _view: &View) -> bool {
        false
    }

    /// Whether the tool's own folder, such as `~/.claude`, exists. If so, the user is assumed to run the tool even in
    /// projects without its markers.
    fn is_installed(&'static self, _view: &View) -> bool {
        false
    }
}

/// How to find a tool's documents in a project, whichever files they govern.
pub trait Discover: Identify {
    /// The case-insensitive name suffixes that can matter to the tool.
    /// A folder below the root has no documents for the tool unless one of its entries ends with such a suffix.
    fn name_suffixes(&'static self, view: &View) -> Vec<String>;

    /// Finds the tool's documents in this folder, including those in its rule folders.
    /// It also finds near misses: files that were meant to load, but have the wrong name or location.
    fn survey(&'static self, view: &View, folder: &str) -> Survey;

    /// Finds problems that one folder's survey cannot see, because they involve unrelated folders or git's index. These
    /// checks are kept out of surveys, because the editor's code lenses wait for the surveys to finish.
    fn cross_check(&'static self, _view: &View, _documents: &[&Document]) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// The folders that the tool searches for rules, relative to the folder that the rules belong to.
    fn rule_folders(&self) -> Vec<&'static str>;

    /// The paths at which the tool reads documents, relative to a project folder: files, rule folders and skill
    /// directories.
    fn places(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// The names of the hidden folders that the tool keeps its files in, such as `.claude`.
    fn own_folders(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Whether the survey of the root needs to know which files git tracks.
    fn needs_git_index(&self, _view: &View) -> bool {
        false
    }

    /// Whether a file at this path would configure the tool, as a settings file or an ignore file does. Such a file can
    /// change the tool's chains, although it is in none of them.
    fn is_configured_by(&self, _file: &str) -> bool {
        false
    }

    /// The documents among `others` that build on `document`. By default, these are the folder files below it.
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
        let is_below = |other: &Document| {
            path::relative(folder, other.scope.folder()).is_some_and(|subfolder| !subfolder.is_empty())
        };
        others
            .filter(|other| other.kind == Kind::FolderFile && other.loads() && is_below(other))
            .collect()
    }

    /// Whether the tool generated this text, as a copy for one agent of documents that other agents receive directly.
    fn has_generated(&self, _text: &str) -> bool {
        false
    }
}

/// How a tool chooses the documents for one path.
pub trait Resolve: Identify {
    /// Resolves what the tool loads for a path, looking only at the path's ancestors and at rule folders.
    fn chain(&'static self, view: &View, query: Query) -> Chain;

    /// Returns the patterns in this folder's documents that can affect the chain of a file at or below the folder. Two
    /// files have the same chain if they are below the same documents and match the same patterns.
    fn pattern_indexes(&'static self, view: &View, folder: &str) -> Vec<Rc<PatternIndex>>;

    /// Whether files in this folder can have different chains from files in its ancestors, even if the folder has no
    /// documents of its own.
    fn varies_by_folder(&self, _folder: &str) -> bool {
        false
    }

    /// The most precise way in which the tool can limit a document to some files, when the agent starts at the root: by
    /// patterns, by folder, or not at all.
    fn narrowest_extent(&self) -> Extent;

    /// Whether the tool can limit a document to some files, even if only by starting the agent in a subfolder.
    fn can_scope(&self) -> bool {
        true
    }

    /// Whether the tool reads a folder file only when the agent starts in or below that folder.
    fn needs_start_in_folder(&self) -> bool {
        self.can_scope() && self.narrowest_extent() == Extent::Everywhere
    }

    /// The total number of bytes that the tool reads when it starts in the given folder, if it has such a limit.
    fn budget(&'static self, _view: &View, _start_folder: &str) -> Option<u64> {
        None
    }

    /// Whether the tool ever truncates a document.
    fn may_cut(&self) -> bool {
        false
    }

    /// Whether imported text replaces its import, instead of following the importing document.
    fn inlines_imports(&'static self, _view: &View) -> bool {
        false
    }

    /// Returns the state of the tool's rule set, or `None` if it has none.
    fn rule_set(&self, _view: &View) -> Option<RuleSetState> {
        None
    }

    /// Returns one document that combines the tool's rule set: the rules that govern every file, but that the tool
    /// lists in no chain. Only Majordomus has a rule set.
    fn rule_set_document(&self, _view: &View) -> Option<Rc<Document>> {
        None
    }

    /// Returns sentences to show the user beside the chain, such as which folder the tool treats as its root.
    fn notes(&'static self, view: &View, query: Query, chain: &Chain) -> Vec<String>;

    /// Returns an error message if the user's filters, such as a provider name, are invalid for this project.
    fn filter_error(&self, _view: &View, _filters: &Filters) -> Option<String> {
        None
    }
}

/// How a tool lists skills, commands and sub-agents for its model.
pub trait ListSkills: Identify {
    /// The skills, commands and sub-agents that the tool lists for its model at a path, and those it leaves out.
    fn catalog(&'static self, _view: &View, _query: Query) -> Catalog {
        Catalog::empty(self.tool())
    }

    /// The project folders in which the tool looks for skills. `sync` writes skills to the first.
    fn skill_folders(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Returns the project's settings file, if it turns on plug-ins that are stored outside the project.
    fn settings_file_with_outside_plugins(&'static self, _view: &View) -> Option<&'static str> {
        None
    }

    /// Reads a `SKILL.md` as the tool would if the file were in one of its skill directories. Returns `None` if the
    /// tool has no skills.
    fn read_as_skill(&'static self, _view: &View, _file: &str) -> Option<Rc<Document>> {
        None
    }

    /// The names of the sub-agents that the tool can start for this query, including built-in ones.
    fn agents(&'static self, _view: &View, _query: Query) -> Vec<String> {
        Vec::new()
    }
}

/// How to find a tool's documents outside the project.
pub trait ReadUserFiles: Identify {
    /// Returns the tool's documents that the user or an administrator keeps outside projects, whether or not they load.
    /// A document that is inside the view's root gets a path relative to that root.
    fn personal_documents(&'static self, _view: &View) -> Vec<Rc<Document>> {
        Vec::new()
    }

    /// Returns the tool's folder on the user's disk and the format of the transcripts in it, if whichrules can read them.
    fn transcripts(&'static self, _view: &View) -> Option<(String, &'static TranscriptFormat)> {
        None
    }

    /// Whether the view's root is inside a folder where the user keeps files for the tool.
    fn is_users_folder(&'static self, _view: &View) -> bool {
        false
    }
}

/// How to write files for a tool, or to help a person write them.
pub trait Author: Identify {
    /// Where `sync` and `split` write text for the tool, or `None` if they do not write for it.
    fn sync_target(&'static self) -> Option<&'static SyncTarget> {
        None
    }

    /// How the tool is set up to run `whichrules hook`, if it can be.
    fn hook(&self) -> Option<&Hook> {
        None
    }

    /// The files that `whichrules init` creates for the tool, as pairs of path and contents. Empty if the tool needs
    /// only a plain Markdown file.
    fn starter(&self) -> Vec<(&'static str, String)>;

    /// Returns the schema for completion in a file that the tool does not treat as a document yet, but would once the
    /// file has the schema's keys.
    fn expected_schema(&self, view: &View, file: &str) -> Option<&'static Schema>;

    /// The schema of each kind of file that the tool reads.
    #[cfg(test)]
    fn schemas(&self) -> Vec<&'static Schema>;
}

/// All of one tool's documents in one folder, with their findings.
#[derive(Default)]
pub struct Survey {
    pub documents: Vec<Rc<Document>>,
    /// The diagnostics that are not stored in any of `documents`.
    pub diagnostics: Vec<Diagnostic>,
}

/// The [`Part`] that stands for the structure of documents: what decides which chains contain them, such as their
/// patterns and imports. A query that depends only on this part is not recomputed when only the wording changes.
pub fn structure_part() -> Part {
    Part::named("outline")
}

/// The [`Part`] of the documents that a chain depends on: all of it for a full chain, and otherwise only the structure.
pub fn part_for(detail: Detail) -> Part {
    if detail == Detail::Full {
        Part::WHOLE
    } else {
        structure_part()
    }
}

/// Returns the [`structure_part`] if the two lists of documents differ in structure, and no part otherwise.
pub fn structure_differences<'a>(
    current: impl ExactSizeIterator<Item = &'a Rc<Document>>,
    earlier: impl ExactSizeIterator<Item = &'a Rc<Document>>,
) -> Vec<Part> {
    let is_same = current.len() == earlier.len()
        && current
            .zip(earlier)
            .all(|(current, earlier)| current.has_same_structure(earlier));
    if is_same { Vec::new() } else { vec![structure_part()] }
}

impl Parts for Document {
    fn differences(&self, earlier: &Self) -> Vec<Part> {
        if self.has_same_structure(earlier) {
            Vec::new()
        } else {
            vec![structure_part()]
        }
    }
}

//! The declarative spec of a tool, from which detection, surveys, chains and file classes are derived.

pub mod skill_dirs;
pub mod step;
pub mod sync_target;
pub mod transcripts;
pub mod user_files;

use std::rc::Rc;

use super::readers::files::{Reader, SizeRule};
use super::readers::imports::{ImportWalk, Repeats};
use super::readers::rule_folder::RuleFolder;
use super::readers::settings_file::SettingsFiles;
use crate::db::View;
use crate::model::{Document, Schema, Severity, Unsearched};
use skill_dirs::{Plugins, SkillConfig};
use step::Step;
use sync_target::SyncTarget;
use user_files::UserFiles;

/// A declaration of where a tool finds its documents and how it loads them.
///
/// Start from `..ToolSpec::new(READER)`, and state only what differs.
pub struct ToolSpec {
    /// How the tool reads a file. The reader's size limit also applies to rules and imports.
    pub reader: Reader,
    pub role: Role,
    /// The id of the tool that replaces this one. A legacy tool is shown only where it differs from its successor.
    pub successor: Option<&'static str>,
    /// Names that show that the tool is in use, in their folder and below. A trailing `/` means a folder.
    pub markers: &'static [&'static str],
    /// Markers that count only at the project root.
    pub root_markers: &'static [&'static str],
    /// A test for a marker that a name alone cannot identify, because several tools use the same location. The string
    /// describes the marker to the user.
    pub content_marker: Option<(ContentTest, &'static str)>,
    /// The names of files and folders that the tool reads without any set-up, such as `AGENTS.md` for Codex. If one of
    /// them exists but no marker does, the tool's chain is still shown, and its findings have info severity.
    pub names_read_without_setup: &'static [&'static str],
    /// The locations in a folder where the tool finds documents, in load order. Folders load from the top down.
    pub sources: &'static [Source],
    pub root: ToolRoot,
    pub start_folder_behavior: Start,
    /// A function that marks documents as left out because of other documents, such as two rules with the same name. It
    /// receives all the documents, including the user's own, in the order in which they were found.
    pub leave_out_conflicting: Option<fn(&mut [Step])>,
    /// Whether a document that `leave_out_conflicting` leaves out of the root's chain gets a warning.
    pub reports_documents_lost_to_conflicts: bool,
    pub order: Order,
    /// What the tool does with a file that it reaches twice, through links or imports.
    pub when_file_reached_twice: Repeats,
    /// Whether a folder file that loads at the start is dropped if an earlier one has the same text.
    pub drops_same_text_at_start: bool,
    /// Whether a file that links give several names can load once as a rule and once as a folder file, both at the start
    /// and on touch. This applies to tools that inline imports.
    pub loads_links_once_per_group: bool,
    /// The names of the files whose imports are relative to the link's target, if the file is a link and loads on touch.
    /// They match in any letter case.
    pub links_resolved_on_touch: &'static [&'static str],
    /// Whether a mistake in a sub-agent's definition can keep the tool from starting.
    pub validates_sub_agents_at_start: bool,
    /// Whether patterns are relative to the project root, even in a nested rule folder.
    pub patterns_are_root_relative: bool,
    pub imports: Option<Imports>,
    /// Returns why the tool's search for nested documents does not reach a folder, or `None` if it does.
    pub why_not_searched: fn(&View, &str) -> Option<Unsearched>,
    /// The tool's own settings files in the project.
    pub settings: Option<SettingsFiles>,
    pub budget: Option<Budget>,
    /// How the tool finds and lists skills, commands and sub-agents.
    pub skill_config: Option<&'static SkillConfig>,
    pub plugins: Option<Plugins>,
    /// What the tool reads outside the project.
    pub user_files: Option<&'static UserFiles>,
    /// Where a project sets up `whichrules hook` for this agent. `None` if the hook does not support the agent.
    pub hook: Option<Hook>,
    /// Where `sync` and `split` may write text for the tool.
    pub sync_target: Option<SyncTarget>,
    /// The schema of a kind of file that is neither a rule nor a skill, such as a workflow.
    pub extra_schema: Option<ExtraSchema>,
    /// The files that `whichrules init` creates for the tool, as pairs of path and contents. Empty if the tool needs
    /// only a plain Markdown file.
    pub files_created_by_init: &'static [(&'static str, &'static str)],
}

impl ToolSpec {
    pub const fn new(reader: Reader) -> Self {
        Self {
            reader,
            role: Role::Agent,
            successor: None,
            markers: &[],
            root_markers: &[],
            content_marker: None,
            names_read_without_setup: &[],
            sources: &[],
            root: ToolRoot::Project,
            start_folder_behavior: Start::OtherFoldersOnTouch,
            leave_out_conflicting: None,
            reports_documents_lost_to_conflicts: false,
            order: Order::AsFound,
            when_file_reached_twice: Repeats::LoadedEveryTime,
            drops_same_text_at_start: false,
            loads_links_once_per_group: false,
            links_resolved_on_touch: &[],
            validates_sub_agents_at_start: false,
            patterns_are_root_relative: false,
            imports: None,
            why_not_searched: |_, _| None,
            settings: None,
            budget: None,
            skill_config: None,
            plugins: None,
            user_files: None,
            hook: None,
            sync_target: None,
            extra_schema: None,
            files_created_by_init: &[],
        }
    }
}

/// A test of whether the contents of a folder show that the tool is in use.
type ContentTest = fn(&View, &str) -> bool;

/// The folder that the tool treats as its root.
#[derive(Clone, Copy, PartialEq)]
pub enum ToolRoot {
    Project,
    /// The outermost ancestor of the queried path that contains this marker, or else the project root.
    OutermostWith(&'static str),
}

/// How the start folder affects what loads.
///
/// Except with `AlwaysAtRoot`, the documents of every folder from the root down to the start folder load when the agent
/// starts. The variants differ in what happens to the other folders.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// Any other folder loads on touch, even a sibling of the start folder.
    /// This is also the variant for a tool that reads only files at the root.
    OtherFoldersOnTouch,
    /// Folders below the start folder load on touch and others never do, as in Claude Code.
    SubfoldersOnTouch,
    /// A folder loads on touch if its path has the start folder's path as a string prefix, as in OpenCode. For example,
    /// an agent that starts in `app` also loads `app-old`.
    PathPrefixMatchesOnTouch,
    /// No other folder loads, as in Codex.
    NoOtherFolders,
    /// The root loads at the start and any folder below it on touch, wherever the agent starts, as in an editor.
    AlwaysAtRoot,
}

/// The order of the documents in a chain.
#[derive(Clone, Copy)]
pub enum Order {
    /// The order in which the documents are found: by folder from the top down, and within a folder by source.
    AsFound,
    /// The tool's function sorts the project's documents. It is also given the tool's root.
    ProjectDocumentsSortedWith(fn(&mut Vec<Step>, &str)),
    /// The documents that load at the start come before those that load on touch. Each group is sorted by the key that
    /// this function returns, whose fields mean what the tool chooses. The sort is stable.
    By(fn(&Position) -> (isize, isize, String)),
    /// The documents that load at the start come first, in the order in which they were found. Those that load on touch
    /// follow, sorted by the key that this function returns. An imported document gets the key of its importer.
    OnTouchBy(fn(&Step) -> (usize, bool)),
}

/// Where a tool found a document, as input to the key of [`Order::By`].
pub struct Position<'a> {
    pub document: &'a Document,
    /// The depth of the document's folder, which is negative outside the project.
    pub depth: isize,
    /// Whether the document loads when the agent starts, rather than on touch.
    pub is_at_start: bool,
    pub is_in_start_folder: bool,
    /// Whether the folder is the top of a nested repository, such as a submodule, in which the agent starts.
    pub is_in_nested_root: bool,
    /// The index of the document's name among those that the tool looks for.
    pub file_name_index: isize,
}

/// The folders in which a tool looks for the documents of a [`Source`].
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    /// The tool's root.
    Root,
    /// The top of the repository in which the agent starts, which may be a submodule of the project.
    RepositoryAtStart,
    BelowRoot,
    Anywhere,
    /// The folder in which the agent starts.
    Start,
    /// Any folder except those between the root and the start folder.
    NotBetweenRootAndStart,
    /// Any folder except the root and the start folder.
    NotRootOrStart,
}

/// A location in a folder where a tool finds documents, or where people put them by mistake.
pub enum Source {
    Files(Files),
    /// The rules in these rule folders. The tool's settings may add more folders, which are read in the same format as
    /// the first folder in this list.
    Rules(Level, &'static [RuleFolder]),
    /// Files whose names are almost this name, such as `agents.md` for `AGENTS.md`. They are reported as mistakes. The
    /// name must be in the `names` of a `Files` source.
    NearMisses(Level, &'static str),
    Misplaced(Misplaced),
    CustomSource(CustomSource),
    /// The files that the setting of this name lists, by path or by pattern. They always load.
    ListedInSetting(&'static str),
}

/// Files that are found by name and govern their whole folder. Start from `..Files::named(NAMES)`.
pub struct Files {
    pub level: Level,
    /// The paths to look for, relative to the folder.
    pub names: &'static [&'static str],
    pub selection: NameSelection,
    /// Which kinds of directory entry count as the file.
    pub accepted_entries: AcceptedEntries,
    pub letter_case: LetterCase,
    /// Whether the tool's settings can replace `names`, through `Settings::folder_file_names`.
    pub has_configurable_names: bool,
    /// Whether these files are fallbacks, which the tool reads only in place of its own missing folder files. A
    /// fallback does not load if such a file is in the fallback's folder, in the start folder or above the start
    /// folder.
    pub are_fallbacks: bool,
    /// Decides whether to warn about a file that `selection` leaves out. The arguments are the name of that file and
    /// the name of the file that loads in its place.
    pub is_hidden_by_mistake: fn(&str, &str) -> bool,
    /// Whether a file is dropped if another in the same folder or above has the same text.
    pub drops_same_text: bool,
    /// The key of the boolean setting that turns these files off when it is false.
    pub enabling_setting: Option<&'static str>,
    /// The name of the files in gitignore syntax whose patterns keep these files from loading.
    pub ignore_file: Option<&'static str>,
    /// How the tool treats a large file of this source, if that differs from `ToolSpec::reader`.
    pub size: Option<SizeRule>,
    /// A function that processes a document after it is opened, for example to record its imports. `None` means that
    /// the tool passes the text to the model unchanged.
    pub read: Option<fn(&View, &mut Document)>,
}

impl Files {
    pub const fn named(names: &'static [&'static str]) -> Self {
        Self {
            level: Level::Anywhere,
            names,
            selection: NameSelection::All,
            accepted_entries: AcceptedEntries::NotFolder,
            letter_case: LetterCase::Exact,
            has_configurable_names: false,
            are_fallbacks: false,
            is_hidden_by_mistake: |_, _| false,
            drops_same_text: false,
            enabling_setting: None,
            ignore_file: None,
            size: None,
            read: None,
        }
    }
}

/// Which files a tool loads from a folder that has several of the names that it looks for.
#[derive(Clone, Copy, PartialEq)]
pub enum NameSelection {
    All,
    /// Only the file whose name is earliest in `Files::names` loads.
    First,
    /// Like `First`, but blank files are passed over.
    FirstNotBlank,
}

/// How a tool compares file names with the names that it looks for.
#[derive(Clone, Copy, PartialEq)]
pub enum LetterCase {
    Exact,
    /// Every file whose name differs only in letter case matches.
    Any,
    /// Of the files whose names differ only in letter case, the first in the folder's listing matches.
    FirstMatchIgnoringCase,
}

/// The kinds of directory entry that a tool tries to read when the name matches. The tool skips other kinds, and fails
/// on an accepted entry that it cannot read, such as a folder.
#[derive(Clone, Copy, PartialEq)]
pub enum AcceptedEntries {
    AnyEntry,
    NotFolder,
    RegularFile,
}

/// A file at a fixed path that people expect to load, and that does not.
pub struct Misplaced {
    pub level: Level,
    /// The file's path, relative to the folder.
    pub path: &'static str,
    /// Names of files that the tool does load. If the folder has one of them, the misplaced file is not reported.
    pub unless_folder_has: &'static [&'static str],
    pub severity: Severity,
    /// Why the tool does not load the file, as a clause for the diagnostic's message.
    pub cause: &'static str,
    pub help: &'static str,
}

/// A source whose documents are found by a function in the tool's module, because no other [`Source`] can describe
/// them.
pub struct CustomSource {
    pub level: Level,
    /// Name suffixes. `find` can find documents only in a folder that has an entry whose name ends with one of them.
    pub entry_name_suffixes: &'static [&'static str],
    /// Returns the documents of the given folder.
    pub find: fn(&View, &str) -> Vec<Rc<Document>>,
}

/// How a tool follows imports from one document to another.
pub struct Imports {
    pub walk: ImportWalk,
    /// Reads an imported file, and records its own imports, as `prose_imports::read` does.
    /// The imports of folder files and rules are recorded by `Files::read` and `FrontMatterFormat::read` instead.
    pub read: fn(&View, &mut Document),
    /// Whether a linked rule or an import from outside the start folder needs the user's approval.
    pub needs_approval_outside_start: bool,
    /// Whether an import may not leave the repository where the tool starts, which may be a submodule.
    pub stays_in_start_repository: bool,
}

/// A limit on the total bytes that the tool reads when it starts. The file in the deepest folder is truncated first.
pub struct Budget {
    pub bytes: u64,
    /// The help text of the diagnostic for a truncated file.
    pub help: &'static str,
}

/// The schema of a kind of file that is neither in a rule folder nor in a skill directory.
pub struct ExtraSchema {
    pub schema: &'static Schema,
    /// Whether the file at the given path looks like an unfinished file of this kind, so that completion should offer
    /// the schema's keys.
    pub looks_unfinished: fn(&View, &str) -> bool,
}

/// The hook configuration of an agent that `whichrules hook` can serve.
pub struct Hook {
    /// The files in which a project sets up the hook.
    pub settings: &'static [&'static str],
    /// The names that Majordomus's configuration uses for this agent, which it calls a provider.
    pub majordomus_provider_names: &'static [&'static str],
    /// The most text that the agent takes from one response, in the agent's own unit of length.
    pub max_response_length: usize,
}

/// The kind of thing that a tool is.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Agent,
    /// A program that keeps documents for agents, such as Majordomus, and reads no other tool's documents.
    Layer,
    /// A file convention that is not a program.
    Convention,
}

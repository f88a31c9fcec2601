//! The declarative spec of a tool, from which detection, surveys, chains and file classes are derived.

pub mod skill_dirs;
pub mod step;
pub mod sync_target;
pub mod user_files;

use std::rc::Rc;

use super::readers::files::{Reader, SizeRule};
use super::readers::imports::{ImportWalk, Repeats};
use super::readers::rule_folder::RuleFolder;
use super::readers::settings_file::SettingsFiles;
use crate::db::View;
use crate::model::{Document, Schema, Severity, Unsearched};
use skill_dirs::SkillConfig;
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
    /// Names that show that the tool is in use, in their folder and below. A trailing `/` means a folder.
    pub markers: &'static [&'static str],
    /// Markers that count only at the project root.
    pub root_markers: &'static [&'static str],
    /// Paths at the root where people put the tool's documents by mistake. They show that it is meant to be in use.
    pub misplaced_markers: &'static [&'static str],
    /// A test of whether a location that several tools use has files for this tool, with a description for the user.
    pub content_marker: Option<(ContentTest, &'static str)>,
    /// Names that the tool reads without any set-up.
    /// Where one exists, the chain is shown even without a marker, and the tool's findings have info severity.
    pub implied_by: &'static [&'static str],
    /// Where one folder keeps documents, in the order in which they load. Folders load from the top down.
    pub sources: &'static [Source],
    pub root: ToolRoot,
    pub start: Start,
    /// Leaves out some documents because of others. It gets them in the order found, with the user's own.
    pub filter: Option<fn(&mut [Step])>,
    /// Whether a document that `filter` leaves out of the root's chain gets a warning.
    pub reports_filtered: bool,
    pub order: Order,
    pub repeats: Repeats,
    /// Whether a folder file that loads at the start is dropped if an earlier one has the same text.
    pub drops_same_text_at_start: bool,
    /// Whether patterns are relative to the project root, even in a nested rule folder.
    pub patterns_are_root_relative: bool,
    pub imports: Option<Imports>,
    /// Returns why the tool's search for nested documents does not reach a folder, or `None` if it does.
    pub why_not_searched: fn(&View, &str) -> Option<Unsearched>,
    pub settings: Option<SettingsFiles>,
    pub budget: Option<Budget>,
    pub skill_config: Option<&'static SkillConfig>,
    /// What the tool reads outside the project.
    pub personal: Option<&'static UserFiles>,
    pub hook: Option<Hook>,
    /// Where `sync` and `split` may write text for the tool.
    pub sync_target: Option<SyncTarget>,
    /// The schema of an additional kind of file.
    pub extra_schema: Option<ExtraSchema>,
    /// The smallest valid set-up for `init`, as pairs of path and contents. Empty if one Markdown file is enough.
    pub starter: &'static [(&'static str, &'static str)],
}

impl ToolSpec {
    pub const fn new(reader: Reader) -> Self {
        Self {
            reader,
            role: Role::Agent,
            markers: &[],
            root_markers: &[],
            misplaced_markers: &[],
            content_marker: None,
            implied_by: &[],
            sources: &[],
            root: ToolRoot::Project,
            start: Start::Anywhere,
            filter: None,
            reports_filtered: false,
            order: Order::AsFound,
            repeats: Repeats::Kept,
            drops_same_text_at_start: false,
            patterns_are_root_relative: false,
            imports: None,
            why_not_searched: |_, _| None,
            settings: None,
            budget: None,
            skill_config: None,
            personal: None,
            hook: None,
            sync_target: None,
            extra_schema: None,
            starter: &[],
        }
    }
}

/// A test of whether the contents of a folder show that the tool is in use.
type ContentTest = fn(&View, &str) -> bool;

/// The folder that the tool treats as its root.
#[derive(Clone, Copy, PartialEq)]
pub enum ToolRoot {
    Project,
    /// The outermost folder on the way to the path that contains this marker, or else the project root.
    OutermostWith(&'static str),
}

/// How the start folder affects what loads. Except with `Ignored`, the folders down to it load at the start.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// Any other folder loads on touch, even a sibling. This also suits a tool that has only root files.
    Anywhere,
    /// Folders below the start folder load on touch and others never do, as in Claude Code.
    Below,
    /// A folder loads on touch if its path has the start folder's path as a string prefix, as in OpenCode.
    BelowByPrefix,
    /// No other folder loads, as in Codex.
    Only,
    /// The root loads at the start and any folder below it on touch, wherever the agent starts, as in an editor.
    Ignored,
}

/// The order of the documents in a chain.
#[derive(Clone, Copy)]
pub enum Order {
    /// The order in which the documents are found: by folder from the top down, and within a folder by source.
    AsFound,
    /// The tool's function sorts the project's documents. It is also given the tool's root.
    Project(fn(&mut Vec<Step>, &str)),
    /// What loads at the start comes first, and both groups are sorted by this key. Equal keys keep the order found.
    By(fn(&Position) -> (isize, isize, String)),
    /// What loads at the start comes first, as found. What loads on touch follows, sorted by this key, each with its imports.
    OnTouchBy(fn(&Step) -> (usize, bool)),
}

/// Where a tool found a document, as input to the key of [`Order::By`].
pub struct Position<'a> {
    pub document: &'a Document,
    /// The depth of the document's folder, which is negative outside the project.
    pub depth: isize,
    pub is_at_start: bool,
    pub is_in_start_folder: bool,
    /// The index of the document's name among those that the tool looks for.
    pub name_rank: isize,
}

/// The folders in which a source applies.
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    /// The tool's root.
    Root,
    BelowRoot,
    Anywhere,
    /// The folder in which the agent starts.
    Start,
    /// Any folder except those between the root and the start folder.
    NotBetween,
    /// Any folder except the root and the start folder.
    NotRootOrStart,
}

/// A place in a folder where a tool finds documents, or where people put them by mistake.
pub enum Source {
    Files(Files),
    /// Rule folders. A setting may add more, which are read like the first.
    Rules(Level, &'static [RuleFolder]),
    /// Reports files whose names are almost this name, which must be in the `names` of a `Files` source.
    NearMisses(Level, &'static str),
    Misplaced(Misplaced),
    /// Reports rules that are one folder above this rule folder, or in one of its `mistaken_for` folders.
    BesideRules(Level, &'static RuleFolder),
    CustomSource(CustomSource),
    /// The files that the setting of this name lists, by path or by pattern. They always load.
    Listed(&'static str),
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
    /// Whether `Settings::names` replaces `names`.
    pub is_configurable: bool,
    /// Whether these files load only if no other folder file does, at the start or in their own folder.
    pub are_fallbacks: bool,
    /// Whether a hidden file gets a warning, given its name and the name of the file that hides it.
    pub is_hidden_by_mistake: fn(&str, &str) -> bool,
    /// Whether a file is dropped if another in the same folder or above has the same text.
    pub drops_same_text: bool,
    /// The setting that turns these files off.
    pub switch: Option<&'static str>,
    /// A file at the root, in gitignore syntax, that can hide these files.
    pub ignore_file: Option<&'static str>,
    /// A size rule that overrides the reader's.
    pub size: Option<SizeRule>,
    /// What the tool does with the text, beyond passing it on whole.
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
            is_configurable: false,
            are_fallbacks: false,
            is_hidden_by_mistake: |_, _| false,
            drops_same_text: false,
            switch: None,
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
    /// The file with the first name hides the rest.
    First,
    /// The first file that is not blank hides the rest.
    FirstNotBlank,
}

/// How a tool compares file names with the names that it looks for.
#[derive(Clone, Copy, PartialEq)]
pub enum LetterCase {
    Exact,
    /// Every file whose name differs only in letter case matches.
    Any,
    /// Of the files whose names differ only in letter case, the first in the folder's listing matches.
    FirstOfAny,
}

/// The directory entries that a tool treats as its file. It skips the rest, and fails on one that it cannot read.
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
    pub unless: &'static [&'static str],
    pub severity: Severity,
    pub cause: &'static str,
    pub help: &'static str,
}

/// Documents that only the tool's own code can find.
pub struct CustomSource {
    pub level: Level,
    /// Name suffixes, one of which a folder must contain for `find` to find anything in it.
    pub names: &'static [&'static str],
    pub find: fn(&View, &str) -> Vec<Rc<Document>>,
}

/// How a tool follows imports from one document to another.
pub struct Imports {
    pub walk: ImportWalk,
    /// Reads an imported file, and records its own imports, as `prose_imports::read` does.
    /// `Files::read` and `FrontMatterFormat::read` do the same for the files that import it.
    pub read: fn(&View, &mut Document),
    /// Whether a linked rule or an import from outside the start folder needs the user's approval.
    pub needs_approval_outside_start: bool,
}

/// A limit on the total bytes that the tool reads at its start. The deepest file is cut first.
pub struct Budget {
    pub bytes: u64,
    pub help: &'static str,
}

/// The schema of a kind of file that is neither in a rule folder nor in a skill directory.
pub struct ExtraSchema {
    pub schema: &'static Schema,
    /// Whether a file that is not a document yet looks like the beginning of one.
    pub is_begun: fn(&View, &str) -> bool,
}

/// The hook configuration of an agent that `whichrules hook` can serve.
pub struct Hook {
    /// The files in which a project sets up the hook.
    pub settings: &'static [&'static str],
    /// The names that Majordomus's configuration uses for this agent, which it calls a provider.
    pub providers: &'static [&'static str],
}

/// The kind of thing that a tool is.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Agent,
    /// A program that keeps documents for agents, and reads no other tool's documents.
    Layer,
    /// A file convention that is not a program.
    Convention,
}

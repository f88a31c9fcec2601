//! A tool, described once. Detection, the survey of a folder, chains and reach are all derived from this.

pub mod skill_dirs;
pub mod sync_target;
pub mod user_files;

use std::rc::Rc;

use super::readers::files::{Reader, SizeRule};
use super::readers::imports::{ImportWalk, Repeats};
use super::readers::rule_folder::RuleFolder;
use super::readers::settings_file::SettingsFiles;
use crate::db::View;
use crate::model::{Document, Schema, Severity};
use skill_dirs::SkillConfig;
use sync_target::SyncTarget;
use user_files::UserFiles;

/// Start from `..Description::new(READER)`, and state only what differs.
pub struct ToolSpec {
    /// Its limit on size holds for rules and imports too.
    pub reader: Reader,
    pub role: Role,
    /// Names that show that the tool is in use, in their folder and below. One that ends with `/` is a folder.
    pub markers: &'static [&'static str],
    /// The same, for paths that count at the project's root alone.
    pub root_markers: &'static [&'static str],
    /// Paths at the root where people mistakenly put its documents. They show that it is meant to be in use.
    pub misplaced_markers: &'static [&'static str],
    /// For a place that other tools use too, where only the contents tell. With the same in words.
    pub content_marker: Option<(ContentTest, &'static str)>,
    /// Names that it reads with no set-up. There its chain is shown even without a mark, and its findings are info.
    pub implied_by: &'static [&'static str],
    /// Where one folder keeps documents, in the order in which they load. Folders load from the top down.
    pub sources: &'static [Source],
    pub root: ToolRoot,
    pub start: Start,
    pub order: Order,
    pub repeats: Repeats,
    /// Of two documents for which this is equal, only the one that is found later loads.
    pub unique_by: Option<fn(&Document) -> String>,
    /// Of the folder files that load at the start, one with the same text as an earlier one is dropped.
    pub drops_same_text_at_start: bool,
    /// Even those of a nested rule folder.
    pub patterns_count_from_root: bool,
    pub imports: Option<Imports>,
    /// Folders that its search for nested documents does not enter, in any letter case.
    pub skipped_folders: &'static [&'static str],
    pub skips_ignored_folders: bool,
    pub nests_only_in_git: bool,
    pub settings: Option<SettingsFiles>,
    pub budget: Option<Budget>,
    pub skill_config: Option<&'static SkillConfig>,
    pub personal: Option<&'static UserFiles>,
    pub hook: Option<Hook>,
    /// Where `sync` and `split` may put text for it.
    pub sync_target: Option<SyncTarget>,
    /// A further kind of file whose keys it declares.
    pub form: Option<ExtraSchema>,
    /// The smallest valid set-up, by path, for `init`. Empty where one Markdown file is all that it needs.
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
            order: Order::AsFound,
            repeats: Repeats::Kept,
            unique_by: None,
            drops_same_text_at_start: false,
            patterns_count_from_root: false,
            imports: None,
            skipped_folders: &[],
            skips_ignored_folders: false,
            nests_only_in_git: false,
            settings: None,
            budget: None,
            skill_config: None,
            personal: None,
            hook: None,
            sync_target: None,
            form: None,
            starter: &[],
        }
    }
}

/// It is asked about a folder.
type ContentTest = fn(&View, &str) -> bool;

/// The folder that the tool takes for its root.
#[derive(Clone, Copy, PartialEq)]
pub enum ToolRoot {
    Project,
    /// The outermost folder on the way that holds this folder, or else the project's root.
    OutermostWith(&'static str),
}

/// What the folder in which the agent starts decides. Unless it is ignored, the folders down to it load at once.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// Any other folder loads when a file in it is touched, even one beside it. Also for a tool with root files only.
    Anywhere,
    /// Only the folders below it load on a touch, as in Claude Code.
    Below,
    /// The same, but a folder counts as below it if its path merely begins alike, as in OpenCode.
    BelowByPrefix,
    /// No other folder loads, as in Codex.
    Only,
    /// Wherever it starts, its root loads at once, and any folder below on a touch, as in an editor.
    Ignored,
}

#[derive(Clone, Copy)]
pub enum Order {
    AsFound,
    /// What loads at once comes first. On a touch come the user's rules, the folders below, the other rules, and
    /// the fallbacks.
    LaunchFirst,
    /// What loads at once is sorted by path.
    LaunchByPath,
    /// Rules with patterns come after every folder's files.
    ScopedLast,
    /// By this key, after all that loads at once. Equal ones stay as they were found.
    By(fn(&Position) -> (isize, isize, String)),
}

/// Where a tool came to a document.
pub struct Position<'a> {
    pub document: &'a Document,
    /// That of its folder. It is negative outside the project.
    pub depth: isize,
    pub is_at_start: bool,
    pub is_in_start_folder: bool,
    /// The place of its name among those that the tool looks for.
    pub name_rank: isize,
}

/// In which folders a source counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    /// The tool's root.
    Root,
    BelowRoot,
    Anywhere,
    /// The folder in which the agent starts.
    Start,
    /// Any but those between the root and that folder.
    NotBetween,
    /// Any but the root and that folder.
    NotRootOrStart,
}

pub enum Source {
    Files(Files),
    /// A setting may add folders to these, which are then read as the first.
    Rules(Level, &'static [RuleFolder]),
    /// Reports names that are almost this one, which some `Files` lists.
    NearMisses(Level, &'static str),
    Misplaced(Misplaced),
    /// Reports rules that lie one folder above this rule folder, or where it is `mistaken_for`.
    BesideRules(Level, &'static RuleFolder),
    CustomSource(CustomSource),
    /// The files that the setting of this name lists, by path or by pattern. They always load.
    Listed(&'static str),
    /// The sources after it count only in a folder where those before it find nothing.
    Otherwise,
}

/// Files that are found by name and govern their whole folder. Start from `..Files::named(NAMES)`.
pub struct Files {
    pub level: Level,
    /// Paths from the folder.
    pub names: &'static [&'static str],
    /// The first that exists hides the rest.
    pub first_only: bool,
    /// At the start, the first name that any folder has hides the rest in all of them.
    pub one_name_at_start: bool,
    /// Under `first_only`, a name that only the first is meant to hide. The others may be left over from other tools.
    pub hidden_by_mistake: Option<&'static str>,
    /// A blank one hides nothing.
    pub passes_over_blank: bool,
    pub counts: AcceptedEntries,
    pub any_case: bool,
    /// Of several that differ only in letter case, the first alone counts.
    pub one_spelling: bool,
    /// `Settings::names` replaces them.
    pub is_configurable: bool,
    /// They load only if no other folder file does, at launch or in their own folder.
    pub are_fallbacks: bool,
    /// One with the same text as another, beside it or above, is dropped.
    pub drops_same_text: bool,
    /// A setting that turns them off.
    pub switch: Option<&'static str>,
    /// A file at the root, in gitignore's syntax, that hides them.
    pub ignore_file: Option<&'static str>,
    /// In place of the reader's.
    pub size: Option<SizeRule>,
    /// What the tool does with the text, beyond passing it on whole.
    pub read: Option<fn(&View, &mut Document)>,
}

impl Files {
    pub const fn named(names: &'static [&'static str]) -> Self {
        Self {
            level: Level::Anywhere,
            names,
            first_only: false,
            one_name_at_start: false,
            hidden_by_mistake: None,
            passes_over_blank: false,
            counts: AcceptedEntries::NotFolder,
            any_case: false,
            one_spelling: false,
            is_configurable: false,
            are_fallbacks: false,
            drops_same_text: false,
            switch: None,
            ignore_file: None,
            size: None,
            read: None,
        }
    }
}

/// What the tool takes for the file. It passes over the rest, and stumbles on what it takes and cannot read.
#[derive(Clone, Copy, PartialEq)]
pub enum AcceptedEntries {
    AnyEntry,
    NotFolder,
    RegularFile,
}

/// A file at a fixed path that people expect to load, and that does not.
pub struct Misplaced {
    pub level: Level,
    /// From the folder.
    pub path: &'static str,
    /// Names in the folder with which the tool is served, so that this file is nothing to it.
    pub unless: &'static [&'static str],
    pub severity: Severity,
    pub cause: &'static str,
    pub help: &'static str,
}

/// Documents that only the tool's own code can find.
pub struct CustomSource {
    pub level: Level,
    /// Endings of the names that a folder must have for `find` to find anything in it.
    pub names: &'static [&'static str],
    pub find: fn(&View, &str) -> Vec<Rc<Document>>,
}

pub struct Imports {
    pub walk: ImportWalk,
    /// Reads an imported file, and records its own imports, as `prose_imports::read` does.
    /// `Files::read` and `Header::read` do the same for the files that import it.
    pub read: fn(&View, &mut Document),
    /// A linked rule or an import from outside the start folder waits for the user's approval.
    pub needs_approval_outside_start: bool,
}

/// The bytes that the tool reads in all at its start, so that the deepest file is cut first.
pub struct Budget {
    pub bytes: u64,
    pub help: &'static str,
}

pub struct ExtraSchema {
    pub schema: &'static Schema,
    /// Whether a file that is no document yet is on its way to being one.
    pub is_begun: fn(&View, &str) -> bool,
}

/// For an agent that `whichrules hook` can serve.
pub struct Hook {
    /// The files in which a project sets it up.
    pub settings: &'static [&'static str],
    /// The agent's names among Majordomus's providers.
    pub providers: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Agent,
    /// It keeps documents for agents, and reads no other tool's.
    Layer,
    /// No program at all.
    Convention,
}

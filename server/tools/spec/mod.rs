//! A tool, described once. Detection, the survey of a folder, chains and reach are all derived from this.

pub mod skill_dirs;
pub mod sync_target;
pub mod user_files;

use std::rc::Rc;

use super::loader::{Hook, Role};
use super::readers::files::{Reader, SizeRule};
use super::readers::imports::ImportWalk;
use super::readers::patterns::GlobDialect;
use super::readers::settings_file::{SettingKey, SettingsSyntax};
use crate::db::View;
use crate::model::{Document, NamedPath, Schema, Severity};
use crate::syntax::glob::Glob;
use crate::syntax::node::{Node, Value};
use skill_dirs::Shelves;
use sync_target::Places;
use user_files::PersonalFiles;

/// Start from `..Description::new(READER)`, and state only what differs.
pub struct Description {
    /// Its limit on size holds for rules and imports too.
    pub reader: Reader,
    pub role: Role,
    /// Names that show that the tool is in use, in their folder and below. One that ends with `/` is a folder.
    pub marks: &'static [&'static str],
    /// The same, for paths that count at the project's root alone.
    pub root_marks: &'static [&'static str],
    /// Paths at the root where people mistakenly put its documents. They show that it is meant to be in use.
    pub misplaced_marks: &'static [&'static str],
    /// For a place that other tools use too, where only the contents tell. With the same in words.
    pub marked_by_contents: Option<(ContentTest, &'static str)>,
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
    pub shelves: Option<&'static Shelves>,
    pub personal: Option<&'static PersonalFiles>,
    pub hook: Option<Hook>,
    /// Where `sync` and `split` may put text for it.
    pub places: Option<Places>,
    /// A further kind of file whose keys it declares.
    pub form: Option<Form>,
    /// The smallest valid set-up, by path, for `init`. Empty where one Markdown file is all that it needs.
    pub starter: &'static [(&'static str, &'static str)],
}

impl Description {
    pub const fn new(reader: Reader) -> Self {
        Self {
            reader,
            role: Role::Agent,
            marks: &[],
            root_marks: &[],
            misplaced_marks: &[],
            marked_by_contents: None,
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
            shelves: None,
            personal: None,
            hook: None,
            places: None,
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

/// What becomes of a file that the tool comes to twice, through links or imports.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    Kept,
    /// A link is dropped if its target loads from the same folder, and kept otherwise.
    LinksDropped,
    /// It loads the first time only, from whichever folder, as in Claude Code.
    Once,
    /// The same under one name. Through two links it loads twice.
    OncePerName,
    /// Its text stands wherever it is imported, and the chain lists it once, as in Gemini CLI.
    Inlined,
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
    Stray(Stray),
    /// Reports rules that lie one folder above this rule folder, or where it is `mistaken_for`.
    BesideRules(Level, &'static RuleFolder),
    Own(Own),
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
    pub counts: Counts,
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
            counts: Counts::NotFolder,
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
pub enum Counts {
    AnyEntry,
    NotFolder,
    RegularFile,
}

/// A folder of rules, which is searched to any depth. Start from `..RuleFolder::new(PATH, ENDING, &HEADER)`.
pub struct RuleFolder {
    pub path: &'static str,
    /// How a rule's name ends. Other files that look like rules are reported.
    pub ending: &'static str,
    /// At the root, that ending counts in any letter case.
    pub any_case_at_root: bool,
    /// Endings that count too, in any letter case.
    pub other_endings: &'static [&'static str],
    pub header: &'static Header,
    /// How many folders deep it searches, as a number and as a word.
    pub deepest: Option<(usize, &'static str)>,
    /// It is another tool's folder, so nothing in it is held against its author.
    pub is_borrowed: bool,
    /// File names that are rules without that ending.
    pub also_named: &'static [&'static str],
    /// Folders and files in which people put its rules by mistake, from the same folder as `path`.
    pub mistaken_for: &'static [&'static str],
    /// Names of files, and of folders directly in it, that are no rules.
    pub skips: &'static [&'static str],
    /// A setting without which they are only offered to the model.
    pub switch: Option<&'static str>,
}

impl RuleFolder {
    pub const fn new(path: &'static str, ending: &'static str, header: &'static Header) -> Self {
        Self {
            path,
            ending,
            header,
            any_case_at_root: false,
            other_endings: &[],
            deepest: None,
            is_borrowed: false,
            also_named: &[],
            mistaken_for: &[],
            skips: &[],
            switch: None,
        }
    }
}

/// How a rule's header is read.
pub struct Header {
    /// Its keys. Completion, key hover and the manual's page of keys follow from them.
    pub schema: &'static Schema,
    pub dialect: GlobDialect,
    /// Sets the document's body, scope and status. `yaml_header::read_strictly` is one for a tool that refuses a
    /// bad header. For a tool that ignores one, join `lenient_header`'s two functions with `patterns::set_scope`.
    pub read: fn(&View, &mut Document, &Header),
}

/// A file at a fixed path that people expect to load, and that does not.
pub struct Stray {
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
pub struct Own {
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

pub struct SettingsFiles {
    /// From the folder. A later one is read after an earlier one.
    pub paths: &'static [&'static str],
    pub folders: SettingsFolders,
    /// Those of the root that count wherever it starts, besides.
    pub root_paths: &'static [&'static str],
    pub syntax: SettingsSyntax,
    /// What the tool does about a file that it cannot read. Chains then go without that file.
    pub when_broken: &'static str,
    /// Takes one sound file into account.
    pub read: fn(&Node, &mut Settings),
    /// Those whose near misses are reported.
    pub keys: &'static [SettingKey],
    /// Reports what else is wrong with a file, and says whether the file is worth listing even if nothing is.
    pub check: Option<fn(&Node, &mut Document) -> bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SettingsFolders {
    Root,
    Start,
    /// Every folder down to the start folder. A deeper one wins.
    DownToStart,
}

/// What a tool's own settings change about its description.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    pub names: Option<Vec<String>>,
    pub budget: Option<u64>,
    pub import_walk: Option<ImportWalk>,
    /// The switches that are set, each with its value.
    pub switches: Vec<(String, bool)>,
    /// Rule folders that are added, or with `false` turned off.
    pub rule_folders: Vec<(String, bool)>,
    /// Patterns for absolute paths that must not load, each with the setting that lists it.
    pub excludes: Vec<(&'static str, Rc<Glob>)>,
    /// The entries for `Source::Listed`.
    pub listed: Vec<String>,
    /// Skills that the listing treats otherwise. A later one wins.
    pub skill_overrides: Vec<SkillOverride>,
    /// Numbers by their keys. A later one wins.
    pub numbers: Vec<(&'static str, f64)>,
    /// Where the tool keeps its own notes, and whether the project says so.
    pub notes_folder: Option<(String, bool)>,
    // The rest is set only by the user's own files.
    pub trust: Trust,
    pub is_trust_stated: bool,
    /// The names that are looked for outside the project.
    pub names_outside: Option<Vec<String>>,
    /// The project may import from outside the start folder.
    pub approves_imports: bool,
    pub fallbacks: Fallbacks,
    /// The setting or variable that keeps documents from loading, and whether it does so only at the start.
    pub documents_off: Option<(&'static str, bool)>,
    pub root_markers: Option<Vec<String>>,
    /// The user's settings files that do not parse, each with the line.
    pub broken_files: Vec<(NamedPath, usize)>,
}

#[derive(Clone, PartialEq)]
pub struct SkillOverride {
    /// Its name, or the absolute path of its file.
    pub skill: String,
    pub any_case: bool,
    pub key: &'static str,
    pub shown: Shown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Whole,
    ByName,
    Not,
}

/// Each with the user's file that decides it.
#[derive(Clone, Default, PartialEq)]
pub enum Trust {
    #[default]
    Trusted,
    /// The project's documents load, and its settings and sub-agents do not.
    Unlisted(NamedPath),
    Untrusted(NamedPath),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fallbacks {
    #[default]
    WhenAlone,
    Always,
    /// By this setting.
    Never(&'static str),
}

impl Settings {
    pub fn number(&self, key: &str) -> Option<f64> {
        self.numbers
            .iter()
            .rfind(|(name, _)| *name == key)
            .map(|(_, number)| *number)
    }

    /// Takes the number or the switch under a dotted key, if the file has one.
    pub fn take(&mut self, root: &Node, key: &'static str) {
        match root.at(key).map(|node| &node.value) {
            Some(Value::Boolean(is_on)) => self.switches.push((key.into(), *is_on)),
            Some(Value::Number(number)) => self.numbers.extend(number.parse().map(|number| (key, number))),
            _ => {}
        }
    }

    pub fn switch(&self, key: &str) -> Option<bool> {
        self.switches
            .iter()
            .rfind(|(name, _)| name == key)
            .map(|(_, is_on)| *is_on)
    }
}

/// The bytes that the tool reads in all at its start, so that the deepest file is cut first.
pub struct Budget {
    pub bytes: u64,
    pub help: &'static str,
}

pub struct Form {
    pub schema: &'static Schema,
    /// Whether a file that is no document yet is on its way to being one.
    pub is_begun: fn(&View, &str) -> bool,
}

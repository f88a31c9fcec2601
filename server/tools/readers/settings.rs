//! The values that a tool's own settings files can change.

use std::any::Any;
use std::rc::Rc;

use super::imports::ImportWalk;
use crate::model::NamedPath;
use crate::syntax::glob::Glob;
use crate::syntax::node::{Node, Value};

/// The values from a tool's settings files. They override the defaults in the tool's `ToolSpec`.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    /// The names of folder files, in place of the default names.
    pub folder_file_names: Option<Vec<String>>,
    /// The limit on the total bytes of documents that the tool reads when it starts.
    pub budget: Option<u64>,
    /// How deeply, and in which order, the tool follows imports.
    pub import_walk: Option<ImportWalk>,
    /// The boolean settings that can turn off a kind of document or the skills, as pairs of key and value.
    pub boolean_settings: Vec<(String, bool)>,
    /// Rule folders that are added (`true`) or turned off (`false`).
    pub rule_folders: Vec<(String, bool)>,
    /// The skill directories that are added, each with the key of the setting that names it.
    pub added_skill_dirs: Vec<(&'static str, String)>,
    /// Patterns for absolute paths that must not load, each with the key of the setting that lists it.
    pub excludes: Vec<(&'static str, Rc<Glob>)>,
    /// The paths and patterns of extra documents to load, for a tool that has a `Source::ListedInSetting`.
    pub extra_document_patterns: Vec<String>,
    /// Overrides of how individual skills are listed. A later override wins over an earlier one.
    pub skill_overrides: Vec<SkillOverride>,
    /// The names of the sub-agents that are hidden, each with the key of the setting that hides it.
    pub hidden_agents: Vec<(&'static str, String)>,
    /// Whether plug-ins from outside the project are turned on, which may add skills that whichrules cannot see.
    pub has_outside_plugins: bool,
    /// The values that only the tool's own code reads. See [`Self::tool_specific_values`].
    pub tool_specific: ToolSpecific,
    // The remaining fields are set only by the user's own files.
    pub trust: Trust,
    /// Whether the user's files state the project's trust, as opposed to `trust` having its default.
    pub is_trust_stated: bool,
    /// The subset of `folder_file_names` that is safe to look for in folders outside the project.
    pub folder_file_names_outside_project: Option<Vec<String>>,
    /// Whether the project may import files from outside the start folder.
    pub allows_imports_outside_start_folder: bool,
    pub fallbacks: Fallbacks,
    /// The name of the setting or environment variable that keeps documents from loading. The flag is true if it
    /// affects only the documents that load at the start.
    pub setting_that_disables_documents: Option<(&'static str, bool)>,
    /// The names of the files or folders that mark a project's root, in place of `.git`.
    pub project_root_names: Option<Vec<String>>,
    /// The user's settings files that do not parse, each with the line of the error.
    pub broken_files: Vec<(NamedPath, usize)>,
}

impl Settings {
    /// Returns the tool-specific settings, whose type `T` the tool defines, or their default if none are stored.
    pub fn tool_specific_values<T: ToolSettings + Clone + Default>(&self) -> T {
        let stored = self
            .tool_specific
            .0
            .as_deref()
            .and_then(|stored| (stored as &dyn Any).downcast_ref());
        stored.cloned().unwrap_or_default()
    }

    /// Changes the tool-specific settings.
    pub fn update<T: ToolSettings + Clone + Default>(&mut self, change: impl FnOnce(&mut T)) {
        let mut settings = self.tool_specific_values();
        change(&mut settings);
        self.tool_specific = ToolSpecific(Some(Rc::new(settings)));
    }

    /// Returns the skill directories that the setting `key` adds.
    pub fn skill_dirs_added_by(&self, key: &str) -> impl Iterator<Item = &str> {
        let added = self
            .added_skill_dirs
            .iter()
            .filter(move |(other_key, _)| *other_key == key);
        added.map(|(_, folder)| folder.as_str())
    }

    /// Returns the last value that was set for the boolean setting `key`.
    pub fn boolean_setting(&self, key: &str) -> Option<bool> {
        self.boolean_settings
            .iter()
            .rfind(|(name, _)| name == key)
            .map(|(_, is_on)| *is_on)
    }
}

/// A value of the settings type that one tool defines for itself.
#[derive(Clone, Default)]
pub struct ToolSpecific(Option<Rc<dyn ToolSettings>>);

impl PartialEq for ToolSpecific {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(left), Some(right)) => left.equals(&**right),
            (left, right) => left.is_none() && right.is_none(),
        }
    }
}

/// A type that [`ToolSpecific`] can hold.
pub trait ToolSettings: Any {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: PartialEq + Any> ToolSettings for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// Returns the number at a dotted key, such as `outer.inner`, of a settings file.
pub fn number_at(root: &Node, key: &str) -> Option<f64> {
    match &root.get_by_dotted_path(key)?.value {
        Value::Number(number) => number.parse().ok(),
        _ => None,
    }
}

/// Returns the boolean at a dotted key of a settings file.
pub fn boolean_at(root: &Node, key: &str) -> Option<bool> {
    match root.get_by_dotted_path(key)?.value {
        Value::Boolean(is_on) => Some(is_on),
        _ => None,
    }
}

/// A setting that changes how one skill is listed to the model.
#[derive(Clone, PartialEq)]
pub struct SkillOverride {
    /// The skill's name, or the absolute path of its file.
    pub skill: String,
    /// Whether the name is compared case-insensitively.
    pub any_case: bool,
    /// The key of the setting that has this override.
    pub key: &'static str,
    pub visibility: SkillVisibility,
}

/// How much of a skill is listed to the model.
#[derive(Clone, Copy, PartialEq)]
pub enum SkillVisibility {
    /// The skill's name and description are listed.
    NameAndDescription,
    /// Only the skill's name is listed.
    ByName,
    Hidden,
}

/// Whether the user trusts the project. Each path is the user's file that decides it.
#[derive(Clone, Default, PartialEq)]
pub enum Trust {
    #[default]
    Trusted,
    /// The user's trust covers the root folder alone, so the settings and sub-agents of its subfolders do not load.
    RootFolderOnly(NamedPath),
    /// The user has not said whether they trust the project. Its documents load, but its settings and sub-agents do
    /// not.
    NotStatedIn(NamedPath),
    /// The user has marked the project as untrusted, so its documents, settings and sub-agents do not load.
    Untrusted(NamedPath),
}

/// When a tool loads its fallbacks: the files that it reads in place of its own missing folder files.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fallbacks {
    /// Fallback files load only if the tool finds none of its own folder files.
    #[default]
    OnlyWithoutOwnFolderFiles,
    Always,
    /// The named setting turns fallback files off.
    Never(&'static str),
}

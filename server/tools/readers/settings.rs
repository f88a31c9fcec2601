//! The values that a tool's own settings files can change.

use std::any::Any;
use std::rc::Rc;

use super::imports::ImportWalk;
use crate::model::NamedPath;
use crate::syntax::glob::Glob;
use crate::syntax::node::{Node, Value};

/// The overrides that a tool's own settings apply to its tool spec.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    /// The names of folder files, in place of the default names.
    pub names: Option<Vec<String>>,
    pub budget: Option<u64>,
    pub import_walk: Option<ImportWalk>,
    /// The boolean settings that turn a source or the skills off, each with its key and value.
    pub switches: Vec<(String, bool)>,
    /// Rule folders that are added (`true`) or turned off (`false`).
    pub rule_folders: Vec<(String, bool)>,
    /// Patterns for absolute paths that must not load, each with the setting that lists it.
    pub excludes: Vec<(&'static str, Rc<Glob>)>,
    /// The entries for `Source::Listed`.
    pub listed: Vec<String>,
    /// Overrides of how individual skills are listed. A later one wins.
    pub skill_overrides: Vec<SkillOverride>,
    /// The values that only the tool's own code reads. See [`Self::of_tool`].
    pub tool_specific: ToolSpecific,
    // The remaining fields are set only by the user's own files.
    pub trust: Trust,
    /// Whether the user's files state the project's trust, as opposed to `trust` having its default.
    pub is_trust_stated: bool,
    /// The names that are looked for outside the project.
    pub names_outside: Option<Vec<String>>,
    /// Whether the project may import files from outside the start folder.
    pub approves_imports: bool,
    pub fallbacks: Fallbacks,
    /// The setting or variable that keeps documents from loading, and whether it does so only at the start.
    pub documents_off: Option<(&'static str, bool)>,
    /// The names that mark the top of a project, in place of `.git`.
    pub root_markers: Option<Vec<String>>,
    /// The user's settings files that do not parse, each with the line of the error.
    pub broken_files: Vec<(NamedPath, usize)>,
}

impl Settings {
    /// Returns the tool's own settings, whose type the tool defines.
    pub fn of_tool<T: ToolSettings + Clone + Default>(&self) -> T {
        let stored = self
            .tool_specific
            .0
            .as_deref()
            .and_then(|stored| (stored as &dyn Any).downcast_ref());
        stored.cloned().unwrap_or_default()
    }

    /// Changes the tool's own settings.
    pub fn update<T: ToolSettings + Clone + Default>(&mut self, change: impl FnOnce(&mut T)) {
        let mut settings = self.of_tool();
        change(&mut settings);
        self.tool_specific = ToolSpecific(Some(Rc::new(settings)));
    }

    pub fn switch(&self, key: &str) -> Option<bool> {
        self.switches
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

/// Returns the number at a dotted key of a settings file.
pub fn number_at(root: &Node, key: &str) -> Option<f64> {
    match &root.at(key)?.value {
        Value::Number(number) => number.parse().ok(),
        _ => None,
    }
}

/// Returns the boolean at a dotted key of a settings file.
pub fn boolean_at(root: &Node, key: &str) -> Option<bool> {
    match root.at(key)?.value {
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
    Whole,
    ByName,
    Hidden,
}

/// Whether the user trusts the project. Each path is the user's file that decides it.
#[derive(Clone, Default, PartialEq)]
pub enum Trust {
    #[default]
    Trusted,
    /// The project's documents load, and its settings and sub-agents do not.
    Unlisted(NamedPath),
    Untrusted(NamedPath),
}

/// When a tool loads its fallbacks: the files that it reads in place of its own missing folder files.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fallbacks {
    /// Fallback files load only if no preferred file shadows them.
    #[default]
    WhenAlone,
    Always,
    /// The named setting turns fallback files off.
    Never(&'static str),
}

//! The values that a tool's own settings files can change.

use std::rc::Rc;

use super::imports::ImportWalk;
use crate::model::NamedPath;
use crate::syntax::glob::Glob;
use crate::syntax::node::{Node, Value};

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

//! Parses and validates the user's settings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::db::ToolChoice;
use crate::host::root;
use crate::model::words::{code, series_in_backticks};
use crate::tools;

/// The configuration section that holds the settings.
pub const SECTION: &str = "whichrules";
/// The name of every setting.
pub const KEYS: [&str; 6] = ["hover", "codeLens", "personal", "root", "agent", "tools"];

/// The parts of a source file that have a hover.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum HoverPlace {
    /// The first line, and each name that a rule names.
    #[default]
    Mentions,
    FirstLine,
    Everywhere,
    Off,
}

/// The settings of the whole workspace, or of one workspace folder.
#[derive(Clone, Default, PartialEq)]
pub struct EditorSettings {
    pub hover: HoverPlace,
    pub hides_lens: bool,
    /// Whether to include the user's personal files. A folder's own settings cannot override this.
    pub includes_personal_files: bool,
    /// The ids of the tools to check for, or `None` to use the configured or detected ones.
    pub tools: Option<Vec<String>>,
    /// The project root as written: absolute, relative to a workspace folder, or starting with a variable.
    pub root: Option<String>,
    /// The agent to show until the client chooses one.
    pub agent: Option<String>,
    /// Each workspace folder's settings, by canonical path. Empty unless some folder has different roots or tools.
    folders: Vec<(PathBuf, Self)>,
}

impl EditorSettings {
    /// Applies the settings in `value`, at its top level or in our section. Returns a message for each invalid one.
    pub fn update(&mut self, value: &Value) -> Vec<String> {
        let entries = value.get(SECTION).unwrap_or(value).as_object().into_iter().flatten();
        let apply_or_warn = |(key, value): (&String, &Value)| {
            let expected = self.set(key, value).err()?;
            Some(format!(
                "The setting `{SECTION}.{key}` is ignored: it is {}, and must be {expected}.",
                code(&value.to_string())
            ))
        };
        entries.filter_map(apply_or_warn).collect()
    }

    /// Applies each workspace folder's own settings. Returns a message for each invalid one.
    pub fn add_folders(&mut self, by_folder: &[(PathBuf, Value)]) -> Vec<String> {
        let (mut folders, mut warnings) = (Vec::new(), Vec::new());
        for (folder, value) in by_folder {
            let mut folder_settings = self.clone();
            warnings.extend(folder_settings.update(value));
            folder_settings.includes_personal_files = self.includes_personal_files;
            folders.push((root::with_folder_links_resolved(folder), folder_settings));
        }
        if folders
            .iter()
            .any(|(_, folder_settings)| !folder_settings.has_same_projects(self))
        {
            self.folders = folders;
        }
        warnings
    }

    /// Whether `self` and `other` agree on everything that shapes a project: roots, tools and personal files.
    pub fn has_same_projects(&self, other: &Self) -> bool {
        (&self.tools, &self.root, &self.folders, self.includes_personal_files)
            == (&other.tools, &other.root, &other.folders, other.includes_personal_files)
    }

    /// Returns the settings that apply to a canonical path.
    pub fn for_path(&self, path: &Path) -> &Self {
        let containing_folders = self.folders.iter().filter(|(folder, _)| path.starts_with(folder));
        containing_folders
            .max_by_key(|(folder, _)| folder.as_os_str().len())
            .map_or(self, |(_, folder_settings)| folder_settings)
    }

    /// Returns the tools to check a project for.
    /// A project with several workspace folders gets the tools of all of them.
    pub fn tools_for(&self, root: &Path) -> ToolChoice {
        let folders_in_project = self.folders.iter().filter(|(folder, _)| folder.starts_with(root));
        let tool_lists: Vec<_> = folders_in_project
            .map(|(_, folder_settings)| &folder_settings.tools)
            .collect();
        let listed_tools: BTreeSet<String> = tool_lists.iter().copied().flatten().flatten().cloned().collect();
        match tool_lists[..] {
            [] => self.for_path(root).tools.clone().into(),
            // No folder lists its tools, so use those of `whichrules.toml`, or else the detected ones.
            _ if listed_tools.is_empty() => ToolChoice::ConfiguredOrDetected,
            _ if tool_lists.iter().all(|list| list.is_some()) => ToolChoice::Only(listed_tools.into_iter().collect()),
            // Some folders list their tools, and the others rely on detection.
            _ => ToolChoice::DetectedAnd(listed_tools.into_iter().collect()),
        }
    }

    /// Returns every value of the `root` setting, from the workspace and its folders, with variables unexpanded.
    pub fn configured_roots(&self) -> BTreeSet<&str> {
        let all_settings = self
            .folders
            .iter()
            .map(|(_, folder_settings)| folder_settings)
            .chain([self]);
        all_settings.filter_map(|settings| settings.root.as_deref()).collect()
    }

    /// Applies one setting, and ignores an unknown key. The error describes the values that the setting accepts.
    fn set(&mut self, key: &str, value: &Value) -> Result<(), String> {
        match (key, value) {
            ("hover", _) if value == "mentions" || value.is_null() => self.hover = HoverPlace::Mentions,
            ("hover", _) if value == "firstLine" => self.hover = HoverPlace::FirstLine,
            ("hover", _) if value == "everywhere" => self.hover = HoverPlace::Everywhere,
            ("hover", _) if value == "off" => self.hover = HoverPlace::Off,
            ("hover", _) => return Err("`mentions`, `firstLine`, `everywhere` or `off`".into()),
            ("codeLens", Value::Bool(_) | Value::Null) => self.hides_lens = value == false,
            ("personal", Value::Bool(_) | Value::Null) => self.includes_personal_files = value == true,
            ("codeLens" | "personal", _) => return Err("`true` or `false`".into()),
            ("root", Value::String(_) | Value::Null) => {
                self.root = value.as_str().filter(|root| !root.is_empty()).map(String::from)
            }
            ("root", _) => return Err("a folder's path".into()),
            ("agent", _) if value.is_null() || value == "" => self.agent = None,
            ("agent", _) => {
                let known_id = tools::all_ids().find(|id| value == id);
                self.agent = Some(
                    known_id
                        .ok_or_else(|| series_in_backticks(tools::all_ids(), "or"))?
                        .to_owned(),
                );
            }
            ("tools", Value::Null) => self.tools = None,
            ("tools", _) => {
                let known_id = |item: &Value| tools::all_ids().find(|id| item == id).map(str::to_owned);
                let tools: Option<Vec<_>> = value.as_array().and_then(|items| items.iter().map(known_id).collect());
                let tools =
                    tools.ok_or_else(|| format!("a list of {}", series_in_backticks(tools::all_ids(), "or")))?;
                self.tools = Some(tools).filter(|tools| !tools.is_empty());
            }
            _ => {}
        }
        Ok(())
    }
}

//! Parses and validates the user's settings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::db::ToolChoice;
use crate::host::root;
use crate::model::words::{code, names};
use crate::tools;

/// The configuration section that holds the settings.
pub const SECTION: &str = "whichrules";
/// The name of every setting.
pub const KEYS: [&str; 6] = ["hover", "codeLens", "personal", "root", "agent", "tools"];

/// The part of a file in which a hover shows the file's chain.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum HoverPlace {
    #[default]
    FirstLine,
    Everywhere,
    Off,
}

/// The settings of the whole workspace, or of one workspace folder.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    pub hover: HoverPlace,
    pub hides_lens: bool,
    /// Whether to include the user's personal files. A folder's own settings cannot override this.
    pub is_personal: bool,
    pub tools: Option<Vec<String>>,
    /// The project root as written: absolute, relative to a workspace folder, or starting with a variable.
    pub root: Option<String>,
    /// The agent to show until the client chooses one.
    pub agent: Option<String>,
    /// Each workspace folder's settings, by canonical path. Empty unless some folder has different roots or tools.
    folders: Vec<(PathBuf, Self)>,
}

impl Settings {
    /// Applies the settings in `value`, at its top level or in our section. Returns a message for each invalid one.
    pub fn update(&mut self, value: &Value) -> Vec<String> {
        let given = value.get(SECTION).unwrap_or(value).as_object().into_iter().flatten();
        let mistake = |(key, value): (&String, &Value)| {
            let wanted = self.set(key, value).err()?;
            Some(format!(
                "The setting `{SECTION}.{key}` is ignored: it is {}, and must be {wanted}.",
                code(&value.to_string())
            ))
        };
        given.filter_map(mistake).collect()
    }

    /// Applies each workspace folder's own settings. Returns a message for each invalid one.
    pub fn add_folders(&mut self, by_folder: &[(PathBuf, Value)]) -> Vec<String> {
        let (mut folders, mut mistakes) = (Vec::new(), Vec::new());
        for (folder, value) in by_folder {
            let mut folder_settings = self.clone();
            mistakes.extend(folder_settings.update(value));
            folder_settings.is_personal = self.is_personal;
            folders.push((root::canonical(folder), folder_settings));
        }
        if folders
            .iter()
            .any(|(_, folder_settings)| !folder_settings.has_same_projects(self))
        {
            self.folders = folders;
        }
        mistakes
    }

    /// Whether both settings give the same roots and tools, and agree on personal files.
    pub fn has_same_projects(&self, other: &Self) -> bool {
        (&self.tools, &self.root, &self.folders, self.is_personal)
            == (&other.tools, &other.root, &other.folders, other.is_personal)
    }

    /// Returns the settings that apply to a canonical path.
    pub fn at(&self, path: &Path) -> &Self {
        let containing = self.folders.iter().filter(|(folder, _)| path.starts_with(folder));
        containing
            .max_by_key(|(folder, _)| folder.as_os_str().len())
            .map_or(self, |(_, folder_settings)| folder_settings)
    }

    /// Returns the tools to check a project for.
    /// A project with several workspace folders gets the tools of all of them.
    pub fn tools_for(&self, root: &Path) -> ToolChoice {
        let inside = self.folders.iter().filter(|(folder, _)| folder.starts_with(root));
        let lists: Vec<_> = inside.map(|(_, folder_settings)| &folder_settings.tools).collect();
        let named: BTreeSet<String> = lists.iter().copied().flatten().flatten().cloned().collect();
        match lists[..] {
            [] => self.at(root).tools.clone().into(),
            _ if named.is_empty() => ToolChoice::Usual,
            _ if lists.iter().all(|list| list.is_some()) => ToolChoice::Only(named.into_iter().collect()),
            _ => ToolChoice::DetectedAnd(named.into_iter().collect()),
        }
    }

    /// Returns every value of `root`, in any folder.
    pub fn written_roots(&self) -> BTreeSet<&str> {
        let all = self
            .folders
            .iter()
            .map(|(_, folder_settings)| folder_settings)
            .chain([self]);
        all.filter_map(|settings| settings.root.as_deref()).collect()
    }

    fn set(&mut self, key: &str, value: &Value) -> Result<(), String> {
        match (key, value) {
            ("hover", _) if value == "firstLine" || value.is_null() => self.hover = HoverPlace::FirstLine,
            ("hover", _) if value == "everywhere" => self.hover = HoverPlace::Everywhere,
            ("hover", _) if value == "off" => self.hover = HoverPlace::Off,
            ("hover", _) => return Err("`firstLine`, `everywhere` or `off`".into()),
            ("codeLens", Value::Bool(_) | Value::Null) => self.hides_lens = value == false,
            ("personal", Value::Bool(_) | Value::Null) => self.is_personal = value == true,
            ("codeLens" | "personal", _) => return Err("`true` or `false`".into()),
            ("root", Value::String(_) | Value::Null) => {
                self.root = value.as_str().filter(|root| !root.is_empty()).map(String::from)
            }
            ("root", _) => return Err("a folder's path".into()),
            ("agent", _) if value.is_null() || value == "" => self.agent = None,
            ("agent", _) => {
                let known = tools::ids().find(|id| value == id);
                self.agent = Some(known.ok_or_else(|| names(tools::ids(), "or"))?.to_owned());
            }
            ("tools", Value::Null) => self.tools = None,
            ("tools", _) => {
                let known = |item: &Value| tools::ids().find(|id| item == id).map(str::to_owned);
                let tools: Option<Vec<_>> = value.as_array().and_then(|items| items.iter().map(known).collect());
                let tools = tools.ok_or_else(|| format!("a list of {}", names(tools::ids(), "or")))?;
                self.tools = Some(tools).filter(|tools| !tools.is_empty());
            }
            _ => {}
        }
        Ok(())
    }
}

//! The user's settings.

use std::path::PathBuf;

use serde_json::Value;

use crate::loaders;
use crate::model::words::{code, names};

pub const SECTION: &str = "whichrules";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum HoverPlace {
    #[default]
    FirstLine,
    Everywhere,
    Off,
}

#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    pub hover: HoverPlace,
    pub hides_lens: bool,
    pub tools: Option<Vec<String>>,
    /// Absolute, or relative to a workspace folder.
    pub root: Option<PathBuf>,
}

impl Settings {
    /// Takes the settings that `value` gives, at its top or in our section, and describes those that are mistaken.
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

    fn set(&mut self, key: &str, value: &Value) -> Result<(), String> {
        match (key, value) {
            ("hover", _) if value == "firstLine" || value.is_null() => self.hover = HoverPlace::FirstLine,
            ("hover", _) if value == "everywhere" => self.hover = HoverPlace::Everywhere,
            ("hover", _) if value == "off" => self.hover = HoverPlace::Off,
            ("hover", _) => return Err("`firstLine`, `everywhere` or `off`".into()),
            ("codeLens", Value::Bool(_) | Value::Null) => self.hides_lens = value == false,
            ("codeLens", _) => return Err("`true` or `false`".into()),
            ("root", Value::String(_) | Value::Null) => {
                self.root = value.as_str().filter(|root| !root.is_empty()).map(PathBuf::from)
            }
            ("root", _) => return Err("a folder's path".into()),
            ("tools", Value::Null) => self.tools = None,
            ("tools", _) => {
                let known = |item: &Value| loaders::ids().find(|id| item == id).map(str::to_owned);
                let tools: Option<Vec<_>> = value.as_array().and_then(|items| items.iter().map(known).collect());
                let tools = tools.ok_or_else(|| format!("a list of {}", names(loaders::ids(), "or")))?;
                self.tools = Some(tools).filter(|tools| !tools.is_empty());
            }
            _ => {}
        }
        Ok(())
    }
}

//! The user's settings, and what the client can do.

use std::path::PathBuf;

use serde_json::Value;
use tower_lsp_server::ls_types::{ClientCapabilities, PositionEncodingKind};

use crate::loaders;
use crate::model::words::{code, names};
use crate::syntax::lines::Unit;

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

#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub unit: Unit,
    pub gives_configuration: bool,
    pub registers_configuration: bool,
    pub refreshes_lenses: bool,
    pub shows_progress: bool,
    /// It is one of our plug-ins, which want `whichrules/changed`.
    pub follows_changes: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Self {
        let offered = client.general.iter().flat_map(|general| general.position_encodings.iter().flatten());
        let mut units = offered.filter_map(|kind| {
            [Unit::Byte, Unit::Utf16, Unit::Character].into_iter().find(|unit| encoding(*unit) == *kind)
        });
        let workspace = client.workspace.as_ref();
        Self {
            unit: units.next().unwrap_or_default(),
            gives_configuration: workspace.and_then(|w| w.configuration) == Some(true),
            registers_configuration: workspace.and_then(|w| w.did_change_configuration?.dynamic_registration)
                == Some(true),
            refreshes_lenses: workspace.and_then(|w| w.code_lens.as_ref()?.refresh_support) == Some(true),
            shows_progress: client.window.as_ref().and_then(|window| window.work_done_progress) == Some(true),
            follows_changes: client.experimental.as_ref().is_some_and(|extra| extra["whichrulesChanged"] == true),
        }
    }
}

pub fn encoding(unit: Unit) -> PositionEncodingKind {
    match unit {
        Unit::Byte => PositionEncodingKind::UTF8,
        Unit::Utf16 => PositionEncodingKind::UTF16,
        Unit::Character => PositionEncodingKind::UTF32,
    }
}

//! Parses and checks a tool's settings files, as far as they affect which documents load.

use super::settings::Settings;
use crate::model::words::code;
use crate::model::{Code, Document, Message};
use crate::syntax::json::{self, Comments};
use crate::syntax::node::{Node, SyntaxError, Value};
use crate::syntax::{Span, likely_intended_spelling, lines, toml};

/// The syntax of a settings file.
#[derive(Clone, Copy, PartialEq)]
pub enum SettingsSyntax {
    Json,
    /// JSON with comments, but without trailing commas or a byte-order mark.
    JsonWithComments,
    /// JSON with comments and trailing commas.
    Jsonc,
    Toml,
}

/// A setting that whichrules reads. A nested setting has a dotted name, such as `context.fileName`.
pub struct SettingKey {
    pub name: &'static str,
    /// The setting's names in earlier versions of the tool.
    pub former_names: &'static [&'static str],
    /// The type that the value must have. Any other type invalidates the whole file.
    pub required_type: Option<SettingType>,
}

/// The type of a setting's value: a whole number or a list of strings.
#[derive(Clone, Copy)]
pub enum SettingType {
    Count,
    Texts,
}

impl SettingKey {
    pub const fn of_type(name: &'static str, required_type: SettingType) -> Self {
        Self {
            name,
            former_names: &[],
            required_type: Some(required_type),
        }
    }
}

/// Parses a settings file, and checks the types that its keys require.
pub fn parse(text: &str, settings_files: &SettingsFiles) -> Result<Node, SyntaxError> {
    let root = match settings_files.syntax {
        SettingsSyntax::Json => json::parse(text, Comments::Refused),
        SettingsSyntax::JsonWithComments if text.starts_with(lines::BOM) => {
            let error = SyntaxError::new(lines::line_at(text, 0), "the file starts with a byte-order mark");
            Err(error.with_help("save it as UTF-8 without one"))
        }
        SettingsSyntax::JsonWithComments => json::parse(text, Comments::WithoutTrailingCommas),
        SettingsSyntax::Jsonc => json::parse(text, Comments::Allowed),
        SettingsSyntax::Toml => toml::parse(text),
    }?;
    for key in settings_files.keys {
        let Some((node, required)) = root.get(key.name).zip(key.required_type) else {
            continue;
        };
        let expected_type = match (required, &node.value) {
            (SettingType::Count, Value::Number(number)) if number.parse::<u64>().is_ok() => continue,
            (SettingType::Texts, Value::List(items)) if node.texts().count() == items.len() => continue,
            (SettingType::Count, _) => "a whole number",
            (SettingType::Texts, _) => "a list of strings",
        };
        return Err(SyntaxError::new(
            node.span.clone(),
            format!("{} must be {expected_type}", code(key.name)),
        ));
    }
    Ok(root)
}

/// Reports an invalid settings file and misspellings of the known keys, and returns the file's contents if it parses.
///
/// Other keys are not checked.
pub fn check(document: &mut Document, settings_files: &SettingsFiles) -> Option<Node> {
    if document.body_text().trim().is_empty() {
        return None;
    }
    match parse(document.text(), settings_files) {
        Ok(root) => {
            check_keys(document, &root, settings_files);
            return Some(root);
        }
        // A file that exceeds whichrules's own limits is not known to be invalid. An empty span means that the file has
        // only comments, so no setting is lost.
        Err(error) if error.over_limit || error.span == (0..0) => {}
        Err(error) => {
            let message = Message::new(
                format!("{} {}", document.tool.name, settings_files.parse_failure_outcome),
                error.message,
            );
            document
                .warn(Code::InvalidConfig, error.span, message)
                .help(error.help.unwrap_or("correct the marked text"));
        }
    }
    None
}

/// Warns about each key that is a misspelling or a former name of a known key, or that is in the wrong TOML table.
fn check_keys(document: &mut Document, root: &Node, settings_files: &SettingsFiles) {
    let (tool, known_keys, keys_in_file) = (document.tool.name, settings_files.keys, dotted_keys(root));
    for (name, span) in &keys_in_file {
        let is_missing = |key: &&SettingKey| keys_in_file.iter().all(|(other, _)| other != key.name);
        let could_be_intended = |key: &&SettingKey| {
            key.former_names.contains(&name.as_str()) || likely_intended_spelling(name, [key.name]).is_some()
        };
        if let Some(intended_key) = known_keys.iter().filter(could_be_intended).find(is_missing) {
            let message = format!("{tool} ignores this setting: {} is not a key it knows", code(name));
            let help = match intended_key.name.split_once('.') {
                Some((outer, inner)) => format!("write {} inside {}", code(inner), code(outer)),
                None => format!("rename it to {}", code(intended_key.name)),
            };
            document.warn(Code::UnknownKey, span.clone(), message).help(help);
        } else if let Some((table, inner)) = name.split_once('.')
            && known_keys.iter().filter(is_missing).any(|key| key.name == inner)
            && matches!(settings_files.syntax, SettingsSyntax::Toml)
        {
            let message = format!(
                "{tool} ignores this setting: here it belongs to the table {}",
                code(table)
            );
            document
                .warn(Code::UnknownKey, span.clone(), message)
                .help("move it above the first table");
        }
    }
}

/// Returns the keys of the top two levels, as dotted names.
fn dotted_keys(root: &Node) -> Vec<(String, Span)> {
    let mut keys = Vec::new();
    for outer in root.fields() {
        keys.push((outer.key.clone(), outer.key_span.clone()));
        for inner in outer.node.fields() {
            keys.push((format!("{}.{}", outer.key, inner.key), inner.key_span.clone()));
        }
    }
    keys
}

/// Where a tool's settings files are, and how it reads them.
pub struct SettingsFiles {
    /// The paths of the files relative to each folder, in the order in which they are read.
    pub paths: &'static [&'static str],
    pub folders: SettingsFolders,
    /// Additional files at the project root, which apply whatever the start folder is.
    pub extra_files_at_project_root: &'static [&'static str],
    pub syntax: SettingsSyntax,
    /// What the tool does about a file that it cannot parse, as a phrase that follows the tool's name in a message,
    /// such as "ignores this whole file". Whatever the phrase says, chains are resolved as if the file did not exist.
    pub parse_failure_outcome: &'static str,
    /// Applies one valid file to the settings.
    pub read: fn(&Node, &mut Settings),
    /// The keys whose types are checked and whose misspellings are reported.
    pub keys: &'static [SettingKey],
    /// Reports tool-specific problems in a file. Returns whether the file belongs in the survey even if it has no
    /// problems.
    pub check: Option<fn(&Node, &mut Document) -> bool>,
}

/// The folders in which a tool looks for settings files.
#[derive(Clone, Copy, PartialEq)]
pub enum SettingsFolders {
    Root,
    Start,
    /// Every folder from the root down to the start folder. Settings in a deeper folder win.
    DownToStart,
}

//! Parses and checks a tool's settings files, as far as they affect which documents load.

use super::settings::Settings;
use crate::model::words::code;
use crate::model::{Code, Document, Message};
use crate::syntax::json::{self, Comments};
use crate::syntax::node::{Node, SyntaxError, Value};
use crate::syntax::{Span, closest, lines, toml};

/// The syntax of a settings file.
#[derive(Clone, Copy, PartialEq)]
pub enum SettingsSyntax {
    Json,
    /// JSON with comments, but without trailing commas or a byte-order mark.
    JsonWithComments,
    Jsonc,
    Toml,
}

/// A setting that whichrules reads. A nested setting has a dotted name.
pub struct SettingKey {
    pub name: &'static str,
    /// The setting's names in earlier versions of the tool.
    pub former: &'static [&'static str],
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
            former: &[],
            required_type: Some(required_type),
        }
    }
}

/// Parses a settings file, and checks the types that its keys require.
pub fn parse(text: &str, files: &SettingsFiles) -> Result<Node, SyntaxError> {
    let root = match files.syntax {
        SettingsSyntax::Json => json::parse(text, Comments::Refused),
        SettingsSyntax::JsonWithComments if text.starts_with(lines::BOM) => {
            let error = SyntaxError::new(lines::line_at(text, 0), "the file starts with a byte-order mark");
            Err(error.with_help("save it as UTF-8 without one"))
        }
        SettingsSyntax::JsonWithComments => json::parse(text, Comments::WithoutTrailingCommas),
        SettingsSyntax::Jsonc => json::parse(text, Comments::Allowed),
        SettingsSyntax::Toml => toml::parse(text),
    }?;
    for key in files.keys {
        let Some((node, required)) = root.get(key.name).zip(key.required_type) else {
            continue;
        };
        let wanted = match (required, &node.value) {
            (SettingType::Count, Value::Number(number)) if number.parse::<u64>().is_ok() => continue,
            (SettingType::Texts, Value::List(items)) if node.texts().count() == items.len() => continue,
            (SettingType::Count, _) => "a whole number",
            (SettingType::Texts, _) => "a list of strings",
        };
        return Err(SyntaxError::new(
            node.span.clone(),
            format!("{} must be {wanted}", code(key.name)),
        ));
    }
    Ok(root)
}

/// Reports an invalid settings file and misspellings of the known keys, and returns the file's contents if it parses.
///
/// Other keys are not checked.
pub fn check(document: &mut Document, files: &SettingsFiles) -> Option<Node> {
    if document.body_text().trim().is_empty() {
        return None;
    }
    match parse(document.text(), files) {
        Ok(root) => {
            check_keys(document, &root, files);
            return Some(root);
        }
        // A file with only comments has no location to report, and no setting to lose.
        Err(error) if error.over_limit || error.span == (0..0) => {}
        Err(error) => {
            let message = Message::new(format!("{} {}", document.tool.name, files.when_broken), error.message);
            document
                .warn(Code::InvalidConfig, error.span, message)
                .help(error.help.unwrap_or("correct the marked place"));
        }
    }
    None
}

fn check_keys(document: &mut Document, root: &Node, files: &SettingsFiles) {
    let (tool, keys, written) = (document.tool.name, files.keys, dotted_keys(root));
    for (name, span) in &written {
        let is_missing = |key: &&SettingKey| written.iter().all(|(other, _)| other != key.name);
        let is_meant = |key: &&SettingKey| key.former.contains(&name.as_str()) || closest(name, [key.name]).is_some();
        if let Some(meant) = keys.iter().filter(is_meant).find(is_missing) {
            let message = format!("{tool} ignores this setting: {} is not a key it knows", code(name));
            let help = match meant.name.split_once('.') {
                Some((outer, inner)) => format!("write {} inside {}", code(inner), code(outer)),
                None => format!("rename it to {}", code(meant.name)),
            };
            document.warn(Code::UnknownKey, span.clone(), message).help(help);
        } else if let Some((table, inner)) = name.split_once('.')
            && keys.iter().filter(is_missing).any(|key| key.name == inner)
            && matches!(files.syntax, SettingsSyntax::Toml)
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
    pub root_paths: &'static [&'static str],
    pub syntax: SettingsSyntax,
    /// What the tool does about a file that it cannot read. Chains are then resolved without that file.
    pub when_broken: &'static str,
    /// Applies one valid file to the settings.
    pub read: fn(&Node, &mut Settings),
    /// The keys whose types are checked and whose misspellings are reported.
    pub keys: &'static [SettingKey],
    /// Reports any other problems in a file, and returns whether the file is worth listing even if it has none.
    pub check: Option<fn(&Node, &mut Document) -> bool>,
}

/// The folders in which a tool looks for settings files.
#[derive(Clone, Copy, PartialEq)]
pub enum SettingsFolders {
    Root,
    Start,
    /// Every folder down to the start folder. A deeper one wins.
    DownToStart,
}

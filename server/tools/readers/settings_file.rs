//! What is wrong with a tool's settings file, as far as it decides which documents load.

use super::settings::Settings;
use crate::model::words::code;
use crate::model::{Code, Document, Message};
use crate::syntax::json::{self, Comments};
use crate::syntax::node::{Node, SyntaxError, Value};
use crate::syntax::{Span, closest, lines, toml};

#[derive(Clone, Copy, PartialEq)]
pub enum SettingsSyntax {
    Json,
    /// But with no trailing comma, and no byte-order mark.
    JsonWithComments,
    Jsonc,
    Toml,
}

/// A setting that we read. Its name is dotted where it is nested.
pub struct SettingKey {
    pub name: &'static str,
    /// What earlier versions of the tool called it.
    pub former: &'static [&'static str],
    /// Any other breaks the whole file.
    pub required_type: Option<SettingType>,
}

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

/// Reports a file that is broken, and the near misses of our keys. Other keys are the tool's own affair.
pub fn check(document: &mut Document, files: &SettingsFiles) -> Option<Node> {
    if document.body_text().trim().is_empty() {
        return None;
    }
    match parse(document.text(), files) {
        Ok(root) => {
            check_keys(document, &root, files);
            return Some(root);
        }
        // A file of comments alone has no place to mark, and no setting to lose.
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

/// Those of the top two levels.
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

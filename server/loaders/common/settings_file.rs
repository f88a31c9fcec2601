//! What is wrong with a tool's settings file, as far as it decides which documents load.

use crate::model::words::code;
use crate::model::{Code, Document, Message};
use crate::syntax::node::Node;
use crate::syntax::{Span, closest, json, toml};

/// A setting that we read. Its name is dotted where it is nested.
pub struct SettingKey {
    pub name: &'static str,
    /// What earlier versions of the tool called it.
    pub former: &'static [&'static str],
}

impl SettingKey {
    pub const fn named(name: &'static str) -> Self {
        Self { name, former: &[] }
    }
}

/// Reports a file that does not parse, and the near misses of `keys`. Other keys are the tool's own affair.
pub fn check(document: &mut Document, keys: &[SettingKey]) {
    if document.body_text().trim().is_empty() {
        return;
    }
    let tool = document.tool.name;
    let parsed = match document.path.ends_with(".toml") {
        true => toml::parse(document.text()),
        false => json::parse(document.text(), json::Comments::Allowed),
    };
    match parsed {
        // A file of comments alone has no place to mark, and no setting to lose.
        Err(error) if error.over_limit || error.span == (0..0) => {}
        Err(error) => {
            let message = Message::new(
                format!("{tool} may ignore these settings, which do not parse"),
                error.message,
            );
            document
                .warn(Code::InvalidConfig, error.span, message)
                .help("correct the marked place");
        }
        Ok(root) => {
            let written = dotted_keys(&root);
            for (name, span) in &written {
                let is_missing = |key: &&SettingKey| written.iter().all(|(other, _)| other != key.name);
                let is_meant =
                    |key: &&SettingKey| key.former.contains(&name.as_str()) || closest(name, [key.name]).is_some();
                if let Some(meant) = keys.iter().filter(is_meant).find(is_missing) {
                    let message = format!("{tool} ignores this setting: {} is not a key it knows", code(name));
                    let help = match meant.name.split_once('.') {
                        Some((outer, inner)) => format!("write {} inside {}", code(inner), code(outer)),
                        None => format!("rename it to {}", code(meant.name)),
                    };
                    document.warn(Code::UnknownKey, span.clone(), message).help(help);
                }
            }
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

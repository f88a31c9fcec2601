//! Defines the JSON output of the `rules` command.

use serde::Serialize;

use crate::tools::majordomus::rules::RuleSet;

/// The output of `rules`.
#[derive(Serialize)]
pub struct RulesJson {
    /// Whether the rule set is free of errors.
    valid: bool,
    rules: Vec<RuleJson>,
}

/// An active rule of the tool Majordomus.
#[derive(Serialize)]
struct RuleJson {
    id: String,
    version: VersionJson,
    path: String,
    /// How binding the rule is, such as `blocking`.
    class: String,
    /// How the rule is enforced: by a validator, a test, a reviewer or nobody.
    mode: &'static str,
    depends_on: Vec<String>,
    title: String,
    vendored: bool,
}

/// A rule's version, which is written as a number if it is one.
#[derive(Serialize)]
#[serde(untagged)]
enum VersionJson {
    Number(u64),
    Text(String),
}

pub fn report(rule_set: &RuleSet) -> RulesJson {
    let rules = rule_set.rules.iter().map(|rule| RuleJson {
        id: rule.id.clone(),
        version: match rule.version.parse::<u64>() {
            Ok(number) => VersionJson::Number(number),
            Err(_) => VersionJson::Text(rule.version.clone()),
        },
        path: rule.document.path.to_string(),
        class: rule.class.clone(),
        mode: rule.mode.name(),
        depends_on: rule.depends_on.iter().map(|item| item.text.clone()).collect(),
        title: rule.title.clone(),
        vendored: rule.is_vendored,
    });
    RulesJson {
        valid: rule_set.is_valid(),
        rules: rules.collect(),
    }
}

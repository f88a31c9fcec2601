//! Majordomus's rule set.

use serde_json::{Value, json};

use crate::model::words::{count, shortened};
use crate::render::page::{Block, Cell, Page};
use crate::tools::majordomus::rules::{Mode, Rule, RuleSet};

pub fn page(set: &RuleSet) -> Page {
    if set.rules.is_empty() {
        return vec![Block::text("There are no active rules.")];
    }
    let cells = |rule: &Rule| {
        let keeper = match &rule.mode {
            Mode::Dispatched(commands) => Cell::Text(format!("a tool: {}", shortened(&commands.join(", "), 32))),
            Mode::Gated(tests) => Cell::Text(format!("a test: {}", shortened(&tests.join(", "), 32))),
            Mode::Reviewed => Cell::Text("a reviewer".into()),
            Mode::None if rule.class == "blocking" => Cell::Alert("nobody".into()),
            Mode::None => Cell::Faint("nobody".into()),
        };
        vec![
            Cell::Text(rule.identity.clone()),
            Cell::Text(rule.class.clone()),
            keeper,
            Cell::Faint(shortened(&rule.title, 60)),
        ]
    };
    let vendored = set.rules.iter().filter(|rule| rule.is_vendored).count();
    vec![
        Block::Table {
            header: ["Rule", "Class", "Enforced by", "Title"].map(String::from).into(),
            rows: set.rules.iter().map(|rule| cells(rule)).collect(),
        },
        Block::text(format!(
            "{}, {vendored} vendored. Each comes after those that it depends on.",
            count(set.rules.len(), "rule")
        )),
    ]
}

pub fn json(set: &RuleSet) -> Value {
    let entry = |rule: &Rule| {
        json!({
            "id": rule.id,
            "version": rule.version.parse::<u64>().map_or_else(|_| json!(rule.version), Value::from),
            "path": *rule.document.path,
            "class": rule.class,
            "mode": rule.mode.name(),
            "depends_on": rule.depends_on.iter().map(|item| item.text.as_str()).collect::<Value>(),
            "title": rule.title,
            "vendored": rule.is_vendored,
        })
    };
    json!({"valid": set.is_valid(), "rules": set.rules.iter().map(|rule| entry(rule)).collect::<Value>()})
}

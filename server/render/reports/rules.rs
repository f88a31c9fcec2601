//! Renders the rule set of the tool Majordomus as a table.

use crate::model::words::{count, shortened};
use crate::render::page::{Block, Cell, Page};
use crate::tools::majordomus::rules::{Mode, Rule, RuleSet};

pub fn page(rule_set: &RuleSet) -> Page {
    if rule_set.rules.is_empty() {
        return vec![Block::text("There are no active rules.")];
    }
    let rule_row = |rule: &Rule| {
        let enforced_by = match &rule.mode {
            Mode::CheckedByCommands(commands) => {
                Cell::Text(format!("a command: {}", shortened(&commands.join(", "), 32)))
            }
            Mode::CheckedByTests(tests) => Cell::Text(format!("a test: {}", shortened(&tests.join(", "), 32))),
            Mode::Reviewed => Cell::Text("a reviewer".into()),
            Mode::None if rule.class == "blocking" => Cell::Alert("nobody".into()),
            Mode::None => Cell::Faint("nobody".into()),
        };
        vec![
            Cell::Text(rule.id_and_version.clone()),
            Cell::Text(rule.class.clone()),
            enforced_by,
            Cell::Faint(shortened(&rule.title, 60)),
        ]
    };
    let vendored_count = rule_set.rules.iter().filter(|rule| rule.is_vendored).count();
    vec![
        Block::Table {
            header: ["Rule", "Class", "Enforced by", "Title"].map(String::from).into(),
            rows: rule_set.rules.iter().map(|rule| rule_row(rule)).collect(),
        },
        Block::text(format!(
            "{}, {vendored_count} vendored. Each comes after those that it depends on.",
            count(rule_set.rules.len(), "rule")
        )),
    ]
}

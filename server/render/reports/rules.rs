//! Renders Majordomus's rule set as a table.

use crate::model::words::{count, shortened};
use crate::render::page::{Block, Cell, Page};
use crate::tools::majordomus::rules::{Mode, Rule, RuleSet};

pub fn page(set: &RuleSet) -> Page {
    if set.rules.is_empty() {
        return vec![Block::text("There are no active rules.")];
    }
    let cells = |rule: &Rule| {
        let enforced_by = match &rule.mode {
            Mode::Dispatched(commands) => Cell::Text(format!("a tool: {}", shortened(&commands.join(", "), 32))),
            Mode::Gated(tests) => Cell::Text(format!("a test: {}", shortened(&tests.join(", "), 32))),
            Mode::Reviewed => Cell::Text("a reviewer".into()),
            Mode::None if rule.class == "blocking" => Cell::Alert("nobody".into()),
            Mode::None => Cell::Faint("nobody".into()),
        };
        vec![
            Cell::Text(rule.identity.clone()),
            Cell::Text(rule.class.clone()),
            enforced_by,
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

//! Reads front matter whose `trigger` key says when a rule loads, as in Windsurf and Antigravity.

use super::front_matter_error::FrontMatterError;
use super::front_matter_mistakes;
use super::skill_metadata;
use crate::model::{Document, Format, Key, LeftOut, Offer, Schema, Unscoped, Values};
use crate::syntax::node::Node;
use crate::syntax::{Span, yaml};

/// The valid values of the `trigger` key.
const TRIGGERS: &[&str] = &["always_on", "glob", "model_decision", "manual"];

pub static SCHEMA: Schema = Schema {
    title: "Antigravity or Windsurf rule",
    format: Format::FrontMatter,
    keys: &[
        Key::one(
            "trigger",
            Values::OneOf(TRIGGERS),
            "When the rule loads: always, for the files of `globs`, when the model asks, or when you mention it.",
        )
        .required(),
        Key::one(
            "globs",
            Values::Patterns,
            "One string of patterns, with commas between them. In Antigravity, one with a `/` must start with `**/`.",
        )
        .aliases(front_matter_mistakes::SCOPING_KEYS),
        Key::one(
            "description",
            Values::Text,
            "With `model_decision`, the model sees this and decides whether to read the rule.",
        ),
    ],
};

/// Returns the front matter of a rule that loads for `patterns`, or always if there are none.
pub fn write_front_matter(patterns: &[String]) -> String {
    match patterns {
        [] => "---\ntrigger: always_on\n---\n\n".into(),
        _ => format!(
            "---\ntrigger: glob\nglobs: {}\n---\n\n",
            yaml::quote(&patterns.join(","))
        ),
    }
}

/// Parses front matter as YAML, except that a value may start with an unquoted `*`.
pub fn parse(text: &str, front_matter_span: Span) -> Result<Node, FrontMatterError> {
    let root = skill_metadata::parse_with_plain_values(text, front_matter_span.clone(), |value| value.starts_with('*'));
    root.map_err(|error| FrontMatterError::of_yaml(text, front_matter_span, error))
}

/// Returns the valid trigger that differs from `trigger` only in letter case, or by `_` in place of `-`.
pub fn intended_trigger(trigger: &str) -> Option<&'static str> {
    let trigger = trigger.replace('-', "_");
    TRIGGERS
        .iter()
        .copied()
        .find(|known| known.eq_ignore_ascii_case(&trigger))
}

/// Sets when the rule loads if `trigger` is `always_on`, `model_decision` or `manual`. Returns false for other values.
pub fn try_apply_non_glob_trigger(rule: &mut Document, trigger: &str) -> bool {
    match trigger {
        "always_on" => rule.scope.set_unscoped(Unscoped::AlwaysByKey("always_on")),
        "model_decision" => rule.leave_out(LeftOut::Offered(Offer::ByDescription)),
        "manual" => rule.leave_out(LeftOut::OnlyWhenUserInvokes),
        _ => return false,
    }
    true
}

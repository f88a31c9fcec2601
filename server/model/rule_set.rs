//! Rule sets: rules that govern every file, but that their tool lists in no chain. Only Majordomus has one.

use super::{Diagnostic, NamedPath};

/// The rules of a rule set, or the first error for which the tool loads none of them.
pub type RuleSetState = Result<Vec<RuleSetRule>, Box<Diagnostic>>;

/// A rule in a rule set.
pub struct RuleSetRule {
    pub path: NamedPath,
    /// The line of the statement, from 1.
    pub line: usize,
    pub title: String,
    /// The rule itself, as one line of Markdown.
    pub statement: String,
    /// Whether breaking the rule stops the work.
    pub is_blocking: bool,
    /// Whether the rule was copied from the tool's own package, rather than written for the project.
    pub is_vendored: bool,
}

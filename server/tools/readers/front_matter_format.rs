//! Describes how a tool reads the front matter of a rule.

use super::patterns::GlobDialect;
use crate::db::View;
use crate::model::{Document, Schema};

/// A tool's front matter format for rules: its keys, its glob dialect and its reader.
pub struct FrontMatterFormat {
    /// The known keys. Completion, key hover and the manual's page of keys are derived from them.
    pub schema: &'static Schema,
    /// How the tool matches the patterns in the front matter.
    pub dialect: GlobDialect,
    /// The function that parses a rule's front matter, and sets the document's body offset, scope and status.
    ///
    /// Use `yaml_front_matter::read_strictly` for a tool that refuses a rule with invalid front matter. For a tool that
    /// loads such a rule anyway, call `patterns_field` and `written_patterns` from `lenient_front_matter`, and pass the
    /// result to `patterns::set_scope`.
    pub read: fn(&View, &mut Document, &FrontMatterFormat),
}

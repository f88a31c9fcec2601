//! How a tool reads the front matter of a rule.

use super::patterns::GlobDialect;
use crate::db::View;
use crate::model::{Document, Schema};

/// How a rule's header is read.
pub struct Header {
    /// Its keys. Completion, key hover and the manual's page of keys follow from them.
    pub schema: &'static Schema,
    pub dialect: GlobDialect,
    /// Sets the document's body, scope and status. `yaml_header::read_strictly` is one for a tool that refuses a
    /// bad header. For a tool that ignores one, join `lenient_header`'s two functions with `patterns::set_scope`.
    pub read: fn(&View, &mut Document, &Header),
}

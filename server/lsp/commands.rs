//! The commands that the server offers. Their names are promises.

pub const EXPLAIN: &str = "whichrules.explain";
pub const OPEN: &str = "whichrules.open";
pub const GOVERNED: &str = "whichrules.governed";

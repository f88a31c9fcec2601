//! Defines the JSON output of the `governed` command.

use serde::Serialize;

/// The output of `governed`.
#[derive(Serialize)]
pub struct GovernedJson {
    pub files: Vec<String>,
}

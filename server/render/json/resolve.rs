//! Defines the JSON output of the `resolve` and `explain` commands.

use serde::Serialize;

use super::answer::AnswerJson;

/// The output of `resolve` and `explain`, with one result for each path.
#[derive(Serialize)]
pub struct ResolveJson {
    pub results: Vec<AnswerJson>,
}

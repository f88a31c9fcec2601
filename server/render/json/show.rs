//! Defines the JSON output of the `show` command.

use serde::Serialize;

use super::shared::origin;
use crate::analysis::report::show::BudgetedText;

/// The output of `show`.
#[derive(Serialize)]
pub struct ShowJson {
    documents: Vec<DocumentJson>,
    /// The paths of the documents that were omitted to stay within `--budget-lines`.
    dropped: Vec<String>,
}

/// A document with its text.
#[derive(Serialize)]
struct DocumentJson {
    path: String,
    text: String,
    /// Where a personal document comes from. Absent for a team document.
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'static str>,
}

pub fn report(text: &BudgetedText) -> ShowJson {
    let documents = text.kept.iter().map(|entry| DocumentJson {
        path: entry.document.path.to_string(),
        text: entry.text().to_owned(),
        origin: origin(&entry.document),
    });
    let dropped = text.dropped.iter().map(|entry| entry.document.path.to_string());
    ShowJson {
        documents: documents.collect(),
        dropped: dropped.collect(),
    }
}

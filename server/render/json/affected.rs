//! Defines the JSON output of the `affected` command.

use serde::Serialize;

use crate::analysis::report::affected::{Affected, AffectedReport};

/// The output of `affected`.
#[derive(Serialize)]
pub struct AffectedJson {
    documents: Vec<AffectedDocumentJson>,
}

/// A document that the changed files affect.
#[derive(Serialize)]
struct AffectedDocumentJson {
    path: String,
    /// How the changes affect the document, such as by editing it or by editing a file that it governs.
    reason: &'static str,
    /// The paths of the changed files that affect the document.
    changes: Vec<String>,
}

pub fn report(report: &AffectedReport) -> AffectedJson {
    let document = |document: &Affected| AffectedDocumentJson {
        path: document.path.to_string(),
        reason: document.impact.name(),
        changes: document.changes.clone(),
    };
    AffectedJson {
        documents: report.documents.iter().map(document).collect(),
    }
}

//! Renders the documents that a set of changed files affects, for a terminal or a pull request.

use crate::analysis::report::affected::{Affected, AffectedReport, Impact};
use crate::model::words::{code, series};
use crate::render::page::{Block, Cell, Page};
use crate::render::problems::invalid_notice;

/// The message to show in place of an empty page.
pub const NO_DOCUMENTS_MESSAGE: &str = "This change affects no rule document.";
/// The maximum number of changed files to name beside a document. The rest are counted.
const MAX_NAMED_FILES: usize = 3;

/// Renders the affected documents, grouped by impact. The page is empty if there is nothing to report.
pub fn page(report: &AffectedReport) -> Page {
    let mut page: Page = report
        .tools_with_invalid_chains
        .iter()
        .map(|(tool, first_problem)| invalid_notice(tool, first_problem))
        .collect();
    for group in report.documents.chunk_by(|a, b| a.impact == b.impact) {
        page.push(Block::Heading(
            match group[0].impact {
                Impact::Changed => "Rule documents that changed",
                Impact::Inherits => "Documents that inherit from them",
                Impact::Tracks => "Documents that track a changed file",
                Impact::Governs => "Documents that apply to a changed file",
                Impact::Lost => "Documents that no longer apply to some files",
                Impact::Gained => "Documents that now apply to more files",
            }
            .into(),
        ));
        page.push(Block::List {
            numbered: false,
            rows: group.iter().map(document_row).collect(),
        });
    }
    page
}

fn document_row(document: &Affected) -> Vec<Cell> {
    let other_changed_files: Vec<_> = document
        .changes
        .iter()
        .filter(|change| **change != *document.path)
        .collect();
    let omitted_note = (other_changed_files.len() > MAX_NAMED_FILES)
        .then(|| format!("{} more", other_changed_files.len() - MAX_NAMED_FILES));
    let changes = series(
        other_changed_files
            .iter()
            .take(MAX_NAMED_FILES)
            .map(|change| code(change))
            .chain(omitted_note),
        "and",
    );
    vec![
        Cell::file(&document.path, 1),
        Cell::Faint(if document.is_deleted { "deleted".into() } else { changes }),
    ]
}

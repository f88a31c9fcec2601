//! Finds the problems in a project's documents.

pub mod baseline;
mod budget;
pub mod change;
mod consequences;
mod exposure;
pub mod named_skills;
pub mod stale;
pub mod text_links;

use std::rc::Rc;

use super::compare::duplicates::{self, ReportedCopies};
use super::config;
use super::finding::{self, Finding, ignore_comment};
use super::index::inventory::{self, Inventory};
use super::index::{fingerprint, generated, hidden_text, not_understood};
use crate::db::View;
use crate::model::{Code, Diagnostic, Document, NamedPath, Severity, Tool};

type Findings = Vec<Rc<Finding>>;

/// Returns all diagnostics, sorted by path and position. A problem that affects several tools is reported once.
pub fn diagnostics(view: &View, inventory: &Inventory) -> Vec<Diagnostic> {
    let instructions = inventory.documents().filter(|document| document.kind.is_instructions());
    // The search for duplicates needs section hashes, so other threads compute them while the other checks run.
    let mut found = fingerprint::compute_during(view, instructions.map(|document| &document.real), || {
        findings(view, inventory)
    });
    found.extend(duplicates::findings(
        view,
        inventory,
        ReportedCopies::OnlyMostDifferingCopy,
    ));
    finding::merge(&found)
}

/// Returns all findings except [`duplicates::findings`].
///
/// A finding that is unaffected by an edit is returned as the same `Rc`, so callers can reuse results derived from it.
/// Checks that need the directory walk are skipped if the inventory covers only part of the project.
pub fn findings(view: &View, inventory: &Inventory) -> Findings {
    let mut found = Findings::new();
    if inventory.covers_whole_project {
        for findings_in_folder in inventory.query_each_folder(view, folder_findings) {
            found.extend_from_slice(&findings_in_folder);
        }
        found.extend_from_slice(&view.memo("", project_findings));
        found.extend(to_findings(view, not_understood::warnings(view, inventory)));
    } else {
        let document_diagnostics = inventory.documents().flat_map(|document| &document.diagnostics);
        for document in inventory.documents() {
            for hidden_text in [
                hidden_text::findings(view, document),
                hidden_text::in_reference_files(view, document),
            ] {
                found.extend(to_findings(view, hidden_text.iter().cloned()));
            }
        }
        let survey_diagnostics = inventory.folder_reports.iter().flat_map(|report| &report.diagnostics);
        found.extend(to_findings(
            view,
            document_diagnostics.chain(survey_diagnostics).cloned(),
        ));
    }
    found.extend(to_findings(
        view,
        inventory
            .diagnostics_across_folders(view)
            .into_iter()
            .chain(config::get(view).diagnostics.clone()),
    ));
    if inventory.covers_whole_project {
        text_links::report_links_checked_out_as_text(view, &mut found);
    }
    consequences::merge_findings_with_same_cause(view, found)
}

fn to_findings(view: &View, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Findings {
    diagnostics
        .into_iter()
        .map(|diagnostic| Finding::new(view, diagnostic))
        .collect()
}

fn folder_findings(view: &View, folder: &str) -> Findings {
    let report = inventory::folder_report(view, folder);
    let mut found = to_findings(view, report.diagnostics.iter().cloned());
    for document in &report.documents {
        found.extend_from_slice(&view.memo_derived(document, document.tool, &document.path, document_findings));
    }
    found
}

fn document_findings(view: &View, _: &Tool, document: &Rc<Document>) -> Findings {
    let hidden_text = hidden_text::findings(view, document);
    let for_tool = |finding: &Diagnostic| Diagnostic {
        tools: vec![document.tool],
        ..finding.clone()
    };
    to_findings(
        view,
        document
            .diagnostics
            .iter()
            .cloned()
            .chain(exposure::private_link_warning(view, document))
            .chain(generated::check(view, document))
            .chain(ignore_comment::misspellings(document))
            .chain(hidden_text.iter().map(for_tool))
            .chain(hidden_text::in_reference_files(view, document).iter().map(for_tool))
            .chain(stale::in_document(view, document)),
    )
}

/// Returns the findings that belong to no single folder's survey: unreadable folder names and exceeded size limits.
///
/// The unused parameter is the key that `View::memo` passes to every query.
fn project_findings(view: &View, _: &str) -> Findings {
    let unchecked: Vec<_> = view
        .walked_folders()
        .non_utf8_named_folders
        .iter()
        .map(|folder| unchecked_folder(folder))
        .collect();
    let mut found = to_findings(view, unchecked);
    for warning in budget::warnings(view) {
        found.push(Rc::clone(&view.memo_derived(
            &warning,
            (),
            &warning.path,
            budget_finding,
        )));
    }
    found
}

/// Converts a size limit warning to a finding. This is a query of its own so that an unchanged warning keeps its `Rc`.
fn budget_finding(view: &View, (): (), warning: &Rc<Diagnostic>) -> Rc<Finding> {
    Finding::new(view, Diagnostic::clone(warning))
}

/// Reports a folder whose name is not UTF-8. The severity is only info, since the folder may hold no documents.
fn unchecked_folder(folder: &str) -> Diagnostic {
    let message = "Documents in this folder are not checked: its name is not UTF-8".to_owned();
    let mut info = Diagnostic::new(NamedPath::new(folder), 0..0, Severity::Info, Code::Unreadable, message);
    info.help("rename it");
    info
}

//! Finds the patterns, links, paths and commands that a refactoring left stale. This may need the whole directory walk.

mod commands;
pub mod document;
pub mod globs;
pub mod links;
mod meanings;
pub mod moved_paths;
mod names;
mod packages;
mod paths;
mod removal;
pub mod symbols;
#[cfg(test)]
mod tests;
mod unknown_paths;
mod wording;

use std::rc::Rc;

use crate::analysis::index::personal;
use crate::db::View;
use crate::model::{Diagnostic, Document, LeftOut, Status};
use crate::syntax::markdown::stamp;
use crate::syntax::{Span, limits};
use document::CheckedDocument;
use names::Name;

/// Returns the findings for a document's patterns that match no file, and for its stale references.
pub fn in_document(view: &View, document: &Rc<Document>) -> Vec<Diagnostic> {
    // A personal document is read in every project, so its paths cannot be checked against any one project.
    if !can_be_read(document) || personal::is_root_in_personal_folder(view) {
        return Vec::new();
    }
    let mut found = globs::dead_pattern_findings(view, document);
    let stale = stale_references(view, document);
    found.extend(stale.iter().map(|finding| Diagnostic {
        tools: vec![document.tool],
        ..finding.clone()
    }));
    found
}

/// Returns the findings for a document's broken links, and its stale paths and commands.
pub fn stale_references(view: &View, document: &Document) -> Rc<Vec<Diagnostic>> {
    references_in_file(view, &document.path, document)
}

/// Like [`stale_references`], for a version of the document that may have another path.
pub fn references_in_file(view: &View, file: &str, document: &Document) -> Rc<Vec<Diagnostic>> {
    match document.skill_metadata {
        Some(_) => view.memo(file, |view, file| in_file(view, file, /* is_skill */ true)),
        None => view.memo(file, |view, file| in_file(view, file, /* is_skill */ false)),
    }
}

/// Returns the findings for one file's stale commands, paths and links.
///
/// A skill, a command or a sub-agent is often written for any project, and names files that the agent is to create.
/// So its names are reported only if they once existed here.
fn in_file(view: &View, file: &str, is_skill: bool) -> Vec<Diagnostic> {
    // A generated copy has the names of its source, where they are reported.
    let is_checked = |page: &CheckedDocument| stamp::find(page.text()).is_none_or(|stamped| stamped.is_edited);
    let Some(page) = CheckedDocument::open(view, file).filter(is_checked) else {
        return Vec::new();
    };
    let (mut findings, known_history) = (Vec::new(), std::cell::LazyCell::new(|| view.history()));
    names::for_each(&page, |name, place| {
        // While the server reads the history, nothing is reported that it may have to take back.
        let Some(history) = known_history
            .as_ref()
            .filter(|_| findings.len() < limits::SIMILAR_FINDINGS_PER_DOCUMENT)
        else {
            return;
        };
        match name {
            Name::Command(invocation) => findings.extend(commands::check(&page, history, place, &invocation, is_skill)),
            Name::Path(word) => {
                let without_history = || unknown_paths::check(&page, place, &word, !history.is_complete);
                findings.extend(
                    paths::check(&page, history, place, &word, is_skill)
                        .or_else(|| (!is_skill).then(without_history).flatten()),
                );
            }
        }
    });
    findings.extend(links::broken(&page));
    findings
}

/// Returns the file and the span that define the path, import path or target at `offset` in a document.
pub fn definition(view: &View, file: &str, offset: usize) -> Option<(String, Span)> {
    let (page, mut found) = (CheckedDocument::open(view, file)?, None);
    let is_at_offset = |span: &Span| (span.start..=span.end).contains(&offset);
    names::for_each(&page, |name, place| {
        if found.is_none() && is_at_offset(&place.fragment.span) {
            found = match name {
                Name::Path(word) if is_at_offset(&word.span) => {
                    paths::definition(&page, place, &word).map(|file| (file, 0..0))
                }
                Name::Path(_) => None,
                Name::Command(invocation) => commands::definition(&page, place, &invocation, offset),
            };
        }
    });
    found
}

/// Whether the document's text can reach the model, automatically or on request. A catalog item that is borrowed from
/// another tool's folder is skipped, because it is checked for the tool that owns it.
pub fn can_be_read(document: &Document) -> bool {
    (document.kind.is_instructions() || document.skill_metadata.is_some() && !document.belongs_to_another_tool)
        && matches!(
            document.status,
            Status::Loads | Status::LeftOut(LeftOut::Offered(_) | LeftOut::OnlyWhenUserInvokes | LeftOut::Published)
        )
}

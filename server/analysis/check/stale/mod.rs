//! Finds the patterns, links and paths that a refactoring left stale. This may need the whole directory walk.

pub mod globs;
pub mod references;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use crate::analysis::index::personal;
use crate::db::View;
use crate::model::{Diagnostic, Document, LeftOut, Status};

/// Returns the findings for a document's patterns that match no file, and for its stale references.
pub fn in_document(view: &View, document: &Rc<Document>) -> Vec<Diagnostic> {
    // The paths in a user's own document refer to whichever project it is read in.
    if !can_be_read(document) || personal::is_users_folder(view) {
        return Vec::new();
    }
    let mut found = globs::dead(view, document);
    let stale = stale_in(view, document);
    found.extend(stale.iter().map(|finding| Diagnostic {
        tools: vec![document.tool],
        ..finding.clone()
    }));
    found
}

/// Returns a document's stale references.
///
/// In a skill, paths in code spans mostly name files that it will create, so only its links are checked.
fn stale_in(view: &View, document: &Document) -> Rc<Vec<Diagnostic>> {
    match document.metadata {
        Some(_) => view.memo(&document.path, references::broken_links),
        None => view.memo(&document.path, references::stale),
    }
}

/// Whether the document is instructions or a catalog item whose text can reach the model, automatically or on request.
fn can_be_read(document: &Document) -> bool {
    (document.kind.is_instructions() || document.metadata.is_some() && !document.is_borrowed)
        && matches!(
            document.status,
            Status::Loads | Status::LeftOut(LeftOut::Offered(_) | LeftOut::Manual)
        )
}

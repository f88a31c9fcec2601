//! What a refactoring leaves behind: patterns, links and paths that name nothing any more. It may need the whole walk.

pub mod globs;
pub mod references;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use crate::model::{Diagnostic, Document, LeftOut, Status};
use crate::project::View;

pub fn in_document(view: &View, document: &Rc<Document>) -> Vec<Diagnostic> {
    if !can_be_read(document) {
        return Vec::new();
    }
    let mut found = globs::dead(view, document);
    let stale = view.memo(&document.path, references::stale);
    found.extend(stale.iter().map(|finding| Diagnostic {
        tools: vec![document.tool],
        ..finding.clone()
    }));
    found
}

/// Does the part of [`in_document`] that needs no other document.
pub fn prepare_document(view: &View, document: &Rc<Document>) {
    if can_be_read(document) {
        globs::suspects_of(view, document);
        view.memo(&document.path, references::stale);
    }
}

fn can_be_read(document: &Document) -> bool {
    document.kind.is_instructions()
        && matches!(
            document.status,
            Status::Loads | Status::LeftOut(LeftOut::Offered(_) | LeftOut::Manual)
        )
}

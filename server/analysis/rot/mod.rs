//! What a refactoring leaves behind: patterns, links and paths that name nothing any more.

mod globs;
pub mod references;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use super::check;
use crate::model::{Diagnostic, LeftOut, Role};
use crate::project::View;

/// For the documents of one folder. It may need the whole walk.
pub fn in_folder(view: &View, folder: &str) -> Rc<Vec<Diagnostic>> {
    view.memo(folder, |view, folder| {
        let mut found = Vec::new();
        for document in &check::folder_report(view, folder).documents {
            let can_be_read = document
                .left_out
                .as_ref()
                .is_none_or(|(reason, _)| matches!(reason, LeftOut::Offered | LeftOut::Manual));
            if document.role == Role::Instructions && can_be_read {
                found.extend(globs::dead(view, document));
                let stale = view.memo(&document.path, references::stale);
                found.extend(stale.iter().map(|finding| Diagnostic { tools: vec![document.tool], ..finding.clone() }));
            }
        }
        found
    })
}

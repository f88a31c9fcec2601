//! Implements the commands, one per module, and the helpers that they share.

use super::output::Output;
use super::session::Project;
use crate::model::Diagnostic;
use crate::render::diagnostics;
use crate::render::page::{Block, Page};
use crate::render::reports::summary;

pub mod affected;
pub mod audit;
pub mod check;
pub mod diff;
pub mod drift;
pub mod explain;
pub mod governed;
pub mod init;
pub mod list;
pub mod map;
pub mod resolve;
pub mod rules;
pub mod show;
pub mod split;
pub mod sync;
pub mod unify;
pub mod usage;
pub mod workflow;

/// Prints the diagnostics of error severity, sorted by position and followed by their count.
pub fn print_errors<'a>(project: &Project, all_diagnostics: impl Iterator<Item = &'a Diagnostic>, out: &mut Output) {
    let mut errors: Vec<_> = all_diagnostics
        .filter(|diagnostic| diagnostic.is_error())
        .cloned()
        .collect();
    errors.sort_by(|a, b| (&a.path, a.span.start).cmp(&(&b.path, b.span.start)));
    for error in diagnostics::locate(&project.view, &errors, "") {
        out.styled(&diagnostics::render_grouped(&[error]));
    }
    out.page(&[Block::text(format!("{}.", diagnostics::severity_counts_text(&errors)))]);
}

/// Builds the page that says no documents were found. `preposition` goes before the description of the root.
pub fn nothing_found(project: &Project, preposition: &str) -> Page {
    summary::nothing_found(&format!("{preposition} {}", project.root.describe()))
}

//! The code action that opens a document beside its duplicate.

use tower_lsp_server::ls_types::{CodeAction, CodeActionKind, Command, Range};

use super::subject::Subject;
use crate::lsp::commands::COMPARE;
use crate::model::words::code;
use crate::model::{Diagnostic, Related};

/// Returns an action for each file that duplicates text in `range`. `found` holds the subject's duplicate findings.
pub fn actions(subject: &Subject, found: &[Diagnostic], range: Range) -> Vec<CodeAction> {
    let Some(source) = found.first().and_then(|first| subject.view().text(&first.path)) else {
        return Vec::new();
    };
    let (positions, mut actions) = (subject.positions(&source), Vec::<CodeAction>::new());
    let overlaps_requested_lines =
        |marked: Range| marked.start.line <= range.end.line && range.start.line <= marked.end.line;
    for diagnostic in found
        .iter()
        .filter(|diagnostic| overlaps_requested_lines(positions.range(&diagnostic.span)))
    {
        for Related { path, .. } in &diagnostic.related {
            let title = format!("Compare side by side with {}", code(path));
            let duplicate = subject
                .project
                .uri(path)
                .filter(|_| actions.iter().all(|action| action.title != title));
            actions.extend(duplicate.map(|duplicate| CodeAction {
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![positions.diagnostic(diagnostic)]),
                command: Some(Command::new(
                    title.clone(),
                    COMPARE.into(),
                    Some(vec![subject.uri.as_str().into(), duplicate.as_str().into()]),
                )),
                title,
                ..Default::default()
            }));
        }
    }
    actions
}

//! Quick fixes. Each is a plan, and is tried before it is offered.

use tower_lsp_server::ls_types::*;

use super::subject::{Progress, Subject};
use crate::analysis::inventory::Inventory;
use crate::analysis::plan::{self, Harm, Trial};
use crate::analysis::{check, fix};
use crate::model::{Diagnostic, Source, words};
use crate::project::{Pace, Paused};
use crate::render::plans;
use crate::syntax::path;

#[derive(Default)]
pub struct Trials {
    /// The last is tried next.
    pending: Vec<(Diagnostic, Trial)>,
    actions: Vec<CodeAction>,
}

pub fn quick_fixes(
    subject: &Subject,
    range: Range,
    progress: &mut Progress<Trials>,
    pace: &Pace,
) -> Result<Vec<CodeAction>, Paused> {
    let Some((path, _)) = subject.cursor(range.start) else {
        return Ok(Vec::new());
    };
    let Some(source) = subject.view().text(&path) else {
        return Ok(Vec::new());
    };
    let trials = progress
        .kept_for(subject.view())
        .get_or_insert_with(|| start(subject, &path, &source, range));
    while let Some((fault, trial)) = trials.pending.last_mut() {
        let harms = trial.run(pace)?;
        trials.actions.extend(action(subject, &source, fault, &harms));
        trials.pending.pop();
    }
    Ok(std::mem::take(&mut trials.actions))
}

fn start(subject: &Subject, path: &str, source: &Source, range: Range) -> Trials {
    const MOST_OFFERED: usize = 16;
    let (view, positions) = (subject.view(), subject.positions(source));
    let is_near = |marked: Range| marked.start.line <= range.end.line && range.start.line <= marked.end.line;
    // No fault with a fix needs the walk.
    let mut faults = check::diagnostics(view, &Inventory::along(view, [path::parent(path)]));
    faults.retain(|fault| {
        fault.fix.is_some() && view.real_path(&fault.path) == source.real && is_near(positions.range(&fault.span))
    });
    faults.retain(|fault| {
        subject.abilities.renames_files || fault.fix.as_ref().is_some_and(|fix| fix.moves_to.is_none())
    });
    faults.truncate(MOST_OFFERED);
    let before = plan::for_every_tool(view);
    let trial = |fault: Diagnostic| {
        let trial = Trial::new(&before, [fix::step_for(view, &fault)?], subject.project.may_walk());
        Some((fault, trial))
    };
    Trials {
        pending: faults.into_iter().rev().filter_map(trial).collect(),
        actions: Vec::new(),
    }
}

fn moving(old_uri: Uri, new_uri: Uri) -> WorkspaceEdit {
    let rename = ResourceOp::Rename(RenameFile {
        old_uri,
        new_uri,
        options: None,
        annotation_id: None,
    });
    WorkspaceEdit {
        document_changes: Some(DocumentChanges::Operations(vec![DocumentChangeOperation::Op(rename)])),
        ..Default::default()
    }
}

/// A fix with a grave harm is shown as disabled, where the client can show that.
fn action(subject: &Subject, source: &Source, fault: &Diagnostic, harms: &[Harm]) -> Option<CodeAction> {
    let (fix, positions) = (fault.fix.as_ref()?, subject.positions(source));
    let in_words = |harm| plans::harm(harm, Some(&source.real));
    let action = CodeAction {
        title: fix.title.clone(),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![positions.diagnostic(fault)]),
        ..Default::default()
    };
    if let Some(grave) = harms.iter().find(|harm| harm.is_grave()) {
        let disabled = Some(CodeActionDisabled {
            reason: format!("{}.", words::capitalized(&in_words(grave))),
        });
        return subject
            .abilities
            .shows_disabled_actions
            .then_some(CodeAction { disabled, ..action });
    }
    let edits = fix
        .edits
        .iter()
        .map(|edit| TextEdit::new(positions.range(&edit.span), edit.text.clone()))
        .collect();
    let edit = match &fix.moves_to {
        Some(place) => moving(subject.uri.clone(), subject.project.uri(place)?),
        None => WorkspaceEdit::new([(subject.uri.clone(), edits)].into()),
    };
    Some(CodeAction {
        title: harms.first().map_or_else(
            || fix.title.clone(),
            |harm| format!("{} (but {})", fix.title, words::shortened(&in_words(harm), 100)),
        ),
        edit: Some(edit),
        is_preferred: Some(fix.certain && harms.is_empty()),
        ..action
    })
}

//! A plan's changes as one edit that the client applies, and can undo.

use similar::DiffTag;
use tower_lsp_server::ls_types::*;

use super::convert::Positions;
use crate::model::FileChange;
use crate::project::View;
use crate::syntax::lines::{self, Unit};

pub fn workspace_edit(
    view: &View,
    changes: &[FileChange],
    unit: Unit,
    uri_of: &dyn Fn(&str) -> Option<Uri>,
) -> Option<WorkspaceEdit> {
    // VS Code undoes only a part of an edit in which these alternate.
    let (mut creations, mut edits, mut deletions) = (Vec::new(), Vec::new(), Vec::new());
    // Text is in its new place before it leaves the old one, should the client fail halfway.
    let (new, old): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.before.is_none());
    for change in new.into_iter().chain(old) {
        let uri = uri_of(&change.file)?;
        if change.removes {
            let deletion = DeleteFile {
                uri,
                options: None,
                annotation_id: None,
            };
            deletions.push(DocumentChangeOperation::Op(ResourceOp::Delete(deletion)));
            continue;
        }
        if change.before.is_none() {
            let creation = CreateFile {
                uri: uri.clone(),
                options: None,
                annotation_id: None,
            };
            creations.push(DocumentChangeOperation::Op(ResourceOp::Create(creation)));
        }
        edits.push(DocumentChangeOperation::Edit(TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version: None },
            edits: text_edits(view, change, unit).into_iter().map(OneOf::Left).collect(),
        }));
    }
    Some(WorkspaceEdit {
        document_changes: Some(DocumentChanges::Operations([creations, edits, deletions].concat())),
        ..Default::default()
    })
}

/// Only the lines that differ, so that cursors and marks stay. A byte-order mark is the editor's business.
fn text_edits(view: &View, change: &FileChange, unit: Unit) -> Vec<TextEdit> {
    let before = change.before.as_deref().unwrap_or_default();
    let positions = Positions::new(view, &change.file, before, unit);
    let mut start = lines::after_bom(before);
    let old: Vec<&str> = before[start..].split_inclusive('\n').collect();
    let new: Vec<&str> = change
        .after
        .trim_start_matches(lines::BOM)
        .split_inclusive('\n')
        .collect();
    let mut edits = Vec::new();
    for operation in lines::diff(&old, &new) {
        let end = start + old[operation.old_range()].iter().map(|line| line.len()).sum::<usize>();
        if operation.tag() != DiffTag::Equal {
            edits.push(TextEdit::new(
                positions.range(&(start..end)),
                new[operation.new_range()].concat(),
            ));
        }
        start = end;
    }
    edits
}

pub struct Proposal {
    pub edit: WorkspaceEdit,
    /// What no edit can keep.
    pub harms: Vec<String>,
    /// It is applied only if the user accepts the harms.
    pub needs_consent: bool,
    pub result: String,
}

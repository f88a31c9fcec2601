//! Turns a plan's changes into one edit that the client applies.

use std::collections::BTreeMap;

use serde_json::Value;
use similar::DiffTag;
use tower_lsp_server::ls_types::*;

use super::capabilities::ClientSupport;
use crate::db::Buffer;
use crate::model::FileChange;
use crate::syntax::lines::{self, LineIndex, Unit};

/// A file that the client has open.
pub struct OpenDocument {
    pub uri: Uri,
    pub version: i32,
    pub buffer: Buffer,
}

/// Converts a plan's changes to a workspace edit. `open` holds the open files by real path.
///
/// An edit of an open file carries the file's version, so that the client refuses the edit if the text has changed
/// since.
///
/// Only a client that supports `documentChanges` may be given changes that create or remove a file.
pub fn from_changes(
    changes: &[FileChange],
    client_support: ClientSupport,
    open: &BTreeMap<String, OpenDocument>,
    uri_of: &dyn Fn(&str) -> Option<Uri>,
) -> Option<WorkspaceEdit> {
    // Group the operations by kind, because VS Code undoes only part of an edit in which creations, text edits and
    // deletions alternate.
    let (mut creations, mut edits, mut deletions) = (Vec::new(), Vec::new(), Vec::new());
    // Text is added to its new file before it is removed from the old one, in case the client fails halfway.
    let (new_files, existing_files): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.before.is_none());
    for change in new_files.into_iter().chain(existing_files) {
        let open = open.get(change.file.as_str());
        let uri = open.map(|open| open.uri.clone()).or_else(|| uri_of(&change.file))?;
        if change.removes {
            deletions.push(ResourceOp::Delete(DeleteFile {
                uri,
                options: None,
                annotation_id: None,
            }));
            continue;
        }
        creations.extend(change.before.is_none().then(|| {
            ResourceOp::Create(CreateFile {
                uri: uri.clone(),
                options: None,
                annotation_id: None,
            })
        }));
        edits.push((
            uri,
            open.map(|open| open.version),
            text_edits(change, open, client_support.column_unit),
        ));
    }
    let mut edit = of_text_edits(edits, client_support);
    if let Some(DocumentChanges::Operations(operations)) = &mut edit.document_changes {
        operations.splice(..0, creations.into_iter().map(DocumentChangeOperation::Op));
        operations.extend(deletions.into_iter().map(DocumentChangeOperation::Op));
    }
    Some(edit)
}

/// Builds a workspace edit from each file's text edits. An open file comes with its version.
pub fn of_text_edits(files: Vec<(Uri, Option<i32>, Vec<TextEdit>)>, client_support: ClientSupport) -> WorkspaceEdit {
    if !client_support.takes_document_changes {
        return WorkspaceEdit::new(files.into_iter().map(|(uri, _, edits)| (uri, edits)).collect());
    }
    let operation = |(uri, version, edits): (Uri, Option<i32>, Vec<TextEdit>)| {
        DocumentChangeOperation::Edit(TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        })
    };
    of_operations(files.into_iter().map(operation).collect())
}

/// Builds a workspace edit from a list of text edits and file operations.
pub fn of_operations(operations: Vec<DocumentChangeOperation>) -> WorkspaceEdit {
    WorkspaceEdit {
        document_changes: Some(DocumentChanges::Operations(operations)),
        ..Default::default()
    }
}

/// Merges the edits of several projects into one.
pub fn joined(edits: Vec<WorkspaceEdit>) -> Option<WorkspaceEdit> {
    edits.into_iter().reduce(|mut merged, next| {
        match (&mut merged.document_changes, next.document_changes) {
            (Some(DocumentChanges::Operations(merged)), Some(DocumentChanges::Operations(next))) => merged.extend(next),
            _ => merged
                .changes
                .get_or_insert_default()
                .extend(next.changes.unwrap_or_default()),
        }
        merged
    })
}

/// Returns the URIs of the files whose text an edit changes.
pub fn edited_files(edit: &WorkspaceEdit) -> Value {
    let Some(DocumentChanges::Operations(operations)) = &edit.document_changes else {
        return Value::Null;
    };
    let uri = |operation: &DocumentChangeOperation| match operation {
        DocumentChangeOperation::Edit(edit) => Some(edit.text_document.uri.as_str().to_owned()),
        DocumentChangeOperation::Op(_) => None,
    };
    operations.iter().filter_map(uri).collect()
}

/// Returns edits for just the lines that differ, so that the editor's cursors and bookmarks stay in place. A byte-order
/// mark is never edited, because the editor manages it.
fn text_edits(change: &FileChange, open: Option<&OpenDocument>, unit: Unit) -> Vec<TextEdit> {
    let buffer_text = open.map(|open| open.buffer.text.to_string());
    let before = buffer_text.as_deref().or(change.before.as_deref()).unwrap_or_default();
    let index = if open.is_some() {
        LineIndex::counting_bom(before, unit)
    } else {
        LineIndex::new(before, unit)
    };
    let position = |offset: usize| {
        let (line, column) = index.position(offset);
        Position::new(line as u32, column as u32)
    };
    let mut start = lines::after_bom(before);
    let old_lines: Vec<&str> = before[start..].split_inclusive('\n').collect();
    let new_lines: Vec<&str> = change
        .after
        .trim_start_matches(lines::BOM)
        .split_inclusive('\n')
        .collect();
    let mut edits = Vec::new();
    for operation in lines::diff(&old_lines, &new_lines) {
        let end = start
            + old_lines[operation.old_range()]
                .iter()
                .map(|line| line.len())
                .sum::<usize>();
        if operation.tag() != DiffTag::Equal {
            edits.push(TextEdit::new(
                Range::new(position(start), position(end)),
                new_lines[operation.new_range()].concat(),
            ));
        }
        start = end;
    }
    edits
}

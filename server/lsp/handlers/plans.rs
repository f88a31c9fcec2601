//! The code actions that start plans, and the code lenses of a generated file.
//!
//! `split` moves a section into a rule with patterns. `sync` generates one tool's documents from another tool's. The
//! third action updates documents after files were moved.

use serde_json::Value;
use tower_lsp_server::ls_types::*;

use super::subject::Subject;
use crate::analysis::edit::split::outline;
use crate::analysis::index::{generated, inventory};
use crate::lsp::commands::{FOLLOW_MOVES, OPEN, SPLIT, SYNC};
use crate::model::words::shortened;
use crate::model::{Code, Kind, Severity};
use crate::syntax::markdown::stamp;

/// The size below which a split of a folder file is offered only if the client asks for refactorings.
const MIN_BYTES_TO_SUGGEST_SPLIT: usize = 2048;

/// Returns the action that moves the section whose heading is on `line` to a rule with patterns. `is_asked_for` says
/// whether the client explicitly asked for refactorings.
pub fn split_action(subject: &Subject, line: u32, is_asked_for: bool) -> Option<CodeAction> {
    let documents = inventory::documents_at(subject.view(), &subject.target.path);
    let document = documents.iter().find(|document| document.kind == Kind::FolderFile)?;
    let text = document.text();
    if text.len() < MIN_BYTES_TO_SUGGEST_SPLIT && !is_asked_for || stamp::find(text).is_some() {
        return None;
    }
    let sections = outline::sections_with_subsections(&document.real, text);
    let section = sections.iter().find(|section| section.line == line as usize + 1)?;
    let suggested_globs = outline::suggested_scope(subject.view(), &document.real, &text[section.span.clone()]);
    let title = "Move this section to a scoped rule";
    let arguments = vec![
        Value::from(subject.uri.as_str()),
        Value::from(outline::name_of(&sections, section)),
        Value::from(suggested_globs),
    ];
    Some(CodeAction {
        title: title.into(),
        kind: Some(CodeActionKind::REFACTOR_EXTRACT),
        command: Some(Command::new(title.into(), SPLIT.into(), Some(arguments))),
        ..Default::default()
    })
}

/// Returns the action that regenerates a generated file, if `range` has a warning that the file is out of date.
pub fn sync_action(subject: &Subject, range: Range) -> Option<CodeAction> {
    let documents = inventory::documents_at(subject.view(), &subject.target.path);
    let document = documents.first()?;
    let stale_warning =
        generated::check(subject.view(), document).filter(|finding| finding.severity == Severity::Warning)?;
    let diagnostic = subject
        .positions(document.contents.as_ref()?)
        .diagnostic(&stale_warning);
    let title = "Sync the generated files with their sources";
    (range.start.line..=range.end.line)
        .contains(&diagnostic.range.start.line)
        .then(|| CodeAction {
            title: title.into(),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostic]),
            command: Some(Command::new(
                title.into(),
                SYNC.into(),
                Some(vec![Value::from(subject.uri.as_str())]),
            )),
            is_preferred: Some(true),
            ..Default::default()
        })
}

/// Returns the lenses that open a generated file's sources.
pub fn source_lenses(subject: &Subject) -> Vec<CodeLens> {
    const MAX_SOURCE_LENSES: usize = 4;
    let is_document = || !inventory::documents_at(subject.view(), &subject.target.path).is_empty();
    let located_stamp = generated::stamp_of(subject.view(), &subject.target.path).filter(|_| is_document());
    let lens = |source: &String| {
        let uri = subject.project.uri(source).filter(|_| subject.view().has(source))?;
        // Open the source at line 1.
        let arguments = vec![Value::from(uri.as_str()), Value::from(1)];
        Some(CodeLens {
            range: Range::default(),
            command: Some(Command::new(
                format!("generated from {source}"),
                OPEN.into(),
                Some(arguments),
            )),
            data: None,
        })
    };
    let sources = located_stamp
        .iter()
        .flat_map(|located_stamp| &located_stamp.stamp.sources);
    sources.filter_map(lens).take(MAX_SOURCE_LENSES).collect()
}

/// Whether a diagnostic may have been caused by a moved file.
pub fn may_be_caused_by_move(diagnostic: &Diagnostic) -> bool {
    let codes = [Code::DeadGlob, Code::BrokenLink, Code::BrokenImport, Code::StalePath];
    diagnostic.source.as_deref() == Some("whichrules")
        && codes
            .iter()
            .any(|code| diagnostic.code == Some(NumberOrString::String(code.name().into())))
}

/// Returns the action that updates the documents for moved files.
///
/// `edit` is given for a client that applies plans itself. `losses` describes the rules that stop applying to the moved
/// files even after the edit, and is empty if there are none.
pub fn renames_action(
    uri: &Uri,
    edit: Option<WorkspaceEdit>,
    losses: &str,
    diagnostics: Vec<Diagnostic>,
) -> CodeAction {
    let title = "Update the paths of moved files in all rule documents";
    let command = Command::new(title.into(), FOLLOW_MOVES.into(), Some(vec![Value::from(uri.as_str())]));
    CodeAction {
        title: match losses {
            "" => title.into(),
            _ => format!("{title} (but {})", shortened(losses, 100)),
        },
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(diagnostics),
        command: edit.is_none().then_some(command),
        edit,
        ..Default::default()
    }
}

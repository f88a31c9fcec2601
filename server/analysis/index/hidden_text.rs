//! Reports the text in a document that a model reads and a reviewer cannot see.

use std::rc::Rc;

use super::skill_references;
use crate::db::View;
use crate::model::{Code, Diagnostic, Document, Edit, Fix, Kind, Message, NamedPath, RealPath, Severity};
use crate::syntax::hidden_text::{self, Kind as RunKind, Run};
use crate::syntax::limits;

/// Returns a finding for each line of the document that has hidden text.
pub fn findings(view: &View, document: &Document) -> Rc<Vec<Diagnostic>> {
    match document.kind != Kind::Settings && !document.path.is_outside_project() {
        true => view.memo_with_equality_check(&document.path, findings_in_file),
        false => Rc::default(),
    }
}

/// Returns the findings in a skill's reference files.
pub fn in_reference_files(view: &View, document: &Document) -> Rc<Vec<Diagnostic>> {
    match skill_references::folder_of(document) {
        Some(folder) => view.memo_with_equality_check(folder, findings_in_skill_folder),
        None => Rc::default(),
    }
}

fn findings_in_skill_folder(view: &View, folder: &str) -> Vec<Diagnostic> {
    let files = skill_references::files(view, folder);
    let findings = files.iter().flat_map(|file| findings_in_file(view, file));
    findings
        .filter(|finding| finding.severity <= Severity::Warning)
        .collect()
}

fn findings_in_file(view: &View, file: &str) -> Vec<Diagnostic> {
    // An agent also reads hidden text in a file that is not valid UTF-8.
    let mut found = view
        .inspect_text(file, |text| {
            findings_in_text(&view.real_path_even_if_missing(file), text)
        })
        .unwrap_or_default();
    if let Some(run) = hidden_text::runs(file).first() {
        let message = Message::new(
            "This file's name has text that a reviewer cannot see",
            hidden_text::mark(&file[run.span.clone()]),
        );
        found.insert(
            0,
            Diagnostic::new(NamedPath::new(file), 0..0, Severity::Warning, Code::HiddenText, message),
        );
        found[0].help("rename the file");
    }
    found
}

fn findings_in_text(file: &RealPath, text: &str) -> Vec<Diagnostic> {
    let finding = |line: &[Run]| {
        let kind = line.iter().map(|run| run.kind).min()?;
        let invisible: String = line.iter().map(|run| &text[run.span.clone()]).collect();
        let mark = hidden_text::mark(&invisible);
        let hides_text = "This line has text that an agent reads and a reviewer cannot see";
        let (severity, message) = match kind {
            RunKind::Isolated if line.len() <= 3 => (
                Severity::Info,
                Message::new("This line has an invisible character", mark),
            ),
            RunKind::Direction => (
                Severity::Warning,
                Message::new(
                    "A reviewer sees this line in another order than an agent reads it",
                    mark,
                ),
            ),
            _ => (Severity::Warning, Message::new(hides_text, mark)),
        };
        let span = line.first()?.span.start..line.last()?.span.end;
        // An invisible character is a known way to keep a code fence from closing the block around it.
        let is_at_fence = line
            .iter()
            .any(|run| text[run.span.end..].starts_with('`') && run.kind == RunKind::Isolated);
        let mut finding = Diagnostic::new(file.into(), span, severity, Code::HiddenText, message);
        finding.help("remove the invisible characters").fix(Fix {
            title: "Remove the invisible characters".into(),
            edits: line
                .iter()
                .map(|run| Edit {
                    span: run.span.clone(),
                    text: String::new(),
                })
                .collect(),
            is_unambiguous: !is_at_fence,
            moves_to: None,
        });
        Some(finding)
    };
    let runs = hidden_text::runs(text);
    let lines = runs.chunk_by(|a, b| !text[a.span.end..b.span.start].contains(['\n', '\r']));
    let mut found: Vec<Diagnostic> = lines.filter_map(finding).collect();
    // Many stray characters must not crowd out a line that hides text.
    found.sort_by_key(|finding| finding.severity);
    found.truncate(limits::SIMILAR_FINDINGS_PER_DOCUMENT);
    found
}

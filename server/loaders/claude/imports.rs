//! Imports that load more than their author meant, and a mention that was meant to be one.

use crate::loaders::common::header;
use crate::model::words::code;
use crate::model::{Code, Document, Fix};
use crate::project::View;
use crate::syntax::{front_matter, imports, lines, path};

const FALLBACK: &str = "AGENTS.md";
/// A longer file has rules of its own, and may name the other for any reason, unless it starts by pointing there.
const POINTER_BYTES: usize = 400;

/// An import does not inherit the scope of its rule.
pub fn check_scoped_rule(view: &View, rule: &mut Document) {
    let message =
        |file| format!("Claude Code loads {file} for every file: an import does not inherit this rule's `paths`");
    let help = "move its text into this rule, or give it `paths` of its own";
    report_imports(rule, |file| !has_paths(view, file), message, help);
}

/// A folder file's import takes no notice of the scope of what it imports.
pub fn check_folder_file(view: &View, document: &mut Document) {
    let is_scoped_rule = |file: &str| format!("/{file}").contains("/.claude/rules/") && has_paths(view, file);
    let message = |file| format!("Claude Code loads {file} whenever it loads this file: an import overrides `paths`");
    report_imports(
        document,
        is_scoped_rule,
        message,
        "remove the import, since a rule loads by itself",
    );
}

fn report_imports(
    document: &mut Document,
    is_faulty: impl Fn(&str) -> bool,
    message: fn(String) -> String,
    help: &str,
) {
    let imports = document
        .imports
        .iter()
        .filter_map(|import| Some((import.span.clone(), import.target.as_ref().ok()?)));
    let faulty: Vec<_> = imports
        .filter(|(_, file)| is_faulty(file))
        .map(|(span, file)| (span, code(file)))
        .collect();
    for (span, file) in faulty {
        document.warn(Code::MisreadValue, span, message(file)).help(help);
    }
}

fn has_paths(view: &View, file: &str) -> bool {
    let Some(source) = view.text(file) else { return false };
    let header = front_matter::find(&source.text).filter(|found| found.closing.is_some());
    header.is_some_and(|found| header::top_keys(&source.text, found.inner).any(|(key, _)| key == "paths"))
}

/// A `CLAUDE.md` that only points at the `AGENTS.md` beside it hides the very file that it means to load.
pub fn check_pointer(view: &View, document: &mut Document) {
    let (text, fallback) = (document.text(), path::join(path::parent(&document.path), FALLBACK));
    let is_bare = document.imports.is_empty() && document.diagnostics.is_empty();
    if path::name(&document.path) != "CLAUDE.md" || document.is_link() || !document.loads() || !is_bare {
        return;
    }
    let is_beside = |at: &usize| {
        let before = text[..*at].strip_suffix("./").unwrap_or(&text[..*at]);
        !before.ends_with(|last: char| last.is_alphanumeric() || "/.-".contains(last))
    };
    let Some(at) = text.match_indices(FALLBACK).map(|(at, _)| at).find(is_beside) else {
        return;
    };
    if view
        .text(&fallback)
        .is_none_or(|other| other.text.trim() == text.trim())
    {
        return;
    }
    let line = text[lines::line_at(text, at)].to_lowercase();
    let is_a_warning_off = ["not ", "n't ", "never ", "ignore "]
        .iter()
        .any(|word| line.contains(word));
    let is_a_pointer = text.len() <= POINTER_BYTES
        || at <= POINTER_BYTES / 2
            && ["read ", "follow "]
                .iter()
                .any(|word| line.trim_start_matches(['-', '*', ' ']).starts_with(word));
    if !is_a_pointer || is_a_warning_off || is_imported_nearby(view, &fallback) {
        return;
    }
    let (end, ending) = (text.len(), lines::line_ending(text));
    let gap = ending.repeat(if text.ends_with('\n') { 1 } else { 2 });
    let fix = Fix::replace("Import it", end..end, format!("{gap}@{FALLBACK}{ending}")).certain_if(false);
    let message = format!("Claude Code does not load `{FALLBACK}`: this file turns it off, and a mention is no import");
    document
        .warn(Code::NeverLoaded, at..at + FALLBACK.len(), message)
        .help(format!("write `@{FALLBACK}` on a line of its own"))
        .fix(fix);
}

/// By a file of its own folder, or of the root.
fn is_imported_nearby(view: &View, file: &str) -> bool {
    let imports_it = |importer: String| {
        let mentions = view.text(&importer).map(|source| imports::in_prose(&source.text, 0));
        let mut targets = mentions
            .into_iter()
            .flatten()
            .map(|mention| path::follow(path::parent(&importer), &mention.path));
        targets.any(|target| target.as_deref() == Some(file))
    };
    let names = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
    [path::parent(file), ""]
        .into_iter()
        .flat_map(|folder| names.map(|name| path::join(folder, name)))
        .any(imports_it)
}

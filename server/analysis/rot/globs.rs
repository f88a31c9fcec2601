//! Patterns that match no file. Most are harmless spares, so only a missing folder earns a warning.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::analysis::matches;
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Severity};
use crate::project::View;
use crate::syntax::glob::{Glob, Pattern, expand_braces};
use crate::syntax::{limits, path};

pub fn dead(view: &View, document: &Document) -> Vec<Diagnostic> {
    let Some(patterns) =
        document.scope.patterns.as_ref().filter(|_| !document.is_borrowed && document.scope.described.is_none())
    else {
        return Vec::new();
    };
    let is_explained = |pattern: &Pattern| {
        let mut about_it = document
            .diagnostics
            .iter()
            .filter(|found| found.span.start < pattern.span.end && pattern.span.start < found.span.end);
        about_it.any(|found| matches!(found.code, Code::UnsupportedGlob | Code::MisreadValue))
    };
    let suspects = patterns
        .items
        .iter()
        .filter(|pattern| !pattern.negated && !is_explained(pattern) && !is_alive(view, document, pattern));
    suspects.filter_map(|pattern| report(view, document, pattern)).collect()
}

/// A dead pattern costs a look at every file, so verdicts are kept for as long as the tree is unchanged.
fn is_alive(view: &View, document: &Document, pattern: &Pattern) -> bool {
    const MOST_KEPT: usize = 20_000;
    let verdicts = view.memo("", |view, _| {
        view.tree();
        RefCell::new(FxHashMap::<String, bool>::default())
    });
    let mut verdicts = verdicts.borrow_mut();
    if verdicts.len() > MOST_KEPT {
        verdicts.clear();
    }
    let key = [document.tool.id, &document.scope.folder, &pattern.text].join("\0");
    *verdicts.entry(key).or_insert_with(|| matches::of_pattern(&view.tree(), document, pattern).next().is_some())
}

fn report(view: &View, document: &Document, pattern: &Pattern) -> Option<Diagnostic> {
    let tree = view.tree();
    let alternatives = expand_braces(&pattern.text, limits::PATTERNS).unwrap_or_default();
    let literal_folder =
        |text: &String| path::follow("", path::parent(&text[..text.find(['*', '?', '[', '\\']).unwrap_or(text.len())]));
    let folders: Vec<String> = alternatives.iter().filter_map(literal_folder).collect();
    let full = |folder: &str| path::join(&document.scope.folder, folder);
    // The walk cannot tell what lies in a folder that it skips.
    if folders.iter().any(|folder| view.is_folder(&full(folder)) && tree.below(&full(folder)).next().is_none()) {
        return None;
    }
    let ignores_case = pattern.globs.iter().any(Glob::ignores_case);
    let floats = pattern.globs.iter().any(|glob| glob.literal_prefix().is_empty());
    let exists_otherwise = |folder: &str| {
        let folder = if ignores_case { folder.to_lowercase() } else { folder.to_owned() };
        let anchored = full(&folder);
        let is_same = |other: &str| {
            if floats { path::ends_with_segments(other, &folder) } else { other.eq_ignore_ascii_case(&anchored) }
        };
        tree.folders.iter().any(|(other, _)| if ignores_case { is_same(&other.to_lowercase()) } else { is_same(other) })
    };
    let is_missing = |folder: &String| {
        !view.is_folder(&full(folder))
            && !view.is_ignored(&path::join(&full(folder), "any"))
            && !exists_otherwise(folder)
    };
    let start = format!("{} matches no file", code(&pattern.text));
    Some(match folders.first().filter(|_| folders.iter().all(is_missing)) {
        Some(folder) => {
            let message = format!("{start}: there is no folder {}", code(&path::show_folder(&full(folder))));
            let mut warning = document.finding(Severity::Warning, Code::DeadGlob, pattern.span.clone(), message);
            warning.help("follow the folder to its new place, or remove the pattern");
            warning
        }
        None => document.finding(Severity::Hint, Code::DeadGlob, pattern.span.clone(), start),
    })
}

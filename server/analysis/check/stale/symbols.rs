//! Finds the identifiers that rules name, and that a change removed from the code.

use std::collections::{BTreeMap, BTreeSet};

use super::document::CheckedDocument;
use super::wording::Wording;
use crate::db::View;
use crate::host::changes::Changes;
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Severity};
use crate::syntax::code_names::{self, Usage};
use crate::syntax::markdown::code::{Fragment, fragments};
use crate::syntax::{Span, limits, path};

/// An identifier in a rule.
struct Mention<'a> {
    page: &'a CheckedDocument<'a>,
    fragment: &'a Fragment,
    span: Span,
}

/// Returns a warning for each identifier in `pages` that the old code has and the new code lacks.
pub fn removed(changes: &Changes, pages: &[CheckedDocument]) -> Vec<Diagnostic> {
    let fragments: Vec<_> = pages
        .iter()
        .map(|page| fragments(page.text(), page.body_start()))
        .collect();
    let mut mentions = BTreeMap::<&str, Vec<Mention>>::new();
    for (page, fragment) in pages
        .iter()
        .zip(&fragments)
        .flat_map(|(page, all)| all.iter().map(move |fragment| (page, fragment)))
    {
        for span in identifiers(page.text(), fragment) {
            mentions
                .entry(&page.text()[span.clone()])
                .or_default()
                .push(Mention { page, fragment, span });
        }
    }
    let changed_code: Vec<&String> = changes
        .paths
        .iter()
        .filter(|file| is_code(file) && !mentions.is_empty())
        .collect();
    // Each mentioned identifier that the changed files have, with the first file that has it.
    let in_changed_code = |view: &View| {
        let mut found = BTreeMap::<&str, &String>::new();
        for (file, source) in changed_code.iter().filter_map(|file| Some((file, view.text(file)?))) {
            for word in source.text.split(|c: char| !c.is_alphanumeric() && c != '_') {
                if let Some((identifier, _)) = mentions.get_key_value(word) {
                    found.entry(identifier).or_insert(file);
                }
            }
        }
        found
    };
    let mut removed = in_changed_code(&changes.before);
    // A plain word counts only as the name of a function.
    removed.retain(|identifier, file| {
        identifier.contains(|c: char| !c.is_lowercase())
            || changes
                .before
                .text_satisfies(file, |text| text.contains(&format!("{identifier}(")))
    });
    if !removed.is_empty() {
        let kept = in_changed_code(&changes.after);
        removed.retain(|identifier, _| !kept.contains_key(identifier));
    }
    let mut candidates: Vec<&str> = removed.keys().copied().take(limits::SYMBOLS_SEARCHED).collect();
    // Most identifiers are still used close to the changed file, which saves a search of the whole project.
    let near_folders = BTreeSet::from_iter(candidates.iter().map(|identifier| path::parent(removed[identifier])));
    if !near_folders.contains("") {
        candidates = unused_in_folders(changes, candidates, &Vec::from_iter(near_folders));
    }
    let mut findings = Vec::new();
    for identifier in unused_in_folders(changes, candidates, &[""]) {
        for Mention { page, fragment, span } in mentions[identifier].iter().take(limits::SIMILAR_FINDINGS_PER_DOCUMENT)
        {
            if !Wording::around(page.text(), fragment).excuses_absence() {
                let message = format!("This change removes {} from the code", code(identifier));
                findings
                    .push_mut(page.finding(span.clone(), Severity::Warning, Code::StaleSymbol, identifier, message))
                    .help(format!(
                        "it was in {}: update this rule, or remove it",
                        code(removed[identifier])
                    ));
            }
        }
    }
    findings
}

/// Returns the identifiers that no unchanged code below `folders` has. Returns none if git cannot search.
fn unused_in_folders<'a>(changes: &Changes, mut identifiers: Vec<&'a str>, folders: &[&str]) -> Vec<&'a str> {
    let search = || changes.before.search_words(&identifiers, folders);
    let Some(uses) = (!identifiers.is_empty()).then(search).flatten() else {
        return Vec::new();
    };
    let changed_paths = BTreeSet::from_iter(&changes.paths);
    let in_other_code: BTreeSet<&str> = uses
        .iter()
        .filter(|(file, _)| is_code(file) && !changed_paths.contains(file))
        .map(|(_, word)| word.as_str())
        .collect();
    identifiers.retain(|identifier| !in_other_code.contains(identifier));
    identifiers
}

/// Returns the spans of the distinctive identifiers in a code span. Each part of a dotted name counts by itself.
fn identifiers(text: &str, fragment: &Fragment) -> Vec<Span> {
    let names = fragment
        .shell_block
        .is_none()
        .then(|| code_names::in_code_span(&text[fragment.span.clone()]));
    let mut spans = Vec::new();
    for (name, usage) in names.into_iter().flatten() {
        let is_distinctive = |part: &&str| {
            part.chars().all(|c| c.is_alphanumeric() || c == '_')
                && (usage != Usage::Anywhere || part.contains(|c: char| c == '_' || c.is_uppercase()))
        };
        for part in name
            .split(['.', ':'])
            .filter(|part| part.len() > 2)
            .filter(is_distinctive)
        {
            let start = part.as_ptr().addr() - text.as_ptr().addr();
            spans.push(start..start + part.len());
        }
    }
    spans
}

/// Whether a file may be code or configuration, as opposed to prose.
fn is_code(file: &str) -> bool {
    let is_prose = path::extension(file)
        .is_some_and(|extension| ["md", "mdc", "mdx", "markdown", "rst", "txt", "adoc"].contains(&extension));
    !is_prose && !path::name(file).ends_with("rules")
}

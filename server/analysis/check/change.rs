//! Finds what a change makes untrue in the rules, and the hidden text that it adds.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::stale::document::CheckedDocument;
use super::stale::{self, symbols};
use super::{consequences, to_findings};
use crate::analysis::finding;
use crate::analysis::index::hidden_text;
use crate::analysis::index::inventory::Inventory;
use crate::db::history::{PastFile, Removal};
use crate::db::{History, Overlay, View};
use crate::host::changes::Changes;
use crate::model::{Code, Diagnostic, Severity};
use crate::syntax::task_files::{Runner, TaskFile};

/// Returns a finding for each identifier that a rule names and that the change removed from the code.
pub fn stale_symbols(changes: &Changes, inventory: &Inventory) -> Vec<Diagnostic> {
    let documents = inventory.documents().filter(|document| stale::can_be_read(document));
    let paths_by_file: BTreeMap<_, _> = documents.map(|document| (&document.real, &document.path)).collect();
    let pages: Vec<CheckedDocument> = paths_by_file
        .values()
        .filter_map(|file| CheckedDocument::open(&changes.after, file))
        .collect();
    merged(&changes.after, symbols::removed(changes, &pages))
}

/// Returns the warnings about stale names and hidden text that the new state has and the old one lacks.
pub fn new_findings(changes: &Changes) -> Vec<Diagnostic> {
    if changes.paths.is_empty() {
        return Vec::new();
    }
    let inventory = Inventory::of_project_and_extra_folders(&changes.after, []);
    let changed_paths = BTreeSet::from_iter(changes.paths.iter().map(String::as_str));
    let old_paths: BTreeMap<&str, &str> = changes
        .renames
        .iter()
        .map(|(old, new)| (new.as_str(), old.as_str()))
        .collect();
    let history = history_of(changes, &inventory);
    let may_remove_something = history.files().iter().any(|file| file.removal.is_some())
        || changes.paths.iter().any(|file| may_remove_command(changes, file));
    let after = changes
        .after
        .with_snapshot(Overlay::over(&changes.after).with_history(history));
    let mut found = Vec::new();
    for document in inventory.documents() {
        let is_changed = changed_paths.contains(document.real.as_str());
        if is_changed {
            let old_source = changes
                .before
                .text(old_paths.get(document.real.as_str()).copied().unwrap_or(&document.real));
            let old_lines = BTreeSet::from_iter(old_source.iter().flat_map(|source| source.text.lines()));
            let is_new = |finding: &&Diagnostic| {
                !old_lines
                    .contains(&document.text()[crate::syntax::lines::line_at(document.text(), finding.span.start)])
            };
            found.extend(
                hidden_text::findings(&changes.after, document)
                    .iter()
                    .filter(is_new)
                    .cloned(),
            );
        }
        let in_references = hidden_text::in_reference_files(&changes.after, document);
        let in_changed_file = |finding: &&Diagnostic| changed_paths.contains(finding.path.as_str());
        found.extend(in_references.iter().filter(in_changed_file).cloned());
        if stale::can_be_read(document) && (is_changed || may_remove_something) {
            let now = stale::stale_references(&after, document);
            let old_path = old_paths.get(document.path.as_str()).copied().unwrap_or(&document.path);
            let earlier = (!now.is_empty()).then(|| stale::references_in_file(&changes.before, old_path, document));
            let was_there = |finding: &&Diagnostic| {
                earlier
                    .iter()
                    .flat_map(|earlier| earlier.iter())
                    .any(|old| old.cause == finding.cause)
            };
            found.extend(now.iter().filter(|finding| !was_there(finding)).cloned());
        }
    }
    let mut found = merged(&changes.after, found);
    found.extend(stale_symbols(changes, &inventory));
    found.retain(|finding| finding.severity <= Severity::Warning);
    found.sort_by(|a, b| {
        (a.code != Code::HiddenText, &a.path, a.span.start).cmp(&(b.code != Code::HiddenText, &b.path, b.span.start))
    });
    found
}

/// Whether the change to `file` may make a command fail, because it defines tasks and no longer defines the same ones.
fn may_remove_command(changes: &Changes, file: &str) -> bool {
    let Some(runner) = Runner::of_file(file).or_else(|| Runner::of_included_file(file)) else {
        return false;
    };
    let [old, new] =
        [&changes.before, &changes.after].map(|view| view.inspect_text(file, |text| TaskFile::parse(runner, text)));
    old.is_some_and(|old| !new.is_some_and(|new| new.defines_the_same_as(&old)))
}

fn merged(view: &Rc<View>, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    finding::merge(&consequences::merge_findings_with_same_cause(
        view,
        to_findings(view, diagnostics),
    ))
}

/// Returns a history that has only this change, and the documents as older than it.
fn history_of(changes: &Changes, inventory: &Inventory) -> History {
    let mut files = BTreeMap::from_iter(inventory.documents().map(|document| (document.real.to_string(), None)));
    let mut targets = BTreeMap::<String, BTreeMap<_, _>>::new();
    for file in changes.paths.iter().filter(|file| changes.before.has(file)) {
        if !changes.after.has(file) {
            files.insert(
                file.clone(),
                Some(Removal::uncommitted(changes.renames.get(file).cloned())),
            );
        }
        if let Some((runner, source)) =
            Runner::of_file(file).and_then(|runner| Some((runner, changes.before.text(file)?)))
        {
            let defined = TaskFile::parse(runner, &source.text);
            for name in defined
                .targets
                .into_iter()
                .map(|target| target.name)
                .chain(defined.package_name.map(|(name, _)| name))
            {
                targets.entry(name).or_default().insert(file.clone(), None);
            }
        }
    }
    let files = files.into_iter().map(|(path, removal)| PastFile {
        path,
        added_at: 0,
        removal,
    });
    History::new(files.collect(), targets, /* is_complete */ true)
}

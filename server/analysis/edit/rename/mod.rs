//! Updates the patterns, links, imports and paths that name a moved file.

mod moves;
mod patterns;
mod references;
mod rewrite;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::preview;
use super::text::with_edits;
use super::verify::{self, Intent, Plan, Regression, RegressionKind, Weight};
use crate::analysis::compare::diff::{Cause, Change};
use crate::analysis::index::generated;
use crate::analysis::index::inventory::Inventory;
use crate::model::{Document, Edit, FileChange, Kind, RealPath, Scope};
use crate::syntax::markdown::{boundaries, stamp};
use patterns::Rule;

pub use moves::Moves;

/// The plan that updates documents after some moves.
#[derive(Default)]
pub struct Followed {
    /// The changes to the documents, under their new paths.
    pub changes: Vec<FileChange>,
    /// The losses that no edit can prevent.
    pub losses: Vec<Regression>,
}

/// Plans the edits that make references follow `moves`. `may_edit` is called with a document's new path.
pub fn follow(moves: &Moves, may_edit: &dyn Fn(&RealPath) -> bool) -> Followed {
    if moves.files.is_empty() {
        return Followed::default();
    }
    let mut changes = Vec::new();
    for (file, edits) in edits(moves).into_iter().filter(|(_, edits)| !edits.is_empty()) {
        let source = moves.after.text(&file);
        if let Some(source) = source.filter(|source| !generated::is_by_another_program(&source.text) && may_edit(&file))
        {
            changes.push(FileChange::of(
                file,
                Some(source.text.clone()),
                Some(with_edits(&source.text, edits)),
            ));
        }
    }
    let losses = drop_harmful(moves, &mut changes);
    renew_stamps(moves, &mut changes, may_edit);
    Followed { changes, losses }
}

/// Returns the edits for each document, by its new path.
fn edits(moves: &Moves) -> BTreeMap<RealPath, Vec<Edit>> {
    let (old_inventory, new_inventory) = (Inventory::take(&moves.before, []), Inventory::take(&moves.after, []));
    // A document whose import broke is missing from the later inventory, and so is whatever it imports.
    let mut by_file = BTreeMap::<&RealPath, Vec<&Rc<Document>>>::new();
    for document in old_inventory
        .documents()
        .filter(|document| document.source.is_some() && !document.is_borrowed)
    {
        by_file.entry(&document.real).or_default().push(document);
    }
    let mut scoped_now = BTreeMap::<&RealPath, &Rc<Document>>::new();
    for document in new_inventory
        .documents()
        .filter(|document| !document.is_borrowed && document.scope.patterns().is_some())
    {
        scoped_now.entry(&document.real).or_insert(document);
    }
    let (mut edits, mut rules) = (BTreeMap::new(), Vec::new());
    for (old, readings) in by_file {
        let file = RealPath::resolved(moves.new_path(old));
        if readings.iter().all(|reading| reading.kind == Kind::Workflow) {
            continue;
        }
        edits.insert(file.clone(), references::edits(moves, old, &file, &readings));
        let now = scoped_now.get(&file).copied();
        let is_scoped_for_same_tool = |reading: &&Rc<Document>| {
            reading.scope.patterns().is_some() && now.is_none_or(|now| reading.tool == now.tool)
        };
        let then = readings.into_iter().find(is_scoped_for_same_tool);
        // A Majordomus document outside `.ai/` is not recognized while its `tracks` key names the old path.
        let now = now.or(then.filter(|then| matches!(then.scope, Scope::Layer { .. })));
        rules.extend(then.zip(now).map(|(then, now)| Rule { then, now, file }));
    }
    for (file, pattern_edits) in patterns::edits(moves, &rules) {
        edits.entry(file).or_default().extend(pattern_edits);
    }
    edits
}

/// Drops each change that makes a tool lose text that it would keep without the change. Returns the remaining losses.
fn drop_harmful(moves: &Moves, changes: &mut Vec<FileChange>) -> Vec<Regression> {
    let mut remaining = losses(moves, changes);
    if remaining.is_empty() || changes.is_empty() {
        return remaining;
    }
    let losses_without_edits = losses(moves, &[]);
    let document_tool_pairs =
        |loss: &Change| Vec::from_iter(loss.tools.iter().map(|tool| (loss.document.clone(), tool.id)));
    let unavoidable: BTreeSet<_> = losses_without_edits
        .iter()
        .filter_map(lost_text)
        .flat_map(document_tool_pairs)
        .collect();
    let is_caused_by_edit = |loss: &&Change| document_tool_pairs(loss).iter().any(|pair| !unavoidable.contains(pair));
    while remaining
        .iter()
        .filter_map(lost_text)
        .any(|loss| is_caused_by_edit(&loss))
    {
        let blamed = |loss: &Change| match &loss.cause {
            Some(Cause::Import(importer)) => moves.after.real_place(moves.new_path(importer)),
            _ => moves.after.real_place(moves.new_path(&loss.document)),
        };
        let blamed: BTreeSet<RealPath> = remaining
            .iter()
            .filter_map(lost_text)
            .filter(is_caused_by_edit)
            .map(blamed)
            .collect();
        if changes.extract_if(.., |change| blamed.contains(&change.file)).count() == 0 {
            changes.clear();
            return losses_without_edits;
        }
        remaining = losses(moves, changes);
    }
    remaining
}

fn lost_text(regression: &Regression) -> Option<&Change> {
    match &regression.kind {
        RegressionKind::Text(change) => Some(change),
        _ => None,
    }
}

fn losses(moves: &Moves, changes: &[FileChange]) -> Vec<Regression> {
    let after = preview::applied(&moves.after, changes);
    let mut losses = verify::verify(&Plan {
        snapshots: &preview::changes_between(&moves.before, &after, changes, moves.files.clone()),
        changes,
        intent: Intent::Rename,
    });
    losses.retain(|loss| loss.weight < Weight::Notice);
    losses
}

/// Updates the stamps of generated copies, so that one that moved with its source counts as neither edited nor stale.
fn renew_stamps(moves: &Moves, changes: &mut Vec<FileChange>, may_edit: &dyn Fn(&RealPath) -> bool) {
    let after = preview::applied(&moves.after, &*changes);
    let mut by_file: BTreeMap<RealPath, FileChange> =
        changes.drain(..).map(|change| (change.file.clone(), change)).collect();
    for (old, found) in generated::all(&moves.before) {
        let (file, mut stamp) = (RealPath::resolved(moves.new_path(&old)), found.stamp.clone());
        stamp.sources = stamp
            .sources
            .iter()
            .map(|source| moves.new_path(source).to_owned())
            .collect();
        if stamp.source_sum == Some(generated::source_checksum(&moves.before, &found.stamp.sources)) {
            stamp.source_sum = Some(generated::source_checksum(&after, &stamp.sources));
        }
        let Some((before, now)) = moves.after.text(&file).zip(after.text(&file)) else {
            continue;
        };
        let text = stamp::renewed(
            &boundaries::renamed(&now.text, &|source| moves.new_path(source).to_owned()),
            &stamp,
        );
        if !found.is_edited && text != now.text && may_edit(&file) {
            by_file.insert(
                file.clone(),
                FileChange::of(file, Some(before.text.clone()), Some(text)),
            );
        }
    }
    changes.extend(by_file.into_values());
}

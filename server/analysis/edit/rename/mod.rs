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
use super::verify::{self, Intent, Plan, Regression, RegressionKind, RegressionSeverity};
use crate::analysis::compare::diff::{Change, ChangeCause};
use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::{generated, skill_references};
use crate::model::{Document, Edit, FileChange, Kind, RealPath, Scope};
use crate::syntax::lines;
use crate::syntax::markdown::{embedded_documents, stamp};
use patterns::MovedRule;

pub use moves::Moves;

/// The plan that updates documents after some moves.
#[derive(Default)]
pub struct RenamePlan {
    /// The changes to the documents, under their new paths.
    pub changes: Vec<FileChange>,
    /// The text that tools lose through the moves, and that no edit can restore.
    pub losses: Vec<Regression>,
}

/// Plans the edits that update references after `moves`. `may_edit` is called with a document's new path, and returns
/// whether the document may be changed.
pub fn plan_reference_updates(moves: &Moves, may_edit: &dyn Fn(&RealPath) -> bool) -> RenamePlan {
    if moves.files.is_empty() {
        return RenamePlan::default();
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
    let losses = drop_changes_that_lose_text(moves, &mut changes);
    renew_stamps(moves, &mut changes, may_edit);
    RenamePlan { changes, losses }
}

/// Returns the edits for each document, by its new path.
fn edits(moves: &Moves) -> BTreeMap<RealPath, Vec<Edit>> {
    let (old_inventory, new_inventory) = (
        Inventory::of_project_and_extra_folders(&moves.before, []),
        Inventory::of_project_and_extra_folders(&moves.after, []),
    );
    // The documents come from the old inventory, because a file that was reached only through an import that the move
    // broke is missing from the new one.
    let mut old_documents_by_file = BTreeMap::<&RealPath, Vec<&Rc<Document>>>::new();
    for document in old_inventory
        .documents()
        .filter(|document| document.contents.is_some() && !document.belongs_to_another_tool)
    {
        old_documents_by_file.entry(&document.real).or_default().push(document);
    }
    let mut new_documents_with_patterns = BTreeMap::<&RealPath, Vec<&Rc<Document>>>::new();
    for document in new_inventory
        .documents()
        .filter(|document| !document.belongs_to_another_tool)
    {
        let Some(patterns) = document.scope.patterns() else {
            continue;
        };
        let readings = new_documents_with_patterns.entry(&document.real).or_default();
        // Two tools may take their patterns from different keys of one file.
        let line_of_patterns = |document: &Document| {
            let first = document.scope.patterns()?.items.first()?;
            Some(lines::line_at(document.text(), first.span.start))
        };
        if readings.is_empty()
            || !patterns.items.is_empty()
                && readings
                    .iter()
                    .all(|known| line_of_patterns(known) != line_of_patterns(document))
        {
            readings.push(document);
        }
    }
    let (mut edits, mut rules_by_reading) = (BTreeMap::new(), Vec::<Vec<MovedRule>>::new());
    for (old_path, old_documents) in old_documents_by_file {
        let file = RealPath::from_already_resolved(moves.new_path(old_path));
        if old_documents.iter().all(|document| document.kind == Kind::Workflow) {
            continue;
        }
        edits.insert(file.clone(), references::edits(moves, old_path, &file, &old_documents));
        let scoped = || {
            old_documents
                .iter()
                .copied()
                .filter(|document| document.scope.patterns().is_some())
        };
        let pairs: Vec<_> = match new_documents_with_patterns.get(&file) {
            Some(new_documents) => (new_documents.iter())
                .filter_map(|new| Some((scoped().find(|old| old.tool == new.tool)?, *new)))
                .collect(),
            // Majordomus does not recognize a document outside `.ai/` while its `tracks` key names the old path, so the
            // old document stands in for the new one.
            None => Vec::from_iter(
                scoped()
                    .next()
                    .filter(|old| matches!(old.scope, Scope::Layer { .. }))
                    .map(|old| (old, old)),
            ),
        };
        rules_by_reading.resize_with(rules_by_reading.len().max(pairs.len()), Vec::new);
        for (rules, (old_document, new_document)) in rules_by_reading.iter_mut().zip(pairs) {
            rules.push(MovedRule {
                old_document,
                new_document,
                file: file.clone(),
            });
        }
    }
    let skill_folders = old_inventory
        .documents()
        .filter_map(|document| skill_references::folder_of(document));
    for folder in BTreeSet::from_iter(skill_folders) {
        for old_path in skill_references::files(&moves.before, folder) {
            edits
                .entry(RealPath::from_already_resolved(moves.new_path(&old_path)))
                .or_insert_with(|| references::edits_in_reference_file(moves, &old_path, folder));
        }
    }
    // One pass can try only one rewrite of each file.
    for (file, pattern_edits) in rules_by_reading.iter().flat_map(|rules| patterns::edits(moves, rules)) {
        edits.entry(file).or_default().extend(pattern_edits);
    }
    edits
}

/// Drops each change that makes a tool lose text that it would keep without the change. Returns the remaining losses.
fn drop_changes_that_lose_text(moves: &Moves, changes: &mut Vec<FileChange>) -> Vec<Regression> {
    let mut remaining_losses = losses(moves, changes);
    if remaining_losses.is_empty() || changes.is_empty() {
        return remaining_losses;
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
    while remaining_losses
        .iter()
        .filter_map(lost_text)
        .any(|loss| is_caused_by_edit(&loss))
    {
        // The file whose edit caused a loss is the importer, if an import broke, and otherwise the lost document.
        let file_to_blame = |loss: &Change| match &loss.cause {
            Some(ChangeCause::Import(importer)) => moves.after.real_path_even_if_missing(moves.new_path(importer)),
            _ => moves.after.real_path_even_if_missing(moves.new_path(&loss.document)),
        };
        let blamed_files: BTreeSet<RealPath> = remaining_losses
            .iter()
            .filter_map(lost_text)
            .filter(is_caused_by_edit)
            .map(file_to_blame)
            .collect();
        if changes
            .extract_if(.., |change| blamed_files.contains(&change.file))
            .count()
            == 0
        {
            changes.clear();
            return losses_without_edits;
        }
        remaining_losses = losses(moves, changes);
    }
    remaining_losses
}

fn lost_text(regression: &Regression) -> Option<&Change> {
    match &regression.kind {
        RegressionKind::ReceivedTextChanges(change) => Some(change),
        _ => None,
    }
}

/// Returns the regressions, other than notices, that the moves cause once `changes` are applied.
fn losses(moves: &Moves, changes: &[FileChange]) -> Vec<Regression> {
    let after = preview::applied(&moves.after, changes);
    let mut losses = verify::verify(&Plan {
        snapshots: &preview::changes_between(&moves.before, &after, changes, moves.files.clone()),
        changes,
        intent: Intent::Rename,
    });
    losses.retain(|loss| loss.severity < RegressionSeverity::Notice);
    losses
}

/// Updates the stamps of generated copies, so that the moves and their edits make no copy look hand-edited or outdated.
fn renew_stamps(moves: &Moves, changes: &mut Vec<FileChange>, may_edit: &dyn Fn(&RealPath) -> bool) {
    let view_after = preview::applied(&moves.after, &*changes);
    let mut by_file: BTreeMap<RealPath, FileChange> =
        changes.drain(..).map(|change| (change.file.clone(), change)).collect();
    for (old_path, stamped) in generated::all(&moves.before) {
        let (file, mut stamp) = (
            RealPath::from_already_resolved(moves.new_path(&old_path)),
            stamped.stamp.clone(),
        );
        stamp.sources = stamp
            .sources
            .iter()
            .map(|source| moves.new_path(source).to_owned())
            .collect();
        if stamp.source_checksum == Some(generated::source_checksum(&moves.before, &stamped.stamp.sources)) {
            stamp.source_checksum = Some(generated::source_checksum(&view_after, &stamp.sources));
        }
        let Some((unedited_source, edited_source)) = moves.after.text(&file).zip(view_after.text(&file)) else {
            continue;
        };
        let text = stamp::with_stamp_replaced(
            &embedded_documents::with_source_paths_renamed(&edited_source.text, &|source| {
                moves.new_path(source).to_owned()
            }),
            &stamp,
        );
        if !stamped.is_edited && text != edited_source.text && may_edit(&file) {
            by_file.insert(
                file.clone(),
                FileChange::of(file, Some(unedited_source.text.clone()), Some(text)),
            );
        }
    }
    changes.extend(by_file.into_values());
}

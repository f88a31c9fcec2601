//! Has the patterns, links, imports and paths that named a moved file follow it.

mod patterns;
mod references;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::proof;
use crate::analysis::diff::{Change, Kind};
use crate::analysis::fix::edited;
use crate::analysis::inventory::Inventory;
use crate::analysis::{generated, plan};
use crate::model::{Document, Edit, FileChange, RealPath, Scope};
use crate::project::changes::Moved;
use crate::project::{Edits, EntryKind, View};
use crate::syntax::{path, stamp};

/// A project on both sides of some moves, and otherwise the same.
pub struct Moves {
    pub before: Rc<View>,
    pub after: Rc<View>,
    /// From each file's old path to its new one.
    pub files: BTreeMap<String, String>,
    /// Files that were made or edited along with the moves.
    touched: BTreeSet<String>,
}

pub struct Followed {
    /// By the documents' new paths.
    pub changes: Vec<FileChange>,
    /// What no edit can keep.
    pub losses: Vec<Change>,
}

impl Moves {
    /// Of files or folders, which are still to be moved.
    pub fn planned(view: &Rc<View>, moves: &[(String, String)]) -> Self {
        let (before, mut files) = (plan::for_every_tool(view), BTreeMap::new());
        for (old, new) in moves {
            if before.kind(old) != Some(EntryKind::Folder) {
                files.extend(before.has(old).then(|| (old.clone(), new.clone())));
            }
            for folder in before.tree().below(old).filter(|_| !old.is_empty()) {
                let place = path::join(new, path::relative(old, folder).unwrap_or_default());
                files.extend(
                    before
                        .list(folder)
                        .files()
                        .map(|name| (path::join(folder, name), path::join(&place, name))),
                );
            }
        }
        Self {
            after: moved(&before, files.iter()),
            before,
            files,
            touched: BTreeSet::new(),
        }
    }

    /// Of files that have been moved.
    pub fn made(view: &Rc<View>, Moved { mut files, paths }: Moved) -> Self {
        let after = plan::for_every_tool(view);
        files.retain(|old, new| !after.has(old) && after.has(new));
        Self {
            before: moved(&after, files.iter().map(|(old, new)| (new, old))),
            after,
            files,
            touched: paths.into_iter().collect(),
        }
    }

    /// For a file, or for a folder that is gone and most of whose files went to one place.
    fn new_place(&self, old: &str) -> Option<String> {
        if self.after.has(old) || old.is_empty() {
            return Some(old.to_owned());
        }
        let inside = self.files.range(format!("{old}/")..format!("{old}0"));
        let (mut counts, mut all) = (BTreeMap::<&str, usize>::new(), 0);
        for (file, new) in inside {
            all += 1;
            let place = path::lineage(new).rev().nth(path::depth(file) - path::depth(old));
            *counts.entry(place.unwrap_or_default()).or_default() += 1;
        }
        let folder = counts
            .into_iter()
            .find(|(place, count)| 2 * count > all && !place.is_empty());
        self.files
            .get(old)
            .cloned()
            .or(folder.map(|(place, _)| place.to_owned()))
    }
}

fn moved<'a>(view: &Rc<View>, files: impl Iterator<Item = (&'a String, &'a String)> + Clone) -> Rc<View> {
    let mut edits = Edits::over(view);
    for (from, _) in files.clone() {
        edits.remove(from);
    }
    for (from, to) in files {
        edits.copy(to, view, from);
    }
    Rc::new(view.with_snapshot(edits))
}

/// `may_edit` is asked about a document's new path.
pub fn follow(moves: &Moves, may_edit: &dyn Fn(&RealPath) -> bool) -> Followed {
    if moves.files.is_empty() {
        return Followed {
            changes: Vec::new(),
            losses: Vec::new(),
        };
    }
    let (earlier, later) = (Inventory::take(&moves.before, []), Inventory::take(&moves.after, []));
    // A document whose import broke is no longer among the later ones, and neither is what that imports.
    let mut by_file = BTreeMap::<String, Vec<&Rc<Document>>>::new();
    for document in earlier
        .documents()
        .filter(|document| document.source.is_some() && !document.is_borrowed)
    {
        by_file.entry(document.real.to_string()).or_default().push(document);
    }
    let mut changes = Vec::new();
    for (old, readings) in &by_file {
        let file = RealPath::resolved(moves.files.get(old).unwrap_or(old));
        let Some(source) = moves.after.text(&file).filter(|_| {
            readings
                .iter()
                .any(|reading| reading.kind != crate::model::Kind::Workflow)
        }) else {
            continue;
        };
        let mut edits = references::edits(moves, old, &file, readings);
        let now = later
            .documents()
            .find(|document| document.real == file && !document.is_borrowed && document.scope.patterns().is_some());
        let then = readings
            .iter()
            .find(|reading| reading.scope.patterns().is_some() && now.is_none_or(|now| reading.tool == now.tool));
        // A document beside the code is no document while its `tracks` name the old place.
        let now = now.or(then.copied().filter(|then| matches!(then.scope, Scope::Layer { .. })));
        if let Some((then, now)) = then.zip(now) {
            edits.extend(patterns::edits(moves, then, now, &file));
        }
        if !edits.is_empty() && may_edit(&file) {
            changes.push(FileChange::of(
                file,
                Some(source.text.clone()),
                Some(with_edits(&source.text, edits)),
            ));
        }
    }
    let mut losses = losses(moves, &changes);
    if !losses.is_empty() && !changes.is_empty() && drop_harmful(moves, &mut changes, &losses) {
        losses = self::losses(moves, &changes);
    }
    renew_stamps(moves, &mut changes, may_edit);
    Followed { changes, losses }
}

/// Drops each change by which a tool loses what the moves alone would leave it. Says whether there was any.
fn drop_harmful(moves: &Moves, changes: &mut Vec<FileChange>, with_all: &[Change]) -> bool {
    let by_moves = losses(moves, &[]);
    let is_by_moves = |loss: &Change| {
        let alike = || by_moves.iter().filter(|other| other.document == loss.document);
        loss.tools
            .iter()
            .all(|tool| alike().any(|other| other.tools.contains(tool)))
    };
    if with_all.iter().all(is_by_moves) {
        return false;
    }
    changes.retain(|change| losses(moves, std::slice::from_ref(change)).iter().all(is_by_moves));
    true
}

fn with_edits(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    edits.dedup_by(|later, earlier| later.span.start < earlier.span.end || later == earlier);
    edited(text, &edits)
}

/// A copy that followed the move beside its source is neither edited nor stale.
fn renew_stamps(moves: &Moves, changes: &mut Vec<FileChange>, may_edit: &dyn Fn(&RealPath) -> bool) {
    let after = plan::applied(&moves.after, &*changes);
    let new_path = |old: &str| moves.files.get(old).map_or(old, String::as_str).to_owned();
    for (old, found) in generated::all(&moves.before) {
        let (file, mut stamp) = (RealPath::resolved(&new_path(&old)), found.stamp.clone());
        stamp.sources = stamp.sources.iter().map(|source| new_path(source)).collect();
        if stamp.source_sum == Some(generated::sum_of(&moves.before, &found.stamp.sources)) {
            stamp.source_sum = Some(generated::sum_of(&after, &stamp.sources));
        }
        let Some((before, now)) = moves.after.text(&file).zip(after.text(&file)) else {
            continue;
        };
        let text = stamp::renewed(&now.text, &stamp);
        if !found.is_edited && text != now.text && may_edit(&file) {
            changes.retain(|change| change.file != file);
            changes.push(FileChange::of(file, Some(before.text.clone()), Some(text)));
        }
    }
}

fn losses(moves: &Moves, changes: &[FileChange]) -> Vec<Change> {
    let mut losses = proof::diff_of(
        &moves.before,
        &plan::applied(&moves.after, changes),
        changes,
        moves.files.clone(),
    )
    .by_cause;
    let mut seen = BTreeSet::new();
    losses.retain(|loss| {
        loss.kind == Kind::Lost
            && loss.is_for_active_tool
            && seen.insert((loss.document.clone(), loss.files.examples.clone(), loss.tools[0].id))
    });
    losses
}

//! Explains why text that is in both snapshots applies to different files after a change.
//!
//! A `version` is 0 for the old snapshot and 1 for the new one, so `1 - version` is the other snapshot. A group is a
//! set of files that have the same chain on every side of the comparison. A delivery is a document as one side gives it
//! to the model for a group's files.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::SnapshotComparison;
use super::revisions::ComparedAgent;
use crate::analysis::compare::partition::Group;
use crate::analysis::compare::{Delivery, Difference, Move};
use crate::analysis::resolve::absence::{Absence, chain_for};
use crate::model::{NamedPath, RealPath, Reason};
use crate::syntax::{limits, path};

/// The reason why a section is lost, gained or edited.
#[derive(Clone, Debug, PartialEq)]
pub enum ChangeCause {
    /// The files moved. The move with the most files comes first.
    Moved(Vec<Move>),
    /// The document at this path imports the text in only one snapshot, or is itself loaded in only one.
    Import(NamedPath),
    /// In one of the two snapshots the agent does not load the text, and `why` gives the reason. If the text is in a
    /// different file in that snapshot, `other_file_with_text` is that file.
    Absent {
        other_file_with_text: Option<RealPath>,
        why: Absence,
    },
    /// The section has the same text, but a different position in its document.
    Reordered,
    /// The section has the same text, but moved here from the given document, which is imported at another position.
    MovedFromOtherImport(RealPath),
}

impl ChangeCause {
    /// Fills in the moves of a [`ChangeCause::Moved`], once its groups of files are known.
    pub(super) fn with_moves_of<'a>(self, groups: impl Iterator<Item = &'a Group>) -> Self {
        let Self::Moved(_) = self else { return self };
        // For each move: the number of files, and the first group that moved in this way.
        let mut by_move = BTreeMap::<&Move, (usize, &Group)>::new();
        for group in groups {
            if let Some(moved) = &group.moved {
                by_move.entry(moved).or_insert((0, group)).0 += group.files.count;
            }
        }
        let mut moves: Vec<_> = by_move.into_iter().collect();
        moves.sort_by_key(|(_, (file_count, _))| Reverse(*file_count));
        // If a single file left a folder that still exists, name the file rather than the folder.
        let move_to_report =
            |(moved, (file_count, group)): (&Move, (usize, &Group))| match group.example_before_and_after.clone() {
                [from, to] if file_count == 1 && !moved.leaves_nothing_behind => Move {
                    from,
                    to,
                    leaves_nothing_behind: true,
                },
                _ => moved.clone(),
            };
        Self::Moved(moves.into_iter().map(move_to_report).collect())
    }
}

/// Finds the causes of one agent's losses and gains.
pub struct Causes<'a> {
    revisions: &'a SnapshotComparison<'a>,
    agent: &'a ComparedAgent,
    /// The documents that the other snapshot would give a group's files had they not moved, by version and group.
    documents_if_unmoved: FxHashMap<(usize, usize), FxHashSet<RealPath>>,
    /// The causes found so far, by version, delivered document and the file that has the text in the other snapshot.
    /// The cause for the first group of files is reused for the rest.
    cause_cache: FxHashMap<(usize, RealPath, RealPath), ChangeCause>,
    /// Maps a renamed file's new path to its old one.
    old_paths: FxHashMap<&'a str, &'a str>,
}

impl<'a> Causes<'a> {
    pub fn new(revisions: &'a SnapshotComparison, agent: &'a ComparedAgent) -> Self {
        let renames = revisions.changes.renames.iter();
        Self {
            revisions,
            agent,
            documents_if_unmoved: FxHashMap::default(),
            cause_cache: FxHashMap::default(),
            old_paths: renames.map(|(old, new)| (new.as_str(), old.as_str())).collect(),
        }
    }

    /// Returns the causes of a difference, each with the groups for which it holds.
    ///
    /// `version` is the snapshot in which the agent loads the text. `file_with_text` is the file that has the text in
    /// the other snapshot, by its path after any rename.
    pub fn of(
        &mut self,
        difference: &Difference,
        version: usize,
        file_with_text: &RealPath,
        groups: &[usize],
    ) -> Vec<(ChangeCause, Vec<usize>)> {
        let is_in_same_file = *file_with_text == difference.delivery.text.file;
        let old_path = self.old_paths.get(file_with_text.as_str()).filter(|_| version == 1);
        let file_with_text =
            &old_path.map_or_else(|| file_with_text.clone(), |old| RealPath::from_already_resolved(old));
        let (moved_groups, other_groups): (Vec<usize>, Vec<usize>) = groups
            .iter()
            .partition(|group| self.is_due_to_move(version, **group, file_with_text));
        let mut causes =
            Vec::from_iter((!moved_groups.is_empty()).then_some((ChangeCause::Moved(Vec::new()), moved_groups)));
        if let Some(&group) = other_groups.first() {
            let key = (
                version,
                difference.delivery.document().real.clone(),
                file_with_text.clone(),
            );
            let cause = match self.cause_cache.get(&key) {
                Some(cached) => cached.clone(),
                None => {
                    self.cause_other_than_move(&difference.delivery, version, group, file_with_text, is_in_same_file)
                }
            };
            self.cause_cache.insert(key, cause.clone());
            causes.push((cause, other_groups));
        }
        causes
    }

    /// Whether the group's files moved, and the other snapshot would load `file_with_text` for them had they not.
    fn is_due_to_move(&mut self, version: usize, group_index: usize, file_with_text: &RealPath) -> bool {
        let group = &self.revisions.comparison.partition.groups[group_index];
        let documents = || {
            let chain = chain_for(
                self.revisions.view(1 - version),
                self.agent.loader,
                &group.example_before_and_after[version],
            );
            chain
                .documents
                .iter()
                .map(|entry| entry.document.real.clone())
                .collect()
        };
        group.moved.is_some()
            && self
                .documents_if_unmoved
                .entry((version, group_index))
                .or_insert_with(documents)
                .contains(file_with_text)
    }

    fn cause_other_than_move(
        &self,
        delivery: &Delivery,
        version: usize,
        group: usize,
        file_with_text: &RealPath,
        is_in_same_file: bool,
    ) -> ChangeCause {
        let (revisions, other_version) = (self.revisions, 1 - version);
        let Some(class) = revisions
            .comparison
            .partition
            .class(self.agent.sides[other_version], group)
        else {
            return ChangeCause::Absent {
                other_file_with_text: None,
                why: Absence::NotADocumentForTool,
            };
        };
        let file = &revisions.comparison.partition.groups[group].example_before_and_after[other_version];
        // Keep the deeper start folder of the two snapshots, since a user who started the agent in the document's
        // folder would still start it there.
        let delivering_class = revisions.comparison.partition.class(self.agent.sides[version], group);
        let start_folder = delivering_class.map_or(&class.start_folder, |delivering| {
            (&delivering.start_folder).max(&class.start_folder)
        });
        let start_folder = Some(start_folder.as_str()).filter(|start_folder| path::contains(start_folder, file));
        let why = revisions.documents_by_file(other_version).why_not_loaded_starting_in(
            revisions.view(other_version),
            self.agent.loader,
            file_with_text,
            file,
            start_folder.unwrap_or(&class.start_folder),
        );
        match (&delivery.entry.reason, why) {
            (Reason::Import { importer, .. }, Absence::NotADocumentForTool) if is_in_same_file => ChangeCause::Import(
                self.responsible_importer(&importer.real, version, group)
                    .unwrap_or(importer.path.clone()),
            ),
            (_, why) => ChangeCause::Absent {
                other_file_with_text: (!is_in_same_file).then(|| file_with_text.clone()),
                why,
            },
        }
    }

    /// Returns the document whose import explains the change.
    ///
    /// The search starts at `importer`. While the current document is itself imported and is missing from the other
    /// snapshot's chain, the search moves to the document that imports it.
    fn responsible_importer(&self, importer: &RealPath, version: usize, group: usize) -> Option<NamedPath> {
        let find_delivery = |version: usize, file: &RealPath| {
            let deliveries = self.revisions.comparison.deliveries(self.agent.sides[version], group);
            deliveries.iter().find(|delivery| delivery.document().real == *file)
        };
        let outer_importer = |importer: &&Delivery| match &importer.entry.reason {
            Reason::Import { importer: outer, .. }
                if find_delivery(1 - version, &importer.document().real).is_none() =>
            {
                find_delivery(version, &outer.real)
            }
            _ => None,
        };
        let importers = std::iter::successors(find_delivery(version, importer), outer_importer).take(limits::LINK_HOPS);
        Some(importers.last()?.document().path.clone())
    }
}

//! Explains why text that is in both snapshots applies to different files after a change.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Revisions;
use super::revisions::Agent;
use crate::analysis::compare::partition::Group;
use crate::analysis::compare::{Delivery, Difference, Move};
use crate::analysis::resolve::absence::{Absence, chain_for};
use crate::model::{NamedPath, RealPath, Reason};
use crate::syntax::{limits, path};

/// The reason why a section is lost, gained or edited.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The files moved. The move with the most files comes first.
    Moved(Vec<Move>),
    /// This document imports the text in one snapshot only, or is itself loaded in only one.
    Import(NamedPath),
    /// The text is not delivered in one of the two snapshots, because of `why`. `holder` is the file that has the text
    /// in that snapshot, if it is another file.
    Absent { holder: Option<RealPath>, why: Absence },
    /// The section has the same text, but a different position in its document.
    Reordered,
    /// The section has the same text, but moved here from the given document, which is imported at another position.
    OtherImport(RealPath),
}

impl Cause {
    /// Fills in the moves of a [`Cause::Moved`], once its groups of files are known.
    pub(super) fn with_moves_of<'a>(self, groups: impl Iterator<Item = &'a Group>) -> Self {
        let Self::Moved(_) = self else { return self };
        let mut by_move = BTreeMap::<&Move, (usize, &Group)>::new();
        for group in groups {
            if let Some(moved) = &group.moved {
                by_move.entry(moved).or_insert((0, group)).0 += group.files.count;
            }
        }
        let mut moves: Vec<_> = by_move.into_iter().collect();
        moves.sort_by_key(|(_, (files, _))| Reverse(*files));
        let describe = |(moved, (files, group)): (&Move, (usize, &Group))| match group.example.clone() {
            [from, to] if files == 1 && !moved.is_whole => Move {
                from,
                to,
                is_whole: true,
            },
            _ => moved.clone(),
        };
        Self::Moved(moves.into_iter().map(describe).collect())
    }
}

/// Finds the causes of one agent's losses and gains.
pub struct Causes<'a> {
    revisions: &'a Revisions<'a>,
    agent: &'a Agent,
    /// The documents that the other snapshot would give a group's files had they not moved, by version and group.
    documents_if_unmoved: FxHashMap<(usize, usize), FxHashSet<RealPath>>,
    /// The causes found so far, by version, delivered document and the file that has the text in the other snapshot.
    /// The cause for the first group of files is reused for the rest.
    cause_cache: FxHashMap<(usize, RealPath, RealPath), Cause>,
    /// Maps a renamed file's new path to its old one.
    old_paths: FxHashMap<&'a str, &'a str>,
}

impl<'a> Causes<'a> {
    pub fn new(revisions: &'a Revisions, agent: &'a Agent) -> Self {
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
    /// `version` is the snapshot that delivers the text. `holder` is the newest path of the file that has the text in
    /// the other snapshot.
    pub fn of(
        &mut self,
        difference: &Difference,
        version: usize,
        holder: &RealPath,
        groups: &[usize],
    ) -> Vec<(Cause, Vec<usize>)> {
        let is_in_same_file = *holder == difference.delivery.text.file;
        let old_path = self.old_paths.get(holder.as_str()).filter(|_| version == 1);
        let holder = &old_path.map_or_else(|| holder.clone(), |old| RealPath::resolved(old));
        let (moved, others): (Vec<usize>, Vec<usize>) = groups
            .iter()
            .partition(|group| self.is_due_to_move(version, **group, holder));
        let mut causes = Vec::from_iter((!moved.is_empty()).then_some((Cause::Moved(Vec::new()), moved)));
        if let Some(&group) = others.first() {
            let key = (version, difference.delivery.document().real.clone(), holder.clone());
            let cause = match self.cause_cache.get(&key) {
                Some(known) => known.clone(),
                None => self.cause_other_than_move(&difference.delivery, version, group, holder, is_in_same_file),
            };
            self.cause_cache.insert(key, cause.clone());
            causes.push((cause, others));
        }
        causes
    }

    fn is_due_to_move(&mut self, version: usize, number: usize, holder: &RealPath) -> bool {
        let group = &self.revisions.comparison.partition.groups[number];
        let documents = || {
            let chain = chain_for(
                self.revisions.view(1 - version),
                self.agent.loader,
                &group.example[version],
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
                .entry((version, number))
                .or_insert_with(documents)
                .contains(holder)
    }

    fn cause_other_than_move(
        &self,
        delivery: &Delivery,
        version: usize,
        group: usize,
        holder: &RealPath,
        is_in_same_file: bool,
    ) -> Cause {
        let (revisions, other) = (self.revisions, 1 - version);
        let Some(class) = revisions.comparison.partition.class(self.agent.sides[other], group) else {
            return Cause::Absent {
                holder: None,
                why: Absence::Unread,
            };
        };
        let file = &revisions.comparison.partition.groups[group].example[other];
        // Keep the deeper start folder of the two snapshots, since a user who started the agent in the document's
        // folder would still start it there.
        let delivering_class = revisions.comparison.partition.class(self.agent.sides[version], group);
        let from = delivering_class.map_or(&class.from, |own| (&own.from).max(&class.from));
        let from = Some(from.as_str()).filter(|from| path::contains(from, file));
        let why = revisions.readings(other).absence_from(
            revisions.view(other),
            self.agent.loader,
            holder,
            file,
            from.unwrap_or(&class.from),
        );
        match (&delivery.entry.reason, why) {
            (Reason::Import { importer, .. }, Absence::Unread) if is_in_same_file => Cause::Import(
                self.responsible_importer(&importer.real, version, group)
                    .unwrap_or(importer.path.clone()),
            ),
            (_, why) => Cause::Absent {
                holder: (!is_in_same_file).then(|| holder.clone()),
                why,
            },
        }
    }

    /// Returns the document whose import is the cause, going outwards past importers that only one snapshot loads.
    fn responsible_importer(&self, importer: &RealPath, version: usize, group: usize) -> Option<NamedPath> {
        let find = |version: usize, file: &RealPath| {
            let deliveries = self.revisions.comparison.deliveries(self.agent.sides[version], group);
            deliveries.iter().find(|delivery| delivery.document().real == *file)
        };
        let next = |importer: &&Delivery| match &importer.entry.reason {
            Reason::Import { importer: outer, .. } if find(1 - version, &importer.document().real).is_none() => {
                find(version, &outer.real)
            }
            _ => None,
        };
        let importers = std::iter::successors(find(version, importer), next).take(limits::LINK_HOPS);
        Some(importers.last()?.document().path.clone())
    }
}

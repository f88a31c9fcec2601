//! Classifies each differing section by whether its text changed, or only the files that it applies to.
//!
//! A `version` is 0 for the old snapshot and 1 for the new one, so `1 - version` is the other snapshot. A section's
//! partner is the corresponding section in the other snapshot. A group is a set of files that have the same chain on
//! every side of the comparison. A delivery is a document as one side gives it to the model for a group's files.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::causes::{Causes, ChangeCause};
use super::revisions::ComparedAgent;
use super::versions::{SectionPairsAcrossSnapshots, SectionRef};
use super::{ChangeKind, SnapshotComparison};
use crate::analysis::compare::{Attribution, ComparisonKind, Delivery, Difference, pairing};
use crate::analysis::index::fingerprint::Excerpt;
use crate::analysis::resolve::file_classes::Detection;
use crate::model::{RealPath, Reason};
use crate::syntax::markdown::sections::SectionRole;

/// A change to one section, for one agent and some groups of files.
#[derive(Clone)]
pub struct SectionChange {
    pub kind: ChangeKind,
    /// An index into the agents of the [`SnapshotComparison`].
    pub agent: usize,
    /// The document as the agent gets it, in the snapshot `snapshot_index`.
    pub delivery: Delivery,
    /// An index into the sections of the delivery's text.
    pub section: usize,
    /// The snapshot that delivers the section: 0 for the old one, 1 for the new one.
    pub snapshot_index: usize,
    /// The corresponding section in the other snapshot, if there is one.
    pub(super) section_in_other_snapshot: Option<SectionRef>,
    /// The groups of files that are affected, as indexes into the `groups` of the comparison's partition.
    pub groups: Vec<usize>,
    pub cause: Option<ChangeCause>,
    /// Whether the change fails a check if its tool is in use.
    pub(super) can_fail_check: bool,
}

impl SectionChange {
    /// Returns the section in the old snapshot and in the new one.
    pub(super) fn versions(&self) -> [Option<SectionRef>; 2] {
        let mut versions = [
            self.section_in_other_snapshot.clone(),
            self.section_in_other_snapshot.clone(),
        ];
        versions[self.snapshot_index] = Some(section_of(&self.delivery, self.section));
        versions
    }
}

impl SnapshotComparison<'_> {
    /// Returns every change to the text that an agent receives.
    ///
    /// A section that moves to another document and applies to the same files is not a change.
    pub fn section_changes(&self) -> Vec<SectionChange> {
        // Sections are paired separately for tools that drop HTML comments (index 0) and tools that keep them (index
        // 1).
        let versions = [OnceCell::new(), OnceCell::new()];
        let mut changes = Vec::new();
        for (agent_index, agent) in self.agents.iter().enumerate() {
            let keeps_comments =
                self.comparison.kind == ComparisonKind::SameTool && !agent.loader.tool().removes_comments;
            let mut classifier = Classifier {
                revisions: self,
                agent,
                agent_index,
                keeps_comments,
                versions: &versions[usize::from(keeps_comments)],
                changes: Vec::new(),
            };
            classifier.run();
            changes.extend(classifier.changes);
        }
        changes
    }
}

/// Classifies the differences of one agent.
struct Classifier<'a, 'v> {
    revisions: &'a SnapshotComparison<'a>,
    agent: &'a ComparedAgent,
    agent_index: usize,
    /// Whether HTML comments count as text for this agent.
    keeps_comments: bool,
    /// The pairing of old sections with new ones. It is computed on first use, and shared between agents.
    versions: &'v OnceCell<SectionPairsAcrossSnapshots<'a>>,
    changes: Vec<SectionChange>,
}

impl<'a, 'v> Classifier<'a, 'v> {
    fn run(&mut self) {
        let comparison = &self.revisions.comparison;
        let mut causes = Causes::new(self.revisions, self.agent);
        for mut difference in comparison.differences(&self.agent.sides, Attribution::EveryDocumentWithSection) {
            difference.groups.retain(|group| self.is_agent_detected(*group));
            if !difference.groups.is_empty() {
                self.classify(&difference, &mut causes);
            }
        }
        // Sort the groups by whether their files exist in both snapshots. A group that exists in only one is stored
        // with the version of that snapshot.
        let (mut in_both_snapshots, mut in_one_snapshot) = (Vec::new(), Vec::new());
        for mut groups in comparison.groups_by_classes(&self.agent.sides) {
            groups.retain(|group| self.is_agent_detected(*group));
            let has_files = |side: usize| comparison.partition.class(side, groups[0]).is_some();
            match (!groups.is_empty()).then(|| self.agent.sides.map(has_files)) {
                Some([true, true]) => in_both_snapshots.push(groups),
                Some([_, is_new]) => in_one_snapshot.push((usize::from(is_new), groups)),
                None => {}
            }
        }
        self.add_reordered(&in_both_snapshots);
        self.add_for_new_and_deleted_files(&in_both_snapshots, &in_one_snapshot);
    }

    fn is_agent_detected(&self, group: usize) -> bool {
        self.revisions.detection(self.agent, group) != Detection::Absent
    }

    fn versions(&self) -> &'v SectionPairsAcrossSnapshots<'a> {
        self.versions
            .get_or_init(|| SectionPairsAcrossSnapshots::new(self.revisions, self.keeps_comments))
    }

    /// Records each section of a difference as added, removed, edited, lost or gained.
    fn classify(&mut self, difference: &Difference, causes: &mut Causes) {
        let (delivery, version) = (&difference.delivery, usize::from(difference.sides_with_text.has(1)));
        let (versions, tool) = (self.versions(), self.agent.loader.tool());
        for &section in &difference.sections {
            let current = section_of(delivery, section);
            let partner = versions.partner(version, &current);
            // If the text moved to several documents, prefer one that this tool reads.
            let is_unread_copy = |partner: &SectionRef| {
                let documents_by_file = self.revisions.documents_by_file(1 - version);
                partner.text.file != current.text.file
                    && current.is_same_as(partner)
                    && documents_by_file.for_tool(tool, &partner.text.file).is_none()
            };
            let identical_section = partner
                .as_ref()
                .is_none_or(is_unread_copy)
                .then(|| versions.find_identical_section(1 - version, &current, tool));
            let Some(partner) = identical_section.flatten().or(partner) else {
                let kind = [ChangeKind::Removed, ChangeKind::Added][version];
                self.record_change(kind, delivery, section, version, None, difference.groups.clone());
                continue;
            };
            let is_edit = |group: &usize| {
                !current.is_same_as(&partner)
                    && self.receives_section(1 - version, *group, &partner)
                    && (version == 1 || !self.pushes_old_line_past_limit(*group, delivery, section, &partner))
            };
            let (edited_groups, lost_or_gained_groups): (Vec<usize>, Vec<usize>) =
                difference.groups.iter().copied().partition(is_edit);
            self.record_change(
                ChangeKind::Edited,
                delivery,
                section,
                version,
                Some(&partner),
                edited_groups,
            );
            for (cause, groups) in causes.of(difference, version, &partner.text.file, &lost_or_gained_groups) {
                let kind = [ChangeKind::Lost, ChangeKind::Gained][version];
                if let Some(change) = self.record_change(kind, delivery, section, version, Some(&partner), groups) {
                    change.cause = Some(cause);
                }
            }
        }
    }

    /// Whether, in the snapshot `version`, the agent gets at least the first byte of a section for a group's files.
    fn receives_section(&self, version: usize, group: usize, section: &SectionRef) -> bool {
        let up_to_first_byte = Excerpt {
            fingerprints: section.text.fingerprints().clone(),
            span: 0..section.text.fingerprints().sections[section.section].span().start + 1,
        };
        let comparison = &self.revisions.comparison;
        comparison.side_has_section(self.agent.sides[version], group, &up_to_first_byte, section.section)
    }

    /// Whether an edit pushes a line that the agent used to receive past the tool's size limit. Such an edit is a loss.
    fn pushes_old_line_past_limit(&self, group: usize, old: &Delivery, section: usize, new: &SectionRef) -> bool {
        let deliveries = self.revisions.comparison.deliveries(self.agent.sides[1], group);
        let is_truncated =
            |delivery: &&Delivery| delivery.entry.truncated_to_bytes.is_some() && Rc::ptr_eq(&delivery.text, &new.text);
        let Some(truncated) = deliveries.iter().find(is_truncated) else {
            return false;
        };
        let (old_end, new_end) = (old.excerpt().span.end, truncated.excerpt().span.end);
        let old_lines = old.text.parsed().sections[section].lines.iter();
        let mut received_lines: FxHashSet<&str> = old_lines
            .filter(|line| line.span.end <= old_end)
            .map(|line| &*line.text)
            .collect();
        let (within_limit, past_limit): (Vec<_>, Vec<_>) =
            (new.text.parsed().sections[new.section].lines.iter()).partition(|line| line.span.end <= new_end);
        for line in within_limit {
            received_lines.remove(&*line.text);
        }
        past_limit.iter().any(|line| received_lines.contains(&*line.text))
    }

    /// Adds the sections of an edited document that only changed their order.
    fn add_reordered(&mut self, in_both_snapshots: &[Vec<usize>]) {
        let comparison = &self.revisions.comparison;
        // For each edited document, by the ids of its old and new text: both deliveries, and the groups that get them.
        let mut edited_documents = BTreeMap::<[usize; 2], ([&Delivery; 2], Vec<usize>)>::new();
        for groups in in_both_snapshots {
            let [old, new] = self.agent.sides.map(|side| comparison.deliveries(side, groups[0]));
            let old: FxHashMap<&RealPath, &Delivery> = old.iter().map(|old| (&old.text.file, old)).collect();
            for new in new {
                if let Some(old) = old.get(&new.text.file).filter(|old| !Rc::ptr_eq(&old.text, &new.text)) {
                    let entry = edited_documents.entry([old.text.id, new.text.id]);
                    entry.or_insert(([old, new], Vec::new())).1.extend(groups);
                }
            }
        }
        for (deliveries, groups) in edited_documents.into_values() {
            self.add_moved_between_imports(deliveries[1], &groups);
            let order_sensitive_sections = |delivery: &Delivery| {
                let sections = delivery.text.fingerprints().sections.iter().enumerate();
                let imports = sections.filter(|(_, section)| section.role == SectionRole::Import);
                let mut indexes = comparison.compared_sections(delivery);
                indexes.extend(imports.map(|(index, _)| index));
                indexes.sort_unstable();
                indexes.dedup();
                indexes
            };
            let moved = pairing::reordered(
                deliveries.map(|delivery| delivery.text.parsed()),
                deliveries.map(order_sensitive_sections),
            );
            let mut seen_section_ids = FxHashSet::default();
            for version in [1, 0] {
                for &section in &moved[version] {
                    let current = section_of(deliveries[version], section);
                    let partner = self
                        .versions()
                        .partner(version, &current)
                        .filter(|other| other.is_same_as(&current));
                    if seen_section_ids.insert(current.ids_without_and_with_title()[0])
                        && let Some(change) = self.record_change(
                            ChangeKind::Edited,
                            deliveries[version],
                            section,
                            version,
                            partner.as_ref(),
                            groups.clone(),
                        )
                    {
                        change.cause = Some(ChangeCause::Reordered);
                    }
                }
            }
        }
    }

    /// Adds the sections that moved from one imported document to another.
    ///
    /// Such a move is an edit, because the meaning of an import depends on its position.
    fn add_moved_between_imports(&mut self, delivery: &Delivery, groups: &[usize]) {
        let is_import = |candidate: &Delivery| matches!(candidate.entry.reason, Reason::Import { .. });
        if !is_import(delivery) {
            return;
        }
        let comparison = &self.revisions.comparison;
        let old_imports = comparison
            .deliveries(self.agent.sides[0], groups[0])
            .iter()
            .filter(|old| is_import(old));
        let old_imported_files: FxHashSet<&RealPath> = old_imports.map(|old| &old.text.file).collect();
        for section in comparison.compared_sections(delivery) {
            let current = section_of(delivery, section);
            let is_from_other_import = |old: &SectionRef| {
                old.text.file != current.text.file
                    && old_imported_files.contains(&old.text.file)
                    && old.is_same_as(&current)
            };
            if let Some(old) = self.versions().partner(1, &current).filter(is_from_other_import)
                && let Some(change) =
                    self.record_change(ChangeKind::Edited, delivery, section, 1, Some(&old), groups.to_vec())
            {
                change.cause = Some(ChangeCause::MovedFromOtherImport(old.text.file.clone()));
            }
        }
    }

    /// Records the added, removed and edited text that applies to new or deleted files. Such files never gain or lose
    /// text, because they have no chain in the other snapshot to compare with.
    fn add_for_new_and_deleted_files(
        &mut self,
        in_both_snapshots: &[Vec<usize>],
        in_one_snapshot: &[(usize, Vec<usize>)],
    ) {
        if in_one_snapshot.is_empty() {
            return;
        }
        let comparison = &self.revisions.comparison;
        let deliveries_of = |groups: &Vec<usize>| self.agent.sides.map(|side| comparison.deliveries(side, groups[0]));
        let documents_of_surviving_files = in_both_snapshots.iter().flat_map(deliveries_of).flatten();
        let documents_of_surviving_files: FxHashSet<&RealPath> = documents_of_surviving_files
            .map(|delivery| &delivery.text.file)
            .collect();
        let is_text_change = |change: &&SectionChange| !matches!(change.kind, ChangeKind::Lost | ChangeKind::Gained);
        let reported_sections = self
            .changes
            .iter()
            .filter(is_text_change)
            .filter(|change| change.cause.is_none());
        let reported_sections: FxHashSet<_> = reported_sections
            .map(|change| (change.delivery.text.id, change.section))
            .collect();
        for (version, groups) in in_one_snapshot {
            for delivery in comparison.deliveries(self.agent.sides[*version], groups[0]) {
                let is_only_for_new_or_deleted = !documents_of_surviving_files.contains(&delivery.text.file);
                if !is_only_for_new_or_deleted && reported_sections.is_empty()
                    || !self.versions().has_changed(&delivery.text)
                {
                    continue;
                }
                for section in comparison.compared_sections(delivery) {
                    let current = section_of(delivery, section);
                    let partner = self.versions().partner(*version, &current);
                    let kind = match &partner {
                        _ if !is_only_for_new_or_deleted
                            && !reported_sections.contains(&(delivery.text.id, section)) =>
                        {
                            continue;
                        }
                        Some(partner) if partner.is_same_as(&current) || *version == 0 => continue,
                        Some(_) => ChangeKind::Edited,
                        None => [ChangeKind::Removed, ChangeKind::Added][*version],
                    };
                    self.record_change(kind, delivery, section, *version, partner.as_ref(), groups.clone());
                }
            }
        }
    }

    /// Records a change and returns it, unless `groups` is empty.
    fn record_change(
        &mut self,
        kind: ChangeKind,
        delivery: &Delivery,
        section: usize,
        version: usize,
        partner: Option<&SectionRef>,
        groups: Vec<usize>,
    ) -> Option<&mut SectionChange> {
        (!groups.is_empty()).then(|| {
            self.changes.push_mut(SectionChange {
                kind,
                agent: self.agent_index,
                delivery: delivery.clone(),
                section,
                snapshot_index: version,
                section_in_other_snapshot: partner.cloned(),
                groups,
                cause: None,
                can_fail_check: true,
            })
        })
    }
}

fn section_of(delivery: &Delivery, section: usize) -> SectionRef {
    SectionRef {
        text: delivery.text.clone(),
        section,
    }
}

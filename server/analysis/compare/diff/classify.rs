//! Classifies each differing section by whether its text changed, or only the files that it applies to.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::causes::{Cause, Causes};
use super::revisions::Agent;
use super::versions::{SectionRef, Versions};
use super::{Kind, Revisions};
use crate::analysis::compare::{Attribution, Basis, Delivery, Difference, pairing};
use crate::analysis::index::fingerprint::Excerpt;
use crate::analysis::resolve::file_classes::Detection;
use crate::model::{RealPath, Reason};
use crate::syntax::markdown::sections::Role;

/// A change to one section, for one agent and some groups of files.
#[derive(Clone)]
pub struct SectionChange {
    pub kind: Kind,
    /// An index into the agents of the [`Revisions`].
    pub agent: usize,
    /// The document as the agent gets it, in the snapshot `version`.
    pub delivery: Delivery,
    /// An index into the sections of the delivery's text.
    pub section: usize,
    /// The snapshot that delivers the section: 0 for the old one, 1 for the new one.
    pub version: usize,
    /// The section's version in the other snapshot, if it has one.
    pub(super) partner: Option<SectionRef>,
    /// Indexes into the groups of the partition.
    pub groups: Vec<usize>,
    pub cause: Option<Cause>,
}

impl SectionChange {
    /// Returns the section in the old snapshot and in the new one.
    pub(super) fn versions(&self) -> [Option<SectionRef>; 2] {
        let mut versions = [self.partner.clone(), self.partner.clone()];
        versions[self.version] = Some(section_of(&self.delivery, self.section));
        versions
    }
}

impl Revisions<'_> {
    /// Returns every change to the text that an agent receives.
    ///
    /// A section that moves to another document and applies to the same files is not a change.
    pub fn section_changes(&self) -> Vec<SectionChange> {
        // One `Versions` for texts without comments, and one for texts with them.
        let versions = [OnceCell::new(), OnceCell::new()];
        let mut changes = Vec::new();
        for (agent_index, agent) in self.agents.iter().enumerate() {
            let keeps_comments = self.comparison.basis == Basis::SameTool && !agent.loader.tool().removes_comments;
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
    revisions: &'a Revisions<'a>,
    agent: &'a Agent,
    agent_index: usize,
    keeps_comments: bool,
    versions: &'v OnceCell<Versions<'a>>,
    changes: Vec<SectionChange>,
}

impl<'a, 'v> Classifier<'a, 'v> {
    fn run(&mut self) {
        let comparison = &self.revisions.comparison;
        let mut causes = Causes::new(self.revisions, self.agent);
        for mut difference in comparison.differences(&self.agent.sides, Attribution::EachDocument) {
            difference.groups.retain(|group| self.is_agent_detected(*group));
            if !difference.groups.is_empty() {
                self.classify(&difference, &mut causes);
            }
        }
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

    fn versions(&self) -> &'v Versions<'a> {
        self.versions
            .get_or_init(|| Versions::new(self.revisions, self.keeps_comments))
    }

    fn classify(&mut self, difference: &Difference, causes: &mut Causes) {
        let (delivery, version) = (&difference.delivery, usize::from(difference.holding.has(1)));
        let (versions, tool) = (self.versions(), self.agent.loader.tool());
        for &section in &difference.sections {
            let current = section_of(delivery, section);
            let partner = versions.partner(version, &current);
            // If the text moved to several documents, prefer one that this tool reads.
            let is_unread_copy = |partner: &SectionRef| {
                let readings = self.revisions.readings(1 - version);
                partner.text.file != current.text.file
                    && current.is_same_as(partner)
                    && readings.by(tool, &partner.text.file).is_none()
            };
            let holder = partner
                .as_ref()
                .is_none_or(is_unread_copy)
                .then(|| versions.holder(1 - version, &current, tool));
            let Some(partner) = holder.flatten().or(partner) else {
                let kind = [Kind::Removed, Kind::Added][version];
                self.add(kind, delivery, section, version, None, difference.groups.clone());
                continue;
            };
            let is_edit = |group: &usize| {
                !current.is_same_as(&partner)
                    && self.delivers(1 - version, *group, &partner)
                    && (version == 1 || !self.cuts_old_line(*group, delivery, section, &partner))
            };
            let (edited, lost_or_gained): (Vec<usize>, Vec<usize>) =
                difference.groups.iter().copied().partition(is_edit);
            self.add(Kind::Edited, delivery, section, version, Some(&partner), edited);
            for (cause, groups) in causes.of(difference, version, &partner.text.file, &lost_or_gained) {
                let kind = [Kind::Lost, Kind::Gained][version];
                if let Some(change) = self.add(kind, delivery, section, version, Some(&partner), groups) {
                    change.cause = Some(cause);
                }
            }
        }
    }

    /// Whether the agent gets some of a section for a group's files, in one snapshot.
    fn delivers(&self, version: usize, group: usize, section: &SectionRef) -> bool {
        let start = Excerpt {
            fingerprints: section.text.fingerprints().clone(),
            span: 0..section.text.fingerprints().sections[section.section].span().start + 1,
        };
        let comparison = &self.revisions.comparison;
        comparison.holds(self.agent.sides[version], group, &start, section.section)
    }

    /// Whether a line that the agent received is past its size limit in the section's new version.
    fn cuts_old_line(&self, group: usize, old: &Delivery, section: usize, new: &SectionRef) -> bool {
        let deliveries = self.revisions.comparison.deliveries(self.agent.sides[1], group);
        let is_cut =
            |delivery: &&Delivery| delivery.entry.loaded_bytes.is_some() && Rc::ptr_eq(&delivery.text, &new.text);
        let Some(cut) = deliveries.iter().find(is_cut) else {
            return false;
        };
        let (old_end, new_end) = (old.excerpt().span.end, cut.excerpt().span.end);
        let old_lines = old.text.parsed().sections[section].lines.iter();
        let mut received_lines: FxHashSet<&str> = old_lines
            .filter(|line| line.span.end <= old_end)
            .map(|line| &*line.text)
            .collect();
        let (kept, past_limit): (Vec<_>, Vec<_>) =
            (new.text.parsed().sections[new.section].lines.iter()).partition(|line| line.span.end <= new_end);
        for line in kept {
            received_lines.remove(&*line.text);
        }
        past_limit.iter().any(|line| received_lines.contains(&*line.text))
    }

    /// Adds the sections of an edited document that only changed their order.
    fn add_reordered(&mut self, in_both_snapshots: &[Vec<usize>]) {
        let comparison = &self.revisions.comparison;
        let mut edited = BTreeMap::<[usize; 2], ([&Delivery; 2], Vec<usize>)>::new();
        for groups in in_both_snapshots {
            let [old, new] = self.agent.sides.map(|side| comparison.deliveries(side, groups[0]));
            let old: FxHashMap<&RealPath, &Delivery> = old.iter().map(|old| (&old.text.file, old)).collect();
            for new in new {
                if let Some(old) = old.get(&new.text.file).filter(|old| !Rc::ptr_eq(&old.text, &new.text)) {
                    let known = edited.entry([old.text.number, new.text.number]);
                    known.or_insert(([old, new], Vec::new())).1.extend(groups);
                }
            }
        }
        for (deliveries, groups) in edited.into_values() {
            self.add_moved_between_imports(deliveries[1], &groups);
            let ordered = |delivery: &Delivery| {
                let sections = delivery.text.fingerprints().sections.iter().enumerate();
                let imports = sections.filter(|(_, section)| section.role == Role::Import);
                let mut ordered = comparison.compared_sections(delivery);
                ordered.extend(imports.map(|(index, _)| index));
                ordered.sort_unstable();
                ordered.dedup();
                ordered
            };
            let moved = pairing::reordered(deliveries.map(|own| own.text.parsed()), deliveries.map(ordered));
            let mut seen = FxHashSet::default();
            for version in [1, 0] {
                for &section in &moved[version] {
                    let own = section_of(deliveries[version], section);
                    let partner = self
                        .versions()
                        .partner(version, &own)
                        .filter(|other| other.is_same_as(&own));
                    if seen.insert(own.ids()[0])
                        && let Some(change) = self.add(
                            Kind::Edited,
                            deliveries[version],
                            section,
                            version,
                            partner.as_ref(),
                            groups.clone(),
                        )
                    {
                        change.cause = Some(Cause::Reordered);
                    }
                }
            }
        }
    }

    /// Adds the sections that moved from one imported document to another.
    ///
    /// Such a move is an edit, because the meaning of an import depends on its position.
    fn add_moved_between_imports(&mut self, delivery: &Delivery, groups: &[usize]) {
        let is_import = |own: &Delivery| matches!(own.entry.reason, Reason::Import { .. });
        if !is_import(delivery) {
            return;
        }
        let comparison = &self.revisions.comparison;
        let earlier = comparison
            .deliveries(self.agent.sides[0], groups[0])
            .iter()
            .filter(|old| is_import(old));
        let imported: FxHashSet<&RealPath> = earlier.map(|old| &old.text.file).collect();
        for section in comparison.compared_sections(delivery) {
            let own = section_of(delivery, section);
            let is_from_other_import = |old: &SectionRef| {
                old.text.file != own.text.file && imported.contains(&old.text.file) && old.is_same_as(&own)
            };
            if let Some(old) = self.versions().partner(1, &own).filter(is_from_other_import)
                && let Some(change) = self.add(Kind::Edited, delivery, section, 1, Some(&old), groups.to_vec())
            {
                change.cause = Some(Cause::OtherImport(old.text.file.clone()));
            }
        }
    }

    /// Adds the text changes that apply to files that exist in only one snapshot. Such files count for added, removed
    /// and edited text, but never as a gain or a loss.
    fn add_for_new_and_deleted_files(
        &mut self,
        in_both_snapshots: &[Vec<usize>],
        in_one_snapshot: &[(usize, Vec<usize>)],
    ) {
        if in_one_snapshot.is_empty() {
            return;
        }
        let comparison = &self.revisions.comparison;
        let delivered = |groups: &Vec<usize>| self.agent.sides.map(|side| comparison.deliveries(side, groups[0]));
        let delivered_to_kept_files = in_both_snapshots.iter().flat_map(delivered).flatten();
        let delivered_to_kept_files: FxHashSet<&RealPath> = delivered_to_kept_files.map(|own| &own.text.file).collect();
        let is_text_change = |change: &&SectionChange| !matches!(change.kind, Kind::Lost | Kind::Gained);
        let reported = self
            .changes
            .iter()
            .filter(is_text_change)
            .filter(|change| change.cause.is_none());
        let reported: FxHashSet<_> = reported
            .map(|change| (change.delivery.text.number, change.section))
            .collect();
        for (version, groups) in in_one_snapshot {
            for delivery in comparison.deliveries(self.agent.sides[*version], groups[0]) {
                let is_only_for_new_or_deleted = !delivered_to_kept_files.contains(&delivery.text.file);
                if !is_only_for_new_or_deleted && reported.is_empty() || !self.versions().has_changed(&delivery.text) {
                    continue;
                }
                for section in comparison.compared_sections(delivery) {
                    let own = section_of(delivery, section);
                    let partner = self.versions().partner(*version, &own);
                    let kind = match &partner {
                        _ if !is_only_for_new_or_deleted && !reported.contains(&(delivery.text.number, section)) => {
                            continue;
                        }
                        Some(partner) if partner.is_same_as(&own) || *version == 0 => continue,
                        Some(_) => Kind::Edited,
                        None => [Kind::Removed, Kind::Added][*version],
                    };
                    self.add(kind, delivery, section, *version, partner.as_ref(), groups.clone());
                }
            }
        }
    }

    /// Records a change and returns it, unless `groups` is empty.
    fn add(
        &mut self,
        kind: Kind,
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
                version,
                partner: partner.cloned(),
                groups,
                cause: None,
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

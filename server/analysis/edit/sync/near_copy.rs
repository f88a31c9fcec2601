//! Finds the target tool's hand-written documents that nearly match a source, which is a document that `sync` would
//! copy.
//!
//! A generated copy beside such a document would give the agent conflicting instructions.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::sources::Gaps;
use crate::analysis::compare::duplicates::{DifferingCopies, Duplicates, sections_exempt_from_drift};
use crate::analysis::compare::hunks::{self, Hunk};
use crate::analysis::compare::{Difference, share_most_words};
use crate::analysis::index::fingerprint::block_hash;
use crate::analysis::index::generated;
use crate::db::View;
use crate::model::RealPath;
use crate::syntax::limits;
use crate::syntax::markdown::sections::Section;

/// A hand-written document of the target tool that nearly matches a source.
pub struct NearCopy {
    pub file: RealPath,
    /// The differing lines of the source and of `file`. Empty if a `whichrules-ignore` comment accepts the differences.
    pub hunks: Vec<Hunk>,
}

/// Returns the target's near copies, by source. `view` is the view in which the target is resolved.
pub fn near_copies(view: &View, gaps: &Gaps) -> BTreeMap<RealPath, NearCopy> {
    let is_hand_written = |file: &RealPath| generated::stamp_of(view, file).is_none();
    // Side 0 of the comparison is the source tool, and side 1 is the target. A difference applies to some groups, which
    // are sets of files that have the same chains.
    let (only_in_source, only_in_target): (Vec<&Difference>, Vec<&Difference>) = gaps
        .differences
        .iter()
        .partition(|difference| difference.sides_without_text.has(1));
    let mut copies_by_source = BTreeMap::new();
    if only_in_source.is_empty() {
        return copies_by_source;
    }
    // First look for whole documents that are similar.
    let similar_documents = Duplicates::of(view).similar;
    for difference in &only_in_source {
        let source = &difference.delivery.document().real;
        // A document that the source tool also loads is not the target's version of this one.
        let is_loaded_only_by_target = |file: &&RealPath| {
            let loads = |side: usize, group: usize| {
                let mut deliveries = gaps.comparison.deliveries(side, group).iter();
                deliveries.any(|delivery| delivery.document().real == **file)
            };
            is_hand_written(file)
                && difference
                    .groups
                    .iter()
                    .any(|group| loads(1, *group) && !loads(0, *group))
        };
        if let Some(file) = similar_documents
            .get(source)
            .into_iter()
            .flatten()
            .find(is_loaded_only_by_target)
        {
            let copies = DifferingCopies::of_rules(view, [source, file], Vec::new(), Vec::new());
            let hunks = copies.map(|copies| copies.hunks).unwrap_or_default();
            copies_by_source.insert(
                source.clone(),
                NearCopy {
                    file: file.clone(),
                    hunks,
                },
            );
        }
    }

    // Then look for single similar sections. This maps a heading to the sections that only the target has, each as a
    // difference and the section's index in its document.
    let mut by_heading = FxHashMap::<Option<&str>, Vec<(&Difference, usize)>>::default();
    for difference in only_in_target
        .into_iter()
        .filter(|difference| is_hand_written(&difference.delivery.document().real))
    {
        for &index in &difference.sections {
            let with_same_heading = by_heading.entry(section(difference, index).title()).or_default();
            with_same_heading
                .extend((with_same_heading.len() < limits::SIMILAR_DOCUMENTS).then_some((difference, index)));
        }
    }
    for difference in only_in_source.into_iter().filter(|_| !by_heading.is_empty()) {
        let source = &difference.delivery.document().real;
        let groups: BTreeSet<&usize> = difference.groups.iter().collect();
        let near_copy = |index: &usize| {
            let source_section = section(difference, *index);
            let is_near_copy = |(target_difference, index): &&(&Difference, usize)| {
                is_version_of(source_section, section(target_difference, *index))
                    && target_difference.groups.iter().any(|group| groups.contains(group))
            };
            let (target_difference, target_index) =
                by_heading.get(&source_section.title())?.iter().find(is_near_copy)?;
            let file = &target_difference.delivery.document().real;
            let section_id = difference.delivery.text.fingerprints().sections[*index].id;
            let versions = [
                (difference.delivery.text.parsed(), *index),
                (target_difference.delivery.text.parsed(), *target_index),
            ];
            (!sections_exempt_from_drift(view, source, &[file]).contains(&section_id)).then(|| NearCopy {
                file: file.clone(),
                hunks: hunks::between(versions),
            })
        };
        if !copies_by_source.contains_key(source) {
            copies_by_source.extend(
                difference
                    .sections
                    .iter()
                    .find_map(near_copy)
                    .map(|copy| (source.clone(), copy)),
            );
        }
    }
    copies_by_source
}

fn section(difference: &Difference, index: usize) -> &Section {
    &difference.delivery.text.parsed().sections[index]
}

/// Whether two sections with the same heading are versions of each other, because they share most of their words.
/// Sections without a heading must also share a block, such as a paragraph or a list item.
fn is_version_of(one: &Section, other: &Section) -> bool {
    let shares_a_block = || {
        let blocks: FxHashSet<u64> = one.blocks().filter_map(block_hash).map(|(hash, _)| hash).collect();
        other
            .blocks()
            .filter_map(block_hash)
            .any(|(hash, _)| blocks.contains(&hash))
    };
    !one.lines.is_empty() && share_most_words(one, other) && (one.heading.is_some() || shares_a_block())
}

//! Finds a target's hand-written documents that nearly match a source.
//!
//! A generated copy beside such a document would give the agent conflicting instructions.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::sources::Gaps;
use crate::analysis::compare::duplicates::{Copies, Duplicates, accepted_sections};
use crate::analysis::compare::hunks::{self, Hunk};
use crate::analysis::compare::{Difference, share_most_words};
use crate::analysis::index::fingerprint::block_hash;
use crate::analysis::index::generated;
use crate::db::View;
use crate::model::RealPath;
use crate::syntax::limits;
use crate::syntax::markdown::sections::Section;

/// A target's own version of a source.
pub struct NearCopy {
    pub file: RealPath,
    /// The source's lines and the copy's. Empty if a `whichrules-ignore` comment accepts the differences.
    pub hunks: Vec<Hunk>,
}

/// Returns the target's near copies, by source. `view` is the view in which the target is resolved.
pub fn near_copies(view: &View, gaps: &Gaps) -> BTreeMap<RealPath, NearCopy> {
    let is_hand_written = |file: &RealPath| generated::stamp_of(view, file).is_none();
    let (missing, extra): (Vec<&Difference>, Vec<&Difference>) = gaps
        .differences
        .iter()
        .partition(|difference| difference.lacking.has(1));
    let mut found = BTreeMap::new();
    if missing.is_empty() {
        return found;
    }
    let similar = Duplicates::of(view).similar;
    for difference in &missing {
        let source = &difference.delivery.document().real;
        // A document that the source tool also loads is not the target's version of this one.
        let is_only_in_target = |file: &&RealPath| {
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
        if let Some(file) = similar.get(source).into_iter().flatten().find(is_only_in_target) {
            let copies = Copies::of_rules(view, [source, file], Vec::new(), Vec::new());
            let hunks = copies.map(|copies| copies.hunks).unwrap_or_default();
            found.insert(
                source.clone(),
                NearCopy {
                    file: file.clone(),
                    hunks,
                },
            );
        }
    }

    let mut by_heading = FxHashMap::<Option<&str>, Vec<(&Difference, usize)>>::default();
    for difference in extra
        .into_iter()
        .filter(|extra| is_hand_written(&extra.delivery.document().real))
    {
        for &index in &difference.sections {
            let with_same_heading = by_heading.entry(section(difference, index).title()).or_default();
            with_same_heading
                .extend((with_same_heading.len() < limits::SIMILAR_DOCUMENTS).then_some((difference, index)));
        }
    }
    for difference in missing.into_iter().filter(|_| !by_heading.is_empty()) {
        let source = &difference.delivery.document().real;
        let groups: BTreeSet<&usize> = difference.groups.iter().collect();
        let near_copy = |index: &usize| {
            let source_section = section(difference, *index);
            let is_near = |(other, index): &&(&Difference, usize)| {
                is_version_of(source_section, section(other, *index))
                    && other.groups.iter().any(|group| groups.contains(group))
            };
            let (other, other_index) = by_heading.get(&source_section.title())?.iter().find(is_near)?;
            let file = &other.delivery.document().real;
            let id = difference.delivery.text.fingerprints().sections[*index].id;
            let versions = [
                (difference.delivery.text.parsed(), *index),
                (other.delivery.text.parsed(), *other_index),
            ];
            (!accepted_sections(view, source, &[file]).contains(&id)).then(|| NearCopy {
                file: file.clone(),
                hunks: hunks::between(versions),
            })
        };
        if !found.contains_key(source) {
            found.extend(
                difference
                    .sections
                    .iter()
                    .find_map(near_copy)
                    .map(|copy| (source.clone(), copy)),
            );
        }
    }
    found
}

fn section(difference: &Difference, index: usize) -> &Section {
    &difference.delivery.text.parsed().sections[index]
}

/// Whether two sections with one heading are versions of each other. Without a heading, they must also share a block.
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

//! Tells the losses that a change makes on purpose from its side effects.

use std::collections::BTreeSet;

use super::{ChangeCause, ChangeKind, SectionChange, SnapshotComparison};
use crate::analysis::index::fingerprint::Excerpt;
use crate::analysis::resolve::absence::Absence;
use crate::model::LeftOut;
use crate::tools;

/// Marks as narrowed each loss that comes from edited patterns or a moved section, if the agent still gets the section
/// for some file.
pub fn mark(revisions: &SnapshotComparison, changes: &mut [SectionChange]) {
    let changed_files = BTreeSet::from_iter(revisions.changes.paths.iter().map(String::as_str));
    for change in changes.iter_mut().filter(|change| change.kind == ChangeKind::Lost) {
        let Some(ChangeCause::Absent {
            other_file_with_text,
            why,
        }) = &change.cause
        else {
            continue;
        };
        let is_scoped_out = match why {
            Absence::LeftOut(exclusion) => matches!(exclusion.reason, LeftOut::NoMatch(_) | LeftOut::StartFolder(_)),
            Absence::GovernsOtherFolder(_) => true,
            // The section may now be in the rules of several agents, and this one belongs to another.
            Absence::NotADocumentForTool => other_file_with_text.is_some(),
            Absence::Cut(_) | Absence::Invalid(_) => false,
        };
        if is_scoped_out
            && changed_files.contains(change.delivery.text.file.as_str())
            && is_still_received(revisions, change)
        {
            change.kind = ChangeKind::Narrowed;
        }
    }
    // A convention stands for agents that nobody has set up, so it does not make a deliberate move a loss.
    let section_of = |change: &SectionChange| (change.delivery.text.file.clone(), change.section);
    let narrowed = changes.iter().filter(|change| change.kind == ChangeKind::Narrowed);
    let narrowed: BTreeSet<_> = narrowed.map(section_of).collect();
    for change in changes.iter_mut().filter(|change| change.kind == ChangeKind::Lost) {
        let is_for_convention = tools::is_convention(revisions.agents[change.agent].loader.tool());
        change.can_fail_check = !(is_for_convention && narrowed.contains(&section_of(change)));
    }
}

fn is_still_received(revisions: &SnapshotComparison, change: &SectionChange) -> bool {
    let (comparison, tool) = (&revisions.comparison, revisions.agents[change.agent].loader.tool());
    let mut versions = vec![(change.delivery.excerpt(), change.section)];
    // The section may have been reworded in the same change.
    versions.extend(change.section_in_other_snapshot.iter().map(|new| {
        let excerpt = Excerpt {
            fingerprints: new.text.fingerprints().clone(),
            span: 0..usize::MAX,
        };
        (excerpt, new.section)
    }));
    let mut sides = revisions
        .agents
        .iter()
        .filter(|agent| agent.loader.tool() == tool)
        .map(|agent| agent.sides[1]);
    sides.any(|side| {
        let mut groups = 0..comparison.partition.groups.len();
        groups.any(|group| {
            versions
                .iter()
                .any(|(excerpt, section)| comparison.side_has_section(side, group, excerpt, *section))
        })
    })
}

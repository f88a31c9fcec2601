//! Combines per-section changes into the changes that are reported, with their source lines.
//!
//! A `version` is 0 for the old snapshot and 1 for the new one, so `1 - version` is the other snapshot. A section's
//! partner is the corresponding section in the other snapshot.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, ChangeCause, ChangeKind, SectionChange, SnapshotComparison};
use crate::analysis::compare::hunks::{self, Hunk};
use crate::analysis::resolve::file_classes::Detection;
use crate::tools;

/// The way in which section changes are combined into reported changes.
#[derive(Clone, Copy, PartialEq)]
pub enum Grouping {
    /// Each section is reported as a change of its own.
    BySection,
    /// Sections of a document that have the same cause are reported as a single change.
    ByCause,
}

/// Builds the reported changes from `sections` and `skill_changes`, merging those that are the same for several tools.
pub fn merge_into_reported_changes(
    revisions: &SnapshotComparison,
    sections: &[SectionChange],
    grouping: Grouping,
    skill_changes: Vec<Change>,
) -> Vec<Change> {
    // The key is the tool, the kind of change, the document and, if grouping by section, the section. The value has one
    // list of changes for each cause.
    let mut by_location = BTreeMap::<_, Vec<Vec<&SectionChange>>>::new();
    for change in sections {
        let (text_id, section) = reported_section(change);
        let tool_rank = tools::rank(revisions.agents[change.agent].loader.tool());
        let section = (grouping == Grouping::BySection).then_some((text_id, section));
        let by_cause = by_location
            .entry((tool_rank, change.kind, reported_path(change), section))
            .or_default();
        // A tool that is compared both from the root and from a subfolder gets one change, with the cause found first.
        let has_same_cause = |same_cause: &&mut Vec<&SectionChange>| {
            same_cause[0].cause == change.cause
                || same_cause[0].agent != change.agent && change.kind != ChangeKind::Edited
        };
        match by_cause.iter_mut().find(has_same_cause) {
            Some(same_cause) => same_cause.push(change),
            None => by_cause.push(vec![change]),
        }
    }
    let changes = by_location
        .into_values()
        .flatten()
        .filter_map(|same_cause| combine_section_changes(revisions, same_cause));
    merge_across_tools(skill_changes.into_iter().chain(changes))
}

/// Returns the id of the text and the index of the section under which a change is reported. An edit is reported under
/// its new version.
fn reported_section(change: &SectionChange) -> (usize, usize) {
    match &change.section_in_other_snapshot {
        Some(new) if change.kind == ChangeKind::Edited && change.snapshot_index == 0 => (new.text.id, new.section),
        _ => (change.delivery.text.id, change.section),
    }
}

/// Returns the path under which a change is reported.
fn reported_path(change: &SectionChange) -> &str {
    match (change.kind, &change.section_in_other_snapshot) {
        (ChangeKind::Lost | ChangeKind::Narrowed | ChangeKind::Gained, _) => &change.delivery.document().path,
        (ChangeKind::Edited, Some(new)) if change.snapshot_index == 0 => &new.text.file,
        _ => &change.delivery.text.file,
    }
}

/// Combines related section changes into one [`Change`]. Returns `None` for an edit that changes no source line.
fn combine_section_changes(revisions: &SnapshotComparison, mut section_changes: Vec<&SectionChange>) -> Option<Change> {
    let groups: BTreeSet<usize> = section_changes
        .iter()
        .flat_map(|change| &change.groups)
        .copied()
        .collect();
    section_changes.sort_by_key(|change| reported_section(change));
    section_changes.dedup_by_key(|change| reported_section(change));
    let (mut all_hunks, mut seen_hunks, mut changes_with_hunks) = (Vec::new(), FxHashSet::default(), Vec::new());
    for change in section_changes {
        let hunks = hunks_of(change);
        changes_with_hunks.extend((!hunks.is_empty()).then_some(change));
        // A changed heading appears in the hunks of every section below it, so repeated hunks are dropped.
        all_hunks.extend(hunks.into_iter().filter(|hunk| seen_hunks.insert(hunk.clone())));
    }
    let first = *changes_with_hunks.first()?;
    let (agent, partition) = (&revisions.agents[first.agent], &revisions.comparison.partition);
    let title = |change: &&SectionChange| {
        let [old, new] = change.versions();
        let section = if change.kind.is_loss() { old } else { new.or(old) }?;
        section.text.parsed().sections[section.section]
            .title()
            .map(String::from)
    };
    let has_text = |delivery: &crate::analysis::compare::Delivery, section: usize| {
        !delivery.text.fingerprints().sections[section].is_only_heading
    };
    // The change covers the whole document if the document has no more sections with text than were changed.
    let is_whole = first.kind != ChangeKind::Edited && {
        let changed_count = changes_with_hunks
            .iter()
            .filter(|change| has_text(&change.delivery, change.section))
            .count();
        let mut sections_with_text = first
            .delivery
            .text
            .fingerprints()
            .sections
            .iter()
            .filter(|fingerprint| fingerprint.is_instruction_text() && !fingerprint.is_only_heading);
        sections_with_text.nth(changed_count).is_none()
    };
    Some(Change {
        kind: first.kind,
        tools: vec![agent.loader.tool()],
        document: reported_path(first).to_owned(),
        section_headings: changes_with_hunks.iter().map(title).collect(),
        covers_whole_document: is_whole,
        excerpt: excerpt(&all_hunks),
        location: location_after(revisions, first, &all_hunks),
        hunks: all_hunks,
        files: partition.files_of(groups.iter().copied()),
        cause: (first.cause.clone())
            .map(|cause| cause.with_moves_of(groups.iter().map(|group| &partition.groups[*group]))),
        is_accepted: false,
        is_for_active_tool: changes_with_hunks.iter().any(|change| change.can_fail_check)
            && groups
                .iter()
                .any(|group| revisions.detection(agent, *group) == Detection::Active),
    })
}

/// Returns the source lines to show for a change. A section that only moved is shown by its first line.
fn hunks_of(change: &SectionChange) -> Vec<Hunk> {
    let versions = change.versions();
    match (&versions, change.kind) {
        _ if matches!(
            change.cause,
            Some(ChangeCause::Reordered | ChangeCause::MovedFromOtherImport(_))
        ) =>
        {
            vec![versions.map(|section| Vec::from_iter(section.map(|section| hunks::first_line(section.parsed()))))]
        }
        ([Some(old), Some(new)], ChangeKind::Edited) => hunks::between([old.parsed(), new.parsed()]),
        _ => {
            let mut hunk = Hunk::default();
            hunk[change.snapshot_index] = hunks::all_lines((change.delivery.text.parsed(), change.section));
            vec![hunk]
        }
    }
}

/// Returns the first line of prose in the hunks, preferring new lines to old ones.
fn excerpt(hunks: &[Hunk]) -> String {
    let lines = [1, 0]
        .into_iter()
        .flat_map(|version| hunks.iter().flat_map(move |hunk| &hunk[version]));
    let mut lines = lines.map(|line| line.text.trim());
    let text = lines
        .clone()
        .find(|line| !line.starts_with(['#', '<', '`']) && line.contains(char::is_alphanumeric));
    let text = text.or(lines.next()).unwrap_or_default();
    ["- ", "* ", "+ "]
        .iter()
        .find_map(|bullet| text.strip_prefix(bullet))
        .unwrap_or(text)
        .to_owned()
}

/// Returns the file and line at which a change shows in the new snapshot.
fn location_after(revisions: &SnapshotComparison, change: &SectionChange, hunks: &[Hunk]) -> Option<(String, usize)> {
    let Some(new) = &change.versions()[1] else {
        let file = &change.delivery.text.file;
        return revisions.view(1).has(file).then(|| (file.to_string(), 1));
    };
    let first_new_line = hunks.iter().find_map(|[_, new]| new.first());
    let line = first_new_line.map_or_else(|| hunks::first_line(new.parsed()).number, |line| line.number);
    Some((new.text.file.to_string(), line))
}

/// Merges the changes that differ only in their tool, and sorts the result by kind and document.
fn merge_across_tools(changes: impl Iterator<Item = Change>) -> Vec<Change> {
    let (mut merged, mut indexes_by_key) = (Vec::<Change>::new(), FxHashMap::<_, Vec<usize>>::default());
    for change in changes {
        let first_lines = change
            .hunks
            .first()
            .map(|hunk| hunk.each_ref().map(|lines| Some(lines.first()?.number)));
        let candidate_indexes = indexes_by_key
            .entry((change.kind, change.document.clone(), first_lines))
            .or_default();
        let is_same = |index: &&usize| {
            let other = &merged[**index];
            (&other.files, &other.cause, &other.hunks) == (&change.files, &change.cause, &change.hunks)
                && !other.tools.contains(&change.tools[0])
        };
        match candidate_indexes.iter().find(is_same) {
            Some(&index) => {
                merged[index].tools.extend(change.tools);
                merged[index].is_for_active_tool |= change.is_for_active_tool;
            }
            None => {
                candidate_indexes.push(merged.len());
                merged.push(change);
            }
        }
    }
    merged.sort_by(|a, b| (a.kind, &a.document).cmp(&(b.kind, &b.document)));
    merged
}

//! Turns the unambiguous fixes into a plan that is verified to cause no regression.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::preview;
use super::text::with_sorted_edits;
use super::verify::{self, PlannedChange, Regression};
use crate::analysis::check;
use crate::analysis::index::hidden_text;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{Diagnostic, Edit, FileChange, NamedPath, RealPath};

/// The maximum number of times that one file is checked and fixed.
///
/// A fix may uncover another problem, so several rounds are needed. The limit stops two fixes that undo each other.
const MAX_ROUNDS: usize = 8;
/// The most fixes of one file that are tried separately, when together they cause a regression.
const MAX_FIXES_TRIED_ALONE: usize = 32;

/// The fixes that are safe to apply, and those that were withheld.
#[derive(Default)]
pub struct Repairs {
    /// Each file's change, and how many fixes it holds.
    pub changes: BTreeMap<RealPath, (FileChange, usize)>,
    /// The same changes under the other paths of hard-linked files. Writing a file updates all of its paths, so only a
    /// patch needs these.
    pub changes_to_hard_links: Vec<FileChange>,
    /// The regression that a withheld fix would have caused, by file.
    pub withheld: BTreeMap<RealPath, Regression>,
}

/// A change to one file that has yet to be verified.
struct ProposedChange {
    step: PlannedChange,
    /// The number of fixes in the change. It is 0 for fixes that keep undoing each other, which are verified but never
    /// applied.
    fixes: usize,
}

/// Returns the planned change that applies one diagnostic's fix.
pub fn planned_change_for(view: &View, diagnostic: &Diagnostic) -> Option<PlannedChange> {
    let (source, fix) = (view.text(&diagnostic.path)?, diagnostic.fix.as_ref()?);
    // A symbolic link is not moved, because its target is relative to the link's own location.
    if fix.moves_to.is_some() && !diagnostic.path.is_same_as(&source.real) {
        return None;
    }
    let after = with_sorted_edits(&source.text, &fix.edits);
    let change = FileChange::of(source.real.clone(), Some(source.text.clone()), Some(after));
    Some(PlannedChange {
        change,
        moves_to: fix
            .moves_to
            .as_ref()
            .map(|new_path| view.real_path(&NamedPath::new(new_path))),
        tools_meant_to_change: diagnostic.tools.clone(),
    })
}

/// Plans the safe fixes for the diagnostics that `is_wanted` accepts. A second run on the result finds nothing to do.
///
/// `extra_folders` are searched even if the walk skips them.
pub fn repair(view: &Rc<View>, extra_folders: &[&str], is_wanted: &dyn Fn(&Diagnostic) -> bool) -> Repairs {
    let inventory = Inventory::of_project_and_extra_folders(view, extra_folders.iter().copied());
    let has_fix = |diagnostics: &[Diagnostic]| diagnostics.iter().any(|diagnostic| diagnostic.fix.is_some());
    let fixable_surveys = inventory.folder_reports.iter().filter(|report| {
        report.documents.iter().any(|document| {
            has_fix(&document.diagnostics)
                || has_fix(&hidden_text::findings(view, document))
                || has_fix(&hidden_text::in_reference_files(view, document))
        }) || has_fix(&report.diagnostics)
    });
    let fixer = Fixer {
        folders: fixable_surveys.map(|report| report.folder.as_str()).collect(),
        is_wanted,
    };
    let mut repairs = Repairs::default();
    let mut current_view = view.clone();
    // Repeat until nothing is accepted, because a fix that causes a regression may become safe after another fix.
    loop {
        repairs.withheld.clear();
        let accepted = fixer.find_safe_proposals(&current_view, &mut repairs.withheld);
        if accepted.is_empty() {
            return repairs;
        }
        for ProposedChange { step, fixes } in accepted {
            let (change, total_fixes) = repairs
                .changes
                .entry(step.change.file.clone())
                .or_insert_with(|| (step.change.clone(), 0));
            *total_fixes += fixes;
            change.after = step.change.after;
        }
        let changes = || repairs.changes.values().map(|(change, _)| change);
        let mut hard_links = Vec::new();
        for change in changes() {
            let hard_link_paths = preview::other_hard_links(view, &inventory, &change.file).into_iter();
            hard_links.extend(hard_link_paths.map(|file| FileChange { file, ..change.clone() }));
        }
        current_view = preview::applied(view, changes().chain(&hard_links));
        repairs.changes_to_hard_links = hard_links;
    }
}

/// Finds the fixes that can be applied without a regression.
struct Fixer<'a> {
    /// The folders whose surveys have a diagnostic with a fix.
    folders: Vec<&'a str>,
    /// Returns whether the caller wants a diagnostic fixed.
    is_wanted: &'a dyn Fn(&Diagnostic) -> bool,
}

impl Fixer<'_> {
    /// Returns the diagnostics that the user is shown and that have an unambiguous fix, by file.
    fn fixable_diagnostics(&self, view: &View) -> BTreeMap<RealPath, Vec<Diagnostic>> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for diagnostic in check::diagnostics(
            view,
            &Inventory::of_folders_and_ancestors(view, self.folders.iter().copied()),
        ) {
            if diagnostic.fix.as_ref().is_some_and(|fix| fix.is_unambiguous) && (self.is_wanted)(&diagnostic) {
                by_file
                    .entry(view.real_path(&diagnostic.path))
                    .or_default()
                    .push(diagnostic);
            }
        }
        by_file
    }

    /// Returns proposals that cause no regression, and records the rejected ones in `withheld`.
    ///
    /// First tries all of each file's fixes together. If no file passes, tries one fix per file at a time.
    fn find_safe_proposals(
        &self,
        view: &Rc<View>,
        withheld: &mut BTreeMap<RealPath, Regression>,
    ) -> Vec<ProposedChange> {
        let mut fixable_diagnostics = self.fixable_diagnostics(view);
        // Hard links to one file share their content, so only the first of their paths is fixed.
        let mut seen_file_ids = BTreeSet::new();
        fixable_diagnostics.retain(|file, _| {
            view.hard_link_id(file)
                .is_none_or(|file_id| seen_file_ids.insert(file_id))
        });
        if fixable_diagnostics.is_empty() {
            return Vec::new();
        }
        let view_before = preview::for_every_tool(view);
        let mut accepted = without_regressions(
            &view_before,
            self.complete_proposals(view, fixable_diagnostics.clone()),
            withheld,
        );
        for fix_index in 0..MAX_FIXES_TRIED_ALONE {
            if !accepted.is_empty() {
                break;
            }
            let single_fix_steps = fixable_diagnostics
                .values()
                .filter_map(|fixable_diagnostics| planned_change_for(view, fixable_diagnostics.get(fix_index)?));
            let proposals = self.keep_proposals_that_progress(
                view,
                single_fix_steps.map(|step| ProposedChange { step, fixes: 1 }).collect(),
                &fixable_diagnostics,
            );
            accepted = without_regressions(&view_before, proposals, withheld);
        }
        accepted
    }

    /// Proposes, for each file, the result of fixing it until no unambiguous fix is left. If fixes are still left after
    /// the last round, they are taken to form a cycle, and only the first round is proposed.
    fn complete_proposals(
        &self,
        view: &Rc<View>,
        mut fixable_diagnostics: BTreeMap<RealPath, Vec<Diagnostic>>,
    ) -> Vec<ProposedChange> {
        let original_diagnostics = fixable_diagnostics.clone();
        let mut proposals = BTreeMap::<RealPath, ProposedChange>::new();
        let mut current_view = view.clone();
        for _ in 0..MAX_ROUNDS {
            for (file, fixable_diagnostics) in &fixable_diagnostics {
                let Some(next_round) = propose_one_round(&current_view, fixable_diagnostics) else {
                    continue;
                };
                match proposals.get_mut(file) {
                    Some(proposal) => proposal.extend(next_round),
                    None => {
                        proposals.insert(file.clone(), next_round);
                    }
                }
            }
            current_view = preview::applied(view, proposals.values().map(|proposal| &proposal.step.change));
            fixable_diagnostics = self.fixable_diagnostics(&current_view);
            fixable_diagnostics.retain(|file, _| original_diagnostics.contains_key(file));
            if fixable_diagnostics.is_empty() {
                break;
            }
        }
        proposals.retain(|file, _| !fixable_diagnostics.contains_key(file));
        let cyclic_proposals = fixable_diagnostics
            .keys()
            .filter_map(|file| propose_one_round(view, original_diagnostics.get(file)?));
        let mut proposals: Vec<_> = proposals.into_values().collect();
        // Fixes in a cycle are never applied. They are proposed only so that any regression they cause is reported.
        proposals.extend(cyclic_proposals.map(|proposal| ProposedChange { fixes: 0, ..proposal }));
        proposals
    }

    /// Keeps the proposals that leave their file with fewer problems to fix, so that fixing terminates.
    fn keep_proposals_that_progress(
        &self,
        view: &Rc<View>,
        mut proposals: Vec<ProposedChange>,
        fixable_diagnostics: &BTreeMap<RealPath, Vec<Diagnostic>>,
    ) -> Vec<ProposedChange> {
        proposals.retain(|proposal| fixable_diagnostics[&proposal.step.change.file].len() > 1);
        if !proposals.is_empty() {
            let remaining = self.fixable_diagnostics(&preview::applied(
                view,
                proposals.iter().map(|proposal| &proposal.step.change),
            ));
            let count_for_file =
                |by_file: &BTreeMap<RealPath, Vec<Diagnostic>>, file| by_file.get::<RealPath>(file).map_or(0, Vec::len);
            let improved_files: BTreeSet<RealPath> = fixable_diagnostics
                .keys()
                .filter(|file| count_for_file(&remaining, file) < count_for_file(fixable_diagnostics, file))
                .cloned()
                .collect();
            proposals.retain(|proposal| improved_files.contains(&proposal.step.change.file));
        }
        proposals
    }
}

impl ProposedChange {
    /// Adds a later round of fixes on the same file.
    fn extend(&mut self, next: Self) {
        self.fixes += next.fixes;
        self.step.change.after = next.step.change.after;
        self.step.tools_meant_to_change.extend(next.step.tools_meant_to_change);
    }
}

/// Proposes as many of one file's fixes as can be applied together, skipping those that overlap or touch an earlier
/// one.
fn propose_one_round(view: &View, fixable_diagnostics: &[Diagnostic]) -> Option<ProposedChange> {
    let mut proposal = ProposedChange {
        step: planned_change_for(view, fixable_diagnostics.first()?)?,
        fixes: 0,
    };
    let mut fixes: Vec<_> = fixable_diagnostics
        .iter()
        .filter_map(|diagnostic| Some((&diagnostic.fix.as_ref()?.edits, diagnostic)))
        .collect();
    fixes.sort_by_key(|(edits, _)| edits.first().map(|edit| edit.span.start));
    let mut chosen_edits: Vec<Edit> = Vec::new();
    for (edits, diagnostic) in fixes {
        if chosen_edits
            .last()
            .zip(edits.first())
            .is_none_or(|(last, next)| last.span.end < next.span.start)
        {
            chosen_edits.extend_from_slice(edits);
            proposal.fixes += 1;
            proposal.step.tools_meant_to_change.extend(&diagnostic.tools);
        }
    }
    proposal.step.change.after = with_sorted_edits(proposal.step.change.before.as_ref()?, &chosen_edits);
    Some(proposal)
}

/// Returns proposals that cause no regression, and records the rejected ones in `withheld`.
///
/// All proposals are verified at once, and each one whose file has a regression is dropped. If the regressions are only
/// in other files, the proposals are halved repeatedly to find the cause.
fn without_regressions(
    before: &Rc<View>,
    mut proposals: Vec<ProposedChange>,
    withheld: &mut BTreeMap<RealPath, Regression>,
) -> Vec<ProposedChange> {
    while !proposals.is_empty() {
        // The verification may list all of the project's folders.
        let may_walk = true;
        let regressions =
            verify::verify_steps(before, proposals.iter().map(|proposal| proposal.step.clone()), may_walk);
        let proposal_count = proposals.len();
        let mut first_by_document = BTreeMap::new();
        for regression in &regressions {
            first_by_document.entry(&regression.document).or_insert(regression);
        }
        let mut remaining = Vec::new();
        for proposal in proposals {
            let file = &proposal.step.change.file;
            match first_by_document
                .get(file)
                .copied()
                .or(regressions.first().filter(|_| proposal_count == 1))
            {
                Some(regression) => {
                    withheld.entry(file.clone()).or_insert_with(|| regression.clone());
                }
                None if proposal.fixes > 0 => remaining.push(proposal),
                None => {}
            }
        }
        if remaining.len() == proposal_count && regressions.is_empty() {
            return remaining;
        }
        if remaining.len() == proposal_count {
            // If the first half yields a fix, the caller's next round proposes the second half again.
            let second_half = remaining.split_off(proposal_count / 2);
            let accepted = without_regressions(before, remaining, withheld);
            return if accepted.is_empty() {
                without_regressions(before, second_half, withheld)
            } else {
                accepted
            };
        }
        proposals = remaining;
    }
    proposals
}

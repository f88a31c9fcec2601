//! Turns the unambiguous fixes into a plan that is verified to cause no regression.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::preview;
use super::text::edited;
use super::verify::{self, Regression, Step};
use crate::analysis::check;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{Diagnostic, Edit, FileChange, NamedPath, RealPath};

/// The most rounds of fixes on one file.
///
/// A fix may uncover another at the same position, but two tools' fixes must not undo each other forever.
const MOST_ROUNDS: usize = 8;
/// The most fixes of one file that are tried separately, when together they cause a regression.
const MOST_TRIED_ALONE: usize = 32;

/// The fixes that are safe to apply, and those that were withheld.
#[derive(Default)]
pub struct Repairs {
    /// Each file's change, and how many fixes it holds.
    pub changes: BTreeMap<RealPath, (FileChange, usize)>,
    /// The changes repeated under the other names of hard-linked files. A write needs none of them, but a patch does.
    pub hard_links: Vec<FileChange>,
    /// The regression that a withheld fix would have caused, by file.
    pub withheld: BTreeMap<RealPath, Regression>,
}

/// A change to one file that has yet to be verified.
struct Proposal {
    step: Step,
    /// The number of fixes in the step. It is 0 for fixes that form a cycle, which are verified but never applied.
    fixes: usize,
}

/// Returns the step that applies one diagnostic's fix.
pub fn step_for(view: &View, diagnostic: &Diagnostic) -> Option<Step> {
    let (source, fix) = (view.text(&diagnostic.path)?, diagnostic.fix.as_ref()?);
    // A symbolic link's target is relative to the link's own location.
    if fix.moves_to.is_some() && !diagnostic.path.is(&source.real) {
        return None;
    }
    let change = FileChange {
        file: source.real.clone(),
        before: Some(source.text.clone()),
        after: edited(&source.text, &fix.edits),
        removes: false,
    };
    Some(Step {
        change,
        moves_to: fix
            .moves_to
            .as_ref()
            .map(|new_path| view.real_path(&NamedPath::new(new_path))),
        meant_for: diagnostic.tools.clone(),
    })
}

/// Plans the safe fixes for the diagnostics that `is_wanted` accepts. A second run on the result finds nothing to do.
///
/// `also` names folders to look at even if the directory walk skips them.
pub fn repair(view: &Rc<View>, also: &[&str], is_wanted: &dyn Fn(&Diagnostic) -> bool) -> Repairs {
    let inventory = Inventory::take(view, also.iter().copied());
    let has_fix = |diagnostics: &[Diagnostic]| diagnostics.iter().any(|found| found.fix.is_some());
    let fixable = inventory.reports.iter().filter(|report| {
        report.documents.iter().any(|document| has_fix(&document.diagnostics)) || has_fix(&report.diagnostics)
    });
    let fixer = Fixer {
        folders: fixable.map(|report| report.folder.as_str()).collect(),
        is_wanted,
    };
    let mut repairs = Repairs::default();
    let mut current = view.clone();
    // A fix that causes a regression may become safe after another fix.
    loop {
        repairs.withheld.clear();
        let accepted = fixer.find_safe_proposals(&current, &mut repairs.withheld);
        if accepted.is_empty() {
            return repairs;
        }
        for Proposal { step, fixes } in accepted {
            let (change, total) = repairs
                .changes
                .entry(step.change.file.clone())
                .or_insert_with(|| (step.change.clone(), 0));
            *total += fixes;
            change.after = step.change.after;
        }
        let changes = || repairs.changes.values().map(|(change, _)| change);
        let mut hard_links = Vec::new();
        for change in changes() {
            let names = preview::other_names(view, &inventory, &change.file).into_iter();
            hard_links.extend(names.map(|file| FileChange { file, ..change.clone() }));
        }
        current = preview::applied(view, changes().chain(&hard_links));
        repairs.hard_links = hard_links;
    }
}

struct Fixer<'a> {
    /// The folders whose surveys have a diagnostic with a fix.
    folders: Vec<&'a str>,
    is_wanted: &'a dyn Fn(&Diagnostic) -> bool,
}

impl Fixer<'_> {
    /// Returns the diagnostics that the user is shown and that have an unambiguous fix, by file.
    fn fixable_diagnostics(&self, view: &View) -> BTreeMap<RealPath, Vec<Diagnostic>> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for diagnostic in check::diagnostics(view, &Inventory::along(view, self.folders.iter().copied())) {
            if diagnostic.fix.as_ref().is_some_and(|fix| fix.certain) && (self.is_wanted)(&diagnostic) {
                by_file
                    .entry(view.real_path(&diagnostic.path))
                    .or_default()
                    .push(diagnostic);
            }
        }
        by_file
    }

    /// Proposes all of each file's fixes if that causes no regression, and otherwise single fixes.
    fn find_safe_proposals(&self, view: &Rc<View>, withheld: &mut BTreeMap<RealPath, Regression>) -> Vec<Proposal> {
        let mut fixable_diagnostics = self.fixable_diagnostics(view);
        // Hard links are one file, which is fixed under the first of its names.
        let mut seen = BTreeSet::new();
        fixable_diagnostics.retain(|file, _| view.shared_file(file).is_none_or(|shared| seen.insert(shared)));
        if fixable_diagnostics.is_empty() {
            return Vec::new();
        }
        let before = preview::for_every_tool(view);
        let mut accepted = without_regressions(
            &before,
            self.complete_proposals(view, fixable_diagnostics.clone()),
            withheld,
        );
        for number in 0..MOST_TRIED_ALONE {
            if !accepted.is_empty() {
                break;
            }
            let single = fixable_diagnostics
                .values()
                .filter_map(|fixable_diagnostics| step_for(view, fixable_diagnostics.get(number)?));
            let proposals = self.making_progress(
                view,
                single.map(|step| Proposal { step, fixes: 1 }).collect(),
                &fixable_diagnostics,
            );
            accepted = without_regressions(&before, proposals, withheld);
        }
        accepted
    }

    /// Proposes, for each file, the result of fixing it until no unambiguous fix is left. If the fixes form a cycle,
    /// proposes only the first round.
    fn complete_proposals(
        &self,
        view: &Rc<View>,
        mut fixable_diagnostics: BTreeMap<RealPath, Vec<Diagnostic>>,
    ) -> Vec<Proposal> {
        let original = fixable_diagnostics.clone();
        let mut proposals = BTreeMap::<RealPath, Proposal>::new();
        let mut current = view.clone();
        for _ in 0..MOST_ROUNDS {
            for (file, fixable_diagnostics) in &fixable_diagnostics {
                let Some(next) = one_round(&current, fixable_diagnostics) else {
                    continue;
                };
                match proposals.get_mut(file) {
                    Some(proposal) => proposal.extend(next),
                    None => {
                        proposals.insert(file.clone(), next);
                    }
                }
            }
            current = preview::applied(view, proposals.values().map(|proposal| &proposal.step.change));
            fixable_diagnostics = self.fixable_diagnostics(&current);
            fixable_diagnostics.retain(|file, _| original.contains_key(file));
            if fixable_diagnostics.is_empty() {
                break;
            }
        }
        proposals.retain(|file, _| !fixable_diagnostics.contains_key(file));
        let cyclic = fixable_diagnostics
            .keys()
            .filter_map(|file| one_round(view, original.get(file)?));
        let mut proposals: Vec<_> = proposals.into_values().collect();
        // Fixes in a cycle either cause a regression, which is worth reporting, or make no progress.
        proposals.extend(cyclic.map(|proposal| Proposal { fixes: 0, ..proposal }));
        proposals
    }

    /// Keeps the proposals that leave their file with fewer problems to fix, so that fixing terminates.
    fn making_progress(
        &self,
        view: &Rc<View>,
        mut proposals: Vec<Proposal>,
        fixable_diagnostics: &BTreeMap<RealPath, Vec<Diagnostic>>,
    ) -> Vec<Proposal> {
        proposals.retain(|proposal| fixable_diagnostics[&proposal.step.change.file].len() > 1);
        if !proposals.is_empty() {
            let remaining = self.fixable_diagnostics(&preview::applied(
                view,
                proposals.iter().map(|proposal| &proposal.step.change),
            ));
            let count = |all: &BTreeMap<RealPath, Vec<Diagnostic>>, file| all.get::<RealPath>(file).map_or(0, Vec::len);
            let files: BTreeSet<RealPath> = fixable_diagnostics
                .keys()
                .filter(|file| count(&remaining, file) < count(fixable_diagnostics, file))
                .cloned()
                .collect();
            proposals.retain(|proposal| files.contains(&proposal.step.change.file));
        }
        proposals
    }
}

impl Proposal {
    fn extend(&mut self, next: Self) {
        self.fixes += next.fixes;
        self.step.change.after = next.step.change.after;
        self.step.meant_for.extend(next.step.meant_for);
    }
}

/// Applies those of one file's fixes that do not touch one another.
fn one_round(view: &View, fixable_diagnostics: &[Diagnostic]) -> Option<Proposal> {
    let mut proposal = Proposal {
        step: step_for(view, fixable_diagnostics.first()?)?,
        fixes: 0,
    };
    let mut fixes: Vec<_> = fixable_diagnostics
        .iter()
        .filter_map(|diagnostic| Some((&diagnostic.fix.as_ref()?.edits, diagnostic)))
        .collect();
    fixes.sort_by_key(|(edits, _)| edits.first().map(|edit| edit.span.start));
    let mut taken: Vec<Edit> = Vec::new();
    for (edits, diagnostic) in fixes {
        if taken
            .last()
            .zip(edits.first())
            .is_none_or(|(last, next)| last.span.end < next.span.start)
        {
            taken.extend_from_slice(edits);
            proposal.fixes += 1;
            proposal.step.meant_for.extend(&diagnostic.tools);
        }
    }
    proposal.step.change.after = edited(proposal.step.change.before.as_ref()?, &taken);
    Some(proposal)
}

/// Returns proposals that cause no regression, and records the rejected ones in `withheld`.
///
/// All are tried at once, and those that a regression names are dropped. Only a regression in another document needs a
/// search for its cause.
fn without_regressions(
    before: &Rc<View>,
    mut proposals: Vec<Proposal>,
    withheld: &mut BTreeMap<RealPath, Regression>,
) -> Vec<Proposal> {
    while !proposals.is_empty() {
        let regressions = verify::verify_steps(before, proposals.iter().map(|proposal| proposal.step.clone()), true);
        let count = proposals.len();
        let mut first_by_document = BTreeMap::new();
        for regression in &regressions {
            first_by_document.entry(&regression.document).or_insert(regression);
        }
        let mut rest = Vec::new();
        for proposal in proposals {
            let file = &proposal.step.change.file;
            match first_by_document
                .get(file)
                .copied()
                .or(regressions.first().filter(|_| count == 1))
            {
                Some(regression) => {
                    withheld.entry(file.clone()).or_insert_with(|| regression.clone());
                }
                None if proposal.fixes > 0 => rest.push(proposal),
                None => {}
            }
        }
        if rest.len() == count && regressions.is_empty() {
            return rest;
        }
        if rest.len() == count {
            // If the first half yields a fix, the caller's next round proposes the second half again.
            let second_half = rest.split_off(count / 2);
            let accepted = without_regressions(before, rest, withheld);
            return if accepted.is_empty() {
                without_regressions(before, second_half, withheld)
            } else {
                accepted
            };
        }
        proposals = rest;
    }
    proposals
}

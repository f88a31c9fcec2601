//! Checks a plan that fixes documents or sets a tool up. The checks count all findings, without the user's filters.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Regression, RegressionKind};
use crate::analysis::check::stale;
use crate::analysis::compare::diff::{self, Revisions, SectionChange};
use crate::analysis::edit::preview;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::pattern_matches::{self, LonePattern};
use crate::analysis::resolve::file_classes::Detection;
use crate::db::{Overlay, View};
use crate::model::{Code, Diagnostic, Document, FileChange, Kind, RealPath, Severity, Tool};
use crate::syntax::{front_matter, path};

/// One file's part in a plan.
#[derive(Clone)]
pub struct Step {
    pub change: FileChange,
    /// The file's new path, if it moves. Only an editor makes such a move.
    pub moves_to: Option<RealPath>,
    /// The tools whose reading of the file the step is meant to change.
    pub meant_for: Vec<&'static Tool>,
}

/// The steps of a plan, with the project before and after them.
pub struct Steps {
    /// The steps by file. A hard link to a changed file has a step too.
    pub(super) steps: BTreeMap<RealPath, Step>,
    pub(super) views: [Rc<View>; 2],
    /// The inventory of each view, limited to the folders whose surveys hold a changed file.
    inventories: [Inventory; 2],
    /// Whether the checks may list all of the project's folders.
    may_walk: bool,
    /// The tools that some step is meant for.
    meant_for: BTreeSet<&'static str>,
    /// The files in which only the front matter changes.
    with_same_body: OnceCell<FxHashSet<RealPath>>,
}

impl Steps {
    pub fn new(before: &Rc<View>, given: impl IntoIterator<Item = Step>, may_walk: bool) -> Self {
        let mut steps: BTreeMap<RealPath, Step> =
            given.into_iter().map(|step| (step.change.file.clone(), step)).collect();
        let parents = steps.keys().map(|file| path::parent(file));
        let mut inventory = match may_walk {
            true => Inventory::take(before, parents),
            false => Inventory::along(before, parents),
        };
        for mut step in steps.clone().into_values() {
            step.moves_to = None;
            for file in preview::other_names(before, &inventory, &step.change.file) {
                step.change.file = file.clone();
                steps.entry(file).or_insert_with(|| step.clone());
            }
        }
        let new_files: Vec<&RealPath> = steps
            .keys()
            .filter(|file| steps[*file].change.before.is_none())
            .collect();
        inventory.reports.retain(|report| {
            report
                .documents
                .iter()
                .any(|document| steps.contains_key(&document.real))
                || new_files.iter().any(|file| path::contains(&report.folder, file))
        });
        let mut edits = Overlay::over(before);
        for Step { change, moves_to, .. } in steps.values() {
            edits.remove(&change.file);
            edits.write(moves_to.as_ref().unwrap_or(&change.file), &change.after);
        }
        let views = [before.clone(), Rc::new(View::fixed(edits, before.tools.clone()))];
        let folders = || inventory.reports.iter().map(|report| report.folder.as_str());
        Self {
            inventories: views.each_ref().map(|view| Inventory::along(view, folders())),
            meant_for: steps
                .values()
                .flat_map(|step| &step.meant_for)
                .map(|tool| tool.id)
                .collect(),
            steps,
            views,
            may_walk,
            with_same_body: OnceCell::new(),
        }
    }

    pub(super) fn allows(&self, revisions: &Revisions, change: &SectionChange, group: usize) -> bool {
        let (agent, document) = (&revisions.agents[change.agent], change.delivery.document());
        let (tool, step) = (agent.loader.tool(), self.steps.get(&document.real));
        // A tool may be in use without being detected, so its reading of a changed rule is still checked.
        if revisions.detection(agent, group) != Detection::Active && (step.is_none() || document.kind != Kind::Rule) {
            return true;
        }
        match (step, change.kind) {
            // Fixing one document may let a tool load others again.
            (None, _) => {
                let is_moved = || {
                    self.steps
                        .values()
                        .any(|step| step.moves_to.as_ref() == Some(&document.real))
                };
                change.version == 1 && (self.meant_for.contains(tool.id) || is_moved())
            }
            (Some(step), _) if step.moves_to.is_some() => change.version == 1,
            // A new rule may be read by another tool too, through a linked folder.
            (Some(step), _) if step.change.before.is_none() => {
                document.kind != Kind::Rule || step.meant_for.contains(&tool)
            }
            (Some(_), diff::Kind::Lost | diff::Kind::Gained) => true,
            (Some(_), _) => self.with_same_body().contains(&document.real),
        }
    }

    /// Returns the files whose body the steps leave unchanged.
    ///
    /// A fix may change front matter that some tool reads as text, an import, or a `whichrules-ignore` comment, so none
    /// of those counts as body.
    fn with_same_body(&self) -> &FxHashSet<RealPath> {
        fn body(text: &str) -> impl Iterator<Item = &str> {
            let lines = text[front_matter::intended_end(text)..].lines().map(str::trim);
            lines.filter(|line| !line.is_empty() && !line.starts_with('@') && !line.contains("whichrules-ignore"))
        }
        let has_same_body = |change: &&FileChange| {
            let before = change.before.as_deref().unwrap_or_default();
            // Text that was above misplaced front matter ends up below it.
            let is_from_above = |line: &&str| before[..front_matter::intended_end(before)].contains(line);
            body(before)
                .skip_while(is_from_above)
                .eq(body(&change.after).skip_while(is_from_above))
        };
        self.with_same_body.get_or_init(|| {
            let changes = self.steps.values().map(|step| &step.change);
            changes
                .filter(has_same_body)
                .map(|change| change.file.clone())
                .collect()
        })
    }

    /// Finds the regressions that show in the documents themselves, even if no existing file is affected.
    pub(super) fn changed_readings(&self) -> Vec<Regression> {
        let later: BTreeMap<_, _> = self
            .changed_documents(1)
            .map(|new| ((new.tool.id, &new.path, new.kind), new))
            .collect();
        let is_walked = |folder: &str| self.may_walk && self.views[0].tree().has(folder);
        let mut found = Vec::new();
        for old in self
            .changed_documents(0)
            .filter(|old| old.loads() && self.steps[&old.real].moves_to.is_none())
        {
            let new = later.get(&(old.tool.id, &old.path, old.kind)).filter(|new| new.loads());
            let kind = match (old.scope.patterns(), new.map(|new| new.scope.patterns())) {
                (_, None) => RegressionKind::StopsLoading(old.tool),
                (Some(_), Some(None)) if !self.is_meant_for(&old.real, old.tool) => {
                    RegressionKind::LosesScope(old.tool)
                }
                (None, Some(Some(_))) if !is_walked(old.scope.folder()) => RegressionKind::Unproven(old.tool),
                _ => continue,
            };
            found.push(Regression::of_fix(&old.real, kind));
        }
        found
    }

    /// Finds the rules that would govern no file, or only the rule file itself. Any other narrowing is allowed.
    pub(super) fn rules_without_files(&self, revisions: &Revisions) -> Vec<Regression> {
        let (partition, mut found) = (&revisions.comparison.partition, Vec::new());
        for agent in revisions.agents.iter().filter(|agent| agent.starts_at_root) {
            // For each changed document, the files that it governs before and after, and one of those after.
            let mut governed = BTreeMap::<&RealPath, ([usize; 2], &str)>::new();
            for (number, group) in partition.groups.iter().enumerate() {
                let (Some(old), Some(new)) = agent.sides.map(|side| partition.class(side, number)).into() else {
                    continue;
                };
                let detection = revisions.detection(agent, number);
                for (version, class) in [old, new].into_iter().enumerate() {
                    let documents = class.chain.documents.iter().map(|entry| &entry.document);
                    let is_counted = |document: &&Rc<Document>| {
                        self.steps
                            .get(&document.real)
                            .is_some_and(|step| step.moves_to.is_none())
                            && (detection == Detection::Active
                                || detection == Detection::Implied && document.kind == Kind::Rule)
                    };
                    for file in BTreeSet::from_iter(documents.filter(is_counted).map(|document| &document.real)) {
                        let (files, example) = governed.entry(file).or_default();
                        files[version] += group.files.count;
                        *example = if version == 1 { &group.example[1] } else { example };
                    }
                }
            }
            let tool = agent.loader.tool();
            for (file, ([before, after], example)) in governed {
                if after == 0 || after == 1 && before > 1 && example == file.as_str() {
                    let kind = RegressionKind::GovernsNothing {
                        tool,
                        files: before,
                        is_meant_for_it: self.is_meant_for(file, tool),
                    };
                    found.push(Regression::of_fix(file, kind));
                }
            }
        }
        found
    }

    pub(super) fn new_findings(&self) -> Vec<Regression> {
        // A newly set up tool may well report problems in existing files.
        if self
            .steps
            .values()
            .any(|step| step.change.before.is_none() || step.moves_to.is_some())
        {
            return Vec::new();
        }
        let dead = self.dead_patterns();
        // An edit moves findings, so those of one kind are compared only by count.
        let kind_of = |found: &Diagnostic| {
            (
                found.path.clone(),
                found.code,
                found.severity,
                found.tools.first().map(|tool| tool.id),
            )
        };
        let mut earlier = BTreeMap::<_, usize>::new();
        for found in self.findings(0, &dead) {
            *earlier.entry(kind_of(&found)).or_default() += 1;
        }
        let mut regressions = Vec::new();
        for found in self.findings(1, &dead) {
            match earlier.get_mut(&kind_of(&found)).filter(|unmatched| **unmatched > 0) {
                Some(unmatched) => *unmatched -= 1,
                // An unused pattern was already there before the fix made it readable.
                None if (found.code, found.severity) == (Code::DeadGlob, Severity::Hint) => {}
                None => {
                    let file = self.views[1].real_path(&found.path);
                    regressions.push(Regression::of_fix(&file, RegressionKind::NewFinding(Box::new(found))));
                }
            }
        }
        regressions
    }

    /// Returns the patterns of the changed documents, before and after, that match no file.
    fn dead_patterns(&self) -> FxHashSet<LonePattern> {
        if !self.may_walk {
            return FxHashSet::default();
        }
        let documents = self.changed_documents(0).chain(self.changed_documents(1));
        let patterns = documents.flat_map(|document| stale::globs::checked_patterns(document));
        let distinct: FxHashSet<LonePattern> = patterns.map(|(_, lone_pattern)| lone_pattern).collect();
        let distinct = Vec::from_iter(distinct);
        let first = pattern_matches::first_matches(&self.views[0], &distinct);
        let dead = distinct.into_iter().zip(first).filter(|(_, file)| file.is_none());
        dead.map(|(pattern, _)| pattern).collect()
    }

    /// Returns the findings of one view, except for stale references in the text.
    ///
    /// No fix creates a stale reference, though it may let a tool read far enough to meet one.
    fn findings(&self, version: usize, dead: &FxHashSet<LonePattern>) -> Vec<Diagnostic> {
        let inventory = &self.inventories[version];
        let mut found = inventory.cross_check(&self.views[version]);
        found.extend(inventory.reports.iter().flat_map(|report| &report.diagnostics).cloned());
        found.extend(
            inventory
                .documents()
                .flat_map(|document| &document.diagnostics)
                .cloned(),
        );
        for document in self.changed_documents(version) {
            let patterns = stale::globs::checked_patterns(document)
                .into_iter()
                .filter(|(_, lone)| dead.contains(lone));
            found.extend(patterns.filter_map(|(pattern, _)| stale::globs::report(&self.views[0], document, pattern)));
        }
        found
    }

    /// Returns the documents that a step changes. `version` is 0 for before the steps, and 1 for after them.
    fn changed_documents(&self, version: usize) -> impl Iterator<Item = &Rc<Document>> {
        self.inventories[version]
            .documents()
            .filter(|document| self.steps.contains_key(&document.real))
    }

    fn is_meant_for(&self, file: &RealPath, tool: &Tool) -> bool {
        self.steps.get(file).is_some_and(|step| step.meant_for.contains(&tool))
    }
}

//! Checks a plan that fixes documents or creates a tool's first files.
//!
//! The checks consider all findings, even those that the user has silenced.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Regression, RegressionKind};
use crate::analysis::check::stale;
use crate::analysis::compare::diff::{self, SectionChange, SnapshotComparison};
use crate::analysis::edit::preview;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::pattern_matches::{self, LonePattern};
use crate::analysis::resolve::file_classes::Detection;
use crate::db::{Overlay, View};
use crate::model::{Code, Diagnostic, Document, FileChange, Kind, RealPath, Severity, Tool};
use crate::syntax::{front_matter, hidden_text, path, yaml};

/// The change that a plan makes to one file.
#[derive(Clone)]
pub struct PlannedChange {
    pub change: FileChange,
    /// The file's new path, if it moves. Only a code action in an editor moves a file.
    pub moves_to: Option<RealPath>,
    /// The tools whose reading of the file the step is meant to change.
    pub tools_meant_to_change: Vec<&'static Tool>,
}

/// The steps of a plan, with the project before and after them.
pub struct PlannedChanges {
    /// The steps by file. A hard link to a changed file has a step too.
    pub(super) steps: BTreeMap<RealPath, PlannedChange>,
    /// The project before and after the steps. A `version` in this file is an index into this pair.
    pub(super) views: [Rc<View>; 2],
    /// The inventory of each view, limited to the folders whose surveys hold a changed file.
    inventories: [Inventory; 2],
    /// Whether the checks may list all of the project's folders.
    may_walk: bool,
    /// The ids of the tools in any step's `tools_meant_to_change`.
    meant_for: BTreeSet<&'static str>,
    /// The files in which only the front matter changes.
    files_with_same_body: OnceCell<FxHashSet<RealPath>>,
}

impl PlannedChanges {
    pub fn new(before: &Rc<View>, planned_steps: impl IntoIterator<Item = PlannedChange>, may_walk: bool) -> Self {
        let mut steps: BTreeMap<RealPath, PlannedChange> = planned_steps
            .into_iter()
            .map(|step| (step.change.file.clone(), step))
            .collect();
        let parent_folders = steps.keys().map(|file| path::parent(file));
        let mut inventory = match may_walk {
            true => Inventory::of_project_and_extra_folders(before, parent_folders),
            false => Inventory::of_folders_and_ancestors(before, parent_folders),
        };
        // Repeat each step for the hard links to its file.
        for mut step in steps.clone().into_values() {
            step.moves_to = None;
            for file in preview::other_hard_links(before, &inventory, &step.change.file) {
                step.change.file = file.clone();
                steps.entry(file).or_insert_with(|| step.clone());
            }
        }
        let new_files: Vec<&RealPath> = steps
            .keys()
            .filter(|file| steps[*file].change.before.is_none())
            .collect();
        inventory.folder_reports.retain(|report| {
            report
                .documents
                .iter()
                .any(|document| steps.contains_key(&document.real))
                || new_files.iter().any(|file| path::contains(&report.folder, file))
        });
        let mut overlay = Overlay::over(before);
        for PlannedChange { change, moves_to, .. } in steps.values() {
            overlay.remove(&change.file);
            overlay.write(moves_to.as_ref().unwrap_or(&change.file), &change.after);
        }
        let views = [
            before.clone(),
            Rc::new(View::of_unchanging_files(overlay, before.tools.clone())),
        ];
        let folders = || inventory.folder_reports.iter().map(|report| report.folder.as_str());
        Self {
            inventories: views
                .each_ref()
                .map(|view| Inventory::of_folders_and_ancestors(view, folders())),
            meant_for: steps
                .values()
                .flat_map(|step| &step.tools_meant_to_change)
                .map(|tool| tool.id)
                .collect(),
            steps,
            views,
            may_walk,
            files_with_same_body: OnceCell::new(),
        }
    }

    /// Whether the steps are meant to make `change` for the files of `group`, which is the index of a set of files that
    /// have the same chains.
    pub(super) fn allows(&self, revisions: &SnapshotComparison, change: &SectionChange, group: usize) -> bool {
        let (agent, document) = (&revisions.agents[change.agent], change.delivery.document());
        let (tool, step) = (agent.loader.tool(), self.steps.get(&document.real));
        // Changes are allowed for a tool that is not detected, except in an edited rule: the tool may be in use anyway.
        if revisions.detection(agent, group) != Detection::Active && (step.is_none() || document.kind != Kind::Rule) {
            return true;
        }
        // A `snapshot_index` of 1 means that the changed section is in the project after the plan.
        match (step, change.kind) {
            // The document is not edited. It may start to load, because fixing one document can let a tool load others
            // again.
            (None, _) => {
                let is_moved = || {
                    self.steps
                        .values()
                        .any(|step| step.moves_to.as_ref() == Some(&document.real))
                };
                change.snapshot_index == 1 && (self.meant_for.contains(tool.id) || is_moved())
            }
            (Some(step), _) if step.moves_to.is_some() => change.snapshot_index == 1,
            // Another tool may read a new rule too, through a linked folder. Only the intended tools may load the rule.
            (Some(step), _) if step.change.before.is_none() => {
                document.kind != Kind::Rule || step.tools_meant_to_change.contains(&tool)
            }
            (Some(_), diff::ChangeKind::Lost | diff::ChangeKind::Gained) => true,
            (Some(_), _) => self.files_with_same_body().contains(&document.real),
        }
    }

    /// Returns the files whose body the steps leave unchanged.
    ///
    /// The body excludes what a fix is allowed to change: front matter (even if some tool reads it as text), import
    /// lines, `whichrules-ignore` comments and hidden text.
    fn files_with_same_body(&self) -> &FxHashSet<RealPath> {
        fn body(text: &str) -> impl Iterator<Item = &str> {
            let lines = text[front_matter::intended_end(text)..].lines().map(str::trim);
            lines.filter(|line| !line.is_empty() && !line.starts_with('@') && !line.contains("whichrules-ignore"))
        }
        let has_same_body = |change: &&FileChange| {
            let before = &*hidden_text::removed(change.before.as_deref().unwrap_or_default());
            // A fix moves misplaced front matter to the top, which makes the lines above it the start of the body.
            // Those lines are skipped.
            let was_above_body = |line: &&str| before[..front_matter::intended_end(before)].contains(line);
            body(before)
                .skip_while(was_above_body)
                .eq(body(&hidden_text::removed(&change.after)).skip_while(was_above_body))
        };
        self.files_with_same_body.get_or_init(|| {
            let changes = self.steps.values().map(|step| &step.change);
            changes
                .filter(has_same_body)
                .map(|change| change.file.clone())
                .collect()
        })
    }

    /// Finds the documents that a tool would stop loading, or whose patterns would appear or disappear.
    ///
    /// This compares the documents themselves, so it also finds regressions that affect no existing file.
    pub(super) fn loading_regressions(&self) -> Vec<Regression> {
        let documents_after: BTreeMap<_, _> = self
            .changed_documents(1)
            .map(|new_document| {
                (
                    (new_document.tool.id, &new_document.path, new_document.kind),
                    new_document,
                )
            })
            .collect();
        let is_walked = |folder: &str| self.may_walk && self.views[0].walked_folders().has(folder);
        let mut regressions = Vec::new();
        for old_document in self
            .changed_documents(0)
            .filter(|old_document| old_document.loads() && self.steps[&old_document.real].moves_to.is_none())
        {
            let new_document = documents_after
                .get(&(old_document.tool.id, &old_document.path, old_document.kind))
                .filter(|new_document| new_document.loads());
            let kind = match (
                old_document.scope.patterns(),
                new_document.map(|new_document| new_document.scope.patterns()),
            ) {
                (_, None) => RegressionKind::StopsLoading(old_document.tool),
                (Some(_), Some(None)) if !self.is_meant_for(&old_document.real, old_document.tool) => {
                    RegressionKind::LosesScope(old_document.tool)
                }
                (None, Some(Some(_))) if !is_walked(old_document.scope.folder()) => {
                    RegressionKind::PatternsUnverifiable(old_document.tool)
                }
                _ if !old_document.belongs_to_another_tool
                    && !self.is_meant_for(&old_document.real, old_document.tool)
                    && has_valid_yaml(old_document.text())
                    && !has_valid_yaml(&self.steps[&old_document.real].change.after) =>
                {
                    RegressionKind::BreaksYaml(old_document.tool)
                }
                _ => continue,
            };
            regressions.push(Regression::of_fix(&old_document.real, kind));
        }
        regressions
    }

    /// Finds the rules that would govern no file, or only the rule file itself. Any other narrowing is allowed.
    pub(super) fn rules_without_files(&self, revisions: &SnapshotComparison) -> Vec<Regression> {
        let (partition, mut regressions) = (&revisions.comparison.partition, Vec::new());
        for agent in revisions.agents.iter().filter(|agent| agent.starts_at_root) {
            // For each changed document: the number of files that it governs before and after the steps, and the path
            // of one file that it governs afterwards.
            let mut governed_files = BTreeMap::<&RealPath, ([usize; 2], &str)>::new();
            for (group_index, group) in partition.groups.iter().enumerate() {
                let (Some(old_class), Some(new_class)) =
                    agent.sides.map(|side| partition.class(side, group_index)).into()
                else {
                    continue;
                };
                let detection = revisions.detection(agent, group_index);
                for (version, class) in [old_class, new_class].into_iter().enumerate() {
                    let documents = class.chain.documents.iter().map(|entry| &entry.document);
                    let should_check = |document: &&Rc<Document>| {
                        self.steps
                            .get(&document.real)
                            .is_some_and(|step| step.moves_to.is_none())
                            && (detection == Detection::Active
                                || detection == Detection::Implied && document.kind == Kind::Rule)
                    };
                    for file in BTreeSet::from_iter(documents.filter(should_check).map(|document| &document.real)) {
                        let (file_counts, example) = governed_files.entry(file).or_default();
                        file_counts[version] += group.files.count;
                        *example = if version == 1 {
                            &group.example_before_and_after[1]
                        } else {
                            example
                        };
                    }
                }
            }
            let tool = agent.loader.tool();
            for (file, ([count_before, count_after], example)) in governed_files {
                if count_after == 0 || count_after == 1 && count_before > 1 && example == file.as_str() {
                    let kind = RegressionKind::GovernsNothing {
                        tool,
                        files: count_before,
                        is_meant_for_it: self.is_meant_for(file, tool),
                    };
                    regressions.push(Regression::of_fix(file, kind));
                }
            }
        }
        regressions
    }

    /// Finds the diagnostics that the steps would introduce.
    pub(super) fn new_findings(&self) -> Vec<Regression> {
        // Creating or moving a file can make a tool read existing files for the first time. The problems in those
        // files are not new, so such a plan is not checked.
        if self
            .steps
            .values()
            .any(|step| step.change.before.is_none() || step.moves_to.is_some())
        {
            return Vec::new();
        }
        let unmatched_patterns = self.unmatched_patterns();
        // An edit shifts the positions of findings, so findings with the same path, code, severity and tool are
        // compared only by count.
        let kind_of = |finding: &Diagnostic| {
            (
                finding.path.clone(),
                finding.code,
                finding.severity,
                finding.tools.first().map(|tool| tool.id),
            )
        };
        let mut counts_before = BTreeMap::<_, usize>::new();
        for finding in self.findings(0, &unmatched_patterns) {
            *counts_before.entry(kind_of(&finding)).or_default() += 1;
        }
        let mut regressions = Vec::new();
        for finding in self.findings(1, &unmatched_patterns) {
            match counts_before
                .get_mut(&kind_of(&finding))
                .filter(|remaining_count| **remaining_count > 0)
            {
                Some(remaining_count) => *remaining_count -= 1,
                // The pattern matched no file before either. The fix only lets the tool read the pattern.
                None if (finding.code, finding.severity) == (Code::DeadGlob, Severity::Hint) => {}
                None => {
                    let file = self.views[1].real_path(&finding.path);
                    regressions.push(Regression::of_fix(&file, RegressionKind::NewFinding(Box::new(finding))));
                }
            }
        }
        regressions
    }

    /// Returns the patterns of the changed documents, before and after the steps, that match no file.
    ///
    /// A [`LonePattern`] is a single pattern, considered apart from the other patterns of its document.
    fn unmatched_patterns(&self) -> FxHashSet<LonePattern> {
        if !self.may_walk {
            return FxHashSet::default();
        }
        let documents = self.changed_documents(0).chain(self.changed_documents(1));
        let patterns = documents.flat_map(|document| stale::globs::checked_patterns(document));
        let distinct_patterns: FxHashSet<LonePattern> = patterns.map(|(_, lone_pattern)| lone_pattern).collect();
        let distinct_patterns = Vec::from_iter(distinct_patterns);
        let first_matches = pattern_matches::first_matches(&self.views[0], &distinct_patterns);
        let unmatched = distinct_patterns
            .into_iter()
            .zip(first_matches)
            .filter(|(_, file)| file.is_none());
        unmatched.map(|(pattern, _)| pattern).collect()
    }

    /// Returns the findings of one view, except for stale references in the text.
    ///
    /// A stale reference names a path that does not exist. No fix creates one, but a fix may reveal one by letting a
    /// tool read more of the document.
    fn findings(&self, version: usize, unmatched_patterns: &FxHashSet<LonePattern>) -> Vec<Diagnostic> {
        let inventory = &self.inventories[version];
        let mut diagnostics = inventory.diagnostics_across_folders(&self.views[version]);
        diagnostics.extend(
            inventory
                .folder_reports
                .iter()
                .flat_map(|report| &report.diagnostics)
                .cloned(),
        );
        diagnostics.extend(
            inventory
                .documents()
                .flat_map(|document| &document.diagnostics)
                .cloned(),
        );
        for document in self.changed_documents(version) {
            let patterns = stale::globs::checked_patterns(document)
                .into_iter()
                .filter(|(_, lone_pattern)| unmatched_patterns.contains(lone_pattern));
            diagnostics
                .extend(patterns.filter_map(|(pattern, _)| stale::globs::report(&self.views[0], document, pattern)));
        }
        diagnostics
    }

    /// Returns the documents that a step changes. `version` is 0 for before the steps, and 1 for after them.
    fn changed_documents(&self, version: usize) -> impl Iterator<Item = &Rc<Document>> {
        self.inventories[version]
            .documents()
            .filter(|document| self.steps.contains_key(&document.real))
    }

    fn is_meant_for(&self, file: &RealPath, tool: &Tool) -> bool {
        self.steps
            .get(file)
            .is_some_and(|step| step.tools_meant_to_change.contains(&tool))
    }
}

/// Whether the text has no front matter, or one that is valid YAML.
fn has_valid_yaml(text: &str) -> bool {
    front_matter::find(text).is_none_or(|found| yaml::parse(text, found.inner).is_ok())
}

//! Checks that a plan does what it declares, and nothing else, for every agent in use.

mod intent;
mod regression;
mod steps;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::preview;
use crate::analysis::compare::diff::{self, Change, ChangeCause, Grouping, SectionChange, SnapshotComparison};
use crate::analysis::compare::duplicates::{Duplicates, Repeat};
use crate::analysis::index::generated;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::resolve::absence::Absence;
use crate::analysis::resolve::file_classes::Detection;
use crate::db::View;
use crate::host::changes::Changes;
use crate::model::{Code, Document, FileChange, LeftOut, RealPath, Severity, Tool};
use crate::syntax::{hidden_text, path};
use crate::tools;
use steps::PlannedChanges;

pub use intent::Intent;
pub use regression::{Regression, RegressionKind, RegressionSeverity, worst};
pub use steps::PlannedChange;

/// A set of file changes to verify, with their intended effect.
pub struct Plan<'a> {
    /// The project before and after the changes.
    pub snapshots: &'a Changes,
    pub changes: &'a [FileChange],
    pub intent: Intent<'a>,
}

/// Finds everything that a plan would do beyond its intent, the worst first.
pub fn verify(plan: &Plan) -> Vec<Regression> {
    let revisions = SnapshotComparison::new(plan.snapshots, plan.intent.setup());
    let mut regressions = Vec::new();
    if let Intent::Fix(steps) = &plan.intent {
        regressions.extend(steps.loading_regressions());
        regressions.extend(steps.rules_without_files(&revisions));
    }
    regressions.extend(unintended_text_changes(plan, &revisions));
    regressions.extend(edits_of_generated_files(plan.changes));
    if let Intent::Sync { .. } | Intent::Unify { .. } = plan.intent {
        regressions.extend(copies_of_hidden_text(plan.changes));
    }
    match &plan.intent {
        Intent::Sync { .. } | Intent::Split { .. } | Intent::Unify { .. } => {
            regressions.extend(new_truncations(&revisions));
            regressions.extend(refused_files(plan));
            regressions.extend(new_broken_imports(plan));
            regressions.extend(new_repeats(plan, &revisions));
            regressions.extend(ignored_files(plan));
            regressions.sort_by_key(|regression| regression.severity);
        }
        Intent::Fix(steps) => regressions.extend(steps.new_findings()),
        Intent::Rename => {}
    }
    regressions
}

/// Finds the sections that an agent would gain, lose or receive changed, although the plan does not intend that.
fn unintended_text_changes(plan: &Plan, revisions: &SnapshotComparison) -> Vec<Regression> {
    let mut changes = revisions.section_changes();
    for change in &mut changes {
        let agent = &revisions.agents[change.agent];
        // A group is a set of files that have the same chains. Files that exist in only one snapshot can neither gain
        // nor lose text, so their groups are skipped.
        let is_in_both_snapshots = |group: &usize| {
            let partition = &revisions.comparison.partition;
            agent.sides.iter().all(|side| partition.class(*side, *group).is_some())
        };
        let groups = std::mem::take(&mut change.groups)
            .into_iter()
            .filter(is_in_both_snapshots);
        change.groups = groups
            .filter(|group| !plan.intent.allows(revisions, change, *group))
            .collect();
    }
    changes.retain(|change| !change.groups.is_empty());
    let weight_of = |change: &SectionChange| {
        let agent = &revisions.agents[change.agent];
        let is_tool_in_use = change
            .groups
            .iter()
            .any(|group| revisions.detection(agent, *group) == Detection::Active);
        match &plan.intent {
            Intent::Fix(_) => RegressionSeverity::Fatal,
            Intent::Rename if is_tool_in_use => RegressionSeverity::NeedsForce,
            _ if !is_tool_in_use || tools::is_convention(agent.loader.tool()) => RegressionSeverity::Notice,
            _ => RegressionSeverity::NeedsForce,
        }
    };
    let mut by_weight = BTreeMap::<RegressionSeverity, Vec<SectionChange>>::new();
    for change in changes {
        by_weight.entry(weight_of(&change)).or_default().push(change);
    }
    let mut regressions = Vec::new();
    for (weight, changes) in by_weight {
        for mut change in diff::merge_into_reported_changes(revisions, &changes, Grouping::ByCause, Vec::new()) {
            if !change.tools.iter().all(|tool| tools::is_convention(tool)) {
                change.tools.retain(|tool| !tools::is_convention(tool));
            }
            change.is_for_active_tool &=
                weight != RegressionSeverity::Notice || change.tools.iter().all(|tool| tools::is_convention(tool));
            let is_fatal = weight == RegressionSeverity::NeedsForce
                && !matches!(plan.intent, Intent::Rename)
                && is_lost_to_size_limit(&change);
            let document = plan.snapshots.after.real_path_even_if_missing(&change.document);
            let weight = if is_fatal { RegressionSeverity::Fatal } else { weight };
            regressions.push(Regression::new(
                &document,
                RegressionKind::ReceivedTextChanges(Box::new(change)),
                weight,
            ));
        }
    }
    regressions
}

/// Whether the change loses text because a tool's size limit is exceeded.
fn is_lost_to_size_limit(change: &Change) -> bool {
    let Some(ChangeCause::Absent { why, .. }) = change.cause.as_ref().filter(|_| change.kind == diff::ChangeKind::Lost)
    else {
        return false;
    };
    match why {
        Absence::LeftOut(exclusion) => exclusion.reason == LeftOut::OverBudget,
        why => matches!(why, Absence::Cut(_)),
    }
}

/// Finds the changes to files that another program generates.
fn edits_of_generated_files(changes: &[FileChange]) -> impl Iterator<Item = Regression> {
    let edits = changes
        .iter()
        .filter(|change| change.before.as_deref().is_some_and(generated::is_by_another_program));
    edits.map(|change| {
        Regression::new(
            &change.file,
            RegressionKind::ByAnotherProgram,
            RegressionSeverity::Fatal,
        )
    })
}

/// Finds the files that would have more hidden text than before. A stray invisible character hides nothing.
fn copies_of_hidden_text(changes: &[FileChange]) -> impl Iterator<Item = Regression> {
    fn hidden_in(text: &str) -> BTreeSet<&str> {
        let runs = hidden_text::runs(text)
            .into_iter()
            .filter(|run| run.kind != hidden_text::Kind::Isolated);
        runs.map(|run| &text[run.span]).collect()
    }
    let copies = changes.iter().filter(|change| {
        change.before.is_none() && !hidden_in(&change.file).is_empty()
            || !hidden_in(&change.after).is_subset(&hidden_in(change.before.as_deref().unwrap_or_default()))
    });
    copies.map(|change| {
        Regression::new(
            &change.file,
            RegressionKind::CopiesHiddenText,
            RegressionSeverity::Fatal,
        )
    })
}

/// Finds the documents that an agent would newly read only in part.
fn new_truncations(revisions: &SnapshotComparison) -> Vec<Regression> {
    let (partition, mut regressions) = (&revisions.comparison.partition, BTreeMap::new());
    for agent in &revisions.agents {
        // Maps each truncated document to the number of bytes loaded, and whether the tool is in use. `version` is 0
        // for before the plan, and 1 for after it.
        let truncations_in = |version: usize| {
            let mut truncations = BTreeMap::new();
            for group in 0..partition.groups.len() {
                let class = partition.class(agent.sides[version], group);
                let class = class.filter(|class| class.detection != Detection::Absent);
                for entry in class.iter().flat_map(|class| &class.chain.documents) {
                    let is_tool_in_use = class.is_some_and(|class| class.detection == Detection::Active);
                    truncations.extend(
                        entry
                            .truncated_to_bytes
                            .map(|bytes| (&entry.document.real, (bytes, is_tool_in_use))),
                    );
                }
            }
            truncations
        };
        let (truncated_before, tool) = (truncations_in(0), agent.loader.tool());
        for (document, (bytes, is_tool_in_use)) in truncations_in(1)
            .into_iter()
            .filter(|(document, _)| !truncated_before.contains_key(document))
        {
            let weight = if is_tool_in_use {
                RegressionSeverity::Fatal
            } else {
                RegressionSeverity::Notice
            };
            let regression = Regression::new(document, RegressionKind::Cut { tool, bytes }, weight);
            regressions.entry((document, tool.id)).or_insert(regression);
        }
    }
    regressions.into_values().collect()
}

/// Finds the written files that a tool would newly refuse, for example because they are too large.
fn refused_files(plan: &Plan) -> Vec<Regression> {
    let changed_files: BTreeSet<&RealPath> = plan.changes.iter().map(|change| &change.file).collect();
    let refusal_errors_in = |view: &View| {
        let inventory = Inventory::of_project_and_extra_folders(view, []);
        let refused_documents = inventory
            .documents()
            .filter(|document| changed_files.contains(&document.real) && document.is_refused_or_uncertain());
        let error = |document: &Rc<Document>| {
            let error = document.diagnostics.iter().find(|diagnostic| diagnostic.is_error())?;
            Some(((document.real.clone(), document.tool.id), error.clone()))
        };
        refused_documents.filter_map(error).collect::<BTreeMap<_, _>>()
    };
    let errors_before = refusal_errors_in(&plan.snapshots.before);
    let new_errors = refusal_errors_in(&plan.snapshots.after)
        .into_iter()
        .filter(|(key, _)| !errors_before.contains_key(key));
    new_errors
        .map(|((file, _), error)| {
            Regression::new(
                &file,
                RegressionKind::NewFinding(Box::new(error)),
                RegressionSeverity::Fatal,
            )
        })
        .collect()
}

/// Finds the `@` words that a tool would treat as a broken import after a `sync` or `unify`, and that no tool did before.
fn new_broken_imports(plan: &Plan) -> Vec<Regression> {
    let has_at_sign = plan.changes.iter().any(|change| change.after.contains('@'));
    if !has_at_sign || matches!(plan.intent, Intent::Split { .. }) {
        return Vec::new();
    }
    let broken_imports_in = |view: &View| {
        let mut broken_imports = BTreeMap::new();
        for document in Inventory::of_project_and_extra_folders(view, [])
            .documents()
            .filter(|document| document.loads())
        {
            for warning in document
                .diagnostics
                .iter()
                .filter(|diagnostic| diagnostic.code == Code::BrokenImport)
            {
                let word = document.text().get(warning.span.clone()).unwrap_or_default();
                let name = path::name(word.trim_start_matches('@')).to_owned();
                broken_imports.insert((name, document.real.clone()), warning.clone());
            }
        }
        broken_imports
    };
    let names_broken_before: BTreeSet<String> = broken_imports_in(&plan.snapshots.before)
        .into_keys()
        .map(|(name, _)| name)
        .collect();
    let mut broken_after = broken_imports_in(&plan.snapshots.after);
    broken_after.retain(|(name, _), diagnostic| {
        diagnostic.severity == Severity::Warning && !names_broken_before.contains(name)
    });
    let regression = |((_, file), warning)| {
        Regression::new(
            &file,
            RegressionKind::NewFinding(Box::new(warning)),
            RegressionSeverity::Notice,
        )
    };
    broken_after.into_iter().map(regression).collect()
}

/// Finds the pairs of documents from which an agent would newly get the same text.
fn new_repeats(plan: &Plan, revisions: &SnapshotComparison) -> Vec<Regression> {
    let Changes { before, after, .. } = plan.snapshots;
    let repeats_after = Duplicates::of(after).repeats;
    let repeats_before = if repeats_after.is_empty() {
        Vec::new()
    } else {
        Duplicates::of(before).repeats
    };
    let repeats_before: BTreeMap<_, _> = repeats_before
        .iter()
        .map(|repeat| (&repeat.documents, &repeat.tools))
        .collect();
    let groups = 0..revisions.comparison.partition.groups.len();
    let is_in_use = |agent: &&diff::ComparedAgent| {
        groups
            .clone()
            .any(|group| revisions.detection(agent, group) == Detection::Active)
    };
    let tools_in_use: Vec<&Tool> = revisions
        .agents
        .iter()
        .filter(is_in_use)
        .map(|agent| agent.loader.tool())
        .collect();
    let mut regressions = Vec::new();
    for repeat in repeats_after {
        let is_new = |tool: &&'static Tool| {
            repeats_before
                .get(&repeat.documents)
                .is_none_or(|tools| !tools.contains(tool))
        };
        let files = repeat.documents.each_ref().map(|document| after.real_path(document));
        let is_unintended =
            |tool: &&'static Tool| tools_in_use.contains(tool) && !plan.intent.allows_repeat(tool, &files);
        let (unintended_tools, other_tools): (Vec<_>, Vec<_>) =
            repeat.tools.iter().copied().filter(is_new).partition(is_unintended);
        for (tools, weight) in [
            (unintended_tools, RegressionSeverity::NeedsForce),
            (other_tools, RegressionSeverity::Notice),
        ] {
            if !tools.is_empty() {
                let kind = RegressionKind::LoadedTwice(Box::new(Repeat {
                    tools,
                    ..repeat.clone()
                }));
                regressions.push(Regression::new(&files[0], kind, weight));
            }
        }
    }
    regressions
}

/// Finds the files that the plan puts new text into and that git ignores, so that teammates would not get the text.
fn ignored_files<'a>(plan: &'a Plan) -> impl Iterator<Item = Regression> + 'a {
    let is_split = matches!(plan.intent, Intent::Split { .. });
    let receives_new_text = move |change: &&FileChange| !change.removes && (is_split || change.before.is_none());
    let ignored = plan
        .changes
        .iter()
        .filter(receives_new_text)
        .filter(|change| plan.snapshots.after.is_kept_out_of_git(&change.file));
    ignored.map(|change| {
        Regression::new(
            &change.file,
            RegressionKind::IgnoredByGit,
            RegressionSeverity::NeedsForce,
        )
    })
}

/// Verifies some steps, each of which changes one file. `before` must come from [`preview::for_every_tool`].
///
/// `may_walk` allows listing all of the project's folders. If it is false, only the documents are compared, and not the
/// files that they govern.
pub fn verify_steps(
    before: &Rc<View>,
    steps: impl IntoIterator<Item = PlannedChange>,
    may_walk: bool,
) -> Vec<Regression> {
    let steps = PlannedChanges::new(before, steps, may_walk);
    if !may_walk {
        return [steps.loading_regressions(), steps.new_findings()].concat();
    }
    let changes: Vec<FileChange> = steps.steps.values().map(|step| step.change.clone()).collect();
    let moves = steps
        .steps
        .iter()
        .filter_map(|(file, step)| Some((file.to_string(), step.moves_to.as_ref()?.to_string())));
    verify(&Plan {
        snapshots: &preview::changes_between(before, &steps.views[1], &changes, moves.collect()),
        changes: &changes,
        intent: Intent::Fix(&steps),
    })
}

//! Checks that a plan does what it declares, and nothing else, for every agent in use.

mod intent;
mod regression;
mod steps;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::preview;
use crate::analysis::compare::diff::{self, Cause, Change, Grouping, Revisions, SectionChange};
use crate::analysis::compare::duplicates::{Duplicates, Repeat};
use crate::analysis::index::generated;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::resolve::absence::Absence;
use crate::analysis::resolve::file_classes::Detection;
use crate::db::View;
use crate::host::changes::Changes;
use crate::model::{Code, Document, FileChange, LeftOut, RealPath, Severity, Tool};
use crate::syntax::path;
use crate::tools::{self, Role};
use steps::Steps;

pub use intent::Intent;
pub use regression::{Regression, RegressionKind, Weight, worst};
pub use steps::Step;

/// Some changes, and what they are meant to do.
pub struct Plan<'a> {
    /// The project before and after the changes.
    pub snapshots: &'a Changes,
    pub changes: &'a [FileChange],
    pub intent: Intent<'a>,
}

/// Finds everything that a plan would do beyond its intent, the worst first.
pub fn verify(plan: &Plan) -> Vec<Regression> {
    let revisions = Revisions::new(plan.snapshots, plan.intent.setup());
    let mut found = Vec::new();
    if let Intent::Fix(steps) = &plan.intent {
        found.extend(steps.changed_readings());
        found.extend(steps.rules_without_files(&revisions));
    }
    found.extend(unintended_text(plan, &revisions));
    found.extend(edits_of_generated_files(plan.changes));
    match &plan.intent {
        Intent::Sync { .. } | Intent::Split { .. } => {
            found.extend(new_truncations(&revisions));
            found.extend(refused_files(plan));
            found.extend(new_broken_imports(plan));
            found.extend(new_repeats(plan, &revisions));
            found.extend(ignored_files(plan));
            found.sort_by_key(|regression| regression.weight);
        }
        Intent::Fix(steps) => found.extend(steps.new_findings()),
        Intent::Rename => {}
    }
    found
}

fn unintended_text(plan: &Plan, revisions: &Revisions) -> Vec<Regression> {
    let mut changes = revisions.section_changes();
    for change in &mut changes {
        let agent = &revisions.agents[change.agent];
        // A file that only one snapshot has can neither gain nor lose.
        let is_in_both = |group: &usize| {
            let partition = &revisions.comparison.partition;
            agent.sides.iter().all(|side| partition.class(*side, *group).is_some())
        };
        let groups = std::mem::take(&mut change.groups).into_iter().filter(is_in_both);
        change.groups = groups
            .filter(|group| !plan.intent.allows(revisions, change, *group))
            .collect();
    }
    changes.retain(|change| !change.groups.is_empty());
    let weight_of = |change: &SectionChange| {
        let agent = &revisions.agents[change.agent];
        let is_active = change
            .groups
            .iter()
            .any(|group| revisions.detection(agent, *group) == Detection::Active);
        match &plan.intent {
            Intent::Fix(_) => Weight::Fatal,
            Intent::Rename if is_active => Weight::Cost,
            _ if !is_active || is_convention_only(agent.loader.tool()) => Weight::Notice,
            _ => Weight::Cost,
        }
    };
    let mut by_weight = BTreeMap::<Weight, Vec<SectionChange>>::new();
    for change in changes {
        by_weight.entry(weight_of(&change)).or_default().push(change);
    }
    let mut found = Vec::new();
    for (weight, changes) in by_weight {
        for mut change in diff::gather(revisions, &changes, Grouping::ByCause, Vec::new()) {
            if !change.tools.iter().all(|tool| is_convention_only(tool)) {
                change.tools.retain(|tool| !is_convention_only(tool));
            }
            change.is_for_active_tool &=
                weight != Weight::Notice || change.tools.iter().all(|tool| is_convention_only(tool));
            let is_fatal = weight == Weight::Cost && !matches!(plan.intent, Intent::Rename) && is_past_a_limit(&change);
            let document = plan.snapshots.after.real_place(&change.document);
            let weight = if is_fatal { Weight::Fatal } else { weight };
            found.push(Regression::new(
                &document,
                RegressionKind::Text(Box::new(change)),
                weight,
            ));
        }
    }
    found
}

/// Whether the tool stands for a file convention, and not for one particular agent.
fn is_convention_only(tool: &Tool) -> bool {
    tools::by_id(tool.id).is_some_and(|loader| loader.role() == Role::Convention)
}

/// Whether the change loses text because a tool's size limit is exceeded.
fn is_past_a_limit(change: &Change) -> bool {
    let Some(Cause::Absent { why, .. }) = change.cause.as_ref().filter(|_| change.kind == diff::Kind::Lost) else {
        return false;
    };
    match why {
        Absence::LeftOut(exclusion) => exclusion.reason == LeftOut::OverBudget,
        why => matches!(why, Absence::Cut(_)),
    }
}

fn edits_of_generated_files(changes: &[FileChange]) -> impl Iterator<Item = Regression> {
    let edits = changes
        .iter()
        .filter(|change| change.before.as_deref().is_some_and(generated::is_by_another_program));
    edits.map(|change| Regression::new(&change.file, RegressionKind::ByAnotherProgram, Weight::Fatal))
}

/// Finds the documents that an agent would newly read only in part.
fn new_truncations(revisions: &Revisions) -> Vec<Regression> {
    let (partition, mut found) = (&revisions.comparison.partition, BTreeMap::new());
    for agent in &revisions.agents {
        let cuts = |version: usize| {
            let mut cuts = BTreeMap::new();
            for group in 0..partition.groups.len() {
                let class = partition.class(agent.sides[version], group);
                let class = class.filter(|class| class.detection != Detection::Absent);
                for entry in class.iter().flat_map(|class| &class.chain.documents) {
                    let is_active = class.is_some_and(|class| class.detection == Detection::Active);
                    cuts.extend(
                        entry
                            .loaded_bytes
                            .map(|bytes| (&entry.document.real, (bytes, is_active))),
                    );
                }
            }
            cuts
        };
        let (earlier, tool) = (cuts(0), agent.loader.tool());
        for (document, (bytes, is_active)) in cuts(1)
            .into_iter()
            .filter(|(document, _)| !earlier.contains_key(document))
        {
            let weight = if is_active { Weight::Fatal } else { Weight::Notice };
            let regression = Regression::new(document, RegressionKind::Cut { tool, bytes }, weight);
            found.entry((document, tool.id)).or_insert(regression);
        }
    }
    found.into_values().collect()
}

/// Finds the written files that a tool would newly refuse, for example because they are too large.
fn refused_files(plan: &Plan) -> Vec<Regression> {
    let written: BTreeSet<&RealPath> = plan.changes.iter().map(|change| &change.file).collect();
    let errors = |view: &View| {
        let inventory = Inventory::take(view, []);
        let refused = inventory
            .documents()
            .filter(|document| written.contains(&document.real) && document.is_refused_or_uncertain());
        let error = |document: &Rc<Document>| {
            let error = document.diagnostics.iter().find(|found| found.is_error())?;
            Some(((document.real.clone(), document.tool.id), error.clone()))
        };
        refused.filter_map(error).collect::<BTreeMap<_, _>>()
    };
    let earlier = errors(&plan.snapshots.before);
    let new = errors(&plan.snapshots.after)
        .into_iter()
        .filter(|(key, _)| !earlier.contains_key(key));
    new.map(|((file, _), error)| Regression::new(&file, RegressionKind::NewFinding(Box::new(error)), Weight::Fatal))
        .collect()
}

/// Finds the words that a target would treat as a broken import, and that no tool did before.
fn new_broken_imports(plan: &Plan) -> Vec<Regression> {
    let has_mention = plan.changes.iter().any(|change| change.after.contains('@'));
    if !has_mention || !matches!(plan.intent, Intent::Sync { .. }) {
        return Vec::new();
    }
    let broken = |view: &View| {
        let mut found = BTreeMap::new();
        for document in Inventory::take(view, [])
            .documents()
            .filter(|document| document.loads())
        {
            for warning in document
                .diagnostics
                .iter()
                .filter(|found| found.code == Code::BrokenImport)
            {
                let word = document.text().get(warning.span.clone()).unwrap_or_default();
                let name = path::name(word.trim_start_matches('@')).to_owned();
                found.insert((name, document.real.clone()), warning.clone());
            }
        }
        found
    };
    let earlier: BTreeSet<String> = broken(&plan.snapshots.before)
        .into_keys()
        .map(|(name, _)| name)
        .collect();
    let mut later = broken(&plan.snapshots.after);
    later.retain(|(name, _), found| found.severity == Severity::Warning && !earlier.contains(name));
    let regression =
        |((_, file), warning)| Regression::new(&file, RegressionKind::NewFinding(Box::new(warning)), Weight::Notice);
    later.into_iter().map(regression).collect()
}

/// Finds the pairs of documents from which an agent would newly get the same text.
fn new_repeats(plan: &Plan, revisions: &Revisions) -> Vec<Regression> {
    let Changes { before, after, .. } = plan.snapshots;
    let later = Duplicates::of(after).repeats;
    let earlier = if later.is_empty() {
        Vec::new()
    } else {
        Duplicates::of(before).repeats
    };
    let earlier: BTreeMap<_, _> = earlier
        .iter()
        .map(|repeat| (&repeat.documents, &repeat.tools))
        .collect();
    let groups = 0..revisions.comparison.partition.groups.len();
    let is_active = |agent: &&diff::Agent| {
        groups
            .clone()
            .any(|group| revisions.detection(agent, group) == Detection::Active)
    };
    let active: Vec<&Tool> = revisions
        .agents
        .iter()
        .filter(is_active)
        .map(|agent| agent.loader.tool())
        .collect();
    let mut found = Vec::new();
    for repeat in later {
        let is_new = |tool: &&'static Tool| earlier.get(&repeat.documents).is_none_or(|tools| !tools.contains(tool));
        let files = repeat.documents.each_ref().map(|document| after.real_path(document));
        let is_unintended = |tool: &&'static Tool| active.contains(tool) && !plan.intent.allows_repeat(tool, &files);
        let (affected, others): (Vec<_>, Vec<_>) = repeat.tools.iter().copied().filter(is_new).partition(is_unintended);
        for (tools, weight) in [(affected, Weight::Cost), (others, Weight::Notice)] {
            if !tools.is_empty() {
                let kind = RegressionKind::LoadedTwice(Box::new(Repeat {
                    tools,
                    ..repeat.clone()
                }));
                found.push(Regression::new(&files[0], kind, weight));
            }
        }
    }
    found
}

/// Finds the files that would newly hold the team's text, and that git ignores.
fn ignored_files<'a>(plan: &'a Plan) -> impl Iterator<Item = Regression> + 'a {
    let is_split = matches!(plan.intent, Intent::Split { .. });
    let gets_text = move |change: &&FileChange| !change.removes && (is_split || change.before.is_none());
    let ignored = plan
        .changes
        .iter()
        .filter(gets_text)
        .filter(|change| plan.snapshots.after.is_kept_out_of_git(&change.file));
    ignored.map(|change| Regression::new(&change.file, RegressionKind::Ignored, Weight::Cost))
}

/// Verifies some steps, each of which changes one file. `before` must come from [`preview::for_every_tool`].
///
/// Without `may_walk`, only the documents are compared, and not the files that they govern.
pub fn verify_steps(before: &Rc<View>, steps: impl IntoIterator<Item = Step>, may_walk: bool) -> Vec<Regression> {
    let steps = Steps::new(before, steps, may_walk);
    if !may_walk {
        return [steps.changed_readings(), steps.new_findings()].concat();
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

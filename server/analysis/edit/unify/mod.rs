//! Leaves one hand-written copy of every rule and skill, from which each agent in use gets it once.
//!
//! The text for a folder goes to its `AGENTS.md`, and rules and skills go to one agent, the source. `sync` then
//! generates what the other agents need.

pub mod decisions;
mod draft;
mod folder_files;
mod links;
mod markup;
mod merge;
pub mod one_pair;
mod parts;
mod rules;
mod settings;
mod skill_callers;
mod skill_files;
mod skill_paths;
mod skill_relative_paths;
mod skills;
mod titles;

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use super::sync::{self, Conflict, WhySourceRulesAreUnknown};
use super::verify::{self, Intent, Plan, Regression, RegressionKind, RegressionSeverity};
use super::{preview, repeated_imports};
use crate::analysis::compare::diff::{self, StartupBytes};
use crate::analysis::compare::drift::Drift;
use crate::analysis::config;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::{detect, generated, privacy};
use crate::analysis::resolve::catalog;
use crate::db::{CONFIG_FILE, Overlay, ToolChoice, View};
use crate::host::committed::Committed;
use crate::model::{FileChange, LeftOut, RealPath, Tool};
use crate::syntax::markdown::stamp;
use crate::syntax::path;
use crate::tools::{self, Loader, Role};
use decisions::{Choices, Decisions, Disagreement};
use draft::{Draft, HandWritten};

pub use draft::WhyKept;

/// The plan of one `unify`.
pub struct UnifyPlan {
    pub source: &'static Tool,
    /// The changes, sorted by path. They are only provisional while a disagreement is unsettled.
    pub changes: Vec<FileChange>,
    pub unsettled: Vec<Disagreement>,
    /// The disagreements that the user settled, each with the index of the version that stays.
    pub settled: Vec<(Disagreement, usize)>,
    /// The files that are in the way of a generated one, or that were edited after they were generated.
    pub conflicts: BTreeMap<RealPath, Conflict>,
    pub regressions: Vec<Regression>,
    pub kept: BTreeMap<RealPath, WhyKept>,
    pub startup_bytes_by_tool: Vec<StartupBytes>,
    /// Whether the project has an `AGENTS.md` after the changes.
    pub has_shared_file: bool,
    /// Whether `drift --check` would fail after the changes.
    pub leaves_drift: bool,
}

pub enum UnifyRefusal {
    NoAgents,
    SourceRulesAreUnknown(&'static Tool, WhySourceRulesAreUnknown),
}

impl UnifyPlan {
    /// Counts what speaks against the plan, the worst kind first.
    fn faults(&self) -> [usize; 4] {
        let with_severity = |severity| {
            self.regressions
                .iter()
                .filter(|regression| regression.severity == severity)
                .count()
        };
        [
            self.conflicts.len(),
            with_severity(RegressionSeverity::Fatal),
            with_severity(RegressionSeverity::NeedsForce),
            self.regressions
                .iter()
                .filter(|regression| matches!(regression.kind, RegressionKind::Cut { .. }))
                .count(),
        ]
    }
}

/// Plans the changes. Without `chosen_source`, the source is that of `[sync]`, or else the agent with the most rules
/// with which no agent is harmed.
pub fn unify(
    view: &Rc<View>,
    chosen_source: Option<&'static dyn Loader>,
    choices: &Choices,
) -> Result<UnifyPlan, UnifyRefusal> {
    const MAX_SOURCES_TRIED: usize = 3;
    let chosen_source = chosen_source.or_else(|| tools::by_id(config::get(view).sync_from.as_deref()?));
    let agents = agents_in_use(view, chosen_source);
    // An agent stays in use although the plan may remove the file by which it was detected.
    let ids = agents.iter().map(|agent| agent.tool().id.to_owned()).collect();
    let view = Rc::new(View::of_unchanging_files(
        Overlay::over(view),
        ToolChoice::DetectedAnd(ids),
    ));
    let (view, private_documents) =
        privacy::view_without_private(&view, |document, _| stamp::find(document.text()).is_none());
    let files = draft::hand_written(&view);
    let mut sources = chosen_source.map_or(agents.clone(), |source| vec![source]);
    sources.sort_by_cached_key(|agent| (!has_rules(*agent), Reverse(rules::count_in_format_of(&files, *agent))));
    let has_agent_without_rules = agents.iter().any(|agent| {
        agent
            .sync_target()
            .is_some_and(|target| target.rules.is_none() && target.imports.is_none())
    });
    let (mut best, mut refusal) = (None, UnifyRefusal::NoAgents);
    for takes_every_rule in [true, false]
        .into_iter()
        .filter(|takes_every_rule| has_agent_without_rules || !takes_every_rule)
    {
        for source in sources
            .iter()
            .take(MAX_SOURCES_TRIED)
            .filter(|source| has_rules(**source) || source.tool() == sources[0].tool())
        {
            let attempt = Attempt {
                view: &view,
                agents: &agents,
                files: &files,
                source: *source,
                takes_every_rule,
            };
            let mut plan = match attempt.plan(choices) {
                Ok(plan) => plan,
                Err(why) => {
                    refusal = why;
                    continue;
                }
            };
            let overwrites_private_file =
                |change: &&FileChange| private_documents.iter().any(|document| document.real == change.file);
            plan.conflicts.extend(
                plan.changes
                    .iter()
                    .filter(overwrites_private_file)
                    .map(|change| (change.file.clone(), Conflict::NotGenerated)),
            );
            if plan.faults() == [0; 4] {
                return Ok(plan);
            }
            best = [best, Some(plan)].into_iter().flatten().min_by_key(UnifyPlan::faults);
        }
    }
    best.ok_or(refusal)
}

fn has_rules(agent: &'static dyn Loader) -> bool {
    agent.sync_target().is_some_and(|target| target.rules.is_some())
}

fn agents_in_use(view: &View, source: Option<&'static dyn Loader>) -> Vec<&'static dyn Loader> {
    let inventory = Inventory::of_project_and_extra_folders(view, []);
    let active = inventory
        .folder_reports
        .iter()
        .flat_map(|report| detect::active(view, &report.folder));
    let ids: BTreeSet<&str> = active.chain(source).map(|agent| agent.tool().id).collect();
    let in_role = |role| {
        Vec::from_iter(
            tools::ALL
                .iter()
                .copied()
                .filter(|loader| loader.role() == role && ids.contains(loader.tool().id)),
        )
    };
    // A project may have nothing but `AGENTS.md` files.
    Some(in_role(Role::Agent))
        .filter(|agents| !agents.is_empty())
        .unwrap_or_else(|| in_role(Role::Convention))
}

/// One way to unify a project.
struct Attempt<'a> {
    view: &'a Rc<View>,
    agents: &'a [&'static dyn Loader],
    files: &'a [HandWritten],
    source: &'static dyn Loader,
    /// Whether each rule without patterns goes to `AGENTS.md`, the only place in which some agent can get it.
    takes_every_rule: bool,
}

impl Attempt<'_> {
    fn plan(&self, choices: &Choices) -> Result<UnifyPlan, UnifyRefusal> {
        let Self {
            view,
            agents,
            files,
            source,
            ..
        } = *self;
        let mut draft = Draft {
            view,
            agents,
            texts: BTreeMap::new(),
            decisions: Decisions {
                choices: choices.clone(),
                ..Decisions::default()
            },
            may_lose_text: BTreeSet::new(),
            kept: BTreeMap::new(),
            successors: BTreeMap::new(),
            overriding: BTreeSet::new(),
            moved_skill_folders: BTreeMap::new(),
            executables: BTreeSet::new(),
        };
        let mut conflicts = self.remove_generated_files(&mut draft);
        folder_files::gather(&mut draft, files, self.takes_every_rule);
        rules::gather(&mut draft, files, source);
        folder_files::add_imports(&mut draft);
        rules::drop_repeated_sections(&mut draft);
        skills::gather(&mut draft, files, source);
        draft.set_texts(repeated_imports::corrected_texts(&draft.preview()));

        let targets: Vec<_> = agents
            .iter()
            .copied()
            .filter(|agent| agent.tool() != source.tool() && agent.sync_target().is_some())
            .collect();
        settings::record_sync(&mut draft, source, &targets);
        let hand_written_texts = draft.texts.clone();
        conflicts.extend(self.add_generated_files(&mut draft, &targets)?);

        let (changes, after) = (draft.changes(), draft.preview());
        let snapshots = preview::changes_between(view, &after, &changes, BTreeMap::new());
        let intent = Intent::Unify {
            may_lose_text: &draft.may_lose_text,
            overriding: &draft.overriding,
            received_after: Default::default(),
        };
        let mut regressions = verify::verify(&Plan {
            snapshots: &snapshots,
            changes: &changes,
            intent,
        });
        regressions.extend(self.lost_skills(&after));
        // Links change after the verification, to which a changed link would look like a lost paragraph.
        let relinked_texts = links::updated_texts([view, &after], &draft.successors, &draft.moved_skill_folders);
        if !relinked_texts.is_empty() {
            draft.texts = hand_written_texts;
            draft.set_texts(relinked_texts);
            conflicts.extend(self.add_generated_files(&mut draft, &targets)?);
        }
        let changes = draft.changes();
        Ok(UnifyPlan {
            source: source.tool(),
            unsettled: draft.decisions.unsettled,
            settled: draft.decisions.settled,
            conflicts,
            regressions,
            kept: draft.kept,
            startup_bytes_by_tool: diff::startup_bytes_by_tool(&snapshots),
            has_shared_file: !after.folders_holding(folder_files::SHARED_FILE).is_empty(),
            leaves_drift: Drift::of(&after).fails_check(),
            changes,
        })
    }

    /// Plans what `sync` would write for the draft, and returns the files that are in its way.
    fn add_generated_files(
        &self,
        draft: &mut Draft,
        targets: &[&'static dyn Loader],
    ) -> Result<BTreeMap<RealPath, Conflict>, UnifyRefusal> {
        let synced = sync::sync(&draft.preview(), self.source, targets)
            .map_err(|why| UnifyRefusal::SourceRulesAreUnknown(self.source.tool(), why))?;
        let new_texts = synced
            .changes
            .into_iter()
            .map(|change| (change.file, (!change.removes).then_some(change.after)));
        draft.texts.extend(new_texts);
        Ok(synced.conflicts)
    }

    /// Removes the generated files that this source's `sync` would not keep. One that somebody edited is a conflict.
    fn remove_generated_files(&self, draft: &mut Draft) -> BTreeMap<RealPath, Conflict> {
        let mut conflicts = BTreeMap::new();
        for (file, stamped) in generated::all(self.view) {
            let is_obsolete =
                stamped.stamp.from != self.source.tool().id || path::name(&file) == folder_files::SHARED_FILE;
            if is_obsolete && !generated::is_for_inner_project(self.view, &file, &stamped.stamp) {
                conflicts.extend(stamped.is_edited.then(|| (file.clone(), Conflict::Edited)));
                draft.remove(&file);
            }
        }
        conflicts
    }

    /// Finds the skills that an agent could use before the plan, and could not after it.
    fn lost_skills(&self, after: &View) -> Vec<Regression> {
        let mut regressions = Vec::new();
        let present = [detect::active(self.view, ""), detect::implied(self.view, "")].concat();
        let is_in_use = |agent: &dyn Loader| self.agents.iter().any(|in_use| in_use.tool() == agent.tool());
        let others = present
            .iter()
            .filter(|agent| agent.role() == Role::Agent && !is_in_use(**agent));
        for agent in self.agents.iter().chain(others) {
            let severity = match is_in_use(*agent) {
                true => RegressionSeverity::Fatal,
                false => RegressionSeverity::Notice,
            };
            let [old, new] = [&**self.view, after].map(|view| {
                let mut items = catalog::at_root(view, *agent).items;
                items.retain(|item| matches!(item.left_out, None | Some(LeftOut::OnlyWhenUserInvokes)));
                items
            });
            let names = BTreeSet::from_iter(
                new.iter()
                    .flat_map(|item| [item.name.as_str(), path::name(path::parent(&item.document.path))]),
            );
            let lost = old.iter().filter(|item| !names.contains(item.name.as_str()));
            let kind = RegressionKind::StopsLoading(agent.tool());
            regressions.extend(lost.map(|item| Regression::new(&item.document.real, kind.clone(), severity)));
        }
        regressions
    }
}

/// Returns the files that would lose lines that a person wrote, and whose current text git does not have.
pub fn uncommitted_losses<'a>(root: &Path, changes: &'a [FileChange]) -> Vec<&'a RealPath> {
    let committed = LazyCell::new(|| Committed::read(root));
    let is_at_risk = |change: &&FileChange| {
        let new_lines = BTreeSet::from_iter(change.after.lines().map(str::trim));
        let loses_line = |before: &str| {
            before
                .lines()
                .any(|line| !line.trim().is_empty() && !new_lines.contains(line.trim()))
        };
        let before = change
            .before
            .as_deref()
            .filter(|before| stamp::find(before).is_none() && loses_line(before));
        change.file.as_str() != CONFIG_FILE
            && before.is_some_and(|before| !committed.has_file_with_text(&change.file, before))
    };
    changes.iter().filter(is_at_risk).map(|change| &change.file).collect()
}

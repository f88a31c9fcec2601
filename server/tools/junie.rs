//! The tool spec for JetBrains Junie, which reads the first of three sets of files that exists at the root.

use super::readers::files::{Reader, SizeRule};
use super::readers::front_matter_mistakes::IGNORED_FRONT_MATTER;
use super::readers::rule_folder::RuleFolder;
use super::spec::step::Step;
use super::spec::sync_target::{RuleForm, SyncTarget};
use super::spec::user_files::{Base, UserFiles, UserSource};
use super::spec::{Files, Level, Source, Start, ToolSpec};
use crate::db::View;
use crate::model::{Evidence, Kind, LeftOut, Shadow, Tool};

static TOOL: Tool = Tool {
    id: "junie",
    name: "Junie",
    modelled_version: "users' agreeing accounts of its documentation of 2026, in a trusted project",
    evidence: Evidence::Reports,
    when_edits_apply: "When Junie reads an edit is not documented; a new task is the safe assumption.",
    reads_beyond_project: true,
    removes_comments: false,
};
const RULES: RuleFolder = RuleFolder {
    max_depth: Some((0, "no")),
    ..RuleFolder::new(".junie/rules", ".md", &IGNORED_FRONT_MATTER)
};
const LEGACY_RULE_FOLDER: &str = ".junie/guidelines";

const fn at_root(names: &'static [&'static str]) -> Source {
    Source::Files(Files {
        level: Level::Root,
        ..Files::named(names)
    })
}

pub static SPEC: ToolSpec = ToolSpec {
    root_markers: &[".junie/"],
    sources: &[
        at_root(&[".junie/AGENTS.md"]),
        at_root(&["AGENTS.md", ".junie/playbook.md"]),
        Source::Rules(Level::Root, &[RULES]),
        at_root(&[".junie/guidelines.md"]),
        Source::Rules(
            Level::Root,
            &[RuleFolder::new(LEGACY_RULE_FOLDER, ".md", &IGNORED_FRONT_MATTER)],
        ),
    ],
    filter: Some(keep_first_set),
    reports_filtered: true,
    start: Start::Ignored,
    personal: Some(&UserFiles {
        first: &[UserSource::Files(Base::ToolFolder, Files::named(&["AGENTS.md"]))],
        ..UserFiles::in_folder(".junie")
    }),
    sync_target: Some(SyncTarget {
        folder_file: None,
        rules: Some(RuleForm {
            legacy_folder: older_folder,
            ..RuleForm::plain(&RULES)
        }),
        imports: None,
    }),
    ..ToolSpec::new(Reader::new(&TOOL, SizeRule::Unlimited))
};

/// Leaves out the project's documents that are not in the first set that has any.
fn keep_first_set(steps: &mut [Step]) {
    /// The number of the set to which each of `SPEC.sources` belongs.
    const SET_OF_SOURCE: [usize; 5] = [0, 1, 1, 2, 2];
    let set_of = |step: &Step| {
        let source_index = step.source_index.filter(|_| step.document.kind != Kind::Misplaced)?;
        Some(SET_OF_SOURCE[source_index])
    };
    let Some((first_set, winner)) = steps
        .iter()
        .find_map(|step| Some((set_of(step)?, step.document.path.clone())))
    else {
        return;
    };
    for step in steps.iter_mut().filter(|step| set_of(step) > Some(first_set)) {
        step.load_state = Err(LeftOut::Shadowed(Shadow::ComesFirst(winner.clone())));
    }
}

/// Returns the legacy rule folder if the project has only legacy files. `sync` then writes there, because a rule in
/// `.junie/rules` would stop Junie from reading those files.
fn older_folder(view: &View) -> Option<&'static str> {
    let has_current_files = view.has("AGENTS.md") || view.has(".junie/playbook.md") || view.has(RULES.path);
    let has_legacy_files = view.has(".junie/guidelines.md") || view.has(LEGACY_RULE_FOLDER);
    (has_legacy_files && !has_current_files).then_some(LEGACY_RULE_FOLDER)
}

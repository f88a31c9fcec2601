//! The tool spec for JetBrains Junie, which reads only the first of these sets of files that exists at the root:
//!
//! 1. `.junie/AGENTS.md`.
//! 2. `AGENTS.md`, `.junie/playbook.md` and the rules in `.junie/rules`.
//! 3. The legacy files: `.junie/guidelines.md` and the rules in `.junie/guidelines`.

use super::readers::files::{Reader, SizeRule};
use super::readers::front_matter_mistakes::IGNORED_FRONT_MATTER;
use super::readers::rule_folder::RuleFolder;
use super::spec::step::Step;
use super::spec::sync_target::{RuleFormat, SyncTarget};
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
    // Subfolders are not searched. "no" is how messages word that depth.
    max_depth: Some((0, "no")),
    ..RuleFolder::new(".junie/rules", ".md", &IGNORED_FRONT_MATTER)
};
const LEGACY_RULE_FOLDER: &str = ".junie/guidelines";

const fn root_files(names: &'static [&'static str]) -> Source {
    Source::Files(Files {
        level: Level::Root,
        ..Files::named(names)
    })
}

pub static SPEC: ToolSpec = ToolSpec {
    root_markers: &[".junie/"],
    sources: &[
        root_files(&[".junie/AGENTS.md"]),
        root_files(&["AGENTS.md", ".junie/playbook.md"]),
        Source::Rules(Level::Root, &[RULES]),
        root_files(&[".junie/guidelines.md"]),
        Source::Rules(
            Level::Root,
            &[RuleFolder::new(LEGACY_RULE_FOLDER, ".md", &IGNORED_FRONT_MATTER)],
        ),
    ],
    leave_out_conflicting: Some(keep_first_set),
    reports_documents_lost_to_conflicts: true,
    start_folder_behavior: Start::AlwaysAtRoot,
    user_files: Some(&UserFiles {
        sources_before_project: &[UserSource::Files(Base::ToolFolder, Files::named(&["AGENTS.md"]))],
        ..UserFiles::in_folder(".junie")
    }),
    sync_target: Some(SyncTarget {
        folder_file: None,
        rules: Some(RuleFormat {
            legacy_folder: legacy_folder_in_use,
            ..RuleFormat::plain(&RULES)
        }),
        imports: None,
    }),
    ..ToolSpec::new(Reader::new(&TOOL, SizeRule::Unlimited))
};

/// Finds the first of the three sets that has a document, and leaves out the documents of the later sets.
fn keep_first_set(steps: &mut [Step]) {
    /// The zero-based index of the set to which each of `SPEC.sources` belongs.
    const SET_OF_SOURCE: [usize; 5] = [0, 1, 1, 2, 2];
    let set_of = |step: &Step| {
        let source_index = step.source_index.filter(|_| step.document.kind != Kind::Misplaced)?;
        Some(SET_OF_SOURCE[source_index])
    };
    let Some((first_set, first_loaded_path)) = steps
        .iter()
        .find_map(|step| Some((set_of(step)?, step.document.path.clone())))
    else {
        return;
    };
    for step in steps.iter_mut().filter(|step| set_of(step) > Some(first_set)) {
        step.load_state = Err(LeftOut::Shadowed(Shadow::ComesFirst(first_loaded_path.clone())));
    }
}

/// Returns the legacy rule folder if the project has only legacy files. `sync` then writes there, because a rule in
/// `.junie/rules` would stop Junie from reading those files.
fn legacy_folder_in_use(view: &View) -> Option<&'static str> {
    let has_current_files = view.has("AGENTS.md") || view.has(".junie/playbook.md") || view.has(RULES.path);
    let has_legacy_files = view.has(".junie/guidelines.md") || view.has(LEGACY_RULE_FOLDER);
    (has_legacy_files && !has_current_files).then_some(LEGACY_RULE_FOLDER)
}

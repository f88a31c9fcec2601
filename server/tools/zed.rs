//! The tool spec for Zed, which reads one file at the root: the first of nine names that exists.

use super::readers::files::{Reader, SizeRule};
use super::spec::sync_target::SyncTarget;
use super::spec::user_files::{Base, UserFiles, UserSource};
use super::spec::{AcceptedEntries, Files, Level, NameSelection, Source, Start, ToolSpec};
use crate::model::{Evidence, Tool};

static TOOL: Tool = Tool {
    id: "zed",
    name: "Zed",
    modelled_version: "Zed's documentation of December 2026",
    evidence: Evidence::Documentation,
    when_edits_apply: "When Zed reads an edit is not documented; a new thread is the safe assumption.",
    reads_beyond_project: true,
    removes_comments: false,
};
const NAMES_BY_PRIORITY: &[&str] = &[
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
];

pub static SPEC: ToolSpec = ToolSpec {
    // `.rules` shows that Zed is in use only if it is a file, because other programs have folders with that name.
    content_marker: Some((
        |view, folder| folder.is_empty() && view.has(".rules") && !view.is_folder(".rules"),
        "a file `.rules` at the root",
    )),
    sources: &[Source::Files(Files {
        level: Level::Root,
        selection: NameSelection::First,
        // A hidden `AGENTS.md` gets a warning unless Zed's own `.rules` hides it. Any other file that hides it may be
        // left over from another tool.
        is_hidden_by_mistake: |hidden_name, loaded_name| hidden_name == "AGENTS.md" && loaded_name != ".rules",
        accepted_entries: AcceptedEntries::RegularFile,
        ..Files::named(NAMES_BY_PRIORITY)
    })],
    start_folder_behavior: Start::AlwaysAtRoot,
    user_files: Some(&UserFiles {
        sources_before_project: &[UserSource::Files(Base::ToolFolder, Files::named(&["AGENTS.md"]))],
        ..UserFiles::in_folder(".config/zed")
    }),
    sync_target: Some(SyncTarget {
        folder_file: Some(".rules"),
        rules: None,
        imports: None,
    }),
    ..ToolSpec::new(Reader::new(&TOOL, SizeRule::Unlimited))
};

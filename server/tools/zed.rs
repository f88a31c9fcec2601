//! Zed: one file at the root, the first of nine names.

use super::readers::files::{Reader, SizeRule};
use super::spec::sync_target::Places;
use super::spec::user_files::{Base, PersonalFiles, PersonalSource};
use super::spec::{Counts, Description, Files, Level, Source, Start};
use crate::model::{Evidence, Tool};

static TOOL: Tool = Tool {
    id: "zed",
    name: "Zed",
    models: "Zed's documentation of December 2026",
    evidence: Evidence::Documentation,
    edits: "When Zed reads an edit is not documented; a new thread is the safe assumption.",
    reads_beyond_project: true,
    removes_comments: false,
};
const NAMES: &[&str] = &[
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

pub static DESCRIPTION: Description = Description {
    // Other programs have folders of that name.
    marked_by_contents: Some((
        |view, folder| folder.is_empty() && view.has(".rules") && !view.is_folder(".rules"),
        "a file `.rules` at the root",
    )),
    sources: &[Source::Files(Files {
        level: Level::Root,
        first_only: true,
        hidden_by_mistake: Some("AGENTS.md"),
        counts: Counts::RegularFile,
        ..Files::named(NAMES)
    })],
    start: Start::Ignored,
    personal: Some(&PersonalFiles {
        first: &[PersonalSource::Files(Base::Own, Files::named(&["AGENTS.md"]))],
        ..PersonalFiles::in_folder(".config/zed")
    }),
    places: Some(Places {
        folder_file: Some(".rules"),
        rules: None,
        imports: None,
    }),
    ..Description::new(Reader::new(&TOOL, SizeRule::Unlimited))
};

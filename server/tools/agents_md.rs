//! The tool spec for the open `AGENTS.md` convention, under which an agent loads one file from each folder from the
//! root down: `AGENTS.override.md`, or else `AGENTS.md`.

use super::readers::files::{Reader, SizeRule};
use super::spec::{AcceptedEntries, Files, Level, NameSelection, Role, Source, ToolSpec};
use crate::model::{Evidence, Tool};

static TOOL: Tool = Tool {
    id: "agents-md",
    name: "The AGENTS.md convention",
    modelled_version: "the convention as published in March 2026",
    evidence: Evidence::Documentation,
    when_edits_apply: "Each agent decides when it reads an edit; most do when a conversation starts.",
    reads_beyond_project: false,
    removes_comments: false,
};

pub static SPEC: ToolSpec = ToolSpec {
    role: Role::Convention,
    markers: &["AGENTS.md", "AGENTS.override.md"],
    sources: &[
        Source::Files(Files {
            selection: NameSelection::First,
            accepted_entries: AcceptedEntries::AnyEntry,
            ..Files::named(&["AGENTS.override.md", "AGENTS.md"])
        }),
        Source::NearMisses(Level::Anywhere, "AGENTS.md"),
    ],
    ..ToolSpec::new(Reader::new(&TOOL, SizeRule::WarnsAbove(256 * 1024)))
};

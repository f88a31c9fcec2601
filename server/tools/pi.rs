//! pi: one file from each folder down to where it starts, and that folder's system prompt.

use super::readers::files::{Reader, SizeRule, leave_out_if_blank};
use super::spec::sync_target::Places;
use super::spec::user_files::{Above, Base, PersonalFiles, PersonalSource, Variable};
use super::spec::{Counts, Description, Files, Level, Order, Repeats, Source, Start};
use crate::model::{Evidence, Tool};

static TOOL: Tool = Tool {
    id: "pi",
    name: "pi",
    models: "pi 1.10.0, in a trusted project",
    evidence: Evidence::Run,
    edits: "An edit takes effect in the next session, or after `/reload`.",
    reads_beyond_project: true,
    removes_comments: false,
};
const FOLDER_FILE: Files = Files {
    first_only: true,
    counts: Counts::RegularFile,
    read: Some(leave_out_if_blank),
    ..Files::named(&["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"])
};

pub static DESCRIPTION: Description = Description {
    marks: &[".pi/"],
    sources: &[
        Source::Files(FOLDER_FILE),
        Source::Files(Files {
            level: Level::Start,
            read: Some(leave_out_if_blank),
            ..Files::named(&[".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md"])
        }),
        Source::NearMisses(Level::Anywhere, "AGENTS.md"),
    ],
    start: Start::Only,
    order: Order::By(|at| {
        (
            isize::from(!at.document.path.ends_with("SYSTEM.md")),
            at.depth,
            String::new(),
        )
    }),
    repeats: Repeats::Once,
    personal: Some(&PersonalFiles {
        moved_by: Some(Variable::NamesFolder("PI_CODING_AGENT_DIR")),
        first: &[PersonalSource::Files(Base::Own, FOLDER_FILE)],
        above: Above::All,
        shared_with_worktrees: Some(&[]),
        ..PersonalFiles::in_folder(".pi/agent")
    }),
    places: Some(Places {
        folder_file: Some("AGENTS.md"),
        rules: None,
        imports: None,
    }),
    ..Description::new(Reader::new(&TOOL, SizeRule::Unlimited))
};

//! The tool spec for pi, which reads one file from each folder down to the start folder, and the system prompt
//! files in the start folder's `.pi/`.

use super::readers::files::{Reader, SizeRule, leave_out_if_blank};
use super::readers::imports::Repeats;
use super::spec::sync_target::SyncTarget;
use super::spec::user_files::{Base, FoldersAboveRoot, ToolFolderEnvVar, UserFiles, UserSource};
use super::spec::{AcceptedEntries, Files, Level, NameSelection, Order, Source, Start, ToolSpec};
use crate::model::{Evidence, Tool};

static TOOL: Tool = Tool {
    id: "pi",
    name: "pi",
    modelled_version: "pi 1.10.0, in a trusted project",
    evidence: Evidence::ComparedWithRealProgram,
    when_edits_apply: "An edit takes effect in the next session, or after `/reload`.",
    reads_beyond_project: true,
    removes_comments: false,
};
const FOLDER_FILE: Files = Files {
    selection: NameSelection::First,
    accepted_entries: AcceptedEntries::RegularFile,
    read: Some(leave_out_if_blank),
    ..Files::named(&["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"])
};

pub static SPEC: ToolSpec = ToolSpec {
    markers: &[".pi/"],
    sources: &[
        Source::Files(FOLDER_FILE),
        Source::Files(Files {
            level: Level::Start,
            read: Some(leave_out_if_blank),
            ..Files::named(&[".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md"])
        }),
        Source::NearMisses(Level::Anywhere, "AGENTS.md"),
    ],
    start_folder_behavior: Start::NoOtherFolders,
    // The system prompt files come first, and then the folder files from the top down.
    order: Order::By(|position| {
        (
            isize::from(!position.document.path.ends_with("SYSTEM.md")),
            position.depth,
            String::new(),
        )
    }),
    when_file_reached_twice: Repeats::Once,
    user_files: Some(&UserFiles {
        folder_variable: Some(ToolFolderEnvVar::NamesFolder("PI_CODING_AGENT_DIR")),
        sources_before_project: &[UserSource::Files(Base::ToolFolder, FOLDER_FILE)],
        folders_read_above_root: FoldersAboveRoot::All,
        worktree_hides_same_name: true,
        ..UserFiles::in_folder(".pi/agent")
    }),
    sync_target: Some(SyncTarget {
        folder_file: Some("AGENTS.md"),
        rules: None,
        imports: None,
    }),
    ..ToolSpec::new(Reader::new(&TOOL, SizeRule::Unlimited))
};

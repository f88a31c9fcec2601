//! The tool spec for OpenCode, which reads the first of `AGENTS.md`, `CLAUDE.md` and `CONTEXT.md`, and the files that
//! its settings list.

#[cfg(test)]
mod tests;

use super::engine::listed_files;
use super::readers::files::{Reader, SizeRule, leave_out_if_blank};
use super::readers::imports::Repeats;
use super::readers::settings::Settings;
use super::readers::settings_file::{SettingKey, SettingType, SettingsFiles, SettingsFolders, SettingsSyntax};
use super::spec::step::Step;
use super::spec::sync_target::SyncTarget;
use super::spec::user_files::{Base, UserDirs, UserFiles, UserSource, Variable};
use super::spec::{AcceptedEntries, Files, Level, Misplaced, NameSelection, Order, Position, Source, Start, ToolSpec};
use crate::model::{Activation, Document, Evidence, Kind, LeftOut, Severity, Shadow, Tool};
use crate::syntax::node::Node;

static TOOL: Tool = Tool {
    id: "opencode",
    name: "OpenCode",
    modelled_version: "OpenCode 1.19.5",
    evidence: Evidence::Run,
    when_edits_apply: "An edit takes effect with the next request. A folder's file arrives when a file there is read.",
    reads_beyond_project: true,
    removes_comments: false,
};
const READER: Reader = Reader::new(&TOOL, SizeRule::Unlimited);
/// The setting that lists more documents to load.
const INSTRUCTIONS_KEY: &str = "instructions";

pub static SPEC: ToolSpec = ToolSpec {
    markers: &["opencode.json", "opencode.jsonc", ".opencode/"],
    sources: &[
        Source::Files(Files {
            selection: NameSelection::First,
            accepted_entries: AcceptedEntries::RegularFile,
            read: Some(leave_out_if_blank),
            ..Files::named(&["AGENTS.md", "CLAUDE.md", "CONTEXT.md"])
        }),
        Source::Listed(INSTRUCTIONS_KEY),
        Source::NearMisses(Level::Anywhere, "AGENTS.md"),
        Source::Misplaced(Misplaced {
            level: Level::Anywhere,
            path: ".opencode/AGENTS.md",
            unless: &[
                "opencode.json",
                "opencode.jsonc",
                ".opencode/opencode.json",
                ".opencode/opencode.jsonc",
            ],
            severity: Severity::Warning,
            cause: "`AGENTS.md` is not read inside `.opencode/`",
            help: "move it one folder up, or list it under `instructions` in `opencode.json`",
        }),
    ],
    start: Start::BelowByPrefix,
    filter: Some(hide_later_names),
    order: Order::By(nearest_first),
    repeats: Repeats::OncePerName,
    settings: Some(SettingsFiles {
        paths: &[
            "opencode.json",
            "opencode.jsonc",
            ".opencode/opencode.json",
            ".opencode/opencode.jsonc",
        ],
        folders: SettingsFolders::DownToStart,
        root_paths: &[],
        syntax: SettingsSyntax::Jsonc,
        when_broken: "does not start with these settings",
        read: read_settings,
        keys: &[SettingKey::of_type(INSTRUCTIONS_KEY, SettingType::Texts)],
        check: None,
    }),
    personal: Some(&UserFiles {
        moved_by: Some(Variable::NamesParent("XDG_CONFIG_HOME")),
        first: &[UserSource::CustomSource(user_folder_file)],
        settings: &[
            (Base::ToolFolder, "opencode.json"),
            (Base::ToolFolder, "opencode.jsonc"),
        ],
        ..UserFiles::in_folder(".config/opencode")
    }),
    sync_target: Some(SyncTarget {
        folder_file: Some("AGENTS.md"),
        rules: None,
        imports: None,
    }),
    ..ToolSpec::new(READER)
};

fn nearest_first(at: &Position) -> (isize, isize, String) {
    let group = if at.document.path.is_personal() {
        0
    } else {
        1 + isize::from(at.document.kind == Kind::Rule)
    };
    (group, -at.depth, String::new())
}

fn read_settings(root: &Node, settings: &mut Settings) {
    let entries = listed_files::within_limit(root, INSTRUCTIONS_KEY).0.into_iter();
    settings.listed.extend(entries.map(|(entry, _)| entry.to_owned()));
}

fn user_folder_file(user_dirs: &UserDirs, _: &Settings) -> Vec<Document> {
    let reads_claude_md = user_dirs
        .personal
        .variable("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")
        .is_none();
    let paths = [
        user_dirs.resolve(Base::ToolFolder, "AGENTS.md"),
        user_dirs
            .resolve(Base::Home, ".claude/CLAUDE.md")
            .filter(|_| reads_claude_md),
    ];
    let first = paths.into_iter().flatten().find(|file| user_dirs.disk().has(file));
    first
        .map(|file| READER.open(user_dirs.disk(), Kind::FolderFile, &file))
        .into_iter()
        .collect()
}

/// Leaves out the project's folder files that load at the start, except those with the most preferred name among them. So an
/// `AGENTS.md` in one of these folders hides a `CLAUDE.md` in any other.
fn hide_later_names(steps: &mut [Step]) {
    let is_at_start = |step: &Step| {
        step.source_index.is_some()
            && step.load_state == Ok(Activation::Always)
            && step.document.kind == Kind::FolderFile
    };
    let best = steps
        .iter()
        .filter(|step| is_at_start(step))
        .min_by_key(|step| step.name_rank);
    let Some((rank, winner)) = best.map(|step| (step.name_rank, step.document.path.clone())) else {
        return;
    };
    for step in steps
        .iter_mut()
        .filter(|step| is_at_start(step) && step.name_rank > rank && step.document.loads())
    {
        step.load_state = Err(LeftOut::Shadowed(Shadow::TurnsOffName(winner.clone())));
    }
}

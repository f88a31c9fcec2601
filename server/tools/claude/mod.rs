//! The tool spec for Claude Code. In each folder, it reads `CLAUDE.md`, `.claude/CLAUDE.md`, the rules in
//! `.claude/rules` and `CLAUDE.local.md`, with their imports. Where there is no `CLAUDE.md`, it reads `AGENTS.md`.

mod excludes;
mod imports;
pub mod paths;
mod plugins;
mod settings;
mod skills;
#[cfg(test)]
mod tests;
mod text;
mod transcripts;
mod user_files;
mod yaml_repair;

use super::readers::files::{Reader, SizeRule};
use super::readers::front_matter_format::FrontMatterFormat;
use super::readers::imports::{ImportWalk, Repeats};
use super::readers::rule_folder::RuleFolder;
use super::readers::settings::Settings;
use super::readers::settings_file::{SettingKey, SettingType, SettingsFiles, SettingsFolders, SettingsSyntax};
use super::spec::step::Step;
use super::spec::sync_target::{ImportForm, RuleFormat, SyncTarget, paths_front_matter};
use super::spec::{Files, Hook, Imports, Level, Misplaced, Order, Source, Start, ToolSpec};
use crate::model::{Activation, Evidence, Kind, Origin, Severity, Tool, Unsearched};
use crate::syntax::node::Node;
use crate::syntax::path;

static TOOL: Tool = Tool {
    id: "claude",
    name: "Claude Code",
    modelled_version: "Claude Code 2.1.358",
    evidence: Evidence::ComparedWithRealProgram,
    when_edits_apply: "An edit takes effect in the next session, or, for a document that is not loaded yet, when the agent first uses a file that it applies to.",
    reads_beyond_project: true,
    removes_comments: true,
};
const READER: Reader = Reader {
    has_imports: true,
    ..Reader::new(&TOOL, SizeRule::RefusesAbove(4 * 1024 * 1024))
};
const SETTINGS_PATHS: &[&str] = &[".claude/settings.json", ".claude/settings.local.json"];
static FRONT_MATTER: FrontMatterFormat = FrontMatterFormat {
    schema: &paths::SCHEMA,
    dialect: paths::DIALECT,
    read: text::read_rule,
};
const RULES: RuleFolder = RuleFolder::new(".claude/rules", ".md", &FRONT_MATTER);

/// Describes folder files with these names. Claude Code calls them memory files.
const fn memory_files(names: &'static [&'static str]) -> Files {
    Files {
        read: Some(text::read_folder_file),
        ..Files::named(names)
    }
}

pub static SPEC: ToolSpec = ToolSpec {
    markers: &["CLAUDE.md", "CLAUDE.local.md", ".claude/", ".claude-plugin/"],
    sources: &[
        Source::Files(memory_files(&["CLAUDE.md", ".claude/CLAUDE.md"])),
        Source::Rules(Level::Anywhere, &[RULES]),
        Source::Files(memory_files(&["CLAUDE.local.md"])),
        Source::Files(Files {
            are_fallbacks: true,
            ..memory_files(&["AGENTS.md", ".claude/AGENTS.md"])
        }),
        // The remaining sources load nothing. They report files that have a slightly wrong name or location.
        Source::NearMisses(Level::Anywhere, "CLAUDE.md"),
        Source::Misplaced(Misplaced {
            level: Level::Anywhere,
            path: ".claude/CLAUDE.local.md",
            unless_folder_has: &[],
            severity: Severity::Warning,
            cause: "`CLAUDE.local.md` is not read inside `.claude/`",
            help: "move it one folder up",
        }),
    ],
    why_not_searched: |_, folder| {
        path::ends_with_segments(path::parent(folder), ".claude/worktrees").then_some(Unsearched::OwnWorktree)
    },
    skill_config: Some(&skills::SKILLS),
    plugins: Some(plugins::PLUGINS),
    user_files: Some(&user_files::FILES),
    hook: Some(Hook {
        settings: SETTINGS_PATHS,
        // The name of this tool in Majordomus's configuration.
        majordomus_provider_names: &["claude-code"],
        max_response_length: 10_000,
    }),
    // Folders below the start folder load on touch. Folders beside it never load.
    start_folder_behavior: Start::SubfoldersOnTouch,
    order: Order::OnTouchBy(order_on_touch),
    // A file that is reached twice, through links or imports, loads only the first time.
    when_file_reached_twice: Repeats::Once,
    imports: Some(Imports {
        // Claude Code follows at most four imports in a row.
        walk: ImportWalk::with_max_import_depth(4),
        read: text::read_imported,
        needs_approval_outside_start: true,
        stays_in_start_repository: false,
    }),
    settings: Some(SettingsFiles {
        paths: SETTINGS_PATHS,
        folders: SettingsFolders::Start,
        extra_files_at_project_root: &[".claude/settings.local.json"],
        syntax: SettingsSyntax::Json,
        parse_failure_outcome: "ignores this whole file",
        read: read_settings,
        keys: &[SettingKey::of_type(excludes::KEY, SettingType::Texts)],
        check: Some(excludes::check),
    }),
    sync_target: Some(SyncTarget {
        folder_file: Some("CLAUDE.md"),
        rules: Some(RuleFormat::new(&RULES, paths_front_matter)),
        imports: Some(ImportForm {
            suffixes: &[".md", ".txt"],
            folder_for_imported_rule_copies: None,
        }),
    }),
    ..ToolSpec::new(READER)
};

/// Applies one parsed settings file on top of the earlier ones.
fn read_settings(root: &Node, settings: &mut Settings) {
    excludes::read(root, settings);
    skills::read_settings(root, settings);
    plugins::read_settings(root, settings);
    settings::read(root, settings);
}

/// Returns the sort key of a document that Claude Code loads on touch.
///
/// The user's rules come first. Then come the folders below the start folder, each with its files before its rules,
/// then the rules of the start folder and above, and last the `AGENTS.md` files that stand in for a missing
/// `CLAUDE.md`. The key is the rank of the document's folder, and whether the document goes last among those of that
/// rank.
fn order_on_touch(step: &Step) -> (usize, bool) {
    // A `Step` is one document on its way into the chain. `load_state` says when it loads, or why it does not.
    match step.load_state {
        _ if step.document.path.origin == Origin::User => (0, false),
        _ if step.is_fallback => (usize::MAX, true),
        // The document's folder loads at the start, so it is the start folder or one above it.
        Ok(Activation::Always) => (usize::MAX, false),
        _ => (step.folder.len(), step.document.kind == Kind::Rule),
    }
}

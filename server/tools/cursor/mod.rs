//! The tool spec for Cursor, which reads `.mdc` rules in any `.cursor/rules`, a few Markdown files, and the legacy
//! `.cursorrules`.

mod mdc;
mod skills;
#[cfg(test)]
mod tests;

use super::readers::files::{Reader, SizeRule};
use super::readers::rule_folder::RuleFolder;
use super::spec::sync_target::{RuleForm, SyncTarget};
use super::spec::user_files::{Above, Base, UserFiles, UserSource};
use super::spec::{AcceptedEntries, Files, Level, Misplaced, Source, ToolSpec};
use crate::model::{Evidence, Severity, Tool};

static TOOL: Tool = Tool {
    id: "cursor",
    name: "Cursor",
    models: "the loader in `@cursor/sdk` 1.5.3 and Cursor's documentation; not run",
    evidence: Evidence::Source,
    edits: "When Cursor reads an edit is not documented; a new chat is the safe assumption.",
    reads_beyond_project: true,
    removes_comments: false,
};
const RULES: RuleFolder = RuleFolder {
    any_case_at_root: true,
    mistaken_for: &[".cursor/rule", ".cursor/rules.md", ".cursorrules", ".cursorrules.md"],
    ..RuleFolder::new(".cursor/rules", ".mdc", &mdc::FRONT_MATTER)
};

/// The files that Cursor reads outside the project. Its user and team rules are stored in the account, and so cannot be
/// known.
static PERSONAL: UserFiles = UserFiles {
    first: &[UserSource::Rules(
        Base::ToolFolder,
        RuleFolder { path: "rules", ..RULES },
    )],
    above: Above::All,
    ..UserFiles::in_folder(".cursor")
};

pub static SPEC: ToolSpec = ToolSpec {
    markers: &[".cursor/", ".cursorrules"],
    misplaced_markers: &[".cursorrules.md"],
    sources: &[
        Source::Files(Files {
            counts: AcceptedEntries::AnyEntry,
            drops_same_text: true,
            ignore_file: Some(".cursorignore"),
            size: Some(SizeRule::CutsAt(102_400)),
            ..Files::named(&["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md"])
        }),
        Source::Files(Files {
            level: Level::Root,
            ..Files::named(&[".cursorrules"])
        }),
        Source::Misplaced(Misplaced {
            level: Level::BelowRoot,
            path: ".cursorrules",
            unless: &[],
            severity: Severity::Hint,
            cause: "`.cursorrules` counts only at the root",
            help: "move its text to an `AGENTS.md` here",
        }),
        Source::Rules(Level::Anywhere, &[RULES]),
        Source::BesideRules(Level::Anywhere, &RULES),
    ],
    skipped_folders: &[
        "node_modules",
        ".git",
        ".turbo",
        ".next",
        ".cache",
        ".pnpm",
        ".yarn",
        "dist",
        "build",
        "out",
        "target",
        ".vscode",
        ".idea",
        "venv",
        "__pycache__",
        "logs",
        "tmp",
        "temp",
    ],
    skill_config: Some(&skills::SKILLS),
    personal: Some(&PERSONAL),
    skips_ignored_folders: true,
    nests_only_in_git: true,
    sync_target: Some(SyncTarget {
        folder_file: None,
        rules: Some(RuleForm::of(&RULES, mdc::write_front_matter)),
        imports: None,
    }),
    ..ToolSpec::new(Reader::new(&TOOL, SizeRule::Unlimited))
};

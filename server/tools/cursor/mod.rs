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
use crate::db::View;
use crate::model::{Evidence, Severity, Tool, Unsearched};

static TOOL: Tool = Tool {
    id: "cursor",
    name: "Cursor",
    modelled_version: "the loader in `@cursor/sdk` 1.5.3 and Cursor's documentation; not run",
    evidence: Evidence::Source,
    when_edits_apply: "When Cursor reads an edit is not documented; a new chat is the safe assumption.",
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
            accepted_entries: AcceptedEntries::AnyEntry,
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
    why_not_searched,
    skill_config: Some(&skills::SKILLS),
    personal: Some(&PERSONAL),
    sync_target: Some(SyncTarget {
        folder_file: None,
        rules: Some(RuleForm::new(&RULES, mdc::write_front_matter)),
        imports: None,
    }),
    ..ToolSpec::new(Reader::new(&TOOL, SizeRule::Unlimited))
};

/// Folder names that the search for nested documents does not enter, in any letter case.
const SKIPPED_FOLDERS: &[&str] = &[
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
];

/// Cursor searches for nested documents only in a git repository, and skips ignored folders and `SKIPPED_FOLDERS`.
fn why_not_searched(view: &View, folder: &str) -> Option<Unsearched> {
    let lower_case = folder.to_ascii_lowercase();
    let skipped = |name| SKIPPED_FOLDERS.iter().copied().find(|skipped| *skipped == name);
    // The substring test comes first because it is cheaper than comparing each segment of a deep path.
    if SKIPPED_FOLDERS.iter().any(|name| lower_case.contains(name))
        && let Some(name) = lower_case.split('/').find_map(skipped)
    {
        return Some(Unsearched::SkippedName(name));
    }
    if view.is_in_git() {
        view.is_ignored(folder).then_some(Unsearched::Ignored)
    } else {
        (!folder.is_empty()).then_some(Unsearched::OutsideGit)
    }
}

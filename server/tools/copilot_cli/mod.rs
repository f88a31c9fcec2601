//! The tool spec for GitHub Copilot. Its command line and its default agent in VS Code share one loader.

mod rules;
mod skills;
#[cfg(test)]
mod tests;

use super::copilot;
use super::readers::files::{Reader, SizeRule, leave_out_if_blank};
use super::readers::imports::{self, ImportWalk, Repeats, unseen};
use super::readers::rule_folder::RuleFolder;
use super::readers::settings::Settings;
use super::readers::settings_file::SettingsFiles;
use super::spec::sync_target::{RuleFormat, SyncTarget};
use super::spec::user_files::{Base, ToolFolderEnvVar, UserFiles, UserSource};
use super::spec::{Files, Imports, LetterCase, Level, Order, Position, Source, ToolSpec};
use crate::db::{ReadError, View};
use crate::model::{Code, Document, Evidence, Fix, Import, Kind, Severity, Tool};
use crate::syntax::markdown::imports::{WrittenImport, outside_code};
use crate::syntax::node::Node;
use crate::syntax::{limits, path};

static TOOL: Tool = Tool {
    id: "copilot-cli",
    name: "Copilot",
    modelled_version: "Copilot CLI 1.0.102, whose loader VS Code's default agent shares",
    evidence: Evidence::ComparedWithRealProgram,
    when_edits_apply: "An edit takes effect in the next session. Rules for a file load only when the agent reads that file.",
    reads_beyond_project: true,
    removes_comments: false,
};
/// A fragment for an import's path. Claude Code ignores it, and Copilot finds no file with that name.
const CLAUDE_ONLY_FRAGMENT: &str = "#for-claude";
const MAIN_INSTRUCTIONS: &str = ".github/copilot-instructions.md";
/// Copilot's own rule folder. Copilot calls its rules instructions.
const INSTRUCTIONS: RuleFolder = RuleFolder {
    // Repeating the suffix here makes it match in any letter case.
    extra_case_insensitive_suffixes: &[".instructions.md"],
    ..RuleFolder::new(".github/instructions", ".instructions.md", &rules::INSTRUCTIONS)
};
/// Claude Code's rule folder, which Copilot reads too. It belongs to another tool, so its files
/// are not reported as mistakes.
const CLAUDE_RULES: RuleFolder = RuleFolder {
    extra_case_insensitive_suffixes: &[".md"],
    belongs_to_another_tool: true,
    ..RuleFolder::new(".claude/rules", ".md", &rules::CLAUDE_RULE)
};

/// Returns a source for folder files with these names, in the folders that `level` selects. Names match in any letter
/// case, and the first match in the folder's listing wins.
const fn folder_files(level: Level, names: &'static [&'static str], read: fn(&View, &mut Document)) -> Source {
    Source::Files(Files {
        level,
        letter_case: LetterCase::FirstMatchIgnoringCase,
        read: Some(read),
        ..Files::named(names)
    })
}

pub static SPEC: ToolSpec = ToolSpec {
    root_markers: copilot::PROJECT_PATHS,
    content_marker: Some((copilot::has_own_settings, "a setting for Copilot Local")),
    sources: &[
        folder_files(
            Level::Anywhere,
            &[MAIN_INSTRUCTIONS, "AGENTS.md", "CLAUDE.md"],
            read_with_imports,
        ),
        folder_files(Level::NotRootOrStart, &[".claude/CLAUDE.md"], read_with_imports),
        folder_files(Level::Anywhere, &["GEMINI.md"], leave_out_if_blank),
        // Rule folders count everywhere except in the folders between the root and the start folder.
        Source::Rules(Level::NotBetweenRootAndStart, &[INSTRUCTIONS, CLAUDE_RULES]),
    ],
    order: Order::By(sort_key),
    // A file's text is inlined wherever it is imported, and the chain lists the file once.
    when_file_reached_twice: Repeats::Inlined,
    drops_same_text_at_start: true,
    loads_links_once_per_group: true,
    links_resolved_on_touch: &["copilot-instructions.md", "AGENTS.md", "CLAUDE.md"],
    patterns_are_root_relative: true,
    imports: Some(Imports {
        // Copilot follows at most eight imports in a row.
        walk: ImportWalk::with_max_import_depth(8),
        read: read_imported,
        needs_approval_outside_start: false,
        stays_in_start_repository: true,
    }),
    settings: Some(SettingsFiles {
        read: read_settings,
        ..copilot::VS_CODE_SETTINGS
    }),
    skill_config: Some(&skills::SKILLS),
    user_files: Some(&UserFiles {
        // This environment variable names a folder to use in place of `~/.copilot`.
        folder_variable: Some(ToolFolderEnvVar::NamesFolder("COPILOT_HOME")),
        sources_before_project: &[
            UserSource::Files(
                Base::ToolFolder,
                Files {
                    read: Some(leave_out_if_blank),
                    ..Files::named(&["copilot-instructions.md"])
                },
            ),
            UserSource::Rules(
                Base::ToolFolder,
                RuleFolder {
                    path: "instructions",
                    ..INSTRUCTIONS
                },
            ),
        ],
        // The user's files can import only from the tool's folder, or from the repository that contains it.
        confines_imports_to_tool_folder: true,
        read_state_outside_settings_files: skills::read_disabled_skills,
        ..UserFiles::in_folder(".copilot")
    }),
    sync_target: Some(SyncTarget {
        folder_file: None,
        rules: Some(RuleFormat::new(&INSTRUCTIONS, rules::write_front_matter)),
        imports: None,
    }),
    ..ToolSpec::new(Reader {
        has_imports: true,
        ..Reader::new(&TOOL, SizeRule::Unlimited)
    })
};

/// Reads the folders that VS Code's settings add. VS Code passes them to the agent, and cannot turn a folder off.
fn read_settings(root: &Node, settings: &mut Settings) {
    copilot::read_settings(root, settings);
    settings.rule_folders.retain(|(_, is_on)| *is_on);
}

/// Returns a document's sort key: its group, its folder's depth, and an unused name. Folders above the root count as
/// the root. The groups are:
///
/// - 0: `copilot-instructions.md` in the root or the start folder
/// - 1: the other folder files there
/// - 2: the files of the folders between the root and the start folder
/// - 3: the rules of the root and the start folder
/// - 4: the other documents, which load on touch
fn sort_key(position: &Position) -> (isize, isize, String) {
    let is_in_root_or_start_folder = position.depth <= 0 || position.is_in_nested_root || position.is_in_start_folder;
    let (group, depth) = match position.document.kind {
        Kind::Rule if is_in_root_or_start_folder => (3, position.depth),
        // Documents that load on touch are ordered from the touched file upwards.
        _ if !position.is_at_start => (4, -position.depth),
        _ if !is_in_root_or_start_folder => (2, position.depth),
        _ => (
            isize::from(!path::ends_with_any_case(
                &position.document.path,
                "copilot-instructions.md",
            )),
            position.depth,
        ),
    };
    (group, depth, String::new())
}

/// Reads a file that another document imports. Copilot refuses the file unless it is UTF-8.
fn read_imported(view: &View, document: &mut Document) {
    if matches!(
        view.read(&document.path, limits::DOCUMENT_BYTES),
        Err(ReadError::NotUtf8 { .. })
    ) {
        document.diagnostics.clear();
        document
            .refuse(Code::Unreadable, 0..0, "it imports only UTF-8")
            .help("save it as UTF-8");
    } else {
        read_with_imports(view, document);
    }
}

/// Records a document's imports, and reports an import of the `AGENTS.md` beside it, which Copilot already loads.
fn read_with_imports(view: &View, document: &mut Document) {
    leave_out_if_blank(view, document);
    // A mention is an `@path` in the text. It is an import only if the path is relative and has a `.` or a `/`.
    let without_end_punctuation = |WrittenImport { path, span }| {
        let trimmed_path = path.trim_end_matches(['.', ',', ')', '"']);
        // A `#fragment` counts as a part of the name, so an import with one is meant for another agent.
        let is_import =
            trimmed_path.contains(['.', '/']) && !path::is_absolute(trimmed_path) && !trimmed_path.contains(".md#");
        is_import.then(|| WrittenImport {
            // The extra byte is the `@`.
            span: span.start..span.start + 1 + trimmed_path.len(),
            path: trimmed_path.into(),
        })
    };
    let find_mentions = |text: &str| {
        // An `@` counts after white space or one of these characters.
        let openers = ['(', '"', crate::syntax::lines::BOM];
        let search_indented_code = true;
        let mentions = outside_code(text, &openers, search_indented_code);
        mentions.into_iter().filter_map(without_end_punctuation).collect()
    };
    let folder = path::parent(&document.path).to_owned();
    let mentions = unseen::find_imports_and_warn_about_overlooked(view, document, &folder, find_mentions);
    imports::record_all(view, document, &folder, mentions, imports::Boundary::Project);
    let agents_md = path::join(&folder, "AGENTS.md");
    let imports_agents_md = |import: &&Import| import.target.as_ref().is_ok_and(|file| *file == agents_md);
    if let Some(import) = document
        .imports
        .iter()
        .find(imports_agents_md)
        .filter(|_| !document.is_at(&agents_md))
    {
        let message = "Copilot gets `AGENTS.md` twice: it reads that file by itself too".to_owned();
        let (span, is_for_claude) = (import.span.clone(), path::name(&document.path) == "CLAUDE.md");
        let fix = Fix {
            is_unambiguous: false,
            ..Fix::replace(
                "Import it for Claude Code only",
                span.end..span.end,
                CLAUDE_ONLY_FRAGMENT,
            )
        };
        let help = match is_for_claude {
            true => format!(
                "add `{CLAUDE_ONLY_FRAGMENT}` to the path: Claude Code still follows the import, and Copilot does not"
            ),
            false => "remove the import".into(),
        };
        document
            .report(Severity::Hint, Code::LoadedTwice, span, message)
            .help(help)
            .fix(is_for_claude.then_some(fix));
    }
}

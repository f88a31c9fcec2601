//! The tool spec for OpenAI Codex, which reads one file from each folder down to the start folder, within a shared byte
//! budget.

mod role_keys;
mod skills;
#[cfg(test)]
mod tests;
mod transcripts;
mod user_files;

use super::readers::files::{Reader, SizeRule};
use super::readers::imports::{self, Destination};
use super::readers::settings::Settings;
use super::readers::settings_file::{SettingKey, SettingType, SettingsFiles, SettingsFolders, SettingsSyntax};
use super::spec::sync_target::SyncTarget;
use super::spec::{AcceptedEntries, Budget, Files, Hook, Level, Misplaced, NameSelection, Source, Start, ToolSpec};
use crate::db::View;
use crate::model::words::code;
use crate::model::{Code, Document, Evidence, Severity, Tool};
use crate::syntax::markdown::embedded_documents;
use crate::syntax::markdown::imports::{WrittenImport, in_prose, own_line};
use crate::syntax::node::{Node, Value};
use crate::syntax::{limits, path};

static TOOL: Tool = Tool {
    id: "codex",
    name: "Codex",
    modelled_version: "Codex 0.177.3, in a trusted project",
    evidence: Evidence::ComparedWithRealProgram,
    when_edits_apply: "An edit takes effect in the next session.",
    reads_beyond_project: true,
    removes_comments: false,
};
/// The names of the folder file. In each folder, Codex reads the first that exists.
const FOLDER_FILE_NAMES: &[&str] = &["AGENTS.override.md", "AGENTS.md"];
/// The name of Codex's settings file.
const CONFIG_FILE_NAME: &str = "config.toml";
/// The setting that limits the total size of the folder files that Codex loads.
const BUDGET_KEY: &str = "project_doc_max_bytes";
/// The setting that lists more names to try in a folder that has none of `FOLDER_FILE_NAMES`.
const FALLBACK_NAMES_KEY: &str = "project_doc_fallback_filenames";

pub static SPEC: ToolSpec = ToolSpec {
    markers: &[".codex/"],
    // Codex reads these without any set-up, so where one exists its chain is shown even without a marker.
    names_read_without_setup: &["AGENTS.override.md", "AGENTS.md", ".agents/skills/"],
    sources: &[
        Source::Files(Files {
            selection: NameSelection::First,
            accepted_entries: AcceptedEntries::RegularFile,
            // `FALLBACK_NAMES_KEY` can add to the names.
            has_configurable_names: true,
            read: Some(check_imports),
            ..Files::named(FOLDER_FILE_NAMES)
        }),
        // The remaining sources load nothing. They report files that have a slightly wrong name or location.
        Source::NearMisses(Level::Anywhere, "AGENTS.md"),
        Source::Misplaced(Misplaced {
            level: Level::Anywhere,
            path: "AGENTS.local.md",
            unless_folder_has: &[],
            severity: Severity::Hint,
            cause: "it does not know this name",
            help: "use `AGENTS.override.md`, which replaces `AGENTS.md`",
        }),
        Source::Misplaced(Misplaced {
            level: Level::Anywhere,
            path: ".codex/AGENTS.md",
            unless_folder_has: &[],
            severity: Severity::Warning,
            cause: "`AGENTS.md` is not read inside `.codex/`",
            help: "move it one folder up",
        }),
        Source::Misplaced(Misplaced {
            level: Level::Root,
            path: "CLAUDE.md",
            // `CLAUDE.md` is not reported if the folder also has a file that Codex reads.
            unless_folder_has: FOLDER_FILE_NAMES,
            severity: Severity::Info,
            cause: "it reads only `AGENTS.md` by default, and there is none",
            help: "add the name to `project_doc_fallback_filenames` in `.codex/config.toml`",
        }),
    ],
    skill_config: Some(&skills::SKILLS),
    user_files: Some(&user_files::FILES),
    hook: Some(Hook {
        settings: &[".codex/hooks.json"],
        // The names of this tool in Majordomus's configuration.
        majordomus_provider_names: &["codex", "agents"],
        max_response_length: 10_000,
    }),
    // Only the folders from the root down to the start folder load. Nothing loads on touch.
    start_folder_behavior: Start::NoOtherFolders,
    budget: Some(Budget {
        bytes: 32 * 1024,
        help: "shorten these files, or raise `project_doc_max_bytes` in `.codex/config.toml`",
    }),
    settings: Some(SettingsFiles {
        paths: &[".codex/config.toml"],
        folders: SettingsFolders::DownToStart,
        extra_files_at_project_root: &[],
        syntax: SettingsSyntax::Toml,
        parse_failure_outcome: "does not start with these settings",
        read: read_settings,
        keys: &[
            SettingKey::of_type(BUDGET_KEY, SettingType::Count),
            SettingKey::of_type(FALLBACK_NAMES_KEY, SettingType::Texts),
        ],
        check: None,
    }),
    sync_target: Some(SyncTarget {
        folder_file: Some("AGENTS.md"),
        rules: None,
        imports: None,
    }),
    ..ToolSpec::new(Reader::new(&TOOL, SizeRule::Budgeted))
};

/// Reports the first line that holds only `@path`. Such a line is meant as an import, but Codex has no imports.
fn check_imports(view: &View, document: &mut Document) {
    let (text, folder) = (document.text(), path::parent(&document.path));
    if !document.body_text().starts_with('@') && !text.contains("\n@") {
        return;
    }
    let is_meant_as_import = |mention: &&WrittenImport| {
        own_line(text, &mention.span).is_some()
            // Skip an import that is followed by a generated copy of the imported text.
            && !embedded_documents::is_followed_by_expanded_import(text, mention.span.start)
            && matches!(imports::destination(view, folder, &mention.path), Destination::File(_))
    };
    if let Some(first_import) = in_prose(text, 0).iter().find(is_meant_as_import) {
        let message = format!(
            "Codex gets only the name {}: it does not support imports",
            code(&first_import.path)
        );
        document
            .report(Severity::Info, Code::BrokenImport, first_import.span.clone(), message)
            .help("put the text in this file, or write a sentence that tells the model to read that one");
    }
}

/// Applies one parsed `config.toml` on top of the earlier ones.
fn read_settings(config: &Node, settings: &mut Settings) {
    skills::read_settings(config, settings);
    if let Some(Value::Number(bytes)) = config.get(BUDGET_KEY).map(|node| &node.value) {
        settings.budget = bytes.parse().ok().or(settings.budget);
    }
    if let Some(fallback_names) = config.get(FALLBACK_NAMES_KEY) {
        let configured_names = fallback_names
            .texts()
            .take(limits::CONFIGURED_NAMES)
            .map(|(name, _)| name.trim());
        let names = settings.folder_file_names.insert(Vec::new());
        for name in FOLDER_FILE_NAMES.iter().copied().chain(configured_names) {
            if !name.is_empty() && !name.contains('/') && !names.iter().any(|earlier_name| earlier_name == name) {
                names.push(name.to_owned());
            }
        }
    }
}

//! OpenAI Codex: one file from each folder on the way to where it starts, within one shared budget of bytes.

use super::common::files::{Reader, SizeRule};
use super::common::settings_file::{SettingKey, SettingType, SettingsSyntax};
use super::description::{
    Budget, Counts, Description, Files, Level, Settings, SettingsFiles, SettingsFolders, Source, Start, Stray,
};
use super::loader::Hook;
use crate::model::{Severity, Tool};
use crate::syntax::limits;
use crate::syntax::node::{Node, Value};

static TOOL: Tool = Tool {
    id: "codex",
    name: "Codex",
    models: "Codex 0.177.3, in a trusted project",
    edits: "An edit takes effect in the next session.",
    reads_beyond_project: true,
    removes_comments: false,
};
const NAMES: &[&str] = &["AGENTS.override.md", "AGENTS.md"];
const BUDGET_KEY: &str = "project_doc_max_bytes";
const FALLBACKS_KEY: &str = "project_doc_fallback_filenames";

pub static DESCRIPTION: Description = Description {
    marks: &[".codex/"],
    implied_by: NAMES,
    sources: &[
        Source::Files(Files {
            first_only: true,
            counts: Counts::RegularFile,
            is_configurable: true,
            ..Files::named(NAMES)
        }),
        Source::NearMisses(Level::Anywhere, "AGENTS.md"),
        Source::Stray(Stray {
            level: Level::Anywhere,
            path: "AGENTS.local.md",
            severity: Severity::Hint,
            cause: "it does not know this name",
            help: "use `AGENTS.override.md`, which replaces `AGENTS.md`",
        }),
        Source::Stray(Stray {
            level: Level::Anywhere,
            path: ".codex/AGENTS.md",
            severity: Severity::Warning,
            cause: "`AGENTS.md` is not read inside `.codex/`",
            help: "move it one folder up",
        }),
    ],
    hook: Some(Hook {
        settings: &[".codex/hooks.json"],
        providers: &["codex", "agents"],
    }),
    start: Start::Only,
    budget: Some(Budget {
        bytes: 32 * 1024,
        help: "shorten these files, or raise `project_doc_max_bytes` in `.codex/config.toml`",
    }),
    settings: Some(SettingsFiles {
        paths: &[".codex/config.toml"],
        folders: SettingsFolders::DownToStart,
        root_paths: &[],
        syntax: SettingsSyntax::Toml,
        when_broken: "does not start with these settings",
        read: read_settings,
        keys: &[
            SettingKey::of_type(BUDGET_KEY, SettingType::Count),
            SettingKey::of_type(FALLBACKS_KEY, SettingType::Texts),
        ],
        check: None,
    }),
    ..Description::new(Reader::new(&TOOL, SizeRule::Budgeted))
};

fn read_settings(config: &Node, settings: &mut Settings) {
    if let Some(Value::Number(bytes)) = config.get(BUDGET_KEY).map(|node| &node.value) {
        settings.budget = bytes.parse().ok().or(settings.budget);
    }
    if let Some(fallbacks) = config.get(FALLBACKS_KEY) {
        let configured = fallbacks
            .texts()
            .take(limits::CONFIGURED_NAMES)
            .map(|(name, _)| name.trim());
        let names = settings.names.insert(Vec::new());
        for name in NAMES.iter().copied().chain(configured) {
            if !name.is_empty() && !name.contains('/') && !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
    }
}

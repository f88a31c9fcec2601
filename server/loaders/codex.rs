//! OpenAI Codex: one file from each folder on the way to where it starts, within one shared budget of bytes.

use super::common::files::{Reader, SizeRule};
use super::common::settings_file::SettingKey;
use super::description::{
    Budget, Counts, Description, Files, Level, Settings, SettingsFiles, SettingsFolders, Source, Start, Stray,
};
use crate::model::{Severity, Tool};
use crate::project::View;
use crate::syntax::node::Value;
use crate::syntax::{limits, toml};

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
    start: Start::Only,
    budget: Some(Budget {
        bytes: 32 * 1024,
        help: "shorten these files, or raise `project_doc_max_bytes` in `.codex/config.toml`",
    }),
    settings: Some(SettingsFiles {
        paths: &[".codex/config.toml"],
        folders: SettingsFolders::DownToStart,
        root_paths: &[],
        read: read_settings,
        keys: &[SettingKey::named(BUDGET_KEY), SettingKey::named(FALLBACKS_KEY)],
        check: None,
    }),
    ..Description::new(Reader::new(&TOOL, SizeRule::Budgeted))
};

fn read_settings(view: &View, file: &str, settings: &mut Settings) {
    let Some(config) = view.text(file).and_then(|source| toml::parse(&source.text).ok()) else {
        return;
    };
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

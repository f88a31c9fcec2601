//! One module per tool. Most are a description, from which `described/` derives the loader.

mod agents_md;
mod antigravity;
mod claude;
mod cline;
mod codex;
mod copilot;
mod copilot_cli;
mod cursor;
pub mod elowen;
mod engine;
mod gemini;
mod junie;
mod kiro;
mod loader;
pub mod majordomus;
mod opencode;
mod pi;
mod qwen;
mod readers;
mod spec;
#[cfg(test)]
mod tests;
mod windsurf;
mod zed;

pub use loader::{Loader, Role, Survey};
pub use readers::files::RESTORE_LINKS;
pub use readers::front_matter_mistakes::SCOPING_KEYS;
pub use spec::sync_target::{ImportForm, Places};

use crate::model::Tool;

/// In the order in which answers list them.
pub static ALL: &[&dyn Loader] = &[
    &elowen::DESCRIPTION,
    &majordomus::Majordomus,
    &claude::DESCRIPTION,
    &codex::DESCRIPTION,
    &copilot::DESCRIPTION,
    &cursor::DESCRIPTION,
    &gemini::DESCRIPTION,
    &agents_md::DESCRIPTION,
    &copilot_cli::DESCRIPTION,
    &opencode::DESCRIPTION,
    &cline::DESCRIPTION,
    &qwen::DESCRIPTION,
    &pi::DESCRIPTION,
    &antigravity::DESCRIPTION,
    &kiro::DESCRIPTION,
    &windsurf::DESCRIPTION,
    &junie::DESCRIPTION,
    &zed::DESCRIPTION,
];

pub fn ids() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|loader| loader.tool().id)
}

/// Of the tools that `sync` can write for.
pub fn target_ids() -> impl Iterator<Item = &'static str> {
    ALL.iter()
        .filter(|loader| loader.places().is_some())
        .map(|loader| loader.tool().id)
}

pub fn by_id(id: &str) -> Option<&'static dyn Loader> {
    ALL.iter().copied().find(|loader| loader.tool().id == id)
}

/// Where a tool stands in [`ALL`].
pub fn rank(tool: &Tool) -> usize {
    ids().position(|id| id == tool.id).unwrap_or(ALL.len())
}

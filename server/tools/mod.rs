//! The supported tools, one module each. Most are a `ToolSpec`, from which `engine` derives a `Loader`: the interface
//! through which the analyses ask what a tool loads.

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
pub mod known_files;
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

pub use loader::{Loader, Survey};
pub use readers::file_names::SHARED_NAMES;
pub use readers::files::RESTORE_LINKS;
pub use readers::front_matter_mistakes::SCOPING_KEYS;
pub use readers::rule_folder::has_patterns;
pub use spec::Role;
pub use spec::sync_target::{ImportForm, SyncTarget};

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::model::Tool;

/// The file that makes a folder a skill.
pub const SKILL_FILE: &str = "SKILL.md";
/// The skill directory that most tools read.
pub const SHARED_SKILL_FOLDER: &str = ".agents/skills";

/// Every tool's loader, in the order in which output lists them.
pub static ALL: &[&dyn Loader] = &[
    &elowen::SPEC,
    &majordomus::Majordomus,
    &claude::SPEC,
    &codex::SPEC,
    &copilot_cli::SPEC,
    &cursor::SPEC,
    &gemini::SPEC,
    &agents_md::SPEC,
    &copilot::SPEC,
    &opencode::SPEC,
    &cline::SPEC,
    &qwen::SPEC,
    &pi::SPEC,
    &antigravity::SPEC,
    &kiro::SPEC,
    &windsurf::SPEC,
    &junie::SPEC,
    &zed::SPEC,
];

pub fn all_ids() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|loader| loader.tool().id)
}

/// The ids of the tools that `sync` can write for.
pub fn sync_target_ids() -> impl Iterator<Item = &'static str> {
    ALL.iter()
        .filter(|loader| loader.sync_target().is_some())
        .map(|loader| loader.tool().id)
}

pub fn by_id(id: &str) -> Option<&'static dyn Loader> {
    ALL.iter().copied().find(|loader| loader.tool().id == id)
}

/// The position of a tool in [`ALL`].
pub fn rank(tool: &Tool) -> usize {
    all_ids().position(|id| id == tool.id).unwrap_or(ALL.len())
}

/// Returns the tool to copy `file` from, among `tools` that all load it: the one whose own file it is, or else the first.
pub fn tool_to_copy_from(file: &str, tools: &[&'static crate::model::Tool]) -> Option<&'static crate::model::Tool> {
    let owner = tools
        .iter()
        .find(|tool| by_id(tool.id).is_some_and(|loader| loader.owns(file)));
    owner.or(tools.first()).copied()
}

/// Whether the tool is only a file format, and not a program.
pub fn is_convention(tool: &crate::model::Tool) -> bool {
    by_id(tool.id).is_some_and(|loader| loader.role() == Role::Convention)
}

/// Returns the tool that replaces `tool`, if `tool` is a legacy one.
pub fn successor(tool: &Tool) -> Option<&'static Tool> {
    by_id(tool.id)?.successor()
}

/// Returns every tool's places: the paths, relative to a project folder, at which some tool reads documents.
pub fn all_places() -> &'static [&'static str] {
    static PLACES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        BTreeSet::from_iter(ALL.iter().flat_map(|loader| loader.places()))
            .into_iter()
            .collect()
    });
    &PLACES
}

/// Returns the names of the folders that tools keep their files in, such as `.claude`.
pub fn own_folders() -> &'static [&'static str] {
    static FOLDERS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        BTreeSet::from_iter(ALL.iter().flat_map(|loader| loader.own_folders()))
            .into_iter()
            .collect()
    });
    &FOLDERS
}

//! Finds files at the root that look like Copilot instructions, in places where Copilot does not look.
//! Such a file is a near miss: it was probably meant to load, but does not.

use std::rc::Rc;

use super::{MAIN_INSTRUCTIONS, READER, SPEC};
use crate::db::View;
use crate::model::{Document, Severity};
use crate::tools::readers::files::offer_move;
use crate::tools::readers::rule_folder;

/// Paths where Copilot instructions are put by mistake. Those that end with `/` are folders of rules, and the
/// others are meant as `.github/copilot-instructions.md`.
pub const MISPLACED_PATHS: &[&str] = &[
    "copilot-instructions.md",
    ".copilot/copilot-instructions.md",
    ".github/copilot/copilot-instructions.md",
    ".github/copilot-instruction.md",
    ".github/copilot_instructions.md",
    ".vscode/copilot-instructions.md",
    ".github/copilot-instructions/",
    ".github/instruction/",
];

/// Returns misplaced main instruction files as near misses, unless `.github/copilot-instructions.md` exists. Each has a
/// fix that moves it there.
pub fn find(view: &View, _folder: &str) -> Vec<Rc<Document>> {
    let is_misplaced = |file: &&&str| {
        !file.ends_with('/') && view.has(file) && !view.has(MAIN_INSTRUCTIONS) && !is_in_configured_location(view, file)
    };
    let near_miss = |file: &&str| {
        let document = READER.near_miss(
            view,
            file,
            Severity::Warning,
            &format!("it reads only `{MAIN_INSTRUCTIONS}`"),
            "move it there",
        );
        Rc::new(offer_move(view, document, MAIN_INSTRUCTIONS.into()))
    };
    MISPLACED_PATHS.iter().filter(is_misplaced).map(near_miss).collect()
}

/// Whether `chat.instructionsFilesLocations` enables a location that contains the file.
pub fn is_in_configured_location(view: &View, file: &str) -> bool {
    let settings = SPEC.settings_at_root(view);
    let last_matching_location = settings
        .rule_folders
        .iter()
        .rfind(|(location, _)| rule_folder::location_matcher(location)(file));
    last_matching_location.is_some_and(|(_, is_enabled)| *is_enabled)
}

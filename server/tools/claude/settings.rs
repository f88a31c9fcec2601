//! The settings of Claude Code that only its own code reads.

use crate::syntax::node::Node;
use crate::tools::readers::settings::{Settings, boolean_at, number_at};

pub const NOTES_ENABLED_KEY: &str = "autoMemoryEnabled";
pub const NOTES_FOLDER_KEY: &str = "autoMemoryDirectory";

/// The settings of the skill listing and of auto memory. `None` means that no file sets the value.
#[derive(Clone, Default, PartialEq)]
pub struct ClaudeSettings {
    /// The size of the skill listing in characters, from an environment variable. It overrides `listing_fraction`.
    pub listing_characters: Option<f64>,
    /// The share of the context window that the skill listing may fill.
    pub listing_fraction: Option<f64>,
    /// How many characters of a skill's description are listed.
    pub longest_description: Option<f64>,
    pub disables_bundled_skills: Option<bool>,
    pub are_notes_enabled: Option<bool>,
    pub notes_folder: Option<NotesFolder>,
}

/// A configured folder for auto memory, the notes that Claude Code writes for itself.
#[derive(Clone, PartialEq)]
pub struct NotesFolder {
    pub path: String,
    /// Whether a settings file of the project chose the folder, as opposed to one of the user's.
    pub is_set_by_project: bool,
}

/// Applies one settings file on top of the earlier ones.
pub fn read(root: &Node, settings: &mut Settings) {
    settings.update(|claude: &mut ClaudeSettings| {
        claude.listing_fraction = number_at(root, "skillListingBudgetFraction").or(claude.listing_fraction);
        claude.longest_description = number_at(root, "skillListingMaxDescChars").or(claude.longest_description);
        claude.disables_bundled_skills = boolean_at(root, "disableBundledSkills").or(claude.disables_bundled_skills);
        claude.are_notes_enabled = boolean_at(root, NOTES_ENABLED_KEY).or(claude.are_notes_enabled);
        if let Some(path) = root.get(NOTES_FOLDER_KEY).and_then(Node::as_text) {
            claude.notes_folder = Some(NotesFolder {
                path: path.into(),
                is_set_by_project: true,
            });
        }
    });
}

//! Where a tool keeps skills, commands and sub-agents, and how it lists them for its model.
//!
//! The listing is the text that the model receives. It has an entry, with a name and a description, for each of them.

use super::user_files::{Base, UserDirs};
use crate::db::View;
use crate::model::{Document, Item, Kind, Schema};
use crate::tools::readers::settings::Settings;

/// How a tool finds and lists its skills, commands and sub-agents.
pub struct SkillConfig {
    /// The skill directories in listing order. If two entries have the same name, the earlier one wins.
    pub directories: &'static [SkillDir],
    /// Computes the size in bytes of one listing entry, given the part of its description that is shown.
    pub entry_bytes: fn(&Item, &str) -> usize,
    /// How many characters of a skill's description the model gets.
    pub longest_description: fn(&Settings) -> usize,
    pub budget: Option<ListingBudget>,
    /// The key of the boolean setting that turns the tool's skills off when it is false.
    pub enabling_setting: Option<&'static str>,
    /// Updates a listing entry from state that the tool keeps outside the project.
    pub apply_user_state: Option<fn(&UserDirs, &Settings, &mut Item)>,
    /// The name of each built-in sub-agent, and which of its parent's documents it receives.
    pub built_in_agents: &'static [(&'static str, SubAgentDocuments)],
    /// Which of its parent's documents a sub-agent receives if a file defines that sub-agent.
    pub documents_for_custom_agents: SubAgentDocuments,
    /// The directory to which `sync` writes a skill for the tool.
    pub sync_dir: &'static str,
}

/// How a tool finds the plug-ins that are stored in a project.
pub struct Plugins {
    /// The name of the folder that holds a plug-in's manifest.
    pub manifest_folder: &'static str,
    /// Returns the plug-ins that the manifests in this folder declare.
    pub declared_in: fn(&View, &str) -> Vec<Plugin>,
    /// Returns the plug-ins that are turned on for an agent with these settings, which starts in this folder.
    pub enabled: fn(&View, &Settings, &str) -> Vec<Plugin>,
}

/// A set of skills, commands and sub-agents that is installed as one.
pub struct Plugin {
    /// The prefix of the names of its entries.
    pub name: String,
    /// The file that declares the plug-in, with the problems in it.
    pub manifest: Document,
    /// The folders and files that hold its entries, each with the format to read it in.
    pub contents: Vec<(&'static SkillDir, String)>,
}

/// A directory in which a tool looks for skills, commands or sub-agents.
pub struct SkillDir {
    pub location: SkillDirLocation,
    /// The directory's path, such as `.claude/skills`, relative to each folder that `location` selects.
    pub path: &'static str,
    pub format: &'static MetadataFormat,
    /// Whether the directory belongs to another tool, in which case only a skill that this tool drops is reported.
    pub belongs_to_another_tool: bool,
}

impl SkillDir {
    pub const fn new(place: SkillDirLocation, path: &'static str, format: &'static MetadataFormat) -> Self {
        Self {
            location: place,
            path,
            format,
            belongs_to_another_tool: false,
        }
    }

    /// Marks the directory as belonging to another tool.
    pub const fn owned_by_another_tool(self) -> Self {
        Self {
            belongs_to_another_tool: true,
            ..self
        }
    }
}

/// The folders in which a tool looks for a skill directory.
#[derive(Clone, Copy, PartialEq)]
pub enum SkillDirLocation {
    Root,
    /// The start folder only.
    Start,
    /// The start folder and those above it, nearest first.
    StartFolderAndAbove,
    /// The start folder and those above it, plus any folder below it on touch.
    UpwardsAndOnTouch,
    /// Any folder from the root down to the queried path.
    RootToQueriedPath,
    /// Each folder that the setting with this key adds. The skill directory's own path is then empty.
    FoldersInSetting(&'static str),
    /// A folder that a plug-in's manifest names. The skill directory's own path is then empty.
    InPlugin,
    /// One of the user's directories, outside the project.
    Personal(Base),
}

/// How the files in a skill directory are laid out and read.
pub struct MetadataFormat {
    pub kind: Kind,
    /// The front matter keys that these files may have.
    pub schema: Option<&'static Schema>,
    pub layout: Layout,
    pub equal_names: EqualNames,
    /// Whether a project's files count only if the user trusts the project.
    pub needs_trust: bool,
    /// Fills in the skill metadata, or rejects the file. The metadata starts with a name derived from the file's path.
    pub read: fn(&View, &mut Document),
}

/// The arrangement of files in a skill directory. Start from `..Layout::SKILLS` or `..Layout::files(SUFFIXES, DEPTH)`.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The accepted file name suffixes. Empty if each entry is a `SKILL.md` in a folder of its own.
    pub suffixes: &'static [&'static str],
    /// The maximum number of folders between the skill directory and a file.
    pub depth: usize,
    /// Whether the tool loads a `SKILL.md` that is directly in the skill directory.
    pub loads_skill_md_at_top_level: bool,
    /// Whether the search stops at a folder that has a `SKILL.md`, even at the skill directory itself.
    pub stops_at_skill: bool,
    /// Whether the tool loads a file that is a symbolic link.
    pub takes_linked_files: bool,
    /// Name prefixes of the files and folders to skip. A value that ends with `/` must match the whole name instead.
    pub skipped_name_prefixes: &'static [&'static str],
}

impl Layout {
    /// The usual layout for skills, in which each skill is at `NAME/SKILL.md`.
    pub const SKILLS: Self = Self {
        suffixes: &[],
        depth: 1,
        loads_skill_md_at_top_level: false,
        stops_at_skill: false,
        takes_linked_files: true,
        skipped_name_prefixes: &[],
    };

    /// Creates a layout in which each file with one of the suffixes is an entry.
    pub const fn files(suffixes: &'static [&'static str], depth: usize) -> Self {
        Self {
            suffixes,
            depth,
            ..Self::SKILLS
        }
    }
}

/// What a tool does with entries that have the same name.
#[derive(Clone, Copy, PartialEq)]
pub enum EqualNames {
    FirstWins,
    /// The first entry wins even if it is hidden from the model, in which case none is listed.
    FirstWinsEvenIfHidden,
    /// The first entry wins, except that the last wins among those that have patterns.
    FirstWinsUnlessBothHavePatterns,
    /// Every entry is listed.
    AllStay,
    /// Names are not compared. An entry hides a later entry only if both have the same relative path inside their skill
    /// directories, and those directories belong to the same folder.
    CompareRelativePaths,
}

/// A limit on the size of the skill listing that the model receives.
pub struct ListingBudget {
    /// Computes the bytes available for the project's and the user's entries.
    pub listing_budget: fn(&Settings) -> usize,
    pub overflow: Overflow,
    /// The conditions under which this budget holds, as a phrase for messages, such as "on its default model".
    pub conditions_description: &'static str,
}

/// How a tool shortens a listing that exceeds its budget.
#[derive(Clone, Copy, PartialEq)]
pub enum Overflow {
    /// Every name stays, and a description that does not fit is left out.
    SkipsDescriptions,
    /// Descriptions are cut evenly, and then the last entries are dropped.
    CutsEvenly,
    /// The first entry that does not fit, and all later entries, are listed by name only. The value is the number of
    /// bytes that those names may take beyond the budget.
    NamesOnly(usize),
}

/// Which of its parent agent's documents a sub-agent receives.
#[derive(Clone, Copy, PartialEq)]
pub enum SubAgentDocuments {
    All,
    OnTouchOnly,
    AtStartOnly,
    Unknown,
}

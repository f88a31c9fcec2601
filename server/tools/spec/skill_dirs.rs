//! Where a tool keeps skills, commands and sub-agents, and how it tells its model of them.

use super::user_files::{Base, UserDirs};
use crate::db::View;
use crate::model::{Document, Item, Kind, Schema};
use crate::tools::readers::settings::Settings;

pub struct SkillConfig {
    /// In the order of the listing, in which the first of two equal names wins.
    pub all: &'static [SkillDir],
    /// The bytes of one entry that has this much of a description.
    pub entry_bytes: fn(&Item, &str) -> usize,
    /// How many characters of a skill's description the model gets.
    pub longest_description: fn(&Settings) -> usize,
    pub budget: Option<ListingBudget>,
    /// A setting that turns its skills off.
    pub switch: Option<&'static str>,
    /// What the user's own files say of an entry.
    pub judge: Option<fn(&UserDirs, &Settings, &mut Item)>,
    pub built_in_agents: &'static [(&'static str, AgentGets)],
    pub custom_agents: AgentGets,
    /// Where `sync` puts a skill for it.
    pub bridge: &'static str,
}

pub struct SkillDir {
    pub place: SkillDirPlace,
    pub path: &'static str,
    pub format: &'static MetadataFormat,
    /// It is another tool's folder, so nothing in it is held against its author.
    pub is_borrowed: bool,
    /// Folders in which people put such files by mistake, from the same folder as `path`.
    pub mistaken_for: &'static [&'static str],
}

impl SkillDir {
    pub const fn new(place: SkillDirPlace, path: &'static str, format: &'static MetadataFormat) -> Self {
        Self {
            place,
            path,
            format,
            is_borrowed: false,
            mistaken_for: &[],
        }
    }

    pub const fn borrowed(self) -> Self {
        Self {
            is_borrowed: true,
            ..self
        }
    }

    pub const fn mistaken_for(self, mistaken_for: &'static [&'static str]) -> Self {
        Self { mistaken_for, ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum SkillDirPlace {
    Root,
    /// Only the folder in which the agent starts.
    Start,
    /// That folder and those above it, the nearest first.
    Upwards,
    /// The same, and a folder below it once a file there is touched.
    UpwardsAndOnTouch,
    /// Any folder on the way to the path.
    OnTheWay,
    Personal(Base),
}

pub struct MetadataFormat {
    pub kind: Kind,
    pub schema: Option<&'static Schema>,
    pub layout: Layout,
    pub equal_names: EqualNames,
    /// A project's count only if the user trusts it.
    pub needs_trust: bool,
    /// It is given a card with the name of the file's place, and fills that in or refuses the file.
    pub read: fn(&View, &mut Document),
}

/// Start from `..Layout::SKILLS` or `..Layout::files(ENDINGS)`.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Empty where each is a `SKILL.md` in a folder of its own.
    pub endings: &'static [&'static str],
    /// How many folders may lie between the shelf and the file.
    pub depth: usize,
    /// A `SKILL.md` in the shelf itself counts.
    pub takes_top_file: bool,
    /// Nothing below a `SKILL.md` counts, not even below one in the shelf itself.
    pub stops_at_skill: bool,
    pub takes_linked_files: bool,
    /// Files and folders whose names start so are passed over. One that ends with `/` is a whole name.
    pub skips: &'static [&'static str],
}

impl Layout {
    pub const SKILLS: Self = Self {
        endings: &[],
        depth: 1,
        takes_top_file: false,
        stops_at_skill: false,
        takes_linked_files: true,
        skips: &[],
    };

    pub const fn files(endings: &'static [&'static str], depth: usize) -> Self {
        Self {
            endings,
            depth,
            ..Self::SKILLS
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum EqualNames {
    FirstWins,
    AllStay,
    /// Only those at one place in the shelves of one folder are one.
    ByPlace,
}

pub struct ListingBudget {
    /// What is left for the project's and the user's entries.
    pub room: fn(&Settings) -> usize,
    pub overflow: Overflow,
    pub assumes: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Overflow {
    /// Every name stays, and a description that does not fit is left out.
    SkipsDescriptions,
    /// Descriptions are cut evenly, and then the last entries go.
    CutsEvenly,
    /// From the first that does not fit, there are only names, within so many more bytes.
    NamesOnly(usize),
}

/// Which of its parent's documents a sub-agent gets.
#[derive(Clone, Copy, PartialEq)]
pub enum AgentGets {
    All,
    OnTouchOnly,
    AtStartOnly,
    Unknown,
}

//! The disagreements between copies, and the user's answers to them.

use std::collections::BTreeMap;

use crate::analysis::compare::hunks::Hunk;
use crate::model::RealPath;

/// The location of one version of a section or a front matter: its file, and its first and last line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub file: RealPath,
    pub lines: (usize, usize),
}

/// Two versions of the same thing.
#[derive(Clone, Debug)]
pub struct Disagreement {
    pub versions: [Version; 2],
    /// What the versions are of: a section's heading, or a phrase such as "the patterns".
    pub subject: String,
    pub hunks: Vec<Hunk>,
    /// Whether the two versions can stand side by side.
    pub can_keep_both: bool,
}

/// The user's answer to a disagreement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    /// The index of the version to keep.
    Keep(usize),
    KeepBoth,
}

pub type Choices = BTreeMap<[Version; 2], Choice>;

/// The disagreements that a plan has met.
#[derive(Default)]
pub struct Decisions {
    pub choices: Choices,
    pub unsettled: Vec<Disagreement>,
    /// Each with the index of the version that is kept.
    pub settled: Vec<(Disagreement, usize)>,
}

impl Decisions {
    /// Returns the user's choice. Without one, the disagreement is recorded, and the first version stays for now.
    pub fn settle(&mut self, disagreement: Disagreement) -> Choice {
        let choice = self.choices.get(&disagreement.versions).copied();
        match choice {
            Some(Choice::Keep(kept)) => self.settled.push((disagreement, kept)),
            Some(Choice::KeepBoth) => {}
            None => self.unsettled.push(disagreement),
        }
        choice.unwrap_or(Choice::Keep(0))
    }
}

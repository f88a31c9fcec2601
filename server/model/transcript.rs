//! What whichrules takes from an agent's transcript: paths, names, times and fingerprints, and never any other text.

use std::hash::BuildHasher;

use jiff::Timestamp;
use rustc_hash::FxBuildHasher;

/// The start of every text that `whichrules hook` delivers, by which a transcript shows such a delivery.
pub const HOOK_INTRODUCTION: &str =
    "This project keeps the following rules for the files that you are working on. Each is labelled with its path.\n\n";

/// A transcript file, which holds the context of an agent or of one of its sub-agents.
#[derive(Default)]
pub struct Transcript {
    /// The conversation's id, which its sub-agents share.
    pub conversation: String,
    pub is_sub_agent: bool,
    /// The absolute path of the folder in which the agent started.
    pub start_folder: Option<String>,
    pub agent_version: Option<String>,
    pub events: Vec<Event>,
    /// The time of the last record that has one.
    pub time: Option<Timestamp>,
    /// Whether the transcript says which documents loaded at the start. Older versions of the agents do not.
    pub records_launch_documents: bool,
    /// Whether the format is one that whichrules does not know, so that `events` may lack something.
    pub is_unreadable: bool,
}

/// Something that a transcript records.
#[derive(Clone)]
pub struct Event {
    pub time: Timestamp,
    pub kind: EventKind,
}

/// The kinds of event. A reader gives absolute paths, except for a hook's documents.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum EventKind {
    Loaded {
        file: String,
        trigger: Trigger,
        lines: Option<LineHashes>,
    },
    /// The documents for the start folder loaded as one text, without their names.
    LoadedJoinedText(LineHashes),
    Listed(CatalogEntry),
    Used(CatalogEntry),
    Read(String),
    Edited(String),
    /// A tool call failed or was declined.
    Failed,
    /// The context was replaced by a summary.
    Compacted,
}

/// What made a document load.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Trigger {
    Launch,
    Touch,
    Hook,
}

/// How a transcript names a skill, a command or a sub-agent.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum CatalogEntry {
    SkillNamed(String),
    SkillInFile(String),
    AgentNamed(String),
}

/// The fingerprint of a text: the sorted hashes of its lines, without blank lines and indentation.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LineHashes(Box<[u64]>);

impl LineHashes {
    pub fn of(text: &str) -> Self {
        let lines = text
            .lines()
            .map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
        let mut hashes: Vec<u64> = lines
            .filter(|line| !line.is_empty())
            .map(|line| FxBuildHasher.hash_one(line))
            .collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes.into())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Returns the lines that `other` lacks.
    pub fn without(&self, other: &Self) -> Self {
        Self(
            self.0
                .iter()
                .copied()
                .filter(|hash| other.0.binary_search(hash).is_err())
                .collect(),
        )
    }
}

impl Transcript {
    /// Notes a record's time, which the events from now on get. An invalid time is ignored.
    pub fn set_time(&mut self, text: Option<&str>) {
        self.time = text.and_then(|text| text.parse().ok()).or(self.time);
    }

    pub fn add(&mut self, kind: EventKind) {
        self.is_unreadable |= self.time.is_none();
        self.events.extend(self.time.map(|time| Event { time, kind }));
    }

    /// Adds the documents in a text that a hook gave the agent, if that hook is ours.
    pub fn add_hook_delivery(&mut self, text: &str) {
        let lines = text.strip_prefix(HOOK_INTRODUCTION).unwrap_or_default().lines();
        for label in lines.filter_map(|line| line.strip_prefix("==> ")?.strip_suffix(" <==")) {
            let file = label.split(" (changed: ").next().unwrap_or(label).to_owned();
            self.add(EventKind::Loaded {
                file,
                trigger: Trigger::Hook,
                lines: None,
            });
        }
    }

    /// Sets the agent's version, unless the text could be anything else.
    pub fn set_agent_version(&mut self, text: &str) {
        let is_version = text.len() <= 32
            && text.starts_with(|first: char| first.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c));
        if is_version {
            self.agent_version = Some(text.to_owned());
        }
    }
}

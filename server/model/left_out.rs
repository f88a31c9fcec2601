//! The reasons why a document is not in a chain. `render/reasons.rs` puts them into words.

use std::fmt;
use std::rc::Rc;

use super::{Code, Diagnostic, NamedPath};

/// The reason why a document is not in a chain.
#[derive(Clone, Debug, PartialEq)]
pub enum LeftOut {
    Shadowed(Shadow),
    NoMatch(Mismatch),
    Refused(Refusal),
    /// We cannot tell whether the tool loads the document.
    Uncertain(Uncertainty),
    NeverLoaded(Unread),
    Deprecated,
    /// The document is not for this provider, which is Majordomus's term for a coding agent.
    Provider(String),
    Audience(String),
    Superseded {
        id: String,
        by: NamedPath,
    },
    /// The document is listed to the model, which may ask for it.
    Offered(Offer),
    /// The document loads only when a person mentions or invokes it.
    Manual,
    /// The document loads only when the agent starts elsewhere.
    StartFolder(StartFolder),
    OverBudget,
    /// This setting or file lists the document as excluded.
    Listed(&'static str),
    /// This setting is off.
    SwitchedOff(&'static str),
    OutsideRoot(Outside),
    /// Problems elsewhere keep the tool from resolving anything.
    TreeInvalid,
    /// The user's file at this path does not trust the project.
    Untrusted(NamedPath),
    /// The sub-agent with this name does not receive the document.
    SubAgent(String),
}

/// The file that the tool reads instead of a document, and why.
#[derive(Clone, Debug, PartialEq)]
pub enum Shadow {
    ComesFirst(NamedPath),
    /// This file keeps the tool from reading any file with the document's name.
    TurnsOffName(NamedPath),
    SameText(NamedPath),
    LinkTo(NamedPath),
    SameName(NamedPath),
}

/// How a document's patterns fail to match the target.
#[derive(Clone, Debug, PartialEq)]
pub enum Mismatch {
    File,
    /// No pattern matches every file in the target folder, as it must to govern the folder.
    Folder,
    Tracks,
    /// The document is above the one at this path, and only that one lists the target under `tracks`.
    AboveTracking(NamedPath),
}

/// The error for which a tool refuses a document.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub code: Code,
    /// The cause, as the diagnostic words it.
    pub cause: Rc<str>,
    pub at: usize,
}

/// The reason why we cannot tell whether a tool loads a document.
#[derive(Clone, Debug, PartialEq)]
pub enum Uncertainty {
    /// The document exceeds one of our own limits, which `limit` describes.
    OverLimit { limit: Rc<str>, at: usize },
    /// The document, or every file that it is for, is left out of a sparse checkout.
    Unfetched,
    /// The repository points at a private file, which was not read because this answer leaves the machine.
    Withheld(Private),
}

/// Why a file is one person's own, and not the team's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Private {
    GitFolder,
    /// The file's name marks it as personal, as `CLAUDE.local.md` does.
    PersonalName,
    Ignored,
    Untracked,
    /// Git could not be asked.
    Unknown,
}

/// The reason why a tool never reads a document.
#[derive(Clone, Debug, PartialEq)]
pub enum Unread {
    /// The file's name or location is slightly wrong. The value is the cause, as the diagnostic words it.
    NearMiss(Rc<str>),
    Blank,
    ImportedTooDeep,
    /// This file names the document after an `@`, but the tool has no imports.
    NoImports(NamedPath),
    /// The document is above this folder, which is the tool's own root.
    AboveRoot(String),
    NeedsSetting(&'static str),
    Unsearched(Unsearched),
    /// The document's folder in its layer has the same path as the target's folder, but the document has no `tracks`
    /// key.
    MirrorsWithoutTracks,
    /// The document is in this folder, which belongs to another tool.
    OtherFolder(&'static str),
    /// The user has not accepted the document's current text.
    Unaccepted,
    /// The document is in the root or the start folder, the two folders where the tool does not read it.
    InRootOrStart,
}

/// Why a tool's search for nested documents does not reach a folder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unsearched {
    SkippedName(&'static str),
    Ignored,
    OutsideGit,
}

/// Formats the cause, which chains and diagnostics share.
impl fmt::Display for Unsearched {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SkippedName(name) => write!(out, "it does not search folders named `{name}`"),
            Self::Ignored => out.write_str("it does not search folders that git ignores"),
            Self::OutsideGit => out.write_str("it searches subfolders only inside a git repository"),
        }
    }
}

/// How or why a document is offered to the model instead of being loaded.
#[derive(Clone, Debug, PartialEq)]
pub enum Offer {
    /// This setting would attach the document, but is off.
    SwitchedOff(&'static str),
    ByName,
    ByDescription,
    /// The document has no pattern under this key.
    NoPattern(&'static str),
}

/// How the agent's start folder keeps a document from loading.
#[derive(Clone, Debug, PartialEq)]
pub enum StartFolder {
    /// The agent starts in this folder, and the document is neither above nor below it.
    Elsewhere(String),
    OnlyInOrBelow(String),
    OnlyIn(String),
    /// The document is outside this start folder, so it needs the user's approval.
    NeedsApproval(String),
}

/// How a document outside the project is reached.
#[derive(Clone, Debug, PartialEq)]
pub enum Outside {
    /// This link leaves the project. It is the document itself, or a folder on its path.
    Link(NamedPath),
    ImportedBy(NamedPath),
    /// This file imports the document, and the user has not approved the import.
    Unapproved(NamedPath),
    /// This project setting names the document, and the user has not approved files outside the project.
    NamedBySetting(&'static str),
}

impl Refusal {
    pub fn of(diagnostic: &Diagnostic) -> Self {
        let cause = diagnostic.message.cause.as_ref().unwrap_or(&diagnostic.message.outcome);
        Self {
            code: diagnostic.code,
            cause: cause.as_str().into(),
            at: diagnostic.span.start,
        }
    }
}

impl LeftOut {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Shadowed(_) => "shadowed",
            Self::NoMatch(_) => "no-match",
            Self::Refused(_) => "refused",
            Self::Uncertain(_) => "uncertain",
            Self::NeverLoaded(_) => "never-loaded",
            Self::Deprecated => "deprecated",
            Self::Provider(_) => "provider",
            Self::Audience(_) => "audience",
            Self::Superseded { .. } => "superseded",
            Self::Offered(_) => "offered",
            Self::Manual => "manual",
            Self::StartFolder(_) => "start-folder",
            Self::OverBudget => "over-budget",
            Self::Listed(_) | Self::SwitchedOff(_) | Self::Untrusted(_) | Self::SubAgent(_) => "excluded",
            Self::OutsideRoot(_) => "outside-root",
            Self::TreeInvalid => "invalid",
        }
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_))
    }

    /// Whether something is wrong with the document itself.
    pub fn is_trouble(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Uncertain(_))
    }

    /// Returns the offset of the problem in the document, if it has one.
    pub fn at(&self) -> Option<usize> {
        match self {
            Self::Refused(Refusal { at, .. }) | Self::Uncertain(Uncertainty::OverLimit { at, .. }) => Some(*at),
            _ => None,
        }
    }
}

//! Why a document is not in a chain. `render/reasons.rs` puts it into words.

use std::fmt;
use std::rc::Rc;

use super::{Code, Diagnostic, NamedPath};

#[derive(Clone, Debug, PartialEq)]
pub enum LeftOut {
    Shadowed(Shadow),
    NoMatch(Mismatch),
    Refused(Refusal),
    /// The tool may load it all the same.
    Uncertain(Uncertainty),
    NeverLoaded(Unread),
    Deprecated,
    /// It is not for this provider.
    Provider(String),
    Audience(String),
    Superseded {
        id: String,
        by: NamedPath,
    },
    /// The model is told of it, and may ask for it.
    Offered(Offer),
    Manual,
    /// It loads only when the agent starts elsewhere.
    StartFolder(StartFolder),
    OverBudget,
    /// This setting or file lists it.
    Listed(&'static str),
    /// This setting is off.
    SwitchedOff(&'static str),
    OutsideRoot(Outside),
    /// Problems elsewhere keep the tool from resolving anything.
    TreeInvalid,
    /// The user's file of this path does not trust the project.
    Untrusted(NamedPath),
    /// The sub-agent of this name does not get it.
    SubAgent(String),
}

/// What takes its place.
#[derive(Clone, Debug, PartialEq)]
pub enum Shadow {
    ComesFirst(NamedPath),
    /// That file keeps the tool from reading any of this name.
    TurnsOffName(NamedPath),
    SameText(NamedPath),
    LinkTo(NamedPath),
    SameName(NamedPath),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mismatch {
    File,
    /// A pattern governs a folder only when it takes every file in it.
    Folder,
    Tracks,
    /// It lies above that document, which tracks the path.
    AboveTracking(NamedPath),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub code: Code,
    /// In the words of its diagnostic.
    pub cause: Rc<str>,
    pub at: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Uncertainty {
    /// It has more than so many `of` something, which is a limit of ours.
    OverLimit { limit: Rc<str>, at: usize },
    /// It, or every file that it is for, is left out of a sparse checkout.
    Unfetched,
    /// The repository points at it, and it was not read, since this answer leaves the machine.
    Withheld(Private),
}

/// Why a file is one person's own, and not the team's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Private {
    GitFolder,
    /// Its name marks it as personal, as `CLAUDE.local.md` does.
    PersonalName,
    Ignored,
    Untracked,
    /// Git could not be asked.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unread {
    /// In the words of its diagnostic.
    NearMiss(Rc<str>),
    Blank,
    ImportedTooDeep,
    /// That file names it after an `@`, which means nothing to the tool.
    NoImports(NamedPath),
    /// The tool's own root is this folder.
    AboveRoot(String),
    NeedsSetting(&'static str),
    Unsearched(Unsearched),
    /// Its folder repeats the name of the path's.
    MirrorsWithoutTracks,
    /// It lies in this folder, which is another tool's.
    OtherFolder(&'static str),
    /// The user has not accepted this text of it.
    Unaccepted,
    /// It counts in any folder but those two.
    InRootOrStart,
}

/// Why a tool's search for nested documents does not reach a folder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unsearched {
    SkippedName(&'static str),
    Ignored,
    OutsideGit,
}

/// A chain and a diagnostic both give this cause.
impl fmt::Display for Unsearched {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SkippedName(name) => write!(out, "it does not search folders named `{name}`"),
            Self::Ignored => out.write_str("it does not search folders that git ignores"),
            Self::OutsideGit => out.write_str("it searches subfolders only inside a git repository"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Offer {
    /// This setting is off, which would attach it.
    SwitchedOff(&'static str),
    ByName,
    ByDescription,
    /// It has no pattern under this key.
    NoPattern(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub enum StartFolder {
    /// The agent starts in this folder, and the document lies neither above it nor below.
    Elsewhere(String),
    OnlyInOrBelow(String),
    OnlyIn(String),
    /// It lies outside this folder, where the agent starts.
    NeedsApproval(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outside {
    /// The document itself, or a folder on the way.
    Link(NamedPath),
    ImportedBy(NamedPath),
    /// That file imports it, and the user has not approved of that.
    Unapproved(NamedPath),
    /// This setting of the project names it, and the user has not approved of files outside.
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

    /// The offset of what is wrong with it.
    pub fn at(&self) -> Option<usize> {
        match self {
            Self::Refused(Refusal { at, .. }) | Self::Uncertain(Uncertainty::OverLimit { at, .. }) => Some(*at),
            _ => None,
        }
    }
}

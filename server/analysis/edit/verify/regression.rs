//! Defines the unintended effects that a plan can have, and their severities.

use crate::analysis::compare::diff::Change;
use crate::analysis::compare::duplicates::Repeat;
use crate::model::{Code, Diagnostic, RealPath, Severity, Tool};

/// An unintended effect of a plan.
#[derive(Clone, Debug)]
pub struct Regression {
    /// The affected document, which the plan does not necessarily edit.
    pub document: RealPath,
    pub kind: RegressionKind,
    pub severity: RegressionSeverity,
}

/// The severity of a regression, which decides whether `sync` and `split` write their plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RegressionSeverity {
    /// The plan is never written.
    Fatal,
    /// The plan is written only if the user accepts the regression, with `--force`.
    NeedsForce,
    /// The user is only notified. The effect concerns no agent in use, or follows from what the user asked for.
    Notice,
}

/// The kind of effect that a [`Regression`] describes.
#[derive(Clone, Debug)]
pub enum RegressionKind {
    /// Some tools would receive different text for some files.
    ReceivedTextChanges(Box<Change>),
    /// The tool would read only the first `bytes` bytes of the document.
    Cut { tool: &'static Tool, bytes: u64 },
    /// Some tools would get the same text from two documents.
    LoadedTwice(Box<Repeat>),
    /// Git ignores the file, so no teammate would get its text.
    IgnoredByGit,
    /// Another program generates the file, and would overwrite the edit.
    ByAnotherProgram,
    /// The file would get text that a reviewer cannot see.
    CopiesHiddenText,
    /// This line, such as "Never do these:", introduces the section that moves, and would stay behind.
    LeavesLeadIn(String),
    /// This link in the document would stop leading to its heading.
    BreaksLink(String),
    /// The tool would no longer load the document.
    StopsLoading(&'static Tool),
    /// The tool would load the document regardless of its patterns, and the edit was meant for another tool.
    LosesScope(&'static Tool),
    /// The front matter would no longer be valid YAML, and this tool, for which the edit is not meant, reads it too.
    BreaksYaml(&'static Tool),
    /// The tool loads the document for `files` files before the plan, and would load it for none.
    GovernsNothing {
        tool: &'static Tool,
        files: usize,
        /// Whether the edit is meant to change how `tool` reads the document.
        is_meant_for_it: bool,
    },
    /// The project's files cannot be listed, so it is unknown whether the document's new patterns match any file.
    PatternsUnverifiable(&'static Tool),
    /// The plan would cause this diagnostic.
    NewFinding(Box<Diagnostic>),
}

impl Regression {
    pub fn new(document: &RealPath, kind: RegressionKind, weight: RegressionSeverity) -> Self {
        Self {
            document: document.clone(),
            kind,
            severity: weight,
        }
    }

    /// Creates a regression that a fix causes. The regression is fatal unless the user may want the effect, or can
    /// repair it with a further edit.
    pub(super) fn of_fix(document: &RealPath, kind: RegressionKind) -> Self {
        let is_fatal = match &kind {
            RegressionKind::GovernsNothing { is_meant_for_it, .. } => !is_meant_for_it,
            RegressionKind::PatternsUnverifiable(_) => false,
            RegressionKind::NewFinding(diagnostic) => {
                let is_misread_front_matter = matches!(diagnostic.code, Code::UnknownKey | Code::MisreadValue);
                diagnostic.is_error() || diagnostic.severity == Severity::Warning && is_misread_front_matter
            }
            _ => true,
        };
        Self::new(
            document,
            kind,
            if is_fatal {
                RegressionSeverity::Fatal
            } else {
                RegressionSeverity::NeedsForce
            },
        )
    }
}

/// Returns the severity of the worst regression, or [`RegressionSeverity::Notice`] if there are none.
pub fn worst(regressions: &[Regression]) -> RegressionSeverity {
    let weights = regressions.iter().map(|regression| regression.severity);
    weights.min().unwrap_or(RegressionSeverity::Notice)
}

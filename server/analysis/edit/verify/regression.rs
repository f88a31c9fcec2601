//! Defines the unintended effects that a plan can have, and their weights.

use crate::analysis::compare::diff::Change;
use crate::analysis::compare::duplicates::Repeat;
use crate::model::{Code, Diagnostic, RealPath, Severity, Tool};

/// One unintended effect of a plan.
#[derive(Clone, Debug)]
pub struct Regression {
    /// The affected document, which the plan does not necessarily edit.
    pub document: RealPath,
    pub kind: RegressionKind,
    pub weight: Weight,
}

/// The severity of a regression, which decides whether `sync` and `split` write their plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// The plan is never written.
    Fatal,
    /// The plan is written only if the user accepts this.
    Cost,
    /// The user is only notified. The effect concerns no agent in use, or follows from what the user asked for.
    Notice,
}

/// The kind of effect that a [`Regression`] describes.
#[derive(Clone, Debug)]
pub enum RegressionKind {
    /// Some tools would receive different text for some files.
    Text(Box<Change>),
    /// The tool would read only the first `bytes` bytes of the document.
    Cut {
        tool: &'static Tool,
        bytes: u64,
    },
    LoadedTwice(Box<Repeat>),
    /// Git ignores the file, so no teammate would get its text.
    Ignored,
    /// Another program generates the file, and would overwrite the edit.
    ByAnotherProgram,
    /// This line introduces the section that moves, and would stay behind.
    LeavesLeadIn(String),
    /// This link in the document would stop leading to its heading.
    BreaksLink(String),
    StopsLoading(&'static Tool),
    /// A tool that the edit is not for would load the document without its patterns.
    LosesScope(&'static Tool),
    /// The document governs `files` files before the plan, and would govern none.
    GovernsNothing {
        tool: &'static Tool,
        files: usize,
        is_meant_for_it: bool,
    },
    /// The files cannot be listed, so it is unknown whether the document's new patterns match one.
    Unproven(&'static Tool),
    NewFinding(Box<Diagnostic>),
}

impl Regression {
    pub fn new(document: &RealPath, kind: RegressionKind, weight: Weight) -> Self {
        Self {
            document: document.clone(),
            kind,
            weight,
        }
    }

    /// Creates the regression of a fix. It is fatal unless the user may intend the effect, or can repair it next.
    pub(super) fn of_fix(document: &RealPath, kind: RegressionKind) -> Self {
        let is_fatal = match &kind {
            RegressionKind::GovernsNothing { is_meant_for_it, .. } => !is_meant_for_it,
            RegressionKind::Unproven(_) => false,
            RegressionKind::NewFinding(found) => {
                let is_misreading = matches!(found.code, Code::UnknownKey | Code::MisreadValue);
                found.is_error() || found.severity == Severity::Warning && is_misreading
            }
            _ => true,
        };
        Self::new(document, kind, if is_fatal { Weight::Fatal } else { Weight::Cost })
    }
}

/// Returns the weight of the worst regression, or [`Weight::Notice`] if there are none.
pub fn worst(regressions: &[Regression]) -> Weight {
    let weights = regressions.iter().map(|regression| regression.weight);
    weights.min().unwrap_or(Weight::Notice)
}

//! What a plan would change beyond what it is meant for.

use crate::analysis::comparison::Direction;
use crate::model::{Code, Diagnostic, RealPath, Severity, Tool};

#[derive(Clone, Debug)]
pub struct Harm {
    /// The document that suffers. A plan need not touch it.
    pub document: RealPath,
    pub kind: HarmKind,
}

#[derive(Clone, Debug)]
pub enum HarmKind {
    StopsLoading(&'static Tool),
    /// A tool that the edit is not for would load it without its patterns.
    LosesScope(&'static Tool),
    /// It governs so many files now.
    GovernsNothing {
        tool: &'static Tool,
        files: usize,
        is_meant_for_it: bool,
    },
    /// The files cannot be listed, so nobody knows whether its new patterns match one.
    Unproven(&'static Tool),
    Lost {
        tool: &'static Tool,
        files: usize,
    },
    Gained {
        tool: &'static Tool,
        files: usize,
    },
    TextChanges {
        tool: &'static Tool,
        direction: Direction,
        passage: String,
    },
    NewFinding(Box<Diagnostic>),
}

impl Harm {
    /// Whether not even its author should be offered the edit. The rest may be meant, or be mended next.
    pub fn is_grave(&self) -> bool {
        match &self.kind {
            HarmKind::GovernsNothing { is_meant_for_it, .. } => !is_meant_for_it,
            HarmKind::Unproven(_) => false,
            HarmKind::NewFinding(found) => {
                found.is_error()
                    || found.severity == Severity::Warning
                        && matches!(found.code, Code::UnknownKey | Code::MisreadValue)
            }
            _ => true,
        }
    }
}

//! Defines the JSON output of the `check` command.

use serde::Serialize;

use super::shared::tool_ids;
use crate::render::diagnostics::LocatedDiagnostic;

/// The output of `check`.
#[derive(Serialize)]
pub struct CheckJson {
    diagnostics: Vec<DiagnosticJson>,
    /// The number of findings that are omitted because the `--base` revision has them too.
    #[serde(skip_serializing_if = "Option::is_none")]
    known: Option<usize>,
    /// The paths given on the command line that contain nothing to check.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unchecked: Vec<String>,
}

/// A problem in a file.
#[derive(Serialize)]
struct DiagnosticJson {
    path: String,
    code: &'static str,
    severity: &'static str,
    tools: Vec<&'static str>,
    message: String,
    range: RangeJson,
}

/// The part of a file that a diagnostic covers.
#[derive(Serialize)]
struct RangeJson {
    start: PositionJson,
    end: PositionJson,
}

/// A line and a column in a file.
#[derive(Serialize)]
struct PositionJson {
    line: usize,
    column: usize,
}

/// Builds the output of `check`. `known` counts the findings that the base revision also has, if a base was given.
pub fn report(diagnostics: &[LocatedDiagnostic], known: Option<usize>, unchecked: Vec<String>) -> CheckJson {
    CheckJson {
        diagnostics: diagnostics.iter().map(diagnostic).collect(),
        known,
        unchecked,
    }
}

fn diagnostic(located: &LocatedDiagnostic) -> DiagnosticJson {
    let diagnostic = &located.diagnostic;
    let position = |(line, column): (usize, usize)| PositionJson { line, column };
    DiagnosticJson {
        path: diagnostic.path.to_string(),
        code: diagnostic.code.name(),
        severity: diagnostic.severity.name(),
        tools: tool_ids(&diagnostic.tools),
        message: diagnostic.full_message(),
        range: RangeJson {
            start: position(located.start),
            end: position(located.end),
        },
    }
}

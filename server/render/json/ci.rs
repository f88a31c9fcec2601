//! Renders diagnostics for CI systems, as SARIF 2.1.0 or as GitHub workflow commands.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::shared::pretty;
use crate::model::{Code, Severity};
use crate::render::diagnostics::LocatedDiagnostic;
use crate::render::terminal::escape;

/// A whole SARIF file.
#[derive(Serialize)]
struct Log {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: Vec<SarifRun>,
}

/// A run of the checks, with its results.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRun {
    tool: Analyzer,
    column_kind: &'static str,
    results: Vec<SarifResult>,
}

/// The program that made a run, which SARIF calls a tool.
#[derive(Serialize)]
struct Analyzer {
    driver: Driver,
}

/// The program's name, version and diagnostic codes.
#[derive(Serialize)]
struct Driver {
    name: &'static str,
    version: &'static str,
    rules: Vec<SarifRule>,
}

/// The description of one diagnostic code.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRule {
    id: &'static str,
    short_description: SarifMessage,
    full_description: SarifMessage,
    help: SarifMessage,
}

/// A text that is escaped for SARIF.
#[derive(Serialize)]
struct SarifMessage {
    text: String,
}

/// A diagnostic, which SARIF calls a result.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult {
    rule_id: &'static str,
    level: &'static str,
    message: SarifMessage,
    locations: Vec<Location>,
}

/// The location of a finding.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

/// A file and a region in it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: SarifRegion,
}

/// The path of a file, as a relative URI.
#[derive(Serialize)]
struct ArtifactLocation {
    uri: String,
}

/// The lines and columns that a finding covers.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRegion {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

/// Renders diagnostics as a complete SARIF file.
pub fn sarif(diagnostics: &[LocatedDiagnostic]) -> String {
    let driver = Driver {
        name: "whichrules",
        version: env!("CARGO_PKG_VERSION"),
        rules: Code::ALL.iter().map(rule).collect(),
    };
    pretty(&Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: vec![SarifRun {
            tool: Analyzer { driver },
            column_kind: "unicodeCodePoints",
            results: diagnostics.iter().map(finding).collect(),
        }],
    })
}

fn message(text: &str) -> SarifMessage {
    // SARIF reads brackets as a link and braces as a placeholder.
    let text = escape(text)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}");
    SarifMessage { text }
}

fn rule(code: &Code) -> SarifRule {
    SarifRule {
        id: code.name(),
        short_description: message(code.meaning()),
        full_description: message(code.meaning()),
        help: message(code.remedy()),
    }
}

fn finding(located: &LocatedDiagnostic) -> SarifResult {
    const PERCENT_ENCODED_CHARACTERS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let diagnostic = &located.diagnostic;
    let physical_location = PhysicalLocation {
        artifact_location: ArtifactLocation {
            uri: utf8_percent_encode(&located.display_path, PERCENT_ENCODED_CHARACTERS).to_string(),
        },
        region: SarifRegion {
            start_line: located.start.0,
            start_column: located.start.1,
            end_line: located.end.0,
            end_column: located.end.1,
        },
    };
    SarifResult {
        rule_id: diagnostic.code.name(),
        // Severities are ordered from the most severe, so this condition holds for errors and warnings.
        level: if diagnostic.severity <= Severity::Warning {
            diagnostic.severity.name()
        } else {
            "note"
        },
        message: message(&diagnostic.full_message()),
        locations: vec![Location { physical_location }],
    }
}

/// Renders a diagnostic as a GitHub workflow command, which creates an annotation.
pub fn github(
    LocatedDiagnostic {
        diagnostic,
        display_path: shown_path,
        start,
        end,
        ..
    }: &LocatedDiagnostic,
) -> String {
    // `start` and `end` are each a line and a column.
    let escape_data =
        |text: &str| escape(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned();
    let escape_property = |text: &str| escape_data(text).replace(':', "%3A").replace(',', "%2C");
    let level = if diagnostic.severity <= Severity::Warning {
        diagnostic.severity.name()
    } else {
        "notice"
    };
    // GitHub accepts columns only for a range within one line.
    let columns = if start.0 == end.0 {
        format!(",col={},endColumn={}", start.1, end.1)
    } else {
        String::new()
    };
    let (file, code, message) = (
        escape_property(shown_path),
        diagnostic.code.name(),
        escape_data(&diagnostic.full_message()),
    );
    format!(
        "::{level} file={file},line={},endLine={}{columns},title=whichrules {code}::{message}\n",
        start.0, end.0
    )
}

//! Diagnostics for CI systems: SARIF 2.1.0, and GitHub's workflow commands.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::model::{Code, Severity};
use crate::render::diagnostics::Located;
use crate::render::terminal::escape;

pub fn sarif(all: &[Located]) -> String {
    const NOT_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    // Brackets would make a link, and braces a placeholder.
    let text = |text: &str| json!({"text": escape(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")});
    let rule = |code: &Code| {
        let meaning = text(code.meaning());
        json!({"id": code.name(), "shortDescription": meaning, "fullDescription": meaning, "help": text(code.remedy())})
    };
    let result = |Located {
                      diagnostic,
                      shown_path,
                      start,
                      end,
                      ..
                  }: &Located| {
        json!({
            "ruleId": diagnostic.code.name(),
            "level": if diagnostic.severity <= Severity::Warning { diagnostic.severity.name() } else { "note" },
            "message": text(&diagnostic.full_message()),
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": utf8_percent_encode(shown_path, NOT_IN_PATHS).to_string()},
                "region": {"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1},
            }}],
        })
    };
    let driver = json!({"name": "whichrules", "version": env!("CARGO_PKG_VERSION"), "rules": Code::ALL.iter().map(rule).collect::<Value>()});
    let run = json!({"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": all.iter().map(result).collect::<Value>()});
    format!(
        "{:#}\n",
        json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    )
}

pub fn github(
    Located {
        diagnostic,
        shown_path,
        start,
        end,
        ..
    }: &Located,
) -> String {
    let data = |text: &str| escape(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned();
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let level = if diagnostic.severity <= Severity::Warning {
        diagnostic.severity.name()
    } else {
        "notice"
    };
    // GitHub takes columns only within one line.
    let columns = if start.0 == end.0 {
        format!(",col={},endColumn={}", start.1, end.1)
    } else {
        String::new()
    };
    let (file, code, message) = (
        property(shown_path),
        diagnostic.code.name(),
        data(&diagnostic.full_message()),
    );
    format!(
        "::{level} file={file},line={},endLine={}{columns},title=whichrules {code}::{message}\n",
        start.0, end.0
    )
}

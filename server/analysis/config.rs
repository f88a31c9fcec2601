//! Reads `whichrules.toml`. A mistake in it produces a diagnostic, and only the mistaken setting is ignored.

use std::rc::Rc;

use crate::db::{CONFIG_FILE, ReadError, View};
use crate::model::words::{code, series_in_backticks};
use crate::model::{Cause, Code, Diagnostic, NamedPath, Severity};
use crate::syntax::glob::{Dialect, Glob, expand_braces};
use crate::syntax::node::{Field, Node, Value};
use crate::syntax::{Span, likely_intended_spelling, limits, path, toml};
use crate::tools;

/// The settings in `whichrules.toml`.
#[derive(Default)]
pub struct Config {
    /// The ids of the tools to use instead of the detected ones.
    pub tools: Option<Vec<String>>,
    /// The patterns of the paths for which no diagnostics are reported.
    exclude: Vec<Glob>,
    /// The severity override for each code. `None` turns the code off.
    severities: Vec<(Code, Option<Severity>)>,
    /// The most bytes that a tool should load when a session starts.
    pub always_bytes: Option<u64>,
    /// The most bytes that a tool should load for one path.
    pub chain_bytes: Option<u64>,
    /// The id of the tool whose documents `whichrules sync` copies by default.
    pub sync_from: Option<String>,
    /// The ids of the tools for which `whichrules sync` writes copies by default.
    pub sync_to: Vec<String>,
    /// The mistakes in the file.
    pub diagnostics: Vec<Diagnostic>,
}

/// The key under `[budget]` that sets [`Config::always_bytes`].
pub const ALWAYS_BYTES: &str = "always_bytes";
/// The key under `[budget]` that sets [`Config::chain_bytes`].
pub const CHAIN_BYTES: &str = "chain_bytes";

/// Returns the project's memoised configuration.
pub fn get(view: &View) -> Rc<Config> {
    view.memo("", read_config)
}

/// Whether a finding is about a budget set in `whichrules.toml`, rather than a tool's own limit.
pub fn is_configured_budget(finding: &Diagnostic) -> bool {
    matches!(finding.cause, Cause::BudgetSettingOrTool(ALWAYS_BYTES | CHAIN_BYTES))
}

fn read_config(view: &View, _: &str) -> Config {
    let mut config = Config::default();
    match view
        .read(CONFIG_FILE, limits::FRONT_MATTER_BYTES as u64)
        .map(|source| toml::parse(&source.text))
    {
        Ok(Ok(root)) => {
            for field in root.fields() {
                config.read_setting(field);
            }
        }
        Ok(Err(error)) => config.report_mistake(
            error.span,
            format!("this file is not valid TOML ({})", error.message),
            "correct this line",
        ),
        Err(ReadError::Missing | ReadError::Denied(_)) if !view.has(CONFIG_FILE) => {}
        Err(ReadError::NotUtf8 { encoding, .. }) => {
            config.report_mistake(
                0..0,
                format!("this file is {}", encoding.unwrap_or("not UTF-8")),
                "save it as UTF-8",
            );
        }
        Err(_) => config.report_mistake(
            0..0,
            "this file cannot be read".into(),
            "make it a readable, regular file of at most 256 KiB inside the project",
        ),
    }
    config
}

impl Config {
    /// Whether diagnostics skip this path, or a folder above it.
    pub fn excludes(&self, file: &str) -> bool {
        !self.exclude.is_empty()
            && path::folders_from_root(file)
                .skip(1)
                .any(|path| self.exclude.iter().any(|glob| glob.matches(path)))
    }

    /// The severity that a diagnostic is given, or `None` if it is off.
    pub fn severity(&self, diagnostic: &Diagnostic) -> Option<Severity> {
        self.severities
            .iter()
            .find(|(code, _)| *code == diagnostic.code)
            .map_or(Some(diagnostic.severity), |(_, level)| *level)
    }

    fn read_setting(&mut self, field: &Field) {
        match (field.key.as_str(), &field.node.value) {
            ("root", Value::Boolean(_)) => {}
            ("root", _) => self.report_wrong_type(field, "`true` or `false`"),
            ("tools", Value::List(items)) => {
                let known: Vec<_> = tools::all_ids().collect();
                let tools: Vec<_> = items
                    .iter()
                    .filter_map(|item| self.read_choice(item, "a known agent", &known))
                    .collect();
                // A list that has only invalid ids is ignored, so the tools are still detected.
                self.tools = (items.is_empty() || !tools.is_empty()).then_some(tools);
            }
            ("exclude", Value::List(items)) => {
                for item in items {
                    self.read_exclusion(item);
                }
            }
            ("tools" | "exclude", _) => self.report_wrong_type(field, "a list of strings"),
            ("severity", Value::Map(fields)) => {
                for field in fields {
                    self.read_severity(field);
                }
            }
            ("budget", Value::Map(fields)) => {
                for field in fields {
                    self.read_budget(field);
                }
            }
            ("sync", Value::Map(fields)) => {
                for field in fields {
                    self.read_sync(field);
                }
            }
            ("severity" | "budget" | "sync", _) => self.report_wrong_type(field, "a table"),
            _ => self.report_unknown(
                &field.key,
                field.key_span.clone(),
                "a setting",
                &["root", "tools", "exclude", "severity", "budget", "sync"],
            ),
        }
    }

    fn read_exclusion(&mut self, item: &Node) {
        let pattern = item
            .as_text()
            .filter(|text| text.len() <= limits::PATTERN_BYTES)
            .map(|text| text.trim_start_matches("./").trim_matches('/'));
        match pattern.and_then(|pattern| expand_braces(pattern, limits::PATTERNS.saturating_sub(self.exclude.len()))) {
            Some(patterns) => self
                .exclude
                .extend(patterns.iter().map(|pattern| Glob::new(pattern, Dialect::SHELL))),
            None => self.report_mistake(
                item.span.clone(),
                "this is not a pattern, or there are too many".into(),
                "write a string such as `\"fixtures/**\"`",
            ),
        }
    }

    fn read_severity(&mut self, field: &Field) {
        let Some(code) = Code::from_name(&field.key) else {
            let known: Vec<_> = Code::ALL.iter().map(|code| code.name()).collect();
            return self.report_unknown(&field.key, field.key_span.clone(), "a diagnostic code", &known);
        };
        if let Some(level) = self.read_choice(
            &field.node,
            "a severity level",
            &["error", "warning", "info", "hint", "off"],
        ) {
            self.severities.push((
                code,
                Severity::ALL.into_iter().find(|severity| severity.name() == level),
            ));
        }
    }

    fn read_budget(&mut self, field: &Field) {
        let bytes = if let Value::Number(number) = &field.node.value {
            number.parse().ok()
        } else {
            None
        };
        match field.key.as_str() {
            ALWAYS_BYTES | CHAIN_BYTES if bytes.is_none() => self.report_wrong_type(field, "a whole number of bytes"),
            ALWAYS_BYTES => self.always_bytes = bytes,
            CHAIN_BYTES => self.chain_bytes = bytes,
            other => self.report_unknown(other, field.key_span.clone(), "a budget", &[ALWAYS_BYTES, CHAIN_BYTES]),
        }
    }

    fn read_sync(&mut self, field: &Field) {
        let (sources, targets): (Vec<_>, Vec<_>) = (tools::all_ids().collect(), tools::sync_target_ids().collect());
        match (field.key.as_str(), &field.node.value) {
            ("from", _) => self.sync_from = self.read_choice(&field.node, "a known agent", &sources),
            ("to", value) => {
                let items = if let Value::List(items) = value {
                    &items[..]
                } else {
                    std::slice::from_ref(&field.node)
                };
                self.sync_to = items
                    .iter()
                    .filter_map(|item| self.read_choice(item, "an agent that `sync` can write for", &targets))
                    .collect();
            }
            (other, _) => self.report_unknown(other, field.key_span.clone(), "a setting of `sync`", &["from", "to"]),
        }
    }

    /// Returns the node's text if it is in `known`, and otherwise reports a mistake. `expected_kind` is a phrase for
    /// the message, such as "a known agent".
    fn read_choice(&mut self, node: &Node, expected_kind: &str, known: &[&str]) -> Option<String> {
        match node.as_text() {
            Some(text) if known.contains(&text) => return Some(text.to_owned()),
            Some(text) => self.report_unknown(text, node.span.clone(), expected_kind, known),
            None => self.report_mistake(
                node.span.clone(),
                format!("{} is not {expected_kind}", node.kind()),
                format!("write {}, in quotes", series_in_backticks(known, "or")),
            ),
        }
        None
    }

    fn report_unknown(&mut self, name: &str, span: Span, expected_kind: &str, known: &[&str]) {
        let help = match likely_intended_spelling(name, known.iter().copied()) {
            Some(similar_name) => format!("write {}", code(similar_name)),
            // Only the list of diagnostic codes is this long, and it is too long to print.
            None if known.len() > tools::ALL.len() => "use a code as `whichrules check` prints it".into(),
            None => format!("write {}", series_in_backticks(known, "or")),
        };
        self.report_mistake(span, format!("{} is not {expected_kind}", code(name)), help);
    }

    fn report_wrong_type(&mut self, field: &Field, expected_type: &str) {
        self.report_mistake(
            field.node.span.clone(),
            format!("{} cannot have this value", code(&field.key)),
            format!("write {expected_type}"),
        );
    }

    fn report_mistake(&mut self, span: Span, cause: String, help: impl Into<String>) {
        let message = format!("This is ignored: {cause}");
        self.diagnostics
            .push_mut(Diagnostic::new(
                NamedPath::new(CONFIG_FILE),
                span,
                Severity::Error,
                Code::InvalidConfig,
                message,
            ))
            .help(help);
    }
}

//! Describes why a tool cannot read a document's front matter, and reports it.

use super::files::mark_over_whichrules_limit;
use super::front_matter_mistakes;
use crate::model::words::code;
use crate::model::{Code, Document, Fix, Message};
use crate::syntax::node::{Field, Node, SyntaxError, Value};
use crate::syntax::yaml_lines::unquoted;
use crate::syntax::{Span, likely_intended_spelling, lines, yaml};

/// A problem that keeps front matter from being read as its author intended.
pub struct FrontMatterError {
    pub code: Code,
    pub span: Span,
    pub cause: String,
    pub help: String,
    pub(super) fix: Option<Box<Fix>>,
    /// Whether the front matter only exceeds one of whichrules's own limits, and so may be valid.
    pub(super) is_over_limit: bool,
}

impl FrontMatterError {
    pub fn new(span: Span, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            code: Code::InvalidFrontMatter,
            span,
            cause: cause.into(),
            help: help.into(),
            fix: None,
            is_over_limit: false,
        }
    }

    pub fn with_fix(self, fix: impl Into<Option<Fix>>) -> Self {
        let fix = fix.into().map(Box::new);
        Self { fix, ..self }
    }

    /// Creates the error for a required key that is missing, is misspelled, or holds no text.
    ///
    /// The front matter must be at the start of `text`.
    pub fn missing_key(text: &str, root: &Node, key: &str) -> Self {
        let is_misspelling = |field: &&Field| likely_intended_spelling(&field.key, [key]).is_some();
        match root.field(key).or_else(|| root.fields().iter().find(is_misspelling)) {
            Some(field) if field.key != key => Self {
                fix: Some(Fix::replace(format!("Rename to `{key}`"), field.key_span.clone(), key).into()),
                code: Code::UnknownKey,
                ..Self::new(
                    field.key_span.clone(),
                    format!("{} is not `{key}`", code(&field.key)),
                    format!("rename it to `{key}`"),
                )
            },
            Some(field) => {
                let is_empty = matches!(field.node.value, Value::Null | Value::Text(_));
                let value_description = if is_empty { "empty" } else { field.node.kind() };
                Self::new(
                    field.key_span.clone(),
                    format!("`{key}` is {value_description}"),
                    "write some text there, in quotes",
                )
            }
            None => {
                let opening = lines::line_at(text, lines::after_bom(text));
                Self::new(
                    opening,
                    format!("it has no `{key}`"),
                    format!("add `{key}` to the front matter"),
                )
            }
        }
    }

    /// Converts a YAML syntax error, with a clearer cause and a fix for common mistakes.
    pub fn of_yaml(text: &str, front_matter_span: Span, error: SyntaxError) -> Self {
        if error.over_limit {
            return Self {
                is_over_limit: true,
                ..Self::new(error.span, error.message, "")
            };
        }
        let mut unquoted_patterns =
            front_matter_mistakes::unquoted_patterns(text, front_matter_span.clone()).into_iter();
        let error_line = lines::line_at(text, error.span.start);
        let value_starting_with_star = unquoted_patterns
            .find(|(_, value)| error_line.contains(&value.start) && text[value.clone()].starts_with('*'));
        let keys_up_to_error = front_matter_mistakes::top_keys(text, front_matter_span.clone())
            .take_while(|(_, line)| line.span.start <= error.span.start);
        let value = keys_up_to_error.last().map(|(key, line)| {
            (
                key,
                front_matter_mistakes::value_span_with_nested_lines(text, front_matter_span, &line),
            )
        });
        let is_free_text_with_invalid_yaml = |(key, value): &(&str, Span)| {
            let raw_text = &text[value.clone()];
            ["description", "argument-hint", "when_to_use"].contains(key)
                && !raw_text.is_empty()
                && !raw_text.starts_with(['|', '>'])
                && yaml::parse(text, lines::line_at(text, value.start).start..value.end).is_err()
        };
        match value.filter(is_free_text_with_invalid_yaml) {
            Some((key, value)) => {
                let (span, raw_text) = (value.start..lines::line_at(text, value.start).end, &text[value.clone()]);
                // If the value starts with a quote, or has lines that may be keys, the intended text is a guess.
                let is_fix_certain = !raw_text.contains('\n') && unquoted(raw_text).is_none();
                let single_line = raw_text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
                let cause = format!("this `{key}` is not valid YAML");
                Self::new(span, cause, "put all of it in one pair of quotes")
                    .with_fix(fix_by_quoting(value, &single_line).safe_without_asking_if(is_fix_certain))
            }
            None if let Some((_, value)) = value_starting_with_star => {
                let fix = fix_by_quoting(value.clone(), &text[value.clone()]);
                Self::new(
                    value,
                    "YAML reads an unquoted `*` as an alias",
                    "put the pattern in quotes",
                )
                .with_fix(fix)
            }
            None => {
                let (cause, help) = front_matter_mistakes::explain_yaml_error(&text[error_line], &error.message);
                Self::new(error.span, cause, help)
            }
        }
    }

    /// Reports the error for a tool that drops the file.
    pub fn refuse(self, document: &mut Document) {
        if self.is_over_limit {
            return mark_over_whichrules_limit(document, self.span, &self.cause);
        }
        let outcome = format!("{} drops this {}", document.tool.name, noun(document));
        document
            .refuse_saying(&outcome, self.code, self.span, self.cause)
            .help(self.help)
            .fix(self.fix.map(|fix| *fix));
    }

    /// Reports the error for a tool that keeps the file. `outcome` says what the tool does.
    pub fn warn(self, document: &mut Document, outcome: &str) {
        if self.is_over_limit {
            return mark_over_whichrules_limit(document, self.span, &self.cause);
        }
        let message = Message::new(format!("{} {outcome}", document.tool.name), self.cause);
        document
            .warn(self.code, self.span, message)
            .help(self.help)
            .fix(self.fix.map(|fix| *fix));
    }
}

pub(super) fn fix_by_quoting(value: Span, intended_text: &str) -> Fix {
    Fix::replace("Put it in quotes", value, yaml::quote(intended_text))
}

/// Returns the word that messages use for this kind of document, such as "skill" or "sub-agent".
pub fn noun(document: &Document) -> &'static str {
    match document.kind.catalog_kind_name() {
        Some("agent") => "sub-agent",
        other => other.unwrap_or("file"),
    }
}

//! Reads a rule's front matter as standard YAML, in which one key, such as `paths`, holds a list of patterns.

use super::files::mark_over_whichrules_limit;
use super::front_matter_format::FrontMatterFormat;
use super::front_matter_mistakes;
use super::patterns::{self, WrittenPattern};
use crate::db::View;
use crate::model::words::code;
use crate::model::{Code, Document, Fix, Unscoped};
use crate::syntax::glob::split_commas;
use crate::syntax::node::{Field, Node, SyntaxError, Value};
use crate::syntax::{Span, front_matter, lines, yaml};

/// Reads a rule's front matter, and refuses the rule if it is invalid or has a key that the schema lacks.
pub fn read_strictly(_: &View, rule: &mut Document, format: &FrontMatterFormat) {
    let Some(source) = rule.contents.clone() else { return };
    let text = &source.text;
    let Some(block) = front_matter::find(text) else {
        return front_matter_mistakes::check_misplaced(
            rule,
            front_matter_mistakes::SCOPING_KEYS,
            "loads this module for every file",
        );
    };
    if block.closing.is_none() {
        rule.refuse(
            Code::InvalidFrontMatter,
            block.opening,
            "its front matter is never closed",
        )
        .help("end the front matter with a `---` line");
        return;
    }
    rule.body_start = block.body_start;
    let patterns_key = format.schema.patterns_key();
    let mut reader = FrontMatterReader {
        rule,
        text,
        format,
        patterns_key,
    };
    match yaml::parse(text, block.inner.clone()) {
        Ok(Node { value: Value::Null, .. }) => reader.rule.scope.set_unscoped(Unscoped::EmptyFrontMatter),
        Ok(Node {
            value: Value::Map(fields),
            ..
        }) => reader.read_fields(&fields),
        Ok(other) => {
            let (cause, help) = (
                format!("its front matter is {}, not a map of keys", other.kind()),
                reader.list_help(),
            );
            reader
                .rule
                .refuse(Code::InvalidFrontMatter, other.span, cause)
                .help(help);
        }
        Err(error) => reader.report_syntax_error(block.inner, error),
    }
}

/// The state for reading one rule's front matter and reporting its errors on the rule.
struct FrontMatterReader<'a> {
    rule: &'a mut Document,
    text: &'a str,
    format: &'a FrontMatterFormat,
    /// The key that holds the patterns.
    patterns_key: &'static str,
}

impl FrontMatterReader<'_> {
    fn list_help(&self) -> String {
        format!(
            "write a list of patterns, such as `{}: [\"src/**\"]`, or remove the front matter to load it always",
            self.patterns_key
        )
    }

    fn report_syntax_error(&mut self, front_matter_span: Span, error: SyntaxError) {
        let text = self.text;
        if error.over_limit {
            return mark_over_whichrules_limit(self.rule, error.span, &error.message);
        }
        let unquoted_values = front_matter_mistakes::unquoted_patterns(text, front_matter_span.clone());
        if unquoted_values.is_empty() {
            let (cause, help) = front_matter_mistakes::explain_yaml_error(
                &text[lines::line_at(text, error.span.start)],
                &error.message,
            );
            self.rule.refuse(Code::InvalidFrontMatter, error.span, cause).help(help);
        }
        for (line, value) in unquoted_values {
            let first_character = code(&text[value.start..=value.start]);
            let cause = format!("YAML does not read an unquoted value that starts with {first_character} as text");
            let (help, fix) = match line.is_item {
                true => (
                    "put the pattern in quotes",
                    front_matter_mistakes::quoting_fix(text, value.clone()),
                ),
                false => (
                    "write a list of quoted patterns",
                    self.fix_as_list(value.clone(), &text[value.clone()]),
                ),
            };
            self.rule
                .refuse(Code::InvalidFrontMatter, value, cause)
                .help(help)
                .fix(fix);
        }
        let keys: Vec<_> = front_matter_mistakes::top_keys(text, front_matter_span).collect();
        let has_patterns = keys.iter().any(|(key, _)| *key == self.patterns_key);
        for (key, line) in keys
            .into_iter()
            .filter(|(key, _)| self.format.schema.key(key).is_none())
        {
            self.report_unknown_key(key, line.key.unwrap_or(line.span), has_patterns, None);
        }
    }

    fn read_fields(&mut self, fields: &[Field]) {
        let key = self.patterns_key;
        let patterns_field_index = fields.iter().position(|field| field.key == key);
        self.rule.scope.set_unscoped(if fields.is_empty() {
            Unscoped::EmptyFrontMatter
        } else {
            Unscoped::FrontMatterLacksKey(key)
        });
        for (index, field) in fields.iter().enumerate() {
            if Some(index) == patterns_field_index {
                self.read_patterns(field);
            } else if field.key == key {
                self.rule
                    .refuse(
                        Code::InvalidFrontMatter,
                        field.key_span.clone(),
                        format!("`{key}` is given twice"),
                    )
                    .help("merge the two lists");
            } else if self.format.schema.key(&field.key).is_none() {
                self.report_unknown_key(
                    &field.key,
                    field.key_span.clone(),
                    patterns_field_index.is_some(),
                    Some(&field.node),
                );
            }
        }
    }

    /// Refuses the rule because of an unknown key, and suggests the key that was probably intended.
    ///
    /// `has_patterns` says whether the patterns key is already present. `value` is `None` if the YAML did not parse.
    fn report_unknown_key(&mut self, key: &str, span: Span, has_patterns: bool, value: Option<&Node>) {
        let intended_key = self
            .format
            .schema
            .intended_key(key)
            .filter(|intended_key| intended_key.name != self.patterns_key || !has_patterns);
        let fix = intended_key.map(|intended_key| {
            let rename = front_matter_mistakes::rename_key_fix(span.clone(), intended_key);
            let single_value = value
                .filter(|node| intended_key.name == self.patterns_key && !yaml::is_block_text(self.text, &node.span));
            match single_value.and_then(|node| Some((node, node.as_text()?))) {
                Some((node, patterns)) => rename.with_extra_edit(node.span.clone(), flow_list(patterns)),
                None => rename,
            }
        });
        let (cause, help) = (
            format!("{} is not a key it knows", code(key)),
            front_matter_mistakes::unknown_key_help(self.format.schema, intended_key),
        );
        self.rule.refuse(Code::UnknownKey, span, cause).help(help).fix(fix);
    }

    fn read_patterns(&mut self, Field { key, key_span, node }: &Field) {
        let value_or_key_span = |node: &Node| {
            if node.span.is_empty() {
                key_span.clone()
            } else {
                node.span.clone()
            }
        };
        if node.items().is_empty() {
            let cause = match node.value {
                Value::Null | Value::List(_) => format!("`{key}` is empty"),
                _ => format!("`{key}` is {}, not a list", node.kind()),
            };
            let single_value = node.as_text().filter(|single_value| !single_value.trim().is_empty());
            let help = single_value.map_or(self.list_help(), |single_value| {
                format!("write {}", code(&format!("{key}: {}", flow_list(single_value))))
            });
            let fix = single_value.and_then(|single_value| self.fix_as_list(value_or_key_span(node), single_value));
            self.rule
                .refuse(Code::InvalidFrontMatter, value_or_key_span(node), cause)
                .help(help)
                .fix(fix);
            return;
        }
        let mut written_patterns = Vec::new();
        for item in node.items() {
            match item.as_text() {
                Some(pattern) if !pattern.trim().is_empty() => {
                    written_patterns.push(WrittenPattern::from_yaml_value(self.text, pattern, item.span.clone()))
                }
                other => {
                    let cause = format!(
                        "an item of `{key}` is {}",
                        if other.is_some() { "empty" } else { item.kind() }
                    );
                    self.rule
                        .refuse(Code::InvalidFrontMatter, value_or_key_span(item), cause)
                        .help("write each pattern as a string in quotes");
                }
            }
        }
        patterns::set_scope(self.rule, written_patterns, &self.format.dialect);
    }

    /// Returns a fix that rewrites comma-separated `patterns` as a list, unless they are a block scalar or have a
    /// bullet.
    fn fix_as_list(&self, span: Span, patterns: &str) -> Option<Fix> {
        let can_convert =
            !yaml::is_block_text(self.text, &span) && !front_matter_mistakes::starts_with_bullet(patterns);
        can_convert.then(|| Fix::replace("Make it a list", span, flow_list(patterns)))
    }
}

/// Rewrites comma-separated patterns as a one-line YAML list, such as `["a", "b"]`.
fn flow_list(patterns: &str) -> String {
    let parts = split_commas(patterns)
        .into_iter()
        .map(|part| patterns[part].trim())
        .filter(|part| !part.is_empty());
    format!("[{}]", parts.map(yaml::quote).collect::<Vec<_>>().join(", "))
}

//! Detects front matter mistakes that are common to several tools.

use super::front_matter_format::FrontMatterFormat;
use super::patterns::{self, GlobDialect};
use crate::model::words::{code, series_in_backticks};
use crate::model::{Code, Document, Fix, Format, Key, Schema, Severity};
use crate::syntax::yaml_lines::{LineShape, line_shapes, without_comment};
use crate::syntax::{Span, front_matter, lines, path, yaml};

/// The keys with which a tool, or an author's guess, scopes a document: limits it to certain files.
pub const SCOPING_KEYS: &[&str] = &[
    "paths", "globs", "applyTo", "path", "glob", "files", "include", "patterns",
];

/// The front matter format of a tool that ignores front matter.
pub static IGNORED_FRONT_MATTER: FrontMatterFormat = FrontMatterFormat {
    schema: &Schema {
        title: "",
        format: Format::FrontMatter,
        keys: &[],
    },
    dialect: GlobDialect::UNKNOWN,
    read: |_, rule, _| check_scoping_key_in_always_loaded_rule(rule, Severity::Warning),
};

/// Reports a key that tries to scope a rule, for a tool whose rules always load.
pub fn check_scoping_key_in_always_loaded_rule(rule: &mut Document, severity: Severity) {
    let text = rule.text();
    let Some(block) = front_matter::find(text).filter(|block| !has_always_apply_true(text, block.inner.clone())) else {
        return;
    };
    let limits_scope = |(key, line): &(&str, LineShape)| {
        ["paths", "globs", "applyTo"].contains(key)
            && !patterns::is_empty_or_only_wildcards(
                &text[value_span_with_nested_lines(text, block.inner.clone(), line)],
            )
    };
    let found = top_keys(text, block.inner.clone()).find(limits_scope);
    if let Some((key, line)) = found {
        let message = format!(
            "{} loads this rule for every file: it ignores {}",
            rule.tool.name,
            code(key)
        );
        rule.report(severity, Code::UnknownKey, line.key.unwrap_or(line.span), message)
            .help("say in the text which files it is for");
    }
}

/// Warns about front matter that has one of `keys` but is not on line 1. `outcome` says what the tool then does.
pub fn check_misplaced(document: &mut Document, keys: &[&str], outcome: &str) {
    if let Some((span, fix)) = find_misplaced(document.text(), keys) {
        let message = format!(
            "{} {outcome}: its front matter is not on line 1, so it is plain text",
            document.tool.name
        );
        document
            .warn(Code::MisplacedFrontMatter, span, message)
            .help("move the front matter to the very top")
            .fix(fix);
    } else if let Some(line) = front_matter::find_unopened(document.text(), keys) {
        if let Some(unclosed) = front_matter::find(document.text()).filter(|found| found.closing.is_none()) {
            let message = format!("{} {outcome}: its front matter is never closed", document.tool.name);
            document
                .warn(Code::InvalidFrontMatter, unclosed.opening, message)
                .help("end the front matter with a `---` line");
            return;
        }
        let (text, start) = (document.text(), lines::after_bom(document.text()));
        let fix = (front_matter::end_without_opening_fence(text) > line.start).then(|| {
            Fix::replace(
                "Add the opening `---`",
                start..start,
                ["---", lines::line_ending(text)].concat(),
            )
        });
        let message = format!(
            "{} {outcome}: line 1 is not `---`, so this is plain text",
            document.tool.name
        );
        document
            .warn(Code::MisplacedFrontMatter, line, message)
            .help("put the front matter between two `---` lines, at the very top")
            .fix(fix);
    }
}

/// Finds misplaced front matter with one of `keys`. Returns its opening fence, and a fix that moves it to line 1.
pub fn find_misplaced(text: &str, keys: &[&str]) -> Option<(Span, Fix)> {
    let block = front_matter::find_misplaced(text, keys)?;
    let text_before_block = lines::after_bom(text)..block.opening.start;
    let comments = text[text_before_block.clone()].trim_start();
    let mut fix = Fix::replace("Move the front matter to line 1", text_before_block, "");
    if !comments.is_empty() {
        let missing_line_ending = if text[..block.body_start].ends_with(['\n', '\r']) {
            ""
        } else {
            lines::line_ending(text)
        };
        fix = fix.with_extra_edit(
            block.body_start..block.body_start,
            [missing_line_ending, comments].concat(),
        );
    }
    Some((block.opening, fix))
}

/// Returns the top-level keys of front matter, whether or not it parses.
pub fn top_keys(text: &str, front_matter_span: Span) -> impl Iterator<Item = (&str, LineShape)> {
    let top_level_lines = line_shapes(text, front_matter_span).filter(|line| line.indent == 0 && !line.is_item);
    top_level_lines.filter_map(|line| Some((&text[line.key.clone()?], line)))
}

/// Returns the help text for an unknown key, given the key that its author probably intended.
pub fn unknown_key_help(schema: &Schema, intended_key: Option<&Key>) -> String {
    match (intended_key, schema.keys) {
        (Some(key), _) => format!("rename it to {}", code(key.name)),
        (None, [only]) => format!("remove it: the only key allowed is {}", code(only.name)),
        (None, keys) if keys.len() <= 4 => {
            format!(
                "remove it: the keys are {}",
                series_in_backticks(keys.iter().map(|key| key.name), "and")
            )
        }
        (None, _) => "remove it, or move it into the text".into(),
    }
}

/// Returns a fix that replaces the key at `span` with the last segment of `key`'s dotted name.
pub fn rename_key_fix(span: Span, key: &Key) -> Fix {
    let last_segment = key.name.rsplit('.').next().unwrap_or(key.name);
    Fix::replace(format!("Rename to {}", code(last_segment)), span, last_segment)
}

/// Returns the line and the span of each unquoted value that starts with `*`, `!` or `{`.
///
/// Patterns often start with those characters, but YAML gives them a special meaning.
pub fn unquoted_patterns(text: &str, front_matter_span: Span) -> Vec<(LineShape, Span)> {
    let is_misread = |value: &str| value.starts_with(['*', '!']) || value.starts_with('{') && !value.contains(": ");
    let values = line_shapes(text, front_matter_span).map(|line| (without_comment(text, line.value.clone()), line));
    values
        .filter(|(value, _)| is_misread(&text[value.clone()]))
        .map(|(value, line)| (line, value))
        .collect()
}

/// Returns a fix that quotes the value, unless the value starts with a bullet.
pub fn quoting_fix(text: &str, value: Span) -> Option<Fix> {
    let pattern = &text[value.clone()];
    (!starts_with_bullet(pattern)).then(|| Fix::replace("Put it in quotes", value, yaml::quote(pattern)))
}

/// Whether a value starts with a Markdown or word-processor bullet, which quoting would make part of the pattern.
pub fn starts_with_bullet(value: &str) -> bool {
    value
        .trim_start()
        .strip_prefix(['*', '+', '-', '•', '–', '—'])
        .is_some_and(|rest| rest.starts_with(char::is_whitespace))
}

/// Returns the cause and help text for a YAML error on `line`. Common causes get a plainer message than the parser's.
pub fn explain_yaml_error(line: &str, parser_message: &str) -> (String, &'static str) {
    let value = line.trim_start().split_once(": ").map_or("", |(_, value)| value.trim());
    if line.trim_start_matches(' ').starts_with('\t') {
        (
            "the front matter is indented with a tab, which YAML forbids".into(),
            "indent with spaces",
        )
    } else if value.starts_with('[') && value.contains('*') && !value.contains(['"', '\'']) {
        (
            "YAML reads an unquoted `*` in a list as an alias".into(),
            "put each pattern in quotes",
        )
    } else if value.contains(": ") && !value.starts_with(['"', '\'', '[', '{']) {
        (
            "YAML does not allow `: ` inside an unquoted value".into(),
            "put the value in quotes",
        )
    } else {
        (
            format!("the front matter is not valid YAML ({parser_message})"),
            "correct this line",
        )
    }
}

/// Warns about `paths` or `globs` in a folder file, which the tool loads for the whole folder regardless.
///
/// The help text suggests moving the text to `rule_folder`, where those keys work.
pub fn check_scope_in_folder_file(document: &mut Document, rule_folder: &str) {
    let text = document.text();
    let block = front_matter::find(text).filter(|block| block.closing.is_some());
    // A file shared with Cursor may set `alwaysApply: true`, and then it is meant to load for every file.
    let block = block.filter(|block| !has_always_apply_true(text, block.inner.clone()));
    if let Some((key, line)) =
        block.and_then(|block| top_keys(text, block.inner).find(|(key, _)| ["paths", "globs"].contains(key)))
    {
        let folder = code(&path::show_folder(document.scope.folder()));
        let message = format!(
            "{} loads this file for everything in {folder}: {} has no effect here",
            document.tool.name,
            code(key)
        );
        document
            .warn(Code::UnknownKey, line.key.unwrap_or(line.span), message)
            .help(format!("move these rules to a file in `{rule_folder}`"));
    }
}

/// Whether the front matter has `alwaysApply: true`.
pub fn has_always_apply_true(text: &str, front_matter_span: Span) -> bool {
    top_keys(text, front_matter_span).any(|(key, line)| key == "alwaysApply" && &text[line.value] == "true")
}

/// Returns the span of a top-level key's value, including the lines nested under it.
pub fn value_span_with_nested_lines(text: &str, front_matter_span: Span, line: &LineShape) -> Span {
    let nested =
        line_shapes(text, line.span.end..front_matter_span.end).take_while(|next| next.indent > 0 || next.is_item);
    line.value.start..nested.last().map_or(line.value.end, |last| last.span.end)
}

/// Warns about a key that the tool ignores and that was written in place of `scoping_key`, such as `globs` for `paths`.
///
/// `outcome` says what the tool does as a result, such as "loads this rule for every file".
pub fn warn_about_misnamed_scope_key(
    document: &mut Document,
    front_matter_span: Span,
    schema: &Schema,
    scoping_key: &str,
    outcome: &str,
) {
    let text = document.text();
    let as_scoping_key = |key| {
        schema
            .key(key)
            .is_none()
            .then(|| schema.intended_key(key))
            .flatten()
            .filter(|intended_key| intended_key.name == scoping_key)
    };
    let Some((key, line, intended_key)) =
        top_keys(text, front_matter_span.clone()).find_map(|(key, line)| Some((key, line, as_scoping_key(key)?)))
    else {
        return;
    };
    let value = &text[value_span_with_nested_lines(text, front_matter_span.clone(), &line)];
    // A key such as `patterns` may be about something else altogether.
    let may_be_unrelated = ["path", "files", "include", "patterns"].contains(&key) && !value.contains(['*', '/']);
    let has_scoping_key = top_keys(text, front_matter_span).any(|(key, _)| key == scoping_key);
    if !patterns::is_empty_or_only_wildcards(value) && value != "false" && !may_be_unrelated {
        let (span, message) = (
            line.key.unwrap_or(line.span),
            format!("{} {outcome}: {} is not a key it knows", document.tool.name, code(key)),
        );
        document
            .warn(Code::UnknownKey, span.clone(), message)
            .help(unknown_key_help(schema, Some(intended_key)))
            .fix((!has_scoping_key).then(|| rename_key_fix(span, intended_key)));
    }
}

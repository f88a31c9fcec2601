//! Detects front matter mistakes that are common to several tools.

use super::front_matter_format::FrontMatterFormat;
use super::patterns::{self, GlobDialect};
use crate::model::words::{code, names};
use crate::model::{Code, Document, Fix, Format, Key, Schema, Severity};
use crate::syntax::line_shapes::{LineShape, line_shapes, without_comment};
use crate::syntax::{Span, front_matter, lines, path, yaml};

/// The keys that any tool uses to scope a document.
pub const SCOPING_KEYS: &[&str] = &[
    "paths", "globs", "applyTo", "path", "glob", "files", "include", "patterns",
];

/// The front matter format of a tool that ignores front matter.
pub static UNREAD: FrontMatterFormat = FrontMatterFormat {
    schema: &Schema {
        title: "",
        format: Format::FrontMatter,
        keys: &[],
    },
    dialect: GlobDialect::UNKNOWN,
    read: |_, rule, _| check_unscopable(rule, Severity::Warning),
};

/// Reports a key that tries to scope a rule, for a tool whose rules always load.
pub fn check_unscopable(rule: &mut Document, severity: Severity) {
    let text = rule.text();
    let Some(header) = front_matter::find(text).filter(|header| !says_always(text, header.inner.clone())) else {
        return;
    };
    let limits_scope = |(key, line): &(&str, LineShape)| {
        ["paths", "globs", "applyTo"].contains(key)
            && !patterns::scopes_nothing(&text[raw_value(text, header.inner.clone(), line)])
    };
    let found = top_keys(text, header.inner.clone()).find(limits_scope);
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
            "{} {outcome}: its header is not on line 1, so it is plain text",
            document.tool.name
        );
        document
            .warn(Code::MisplacedFrontMatter, span, message)
            .help("move the header to the very top")
            .fix(fix);
    } else if let Some(line) = front_matter::find_unopened(document.text(), keys) {
        if let Some(unclosed) = front_matter::find(document.text()).filter(|found| found.closing.is_none()) {
            let message = format!("{} {outcome}: its header is never closed", document.tool.name);
            document
                .warn(Code::InvalidFrontMatter, unclosed.opening, message)
                .help("end the header with a line `---`");
            return;
        }
        let (text, start) = (document.text(), lines::after_bom(document.text()));
        let fix = (front_matter::unopened_end(text) > line.start).then(|| {
            Fix::replace(
                "Open the header",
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
            .help("put the header between two lines `---`, at the very top")
            .fix(fix);
    }
}

/// Finds misplaced front matter with one of `keys`. Returns its opening fence, and a fix that moves it to line 1.
pub fn find_misplaced(text: &str, keys: &[&str]) -> Option<(Span, Fix)> {
    let header = front_matter::find_misplaced(text, keys)?;
    let before = lines::after_bom(text)..header.opening.start;
    let comments = text[before.clone()].trim_start();
    let mut fix = Fix::replace("Move the header to line 1", before, "");
    if !comments.is_empty() {
        let ending = if text[..header.body].ends_with(['\n', '\r']) {
            ""
        } else {
            lines::line_ending(text)
        };
        fix = fix.and(header.body..header.body, [ending, comments].concat());
    }
    Some((header.opening, fix))
}

/// Returns the top-level keys of front matter, whether or not it parses.
pub fn top_keys(text: &str, within: Span) -> impl Iterator<Item = (&str, LineShape)> {
    let top = line_shapes(text, within).filter(|line| line.indent == 0 && !line.is_item);
    top.filter_map(|line| Some((&text[line.key.clone()?], line)))
}

/// Returns the help text for an unknown key, given the key that was probably `meant`.
pub fn unknown_key_help(schema: &Schema, meant: Option<&Key>) -> String {
    match (meant, schema.keys) {
        (Some(key), _) => format!("rename it to {}", code(key.name)),
        (None, [only]) => format!("remove it: the only key allowed is {}", code(only.name)),
        (None, keys) if keys.len() <= 4 => {
            format!("remove it: the keys are {}", names(keys.iter().map(|k| k.name), "and"))
        }
        (None, _) => "remove it, or move it into the text".into(),
    }
}

/// Returns a fix that replaces the key at `span` with the last segment of `key`'s dotted name.
pub fn rename(span: Span, key: &Key) -> Fix {
    let last = key.name.rsplit('.').next().unwrap_or(key.name);
    Fix::replace(format!("Rename to {}", code(last)), span, last)
}

/// Returns the unquoted values that start with a character that is special in YAML, as patterns often do.
pub fn unquoted_patterns(text: &str, within: Span) -> Vec<(LineShape, Span)> {
    let is_misread = |value: &str| value.starts_with(['*', '!']) || value.starts_with('{') && !value.contains(": ");
    let values = line_shapes(text, within).map(|line| (without_comment(text, line.value.clone()), line));
    values
        .filter(|(value, _)| is_misread(&text[value.clone()]))
        .map(|(value, line)| (line, value))
        .collect()
}

/// Returns a fix that quotes the value, unless the value starts with a bullet.
pub fn quote(text: &str, value: Span) -> Option<Fix> {
    let pattern = &text[value.clone()];
    (!has_odd_bullet(pattern)).then(|| Fix::replace("Put it in quotes", value, yaml::quote(pattern)))
}

/// Whether a value starts with a Markdown or word-processor bullet, which quoting would make part of the pattern.
pub fn has_odd_bullet(value: &str) -> bool {
    value
        .trim_start()
        .strip_prefix(['*', '+', '-', '•', '–', '—'])
        .is_some_and(|rest| rest.starts_with(char::is_whitespace))
}

/// Returns the cause and help text for a YAML error on `line`. Common causes get a plainer message than the parser's.
pub fn explain_yaml_error(line: &str, parser_says: &str) -> (String, &'static str) {
    let value = line.trim_start().split_once(": ").map_or("", |(_, value)| value.trim());
    if line.trim_start_matches(' ').starts_with('\t') {
        (
            "the header is indented with a tab, which YAML forbids".into(),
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
            format!("the header is not valid YAML ({parser_says})"),
            "correct this line",
        )
    }
}

/// Warns about a key that tries to scope a file which the tool loads for a whole folder.
pub fn check_plain_text(document: &mut Document, rule_folder: &str) {
    let text = document.text();
    let header = front_matter::find(text).filter(|header| header.closing.is_some());
    // A file shared with Cursor may set `alwaysApply: true`, and then it is meant to load for every file.
    let header = header.filter(|header| !says_always(text, header.inner.clone()));
    if let Some((key, line)) =
        header.and_then(|header| top_keys(text, header.inner).find(|(key, _)| ["paths", "globs"].contains(key)))
    {
        let folder = code(&path::show_folder(document.scope.folder()));
        let message = format!(
            "{} loads this file for everything in {folder}: {} scopes nothing here",
            document.tool.name,
            code(key)
        );
        document
            .warn(Code::UnknownKey, line.key.unwrap_or(line.span), message)
            .help(format!("move these rules to a file in `{rule_folder}`"));
    }
}

/// Whether the front matter has `alwaysApply: true`.
pub fn says_always(text: &str, header: Span) -> bool {
    top_keys(text, header).any(|(key, line)| key == "alwaysApply" && &text[line.value] == "true")
}

/// Returns the span of a top-level key's value, including the lines nested under it.
pub fn raw_value(text: &str, header: Span, line: &LineShape) -> Span {
    let nested = line_shapes(text, line.span.end..header.end).take_while(|next| next.indent > 0 || next.is_item);
    line.value.start..nested.last().map_or(line.value.end, |last| last.span.end)
}

/// Warns about a key that was written in place of the scoping key `wanted`, and that the tool ignores.
pub fn check_ignored_scope(document: &mut Document, header: Span, schema: &Schema, wanted: &str, outcome: &str) {
    let text = document.text();
    let meant = |key| {
        schema
            .key(key)
            .is_none()
            .then(|| schema.meant(key))
            .flatten()
            .filter(|meant| meant.name == wanted)
    };
    let Some((key, line, meant)) =
        top_keys(text, header.clone()).find_map(|(key, line)| Some((key, line, meant(key)?)))
    else {
        return;
    };
    let value = &text[raw_value(text, header.clone(), &line)];
    // A key such as `patterns` may be about something else altogether.
    let may_be_unrelated = ["path", "files", "include", "patterns"].contains(&key) && !value.contains(['*', '/']);
    let has_wanted_key = top_keys(text, header).any(|(key, _)| key == wanted);
    if !patterns::scopes_nothing(value) && value != "false" && !may_be_unrelated {
        let (span, message) = (
            line.key.unwrap_or(line.span),
            format!("{} {outcome}: {} is not a key it knows", document.tool.name, code(key)),
        );
        document
            .warn(Code::UnknownKey, span.clone(), message)
            .help(unknown_key_help(schema, Some(meant)))
            .fix((!has_wanted_key).then(|| rename(span, meant)));
    }
}

//! Reads an `.mdc` rule as Cursor does: line by line, and not as YAML.

use crate::db::View;
use crate::model::{Code, Document, Fix, Format, Key, LeftOut, Offer, Schema, Severity, Unscoped, Values};
use crate::syntax::glob::{Dialect, split_commas};
use crate::syntax::line_shapes::{line_shapes, unquoted, without_comment};
use crate::syntax::{Span, lines, trim};
use crate::tools::readers::front_matter_format::FrontMatterFormat;
use crate::tools::readers::front_matter_mistakes;
use crate::tools::readers::pattern_mistakes::Mistake;
use crate::tools::readers::patterns::{self, Anchoring, Braces, GlobDialect, WrittenPattern};

static SCHEMA: Schema = Schema {
    title: "Cursor rule",
    format: Format::Lines,
    keys: &[
        Key::one("description", Values::Text, "On one line. With no `globs`, the model sees this and decides whether to read the rule.").required(),
        Key::one(
            "globs",
            Values::Patterns,
            "Patterns from the root, so `*.ts` is the root folder only. Write them unquoted, separated by commas, with no spaces.",
        )
        .required()
        .aliases(front_matter_mistakes::SCOPING_KEYS),
        Key::one("alwaysApply", Values::Boolean, "A bare `true` loads the rule always, whatever `globs` says.").required().aliases(&["always_apply", "always"]),
    ],
};

pub static FRONT_MATTER: FrontMatterFormat = FrontMatterFormat {
    schema: &SCHEMA,
    dialect: GlobDialect {
        syntax: Dialect::PLAIN,
        anchoring: Anchoring::FolderOrRoot,
        braces: Braces::Nested,
        mistakes: Mistake::IN_PLAIN_GLOBS,
        // Pattern mistakes are only hints, because Cursor's matcher is not public.
        severity: Severity::Hint,
    },
    read,
};
const FENCE: &str = "---";

/// What Cursor reads from a rule's front matter, and what it overlooks there.
#[derive(Default)]
struct Keys {
    /// The value of `alwaysApply`.
    always_apply: Option<Span>,
    has_description: bool,
    globs: Vec<WrittenPattern>,
    /// The value of `globs`, if it is written as a list: in brackets, or with each item in quotes.
    inline_list: Option<Span>,
    /// The first list item under `globs` that Cursor does not read, and the reason.
    lost_item: Option<(Span, &'static str)>,
    /// The first `globs` or `alwaysApply` key that is nested under `metadata`.
    nested_key: Option<Span>,
}

pub fn write_front_matter(patterns: &[String]) -> String {
    match patterns {
        [] => "---\nalwaysApply: true\n---\n\n".into(),
        _ => format!("---\nglobs: {}\nalwaysApply: false\n---\n\n", patterns.join(",")),
    }
}

fn read(_: &View, rule: &mut Document, format: &FrontMatterFormat) {
    let Some(source) = rule.source.clone() else { return };
    let text = &source.text;
    let Some(inner) = find_front_matter(rule, text) else {
        return;
    };
    let keys = parse(text, inner.clone());
    let is_always = keys.always_apply.clone().is_some_and(|value| &text[value] == "true");
    check(rule, text, &keys, is_always);
    if is_always {
        return rule.scope.set_unscoped(Unscoped::AlwaysByKey("alwaysApply"));
    }
    front_matter_mistakes::check_ignored_scope(
        rule,
        inner.clone(),
        &SCHEMA,
        "alwaysApply",
        "does not load this rule always",
    );
    if keys.globs.is_empty() {
        front_matter_mistakes::check_ignored_scope(rule, inner, &SCHEMA, "globs", "never attaches this rule by itself");
        return rule.leave_out(if keys.has_description {
            LeftOut::Offered(Offer::ByDescription)
        } else {
            LeftOut::Manual
        });
    }
    // The list syntax causes every mistake in such patterns, and `check` has already reported it.
    let mistakes = if keys.inline_list.is_some() {
        &[]
    } else {
        format.dialect.mistakes
    };
    patterns::set_scope(
        rule,
        keys.globs,
        &GlobDialect {
            mistakes,
            ..format.dialect
        },
    );
}

/// Returns the span of the front matter. Refuses the rule unless it has front matter and something after it.
fn find_front_matter(rule: &mut Document, text: &str) -> Option<Span> {
    let opening = trim(text, lines::after_bom(text)..text.len()).start;
    let start = opening + FENCE.len();
    let (span, cause, help) = match text[opening..]
        .strip_prefix(FENCE)
        .map(|rest| rest.find(FENCE).map(|length| start + length))
    {
        None => (
            0..0,
            "it does not start with a header",
            "begin with `---`, then `description`, `globs` and `alwaysApply`, then `---`",
        ),
        Some(None) => (
            opening..start,
            "its header is never closed",
            "end the header with a line `---`",
        ),
        Some(Some(end)) if end + FENCE.len() == text.len() => (
            end..text.len(),
            "it ends with its header",
            "write the rule below the header",
        ),
        Some(Some(end)) => {
            let line = lines::line_at(text, end);
            rule.body_start = end + FENCE.len();
            if !text[line.start.max(start)..end].trim().is_empty() && text[line.end..].contains("\n---") {
                let message = "Cursor ends the header here: `---` closes it even in the middle of a line".to_owned();
                rule.warn(Code::MisreadValue, end..rule.body_start, message)
                    .help("use other punctuation");
            }
            return Some(start..end);
        }
    };
    rule.refuse(Code::InvalidFrontMatter, span, cause).help(help);
    None
}

fn parse(text: &str, inner: Span) -> Keys {
    let mut keys = Keys::default();
    let mut is_in_list = false;
    let without_quotes = |span: &Span| unquoted(&text[span.clone()]).unwrap_or(&text[span.clone()]);
    let (mut is_past_blank, mut is_in_metadata, mut previous_end) = (false, false, inner.start);
    for line in line_shapes(text, inner) {
        let gap = std::mem::replace(&mut previous_end, line.span.end)..line.span.start;
        is_past_blank |= is_in_list
            && lines::lines(text, gap)
                .skip(1)
                .any(|blank| text[blank.span].trim().is_empty());
        if line.is_item && is_in_list {
            let item = without_comment(text, trim(text, line.span.start + line.indent + 1..line.span.end));
            if is_past_blank {
                keys.lost_item.get_or_insert((item, "a blank line ends the list"));
            } else if line.indent > 0 {
                keys.globs.extend(WrittenPattern::parts(
                    text,
                    item.clone(),
                    without_quotes(&item),
                    std::iter::once(0..without_quotes(&item).len()).collect(),
                ));
            } else {
                keys.lost_item
                    .get_or_insert((item, "it reads only list items that are indented"));
            }
            continue;
        }
        let Some(colon) = text[line.span.clone()].find(':').map(|at| line.span.start + at) else {
            continue;
        };
        let (key, after_colon) = (text[line.span.start..colon].trim(), colon + 1..line.span.end);
        let value = trim(text, without_comment(text, after_colon.clone()));
        if is_in_metadata && line.indent > 0 {
            if matches!(key, "globs" | "alwaysApply") {
                keys.nested_key.get_or_insert(trim(text, line.span.start..colon));
            }
            continue;
        }
        (is_in_list, is_past_blank) = (key == "globs" && value.is_empty(), false);
        is_in_metadata = key == "metadata" && value.is_empty();
        match key {
            "alwaysApply" => keys.always_apply = Some(value),
            "description" => keys.has_description = !without_quotes(&trim(text, after_colon)).trim().is_empty(),
            "globs" if matches!(&text[value.clone()], "true" | "false") => keys.globs.clear(),
            "globs" => {
                keys.globs = WrittenPattern::parts(
                    text,
                    value.clone(),
                    without_quotes(&value),
                    split_commas(without_quotes(&value)),
                );
                keys.inline_list = (is_bracketed_list(&text[value.clone()]) || is_list_of_quoted(&text[value.clone()]))
                    .then_some(value);
            }
            _ => {}
        }
    }
    keys
}

/// Whether the value is a list in brackets. `[ab]*.[ch]` is not, because its first bracket closes before the end.
fn is_bracketed_list(value: &str) -> bool {
    let inner = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inner.is_some_and(|inner| inner.find(']').is_none_or(|closing| inner[..closing].contains('[')))
}

fn is_list_of_quoted(value: &str) -> bool {
    let items = split_commas(value);
    items.len() > 1 && items.into_iter().all(|item| unquoted(value[item].trim()).is_some())
}

fn check(rule: &mut Document, text: &str, keys: &Keys, is_always: bool) {
    if is_always {
        if let Some(first) = keys
            .globs
            .first()
            .filter(|_| keys.globs.iter().all(|glob| !patterns::scopes_nothing(&glob.text)))
        {
            let message =
                "Cursor loads this rule for every file: `alwaysApply: true` makes `globs` irrelevant".to_owned();
            rule.report(Severity::Hint, Code::MisreadValue, first.span.clone(), message);
        }
        return;
    }
    if let Some(value) = keys.always_apply.clone().filter(|value| {
        text[value.clone()]
            .trim_matches(['"', '\''])
            .eq_ignore_ascii_case("true")
    }) {
        let message = "Cursor does not load this rule always: only a bare, lower-case `true` is true".to_owned();
        rule.warn(Code::MisreadValue, value.clone(), message)
            .help("write `true`")
            .fix(Fix::replace("Write `true`", value, "true"));
    }
    if let Some(key) = keys.nested_key.clone().filter(|_| keys.globs.is_empty()) {
        let message = "Cursor ignores this key: it is inside `metadata`".to_owned();
        rule.warn(Code::MisreadValue, key, message)
            .help("move it to the top level");
    }
    if let Some((item, why)) = keys.lost_item.clone() {
        let message = format!("Cursor loses this pattern: {why}");
        rule.warn(Code::MisreadValue, item, message)
            .help("write the patterns after `globs:`, unquoted and separated by commas");
    }
    if let Some(list) = keys.inline_list.clone() {
        let written = &text[list.clone()];
        let inner = if is_bracketed_list(written) {
            &written[1..written.len() - 1]
        } else {
            written
        };
        let items = split_commas(inner)
            .into_iter()
            .map(|part| inner[part].trim())
            .map(|item| unquoted(item).unwrap_or(item));
        let fix = Fix::replace(
            "Write the patterns bare",
            list.clone(),
            items.collect::<Vec<_>>().join(","),
        )
        .certain_if(!inner.trim().is_empty());
        // An empty list matches nothing, as its author meant, so it gets only a hint.
        let severity = if fix.certain { Severity::Warning } else { Severity::Hint };
        let kept = if inner == written {
            "inner quotes"
        } else {
            "brackets and quotes"
        };
        let message = format!("Cursor never attaches this rule by itself: it keeps the {kept} as part of the patterns");
        rule.report(severity, Code::MisreadValue, list, message)
            .help("write the patterns unquoted, separated by commas")
            .fix(fix);
    }
}

//! Reports the ways in which VS Code reads an `applyTo` differently from how it was written.

use crate::model::words::code;
use crate::model::{Code, Document, Fix, Message, Severity};
use crate::syntax::line_shapes::without_comment;
use crate::syntax::node::{Node, Value};
use crate::syntax::yaml::forgiving::ForgivingParse;
use crate::syntax::{Span, lines, trim, yaml};
use crate::tools::copilot::scoped;
use crate::tools::readers::front_matter_mistakes;

/// The outcome that a finding states when Copilot reads no pattern from a rule.
pub const NEVER_ATTACHES: &str = "never attaches this file by itself";
const KEY: &str = "applyTo";

/// Reports an `applyTo` that is in the front matter but was not read, and returns whether there is one.
pub fn check_unread_key(document: &mut Document, reading: &ForgivingParse, header: Span) -> bool {
    let text = document.text();
    let mut inner_fields = reading.root.fields().iter().flat_map(|outer| outer.node.fields());
    let nested = inner_fields.find(|field| field.key == KEY).map(|field| &field.key_span);
    let is_key_line = |line: &Span| text[line.clone()].starts_with("applyTo:");
    let unindented_line = lines::lines(text, header).map(|line| line.span).find(is_key_line);
    let mut fix = None;
    let (span, cause, help) = match (unindented_line, &reading.stop, nested) {
        (None, _, None) => return false,
        (None, _, Some(key)) => (
            key.clone(),
            "`applyTo` is nested in another key",
            "remove its indentation",
        ),
        (Some(line), Some(stop), _) if stop.start == line.start && !text[stop.clone()].starts_with("applyTo: ") => {
            let after_colon = line.start + KEY.len() + 1;
            fix = Some(Fix::replace("Add the space", after_colon..after_colon, " "));
            (line, "a key needs a space after its colon", "add the space")
        }
        (Some(line), Some(stop), _) if stop.start <= line.start => match text[..stop.start].trim_end_matches(' ') {
            before if before.ends_with(['"', '\'']) => (
                stop.clone(),
                "it stops reading the header after this closing quote",
                "within quotes, write `\\\"` for a double one and `''` for a single one",
            ),
            _ => (
                stop.clone(),
                "it stops reading the header here",
                "write each line as `key: value`, with the value in quotes",
            ),
        },
        (Some(line), _, _) => {
            let mut fields = reading.root.fields().iter();
            let unclosed_field = fields.find(|field| field.node.span.contains(&line.start));
            let start = unclosed_field.map_or(line.start, |field| field.node.span.start);
            (
                start..lines::line_at(text, start).end,
                "this quote or bracket is not closed, so `applyTo` becomes part of the value",
                "close it",
            )
        }
    };
    let message = Message::new(format!("Copilot {NEVER_ATTACHES}"), cause);
    document
        .warn(Code::InvalidFrontMatter, span, message)
        .help(help)
        .fix(fix);
    true
}

/// Reports a file with neither a pattern nor a description, of which the model receives only the path.
pub fn check_no_pattern_or_description(document: &mut Document) {
    if document.diagnostics.is_empty() && !document.is_blank() {
        let message = Message::new(format!("Copilot {NEVER_ATTACHES}"), "it has no `applyTo` pattern");
        document
            .report(Severity::Info, Code::NeverLoaded, 0..0, message)
            .help("add one, such as `applyTo: \"**\"`, or a `description` by which the model can choose it");
    }
}

/// Reports an `applyTo` that is read as a list or a map, ends before some of its patterns, or is repeated.
pub fn check_value(document: &mut Document, reading: &ForgivingParse, value: &Node, header_end: usize) {
    let text = document.text();
    let follows_value =
        |stop: &Span| stop.start >= value.span.end && text[value.span.end..stop.start].trim().is_empty();
    let unread_text = reading.stop.clone().filter(follows_value).map(|stop| {
        let next_key = front_matter_mistakes::top_keys(text, stop.end..header_end).next();
        trim(
            text,
            stop.start..next_key.map_or(header_end, |(_, line)| line.span.start),
        )
    });
    let unread_text_adjoins_value = unread_text
        .as_ref()
        .is_some_and(|unread_text| unread_text.start == value.span.end);
    match &value.value {
        Value::List(_) if !unread_text_adjoins_value => report_list(document, value),
        Value::List(_) | Value::Map(_) => report_unquoted(document, value),
        _ => {
            if let Some(unread_text) =
                unread_text.filter(|unread_text| unread_text_adjoins_value || text[unread_text.clone()].contains('*'))
                && !text[unread_text.clone()].trim_matches([',', ';']).is_empty()
            {
                let message = "Copilot loses these patterns: `applyTo` has ended before them".to_owned();
                let first_line = unread_text.start..unread_text.end.min(lines::line_at(text, unread_text.start).end);
                document
                    .warn(Code::MisreadValue, first_line, message)
                    .help("put all the patterns in one pair of quotes, with commas between them");
            }
        }
    }
    let mut repeats = reading.root.fields().iter().filter(|field| field.key == KEY).skip(1);
    if let Some(repeat) = repeats.find(|repeat| repeat.node.value != value.value) {
        let message = "Copilot loses these patterns: only the first `applyTo` counts".to_owned();
        document
            .warn(Code::MisreadValue, repeat.key_span.clone(), message)
            .help("put all the patterns in the first, with commas between them");
    }
}

/// Reports a value that is a map, or an unquoted pattern that starts with `{` or `[`.
fn report_unquoted(document: &mut Document, value: &Node) {
    let text = document.text();
    let written = without_comment(text, value.span.start..lines::line_at(text, value.span.start).end);
    let is_pattern = text[written.clone()].starts_with(['{', '[']) && !text[written.clone()].contains(['"', '\'']);
    let fix = front_matter_mistakes::quote(text, written.clone()).filter(|_| is_pattern);
    let message = Message::new(
        format!("Copilot {NEVER_ATTACHES}"),
        "`applyTo` is read as a map or a list here",
    );
    document
        .warn(Code::MisreadValue, written, message)
        .help("write the patterns as one string, in quotes")
        .fix(fix);
}

fn report_list(document: &mut Document, list: &Node) {
    let text = document.text();
    let patterns = list.items().iter().flat_map(|item| scoped::parts(document, item));
    let patterns: Vec<String> = patterns.map(|pattern| pattern.text).collect();
    let string = yaml::quote(&patterns.join(","));
    let after_key = text[..list.span.start].trim_end().len()..list.span.end;
    let is_closed = !text[list.span.clone()].starts_with('[') || text[list.span.clone()].ends_with(']');
    // The fix would lose any comment among the items, and any pattern that was parsed as a map.
    let fix_loses_nothing =
        !text[after_key.clone()].contains('#') && list.items().iter().all(|item| item.as_text().is_some());
    let fix = (!patterns.is_empty() && is_closed && fix_loses_nothing && text[..after_key.start].ends_with("applyTo:"))
        .then(|| Fix::replace("Join the patterns into one string", after_key, format!(" {string}")));
    let help = match is_closed && fix_loses_nothing {
        true => format!("write {}", code(&format!("applyTo: {string}"))),
        false => "write the patterns as one string, with commas between them".into(),
    };
    let message = format!("Copilot {NEVER_ATTACHES}: a list in `applyTo` counts as no pattern");
    document
        .warn(Code::MisreadValue, list.span.clone(), message)
        .help(help)
        .fix(fix);
}

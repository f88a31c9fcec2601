//! Parses front matter as Claude Code does, which repairs some invalid YAML.

use crate::syntax::node::{Node, SyntaxError, Value};
use crate::syntax::yaml_lines::{LineShape, line_shapes, unquoted, without_comment};
use crate::syntax::{Span, yaml};

/// Parses front matter as Claude Code does.
///
/// If strict YAML fails, it retries with tab indentation as spaces, and with one-line values that contain YAML syntax
/// as plain text. Values on lines that end with CRLF get that repair only as a last resort, and only if no value
/// that it would change could be meant as YAML.
pub fn parse(text: &str, front_matter_span: Span) -> Result<Node, SyntaxError> {
    let first_attempt = parse_without_repair(text, front_matter_span.clone());
    // Retry only after a syntax error, and not if the text exceeds one of whichrules's own limits.
    let Some(first_error) = first_attempt.as_ref().err().filter(|error| !error.over_limit) else {
        return first_attempt;
    };
    let lines: Vec<_> = line_shapes(text, front_matter_span.clone())
        .filter(|line| needs_quotes(text, line))
        .collect();
    let retry = |values: &[Span]| parse_with_plain_values(text, front_matter_span.clone(), values, first_error);

    let lines_with_lf = lines.iter().filter(|line| !text[line.span.end..].starts_with('\r'));
    let values_with_lf: Vec<_> = lines_with_lf.map(|line| line.value.clone()).collect();
    let second_attempt = retry(&values_with_lf);
    if second_attempt.is_ok() || values_with_lf.len() == lines.len() {
        return second_attempt;
    }

    let all_values = lines.into_iter().map(|line| line.value);
    let values: Vec<_> = all_values
        .filter(|value| !is_complete_before_comment(text, value))
        .collect();
    if values.iter().any(|value| may_be_yaml(text, value)) {
        return second_attempt;
    }
    retry(&values)
}

/// Parses front matter as strict YAML. Claude Code ignores YAML tags such as `!name`, but rejects a tag that starts
/// with `!*`, as an unquoted `!*.js` does.
fn parse_without_repair(text: &str, front_matter_span: Span) -> Result<Node, SyntaxError> {
    let has_star_tag = |value: &str| {
        value.starts_with("!*") || value.starts_with('[') && (value.starts_with("[!*") || value.contains(", !*"))
    };
    match line_shapes(text, front_matter_span.clone()).find(|line| has_star_tag(&text[line.value.clone()])) {
        Some(line) => Err(SyntaxError::new(line.value, "an unquoted `!` starts a tag")),
        None => yaml::parse_leniently(text, front_matter_span),
    }
}

/// Whether the repair applies to the line: a top-level key without digits or dots, whose value contains YAML syntax
/// and is neither in quotes nor a valid list.
fn needs_quotes(text: &str, line: &LineShape) -> bool {
    let is_simple_key = |key: Span| text[key].chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
    let value = &text[line.value.clone()];
    let has_syntax = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
    let is_valid_list = || value.starts_with('[') && value.ends_with(']') && is_valid(text, &line.value);
    line.indent == 0
        && !line.is_item
        && line.key.clone().is_some_and(is_simple_key)
        && has_syntax
        && unquoted(value).is_none()
        && !is_valid_list()
}

/// Whether the value has a comment, or starts like a tag, an anchor, an alias, a block of text, a string or a
/// collection.
fn may_be_yaml(text: &str, value_span: &Span) -> bool {
    let value = &text[value_span.clone()];
    match value.chars().next() {
        _ if value.contains(" #") => true,
        Some('#' | '!' | '&' | '|' | '>' | '"' | '\'') => true,
        Some('*') => {
            value.len() > 1
                && value[1..]
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        }
        Some('[') => !value.ends_with(']'),
        Some('{') => !value.contains('}') || is_valid(text, value_span),
        _ => false,
    }
}

/// Whether the value is a valid quoted string or list, followed by a comment.
fn is_complete_before_comment(text: &str, value_span: &Span) -> bool {
    let before_comment = without_comment(text, value_span.clone());
    before_comment != *value_span
        && text[before_comment.clone()].starts_with(['"', '\'', '['])
        && is_valid(text, &before_comment)
}

/// Whether the value is valid YAML by itself.
fn is_valid(text: &str, value_span: &Span) -> bool {
    parse_without_repair(text, value_span.clone()).is_ok()
}

/// Parses front matter with tab indentation as spaces, and with each of `values` as plain text. Fails with
/// `first_error` if one of those values continues on the next line, since Claude Code quotes only its first line.
fn parse_with_plain_values(
    text: &str,
    front_matter_span: Span,
    values: &[Span],
    first_error: &SyntaxError,
) -> Result<Node, SyntaxError> {
    // Each value is replaced with `x`s, and restored afterwards. Each replacement is as long as the text it replaces,
    // so spans stay valid.
    let mut repaired = text[..front_matter_span.end].to_owned();
    for value in values {
        repaired.replace_range(value.clone(), &"x".repeat(value.len()));
    }
    for line in line_shapes(text, front_matter_span.clone()) {
        repaired.replace_range(line.span.start..line.span.start + line.indent, &" ".repeat(line.indent));
    }
    let mut root = parse_without_repair(&repaired, front_matter_span)?;
    if let Value::Map(fields) = &mut root.value {
        for field in fields {
            let Ok(index) = values.binary_search_by_key(&field.node.span.start, |value| value.start) else {
                continue;
            };
            if field.node.span.end > values[index].end {
                return Err(first_error.clone());
            }
            field.node.value = Value::Text(text[field.node.span.clone()].into());
        }
    }
    Ok(root)
}

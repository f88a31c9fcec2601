//! Parses JSON with spans.

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};

use super::lines::after_bom;
use super::node::{Field, Node, SyntaxError, Value};
use super::{Span, limits};

/// Whether a JSON dialect allows comments and trailing commas.
#[derive(Clone, Copy, PartialEq)]
pub enum Comments {
    /// Comments and trailing commas are allowed, as in editors' settings.
    Allowed,
    /// Comments are allowed, but trailing commas are not.
    WithoutTrailingCommas,
    /// Neither comments nor trailing commas are allowed, as in standard JSON.
    Refused,
}

pub fn parse(text: &str, comments: Comments) -> Result<Node, SyntaxError> {
    let options = ParseOptions {
        allow_comments: comments != Comments::Refused,
        allow_loose_object_property_names: false,
        allow_trailing_commas: comments == Comments::Allowed,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let builder = NodeBuilder {
        text,
        start: after_bom(text),
    };
    let parsed = parse_to_ast(&text[builder.start..], &CollectOptions::default(), &options).map_err(|error| {
        let span = builder.span(error.range());
        match error.kind() {
            ParseErrorKind::NestingDepthExceeded => too_deep_error(span),
            kind => SyntaxError::new(span, kind.to_string().to_lowercase()),
        }
    })?;
    let value = parsed
        .value
        .ok_or_else(|| SyntaxError::new(0..0, "the file is empty"))?;
    builder.node(value, 0)
}

/// Replaces each escaped lone surrogate with U+FFFD, which is also one UTF-16 unit long.
///
/// A lone surrogate, such as half an emoji, is valid in a JavaScript string.
pub fn without_lone_surrogates(json: &str) -> String {
    let leading_code_unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut repaired, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        repaired.push_str(&rest[..at]);
        rest = &rest[at..];
        // A `\uXXXX` escape is 6 bytes long. A high surrogate followed by a low surrogate is a valid pair.
        let (length, is_lone) = match leading_code_unit(rest) {
            Some(0xd800..=0xdbff) if matches!(leading_code_unit(&rest[6..]), Some(0xdc00..=0xdfff)) => (12, false),
            Some(0xd800..=0xdfff) => (6, true),
            _ => (rest.ceil_char_boundary(2), false),
        };
        repaired.push_str(if is_lone { "\\ufffd" } else { &rest[..length] });
        rest = &rest[length..];
    }
    repaired + rest
}

fn too_deep_error(span: Span) -> SyntaxError {
    SyntaxError::over_limit(span.start..span.start, limits::FRONT_MATTER_DEPTH, "levels of nesting")
}

/// Converts the parser's values to [`Node`]s, whose spans are offsets in the whole text.
struct NodeBuilder<'a> {
    text: &'a str,
    /// The offset at which the parser's input starts, which is after any byte-order mark.
    start: usize,
}

impl NodeBuilder<'_> {
    fn span(&self, range: jsonc_parser::common::Range) -> Span {
        let start = self.text.floor_char_boundary(self.start + range.start);
        start..self.text.ceil_char_boundary(self.start + range.end).max(start)
    }

    fn node(&self, value: ast::Value, depth: usize) -> Result<Node, SyntaxError> {
        let span = self.span(value.range());
        if depth > limits::FRONT_MATTER_DEPTH {
            return Err(too_deep_error(span));
        }
        let value = match value {
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::BooleanLit(flag) => Value::Boolean(flag.value),
            ast::Value::NumberLit(number) => Value::Number(number.value.into()),
            ast::Value::StringLit(string) => {
                // The parser accepts raw control characters, but JSON does not.
                if let Some(at) = self.text[span.clone()].find(|c| c < ' ') {
                    let message = "a string holds a raw line break or tab: write `\\n` or `\\t`";
                    return Err(SyntaxError::new(span.start..span.start + at, message));
                }
                Value::Text(string.value.into_owned())
            }
            ast::Value::Array(array) => Value::List(
                array
                    .elements
                    .into_iter()
                    .map(|item| self.node(item, depth + 1))
                    .collect::<Result<_, _>>()?,
            ),
            ast::Value::Object(object) => {
                let field = |property: ast::ObjectProp| {
                    let key_span = self.span(property.name.range());
                    Ok(Field {
                        key: property.name.into_string(),
                        key_span,
                        node: self.node(property.value, depth + 1)?,
                    })
                };
                Value::Map(object.properties.into_iter().map(field).collect::<Result<_, _>>()?)
            }
        };
        Ok(Node { span, value })
    }
}

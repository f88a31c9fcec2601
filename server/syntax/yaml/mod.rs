//! Parses strict YAML 1.2 with spans. This is the only module that uses granit-parser.

pub mod forgiving;
pub mod line_based;

use granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, Tag};
use rustc_hash::FxHashMap;

use super::lines::line_at;
use super::node::{Field, Node, SyntaxError, Value};
use super::yaml_lines::{line_shape, without_comment};
use super::{Span, limits, trim};

/// Parses `text[within]`. Text with only blank lines and comments gives `Null`. Repeated keys are kept for the caller.
pub fn parse(text: &str, within: Span) -> Result<Node, SyntaxError> {
    parse_tree(text, within, /* is_lenient */ false)
}

/// Parses like [`parse`], but ignores an unknown tag such as `!a`, and a field whose key is a list or a map, as in
/// `{{name}}`, instead of rejecting them.
pub fn parse_leniently(text: &str, within: Span) -> Result<Node, SyntaxError> {
    parse_tree(text, within, /* is_lenient */ true)
}

fn parse_tree(text: &str, within: Span, is_lenient: bool) -> Result<Node, SyntaxError> {
    let first_line = line_at(text, within.start);
    if within.len() > limits::FRONT_MATTER_BYTES {
        return Err(SyntaxError::over_limit(
            first_line,
            limits::FRONT_MATTER_BYTES,
            "bytes of front matter",
        ));
    }
    let mut options = Options::default();
    options.set_emit_comments(false);
    let mut tree = TreeBuilder {
        is_lenient,
        ..TreeBuilder::default()
    };
    for step in Parser::new_from_str_with_options(&text[within.clone()], options) {
        let (event, span) = step.map_err(|error| syntax_error(text, &within, &error))?;
        let span = span.byte_range().unwrap_or(0..0);
        let offset_in_text = |offset: usize| text.floor_char_boundary((within.start + offset).min(within.end));
        let mut span = offset_in_text(span.start)..offset_in_text(span.end.max(span.start));
        // A block scalar's span includes its last line ending. Trim it, or an edit would join the next line to it.
        if matches!(event, Event::Scalar { .. }) {
            span.end = span.start + text[span.clone()].trim_end_matches([' ', '\t', '\r', '\n']).len();
        }
        tree.handle_event(event, span)?;
    }
    Ok(tree.root.unwrap_or(Node {
        span: within.start..within.start,
        value: Value::Null,
    }))
}

/// Whether the value at `span` is the text of a block scalar, in which quotes and brackets mean nothing.
pub fn is_block_text(text: &str, span: &Span) -> bool {
    let before = text[..span.start].trim_end();
    let indicator = without_comment(text, line_shape(text, line_at(text, before.len())).value);
    let is_indicator = |word: &str| {
        word.strip_prefix(['>', '|'])
            .is_some_and(|rest| rest.chars().all(|c| "+-".contains(c) || c.is_ascii_digit()))
    };
    indicator.end <= span.start && text[indicator].split(' ').next_back().is_some_and(is_indicator)
}

/// Returns `text` as a double-quoted string that is valid in both YAML and JSON.
pub fn quote(text: &str) -> String {
    // JSON allows these unescaped, but YAML rejects them or reads them as line endings.
    let needs_escape = |character: char| {
        matches!(
            character,
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
    };
    let mut quoted = String::new();
    for character in serde_json::Value::from(text).to_string().chars() {
        match needs_escape(character) {
            true => quoted.push_str(&format!("\\u{:04x}", u32::from(character))),
            false => quoted.push(character),
        }
    }
    quoted
}

fn syntax_error(text: &str, within: &Span, error: &ScanError) -> SyntaxError {
    // An error at the very end belongs to the last line with something on it, not to the closing fence.
    let last = trim(text, within.clone()).end;
    let offset = error
        .marker()
        .byte_offset()
        .map_or(last, |offset| (within.start + offset).min(last));
    let line = trim(text, line_at(text, offset));
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => too_deep_error(line),
        _ => SyntaxError::new(line, error.info()),
    }
}

fn too_deep_error(span: Span) -> SyntaxError {
    SyntaxError::over_limit(span, limits::FRONT_MATTER_DEPTH, "levels of nesting")
}

/// A parsed node, with the measures that are checked against our limits.
#[derive(Clone)]
struct CountedNode {
    node: Node,
    /// How many values the node, or an alias of it, counts as towards [`limits::FRONT_MATTER_VALUES`].
    cost: usize,
    /// The levels of nesting inside the node, which is 0 for a scalar.
    depth: usize,
}

/// A list or a map whose end has not been reached yet.
struct OpenCollection {
    start: usize,
    /// The parser's id for the collection's `&anchor`, or 0 if it has none.
    anchor: usize,
    is_map: bool,
    /// The items of a list, or the alternating keys and values of a map.
    children: Vec<CountedNode>,
}

/// Builds a tree of [`Node`]s from the parser's events.
#[derive(Default)]
struct TreeBuilder {
    is_lenient: bool,
    open: Vec<OpenCollection>,
    /// The nodes that have an `&anchor`, by the parser's id for the anchor.
    anchors: FxHashMap<usize, CountedNode>,
    value_count: usize,
    root: Option<Node>,
}

impl TreeBuilder {
    fn handle_event(&mut self, event: Event, span: Span) -> Result<(), SyntaxError> {
        if let Some(tag) = event.tag().filter(|tag| !self.is_lenient && !tag.is_yaml_core_schema()) {
            return Err(SyntaxError::new(
                span,
                format!("`{}` is read as a YAML tag", tag.original()),
            ));
        }
        match event {
            Event::DocumentStart { .. } if self.root.is_some() => {
                Err(SyntaxError::new(span, "a second YAML document starts here"))
            }
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                // A long string counts as several values. Otherwise, aliases of it could use a huge amount of memory.
                let cost = 1 + value.len() / 256;
                self.count_values(cost, &span)?;
                let node = Node {
                    span,
                    value: scalar_value(&value, style, tag.as_deref()),
                };
                self.add_node(CountedNode { node, cost, depth: 0 }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let Some(mut copy) = self.anchors.get(&anchor_id).cloned() else {
                    return Err(SyntaxError::new(span, "this alias refers to a value that contains it"));
                };
                self.count_values(copy.cost, &span)?;
                copy.node.span = span;
                self.add_node(copy, /* anchor */ 0)
            }
            Event::SequenceStart { anchor_id, .. } => self.begin_collection(span, anchor_id, /* is_map */ false),
            Event::MappingStart { anchor_id, .. } => self.begin_collection(span, anchor_id, /* is_map */ true),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end_collection(span),
            _ => Ok(()),
        }
    }

    fn count_values(&mut self, cost: usize, span: &Span) -> Result<(), SyntaxError> {
        self.value_count += cost;
        if self.value_count > limits::FRONT_MATTER_VALUES {
            return Err(SyntaxError::over_limit(
                span.clone(),
                limits::FRONT_MATTER_VALUES,
                "values in front matter",
            ));
        }
        Ok(())
    }

    fn begin_collection(&mut self, span: Span, anchor: usize, is_map: bool) -> Result<(), SyntaxError> {
        if self.open.len() == limits::FRONT_MATTER_DEPTH {
            return Err(too_deep_error(span));
        }
        self.open.push(OpenCollection {
            start: span.start,
            anchor,
            is_map,
            children: Vec::new(),
        });
        self.count_values(1, &span)
    }

    fn end_collection(&mut self, span: Span) -> Result<(), SyntaxError> {
        let Some(OpenCollection {
            start,
            anchor,
            is_map,
            children,
        }) = self.open.pop()
        else {
            return Ok(());
        };
        // An indented list or map has no closing bracket. Its end event is empty, and is located at the next token.
        let end = if span.is_empty() {
            children.last().map_or(start, |last| last.node.span.end)
        } else {
            span.end
        };
        let start = children.first().map_or(start, |first| first.node.span.start.min(start));
        let cost = 1 + children.iter().map(|child| child.cost).sum::<usize>();
        let depth = 1 + children.iter().map(|child| child.depth).max().unwrap_or(0);
        let nodes = children.into_iter().map(|child| child.node);
        let value = if is_map {
            Value::Map(pair_into_fields(nodes, self.is_lenient)?)
        } else {
            Value::List(nodes.collect())
        };
        self.add_node(
            CountedNode {
                node: Node {
                    span: start..end.max(start),
                    value,
                },
                cost,
                depth,
            },
            anchor,
        )
    }

    /// Adds a finished node to the enclosing collection, or makes it the root. An `anchor` of 0 means that it has none.
    fn add_node(&mut self, value: CountedNode, anchor: usize) -> Result<(), SyntaxError> {
        if value.depth > limits::FRONT_MATTER_DEPTH {
            return Err(too_deep_error(value.node.span));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(value),
            None => self.root = Some(value.node),
        }
        Ok(())
    }
}

fn pair_into_fields(mut nodes: impl Iterator<Item = Node>, is_lenient: bool) -> Result<Vec<Field>, SyntaxError> {
    let mut fields = Vec::new();
    while let (Some(Node { span: key_span, value }), Some(node)) = (nodes.next(), nodes.next()) {
        let key = match value {
            Value::Text(text) | Value::Number(text) => text,
            Value::Boolean(flag) => flag.to_string(),
            Value::Null => "null".into(),
            Value::List(_) | Value::Map(_) if is_lenient => continue,
            Value::List(_) | Value::Map(_) => return Err(SyntaxError::new(key_span, "a key must be plain text")),
        };
        fields.push(Field { key, key_span, node });
    }
    Ok(fields)
}

/// Determines a scalar's type by YAML's core schema. A quoted scalar, or one with the tag `!!str`, is always text.
fn scalar_value(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Value {
    let is_plain = matches!(style, ScalarStyle::Plain { .. }) && tag.and_then(Tag::core_suffix) != Some("str");
    match text {
        _ if !is_plain => Value::Text(text.into()),
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Boolean(true),
        "false" | "False" | "FALSE" => Value::Boolean(false),
        _ if is_number(text) => Value::Number(text.into()),
        _ => Value::Text(text.into()),
    }
}

fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let in_radix = |prefix, radix| {
        digits
            .strip_prefix(prefix)
            .is_some_and(|rest| !rest.is_empty() && rest.chars().all(|c| c.is_digit(radix)))
    };
    let is_decimal = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') && digits.parse::<f64>().is_ok();
    is_decimal
        || in_radix("0x", 16)
        || in_radix("0o", 8)
        || matches!(digits, ".inf" | ".Inf" | ".INF")
        || matches!(text, ".nan" | ".NaN" | ".NAN")
}

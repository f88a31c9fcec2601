//! Parses the line-based subset of YAML that the tool Majordomus reads.
//! The subset accepts some text that YAML rejects, and rejects some valid YAML.
//!
//! The result is one flat map with dotted keys (`children.exempt`, `projections.0.provider`), whose values are
//! text or lists of text.

use rustc_hash::FxHashMap;

use crate::syntax::lines::{line_at, lines};
use crate::syntax::node::{Field, Node, SyntaxError, Value};
use crate::syntax::yaml_lines::{unquoted, without_comment};
use crate::syntax::{Span, limits, trim};

/// The result of a line-based parse.
pub struct Parsed {
    pub root: Node,
    /// The syntax errors. Parsing continues after each, so that later lines are still read.
    pub errors: Vec<SyntaxError>,
    pub misreads: Vec<Misread>,
}

/// A value that the subset reads differently from YAML, without reporting an error.
pub struct Misread {
    pub key: String,
    pub span: Span,
    pub kind: MisreadKind,
}

/// The ways in which the subset silently differs from YAML.
#[derive(Clone, Copy, PartialEq)]
pub enum MisreadKind {
    /// A comment or a space after an inline list turns the list into text.
    TextAfterInlineList,
    /// A comment or a space after a quoted value makes the quotes part of the value.
    TextAfterClosingQuote,
    /// A comment directly after a key is read as its value.
    CommentAsValue,
    /// A comma splits an item of an inline list, even inside quotes.
    CommaInQuotes,
    /// A key occurs twice, and its values are merged or one is dropped.
    RepeatedKey,
}

pub fn parse(text: &str, within: Span) -> Parsed {
    let mut parser = LineParser {
        text,
        ..LineParser::default()
    };
    if within.len() > limits::FRONT_MATTER_BYTES {
        let line = line_at(text, within.start);
        parser.errors.push(SyntaxError::over_limit(
            line,
            limits::FRONT_MATTER_BYTES,
            "bytes of front matter",
        ));
    } else {
        for line in lines(text, within.clone()) {
            parser.parse_line(line.span);
        }
    }
    let root = Node {
        span: within,
        value: Value::Map(parser.fields),
    };
    Parsed {
        root,
        errors: parser.errors,
        misreads: parser.misreads,
    }
}

/// A line under which more lines may be nested: a key without a value, or a list item that is a map. The nested keys
/// are indented by two more spaces.
struct OpenBlock {
    indent: usize,
    /// The full dotted key, which ends in the item's index for a list item.
    key: String,
    key_span: Span,
    is_list_item: bool,
    /// Whether a list item has been read under this key.
    has_items: bool,
}

#[derive(Default)]
struct LineParser<'a> {
    text: &'a str,
    /// The blocks that enclose the current line, outermost first.
    open_blocks: Vec<OpenBlock>,
    fields: Vec<Field>,
    field_index_by_key: FxHashMap<String, usize>,
    /// For each list, how many of its items so far are maps. The count gives the index in the next map's dotted key.
    map_count_by_list_key: FxHashMap<String, usize>,
    /// The indent of the last line with an error, until a valid line follows. Lines nested under it report no error.
    last_error_indent: Option<usize>,
    errors: Vec<SyntaxError>,
    misreads: Vec<Misread>,
}

impl LineParser<'_> {
    fn parse_line(&mut self, span: Span) {
        let line = &self.text[span.clone()];
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        let rest = span.start + indent..span.end;
        let outcome = if let Some(at) = line.find('\t') {
            Err(
                SyntaxError::new(span.start + at..span.start + at + 1, "a tab is not allowed anywhere")
                    .with_help("use spaces"),
            )
        } else if content.is_empty() || content.starts_with('#') || content.trim_end() == "---" {
            return;
        } else if indent % 2 == 1 {
            Err(self.error(
                rest,
                "this line is indented by an odd number of spaces",
                "indent by two spaces a level",
            ))
        } else if content.starts_with("- ") {
            self.parse_list_item(indent, rest)
        } else {
            self.parse_key_line(indent, rest)
        };
        match outcome {
            Ok(()) => self.last_error_indent = None,
            Err(_)
                if self
                    .last_error_indent
                    .is_some_and(|error_indent| indent >= error_indent && indent > 0) => {}
            Err(error) => {
                self.errors.push(error);
                self.last_error_indent = Some(indent);
            }
        }
    }

    fn error(&self, span: Span, message: &str, help: &'static str) -> SyntaxError {
        SyntaxError::new(trim(self.text, span), message).with_help(help)
    }

    fn parse_list_item(&mut self, indent: usize, span: Span) -> Result<(), SyntaxError> {
        let can_be_parent =
            |block: &OpenBlock| !block.is_list_item && (block.indent == indent || block.indent + 2 == indent);
        let Some(parent_index) = self.open_blocks.iter().rposition(can_be_parent) else {
            return Err(self.error(
                span,
                "this item belongs to no key",
                "put it under its key, indented by two spaces",
            ));
        };
        self.open_blocks.truncate(parent_index + 1);
        let is_first_item = !std::mem::replace(&mut self.open_blocks[parent_index].has_items, true);
        let (key, key_span) = (
            self.open_blocks[parent_index].key.clone(),
            self.open_blocks[parent_index].key_span.clone(),
        );
        let value = trim(self.text, span.start + 2..span.end);
        if key_length(&self.text[value.clone()]).is_some() {
            let count = self.map_count_by_list_key.entry(key.clone()).or_default();
            let key = format!("{key}.{count}");
            *count += 1;
            self.open_blocks.push(OpenBlock {
                indent,
                key,
                key_span,
                is_list_item: true,
                has_items: false,
            });
            return self.parse_key_line(indent + 2, value);
        }
        let item = self.parse_scalar(&key, value);
        match self.field_index_by_key.get(&key) {
            None => self.add_field(
                key,
                key_span,
                Node {
                    span: item.span.clone(),
                    value: Value::List(vec![item]),
                },
            ),
            Some(&field_index) => {
                let node = &mut self.fields[field_index].node;
                if let Value::List(items) = &mut node.value {
                    node.span.end = item.span.end;
                    items.push(item);
                }
                if is_first_item {
                    self.record_misread(&key, key_span, MisreadKind::RepeatedKey);
                }
            }
        }
        Ok(())
    }

    fn parse_key_line(&mut self, indent: usize, span: Span) -> Result<(), SyntaxError> {
        let Some(length) = key_length(&self.text[span.clone()]) else {
            return Err(self.error(
                span,
                "this line is neither a key nor an item",
                "write each value on the line of its key, after a colon and a space",
            ));
        };
        let key_span = span.start..span.start + length;
        let name = &self.text[key_span.clone()];
        let key = if indent == 0 {
            self.open_blocks.clear();
            name.to_owned()
        } else if let Some(parent_index) = self.open_blocks.iter().rposition(|block| block.indent + 2 == indent) {
            self.open_blocks.truncate(parent_index + 1);
            format!("{}.{name}", self.open_blocks[parent_index].key)
        } else {
            return Err(self.error(
                span,
                "this key's indentation matches no parent key",
                "indent by exactly two spaces a level",
            ));
        };
        // Keep trailing spaces: they stop the value from being read as a list.
        let value = span.end - self.text[key_span.end + 1..span.end].trim_start_matches(' ').len()..span.end;
        if !value.is_empty() {
            let node = self.parse_value(&key, value);
            self.set_field(key, key_span, node);
        } else if self.open_blocks.len() >= limits::FRONT_MATTER_DEPTH || key.len() > limits::PATTERN_BYTES {
            return Err(SyntaxError::over_limit(
                key_span,
                limits::FRONT_MATTER_DEPTH,
                "levels of nesting",
            ));
        } else {
            self.open_blocks.push(OpenBlock {
                indent,
                key,
                key_span,
                is_list_item: false,
                has_items: false,
            });
        }
        Ok(())
    }

    /// Sets a key. If the key is repeated, the first scalar wins, and inline lists overwrite by position.
    fn set_field(&mut self, key: String, key_span: Span, node: Node) {
        let Some(&field_index) = self.field_index_by_key.get(&key) else {
            return self.add_field(key, key_span, node);
        };
        if let (Value::List(old), Value::List(mut new)) = (&mut self.fields[field_index].node.value, node.value) {
            // Majordomus reads a rule's `depends_on` key with other code, which keeps the items of every such list.
            let overwritten = if key == "depends_on" {
                0
            } else {
                new.len().min(old.len())
            };
            new.extend(old.drain(overwritten..));
            *old = new;
        }
        self.record_misread(&key, key_span, MisreadKind::RepeatedKey);
    }

    fn add_field(&mut self, key: String, key_span: Span, node: Node) {
        self.field_index_by_key.insert(key.clone(), self.fields.len());
        self.fields.push(Field { key, key_span, node });
    }

    /// Parses the value after a key: an inline list in `[]`, or a scalar.
    fn parse_value(&mut self, key: &str, span: Span) -> Node {
        let source_text = &self.text[span.clone()];
        let Some(inner) = source_text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
            let node = self.parse_scalar(key, span.clone());
            if node
                .as_text()
                .is_some_and(|text| text.starts_with('[') && text.ends_with(']'))
                && source_text.starts_with('[')
            {
                self.record_misread(key, span, MisreadKind::TextAfterInlineList);
            }
            return node;
        };
        let mut items = Vec::new();
        let mut start = span.start + 1;
        let mut splits_quoted_item = false;
        for piece in inner.split(',') {
            let item = trim(self.text, start..start + piece.len());
            start += piece.len() + 1;
            splits_quoted_item |= piece.trim().starts_with(['"', '\'']) && unquoted(piece.trim()).is_none();
            if !item.is_empty() {
                items.push(self.parse_scalar(key, item));
            }
        }
        if splits_quoted_item {
            self.record_misread(key, span.clone(), MisreadKind::CommaInQuotes);
        }
        Node {
            span,
            value: Value::List(items),
        }
    }

    fn parse_scalar(&mut self, key: &str, span: Span) -> Node {
        let source_text = &self.text[span.clone()];
        if let Some(inner) = unquoted(source_text) {
            let text = if source_text.starts_with('\'') {
                inner.replace("''", "'")
            } else {
                unescape(inner)
            };
            return Node::text(span, text);
        }
        let value_span = trim(self.text, without_comment(self.text, span.clone()));
        let text = &self.text[value_span.clone()];
        if unquoted(text).is_some() {
            self.record_misread(key, span, MisreadKind::TextAfterClosingQuote);
        } else if text.starts_with('#') {
            self.record_misread(key, span, MisreadKind::CommentAsValue);
        }
        Node::text(value_span, text)
    }

    fn record_misread(&mut self, key: &str, span: Span, kind: MisreadKind) {
        self.misreads.push(Misread {
            key: key.to_owned(),
            span,
            kind,
        });
    }
}

/// Returns the length of the key that `line` starts with, or `None` if it does not start with a key and a colon.
fn key_length(line: &str) -> Option<usize> {
    let (key, rest) = line.split_once(':')?;
    let is_key = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && key
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    (is_key && (rest.is_empty() || rest.starts_with(' '))).then_some(key.len())
}

fn unescape(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|next| character == '\\' && matches!(next, '"' | '\\' | '/'));
        decoded.push(escaped.unwrap_or(character));
    }
    decoded
}

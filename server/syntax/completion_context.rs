//! Finds what is being typed at an offset in front matter or JSON, however broken the text around it is.

use super::Span;
use super::lines::line_at;
use super::yaml_lines::{LineShape, line_shape, line_shapes};

/// What is being typed at the cursor.
#[derive(Debug, PartialEq)]
pub struct Cursor {
    pub slot: CursorSlot,
    /// The word typed so far, up to the cursor and without its opening quote.
    pub word: Span,
    /// Whether the cursor is inside a quoted string.
    pub is_quoted: bool,
}

/// The kind of position that the cursor is in: a key or a value.
#[derive(Debug, PartialEq)]
pub enum CursorSlot {
    /// The cursor is on a key.
    Key {
        /// The enclosing YAML keys, each followed by a dot. It is empty at the top level, and in JSON.
        parent: String,
        /// The other keys that are already written at the same level.
        siblings: Vec<String>,
        /// Whether the key is in a JSON file's top-level object. It is always false in YAML.
        is_outer: bool,
    },
    /// The cursor is on a value.
    Value {
        /// The key that the value belongs to. In YAML, it starts with the enclosing keys, joined by dots.
        key: String,
        is_in_list: bool,
        /// Whether the value is in a JSON file's top-level object. It is always false in YAML.
        is_outer: bool,
    },
}

/// Returns what is being typed at `offset` in YAML. `within` is the front matter, or a whole YAML file.
pub fn in_yaml(text: &str, within: Span, offset: usize) -> Option<Cursor> {
    let line_start = line_at(text, offset).start;
    let before_cursor = text
        .get(line_start..offset)
        .filter(|before_cursor| !before_cursor.contains('#'))?;
    let line = line_shape(text, line_start..offset);
    let lines_above: Vec<_> = line_shapes(text, within.start..line_start.max(within.start)).collect();
    let mut word = offset - before_cursor.rsplit([' ', '\t', '[', ',', '"', '\'']).next()?.len()..offset;
    let is_quoted = before_cursor.matches(['"', '\'']).count() % 2 == 1;
    let slot = if let Some(key) = line.key.clone() {
        word.start = word.start.max(key.end + 1);
        CursorSlot::Value {
            key: enclosing_keys(text, &lines_above, line.indent) + &text[key],
            is_in_list: before_cursor.contains('['),
            is_outer: false,
        }
    } else if line.is_item {
        let list_key_line = lines_above
            .iter()
            .rposition(|other| !other.is_item && other.key.is_some() && other.indent <= line.indent)?;
        CursorSlot::Value {
            key: enclosing_keys(text, &lines_above[..list_key_line], lines_above[list_key_line].indent)
                + &text[lines_above[list_key_line].key.clone()?],
            is_in_list: true,
            is_outer: false,
        }
    } else {
        let siblings =
            line_shapes(text, within).filter(|other| other.indent == line.indent && other.span.start != line_start);
        let siblings = siblings.filter_map(|other| Some(text[other.key?].to_owned())).collect();
        CursorSlot::Key {
            parent: enclosing_keys(text, &lines_above, line.indent),
            siblings,
            is_outer: false,
        }
    };
    Some(Cursor { slot, word, is_quoted })
}

/// The dotted name of the key under the cursor.
pub fn yaml_key_at(text: &str, within: Span, offset: usize) -> Option<String> {
    let line = line_shape(text, line_at(text, offset));
    let key = line.key.filter(|key| (key.start..=key.end).contains(&offset))?;
    let lines_above: Vec<_> = line_shapes(text, within.start..line.span.start.max(within.start)).collect();
    Some(enclosing_keys(text, &lines_above, line.indent) + &text[key])
}

/// Returns the keys that enclose a line with this indent, each followed by a dot.
fn enclosing_keys(text: &str, lines_above: &[LineShape], mut indent: usize) -> String {
    let mut name = String::new();
    for line in lines_above.iter().rev() {
        if let Some(key) = line.key.clone().filter(|_| line.indent < indent) {
            name = format!("{}.{name}", &text[key]);
            indent = line.indent;
        }
    }
    name
}

/// Splits JSON into strings, words and punctuation. An unclosed string ends with its line.
fn json_tokens(text: &str) -> impl Iterator<Item = Span> + '_ {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = text.len() - text[at..].trim_start().len();
        let (first, rest) = text[start..].split_at(text[start..].chars().next()?.len_utf8());
        let mut is_escaped = false;
        let ends_string = |c| {
            let closes = !is_escaped && c == '"' || c == '\n';
            is_escaped = !is_escaped && c == '\\';
            closes
        };
        let length = match first {
            "\"" => rest
                .find(ends_string)
                .map_or(rest.len(), |end| end + usize::from(rest[end..].starts_with('"'))),
            _ if first.starts_with(char::is_alphanumeric) => rest
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(rest.len()),
            _ => 0,
        };
        at = start + first.len() + length;
        Some(start..at)
    })
}

/// A JSON object or list that is still open at the cursor.
#[derive(Default)]
struct OpenContainer {
    is_list: bool,
    /// The object's keys so far.
    keys: Vec<String>,
    /// Whether a `:` has come since the last `,`, so that the next token is a value.
    has_colon: bool,
}

/// Returns what is being typed at `offset` in JSON.
pub fn in_json(text: &str, offset: usize) -> Option<Cursor> {
    let mut open_containers: Vec<OpenContainer> = Vec::new();
    let (mut word, mut is_quoted) = (offset..offset, false);
    for span in json_tokens(text).take_while(|span| span.start < offset) {
        let token = &text[span.clone()];
        let is_closed_string = token.len() > 1 && token.ends_with('"');
        match (token, open_containers.last_mut()) {
            ("{" | "[", _) => open_containers.push(OpenContainer {
                is_list: token == "[",
                ..OpenContainer::default()
            }),
            ("}" | "]", _) => {
                open_containers.pop();
            }
            (":" | ",", Some(innermost)) => innermost.has_colon = token == ":",
            _ if offset < span.end || offset == span.end && !is_closed_string => {
                is_quoted = token.starts_with('"');
                word = span.start + usize::from(is_quoted)..offset;
            }
            (_, Some(innermost)) if !innermost.has_colon => innermost.keys.push(token.trim_matches('"').into()),
            _ => {}
        }
    }
    let is_in_list = open_containers.pop_if(|innermost| innermost.is_list).is_some();
    let mut object = open_containers.pop().filter(|object| !object.is_list)?;
    let is_outer = open_containers.is_empty();
    let slot = match object.has_colon {
        true => CursorSlot::Value {
            key: object.keys.pop()?,
            is_in_list,
            is_outer,
        },
        false => CursorSlot::Key {
            parent: String::new(),
            siblings: object.keys,
            is_outer,
        },
    };
    Some(Cursor { slot, word, is_quoted })
}

/// Returns the string values of `key` anywhere in the text.
pub fn json_values<'a>(text: &'a str, key: &str) -> Vec<&'a str> {
    let tokens: Vec<_> = json_tokens(text).map(|span| &text[span]).collect();
    let key_value_triples = tokens
        .windows(3)
        .filter(|window| window[0].trim_matches('"') == key && window[1] == ":" && window[2].starts_with('"'));
    key_value_triples.map(|window| window[2].trim_matches('"')).collect()
}

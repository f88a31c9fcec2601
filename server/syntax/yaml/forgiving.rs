//! Parses YAML as VS Code does. Nothing is an error, every scalar is text, and `*`, `&` and `!` are ordinary
//! characters. At the first unexpected token, the parser stops and returns what it has read.

use crate::syntax::node::{Field, Node, SyntaxError, Value};
use crate::syntax::{Span, limits, lines, trim};

/// The result of a forgiving parse.
pub struct ForgivingParse {
    /// The top-level map, which has no fields unless the text starts as a map.
    pub root: Node,
    /// The rest of the line at which parsing stopped early, if it did.
    pub span_where_parsing_stopped: Option<Span>,
}

/// Parses `text[within]`. Fails only if one of our own limits is exceeded.
pub fn parse(text: &str, within: Span) -> Result<ForgivingParse, SyntaxError> {
    if within.len() > limits::FRONT_MATTER_BYTES {
        let start = within.start..within.start;
        return Err(SyntaxError::over_limit(
            start,
            limits::FRONT_MATTER_BYTES,
            "bytes of front matter",
        ));
    }
    let mut parser = ForgivingParser {
        text: &text[..within.end],
        at: within.start,
        line_start: within.start,
        depth: 0,
    };
    parser.skip_to_content();
    let root = match parser.peek() {
        Some('{') => parser.flow_collection()?,
        _ => parser.block_map(parser.column())?,
    };
    parser.skip_to_content();
    let stop = parser.peek().map(|_| trim(text, parser.at..parser.line_end()));
    Ok(ForgivingParse {
        root,
        span_where_parsing_stopped: stop,
    })
}

/// A recursive-descent parser. It is `Copy`, so that a copy can look ahead without consuming text.
#[derive(Clone, Copy)]
struct ForgivingParser<'a> {
    text: &'a str,
    /// The offset of the next character to read.
    at: usize,
    line_start: usize,
    /// The number of maps and lists that enclose the value being read.
    depth: usize,
}

/// The position of an unquoted scalar, which decides what ends it besides a line ending and a comment.
#[derive(Clone, Copy, PartialEq)]
enum ParseContext {
    /// At the start of a line, where the scalar may be a key.
    LineStart,
    /// After a key on the same line, where a `:` does not end the scalar.
    AfterKey,
    /// Inside `[]` or `{}`, where a comma or a bracket also ends the scalar.
    InBrackets,
}

/// Moving through the text.
impl<'a> ForgivingParser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn advance(&mut self) {
        let Some(character) = self.peek() else { return };
        self.at += character.len_utf8();
        if matches!(character, '\n' | '\r') {
            self.line_start = self.at;
        }
    }

    fn skip_while(&mut self, is_skipped: impl Fn(char) -> bool) {
        while self.peek().is_some_and(&is_skipped) {
            self.advance();
        }
    }

    fn skip_spaces(&mut self) {
        self.skip_while(|character| matches!(character, ' ' | '\t'));
    }

    /// Skips white space, comments and directives.
    fn skip_to_content(&mut self) {
        loop {
            self.skip_while(is_white_space);
            match self.peek() {
                Some('#') => self.at = self.line_end(),
                Some('%') if self.starts_line() => self.at = self.line_end(),
                _ => return,
            }
        }
    }

    fn line_end(&self) -> usize {
        self.rest()
            .find(['\n', '\r'])
            .map_or(self.text.len(), |at| self.at + at)
    }

    fn column(&self) -> usize {
        self.at - self.line_start
    }

    /// Whether only white space comes before the current position on its line.
    fn starts_line(&self) -> bool {
        self.text[self.line_start..self.at].chars().rev().all(is_white_space)
    }

    /// Whether the next character is `sign`, followed by white space or the end of the text.
    fn is_at_indicator(&self, sign: char) -> bool {
        let after = self.rest().strip_prefix(sign);
        after.is_some_and(|after| after.chars().next().is_none_or(is_white_space))
    }

    /// Runs `read` one level deeper, or fails if that would exceed the limit on nesting.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Node, SyntaxError>) -> Result<Node, SyntaxError> {
        if self.depth == limits::FRONT_MATTER_DEPTH {
            let here = self.at..self.at;
            return Err(SyntaxError::over_limit(
                here,
                limits::FRONT_MATTER_DEPTH,
                "levels of nesting in front matter",
            ));
        }
        self.depth += 1;
        let node = read(self);
        self.depth -= 1;
        node
    }
}

/// Maps and lists.
impl ForgivingParser<'_> {
    /// Parses a block map. A line that is indented too far still belongs to the map.
    fn block_map(&mut self, indent: usize) -> Result<Node, SyntaxError> {
        let (start, mut fields) = (self.at, Vec::<Field>::new());
        while let key_column = self.column()
            && key_column >= indent
            && (fields.is_empty() || self.starts_line())
            && let Some((key, key_span)) = self.key()
        {
            let node = self.nested(|parser| parser.value_after_key(indent, key_column))?;
            fields.push(Field { key, key_span, node });
            self.skip_to_content();
        }
        Ok(Node {
            span: start..fields.last().map_or(start, |last| last.node.span.end),
            value: Value::Map(fields),
        })
    }

    /// Parses a key and its colon. Consumes nothing if there is no key here.
    fn key(&mut self) -> Option<(String, Span)> {
        if self.peek().is_none_or(|first| matches!(first, '[' | '{')) || self.is_at_indicator('-') {
            return None;
        }
        let mut lookahead = *self;
        let (key, key_span) = lookahead.scalar(ParseContext::LineStart);
        lookahead.skip_spaces();
        if key_span.is_empty() || !lookahead.is_at_indicator(':') {
            return None;
        }
        lookahead.advance();
        *self = lookahead;
        Some((key, key_span))
    }

    fn is_at_key(&self) -> bool {
        self.clone().key().is_some()
    }

    /// Parses the value after a key's colon. `indent` is the map's column, and `key_column` is this key's column.
    fn value_after_key(&mut self, indent: usize, key_column: usize) -> Result<Node, SyntaxError> {
        let empty_value = Node::text(self.at..self.at, "");
        self.skip_to_content();
        match self.peek() {
            None => Ok(empty_value),
            Some(_) if self.is_at_indicator('-') && self.column() >= indent => {
                self.block_list(if self.starts_line() { self.column() } else { indent })
            }
            Some(_) if !self.starts_line() && self.is_at_block_scalar() => self.block_value(key_column),
            Some(_) if !self.starts_line() => self.inline_value(indent, ParseContext::AfterKey),
            Some(_) if self.column() > indent => self.block_value(indent),
            Some(_) => Ok(empty_value),
        }
    }

    fn block_list(&mut self, indent: usize) -> Result<Node, SyntaxError> {
        let (start, mut items) = (self.at, Vec::<Node>::new());
        while self.is_at_indicator('-') && self.column() >= indent && (items.is_empty() || self.starts_line()) {
            self.advance();
            let empty_value = Node::text(self.at..self.at, "");
            self.skip_to_content();
            let has_value = self.peek().is_some() && self.column() > indent;
            items.push(if has_value {
                self.nested(|parser| parser.block_value(indent))?
            } else {
                empty_value
            });
            self.skip_to_content();
        }
        Ok(Node {
            span: start..items.last().map_or(start, |last| last.span.end),
            value: Value::List(items),
        })
    }

    /// Parses a list, a map or any other value. `outer_indent` is the column of the enclosing map or list.
    fn block_value(&mut self, outer_indent: usize) -> Result<Node, SyntaxError> {
        if self.is_at_indicator('-') {
            self.block_list(self.column())
        } else if self.is_at_key() {
            self.block_map(self.column())
        } else {
            self.inline_value(outer_indent, ParseContext::LineStart)
        }
    }

    /// Parses a scalar, or a `[]` or `{}` collection.
    fn inline_value(&mut self, outer_indent: usize, context: ParseContext) -> Result<Node, SyntaxError> {
        let (text, span) = match self.peek() {
            Some('[' | '{') => return self.flow_collection(),
            Some('"' | '\'') => self.scalar(context),
            _ if self.is_at_block_scalar() => self.block_scalar(outer_indent),
            _ => self.multiline_plain_scalar(outer_indent, context),
        };
        Ok(Node::text(span, text))
    }

    /// Parses a `[]` or `{}` collection. Commas are optional, and an unclosed collection runs to the end of the text.
    fn flow_collection(&mut self) -> Result<Node, SyntaxError> {
        let (start, closer) = (self.at, if self.peek() == Some('[') { ']' } else { '}' });
        let (mut items, mut fields) = (Vec::<Node>::new(), Vec::new());
        let mut key = None;
        self.advance();
        loop {
            self.skip_to_content();
            let node = match self.peek() {
                None => break,
                Some('[' | '{') => self.nested(Self::flow_collection)?,
                Some(character) if character == closer => {
                    self.advance();
                    break;
                }
                Some(':') if closer == '}' && key.is_none() && !items.is_empty() => {
                    key = items.pop();
                    self.advance();
                    continue;
                }
                Some(character)
                    if ",]}".contains(character) || self.is_at_indicator(':') || self.is_at_indicator('-') =>
                {
                    self.advance();
                    continue;
                }
                Some(_) => {
                    let (text, span) = self.scalar(ParseContext::InBrackets);
                    Node::text(span, text)
                }
            };
            match key.take() {
                Some(key) => fields.push(Field {
                    key: key.as_text().unwrap_or_default().to_owned(),
                    key_span: key.span,
                    node,
                }),
                None => items.push(node),
            }
        }
        Ok(Node {
            span: trim(self.text, start..self.at),
            value: if closer == ']' {
                Value::List(items)
            } else {
                Value::Map(fields)
            },
        })
    }
}

/// Scalars.
impl ForgivingParser<'_> {
    /// Parses a quoted string, or one line of an unquoted scalar. Returns its text and its span.
    fn scalar(&mut self, context: ParseContext) -> (String, Span) {
        let start = self.at;
        if let Some(quote @ ('"' | '\'')) = self.peek() {
            return (self.quoted_string(quote), start..self.at);
        }
        let mut follows_white_space = false;
        while let Some(character) = self.peek() {
            let ends = match character {
                '\n' | '\r' => true,
                '#' => follows_white_space,
                ':' => context != ParseContext::AfterKey && self.is_at_indicator(':'),
                _ => context == ParseContext::InBrackets && ",[]{}".contains(character),
            };
            if ends {
                break;
            }
            follows_white_space = is_white_space(character);
            self.advance();
        }
        let span = trim(self.text, start..self.at);
        (self.text[span.clone()].to_owned(), span)
    }

    /// Parses a quoted string. An unclosed string runs to the end of the text.
    fn quoted_string(&mut self, quote: char) -> String {
        let mut text = String::new();
        self.advance();
        while let Some(character) = self.peek() {
            self.advance();
            match character {
                '\'' if quote == '\'' && self.peek() == Some('\'') => {
                    self.advance();
                    text.push('\'');
                }
                _ if character == quote => break,
                '\\' if quote == '"' => self.decode_escape(&mut text),
                '\n' | '\r' => {
                    self.skip_while(is_white_space);
                    text.truncate(text.trim_end().len());
                    text.push(' ');
                }
                _ => text.push(character),
            }
        }
        text
    }

    /// Decodes the escape after a backslash into `text`. An unknown escape keeps its backslash.
    fn decode_escape(&mut self, text: &mut String) {
        const ESCAPE_LETTERS: &str = "ntr0abevf_ \\\"/";
        const ESCAPED_CHARACTERS: &str = "\n\t\r\0\x07\x08\x1b\x0b\x0c\u{a0} \\\"/";
        let Some(letter) = self.peek() else { return };
        if matches!(letter, '\n' | '\r') {
            return self.skip_while(is_white_space);
        }
        self.advance();
        let digits = [('x', 2), ('u', 4), ('U', 8)]
            .iter()
            .find(|(known, _)| *known == letter);
        let from_hex_code = digits.and_then(|(_, digits)| {
            let number = u32::from_str_radix(self.rest().get(..*digits)?, 16).ok()?;
            Some((char::from_u32(number)?, digits))
        });
        if let Some((character, digits)) = from_hex_code {
            self.at += digits;
            text.push(character);
        } else if let Some(escaped_character) = ESCAPE_LETTERS
            .find(letter)
            .and_then(|at| ESCAPED_CHARACTERS.chars().nth(at))
        {
            text.push(escaped_character);
        } else {
            text.extend(['\\', letter]);
        }
    }

    /// Parses an unquoted scalar, which continues over the indented lines below, up to a key or a comment.
    fn multiline_plain_scalar(&mut self, outer_indent: usize, context: ParseContext) -> (String, Span) {
        let (mut text, mut span) = self.scalar(context);
        loop {
            let mut lookahead = *self;
            lookahead.skip_while(is_white_space);
            let continues_scalar = lookahead.peek().is_some_and(|first| !"#[{".contains(first))
                && lookahead.starts_line()
                && lookahead.column() > outer_indent
                && !lookahead.is_at_key();
            if !continues_scalar {
                return (text, span);
            }
            let (continuation, continuation_span) = lookahead.scalar(ParseContext::LineStart);
            if continuation_span.is_empty() {
                return (text, span);
            }
            text.extend([" ", &continuation]);
            span.end = continuation_span.end;
            *self = lookahead;
        }
    }

    /// Whether the rest of the line is the `|` or `>` that starts a block scalar, with optional modifiers and a
    /// comment.
    fn is_at_block_scalar(&self) -> bool {
        let after = self.text[self.at..self.line_end()].strip_prefix(['|', '>']);
        let after = after.map(|after| after.trim_start_matches(|c| matches!(c, '1'..='9' | '+' | '-')).trim());
        after.is_some_and(|after| after.is_empty() || after.starts_with('#'))
    }

    /// Parses the lines below `|` or `>`, without their indentation or a final line ending.
    fn block_scalar(&mut self, outer_indent: usize) -> (String, Span) {
        let (start, separator) = (self.at, if self.peek() == Some('|') { "\n" } else { " " });
        self.at = self.line_end();
        let (mut parts, mut least_indent) = (Vec::new(), None);
        for line in lines::lines(self.text, self.at..self.text.len()) {
            let content = self.text[line.span.clone()].trim_start_matches(' ');
            let indent = line.span.len() - content.len();
            if content.is_empty() {
                continue;
            }
            if indent <= outer_indent || indent < *least_indent.get_or_insert(indent) {
                break;
            }
            parts.push(content);
            (self.line_start, self.at) = (line.span.start, line.span.end);
        }
        (parts.join(separator), start..self.at)
    }
}

fn is_white_space(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | '\r')
}

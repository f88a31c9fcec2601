//! The tree with spans that the YAML, JSON and TOML parsers all produce.

use super::Span;

/// A parsed value and its position in the text.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The span of the value, including its quotes or brackets.
    pub span: Span,
    pub value: Value,
}

/// The content of a [`Node`].
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Boolean(bool),
    /// A number, kept as text.
    Number(String),
    Text(String),
    List(Vec<Node>),
    /// A map's fields in file order, including repeated keys.
    Map(Vec<Field>),
}

/// One key of a map, with its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

/// A reason why a text could not be parsed.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    /// What to write instead, if the parser knows.
    pub help: Option<&'static str>,
    /// Whether the text exceeds one of our own limits, in which case it may be valid.
    pub over_limit: bool,
}

impl SyntaxError {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            help: None,
            over_limit: false,
        }
    }

    pub fn with_help(self, help: &'static str) -> Self {
        Self {
            help: Some(help),
            ..self
        }
    }

    /// Creates the error for a text that exceeds one of our limits. `unit` says what `limit` counts.
    pub fn over_limit(span: Span, limit: usize, unit: &str) -> Self {
        Self {
            span,
            message: format!("{limit} {unit}"),
            help: None,
            over_limit: true,
        }
    }
}

impl Node {
    /// Creates a string node.
    pub fn text(span: Span, text: impl Into<String>) -> Self {
        Self {
            span,
            value: Value::Text(text.into()),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value {
            Some(text)
        } else {
            None
        }
    }

    /// Returns the items of a list, or an empty slice for any other value.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value {
            items
        } else {
            &[]
        }
    }

    /// Returns the string items of a list, with their spans.
    pub fn texts(&self) -> impl Iterator<Item = (&str, Span)> {
        self.items()
            .iter()
            .filter_map(|item| Some((item.as_text()?, item.span.clone())))
    }

    /// Returns the fields of a map, or an empty slice for any other value.
    pub fn fields(&self) -> &[Field] {
        if let Value::Map(fields) = &self.value {
            fields
        } else {
            &[]
        }
    }

    /// Returns the last field named `key`, which is the one that JSON parsers keep.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields().iter().rfind(|field| field.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.field(key).map(|field| &field.node)
    }

    /// Returns the nested value at a path of keys that are joined by dots, such as `a.b`.
    pub fn get_by_dotted_path(&self, keys: &str) -> Option<&Node> {
        keys.split('.').try_fold(self, |node, key| node.get(key))
    }

    /// The kind of value, for a message.
    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Boolean(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::Text(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
        }
    }
}

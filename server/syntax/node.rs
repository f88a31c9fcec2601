//! The spanned tree that every reader yields: YAML, its line-based cousins, JSON and TOML.

use super::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Quotes and brackets included.
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Boolean(bool),
    /// As written.
    Number(String),
    Text(String),
    List(Vec<Node>),
    /// In file order, repeated keys included.
    Map(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    /// What to write instead, where the reader knows.
    pub help: Option<&'static str>,
    /// The text may be sound: it is past a limit of ours.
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

    /// Empty for anything but a list.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value {
            items
        } else {
            &[]
        }
    }

    /// The items that are text, with their spans.
    pub fn texts(&self) -> impl Iterator<Item = (&str, Span)> {
        self.items()
            .iter()
            .filter_map(|item| Some((item.as_text()?, item.span.clone())))
    }

    /// Empty for anything but a map.
    pub fn fields(&self) -> &[Field] {
        if let Value::Map(fields) = &self.value {
            fields
        } else {
            &[]
        }
    }

    /// The last field of that name, as JSON readers take it.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields().iter().rfind(|field| field.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.field(key).map(|field| &field.node)
    }

    /// The value under a dotted key.
    pub fn at(&self, keys: &str) -> Option<&Node> {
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

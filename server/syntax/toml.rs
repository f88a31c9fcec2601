//! Parses TOML with spans.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::node::{Field, Node, SyntaxError, Value};

pub fn parse(text: &str) -> Result<Node, SyntaxError> {
    match DeTable::parse(text) {
        Ok(table) => Ok(Node {
            span: 0..text.len(),
            value: table_to_value(table.get_ref()),
        }),
        Err(error) => {
            let span = error.span().unwrap_or(0..0);
            let span = text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
            Err(SyntaxError::new(span, error.message()))
        }
    }
}

fn table_to_value(table: &DeTable) -> Value {
    let fields = table.iter();
    Value::Map(
        fields
            .map(|(key, value)| Field {
                key: key.to_string(),
                key_span: key.span(),
                node: to_node(value),
            })
            .collect(),
    )
}

/// Converts a TOML value. The recursion needs no limit here, because the TOML parser rejects deep nesting.
fn to_node(spanned: &Spanned<DeValue>) -> Node {
    let value = match spanned.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(number) => {
            let decimal = i64::from_str_radix(number.as_str(), number.radix()).map(|number| number.to_string());
            Value::Number(decimal.unwrap_or_else(|_| number.as_str().into()))
        }
        DeValue::Float(number) => Value::Number(number.as_str().into()),
        DeValue::Boolean(flag) => Value::Boolean(*flag),
        DeValue::Datetime(moment) => Value::Text(moment.to_string()),
        DeValue::Array(items) => Value::List(items.iter().map(to_node).collect()),
        DeValue::Table(table) => table_to_value(table),
    };
    Node {
        span: spanned.span(),
        value,
    }
}

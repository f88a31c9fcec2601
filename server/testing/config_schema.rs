//! Generates the JSON schema of `whichrules.toml`, and checks it against the reader of that file.

use serde_json::{Map, Value, json};

use super::reference::assert_file_is;
use super::{NONE, Sample};
use crate::model::{Code, Severity};
use crate::tools;

/// Returns the schema of a TOML table that allows only `properties`.
fn table_schema(description: &str, properties: Value) -> Value {
    json!({"type": "object", "description": description, "additionalProperties": false, "properties": properties})
}

fn schema() -> Value {
    let tool = json!({"enum": tools::all_ids().collect::<Vec<_>>()});
    let target = json!({"enum": tools::sync_target_ids().collect::<Vec<_>>()});
    let levels: Vec<_> = Severity::ALL.iter().map(|level| level.name()).chain(["off"]).collect();
    let codes: Map<_, _> = Code::ALL
        .iter()
        .map(|code| (code.name().to_owned(), json!({"enum": levels})))
        .collect();
    let byte_count_schema = |description: &str| json!({"type": "integer", "minimum": 0, "description": description});
    let settings = json!({
        "root": {"type": "boolean", "description": "With `true`, this folder is a project of its own."},
        "tools": {"type": "array", "items": tool, "description": "The agents to report on, instead of those detected."},
        "exclude": {
            "type": "array",
            "items": {"type": "string"},
            "description": "Patterns from the root. No diagnostics are given in or below what they match.",
        },
        "severity": table_schema("The level of each diagnostic code.", codes.into()),
        "budget": table_schema("Sizes past which a document gets an `over-budget` warning.", json!({
            "always_bytes": byte_count_schema("The bytes that an agent loads at startup."),
            "chain_bytes": byte_count_schema("The bytes that an agent loads in all for one file."),
        })),
        "sync": table_schema("What plain `whichrules sync` does.", json!({
            "from": {"enum": tool["enum"], "description": "The agent to copy rules from."},
            "to": {"anyOf": [{"type": "array", "items": target}, target], "description": "The agents to copy them to."},
        })),
    });
    let mut schema = table_schema("The settings of whichrules for one project.", settings);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "whichrules.toml".into();
    schema
}

/// Returns a line of TOML for each kind of value that `schema` allows at `key`.
fn allowed_lines(key: &str, schema: &Value) -> Vec<String> {
    match schema["properties"].as_object() {
        Some(properties) => properties
            .iter()
            .flat_map(|(name, inner)| allowed_lines(format!("{key}.{name}").trim_start_matches('.'), inner))
            .collect(),
        None => allowed_values(schema)
            .iter()
            .map(|value| format!("{key} = {value}"))
            .collect(),
    }
}

/// Returns example values that cover each type and each choice that `schema` allows.
fn allowed_values(schema: &Value) -> Vec<Value> {
    if let Some(choices) = schema["anyOf"].as_array() {
        return choices.iter().flat_map(allowed_values).collect();
    }
    match schema["type"].as_str() {
        Some("array") => vec![allowed_values(&schema["items"]).into()],
        Some("boolean") => vec![true.into(), false.into()],
        Some("integer") => vec![schema["minimum"].clone()],
        Some("string") => vec!["vendor".into()],
        _ => schema["enum"].as_array().unwrap().clone(),
    }
}

#[test]
fn the_shipped_schema_is_current() {
    assert_file_is("whichrules.schema.json", &format!("{:#}\n", schema()));
}

#[test]
fn the_reader_accepts_every_value_that_the_schema_allows() {
    for line in allowed_lines("", &schema()) {
        assert_eq!(
            Sample::default().file("whichrules.toml", &line).messages(),
            NONE,
            "{line}"
        );
    }
}

#[test]
fn the_schema_has_every_key_that_the_reader_suggests() {
    let schema = schema();
    let tables = &schema["properties"];
    for (prefix, table_schema) in [
        ("", &schema),
        ("budget.", &tables["budget"]),
        ("sync.", &tables["sync"]),
    ] {
        let sample = Sample::default().file("whichrules.toml", format!("{prefix}unheard_of = 1"));
        let message = sample.messages().concat();
        // The help for an unknown key lists the valid keys in backticks, after the word "Write".
        let suggested_keys = message.split_once("Write").unwrap().1.split('`').skip(1).step_by(2);
        assert!(
            suggested_keys.eq(table_schema["properties"].as_object().unwrap().keys()),
            "{message}"
        );
    }
}

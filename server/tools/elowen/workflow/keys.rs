//! The keys of an Elowen workflow and of its nodes, which are its tasks, and checks of their values.
//!
//! A parsed JSON value of any kind has the type `Node`. A workflow's node is one such value, an object.

use super::refuse;
use crate::model::Values::{Boolean, IdsDeclaredInSameFile, Text, TextWithUsualValue};
use crate::model::words::{code, with_thousands_commas};
use crate::model::{Arity, Code, Document, Fix, Format, Key, Schema, Severity};
use crate::syntax::node::{Field, Node, Value};
use crate::syntax::yaml::quote;

static TOP_LEVEL_SCHEMA: Schema = Schema {
    title: "Elowen workflow, top level",
    format: Format::Json { outer: None },
    keys: &[
        Key::list(
            "nodes",
            Text,
            "The tasks, from 1 to 128. The file may also be this list alone.",
        )
        .required(),
        Key::one("title", Text, "The workflow's name."),
        Key::one(
            "fork",
            Boolean,
            "Whether the workflow forks the conversation that starts it.",
        ),
        Key::one("background", Boolean, "Whether it runs in the background."),
    ],
};

/// The keys of one node, which is one task in the workflow's graph.
pub static NODE_SCHEMA: Schema = Schema {
    title: "Elowen workflow node",
    format: Format::Json {
        outer: Some(&TOP_LEVEL_SCHEMA),
    },
    keys: &[
        Key::one("id", Text, "A unique name of at most 64 characters.").required(),
        Key::one(
            "task",
            Text,
            "What the sub-agent is to do, in at most 16,000 characters.",
        )
        .required()
        .aliases(&["prompt"]),
        Key::list(
            "deps",
            IdsDeclaredInSameFile,
            "The nodes that must finish first. It receives the `## Handover` section of each.",
        )
        .aliases(&[
            "depends_on",
            "dependsOn",
            "depends",
            "dependencies",
            "needs",
            "after",
            "requires",
        ]),
        Key::one("model", Text, "The model that runs it."),
        Key::one("thinkingLevel", Text, "How hard that model thinks.").aliases(&["thinking", "thinking_level"]),
        Key::one(
            "subagent_type",
            TextWithUsualValue("explore"),
            "`explore` and `plan` are read-only; `review` is built in too.",
        )
        .aliases(&["subagentType", "agent"]),
        Key::list("tools", Text, "The only tools that it may use. Not empty.")
            .aliases(&["allowed_tools", "allowedTools"]),
        Key::one("read_only", Boolean, "Whether it may only read."),
        Key::one("readOnly", Boolean, "The same as `read_only`.").aliases(&["read-only", "readonly"]),
        Key::one("cwd", Text, "Its working folder, as an absolute path.").aliases(&["workdir", "working_directory"]),
        Key::one(
            "fork",
            Boolean,
            "Whether it inherits the conversation. Not with `tools`, `read_only` or a read-only type.",
        ),
    ],
};

/// Checks the workflow's top-level keys, other than `nodes`.
pub fn check_top_level_keys(document: &mut Document, root: &Node) {
    for field in root.fields().iter().filter(|field| field.key != "nodes") {
        check_field(document, &TOP_LEVEL_SCHEMA, root, field);
    }
}

/// Checks one node's keys and values, and refuses the workflow if they are invalid.
pub fn check_node(document: &mut Document, node: &Node) {
    for field in node.fields() {
        check_field(document, &NODE_SCHEMA, node, field);
    }
    check_required_text(document, node, "id", 64);
    check_required_text(document, node, "task", 16_000);
    if let Some(tools) = node.get("tools").filter(|tools| tools.value == Value::List(Vec::new())) {
        refuse(document, tools.span.clone(), "`tools` is empty".into()).help("name a tool, or remove the key");
    }
    if let Some(cwd) = node
        .get("cwd")
        .filter(|cwd| cwd.as_text().is_some_and(|path| !is_absolute(path)))
    {
        refuse(document, cwd.span.clone(), "`cwd` is not an absolute path".into()).help("write the full path");
    }
    // A fork is a sub-agent that inherits the conversation. It cannot be given less access than its parent.
    let restricts_access = |field: &&Field| match &*field.key {
        "tools" => !field.node.items().is_empty(),
        "read_only" | "readOnly" => field.node.value == Value::Boolean(true),
        "subagent_type" => matches!(field.node.as_text(), Some("explore" | "plan")),
        _ => false,
    };
    let fork = node
        .field("fork")
        .filter(|fork| fork.node.value == Value::Boolean(true));
    if let Some((fork, restriction)) = fork.zip(node.fields().iter().find(restricts_access)) {
        let cause = format!(
            "a node with `fork: true` cannot have less access than its parent, but {} restricts it",
            code(&restriction.key)
        );
        refuse(document, fork.key_span.start..fork.node.span.end, cause).help("remove one of the two");
    }
}

/// Whether the path is absolute on any operating system, since the workflow may run on another machine.
fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [b'\\', b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
}

/// Refuses the workflow if the node lacks `key`, or if its text is blank or longer than `max_characters`.
fn check_required_text(document: &mut Document, node: &Node, key: &str, max_characters: usize) {
    let Some(value) = node.get(key) else {
        refuse(
            document,
            node.span.start..node.span.start + 1,
            format!("this node has no `{key}`"),
        )
        .help("give every node an `id` and a `task`");
        return;
    };
    match value
        .as_text()
        .map(|text| (text.trim().is_empty(), text.chars().count()))
    {
        // The text is blank.
        Some((true, _)) => {
            refuse(document, value.span.clone(), format!("`{key}` is blank")).help("fill it in");
        }
        Some((_, length)) if length > max_characters => {
            let cause = format!(
                "`{key}` has {} characters, and the limit is {}",
                with_thousands_commas(length as u64),
                with_thousands_commas(max_characters as u64)
            );
            refuse(document, value.span.clone(), cause).help("shorten it");
        }
        _ => {}
    }
}

/// Checks that a field of `object` has a key from `schema`, and a value of the right type.
fn check_field(document: &mut Document, schema: &Schema, object: &Node, field: &Field) {
    let Some(key) = schema.key(&field.key) else {
        return report_unknown_key(document, schema, object, field);
    };
    let (invalid_values, expected_type): (Vec<&Node>, _) = match (key.arity, key.values, &field.node.value) {
        (Arity::List, _, Value::List(items)) => (
            items.iter().filter(|item| item.as_text().is_none()).collect(),
            "a list of strings",
        ),
        (Arity::List, ..) => (vec![&field.node], "a list of strings"),
        (_, Boolean, Value::Boolean(_)) => return,
        (_, Boolean, _) => (vec![&field.node], "`true` or `false`"),
        (.., Value::Text(_)) => return,
        _ => (vec![&field.node], "a string"),
    };
    for node in invalid_values {
        let single_string = node.as_text().filter(|_| key.arity == Arity::List);
        let fix =
            single_string.map(|text| Fix::replace("Make it a list", node.span.clone(), format!("[{}]", quote(text))));
        refuse(
            document,
            node.span.clone(),
            format!("{} cannot take {}", code(key.name), node.kind()),
        )
        .help(format!("write {expected_type}"))
        .fix(fix);
    }
}

/// Reports a key that Elowen ignores: as a warning if a known key was probably intended, and otherwise as a hint.
fn report_unknown_key(document: &mut Document, schema: &Schema, object: &Node, field: &Field) {
    let message = format!("Elowen ignores this: {} is not a key it knows", code(&field.key));
    match schema.intended_key(&field.key) {
        Some(intended) => {
            let fix = Fix::replace(
                format!("Rename to {}", code(intended.name)),
                field.key_span.clone(),
                quote(intended.name),
            );
            let fix = Some(fix).filter(|_| object.get(intended.name).is_none());
            document
                .warn(Code::UnknownKey, field.key_span.clone(), message)
                .help(format!("use {}", code(intended.name)))
                .fix(fix);
        }
        // By convention, keys with these prefixes are comments, or are meant for other programs.
        None if field.key.starts_with(['$', '_', '/']) => {}
        None => {
            document.report(Severity::Hint, Code::UnknownKey, field.key_span.clone(), message);
        }
    }
}

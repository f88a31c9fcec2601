//! Shared helpers for reading the front matter of skills, commands and sub-agents.

use super::front_matter_error::FrontMatterError;
use super::front_matter_mistakes;
use crate::model::words::{code, series_in_backticks, shortened};
use crate::model::{Code, Document, Fix, Item, Key, LeftOut, Message, Schema, Severity, SkillMetadata, Unread, Values};
use crate::syntax::node::{Node, SyntaxError, Value};
use crate::syntax::similar::letters_of;
use crate::syntax::yaml_lines::line_shapes;
use crate::syntax::{Span, front_matter, likely_intended_spelling, lines, path, yaml};

/// The key that hides a skill from the model, so that only the user can invoke it.
pub const DISABLE_MODEL_INVOCATION_KEY: &str = "disable-model-invocation";

/// The `name` key, which several tools' schemas share.
pub const NAME: Key = Key::one(
    "name",
    Values::Text,
    "Lower-case letters, digits and hyphens. For a skill, its folder's name.",
)
.required();
/// The `description` key, which several tools' schemas share.
pub const DESCRIPTION: Key = Key::one(
    "description",
    Values::Text,
    "What it does, and when to use it. Put it in quotes if it holds `: ` or ` #`.",
)
.required();
/// The schema entry for [`DISABLE_MODEL_INVOCATION_KEY`], for a tool that obeys that key.
pub const DISABLE_MODEL_INVOCATION: Key = Key::one(
    DISABLE_MODEL_INVOCATION_KEY,
    Values::Boolean,
    "With `true`, the model does not see it, and only you can invoke it.",
);

/// The keys of the Agent Skills specification.
pub static AGENT_SKILLS_SCHEMA: Schema = Schema {
    title: "Skill",
    format: crate::model::Format::FrontMatter,
    keys: &[
        NAME,
        DESCRIPTION,
        Key::one("license", Values::Text, "The licence, or the file that holds it."),
        Key::one(
            "compatibility",
            Values::Text,
            "What the skill needs from its environment.",
        ),
        Key::one("metadata", Values::Text, "A map of further keys, each with text."),
        Key::one(
            "allowed-tools",
            Values::Text,
            "Tools that it may use without asking, with spaces between them.",
        ),
        Key::one(
            DISABLE_MODEL_INVOCATION_KEY,
            Values::Boolean,
            "With `true`, Copilot and Cursor hide it from the model. Codex and Gemini CLI do not.",
        ),
    ],
};

/// Returns the document's skill metadata, creating it if necessary.
pub fn metadata_mut(document: &mut Document) -> &mut SkillMetadata {
    document.skill_metadata.get_or_insert_default()
}

/// Returns the span between the front matter fences, or `Ok(None)` if there is none. Also sets the document's body.
pub fn find_front_matter(document: &mut Document) -> Result<Option<Span>, FrontMatterError> {
    const KEYS: &[&str] = &[
        "name",
        "description",
        "allowed-tools",
        "argument-hint",
        DISABLE_MODEL_INVOCATION_KEY,
    ];
    let text = document.text();
    let misplaced = |span, cause: &str, fix: Option<Fix>| FrontMatterError {
        code: Code::MisplacedFrontMatter,
        fix: fix.map(Box::new),
        ..FrontMatterError::new(
            span,
            cause,
            "put the front matter between two `---` lines, at the very top",
        )
    };
    match front_matter::find(text) {
        Some(block) if block.closing.is_some() => {
            document.body_start = block.body_start;
            Ok(Some(block.inner))
        }
        Some(block) => Err(FrontMatterError::new(
            block.opening,
            "its front matter is never closed",
            "end the front matter with a `---` line",
        )),
        None => match (
            front_matter_mistakes::find_misplaced(text, KEYS),
            front_matter::find_unopened(text, KEYS),
        ) {
            (Some((span, fix)), _) => Err(misplaced(span, "its front matter is not on line 1", Some(fix))),
            (None, Some(line)) => Err(misplaced(line, "line 1 is not `---`", None)),
            (None, None) => Ok(None),
        },
    }
}

/// Like [`find_front_matter`], but a file without front matter is an error.
pub fn require_front_matter(document: &mut Document) -> Result<Span, FrontMatterError> {
    let missing_error = || {
        FrontMatterError::new(
            0..0,
            "it has no front matter",
            "begin with `---`, then `name` and `description`, then `---`",
        )
    };
    find_front_matter(document)?.ok_or_else(missing_error)
}

/// Parses front matter as YAML, and rejects duplicate keys.
pub fn parse_strictly(text: &str, front_matter_span: Span) -> Result<Node, FrontMatterError> {
    let root = yaml::parse(text, front_matter_span.clone())
        .map_err(|error| FrontMatterError::of_yaml(text, front_matter_span, error))?;
    reject_duplicate_keys(root)
}

/// Returns `root`, or an error if it has a duplicate top-level key.
pub fn reject_duplicate_keys(root: Node) -> Result<Node, FrontMatterError> {
    let mut seen = rustc_hash::FxHashSet::default();
    match root.fields().iter().find(|field| !seen.insert(&field.key)) {
        Some(duplicate) => Err(FrontMatterError::new(
            duplicate.key_span.clone(),
            format!("{} is given twice", code(&duplicate.key)),
            "remove one",
        )),
        None => Ok(root),
    }
}

/// Returns the value of `key` as text, if it is a string, number or boolean and is not blank.
pub fn scalar(root: &Node, key: &str) -> Option<String> {
    let text = match &root.get(key)?.value {
        Value::Text(text) | Value::Number(text) => text.trim().to_owned(),
        Value::Boolean(is_true) => is_true.to_string(),
        _ => return None,
    };
    Some(text).filter(|text| !text.is_empty())
}

pub fn is_true(root: &Node, key: &str) -> bool {
    root.get(key).is_some_and(|node| node.value == Value::Boolean(true))
}

/// Returns the first line of the body, shortened, for use in place of a missing description.
pub fn first_line(document: &Document) -> String {
    let body = document.body_text().trim_start();
    shortened(body[lines::line_at(body, 0)].trim_start_matches(['#', ' ']).trim(), 100)
}

/// Hides the document from the model, so that only the user can invoke it.
pub fn hide_from_model(document: &mut Document) {
    if document.loads() {
        document.leave_out(LeftOut::OnlyWhenUserInvokes);
    }
}

/// Warns that `disable-model-invocation` has no effect, for a tool that lists a skill regardless.
pub fn warn_disable_model_invocation_ignored(document: &mut Document, front_matter_span: Span, help: &str) {
    let text = document.text();
    let hiding = front_matter_mistakes::top_keys(text, front_matter_span)
        .find(|(key, line)| *key == DISABLE_MODEL_INVOCATION_KEY && text[line.value.clone()].starts_with("true"));
    if let Some((_, line)) = hiding {
        let message = format!(
            "{} still offers this skill to the model: it ignores `{DISABLE_MODEL_INVOCATION_KEY}`",
            document.tool.name
        );
        document
            .warn(Code::UnknownKey, line.key.unwrap_or(line.span), message)
            .help(help);
    }
}

/// Reports a description that is cut short because ` #` starts a YAML comment.
pub fn check_description_cut_by_comment(document: &mut Document, root: &Node) {
    let text = document.text();
    let Some(node) = root
        .get("description")
        .filter(|node| !yaml::is_block_text(text, &node.span))
    else {
        return;
    };
    let line = lines::line_at(text, node.span.end);
    let (raw_value, after_value) = (
        &text[node.span.clone()],
        text[node.span.end.min(line.end)..line.end].trim(),
    );
    let is_unquoted_line = node.as_text().is_some() && !raw_value.starts_with(['"', '\'']) && !raw_value.contains('\n');
    let Some(comment_text) = after_value.strip_prefix('#').filter(|_| is_unquoted_line) else {
        return;
    };
    let (start, end) = (
        line.start + text[line.clone()].trim_end().len() - after_value.len(),
        line.start + text[line].trim_end().len(),
    );
    // A `#` followed by a space may be an intentional comment.
    let is_meant_as_text = !comment_text.starts_with(' ');
    let fix = Fix::replace(
        "Put it in quotes",
        node.span.start..end,
        yaml::quote(&text[node.span.start..end]),
    );
    let severity = if is_meant_as_text {
        Severity::Warning
    } else {
        Severity::Hint
    };
    let message = format!(
        "{} ends the description here: in YAML, ` #` starts a comment",
        document.tool.name
    );
    document
        .report(severity, Code::MisreadValue, start..end, message)
        .help("put the description in quotes")
        .fix(fix.safe_without_asking_if(is_meant_as_text));
}

/// Reports each text in `node` that is not among `known_values`. `outcome` says what the tool does instead.
pub fn check_value_is_one_of(document: &mut Document, node: &Node, known_values: &[&str], outcome: &str) {
    let values = node
        .as_text()
        .map(|text| (text, node.span.clone()))
        .into_iter()
        .chain(node.texts());
    for (value, span) in values.filter(|(value, _)| !known_values.contains(value)) {
        let intended = likely_intended_spelling(value, known_values.iter().copied());
        let help = series_in_backticks(intended.as_ref().map_or(known_values, std::slice::from_ref), "or");
        let message = Message::new(
            format!("{} {outcome}", document.tool.name),
            format!("{} is not a value it knows", code(value)),
        );
        document
            .warn(Code::MisreadValue, span, message)
            .help(format!("write {help}"));
    }
}

/// Reports keys that are a near miss of a schema key, or that are another tool's name for it.
///
/// Given the intended key, `outcome` returns what the tool does without it, or `None` if that is not worth a warning.
pub fn check_key_spelling(
    document: &mut Document,
    root: &Node,
    schema: &Schema,
    outcome: fn(&str) -> Option<&'static str>,
) {
    for field in root.fields().iter().filter(|field| schema.key(&field.key).is_none()) {
        let is_intended_key = |key: &&Key| {
            key.aliases
                .iter()
                .chain([&key.name])
                .any(|name| letters_of(name) == letters_of(&field.key))
                || strsim::osa_distance(&letters_of(&field.key), &letters_of(key.name)) <= 1 + key.name.len() / 10
        };
        let intended_key = schema
            .keys
            .iter()
            .find(is_intended_key)
            .filter(|key| root.get(key.name).is_none());
        let has_effect = !matches!(field.node.value, Value::Null | Value::Boolean(false));
        if let Some((intended_key, outcome)) = intended_key
            .filter(|_| has_effect)
            .and_then(|key| Some((key, outcome(key.name)?)))
        {
            let message = format!(
                "{} {outcome}: {} is not a key it knows",
                document.tool.name,
                code(&field.key)
            );
            document
                .warn(Code::UnknownKey, field.key_span.clone(), message)
                .help(format!("rename it to {}", code(intended_key.name)))
                .fix(front_matter_mistakes::rename_key_fix(
                    field.key_span.clone(),
                    intended_key,
                ));
        }
    }
}

/// Parses YAML, treating the values that `is_plain_text` selects as text, as some tools do after a parse error.
pub fn parse_with_plain_values(
    text: &str,
    front_matter_span: Span,
    is_plain_text: impl Fn(&str) -> bool,
) -> Result<Node, SyntaxError> {
    // Each selected value is masked with as many `x`s as it has bytes, so that it parses and spans stay valid.
    let (mut masked_text, mut masked_spans) = (text[..front_matter_span.end].to_owned(), Vec::new());
    for line in line_shapes(text, front_matter_span.clone())
        .filter(|line| line.key.is_some() && is_plain_text(&text[line.value.clone()]))
    {
        masked_text.replace_range(line.value.clone(), &"x".repeat(line.value.len()));
        masked_spans.push(line.value);
    }
    let mut root = yaml::parse(&masked_text, front_matter_span)?;
    if let Value::Map(fields) = &mut root.value {
        for field in fields
            .iter_mut()
            .filter(|field| masked_spans.contains(&field.node.span))
        {
            field.node.value = Value::Text(text[field.node.span.clone()].into());
        }
    }
    Ok(root)
}

/// Leaves out a file in a sub-agent folder that has no front matter.
///
/// Such a file may be there for people to read, or for the sub-agents to link to.
pub fn leave_out_agent_without_front_matter(document: &mut Document) {
    let cause = "it has no front matter with `name` and `description`";
    document.leave_out(LeftOut::NeverLoaded(Unread::NearMiss(cause.into())));
    let name = path::name(&document.path);
    // A name such as `README.md` shows that the file is not meant as a sub-agent.
    if !name.starts_with(char::is_uppercase) {
        let message = Message::new(
            format!("{} does not load this file as a sub-agent", document.tool.name),
            cause,
        );
        let is_directly_in_agent_folder = document
            .skill_metadata
            .as_ref()
            .is_some_and(|metadata| !metadata.relative_path.contains('/'));
        let severity = if is_directly_in_agent_folder {
            Severity::Warning
        } else {
            Severity::Hint
        };
        document
            .report(severity, Code::NeverLoaded, 0..0, message)
            .help("add the front matter, or move the file elsewhere");
    }
}

/// Returns the size of a catalog item's entry in the XML list of skills that a tool gives to its model.
pub fn xml_entry_bytes(item: &Item, description: &str) -> usize {
    const MARKUP: &str = "<skill>\n<name></name>\n<description></description>\n<file></file>\n</skill>\n";
    MARKUP.len() + item.name.len() + description.len() + item.document.path.len()
}

//! How OpenCode finds and reads skills and sub-agents.

use crate::db::View;
use crate::model::words::{code, series_in_backticks};
use crate::model::{Cause, Code, Document, Format, Key, Kind, LeftOut, Schema, Values};
use crate::syntax::Span;
use crate::syntax::node::{Field, Node, Value};
use crate::tools::readers::front_matter_error::FrontMatterError;
use crate::tools::readers::skill_metadata;
use crate::tools::spec::skill_dirs::{
    EqualNames, Layout, MetadataFormat, SkillConfig, SkillDir, SkillDirLocation, SubAgentDocuments,
};
use crate::tools::spec::user_files::Base;

/// Where OpenCode looks for skills and sub-agents, and how it lists them for its model. Which of two skills with one
/// name it keeps is left to chance.
pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".opencode/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".opencode/skill", &SKILL_FORMAT),
        SkillDir::new(
            SkillDirLocation::StartFolderAndAbove,
            ".agents/skills",
            &SHARED_SKILL_FORMAT,
        ),
        SkillDir::new(
            SkillDirLocation::StartFolderAndAbove,
            ".claude/skills",
            &SHARED_SKILL_FORMAT,
        )
        .owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "skill", &SKILL_FORMAT),
        SkillDir::new(
            SkillDirLocation::Personal(Base::Home),
            ".agents/skills",
            &SHARED_SKILL_FORMAT,
        ),
        SkillDir::new(
            SkillDirLocation::Personal(Base::Home),
            ".claude/skills",
            &SHARED_SKILL_FORMAT,
        )
        .owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".opencode/agents", &AGENT_FORMAT),
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".opencode/agent", &AGENT_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "agents", &AGENT_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "agent", &AGENT_FORMAT),
    ],
    entry_bytes: skill_metadata::xml_entry_bytes,
    longest_description: |_| usize::MAX,
    budget: None,
    enabling_setting: None,
    apply_user_state: None,
    built_in_agents: &[],
    documents_for_custom_agents: SubAgentDocuments::Unknown,
    sync_dir: ".agents/skills",
};

/// The format of the folders that OpenCode shares with other tools. There it searches hidden folders too.
static SHARED_SKILL_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::AGENT_SKILLS_SCHEMA),
    layout: Layout {
        depth: 16,
        loads_skill_md_at_top_level: true,
        ..Layout::SKILLS
    },
    equal_names: EqualNames::FirstWins,
    needs_trust: false,
    read: |_, document| read_skill(document).unwrap_or_else(|error| error.refuse(document)),
};
static SKILL_FORMAT: MetadataFormat = MetadataFormat {
    layout: Layout {
        skipped_name_prefixes: &["."],
        ..SHARED_SKILL_FORMAT.layout
    },
    ..SHARED_SKILL_FORMAT
};
static AGENT_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_KEYS),
    layout: Layout::files(&[".md"], 16),
    read: read_agent,
    ..SKILL_FORMAT
};

const MODES: &[&str] = &["subagent", "primary", "all"];
const THEME_COLORS: &[&str] = &["primary", "secondary", "accent", "success", "warning", "error", "info"];
static AGENT_KEYS: Schema = Schema {
    title: "OpenCode agent",
    format: Format::FrontMatter,
    keys: &[
        skill_metadata::DESCRIPTION,
        Key::one(
            "mode",
            Values::OneOf(MODES),
            "With `primary`, the model cannot start it.",
        ),
        Key::one("model", Values::Text, "The model that runs it."),
        Key::one(
            "color",
            Values::Text,
            "`\"#rrggbb\"`, or the name of a colour of the theme, such as `accent`.",
        ),
        Key::one(
            "permission",
            Values::Text,
            "A map from each tool to `allow`, `ask` or `deny`.",
        ),
        Key::one("disable", Values::Boolean, "With `true`, it is turned off."),
    ],
};

/// Parses front matter. After a YAML error, OpenCode tries again with each value that has a colon read as plain text.
fn parse(text: &str, front_matter_span: Span) -> Result<Node, FrontMatterError> {
    let needs_quotes = |value: &str| value.contains(':') && !value.starts_with(['"', '\'']);
    skill_metadata::parse_strictly(text, front_matter_span.clone()).or_else(|error| {
        skill_metadata::parse_with_plain_values(text, front_matter_span, needs_quotes)
            .map_err(|_| error)
            .and_then(skill_metadata::reject_duplicate_keys)
    })
}

/// Reads a skill, which OpenCode lists only if it has a name and a description.
fn read_skill(document: &mut Document) -> Result<(), FrontMatterError> {
    let front_matter_span = skill_metadata::require_front_matter(document)?;
    let root = parse(document.text(), front_matter_span)?;
    let text_at = |key| {
        root.get(key)
            .and_then(Node::as_text)
            .ok_or_else(|| FrontMatterError::missing_key(document.text(), &root, key))
    };
    let (name, description) = (text_at("name")?, text_at("description")?);
    skill_metadata::check_description_cut_by_comment(document, &root);
    let metadata = skill_metadata::metadata_mut(document);
    (metadata.name, metadata.description) = (name.into(), description.into());
    Ok(())
}

/// Reads an agent, whose front matter is optional. A value of the wrong type keeps OpenCode from starting.
fn read_agent(_: &View, document: &mut Document) {
    let metadata = skill_metadata::metadata_mut(document);
    metadata.name = metadata.relative_path.trim_end_matches(".md").to_owned();
    let root = match skill_metadata::find_front_matter(document) {
        Ok(None) => return,
        Ok(Some(front_matter_span)) => parse(document.text(), front_matter_span),
        Err(error) if error.code == Code::MisplacedFrontMatter => {
            return error.warn(document, "ignores this front matter");
        }
        Err(error) => Err(error),
    };
    let root = match root {
        Ok(root) => root,
        Err(error) => return error.refuse(document),
    };
    for (field, expected) in root
        .fields()
        .iter()
        .filter_map(|field| Some((field, expected_instead(field)?)))
    {
        let cause = format!("{} must be {expected}", code(&field.key));
        document
            .refuse_saying(
                "OpenCode does not start",
                Code::InvalidFrontMatter,
                field.key_span.clone(),
                cause,
            )
            .caused_by(Cause::PreventsStart)
            .help("correct the value, or remove the key");
    }
    let metadata = skill_metadata::metadata_mut(document);
    metadata.description = skill_metadata::scalar(&root, "description").unwrap_or_default();
    if let Some(name) = skill_metadata::scalar(&root, "name") {
        metadata.name = name;
    }
    if skill_metadata::is_true(&root, "disable") && document.loads() {
        document.leave_out(LeftOut::ExcludedBy("disable"));
    } else if root.get("mode").and_then(Node::as_text) == Some("primary") {
        skill_metadata::hide_from_model(document);
    }
}

/// Describes what OpenCode expects for a key, if the field has something else. Any other key may have any value.
fn expected_instead(field: &Field) -> Option<String> {
    let is_boolean = |node: &Node| matches!(node.value, Value::Boolean(_));
    let is_hex_color = |text: &str| {
        text.strip_prefix('#')
            .is_some_and(|digits| digits.len() == 6 && digits.chars().all(|digit| digit.is_ascii_hexdigit()))
    };
    let (node, text) = (&field.node, field.node.as_text());
    let is_map = matches!(node.value, Value::Map(_));
    let (is_valid, expected) = match field.key.as_str() {
        "description" | "model" | "variant" => (text.is_some(), "text".into()),
        "disable" | "hidden" => (is_boolean(node), "`true` or `false`".into()),
        "temperature" | "top_p" | "steps" | "maxSteps" => (matches!(node.value, Value::Number(_)), "a number".into()),
        "mode" => (
            text.is_some_and(|mode| MODES.contains(&mode)),
            series_in_backticks(MODES, "or"),
        ),
        "tools" => (
            is_map && node.fields().iter().all(|tool| is_boolean(&tool.node)),
            "a map from each tool to `true` or `false`".into(),
        ),
        "color" => (
            text.is_some_and(|color| is_hex_color(color) || THEME_COLORS.contains(&color)),
            format!("`\"#rrggbb\"`, {}", series_in_backticks(THEME_COLORS, "or")),
        ),
        "permission" => (
            is_map || matches!(text, Some("allow" | "ask" | "deny")),
            "a map, or `allow`, `ask` or `deny`".into(),
        ),
        "options" => (is_map, "a map".into()),
        _ => return None,
    };
    (!is_valid).then_some(expected)
}

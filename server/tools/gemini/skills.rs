//! How Gemini CLI finds and reads skills and sub-agents.

use sha2::{Digest, Sha256};

use crate::db::{Personal, View};
use crate::model::words::code;
use crate::model::{Code, Document, Format, Item, Key, Kind, LeftOut, Schema, Unread, Values};
use crate::syntax::node::{Node, Value};
use crate::syntax::yaml_lines::unquoted;
use crate::syntax::{Span, lines};
use crate::tools::readers::front_matter_error::FrontMatterError;
use crate::tools::readers::settings::{Settings, SkillOverride, SkillVisibility, boolean_at};
use crate::tools::readers::skill_metadata;
use crate::tools::spec::skill_dirs::{
    EqualNames, Layout, MetadataFormat, SkillConfig, SkillDir, SkillDirLocation, SubAgentDocuments,
};
use crate::tools::spec::user_files::{Base, UserDirs};

const SKILLS_ENABLED_KEY: &str = "skills.enabled";
/// The built-in functions that a sub-agent's `tools` key may list, separated by spaces.
const BUILT_IN_TOOL_NAMES: &str = "\
    activate_skill ask_user complete_task enter_plan_mode exit_plan_mode get_internal_docs glob google_web_search \
    grep_search invoke_agent list_directory list_mcp_resources read_file read_many_files read_mcp_resource replace \
    run_shell_command search_file_content update_topic web_fetch write_file write_todos *";

pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(SkillDirLocation::Start, ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Start, ".gemini/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::Home), ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Start, ".gemini/agents", &AGENT_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "agents", &AGENT_FORMAT),
    ],
    entry_bytes: skill_metadata::xml_entry_bytes,
    longest_description: |_| usize::MAX,
    budget: None,
    enabling_setting: Some(SKILLS_ENABLED_KEY),
    apply_user_state: Some(leave_out_unaccepted_agent),
    built_in_agents: &[
        ("generalist", SubAgentDocuments::All),
        ("codebase_investigator", SubAgentDocuments::All),
    ],
    documents_for_custom_agents: SubAgentDocuments::All,
    sync_dir: ".agents/skills",
};

static SKILL_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::AGENT_SKILLS_SCHEMA),
    layout: Layout {
        loads_skill_md_at_top_level: true,
        skipped_name_prefixes: &[".", "node_modules/"],
        ..Layout::SKILLS
    },
    equal_names: EqualNames::FirstWins,
    needs_trust: true,
    read: |_, document| read_skill(document).unwrap_or_else(|error| error.refuse(document)),
};
static AGENT_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_SCHEMA),
    layout: Layout {
        takes_linked_files: false,
        skipped_name_prefixes: &["_"],
        ..Layout::files(&[".md"], 0)
    },
    read: |view, document| read_agent(view, document).unwrap_or_else(|error| error.refuse(document)),
    ..SKILL_FORMAT
};

static AGENT_SCHEMA: Schema = Schema {
    title: "Gemini CLI sub-agent",
    format: Format::FrontMatter,
    keys: &[
        skill_metadata::NAME,
        skill_metadata::DESCRIPTION,
        Key::list(
            "tools",
            Values::Text,
            "The only tools that it gets, by Gemini CLI's names, such as `read_file`.",
        ),
        Key::one("kind", Values::OneOf(&["local", "remote"]), "Where it runs."),
        Key::one("display_name", Values::Text, "The name that people see."),
        Key::one("mcp_servers", Values::Text, "A map of MCP servers for this sub-agent."),
        Key::one("model", Values::Text, "The model that runs it."),
        Key::one(
            "temperature",
            Values::Text,
            "The model's sampling temperature, as a number.",
        ),
        Key::one("max_turns", Values::Integer, "How many turns it may take."),
        Key::one("timeout_mins", Values::Integer, "How many minutes it may take."),
    ],
};

/// Reads `skills.enabled` and `skills.disabled` from a settings file.
pub fn read_settings(root: &Node, settings: &mut Settings) {
    const DISABLED_SKILLS_KEY: &str = "skills.disabled";
    let is_enabled = boolean_at(root, SKILLS_ENABLED_KEY);
    settings
        .boolean_settings
        .extend(is_enabled.map(|is_on| (SKILLS_ENABLED_KEY.into(), is_on)));
    let disabled_names = root
        .get_by_dotted_path(DISABLED_SKILLS_KEY)
        .into_iter()
        .flat_map(Node::texts);
    let to_override = |(name, _): (&str, Span)| SkillOverride {
        skill: name.into(),
        any_case: true,
        key: DISABLED_SKILLS_KEY,
        visibility: SkillVisibility::Hidden,
    };
    settings.skill_overrides.extend(disabled_names.map(to_override));
}

/// Reads a skill's name and description. If parsing the front matter as YAML does not give both, they are read line by
/// line.
fn read_skill(document: &mut Document) -> Result<(), FrontMatterError> {
    let front_matter_span = skill_metadata::require_front_matter(document)?;
    let text = document.text();
    let parsed = skill_metadata::parse_strictly(text, front_matter_span.clone());
    let name_and_description = |root: &Node| {
        Some([
            root.get("name")?.as_text()?.to_owned(),
            root.get("description")?.as_text()?.to_owned(),
        ])
    };
    let [name, description] = match parsed
        .as_ref()
        .ok()
        .and_then(|root| Some((root, name_and_description(root)?)))
    {
        Some((root, values)) => {
            skill_metadata::check_description_cut_by_comment(document, root);
            values
        }
        None => {
            let [name, description] =
                ["name", "description"].map(|key| read_value_by_lines(text, front_matter_span.clone(), key));
            let missing_key_error = |key| FrontMatterError::missing_key(text, &Node::text(0..0, ""), key);
            [
                name.ok_or_else(|| missing_key_error("name"))?,
                description.ok_or_else(|| missing_key_error("description"))?,
            ]
        }
    };
    // Gemini CLI ignores `disable-model-invocation`, with which other tools hide a skill from the model.
    skill_metadata::warn_disable_model_invocation_ignored(
        document,
        front_matter_span,
        "list its name under `skills.disabled` in `.gemini/settings.json`",
    );
    let metadata = skill_metadata::metadata_mut(document);
    (metadata.name, metadata.description) = (
        name.replace([':', '\\', '/', '<', '>', '*', '?', '"', '|'], "-"),
        description,
    );
    Ok(())
}

/// Reads a key's value like Gemini CLI's fallback parser, which takes the last line with that key, in any letter case
/// and at any depth.
fn read_value_by_lines(text: &str, front_matter_span: Span, key: &str) -> Option<String> {
    let front_matter_lines: Vec<&str> = lines::lines(text, front_matter_span)
        .map(|line| &text[line.span])
        .collect();
    let value_in = |line: &'_ str| {
        line.split_once(':')
            .filter(|(name, _)| name.trim().eq_ignore_ascii_case(key))
            .map(|(_, value)| value.trim().to_owned())
    };
    let (key_line_index, text_after_key) = front_matter_lines
        .iter()
        .enumerate()
        .rev()
        .find_map(|(key_line_index, line)| Some((key_line_index, value_in(line)?)))?;
    let continues_value =
        |line: &&&str| key == "description" && line.starts_with([' ', '\t']) && !line.trim().is_empty();
    // A `>` or `|` that opens a YAML block is not part of a description.
    let text_after_key = Some(text_after_key.as_str())
        .filter(|text_after_key| key == "name" || ![">", "|"].contains(&text_after_key.trim_end_matches(['-', '+'])));
    let joined_value = text_after_key
        .into_iter()
        .chain(
            front_matter_lines[key_line_index + 1..]
                .iter()
                .take_while(continues_value)
                .map(|line| line.trim()),
        )
        .collect::<Vec<_>>()
        .join(" ");
    Some(unquoted(&joined_value).unwrap_or(&joined_value).to_owned())
}

/// Reads a sub-agent's front matter, or returns the reason why Gemini CLI refuses the file.
fn read_agent(_: &View, document: &mut Document) -> Result<(), FrontMatterError> {
    let Some(front_matter_span) = skill_metadata::find_front_matter(document)? else {
        skill_metadata::leave_out_agent_without_front_matter(document);
        return Ok(());
    };
    let text = document.text();
    let root = skill_metadata::parse_strictly(text, front_matter_span)?;
    let required_text = |key| {
        root.get(key)
            .and_then(Node::as_text)
            .filter(|value| !value.is_empty())
            .ok_or_else(|| FrontMatterError::missing_key(text, &root, key))
    };
    let name = required_text("name")?;
    if !name
        .chars()
        .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c))
    {
        let span = root.get("name").map_or(0..0, |node| node.span.clone());
        return Err(FrontMatterError::new(
            span,
            "its name is not in lower case",
            "use only `a` to `z`, digits, `-` and `_`",
        ));
    }
    // A remote sub-agent has different keys, and its description comes from its server.
    let is_remote = root.get("kind").and_then(Node::as_text) == Some("remote") || root.get("agent_card_url").is_some();
    let description = if is_remote { "" } else { required_text("description")? };
    if let Some(field) = root
        .fields()
        .iter()
        .find(|field| !is_remote && AGENT_SCHEMA.key(&field.key).is_none())
    {
        let mut error = FrontMatterError::new(
            field.key_span.clone(),
            format!("{} is not a key it knows", code(&field.key)),
            "remove it",
        );
        error.code = Code::UnknownKey;
        return Err(error);
    }
    let tools = root.field("tools");
    if let Some(field) = tools.filter(|field| !matches!(field.node.value, Value::List(_))) {
        return Err(FrontMatterError::new(
            field.key_span.clone(),
            "`tools` is not a list",
            "write it as `[read_file, glob]`",
        ));
    }
    let mut tool_names = tools.into_iter().flat_map(|field| field.node.texts());
    let is_known_tool = |name: &str| {
        BUILT_IN_TOOL_NAMES.split_whitespace().any(|known| known == name)
            || ["mcp_", "discovered_tool_", "tracker_"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
    };
    if let Some((name, span)) = tool_names.find(|(name, _)| !is_known_tool(name)) {
        return Err(FrontMatterError::new(
            span,
            format!("it has no tool {}", code(name)),
            "use its own names, such as `read_file`",
        ));
    }
    let can_use_skills = tools.is_some_and(|field| {
        field
            .node
            .texts()
            .any(|(name, _)| ["activate_skill", "*"].contains(&name))
    });
    skill_metadata::check_description_cut_by_comment(document, &root);
    let metadata = skill_metadata::metadata_mut(document);
    (metadata.name, metadata.description, metadata.omits_skills) = (name.into(), description.into(), !can_use_skills);
    Ok(())
}

/// Leaves out a project's sub-agent unless the user has accepted its exact text. Gemini CLI records a hash of each
/// accepted text, by start folder and sub-agent name.
fn leave_out_unaccepted_agent(user_dirs: &UserDirs, _: &Settings, item: &mut Item) {
    if !item.is_agent() || item.document.path.is_outside_project() {
        return;
    }
    let hash: String = Sha256::digest(item.document.text())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let accepted_hashes = user_dirs.json(Base::ToolFolder, "acknowledgments/agents.json");
    if accepted_hashes
        .is_none_or(|accepted_hashes| accepted_hashes[Personal::absolute(&user_dirs.start)][&item.name] != *hash)
    {
        item.leave_out(LeftOut::NeverLoaded(Unread::Unaccepted));
    }
}

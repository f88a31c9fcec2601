//! How Gemini CLI finds and reads skills and sub-agents.

use sha2::{Digest, Sha256};

use crate::db::{Personal, View};
use crate::model::words::code;
use crate::model::{Code, Document, Format, Item, Key, Kind, LeftOut, Schema, Unread, Values};
use crate::syntax::line_shapes::unquoted;
use crate::syntax::node::{Node, Value};
use crate::syntax::{Span, lines};
use crate::tools::readers::settings::{Settings, SkillOverride, SkillVisibility, boolean_at};
use crate::tools::readers::skill_metadata::{self, FrontMatterError};
use crate::tools::spec::skill_dirs::{
    AgentGets, EqualNames, Layout, MetadataFormat, SkillConfig, SkillDir, SkillDirPlace,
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
        SkillDir::new(SkillDirPlace::Start, ".agents/skills", &SKILL),
        SkillDir::new(SkillDirPlace::Start, ".gemini/skills", &SKILL).mistaken_for(&[".gemini/skill"]),
        SkillDir::new(SkillDirPlace::Personal(Base::Home), ".agents/skills", &SKILL),
        SkillDir::new(SkillDirPlace::Personal(Base::ToolFolder), "skills", &SKILL),
        SkillDir::new(SkillDirPlace::Start, ".gemini/agents", &AGENT),
        SkillDir::new(SkillDirPlace::Personal(Base::ToolFolder), "agents", &AGENT),
    ],
    entry_bytes: skill_metadata::xml_entry_bytes,
    longest_description: |_| usize::MAX,
    budget: None,
    switch: Some(SKILLS_ENABLED_KEY),
    apply_user_state: Some(check_acceptance),
    built_in_agents: &[
        ("generalist", AgentGets::All),
        ("codebase_investigator", AgentGets::All),
    ],
    custom_agents: AgentGets::All,
    sync_dir: ".agents/skills",
};

static SKILL: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::SKILL),
    layout: Layout {
        takes_top_file: true,
        skips: &[".", "node_modules/"],
        ..Layout::SKILLS
    },
    equal_names: EqualNames::FirstWins,
    needs_trust: true,
    read: |_, document| read_skill(document).unwrap_or_else(|flaw| flaw.refuse(document)),
};
static AGENT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_KEYS),
    layout: Layout {
        takes_linked_files: false,
        skips: &["_"],
        ..Layout::files(&[".md"], 0)
    },
    read: |view, document| read_agent(view, document).unwrap_or_else(|flaw| flaw.refuse(document)),
    ..SKILL
};

static AGENT_KEYS: Schema = Schema {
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
        Key::one("mcp_servers", Values::Text, "A map of servers of its own."),
        Key::one("model", Values::Text, "The model that runs it."),
        Key::one("temperature", Values::Text, "A number."),
        Key::one("max_turns", Values::Integer, "How many turns it may take."),
        Key::one("timeout_mins", Values::Integer, "How many minutes it may take."),
    ],
};

/// Reads `skills.enabled` and `skills.disabled` from a settings file.
pub fn read_settings(root: &Node, settings: &mut Settings) {
    const KEY: &str = "skills.disabled";
    let is_enabled = boolean_at(root, SKILLS_ENABLED_KEY);
    settings
        .switches
        .extend(is_enabled.map(|is_on| (SKILLS_ENABLED_KEY.into(), is_on)));
    let disabled = root.at(KEY).into_iter().flat_map(Node::texts);
    let to_override = |(name, _): (&str, Span)| SkillOverride {
        skill: name.into(),
        any_case: true,
        key: KEY,
        visibility: SkillVisibility::Hidden,
    };
    settings.skill_overrides.extend(disabled.map(to_override));
}

fn read_skill(document: &mut Document) -> Result<(), FrontMatterError> {
    let header = skill_metadata::require_front_matter(document)?;
    let text = document.text();
    let parsed = skill_metadata::parse_strictly(text, header.clone());
    let as_yaml = |root: &Node| {
        Some([
            root.get("name")?.as_text()?.to_owned(),
            root.get("description")?.as_text()?.to_owned(),
        ])
    };
    let [name, description] = match parsed.as_ref().ok().and_then(|root| Some((root, as_yaml(root)?))) {
        Some((root, values)) => {
            skill_metadata::check_comment(document, root);
            values
        }
        None => {
            let [name, description] = ["name", "description"].map(|key| read_value_by_lines(text, header.clone(), key));
            let lacking = |key| FrontMatterError::missing_key(text, &Node::text(0..0, ""), key);
            [
                name.ok_or_else(|| lacking("name"))?,
                description.ok_or_else(|| lacking("description"))?,
            ]
        }
    };
    skill_metadata::check_ignored_hiding(
        document,
        header,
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
fn read_value_by_lines(text: &str, header: Span, key: &str) -> Option<String> {
    let header_lines: Vec<&str> = lines::lines(text, header).map(|line| &text[line.span]).collect();
    let value_in = |line: &'_ str| {
        line.split_once(':')
            .filter(|(name, _)| name.trim().eq_ignore_ascii_case(key))
            .map(|(_, value)| value.trim().to_owned())
    };
    let (index, first) = header_lines
        .iter()
        .enumerate()
        .rev()
        .find_map(|(index, line)| Some((index, value_in(line)?)))?;
    let continues_value =
        |line: &&&str| key == "description" && line.starts_with([' ', '\t']) && !line.trim().is_empty();
    let first =
        Some(first.as_str()).filter(|first| key == "name" || ![">", "|"].contains(&first.trim_end_matches(['-', '+'])));
    let whole = first
        .into_iter()
        .chain(
            header_lines[index + 1..]
                .iter()
                .take_while(continues_value)
                .map(|line| line.trim()),
        )
        .collect::<Vec<_>>()
        .join(" ");
    Some(unquoted(&whole).unwrap_or(&whole).to_owned())
}

fn read_agent(_: &View, document: &mut Document) -> Result<(), FrontMatterError> {
    let Some(header) = skill_metadata::find_front_matter(document)? else {
        skill_metadata::leave_out_agent_without_front_matter(document);
        return Ok(());
    };
    let text = document.text();
    let root = skill_metadata::parse_strictly(text, header)?;
    let required = |key| {
        root.get(key)
            .and_then(Node::as_text)
            .filter(|value| !value.is_empty())
            .ok_or_else(|| FrontMatterError::missing_key(text, &root, key))
    };
    let name = required("name")?;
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
    let description = if is_remote { "" } else { required("description")? };
    if let Some(field) = root
        .fields()
        .iter()
        .find(|field| !is_remote && AGENT_KEYS.key(&field.key).is_none())
    {
        let mut flaw = FrontMatterError::new(
            field.key_span.clone(),
            format!("{} is not a key it knows", code(&field.key)),
            "remove it",
        );
        flaw.code = Code::UnknownKey;
        return Err(flaw);
    }
    let tools = root.field("tools");
    if let Some(field) = tools.filter(|field| !matches!(field.node.value, Value::List(_))) {
        return Err(FrontMatterError::new(
            field.key_span.clone(),
            "`tools` is no list",
            "write it as `[read_file, glob]`",
        ));
    }
    let mut names = tools.into_iter().flat_map(|field| field.node.texts());
    let is_known = |name: &str| {
        BUILT_IN_TOOL_NAMES.split_whitespace().any(|known| known == name)
            || ["mcp_", "discovered_tool_", "tracker_"]
                .iter()
                .any(|start| name.starts_with(start))
    };
    if let Some((name, span)) = names.find(|(name, _)| !is_known(name)) {
        return Err(FrontMatterError::new(
            span,
            format!("it has no tool {}", code(name)),
            "use its own names, such as `read_file`",
        ));
    }
    let has_skills = tools.is_some_and(|field| {
        field
            .node
            .texts()
            .any(|(name, _)| ["activate_skill", "*"].contains(&name))
    });
    skill_metadata::check_comment(document, &root);
    let metadata = skill_metadata::metadata_mut(document);
    (metadata.name, metadata.description, metadata.omits_skills) = (name.into(), description.into(), !has_skills);
    Ok(())
}

/// Leaves out a project's sub-agent unless the user has accepted its exact text.
fn check_acceptance(user_dirs: &UserDirs, _: &Settings, item: &mut Item) {
    if !item.is_agent() || item.document.path.is_personal() {
        return;
    }
    let hash: String = Sha256::digest(item.document.text())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let accepted = user_dirs.json(Base::ToolFolder, "acknowledgments/agents.json");
    if accepted.is_none_or(|accepted| accepted[Personal::absolute(&user_dirs.start)][&item.name] != *hash) {
        item.leave_out(LeftOut::NeverLoaded(Unread::Unaccepted));
    }
}

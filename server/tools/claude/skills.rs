//! How Claude Code finds and reads skills, commands and sub-agents.

use super::settings::ClaudeSettings;
use super::{paths, yaml_repair};
use crate::db::View;
use crate::model::{Code, Document, Format, Key, Kind, Schema, Values};
use crate::syntax::node::{Field, Node};
use crate::syntax::{Span, front_matter, path};
use crate::tools::readers::front_matter_error::FrontMatterError;
use crate::tools::readers::settings::{Settings, SkillOverride, SkillVisibility};
use crate::tools::readers::skill_metadata::{self, DISABLE_MODEL_INVOCATION_KEY};
use crate::tools::spec::skill_dirs::{
    EqualNames, Layout, ListingBudget, MetadataFormat, Overflow, SkillConfig, SkillDir, SkillDirLocation,
    SubAgentDocuments,
};
use crate::tools::spec::user_files::Base;

const MAX_SKILL_BYTES: u64 = 1_000_000;

/// Where Claude Code looks for skills, commands and sub-agents, and how it lists them for its model.
///
/// `Base::Managed` is the folder of files that an administrator installs, and `Base::ToolFolder` is `~/.claude`.
pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(
            SkillDirLocation::Personal(Base::Managed),
            ".claude/skills",
            &SKILL_FORMAT,
        ),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::UpwardsAndOnTouch, ".claude/skills", &SKILL_FORMAT),
        SkillDir::new(
            SkillDirLocation::Personal(Base::Managed),
            ".claude/commands",
            &COMMAND_FORMAT,
        ),
        SkillDir::new(
            SkillDirLocation::Personal(Base::ToolFolder),
            "commands",
            &COMMAND_FORMAT,
        ),
        SkillDir::new(
            SkillDirLocation::StartFolderAndAbove,
            ".claude/commands",
            &COMMAND_FORMAT,
        ),
        SkillDir::new(
            SkillDirLocation::Personal(Base::Managed),
            ".claude/agents",
            &AGENT_FORMAT,
        ),
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".claude/agents", &AGENT_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "agents", &AGENT_FORMAT),
    ],
    // An entry is the line `- name: description`, or `- name` if there is no description.
    entry_bytes: |item, description| {
        "- \n".len() + item.name.len() + description.len() + if description.is_empty() { 0 } else { 2 }
    },
    longest_description: |settings| {
        settings
            .tool_specific_values::<ClaudeSettings>()
            .max_description_characters
            .map_or(1536, |longest| longest as usize)
    },
    budget: Some(ListingBudget {
        listing_budget,
        overflow: Overflow::SkipsDescriptions,
        conditions_description: "on its default model, and with no skill used yet",
    }),
    enabling_setting: None,
    apply_user_state: None,
    // The name of each built-in sub-agent, and which of its parent's documents it receives.
    built_in_agents: &[
        ("general-purpose", SubAgentDocuments::All),
        ("Explore", SubAgentDocuments::OnTouchOnly),
        ("Plan", SubAgentDocuments::OnTouchOnly),
    ],
    documents_for_custom_agents: SubAgentDocuments::All,
    sync_dir: ".claude/skills",
};

pub static SKILL_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&SKILL_KEYS),
    layout: Layout::SKILLS,
    equal_names: EqualNames::FirstWinsUnlessBothHavePatterns,
    needs_trust: false,
    read: read_skill,
};
pub static COMMAND_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Command,
    // A command is any `.md` file, up to 16 folders deep.
    layout: Layout::files(&[".md"], 16),
    ..SKILL_FORMAT
};
pub static AGENT_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_KEYS),
    read: read_agent,
    ..COMMAND_FORMAT
};

static SKILL_KEYS: Schema = Schema {
    title: "Claude Code skill or command",
    format: Format::FrontMatter,
    keys: &[
        skill_metadata::NAME,
        skill_metadata::DESCRIPTION,
        Key::one(
            "when_to_use",
            Values::Text,
            "Extra text after the description in the model's list of skills. Together they are limited to 1,536 characters.",
        ),
        skill_metadata::DISABLE_MODEL_INVOCATION,
        Key::one(
            "user-invocable",
            Values::Boolean,
            "With `false`, it is not in the `/` menu. The model can still use it.",
        ),
        Key::list(
            "paths",
            Values::Patterns,
            "The skill is listed only once the agent uses a matching file. Patterns are relative to the folder where \
             Claude Code is started. This key has no effect in a command, or in a skill below that folder.",
        )
        .aliases(&["globs", "applyTo"]),
        Key::one("allowed-tools", Values::Text, "Tools that it may use without asking."),
        Key::one("argument-hint", Values::Text, "Shown after its name in the `/` menu."),
        Key::one("model", Values::Text, "The model that runs it."),
        Key::one(
            "context",
            Values::OneOf(&["fork"]),
            "With `fork`, it runs in a sub-agent.",
        ),
        Key::one(
            "agent",
            Values::Text,
            "The sub-agent that runs it, with `context: fork`.",
        ),
    ],
};

static AGENT_KEYS: Schema = Schema {
    title: "Claude Code sub-agent",
    format: Format::FrontMatter,
    keys: &[
        skill_metadata::NAME,
        skill_metadata::DESCRIPTION,
        Key::one(
            "tools",
            Values::Text,
            "The only tools that it gets, with commas between them. Without it, it gets all.",
        )
        .aliases(&["allowed-tools"]),
        Key::one("disallowedTools", Values::Text, "Tools that it does not get."),
        Key::one(
            "model",
            Values::TextWithUsualValue("inherit"),
            "The model that runs it.",
        ),
        Key::list("skills", Values::Text, "Skills that are loaded when it starts."),
        Key::one(
            "memory",
            Values::OneOf(&["user", "project", "local"]),
            "Where it keeps notes between sessions. It starts with their text.",
        ),
        Key::one(
            "omitClaudeMd",
            Values::Boolean,
            "With `true`, it starts with no rule document.",
        ),
    ],
};

/// Returns how many characters of the catalog are left for the project's and the user's entries. By default, the
/// catalog may fill 1% of the context window, and the built-in skills take their share first.
fn listing_budget(settings: &Settings) -> usize {
    /// The default model's context window in characters, at three characters per token.
    const CONTEXT_WINDOW_CHARACTERS: f64 = 3_000_000.0;
    const BUILT_IN_SKILL_CHARACTERS: f64 = 6500.0;
    let claude_settings: ClaudeSettings = settings.tool_specific_values();
    let total_budget = claude_settings
        .listing_characters
        .unwrap_or(CONTEXT_WINDOW_CHARACTERS * claude_settings.listing_fraction.unwrap_or(0.01));
    match claude_settings.disables_bundled_skills {
        Some(true) => total_budget as usize,
        _ => (total_budget - BUILT_IN_SKILL_CHARACTERS) as usize,
    }
}

/// Reads the settings that hide individual skills and sub-agents from the model, or list skills by name only.
pub fn read_settings(root: &Node, settings: &mut Settings) {
    const KEY: &str = "skillOverrides";
    const DENY_KEY: &str = "permissions.deny";
    let denials = root.get_by_dotted_path(DENY_KEY).into_iter().flat_map(Node::texts);
    let denied_agents = denials.filter_map(|(denial, _)| denial.strip_prefix("Agent(")?.strip_suffix(')'));
    settings
        .hidden_agents
        .extend(denied_agents.map(|name| (DENY_KEY, name.to_owned())));
    for field in root.get(KEY).into_iter().flat_map(Node::fields) {
        let visibility = match field.node.as_text() {
            Some("off" | "user-invocable-only") => SkillVisibility::Hidden,
            Some("name-only") => SkillVisibility::ByName,
            _ => SkillVisibility::NameAndDescription,
        };
        settings.skill_overrides.push(SkillOverride {
            skill: field.key.clone(),
            any_case: false,
            key: KEY,
            visibility,
        });
    }
}

/// Returns the parsed front matter and its span, or `Ok(None)` if the document has none.
pub fn read_front_matter(document: &mut Document) -> Result<Option<(Node, Span)>, FrontMatterError> {
    let closed_in_mid_line = front_matter::find(document.text())
        .filter(|block| block.closing.is_none())
        .map(|block| block.inner.start..document.text().len())
        .filter(|rest| paths::find_dashes_in_front_matter(document.text(), rest.clone()).is_some());
    let found_span = match closed_in_mid_line {
        None => skill_metadata::find_front_matter(document)?,
        span => span,
    };
    let Some(mut front_matter_span) = found_span else {
        return Ok(None);
    };
    // Claude Code ends the front matter at the first `---`, even one in the middle of a line.
    if let Some(dashes_offset) = paths::find_dashes_in_front_matter(document.text(), front_matter_span.clone()) {
        let message = "Claude Code ends the front matter here: `---` closes it even in the middle of a line".to_owned();
        document
            .warn(Code::InvalidFrontMatter, dashes_offset..dashes_offset + 3, message)
            .help("replace it with other punctuation");
        (front_matter_span.end, document.body_start) = (dashes_offset, dashes_offset + 3);
    }
    let text = document.text();
    let root = yaml_repair::parse(text, front_matter_span.clone())
        .map_err(|error| FrontMatterError::of_yaml(text, front_matter_span.clone(), error))?;
    skill_metadata::check_description_cut_by_comment(document, &root);
    Ok(Some((root, front_matter_span)))
}

/// Reads a skill or command. Claude Code ignores invalid front matter, and never drops a skill because of it.
///
/// `DISABLE_MODEL_INVOCATION_KEY` is `disable-model-invocation`, which hides the skill from the model.
fn read_skill(_: &View, document: &mut Document) {
    if document.bytes > MAX_SKILL_BYTES {
        document
            .refuse(Code::Oversized, 0..0, "it has more than 1,000,000 bytes")
            .help("move the detail to files beside it");
        return;
    }
    let front_matter = read_front_matter(document).unwrap_or_else(|error| {
        let author_wants_it_hidden = document
            .text()
            .contains(&format!("\n{DISABLE_MODEL_INVOCATION_KEY}: true"));
        let outcome = match author_wants_it_hidden {
            true => "ignores all of the front matter, and lets the model invoke it",
            false => "ignores all of the front matter, description included",
        };
        error.warn(document, outcome);
        None
    });
    let scalar_value = |key| {
        front_matter
            .as_ref()
            .and_then(|(root, _)| skill_metadata::scalar(root, key))
    };
    let description_parts = [
        scalar_value("description").or_else(|| Some(skill_metadata::first_line(document))),
        scalar_value("when_to_use"),
    ];
    skill_metadata::metadata_mut(document).description =
        description_parts.into_iter().flatten().collect::<Vec<_>>().join(" - ");
    let Some((root, front_matter_span)) = &front_matter else {
        return;
    };
    // What Claude Code does if the key is misspelled, or `None` if that is not worth a warning.
    let outcome_if_misspelled = |key: &str| match key {
        DISABLE_MODEL_INVOCATION_KEY => Some("still offers it to the model"),
        "description" => Some("uses the first line as its description"),
        "paths" => Some("lists it for every file"),
        "allowed-tools" | "user-invocable" | "when_to_use" => Some("ignores this line"),
        _ => None,
    };
    skill_metadata::check_key_spelling(document, root, &SKILL_KEYS, outcome_if_misspelled);
    let is_blank = |field: &Field| ["", "~", "[]", "''", "\"\""].contains(&&document.text()[field.node.span.clone()]);
    match root.field("paths").filter(|field| !is_blank(field)) {
        Some(field) if document.kind == Kind::Command => {
            let message = "Claude Code lists this command for every file: `paths` works only in a skill".to_owned();
            document
                .warn(Code::UnknownKey, field.key_span.clone(), message)
                .help("make it a skill");
        }
        Some(field) => paths::read_field(document, field, front_matter_span.clone()),
        None => {}
    }
    if scalar_value(DISABLE_MODEL_INVOCATION_KEY)
        .is_some_and(|value| ["true", "yes", "on", "1"].contains(&&*value.to_lowercase()))
    {
        skill_metadata::hide_from_model(document);
    }
}

/// Reads a sub-agent, which Claude Code refuses unless its front matter has a name and a description.
fn read_agent(_: &View, document: &mut Document) {
    let root = match read_front_matter(document) {
        Ok(Some((root, _))) => root,
        Ok(None) => return skill_metadata::leave_out_agent_without_front_matter(document),
        Err(error) => return error.refuse(document),
    };
    let non_blank_text = |key| {
        root.get(key)
            .and_then(Node::as_text)
            .map(str::trim)
            .filter(|text| !text.is_empty())
    };
    let (Some(name), Some(description)) = (non_blank_text("name"), non_blank_text("description")) else {
        let key = if non_blank_text("name").is_none() {
            "name"
        } else {
            "description"
        };
        return FrontMatterError::missing_key(document.text(), &root, key).refuse(document);
    };
    if let Some(node) = root.get("name").filter(|_| name.contains(':')) {
        return FrontMatterError::new(node.span.clone(), "its name holds a `:`", "write a hyphen in its place")
            .refuse(document);
    }
    let outcome_if_misspelled = |key: &str| match key {
        "tools" => Some("gives this sub-agent every tool"),
        "disallowedTools" | "omitClaudeMd" | "skills" | "memory" => Some("ignores this line"),
        _ => None,
    };
    skill_metadata::check_key_spelling(document, &root, &AGENT_KEYS, outcome_if_misspelled);
    // Whether the tool list under `key` has one of `wanted_tools`, or `None` if the key is absent.
    let lists_any_tool = |key, wanted_tools: &[&str]| {
        let list_text = root.get(key).map(|node| &document.text()[node.span.clone()]);
        list_text.map(|tools| tool_names(tools).any(|tool| wanted_tools.contains(&tool)))
    };
    // A sub-agent that may not use the `Skill` tool is given no skills.
    let omits_skills = lists_any_tool("tools", &["Skill", "*"]) == Some(false)
        || lists_any_tool("disallowedTools", &["Skill"]) == Some(true);
    let notes_file = root
        .get("memory")
        .filter(|node| node.as_text() == Some("project"))
        .map(|node| {
            let notes_folder = path::join(document.scope.folder(), ".claude/agent-memory");
            (format!("{notes_folder}/{name}/MEMORY.md"), node.span.clone())
        });
    let preloaded_skills = root
        .get("skills")
        .map_or(Vec::new(), |node| skill_names(document.text(), node));
    let metadata = skill_metadata::metadata_mut(document);
    (metadata.name, metadata.description) = (name.into(), description.into());
    (metadata.preloaded_skills, metadata.notes_file) = (preloaded_skills, notes_file);
    (metadata.omits_documents, metadata.omits_skills) = (skill_metadata::is_true(&root, "omitClaudeMd"), omits_skills);
}

/// Returns the names in a sub-agent's `skills`, which is a list or a text with commas.
fn skill_names(source: &str, node: &Node) -> Vec<(String, Span)> {
    let texts = node
        .as_text()
        .map(|text| (text, node.span.clone()))
        .into_iter()
        .chain(node.texts());
    let mut names = Vec::new();
    for (text, mut rest) in texts {
        for name in text.split([',', ' ']).filter(|name| !name.is_empty()) {
            let start = source[rest.clone()].find(name).map(|offset| rest.start + offset);
            let span = start.map_or(rest.clone(), |start| start..start + name.len());
            rest.start = span.end;
            names.push((name.to_owned(), span));
        }
    }
    names
}

/// Splits a list of the model's tools into names. `mcp__github__*` is one name, and `Bash(git *)` yields only `Bash`.
fn tool_names(list_text: &str) -> impl Iterator<Item = &str> {
    let outside_parentheses = list_text.split(')').filter_map(|part| part.split('(').next());
    outside_parentheses.flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && !"*_".contains(c)))
}

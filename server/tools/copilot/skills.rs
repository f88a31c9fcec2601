//! How Copilot in VS Code finds and reads skills and custom agents.

use crate::db::View;
use crate::model::{Document, Format, Key, Kind, Schema, Values};
use crate::syntax::Span;
use crate::syntax::node::Node;
use crate::syntax::yaml::forgiving;
use crate::tools::readers::files::mark_over_whichrules_limit;
use crate::tools::readers::front_matter_error::FrontMatterError;
use crate::tools::readers::skill_metadata::{self, DISABLE_MODEL_INVOCATION_KEY};
use crate::tools::spec::skill_dirs::{
    EqualNames, Layout, ListingBudget, MetadataFormat, Overflow, SkillConfig, SkillDir, SkillDirLocation,
    SubAgentDocuments,
};
use crate::tools::spec::user_files::Base;

/// The VS Code settings that add folders of skills and of custom agents.
pub const SKILL_LOCATIONS_KEY: &str = "chat.agentSkillsLocations";
pub const AGENT_LOCATIONS_KEY: &str = "chat.agentFilesLocations";

/// Where Copilot looks for skills and custom agents, and how it lists them for its model.
///
/// Problems in a directory that another tool owns are not reported.
pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(SkillDirLocation::Root, ".github/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Root, ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Root, ".claude/skills", &SKILL_FORMAT).owned_by_another_tool(),
        SkillDir::new(
            SkillDirLocation::FoldersInSetting(SKILL_LOCATIONS_KEY),
            "",
            &SKILL_FORMAT,
        ),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::Home), ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::Home), ".claude/skills", &SKILL_FORMAT).owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::Root, ".github/agents", &AGENT_FORMAT),
        SkillDir::new(SkillDirLocation::Root, ".claude/agents", &AGENT_FORMAT).owned_by_another_tool(),
        SkillDir::new(
            SkillDirLocation::FoldersInSetting(AGENT_LOCATIONS_KEY),
            "",
            &AGENT_FORMAT,
        ),
        SkillDir::new(SkillDirLocation::Personal(Base::Home), ".claude/agents", &AGENT_FORMAT).owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "agents", &AGENT_FORMAT),
    ],
    entry_bytes: skill_metadata::xml_entry_bytes,
    longest_description: |_| 1024,
    budget: Some(ListingBudget {
        listing_budget: |_| 15_000,
        // Entries that do not fit are listed by name only, within 5,000 more bytes.
        overflow: Overflow::NamesOnly(5000),
        conditions_description: "with its skill tool on",
    }),
    // The setting that turns skills off.
    enabling_setting: Some("chat.useAgentSkills"),
    apply_user_state: None,
    built_in_agents: &[],
    // A custom agent receives only the documents that load at the start.
    documents_for_custom_agents: SubAgentDocuments::AtStartOnly,
    sync_dir: ".github/skills",
};

static SKILL_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::AGENT_SKILLS_SCHEMA),
    layout: Layout::SKILLS,
    equal_names: EqualNames::FirstWins,
    needs_trust: false,
    read: read_skill,
};
static AGENT_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_KEYS),
    layout: Layout {
        skipped_name_prefixes: &["README."],
        // An agent is any `.md` file directly in the directory, at depth 0.
        ..Layout::files(&[".md"], 0)
    },
    equal_names: EqualNames::AllStay,
    needs_trust: false,
    read: read_agent,
};

pub static AGENT_KEYS: Schema = Schema {
    title: "Copilot custom agent",
    format: Format::FrontMatter,
    keys: &[
        Key::one("name", Values::Text, "The agent's name. Defaults to the file's name."),
        skill_metadata::DESCRIPTION,
        Key::list("tools", Values::Text, "The only tools that it gets."),
        Key::one("model", Values::Text, "The model that runs it."),
        skill_metadata::DISABLE_MODEL_INVOCATION,
        Key::one(
            "include-custom-instructions",
            Values::Boolean,
            "With `true`, Copilot gives it the rule documents.",
        ),
    ],
};

/// Parses the front matter, and applies the keys that skills and agents share: `description`, and `DISABLE_MODEL_INVOCATION_KEY`
/// (`disable-model-invocation`). Returns `None` if the front matter exceeds one of whichrules's own limits.
fn read_common_keys(document: &mut Document, front_matter_span: Span) -> Option<Node> {
    let parse_result = forgiving::parse(document.text(), front_matter_span);
    let root = parse_result
        .map_err(|error| mark_over_whichrules_limit(document, error.span, &error.message))
        .ok()?
        .root;
    skill_metadata::metadata_mut(document).description =
        skill_metadata::scalar(&root, "description").unwrap_or_default();
    if skill_metadata::scalar(&root, DISABLE_MODEL_INVOCATION_KEY).as_deref() == Some("true") {
        skill_metadata::hide_from_model(document);
    }
    Some(root)
}

/// Reads a skill, which Copilot refuses unless its front matter has a description.
fn read_skill(_: &View, document: &mut Document) {
    let front_matter_span = match skill_metadata::require_front_matter(document) {
        Ok(front_matter_span) => front_matter_span,
        Err(error) => return error.refuse(document),
    };
    let Some(root) = read_common_keys(document, front_matter_span) else {
        return;
    };
    if document.loads() && skill_metadata::metadata_mut(document).description.is_empty() {
        FrontMatterError::missing_key(document.text(), &root, "description").refuse(document);
    }
    // Only a misspelled `DISABLE_MODEL_INVOCATION_KEY` is worth a warning. The text says what Copilot then does.
    skill_metadata::check_key_spelling(document, &root, &skill_metadata::AGENT_SKILLS_SCHEMA, |key| {
        (key == DISABLE_MODEL_INVOCATION_KEY).then_some("still offers it to the model")
    });
}

/// Reads a custom agent, whose front matter is optional.
fn read_agent(_: &View, document: &mut Document) {
    match skill_metadata::find_front_matter(document) {
        Ok(front_matter_span) => {
            if let Some(name) = front_matter_span.and_then(|front_matter_span| {
                skill_metadata::scalar(&read_common_keys(document, front_matter_span)?, "name")
            }) {
                skill_metadata::metadata_mut(document).name = name;
            }
        }
        Err(error) => error.warn(document, "ignores this front matter"),
    }
}

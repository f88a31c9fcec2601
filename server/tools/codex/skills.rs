//! How Codex finds and reads skills and sub-agents.

use super::role_keys;
use crate::db::View;
use crate::model::{Code, Document, Fix, Item, Kind, LeftOut};
use crate::syntax::node::{Field, Node, Value};
use crate::syntax::yaml_lines::unquoted;
use crate::syntax::{Span, lines, path, toml, yaml};
use crate::tools::readers::front_matter_error::FrontMatterError;
use crate::tools::readers::settings::{Settings, boolean_at, number_at};
use crate::tools::readers::skill_metadata;
use crate::tools::spec::skill_dirs::{
    EqualNames, Layout, ListingBudget, MetadataFormat, Overflow, SkillConfig, SkillDir, SkillDirLocation,
    SubAgentDocuments,
};
use crate::tools::spec::user_files::Base;

/// The file, relative to a skill's folder, that says whether the model may invoke the skill by itself.
const POLICY_FILE: &str = "agents/openai.yaml";

/// Where Codex looks for skills and sub-agents, and how it lists them for its model.
///
/// `Base::Managed` is the folder of files that an administrator installs, and `Base::ToolFolder` is `~/.codex`.
pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".codex/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::Managed), "skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::Home), ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".codex/agents", &AGENT_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "agents", &AGENT_FORMAT),
    ],
    entry_bytes,
    longest_description: |settings| {
        if settings.tool_specific_values::<CodexSettings>().omits_descriptions == Some(false) {
            1024
        } else {
            0
        }
    },
    budget: Some(ListingBudget {
        listing_budget,
        overflow: Overflow::CutsEvenly,
        conditions_description: "on a model with a window of 272,000 tokens",
    }),
    enabling_setting: None,
    apply_user_state: None,
    // The name of each built-in sub-agent, and which of its parent's documents it receives.
    built_in_agents: &[
        ("default", SubAgentDocuments::All),
        ("explorer", SubAgentDocuments::All),
        ("worker", SubAgentDocuments::All),
    ],
    documents_for_custom_agents: SubAgentDocuments::All,
    sync_dir: ".agents/skills",
};

static SKILL_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::AGENT_SKILLS_SCHEMA),
    layout: Layout {
        depth: 6,
        // A `SKILL.md` directly in the skill directory counts too.
        loads_skill_md_at_top_level: true,
        takes_linked_files: false,
        // Names that start with a dot are skipped.
        skipped_name_prefixes: &["."],
        ..Layout::SKILLS
    },
    equal_names: EqualNames::AllStay,
    needs_trust: false,
    read: read_skill,
};
static AGENT_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: None,
    // A sub-agent is any `.toml` file, up to 16 folders deep.
    layout: Layout::files(&[".toml"], 16),
    equal_names: EqualNames::FirstWins,
    // A project's sub-agents count only if the user trusts the project.
    needs_trust: true,
    read: read_agent,
};

/// Returns the size of the item's line in the catalog: `- name: description (file: path)`. A sub-agent's line has no
/// path.
fn entry_bytes(item: &Item, description: &str) -> usize {
    let file_note_bytes = if item.is_agent() {
        0
    } else {
        "(file: )".len() + item.document.path.len()
    };
    "- : \n".len() + item.name.len() + description.len() + usize::from(!description.is_empty()) + file_note_bytes
}

/// The settings of Codex's skill listing. `None` means that no file sets the value.
#[derive(Clone, Default, PartialEq)]
struct CodexSettings {
    omits_descriptions: Option<bool>,
    /// The most tokens that the skill listing may take.
    listing_tokens: Option<f64>,
}

/// Applies one settings file on top of the earlier ones.
pub fn read_settings(config: &Node, settings: &mut Settings) {
    settings.update(|codex: &mut CodexSettings| {
        codex.omits_descriptions = boolean_at(config, "features.omit_skill_descriptions").or(codex.omits_descriptions);
        codex.listing_tokens = number_at(config, "skills.max_context_tokens").or(codex.listing_tokens);
    });
}

/// Returns the catalog's size limit in bytes: the configured tokens, up to 10,000, or else 2% of the context window.
fn listing_budget(settings: &Settings) -> usize {
    const BYTES_PER_TOKEN: f64 = 4.0;
    (settings
        .tool_specific_values::<CodexSettings>()
        .listing_tokens
        .map_or(272_000.0 * 0.02, |tokens| tokens.min(10_000.0))
        * BYTES_PER_TOKEN) as usize
}

/// Reads a skill's front matter, and hides the skill from the model if its `POLICY_FILE` says so.
fn read_skill(view: &View, document: &mut Document) {
    let front_matter_span = match read_front_matter(document) {
        Ok(front_matter_span) => front_matter_span,
        Err(error) => return error.refuse(document),
    };
    let policy = view.text(&path::join(path::parent(&document.path), POLICY_FILE));
    let parsed_policy = policy
        .map(|policy| yaml::parse(&policy.text, lines::after_bom(&policy.text)..policy.text.len()).map_err(|_| policy));
    match parsed_policy {
        Some(Ok(root))
            if root
                .get_by_dotted_path("policy.allow_implicit_invocation")
                .is_some_and(|node| node.value == Value::Boolean(false)) =>
        {
            document.leave_out(LeftOut::OnlyWhenUserInvokes);
        }
        Some(Err(policy)) if policy.text.contains("allow_implicit_invocation: false") => {
            let message = format!("Codex still offers this skill to the model: its `{POLICY_FILE}` is not valid YAML");
            document
                .warn(Code::InvalidConfig, 0..0, message)
                .help("correct that file");
        }
        // Codex ignores `disable-model-invocation`, with which other tools hide a skill.
        _ => skill_metadata::warn_disable_model_invocation_ignored(
            document,
            front_matter_span,
            "write `policy: {allow_implicit_invocation: false}` in an `agents/openai.yaml` beside it",
        ),
    }
}

/// Records a skill's name and description, and returns the span of its front matter. An error means that Codex refuses
/// the skill.
fn read_front_matter(document: &mut Document) -> Result<Span, FrontMatterError> {
    const MAX_NAME_CHARACTERS: usize = 64;
    if document.text().starts_with(lines::BOM) {
        let mut error = FrontMatterError::new(0..0, "it starts with a byte-order mark", "save it as UTF-8 without one");
        error.code = Code::Encoding;
        let fix = Fix::replace("Remove the byte-order mark", 0..lines::after_bom(document.text()), "");
        // The fix is marked as not certain, so it is never applied without asking.
        return Err(error.with_fix(fix.safe_without_asking_if(false)));
    }
    let front_matter_span = skill_metadata::require_front_matter(document)?;
    let text = document.text();
    let needs_quotes = |value: &str| {
        let starts_with_yaml_syntax =
            value.starts_with(['[', '{', '@', '`']) && yaml::parse(value, 0..value.len()).is_err();
        !value.starts_with(['"', '\'', '|', '>'])
            && unquoted(value).is_none()
            && (value.contains(": ") || starts_with_yaml_syntax)
    };
    // After a YAML error, Codex tries again with the values that need quotes read as plain text.
    let root = skill_metadata::parse_strictly(text, front_matter_span.clone()).or_else(|error| {
        skill_metadata::parse_with_plain_values(text, front_matter_span.clone(), needs_quotes)
            .map_err(|_| error)
            .and_then(skill_metadata::reject_duplicate_keys)
    })?;
    let description = skill_metadata::scalar(&root, "description")
        .ok_or_else(|| FrontMatterError::missing_key(text, &root, "description"))?;
    let is_list_or_map = |node: &&Node| matches!(node.value, Value::List(_) | Value::Map(_));
    if root.get("name").filter(is_list_or_map).is_some() {
        return Err(FrontMatterError::missing_key(text, &root, "name"));
    }
    if let Some(field) = root
        .field("metadata")
        .filter(|field| !matches!(field.node.value, Value::Map(_) | Value::Null))
    {
        return Err(FrontMatterError::new(
            field.key_span.clone(),
            "`metadata` is not a map",
            "write keys below it, or remove it",
        ));
    }
    let collapse_whitespace = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let name = skill_metadata::scalar(&root, "name").map_or_else(
        || skill_metadata::metadata_mut(document).name.clone(),
        |name| collapse_whitespace(&name),
    );
    if name.chars().count() > MAX_NAME_CHARACTERS {
        let span = root.get("name").map_or(0..0, |node| node.span.clone());
        return Err(FrontMatterError::new(
            span,
            "its name has more than 64 characters",
            "shorten it",
        ));
    }
    skill_metadata::check_description_cut_by_comment(document, &root);
    let metadata = skill_metadata::metadata_mut(document);
    (metadata.name, metadata.description) = (name, collapse_whitespace(&description));
    Ok(front_matter_span)
}

/// Returns the name and description under which a sub-agent is declared in the `config.toml` beside its folder.
fn declared_name_and_description(view: &View, document: &Document) -> Option<(String, String)> {
    let path_in_agents_folder = &document.skill_metadata.as_ref()?.relative_path;
    let config_folder = document
        .path
        .strip_suffix(path_in_agents_folder.as_str())?
        .strip_suffix("/agents/")
        .unwrap_or_default();
    let config = toml::parse(
        &view
            .text(&path::join(config_folder, crate::tools::codex::CONFIG_FILE_NAME))?
            .text,
    )
    .ok()?;
    let names_this_file = |agent_entry: &&Field| {
        let config_file = agent_entry.node.get("config_file").and_then(Node::as_text);
        config_file.is_some_and(|file| file.ends_with(&format!("agents/{path_in_agents_folder}")))
    };
    let agent_entry = config.get("agents")?.fields().iter().find(names_this_file)?;
    Some((
        agent_entry.key.clone(),
        skill_metadata::scalar(&agent_entry.node, "description").unwrap_or_default(),
    ))
}

/// Reads a sub-agent's TOML file. Codex refuses the file if it lacks a required key or has an unknown one.
fn read_agent(view: &View, document: &mut Document) {
    let refuse = |document: &mut Document, span, cause: String, help: String| {
        let mut error = FrontMatterError::new(span, cause, help);
        error.code = Code::InvalidConfig;
        error.refuse(document);
    };
    let root = match toml::parse(document.text()) {
        Ok(root) => root,
        Err(error) => return refuse(document, error.span, error.message, "correct the marked text".into()),
    };
    let declaration_in_config = declared_name_and_description(view, document);
    let non_blank_text = |key| {
        root.get(key)
            .and_then(Node::as_text)
            .map(str::trim)
            .filter(|text| !text.is_empty())
    };
    if let Some(key) = ["name", "description", "developer_instructions"]
        .into_iter()
        .find(|key| non_blank_text(key).is_none() && declaration_in_config.is_none())
    {
        return refuse(
            document,
            0..0,
            format!("it has no `{key}`"),
            format!("add `{key}`, before any table"),
        );
    }
    if let Some((span, cause, help)) = role_keys::first_invalid(&root) {
        return refuse(document, span, cause, help);
    }
    let metadata = skill_metadata::metadata_mut(document);
    let (name, description) = declaration_in_config.unwrap_or_default();
    metadata.name = non_blank_text("name").map_or(name, String::from);
    metadata.description = non_blank_text("description").map_or(description, String::from);
}

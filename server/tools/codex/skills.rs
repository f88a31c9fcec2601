//! How Codex finds and reads skills and sub-agents.

use crate::db::View;
use crate::model::words::code;
use crate::model::{Code, Document, Fix, Item, Kind, LeftOut};
use crate::syntax::line_shapes::unquoted;
use crate::syntax::node::{Field, Node, Value};
use crate::syntax::{Span, lines, path, toml, yaml};
use crate::tools::readers::settings::{Settings, boolean_at, number_at};
use crate::tools::readers::skill_metadata::{self, FrontMatterError};
use crate::tools::spec::skill_dirs::{
    AgentGets, EqualNames, Layout, ListingBudget, MetadataFormat, Overflow, SkillConfig, SkillDir, SkillDirPlace,
};
use crate::tools::spec::user_files::Base;

/// The file, relative to a skill's folder, that says whether the model may invoke the skill by itself.
const POLICY_FILE: &str = "agents/openai.yaml";

pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(SkillDirPlace::Upwards, ".agents/skills", &SKILL).mistaken_for(&[".agents/skill"]),
        SkillDir::new(SkillDirPlace::Upwards, ".codex/skills", &SKILL).mistaken_for(&[".codex/skill"]),
        SkillDir::new(SkillDirPlace::Personal(Base::Managed), "skills", &SKILL),
        SkillDir::new(SkillDirPlace::Personal(Base::Home), ".agents/skills", &SKILL),
        SkillDir::new(SkillDirPlace::Personal(Base::ToolFolder), "skills", &SKILL),
        SkillDir::new(SkillDirPlace::Upwards, ".codex/agents", &AGENT),
        SkillDir::new(SkillDirPlace::Personal(Base::ToolFolder), "agents", &AGENT),
    ],
    entry_bytes,
    longest_description: |settings| {
        if settings.of_tool::<CodexSettings>().omits_descriptions == Some(false) {
            1024
        } else {
            0
        }
    },
    budget: Some(ListingBudget {
        listing_budget,
        overflow: Overflow::CutsEvenly,
        assumes: "on a model with a window of 272,000 tokens",
    }),
    switch: None,
    apply_user_state: None,
    built_in_agents: &[
        ("default", AgentGets::All),
        ("explorer", AgentGets::All),
        ("worker", AgentGets::All),
    ],
    custom_agents: AgentGets::All,
    sync_dir: ".agents/skills",
};

static SKILL: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::SKILL),
    layout: Layout {
        depth: 6,
        takes_top_file: true,
        takes_linked_files: false,
        skips: &["."],
        ..Layout::SKILLS
    },
    equal_names: EqualNames::AllStay,
    needs_trust: false,
    read: read_skill,
};
static AGENT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: None,
    layout: Layout::files(&[".toml"], 16),
    equal_names: EqualNames::FirstWins,
    needs_trust: true,
    read: read_agent,
};

fn entry_bytes(item: &Item, description: &str) -> usize {
    let file = if item.is_agent() {
        0
    } else {
        "(file: )".len() + item.document.path.len()
    };
    "- : \n".len() + item.name.len() + description.len() + usize::from(!description.is_empty()) + file
}

/// The settings of Codex's skill listing. `None` means that no file sets the value.
#[derive(Clone, Default, PartialEq)]
struct CodexSettings {
    omits_descriptions: Option<bool>,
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
        .of_tool::<CodexSettings>()
        .listing_tokens
        .map_or(272_000.0 * 0.02, |tokens| tokens.min(10_000.0))
        * BYTES_PER_TOKEN) as usize
}

fn read_skill(view: &View, document: &mut Document) {
    let header = match read_front_matter(document) {
        Ok(header) => header,
        Err(flaw) => return flaw.refuse(document),
    };
    let policy = view.text(&path::join(path::parent(&document.path), POLICY_FILE));
    let parsed = policy
        .map(|policy| yaml::parse(&policy.text, lines::after_bom(&policy.text)..policy.text.len()).map_err(|_| policy));
    match parsed {
        Some(Ok(root))
            if root
                .at("policy.allow_implicit_invocation")
                .is_some_and(|node| node.value == Value::Boolean(false)) =>
        {
            document.leave_out(LeftOut::Manual);
        }
        Some(Err(policy)) if policy.text.contains("allow_implicit_invocation: false") => {
            let message = format!("Codex still offers this skill to the model: its `{POLICY_FILE}` is not valid YAML");
            document
                .warn(Code::InvalidConfig, 0..0, message)
                .help("correct that file");
        }
        _ => skill_metadata::check_ignored_hiding(
            document,
            header,
            "write `policy: {allow_implicit_invocation: false}` in an `agents/openai.yaml` beside it",
        ),
    }
}

fn read_front_matter(document: &mut Document) -> Result<Span, FrontMatterError> {
    const LONGEST_NAME: usize = 64;
    if document.text().starts_with(lines::BOM) {
        let mut flaw = FrontMatterError::new(0..0, "it starts with a byte-order mark", "save it as UTF-8 without one");
        flaw.code = Code::Encoding;
        let fix = Fix::replace("Remove the mark", 0..lines::after_bom(document.text()), "");
        return Err(flaw.with_fix(fix.certain_if(false)));
    }
    let header = skill_metadata::require_front_matter(document)?;
    let text = document.text();
    let needs_quotes = |value: &str| {
        let starts_with_yaml_syntax =
            value.starts_with(['[', '{', '@', '`']) && yaml::parse(value, 0..value.len()).is_err();
        !value.starts_with(['"', '\'', '|', '>'])
            && unquoted(value).is_none()
            && (value.contains(": ") || starts_with_yaml_syntax)
    };
    let root = skill_metadata::parse_strictly(text, header.clone()).or_else(|flaw| {
        skill_metadata::parse_with_plain_values(text, header.clone(), needs_quotes)
            .map_err(|_| flaw)
            .and_then(skill_metadata::reject_duplicate_keys)
    })?;
    let description = skill_metadata::scalar(&root, "description")
        .ok_or_else(|| FrontMatterError::missing_key(text, &root, "description"))?;
    let is_nested = |node: &&Node| matches!(node.value, Value::List(_) | Value::Map(_));
    if root.get("name").filter(is_nested).is_some() {
        return Err(FrontMatterError::missing_key(text, &root, "name"));
    }
    if let Some(field) = root
        .field("metadata")
        .filter(|field| !matches!(field.node.value, Value::Map(_) | Value::Null))
    {
        return Err(FrontMatterError::new(
            field.key_span.clone(),
            "`metadata` is no map",
            "write keys below it, or remove it",
        ));
    }
    let on_one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let name = skill_metadata::scalar(&root, "name").map_or_else(
        || skill_metadata::metadata_mut(document).name.clone(),
        |name| on_one_line(&name),
    );
    if name.chars().count() > LONGEST_NAME {
        let span = root.get("name").map_or(0..0, |node| node.span.clone());
        return Err(FrontMatterError::new(
            span,
            "its name has more than 64 characters",
            "shorten it",
        ));
    }
    skill_metadata::check_comment(document, &root);
    let metadata = skill_metadata::metadata_mut(document);
    (metadata.name, metadata.description) = (name, on_one_line(&description));
    Ok(header)
}

/// Returns the name and description under which a sub-agent is declared in the `config.toml` beside its folder.
fn declaration(view: &View, document: &Document) -> Option<(String, String)> {
    let path_in_agents_folder = &document.metadata.as_ref()?.relative_path;
    let folder = document
        .path
        .strip_suffix(path_in_agents_folder.as_str())?
        .strip_suffix("/agents/")
        .unwrap_or_default();
    let config = toml::parse(&view.text(&path::join(folder, crate::tools::codex::CONFIG))?.text).ok()?;
    let names_this_file = |role: &&Field| {
        let written = role.node.get("config_file").and_then(Node::as_text);
        written.is_some_and(|file| file.ends_with(&format!("agents/{path_in_agents_folder}")))
    };
    let role = config.get("agents")?.fields().iter().find(names_this_file)?;
    Some((
        role.key.clone(),
        skill_metadata::scalar(&role.node, "description").unwrap_or_default(),
    ))
}

fn read_agent(view: &View, document: &mut Document) {
    /// Keys that belong to other tools. Codex's own keys are those of its settings, which are too many to list.
    const FOREIGN_KEYS: &[&str] = &[
        "allowed-tools",
        "allowed_tools",
        "color",
        "max_turns",
        "prompt",
        "reasoning_effort",
        "system_prompt",
        "temperature",
    ];
    let refuse = |document: &mut Document, span, cause: String, help: String| {
        let mut flaw = FrontMatterError::new(span, cause, help);
        flaw.code = Code::InvalidConfig;
        flaw.refuse(document);
    };
    let root = match toml::parse(document.text()) {
        Ok(root) => root,
        Err(error) => return refuse(document, error.span, error.message, "correct the marked place".into()),
    };
    let declared = declaration(view, document);
    let text = |key| {
        root.get(key)
            .and_then(Node::as_text)
            .map(str::trim)
            .filter(|text| !text.is_empty())
    };
    if let Some(key) = ["name", "description", "developer_instructions"]
        .into_iter()
        .find(|key| text(key).is_none() && declared.is_none())
    {
        return refuse(
            document,
            0..0,
            format!("it has no `{key}`"),
            format!("add `{key}`, before any table"),
        );
    }
    let is_foreign = |field: &&Field| {
        FOREIGN_KEYS.contains(&&*field.key) || field.key == "tools" && matches!(field.node.value, Value::List(_))
    };
    if let Some(field) = root.fields().iter().find(is_foreign) {
        return refuse(
            document,
            field.key_span.clone(),
            format!("it does not know {} in this form", code(&field.key)),
            "remove it".into(),
        );
    }
    let metadata = skill_metadata::metadata_mut(document);
    let (name, description) = declared.unwrap_or_default();
    metadata.name = text("name").map_or(name, String::from);
    metadata.description = text("description").map_or(description, String::from);
}

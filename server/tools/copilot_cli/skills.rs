//! How Copilot finds and reads skills, commands and custom agents.

use crate::model::{Code, Document, Kind, Severity};
use crate::syntax::Span;
use crate::syntax::lines::BOM;
use crate::syntax::node::{Node, Value};
use crate::tools::copilot::skills::{AGENT_KEYS, AGENT_LOCATIONS_KEY, SKILL_LOCATIONS_KEY};
use crate::tools::readers::front_matter_error::FrontMatterError;
use crate::tools::readers::settings::{Settings, SkillOverride, SkillVisibility};
use crate::tools::readers::skill_metadata::{self, DISABLE_MODEL_INVOCATION_KEY};
use crate::tools::spec::skill_dirs::{
    EqualNames, Layout, ListingBudget, MetadataFormat, Overflow, SkillConfig, SkillDir, SkillDirLocation,
    SubAgentDocuments,
};
use crate::tools::spec::user_files::{Base, UserDirs};

/// Where Copilot looks for skills, commands and custom agents, and how it lists them for its model.
///
/// Problems are not reported for the files in a directory that is marked `owned_by_another_tool`.
pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".github/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".claude/skills", &SKILL_FORMAT).owned_by_another_tool(),
        SkillDir::new(
            SkillDirLocation::FoldersInSetting(SKILL_LOCATIONS_KEY),
            "",
            &SKILL_FORMAT,
        ),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::Home), ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(
            SkillDirLocation::StartFolderAndAbove,
            ".claude/commands",
            &COMMAND_FORMAT,
        )
        .owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "agents", &AGENT_FORMAT),
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".github/agents", &AGENT_FORMAT),
        SkillDir::new(SkillDirLocation::StartFolderAndAbove, ".claude/agents", &AGENT_FORMAT).owned_by_another_tool(),
        SkillDir::new(
            SkillDirLocation::FoldersInSetting(AGENT_LOCATIONS_KEY),
            "",
            &AGENT_FORMAT,
        ),
    ],
    entry_bytes: |item, description| {
        const MARKUP: &str =
            "<skill>\n  <name></name>\n  <description></description>\n  <location>project</location>\n</skill>\n";
        MARKUP.len() + item.name.len() + description.len()
    },
    longest_description: |_| MAX_DESCRIPTION_LENGTH,
    budget: Some(ListingBudget {
        listing_budget: |_| 15_000,
        // Entries that do not fit are listed by name only, with no practical limit on their size.
        overflow: Overflow::NamesOnly(usize::MAX / 2),
        conditions_description: "by default",
    }),
    enabling_setting: None,
    apply_user_state: None,
    // The name of each built-in sub-agent, and which of its parent's documents it receives.
    built_in_agents: &[
        ("general-purpose", SubAgentDocuments::All),
        ("explore", SubAgentDocuments::OnTouchOnly),
    ],
    documents_for_custom_agents: SubAgentDocuments::All,
    sync_dir: ".github/skills",
};
const MAX_DESCRIPTION_LENGTH: usize = 1024;

static SKILL_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::AGENT_SKILLS_SCHEMA),
    layout: Layout {
        depth: 7,
        // A `SKILL.md` directly in the skill directory counts too.
        loads_skill_md_at_top_level: true,
        // The subfolders of a folder that has a `SKILL.md` are not searched.
        stops_at_skill: true,
        // Names that start with a dot are skipped.
        skipped_name_prefixes: &["."],
        ..Layout::SKILLS
    },
    equal_names: EqualNames::FirstWinsEvenIfHidden,
    needs_trust: false,
    read: |_, document| read_skill(document).unwrap_or_else(|error| error.refuse(document)),
};
static COMMAND_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Command,
    // A command is any `.md` file directly in the directory, at depth 0.
    layout: Layout::files(&[".md"], 0),
    read: |_, document| read_command(document).unwrap_or_else(|error| error.refuse(document)),
    ..SKILL_FORMAT
};
static AGENT_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_KEYS),
    layout: Layout {
        skipped_name_prefixes: &["README."],
        // An agent is any `.md` file, up to 16 folders deep.
        ..Layout::files(&[".md"], 16)
    },
    equal_names: EqualNames::FirstWins,
    read: |_, document| {
        read_agent(document).unwrap_or_else(|error| error.refuse(document));
        check_size_of_hosted_prompt(document);
    },
    ..SKILL_FORMAT
};

/// Hides the skills that the user's `settings.json` lists under `disabledSkills`.
pub fn read_disabled_skills(user_dirs: &UserDirs, settings: &mut Settings) {
    const KEY: &str = "disabledSkills";
    let user_settings = user_dirs.json(Base::ToolFolder, "settings.json").unwrap_or_default();
    let names = user_settings[KEY]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|name| name.as_str());
    settings.skill_overrides.extend(names.map(|name| SkillOverride {
        skill: name.into(),
        any_case: false,
        key: KEY,
        visibility: SkillVisibility::Hidden,
    }));
}

/// Returns the key's text value, if it has one. A value of any other type is an error that drops the file.
fn text_value<'a>(document: &Document, root: &'a Node, key: &str) -> Result<Option<&'a str>, FrontMatterError> {
    root.get(key)
        .map(|node| {
            node.as_text()
                .ok_or_else(|| FrontMatterError::missing_key(document.text(), root, key))
        })
        .transpose()
}

/// Hides the document from the model if `disable-model-invocation` is `true`. A value that is not a
/// boolean is an error.
fn read_hiding_key(document: &mut Document, root: &Node) -> Result<(), FrontMatterError> {
    match root.get(DISABLE_MODEL_INVOCATION_KEY) {
        Some(Node {
            value: Value::Boolean(true),
            ..
        }) => skill_metadata::hide_from_model(document),
        None
        | Some(Node {
            value: Value::Boolean(false),
            ..
        }) => {}
        Some(other) => {
            return Err(FrontMatterError::new(
                other.span.clone(),
                format!("`{DISABLE_MODEL_INVOCATION_KEY}` is {}", other.kind()),
                "write a bare `true`",
            ));
        }
    }
    Ok(())
}

fn read_skill(document: &mut Document) -> Result<(), FrontMatterError> {
    if document.bytes > 1 << 20 {
        let mut error = FrontMatterError::new(0..0, "it has more than 1 MiB", "move the detail to files beside it");
        error.code = Code::Oversized;
        return Err(error);
    }
    let front_matter_span = skill_metadata::require_front_matter(document)?;
    read_front_matter(document, front_matter_span)
}

/// Records the name and description of a skill or command. An error means that Copilot refuses the file.
fn read_front_matter(document: &mut Document, front_matter_span: Span) -> Result<(), FrontMatterError> {
    const MAX_NAME_LENGTH: usize = 64;
    let root = skill_metadata::parse_strictly(document.text(), front_matter_span)?;
    let value_span = |key| root.get(key).map_or(0..0, |node| node.span.clone());
    let name = text_value(document, &root, "name")?.map(|name| name.replace(' ', "-"));
    if name
        .as_ref()
        .is_some_and(|name| name.chars().count() > MAX_NAME_LENGTH || name.contains('/'))
    {
        return Err(FrontMatterError::new(
            value_span("name"),
            "its name has a `/`, or more than 64 characters",
            "use a short name without one",
        ));
    }
    let description = text_value(document, &root, "description")?;
    if description.is_some_and(|text| text.encode_utf16().count() > MAX_DESCRIPTION_LENGTH) {
        return Err(FrontMatterError::new(
            value_span("description"),
            "its description has more than 1,024 characters",
            "shorten it",
        ));
    }
    read_hiding_key(document, &root)?;
    skill_metadata::check_description_cut_by_comment(document, &root);
    skill_metadata::check_key_spelling(document, &root, &skill_metadata::AGENT_SKILLS_SCHEMA, |key| match key {
        DISABLE_MODEL_INVOCATION_KEY => Some("still offers it to the model"),
        "description" => Some("uses the first line as its description"),
        _ => None,
    });
    let description = description.map_or_else(|| skill_metadata::first_line(document), String::from);
    let metadata = skill_metadata::metadata_mut(document);
    metadata.description = description;
    if let Some(name) = name {
        metadata.name = name;
    }
    Ok(())
}

/// Reads a command. Without front matter, its first line is its description.
fn read_command(document: &mut Document) -> Result<(), FrontMatterError> {
    // After a byte-order mark, Copilot takes front matter that is not valid YAML for text.
    let found = skill_metadata::find_front_matter(document);
    let is_text = |span: &Span| {
        document.text().starts_with(BOM) && skill_metadata::parse_strictly(document.text(), span.clone()).is_err()
    };
    match found {
        Ok(Some(span)) if !is_text(&span) => read_front_matter(document, span),
        Err(error) if document.text().trim_start().starts_with("---") => Err(error),
        _ => {
            skill_metadata::metadata_mut(document).description = skill_metadata::first_line(document);
            Ok(())
        }
    }
}

/// Reads a custom agent, which needs a description. It gets no rule documents unless `include-custom-instructions` is
/// `true`.
fn read_agent(document: &mut Document) -> Result<(), FrontMatterError> {
    let front_matter_span = skill_metadata::require_front_matter(document)?;
    let root = skill_metadata::parse_strictly(document.text(), front_matter_span)?;
    let description = text_value(document, &root, "description")?
        .ok_or_else(|| FrontMatterError::missing_key(document.text(), &root, "description"))?;
    let name = text_value(document, &root, "name")?;
    read_hiding_key(document, &root)?;
    let metadata = skill_metadata::metadata_mut(document);
    (metadata.description, metadata.omits_documents) = (
        description.into(),
        !skill_metadata::is_true(&root, "include-custom-instructions"),
    );
    if let Some(name) = name {
        metadata.name = name.into();
    }
    Ok(())
}

/// Notes a custom agent whose prompt is longer than GitHub.com accepts.
fn check_size_of_hosted_prompt(document: &mut Document) {
    const MAX_HOSTED_PROMPT_CHARACTERS: usize = 30_000;
    if document.body_text().chars().count() > MAX_HOSTED_PROMPT_CHARACTERS {
        let message =
            "Copilot on GitHub.com does not load this custom agent: its prompt has more than 30,000 characters";
        document
            .report(Severity::Info, Code::Oversized, 0..0, message.to_owned())
            .help("move the detail to files that it can read");
    }
}

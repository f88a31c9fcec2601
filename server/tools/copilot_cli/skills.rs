//! How Copilot CLI finds and reads skills, commands and custom agents.

use crate::model::{Code, Document, Kind};
use crate::syntax::Span;
use crate::syntax::node::{Node, Value};
use crate::tools::copilot::skills::AGENT_KEYS;
use crate::tools::readers::settings::{Settings, SkillOverride, SkillVisibility};
use crate::tools::readers::skill_metadata::{self, FrontMatterError, HIDING_KEY};
use crate::tools::spec::skill_dirs::{
    AgentGets, EqualNames, Layout, ListingBudget, MetadataFormat, Overflow, SkillConfig, SkillDir, SkillDirPlace,
};
use crate::tools::spec::user_files::{Base, UserDirs};

pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(SkillDirPlace::Upwards, ".github/skills", &SKILL),
        SkillDir::new(SkillDirPlace::Upwards, ".agents/skills", &SKILL),
        SkillDir::new(SkillDirPlace::Upwards, ".claude/skills", &SKILL).borrowed(),
        SkillDir::new(SkillDirPlace::Personal(Base::ToolFolder), "skills", &SKILL),
        SkillDir::new(SkillDirPlace::Personal(Base::Home), ".agents/skills", &SKILL),
        SkillDir::new(SkillDirPlace::Upwards, ".claude/commands", &COMMAND).borrowed(),
        SkillDir::new(SkillDirPlace::Personal(Base::ToolFolder), "agents", &AGENT),
        SkillDir::new(SkillDirPlace::Upwards, ".github/agents", &AGENT),
        SkillDir::new(SkillDirPlace::Upwards, ".claude/agents", &AGENT).borrowed(),
    ],
    entry_bytes: |item, description| {
        const MARKUP: &str =
            "<skill>\n  <name></name>\n  <description></description>\n  <location>project</location>\n</skill>\n";
        MARKUP.len() + item.name.len() + description.len()
    },
    longest_description: |_| LONGEST_DESCRIPTION,
    budget: Some(ListingBudget {
        listing_budget: |_| 15_000,
        overflow: Overflow::NamesOnly(usize::MAX / 2),
        assumes: "by default",
    }),
    switch: None,
    apply_user_state: None,
    built_in_agents: &[("general-purpose", AgentGets::All), ("explore", AgentGets::OnTouchOnly)],
    custom_agents: AgentGets::All,
    sync_dir: ".github/skills",
};
const LONGEST_DESCRIPTION: usize = 1024;

static SKILL: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::SKILL),
    layout: Layout {
        depth: 7,
        takes_top_file: true,
        stops_at_skill: true,
        skips: &["."],
        ..Layout::SKILLS
    },
    equal_names: EqualNames::FirstWins,
    needs_trust: false,
    read: |_, document| read_skill(document).unwrap_or_else(|flaw| flaw.refuse(document)),
};
static COMMAND: MetadataFormat = MetadataFormat {
    kind: Kind::Command,
    layout: Layout::files(&[".md"], 0),
    read: |_, document| read_command(document).unwrap_or_else(|flaw| flaw.refuse(document)),
    ..SKILL
};
static AGENT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_KEYS),
    layout: Layout {
        skips: &["README."],
        ..Layout::files(&[".md"], 16)
    },
    read: |_, document| read_agent(document).unwrap_or_else(|flaw| flaw.refuse(document)),
    ..SKILL
};

/// Hides the skills that the user's `settings.json` lists under `disabledSkills`.
pub fn read_disabled(user_dirs: &UserDirs, settings: &mut Settings) {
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
fn text<'a>(document: &Document, root: &'a Node, key: &str) -> Result<Option<&'a str>, FrontMatterError> {
    root.get(key)
        .map(|node| {
            node.as_text()
                .ok_or_else(|| FrontMatterError::missing_key(document.text(), root, key))
        })
        .transpose()
}

/// Hides the document from the model if `HIDING_KEY` is `true`. A value that is not a boolean is an error.
fn read_hiding_key(document: &mut Document, root: &Node) -> Result<(), FrontMatterError> {
    match root.get(HIDING_KEY) {
        Some(Node {
            value: Value::Boolean(true),
            ..
        }) => skill_metadata::hide(document),
        None
        | Some(Node {
            value: Value::Boolean(false),
            ..
        }) => {}
        Some(other) => {
            return Err(FrontMatterError::new(
                other.span.clone(),
                format!("`{HIDING_KEY}` is {}", other.kind()),
                "write a bare `true`",
            ));
        }
    }
    Ok(())
}

fn read_skill(document: &mut Document) -> Result<(), FrontMatterError> {
    if document.bytes > 1 << 20 {
        let mut flaw = FrontMatterError::new(0..0, "it has more than 1 MiB", "move the detail to files beside it");
        flaw.code = Code::Oversized;
        return Err(flaw);
    }
    let header = skill_metadata::require_front_matter(document)?;
    read_front_matter(document, header)
}

fn read_front_matter(document: &mut Document, header: Span) -> Result<(), FrontMatterError> {
    const LONGEST_NAME: usize = 64;
    let root = skill_metadata::parse_strictly(document.text(), header)?;
    let span = |key| root.get(key).map_or(0..0, |node| node.span.clone());
    let name = text(document, &root, "name")?.map(|name| name.replace(' ', "-"));
    if name
        .as_ref()
        .is_some_and(|name| name.chars().count() > LONGEST_NAME || name.contains('/'))
    {
        return Err(FrontMatterError::new(
            span("name"),
            "its name has a `/`, or more than 64 characters",
            "use a short name without one",
        ));
    }
    let description = text(document, &root, "description")?;
    if description.is_some_and(|text| text.encode_utf16().count() > LONGEST_DESCRIPTION) {
        return Err(FrontMatterError::new(
            span("description"),
            "its description has more than 1,024 characters",
            "shorten it",
        ));
    }
    read_hiding_key(document, &root)?;
    skill_metadata::check_comment(document, &root);
    let description = description.map_or_else(|| skill_metadata::first_line(document), String::from);
    let metadata = skill_metadata::metadata_mut(document);
    metadata.description = description;
    if let Some(name) = name {
        metadata.name = name;
    }
    Ok(())
}

fn read_command(document: &mut Document) -> Result<(), FrontMatterError> {
    match skill_metadata::find_front_matter(document) {
        Ok(Some(header)) => read_front_matter(document, header),
        Err(flaw) if document.text().trim_start().starts_with("---") => Err(flaw),
        _ => {
            skill_metadata::metadata_mut(document).description = skill_metadata::first_line(document);
            Ok(())
        }
    }
}

fn read_agent(document: &mut Document) -> Result<(), FrontMatterError> {
    let header = skill_metadata::require_front_matter(document)?;
    let root = skill_metadata::parse_strictly(document.text(), header)?;
    let description = text(document, &root, "description")?
        .ok_or_else(|| FrontMatterError::missing_key(document.text(), &root, "description"))?;
    let name = text(document, &root, "name")?;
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

//! How Copilot in VS Code finds and reads skills and custom agents.

use crate::db::View;
use crate::model::{Document, Format, Key, Kind, Schema, Values};
use crate::syntax::Span;
use crate::syntax::node::Node;
use crate::syntax::yaml::forgiving;
use crate::tools::readers::files::over_limit;
use crate::tools::readers::skill_metadata::{self, FrontMatterError, HIDING_KEY};
use crate::tools::spec::skill_dirs::{
    AgentGets, EqualNames, Layout, ListingBudget, MetadataFormat, Overflow, SkillConfig, SkillDir, SkillDirPlace,
};
use crate::tools::spec::user_files::Base;

pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(SkillDirPlace::Root, ".github/skills", &SKILL)
            .mistaken_for(&[".github/skill", ".github/copilot/skills"]),
        SkillDir::new(SkillDirPlace::Root, ".agents/skills", &SKILL),
        SkillDir::new(SkillDirPlace::Root, ".claude/skills", &SKILL).borrowed(),
        SkillDir::new(SkillDirPlace::Personal(Base::ToolFolder), "skills", &SKILL),
        SkillDir::new(SkillDirPlace::Personal(Base::Home), ".agents/skills", &SKILL),
        SkillDir::new(SkillDirPlace::Personal(Base::Home), ".claude/skills", &SKILL).borrowed(),
        SkillDir::new(SkillDirPlace::Root, ".github/agents", &AGENT),
        SkillDir::new(SkillDirPlace::Root, ".claude/agents", &AGENT).borrowed(),
        SkillDir::new(SkillDirPlace::Personal(Base::Home), ".claude/agents", &AGENT).borrowed(),
        SkillDir::new(SkillDirPlace::Personal(Base::ToolFolder), "agents", &AGENT),
    ],
    entry_bytes: skill_metadata::xml_entry_bytes,
    longest_description: |_| 1024,
    budget: Some(ListingBudget {
        listing_budget: |_| 15_000,
        overflow: Overflow::NamesOnly(5000),
        assumes: "with its skill tool on",
    }),
    switch: Some("chat.useAgentSkills"),
    apply_user_state: None,
    built_in_agents: &[],
    custom_agents: AgentGets::AtStartOnly,
    sync_dir: ".github/skills",
};

static SKILL: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::SKILL),
    layout: Layout::SKILLS,
    equal_names: EqualNames::FirstWins,
    needs_trust: false,
    read: read_skill,
};
static AGENT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_KEYS),
    layout: Layout {
        skips: &["README."],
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
        Key::one("name", Values::Text, "Without it, the file's name counts."),
        skill_metadata::DESCRIPTION,
        Key::list("tools", Values::Text, "The only tools that it gets."),
        Key::one("model", Values::Text, "The model that runs it."),
        skill_metadata::HIDING,
        Key::one(
            "include-custom-instructions",
            Values::Boolean,
            "With `true`, Copilot CLI gives it the rule documents.",
        ),
    ],
};

/// Parses the front matter, and applies the keys that skills and agents share: the description and `HIDING_KEY`.
fn read_common_keys(document: &mut Document, header: Span) -> Option<Node> {
    let reading = forgiving::parse(document.text(), header);
    let root = reading
        .map_err(|error| over_limit(document, error.span, &error.message))
        .ok()?
        .root;
    skill_metadata::metadata_mut(document).description =
        skill_metadata::scalar(&root, "description").unwrap_or_default();
    if skill_metadata::scalar(&root, HIDING_KEY).as_deref() == Some("true") {
        skill_metadata::hide(document);
    }
    Some(root)
}

fn read_skill(_: &View, document: &mut Document) {
    let header = match skill_metadata::require_front_matter(document) {
        Ok(header) => header,
        Err(flaw) => return flaw.refuse(document),
    };
    let Some(root) = read_common_keys(document, header) else {
        return;
    };
    if document.loads() && skill_metadata::metadata_mut(document).description.is_empty() {
        FrontMatterError::missing_key(document.text(), &root, "description").refuse(document);
    }
    skill_metadata::check_spelling(document, &root, &skill_metadata::SKILL, |key| {
        (key == HIDING_KEY).then_some("tells the model of it all the same")
    });
}

fn read_agent(_: &View, document: &mut Document) {
    match skill_metadata::find_front_matter(document) {
        Ok(header) => {
            if let Some(name) =
                header.and_then(|header| skill_metadata::scalar(&read_common_keys(document, header)?, "name"))
            {
                skill_metadata::metadata_mut(document).name = name;
            }
        }
        Err(flaw) => flaw.warn(document, "ignores this header"),
    }
}

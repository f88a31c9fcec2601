//! How Cursor finds and reads skills and sub-agents, assuming that it is set to read other tools' folders too.

use crate::db::View;
use crate::model::{Code, Document, Fix, Format, Key, Kind, Schema, Values};
use crate::tools::readers::front_matter_mistakes;
use crate::tools::readers::skill_metadata::{self, FrontMatterError, HIDING_KEY};
use crate::tools::spec::skill_dirs::{
    AgentGets, EqualNames, Layout, MetadataFormat, SkillConfig, SkillDir, SkillDirPlace,
};
use crate::tools::spec::user_files::Base;

pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(SkillDirPlace::Personal(Base::ToolFolder), "skills", &SKILL),
        SkillDir::new(SkillDirPlace::Personal(Base::Home), ".claude/skills", &SKILL).borrowed(),
        SkillDir::new(SkillDirPlace::Personal(Base::Home), ".codex/skills", &SKILL).borrowed(),
        SkillDir::new(SkillDirPlace::Personal(Base::Home), ".agents/skills", &SKILL),
        SkillDir::new(SkillDirPlace::OnTheWay, ".cursor/skills", &SKILL).mistaken_for(&[".cursor/skill"]),
        SkillDir::new(SkillDirPlace::OnTheWay, ".claude/skills", &SKILL).borrowed(),
        SkillDir::new(SkillDirPlace::OnTheWay, ".codex/skills", &SKILL).borrowed(),
        SkillDir::new(SkillDirPlace::OnTheWay, ".grok/skills", &SKILL).borrowed(),
        SkillDir::new(SkillDirPlace::OnTheWay, ".agents/skills", &SKILL),
        SkillDir::new(SkillDirPlace::Root, ".cursor/agents", &AGENT),
        SkillDir::new(SkillDirPlace::Root, ".claude/agents", &AGENT).borrowed(),
        SkillDir::new(SkillDirPlace::Root, ".grok/agents", &AGENT).borrowed(),
        SkillDir::new(SkillDirPlace::Personal(Base::ToolFolder), "agents", &AGENT),
    ],
    entry_bytes: skill_metadata::xml_entry_bytes,
    longest_description: |_| 1536,
    budget: None,
    switch: None,
    apply_user_state: None,
    built_in_agents: &[],
    custom_agents: AgentGets::Unknown,
    sync_dir: ".cursor/skills",
};

static SKILL: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::SKILL),
    layout: Layout {
        depth: 10,
        takes_top_file: true,
        skips: &[".", "node_modules/", "dist/", "build/"],
        ..Layout::SKILLS
    },
    equal_names: EqualNames::ByPlace,
    needs_trust: false,
    read: |_, document| read_skill(document).unwrap_or_else(|flaw| flaw.refuse(document)),
};
static AGENT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_KEYS),
    layout: Layout::files(&[".md", ".mdc", ".markdown"], 10),
    equal_names: EqualNames::FirstWins,
    needs_trust: false,
    read: read_agent,
};

static AGENT_KEYS: Schema = Schema {
    title: "Cursor sub-agent",
    format: Format::Lines,
    keys: &[
        Key::one("name", Values::Text, "Without it, the file's name counts.").required(),
        Key::one("description", Values::Text, "On one line, without quotes.").required(),
        Key::one("model", Values::Usually("inherit"), "The model that runs it."),
        Key::one("readonly", Values::Boolean, "With `true`, it cannot write."),
    ],
};

fn read_skill(document: &mut Document) -> Result<(), FrontMatterError> {
    let header = skill_metadata::require_front_matter(document)?;
    let root = skill_metadata::parse_strictly(document.text(), header)?;
    if skill_metadata::is_true(&root, HIDING_KEY) {
        skill_metadata::hide(document);
        return Ok(());
    }
    let description = skill_metadata::scalar(&root, "description")
        .ok_or_else(|| FrontMatterError::missing_key(document.text(), &root, "description"))?;
    skill_metadata::metadata_mut(document).description = description;
    skill_metadata::check_comment(document, &root);
    skill_metadata::check_spelling(document, &root, &skill_metadata::SKILL, |key| {
        (key == HIDING_KEY).then_some("tells the model of it all the same")
    });
    if let Some(node) = root
        .get(HIDING_KEY)
        .filter(|node| matches!(node.as_text(), Some("true" | "yes")))
    {
        let message = "Cursor still offers this skill to the model: only a bare `true` hides it".to_owned();
        document
            .warn(Code::MisreadValue, node.span.clone(), message)
            .help("write `true`")
            .fix(Fix::replace("Write `true`", node.span.clone(), "true"));
    }
    Ok(())
}

/// Reads a sub-agent's front matter line by line, as Cursor does, so quotes stay part of the values.
fn read_agent(_: &View, document: &mut Document) {
    let inner = match skill_metadata::find_front_matter(document) {
        Ok(Some(inner)) => inner,
        Ok(None) => return skill_metadata::leave_out_agent_without_front_matter(document),
        Err(flaw) => return flaw.refuse(document),
    };
    if document.body_text().trim().is_empty() {
        return FrontMatterError::new(0..0, "it has no text below its header", "write its instructions there")
            .refuse(document);
    }
    let text = document.text();
    let value = |wanted| {
        front_matter_mistakes::top_keys(text, inner.clone())
            .filter(|(key, _)| *key == wanted)
            .last()
            .map(|(_, line)| line.value)
    };
    let (name, description) = (
        value("name").map(|span| text[span].to_owned()),
        value("description").unwrap_or_default(),
    );
    let written = text[description.clone()].to_owned();
    if written.starts_with(['>', '|']) && written.len() <= 2 {
        let message = format!("Cursor takes `{written}` for the whole description: it reads the header line by line");
        document
            .warn(Code::MisreadValue, description, message)
            .help("write the description on this line");
    }
    let metadata = skill_metadata::metadata_mut(document);
    metadata.description = written;
    if let Some(name) = name.filter(|name| !name.is_empty()) {
        metadata.name = name;
    }
}

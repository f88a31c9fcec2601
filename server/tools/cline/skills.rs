//! How the Cline CLI finds and reads skills and sub-agents.

use super::read_front_matter;
use crate::model::{Document, Kind};
use crate::syntax::node::Value;
use crate::tools::readers::front_matter_error::FrontMatterError;
use crate::tools::readers::skill_metadata;
use crate::tools::spec::skill_dirs::{
    EqualNames, Layout, MetadataFormat, SkillConfig, SkillDir, SkillDirLocation, SubAgentDocuments,
};
use crate::tools::spec::user_files::Base;

/// Where Cline looks for skills and sub-agents. It lists only the names of skills for its model.
pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(SkillDirLocation::Personal(Base::Home), ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Root, ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Root, ".claude/skills", &SKILL_FORMAT).owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::Root, ".cline/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Root, ".clinerules/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Root, ".cline/agents", &AGENT_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "agents", &AGENT_FORMAT),
    ],
    entry_bytes: |item, description| item.name.len() + ", ".len() + description.len(),
    longest_description: |_| 0,
    budget: None,
    enabling_setting: None,
    apply_user_state: None,
    built_in_agents: &[],
    documents_for_custom_agents: SubAgentDocuments::Unknown,
    sync_dir: ".agents/skills",
};

static SKILL_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::AGENT_SKILLS_SCHEMA),
    layout: Layout {
        loads_skill_md_at_top_level: true,
        ..Layout::SKILLS
    },
    equal_names: EqualNames::FirstWins,
    needs_trust: false,
    read: |_, document| read_entry(document).unwrap_or_else(|error| error.refuse(document)),
};
static AGENT_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: None,
    // The file has front matter and a text, despite its extension.
    layout: Layout::files(&[".yaml", ".yml"], 0),
    ..SKILL_FORMAT
};

/// Reads a skill or a sub-agent. Only a sub-agent needs a name and a description.
fn read_entry(document: &mut Document) -> Result<(), FrontMatterError> {
    if document.kind == Kind::Agent {
        skill_metadata::require_front_matter(document)?;
    }
    let root = read_front_matter(document)?;
    if document.body_text().trim().is_empty() {
        return Err(FrontMatterError::new(
            0..0,
            "it has no text below its front matter",
            "write its instructions there",
        ));
    }
    let Some(root) = root else { return Ok(()) };
    for key in ["name", "description"] {
        match root.get(key).map(|node| &node.value) {
            Some(Value::Text(_)) => {}
            None | Some(Value::Null) if document.kind == Kind::Skill => {}
            _ => return Err(FrontMatterError::missing_key(document.text(), &root, key)),
        }
    }
    let name = document.name.take();
    let metadata = skill_metadata::metadata_mut(document);
    metadata.description = skill_metadata::scalar(&root, "description").unwrap_or_default();
    if let Some(name) = name {
        metadata.name = name;
    }
    Ok(())
}

//! How Cursor finds and reads skills and sub-agents, assuming that it is set to read other tools' folders too.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::SPEC;
use crate::db::View;
use crate::model::{Code, Document, Fix, Format, Key, Kind, Schema, Unscoped, Values};
use crate::tools::engine::skill_files;
use crate::tools::readers::front_matter_error::FrontMatterError;
use crate::tools::readers::front_matter_mistakes;
use crate::tools::readers::skill_metadata::{self, DISABLE_MODEL_INVOCATION_KEY};
use crate::tools::spec::skill_dirs::{
    EqualNames, Layout, MetadataFormat, SkillConfig, SkillDir, SkillDirLocation, SubAgentDocuments,
};
use crate::tools::spec::user_files::Base;

/// Where Cursor looks for skills and sub-agents, and how it lists them for its model.
///
/// A directory that is marked `owned_by_another_tool` holds files that were written for another tool.
pub static SKILLS: SkillConfig = SkillConfig {
    directories: &[
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Personal(Base::Home), ".claude/skills", &SKILL_FORMAT).owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::Personal(Base::Home), ".codex/skills", &SKILL_FORMAT).owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::Personal(Base::Home), ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::RootToQueriedPath, ".cursor/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::RootToQueriedPath, ".claude/skills", &SKILL_FORMAT).owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::RootToQueriedPath, ".codex/skills", &SKILL_FORMAT).owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::RootToQueriedPath, ".grok/skills", &SKILL_FORMAT).owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::RootToQueriedPath, ".agents/skills", &SKILL_FORMAT),
        SkillDir::new(SkillDirLocation::Root, ".cursor/agents", &AGENT_FORMAT),
        SkillDir::new(SkillDirLocation::Root, ".claude/agents", &AGENT_FORMAT).owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::Root, ".grok/agents", &AGENT_FORMAT).owned_by_another_tool(),
        SkillDir::new(SkillDirLocation::Personal(Base::ToolFolder), "agents", &AGENT_FORMAT),
    ],
    entry_bytes: skill_metadata::xml_entry_bytes,
    longest_description: |_| 1536,
    budget: None,
    enabling_setting: None,
    apply_user_state: None,
    built_in_agents: &[],
    // It is not known which of its parent's documents a sub-agent receives.
    documents_for_custom_agents: SubAgentDocuments::Unknown,
    sync_dir: ".cursor/skills",
};

static SKILL_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::AGENT_SKILLS_SCHEMA),
    layout: Layout {
        depth: 10,
        // A `SKILL.md` directly in the skill directory counts too.
        loads_skill_md_at_top_level: true,
        skipped_name_prefixes: &[".", "node_modules/", "dist/", "build/"],
        ..Layout::SKILLS
    },
    // Two skills collide only if they have the same relative path in the skill directories of one folder.
    equal_names: EqualNames::CompareRelativePaths,
    needs_trust: false,
    read: |_, document| read_skill(document).unwrap_or_else(|error| error.refuse(document)),
};
static AGENT_FORMAT: MetadataFormat = MetadataFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_KEYS),
    // A sub-agent is any file with one of these suffixes, up to 10 folders deep.
    layout: Layout::files(&[".md", ".mdc", ".markdown"], 10),
    equal_names: EqualNames::FirstWins,
    needs_trust: false,
    read: read_agent,
};

static AGENT_KEYS: Schema = Schema {
    title: "Cursor sub-agent",
    format: Format::Lines,
    keys: &[
        Key::one(
            "name",
            Values::Text,
            "The sub-agent's name. Defaults to the file's name.",
        )
        .required(),
        Key::one("description", Values::Text, "On one line, without quotes.").required(),
        Key::one(
            "model",
            Values::TextWithUsualValue("inherit"),
            "The model that runs it.",
        ),
        Key::one("readonly", Values::Boolean, "With `true`, it cannot write."),
    ],
};

/// Returns the skills of `folder` that have `alwaysApply: true`, as the rules that Cursor takes them for.
pub fn always_applied(view: &View, folder: &str) -> Vec<Rc<Document>> {
    let skill_dirs = SKILLS
        .directories
        .iter()
        .filter(|skill_dir| skill_dir.location == SkillDirLocation::RootToQueriedPath);
    let mut skills: Vec<_> = skill_dirs
        .flat_map(|skill_dir| skill_files::documents(view, &SPEC, skill_dir, folder))
        .collect();
    let mut seen = FxHashSet::default();
    skills.retain(|skill| {
        skill
            .skill_metadata
            .as_ref()
            .is_some_and(|metadata| metadata.is_always_applied && seen.insert(metadata.relative_path.clone()))
    });
    let as_rule = |skill: Rc<Document>| {
        let mut rule = Document {
            kind: Kind::Rule,
            skill_metadata: None,
            diagnostics: Vec::new(),
            schema: None,
            ..Document::clone(&skill)
        };
        rule.scope.set_unscoped(Unscoped::AlwaysByKey("alwaysApply"));
        Rc::new(rule)
    };
    skills.into_iter().map(as_rule).collect()
}

/// Reads a skill, which needs a description unless `disable-model-invocation` hides it from the model.
/// An error means that Cursor refuses the skill.
fn read_skill(document: &mut Document) -> Result<(), FrontMatterError> {
    let front_matter_span = skill_metadata::require_front_matter(document)?;
    let root = skill_metadata::parse_strictly(document.text(), front_matter_span)?;
    if skill_metadata::is_true(&root, DISABLE_MODEL_INVOCATION_KEY) {
        skill_metadata::hide_from_model(document);
        return Ok(());
    }
    let description = skill_metadata::scalar(&root, "description")
        .ok_or_else(|| FrontMatterError::missing_key(document.text(), &root, "description"))?;
    let metadata = skill_metadata::metadata_mut(document);
    (metadata.description, metadata.is_always_applied) = (description, skill_metadata::is_true(&root, "alwaysApply"));
    skill_metadata::check_description_cut_by_comment(document, &root);
    // Only a misspelled `DISABLE_MODEL_INVOCATION_KEY` is worth a warning. The text says what Cursor then does.
    skill_metadata::check_key_spelling(document, &root, &skill_metadata::AGENT_SKILLS_SCHEMA, |key| {
        (key == DISABLE_MODEL_INVOCATION_KEY).then_some("still offers it to the model")
    });
    if let Some(node) = root
        .get(DISABLE_MODEL_INVOCATION_KEY)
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
    let front_matter_span = match skill_metadata::find_front_matter(document) {
        Ok(Some(front_matter_span)) => front_matter_span,
        Ok(None) => return skill_metadata::leave_out_agent_without_front_matter(document),
        Err(error) => return error.refuse(document),
    };
    if document.body_text().trim().is_empty() {
        return FrontMatterError::new(
            0..0,
            "it has no text below its front matter",
            "write its instructions there",
        )
        .refuse(document);
    }
    let text = document.text();
    let last_value_span = |wanted_key| {
        front_matter_mistakes::top_keys(text, front_matter_span.clone())
            .filter(|(key, _)| *key == wanted_key)
            .last()
            .map(|(_, line)| line.value)
    };
    let (name, description_span) = (
        last_value_span("name").map(|span| text[span].to_owned()),
        last_value_span("description").unwrap_or_default(),
    );
    let description_text = text[description_span.clone()].to_owned();
    // In YAML, a `>` or `|` alone would start a value that continues on the next lines.
    if description_text.starts_with(['>', '|']) && description_text.len() <= 2 {
        let message = format!(
            "Cursor takes `{description_text}` as the whole description: it reads the front matter line by line"
        );
        document
            .warn(Code::MisreadValue, description_span, message)
            .help("write the description on this line");
    }
    let metadata = skill_metadata::metadata_mut(document);
    metadata.description = description_text;
    if let Some(name) = name.filter(|name| !name.is_empty()) {
        metadata.name = name;
    }
}

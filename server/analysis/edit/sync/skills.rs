//! Copies the skills that the target tool lacks from the source tool into one of the target's skill folders.

use std::collections::BTreeMap;

use super::sources::ToolInView;
use crate::analysis::compare::drift::skills::{SkillsByNameOrFolder, is_offered, normalized_name};
use crate::analysis::config;
use crate::analysis::edit::target::{Contribution, NewFile, PartKind};
use crate::analysis::edit::{copy, text};
use crate::analysis::index::{generated, privacy};
use crate::analysis::resolve::catalog;
use crate::db::View;
use crate::model::Item;
use crate::syntax::markdown::stamp;
use crate::syntax::{front_matter, path, yaml};

/// Returns the copies of the skills that the target lacks, by path.
///
/// A skill is not copied if the target has one of the same name, even if the target does not list that one.
pub fn copies(source_tool: ToolInView, target_tool: ToolInView) -> BTreeMap<String, NewFile> {
    let Some(folder) = target_tool.loader.skill_folders().first().copied() else {
        return BTreeMap::new();
    };
    let (source_catalog, target_catalog) = (
        catalog::at_root(source_tool.view, source_tool.loader),
        catalog::at_root(target_tool.view, target_tool.loader),
    );
    let may_be_copied = |skill: &&Item| {
        let document = &skill.document;
        privacy::why_private(source_tool.view, document).is_none()
            && !generated::came_from(source_tool.view, &document.real, target_tool.loader.tool())
            && !generated::is_stale_copy(source_tool.view, &document.real)
            && !config::get(source_tool.view).excludes(&document.path)
    };
    let target_skills = SkillsByNameOrFolder::new(&target_catalog);
    let missing_skills = source_catalog
        .items
        .iter()
        .filter(|skill| is_offered(skill) && target_skills.of(skill).is_none());
    let copy = |skill: &Item| {
        let file = format!("{folder}/{}/SKILL.md", normalized_name(&skill.name));
        let copy = copy_of(source_tool.view, skill, &file);
        (file, copy)
    };
    // The order is reversed so that, of two skills with one name, the map keeps the first.
    missing_skills
        .filter(may_be_copied)
        .filter(|skill| !asks_to_be_hidden(skill))
        .rev()
        .map(copy)
        .collect()
}

/// Whether a skill's front matter asks to hide the skill from the model.
///
/// The source tool may ignore that request and list the skill. A copy would lack the key, so none is made.
fn asks_to_be_hidden(skill: &Item) -> bool {
    let text = skill.document.text();
    text[..front_matter::intended_end(text)]
        .lines()
        .any(|line| line.starts_with("disable-model-invocation:") && line.contains("true"))
}

/// Builds the copy of a skill, with only the keys that every tool knows. The skill's other files are not copied.
fn copy_of(view: &View, skill: &Item, file: &str) -> NewFile {
    let (source, folder) = (&skill.document.real, path::parent(&skill.document.real));
    let source_text = skill.document.text();
    let body_start = stamp::find(source_text).map_or(skill.document.body_start, |stamped| stamped.line.end);
    let body = copy::relinked(view, &text::trimmed(&source_text[body_start..]), source, file);
    let has_other_files = view.list(folder).iter().count() > 1;
    let note_on_other_files = has_other_files
        .then(|| format!("The files that this skill names are in `{folder}/`, from the project's root.\n\n"));
    NewFile {
        front_matter: format!(
            "---\nname: {}\ndescription: {}\n---\n\n",
            yaml::quote(&normalized_name(&skill.name)),
            yaml::quote(skill.description()).replace("---", "-\\u002d-")
        ),
        parts: vec![Contribution {
            sources: vec![source.clone()],
            text: note_on_other_files.unwrap_or_default() + &body,
            kind: PartKind::Copy,
        }],
    }
}

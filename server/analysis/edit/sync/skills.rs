//! Copies the skills that a target tool lacks into one of that tool's skill folders.

use std::collections::BTreeMap;

use super::sources::ToolInView;
use crate::analysis::compare::drift::skills::{Counterparts, is_offered, plain_name};
use crate::analysis::config;
use crate::analysis::edit::target::{NewFile, Part, PartKind};
use crate::analysis::edit::{copy, text};
use crate::analysis::index::{generated, privacy};
use crate::analysis::resolve::catalog;
use crate::db::View;
use crate::model::Item;
use crate::syntax::markdown::stamp;
use crate::syntax::{front_matter, path, yaml};

/// Returns the copies of the skills that the target lacks, by path.
///
/// A skill is not copied if the target has one of the same name, even one that it leaves out.
pub fn copies(from: ToolInView, to: ToolInView) -> BTreeMap<String, NewFile> {
    let Some(folder) = to.loader.skill_folders().first().copied() else {
        return BTreeMap::new();
    };
    let (source_catalog, target_catalog) = (
        catalog::at_root(from.view, from.loader),
        catalog::at_root(to.view, to.loader),
    );
    let may_be_copied = |item: &&Item| {
        let document = &item.document;
        privacy::why_private(from.view, document).is_none()
            && !generated::came_from(from.view, &document.real, to.loader.tool())
            && !generated::is_stale_copy(from.view, &document.real)
            && !config::get(from.view).excludes(&document.path)
    };
    let counterparts = Counterparts::new(&target_catalog);
    let missing = source_catalog
        .items
        .iter()
        .filter(|item| is_offered(item) && counterparts.of(item).is_none());
    let copy = |item: &Item| {
        let file = format!("{folder}/{}/SKILL.md", plain_name(&item.name));
        let copy = copy_of(from.view, item, &file);
        (file, copy)
    };
    // The order is reversed so that, of two skills with one name, the map keeps the first.
    missing
        .filter(may_be_copied)
        .filter(|item| !asks_to_be_hidden(item))
        .rev()
        .map(copy)
        .collect()
}

/// Whether a skill's front matter asks to hide it.
///
/// The skill's own tool may ignore that request, and a copy without the key would lose the request altogether.
fn asks_to_be_hidden(item: &Item) -> bool {
    let text = item.document.text();
    text[..front_matter::intended_end(text)]
        .lines()
        .any(|line| line.starts_with("disable-model-invocation:") && line.contains("true"))
}

/// Builds the copy of a skill, with only the keys that every tool knows. The skill's other files are not copied.
fn copy_of(view: &View, item: &Item, file: &str) -> NewFile {
    let (source, folder) = (&item.document.real, path::parent(&item.document.real));
    let source_text = item.document.text();
    let start = stamp::find(source_text).map_or(item.document.body, |found| found.line.end);
    let body = copy::relinked(view, &text::trimmed(&source_text[start..]), source, file);
    let has_other_files = view.list(folder).iter().count() > 1;
    let note_on_other_files = has_other_files
        .then(|| format!("The files that this skill names are in `{folder}/`, from the project's root.\n\n"));
    NewFile {
        header: format!(
            "---\nname: {}\ndescription: {}\n---\n\n",
            yaml::quote(&plain_name(&item.name)),
            yaml::quote(item.description()).replace("---", "-\\u002d-")
        ),
        parts: vec![Part {
            sources: vec![source.clone()],
            text: note_on_other_files.unwrap_or_default() + &body,
            kind: PartKind::Copy,
        }],
    }
}

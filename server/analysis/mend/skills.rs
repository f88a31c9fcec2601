//! Copies of the skills that a target misses, in a folder that it reads.

use std::collections::BTreeMap;

use super::copying;
use super::placing::Draft;
use super::sources::Side;
use crate::analysis::drift::skills::{Counterparts, SkillGap, compare, is_offered, plain_name};
use crate::analysis::{catalog, config};
use crate::loaders::Loader;
use crate::model::{Item, NamedPath};
use crate::project::View;
use crate::syntax::{front_matter, path, yaml};

/// A twin that the target has, or leaves out for a reason of its own, is not replaced.
pub fn drafts(from: Side, to: Side) -> BTreeMap<String, Draft> {
    let Some(shelf) = to.loader.skill_folders().first().copied() else {
        return BTreeMap::new();
    };
    let (offered, had) = (
        catalog::at_root(from.view, from.loader),
        catalog::at_root(to.view, to.loader),
    );
    let is_shared = |item: &&Item| {
        let document = &item.document;
        !from.view.is_kept_out_of_git(&document.real)
            && from.view.exposure_by_link(&document.path).is_none()
            && !config::get(from.view).excludes(&document.path)
    };
    let counterparts = Counterparts::new(&had);
    let missing = offered
        .items
        .iter()
        .filter(|item| is_offered(item) && counterparts.of(item).is_none());
    let copy = |item: &Item| {
        let file = format!("{shelf}/{}/SKILL.md", plain_name(&item.name));
        let draft = draft(from.view, item, &file);
        (file, draft)
    };
    // Of two with one name, the first is kept.
    missing
        .filter(is_shared)
        .filter(|item| !is_meant_hidden(item))
        .rev()
        .map(copy)
        .collect()
}

/// Its own tool ignores that, and a copy without the key would undo it for the target.
fn is_meant_hidden(item: &Item) -> bool {
    let text = item.document.text();
    text[..front_matter::end_of_intended_header(text)]
        .lines()
        .any(|line| line.starts_with("disable-model-invocation:") && line.contains("true"))
}

/// The source's skills of which the target is not told, nested ones included.
pub fn still_missed(view: &View, from: &'static dyn Loader, to: &'static dyn Loader) -> Vec<NamedPath> {
    let (gaps, _) = compare(view, &[(from.tool(), true), (to.tool(), true)]);
    let is_missed = |gap: &SkillGap| gap.misses.iter().any(|miss| miss.tool == to.tool());
    gaps.into_iter().filter(is_missed).map(|gap| gap.document).collect()
}

/// Only the keys that every tool knows. The skill's other files stay where they are.
fn draft(view: &View, item: &Item, file: &str) -> Draft {
    let (source, folder) = (&item.document.real, path::parent(&item.document.real));
    let body = copying::relinked(view, &copying::tidy(item.document.body_text()), source, file);
    let has_more = view.list(folder).iter().count() > 1;
    let pointer =
        has_more.then(|| format!("The files that this skill names are in `{folder}/`, from the project's root.\n"));
    Draft {
        header: format!(
            "---\nname: {}\ndescription: {}\n---\n\n",
            yaml::quote(&plain_name(&item.name)),
            yaml::quote(item.description()).replace("---", "-\\u002d-")
        ),
        parts: pointer.into_iter().chain([body]).collect(),
        sources: vec![source.clone()],
        is_copy: true,
    }
}

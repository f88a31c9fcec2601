//! Copies of the skills that a target misses, in a folder that it reads.

use std::collections::BTreeMap;

use super::copying;
use super::placing::{Draft, slug};
use super::sources::Side;
use crate::analysis::drift::skills::{counterpart, is_offered};
use crate::analysis::{catalog, config};
use crate::model::Item;
use crate::project::View;
use crate::syntax::{path, yaml};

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
        let is_own = from.view.is_ignored(&document.real) && from.view.privacy(&document.real).is_some();
        !is_own
            && from.view.exposure_by_link(&document.path).is_none()
            && !config::get(from.view).excludes(&document.path)
    };
    let missing = offered
        .items
        .iter()
        .filter(|item| is_offered(item) && counterpart(&had, item).is_none());
    let copy = |item: &Item| {
        let file = format!("{shelf}/{}/SKILL.md", slug(&item.name));
        let draft = draft(from.view, item, &file);
        (file, draft)
    };
    missing.filter(is_shared).map(copy).collect()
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
            yaml::quote(&slug(&item.name)),
            yaml::quote(item.description()).replace("---", "-\\u002d-")
        ),
        parts: pointer.into_iter().chain([body]).collect(),
        sources: vec![source.clone()],
        is_copy: true,
    }
}

//! Lists the skills, commands and sub-agents for a path. Reading them is costly, so they are kept apart from chains.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::analysis::answer::Answer;
use crate::analysis::index::inventory;
use crate::db::View;
use crate::model::{
    Activation, Catalog, Document, Filters, Item, Kind, LeftOut, NamedPath, Query, SkillMetadata, Target, Unread,
};
use crate::syntax::path;
use crate::tools::{self, Loader};

/// Returns a catalog for each of the answer's chains.
pub fn for_answer(view: &View, answer: &Answer, filters: &Filters) -> Vec<Catalog> {
    let loaders = answer.chains.iter().filter_map(|chain| tools::by_id(chain.tool.id));
    loaders
        .map(|loader| catalog_with_missed_skills(view, loader, Query::with_full_detail(&answer.target, filters)))
        .collect()
}

/// Returns the catalog of an agent that starts at the root, before it touches any file.
pub fn at_root(view: &View, loader: &'static dyn Loader) -> Catalog {
    in_folder(view, loader, "")
}

/// Returns the catalog of an agent that starts at the root and works in `folder`.
pub fn in_folder(view: &View, loader: &'static dyn Loader, folder: &str) -> Catalog {
    loader.catalog(
        view,
        Query::with_full_detail(&Target::folder_at(folder), &Filters::default()),
    )
}

/// Returns the root and each folder that has skills, commands or sub-agents of its own.
pub fn folders(view: &View) -> Vec<String> {
    let has_skills = |folder: &&String| {
        folder.is_empty()
            || inventory::folder_report(view, folder)
                .documents
                .iter()
                .any(|document| document.skill_metadata.is_some())
    };
    inventory::folders_that_may_hold_documents(view)
        .iter()
        .filter(has_skills)
        .cloned()
        .collect()
}

/// Returns the tool's catalog, plus the skills that it misses because they are in another tool's skill directory.
fn catalog_with_missed_skills(view: &View, loader: &'static dyn Loader, query: Query) -> Catalog {
    let (mut catalog, own_skill_folders) = (loader.catalog(view, query), loader.skill_folders());
    if own_skill_folders.is_empty() {
        return catalog;
    }
    // A skill is not missed if the catalog has one with the same name or folder name.
    let mut known_names: FxHashSet<String> = catalog
        .items
        .iter()
        .map(|item| path::name(path::parent(&item.document.real)).to_owned())
        .collect();
    known_names.extend(catalog.items.iter().map(|item| item.name.clone()));
    let all_skill_folders = tools::ALL.iter().flat_map(|other| other.skill_folders());
    for folder in all_skill_folders.filter(|folder| !own_skill_folders.contains(folder)) {
        for (name, _) in view.list(folder).iter() {
            let file = format!("{folder}/{name}/SKILL.md");
            if view.has(&file) && known_names.insert(name.to_owned()) {
                let mut document = Document::new(catalog.tool, Kind::Skill, NamedPath::new(&file));
                document.skill_metadata = Some(Box::new(SkillMetadata {
                    name: name.into(),
                    ..SkillMetadata::default()
                }));
                document.leave_out(LeftOut::NeverLoaded(Unread::OtherFolder(folder)));
                catalog.items.push(Item::new(Rc::new(document), Activation::Always));
            }
        }
    }
    catalog
}

/// Returns the skills that are listed to the model only once the agent touches the path that `catalogs` were built for.
/// A file that is in several catalogs is returned once.
pub fn skills_scoped_to_file(catalogs: &[Catalog]) -> Vec<&Item> {
    let mut seen = FxHashSet::default();
    let listed = catalogs.iter().flat_map(Catalog::listed);
    listed
        .filter(|item| item.activation == Activation::OnTouch && seen.insert(&item.document.real))
        .collect()
}

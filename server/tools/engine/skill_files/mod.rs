//! Finds the skills, commands or sub-agents in one skill directory.
//! It also finds near misses: files that were meant to load, but have the wrong name or location.

mod read;
mod search;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::near_misses;
use crate::db::{EntryKind, View};
use crate::model::{Document, Severity};
use crate::syntax::path;
use crate::tools::SKILL_FILE;
use crate::tools::known_files;
use crate::tools::readers::file_names;
use crate::tools::readers::settings::Settings;
use crate::tools::spec::ToolSpec;
use crate::tools::spec::skill_dirs::{SkillDir, SkillDirLocation};
use read::as_skill;
use search::SkillSearch;

pub use read::{read_elsewhere, read_one};

const WRONG_CASE_CAUSE: &str = "the name must be `SKILL.md`, in capitals";

type SpecAndSkillDir = (&'static ToolSpec, &'static SkillDir);

/// Returns the documents in all the skill directories of `folder`, as found by an agent that starts in that folder.
pub fn survey(view: &View, spec: &'static ToolSpec, folder: &str, settings: &Settings) -> Vec<Rc<Document>> {
    let mut found = Vec::new();
    for skill_dir in spec
        .skill_config
        .iter()
        .flat_map(|skill_config| skill_config.directories)
    {
        match skill_dir.location {
            SkillDirLocation::Personal(_) => {}
            SkillDirLocation::Root | SkillDirLocation::FoldersInSetting(_) if !folder.is_empty() => {}
            SkillDirLocation::FoldersInSetting(key) => {
                let added = settings.skill_dirs_added_by(key);
                found.extend(added.flat_map(|added_folder| documents(view, spec, skill_dir, added_folder)));
            }
            _ => found.extend(documents(view, spec, skill_dir, folder)),
        }
    }
    keep_one_reading_of_each_file(&mut found, |document| document);
    // A file that is linked into another tool's directory from one of this tool's own has its findings there.
    let own_files: FxHashSet<_> = found
        .iter()
        .filter(|document| !document.belongs_to_another_tool)
        .map(|document| document.real.clone())
        .collect();
    for document in &mut found {
        if document.belongs_to_another_tool && !document.diagnostics.is_empty() && own_files.contains(&document.real) {
            Rc::make_mut(document).diagnostics.clear();
        }
    }
    found
}

/// Removes the repeats that arise if one skill directory lies in another. A file that loads is no near miss.
pub fn keep_one_reading_of_each_file<T>(items: &mut Vec<T>, document_of: impl Fn(&T) -> &Document) {
    let documents = items.iter().map(&document_of);
    let read: FxHashSet<_> = documents
        .filter(|document| !is_near_miss(document))
        .map(|document| document.path.clone())
        .collect();
    let mut seen = FxHashSet::default();
    items.retain(|item| {
        let document = document_of(item);
        !(is_near_miss(document) && read.contains(&document.path)) && seen.insert(document.path.clone())
    });
}

/// Returns the documents in one skill directory, whose path is relative to `owner_folder`.
pub fn documents(
    view: &View,
    spec: &'static ToolSpec,
    skill_dir: &'static SkillDir,
    owner_folder: &str,
) -> Vec<Rc<Document>> {
    let first_segment = skill_dir.path.split('/').next().unwrap_or_default();
    // At the root, a near miss may be in a folder with another name.
    match first_segment.is_empty() || owner_folder.is_empty() || view.kind_in(owner_folder, first_segment).is_some() {
        true => view
            .memo_with_argument((spec, skill_dir), owner_folder, read_skill_dir)
            .to_vec(),
        false => Vec::new(),
    }
}

fn read_skill_dir(
    view: &View,
    spec_and_dir @ (spec, skill_dir): SpecAndSkillDir,
    owner_folder: &str,
) -> Vec<Rc<Document>> {
    let mut search = SkillSearch {
        view,
        spec_and_dir,
        owner_folder,
        found: Vec::new(),
        folders_visited: 0,
    };
    let is_in_skill = false;
    search.search_folder("", is_in_skill);
    let mut documents = search.found;
    for wrong_folder in near_misses::folders_near(view, spec, owner_folder, skill_dir) {
        documents.extend(near_misses_in_wrong_folder(
            view,
            spec_and_dir,
            owner_folder,
            &wrong_folder,
        ));
    }
    // A misplaced file is not a near miss if a link in the right place loads it.
    let loaded: Vec<_> = documents
        .iter()
        .filter(|document| !is_near_miss(document))
        .map(|document| document.real.clone())
        .collect();
    documents.retain(|document| !is_near_miss(document) || !loaded.contains(&document.real));
    documents.sort_by(|a, b| a.path.cmp(&b.path));
    documents
}

fn is_near_miss(document: &Document) -> bool {
    matches!(document.left_out(), Some(crate::model::LeftOut::NeverLoaded(_)))
}

/// Returns a near miss for each file in `wrong_folder` that would load if it were in the skill directory.
fn near_misses_in_wrong_folder(
    view: &View,
    spec_and_dir @ (spec, skill_dir): SpecAndSkillDir,
    owner_folder: &str,
    wrong_folder: &str,
) -> Vec<Rc<Document>> {
    let (listing, layout) = (view.list(wrong_folder), skill_dir.format.layout);
    let entry_file = |(name, _): (&str, EntryKind)| match layout.suffixes {
        [] => Some(path::join(name, SKILL_FILE)),
        suffixes => suffixes
            .iter()
            .any(|suffix| name.ends_with(suffix))
            .then(|| name.to_owned()),
    };
    let manifest_folder = spec.plugins.as_ref().map(|plugins| plugins.manifest_folder);
    let cause = match path::name(path::parent(wrong_folder)) {
        parent if Some(parent) == manifest_folder => {
            format!(
                "a plug-in's `{}/` belongs beside `{parent}/`",
                path::name(skill_dir.path)
            )
        }
        _ => format!("it looks only in `{}/`", skill_dir.path),
    };
    let near_miss = |relative_path: String| {
        let document = spec.reader.near_miss(
            view,
            &path::join(wrong_folder, &relative_path),
            Severity::Warning,
            &cause,
            "move it there",
        );
        Rc::new(as_skill(document, spec_and_dir, owner_folder, &relative_path))
    };
    // A file that has a counterpart in the right place is probably the source of that one.
    let is_misplaced = |relative_path: &String| {
        let file = path::join(wrong_folder, relative_path);
        view.has(&file)
            && !view.has(&path::join(&path::join(owner_folder, skill_dir.path), relative_path))
            && !known_files::has_other_purpose(&file)
            && !file_names::is_mentioned_by_root_document(view, wrong_folder)
    };
    listing
        .iter()
        .filter_map(entry_file)
        .filter(is_misplaced)
        .map(near_miss)
        .collect()
}

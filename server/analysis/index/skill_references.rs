//! Lists a skill's reference files: the other Markdown and text files in its folder, which an agent reads on demand.

use crate::db::View;
use crate::model::{Document, Kind};
use crate::syntax::path;
use crate::tools::SKILL_FILE;

/// Returns the document's folder, if it is a skill with a folder of its own in the project.
pub fn folder_of(document: &Document) -> Option<&str> {
    let is_skill_file = document.kind == Kind::Skill && path::name(&document.real) == SKILL_FILE;
    Some(path::parent(&document.real))
        .filter(|folder| is_skill_file && !folder.is_empty() && !document.path.is_outside_project())
}

/// Returns the reference files in and below a skill's folder.
pub fn files(view: &View, skill_folder: &str) -> Vec<String> {
    let is_reference = |name: &&str| {
        *name != SKILL_FILE
            && [".md", ".txt"]
                .iter()
                .any(|suffix| path::ends_with_any_case(name, suffix))
    };
    let (mut pending, mut files) = (vec![skill_folder.to_owned()], Vec::new());
    while let Some(folder) = pending.pop() {
        let listing = view.list(&folder);
        let subfolders = listing.folders().map(|name| path::join(&folder, name));
        pending.extend(subfolders.filter(|subfolder| !view.is_ignored(subfolder)));
        files.extend(
            listing
                .files()
                .filter(is_reference)
                .map(|name| path::join(&folder, name)),
        );
    }
    files
}

//! Which files in `.elowen/` are modules, and which only look like one.

use std::rc::Rc;

use super::{FOLDER, READER, holds_elowen, module, root_for};
use crate::loaders::common::rule_folder;
use crate::model::{Document, Severity, words};
use crate::project::View;
use crate::syntax::{closest, path};

/// The modules and near misses of the `.elowen/` in `folder`, by path.
pub fn modules(view: &View, folder: &str) -> Vec<Rc<Document>> {
    if !holds_elowen(&view.list(folder)) {
        return Vec::new();
    }
    let listed =
        view.memo(folder, |view, folder| rule_folder::list(view, READER, &path::join(folder, ".elowen/rules")));
    let root = root_for(view, folder);
    if root != folder {
        let cause = format!(
            "Elowen's root is taken to be {}, and only its own `.elowen/` counts",
            words::code(&path::show_folder(root))
        );
        let help = "move it there, unless this folder is registered as a project of its own";
        let strays = listed.files.iter().filter(|file| file.ends_with(".md"));
        return strays.map(|file| Rc::new(READER.near_miss(view, file, Severity::Hint, &cause, help))).collect();
    }
    let read = |file: &String| {
        if file.ends_with(".md") {
            Some(view.memo(file, module::read))
        } else {
            rule_folder::wrong_ending(view, READER, file, ".md")
        }
    };
    let mut modules: Vec<_> = listed.files.iter().filter_map(read).collect();
    modules.extend(listed.obstacles.iter().cloned().chain(wrong_place(view, folder)));
    modules
}

/// Modules directly in `.elowen/`, or in a folder that is almost `rules`.
fn wrong_place(view: &View, root: &str) -> Vec<Rc<Document>> {
    let top = path::join(root, FOLDER);
    let listing = view.list(&top);
    let beside = listing
        .files()
        .map(|name| path::join(&top, name))
        .filter(|file| file.ends_with(".md") && rule_folder::has_scoping_header(view, file));
    let almost = listing.folders().filter(|name| *name != "rules" && closest(name, ["rules"]).is_some());
    let below = almost.flat_map(|name| rule_folder::list(view, READER, &path::join(&top, name)).files);
    let (cause, help) = ("modules are read from `.elowen/rules/` alone", "move it there");
    let misplaced = beside.chain(below.filter(|file| file.ends_with(".md")));
    misplaced.map(|file| Rc::new(READER.near_miss(view, &file, Severity::Warning, cause, help))).collect()
}

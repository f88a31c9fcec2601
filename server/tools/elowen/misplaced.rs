//! Finds files that look like Elowen's rules, which it calls modules, in folders where Elowen does not look.
//! Such a file is a near miss: it was probably meant to load, but does not.

use std::rc::Rc;

use super::{READER, SPEC};
use crate::db::View;
use crate::model::{Document, Severity, words};
use crate::syntax::{likely_intended_spelling, path};
use crate::tools::readers::rule_folder;

/// Returns the modules in a `.elowen/` folder below Elowen's root, as near misses.
pub fn modules_below_root(view: &View, folder: &str) -> Vec<Rc<Document>> {
    if view.kind_in(folder, ".elowen").is_none() {
        return Vec::new();
    }
    let root_label = words::code(&path::show_folder(SPEC.root_for(view, folder)));
    let cause = format!("Elowen's root is taken to be {root_label}, and only the `.elowen/` there is read");
    let help = "move it there, unless this folder is registered as a project of its own";
    let rule_listing = rule_folder::list(view, READER, &path::join(folder, ".elowen/rules"));
    let misplaced_files = rule_listing.files.iter().filter(|file| file.ends_with(".md"));
    misplaced_files
        .map(|file| Rc::new(READER.near_miss(view, file, Severity::Hint, &cause, help)))
        .collect()
}

/// Returns the modules directly in `.elowen/` or in a misspelled `rules` folder, as near misses.
pub fn modules_outside_rule_folder(view: &View, root: &str) -> Vec<Rc<Document>> {
    let elowen_folder = path::join(root, ".elowen");
    let listing = view.list(&elowen_folder);
    let loose_files = listing
        .files()
        .map(|name| path::join(&elowen_folder, name))
        .filter(|file| file.ends_with(".md") && rule_folder::has_scoping_front_matter(view, file));
    let misspelled_folders = listing
        .folders()
        .filter(|name| *name != "rules" && likely_intended_spelling(name, ["rules"]).is_some());
    let in_misspelled_folders =
        misspelled_folders.flat_map(|name| rule_folder::list(view, READER, &path::join(&elowen_folder, name)).files);
    let (cause, help) = ("modules are read from `.elowen/rules/` alone", "move it there");
    let misplaced = loose_files.chain(in_misspelled_folders.filter(|file| file.ends_with(".md")));
    misplaced
        .map(|file| Rc::new(READER.near_miss(view, &file, Severity::Warning, cause, help)))
        .collect()
}

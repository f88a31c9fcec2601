//! Files at the root that look like Copilot's, in places where it does not look.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{DESCRIPTION, FIXED, INSTRUCTIONS, READER};
use crate::loaders::common::files::offer_move;
use crate::loaders::common::rule_folder;
use crate::model::{Document, NamedPath, Severity};
use crate::project::View;

pub const AT_ROOT: &str = "copilot-instructions.md";
pub const FOLDER: &str = ".github/copilot-instructions/";

pub fn find(view: &View, _: &str) -> Vec<Rc<Document>> {
    let mut found = Vec::new();
    if view.has(AT_ROOT) && !view.has(FIXED) {
        let cause = "it is read only in `.github/`";
        let document = READER.near_miss(view, AT_ROOT, Severity::Warning, cause, "move it there");
        found.push(offer_move(view, document, FIXED.into()));
    }
    let folder = FOLDER.trim_end_matches('/');
    let mut strays = rule_folder::list(view, READER, folder).files;
    strays.retain(|file| file.ends_with(INSTRUCTIONS.ending) && !is_configured(view, file));
    if !strays.is_empty() {
        // A link from the right folder loads it.
        let real = |file: &String| view.real_path(&NamedPath::new(file));
        let loaded: BTreeSet<_> = rule_folder::list(view, READER, INSTRUCTIONS.path)
            .files
            .iter()
            .map(real)
            .collect();
        strays.retain(|file| !loaded.contains(&real(file)));
    }
    let cause = "it looks only in `.github/instructions/`";
    for file in &strays {
        let document = READER.near_miss(view, file, Severity::Warning, cause, "move it there");
        found.push(offer_move(view, document, file.replacen(folder, INSTRUCTIONS.path, 1)));
    }
    found.into_iter().map(Rc::new).collect()
}

/// Whether a setting adds its place.
pub fn is_configured(view: &View, file: &str) -> bool {
    let settings = DESCRIPTION.settings_at_root(view);
    let nearest = settings
        .rule_folders
        .iter()
        .rfind(|(top, _)| rule_folder::location_matcher(top)(file));
    nearest.is_some_and(|(_, is_on)| *is_on)
}

//! Builds views of a project as it would be after some changes, without writing anything.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::analysis::index::detect;
use crate::analysis::index::inventory::Inventory;
use crate::db::{Overlay, ToolChoice, View};
use crate::host::changes::Changes;
use crate::model::{FileChange, RealPath};

/// Returns the view after these changes.
pub fn applied<'a>(view: &Rc<View>, changes: impl IntoIterator<Item = &'a FileChange>) -> Rc<View> {
    let mut edits = Overlay::over(view);
    for change in changes {
        match change.removes {
            true => edits.remove(&change.file),
            false => all_names(view, &change.file)
                .iter()
                .for_each(|name| edits.write(name, &change.after)),
        }
    }
    Rc::new(View::fixed(edits, view.tools.clone()))
}

/// Bundles two views with the paths at which they differ. `renames` maps paths of `before` to paths of `after`.
pub fn changes_between(
    before: &Rc<View>,
    after: &Rc<View>,
    changes: &[FileChange],
    renames: BTreeMap<String, String>,
) -> Changes {
    let moved = renames.iter().flat_map(|(old, new)| [old.clone(), new.clone()]);
    let written = changes.iter().flat_map(|change| all_names(before, &change.file));
    let paths: BTreeSet<String> = written.map(|file| file.to_string()).chain(moved).collect();
    Changes::of_views(before.clone(), after.clone(), paths.into_iter().collect(), renames)
}

/// Returns a view of the same files that also covers the detected tools that the user did not choose.
pub fn for_every_tool(view: &Rc<View>) -> Rc<View> {
    match detect::chosen(view) {
        Some(chosen) => Rc::new(View::fixed(Overlay::over(view), ToolChoice::DetectedAnd(chosen))),
        None => view.clone(),
    }
}

/// Returns the file, and the other documents that are hard links to it.
pub fn all_names(view: &View, file: &RealPath) -> BTreeSet<RealPath> {
    let mut names = BTreeSet::from([file.clone()]);
    if view.shared_file(file).is_some() {
        names.extend(other_names(view, &Inventory::take(view, []), file));
    }
    names
}

/// Returns the other documents that are hard links to `file`, and so change with it.
pub fn other_names(view: &View, inventory: &Inventory, file: &RealPath) -> BTreeSet<RealPath> {
    let Some(file_id) = view.shared_file(file) else {
        return BTreeSet::new();
    };
    let size = view.text(file).map(|source| source.text.len() as u64);
    let of_same_size = inventory
        .documents()
        .filter(|other| other.real != *file && Some(other.bytes) == size);
    of_same_size
        .filter(|other| view.shared_file(&other.real) == Some(file_id))
        .map(|other| other.real.clone())
        .collect()
}

//! Builds views of a project as it would be after some changes, without writing anything.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::analysis::index::detect;
use crate::analysis::index::inventory::Inventory;
use crate::db::{Overlay, ToolChoice, View};
use crate::host::changes::Changes;
use crate::model::{FileChange, RealPath};

/// Returns a view of the project with `changes` applied.
pub fn applied<'a>(view: &Rc<View>, changes: impl IntoIterator<Item = &'a FileChange>) -> Rc<View> {
    let mut overlay = Overlay::over(view);
    for change in changes {
        match change.removes {
            true => overlay.remove(&change.file),
            false => path_and_hard_links(view, &change.file)
                .iter()
                .for_each(|name| overlay.write(name, &change.after)),
        }
    }
    Rc::new(View::of_unchanging_files(overlay, view.tools.clone()))
}

/// Bundles two views with the paths at which they differ. `renames` maps paths of `before` to paths of `after`.
pub fn changes_between(
    before: &Rc<View>,
    after: &Rc<View>,
    changes: &[FileChange],
    renames: BTreeMap<String, String>,
) -> Changes {
    let moved_paths = renames.iter().flat_map(|(old, new)| [old.clone(), new.clone()]);
    let changed_files = changes
        .iter()
        .flat_map(|change| path_and_hard_links(before, &change.file));
    let paths: BTreeSet<String> = changed_files.map(|file| file.to_string()).chain(moved_paths).collect();
    Changes::of_views(before.clone(), after.clone(), paths.into_iter().collect(), renames)
}

/// Returns a view of the same files that covers every detected tool, even if the user limited `view` to some tools.
pub fn for_every_tool(view: &Rc<View>) -> Rc<View> {
    match detect::chosen(view) {
        Some(chosen_tools) => Rc::new(View::of_unchanging_files(
            Overlay::over(view),
            ToolChoice::DetectedAnd(chosen_tools),
        )),
        None => view.clone(),
    }
}

/// Returns the path `file`, and the paths of the other documents that are hard links to the same file.
pub fn path_and_hard_links(view: &View, file: &RealPath) -> BTreeSet<RealPath> {
    let mut names = BTreeSet::from([file.clone()]);
    if view.hard_link_id(file).is_some() {
        names.extend(other_hard_links(
            view,
            &Inventory::of_project_and_extra_folders(view, []),
            file,
        ));
    }
    names
}

/// Returns the other documents that are hard links to `file`, and so change with it.
pub fn other_hard_links(view: &View, inventory: &Inventory, file: &RealPath) -> BTreeSet<RealPath> {
    let Some(file_id) = view.hard_link_id(file) else {
        return BTreeSet::new();
    };
    let size = view.text(file).map(|source| source.text.len() as u64);
    let same_size_documents = inventory
        .documents()
        .filter(|other| other.real != *file && Some(other.bytes) == size);
    same_size_documents
        .filter(|other| view.hard_link_id(&other.real) == Some(file_id))
        .map(|other| other.real.clone())
        .collect()
}

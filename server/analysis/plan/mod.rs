//! Every write is a plan. It is tried on a snapshot and compared, for every tool that reads a touched file and on
//! unfiltered findings. Whatever changes beyond what it is meant for is a harm.

mod harm;
mod trial;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use harm::{Harm, HarmKind};
pub use trial::Trial;

use super::detect;
use super::inventory::Inventory;
use crate::model::{FileChange, RealPath, Tool};
use crate::project::{Edits, ToolChoice, View};

/// One file's part in a plan.
#[derive(Clone)]
pub struct Step {
    pub change: FileChange,
    /// Only an editor makes this move: the writer knows of none.
    pub moves_to: Option<RealPath>,
    /// The tools whose reading it is meant to change.
    pub meant_for: Vec<&'static Tool>,
}

/// The view as it would be after these changes.
pub fn applied<'a>(view: &Rc<View>, changes: impl IntoIterator<Item = &'a FileChange>) -> Rc<View> {
    let mut edits = Edits::over(view);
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

/// The same, with each step's move.
fn after_steps<'a>(view: &Rc<View>, steps: impl Iterator<Item = &'a Step>) -> Rc<View> {
    let mut edits = Edits::over(view);
    for Step { change, moves_to, .. } in steps {
        edits.remove(&change.file);
        edits.write(moves_to.as_ref().unwrap_or(&change.file), &change.after);
    }
    Rc::new(View::fixed(edits, view.tools.clone()))
}

/// The same files, seen by the tools that the user did not choose as well.
pub fn for_every_tool(view: &Rc<View>) -> Rc<View> {
    match detect::chosen(view) {
        Some(chosen) => Rc::new(View::fixed(Edits::over(view), ToolChoice::DetectedAnd(chosen))),
        None => view.clone(),
    }
}

/// The file, and its [`other_names`].
pub fn all_names(view: &View, file: &RealPath) -> BTreeSet<RealPath> {
    let mut names = BTreeSet::from([file.clone()]);
    if view.shared_file(file).is_some() {
        names.extend(other_names(view, &Inventory::take(view, []), file));
    }
    names
}

/// The other documents that are hard links to `file`, and so change with it.
pub fn other_names(view: &View, inventory: &Inventory, file: &RealPath) -> BTreeSet<RealPath> {
    let Some(shared) = view.shared_file(file) else {
        return BTreeSet::new();
    };
    let size = view.text(file).map(|source| source.text.len() as u64);
    let alike = inventory
        .documents()
        .filter(|other| other.real != *file && Some(other.bytes) == size);
    alike
        .filter(|other| view.shared_file(&other.real) == Some(shared))
        .map(|other| other.real.clone())
        .collect()
}

//! What differs between two sides, each a snapshot and a tool: two revisions, two tools, or a project and its plan.
//!
//! Only a file that both sides have can gain or lose anything.

mod outcome;
mod passages;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use outcome::{Difference, Direction, Outcome, Shift};
pub use passages::Passages;

pub use super::census::Files;
use super::inventory;
use super::reach::{Presence, Reach};
use crate::loaders::Loader;
use crate::model::RealPath;
use crate::project::{Pace, Paused, View};
use crate::syntax::path;

pub struct Side {
    view: Rc<View>,
    reach: Reach,
    /// The classes of the files of each folder that was sorted ahead.
    sorted: FxHashMap<String, Vec<usize>>,
}

impl Side {
    pub fn new(view: &Rc<View>, loader: &'static dyn Loader) -> Self {
        Self {
            view: view.clone(),
            reach: Reach::new(loader),
            sorted: FxHashMap::default(),
        }
    }

    /// The tool also counts for a file where only the other side shows a sign of it.
    pub fn everywhere(view: &Rc<View>, loader: &'static dyn Loader) -> Self {
        Self {
            reach: Reach::everywhere(loader),
            ..Self::new(view, loader)
        }
    }

    /// For a side that is known before the other is.
    pub fn sorted_ahead(mut self) -> Self {
        for folder in &self.view.tree().folders {
            let classes = self.reach.sort(&self.view, folder, self.view.list(folder).files());
            self.sorted.insert(folder.clone(), classes);
        }
        self
    }

    fn class_of(&mut self, file: &str) -> Option<usize> {
        let folder = Some(path::parent(file)).filter(|folder| self.view.tree().has(folder))?;
        self.reach
            .sort(&self.view, folder, [path::name(file)].into_iter())
            .pop()
    }
}

/// Two paths without the folders and the name that they end alike with.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub from: String,
    pub to: String,
    /// Nothing is left at `from`.
    pub is_whole: bool,
}

/// Files that share their class on each side, and moved alike.
#[derive(Debug, Default)]
pub struct Group {
    /// By their paths on the second side, if that has them.
    pub files: Files,
    pub moved: Option<Move>,
    /// Some side shows that the tool is in use for them.
    pub is_active: bool,
    /// One of them, on the first side and on the second.
    example: [String; 2],
    /// The documents that they get, on each side.
    documents: [Rc<FxHashSet<RealPath>>; 2],
}

impl Group {
    /// Its path on the side that has the text of such a difference.
    pub fn example_on(&self, side: Direction) -> &str {
        &self.example[usize::from(side == Direction::Gained)]
    }

    pub fn gets(&self, side: Direction, document: &RealPath) -> bool {
        self.documents[usize::from(side == Direction::Gained)].contains(document)
    }

    pub fn lone_move(&self) -> Move {
        let [from, to] = self.example.clone();
        Move {
            from,
            to,
            is_whole: true,
        }
    }
}

/// A file's class on each side that has it.
type Classes = (Option<usize>, Option<usize>);

pub struct Comparison {
    first: Side,
    second: Side,
    passages: Rc<Passages>,
    groups: BTreeMap<(Classes, Option<Move>), Group>,
    /// Counts through the first side's folders, and then the second's.
    next_folder: usize,
}

impl Comparison {
    pub fn new(first: Side, second: Side, renames: BTreeMap<String, String>) -> Self {
        let passages = Passages::new(&second.view, renames);
        Self::sharing(first, second, passages)
    }

    /// For one of several comparisons between the same two snapshots.
    pub fn sharing(first: Side, second: Side, passages: Rc<Passages>) -> Self {
        Self {
            first,
            second,
            passages,
            groups: BTreeMap::new(),
            next_folder: 0,
        }
    }

    pub fn run(&mut self, pace: &Pace) -> Result<Outcome, Paused> {
        inventory::find_populated(&self.first.view, pace)?;
        inventory::find_populated(&self.second.view, pace)?;
        let (tree, second_tree) = (self.first.view.tree(), self.second.view.tree());
        let passages = self.passages.clone();
        let arrived: BTreeSet<&str> = passages.renames.values().map(String::as_str).collect();
        let only_second = second_tree.folders.iter().filter(|folder| !tree.has(folder));
        for folder in tree.folders.iter().chain(only_second).skip(self.next_folder) {
            self.pair_up(folder, &arrived);
            self.next_folder += 1;
            pace.check()?;
        }
        let groups = std::mem::take(&mut self.groups).into_iter();
        let groups = groups.map(|((classes, moved), group)| (classes, Group { moved, ..group }));
        Ok(outcome::of(
            &self.first.reach,
            &self.second.reach,
            groups.collect(),
            &self.passages,
        ))
    }

    fn pair_up(&mut self, folder: &str, arrived: &BTreeSet<&str>) {
        let [(first, first_classes), (second, second_classes)] = [&mut self.first, &mut self.second].map(|side| {
            let listing = if side.view.tree().has(folder) {
                side.view.list(folder)
            } else {
                Rc::default()
            };
            let classes = side
                .sorted
                .remove(folder)
                .unwrap_or_else(|| side.reach.sort(&side.view, folder, listing.files()));
            (listing, classes)
        });
        if first == second {
            let classes: Vec<Classes> = first_classes
                .into_iter()
                .zip(second_classes)
                .map(|(a, b)| (Some(a), Some(b)))
                .collect();
            let mut names = first.files();
            for run in classes.chunk_by(|a, b| a == b) {
                self.add_unmoved(run[0], folder, &names.by_ref().take(run.len()).collect::<Vec<_>>());
            }
            return;
        }
        let mut unpaired: BTreeMap<&str, usize> = second.files().zip(second_classes).collect();
        for (name, class) in first.files().zip(first_classes) {
            let old = path::join(folder, name);
            let moved = self.passages.renames.get(&old).cloned();
            match moved.and_then(|new| Some((self.second.class_of(&new)?, new))) {
                Some((new_class, new)) => self.add_moved((Some(class), Some(new_class)), old, new),
                None => self.add_unmoved((Some(class), unpaired.remove(name)), folder, &[name]),
            }
        }
        for (name, class) in unpaired {
            if !arrived.contains(path::join(folder, name).as_str()) {
                self.add_unmoved((None, Some(class)), folder, &[name]);
            }
        }
    }

    fn add_unmoved(&mut self, classes: Classes, folder: &str, names: &[&str]) {
        let example = || [path::join(folder, names[0]), path::join(folder, names[0])];
        if let Some(group) = self.group(classes, None, example) {
            group.files.add(folder, names);
        }
    }

    fn add_moved(&mut self, classes: Classes, old: String, new: String) {
        let (from, to) = path::differing_starts(&old, &new);
        let moved = Move {
            is_whole: !from.is_empty() && !self.second.view.has(from),
            from: from.to_owned(),
            to: to.to_owned(),
        };
        if let Some(group) = self.group(classes, Some(moved), || [old.clone(), new.clone()]) {
            group.files.add(path::parent(&new), &[path::name(&new)]);
        }
    }

    /// `None` where neither side shows a sign of the tool.
    fn group(
        &mut self,
        classes: Classes,
        moved: Option<Move>,
        example: impl Fn() -> [String; 2],
    ) -> Option<&mut Group> {
        let presence = |side: &Side, class: Option<usize>| Some(side.reach.classes[class?].presence);
        let presence = presence(&self.first, classes.0).max(presence(&self.second, classes.1))?;
        let new = || Group {
            is_active: presence == Presence::Active,
            example: example(),
            ..Group::default()
        };
        (presence != Presence::Absent).then(|| self.groups.entry((classes, moved)).or_insert_with(new))
    }
}

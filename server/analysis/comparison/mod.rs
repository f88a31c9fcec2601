//! What differs between two sides, each a snapshot and a tool: two revisions, two tools, or a project and its plan.
//!
//! Only files that both sides have take part. A new or deleted file gains or loses nothing.

mod outcome;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use outcome::{Difference, Direction, Outcome, Shift};

use super::inventory;
use super::reach::Reach;
use crate::loaders::Loader;
use crate::project::{Pace, Paused, View};
use crate::syntax::path;

pub struct Side {
    view: Rc<View>,
    reach: Reach,
}

impl Side {
    pub fn new(view: &Rc<View>, loader: &'static dyn Loader) -> Self {
        Self {
            view: view.clone(),
            reach: Reach::new(loader),
        }
    }
}

/// Some files, by their paths on the second side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Files {
    pub count: usize,
    pub examples: Vec<String>,
}

impl Files {
    const EXAMPLES: usize = 3;

    fn add_one(&mut self, folder: &str, name: &str) {
        self.count += 1;
        if self.examples.len() < Self::EXAMPLES {
            self.examples.push(path::join(folder, name));
        }
    }

    fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.examples.extend(
            other
                .examples
                .iter()
                .take(Self::EXAMPLES - self.examples.len())
                .cloned(),
        );
    }
}

pub struct Comparison {
    first: Side,
    second: Side,
    /// From a file's path on the first side to that on the second.
    renames: BTreeMap<String, String>,
    /// By their class on each side.
    pairs: BTreeMap<(usize, usize), Files>,
    next_folder: usize,
}

impl Comparison {
    pub fn new(first: Side, second: Side, renames: BTreeMap<String, String>) -> Self {
        Self {
            first,
            second,
            renames,
            pairs: BTreeMap::new(),
            next_folder: 0,
        }
    }

    pub fn run(&mut self, pace: &Pace) -> Result<Outcome, Paused> {
        inventory::find_populated(&self.first.view, pace)?;
        inventory::find_populated(&self.second.view, pace)?;
        let tree = self.first.view.tree();
        while let Some(folder) = tree.folders.get(self.next_folder) {
            self.pair_up(folder);
            self.next_folder += 1;
            pace.check()?;
        }
        Ok(outcome::of(&self.first.reach, &self.second.reach, &self.pairs))
    }

    fn pair_up(&mut self, folder: &str) {
        let (first, second) = (&mut self.first, &mut self.second);
        let (listing, second_tree) = (first.view.list(folder), second.view.tree());
        let still_there = if second_tree.has(folder) {
            second.view.list(folder)
        } else {
            Rc::default()
        };
        let mut staying = Vec::new();
        for (name, class) in listing
            .files()
            .zip(first.reach.sort(&first.view, folder, listing.files()))
        {
            let renamed = (!self.renames.is_empty())
                .then(|| self.renames.get(&path::join(folder, name)))
                .flatten();
            match renamed.map(|file| (path::parent(file), path::name(file))) {
                Some((new_folder, new_name)) if second_tree.has(new_folder) => {
                    for new_class in second.reach.sort(&second.view, new_folder, [new_name].into_iter()) {
                        self.pairs
                            .entry((class, new_class))
                            .or_default()
                            .add_one(new_folder, new_name);
                    }
                }
                None if still_there.has_file(name) => staying.push((name, class)),
                _ => {}
            }
        }
        if staying.is_empty() {
            return;
        }
        let new_classes = second
            .reach
            .sort(&second.view, folder, staying.iter().map(|(name, _)| *name));
        for ((name, class), new_class) in staying.into_iter().zip(new_classes) {
            self.pairs.entry((class, new_class)).or_default().add_one(folder, name);
        }
    }
}

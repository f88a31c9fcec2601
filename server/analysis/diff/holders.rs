//! One side of a change, and which of its files hold a passage.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::analysis::absence::Readings;
use crate::analysis::comparison::Passages;
use crate::analysis::inventory::Inventory;
use crate::model::{RealPath, Source};
use crate::project::View;
use crate::project::changes::Changes;
use crate::syntax::passages::Passage;
use crate::syntax::{front_matter, path};

/// Text that moves to a file with one of these endings is still in the project, though no tool may read it.
const PROSE: [&str; 5] = [".md", ".mdc", ".mdx", ".markdown", ".txt"];

pub struct State<'a> {
    pub view: &'a Rc<View>,
    changed: &'a [String],
    passages: &'a Passages,
    /// From a path on the other side to the same file's on this one.
    renames: BTreeMap<&'a str, &'a str>,
    readings: OnceCell<Readings>,
    /// For each file that was asked about, its passages with their offsets.
    by_file: RefCell<FxHashMap<String, FxHashMap<String, usize>>>,
    /// By a passage's hash, which another may share.
    by_passage: OnceCell<FxHashMap<u64, Vec<RealPath>>>,
}

impl<'a> State<'a> {
    /// Before, and after.
    pub fn of_both(changes: &'a Changes, passages: &'a Passages) -> [Self; 2] {
        let forwards = || changes.renames.iter().map(|(old, new)| (old.as_str(), new.as_str()));
        let state = |view, renames| Self {
            view,
            changed: &changes.paths,
            passages,
            renames,
            readings: OnceCell::new(),
            by_file: RefCell::default(),
            by_passage: OnceCell::new(),
        };
        [
            state(&changes.before, forwards().map(|(old, new)| (new, old)).collect()),
            state(&changes.after, forwards().collect()),
        ]
    }

    /// This side's name for a file of the other side.
    pub fn counterpart(&self, file: &str) -> RealPath {
        RealPath::resolved(self.renames.get(file).copied().unwrap_or(file))
    }

    pub fn readings(&self) -> &Readings {
        self.readings
            .get_or_init(|| Readings::of(&Inventory::take(self.view, [])))
    }

    /// The offset of a passage in a file, whether or not any tool reads it there.
    pub fn find(&self, file: &str, passage: &str) -> Option<usize> {
        let offsets = || {
            self.passages_of(file)
                .iter()
                .rev()
                .map(|passage| (passage.text.clone(), passage.span.start))
                .collect()
        };
        let mut by_file = self.by_file.borrow_mut();
        by_file
            .entry(file.to_owned())
            .or_insert_with(offsets)
            .get(passage)
            .copied()
    }

    /// Whether the file has all these lines. A broken header can run into them, so that they make another passage.
    pub fn has_lines(&self, file: &str, lines: &str) -> bool {
        let has_all = |text: &str| {
            lines
                .lines()
                .all(|line| text.contains(line.trim()) && text.lines().any(|own| own.trim() == line.trim()))
        };
        // What cannot be read any more was hardly removed.
        self.view
            .look_at(file, has_all)
            .unwrap_or_else(|| self.view.locate(file).is_ok())
    }

    /// Among the documents, and the prose files that the change touches. Those that it touches come first.
    pub fn holders(&self, passage: &str) -> Vec<&RealPath> {
        /// A line that every document has need not be looked for in them all.
        const MOST: usize = 64;
        let all = self.by_passage.get_or_init(|| {
            let is_prose = |file: &str| PROSE.iter().any(|ending| path::ends_with_any_case(file, ending));
            let documents: BTreeSet<&str> = self.readings().files().map(RealPath::as_str).collect();
            let touched = self
                .changed
                .iter()
                .map(String::as_str)
                .filter(|file| is_prose(file) || documents.contains(file));
            let (mut all, mut seen) = (FxHashMap::<_, Vec<RealPath>>::default(), FxHashSet::default());
            for file in touched
                .chain(documents.iter().copied())
                .filter(|file| seen.insert(*file))
                .map(RealPath::resolved)
            {
                for passage in self.passages_of(&file).iter() {
                    let holders = all.entry(FxBuildHasher.hash_one(passage.text.as_str())).or_default();
                    if holders.last() != Some(&file) && holders.len() < MOST {
                        holders.push(file.clone());
                    }
                }
            }
            all
        });
        let candidates = all.get(&FxBuildHasher.hash_one(passage)).into_iter().flatten();
        candidates.filter(|file| self.find(file, passage).is_some()).collect()
    }

    pub fn passages_of(&self, file: &str) -> Rc<[Passage]> {
        let garbled = |text: &str| {
            Rc::new(Source {
                real: RealPath::resolved(file),
                text: text.to_owned(),
            })
        };
        let source = self.view.text(file).or_else(|| self.view.look_at(file, garbled));
        source.map_or_else(Rc::default, |source| {
            self.passages.of(&source, front_matter::body_start(&source.text), false)
        })
    }
}

//! The walked files that patterns match, found for many patterns in one pass.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::db::{Pace, Paused, View};
use crate::model::Document;
use crate::syntax::glob::{Pattern, PatternIndex, Patterns};
use crate::syntax::path;

/// One pattern of a document, taken by itself. Two that are equal match the same files.
#[derive(Clone, PartialEq)]
pub struct LonePattern {
    /// The folder that it counts from.
    pub base: String,
    patterns: Rc<Patterns>,
}

impl Eq for LonePattern {}

impl Hash for LonePattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.base.hash(state);
        self.patterns.items.first().map(|pattern| &pattern.text).hash(state);
    }
}

impl LonePattern {
    /// `pattern` is one of the document's.
    pub fn of(document: &Document, pattern: &Pattern) -> Self {
        let patterns = document
            .scope
            .patterns()
            .map(|all| all.alone(pattern))
            .unwrap_or_default();
        Self {
            base: document.scope.folder().to_owned(),
            patterns: Rc::new(patterns),
        }
    }

    /// Whether it matches a file that a sparse checkout leaves out.
    pub fn matches_unfetched(&self, view: &View) -> bool {
        view.unfetched()
            .files()
            .is_some_and(|files| files.below(&self.base).any(|file| self.matches(&file)))
    }

    pub fn matches(&self, file: &str) -> bool {
        path::relative(&self.base, file).is_some_and(|relative| self.patterns.find(relative).is_some())
    }
}

pub fn index_of(patterns: &[LonePattern]) -> PatternIndex {
    PatternIndex::new(
        patterns
            .iter()
            .map(|lone| (lone.base.clone(), lone.patterns.clone()))
            .collect(),
    )
}

/// Adds to `first` a file of this folder for each member of the index that has none yet.
pub fn add_first_matches(view: &View, index: &PatternIndex, folder: &str, first: &mut BTreeMap<usize, String>) {
    let matcher = index.in_folder(folder);
    if !matcher.may_match(|member| !first.contains_key(&member)) {
        return;
    }
    for file in view.list(folder).files().map(|name| path::join(folder, name)) {
        for found in matcher.matches(&file, |member| !first.contains_key(&member)) {
            first.insert(found.member, file.clone());
        }
    }
}

/// Looks for the first file that each of some patterns matches.
pub struct FirstMatches {
    patterns: Vec<LonePattern>,
    index: PatternIndex,
    first: BTreeMap<usize, String>,
    next_folder: usize,
}

impl FirstMatches {
    pub fn new(patterns: Vec<LonePattern>) -> Self {
        Self {
            index: index_of(&patterns),
            patterns,
            first: BTreeMap::new(),
            next_folder: 0,
        }
    }

    pub fn run(&mut self, view: &View, pace: &Pace) -> Result<(), Paused> {
        let tree = view.walk(pace)?;
        while let Some(folder) = tree
            .folders
            .get(self.next_folder)
            .filter(|_| self.first.len() < self.patterns.len())
        {
            add_first_matches(view, &self.index, folder, &mut self.first);
            self.next_folder += 1;
            pace.check()?;
        }
        Ok(())
    }

    /// Each pattern, in the order given, with its first file.
    pub fn results(&self) -> impl Iterator<Item = (&LonePattern, Option<&String>)> {
        self.patterns
            .iter()
            .enumerate()
            .map(|(number, pattern)| (pattern, self.first.get(&number)))
    }
}

/// Looks for all the files that one pattern matches.
pub struct AllMatches {
    index: PatternIndex,
    next_folder: usize,
    pub files: Vec<String>,
}

impl AllMatches {
    pub fn new(pattern: LonePattern) -> Self {
        Self {
            index: index_of(&[pattern]),
            next_folder: 0,
            files: Vec::new(),
        }
    }

    pub fn run(&mut self, view: &View, pace: &Pace) -> Result<(), Paused> {
        let tree = view.walk(pace)?;
        while let Some(folder) = tree.folders.get(self.next_folder) {
            let matcher = self.index.in_folder(folder);
            if matcher.may_match(|_| true) {
                let listing = view.list(folder);
                let files = listing.files().map(|name| path::join(folder, name));
                self.files
                    .extend(files.filter(|file| !matcher.matches(file, |_| true).is_empty()));
            }
            self.next_folder += 1;
            pace.check()?;
        }
        Ok(())
    }
}

//! Finds the project's files that glob patterns match, for many patterns in one pass over the walk.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::db::View;
use crate::model::Document;
use crate::syntax::glob::{Pattern, PatternIndex, Patterns};
use crate::syntax::path;

/// A single pattern of a document. Two equal values match the same files.
#[derive(Clone, PartialEq)]
pub struct LonePattern {
    /// The folder that the pattern is relative to.
    pub base: String,
    /// A list that holds only this pattern.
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
    /// Isolates `pattern`, which must be one of the document's patterns.
    pub fn of(document: &Document, pattern: &Pattern) -> Self {
        let patterns = document
            .scope
            .patterns()
            .map(|all| all.with_only_pattern(pattern))
            .unwrap_or_default();
        Self {
            base: document.scope.folder().to_owned(),
            patterns: Rc::new(patterns),
        }
    }

    /// Whether the pattern matches a file that a sparse checkout leaves out.
    pub fn matches_file_outside_sparse_checkout(&self, view: &View) -> bool {
        view.sparse_excluded_files()
            .files()
            .is_some_and(|files| files.below(&self.base).any(|file| self.matches(&file)))
    }

    pub fn matches(&self, file: &str) -> bool {
        path::relative(&self.base, file)
            .is_some_and(|relative| self.patterns.index_of_selecting_pattern(relative).is_some())
    }
}

/// Builds an index that matches all `patterns` at once. It identifies each pattern by its position in `patterns`.
pub fn index_of(patterns: &[LonePattern]) -> PatternIndex {
    PatternIndex::new(
        patterns
            .iter()
            .map(|pattern| (pattern.base.clone(), pattern.patterns.clone()))
            .collect(),
    )
}

/// Records a matching file of `folder` for each pattern that has no match yet. The keys of `first_match_by_pattern` are
/// the patterns' positions in `index`.
pub fn add_first_matches(
    view: &View,
    index: &PatternIndex,
    folder: &str,
    first_match_by_pattern: &mut BTreeMap<usize, String>,
) {
    let matcher = index.in_folder(folder);
    if !matcher.may_match(|member| !first_match_by_pattern.contains_key(&member)) {
        return;
    }
    for file in view.list(folder).files().map(|name| path::join(folder, name)) {
        for found in matcher.matches(&file, |member| !first_match_by_pattern.contains_key(&member)) {
            first_match_by_pattern.insert(found.pattern_set_index, file.clone());
        }
    }
}

/// Returns the first walked file that each pattern matches, in the order of the patterns.
pub fn first_matches(view: &View, patterns: &[LonePattern]) -> Vec<Option<String>> {
    let (index, mut first_match_by_pattern) = (index_of(patterns), BTreeMap::new());
    for folder in &view.walked_folders().folders {
        if first_match_by_pattern.len() == patterns.len() {
            break;
        }
        add_first_matches(view, &index, folder, &mut first_match_by_pattern);
    }
    (0..patterns.len())
        .map(|position| first_match_by_pattern.remove(&position))
        .collect()
}

/// Returns all walked files that a pattern matches, sorted.
pub fn all_matches(view: &View, pattern: LonePattern) -> Vec<String> {
    let (index, mut matching_files) = (index_of(&[pattern]), Vec::new());
    for folder in &view.walked_folders().folders {
        let matcher = index.in_folder(folder);
        if matcher.may_match(|_| true) {
            let listing = view.list(folder);
            let files = listing.files().map(|name| path::join(folder, name));
            matching_files.extend(files.filter(|file| !matcher.matches(file, |_| true).is_empty()));
        }
    }
    matching_files.sort_unstable();
    matching_files
}

//! Finds the context documents that can apply to a path, without testing every one.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::references::normalized;
use crate::model::Target;
use crate::syntax::glob::PatternIndex;
use crate::syntax::path;
use crate::tools::majordomus::TOP;
use crate::tools::majordomus::context::Context;

type ByFolder = BTreeMap<String, Vec<usize>>;

/// An index of the context documents by folder and by `tracks` pattern.
pub struct Lookup {
    /// The `tracks` patterns, with one member for each context, in order.
    pub tracks: Rc<PatternIndex>,
    /// Context indices by the context's own folder, and by each folder in its `paths`.
    by_folder: ByFolder,
    /// Context indices by the stem of each item in `tracks`.
    by_stem: ByFolder,
}

impl Lookup {
    pub fn new(contexts: &[Rc<Context>]) -> Self {
        let (mut by_folder, mut by_stem) = (ByFolder::new(), ByFolder::new());
        for (number, context) in contexts.iter().enumerate() {
            for folder in context
                .paths
                .iter()
                .filter_map(normalized)
                .chain([context.folder().to_owned()])
            {
                by_folder.entry(folder).or_default().push(number);
            }
            for item in &context.tracks.items {
                by_stem.entry(item.stem.clone()).or_default().push(number);
            }
        }
        let members = contexts
            .iter()
            .map(|context| (String::new(), context.tracks.clone()))
            .collect();
        Self {
            tracks: Rc::new(PatternIndex::new(members)),
            by_folder,
            by_stem,
        }
    }

    /// Returns the sorted indices of the contexts that may apply to `target`. `repo` is the layer's shared folder.
    pub fn bearing_on(&self, target: &Target, repo: &str) -> Vec<usize> {
        let mut numbers: Vec<usize> = Vec::new();
        for folder in path::lineage(target.folder()).chain([TOP, repo]) {
            numbers.extend(self.by_folder.get(folder).into_iter().flatten());
        }
        if target.is_folder {
            let above = path::lineage(&target.path).filter_map(|folder| self.by_stem.get(folder));
            // `0` is the character after `/`.
            let below = self
                .by_stem
                .range(format!("{}/", target.path)..format!("{}0", target.path));
            numbers.extend(above.chain(below.map(|(_, contexts)| contexts)).flatten());
        } else {
            numbers.extend(self.tracks.matches(&target.path).iter().map(|found| found.member));
        }
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

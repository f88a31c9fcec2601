//! Finds the few context documents that can bear on a path, without trying each.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::references::normalized;
use crate::model::Target;
use crate::syntax::glob::PatternIndex;
use crate::syntax::path;
use crate::tools::majordomus::TOP;
use crate::tools::majordomus::context::Context;

type ByFolder = BTreeMap<String, Vec<usize>>;

pub struct Lookup {
    /// Its members are the contexts, in their order.
    pub tracks: Rc<PatternIndex>,
    /// By its own folder, and each that it lists.
    by_folder: ByFolder,
    /// By the stem of each item of its `tracks`.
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

    /// The numbers of the contexts, in order. `repo` is the shared half of the layer.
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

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
    /// The `tracks` patterns, grouped by context, in the order of the contexts.
    pub tracks: Rc<PatternIndex>,
    /// Context indices by the context's own folder, and by each folder in its `paths`.
    by_folder: ByFolder,
    /// Context indices by the stem of each item in `tracks`: the leading path segments that have no wildcard.
    by_stem: ByFolder,
}

impl Lookup {
    pub fn new(contexts: &[Rc<Context>]) -> Self {
        let (mut by_folder, mut by_stem) = (ByFolder::new(), ByFolder::new());
        for (index, context) in contexts.iter().enumerate() {
            for folder in context
                .paths
                .iter()
                .filter_map(normalized)
                .chain([context.folder().to_owned()])
            {
                by_folder.entry(folder).or_default().push(index);
            }
            for item in &context.tracks.items {
                by_stem.entry(item.stem.clone()).or_default().push(index);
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
        let mut indices: Vec<usize> = Vec::new();
        for folder in path::lineage(target.folder()).chain([TOP, repo]) {
            indices.extend(self.by_folder.get(folder).into_iter().flatten());
        }
        if target.is_folder {
            let above = path::lineage(&target.path).filter_map(|folder| self.by_stem.get(folder));
            // `0` is the character after `/`, so this range holds exactly the paths below the target.
            let below = self
                .by_stem
                .range(format!("{}/", target.path)..format!("{}0", target.path));
            indices.extend(above.chain(below.map(|(_, contexts)| contexts)).flatten());
        } else {
            indices.extend(self.tracks.matches(&target.path).iter().map(|found| found.member));
        }
        indices.sort_unstable();
        indices.dedup();
        indices
    }
}

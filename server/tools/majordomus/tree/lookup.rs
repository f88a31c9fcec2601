//! Finds the Majordomus context documents that can apply to a path, without testing every document.
//!
//! A document applies through its own folder, through the folders in its `paths` key, or through the patterns in its
//! `tracks` key.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::references::normalized_folder_path;
use crate::model::Target;
use crate::syntax::glob::PatternIndex;
use crate::syntax::path;
use crate::tools::majordomus::AI_FOLDER;
use crate::tools::majordomus::context::Context;

/// A map from a folder to indices into the list of context documents that the lookup was built from.
type IndicesByFolder = BTreeMap<String, Vec<usize>>;

/// An index of the context documents by folder and by `tracks` pattern.
pub struct Lookup {
    /// The `tracks` patterns, grouped by context, in the order of the contexts.
    pub tracks: Rc<PatternIndex>,
    /// Context indices by the context's own folder, and by each folder in its `paths`.
    by_folder: IndicesByFolder,
    /// Context indices by the stem of each item in `tracks`: the leading path segments that have no wildcard.
    by_stem: IndicesByFolder,
}

impl Lookup {
    pub fn new(contexts: &[Rc<Context>]) -> Self {
        let (mut by_folder, mut by_stem) = (IndicesByFolder::new(), IndicesByFolder::new());
        for (index, context) in contexts.iter().enumerate() {
            for folder in context
                .paths
                .iter()
                .filter_map(normalized_folder_path)
                .chain([context.folder().to_owned()])
            {
                by_folder.entry(folder).or_default().push(index);
            }
            for item in &context.tracks.items {
                by_stem.entry(item.literal_folder.clone()).or_default().push(index);
            }
        }
        // The empty string is the folder to which the patterns are relative: the project root.
        let patterns_by_context = contexts
            .iter()
            .map(|context| (String::new(), context.tracks.clone()))
            .collect();
        Self {
            tracks: Rc::new(PatternIndex::new(patterns_by_context)),
            by_folder,
            by_stem,
        }
    }

    /// Returns the sorted indices of the contexts that may apply to `target`.
    ///
    /// `repo` is the folder of the team's shared documents, usually `.ai/repo`. The documents directly in it, and those
    /// directly in `.ai/`, are always included.
    pub fn candidate_indices(&self, target: &Target, repo: &str) -> Vec<usize> {
        let mut indices: Vec<usize> = Vec::new();
        for folder in path::folders_from_root(target.folder()).chain([AI_FOLDER, repo]) {
            indices.extend(self.by_folder.get(folder).into_iter().flatten());
        }
        if target.is_folder {
            let stems_above = path::folders_from_root(&target.path).filter_map(|folder| self.by_stem.get(folder));
            // `0` is the character after `/`, so this range holds exactly the paths below the target.
            let stems_below = self
                .by_stem
                .range(format!("{}/", target.path)..format!("{}0", target.path));
            indices.extend(stems_above.chain(stems_below.map(|(_, contexts)| contexts)).flatten());
        } else {
            indices.extend(
                self.tracks
                    .matches(&target.path)
                    .iter()
                    .map(|found| found.pattern_set_index),
            );
        }
        indices.sort_unstable();
        indices.dedup();
        indices
    }
}

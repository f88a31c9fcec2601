//! Finds files and folders by name, in all walked folders.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::queries::query_id;
use crate::db::{Part, View};

impl View {
    /// Returns the walked folders that have an entry of this name. The caller depends on that name alone.
    pub fn folders_holding(&self, name: &str) -> Vec<String> {
        let tree = self.walked_folders();
        // This slot never has a value. It only records which queries searched for which name, so that
        // `forget_searches_for` can invalidate them.
        self.memo
            .depend(self.slot_of(Self::folders_holding, ""), Part::named(name));
        self.without_recording_dependencies(|| {
            let (index, wanted_hash) = (self.memo("", name_index), name_hash(name));
            let first = index.partition_point(|(hash, _)| *hash < wanted_hash);
            let same_hash = index[first..].iter().take_while(|(hash, _)| *hash == wanted_hash);
            let folders = same_hash.map(|(_, folder_position)| &tree.folders[*folder_position as usize]);
            folders
                .filter(|folder| self.kind_in(folder, name).is_some())
                .cloned()
                .collect()
        })
    }

    /// Invalidates the queries that called [`Self::folders_holding`] with any of these names.
    pub(super) fn forget_searches_for(&self, names: &[Part]) {
        if let Some(slot) = self.memo.find(query_id(Self::folders_holding), "") {
            self.memo.forget_dependents(slot, names);
        }
    }
}

fn name_hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

/// Builds a sorted index of each name's hash and the position of its folder in the tree.
fn name_index(view: &View, _: &str) -> Vec<(u32, u32)> {
    let mut index = Vec::new();
    for (folder_position, folder) in (0..).zip(&view.walked_folders().folders) {
        index.extend(
            view.list(folder)
                .iter()
                .map(|(name, _)| (name_hash(name), folder_position)),
        );
    }
    index.sort_unstable();
    index.dedup();
    index.shrink_to_fit();
    index
}

//! Finds files and folders by name, in all walked folders.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::queries::query_id;
use crate::db::{Part, View};

impl View {
    /// Returns the walked folders that have an entry of this name. The caller depends on that name alone.
    pub fn folders_holding(&self, name: &str) -> Vec<String> {
        let tree = self.tree();
        self.memo
            .depend(self.slot_of(Self::folders_holding, ""), Part::named(name));
        self.untracked(|| {
            let (index, wanted) = (self.memo("", name_index), name_hash(name));
            let first = index.partition_point(|(found, _)| *found < wanted);
            let same_hash = index[first..].iter().take_while(|(found, _)| *found == wanted);
            let folders = same_hash.map(|(_, number)| &tree.folders[*number as usize]);
            folders
                .filter(|folder| self.kind_in(folder, name).is_some())
                .cloned()
                .collect()
        })
    }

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
    for (number, folder) in (0..).zip(&view.tree().folders) {
        index.extend(view.list(folder).iter().map(|(name, _)| (name_hash(name), number)));
    }
    index.sort_unstable();
    index.dedup();
    index.shrink_to_fit();
    index
}

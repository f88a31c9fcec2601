//! The folders that the directory walk found. Files are not included, so adding one leaves the tree unchanged.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::syntax::path;

/// The number of folders in a batch. Work that covers every file is memoised per batch.
const BATCH_SIZE: usize = 32;

/// The result of the directory walk.
#[derive(Default)]
pub struct WalkedFolders {
    /// The walked folders, in byte order.
    pub folders: Vec<String>,
    /// The nested projects at which the directory walk stopped.
    pub nested_projects: Vec<String>,
    /// The folders that could not be entered, because their names are not UTF-8.
    pub non_utf8_named_folders: Vec<String>,
    /// The indices in `folders` for each lower-case folder name. The map is built on first use.
    by_lower_case_name: OnceCell<FxHashMap<String, Vec<usize>>>,
}

impl WalkedFolders {
    pub fn has(&self, folder: &str) -> bool {
        self.position(folder).is_some()
    }

    /// Returns `top` and the walked folders below it.
    pub fn below<'a>(&'a self, top: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let first_at_or_after = |start: &str| self.folders.partition_point(|folder| folder.as_str() < start);
        let top_folder = self
            .position(top)
            .filter(|_| !top.is_empty())
            .map(|position| &self.folders[position]);
        // `0` is the character after `/`, so the range covers exactly the paths that start with `top/`.
        let descendant_range = if top.is_empty() {
            0..self.folders.len()
        } else {
            first_at_or_after(&format!("{top}/"))..first_at_or_after(&format!("{top}0"))
        };
        top_folder
            .into_iter()
            .chain(&self.folders[descendant_range])
            .map(String::as_str)
    }

    /// The folders with this name, in any letter case.
    pub fn folders_named_in_any_case(&self, name: &str) -> impl Iterator<Item = &str> {
        let index = self.by_lower_case_name.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for (position, folder) in self.folders.iter().enumerate() {
                index
                    .entry(path::name(folder).to_lowercase())
                    .or_default()
                    .push(position);
            }
            index
        });
        index
            .get(&name.to_lowercase())
            .into_iter()
            .flatten()
            .map(|position| self.folders[*position].as_str())
    }

    /// Returns each batch's key, which is its first folder. The root is its own batch, since its files change most.
    pub fn batches(&self) -> impl Iterator<Item = &str> {
        self.folders
            .iter()
            .take(1)
            .chain(self.folders.iter().skip(1).step_by(BATCH_SIZE))
            .map(String::as_str)
    }

    /// Returns the folders of the batch with this key.
    pub fn batch(&self, key: &str) -> &[String] {
        let Some(start) = self.position(key) else { return &[] };
        let length = if start == 0 { 1 } else { BATCH_SIZE };
        &self.folders[start..self.folders.len().min(start + length)]
    }

    fn position(&self, folder: &str) -> Option<usize> {
        self.folders
            .binary_search_by(|candidate| candidate.as_str().cmp(folder))
            .ok()
    }
}

//! Divides a project into the tiles of a treemap, each with the most text that an agent loads for a file in it.

use std::collections::BTreeMap;

use crate::analysis::resolve::file_classes::FileClasses;
use crate::db::View;
use crate::model::{Entry, Tool};
use crate::syntax::path;
use crate::tools;

/// A folder with at least `1 / DIVIDED_SHARE` of the project's files is divided into its subfolders.
const DIVIDED_SHARE: usize = 12;
/// A folder with less than `1 / VISIBLE_SHARE` of the project's files is merged with its neighbours.
const VISIBLE_SHARE: usize = 400;
const MAX_DEPTH: usize = 8;

/// A folder in the treemap, or the rest of a folder whose large subfolders have tiles of their own.
#[derive(Clone, PartialEq)]
pub struct Tile {
    pub folder: String,
    /// Whether the tile stands only for the files that are in none of its sibling tiles.
    pub is_remainder_of_folder: bool,
    pub files: usize,
    /// The most bytes that one agent loads for one of the files.
    pub bytes: u64,
    /// The parts of the folder, the largest first. Empty if it is drawn as a whole.
    pub parts: Vec<Tile>,
}

impl Tile {
    /// Returns the undivided tile, at or below this one, that has the most bytes.
    pub fn heaviest_part(&self) -> &Self {
        let part = self.parts.iter().find(|part| part.bytes == self.bytes);
        part.map_or(self, Self::heaviest_part)
    }
}

/// The totals of a folder and everything below it.
#[derive(Default)]
struct Totals<'a> {
    files: usize,
    most_bytes: u64,
    /// The lowest load of any of the folders that have files, which is `None` if there are none.
    least_bytes: Option<u64>,
    /// The most bytes for a file directly in the folder.
    own_bytes: u64,
    subfolders: Vec<&'a str>,
}

/// Returns the tile of the whole project, for agents that start at the root.
pub fn treemap(view: &View, agents: &[&'static Tool]) -> Tile {
    let loaders = agents.iter().filter_map(|tool| tools::by_id(tool.id));
    let mut classes: Vec<FileClasses> = loaders.map(FileClasses::where_active_or_implied).collect();
    let (tree, mut totals) = (view.walked_folders(), BTreeMap::<&str, Totals>::new());
    // In reverse order, each folder comes before its parent.
    for folder in tree.folders.iter().rev() {
        let listing = view.list(folder);
        let names: Vec<&str> = listing.files().collect();
        let most_for_agent = |classes: &mut FileClasses| {
            let runs = classes.classify_into_runs(view, folder, &names).into_iter();
            runs.map(|run| {
                classes.classes[run.class]
                    .chain
                    .documents
                    .iter()
                    .map(Entry::total_bytes)
                    .sum()
            })
            .max()
        };
        let own_bytes: Option<u64> = classes.iter_mut().filter_map(most_for_agent).max();
        let own = totals.entry(folder).or_default();
        own.add(names.len(), own_bytes.unwrap_or(0), own_bytes);
        own.own_bytes = own_bytes.unwrap_or(0);
        let (files, most_bytes, least_bytes) = (own.files, own.most_bytes, own.least_bytes);
        if !folder.is_empty() {
            let parent = totals.entry(path::parent(folder)).or_default();
            parent.add(files, most_bytes, least_bytes);
            parent.subfolders.push(folder);
        }
    }
    totals.entry("").or_default();
    tile("", &totals, 0)
}

impl Totals<'_> {
    fn add(&mut self, files: usize, most_bytes: u64, least_bytes: Option<u64>) {
        self.files += files;
        self.most_bytes = self.most_bytes.max(most_bytes);
        self.least_bytes = self.least_bytes.into_iter().chain(least_bytes).min();
    }
}

fn tile(folder: &str, totals: &BTreeMap<&str, Totals>, depth: usize) -> Tile {
    let (own, all_files) = (&totals[folder], totals[""].files);
    let is_uniform = own.least_bytes == Some(own.most_bytes);
    let is_divided = depth < MAX_DEPTH && (!is_uniform || own.files * DIVIDED_SHARE >= all_files && depth < 2);
    let is_visible =
        |subfolder: &&str| totals[subfolder].files > 0 && totals[subfolder].files * VISIBLE_SHARE >= all_files;
    let (visible, merged): (Vec<&str>, Vec<&str>) = own.subfolders.iter().copied().partition(is_visible);
    let divided = visible.into_iter().filter(|_| is_divided);
    let mut parts: Vec<Tile> = divided.map(|subfolder| tile(subfolder, totals, depth + 1)).collect();
    let remaining_files = own.files - parts.iter().map(|part| part.files).sum::<usize>();
    if !parts.is_empty() && remaining_files > 0 {
        parts.push(Tile {
            folder: folder.into(),
            is_remainder_of_folder: true,
            files: remaining_files,
            bytes: merged
                .iter()
                .map(|subfolder| totals[subfolder].most_bytes)
                .fold(own.own_bytes, u64::max),
            parts: Vec::new(),
        });
    }
    parts.sort_by_key(|part| std::cmp::Reverse(part.files));
    Tile {
        folder: folder.into(),
        is_remainder_of_folder: false,
        files: own.files,
        bytes: own.most_bytes,
        parts,
    }
}

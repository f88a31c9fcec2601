//! Measures how much context an agent loads in each part of a project.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::pattern_matches::{self, LonePattern};
use crate::analysis::resolve::file_classes::{self, FileClasses};
use crate::db::View;
use crate::model::{Activation, Chain, Entry, RealPath, Scope, Target, Tool};
use crate::syntax::path;
use crate::tools;

/// A folder at which some document starts to apply.
#[derive(Default)]
pub struct MapFolder {
    pub folder: String,
    /// The documents that start to apply at this folder.
    pub adds: BTreeSet<RealPath>,
    /// Each tool's largest chain among those for: the folder itself, the files for which it is the nearest
    /// `MapFolder`, and the first file that matches each pattern of `adds`.
    pub loads: Vec<Load>,
}

/// The size of one tool's chain for one target.
pub struct Load {
    pub tool: &'static Tool,
    pub target: Target,
    pub documents: usize,
    /// The bytes that load when the agent starts.
    pub always: u64,
    /// The bytes that load when the agent touches the target.
    pub on_touch: u64,
}

impl Load {
    pub fn total(&self) -> u64 {
        self.always + self.on_touch
    }
}

impl MapFolder {
    /// Keeps `chain` if it is the tool's heaviest so far. In a tie the folder's own chain wins, then the first file's.
    fn keep_if_heaviest(&mut self, chain: &Chain, target: &Target) {
        if chain.documents.is_empty() {
            return;
        }
        let total: u64 = chain.documents.iter().map(Entry::bytes).sum();
        let always = chain
            .documents
            .iter()
            .filter(|entry| entry.activation == Activation::Always)
            .map(Entry::bytes)
            .sum();
        let load = Load {
            tool: chain.tool,
            target: target.clone(),
            documents: chain.documents.len(),
            always,
            on_touch: total - always,
        };
        match self.loads.iter_mut().find(|known| known.tool == chain.tool) {
            None => self.loads.push(load),
            Some(known) => {
                let comes_first = !known.target.is_folder && target.path < known.target.path;
                if total > known.total() || total == known.total() && comes_first {
                    *known = load;
                }
            }
        }
    }
}

/// Returns the map for an agent that starts at the root. Folders are in byte order, so the root is first.
pub fn map(view: &View) -> Vec<MapFolder> {
    let (mut folders, first_matches) = starting_points(view);
    for (folder, map_folder) in &mut folders {
        let target = Target::folder_at(folder);
        for chain in file_classes::outlines(view, &target, "") {
            map_folder.keep_if_heaviest(&chain, &target);
        }
    }
    for (folder, file) in first_matches {
        let target = Target::file(file);
        for chain in file_classes::outlines(view, &target, "") {
            folders
                .entry(folder.clone())
                .or_default()
                .keep_if_heaviest(&chain, &target);
        }
    }
    let tree = view.tree();
    let nearest = |folder: &'_ str| {
        path::lineage(folder)
            .rfind(|outer| folders.contains_key(*outer))
            .map_or(0, str::len)
    };
    let nearest_map_folders: Vec<&str> = tree.folders.iter().map(|folder| &folder[..nearest(folder)]).collect();
    for loader in tools::ALL {
        let (mut file_classes, mut measured) = (FileClasses::new(*loader), FxHashSet::default());
        for (folder, nearest_folder) in tree.folders.iter().zip(&nearest_map_folders) {
            let listing = view.list(folder);
            for (name, class) in listing.files().zip(file_classes.sort(view, folder, listing.files())) {
                if measured.insert((class, nearest_folder)) {
                    let target = Target::file(path::join(folder, name));
                    folders
                        .entry((*nearest_folder).to_owned())
                        .or_default()
                        .keep_if_heaviest(&file_classes.classes[class].chain, &target);
                }
            }
        }
    }
    folders
        .into_iter()
        .map(|(folder, map_folder)| MapFolder { folder, ..map_folder })
        .collect()
}

/// Returns the folders with the documents they add, and each pattern's folder paired with its first matching file.
fn starting_points(view: &View) -> (BTreeMap<String, MapFolder>, BTreeSet<(String, String)>) {
    let inventory = Inventory::take(view, []);
    let mut folders = BTreeMap::from([(String::new(), MapFolder::default())]);
    let mut scoped = Vec::new();
    for document in inventory
        .documents()
        .filter(|document| document.kind.is_instructions() && document.loads())
    {
        let folder = match (document.scope.patterns(), &document.scope) {
            (Some(patterns), _) => {
                scoped.extend(patterns.selecting().map(|pattern| (document, pattern)));
                continue;
            }
            (None, Scope::Layer { .. }) => path::parent(&document.path),
            (None, scope) => scope.folder(),
        };
        folders
            .entry(folder.to_owned())
            .or_default()
            .adds
            .insert(document.real.clone());
    }
    let patterns: Vec<LonePattern> = scoped
        .iter()
        .map(|(document, pattern)| LonePattern::of(document, pattern))
        .collect();
    let mut first_matches = BTreeSet::new();
    for ((document, pattern), file) in scoped.iter().zip(&pattern_matches::first_matches(view, &patterns)) {
        let Some(file) = file else { continue };
        let fixed_prefix = path::join(document.scope.folder(), &pattern.stem);
        let folder = match path::relative(&fixed_prefix, file) {
            Some("") => path::parent(&fixed_prefix),
            Some(_) => &fixed_prefix,
            None => document.scope.folder(),
        };
        folders
            .entry(folder.to_owned())
            .or_default()
            .adds
            .insert(document.real.clone());
        first_matches.insert((folder.to_owned(), file.clone()));
    }
    (folders, first_matches)
}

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
    /// Each tool's heaviest chain for the folder itself, for its files down to the next such folder, and for the first
    /// match of each pattern that it adds.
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
    fn weigh(&mut self, chain: &Chain, target: &Target) {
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
    for (folder, place) in &mut folders {
        let target = Target::folder_at(folder);
        for chain in file_classes::outlines(view, &target, "") {
            place.weigh(&chain, &target);
        }
    }
    for (folder, file) in first_matches {
        let target = Target::file(file);
        for chain in file_classes::outlines(view, &target, "") {
            folders.entry(folder.clone()).or_default().weigh(&chain, &target);
        }
    }
    let tree = view.tree();
    let nearest = |folder: &'_ str| {
        path::lineage(folder)
            .rfind(|outer| folders.contains_key(*outer))
            .map_or(0, str::len)
    };
    let places: Vec<&str> = tree.folders.iter().map(|folder| &folder[..nearest(folder)]).collect();
    for loader in tools::ALL {
        let (mut file_classes, mut weighed) = (FileClasses::new(*loader), FxHashSet::default());
        for (folder, place) in tree.folders.iter().zip(&places) {
            let listing = view.list(folder);
            for (name, class) in listing.files().zip(file_classes.sort(view, folder, listing.files())) {
                if weighed.insert((class, place)) {
                    let target = Target::file(path::join(folder, name));
                    folders
                        .entry((*place).to_owned())
                        .or_default()
                        .weigh(&file_classes.classes[class].chain, &target);
                }
            }
        }
    }
    folders
        .into_iter()
        .map(|(folder, place)| MapFolder { folder, ..place })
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
        let stem = path::join(document.scope.folder(), &pattern.stem);
        let folder = match path::relative(&stem, file) {
            Some("") => path::parent(&stem),
            Some(_) => &stem,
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

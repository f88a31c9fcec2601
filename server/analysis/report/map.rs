//! Measures how much context an agent loads in each part of a project.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::pattern_matches::{self, LonePattern};
use crate::analysis::resolve::file_classes::{self, FileClasses};
use crate::db::View;
use crate::model::{Chain, Entry, RealPath, Scope, Target, Tool};
use crate::syntax::path;
use crate::tools;

/// A folder at which some document starts to apply.
#[derive(Default)]
pub struct MapFolder {
    pub folder: String,
    /// The documents that start to apply at this folder.
    pub added_documents: BTreeSet<RealPath>,
    /// Each tool's largest chain in this part of the project. The targets that are measured are the folder itself, the
    /// files with no nearer `MapFolder` above them, and the first file that matches each pattern of `added_documents`.
    pub loads: Vec<ChainSize>,
}

/// The size of one tool's chain for one target.
pub struct ChainSize {
    pub tool: &'static Tool,
    pub target: Target,
    /// The number of documents in the chain.
    pub documents: usize,
    /// The bytes that load when the agent starts.
    pub bytes_at_start: u64,
    /// The bytes that load when the agent touches the target.
    pub bytes_on_touch: u64,
}

impl ChainSize {
    pub fn total(&self) -> u64 {
        self.bytes_at_start + self.bytes_on_touch
    }
}

impl MapFolder {
    /// Records the size of `chain` if it is the tool's largest so far. In a tie, a folder target is preferred, and then
    /// the file whose path sorts first.
    fn record_if_largest(&mut self, chain: &Chain, target: &Target) {
        if chain.documents.is_empty() {
            return;
        }
        let total: u64 = chain.documents.iter().map(Entry::total_bytes).sum();
        let always = chain.bytes_loaded_at_start();
        let load = ChainSize {
            tool: chain.tool,
            target: target.clone(),
            documents: chain.documents.len(),
            bytes_at_start: always,
            bytes_on_touch: total - always,
        };
        match self.loads.iter_mut().find(|recorded| recorded.tool == chain.tool) {
            None => self.loads.push(load),
            Some(recorded) => {
                let wins_tie = !recorded.target.is_folder && target.path < recorded.target.path;
                if total > recorded.total() || total == recorded.total() && wins_tie {
                    *recorded = load;
                }
            }
        }
    }
}

/// Returns each folder at which a document starts to apply, with the sizes loaded there by an agent that starts at the
/// root. The folders are in byte order, so the root is first.
pub fn map(view: &View) -> Vec<MapFolder> {
    let (mut folders, first_matches) = starting_points(view);
    for (folder, map_folder) in &mut folders {
        let target = Target::folder_at(folder);
        for chain in file_classes::active_chain_structures(view, &target, "") {
            map_folder.record_if_largest(&chain, &target);
        }
    }
    for (folder, file) in first_matches {
        let target = Target::file(file);
        for chain in file_classes::active_chain_structures(view, &target, "") {
            folders
                .entry(folder.clone())
                .or_default()
                .record_if_largest(&chain, &target);
        }
    }
    let tree = view.walked_folders();
    let nearest_prefix_length = |folder: &'_ str| {
        path::folders_from_root(folder)
            .rfind(|ancestor| folders.contains_key(*ancestor))
            .map_or(0, str::len)
    };
    let nearest_map_folders: Vec<&str> = tree
        .folders
        .iter()
        .map(|folder| &folder[..nearest_prefix_length(folder)])
        .collect();
    for loader in tools::ALL {
        let (mut file_classes, mut measured_classes) = (FileClasses::new(*loader), FxHashSet::default());
        for (folder, nearest_folder) in tree.folders.iter().zip(&nearest_map_folders) {
            let listing = view.list(folder);
            for (name, class) in listing
                .files()
                .zip(file_classes.classify(view, folder, listing.files()))
            {
                if measured_classes.insert((class, nearest_folder)) {
                    let target = Target::file(path::join(folder, name));
                    folders
                        .entry((*nearest_folder).to_owned())
                        .or_default()
                        .record_if_largest(&file_classes.classes[class].chain, &target);
                }
            }
        }
    }
    folders
        .into_iter()
        .map(|(folder, map_folder)| MapFolder { folder, ..map_folder })
        .collect()
}

/// Returns the folders at which documents start to apply, with `added_documents` filled in. The second value has a pair for each
/// pattern that matches a file: the folder at which the pattern starts to apply, and the first such file.
fn starting_points(view: &View) -> (BTreeMap<String, MapFolder>, BTreeSet<(String, String)>) {
    let inventory = Inventory::of_project_and_extra_folders(view, []);
    let mut folders = BTreeMap::from([(String::new(), MapFolder::default())]);
    let mut document_patterns = Vec::new();
    for document in inventory
        .documents()
        .filter(|document| document.kind.is_instructions() && document.loads())
    {
        let folder = match (document.scope.patterns(), &document.scope) {
            (Some(patterns), _) => {
                document_patterns.extend(patterns.without_exclusions().map(|pattern| (document, pattern)));
                continue;
            }
            (None, Scope::Layer { .. }) => path::parent(&document.path),
            (None, scope) => scope.folder(),
        };
        folders
            .entry(folder.to_owned())
            .or_default()
            .added_documents
            .insert(document.real.clone());
    }
    let patterns: Vec<LonePattern> = document_patterns
        .iter()
        .map(|(document, pattern)| LonePattern::of(document, pattern))
        .collect();
    let mut first_matches = BTreeSet::new();
    for ((document, pattern), file) in document_patterns
        .iter()
        .zip(&pattern_matches::first_matches(view, &patterns))
    {
        let Some(file) = file else { continue };
        // A pattern starts to apply at the path before its first wildcard, such as `src/db` for `src/db/**/*.sql`.
        let fixed_prefix = path::join(document.scope.folder(), &pattern.literal_folder);
        let folder = match path::relative(&fixed_prefix, file) {
            // The pattern names a single file.
            Some("") => path::parent(&fixed_prefix),
            Some(_) => &fixed_prefix,
            None => document.scope.folder(),
        };
        folders
            .entry(folder.to_owned())
            .or_default()
            .added_documents
            .insert(document.real.clone());
        first_matches.insert((folder.to_owned(), file.clone()));
    }
    (folders, first_matches)
}

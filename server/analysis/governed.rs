//! The reverse look-up: which files a document governs, for any tool.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inventory::Inventory;
use super::reach::Reach;
use crate::loaders;
use crate::model::{Document, NamedPath, RealPath};
use crate::project::{Pace, Paused, View};
use crate::syntax::path;

/// Lists the files.
pub struct Search {
    document: RealPath,
    /// Its readings that load.
    readings: Vec<Rc<Document>>,
    tools: Vec<Reach>,
    next_folder: usize,
    most_kept: usize,
    /// The first of the files, in no particular order.
    pub files: Vec<String>,
    pub count: usize,
}

impl Search {
    /// `None` if no active tool takes `file` for a document.
    pub fn new(view: &View, inventory: &Inventory, file: &str, most_kept: usize) -> Option<Self> {
        let document = view.real_path(&NamedPath::new(file));
        let is_it = |other: &&Rc<Document>| other.real == document || other.path.as_str() == file;
        let mut readings: Vec<_> = inventory.documents().filter(is_it).cloned().collect();
        readings.first()?;
        readings.retain(|reading| reading.kind.is_instructions() && reading.loads());
        let loaders = loaders::ALL
            .iter()
            .filter(|loader| readings.iter().any(|reading| reading.tool == loader.tool()));
        let tools = loaders.map(|loader| Reach::new(*loader)).collect();
        Some(Self {
            document,
            readings,
            tools,
            next_folder: 0,
            most_kept,
            files: Vec::new(),
            count: 0,
        })
    }

    pub fn run(&mut self, view: &View, pace: &Pace) -> Result<(), Paused> {
        let tree = view.walk(pace)?;
        while let Some(folder) = tree.folders.get(self.next_folder) {
            self.next_folder += 1;
            if self
                .readings
                .iter()
                .any(|reading| path::contains(reading.scope.folder(), folder))
            {
                self.visit(view, folder);
                pace.check()?;
            }
        }
        Ok(())
    }

    fn visit(&mut self, view: &View, folder: &str) {
        let listing = view.list(folder);
        let mut is_governed = vec![false; listing.files().count()];
        for reach in &mut self.tools {
            for (class, is_governed) in reach
                .sort(view, folder, listing.files())
                .into_iter()
                .zip(&mut is_governed)
            {
                *is_governed |= reach.classes[class]
                    .chain
                    .documents
                    .iter()
                    .any(|entry| entry.document.real == self.document);
            }
        }
        for (name, _) in listing.files().zip(is_governed).filter(|(_, is_governed)| *is_governed) {
            self.count += 1;
            if self.count <= self.most_kept {
                self.files.push(path::join(folder, name));
            }
        }
    }
}

/// How many they are. The counts are remembered, and an edit to a document's words changes none.
pub fn count(view: &View, document: &RealPath, pace: &Pace) -> Result<usize, Paused> {
    let inventory = Inventory::take_paced(view, [], pace)?;
    let readings = inventory
        .documents()
        .filter(|reading| reading.real == *document && reading.loads());
    let scopes: Vec<&str> = readings.map(|reading| reading.scope.folder()).collect();
    let tree = view.tree();
    let mut total = 0;
    for batch in tree.batches() {
        if tree
            .batch(batch)
            .iter()
            .any(|folder| scopes.iter().any(|scope| path::contains(scope, folder)))
        {
            total += view.memo(batch, counts_in).get(document).unwrap_or(&0);
            pace.check_after(view)?;
        }
    }
    Ok(total)
}

/// The documents that govern at least one file.
pub fn governing(view: &View) -> FxHashSet<RealPath> {
    view.tree()
        .batches()
        .flat_map(|batch| view.memo(batch, counts_in).keys().cloned().collect::<Vec<_>>())
        .collect()
}

fn counts_in(view: &View, batch: &str) -> FxHashMap<RealPath, usize> {
    let mut tools: Vec<Reach> = loaders::ALL.iter().map(|loader| Reach::new(*loader)).collect();
    let mut files_by_classes = FxHashMap::<Vec<usize>, usize>::default();
    for folder in view.tree().batch(batch) {
        let listing = view.list(folder);
        let sorted: Vec<Vec<usize>> = tools
            .iter_mut()
            .map(|reach| reach.sort(view, folder, listing.files()))
            .collect();
        let mut classes = Vec::new();
        for file in 0..listing.files().count() {
            classes.clear();
            classes.extend(sorted.iter().map(|of_tool| of_tool[file]));
            match files_by_classes.get_mut(&classes) {
                Some(files) => *files += 1,
                None => {
                    files_by_classes.insert(classes.clone(), 1);
                }
            }
        }
    }
    let mut counts = FxHashMap::default();
    for (classes, files) in files_by_classes {
        let entries = tools
            .iter()
            .zip(classes)
            .flat_map(|(reach, class)| &reach.classes[class].chain.documents);
        for document in entries.map(|entry| &entry.document.real).collect::<FxHashSet<_>>() {
            *counts.entry(document.clone()).or_default() += files;
        }
    }
    counts
}

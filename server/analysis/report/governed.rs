//! Finds the files that a document governs, which is the reverse of resolving a path.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::compare::Partition;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::resolve::file_classes::FileClasses;
use crate::db::View;
use crate::model::{Document, NamedPath, RealPath, Tool};
use crate::syntax::path;
use crate::tools::{self, Loader};

/// Returns the files that a document governs, for one agent or for any active tool, in directory walk order.
///
/// Returns `None` if no active tool treats `file` as a document.
pub fn files(
    view: &View,
    inventory: &Inventory,
    file: &str,
    agent: Option<&'static dyn Loader>,
) -> Option<Vec<String>> {
    let document = view.real_path(&NamedPath::new(file));
    let is_same_file = |other: &&Rc<Document>| other.real == document || other.path.as_str() == file;
    let mut readings: Vec<_> = inventory.documents().filter(is_same_file).collect();
    readings.first()?;
    readings.retain(|reading| reading.kind.is_instructions() && reading.loads());
    let reads_file = |loader: &&&dyn Loader| readings.iter().any(|reading| reading.tool == loader.tool());
    let mut by_tool: Vec<FileClasses> = match agent {
        Some(agent) => vec![FileClasses::everywhere(agent)],
        None => tools::ALL
            .iter()
            .filter(reads_file)
            .map(|loader| FileClasses::new(*loader))
            .collect(),
    };
    let is_in_scope = |folder: &&String| {
        agent.is_some()
            || readings
                .iter()
                .any(|reading| path::contains(reading.scope.folder(), folder))
    };
    let tree = view.tree();
    let folders = tree.folders.iter().filter(is_in_scope);
    Some(
        folders
            .flat_map(|folder| files_in(view, folder, &document, &mut by_tool))
            .collect(),
    )
}

fn files_in(view: &View, folder: &str, document: &RealPath, by_tool: &mut [FileClasses]) -> Vec<String> {
    let listing = view.list(folder);
    let mut is_governed = vec![false; listing.files().count()];
    for classes in by_tool {
        for (class, is_governed) in classes
            .sort(view, folder, listing.files())
            .into_iter()
            .zip(&mut is_governed)
        {
            let mut entries = classes.classes[class].chain.documents.iter();
            *is_governed |= entries.any(|entry| entry.document.real == *document);
        }
    }
    let governed = listing.files().zip(is_governed).filter(|(_, is_governed)| *is_governed);
    governed.map(|(name, _)| path::join(folder, name)).collect()
}

/// How many files a document governs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    /// The number of files that the document governs for at least one tool.
    pub any: usize,
    /// The count for each tool, in the order of [`tools::ALL`]. Empty until a count is added.
    by_tool: Vec<usize>,
}

impl Tally {
    /// Returns the count for one tool.
    pub fn of(&self, tool: &Tool) -> usize {
        self.by_tool.get(tools::rank(tool)).copied().unwrap_or(0)
    }

    fn add_for(&mut self, tool_number: usize, files: usize) {
        self.by_tool.resize(tools::ALL.len(), 0);
        self.by_tool[tool_number] += files;
    }

    fn add(&mut self, other: &Self) {
        self.any += other.any;
        for (number, files) in other.by_tool.iter().enumerate() {
            self.add_for(number, *files);
        }
    }
}

/// Counts the files that a document governs. The counts are memoized, and rewording a document invalidates none.
pub fn count(view: &View, document: &RealPath) -> Tally {
    let inventory = Inventory::take(view, []);
    let readings = inventory
        .documents()
        .filter(|reading| reading.real == *document && reading.loads());
    let scopes: Vec<&str> = readings.map(|reading| reading.scope.folder()).collect();
    let tree = view.tree();
    let mut total = Tally::default();
    for batch in tree.batches() {
        if tree
            .batch(batch)
            .iter()
            .any(|folder| scopes.iter().any(|scope| path::contains(scope, folder)))
            && let Some(tally) = view.memo(batch, tallies_in_batch).get(document)
        {
            total.add(tally);
        }
    }
    total
}

/// Counts the files that a document governs for one agent, whether or not that agent is detected.
pub fn count_for(view: &View, agent: &'static Tool, document: &RealPath) -> Tally {
    let mut total = Tally::default();
    for batch in view.tree().batches() {
        if let Some(tally) = view.memo_for(agent, batch, agent_tallies_in_batch).get(document) {
            total.add(tally);
        }
    }
    total
}

/// Returns the tally of each document that governs at least one file.
pub fn tallies(view: &View) -> FxHashMap<RealPath, Tally> {
    let mut all = FxHashMap::<RealPath, Tally>::default();
    for batch in view.tree().batches() {
        for (document, tally) in view.memo(batch, tallies_in_batch).iter() {
            all.entry(document.clone()).or_default().add(tally);
        }
    }
    all
}

/// Counts the files that each document governs in one batch, which is a group of the walk's folders.
fn tallies_in_batch(view: &View, batch: &str) -> FxHashMap<RealPath, Tally> {
    tally_batch(
        view,
        batch,
        tools::ALL.iter().map(|loader| FileClasses::new(*loader)).collect(),
    )
}

fn agent_tallies_in_batch(view: &View, agent: &'static Tool, batch: &str) -> FxHashMap<RealPath, Tally> {
    tally_batch(
        view,
        batch,
        tools::by_id(agent.id)
            .map(FileClasses::everywhere)
            .into_iter()
            .collect(),
    )
}

fn tally_batch(view: &View, batch: &str, tools: Vec<FileClasses>) -> FxHashMap<RealPath, Tally> {
    let mut counts = FxHashMap::<RealPath, Tally>::default();
    let partition = Partition::of_tools(view, tools, view.tree().batch(batch));
    for (number, group) in partition.groups.iter().enumerate() {
        let (files, mut already_counted) = (group.files.count, FxHashSet::default());
        for chain in partition.classes(number).map(|class| &class.chain) {
            let (number, entries) = (tools::rank(chain.tool), chain.documents.iter());
            for document in entries.map(|entry| &entry.document.real).collect::<FxHashSet<_>>() {
                let tally = counts.entry(document.clone()).or_default();
                tally.add_for(number, files);
                tally.any += if already_counted.insert(document) { files } else { 0 };
            }
        }
    }
    counts
}

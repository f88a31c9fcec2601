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
    let real_path = view.real_path(&NamedPath::new(file));
    let is_same_file = |other: &&Rc<Document>| other.real == real_path || other.path.as_str() == file;
    let mut tool_documents: Vec<_> = inventory.documents().filter(is_same_file).collect();
    tool_documents.first()?;
    tool_documents.retain(|tool_document| tool_document.kind.is_instructions() && tool_document.loads());
    let reads_file = |loader: &&&dyn Loader| {
        tool_documents
            .iter()
            .any(|tool_document| tool_document.tool == loader.tool())
    };
    let mut classes_by_tool: Vec<FileClasses> = match agent {
        Some(agent) => vec![FileClasses::even_where_undetected(agent)],
        None => tools::ALL
            .iter()
            .filter(reads_file)
            .map(|loader| FileClasses::new(*loader))
            .collect(),
    };
    let is_in_scope = |folder: &&String| {
        agent.is_some()
            || tool_documents
                .iter()
                .any(|tool_document| path::contains(tool_document.scope.folder(), folder))
    };
    let tree = view.walked_folders();
    let folders = tree.folders.iter().filter(is_in_scope);
    Some(
        folders
            .flat_map(|folder| files_in(view, folder, &real_path, &mut classes_by_tool))
            .collect(),
    )
}

/// Returns the files directly in `folder` for which any of the tools loads `document`.
fn files_in(view: &View, folder: &str, document: &RealPath, classes_by_tool: &mut [FileClasses]) -> Vec<String> {
    let listing = view.list(folder);
    let mut is_governed = vec![false; listing.files().count()];
    for classes in classes_by_tool {
        for (class, is_governed) in classes
            .classify(view, folder, listing.files())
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
    pub for_any_tool: usize,
    /// The count for each tool, in the order of [`tools::ALL`]. Empty until a count is added.
    by_tool: Vec<usize>,
}

impl Tally {
    /// Returns the count for one tool.
    pub fn file_count_for_tool(&self, tool: &Tool) -> usize {
        self.by_tool.get(tools::rank(tool)).copied().unwrap_or(0)
    }

    fn add_for(&mut self, tool_index: usize, file_count: usize) {
        self.by_tool.resize(tools::ALL.len(), 0);
        self.by_tool[tool_index] += file_count;
    }

    fn add(&mut self, other: &Self) {
        self.for_any_tool += other.for_any_tool;
        for (tool_index, file_count) in other.by_tool.iter().enumerate() {
            self.add_for(tool_index, *file_count);
        }
    }
}

/// Counts the files that a document governs. The counts are memoised for each batch, which is a group of the walk's
/// folders. They stay valid when only the wording of a document changes.
pub fn count(view: &View, document: &RealPath) -> Tally {
    let inventory = Inventory::of_project_and_extra_folders(view, []);
    let tool_documents = inventory
        .documents()
        .filter(|tool_document| tool_document.real == *document && tool_document.loads());
    let scope_folders: Vec<&str> = tool_documents
        .map(|tool_document| tool_document.scope.folder())
        .collect();
    let tree = view.walked_folders();
    let mut total = Tally::default();
    for batch in tree.batches() {
        if tree
            .batch(batch)
            .iter()
            .any(|folder| scope_folders.iter().any(|scope| path::contains(scope, folder)))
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
    for batch in view.walked_folders().batches() {
        if let Some(tally) = view
            .memo_with_argument(agent, batch, agent_tallies_in_batch)
            .get(document)
        {
            total.add(tally);
        }
    }
    total
}

/// Returns the tally of each document that governs at least one file.
pub fn file_counts_by_document(view: &View) -> FxHashMap<RealPath, Tally> {
    let mut all = FxHashMap::<RealPath, Tally>::default();
    for batch in view.walked_folders().batches() {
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

/// Like [`tallies_in_batch`], but for one agent, whether or not that agent is detected.
fn agent_tallies_in_batch(view: &View, agent: &'static Tool, batch: &str) -> FxHashMap<RealPath, Tally> {
    tally_batch(
        view,
        batch,
        tools::by_id(agent.id)
            .map(FileClasses::even_where_undetected)
            .into_iter()
            .collect(),
    )
}

fn tally_batch(view: &View, batch: &str, classes_by_tool: Vec<FileClasses>) -> FxHashMap<RealPath, Tally> {
    let mut counts = FxHashMap::<RealPath, Tally>::default();
    // The files of one group have the same class for every tool.
    let partition = Partition::of_tools(view, classes_by_tool, view.walked_folders().batch(batch));
    for (group_index, group) in partition.groups.iter().enumerate() {
        let (file_count, mut already_counted) = (group.files.count, FxHashSet::default());
        for chain in partition.classes(group_index).map(|class| &class.chain) {
            let (tool_index, entries) = (tools::rank(chain.tool), chain.documents.iter());
            for document in entries.map(|entry| &entry.document.real).collect::<FxHashSet<_>>() {
                let tally = counts.entry(document.clone()).or_default();
                tally.add_for(tool_index, file_count);
                tally.for_any_tool += if already_counted.insert(document) {
                    file_count
                } else {
                    0
                };
            }
        }
    }
    counts
}

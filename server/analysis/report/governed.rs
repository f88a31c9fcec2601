//! The reverse look-up: which files a document governs, for any tool.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::compare::Partition;
use crate::analysis::index::inventory::{self, Inventory};
use crate::analysis::resolve::file_classes::FileClasses;
use crate::db::{Pace, Paused, View};
use crate::model::{Document, NamedPath, RealPath, Tool};
use crate::syntax::path;
use crate::tools::{self, Loader};

/// Lists the files.
pub struct Search {
    document: RealPath,
    /// It governs nothing outside these folders.
    scopes: Vec<String>,
    tools: Vec<FileClasses>,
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
        let loaders = tools::ALL
            .iter()
            .filter(|loader| readings.iter().any(|reading| reading.tool == loader.tool()));
        let tools = loaders.map(|loader| FileClasses::new(*loader)).collect();
        Some(Self {
            document,
            scopes: readings
                .iter()
                .map(|reading| reading.scope.folder().to_owned())
                .collect(),
            tools,
            next_folder: 0,
            most_kept,
            files: Vec::new(),
            count: 0,
        })
    }

    pub fn for_agent(self, agent: &'static dyn Loader) -> Self {
        Self {
            scopes: vec![String::new()],
            tools: vec![FileClasses::everywhere(agent)],
            ..self
        }
    }

    pub fn run(&mut self, view: &View, pace: &Pace) -> Result<(), Paused> {
        let tree = view.walk(pace)?;
        while let Some(folder) = tree.folders.get(self.next_folder) {
            self.next_folder += 1;
            if self.scopes.iter().any(|scope| path::contains(scope, folder)) {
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

/// How many files a document governs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    /// For one tool at least.
    pub any: usize,
    /// In the order of [`tools::ALL`]. Empty while there are none.
    by_tool: Vec<usize>,
}

impl Tally {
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

/// The counts are remembered, and an edit to a document's words changes none.
pub fn count(view: &View, document: &RealPath, pace: &Pace) -> Result<Tally, Paused> {
    let inventory = Inventory::take_paced(view, [], pace)?;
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
        {
            if let Some(tally) = view.memo(batch, counts_in).get(document) {
                total.add(tally);
            }
            pace.check_after(view)?;
        }
    }
    Ok(total)
}

/// The same for one agent, whether or not the project shows a sign of it.
pub fn count_for(view: &View, agent: &'static Tool, document: &RealPath, pace: &Pace) -> Result<Tally, Paused> {
    inventory::find_populated(view, pace)?;
    let mut total = Tally::default();
    for batch in view.tree().batches() {
        if let Some(tally) = view.memo_for(agent, batch, counts_for).get(document) {
            total.add(tally);
        }
        pace.check_after(view)?;
    }
    Ok(total)
}

/// Of the documents that govern at least one file.
pub fn tallies(view: &View) -> FxHashMap<RealPath, Tally> {
    let mut all = FxHashMap::<RealPath, Tally>::default();
    for batch in view.tree().batches() {
        for (document, tally) in view.memo(batch, counts_in).iter() {
            all.entry(document.clone()).or_default().add(tally);
        }
    }
    all
}

fn counts_in(view: &View, batch: &str) -> FxHashMap<RealPath, Tally> {
    counts_by(
        view,
        batch,
        tools::ALL.iter().map(|loader| FileClasses::new(*loader)).collect(),
    )
}

fn counts_for(view: &View, agent: &'static Tool, batch: &str) -> FxHashMap<RealPath, Tally> {
    counts_by(
        view,
        batch,
        tools::by_id(agent.id)
            .map(FileClasses::everywhere)
            .into_iter()
            .collect(),
    )
}

fn counts_by(view: &View, batch: &str, tools: Vec<FileClasses>) -> FxHashMap<RealPath, Tally> {
    let mut counts = FxHashMap::<RealPath, Tally>::default();
    let partition = Partition::of_tools(view, tools, view.tree().batch(batch));
    for (number, group) in partition.groups.iter().enumerate() {
        let (files, mut of_any_tool) = (group.files.count, FxHashSet::default());
        for chain in partition.classes(number).map(|class| &class.chain) {
            let (number, entries) = (tools::rank(chain.tool), chain.documents.iter());
            for document in entries.map(|entry| &entry.document.real).collect::<FxHashSet<_>>() {
                let tally = counts.entry(document.clone()).or_default();
                tally.add_for(number, files);
                tally.any += if of_any_tool.insert(document) { files } else { 0 };
            }
        }
    }
    counts
}

//! Sets up the comparison of two snapshots for every tool in use.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use crate::analysis::compare::{Comparison, ComparisonKind, PartitionBuilder, Side, Texts};
use crate::analysis::index::inventory::{self, Inventory};
use crate::analysis::resolve::absence::DocumentsByRealFile;
use crate::analysis::resolve::file_classes::{Detection, FileClasses};
use crate::db::View;
use crate::host::changes::Changes;
use crate::syntax::glob::PatternIndex;
use crate::tools::{self, Loader};

/// The options for comparing two snapshots.
pub struct ComparisonOptions<'a> {
    /// Which text is compared. Comments and front matter are left out when the sides are different tools.
    basis: ComparisonKind,
    /// An extra side to compare the others against. It becomes side 0 of the comparison.
    pub reference: Option<Side<'a>>,
    /// Patterns that the caller wants to tell files apart by. Each group of files in the comparison then records
    /// whether it matches them.
    pub scope: Option<&'a PatternIndex>,
    /// The result of [`Self::classify_ahead`], by tool id and by whether the tool starts at the root.
    classified_ahead: BTreeMap<(&'static str, bool), FileClasses>,
}

/// A tool that is compared in both snapshots, started either at the root or in the folder of the nearest documents.
pub struct ComparedAgent {
    pub loader: &'static dyn Loader,
    pub starts_at_root: bool,
    /// The agent's sides in the comparison: before and after.
    pub sides: [usize; 2],
}

/// Two snapshots, compared for every tool that is in use in either.
pub struct SnapshotComparison<'a> {
    pub changes: &'a Changes,
    pub comparison: Comparison,
    pub agents: Vec<ComparedAgent>,
    /// Each tool's document for each file, in the old snapshot and in the new one. Each is computed when first needed.
    readings: [OnceCell<DocumentsByRealFile>; 2],
}

impl ComparisonOptions<'_> {
    pub fn new(basis: ComparisonKind) -> Self {
        Self {
            basis,
            reference: None,
            scope: None,
            classified_ahead: BTreeMap::new(),
        }
    }

    /// Computes the file classes of the old snapshot in advance, so that this work can run while git finds the changes.
    pub fn classify_ahead(&mut self, before: &View) {
        for loader in inventory::tools_in_use(before).iter().filter_map(|id| tools::by_id(id)) {
            for starts_at_root in start_modes(loader) {
                let file_classes = file_classes(before, loader, starts_at_root).classified_in_advance(before);
                self.classified_ahead
                    .insert((loader.tool().id, starts_at_root), file_classes);
            }
        }
    }
}

impl<'a> SnapshotComparison<'a> {
    pub fn new(changes: &'a Changes, mut setup: ComparisonOptions) -> Self {
        let (before, after) = (&changes.before, &changes.after);
        let (mut sides, mut agents) = (Vec::from_iter(setup.reference), Vec::new());
        for loader in tools(changes) {
            for starts_at_root in start_modes(loader) {
                let classified_ahead = setup.classified_ahead.remove(&(loader.tool().id, starts_at_root));
                agents.push(ComparedAgent {
                    loader,
                    starts_at_root,
                    sides: [sides.len(), sides.len() + 1],
                });
                sides.push(Side {
                    view: before,
                    file_classes: classified_ahead.unwrap_or_else(|| file_classes(before, loader, starts_at_root)),
                    is_before: true,
                });
                sides.push(Side {
                    view: after,
                    file_classes: file_classes(after, loader, starts_at_root),
                    is_before: false,
                });
            }
        }
        let mut builder = PartitionBuilder::new(sides, setup.scope);
        builder.add_changes(changes);
        let texts = Texts::new(before, after, changes.renames.clone());
        Self {
            changes,
            comparison: Comparison::new(builder.finish(), texts, setup.basis),
            agents,
            readings: Default::default(),
        }
    }

    /// Returns the old snapshot (0) or the new one (1).
    pub fn view(&self, version: usize) -> &'a View {
        [&self.changes.before, &self.changes.after][version]
    }

    /// Returns each tool's document for each file of the old snapshot (0) or the new one (1). The result is computed on
    /// first use.
    pub fn documents_by_file(&self, version: usize) -> &DocumentsByRealFile {
        self.readings[version]
            .get_or_init(|| DocumentsByRealFile::of(&Inventory::of_project_and_extra_folders(self.view(version), [])))
    }

    /// Returns how strongly the project indicates that an agent is used for a group of files, taking the stronger
    /// result of the two snapshots. `group` is an index into the groups of the comparison's partition.
    pub fn detection(&self, agent: &ComparedAgent, group: usize) -> Detection {
        let classes = agent.sides.map(|side| self.comparison.partition.class(side, group));
        let detections = classes.into_iter().flatten().map(|class| class.detection);
        detections.max().unwrap_or(Detection::Absent)
    }
}

/// Returns the tools that are in use in either snapshot.
pub fn tools(changes: &Changes) -> Vec<&'static dyn Loader> {
    let ids_by_snapshot = [&changes.before, &changes.after].map(|view| inventory::tools_in_use(view));
    let is_in_use = |loader: &&dyn Loader| ids_by_snapshot.iter().any(|ids| ids.contains(loader.tool().id));
    tools::ALL.iter().copied().filter(is_in_use).collect()
}

/// Returns the values of `starts_at_root` with which a tool is compared: always `true`, and also `false` if the tool
/// reads a folder file only when started in that folder.
fn start_modes(loader: &dyn Loader) -> impl Iterator<Item = bool> + use<> {
    std::iter::once(true).chain(loader.needs_start_in_folder().then_some(false))
}

/// Creates the file classes of a tool, resolved everywhere and not only where it is detected.
///
/// A change may add the file by which the tool is detected, and that same file may hide a document that the tool loaded
/// before. Seeing that loss needs the chains from before the tool was detected.
fn file_classes(view: &View, loader: &'static dyn Loader, starts_at_root: bool) -> FileClasses {
    let file_classes = FileClasses::even_where_undetected(loader).with_hook(view);
    if starts_at_root {
        file_classes
    } else {
        file_classes.started_in_nearest_document_folder()
    }
}

//! Finds the documents that a set of changed files affects.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::governed;
use crate::analysis::compare::{Attribution, Comparison, ComparisonKind, PartitionBuilder, Side, Texts};
use crate::analysis::index::inventory::Inventory;
use crate::analysis::resolve::file_classes::{self, FileClasses};
use crate::host::changes::Changes;
use crate::model::{Activation, Chain, Document, Entry, Exclusion, NamedPath, ReasonKind, Target, Tool};
use crate::syntax::glob::PatternIndex;
use crate::syntax::path;
use crate::tools::{self, Loader};

/// How a change affects a document. If several variants apply, the first is used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    /// The document itself changed.
    Changed,
    /// The document builds on a changed document, such as the `AGENTS.md` of a folder above it.
    Inherits,
    /// A changed file matches the document's `tracks` key, in which Majordomus lists the files that it describes.
    Tracks,
    /// The document loads for a changed file, because of its pattern or its folder.
    Governs,
    /// The document no longer loads for some files.
    Lost,
    /// The document now loads for files that it did not load for before.
    Gained,
}

impl Impact {
    pub fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Inherits => "inherits",
            Self::Tracks => "tracks",
            Self::Governs => "governs",
            Self::Lost => "lost",
            Self::Gained => "gained",
        }
    }
}

/// A document that the changes affect.
pub struct Affected {
    pub path: NamedPath,
    pub impact: Impact,
    /// The changed files that cause the impact.
    pub changes: Vec<String>,
    pub is_deleted: bool,
}

/// The effect of a set of changes on a project's documents.
pub struct AffectedReport {
    /// The affected documents, sorted by impact and then by path.
    pub documents: Vec<Affected>,
    /// The tools that could not say what governs the changed files, each with its first problem.
    pub tools_with_invalid_chains: Vec<(&'static Tool, Exclusion)>,
}

/// Returns the documents that `changes` affect, each with its first [`Impact`].
pub fn affected(changes: &Changes) -> AffectedReport {
    let view = &changes.after;
    let nested_projects = &view.walked_folders().nested_projects;
    let is_in_this_project = |file: &&str| {
        !nested_projects
            .iter()
            .any(|project| path::relative(project, file).is_some_and(|rest| !rest.is_empty()))
    };
    let changed: BTreeSet<&str> = changes
        .paths
        .iter()
        .map(String::as_str)
        .filter(is_in_this_project)
        .collect();
    let mut collector = ImpactCollector {
        changes,
        changed: &changed,
        impacts_by_document: BTreeMap::new(),
        invalid: Vec::new(),
    };
    if !changed.is_empty() {
        let folders: BTreeSet<&str> = changed.iter().map(|file| path::parent(file)).collect();
        let [before, after] = [&changes.before, view]
            .map(|snapshot_view| Inventory::of_project_and_extra_folders(snapshot_view, folders.iter().copied()));
        collector.record_changed_documents(&before, &after);
        collector.record_governing_documents(&after);
        for loader in tools::ALL {
            collector.record_lost_and_gained(*loader, [&before, &after]);
        }
    }
    let mut documents = Vec::new();
    for (path, mut impacts) in collector.impacts_by_document {
        if let Some((impact, changes)) = impacts.pop_first() {
            documents.push(Affected {
                is_deleted: !view.has(&path),
                path,
                impact,
                changes: changes.into_iter().collect(),
            });
        }
    }
    documents.sort_by_key(|document| document.impact);
    AffectedReport {
        documents,
        tools_with_invalid_chains: collector.invalid,
    }
}

/// Collects each document's impacts, with the changed files that cause them.
struct ImpactCollector<'a> {
    changes: &'a Changes,
    /// The changed paths, without those in nested projects.
    changed: &'a BTreeSet<&'a str>,
    impacts_by_document: BTreeMap<NamedPath, BTreeMap<Impact, BTreeSet<String>>>,
    /// The tools whose chain for a changed file is invalid, each with its first problem.
    invalid: Vec<(&'static Tool, Exclusion)>,
}

impl<'a> ImpactCollector<'a> {
    fn record(&mut self, document: &NamedPath, impact: Impact, change: &str) {
        self.impacts_by_document
            .entry(document.clone())
            .or_default()
            .entry(impact)
            .or_default()
            .insert(change.to_owned());
    }

    /// Returns the changed path that affects `document`. This can be a folder above it, if that folder is a link.
    fn changed_path_of(&self, document: &Document) -> Option<&'a str> {
        let mut paths = path::folders_from_root(&document.path)
            .rev()
            .chain([document.real.as_str()]);
        paths.find_map(|candidate| self.changed.get(candidate)).copied()
    }

    /// Records the documents that were added, edited or removed, and the documents that inherit from them.
    fn record_changed_documents(&mut self, before: &Inventory, after: &Inventory) {
        let view = &self.changes.after;
        let current_paths: BTreeSet<_> = after
            .documents()
            .map(|document| (&document.path, &document.real))
            .collect();
        let removed_documents = before
            .documents()
            .filter(|document| !current_paths.contains(&(&document.path, &document.real)));
        for document in after.documents().chain(removed_documents) {
            let Some(change) = self.changed_path_of(document) else {
                continue;
            };
            self.record(&document.path, Impact::Changed, change);
            let Some(loader) =
                tools::by_id(document.tool.id).filter(|_| document.loads() || document.is_refused_or_uncertain())
            else {
                continue;
            };
            let mut others = after
                .documents()
                .map(Rc::as_ref)
                .filter(|other| other.tool == document.tool && other.path != document.path);
            for dependent in loader.dependents(view, document, &mut others) {
                self.record(&dependent.path, Impact::Inherits, change);
            }
        }
    }

    /// Records the documents that load for a changed file. A document whose last governed file was deleted is `Lost`.
    fn record_governing_documents(&mut self, after: &Inventory) {
        let view = &self.changes.after;
        // A deletion counts only in a folder of the walk, because the files of other folders are not counted.
        let is_deleted = |file: &str| !view.has(file) && self.changes.before.walked_folders().has(path::parent(file));
        let governed_file_counts = self
            .changed
            .iter()
            .any(|file| is_deleted(file))
            .then(|| governed::file_counts_by_document(view));
        let mut unresolved_changes = Vec::new();
        for change in self.changed {
            for Chain {
                tool,
                documents,
                excluded,
                is_resolvable: valid,
            } in file_classes::active_chain_structures(view, &Target::file(*change), "")
            {
                for entry in &documents {
                    let governs_nothing = is_deleted(change)
                        && governed_file_counts
                            .as_ref()
                            .is_some_and(|counts| !counts.contains_key(&entry.document.real));
                    if let Some(impact) = impact_of(entry) {
                        self.record(
                            &entry.document.path,
                            if governs_nothing { Impact::Lost } else { impact },
                            change,
                        );
                    }
                }
                if !valid {
                    unresolved_changes.push((tool, *change));
                    if self.invalid.iter().all(|(known, _)| *known != tool) {
                        self.invalid
                            .extend(excluded.into_iter().next().map(|first| (tool, first)));
                    }
                }
            }
        }
        // Moving a file that a document's `tracks` names can make the tool's chains invalid.
        // Such chains list no documents, so match the patterns directly.
        for (tool, _) in self.invalid.clone() {
            let tool_documents = after.documents().filter(|document| document.tool == tool);
            let (documents, pattern_sets): (Vec<_>, _) = tool_documents
                .filter_map(|document| Some((document, (String::new(), document.scope.patterns()?.clone()))))
                .unzip();
            let index = PatternIndex::new(pattern_sets);
            for (_, change) in unresolved_changes.iter().filter(|(other, _)| *other == tool) {
                for found in index.matches(change) {
                    self.record(&documents[found.pattern_set_index].path, Impact::Tracks, change);
                }
            }
        }
    }

    /// Records the unchanged documents that now load for other files than before, because of a setting, an import,
    /// another document or a move.
    fn record_lost_and_gained(&mut self, loader: &'static dyn Loader, inventories: [&Inventory; 2]) {
        /// The most causes to list. It is unknown which of many changes was responsible, so a long list says little.
        const MOST_CAUSES: usize = 20;
        let tool_documents = || {
            inventories
                .iter()
                .flat_map(|side| side.documents())
                .filter(|document| document.tool == loader.tool())
        };
        if tool_documents().next().is_none() {
            return;
        }
        let Changes {
            before, after, renames, ..
        } = self.changes;
        // Side 0 of the comparison is the snapshot before the changes, and side 1 is the snapshot after them.
        let side = |view, is_before| Side {
            view,
            file_classes: FileClasses::even_where_undetected(loader),
            is_before,
        };
        let mut builder = PartitionBuilder::new(vec![side(&**before, true), side(after, false)], None);
        builder.add_changes(self.changes);
        let comparison = Comparison::new(
            builder.finish(),
            Texts::new(before, after, renames.clone()),
            ComparisonKind::SameTool,
        );
        let changed_settings: Vec<&str> = self
            .changed
            .iter()
            .copied()
            .filter(|file| loader.is_configured_by(file))
            .collect();
        let changed_documents: BTreeSet<&str> = tool_documents()
            .filter_map(|document| self.changed_path_of(document))
            .collect();
        for difference in comparison.differences(&[0, 1], Attribution::EveryDocumentWithSection) {
            let document = difference.delivery.document();
            // A group is a set of files that share their chains on both sides. Only those where the tool is in use
            // count.
            let is_active = |group: &usize| {
                let mut classes = comparison.partition.classes(*group);
                classes.any(|class| class.detection == file_classes::Detection::Active)
            };
            let files = comparison
                .partition
                .files_of(difference.groups.iter().copied().filter(is_active));
            if files.count == 0 || self.changed_path_of(document).is_some() {
                continue;
            }
            // `sides_with_text` is the set of sides that load the text.
            let impact = if difference.sides_with_text.has(0) {
                Impact::Lost
            } else {
                Impact::Gained
            };
            let changed_examples = files
                .examples
                .iter()
                .map(String::as_str)
                .filter(|file| self.changed.contains(file));
            let mut causes: Vec<&str> = changed_settings
                .iter()
                .chain(&changed_documents)
                .copied()
                .take(MOST_CAUSES)
                .collect();
            if causes.is_empty() {
                causes.extend(changed_examples);
            }
            if causes.is_empty() {
                causes.extend(self.changed.iter().take(MOST_CAUSES));
            }
            for cause in causes {
                self.record(&document.path, impact, cause);
            }
            for file in &changed_settings {
                self.record(&NamedPath::new(file), Impact::Changed, file);
            }
        }
    }
}

/// Returns how the entry's document is affected when a file that it loads for changes. Returns `None` if the document
/// applies to every file.
fn impact_of(entry: &Entry) -> Option<Impact> {
    match entry.reason.kind() {
        _ if entry.matches_everything() => None,
        ReasonKind::Tracks => Some(Impact::Tracks),
        ReasonKind::Pattern | ReasonKind::Folder => Some(Impact::Governs),
        ReasonKind::Import if entry.activation == Activation::OnTouch => Some(Impact::Governs),
        _ => (!entry.document.scope.folder().is_empty()).then_some(Impact::Governs),
    }
}

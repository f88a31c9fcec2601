//! Finds the documents that a set of changed files affects.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::governed;
use crate::analysis::compare::{Attribution, Basis, Comparison, PartitionBuilder, Side, Texts};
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
    Changed,
    Inherits,
    Tracks,
    Governs,
    /// The document's text stopped reaching some files.
    Lost,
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
pub struct Report {
    /// The affected documents, sorted by impact and then by path.
    pub documents: Vec<Affected>,
    /// The tools that could not say what governs the changed files, each with its first problem.
    pub invalid: Vec<(&'static Tool, Exclusion)>,
}

pub fn affected(changes: &Changes) -> Report {
    let view = &changes.after;
    let nested = &view.tree().nested;
    let is_in_this_project = |file: &&str| {
        !nested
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
        found: BTreeMap::new(),
        invalid: Vec::new(),
    };
    if !changed.is_empty() {
        let folders: BTreeSet<&str> = changed.iter().map(|file| path::parent(file)).collect();
        let [before, after] = [&changes.before, view].map(|side| Inventory::take(side, folders.iter().copied()));
        collector.changed_documents(&before, &after);
        collector.governing_documents(&after);
        for loader in tools::ALL {
            collector.documents_with_changed_reach(*loader, [&before, &after]);
        }
    }
    let mut documents = Vec::new();
    for (path, mut impacts) in collector.found {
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
    Report {
        documents,
        invalid: collector.invalid,
    }
}

/// Collects each document's impacts, with the changed files that cause them.
struct ImpactCollector<'a> {
    changes: &'a Changes,
    changed: &'a BTreeSet<&'a str>,
    found: BTreeMap<NamedPath, BTreeMap<Impact, BTreeSet<String>>>,
    invalid: Vec<(&'static Tool, Exclusion)>,
}

impl<'a> ImpactCollector<'a> {
    fn note(&mut self, document: &NamedPath, impact: Impact, change: &str) {
        self.found
            .entry(document.clone())
            .or_default()
            .entry(impact)
            .or_default()
            .insert(change.to_owned());
    }

    /// Returns the changed path that affects `document`. This can be a folder above it, if that folder is a link.
    fn change_to(&self, document: &Document) -> Option<&'a str> {
        let mut paths = path::lineage(&document.path).rev().chain([document.real.as_str()]);
        paths.find_map(|candidate| self.changed.get(candidate)).copied()
    }

    fn changed_documents(&mut self, before: &Inventory, after: &Inventory) {
        let view = &self.changes.after;
        let kept: BTreeSet<_> = after
            .documents()
            .map(|document| (&document.path, &document.real))
            .collect();
        let former = before
            .documents()
            .filter(|document| !kept.contains(&(&document.path, &document.real)));
        for document in after.documents().chain(former) {
            let Some(change) = self.change_to(document) else {
                continue;
            };
            self.note(&document.path, Impact::Changed, change);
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
                self.note(&dependent.path, Impact::Inherits, change);
            }
        }
    }

    fn governing_documents(&mut self, after: &Inventory) {
        let view = &self.changes.after;
        // In a folder that the directory walk skips, it is unknown which files remain.
        let is_gone = |file: &str| !view.has(file) && self.changes.before.tree().has(path::parent(file));
        let remaining_tallies = self
            .changed
            .iter()
            .any(|file| is_gone(file))
            .then(|| governed::tallies(view));
        let mut unresolved_changes = Vec::new();
        for change in self.changed {
            for Chain {
                tool,
                documents,
                excluded,
                valid,
            } in file_classes::outlines(view, &Target::file(*change), "")
            {
                for entry in &documents {
                    let governs_nothing = is_gone(change)
                        && remaining_tallies
                            .as_ref()
                            .is_some_and(|all| !all.contains_key(&entry.document.real));
                    if let Some(impact) = impact_of(entry) {
                        self.note(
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
            let (documents, members): (Vec<_>, _) = tool_documents
                .filter_map(|document| Some((document, (String::new(), document.scope.patterns()?.clone()))))
                .unzip();
            let index = PatternIndex::new(members);
            for (_, change) in unresolved_changes.iter().filter(|(other, _)| *other == tool) {
                for found in index.matches(change) {
                    self.note(&documents[found.member].path, Impact::Tracks, change);
                }
            }
        }
    }

    /// Records the documents that reach different files because of a setting, an import, another document or a move.
    fn documents_with_changed_reach(&mut self, loader: &'static dyn Loader, inventories: [&Inventory; 2]) {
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
        let side = |view, is_before| Side {
            view,
            file_classes: FileClasses::everywhere(loader),
            is_before,
        };
        let mut builder = PartitionBuilder::new(vec![side(&**before, true), side(after, false)], None);
        builder.add_changes(self.changes);
        let comparison = Comparison::new(
            builder.finish(),
            Texts::new(before, after, renames.clone()),
            Basis::SameTool,
        );
        let settings: Vec<&str> = self
            .changed
            .iter()
            .copied()
            .filter(|file| loader.is_steered_by(file))
            .collect();
        let documents: BTreeSet<&str> = tool_documents()
            .filter_map(|document| self.change_to(document))
            .collect();
        for difference in comparison.differences(&[0, 1], Attribution::EachDocument) {
            let document = difference.delivery.document();
            let is_active = |group: &usize| {
                let mut classes = comparison.partition.classes(*group);
                classes.any(|class| class.detection == file_classes::Detection::Active)
            };
            let files = comparison
                .partition
                .files_of(difference.groups.iter().copied().filter(is_active));
            if files.count == 0 || self.change_to(document).is_some() {
                continue;
            }
            let impact = if difference.holding.has(0) {
                Impact::Lost
            } else {
                Impact::Gained
            };
            let moved = files
                .examples
                .iter()
                .map(String::as_str)
                .filter(|file| self.changed.contains(file));
            let mut causes: Vec<&str> = settings.iter().chain(&documents).copied().take(MOST_CAUSES).collect();
            if causes.is_empty() {
                causes.extend(moved);
            }
            if causes.is_empty() {
                causes.extend(self.changed.iter().take(MOST_CAUSES));
            }
            for cause in causes {
                self.note(&document.path, impact, cause);
            }
            for file in &settings {
                self.note(&NamedPath::new(file), Impact::Changed, file);
            }
        }
    }
}

/// Returns the impact on a document of a change to a file it loads for, or `None` if it applies everywhere.
fn impact_of(entry: &Entry) -> Option<Impact> {
    match entry.reason.kind() {
        _ if entry.matches_everything() => None,
        ReasonKind::Tracks => Some(Impact::Tracks),
        ReasonKind::Pattern | ReasonKind::Folder => Some(Impact::Governs),
        ReasonKind::Import if entry.activation == Activation::OnTouch => Some(Impact::Governs),
        _ => (!entry.document.scope.folder().is_empty()).then_some(Impact::Governs),
    }
}

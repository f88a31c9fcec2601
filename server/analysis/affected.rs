//! Which documents a set of changed files touches.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::check::Inventory;
use super::resolve::resolve;
use crate::loaders;
use crate::model::{Document, Exclusion, Filters, LeftOut, Reason, Target, Tool};
use crate::project::changes::Changes;
use crate::project::{Disk, View};
use crate::syntax::glob::Pathspec;
use crate::syntax::path;

/// A document has the first of these that holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    Changed,
    Inherits,
    Tracks,
    Governs,
}

impl Impact {
    pub fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Inherits => "inherits",
            Self::Tracks => "tracks",
            Self::Governs => "governs",
        }
    }
}

pub struct Affected {
    pub path: String,
    pub impact: Impact,
    /// The changed files that give it that impact.
    pub changes: Vec<String>,
    pub is_deleted: bool,
}

#[derive(Default)]
pub struct Report {
    /// By impact, then by path.
    pub documents: Vec<Affected>,
    /// The tools that could not say what governs the changed files, each with its first problem.
    pub invalid: Vec<(&'static Tool, Exclusion)>,
}

/// `disk` is the one under `view`; deleted documents are laid over it to recognise them.
pub fn affected(view: &View, disk: impl Disk + 'static, changes: &Changes) -> Report {
    let nested = &view.tree().nested;
    let is_own =
        |file: &&str| !nested.iter().any(|project| path::relative(project, file).is_some_and(|rest| !rest.is_empty()));
    let changed: BTreeSet<&str> = changes.paths.iter().map(String::as_str).filter(is_own).collect();
    let inventory = Inventory::take(view, changed.iter().map(|file| path::parent(file)));
    let present: Vec<&Document> = inventory.documents().map(Rc::as_ref).collect();
    let deleted = deleted_documents(view, disk, changes, &changed);

    let mut found = BTreeMap::<String, BTreeMap<Impact, BTreeSet<String>>>::new();
    let mut note = |document: &Document, impact, change: &str| {
        found.entry(document.path.clone()).or_default().entry(impact).or_default().insert(change.to_owned());
    };
    for document in present.iter().copied().chain(deleted.iter().map(Rc::as_ref)) {
        let Some(change) = changed.get(&*document.path).or_else(|| changed.get(document.identity())) else { continue };
        note(document, Impact::Changed, change);
        let can_pass_on = document.left_out.as_ref().is_none_or(|(reason, _)| matches!(reason, LeftOut::Refused(_)));
        for loader in loaders::ALL.iter().filter(|loader| can_pass_on && loader.tool() == document.tool) {
            let mut others =
                present.iter().copied().filter(|other| other.tool == document.tool && other.path != document.path);
            loader.heirs(view, document, &mut others).into_iter().for_each(|heir| note(heir, Impact::Inherits, change));
        }
    }
    let mut report = Report::default();
    for change in &changed {
        let answer = resolve(view, &Target::file(*change), &Filters::default());
        for entry in answer.chains.iter().flat_map(|chain| &chain.documents) {
            match entry.reason {
                _ if entry.matches_everything() => {}
                Reason::Tracks => note(&entry.document, Impact::Tracks, change),
                Reason::Pattern | Reason::Folder => note(&entry.document, Impact::Governs, change),
                _ if !entry.document.scope.folder.is_empty() => note(&entry.document, Impact::Governs, change),
                _ => {}
            }
        }
        // Moving a tracked file is the likeliest way to break a tree, and then its document matters most.
        for (tool, _) in answer.invalid() {
            let tracks = |document: &&&Document| {
                document
                    .scope
                    .pathspecs
                    .iter()
                    .any(|(text, _)| Pathspec::parse(text).is_some_and(|spec| spec.matches(change)))
            };
            present
                .iter()
                .filter(|document| document.tool == tool)
                .filter(tracks)
                .for_each(|document| note(document, Impact::Tracks, change));
        }
        let news = answer.invalid().find(|(tool, _)| report.invalid.iter().all(|(known, _)| known != tool));
        report.invalid.extend(news.map(|(tool, first)| (tool, first.clone())));
    }
    report.documents.extend(found.into_iter().filter_map(|(path, mut impacts)| {
        let (impact, changes) = impacts.pop_first()?;
        Some(Affected { is_deleted: !view.has(&path), path, impact, changes: changes.into_iter().collect() })
    }));
    report.documents.sort_by_key(|document| document.impact);
    report
}

fn deleted_documents(
    view: &View,
    disk: impl Disk + 'static,
    changes: &Changes,
    changed: &BTreeSet<&str>,
) -> Vec<Rc<Document>> {
    let endings: Vec<_> = loaders::ALL
        .iter()
        .flat_map(|loader| loader.name_endings(view))
        .chain([".md", ".mdc", ".yaml"].map(String::from))
        .collect();
    let may_be_document = |file: &&str| endings.iter().any(|ending| path::ends_with_any_case(file, ending));
    let gone: Vec<&str> = changed.iter().copied().filter(may_be_document).filter(|file| !view.has(file)).collect();
    let mut before = View::snapshot(disk, view.chosen_tools.clone());
    for (file, text) in changes.earlier_texts(&gone) {
        before.set_buffer(file, Some(text.into()));
    }
    let inventory = Inventory::along(&before, gone.iter().map(|file| path::parent(file)));
    inventory.documents().filter(|document| before.has_buffer(&document.path)).cloned().collect()
}

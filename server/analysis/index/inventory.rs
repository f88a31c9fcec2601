//! Every document of a project, as each active tool reads it.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{detect, personal};
use crate::db::View;
use crate::model::{Diagnostic, Document, Filters, Kind, Severity, Tool};
use crate::syntax::path;
use crate::tools::{self, Survey};

/// The documents and findings of one folder, for the tools that are active there.
pub struct FolderReport {
    pub folder: String,
    pub documents: Vec<Rc<Document>>,
    /// The findings other than those that each document carries.
    pub diagnostics: Vec<Diagnostic>,
}

pub fn folder_report(view: &View, folder: &str) -> Rc<FolderReport> {
    view.memo(folder, survey)
}

fn survey(view: &View, folder: &str) -> FolderReport {
    let mut report = FolderReport {
        folder: folder.to_owned(),
        documents: Vec::new(),
        diagnostics: Vec::new(),
    };
    if personal::is_users_folder(view) {
        report.documents.extend(
            folder
                .is_empty()
                .then(|| personal::in_users_folder(view))
                .into_iter()
                .flatten(),
        );
        return report;
    }
    for loader in detect::active(view, folder) {
        let survey = loader.survey(view, folder);
        report.diagnostics.extend(survey.diagnostics);
        report.documents.extend(survey.documents);
    }
    for loader in detect::implied(view, folder) {
        report.add_as_info(&loader.survey(view, folder));
    }
    report
}

impl FolderReport {
    /// Adds the findings of a tool that may not be in use, at info level at most. Skips those that a document of an
    /// active tool already reports.
    fn add_as_info(&mut self, survey: &Survey) {
        let document_findings = survey.documents.iter().flat_map(|document| &document.diagnostics);
        for found in survey.diagnostics.iter().chain(document_findings) {
            let mut known = self.documents.iter().flat_map(|document| &document.diagnostics);
            if !known.any(|other| (&other.path, &other.span, other.code) == (&found.path, &found.span, found.code)) {
                self.diagnostics.push(Diagnostic {
                    severity: found.severity.max(Severity::Info),
                    ..found.clone()
                });
            }
        }
    }
}

/// Returns the file at `path` as each active tool reads it, without a directory walk.
pub fn documents_at(view: &View, path: &str) -> Vec<Rc<Document>> {
    Inventory::along(view, [path::parent(path)])
        .documents()
        .filter(|document| document.is_at(path))
        .cloned()
        .collect()
}

/// Returns the populated folders in byte order: the root, and each walked folder that contains a file or folder whose
/// name some tool looks for.
pub fn populated_folders(view: &View) -> Rc<Vec<String>> {
    view.memo("", all_populated)
}

/// The ids of the tools that an answer shows for some file of the project.
pub fn tools_in_use(view: &View) -> Rc<BTreeSet<&'static str>> {
    view.memo_steady("", shown_anywhere)
}

fn shown_anywhere(view: &View, _: &str) -> BTreeSet<&'static str> {
    let folders = populated_folders(view);
    let shown = folders
        .iter()
        .flat_map(|folder| detect::shown(view, folder, &Filters::default()));
    shown.map(|loader| loader.tool().id).collect()
}

/// Whether `folder` is in `populated`, the sorted result of [`populated_folders`].
pub fn is_populated(populated: &[String], folder: &str) -> bool {
    populated.binary_search_by(|known| known.as_str().cmp(folder)).is_ok()
}

/// The result of [`populated_folders`] as a set, for fast lookups.
pub struct Populated(FxHashSet<String>);

impl Populated {
    pub fn of(view: &View) -> Rc<Self> {
        view.memo("", populated_set)
    }

    /// Returns the nearest populated folder at or above `folder`.
    pub fn nearest<'a>(&self, folder: &'a str) -> &'a str {
        let mut outer = folder;
        while !outer.is_empty() && !self.0.contains(outer) {
            outer = path::parent(outer);
        }
        outer
    }
}

fn populated_set(view: &View, _: &str) -> Populated {
    Populated(populated_folders(view).iter().cloned().collect())
}

fn all_populated(view: &View, _: &str) -> Vec<String> {
    view.tree()
        .batches()
        .flat_map(|batch| view.memo_steady(batch, populated_in).to_vec())
        .collect()
}

fn populated_in(view: &View, batch: &str) -> Vec<String> {
    let endings = view.memo_steady("", endings_by_last_byte);
    let is_populated =
        |folder: &&String| folder.is_empty() || view.list(folder).iter().any(|(name, _)| has_ending(&endings, name));
    view.tree().batch(batch).iter().filter(is_populated).cloned().collect()
}

/// Whether some tool looks at a file or folder of this name.
pub fn is_of_interest(view: &View, name: &str) -> bool {
    has_ending(&view.memo_steady("", endings_by_last_byte), name)
}

fn has_ending(endings: &[Vec<String>], name: &str) -> bool {
    let mut with_same_last_byte = endings[last_byte(name)].iter();
    with_same_last_byte.any(|ending| path::ends_with_any_case(name, ending))
}

/// Groups the name endings by last byte. Most names fail on that byte, so the search costs far less than walking.
fn endings_by_last_byte(view: &View, _: &str) -> Vec<Vec<String>> {
    let all: BTreeSet<String> = tools::ALL.iter().flat_map(|loader| loader.name_endings(view)).collect();
    let mut endings = vec![Vec::new(); 256];
    for ending in all {
        endings[last_byte(&ending)].push(ending);
    }
    endings
}

fn last_byte(name: &str) -> usize {
    name.bytes().last().unwrap_or_default().to_ascii_lowercase().into()
}

/// Runs a query for each populated folder. Results are also memoised in groups, so an edit needs few lookups.
fn query_populated_folders<T: 'static>(view: &View, query: impl Fn(&View, &str) -> T + Copy + 'static) -> Vec<Rc<T>> {
    /// The number of folders whose results are memoised together.
    const FOLDERS_PER_GROUP: usize = 32;
    let group_from = move |view: &View, first: &str| -> Vec<Rc<T>> {
        let populated = populated_folders(view);
        let start = populated.partition_point(|folder| folder.as_str() < first);
        let group = populated[start..].iter().take(FOLDERS_PER_GROUP);
        group.map(|folder| view.memo(folder, query)).collect()
    };
    let populated = populated_folders(view);
    let mut all = Vec::with_capacity(populated.len());
    for group in populated.chunks(FOLDERS_PER_GROUP) {
        all.extend_from_slice(&view.memo(&group[0], group_from));
    }
    all
}

/// Surveys the folders while git loads its index. The root comes last, since only its findings need the index.
fn survey_while_git_index_loads(view: &View, populated: &[String]) {
    if detect::active(view, "")
        .iter()
        .any(|loader| loader.needs_git_index(view))
    {
        view.prefetch_git_index();
        for folder in populated.iter().rev() {
            folder_report(view, folder);
        }
    }
}

/// The documents of a project, or of a part of it.
pub struct Inventory {
    pub reports: Vec<Rc<FolderReport>>,
    /// Whether all walked folders are covered. If so, `reports` starts with the reports of [`populated_folders`].
    pub is_whole: bool,
}

impl Inventory {
    /// Takes the inventory of the whole project. `extra_folders` adds folders that the user pointed at, even if the
    /// directory walk skips them.
    pub fn take<'a>(view: &View, extra_folders: impl IntoIterator<Item = &'a str>) -> Self {
        let (tree, populated) = (view.tree(), populated_folders(view));
        let skipped: BTreeSet<&str> = extra_folders
            .into_iter()
            .filter(|folder| !tree.has(folder))
            .flat_map(path::lineage)
            .filter(|folder| !tree.has(folder))
            .collect();
        if !view.is_live() {
            survey_while_git_index_loads(view, &populated);
        }
        let mut reports = query_populated_folders(view, survey);
        for folder in skipped {
            reports.push(folder_report(view, folder));
        }
        Self {
            reports,
            is_whole: true,
        }
    }

    /// Takes the inventory of these folders and their ancestors, without a directory walk.
    pub fn along<'a>(view: &View, folders: impl IntoIterator<Item = &'a str>) -> Self {
        let folders: BTreeSet<&str> = folders.into_iter().flat_map(path::lineage).collect();
        Self {
            reports: folders.into_iter().map(|folder| folder_report(view, folder)).collect(),
            is_whole: false,
        }
    }

    /// Runs a memoised query for each folder of the inventory.
    pub fn ask_folders<T: 'static>(
        &self,
        view: &View,
        query: impl Fn(&View, &str) -> T + Copy + 'static,
    ) -> Vec<Rc<T>> {
        let mut all = match self.is_whole {
            true => query_populated_folders(view, query),
            false => Vec::new(),
        };
        for report in self.reports.iter().skip(all.len()) {
            all.push(view.memo(&report.folder, query));
        }
        all
    }

    /// Returns all documents. A file appears once for each tool that looks at it.
    pub fn documents(&self) -> impl Iterator<Item = &Rc<Document>> {
        self.reports.iter().flat_map(|report| &report.documents)
    }

    /// Counts the rules that none of the wanted tools loads by itself, because they load on request or have errors.
    pub fn idle_rules(&self, is_wanted: impl Fn(&Tool) -> bool) -> usize {
        let rules = self
            .documents()
            .filter(|document| document.kind == Kind::Rule && is_wanted(document.tool));
        let (working, idle): (Vec<_>, Vec<_>) = rules.partition(|rule| rule.loads() && !rule.has_misread_patterns());
        let [working, idle] =
            [working, idle].map(|rules| BTreeSet::from_iter(rules.into_iter().map(|rule| &rule.real)));
        idle.difference(&working).count()
    }

    /// Finds the problems that are not visible from any single folder.
    pub fn cross_check(&self, view: &View) -> Vec<Diagnostic> {
        let mut by_tool = FxHashMap::<&str, Vec<&Document>>::default();
        for document in self.documents() {
            by_tool.entry(document.tool.id).or_default().push(document);
        }
        let mut found = Vec::new();
        for loader in tools::ALL {
            let own = by_tool.remove(loader.tool().id).unwrap_or_default();
            found.extend(loader.cross_check(view, &own));
        }
        found
    }
}

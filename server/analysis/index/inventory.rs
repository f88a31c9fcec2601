//! Lists every document of a project, as each active tool reads it.
//!
//! A tool is *active* where the user chose it or a marker shows its use. It is *implied* where it has no marker, but
//! would read the documents. A folder is *populated* if it is the root, or holds a name that some tool looks for.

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
    /// The findings that are not already in the `diagnostics` of one of `documents`.
    pub diagnostics: Vec<Diagnostic>,
}

/// Returns the memoised documents and findings of `folder`.
pub fn folder_report(view: &View, folder: &str) -> Rc<FolderReport> {
    view.memo(folder, survey_folder)
}

fn survey_folder(view: &View, folder: &str) -> FolderReport {
    let mut report = FolderReport {
        folder: folder.to_owned(),
        documents: Vec::new(),
        diagnostics: Vec::new(),
    };
    // A personal folder such as `~/.claude` is not a project. All its documents are reported at its root.
    if personal::is_root_in_personal_folder(view) {
        report.documents.extend(
            folder
                .is_empty()
                .then(|| personal::documents_of_personal_root(view))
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
        for finding in survey.diagnostics.iter().chain(document_findings) {
            let mut already_reported = self.documents.iter().flat_map(|document| &document.diagnostics);
            if !already_reported
                .any(|other| (&other.path, &other.span, other.code) == (&finding.path, &finding.span, finding.code))
            {
                self.diagnostics.push(Diagnostic {
                    severity: finding.severity.max(Severity::Info),
                    ..finding.clone()
                });
            }
        }
    }
}

/// Returns the file at `path` as each active tool reads it, without a directory walk.
pub fn documents_at(view: &View, path: &str) -> Vec<Rc<Document>> {
    Inventory::of_folders_and_ancestors(view, [path::parent(path)])
        .documents()
        .filter(|document| document.is_at(path))
        .cloned()
        .collect()
}

/// Returns the populated folders in byte order: the root, and each walked folder that contains a file or folder whose
/// name some tool looks for.
pub fn folders_that_may_hold_documents(view: &View) -> Rc<Vec<String>> {
    view.memo("", find_populated_folders)
}

/// Returns the ids of the tools that are active or implied anywhere in the project.
pub fn tools_in_use(view: &View) -> Rc<BTreeSet<&'static str>> {
    view.memo_with_equality_check("", find_tools_in_use)
}

fn find_tools_in_use(view: &View, _: &str) -> BTreeSet<&'static str> {
    let folders = folders_that_may_hold_documents(view);
    let loaders = folders
        .iter()
        .flat_map(|folder| detect::tools_to_report(view, folder, &Filters::default()));
    loaders.map(|loader| loader.tool().id).collect()
}

/// Whether `folder` is in `populated`, the sorted result of [`folders_that_may_hold_documents`].
pub fn is_among_document_folders(populated: &[String], folder: &str) -> bool {
    populated.binary_search_by(|known| known.as_str().cmp(folder)).is_ok()
}

/// The result of [`folders_that_may_hold_documents`] as a set, for fast lookups.
pub struct FoldersThatMayHoldDocuments(FxHashSet<String>);

impl FoldersThatMayHoldDocuments {
    pub fn of(view: &View) -> Rc<Self> {
        view.memo("", populated_set)
    }

    /// Returns the nearest populated folder at or above `folder`.
    pub fn nearest<'a>(&self, folder: &'a str) -> &'a str {
        let mut ancestor = folder;
        while !ancestor.is_empty() && !self.0.contains(ancestor) {
            ancestor = path::parent(ancestor);
        }
        ancestor
    }
}

fn populated_set(view: &View, _: &str) -> FoldersThatMayHoldDocuments {
    FoldersThatMayHoldDocuments(folders_that_may_hold_documents(view).iter().cloned().collect())
}

fn find_populated_folders(view: &View, _: &str) -> Vec<String> {
    view.walked_folders()
        .batches()
        .flat_map(|batch| {
            view.memo_with_equality_check(batch, populated_folders_in_batch)
                .to_vec()
        })
        .collect()
}

/// Returns the populated folders in a batch, which is a group of the walk's folders that is named by its first folder.
fn populated_folders_in_batch(view: &View, batch: &str) -> Vec<String> {
    let suffixes = view.memo_with_equality_check("", suffixes_by_last_byte);
    let is_populated = |folder: &&String| {
        folder.is_empty()
            || view
                .list(folder)
                .iter()
                .any(|(name, _)| has_known_suffix(&suffixes, name))
    };
    view.walked_folders()
        .batch(batch)
        .iter()
        .filter(is_populated)
        .cloned()
        .collect()
}

/// Whether some tool looks at a file or folder of this name.
pub fn is_name_that_tools_look_for(view: &View, name: &str) -> bool {
    has_known_suffix(&view.memo_with_equality_check("", suffixes_by_last_byte), name)
}

/// Whether `name` ends with one of `suffixes`, which is the result of [`suffixes_by_last_byte`]. Ignores letter case.
fn has_known_suffix(suffixes: &[Vec<String>], name: &str) -> bool {
    let mut with_same_last_byte = suffixes[last_byte(name)].iter();
    with_same_last_byte.any(|suffix| path::ends_with_any_case(name, suffix))
}

/// Returns the suffixes of the file and folder names that tools look for, indexed by their last byte in lower case. The
/// index lets most names be rejected without comparing any suffix.
fn suffixes_by_last_byte(view: &View, _: &str) -> Vec<Vec<String>> {
    let all: BTreeSet<String> = tools::ALL
        .iter()
        .flat_map(|loader| loader.name_suffixes(view))
        .collect();
    let mut suffixes = vec![Vec::new(); 256];
    for suffix in all {
        suffixes[last_byte(&suffix)].push(suffix);
    }
    suffixes
}

fn last_byte(name: &str) -> usize {
    name.bytes().last().unwrap_or_default().to_ascii_lowercase().into()
}

/// Runs a query for each populated folder. Results are also memoised in groups, so an edit needs few lookups.
fn query_populated_folders<T: 'static>(view: &View, query: impl Fn(&View, &str) -> T + Copy + 'static) -> Vec<Rc<T>> {
    /// The number of folders whose results are memoised together.
    const FOLDERS_PER_GROUP: usize = 32;
    let query_group = move |view: &View, first: &str| -> Vec<Rc<T>> {
        let populated = folders_that_may_hold_documents(view);
        let start = populated.partition_point(|folder| folder.as_str() < first);
        let group = populated[start..].iter().take(FOLDERS_PER_GROUP);
        group.map(|folder| view.memo(folder, query)).collect()
    };
    let populated = folders_that_may_hold_documents(view);
    let mut all = Vec::with_capacity(populated.len());
    for group in populated.chunks(FOLDERS_PER_GROUP) {
        all.extend_from_slice(&view.memo(&group[0], query_group));
    }
    all
}

/// Surveys the folders while git loads its index, if a tool needs that. The root comes last, since only its findings
/// need the index.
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
    /// The report of each covered folder.
    pub folder_reports: Vec<Rc<FolderReport>>,
    /// Whether all walked folders are covered. If so, `reports` starts with the reports of [`folders_that_may_hold_documents`].
    pub covers_whole_project: bool,
}

impl Inventory {
    /// Takes the inventory of the whole project. `extra_folders` adds folders that the user pointed at, even if the
    /// directory walk skips them.
    pub fn of_project_and_extra_folders<'a>(view: &View, extra_folders: impl IntoIterator<Item = &'a str>) -> Self {
        let (tree, populated) = (view.walked_folders(), folders_that_may_hold_documents(view));
        let unwalked_folders: BTreeSet<&str> = extra_folders
            .into_iter()
            .filter(|folder| !tree.has(folder))
            .flat_map(path::folders_from_root)
            .filter(|folder| !tree.has(folder))
            .collect();
        if !view.tracks_changes() {
            survey_while_git_index_loads(view, &populated);
        }
        let mut reports = query_populated_folders(view, survey_folder);
        for folder in unwalked_folders {
            reports.push(folder_report(view, folder));
        }
        Self {
            folder_reports: reports,
            covers_whole_project: true,
        }
    }

    /// Takes the inventory of these folders and their ancestors, without a directory walk.
    pub fn of_folders_and_ancestors<'a>(view: &View, folders: impl IntoIterator<Item = &'a str>) -> Self {
        let folders: BTreeSet<&str> = folders.into_iter().flat_map(path::folders_from_root).collect();
        Self {
            folder_reports: folders.into_iter().map(|folder| folder_report(view, folder)).collect(),
            covers_whole_project: false,
        }
    }

    /// Runs a memoised query for each folder of the inventory.
    pub fn query_each_folder<T: 'static>(
        &self,
        view: &View,
        query: impl Fn(&View, &str) -> T + Copy + 'static,
    ) -> Vec<Rc<T>> {
        let mut all = match self.covers_whole_project {
            true => query_populated_folders(view, query),
            false => Vec::new(),
        };
        for report in self.folder_reports.iter().skip(all.len()) {
            all.push(view.memo(&report.folder, query));
        }
        all
    }

    /// Returns all documents. A file appears once for each tool that looks at it.
    pub fn documents(&self) -> impl Iterator<Item = &Rc<Document>> {
        self.folder_reports.iter().flat_map(|report| &report.documents)
    }

    /// Counts the rule files that no tool accepted by `is_wanted` loads automatically, because they load only on
    /// request or have errors.
    pub fn count_rules_not_loaded_automatically(&self, is_wanted: impl Fn(&Tool) -> bool) -> usize {
        let rules = self
            .documents()
            .filter(|document| document.kind == Kind::Rule && is_wanted(document.tool));
        let (working, idle): (Vec<_>, Vec<_>) = rules.partition(|rule| rule.loads() && !rule.has_misread_patterns());
        let [working, idle] =
            [working, idle].map(|rules| BTreeSet::from_iter(rules.into_iter().map(|rule| &rule.real)));
        idle.difference(&working).count()
    }

    /// Finds the problems that are not visible from any single folder.
    pub fn diagnostics_across_folders(&self, view: &View) -> Vec<Diagnostic> {
        let mut by_tool = FxHashMap::<&str, Vec<&Document>>::default();
        for document in self.documents() {
            by_tool.entry(document.tool.id).or_default().push(document);
        }
        let mut findings = Vec::new();
        for loader in tools::ALL {
            let tool_documents = by_tool.remove(loader.tool().id).unwrap_or_default();
            findings.extend(loader.cross_check(view, &tool_documents));
        }
        findings
    }
}

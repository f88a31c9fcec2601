//! Every document of a project, and everything that is wrong with them.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{config, detect, rot, weight};
use crate::loaders;
use crate::model::{Code, Diagnostic, Document, Severity};
use crate::project::View;
use crate::syntax::{CURLY_QUOTES, lines, path};

/// What one folder gives the tools that are active there.
#[derive(Default)]
pub struct FolderReport {
    folder: String,
    pub documents: Vec<Rc<Document>>,
    diagnostics: Vec<Diagnostic>,
}

pub fn folder_report(view: &View, folder: &str) -> Rc<FolderReport> {
    view.memo(folder, |view, folder| {
        let mut report = FolderReport { folder: folder.to_owned(), ..FolderReport::default() };
        let active = detect::active(view, folder);
        if detect::chosen(view).is_none() {
            let others = loaders::ALL.iter().filter(|loader| active.iter().all(|other| other.tool() != loader.tool()));
            report.diagnostics.extend(others.flat_map(|loader| loader.undetected(view, folder)));
        }
        for loader in active.iter() {
            let survey = loader.survey(view, folder);
            report.diagnostics.extend(survey.documents.iter().flat_map(|document| &document.diagnostics).cloned());
            report.diagnostics.extend(survey.diagnostics);
            report.documents.extend(survey.documents);
        }
        report
    })
}

/// How each active tool reads the file at `path`, found without a walk.
pub fn documents_at(view: &View, path: &str) -> Vec<Rc<Document>> {
    let inventory = Inventory::along(view, [path::parent(path)]);
    inventory.documents().filter(|document| document.path == path || document.identity() == path).cloned().collect()
}

/// The walked folders that hold a name of interest to some tool.
pub fn populated_folders(view: &View) -> Rc<Vec<String>> {
    view.memo("", |view, _| {
        // Most names fail on their last byte, which keeps this far cheaper than the walk.
        let mut by_last_byte = vec![BTreeSet::new(); 256];
        for ending in loaders::ALL.iter().flat_map(|loader| loader.name_endings(view)) {
            let last = ending.bytes().last().unwrap_or_default().to_ascii_lowercase();
            by_last_byte[usize::from(last)].insert(ending);
        }
        let is_of_interest = |name: &str| {
            let last = name.bytes().last().unwrap_or_default().to_ascii_lowercase();
            by_last_byte[usize::from(last)].iter().any(|ending| path::ends_with_any_case(name, ending))
        };
        let tree = view.tree();
        let populated = tree
            .folders
            .iter()
            .filter(|(folder, listing)| folder.is_empty() || listing.iter().any(|(name, _)| is_of_interest(name)));
        populated.map(|(folder, _)| folder.clone()).collect()
    })
}

/// The documents of a project, or of a part of it.
pub struct Inventory {
    reports: Vec<Rc<FolderReport>>,
    /// It covers the whole walk.
    is_whole: bool,
}

impl Inventory {
    /// `also` names folders to look at even if the walk skips them, because the user pointed there.
    pub fn take<'a>(view: &View, also: impl IntoIterator<Item = &'a str>) -> Self {
        let populated = populated_folders(view);
        let is_skipped = |folder: &&str| populated.binary_search_by(|known| known.as_str().cmp(folder)).is_err();
        let skipped: BTreeSet<&str> = also.into_iter().flat_map(path::lineage).filter(is_skipped).collect();
        let folders = populated.iter().map(String::as_str).chain(skipped);
        Self { reports: folders.map(|folder| folder_report(view, folder)).collect(), is_whole: true }
    }

    /// Only what lies on the way to these folders, which takes no walk.
    pub fn along<'a>(view: &View, folders: impl IntoIterator<Item = &'a str>) -> Self {
        let folders: BTreeSet<&str> = folders.into_iter().flat_map(path::lineage).collect();
        Self { reports: folders.into_iter().map(|folder| folder_report(view, folder)).collect(), is_whole: false }
    }

    /// A file appears once for each tool that looks at it.
    pub fn documents(&self) -> impl Iterator<Item = &Rc<Document>> {
        self.reports.iter().flat_map(|report| &report.documents)
    }

    /// By path and position. One fault is one diagnostic, however many tools share it.
    pub fn diagnostics(&self, view: &View) -> Vec<Diagnostic> {
        let config = config::get(view);
        let compared = loaders::ALL.iter().flat_map(|loader| {
            loader
                .compare(view, &mut self.documents().map(Rc::as_ref).filter(|document| document.tool == loader.tool()))
        });
        let surveyed = self.reports.iter().flat_map(|report| &report.diagnostics).chain(&config.diagnostics).cloned();
        let mut all: Vec<_> = compared.chain(surveyed).collect();
        if self.is_whole {
            self.reports.iter().for_each(|report| all.extend_from_slice(&rot::in_folder(view, &report.folder)));
            all.extend(weight::over_budget(view, self, &config));
            all.extend(view.tree().misnamed.iter().map(|folder| unchecked_folder(folder)));
        }
        let mut all = merge(view, all);
        all.retain_mut(|diagnostic| {
            let severity = config
                .severity(diagnostic)
                .filter(|_| !config.excludes(&diagnostic.path) && !is_silenced(view, diagnostic));
            severity.map(|severity| diagnostic.severity = severity).is_some()
        });
        all.iter_mut().for_each(|diagnostic| blame_curly_quotes(view, diagnostic));
        all
    }
}

/// Only info, since it may hold no document at all.
fn unchecked_folder(folder: &str) -> Diagnostic {
    let message = "Documents in this folder are not checked: its name is not UTF-8".to_owned();
    let mut info = Diagnostic::new(folder, 0..0, Severity::Info, Code::Unreadable, message);
    info.help("rename it");
    info
}

/// They look like quotes, so whatever error they cause in any format is baffling without this.
fn blame_curly_quotes(view: &View, diagnostic: &mut Diagnostic) {
    let is_at_one = || {
        view.text(&diagnostic.path).is_some_and(|source| {
            source.text.get(diagnostic.span.start..).is_some_and(|rest| rest.starts_with(CURLY_QUOTES))
        })
    };
    if diagnostic.is_error() && diagnostic.span != (0..0) && is_at_one() {
        diagnostic.help("replace the curly quotes with straight ones");
    }
}

/// By a comment on its line, or alone on the line above. An error cannot be: the document would still not load.
fn is_silenced(view: &View, diagnostic: &Diagnostic) -> bool {
    let Some(source) = (!diagnostic.is_error()).then(|| view.text(&diagnostic.path)).flatten() else { return false };
    let (text, own) = (&source.text, lines::line_at(&source.text, diagnostic.span.start));
    let before = text[..own.start].strip_suffix("\r\n").or_else(|| text[..own.start].strip_suffix(['\n', '\r']));
    let above = before
        .map(|before| text[lines::line_at(text, before.len())].trim_start())
        .filter(|line| line.starts_with("<!--") || line.starts_with("# whichrules"));
    above.into_iter().chain([&text[own]]).filter_map(|line| line.split_once("whichrules-ignore")).any(
        |(start, rest)| {
            let mut named = rest
                .split("-->")
                .next()
                .unwrap_or_default()
                .split([' ', ',', ':'])
                .filter_map(Code::from_name)
                .peekable();
            (start.trim_end().ends_with("<!--") || start.trim_end().ends_with('#'))
                && (named.peek().is_none() || named.any(|code| code == diagnostic.code))
        },
    )
}

/// One fault is one diagnostic, through however many links it was seen. It stays on the file itself if it was seen there.
fn merge(view: &View, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    fn place(diagnostic: &Diagnostic) -> (usize, usize, Code) {
        (diagnostic.span.start, diagnostic.span.end, diagnostic.code)
    }
    let real = |found: &Diagnostic| {
        (found.span != (0..0))
            .then(|| view.locate(&found.path).ok())
            .flatten()
            .map_or_else(|| found.path.clone(), |place| place.real)
    };
    let mut found: Vec<_> = diagnostics.into_iter().map(|found| (real(&found), found)).collect();
    found.sort_by(|(a, first), (b, second)| {
        (a, place(first), first.severity, *a != first.path).cmp(&(b, place(second), second.severity, *b != second.path))
    });
    found.dedup_by(|(a, later), (b, kept)| {
        let is_same = (a, place(later)) == (b, place(kept));
        if is_same {
            later.tools.retain(|tool| !kept.tools.contains(tool));
            kept.tools.append(&mut later.tools);
        }
        is_same
    });
    let mut merged: Vec<_> = found.into_iter().map(|(_, found)| found).collect();
    merged.sort_by(|a, b| (&a.path, place(a)).cmp(&(&b.path, place(b))));
    merged
}

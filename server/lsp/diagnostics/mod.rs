//! Keeps each project's diagnostics current, and sends those that differ from what the client has.

mod duplicates;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use rustc_hash::FxHashMap;
use tokio::sync::oneshot;
use tower_lsp_server::ls_types as lsp;
use tower_lsp_server::ls_types::{DiagnosticRelatedInformation, Location, PublishDiagnosticsParams, Uri};

use super::capabilities::ClientSupport;
use super::convert::Positions;
use super::open_files::{OpenFile, OpenFiles, ProjectFile};
use super::outbox::{Outbox, Outgoing};
use super::project::OpenProject;
use crate::analysis::check;
use crate::analysis::finding::{self, Finding};
use crate::analysis::index::{inventory, personal};
use crate::db::cancel::{Cancelled, ShouldCancel, cancellable};
use crate::db::git_error::GitError;
use crate::model::{Diagnostic, RealPath, Related};
use crate::syntax::path;
use duplicates::DuplicateFindings;

/// An open file, with its location in the project.
type LocatedOpenFile<'a> = (&'a OpenFile, &'a ProjectFile);
/// The diagnostics of a file, under each URI by which the client knows the file. Symbolic links can give it several.
type DiagnosticsByUri = BTreeMap<Uri, Vec<lsp::Diagnostic>>;

/// The diagnostics last sent for one file. This is a compact form of [`DiagnosticsByUri`], because it is kept for every
/// file with a finding.
type SentDiagnostics = Box<[(Uri, Box<[lsp::Diagnostic]>)]>;

/// The state that keeps the client's diagnostics current: each project's findings, and what was sent.
pub struct Publisher {
    outbox: Outbox,
    by_root: BTreeMap<PathBuf, ProjectDiagnostics>,
    /// The files opened or edited since the last update. If such a file is a document, its diagnostics are sent even if
    /// they are unchanged, because the client may have dropped or moved them.
    must_publish: BTreeSet<Uri>,
}

/// The findings of a project, and the diagnostics that the client was sent for them.
#[derive(Default)]
struct ProjectDiagnostics {
    /// The view's revision when it was last checked.
    checked_revision: Option<u64>,
    findings: FxHashMap<RealPath, Vec<Rc<Finding>>>,
    duplicates: DuplicateFindings,
    /// The files whose diagnostics in the client may differ from `findings`.
    outdated: BTreeSet<RealPath>,
    sent: FxHashMap<RealPath, SentDiagnostics>,
    /// The real file whose diagnostics were last sent under each URI. The file can change, because a symbolic link
    /// keeps its URI when it is pointed at another file.
    file_by_uri: BTreeMap<Uri, RealPath>,
    /// The handle of the progress indicator, which ends when the handle is dropped. Only the first check shows
    /// progress, because later checks find nearly everything cached.
    progress: Option<oneshot::Sender<()>>,
    has_reported_progress: bool,
    /// The git error from the last check, kept so that the user is not warned about the same error again.
    git_failure: Option<GitError>,
}

impl Publisher {
    pub fn new(outbox: Outbox) -> Self {
        Self {
            outbox,
            by_root: BTreeMap::new(),
            must_publish: BTreeSet::new(),
        }
    }

    /// Notes that a file was opened or edited, so that a document's diagnostics are sent even if they are unchanged.
    pub fn force_publish(&mut self, uri: &Uri) {
        self.must_publish.insert(uri.clone());
    }

    /// Cancels [`Self::force_publish`] for a file that was closed.
    pub fn cancel_forced_publish(&mut self, uri: &Uri) {
        self.must_publish.remove(uri);
    }

    /// Marks a file as outdated when it is opened or closed, which changes the URIs of its diagnostics.
    pub fn mark_outdated(&mut self, project: &OpenProject, file: &ProjectFile) {
        let state = self.by_root.entry(project.root.path.clone()).or_default();
        state.outdated.insert(file.real.clone());
        // An open file's folder is checked even if the directory walk skips it.
        if !(project.view.is_walked() && project.view.walked_folders().has(path::parent(&file.path))) {
            state.checked_revision = None;
        }
    }

    /// Forces a new check of a project. This is needed when the project is reopened, or when its folder is now a root
    /// for a different reason, as after `git init`.
    pub fn check_again(&mut self, root: &Path) {
        if let Some(state) = self.by_root.get_mut(root) {
            state.checked_revision = None;
        }
    }

    /// Stops checking a project until its next change.
    pub fn skip_until_next_change(&mut self, project: &OpenProject) {
        let state = self.by_root.entry(project.root.path.clone()).or_default();
        (state.checked_revision, state.progress) = (Some(project.view.revision()), None);
        state.duplicates.due = None;
        state.outdated.clear();
    }

    /// Whether the project was checked after its last change, and all resulting diagnostics were sent.
    pub fn is_current(&self, project: &OpenProject) -> bool {
        let is_current = |state: &ProjectDiagnostics| {
            state.checked_revision == Some(project.view.revision()) && state.outdated.is_empty()
        };
        self.by_root.get(&project.root.path).is_some_and(is_current)
    }

    /// Returns when the project's next search for duplicates is due.
    pub fn duplicates_due(&self, project: &OpenProject) -> Option<Instant> {
        self.by_root.get(&project.root.path)?.duplicates.due
    }

    /// Searches the project for duplicated text, and marks the files whose findings changed as outdated.
    pub fn update_duplicates(&mut self, project: &OpenProject, should_cancel: &ShouldCancel) -> Result<(), Cancelled> {
        let state = self.by_root.entry(project.root.path.clone()).or_default();
        state
            .outdated
            .extend(state.duplicates.update(&project.view, should_cancel)?);
        Ok(())
    }

    /// Returns a file's diagnostics about duplicated text, from the last search.
    pub fn duplicates_of(&self, file: &ProjectFile, project: &OpenProject) -> Vec<Diagnostic> {
        let state = self.by_root.get(&file.root);
        finding::merge(
            &state
                .map(|state| state.duplicates.in_file(&project.view, &file.real))
                .unwrap_or_default(),
        )
    }

    /// Checks a project if it has changed, and sends the diagnostics that the client lacks.
    pub fn update(
        &mut self,
        project: &OpenProject,
        open_files: &OpenFiles,
        client_support: ClientSupport,
        should_cancel: &ShouldCancel,
    ) -> Result<(), Cancelled> {
        let located_files = open_files
            .values()
            .filter_map(|file| Some((file, file.location.as_ref()?)));
        let open_files: Vec<LocatedOpenFile> = located_files
            .filter(|(_, location)| location.root == project.root.path)
            .collect();
        let state = self.by_root.entry(project.root.path.clone()).or_default();
        if state.checked_revision != Some(project.view.revision()) {
            state.check(project, &open_files, &self.outbox, should_cancel)?;
        }
        // The files that the user has just opened or edited are sent first.
        for (file, location) in &open_files {
            if self.must_publish.contains(&file.uri) {
                self.send_file(project, &location.real, &open_files, client_support);
            }
        }
        while let Some(file) = self
            .by_root
            .get(&project.root.path)
            .and_then(|state| state.outdated.first().cloned())
        {
            self.send_file(project, &file, &open_files, client_support);
            if should_cancel() {
                return Err(Cancelled);
            }
        }
        Ok(())
    }

    /// Sends a file's diagnostics under each of its URIs for which they have changed or must be published.
    fn send_file(
        &mut self,
        project: &OpenProject,
        file: &RealPath,
        open_files: &[LocatedOpenFile],
        client_support: ClientSupport,
    ) {
        let open_files: Vec<LocatedOpenFile> = open_files
            .iter()
            .copied()
            .filter(|(_, location)| location.real == *file)
            .collect();
        let state = self.by_root.entry(project.root.path.clone()).or_default();
        state.outdated.remove(file);
        let duplicates = state.duplicates.in_file(&project.view, file);
        let diagnostics = finding::merge(state.findings.get(file).into_iter().flatten().chain(&duplicates));
        let current = by_uri(project, file, &diagnostics, &open_files, client_support);
        let previous = state.sent.remove(file).into_iter().flatten();
        let previous: DiagnosticsByUri = previous.map(|(uri, diagnostics)| (uri, diagnostics.into())).collect();
        for uri in previous.keys() {
            if state.file_by_uri.get(uri) == Some(file) {
                state.file_by_uri.remove(uri);
            }
        }
        state
            .file_by_uri
            .extend(current.keys().map(|uri| (uri.clone(), file.clone())));

        let mut uris: Vec<&Uri> = current
            .keys()
            .chain(previous.keys())
            .filter(|uri| current.get(uri) != previous.get(uri))
            .collect();
        for (open_file, _) in &open_files {
            let is_document =
                || current.contains_key(&open_file.uri) || !inventory::documents_at(&project.view, file).is_empty();
            if self.must_publish.remove(&open_file.uri) && !uris.contains(&&open_file.uri) && is_document() {
                uris.push(&open_file.uri);
            }
        }
        // Clear URIs before publishing to others, because the client may treat two URIs as the same file.
        uris.sort_by_key(|uri| (current.contains_key(uri), *uri));
        uris.dedup();
        for uri in uris {
            let version = open_files
                .iter()
                .find(|(open_file, _)| open_file.uri == *uri)
                .map(|(open_file, _)| open_file.version);
            self.send(uri, current.get(uri), version);
        }
        if !current.is_empty() {
            let sent = current
                .into_iter()
                .map(|(uri, diagnostics)| (uri, diagnostics.into_iter().collect()));
            self.by_root
                .entry(project.root.path.clone())
                .or_default()
                .sent
                .insert(file.clone(), sent.collect());
        }
    }

    /// Clears the diagnostics of every project whose root fails `is_kept`.
    pub fn keep_only(&mut self, is_kept: impl Fn(&Path) -> bool) {
        let dropped: Vec<_> = self.by_root.extract_if(.., |root, _| !is_kept(root)).collect();
        for (uri, _) in dropped.iter().flat_map(|(_, state)| state.sent.values()).flatten() {
            self.send(uri, None, None);
        }
    }

    /// Publishes diagnostics under a URI. If `diagnostics` is `None`, clears the URI, unless another file or project
    /// has sent diagnostics under the same URI, in which case those are sent again.
    fn send(&self, uri: &Uri, diagnostics: Option<&Vec<lsp::Diagnostic>>, version: Option<i32>) {
        let from_other_file = || {
            let mut innermost_first = self.by_root.values().rev();
            innermost_first.find_map(|state| state.sent_under(uri).map(<[_]>::to_vec))
        };
        let diagnostics = diagnostics.cloned().or_else(from_other_file).unwrap_or_default();
        let _ = self.outbox.send(Outgoing::Diagnostics(PublishDiagnosticsParams {
            uri: uri.clone(),
            diagnostics,
            version,
        }));
    }
}

impl ProjectDiagnostics {
    /// Returns the diagnostics that this project last sent under a URI.
    fn sent_under(&self, uri: &Uri) -> Option<&[lsp::Diagnostic]> {
        let sent = self.sent.get(self.file_by_uri.get(uri)?)?;
        Some(&sent.iter().find(|(sent_uri, _)| sent_uri == uri)?.1)
    }

    /// Recomputes the project's findings, and marks the files whose findings changed as outdated.
    fn check(
        &mut self,
        project: &OpenProject,
        open_files: &[LocatedOpenFile],
        outbox: &Outbox,
        should_cancel: &ShouldCancel,
    ) -> Result<(), Cancelled> {
        if project.may_walk() && !std::mem::replace(&mut self.has_reported_progress, true) {
            let (progress, progress_end) = oneshot::channel();
            let name = project
                .client_root
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let _ = outbox.send(Outgoing::ShowWalkProgress(name, progress_end));
            self.progress = Some(progress);
        }
        let folders = open_files.iter().map(|(_, location)| path::parent(&location.path));
        let all_findings = cancellable(should_cancel, || {
            check::findings(&project.view, &project.inventory(folders))
        })?;
        let mut findings = FxHashMap::<_, Vec<_>>::default();
        for finding in all_findings {
            findings.entry(finding.file.clone()).or_default().push(finding);
        }
        // A folder of personal files, such as `~/.claude`, is not a project, so only its open files get diagnostics.
        if personal::is_root_in_personal_folder(&project.view) {
            findings.retain(|file, _| open_files.iter().any(|(_, location)| location.real == *file));
        }
        // The view returns the same allocation for a finding that it did not recompute, so comparing pointers is
        // enough.
        let addresses = |file_findings: Option<&Vec<Rc<Finding>>>| {
            file_findings.into_iter().flatten().map(Rc::as_ptr).collect::<Vec<_>>()
        };
        for file in findings
            .keys()
            .chain(self.findings.keys().filter(|file| !findings.contains_key(*file)))
        {
            if addresses(findings.get(file)) != addresses(self.findings.get(file)) {
                self.outdated.insert(file.clone());
            }
        }
        tracing::debug!(root = %project.root.path.display(), files_to_send = self.outdated.len(), "checked");
        (self.findings, self.checked_revision, self.progress) = (findings, Some(project.view.revision()), None);

        if project.may_walk() {
            self.duplicates.note_change();
        }

        let failure = project.view.git_failure_even_if_not_required();
        if let Some(error) = failure.as_ref().filter(|_| failure != self.git_failure) {
            let _ = outbox.send(Outgoing::Warning(format!(
                "Some findings may be missing, because {error}."
            )));
        }
        self.git_failure = failure;
        Ok(())
    }
}

/// Groups one file's diagnostics under each URI by which the client knows the file.
fn by_uri(
    project: &OpenProject,
    file: &RealPath,
    diagnostics: &[Diagnostic],
    open_files: &[LocatedOpenFile],
    client_support: ClientSupport,
) -> DiagnosticsByUri {
    let mut by_uri = DiagnosticsByUri::new();
    if diagnostics.is_empty() {
        return by_uri;
    }
    let source = project.view.text(file);
    let positions = Positions::new(
        &project.view,
        file,
        source.as_ref().map_or("", |source| &source.text),
        client_support.column_unit,
    );
    for diagnostic in diagnostics {
        let mut converted = positions.diagnostic(diagnostic);
        if client_support.shows_related && !diagnostic.related.is_empty() {
            let related = diagnostic
                .related
                .iter()
                .filter_map(|related| related_information(project, related, client_support));
            converted.related_information = Some(related.collect());
        }
        // A diagnostic with a span is shown under every name by which the file is open. A whole-file diagnostic (span
        // `0..0`) is shown only under the path that it names.
        let open_under_matching_name = open_files
            .iter()
            .filter(|(_, location)| location.path == diagnostic.path || diagnostic.span != (0..0));
        let is_open = open_files.iter().any(|(_, location)| location.path == diagnostic.path);
        let closed_file_uri = (!is_open).then(|| project.uri(&diagnostic.path)).flatten();
        for uri in open_under_matching_name
            .map(|(open_file, _)| open_file.uri.clone())
            .chain(closed_file_uri)
        {
            by_uri.entry(uri).or_default().push(converted.clone());
        }
    }
    by_uri
}

fn related_information(
    project: &OpenProject,
    related: &Related,
    client_support: ClientSupport,
) -> Option<DiagnosticRelatedInformation> {
    let source = (related.span != (0..0))
        .then(|| project.view.text(&related.path))
        .flatten();
    let range = source.map(|source| {
        Positions::new(&project.view, &source.real, &source.text, client_support.column_unit).range(&related.span)
    });
    let location = Location::new(project.uri(&related.path)?, range.unwrap_or_default());
    Some(DiagnosticRelatedInformation {
        location,
        message: related.label.into(),
    })
}

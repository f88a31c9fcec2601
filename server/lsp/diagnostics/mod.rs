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
use super::project::Project;
use crate::analysis::check;
use crate::analysis::finding::{self, Finding};
use crate::analysis::index::{inventory, personal};
use crate::db::cancel::{Cancelled, ShouldCancel, cancellable};
use crate::db::git_error::GitError;
use crate::model::{Diagnostic, RealPath, Related};
use crate::syntax::path;
use duplicates::DuplicateFindings;

/// An open file, with its location in the project.
type Opened<'a> = (&'a OpenFile, &'a ProjectFile);
type ByUri = BTreeMap<Uri, Vec<lsp::Diagnostic>>;

/// A compact form of [`ByUri`], because one is kept for every file with a finding.
type Sent = Box<[(Uri, Box<[lsp::Diagnostic]>)]>;

/// The state that keeps the client's diagnostics current: each project's findings, and what was sent.
pub struct Publisher {
    outbox: Outbox,
    by_root: BTreeMap<PathBuf, Published>,
    /// The files opened or edited since the last update. A document among them is published even if nothing changed,
    /// because the client may have dropped or moved its diagnostics.
    must_publish: BTreeSet<Uri>,
}

/// One project's findings, and the diagnostics that the client was sent for them.
#[derive(Default)]
struct Published {
    /// The view's revision when it was last checked.
    checked_revision: Option<u64>,
    findings: FxHashMap<RealPath, Vec<Rc<Finding>>>,
    duplicates: DuplicateFindings,
    /// The files for which the client may not have what `findings` holds.
    outdated: BTreeSet<RealPath>,
    sent: FxHashMap<RealPath, Sent>,
    /// The file whose diagnostics were last sent under each URI. A link keeps its URI when its target changes.
    file_by_uri: BTreeMap<Uri, RealPath>,
    /// The progress report, which is open only during the first check. Later checks find nearly everything cached.
    progress: Option<oneshot::Sender<()>>,
    has_reported_progress: bool,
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
    pub fn expect(&mut self, uri: &Uri) {
        self.must_publish.insert(uri.clone());
    }

    /// Cancels [`Self::expect`] for a file that was closed.
    pub fn forget(&mut self, uri: &Uri) {
        self.must_publish.remove(uri);
    }

    /// Marks a file as outdated when it is opened or closed, which changes the URIs of its diagnostics.
    pub fn mark_outdated(&mut self, project: &Project, file: &ProjectFile) {
        let published = self.by_root.entry(project.root.path.clone()).or_default();
        published.outdated.insert(file.real.clone());
        // An open file's folder is checked even if the directory walk skips it.
        if !(project.view.is_walked() && project.view.tree().has(path::parent(&file.path))) {
            published.checked_revision = None;
        }
    }

    /// Forces a new check of a project that was reopened, or whose root is now chosen for a different reason.
    pub fn check_again(&mut self, root: &Path) {
        if let Some(published) = self.by_root.get_mut(root) {
            published.checked_revision = None;
        }
    }

    /// Stops checking a project until its next change.
    pub fn give_up(&mut self, project: &Project) {
        let published = self.by_root.entry(project.root.path.clone()).or_default();
        (published.checked_revision, published.progress) = (Some(project.view.revision()), None);
        published.duplicates.due = None;
        published.outdated.clear();
    }

    pub fn is_current(&self, project: &Project) -> bool {
        let is_current = |published: &Published| {
            published.checked_revision == Some(project.view.revision()) && published.outdated.is_empty()
        };
        self.by_root.get(&project.root.path).is_some_and(is_current)
    }

    /// Returns when the project's next search for duplicates is due.
    pub fn duplicates_due(&self, project: &Project) -> Option<Instant> {
        self.by_root.get(&project.root.path)?.duplicates.due
    }

    pub fn update_duplicates(&mut self, project: &Project, should_cancel: &ShouldCancel) -> Result<(), Cancelled> {
        let published = self.by_root.entry(project.root.path.clone()).or_default();
        published
            .outdated
            .extend(published.duplicates.update(&project.view, should_cancel)?);
        Ok(())
    }

    pub fn duplicates_of(&self, file: &ProjectFile, project: &Project) -> Vec<Diagnostic> {
        let published = self.by_root.get(&file.root);
        finding::merge(
            &published
                .map(|published| published.duplicates.in_file(&project.view, &file.real))
                .unwrap_or_default(),
        )
    }

    /// Checks a project if it has changed, and sends the diagnostics that the client lacks.
    pub fn update(
        &mut self,
        project: &Project,
        open: &OpenFiles,
        client_support: ClientSupport,
        should_cancel: &ShouldCancel,
    ) -> Result<(), Cancelled> {
        let places = open.values().filter_map(|file| Some((file, file.place.as_ref()?)));
        let open: Vec<Opened> = places.filter(|(_, place)| place.root == project.root.path).collect();
        let published = self.by_root.entry(project.root.path.clone()).or_default();
        if published.checked_revision != Some(project.view.revision()) {
            published.check(project, &open, &self.outbox, should_cancel)?;
        }
        // The files that the user has just opened or edited are sent first.
        for (file, place) in &open {
            if self.must_publish.contains(&file.uri) {
                self.send_file(project, &place.real, &open, client_support);
            }
        }
        while let Some(file) = self
            .by_root
            .get(&project.root.path)
            .and_then(|published| published.outdated.first().cloned())
        {
            self.send_file(project, &file, &open, client_support);
            if should_cancel() {
                return Err(Cancelled);
            }
        }
        Ok(())
    }

    fn send_file(&mut self, project: &Project, file: &RealPath, open: &[Opened], client_support: ClientSupport) {
        let open: Vec<Opened> = open.iter().copied().filter(|(_, place)| place.real == *file).collect();
        let published = self.by_root.entry(project.root.path.clone()).or_default();
        published.outdated.remove(file);
        let duplicates = published.duplicates.in_file(&project.view, file);
        let diagnostics = finding::merge(published.findings.get(file).into_iter().flatten().chain(&duplicates));
        let current = by_uri(project, file, &diagnostics, &open, client_support);
        let earlier = published.sent.remove(file).into_iter().flatten();
        let earlier: ByUri = earlier.map(|(uri, diagnostics)| (uri, diagnostics.into())).collect();
        for uri in earlier.keys() {
            if published.file_by_uri.get(uri) == Some(file) {
                published.file_by_uri.remove(uri);
            }
        }
        published
            .file_by_uri
            .extend(current.keys().map(|uri| (uri.clone(), file.clone())));

        let mut uris: Vec<&Uri> = current
            .keys()
            .chain(earlier.keys())
            .filter(|uri| current.get(uri) != earlier.get(uri))
            .collect();
        for (opened, _) in &open {
            let is_document =
                || current.contains_key(&opened.uri) || !inventory::documents_at(&project.view, file).is_empty();
            if self.must_publish.remove(&opened.uri) && !uris.contains(&&opened.uri) && is_document() {
                uris.push(&opened.uri);
            }
        }
        // Clear URIs before publishing to others, because the client may treat two URIs as the same file.
        uris.sort_by_key(|uri| (current.contains_key(uri), *uri));
        uris.dedup();
        for uri in uris {
            let version = open
                .iter()
                .find(|(opened, _)| opened.uri == *uri)
                .map(|(opened, _)| opened.version);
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
        for (uri, _) in dropped
            .iter()
            .flat_map(|(_, published)| published.sent.values())
            .flatten()
        {
            self.send(uri, None, None);
        }
    }

    /// Publishes diagnostics under a URI. If there are none, uses those that another file or project sent under it.
    fn send(&self, uri: &Uri, diagnostics: Option<&Vec<lsp::Diagnostic>>, version: Option<i32>) {
        let from_other_file = || {
            let mut innermost_first = self.by_root.values().rev();
            innermost_first.find_map(|published| published.sent_under(uri).map(<[_]>::to_vec))
        };
        let diagnostics = diagnostics.cloned().or_else(from_other_file).unwrap_or_default();
        let _ = self.outbox.send(Outgoing::Diagnostics(PublishDiagnosticsParams {
            uri: uri.clone(),
            diagnostics,
            version,
        }));
    }
}

impl Published {
    fn sent_under(&self, uri: &Uri) -> Option<&[lsp::Diagnostic]> {
        let sent = self.sent.get(self.file_by_uri.get(uri)?)?;
        Some(&sent.iter().find(|(name, _)| name == uri)?.1)
    }

    fn check(
        &mut self,
        project: &Project,
        open: &[Opened],
        outbox: &Outbox,
        should_cancel: &ShouldCancel,
    ) -> Result<(), Cancelled> {
        if project.may_walk() && !std::mem::replace(&mut self.has_reported_progress, true) {
            let (progress, end) = oneshot::channel();
            let name = project
                .spelling
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let _ = outbox.send(Outgoing::Walk(name, end));
            self.progress = Some(progress);
        }
        let folders = open.iter().map(|(_, place)| path::parent(&place.path));
        let found = cancellable(should_cancel, || {
            check::findings(&project.view, &project.inventory(folders))
        })?;
        let mut findings = FxHashMap::<_, Vec<_>>::default();
        for finding in found {
            findings.entry(finding.file.clone()).or_default().push(finding);
        }
        if personal::is_users_folder(&project.view) {
            findings.retain(|file, _| open.iter().any(|(_, place)| place.real == *file));
        }
        let addresses = |all: Option<&Vec<Rc<Finding>>>| all.into_iter().flatten().map(Rc::as_ptr).collect::<Vec<_>>();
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

        let failure = project.view.optional_git_failure();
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
    project: &Project,
    file: &RealPath,
    diagnostics: &[Diagnostic],
    open: &[Opened],
    client_support: ClientSupport,
) -> ByUri {
    let mut by_uri = ByUri::new();
    if diagnostics.is_empty() {
        return by_uri;
    }
    let source = project.view.text(file);
    let positions = Positions::new(
        &project.view,
        file,
        source.as_ref().map_or("", |source| &source.text),
        client_support.unit,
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
        // A problem in the text is also shown where the file is open under another name.
        let showing = open
            .iter()
            .filter(|(_, place)| place.path == diagnostic.path || diagnostic.span != (0..0));
        let is_open = open.iter().any(|(_, place)| place.path == diagnostic.path);
        let unopened = (!is_open).then(|| project.uri(&diagnostic.path)).flatten();
        for uri in showing.map(|(opened, _)| opened.uri.clone()).chain(unopened) {
            by_uri.entry(uri).or_default().push(converted.clone());
        }
    }
    by_uri
}

fn related_information(
    project: &Project,
    related: &Related,
    client_support: ClientSupport,
) -> Option<DiagnosticRelatedInformation> {
    let source = (related.span != (0..0))
        .then(|| project.view.text(&related.path))
        .flatten();
    let range = source.map(|source| {
        Positions::new(&project.view, &source.real, &source.text, client_support.unit).range(&related.span)
    });
    let location = Location::new(project.uri(&related.path)?, range.unwrap_or_default());
    Some(DiagnosticRelatedInformation {
        location,
        message: related.label.into(),
    })
}

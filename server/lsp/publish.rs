//! Sends the diagnostics that differ from what the client has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use tower_lsp_server::ls_types::{self as lsp, PublishDiagnosticsParams, Uri};

use super::convert::Positions;
use super::outbox::{Outbox, Outgoing};
use super::projects::Project;
use super::workspace::{OpenFile, Place};
use crate::analysis::check::Inventory;
use crate::syntax::lines::Unit;
use crate::syntax::path;

type Files = BTreeMap<Uri, Vec<lsp::Diagnostic>>;
type OpenFiles = BTreeMap<PathBuf, OpenFile>;

#[derive(Default)]
pub struct Published {
    by_root: BTreeMap<PathBuf, Files>,
    /// Files opened or edited since the last update. A document among them is answered even if nothing changed,
    /// because a client may have dropped or moved what it had.
    awaited: BTreeSet<Uri>,
}

impl Published {
    pub fn expect(&mut self, uri: &Uri) {
        self.awaited.insert(uri.clone());
    }

    pub fn forget(&mut self, uri: &Uri) {
        self.awaited.remove(uri);
    }

    pub fn update(&mut self, project: &Project, open: &OpenFiles, unit: Unit, outbox: &Outbox) {
        let open: Vec<(&OpenFile, &Place)> = open
            .values()
            .filter_map(|file| Some((file, file.place.as_ref().filter(|place| place.root == project.root.path)?)))
            .collect();
        let inventory = project.inventory(open.iter().map(|(_, place)| path::parent(&place.path)));
        let current = convert(project, &inventory, &open, unit);
        let earlier = self.by_root.remove(&project.root.path).unwrap_or_default();
        let is_document = |place: &Place| inventory.documents().any(|document| document.identity() == place.real);
        let awaited = open.iter().filter(|(file, place)| {
            self.awaited.remove(&file.uri) && (current.contains_key(&file.uri) || is_document(place))
        });
        let awaited: BTreeSet<&Uri> = awaited.map(|(file, _)| &file.uri).collect();
        let differing = current.keys().chain(earlier.keys()).filter(|uri| current.get(uri) != earlier.get(uri));
        let mut uris: Vec<&Uri> = differing.chain(awaited.iter().copied()).collect();
        // Clearing comes first, since one file may have two spellings; then what the user is looking at.
        uris.sort_by_key(|uri| (current.contains_key(uri), !awaited.contains(uri), *uri));
        uris.dedup();
        for uri in uris {
            let version = open.iter().find(|(file, _)| file.uri == *uri).map(|(file, _)| file.version);
            let elsewhere = || self.by_root.values().find_map(|files| files.get(uri));
            send(outbox, uri, current.get(uri).or_else(elsewhere).cloned().unwrap_or_default(), version);
        }
        self.by_root.insert(project.root.path.clone(), current);
    }

    /// Clears the diagnostics of every other project.
    pub fn keep_only(&mut self, roots: &BTreeSet<PathBuf>, outbox: &Outbox) {
        let dropped: Vec<_> = self.by_root.extract_if(.., |root, _| !roots.contains(root)).collect();
        for uri in dropped.iter().flat_map(|(_, files)| files.keys()) {
            send(
                outbox,
                uri,
                self.by_root.values().find_map(|files| files.get(uri)).cloned().unwrap_or_default(),
                None,
            );
        }
    }
}

fn convert(project: &Project, inventory: &Inventory, open: &[(&OpenFile, &Place)], unit: Unit) -> Files {
    let mut files = Files::new();
    for group in inventory.diagnostics(&project.view).chunk_by(|a, b| a.path == b.path) {
        let path = &group[0].path;
        let source = project.view.text(path);
        let (real, text) = source.as_ref().map_or((path.as_str(), ""), |source| (&source.real, &source.text));
        let positions = Positions::new(&project.view, real, text, unit);
        // A fault in a link's text also shows where its target is open.
        let shown = open.iter().filter(|(_, place)| place.path == *path || place.path == real);
        let own = (!open.iter().any(|(_, place)| place.path == *path)).then(|| project.uri(path)).flatten();
        for (uri, is_own) in
            shown.map(|(file, place)| (file.uri.clone(), place.path == *path)).chain(own.map(|uri| (uri, true)))
        {
            let relevant = group.iter().filter(|diagnostic| is_own || diagnostic.span != (0..0));
            files.entry(uri).or_default().extend(relevant.map(|diagnostic| positions.diagnostic(diagnostic)));
        }
    }
    files.retain(|_, diagnostics| !diagnostics.is_empty());
    files
}

fn send(outbox: &Outbox, uri: &Uri, diagnostics: Vec<lsp::Diagnostic>, version: Option<i32>) {
    let _ = outbox.send(Outgoing::Diagnostics(PublishDiagnosticsParams { uri: uri.clone(), diagnostics, version }));
}

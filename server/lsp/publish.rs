//! Sends the diagnostics that differ from what the client has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tower_lsp_server::ls_types::{self as lsp, PublishDiagnosticsParams, Uri};

use super::convert::Positions;
use super::outbox::{Outbox, Outgoing};
use super::projects::Project;
use super::workspace::{OpenFile, Place};
use crate::analysis::check::Inventory;
use crate::model::{Diagnostic, Source};
use crate::syntax::lines::Unit;
use crate::syntax::path;

type OpenFiles = BTreeMap<PathBuf, OpenFile>;

#[derive(Default)]
struct ProjectFiles {
    by_uri: FxHashMap<Uri, Rc<Vec<lsp::Diagnostic>>>,
    /// By root-relative path.
    converted: FxHashMap<String, Converted>,
}

#[derive(Default)]
pub struct Published {
    by_root: BTreeMap<PathBuf, ProjectFiles>,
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
        let ProjectFiles { by_uri: earlier, converted } = self.by_root.remove(&project.root.path).unwrap_or_default();
        let files = ProjectFiles::of(project, &inventory, &open, unit, converted);
        let current = &files.by_uri;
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
            let elsewhere = || self.by_root.values().find_map(|files| files.by_uri.get(uri));
            send(outbox, uri, current.get(uri).or_else(elsewhere), version);
        }
        self.by_root.insert(project.root.path.clone(), files);
    }

    /// Clears the diagnostics of every other project.
    pub fn keep_only(&mut self, roots: &BTreeSet<PathBuf>, outbox: &Outbox) {
        let dropped: Vec<_> = self.by_root.extract_if(.., |root, _| !roots.contains(root)).collect();
        for uri in dropped.iter().flat_map(|(_, files)| files.by_uri.keys()) {
            send(outbox, uri, self.by_root.values().find_map(|files| files.by_uri.get(uri)), None);
        }
    }
}

/// One file's diagnostics as they were last converted. An edit leaves those of nearly every file as they were.
struct Converted {
    diagnostics: Vec<Diagnostic>,
    source: Option<Rc<Source>>,
    uri: Option<Uri>,
    result: Rc<Vec<lsp::Diagnostic>>,
}

impl ProjectFiles {
    fn of(
        project: &Project,
        inventory: &Inventory,
        open: &[(&OpenFile, &Place)],
        unit: Unit,
        mut earlier: FxHashMap<String, Converted>,
    ) -> Self {
        let mut files = Self::default();
        for group in inventory.diagnostics(&project.view).chunk_by(|a, b| a.path == b.path) {
            let path = &group[0].path;
            let source = project.view.text(path);
            let (real, text) = source.as_ref().map_or((path.as_str(), ""), |source| (&source.real, &source.text));
            let convert = |is_own: bool| {
                let positions = Positions::new(&project.view, real, text, unit);
                Rc::new(
                    group
                        .iter()
                        .filter(|found| is_own || found.span != (0..0))
                        .map(|found| positions.diagnostic(found))
                        .collect::<Vec<_>>(),
                )
            };
            let is_same = |known: &Converted| {
                known.diagnostics == group && known.source.as_ref().map(Rc::as_ptr) == source.as_ref().map(Rc::as_ptr)
            };
            let converted = earlier.remove(path).filter(is_same).unwrap_or_else(|| Converted {
                diagnostics: group.to_vec(),
                source: source.clone(),
                uri: project.uri(path),
                result: convert(true),
            });
            let mut spellings: Vec<&Uri> =
                open.iter().filter(|(_, place)| place.path == *path).map(|(file, _)| &file.uri).collect();
            spellings.extend(converted.uri.as_ref().filter(|_| spellings.is_empty()));
            spellings.into_iter().for_each(|uri| files.add(uri, converted.result.clone()));
            // A fault in the text also shows where the file is open under another name.
            open.iter()
                .filter(|(_, place)| place.real == real && place.path != *path)
                .for_each(|(file, _)| files.add(&file.uri, convert(false)));
            files.converted.insert(path.clone(), converted);
        }
        files
    }

    fn add(&mut self, uri: &Uri, diagnostics: Rc<Vec<lsp::Diagnostic>>) {
        match self.by_uri.get_mut(uri) {
            Some(known) => {
                *known = Rc::new(
                    known.iter().chain(diagnostics.iter().filter(|new| !known.contains(new))).cloned().collect(),
                )
            }
            None if diagnostics.is_empty() => {}
            None => drop(self.by_uri.insert(uri.clone(), diagnostics)),
        }
    }
}

fn send(outbox: &Outbox, uri: &Uri, diagnostics: Option<&Rc<Vec<lsp::Diagnostic>>>, version: Option<i32>) {
    let diagnostics = diagnostics.map(|diagnostics| diagnostics.to_vec()).unwrap_or_default();
    let _ = outbox.send(Outgoing::Diagnostics(PublishDiagnosticsParams { uri: uri.clone(), diagnostics, version }));
}

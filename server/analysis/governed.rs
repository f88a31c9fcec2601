//! The reverse look-up: which files a document governs.
//!
//! Every verdict comes from a loader's own chain, so it cannot differ from `resolve`. What makes it quick is that one
//! chain speaks for all files that lie under the same documents and match the same patterns.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::check::{self, Inventory};
use super::detect;
use crate::loaders::{self, Loader};
use crate::model::{Document, Filters, Query, Role, Target};
use crate::project::{Tree, View};
use crate::syntax::glob::Pathspec;
use crate::syntax::path;

/// A search that can pause between folders.
pub struct Search {
    identity: String,
    tools: Vec<ToolSearch>,
    tree: Rc<Tree>,
    populated: Rc<Vec<String>>,
    next_folder: usize,
    most_kept: usize,
    /// The first of the files, in no particular order.
    pub files: Vec<String>,
    pub count: usize,
}

struct ToolSearch {
    loader: &'static dyn Loader,
    readings: Vec<Rc<Document>>,
    /// Those of all the tool's documents, since one document can bring or remove another.
    pathspecs: Vec<Pathspec>,
    /// By the nearest folder that holds documents, and the patterns that a file matches.
    verdicts: FxHashMap<String, FxHashMap<Vec<usize>, bool>>,
}

impl Search {
    /// `None` if no active tool takes `file` for a document.
    pub fn new(view: &View, file: &str, most_kept: usize) -> Option<Self> {
        let identity = view.locate(file).map_or_else(|_| file.to_owned(), |place| place.real);
        let inventory = Inventory::take(view, [path::parent(file)]);
        let is_it = |document: &&Rc<Document>| document.identity() == identity || document.path == file;
        inventory.documents().find(is_it)?;
        let for_tool = |loader: &&'static dyn Loader| {
            let own = || {
                inventory
                    .documents()
                    .filter(|document| document.tool == loader.tool() && document.role == Role::Instructions)
            };
            let readings: Vec<_> =
                own().filter(is_it).filter(|document| document.left_out.is_none()).cloned().collect();
            let written = own().flat_map(|document| &document.scope.pathspecs).take_while(|_| !readings.is_empty());
            let pathspecs = written.filter_map(|(text, _)| Pathspec::parse(text)).collect();
            (!readings.is_empty()).then(|| ToolSearch {
                loader: *loader,
                readings,
                pathspecs,
                verdicts: FxHashMap::default(),
            })
        };
        let tools = loaders::ALL.iter().filter_map(for_tool).collect();
        Some(Self {
            identity,
            tools,
            tree: view.tree(),
            populated: check::populated_folders(view),
            next_folder: 0,
            most_kept,
            files: Vec::new(),
            count: 0,
        })
    }

    pub fn is_done(&self) -> bool {
        self.next_folder == self.tree.folders.len() || self.tools.is_empty()
    }

    /// Searches until it is done or `goes_on` says otherwise.
    pub fn run(&mut self, view: &View, goes_on: impl Fn() -> bool) {
        let tree = self.tree.clone();
        while !self.is_done() && goes_on() {
            let (folder, listing) = &tree.folders[self.next_folder];
            self.next_folder += 1;
            if !self.tools.iter().any(|tool| tool.may_reach(folder)) {
                continue;
            }
            let is_populated =
                |folder: &&str| self.populated.binary_search_by(|known| known.as_str().cmp(folder)).is_ok();
            let anchor = path::lineage(folder).rfind(is_populated).unwrap_or_default();
            let files: Vec<_> = listing.files().map(|name| path::join(folder, name)).collect();
            let mut is_governed = vec![false; files.len()];
            for tool in self.tools.iter_mut().filter(|tool| tool.may_reach(folder)) {
                tool.judge(
                    view,
                    &self.identity,
                    if tool.loader.varies_by_folder(folder) { folder } else { anchor },
                    &files,
                    &mut is_governed,
                );
            }
            for (file, _) in files.into_iter().zip(is_governed).filter(|(_, is_governed)| *is_governed) {
                self.count += 1;
                self.files.extend((self.count <= self.most_kept).then_some(file));
            }
        }
    }
}

impl ToolSearch {
    fn may_reach(&self, folder: &str) -> bool {
        self.readings.iter().any(|reading| path::contains(&reading.scope.folder, folder))
    }

    /// Marks those of one folder's files that the document governs for this tool.
    fn judge(&mut self, view: &View, identity: &str, anchor: &str, files: &[String], is_governed: &mut [bool]) {
        let Some(folder) = files.first().map(|file| path::parent(file)) else { return };
        let is_near = |spec: &Pathspec| path::contains(spec.base(), folder) || path::parent(spec.base()) == folder;
        let near: Vec<_> = self.pathspecs.iter().enumerate().filter(|(_, spec)| is_near(spec)).collect();
        let scoped: Vec<_> = self
            .readings
            .iter()
            .filter_map(|reading| Some((&reading.scope, reading.scope.patterns.as_ref()?)))
            .collect();
        let verdicts = self.verdicts.entry(anchor.to_owned()).or_default();
        let mut matched = Vec::new();
        for (file, is_governed) in files.iter().zip(is_governed).filter(|(_, is_governed)| !**is_governed) {
            matched.clear();
            for (scope, patterns) in &scoped {
                // A described scope does not say where its patterns start, so each folder above is tried.
                let bases = path::lineage(folder).filter(|base| scope.described.is_some() || *base == scope.folder);
                matched.extend(bases.map(|base| {
                    if path::relative(base, file).and_then(|rest| patterns.find(rest)).is_some() {
                        usize::MAX
                    } else {
                        usize::MAX - 1
                    }
                }));
            }
            matched.extend(near.iter().filter(|(_, spec)| spec.matches(file)).map(|(number, _)| number));
            *is_governed = verdicts.get(&matched).copied().unwrap_or_else(|| {
                let query = Query { target: &Target::file(file), filters: &Filters::default() };
                let is_active = detect::active(view, anchor).iter().any(|active| active.tool() == self.loader.tool());
                let verdict = is_active
                    && self
                        .loader
                        .chain(view, query)
                        .documents
                        .iter()
                        .any(|entry| entry.document.identity() == identity);
                verdicts.insert(matched.clone(), verdict);
                verdict
            });
        }
    }
}

//! What Claude Code loads at launch, and what it adds when a file is touched.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::excludes::{self, Excludes};
use super::{IMPORTS, TOOL, files};
use crate::loaders::common::imports;
use crate::model::{Chain, Document, LeftOut, Query, Reason};
use crate::project::View;
use crate::syntax::path;

pub fn resolve(view: &View, query: Query) -> Chain {
    Loading::new(view, query, true).run()
}

/// The chain without rules, which tells what becomes of an `AGENTS.md` at a fraction of the cost.
pub fn of_folder_files(view: &View, query: Query) -> Chain {
    Loading::new(view, query, false).run()
}

struct Loading<'a> {
    view: &'a View,
    query: Query<'a>,
    with_rules: bool,
    excludes: Rc<Excludes>,
    chain: Chain,
    /// The real paths that are in the chain: no file loads twice.
    loaded: FxHashSet<String>,
}

impl<'a> Loading<'a> {
    fn new(view: &'a View, query: Query<'a>, with_rules: bool) -> Self {
        let excludes = view.memo(&query.filters.from, excludes::read);
        Self { view, query, with_rules, excludes, chain: Chain::new(&TOOL), loaded: FxHashSet::default() }
    }

    fn run(mut self) -> Chain {
        let (from, folder) = (self.query.filters.from.as_str(), self.query.target.folder());
        let hiding_all = path::lineage(from).find_map(|folder| self.memory_in(folder));
        for launch in path::lineage(from) {
            self.load_folder(launch, hiding_all.as_deref());
        }
        for nested in path::lineage(folder).filter(|nested| !path::contains(nested, from)) {
            if path::contains(from, nested) {
                self.load_folder(nested, hiding_all.clone().or_else(|| self.memory_in(nested)).as_deref());
            } else {
                let (files, rules) = (self.view.memo(nested, files::in_folder), files::rules(self.view, nested));
                for document in files.shared.iter().chain(rules.iter()).chain(&files.local) {
                    self.chain.exclude(document, LeftOut::StartFolder, format!("Claude Code starts in {from}/"));
                }
            }
        }
        // What waits for a touch comes after all that loads at launch.
        self.chain.documents.sort_by_key(|entry| entry.activation);
        let mut listed = FxHashSet::default();
        self.chain
            .excluded
            .retain(|out| !self.loaded.contains(out.document.identity()) && listed.insert(Rc::as_ptr(&out.document)));
        self.chain
    }

    /// The file of this folder that turns off the reading of `AGENTS.md`.
    fn memory_in(&self, folder: &str) -> Option<String> {
        let files = self.view.memo(folder, files::in_folder);
        let counts = |document: &&Rc<Document>| {
            let is_loaded = document.left_out.as_ref().is_none_or(|(reason, _)| *reason == LeftOut::OutsideRoot);
            is_loaded && !self.excludes.takes(document)
        };
        files.shared.iter().chain(&files.local).find(counts).map(|document| document.path.clone())
    }

    fn load_folder(&mut self, folder: &str, hiding: Option<&str>) {
        let files = self.view.memo(folder, files::in_folder);
        let rules = if self.with_rules { files::rules(self.view, folder) } else { Rc::default() };
        for document in files.shared.iter().chain(rules.iter()).chain(&files.local) {
            self.load(document, folder);
        }
        for fallback in &files.fallbacks {
            match hiding {
                Some(hiding) => self.chain.exclude(
                    fallback,
                    LeftOut::Shadowed,
                    format!("{hiding} turns off its reading of AGENTS.md"),
                ),
                None => self.load(fallback, folder),
            }
        }
        files.strays.iter().for_each(|stray| _ = self.chain.set_aside(stray));
    }

    fn load(&mut self, document: &Rc<Document>, folder: &str) {
        let is_rule = !document.is_folder_file();
        // A linked `CLAUDE.md` loads from anywhere; a linked rule does not.
        if !self.admits(document, is_rule && document.identity() != document.path) {
            return;
        }
        let activation = self.query.activation_in(folder);
        if document.scope.patterns.is_some() {
            self.add_if_matching(document, folder);
        } else {
            self.loaded.insert(document.identity().into());
            match folder {
                "" if is_rule => self.chain.add(document, activation, Reason::Unconditional, "no paths"),
                _ => self.chain.add_for_folder(document, folder, activation),
            };
        }
        let (view, mut seen) = (self.view, FxHashSet::default());
        let too_deep = imports::follow(
            document,
            IMPORTS,
            |file| view.memo(file, files::imported),
            |importer, imported, _| {
                if imported.identity() == document.identity()
                    || !seen.insert(imported.identity().to_owned())
                    || !self.admits(imported, true)
                {
                    return false;
                }
                // An import does not inherit a rule's scope, but keeps its own.
                if is_rule && imported.scope.patterns.is_some() {
                    self.add_if_matching(imported, folder);
                } else {
                    self.loaded.insert(imported.identity().into());
                    self.chain.add(imported, activation, Reason::Import, format!("imported by {}", importer.path));
                }
                true
            },
        );
        too_deep.iter().for_each(|imported| self.chain.exclude(imported, LeftOut::NeverLoaded, imports::TOO_DEEP));
    }

    fn add_if_matching(&mut self, document: &Rc<Document>, base: &str) {
        if self.chain.add_if_matching_in(base, document, self.query.target).is_some() {
            self.loaded.insert(document.identity().into());
        }
    }

    /// Whether the document may load; if not, it is listed as left out.
    fn admits(&mut self, document: &Rc<Document>, must_be_inside: bool) -> bool {
        let from = &self.query.filters.from;
        if self.chain.set_aside(document) || self.loaded.contains(document.identity()) {
            false
        } else if self.excludes.takes(document) {
            self.chain.exclude(document, LeftOut::Excluded, "by `claudeMdExcludes`");
            false
        } else if must_be_inside && !path::contains(from, document.identity()) {
            self.chain.exclude(
                document,
                LeftOut::StartFolder,
                format!("it is outside {from}/, so it needs the user's approval"),
            );
            false
        } else {
            true
        }
    }
}

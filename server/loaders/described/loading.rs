//! Takes the documents that a described tool comes to into a chain, with their imports.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Allowance;
use crate::loaders::Loader;
use crate::loaders::common::imports::{self, Reached};
use crate::loaders::description::{Description, Repeats, Settings};
use crate::loaders::loader::part_for;
use crate::model::{
    Activation, Chain, Detail, Document, Exclusion, Kind, LeftOut, NamedPath, Query, RealPath, Reason, Scope, Shadow,
    StartFolder, Unread,
};
use crate::project::View;
use crate::syntax::path;

pub struct Step<'a> {
    pub document: Rc<Document>,
    pub folder: &'a str,
    /// When it would load, or why its place keeps it from loading.
    pub standing: Result<Activation, LeftOut>,
    /// Fallbacks are read in a pass of their own, which goes through the imports of what has loaded already.
    pub is_fallback: bool,
}

pub struct Loading<'a> {
    view: &'a View,
    description: &'static Description,
    query: Query<'a>,
    settings: &'a Settings,
    root: &'a str,
    chain: Chain,
    /// The fewest imports through which each file was reached, where the tool minds repeats.
    depths: FxHashMap<RealPath, usize>,
    /// Links to what has loaded under another name.
    second_names: Vec<Exclusion>,
}

impl<'a> Loading<'a> {
    pub fn new(
        view: &'a View,
        description: &'static Description,
        query: Query<'a>,
        settings: &'a Settings,
        root: &'a str,
    ) -> Self {
        let (chain, depths) = (Chain::new(description.tool()), FxHashMap::default());
        Self {
            view,
            description,
            query,
            settings,
            root,
            chain,
            depths,
            second_names: Vec::new(),
        }
    }

    pub fn take(&mut self, step: &Step) {
        match (&step.standing, self.description.repeats) {
            (Err(reason), _) => self.chain.exclude(&step.document, reason.clone()),
            (Ok(activation), Repeats::Inlined) => self.inline(step, *activation),
            (Ok(activation), _) => self.load(step, *activation),
        }
    }

    pub fn finish(mut self) -> Chain {
        if let Some(allowance) = Allowance::at_start(self.description, self.settings) {
            allowance.cut(self.view, &mut self.chain);
        }
        // What one way leaves out and another loads is loaded.
        let (depths, mut listed) = (&self.depths, FxHashSet::default());
        match self.description.repeats {
            Repeats::Kept | Repeats::LinksDropped => {}
            Repeats::Once => self
                .chain
                .excluded
                .retain(|out| !depths.contains_key(&out.document.real) && listed.insert(out.document.path.clone())),
            Repeats::Inlined => self
                .chain
                .excluded
                .retain(|out| !out.document.loads() || !depths.contains_key(&out.document.real)),
        }
        self.chain.excluded.append(&mut self.second_names);
        if self.description.imports.is_none() && self.query.detail == Detail::Full {
            self.note_unfollowed_imports();
        }
        self.chain
    }

    fn load(&mut self, step: &Step, activation: Activation) {
        let document = &step.document;
        let is_rule = document.kind == Kind::Rule;
        // A linked folder file loads from anywhere; a linked rule does not.
        if self.admits(document, is_rule && document.is_link()) {
            self.add(document, step.folder, activation, None);
        } else if !step.is_fallback || !self.depths.contains_key(&document.real) {
            return self.note_second_name(document);
        }
        if document.imports.is_empty() {
            return;
        }
        let mut seen = FxHashSet::from_iter([document.real.clone()]);
        self.follow_imports(document, |loading, reached| {
            let imported = reached.document;
            if !seen.insert(imported.real.clone()) {
                return false;
            }
            if !loading.admits(imported, true) {
                return step.is_fallback && loading.depths.contains_key(&imported.real);
            }
            // An import does not inherit a rule's scope, but keeps its own.
            let is_scoped = is_rule && imported.scope.patterns().is_some();
            loading.add(
                imported,
                step.folder,
                activation,
                (!is_scoped).then(|| reached.reason()),
            );
            true
        });
    }

    fn inline(&mut self, step: &Step, activation: Activation) {
        if self.chain.set_aside(&step.document) {
            return;
        }
        match self.depths.insert(step.document.real.clone(), 0) {
            None => self.add(&step.document, step.folder, activation, None),
            Some(0) => return self.note_second_name(&step.document),
            Some(_) => {}
        }
        let has_limit = self
            .description
            .import_walk(self.settings)
            .is_some_and(|walk| walk.hops.is_some());
        self.follow_imports(&step.document, |loading, reached| {
            match loading.depths.get(&reached.document.real) {
                None => loading.add(reached.document, step.folder, activation, Some(reached.reason())),
                // A shorter way to a file may reach further beyond it.
                Some(known) if has_limit && reached.depth < *known => {}
                Some(_) => return false,
            }
            loading.depths.insert(reached.document.real.clone(), reached.depth);
            true
        });
    }

    fn note_second_name(&mut self, document: &Rc<Document>) {
        if document.is_link() && document.loads() && self.query.detail == Detail::Full {
            let mut loaded = self.chain.documents.iter().map(|entry| &entry.document);
            if let Some(first) = loaded.find(|first| first.real == document.real && first.path != document.path) {
                self.second_names.push(Exclusion {
                    document: document.clone(),
                    reason: LeftOut::Shadowed(Shadow::LinkTo(first.path.clone())),
                });
            }
        }
    }

    /// Lists what its documents seem to import, where the tool has no imports.
    fn note_unfollowed_imports(&mut self) {
        let folder_files = self
            .chain
            .documents
            .iter()
            .filter(|entry| entry.document.kind == Kind::FolderFile);
        let importers: Vec<_> = folder_files.map(|entry| entry.document.path.clone()).collect();
        for importer in importers {
            for file in self.view.memo(&importer, imports::mentioned_files).iter() {
                let loaded = self.chain.documents.iter().map(|entry| &entry.document);
                let mut listed = loaded.chain(self.chain.excluded.iter().map(|out| &out.document));
                if !listed.any(|document| document.is_at(file)) {
                    let stand_in = Document::new(self.chain.tool, Kind::Imported, NamedPath::new(file));
                    let reason = LeftOut::NeverLoaded(Unread::NoImports(importer.clone()));
                    self.chain.exclude(&Rc::new(stand_in), reason);
                }
            }
        }
    }

    fn follow_imports(&mut self, document: &Rc<Document>, mut visit: impl FnMut(&mut Self, Reached) -> bool) {
        let Self { view, description, .. } = *self;
        let Some(walk) = description.import_walk(self.settings) else {
            return;
        };
        let part = part_for(self.query.detail);
        let open = |file: &str| description.imported(view, file, part);
        for (too_deep, _) in imports::follow(document, walk, open, |reached| visit(self, reached)) {
            self.chain
                .exclude(&too_deep, LeftOut::NeverLoaded(Unread::ImportedTooDeep));
        }
    }

    /// Adds it for the given reason, or else as its own scope says.
    fn add(&mut self, document: &Rc<Document>, folder: &str, activation: Activation, reason: Option<Reason>) {
        let reason = reason.or_else(|| match document.scope {
            _ if document.scope.patterns().is_some() => None,
            Scope::Unscoped { why, .. } if folder == self.root => Some(Reason::Unconditional(why)),
            _ if folder == self.root => Some(Reason::Root),
            _ => Some(Reason::Folder(folder.to_owned())),
        });
        let is_added = match reason {
            Some(reason) => self.chain.add(document, activation, reason).is_some(),
            None => self.chain.add_if_matching(document, folder, self.query.target),
        };
        if is_added && self.description.repeats == Repeats::Once {
            self.depths.insert(document.real.clone(), 0);
        }
    }

    /// Whether the document may load. If it may not, and has not loaded already, it is listed as left out.
    fn admits(&mut self, document: &Rc<Document>, may_need_approval: bool) -> bool {
        let from = &self.query.filters.from;
        if self.chain.set_aside(document) || self.depths.contains_key(&document.real) {
            return false;
        }
        let asks = self
            .description
            .imports
            .as_ref()
            .is_some_and(|imports| imports.needs_approval_outside_start);
        let reason = match self.settings.excluding(self.view, document) {
            Some(setting) => LeftOut::Listed(setting),
            None if asks && may_need_approval && !path::contains(from, &document.real) => {
                LeftOut::StartFolder(StartFolder::NeedsApproval(from.clone()))
            }
            None => return true,
        };
        self.chain.exclude(document, reason);
        false
    }
}

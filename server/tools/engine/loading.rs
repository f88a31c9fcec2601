//! Loads the documents that a tool finds, and their imports, into a chain.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Allowance;
use super::{files, user_documents};
use crate::db::{Personal, View};
use crate::model::{
    Activation, Chain, Detail, Document, Entry, Exclusion, Import, Kind, LeftOut, NamedPath, Origin, Query, RealPath,
    Reason, Scope, Shadow, StartFolder, Target, Unread,
};
use crate::syntax::path;
use crate::tools::loader::{Identify, part_for};
use crate::tools::readers::imports::{self, Reached, Repeats};
use crate::tools::readers::settings::Settings;
use crate::tools::spec::ToolSpec;
use crate::tools::spec::step::Step;
use crate::tools::spec::user_files::UserDirs;

/// A chain that is being built, one step at a time.
pub struct ChainBuilder<'a> {
    view: &'a View,
    spec: &'static ToolSpec,
    query: Query<'a>,
    settings: &'a Settings,
    root: &'a str,
    user_dirs: Option<&'a UserDirs<'a>>,
    chain: Chain,
    /// The smallest import depth at which each file was reached, if the tool drops repeats.
    depths: FxHashMap<RealPath, usize>,
    /// The folder files that loaded at the start, if the tool compares their texts.
    at_start: Vec<Rc<Document>>,
    /// Links to, and copies of, documents that have loaded under another name.
    duplicates_left_out: Vec<Exclusion>,
}

impl<'a> ChainBuilder<'a> {
    pub fn new(
        view: &'a View,
        spec: &'static ToolSpec,
        query: Query<'a>,
        settings: &'a Settings,
        root: &'a str,
        user_dirs: Option<&'a UserDirs<'a>>,
    ) -> Self {
        let (chain, depths) = (Chain::new(spec.tool()), FxHashMap::default());
        Self {
            view,
            spec,
            query,
            settings,
            root,
            user_dirs,
            chain,
            depths,
            at_start: Vec::new(),
            duplicates_left_out: Vec::new(),
        }
    }

    /// The number of documents in the chain so far.
    pub fn loaded(&self) -> usize {
        self.chain.documents.len()
    }

    /// Adds the step's document and its imports to the chain, or records why it is left out.
    pub fn add_step(&mut self, step: &Step) {
        let user_dirs = self
            .user_dirs
            .filter(|_| self.settings.approves_imports && step.load_state.is_ok());
        if let Some(target) =
            user_dirs.and_then(|user_dirs| user_documents::behind_link(user_dirs, self.spec, &step.document))
        {
            return self.add_step(&Step::new(target, step.folder, step.load_state.clone()));
        }
        let is_compared = self.spec.drops_same_text_at_start && step.document.kind == Kind::FolderFile;
        if is_compared && step.load_state == Ok(Activation::Always) && step.document.loads() {
            self.at_start.push(step.document.clone());
        }
        match (&step.load_state, self.spec.repeats) {
            (Err(reason), _) => self.chain.exclude(&step.document, reason.clone()),
            (Ok(Activation::Always), _) if let Some(duplicate) = self.duplicate_at_start(step) => {
                self.duplicates_left_out.push(Exclusion {
                    document: step.document.clone(),
                    reason: LeftOut::Shadowed(Shadow::SameText(duplicate)),
                });
            }
            (Ok(activation), Repeats::Inlined) => self.inline(step, *activation),
            (Ok(activation), _) => self.load(step, *activation),
        }
    }

    fn duplicate_at_start(&self, step: &Step) -> Option<NamedPath> {
        let (last, earlier) = self
            .at_start
            .split_last()
            .filter(|(last, _)| Rc::ptr_eq(last, &step.document))?;
        let duplicates =
            (!last.path.is_personal()).then(|| files::same_text_above(self.view, self.spec, step.folder, &last.path));
        let is_duplicate = |other: &&Rc<Document>| match duplicates.as_ref().filter(|_| !other.path.is_personal()) {
            Some(duplicates) => duplicates.contains(&other.path),
            None => other.source.is_some() && other.text() == last.text(),
        };
        Some(earlier.iter().find(is_duplicate)?.path.clone())
    }

    /// Applies the budget, removes repeated entries and returns the chain.
    pub fn finish(mut self) -> Chain {
        if let Some(allowance) = Allowance::at_start(self.spec, self.settings) {
            allowance.cut(self.view, &mut self.chain);
        }
        // A document that is reached twice, and is left out only once, counts as loaded.
        let (depths, mut listed) = (&self.depths, FxHashSet::default());
        match self.spec.repeats {
            Repeats::Kept | Repeats::LinksDropped => {}
            Repeats::OncePerName => {
                self.chain
                    .documents
                    .retain(|entry| listed.insert(entry.document.path.clone()));
                self.chain
                    .excluded
                    .retain(|out| listed.insert(out.document.path.clone()));
            }
            Repeats::Once => self
                .chain
                .excluded
                .retain(|out| !depths.contains_key(&out.document.real) && listed.insert(out.document.path.clone())),
            Repeats::Inlined => self
                .chain
                .excluded
                .retain(|out| !out.document.loads() || !depths.contains_key(&out.document.real)),
        }
        self.chain.excluded.append(&mut self.duplicates_left_out);
        if self.spec.imports.is_none() && self.query.detail == Detail::Full {
            self.note_unfollowed_imports();
        }
        self.chain
    }

    fn load(&mut self, step: &Step, activation: Activation) {
        let document = &step.document;
        let is_rule = document.kind == Kind::Rule;
        // A rule that is a link may need approval if its target is outside the start folder. A folder file never does.
        if self.may_load(
            document,
            is_rule && document.is_link() && !self.settings.approves_imports,
        ) {
            self.add(document, step, activation, None);
        } else if !step.is_fallback || !self.depths.contains_key(&document.real) {
            return self.record_duplicate_link(document);
        }
        if document.imports.is_empty() {
            return;
        }
        let mut seen = FxHashSet::from_iter([document.real.clone()]);
        self.follow_imports(document, activation, |loading, reached| {
            let imported = reached.document;
            if !seen.insert(imported.real.clone()) {
                return false;
            }
            let is_approved = document.path.origin == Origin::User
                || loading.settings.approves_imports && activation == Activation::Always;
            if !loading.may_load(imported, !is_approved) {
                return step.is_fallback && loading.depths.contains_key(&imported.real);
            }
            // An import does not inherit a rule's scope, but keeps its own.
            let is_scoped = is_rule && imported.scope.patterns().is_some();
            loading.add(imported, step, activation, (!is_scoped).then(|| reached.reason()));
            true
        });
    }

    fn inline(&mut self, step: &Step, mut activation: Activation) {
        if self.chain.exclude_if_never_loaded(&step.document) {
            return;
        }
        match self.depths.insert(step.document.real.clone(), 0) {
            None => {
                let before = self.loaded();
                self.add(&step.document, step, activation, None);
                // A rule's imports load with the rule, or not at all.
                match self.chain.documents.get(before) {
                    Some(entry) => activation = entry.activation,
                    None => {
                        self.depths.remove(&step.document.real);
                        return;
                    }
                }
            }
            Some(0) => return self.record_duplicate_link(&step.document),
            // A document that another rule imported on touch may load at the start in its own right.
            Some(_) if activation == Activation::Always && step.document.scope.patterns().is_none() => {
                let is_loaded_on_touch =
                    |entry: &Entry| entry.document.real == step.document.real && entry.activation != activation;
                if let Some(index) = self.chain.documents.iter().position(is_loaded_on_touch) {
                    self.chain.documents.remove(index);
                    self.add(&step.document, step, activation, None);
                }
            }
            Some(_) => {}
        }
        let has_limit = self
            .spec
            .import_walk(self.settings)
            .is_some_and(|walk| walk.hops.is_some());
        self.follow_imports(&step.document, activation, |loading, reached| {
            match loading.depths.get(&reached.document.real) {
                None => loading.add(reached.document, step, activation, Some(reached.reason())),
                // A file reached through fewer imports has more of the depth limit left, so follow its imports again.
                Some(known_depth) if has_limit && reached.depth < *known_depth => {}
                Some(_) => return false,
            }
            loading.depths.insert(reached.document.real.clone(), reached.depth);
            true
        });
    }

    fn record_duplicate_link(&mut self, document: &Rc<Document>) {
        if document.is_link() && document.loads() && self.query.detail == Detail::Full {
            let mut loaded = self.chain.documents.iter().map(|entry| &entry.document);
            if let Some(first) = loaded.find(|first| first.real == document.real && first.path != document.path) {
                self.duplicates_left_out.push(Exclusion {
                    document: document.clone(),
                    reason: LeftOut::Shadowed(Shadow::LinkTo(first.path.clone())),
                });
            }
        }
    }

    /// Lists as left out the files that the chain's documents seem to import, for a tool that has no imports.
    fn note_unfollowed_imports(&mut self) {
        let folder_files = self
            .chain
            .documents
            .iter()
            .filter(|entry| entry.document.kind == Kind::FolderFile && !entry.document.path.is_personal());
        let importers: Vec<_> = folder_files.map(|entry| entry.document.path.clone()).collect();
        for importer in importers {
            for file in self.view.memo(&importer, imports::mentioned_files).iter() {
                let loaded = self.chain.documents.iter().map(|entry| &entry.document);
                let mut listed = loaded.chain(self.chain.excluded.iter().map(|out| &out.document));
                if !listed.any(|document| document.is_at(file)) {
                    let placeholder = Document::new(self.chain.tool, Kind::Imported, NamedPath::new(file));
                    let reason = LeftOut::NeverLoaded(Unread::NoImports(importer.clone()));
                    self.chain.exclude(&Rc::new(placeholder), reason);
                }
            }
        }
    }

    fn follow_imports(
        &mut self,
        document: &Rc<Document>,
        activation: Activation,
        mut visit: impl FnMut(&mut Self, Reached) -> bool,
    ) {
        let Self { view, spec, .. } = *self;
        let Some(walk) = spec.import_walk(self.settings) else {
            return;
        };
        let part = part_for(self.query.detail);
        // For a document that loads on touch, the user's approval of imports from outside the project does not count.
        let (user_dirs, is_approved) = (
            self.user_dirs,
            self.settings.approves_imports && activation == Activation::Always,
        );
        let open = |importer: &Document, import: &Import| {
            let outside = user_dirs
                .and_then(|user_dirs| user_documents::imported(view, user_dirs, spec, is_approved, importer, import));
            outside.unwrap_or_else(|| imports::imported_document(import, |file| spec.imported(view, file, part)))
        };
        for (too_deep, _) in imports::follow(document, walk, open, |reached| visit(self, reached)) {
            self.chain
                .exclude(&too_deep, LeftOut::NeverLoaded(Unread::ImportedTooDeep));
        }
    }

    /// Adds the document to the chain for the given reason, or else according to its own scope.
    fn add(&mut self, document: &Rc<Document>, step: &Step, activation: Activation, reason: Option<Reason>) {
        let folder = step.folder;
        let reason = reason.or_else(|| match document.scope {
            _ if document.scope.patterns().is_some() => None,
            _ if document.path.is_personal() => Some(Reason::Personal),
            Scope::Unscoped { why, .. } if folder == self.root => Some(Reason::Unconditional(why)),
            _ if folder == self.root => Some(Reason::Root),
            _ => Some(Reason::Folder(folder.to_owned())),
        });
        let is_at_start = reason.is_some() && activation == Activation::Always;
        if let Some((key, only_at_start)) = self.settings.documents_off
            && (!only_at_start
                || is_at_start && document.path.origin != Origin::Managed && document.kind != Kind::Notes)
        {
            return self.chain.exclude(document, LeftOut::Listed(key));
        }
        let target = self.query.target;
        let is_added = match reason {
            Some(reason) => self.chain.add(document, activation, reason).is_some(),
            None if self.spec.patterns_are_root_relative => self.chain.add_if_matching(document, "", target),
            None if step.path_to_root.is_empty() => self.chain.add_if_matching(document, folder, target),
            None => {
                let from_above = Target {
                    path: path::join(&step.path_to_root, &target.path),
                    ..*target
                };
                self.chain.add_if_matching(document, "", &from_above)
            }
        };
        if is_added && self.spec.repeats == Repeats::Once {
            self.depths.insert(document.real.clone(), 0);
        }
    }

    /// Whether the document may load. If it may not, and has not loaded already, it is listed as left out.
    fn may_load(&mut self, document: &Rc<Document>, may_need_approval: bool) -> bool {
        let from = &self.query.filters.start_folder;
        if self.chain.exclude_if_never_loaded(document) || self.depths.contains_key(&document.real) {
            return false;
        }
        let asks_for_approval = self
            .spec
            .imports
            .as_ref()
            .is_some_and(|imports| imports.needs_approval_outside_start);
        let excluding = match self.user_dirs.filter(|_| document.path.is_personal()) {
            _ if document.kind == Kind::Notes || document.path.origin == Origin::Managed => None,
            Some(user_dirs) => self
                .settings
                .excluding_any(&[Personal::absolute(&user_dirs.on_disk(&document.path))]),
            None => self.settings.excluding(self.view, document),
        };
        let reason = match excluding {
            Some(setting) => LeftOut::Listed(setting),
            None if asks_for_approval && may_need_approval && !path::contains(from, &document.real) => {
                LeftOut::StartFolder(StartFolder::NeedsApproval(from.clone()))
            }
            None => return true,
        };
        self.chain.exclude(document, reason);
        false
    }
}

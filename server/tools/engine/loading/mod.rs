//! Loads the documents that a tool finds, and their imports, into a chain.

mod inlined;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Allowance;
use super::{files, user_documents};
use crate::db::{Personal, View};
use crate::model::{
    Activation, Chain, Copies, Detail, Document, Exclusion, Import, Kind, LeftOut, NamedPath, Origin, Query, RealPath,
    Reason, Scope, Shadow, StartFolder, Target, Unread,
};
use crate::syntax::path;
use crate::tools::loader::{Identify, part_for};
use crate::tools::readers::imports::{self, Reached, Repeats};
use crate::tools::readers::settings::Settings;
use crate::tools::spec::ToolSpec;
use crate::tools::spec::step::Step;
use crate::tools::spec::user_files::UserDirs;
use inlined::LinkGroup;

/// A chain that is being built from [`Step`]s: the documents that a tool has found, in order.
pub struct ChainBuilder<'a> {
    view: &'a View,
    spec: &'static ToolSpec,
    query: Query<'a>,
    settings: &'a Settings,
    /// The folder that the tool treats as its root.
    root: &'a str,
    /// The user's directories outside the project, if the query includes the user's own files.
    user_dirs: Option<&'a UserDirs<'a>>,
    chain: Chain,
    /// The files that have loaded, each with the smallest number of imports through which it was reached. This is
    /// filled only for a tool that does not load the same file twice.
    loaded_depths: FxHashMap<RealPath, usize>,
    /// The files that have loaded under one of their own names, for a tool that inlines imports.
    loaded_directly: FxHashSet<(RealPath, LinkGroup)>,
    /// How often each file has been inlined, and how many imports have been followed to count that.
    copies: FxHashMap<RealPath, Copies>,
    counted_imports: usize,
    /// The folder files that loaded at the start, if the tool compares their texts.
    folder_files_at_start: Vec<Rc<Document>>,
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
        let (chain, loaded_depths) = (Chain::new(spec.tool()), FxHashMap::default());
        Self {
            view,
            spec,
            query,
            settings,
            root,
            user_dirs,
            chain,
            loaded_depths,
            loaded_directly: FxHashSet::default(),
            copies: FxHashMap::default(),
            counted_imports: 0,
            folder_files_at_start: Vec::new(),
            duplicates_left_out: Vec::new(),
        }
    }

    /// The number of documents in the chain so far.
    pub fn document_count(&self) -> usize {
        self.chain.documents.len()
    }

    /// Adds the step's document and its imports to the chain, or records why it is left out.
    pub fn add_step(&mut self, step: &Step) {
        let user_dirs = self
            .user_dirs
            .filter(|_| self.settings.allows_imports_outside_start_folder && step.load_state.is_ok());
        if let Some(target) =
            user_dirs.and_then(|user_dirs| user_documents::outside_link_target(user_dirs, self.spec, &step.document))
        {
            return self.add_step(&Step::new(target, step.folder, step.load_state.clone()));
        }
        let is_text_compared = self.spec.drops_same_text_at_start && step.document.kind == Kind::FolderFile;
        if is_text_compared && step.load_state == Ok(Activation::Always) && step.document.loads() {
            self.folder_files_at_start.push(step.document.clone());
        }
        match (&step.load_state, self.spec.when_file_reached_twice) {
            (Err(LeftOut::Shadowed(Shadow::FileNameDisabledBy(hiding_file))), _)
                if self.is_dropped_on_touch(step, hiding_file) =>
            {
                self.load_with_imports(step, Activation::OnTouch);
            }
            (Err(reason), _) => self.chain.exclude(&step.document, reason.clone()),
            (Ok(Activation::Always), _) if let Some(duplicate) = self.duplicate_at_start(step) => {
                self.duplicates_left_out.push(Exclusion {
                    document: step.document.clone(),
                    reason: LeftOut::Shadowed(Shadow::SameText(duplicate)),
                });
            }
            (Ok(activation), Repeats::Inlined) => self.load_with_inlined_imports(step, *activation),
            (Ok(activation), _) => self.load_with_imports(step, *activation),
        }
    }

    /// Whether `file` is in the step's folder, below the start folder, and is a link to a file that has loaded. The tool drops such a
    /// file, so that it hides no fallback.
    fn is_dropped_on_touch(&self, step: &Step, file: &NamedPath) -> bool {
        if file.is_outside_project()
            || path::contains(step.folder, &self.query.filters.start_folder)
            || !path::contains(step.folder, file)
        {
            return false;
        }
        let target = self.view.real_path(file);
        let first_load = self.chain.documents.iter().find(|entry| entry.document.real == target);
        target.as_str() != file.as_str() && first_load.is_some_and(|entry| entry.document.path != *file)
    }

    /// Returns an earlier folder file that loaded at the start with the same text as the step's document, if the tool
    /// compares texts.
    fn duplicate_at_start(&self, step: &Step) -> Option<NamedPath> {
        let (current, earlier) = self
            .folder_files_at_start
            .split_last()
            .filter(|(current, _)| Rc::ptr_eq(current, &step.document))?;
        // Project files are compared through a memoised query, so that the chain does not depend on their texts.
        let duplicates = (!current.path.is_outside_project())
            .then(|| files::same_text_above(self.view, self.spec, step.folder, &current.path));
        let is_duplicate =
            |other: &&Rc<Document>| match duplicates.as_ref().filter(|_| !other.path.is_outside_project()) {
                Some(duplicates) => duplicates.contains(&other.path),
                None => other.contents.is_some() && other.text() == current.text(),
            };
        // The tool compares the texts with their imports inlined, and one path names different files in different folders.
        let has_same_imports = |other: &&Rc<Document>| imported_files(other).eq(imported_files(current));
        Some(earlier.iter().filter(is_duplicate).find(has_same_imports)?.path.clone())
    }

    /// Applies the budget, removes repeated entries and returns the chain.
    pub fn finish(mut self) -> Chain {
        if let Some(allowance) = Allowance::at_start(self.spec, self.settings) {
            allowance.cut(self.view, &mut self.chain);
        }
        // If a document was reached twice and loaded one of those times, it is not also listed as left out.
        let (loaded_depths, mut seen_paths) = (&self.loaded_depths, FxHashSet::default());
        match self.spec.when_file_reached_twice {
            Repeats::LoadedEveryTime | Repeats::LinksDropped => {}
            Repeats::OncePerName => {
                self.chain
                    .documents
                    .retain(|entry| seen_paths.insert(entry.document.path.clone()));
                self.chain
                    .excluded
                    .retain(|exclusion| seen_paths.insert(exclusion.document.path.clone()));
            }
            Repeats::Once => self.chain.excluded.retain(|exclusion| {
                !loaded_depths.contains_key(&exclusion.document.real)
                    && seen_paths.insert(exclusion.document.path.clone())
            }),
            Repeats::Inlined => self.chain.excluded.retain(|exclusion| {
                let is_refused_by_itself = !exclusion.document.loads() && exclusion.document.kind != Kind::Imported;
                is_refused_by_itself || !loaded_depths.contains_key(&exclusion.document.real)
            }),
        }
        for entry in &mut self.chain.documents {
            entry.copies = self.copies.remove(&entry.document.real).unwrap_or(entry.copies);
        }
        self.chain.excluded.append(&mut self.duplicates_left_out);
        if self.spec.imports.is_none() && self.query.detail == Detail::Full {
            self.note_unfollowed_imports();
        }
        self.chain
    }

    /// Adds the step's document and the files that it imports, for a tool that does not inline imports.
    fn load_with_imports(&mut self, step: &Step, activation: Activation) {
        let document = &step.document;
        let is_rule = document.kind == Kind::Rule;
        // A rule that is a link may need approval if its target is outside the start folder. A folder file never does.
        let may_need_approval = is_rule && document.is_link() && !self.settings.allows_imports_outside_start_folder;
        if self.may_load(document, may_need_approval) {
            self.add_document(document, step, activation, None);
        } else if !step.is_fallback || !self.loaded_depths.contains_key(&document.real) {
            return self.record_duplicate_link(document);
        }
        if document.imports.is_empty() {
            return;
        }
        let mut seen = FxHashSet::from_iter([document.real.clone()]);
        // The user's approval of imports from outside does not count for a document that loads on touch, unless it is
        // a fallback.
        let has_approval =
            self.settings.allows_imports_outside_start_folder && (activation == Activation::Always || step.is_fallback);
        self.follow_imports(document, has_approval, |builder, reached| {
            let imported = reached.document;
            if !seen.insert(imported.real.clone()) {
                return false;
            }
            let is_approved = document.path.origin == Origin::User || has_approval;
            if !builder.may_load(imported, !is_approved) {
                // On touch, and for a fallback such as `AGENTS.md` in place of `CLAUDE.md`, the tool follows imports even
                // through files that have already loaded.
                let was_loaded_at_start = || {
                    let mut entries = builder.chain.documents.iter();
                    entries.any(|entry| entry.activation == Activation::Always && entry.document.real == imported.real)
                };
                return (step.is_fallback || activation == Activation::OnTouch && was_loaded_at_start())
                    && builder.loaded_depths.contains_key(&imported.real);
            }
            // A file that a rule imports does not inherit the rule's patterns. If it has patterns of its own, they
            // decide whether it loads.
            let has_own_patterns = is_rule && imported.scope.patterns().is_some();
            builder.add_document(
                imported,
                step,
                activation,
                (!has_own_patterns).then(|| reached.reason()),
            );
            true
        });
    }

    /// Lists `document` as left out if it is a link to a file that has already loaded under another path.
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

    /// For a tool that has no imports, lists as left out each file that a loaded folder file names with `@path`.
    fn note_unfollowed_imports(&mut self) {
        let folder_files = self
            .chain
            .documents
            .iter()
            .filter(|entry| entry.document.kind == Kind::FolderFile && !entry.document.path.is_outside_project());
        let importers: Vec<_> = folder_files.map(|entry| entry.document.path.clone()).collect();
        for importer in importers {
            for file in self.view.memo(&importer, imports::mentioned_files).iter() {
                let loaded = self.chain.documents.iter().map(|entry| &entry.document);
                let mut loaded_or_left_out =
                    loaded.chain(self.chain.excluded.iter().map(|exclusion| &exclusion.document));
                if !loaded_or_left_out.any(|document| document.is_at(file)) {
                    let placeholder = Document::new(self.chain.tool, Kind::Imported, NamedPath::new(file));
                    let reason = LeftOut::NeverLoaded(Unread::NoImports(importer.clone()));
                    self.chain.exclude(&Rc::new(placeholder), reason);
                }
            }
        }
    }

    /// Calls `visit` for each file that `document` imports, directly or indirectly. `visit` returns whether to follow
    /// that file's own imports. Files beyond the tool's depth limit are listed as left out. `has_approval` is whether
    /// the document may import files from outside the project.
    fn follow_imports(
        &mut self,
        document: &Rc<Document>,
        has_approval: bool,
        mut visit: impl FnMut(&mut Self, Reached) -> bool,
    ) {
        let Self { view, spec, .. } = *self;
        let Some(walk) = spec.import_walk(self.settings) else {
            return;
        };
        let part = part_for(self.query.detail);
        let user_dirs = self.user_dirs;
        let open = |importer: &Document, import: &Import| {
            let outside_document = user_dirs.and_then(|user_dirs| {
                user_documents::resolve_outside_import(view, user_dirs, spec, has_approval, importer, import)
            });
            outside_document
                .unwrap_or_else(|| imports::imported_document(import, |file| spec.read_imported_file(view, file, part)))
        };
        let stays_in_repository = spec
            .imports
            .as_ref()
            .is_some_and(|imports| imports.stays_in_start_repository);
        let start_folder = self.query.filters.start_folder.as_str();
        let visit_if_allowed = |reached: Reached| {
            let imported = reached.document;
            if stays_in_repository
                && !imported.path.is_outside_project()
                && imports::leaves_nested_repository(view, start_folder, &imported.path)
            {
                self.chain
                    .exclude(imported, LeftOut::NeverLoaded(Unread::AboveRepository));
                return false;
            }
            visit(self, reached)
        };
        for (too_deep, _) in imports::follow(document, walk, open, visit_if_allowed) {
            self.chain
                .exclude(&too_deep, LeftOut::NeverLoaded(Unread::ImportedTooDeep));
        }
    }

    /// Adds the document to the chain with the given `reason` for loading. Without a reason, a document with patterns
    /// is added only if they match the queried path, and any other document gets a reason from its location.
    fn add_document(&mut self, document: &Rc<Document>, step: &Step, activation: Activation, reason: Option<Reason>) {
        let folder = step.folder;
        let reason = reason.or_else(|| match document.scope {
            _ if document.scope.patterns().is_some() => None,
            _ if document.path.is_outside_project() => Some(Reason::Personal),
            Scope::Unscoped { why, .. } if folder == self.root => Some(Reason::Unconditional(why)),
            _ if folder == self.root => Some(Reason::Root),
            _ => Some(Reason::Folder(folder.to_owned())),
        });
        let is_at_start = reason.is_some() && activation == Activation::Always;
        if let Some((key, only_at_start)) = self.settings.setting_that_disables_documents
            && (!only_at_start
                || is_at_start && document.path.origin != Origin::Managed && document.kind != Kind::Notes)
        {
            return self.chain.exclude(document, LeftOut::ExcludedBy(key));
        }
        let target = self.query.target;
        let is_added = match reason {
            Some(reason) => self.chain.add(document, activation, reason).is_some(),
            None if self.spec.patterns_are_root_relative => self.chain.add_if_matching(document, "", target),
            None if step.path_to_root.is_empty() => self.chain.add_if_matching(document, folder, target),
            None => {
                // The rule is in a folder above the root, and its patterns are relative to that folder.
                let target_from_above_root = Target {
                    path: path::join(&step.path_to_root, &target.path),
                    ..*target
                };
                self.chain.add_if_matching(document, "", &target_from_above_root)
            }
        };
        if let Some(entry) = self
            .chain
            .documents
            .last_mut()
            .filter(|_| is_added && !step.is_fallback)
            && entry.activation == Activation::OnTouch
        {
            entry.truncated_to_bytes = entry.truncated_to_bytes.or(document.cut_on_touch_at);
        }
        if is_added && self.spec.when_file_reached_twice == Repeats::Once {
            self.loaded_depths.insert(document.real.clone(), 0);
        }
    }

    /// Whether the document may load. If it may not, and has not loaded already, it is listed as left out.
    ///
    /// `may_need_approval` is whether the document needs the user's approval if it is outside the start folder.
    fn may_load(&mut self, document: &Rc<Document>, may_need_approval: bool) -> bool {
        let start_folder = &self.query.filters.start_folder;
        if self.chain.exclude_if_never_loaded(document) || self.loaded_depths.contains_key(&document.real) {
            return false;
        }
        let asks_for_approval = self
            .spec
            .imports
            .as_ref()
            .is_some_and(|imports| imports.needs_approval_outside_start);
        let excluding_setting = match self.user_dirs.filter(|_| document.path.is_outside_project()) {
            _ if document.kind == Kind::Notes || document.path.origin == Origin::Managed => None,
            Some(user_dirs) => self
                .settings
                .setting_that_excludes_any(&[Personal::absolute(&user_dirs.on_disk(&document.path))]),
            None => self.settings.setting_that_excludes(self.view, document),
        };
        let reason = match excluding_setting {
            Some(setting) => LeftOut::ExcludedBy(setting),
            None if asks_for_approval && may_need_approval && !path::contains(start_folder, &document.real) => {
                LeftOut::StartFolder(StartFolder::NeedsApproval(start_folder.clone()))
            }
            None => return true,
        };
        self.chain.exclude(document, reason);
        false
    }
}

fn imported_files(document: &Document) -> impl Iterator<Item = &String> {
    document.imports.iter().filter_map(|import| import.target.as_ref().ok())
}

//! Resolves which documents a tool finds in the folders from the root down to a path, and in which order.
//!
//! Each document that is found becomes a [`Step`], which [`ChainBuilder`] then loads or leaves out. A fallback is a
//! file that a tool reads only in place of its own missing folder file, as Claude Code reads `AGENTS.md`.

pub mod fallbacks;

use std::rc::Rc;

use super::loading::ChainBuilder;
use super::{catalog, files, listed_files, outer_folders, rules, user_documents};
use crate::db::View;
use crate::model::words::code;
use crate::model::{
    Activation, Cause, Chain, Code, Detail, Diagnostic, Document, Exclusion, Filters, Kind, LeftOut, Message,
    NamedPath, Offer, Origin, Query, Severity, Shadow, StartFolder, Target, Unread,
};
use crate::syntax::path;
use crate::tools::loader::part_for;
use crate::tools::readers::settings::{Fallbacks, Settings, Trust};
use crate::tools::spec::step::Step;
use crate::tools::spec::user_files::{FoldersAboveRoot, UserDirs, UserSource};
use crate::tools::spec::{Level, Order, Position, Source, Start, ToolSpec};

/// Builds the tool's chain for a query.
pub fn resolve(view: &View, spec: &'static ToolSpec, query: Query) -> Chain {
    let start_folder = query.filters.start_folder.as_str();
    let visits_start_first = matches!(
        spec.start_folder_behavior,
        Start::SubfoldersOnTouch | Start::PathPrefixMatchesOnTouch | Start::NoOtherFolders
    ) || matches!(spec.order, Order::By(_))
        && spec.start_folder_behavior == Start::OtherFoldersOnTouch;
    let down_to_start = path::folders_from_root(start_folder).filter(|_| visits_start_first);
    let remaining_folders = path::folders_from_root(query.folder())
        .filter(|folder| !visits_start_first || !path::contains(folder, start_folder));
    let with_rules = true;
    let resolver = ChainResolver::new(view, spec, query);
    let mut chain = resolver.resolve_in_folders(down_to_start.chain(remaining_folders), with_rules);
    if let Some(user_dirs) = resolver.user_dirs.as_ref().filter(|_| query.detail == Detail::Full) {
        let mut missing = outer_folders::only_in_main_checkout(view, user_dirs, spec, &resolver.settings, query.target);
        // A worktree inside its main checkout gets some of that checkout's files.
        missing.retain(|exclusion| {
            chain
                .documents
                .iter()
                .all(|entry| entry.document.path != exclusion.document.path)
        });
        chain.excluded.extend(missing);
    }
    if spec.validates_sub_agents_at_start && query.detail == Detail::Full {
        for document in catalog::that_prevent_start(view, spec, start_folder) {
            chain.exclude_if_never_loaded(&document);
        }
    }
    catalog::adapt_to_sub_agent(view, spec, query, &mut chain);
    chain
}

/// The context for resolving one tool's chain for one query.
pub struct ChainResolver<'a> {
    view: &'a View,
    spec: &'static ToolSpec,
    query: Query<'a>,
    settings: Rc<Settings>,
    /// The folder that the tool treats as its root, which may be below the project's root.
    root: &'a str,
    /// The outermost folder that the tool reads. It is below the root if the agent starts in a nested repository.
    outermost_folder: &'a str,
    /// The directories outside the project, if the query includes any.
    user_dirs: Option<UserDirs<'a>>,
}

impl<'a> ChainResolver<'a> {
    pub fn new(view: &'a View, spec: &'static ToolSpec, query: Query<'a>) -> Self {
        let (user_dirs, settings) = user_documents::user_dirs_and_settings(view, spec, query.filters);
        let reads_above = spec
            .user_files
            .map_or(FoldersAboveRoot::Never, |files| files.folders_read_above_root);
        let repository = view
            .nested_repository_containing(&query.filters.start_folder)
            .unwrap_or_default();
        let outermost_folder = match reads_above {
            _ if spec.start_folder_behavior == Start::AlwaysAtRoot || settings.project_root_names.is_some() => "",
            FoldersAboveRoot::All => "",
            FoldersAboveRoot::Parent => path::parent(repository),
            FoldersAboveRoot::Never | FoldersAboveRoot::ToMarker => repository,
        };
        Self {
            outermost_folder,
            view,
            spec,
            query,
            settings,
            user_dirs,
            root: spec.root_for(view, query.folder()),
        }
    }

    /// Builds the chain by visiting `folders` in order. Rule folders in them are skipped unless `with_rules` is set.
    pub fn resolve_in_folders(&self, folders: impl Iterator<Item = &'a str>, with_rules: bool) -> Chain {
        let mut steps = self
            .user_dirs
            .as_ref()
            .map(|user_dirs| outer_folders::steps_above(user_dirs, self.spec, &self.settings))
            .unwrap_or_default();
        let hiding_file = self.file_hiding_fallbacks(&steps);
        for step in steps
            .iter_mut()
            .filter(|step| step.is_fallback && step.load_state.is_ok())
        {
            step.load_state = self
                .fallback_exclusion("", hiding_file.as_ref())
                .map_or(Ok(Activation::Always), Err);
        }
        if let Trust::Untrusted(file) = &self.settings.trust {
            steps
                .iter_mut()
                .for_each(|step| step.load_state = Err(LeftOut::Untrusted(file.clone())));
        }
        for folder in folders {
            self.add_steps(&mut steps, folder, with_rules, hiding_file.as_ref());
        }
        steps.extend(self.steps_listed_in_settings());
        if let Order::ProjectDocumentsSortedWith(sort) = self.spec.order {
            sort(&mut steps, self.root);
        }
        if let Some(user_dirs) = &self.user_dirs {
            steps.splice(
                ..0,
                self.personal_steps(user_dirs, user_dirs.user_files_spec.sources_before_project),
            );
            steps.extend(self.personal_steps(user_dirs, user_dirs.user_files_spec.sources_after_project));
        }
        if let Some(filter) = self.spec.leave_out_conflicting {
            filter(&mut steps);
        }
        if let Order::By(key) = self.spec.order {
            steps.sort_by_cached_key(|step| {
                let position = self.position(step);
                (!position.is_at_start, key(&position))
            });
        }
        let mut builder = ChainBuilder::new(
            self.view,
            self.spec,
            self.query,
            &self.settings,
            self.root,
            self.user_dirs.as_ref(),
        );
        let Order::OnTouchBy(key) = self.spec.order else {
            steps.iter().for_each(|step| builder.add_step(step));
            return builder.finish();
        };
        let mut key_by_entry = Vec::new();
        for step in &steps {
            builder.add_step(step);
            // The entries that this step added, which are its document and its imports, all get the step's sort key.
            key_by_entry.resize(builder.document_count(), key(step));
        }
        let mut chain = builder.finish();
        let mut entries: Vec<_> = chain.documents.into_iter().zip(key_by_entry).collect();
        entries.sort_by_key(|(entry, key)| (entry.activation != Activation::Always).then_some(*key));
        chain.documents = entries.into_iter().map(|(entry, _)| entry).collect();
        chain
    }

    fn position<'s>(&self, step: &'s Step) -> Position<'s> {
        let document = &*step.document;
        let start_folder = self.query.filters.start_folder.as_str();
        Position {
            document,
            depth: match document.path.origin {
                Origin::Project | Origin::Outside => path::depth(step.folder) as isize,
                Origin::Above | Origin::Superproject => -(path::depth(&step.path_to_root) as isize),
                // These files sort before every folder. Halving leaves room for a tool's key to negate the depth.
                Origin::User | Origin::Managed => isize::MIN / 2,
            },
            is_at_start: step.load_state == Ok(Activation::Always) && document.scope.patterns().is_none(),
            is_in_start_folder: step.folder == start_folder,
            is_in_nested_root: self.view.nested_repository_containing(start_folder) == Some(step.folder),
            file_name_index: step.file_name_index as isize,
        }
    }

    /// Returns the steps for the user's own documents.
    /// Their patterns are relative to the start folder, or to the root if the tool ignores the start folder.
    fn personal_steps(&self, user_dirs: &UserDirs, sources: &'static [UserSource]) -> Vec<Step<'a>> {
        let folder = if self.spec.start_folder_behavior == Start::AlwaysAtRoot {
            ""
        } else {
            &self.query.filters.start_folder
        };
        let documents = user_documents::from_sources(user_dirs, self.spec, &self.settings, sources);
        documents
            .into_iter()
            .map(|document| Step::new(document, folder, Ok(Activation::Always)))
            .collect()
    }

    /// Returns the first of the tool's own folder files above the root, if any loads. Such a file hides all fallbacks.
    fn file_hiding_fallbacks(&self, steps_above_root: &[Step]) -> Option<NamedPath> {
        let user_dirs = self.user_dirs.as_ref()?;
        let hides_fallbacks = |step: &&Step| {
            let document = &step.document;
            !step.is_fallback
                && document.kind == Kind::FolderFile
                && document.loads()
                && self
                    .settings
                    .setting_that_excludes_any(&[crate::db::Personal::absolute(&user_dirs.on_disk(&document.path))])
                    .is_none()
        };
        Some(steps_above_root.iter().find(hides_fallbacks)?.document.path.clone())
    }

    /// Returns why the fallbacks of `folder` do not load, or `None` if they do. `hiding_file` is the result of
    /// [`Self::file_hiding_fallbacks`].
    fn fallback_exclusion(&self, folder: &str, hiding_file: Option<&NamedPath>) -> Option<LeftOut> {
        let (start_folder, part) = (&self.query.filters.start_folder, part_for(self.query.detail));
        match self.settings.fallbacks {
            Fallbacks::Always => None,
            Fallbacks::Never(key) => Some(LeftOut::ExcludedBy(key)),
            Fallbacks::OnlyWithoutOwnFolderFiles => {
                fallbacks::reason_hidden(self.view, self.spec, &self.settings, folder, start_folder, part)
                    .or_else(|| Some(LeftOut::Shadowed(Shadow::FileNameDisabledBy(hiding_file?.clone()))))
            }
        }
    }

    fn steps_listed_in_settings(&self) -> Vec<Step<'a>> {
        let documents = listed_files::documents(self.view, self.spec, &self.settings, &self.query.filters.start_folder);
        let load_state = self.load_state(self.root);
        documents
            .into_iter()
            .map(|document| Step::new(document, self.root, load_state.clone()))
            .collect()
    }

    /// Appends a step for each document that the tool's sources find in `folder`. `hiding_file` is the result of
    /// [`Self::file_hiding_fallbacks`].
    fn add_steps(&self, steps: &mut Vec<Step<'a>>, folder: &'a str, with_rules: bool, hiding_file: Option<&NamedPath>) {
        let Self { view, spec, .. } = *self;
        let (folder_load_state, part) = (self.load_state(folder), part_for(self.query.detail));
        let found = files::in_folder_with_settings(view, spec, folder, &self.settings, part);
        for (source_index, source) in spec.sources.iter().enumerate() {
            let load_state = self
                .level_exclusion(source.level(), folder)
                .map_or(folder_load_state.clone(), Err);
            let is_fallback = source.files().is_some_and(|files| files.are_fallbacks);
            let mut add = |document: &Rc<Document>, exclusion: Option<LeftOut>| {
                let load_state = match (&load_state, exclusion) {
                    // A misplaced file has the same problem wherever the agent starts. `Ok` lets the builder report
                    // that problem, rather than the start folder, as the reason why the file is left out.
                    _ if document.kind == Kind::Misplaced => Ok(Activation::OnTouch),
                    (Ok(_), Some(reason)) => Err(reason),
                    // Likewise, report a document's own problem if starting in its folder would not load it either.
                    (Err(_), _) if spec.start_folder_behavior == Start::NoOtherFolders && !document.loads() => {
                        Ok(Activation::OnTouch)
                    }
                    _ => load_state.clone(),
                };
                let file_name_index = files::file_name_index(source, &self.settings, document);
                steps.push(Step {
                    is_fallback,
                    file_name_index,
                    source_index: Some(source_index),
                    ..Step::new(document.clone(), folder, load_state)
                });
            };
            for document in found
                .found_by_source(source_index)
                .filter(|document| document.kind.is_instructions())
            {
                add(
                    document,
                    is_fallback
                        .then(|| self.fallback_exclusion(folder, hiding_file))
                        .flatten(),
                );
            }
            if !with_rules || !matches!(source, Source::Rules(..)) {
                continue;
            }
            for group in rules::groups(view, spec, source, folder, &self.settings, part) {
                let disabling_setting = group
                    .enabling_setting_key
                    .filter(|key| self.settings.boolean_setting(key) == Some(false));
                // A full chain lists the rules that do not match. The tool's filter needs them too, because a rule that
                // does not load may still hide another rule.
                let can_skip_unmatched_rules =
                    self.query.detail != Detail::Full && spec.leave_out_conflicting.is_none();
                let relevant_rules = can_skip_unmatched_rules
                    .then(|| group.candidates_for(spec.pattern_base(folder), &self.query.target.path_to_match()));
                for rule in relevant_rules.as_ref().unwrap_or(&group.documents) {
                    add(
                        rule,
                        disabling_setting
                            .filter(|_| rule.loads())
                            .map(|key| LeftOut::Offered(Offer::SwitchedOff(key))),
                    );
                }
            }
        }
    }

    /// Returns why a source with this [`Level`] does not apply in `folder`, given the start folder, or `None` if it
    /// does.
    fn level_exclusion(&self, level: Level, folder: &str) -> Option<LeftOut> {
        let start_folder = self.query.filters.start_folder.as_str();
        let is_root_or_start = folder.is_empty() || folder == start_folder;
        let needs_start_here = || Some(LeftOut::StartFolder(StartFolder::OnlyIn(folder.into())));
        match level {
            Level::Root
                if self.spec.start_folder_behavior != Start::AlwaysAtRoot
                    && self.view.nested_repository_containing(start_folder).is_some() =>
            {
                Some(LeftOut::NeverLoaded(Unread::AboveRepository))
            }
            Level::RepositoryAtStart
                if self
                    .view
                    .nested_repository_containing(start_folder)
                    .is_some_and(|nested| folder.len() < nested.len()) =>
            {
                Some(LeftOut::NeverLoaded(Unread::AboveRepository))
            }
            Level::Start if folder != start_folder => needs_start_here(),
            Level::NotBetweenRootAndStart if !is_root_or_start && path::contains(folder, start_folder) => {
                needs_start_here()
            }
            Level::NotRootOrStart if is_root_or_start => Some(LeftOut::NeverLoaded(Unread::InRootOrStart)),
            _ => None,
        }
    }

    /// When a folder's documents load, or why they do not.
    fn load_state(&self, folder: &str) -> Result<Activation, LeftOut> {
        let start_folder = &self.query.filters.start_folder;
        match self.spec.start_folder_behavior {
            _ if let Trust::Untrusted(file) = &self.settings.trust => Err(LeftOut::Untrusted(file.clone())),
            _ if folder.len() < self.root.len() => Err(LeftOut::NeverLoaded(Unread::AboveRoot(self.root.into()))),
            _ if folder.len() < self.outermost_folder.len() && path::contains(folder, self.outermost_folder) => {
                Err(LeftOut::NeverLoaded(Unread::AboveRepository))
            }
            Start::AlwaysAtRoot if folder == self.root => Ok(Activation::Always),
            Start::AlwaysAtRoot => Ok(Activation::OnTouch),
            _ if path::contains(folder, start_folder) => Ok(Activation::Always),
            Start::PathPrefixMatchesOnTouch if folder.starts_with(start_folder.as_str()) => Ok(Activation::OnTouch),
            Start::SubfoldersOnTouch | Start::PathPrefixMatchesOnTouch if !path::contains(start_folder, folder) => {
                Err(LeftOut::StartFolder(StartFolder::Elsewhere(start_folder.clone())))
            }
            Start::OtherFoldersOnTouch | Start::SubfoldersOnTouch | Start::PathPrefixMatchesOnTouch => {
                Ok(Activation::OnTouch)
            }
            Start::NoOtherFolders => Err(LeftOut::StartFolder(StartFolder::OnlyInOrBelow(folder.into()))),
        }
    }
}

/// Reports the documents that are left out in favor of another document, when the agent starts at the root.
pub fn findings(view: &View, spec: &'static ToolSpec, _memo_key: &str) -> Vec<Diagnostic> {
    let chain = resolve(
        view,
        spec,
        Query::with_full_detail(&Target::folder_at(""), &Filters::default()),
    );
    let finding = |exclusion: &Exclusion| {
        let (other, why, help) = match &exclusion.reason {
            LeftOut::Shadowed(Shadow::SameName(other)) => (other, "has the same name", "rename one of them"),
            LeftOut::Shadowed(Shadow::ComesFirst(other)) if exclusion.document.loads() => {
                (other, "takes precedence", "move its text there")
            }
            _ => return None,
        };
        let message = Message::new(
            format!("{} does not load this file", chain.tool.name),
            format!("{} {why}", code(other)),
        );
        let mut diagnostic =
            exclusion
                .document
                .new_unrecorded_diagnostic(Severity::Warning, Code::NeverLoaded, 0..0, message);
        diagnostic
            .caused_by(Cause::OtherFileReadInstead(other.clone()))
            .help(help);
        Some(diagnostic)
    };
    chain.excluded.iter().filter_map(finding).collect()
}

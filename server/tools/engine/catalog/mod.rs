//! Resolves which skills, commands and sub-agents a tool lists for its model.

pub mod listing;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::user_documents::{self, skill_dir_documents, with_display_paths};
use super::{outer_folders, plugins, skill_files};
use crate::db::{Part, Personal, View};
use crate::model::{
    Activation, Catalog, Chain, Document, Filters, Item, Kind, LeftOut, Mismatch, NamedPath, Origin, Query, Reason,
    Shadow, StartFolder, Unread,
};
use crate::syntax::path;
use crate::tools::loader::Identify;
use crate::tools::readers::settings::{Settings, SkillVisibility, Trust};
use crate::tools::spec::ToolSpec;
use crate::tools::spec::skill_dirs::{EqualNames, SkillDir, SkillDirLocation, SubAgentDocuments};
use crate::tools::spec::user_files::{FoldersAboveRoot, UserDirs};

/// Builds the tool's catalog for a query.
pub fn resolve(view: &View, spec: &'static ToolSpec, query: Query) -> Catalog {
    let mut catalog = Catalog::empty(spec.tool());
    let Some(skill_config) = spec.skill_config else {
        return catalog;
    };
    let (user_dirs, settings) = user_documents::user_dirs_and_settings(view, spec, query.filters);
    let finder = SkillFinder {
        view,
        spec,
        query,
        user_dirs: user_dirs.as_ref(),
        settings: &settings,
    };
    let mut items: Vec<(&SkillDir, Item)> = Vec::new();
    for skill_dir in skill_config.directories {
        items.extend(finder.items(skill_dir).into_iter().map(|item| (skill_dir, item)));
    }
    let plugin_entries = plugins::enabled_entries(view, spec, &settings, &query.filters.start_folder).into_iter();
    items.extend(plugin_entries.map(|(skill_dir, document)| (skill_dir, Item::new(document, Activation::Always))));
    skill_files::keep_one_reading_of_each_file(&mut items, |(_, item)| &item.document);
    keep_last_with_patterns(&mut items);
    for (_, item) in &mut items {
        finder.apply_patterns(item);
        if let Some((user_dirs, apply_user_state)) = user_dirs.as_ref().zip(skill_config.apply_user_state) {
            apply_user_state(user_dirs, &settings, item);
        }
    }
    // Items that load at the start claim their names before those that load on touch.
    items.sort_by_key(|(_, item)| item.activation);
    resolve_name_clashes(&mut items, &query.filters.start_folder);
    for (_, item) in &mut items {
        finder.apply_settings(item);
    }
    catalog.items = items.into_iter().map(|(_, item)| item).collect();
    if let Some(name) = &query.filters.sub_agent {
        narrow_for_agent(&mut catalog, name);
    }
    listing::apply_sizes_and_budget(&mut catalog, skill_config, &settings);
    catalog
}

/// The context for finding the skills, commands and sub-agents of one tool for one query.
struct SkillFinder<'a> {
    view: &'a View,
    spec: &'static ToolSpec,
    query: Query<'a>,
    user_dirs: Option<&'a UserDirs<'a>>,
    settings: &'a Settings,
}

impl SkillFinder<'_> {
    /// Returns the items of this skill directory in every relevant folder: the start folder and its ancestors, nearest
    /// first, and then the other ancestors of the queried path.
    fn items(&self, skill_dir: &'static SkillDir) -> Vec<Item> {
        let start_folder = self.query.filters.start_folder.as_str();
        if let SkillDirLocation::Personal(base) = skill_dir.location {
            let documents = self
                .user_dirs
                .map(|user_dirs| skill_dir_documents(user_dirs, self.spec, skill_dir, base))
                .unwrap_or_default();
            return documents
                .into_iter()
                .map(|document| Item::new(document, Activation::Always))
                .collect();
        }
        if let SkillDirLocation::FoldersInSetting(key) = skill_dir.location {
            let folders = self.settings.skill_dirs_added_by(key);
            let documents = folders.flat_map(|folder| skill_files::documents(self.view, self.spec, skill_dir, folder));
            return documents
                .map(|document| Item::new(document, Activation::Always))
                .collect();
        }
        let other_folders =
            path::folders_from_root(self.query.folder()).filter(|folder| !path::contains(folder, start_folder));
        let mut items = Vec::new();
        for folder in path::folders_from_root(start_folder).rev().chain(other_folders) {
            let load_state = self.load_state(skill_dir, folder);
            for document in skill_files::documents(self.view, self.spec, skill_dir, folder) {
                let item = items.push_mut(Item::new(document, load_state.clone().unwrap_or(Activation::Always)));
                if let Err(reason) = &load_state {
                    item.leave_out_with_folder(reason.clone());
                }
            }
        }
        items.extend(self.above_root(skill_dir));
        items.extend(self.in_main_checkout(skill_dir));
        items
    }

    /// Returns the items of this skill directory in the folders between the project's root and the top of the
    /// repository, or the folder that the user's root markers select, nearest first.
    fn above_root(&self, skill_dir: &'static SkillDir) -> Vec<Item> {
        let is_searched_upwards = matches!(
            skill_dir.location,
            SkillDirLocation::StartFolderAndAbove | SkillDirLocation::UpwardsAndOnTouch
        );
        let is_allowed = !skill_dir.format.needs_trust || self.settings.trust == Trust::Trusted;
        let Some(user_dirs) = self.user_dirs.filter(|user_dirs| {
            user_dirs.includes_user_files && is_searched_upwards && is_allowed && self.load_state(skill_dir, "").is_ok()
        }) else {
            return Vec::new();
        };
        let top = match user_dirs.user_files_spec.folders_read_above_root {
            FoldersAboveRoot::ToMarker => outer_folders::outermost_folder_read(user_dirs, self.settings),
            _ => user_dirs.git_root.as_deref(),
        };
        path::folders_from_root(&user_dirs.root)
            .rev()
            .skip(1)
            .filter(|folder| top.is_some_and(|top| path::contains(top, folder)))
            // The home folder's skill directories are the user's own.
            .filter(|folder| *folder != user_dirs.disk_and_environment.home)
            .flat_map(|folder| skill_files::documents(user_dirs.disk(), self.spec, skill_dir, folder))
            .map(|document| {
                Item::new(
                    with_display_paths(user_dirs, &document, Origin::Above),
                    Activation::Always,
                )
            })
            .collect()
    }

    /// Returns the items in the main checkout's skill directory that this worktree gets, and those that it lacks
    /// because git ignores them.
    fn in_main_checkout(&self, skill_dir: &'static SkillDir) -> Vec<Item> {
        let Some((user_dirs, main_root)) = self
            .user_dirs
            .and_then(|user_dirs| Some((user_dirs, user_dirs.root_in_main_checkout()?)))
        else {
            return Vec::new();
        };
        let are_shared = user_dirs.user_files_spec.shares_skills_with_worktrees && !self.view.has(skill_dir.path);
        let is_missing_here = |document: &Document| {
            let file = path::relative(&main_root, &document.path);
            document.loads() && file.is_some_and(|file| !self.view.has(file) && self.view.is_ignored_by_any_rule(file))
        };
        let mut items = Vec::new();
        for document in skill_files::documents(user_dirs.disk(), self.spec, skill_dir, &main_root) {
            if are_shared || is_missing_here(&document) {
                let item = items.push_mut(Item::new(
                    with_display_paths(user_dirs, &document, Origin::Above),
                    Activation::Always,
                ));
                if !are_shared {
                    item.leave_out_with_folder(LeftOut::NeverLoaded(Unread::OnlyInMainCheckout));
                }
            }
        }
        items
    }

    /// Returns when the items in this skill directory of `folder` are listed, or why they are not.
    fn load_state(&self, skill_dir: &SkillDir, folder: &str) -> Result<Activation, LeftOut> {
        let start_folder = self.query.filters.start_folder.as_str();
        let repository = self
            .view
            .nested_repository_containing(start_folder)
            .filter(|_| self.settings.project_root_names.is_none())
            .unwrap_or_default();
        let needs_other_start = |why: fn(String) -> StartFolder| Err(LeftOut::StartFolder(why(folder.into())));
        match (skill_dir.location, &self.settings.trust) {
            (_, Trust::Untrusted(file) | Trust::NotStatedIn(file)) if skill_dir.format.needs_trust => {
                Err(LeftOut::Untrusted(file.clone()))
            }
            (_, Trust::RootFolderOnly(file)) if skill_dir.format.needs_trust && !folder.is_empty() => {
                Err(LeftOut::Untrusted(file.clone()))
            }
            (SkillDirLocation::StartFolderAndAbove | SkillDirLocation::UpwardsAndOnTouch, _)
                if path::contains(folder, start_folder) && repository.len() > folder.len() =>
            {
                Err(LeftOut::NeverLoaded(Unread::AboveRepository))
            }
            (SkillDirLocation::Root, _) if folder == repository => Ok(Activation::Always),
            (SkillDirLocation::Start, _) if folder == start_folder => Ok(Activation::Always),
            (SkillDirLocation::Root | SkillDirLocation::Start, _) => needs_other_start(StartFolder::OnlyIn),
            (SkillDirLocation::RootToQueriedPath, _) => match self.spec.why_folder_is_not_searched(self.view, folder) {
                Some(why) => Err(LeftOut::NeverLoaded(Unread::Unsearched(why))),
                None => Ok(Activation::Always),
            },
            _ if path::contains(folder, start_folder) => Ok(Activation::Always),
            (SkillDirLocation::UpwardsAndOnTouch, _) if self.view.is_in_git() && self.view.is_ignored(folder) => Err(
                LeftOut::NeverLoaded(Unread::Unsearched(crate::model::Unsearched::Ignored)),
            ),
            (SkillDirLocation::UpwardsAndOnTouch, _) if path::contains(start_folder, folder) => Ok(Activation::OnTouch),
            _ => needs_other_start(StartFolder::OnlyInOrBelow),
        }
    }

    /// Hides the item, or reduces it to its name, if a setting says so.
    fn apply_settings(&self, item: &mut Item) {
        let skill_config = self.spec.skill_config;
        if let Some(key) = skill_config
            .and_then(|skill_config| skill_config.enabling_setting)
            .filter(|key| self.settings.boolean_setting(key) == Some(false) && !item.is_agent())
        {
            item.leave_out(LeftOut::SwitchedOff(key));
        }
        if let Some((key, _)) = self
            .settings
            .hidden_agents
            .iter()
            .find(|(_, name)| item.is_agent() && *name == item.name)
        {
            item.leave_out(LeftOut::ExcludedBy(key));
        }
        let mut overrides = self.settings.skill_overrides.iter().rev().filter(|_| !item.is_agent());
        let absolute_path = || {
            self.user_dirs
                .map(|user_dirs| Personal::absolute(&user_dirs.on_disk(&item.document.path)))
        };
        let skill_override = overrides.find(|candidate| {
            candidate.skill == item.name
                // A skill that was renamed after a name clash still obeys the setting for its own name.
                || item.document.skill_metadata.as_ref().is_some_and(|metadata| metadata.name == candidate.skill)
                || candidate.any_case && candidate.skill.eq_ignore_ascii_case(&item.name)
                || absolute_path().is_some_and(|file| file == candidate.skill)
        });
        match skill_override.map(|found| (found.visibility, found.key)) {
            Some((SkillVisibility::Hidden, key)) => item.leave_out(LeftOut::ExcludedBy(key)),
            Some((SkillVisibility::ByName, _)) => item.is_shortened = true,
            _ => {}
        }
    }

    /// Applies an item's patterns, which are relative to the start folder and affect only skills found at the start.
    fn apply_patterns(&self, item: &mut Item) {
        let Some(patterns) = item
            .document
            .scope
            .patterns()
            .filter(|_| item.activation == Activation::Always)
        else {
            return;
        };
        let (target, path_to_match) = (self.query.target, self.query.target.path_to_match());
        let is_match = path::relative(&self.query.filters.start_folder, &path_to_match)
            .is_some_and(|file| patterns.index_of_selecting_pattern(file).is_some());
        item.activation = Activation::OnTouch;
        if !is_match {
            item.leave_out(LeftOut::NoMatch(if target.is_folder {
                Mismatch::Folder
            } else {
                Mismatch::File
            }));
        }
    }
}

/// Leaves out each item with patterns that a later one of the same name replaces, whichever of them matches.
fn keep_last_with_patterns(items: &mut [(&SkillDir, Item)]) {
    let mut last_by_name = FxHashMap::<String, Rc<Document>>::default();
    for (skill_dir, item) in items.iter_mut().rev() {
        if skill_dir.format.equal_names == EqualNames::FirstWinsUnlessBothHavePatterns
            && item.activation == Activation::Always
            && item.left_out.is_none()
            && item.document.scope.patterns().is_some()
        {
            let last = last_by_name
                .entry(item.name.clone())
                .or_insert_with(|| item.document.clone());
            if last.real != item.document.real {
                item.leave_out(LeftOut::Shadowed(Shadow::SameName(last.path.clone())));
            }
        }
    }
}

/// Leaves out or renames each item that has the same file or name as an earlier one.
fn resolve_name_clashes(items: &mut [(&SkillDir, Item)], start_folder: &str) {
    let (mut first_path_by_file, mut first_path_by_identity) = (
        FxHashMap::<_, NamedPath>::default(),
        FxHashMap::<_, NamedPath>::default(),
    );
    // Items that only a person can invoke are not listed, but their names are still taken.
    let manual_names = items.iter().filter(|(_, item)| {
        item.left_out == Some(LeftOut::OnlyWhenUserInvokes) && item.activation == Activation::Always
    });
    let manual_paths_by_name: FxHashMap<String, NamedPath> = manual_names
        .map(|(_, item)| (item.name.clone(), item.document.path.clone()))
        .collect();
    let claims_name = |(skill_dir, item): &&mut (&SkillDir, Item)| match item.left_out {
        Some(LeftOut::OnlyWhenUserInvokes) => skill_dir.format.equal_names == EqualNames::FirstWinsEvenIfHidden,
        _ => item.left_out.is_none(),
    };
    for (skill_dir, item) in items.iter_mut().filter(claims_name) {
        let (document, is_agent) = (item.document.clone(), item.is_agent());
        let first = first_path_by_file
            .entry((is_agent, document.real.clone()))
            .or_insert_with(|| document.path.clone());
        if *first != document.path {
            item.leave_out(LeftOut::Shadowed(Shadow::LinkTo(first.clone())));
            continue;
        }
        let path_in_skill_dir = document
            .skill_metadata
            .as_ref()
            .map_or("", |metadata| &metadata.relative_path);
        // Two items clash if they have the same identity: whether the item is a sub-agent, whether it is the user's own
        // (compared only for `CompareRelativePaths`), and its name or path.
        let identity = match skill_dir.format.equal_names {
            EqualNames::AllStay => continue,
            EqualNames::FirstWins | EqualNames::FirstWinsEvenIfHidden | EqualNames::FirstWinsUnlessBothHavePatterns => {
                (is_agent, false, item.name.clone())
            }
            EqualNames::CompareRelativePaths => (
                is_agent,
                document.path.is_outside_project(),
                path::join(document.scope.folder(), path_in_skill_dir),
            ),
        };
        // If an item from below the start folder has a name clash, it is renamed to `FOLDER:NAME` and stays listed.
        let folder_below_start = path::relative(start_folder, document.scope.folder())
            .filter(|subfolder| !subfolder.is_empty() && item.activation == Activation::OnTouch);
        let manual_path = manual_paths_by_name
            .get(&item.name)
            .filter(|_| item.activation == Activation::OnTouch);
        match (
            first_path_by_identity.get(&identity).or(manual_path),
            folder_below_start,
        ) {
            (Some(_), Some(folder)) => item.name = format!("{folder}:{}", item.name),
            (Some(first), None) => item.leave_out(LeftOut::Shadowed(Shadow::SameName(first.clone()))),
            (None, _) => {
                first_path_by_identity.insert(identity, document.path.clone());
            }
        }
    }
}

/// Narrows the catalog to what the named sub-agent receives. All sub-agents are removed from the catalog, because no
/// tool is known to let a sub-agent start another.
fn narrow_for_agent(catalog: &mut Catalog, name: &str) {
    let sub_agent = catalog.listed().find(|item| item.is_agent() && item.name == name);
    let omits_skills = sub_agent
        .and_then(|item| item.document.skill_metadata.as_ref())
        .is_some_and(|metadata| metadata.omits_skills);
    catalog.items.retain(|item| item.document.kind != Kind::Agent);
    for item in catalog.items.iter_mut().filter(|_| omits_skills) {
        item.leave_out(LeftOut::SubAgent(name.into()));
    }
}

/// Returns the catalog of the main agent, even if the query names a sub-agent.
fn of_parent_agent(view: &View, spec: &'static ToolSpec, query: Query) -> Catalog {
    let filters = Filters {
        sub_agent: None,
        ..query.filters.clone()
    };
    resolve(
        view,
        spec,
        Query {
            filters: &filters,
            ..query
        },
    )
}

/// Lists the names of the sub-agents that the tool can start, and which documents each receives. Sub-agents that files
/// define come first, so they override built-in sub-agents of the same name.
pub fn agents(view: &View, spec: &'static ToolSpec, query: Query) -> Vec<(String, SubAgentDocuments)> {
    let Some(skill_config) = spec.skill_config else {
        return Vec::new();
    };
    let catalog = of_parent_agent(view, spec, query);
    let custom_agents = catalog
        .items
        .iter()
        .filter(|item| item.is_agent() && matches!(item.left_out, None | Some(LeftOut::OnlyWhenUserInvokes)));
    let documents_received = |item: &Item| match item
        .document
        .skill_metadata
        .as_ref()
        .is_some_and(|metadata| metadata.omits_documents)
    {
        true => SubAgentDocuments::OnTouchOnly,
        false => skill_config.documents_for_custom_agents,
    };
    let built_in_agents = skill_config
        .built_in_agents
        .iter()
        .map(|(name, documents_received)| ((*name).to_owned(), *documents_received));
    custom_agents
        .map(|item| (item.name.clone(), documents_received(item)))
        .chain(built_in_agents)
        .collect()
}

/// Returns the definitions of sub-agents whose mistakes keep the tool from starting in `start_folder`.
pub fn that_prevent_start(view: &View, spec: &'static ToolSpec, start_folder: &str) -> Vec<Rc<Document>> {
    let mut documents = Vec::new();
    for skill_dir in spec
        .project_skill_dirs()
        .filter(|skill_dir| skill_dir.format.kind == Kind::Agent)
    {
        let folders = path::folders_from_root(start_folder);
        documents.extend(folders.flat_map(|folder| skill_files::documents(view, spec, skill_dir, folder)));
    }
    documents.retain(|document| document.prevents_start());
    documents
}

/// Changes the chain to that of the query's sub-agent, if the query names one.
pub fn adapt_to_sub_agent(view: &View, spec: &'static ToolSpec, query: Query, chain: &mut Chain) {
    if let Some(name) = &query.filters.sub_agent {
        exclude_parents_documents(view, spec, query, name, chain);
        add_own_documents(view, spec, query, name, chain);
    }
}

/// Adds the skills and notes that the sub-agent's definition loads when it starts.
fn add_own_documents(view: &View, spec: &'static ToolSpec, query: Query, name: &str, chain: &mut Chain) {
    let catalog = of_parent_agent(view, spec, query);
    let definition = catalog
        .listed()
        .find(|item| item.is_agent() && item.name == name)
        .map(|item| &item.document);
    let Some((definition, metadata)) =
        definition.and_then(|document| Some((document, document.skill_metadata.as_ref()?)))
    else {
        return;
    };
    let skills = metadata
        .preloaded_skills
        .iter()
        .filter_map(|(skill, span)| Some((catalog.skill_named(skill)?.document.clone(), span)));
    let notes = metadata.notes_file.iter().filter(|(file, _)| view.has(file));
    let notes = notes.map(|(file, span)| (spec.read_imported_file(view, file, Part::WHOLE), span));
    for (document, span) in skills.chain(notes) {
        if chain.documents.iter().any(|entry| entry.document.real == document.real) {
            continue;
        }
        chain.add(
            &document,
            Activation::Always,
            Reason::Import {
                importer: definition.clone(),
                span: span.clone(),
            },
        );
    }
}

/// Excludes from the chain the documents that the sub-agent does not get.
fn exclude_parents_documents(view: &View, spec: &'static ToolSpec, query: Query, name: &str, chain: &mut Chain) {
    let sub_agent = agents(view, spec, query)
        .into_iter()
        .find(|(agent_name, _)| agent_name == name);
    let excluded_activation = match sub_agent.map(|(_, documents_received)| documents_received) {
        Some(SubAgentDocuments::OnTouchOnly) => Activation::Always,
        Some(SubAgentDocuments::AtStartOnly) => Activation::OnTouch,
        _ => return,
    };
    for entry in chain
        .documents
        .extract_if(.., |entry| entry.activation == excluded_activation)
        .collect::<Vec<_>>()
    {
        chain.exclude(&entry.document, LeftOut::SubAgent(name.into()));
    }
}

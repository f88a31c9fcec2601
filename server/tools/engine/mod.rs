//! Implements the traits of `tools::Loader` for any [`ToolSpec`].

mod budget;
mod catalog;
mod chain;
mod files;
pub mod listed_files;
mod loading;
mod markers;
mod misplaced;
mod near_misses;
mod outer_folders;
mod plugins;
mod rules;
mod settings;
pub mod skill_files;
mod survey;
mod user_documents;

use std::rc::Rc;

use super::loader::{Author, Detect, Discover, Identify, ListSkills, ReadUserFiles, Resolve, Survey, structure_part};
use super::readers::files::SizeRule;
use super::readers::imports::{self, Repeats};
use super::spec::skill_dirs::{SkillDir, SkillDirLocation, SubAgentDocuments};
use super::spec::sync_target::SyncTarget;
use super::spec::user_files::{Base, UserDirs};
use super::spec::{Files, Hook, Level, Role, Source, Start, ToolRoot, ToolSpec};
use crate::db::{Part, View};
use crate::model::{Catalog, Chain, Diagnostic, Document, Extent, Kind, Query, Schema, Tool, Unsearched, words};
use crate::syntax::glob::PatternIndex;
use crate::syntax::path;
use crate::tools::spec::transcripts::TranscriptFormat;

impl Identify for ToolSpec {
    fn tool(&self) -> &'static Tool {
        self.reader.tool
    }

    fn role(&self) -> Role {
        self.role
    }

    fn successor(&self) -> Option<&'static Tool> {
        Some(super::by_id(self.successor?)?.tool())
    }
}

impl Detect for ToolSpec {
    fn is_marked(&'static self, view: &View, folder: &str) -> bool {
        markers::is_marked(view, self, folder)
    }

    fn owns(&self, file: &str) -> bool {
        let from_root = format!("/{file}");
        let mut markers = self.markers.iter().chain(self.root_markers);
        markers.any(|marker| from_root.contains(&format!("/{marker}")))
    }

    fn detected_by(&self) -> String {
        markers::describe(self)
    }

    fn is_implied(&self, view: &View, folder: &str) -> bool {
        self.names_read_without_setup
            .iter()
            .any(|name| markers::has_marker(view, folder, name))
    }

    fn is_marked_in_other_checkout(&'static self, view: &View) -> bool {
        outer_folders::is_marked_in_other_checkout(view, self)
    }

    fn is_installed(&'static self, view: &View) -> bool {
        let user_dirs = self.user_files.and_then(|files| UserDirs::new(view, files, ""));
        user_dirs.is_some_and(|user_dirs| {
            user_dirs
                .resolve(Base::ToolFolder, "")
                .is_some_and(|tool_folder| user_dirs.disk().is_folder(&tool_folder))
        })
    }
}

impl Discover for ToolSpec {
    fn name_suffixes(&'static self, view: &View) -> Vec<String> {
        markers::name_suffixes(view, self)
    }

    fn survey(&'static self, view: &View, folder: &str) -> Survey {
        survey::of_folder(view, self, folder)
    }

    fn cross_check(&'static self, view: &View, documents: &[&Document]) -> Vec<Diagnostic> {
        survey::cross_check(view, self, documents)
    }

    fn rule_folders(&self) -> Vec<&'static str> {
        let paths = |source: &Source| match source {
            Source::Rules(_, folders) => folders.iter().map(|folder| folder.path).collect(),
            _ => Vec::new(),
        };
        self.sources.iter().flat_map(paths).collect()
    }

    fn places(&self) -> Vec<&'static str> {
        let files = self
            .sources
            .iter()
            .filter_map(Source::files)
            .flat_map(|files| files.names);
        let skill_dirs = self.project_skill_dirs().map(|skill_dir| skill_dir.path);
        files.copied().chain(self.rule_folders()).chain(skill_dirs).collect()
    }

    fn own_folders(&self) -> Vec<&'static str> {
        near_misses::own_folders(self).collect()
    }

    fn is_configured_by(&self, file: &str) -> bool {
        let ignore_files = self.sources.iter().filter_map(|source| source.files()?.ignore_file);
        let mut paths = self
            .settings
            .iter()
            .flat_map(|settings| settings.paths.iter().copied())
            .chain(ignore_files);
        paths.any(|path| path::ends_with_segments(file, path))
    }
}

impl Resolve for ToolSpec {
    fn chain(&'static self, view: &View, query: Query) -> Chain {
        chain::resolve(view, self, query)
    }

    fn pattern_indexes(&'static self, view: &View, folder: &str) -> Vec<Rc<PatternIndex>> {
        // Use the settings of an agent that starts at the root, whose path is empty.
        let settings = settings::for_start_folder(view, self, "");
        let groups = self
            .sources
            .iter()
            .flat_map(|source| rules::groups(view, self, source, folder, &settings, structure_part()));
        let mut pattern_indexes = Vec::new();
        for group in groups {
            let lookup = group.lookup(self.pattern_base(folder));
            pattern_indexes.push(lookup.index.clone());
            let Some(import_walk) = self.import_walk(&settings) else {
                continue;
            };
            // An imported file may have patterns of its own. Every rule that has imports counts as always relevant.
            let importers: Vec<_> = lookup
                .always_relevant_indices
                .iter()
                .map(|rule_index| group.documents[*rule_index].clone())
                .collect();
            let open = |file: &str| self.read_imported_file(view, file, structure_part());
            let imported =
                imports::collect_transitive_imports(&importers, import_walk, self.when_file_reached_twice, open);
            let imported_patterns = imported
                .documents
                .iter()
                .filter_map(|document| Some((folder.to_owned(), document.scope.patterns()?.clone())));
            pattern_indexes.push(Rc::new(PatternIndex::new(imported_patterns.collect())));
        }
        pattern_indexes.retain(|index| !index.is_empty());
        pattern_indexes
    }

    fn narrowest_extent(&self) -> Extent {
        let extent = |source: &Source| match source {
            Source::Rules(_, folders)
                if folders
                    .iter()
                    .any(|folder| !folder.front_matter_format.schema.patterns_key().is_empty()) =>
            {
                Extent::Patterns
            }
            Source::Files(files)
                if !matches!(files.level, Level::Root | Level::Start)
                    && self.start_folder_behavior != Start::NoOtherFolders =>
            {
                Extent::Folders
            }
            _ => Extent::Everywhere,
        };
        self.sources.iter().map(extent).max().unwrap_or(Extent::Everywhere)
    }

    fn can_scope(&self) -> bool {
        self.narrowest_extent() > Extent::Everywhere
            || self
                .sources
                .iter()
                .filter_map(Source::files)
                .any(|files| files.level == Level::Anywhere)
    }

    fn budget(&'static self, view: &View, start_folder: &str) -> Option<u64> {
        let default_bytes = self.budget.as_ref()?.bytes;
        Some(
            settings::for_start_folder(view, self, start_folder)
                .budget
                .unwrap_or(default_bytes),
        )
    }

    fn may_cut(&self) -> bool {
        let size_rules = self.sources.iter().filter_map(|source| source.files()?.size);
        self.budget.is_some()
            || size_rules
                .chain([self.reader.size])
                .any(|rule| matches!(rule, SizeRule::CutsAt(_) | SizeRule::CutsAtLine(_)))
    }

    fn inlines_imports(&'static self, view: &View) -> bool {
        let walk = self.import_walk(&self.settings_at_root(view));
        self.when_file_reached_twice == Repeats::Inlined && walk.is_some_and(|walk| !walk.visits_in_reverse_order)
    }

    fn notes(&'static self, view: &View, query: Query, _: &Chain) -> Vec<String> {
        let (tool, mut notes) = (self.tool().name, user_documents::notes(view, self, query.filters));
        if let (ToolRoot::OutermostWith(marker), root) = (self.root, self.root_for(view, query.target.folder()))
            && !root.is_empty()
        {
            notes.push(format!(
                "{tool}'s root is taken to be {}, the outermost folder that holds `{marker}`.",
                words::code(root)
            ));
        }
        if query.filters.sub_agent.is_some()
            && self
                .skill_config
                .is_some_and(|skill_config| skill_config.documents_for_custom_agents == SubAgentDocuments::Unknown)
        {
            notes.push(format!(
                "What a sub-agent of {tool} gets is not known. This is what its parent gets."
            ));
        }
        notes
    }
}

impl ListSkills for ToolSpec {
    fn catalog(&'static self, view: &View, query: Query) -> Catalog {
        catalog::resolve(view, self, query)
    }

    fn skill_folders(&self) -> Vec<&'static str> {
        let sync_dir = self.skill_config.map(|skill_config| skill_config.sync_dir);
        let dirs_of_skills = self
            .project_skill_dirs()
            .filter(|skill_dir| skill_dir.format.kind == Kind::Skill);
        sync_dir
            .into_iter()
            .chain(dirs_of_skills.map(|skill_dir| skill_dir.path))
            .collect()
    }

    fn settings_file_with_outside_plugins(&'static self, view: &View) -> Option<&'static str> {
        let files = self
            .settings
            .as_ref()
            .filter(|_| self.settings_at_root(view).has_outside_plugins)?;
        files.paths.iter().copied().find(|file| view.has(file))
    }

    fn read_as_skill(&'static self, view: &View, file: &str) -> Option<Rc<Document>> {
        let is_own = |skill_dir: &&SkillDir| skill_dir.format.kind == Kind::Skill && !skill_dir.belongs_to_another_tool;
        let skill_dir = self.project_skill_dirs().find(is_own)?;
        Some(Rc::new(skill_files::read_elsewhere(view, self, skill_dir, file)))
    }

    fn agents(&'static self, view: &View, query: Query) -> Vec<String> {
        catalog::agents(view, self, query)
            .into_iter()
            .map(|(name, _)| name)
            .collect()
    }
}

impl ReadUserFiles for ToolSpec {
    fn personal_documents(&'static self, view: &View) -> Vec<Rc<Document>> {
        user_documents::documents(view, self)
    }

    fn transcripts(&'static self, view: &View) -> Option<(String, &'static TranscriptFormat)> {
        let files = self.user_files?;
        let format = files.transcripts.as_ref()?;
        Some((UserDirs::new(view, files, "")?.resolve(Base::ToolFolder, "")?, format))
    }

    fn is_users_folder(&'static self, view: &View) -> bool {
        user_documents::is_users_folder(view, self)
    }
}

impl Author for ToolSpec {
    fn sync_target(&'static self) -> Option<&'static SyncTarget> {
        self.sync_target.as_ref()
    }

    fn hook(&self) -> Option<&Hook> {
        self.hook.as_ref()
    }

    fn starter(&self) -> Vec<(&'static str, String)> {
        self.files_created_by_init
            .iter()
            .map(|(file, text)| (*file, (*text).to_owned()))
            .collect()
    }

    fn expected_schema(&self, view: &View, file: &str) -> Option<&'static Schema> {
        self.extra_schema
            .as_ref()
            .filter(|extra_schema| (extra_schema.looks_unfinished)(view, file))
            .map(|extra_schema| extra_schema.schema)
    }

    #[cfg(test)]
    fn schemas(&self) -> Vec<&'static Schema> {
        let folders = self.sources.iter().flat_map(|source| {
            if let Source::Rules(_, folders) = source {
                *folders
            } else {
                &[]
            }
        });
        let rule_schemas = folders
            .filter(|folder| !folder.belongs_to_another_tool)
            .map(|folder| folder.front_matter_format.schema);
        let skill_schemas = self
            .skill_dirs()
            .filter(|skill_dir| !skill_dir.belongs_to_another_tool)
            .filter_map(|skill_dir| skill_dir.format.schema);
        rule_schemas
            .chain(self.extra_schema.as_ref().map(|extra_schema| extra_schema.schema))
            .chain(skill_schemas)
            .collect()
    }
}

impl ToolSpec {
    /// The folder to which patterns are relative, for the rules that belong to the folder `owner`.
    fn pattern_base<'a>(&self, owner: &'a str) -> &'a str {
        if self.patterns_are_root_relative { "" } else { owner }
    }

    fn skill_dirs(&self) -> impl Iterator<Item = &'static SkillDir> + use<> {
        self.skill_config
            .into_iter()
            .flat_map(|skill_config| skill_config.directories)
    }

    /// The skill directories that have a fixed path in a project.
    fn project_skill_dirs(&self) -> impl Iterator<Item = &'static SkillDir> + use<> {
        self.skill_dirs().filter(|skill_dir| {
            !skill_dir.path.is_empty() && !matches!(skill_dir.location, SkillDirLocation::Personal(_))
        })
    }

    /// The tool's own root, for a path in `folder`.
    pub fn root_for<'a>(&'static self, view: &View, folder: &'a str) -> &'a str {
        match self.root {
            ToolRoot::Project => "",
            ToolRoot::OutermostWith(_) => view
                .memo_from_parent_folder(self, folder, markers::marked_root_path_length)
                .map_or("", |root_length| &folder[..root_length]),
        }
    }

    /// Whether a source with this [`Level`] applies in `folder`. Conditions on the start folder are not checked here.
    fn level_applies_in_folder(&'static self, view: &View, level: Level, folder: &str) -> bool {
        match level {
            Level::Root => self.root_for(view, folder) == folder,
            Level::BelowRoot => self.root_for(view, folder) != folder,
            Level::RepositoryAtStart => view.nested_repository_containing(folder).unwrap_or_default() == folder,
            _ => true,
        }
    }

    /// Returns why the tool's search for nested documents does not reach this folder, or `None` if it does.
    fn why_folder_is_not_searched(&self, view: &View, folder: &str) -> Option<Unsearched> {
        // Only the view of the user's whole disk has a home folder, and the search's limits apply only in a project.
        if view.home().is_some() {
            return None;
        }
        (self.why_not_searched)(view, folder)
    }

    /// Reads `file` as an imported document. The calling query depends only on `part` of the result.
    fn read_imported_file(&'static self, view: &View, file: &str, part: Part) -> Rc<Document> {
        view.memo_part(part, self, file, imported_document)
    }
}

impl Source {
    fn level(&self) -> Level {
        match self {
            Self::Rules(level, _) | Self::NearMisses(level, _) => *level,
            Self::Files(files) => files.level,
            Self::Misplaced(misplaced_file) => misplaced_file.level,
            Self::CustomSource(custom) => custom.level,
            Self::ListedInSetting(_) => Level::Root,
        }
    }

    fn files(&self) -> Option<&Files> {
        if let Self::Files(files) = self {
            Some(files)
        } else {
            None
        }
    }
}

fn imported_document(view: &View, spec: &'static ToolSpec, file: &str) -> Document {
    let mut document = spec.reader.open(view, Kind::Imported, file);
    if let Some(imports) = &spec.imports {
        (imports.read)(view, &mut document);
    }
    document
}

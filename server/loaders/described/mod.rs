//! The loader that a description amounts to.

mod budget;
mod catalog;
mod chain;
mod fallbacks;
mod files;
mod listed;
mod listing;
mod loading;
mod misplaced;
mod personal;
mod rules;
mod settings;
mod shelves;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::common::files::SizeRule;
use super::common::{imports, names};
use super::description::{Description, Files, Level, Repeats, Source, Start, ToolRoot};
use super::loader::{Hook, Loader, Role, Survey, outline};
use super::personal::{Base, Site};
use super::places::Places;
use super::shelves::{AgentGets, Shelf, ShelfPlace};
use crate::model::{
    Catalog, Chain, Diagnostic, Document, Evidence, Extent, Kind, Query, Schema, Severity, Tool, Unsearched, words,
};
use crate::project::{EntryKind, Part, View};
use crate::syntax::glob::PatternIndex;
use crate::syntax::path;

impl Loader for Description {
    fn tool(&self) -> &'static Tool {
        self.reader.tool
    }

    fn role(&self) -> Role {
        self.role
    }

    fn narrowest_extent(&self) -> Extent {
        let extent = |source: &Source| match source {
            Source::Rules(_, folders)
                if folders
                    .iter()
                    .any(|folder| !folder.header.schema.patterns_key().is_empty()) =>
            {
                Extent::Patterns
            }
            Source::Files(files) if !matches!(files.level, Level::Root | Level::Start) && self.start != Start::Only => {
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

    fn budget(&'static self, view: &View, from: &str) -> Option<u64> {
        let usual = self.budget.as_ref()?.bytes;
        Some(settings::for_start(view, self, from).budget.unwrap_or(usual))
    }

    fn is_marked(&'static self, view: &View, folder: &str) -> bool {
        let has_any = |marks: &[&str]| marks.iter().any(|mark| has_mark(view, folder, mark));
        let is_misnamed_mark = |source: &Source| matches!(source, Source::NearMisses(_, name) if self.marks.contains(name) && names::is_misnamed_at_root(view, name));
        has_any(self.marks)
            || self
                .marked_by_contents
                .is_some_and(|(is_marked, _)| is_marked(view, folder))
            || folder.is_empty()
                && (has_any(self.root_marks)
                    || has_any(self.misplaced_marks)
                    || self.sources.iter().any(is_misnamed_mark))
    }

    fn detected_by(&self) -> String {
        let anywhere = (!self.marks.is_empty()).then(|| words::names(self.marks, "or"));
        let at_root =
            (!self.root_marks.is_empty()).then(|| format!("{} at the root", words::names(self.root_marks, "or")));
        let by_contents = self.marked_by_contents.map(|(_, what)| what.to_owned());
        anywhere
            .into_iter()
            .chain(at_root)
            .chain(by_contents)
            .collect::<Vec<_>>()
            .join(", or ")
    }

    fn name_endings(&'static self, view: &View) -> Vec<String> {
        let configured = settings::for_start(view, self, "").names.clone().unwrap_or_default();
        let mut paths: Vec<&str> = self
            .marks
            .iter()
            .copied()
            .chain(configured.iter().map(String::as_str))
            .collect();
        paths.extend(self.settings.iter().flat_map(|settings| settings.paths));
        if let ToolRoot::OutermostWith(mark) = self.root {
            paths.push(mark);
        }
        let shelves = self
            .shelves()
            .filter(|shelf| !matches!(shelf.place, ShelfPlace::Root | ShelfPlace::Personal(_)));
        paths.extend(shelves.map(|shelf| shelf.path));
        let mut endings = Vec::new();
        for source in self.sources.iter().filter(|source| source.level() != Level::Root) {
            match source {
                Source::Files(files) => paths.extend(files.names),
                Source::Rules(_, folders) => paths.extend(folders.iter().map(|folder| folder.path)),
                Source::NearMisses(_, name) => endings.extend(names::endings(name)),
                Source::Stray(stray) => paths.push(stray.path),
                Source::BesideRules(_, folder) => paths.extend(folder.mistaken_for.iter().chain([&folder.path])),
                Source::Own(own) => paths.extend(own.names),
                Source::Listed(_) | Source::Otherwise => {}
            }
        }
        endings.extend(
            paths
                .into_iter()
                .filter_map(|path| path.split('/').next())
                .map(String::from),
        );
        endings
    }

    fn survey(&'static self, view: &View, folder: &str) -> Survey {
        let settings = settings::for_survey(view, self, folder);
        let files = files::in_folder(view, self, folder, Part::WHOLE);
        let mut documents = Vec::new();
        for (number, source) in self.sources.iter().enumerate() {
            match source {
                Source::Rules(..) => {
                    for group in rules::groups(view, self, source, folder, &settings, Part::WHOLE) {
                        documents.extend_from_slice(&group.documents);
                    }
                }
                Source::Files(Files {
                    are_fallbacks: true, ..
                }) => {
                    documents.extend(files.of(number).map(|fallback| fallbacks::judged(view, self, fallback)));
                }
                _ => documents.extend(files.of(number).cloned()),
            }
        }
        let mut diagnostics: Vec<_> = budget::cut_in(view, self, folder).into_iter().collect();
        diagnostics.extend(listed::findings(view, self, folder));
        if folder.is_empty() {
            let own: Vec<_> = listed::documents(view, self, &settings, "")
                .into_iter()
                .filter(|listed| documents.iter().all(|own| own.path != listed.path))
                .collect();
            documents.extend(own);
        }
        if let Some(walk) = self.import_walk(&settings) {
            let closure = imports::closure(&documents, walk, |file| self.imported(view, file, Part::WHOLE));
            let imported = closure.documents;
            diagnostics.extend(closure.diagnostics);
            // An import may load what nothing else does.
            let imported_paths: FxHashSet<_> = imported.iter().map(|document| &document.path).collect();
            documents.retain(|own| own.loads() || !imported_paths.contains(&own.path));
            documents.extend(imported);
        }
        documents.extend(settings::documents(view, self, folder));
        documents.extend(shelves::survey(view, self, folder));
        self.as_sure_as_known(Survey { documents, diagnostics })
    }

    fn chain(&'static self, view: &View, query: Query) -> Chain {
        chain::resolve(view, self, query)
    }

    fn catalog(&'static self, view: &View, query: Query) -> Catalog {
        catalog::resolve(view, self, query)
    }

    fn skill_folders(&self) -> Vec<&'static str> {
        let for_skills =
            |shelf: &&Shelf| shelf.format.kind == Kind::Skill && !matches!(shelf.place, ShelfPlace::Personal(_));
        let bridge = self.shelves.map(|shelves| shelves.bridge);
        bridge
            .into_iter()
            .chain(self.shelves().filter(for_skills).map(|shelf| shelf.path))
            .collect()
    }

    fn agents(&'static self, view: &View, query: Query) -> Vec<String> {
        catalog::agents(view, self, query)
            .into_iter()
            .map(|(name, _)| name)
            .collect()
    }

    fn personal_documents(&'static self, view: &View) -> Vec<Rc<Document>> {
        personal::documents(view, self)
    }

    fn is_installed(&'static self, view: &View) -> bool {
        let site = self.personal.and_then(|files| Site::new(view, files, ""));
        site.is_some_and(|site| site.place(Base::Own, "").is_some_and(|own| site.disk().is_folder(&own)))
    }

    fn is_users_folder(&'static self, view: &View) -> bool {
        personal::is_users_folder(view, self)
    }

    fn cross_check(&'static self, view: &View, documents: &mut dyn Iterator<Item = &Document>) -> Vec<Diagnostic> {
        let (mut is_in_use, mut has_cards, mut diagnostics) = (false, false, Vec::new());
        for document in documents {
            (is_in_use, has_cards) = (true, has_cards || document.card.is_some());
        }
        if has_cards {
            diagnostics.extend_from_slice(&view.memo_for(self, "", listing::findings));
        }
        if is_in_use
            && (self.unique_by.is_some() || self.sources.iter().any(|source| matches!(source, Source::Otherwise)))
        {
            diagnostics.extend_from_slice(&view.memo_for(self, "", chain::findings));
        }
        self.as_sure_as_known(Survey {
            documents: Vec::new(),
            diagnostics,
        })
        .diagnostics
    }

    fn conditions(&'static self, view: &View, folder: &str) -> Vec<Rc<PatternIndex>> {
        let settings = settings::for_start(view, self, "");
        let groups = self
            .sources
            .iter()
            .flat_map(|source| rules::groups(view, self, source, folder, &settings, outline()));
        let mut conditions = Vec::new();
        for group in groups {
            let lookup = group.lookup(self.pattern_base(folder));
            conditions.push(lookup.index.clone());
            let Some(walk) = self.import_walk(&settings) else {
                continue;
            };
            let importers: Vec<_> = lookup
                .constant
                .iter()
                .map(|number| group.documents[*number].clone())
                .collect();
            let imported = imports::closure(&importers, walk, |file| self.imported(view, file, outline()));
            let scoped = imported
                .documents
                .iter()
                .filter_map(|document| Some((folder.to_owned(), document.scope.patterns()?.clone())));
            conditions.push(Rc::new(PatternIndex::new(scoped.collect())));
        }
        conditions.retain(|index| !index.is_empty());
        conditions
    }

    fn inlines_imports(&'static self, view: &View) -> bool {
        let walk = self.import_walk(&self.settings_at_root(view));
        self.repeats == Repeats::Inlined && walk.is_some_and(|walk| !walk.last_first)
    }

    fn may_cut(&self) -> bool {
        let sizes = self.sources.iter().filter_map(|source| source.files()?.size);
        self.budget.is_some()
            || sizes
                .chain([self.reader.size])
                .any(|rule| matches!(rule, SizeRule::CutsAt(_) | SizeRule::CutsAtLine(_)))
    }

    fn is_steered_by(&self, file: &str) -> bool {
        let ignore_files = self.sources.iter().filter_map(|source| source.files()?.ignore_file);
        let mut paths = self
            .settings
            .iter()
            .flat_map(|settings| settings.paths.iter().copied())
            .chain(ignore_files);
        paths.any(|path| path::ends_with_segments(file, path))
    }

    fn is_implied(&self, view: &View, folder: &str) -> bool {
        self.implied_by.iter().any(|mark| has_mark(view, folder, mark))
    }

    fn places(&'static self) -> Option<&'static Places> {
        self.places.as_ref()
    }

    fn hook(&self) -> Option<&Hook> {
        self.hook.as_ref()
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
        let own = folders
            .filter(|folder| !folder.is_borrowed)
            .map(|folder| folder.header.schema);
        let cards = self
            .shelves()
            .filter(|shelf| !shelf.is_borrowed)
            .filter_map(|shelf| shelf.format.schema);
        own.chain(self.form.as_ref().map(|form| form.schema))
            .chain(cards)
            .collect()
    }

    fn expected_schema(&self, view: &View, file: &str) -> Option<&'static Schema> {
        self.form
            .as_ref()
            .filter(|form| (form.is_begun)(view, file))
            .map(|form| form.schema)
    }

    fn starter(&self) -> Vec<(&'static str, String)> {
        self.starter
            .iter()
            .map(|(file, text)| (*file, (*text).to_owned()))
            .collect()
    }

    fn notes(&'static self, view: &View, query: Query, _: &Chain) -> Vec<String> {
        let (tool, mut notes) = (self.tool().name, personal::notes(view, self, query.filters));
        if let (ToolRoot::OutermostWith(mark), root) = (self.root, self.root_for(view, query.target.folder()))
            && !root.is_empty()
        {
            notes.push(format!(
                "{tool}'s root is taken to be {}, the outermost folder that holds `{mark}`.",
                words::code(root)
            ));
        }
        if query.filters.agent.is_some()
            && self
                .shelves
                .is_some_and(|shelves| shelves.custom_agents == AgentGets::Unknown)
        {
            notes.push(format!(
                "What a sub-agent of {tool} gets is not known. This is what its parent gets."
            ));
        }
        notes
    }
}

impl Description {
    fn pattern_base<'a>(&self, owner: &'a str) -> &'a str {
        if self.patterns_count_from_root { "" } else { owner }
    }

    /// What rests on reports alone is at most a hint.
    fn as_sure_as_known(&self, mut survey: Survey) -> Survey {
        if self.tool().evidence == Evidence::Reports {
            let documents = survey
                .documents
                .iter_mut()
                .filter(|document| !document.diagnostics.is_empty());
            let own = documents.flat_map(|document| &mut Rc::make_mut(document).diagnostics);
            own.chain(&mut survey.diagnostics)
                .for_each(|found| found.severity = Severity::Hint);
        }
        survey
    }

    fn shelves(&self) -> impl Iterator<Item = &'static Shelf> + use<> {
        self.shelves.into_iter().flat_map(|shelves| shelves.all)
    }

    /// The tool's own root, for a path in `folder`.
    pub fn root_for<'a>(&'static self, view: &View, folder: &'a str) -> &'a str {
        match self.root {
            ToolRoot::Project => "",
            ToolRoot::OutermostWith(_) => view
                .memo_inherited(self, folder, marked_root)
                .map_or("", |length| &folder[..length]),
        }
    }

    fn counts_in(&'static self, view: &View, level: Level, folder: &str) -> bool {
        !matches!(level, Level::Root | Level::BelowRoot)
            || (self.root_for(view, folder) == folder) == (level == Level::Root)
    }

    /// Why the search for nested documents does not reach this folder, if it does not.
    fn unsearched(&self, view: &View, folder: &str) -> Option<Unsearched> {
        if view.home().is_some() {
            return None;
        }
        if !self.skipped_folders.is_empty() {
            let lower_case = folder.to_ascii_lowercase();
            let skipped = |name| self.skipped_folders.iter().copied().find(|skipped| *skipped == name);
            // Looking for the names as they come spares a deep path nearly all of the comparisons.
            if self.skipped_folders.iter().any(|name| lower_case.contains(name))
                && let Some(name) = lower_case.split('/').find_map(skipped)
            {
                return Some(Unsearched::SkippedName(name));
            }
        }
        if self.skips_ignored_folders && view.is_in_git() && view.is_ignored(folder) {
            return Some(Unsearched::Ignored);
        }
        (self.nests_only_in_git && !folder.is_empty() && !view.is_in_git()).then_some(Unsearched::OutsideGit)
    }

    fn imported(&'static self, view: &View, file: &str, part: Part) -> Rc<Document> {
        view.memo_part(part, self, file, imported_document)
    }
}

impl Source {
    fn level(&self) -> Level {
        match self {
            Self::Rules(level, _) | Self::NearMisses(level, _) | Self::BesideRules(level, _) => *level,
            Self::Files(files) => files.level,
            Self::Stray(stray) => stray.level,
            Self::Own(own) => own.level,
            Self::Listed(_) | Self::Otherwise => Level::Root,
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

fn has_mark(view: &View, folder: &str, mark: &str) -> bool {
    match mark.strip_suffix('/') {
        Some(name) => matches!(
            view.kind(&path::join(folder, name)),
            Some(EntryKind::Folder | EntryKind::Link)
        ),
        None => view.has(&path::join(folder, mark)),
    }
}

/// The length of the path of the outermost folder, down to this one, that is the tool's root by its mark.
fn marked_root(
    view: &View,
    description: &'static Description,
    folder: &str,
    above: Option<&Option<usize>>,
) -> Option<usize> {
    let is_marked = || matches!(description.root, ToolRoot::OutermostWith(mark) if has_mark(view, folder, mark));
    above.copied().flatten().or_else(|| is_marked().then_some(folder.len()))
}

fn imported_document(view: &View, description: &'static Description, file: &str) -> Document {
    let mut document = description.reader.open(view, Kind::Imported, file);
    if let Some(imports) = &description.imports {
        (imports.read)(view, &mut document);
    }
    document
}

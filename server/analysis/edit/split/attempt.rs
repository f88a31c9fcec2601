//! Builds one candidate plan for a split, by giving the section to one tool after another.

use super::extract::Extraction;
use super::outline::Subtree;
use super::readers::DocumentReaders;
use super::{Split, SplitRefusal, context, outline, readers};
use crate::analysis::compare::ComparisonKind;
use crate::analysis::compare::diff::{self, ComparisonOptions, SnapshotComparison};
use crate::analysis::config;
use crate::analysis::edit::copy::{self, DocumentCopy};
use crate::analysis::edit::target::{self, LoadRequest, TargetTool, WhyToolCannotGetText};
use crate::analysis::edit::verify::{self, Intent, Plan};
use crate::analysis::edit::{preview, repeated_imports, sync, text};
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::host::changes::Changes;
use crate::model::{Extent, FileChange, RealPath, Source, Tool};
use crate::syntax::glob::{PatternIndex, Shape};
use crate::syntax::markdown::{self, stamp};
use crate::syntax::{Span, path};
use crate::tools::{self, Loader};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The input that all attempts at a plan share.
pub struct SplitInput<'a> {
    pub view: Rc<View>,
    /// The document to split.
    pub source: &'a Source,
    /// The path of the document, and the paths of its hard links.
    pub document_paths: BTreeSet<RealPath>,
    /// The section to move, with its subsections.
    pub subtree: &'a Subtree,
    /// The document's text, cut into the part that moves and the parts that stay.
    pub extraction: Extraction<'a>,
    /// The scope, as tool-independent patterns.
    pub shapes: Vec<Shape>,
    /// The patterns of the section's new scope, prepared for matching.
    pub scope: PatternIndex,
}

/// A candidate plan. `split` tries one with a folder file in the scope's folder, and one without.
pub struct Attempt<'a> {
    input: &'a SplitInput<'a>,
    /// The text that each file is to have.
    planned_texts: BTreeMap<RealPath, String>,
    /// The files that the section is written to, in the order in which they were planned.
    files_with_section: Vec<RealPath>,
    /// The text to give to the tools that still lack the section.
    copy: DocumentCopy,
    /// Whether `copy` is the whole text of a folder file, which other tools may therefore import.
    is_folder_file: bool,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(input: &'a SplitInput) -> Self {
        Self {
            input,
            planned_texts: BTreeMap::new(),
            files_with_section: Vec::new(),
            copy: DocumentCopy::of_text(input.source.real.clone(), input.extraction.moved_text()),
            is_folder_file: false,
        }
    }

    /// Returns the file to which links to the moved headings will point.
    fn first_file_with_section(&self) -> Option<&str> {
        self.files_with_section.first().map(RealPath::as_str)
    }

    fn changes(&self) -> Vec<FileChange> {
        let mut planned_texts = self.planned_texts.clone();
        planned_texts.insert(
            self.input.source.real.clone(),
            self.input.extraction.remaining_text(self.first_file_with_section()),
        );
        let change = |(file, after): (RealPath, String)| {
            let before = self.input.view.text(&file).map(|source| source.text.clone());
            FileChange::of(file, before, Some(after))
        };
        planned_texts.into_iter().map(change).collect()
    }

    /// Returns the two states to compare: the project with only the document's links adjusted for the move, and the
    /// project after the move.
    fn snapshots(&self) -> Changes {
        let (view, changes) = (&self.input.view, self.changes());
        let (prepared, _) = self
            .input
            .extraction
            .text_before_move_and_subtree_span(self.first_file_with_section());
        let before = match prepared == self.input.source.text {
            true => view.clone(),
            false => preview::applied(
                view,
                [&FileChange::of(self.input.source.real.clone(), None, Some(prepared))],
            ),
        };
        preview::changes_between(&before, &preview::applied(view, &changes), &changes, BTreeMap::new())
    }

    /// Compares the project before and after the changes planned so far, and passes the comparison to `inspect`.
    pub(super) fn compare<T>(&self, inspect: impl FnOnce(&SnapshotComparison) -> T) -> T {
        let mut setup = ComparisonOptions::new(ComparisonKind::AcrossTools);
        setup.scope = Some(&self.input.scope);
        inspect(&SnapshotComparison::new(&self.snapshots(), setup))
    }

    /// Returns the tools that, with the changes so far, lose some of the document's text for a file in the scope.
    fn losing_tools(&self) -> Vec<&'static Tool> {
        self.compare(|revisions| readers::tools_losing_text(revisions, &self.input.document_paths))
    }

    /// Puts the section into a file named like the document, in the scope's only folder.
    ///
    /// Returns whether any tool in `readers` loads that file.
    pub(super) fn add_folder_file(&mut self, readers: &DocumentReaders, is_off_limits: &dyn Fn(&str) -> bool) -> bool {
        let SplitInput { view, source, .. } = self.input;
        let folder = match &self.input.shapes[..] {
            [only] => only.whole_folder_shape().and_then(|folders| folders.literal()),
            _ => None,
        };
        // A folder file in an agent's own folder, such as `.claude/CLAUDE.md`, governs the folder above.
        let is_agents_own = |folder: &str| {
            tools::all_places()
                .iter()
                .any(|place| path::parent(place) == path::name(folder))
        };
        let Some(folder) = folder.filter(|folder| view.walked_folders().has(folder) && !is_agents_own(folder)) else {
            return false;
        };
        // With `[sync]`, a folder's text belongs where `unify` would put it.
        let has_sync = config::get(view).sync_from.is_some();
        let name = if has_sync {
            "AGENTS.md"
        } else {
            path::name(&source.real)
        };
        let file = RealPath::from_already_resolved(&path::join(&folder, name));
        // If no tool would lose the section, an earlier run that was interrupted has written it already.
        if self.input.document_paths.contains(&file) || is_off_limits(&file) || self.losing_tools().is_empty() {
            return false;
        }
        let moved_text = self.copy.text_for_destination(view, &file);
        let new_text = match view.text(&file).filter(|_| target::is_hand_written(view, &file)) {
            Some(existing) if contains_at_top_level(&file, &existing.text, &moved_text) => Some(existing.text.clone()),
            Some(existing) => self
                .with_section_under_same_headings(&existing, &moved_text)
                .or_else(|| self.with_section(&existing, &moved_text)),
            None => (!view.has(&file)).then(|| text::with_line_endings_of(&source.text, &moved_text)),
        };
        let Some(new_text) = new_text else { return false };
        if text::trimmed(&new_text) == moved_text {
            (self.copy, self.is_folder_file) = (DocumentCopy::of_text(file.clone(), moved_text), true);
        }
        self.planned_texts.insert(file.clone(), new_text);
        self.files_with_section.push(file.clone());
        let planned_view = preview::applied(view, &self.changes());
        let loads_file = |loader: &&'static dyn Loader| {
            let documents = loader.survey(&planned_view, &folder).documents;
            documents
                .iter()
                .any(|document| document.real == file && document.loads())
        };
        readers.loaders.iter().any(loads_file)
    }

    /// Appends the section to a document that ends under some of the same parent headings, as after an earlier split,
    /// and does not repeat those headings.
    fn with_section_under_same_headings(&self, existing: &Source, moved_text: &str) -> Option<String> {
        let SplitInput { source, subtree, .. } = self.input;
        let last = outline::sections_with_subsections(&existing.real, &existing.text).pop()?;
        let is_same = |((own, _), (other, _)): &(&(Span, usize), &(Span, usize))| {
            source.text[own.clone()].trim() == existing.text[other.clone()].trim()
        };
        let shared_count = subtree.parents.iter().zip(&last.parents).take_while(is_same).count();
        // The first heading that is not shared must not become a subsection of the document's last sections.
        let next_level = |subtree: &Subtree| {
            subtree
                .parents
                .get(shared_count)
                .map_or(subtree.level, |(_, level)| *level)
        };
        if shared_count == 0
            || next_level(subtree) > next_level(&last)
            || markdown::open_fence(&existing.text).is_some()
        {
            return None;
        }
        let shared_headings = subtree.parents[..shared_count]
            .iter()
            .map(|(span, _)| text::trimmed(&source.text[span.clone()]) + "\n");
        let rest = moved_text.strip_prefix(&shared_headings.collect::<String>())?;
        Some(text::inserted(&existing.text, existing.text.len(), rest))
    }

    /// Inserts the section into a document so that it neither becomes a subsection nor gains any. Returns `None` if no
    /// position allows that.
    fn with_section(&self, existing: &Source, moved_text: &str) -> Option<String> {
        let level = self
            .input
            .subtree
            .parents
            .first()
            .map_or(self.input.subtree.level, |(_, level)| *level);
        let existing_subtrees = outline::sections_with_subsections(&existing.real, &existing.text);
        let is_file_name_title =
            |subtree: &Subtree| subtree.title == path::name(&existing.real) && subtree.parents.is_empty();
        let mut headings = existing_subtrees.iter().filter(|subtree| !is_file_name_title(subtree));
        let offset = match headings.clone().next() {
            _ if headings.all(|other| other.level >= level) && markdown::open_fence(&existing.text).is_none() => {
                existing.text.len()
            }
            Some(first)
                if first.level <= level
                    && !existing_subtrees.iter().any(is_file_name_title)
                    && markdown::open_fence(moved_text).is_none() =>
            {
                first.span.start
            }
            _ => return None,
        };
        Some(text::inserted(&existing.text, offset, moved_text))
    }

    /// Plans a file for each tool in `readers` that would lose the section, and verifies the result.
    pub(super) fn finish(
        mut self,
        readers: &DocumentReaders,
        is_off_limits: &dyn Fn(&str) -> bool,
    ) -> Result<Split, SplitRefusal> {
        let (mut unplaced, mut losing_tools) = (BTreeMap::new(), self.losing_tools());
        let (config, has_folder_file) = (config::get(&self.input.view), !self.files_with_section.is_empty());
        let source = config.sync_from.as_deref().and_then(tools::by_id);
        let is_source = |loader: &dyn Loader| source.is_some_and(|source| source.tool() == loader.tool());
        let mut loaders = readers.loaders.clone();
        loaders.sort_by_key(|loader| !is_source(*loader));
        for loader in &loaders {
            // With `[sync]`, only the source gets a copy to keep by hand. Another agent gets an import, or a generated copy.
            match losing_tools
                .contains(&loader.tool())
                .then(|| self.place_for_tool(*loader, source.is_none() || is_source(*loader), is_off_limits))
            {
                Some(Ok(())) => losing_tools = self.losing_tools(),
                Some(Err(WhyToolCannotGetText::CannotScope)) if has_folder_file && loader.needs_start_in_folder() => {
                    unplaced.insert(loader.tool().id, WhyToolCannotGetText::NeedsStartInFolder);
                }
                Some(Err(reason)) => drop(unplaced.insert(loader.tool().id, reason)),
                None => {}
            }
        }
        if let Some(source) = source.filter(|_| !losing_tools.is_empty()) {
            self.generate_copies(
                source,
                &Vec::from_iter(config.sync_to.iter().filter_map(|id| tools::by_id(id))),
            );
            losing_tools = self.losing_tools();
        }
        let mut corrected = repeated_imports::corrected_texts(&preview::applied(&self.input.view, &self.changes()));
        corrected.retain(|file, _| self.planned_texts.contains_key(file));
        self.planned_texts.extend(corrected);
        let tools = readers.loaders.iter().map(|loader| loader.tool());
        // The tools that still get the section after it moves.
        let mut followers: Vec<&Tool> = tools.filter(|tool| !losing_tools.contains(tool)).collect();
        followers.sort_by_key(|tool| tools::rank(tool));
        unplaced.retain(|id, _| losing_tools.iter().any(|tool| tool.id == *id));
        if self.files_with_section.is_empty() && followers.is_empty() {
            return Err(SplitRefusal::NoPlace);
        } else if self.files_with_section.is_empty() && !self.is_verbatim_in_other_document() {
            return Err(SplitRefusal::InexactCopyInOtherDocument);
        }
        let (mut changes, snapshots) = (self.changes(), self.snapshots());
        changes.retain(|change| change.before.as_ref() != Some(&change.after));
        let mut regressions = verify::verify(&Plan {
            snapshots: &snapshots,
            changes: &changes,
            intent: Intent::Split {
                document: &self.input.document_paths,
                sections: self
                    .input
                    .extraction
                    .text_before_move_and_subtree_span(self.first_file_with_section())
                    .1,
                scope: &self.input.scope,
            },
        });
        regressions.extend(context::lead_in_and_link_regressions(
            &self.input.view,
            self.input.source,
            self.input.subtree,
        ));
        let mut left_at_next_sync =
            readers::tools_losing_at_next_sync(&self.input.view, &self.input.source.real, &self.input.shapes);
        left_at_next_sync.retain(|tool| !losing_tools.contains(tool));
        followers.retain(|tool| !left_at_next_sync.contains(tool));
        Ok(Split {
            startup_bytes_by_tool: diff::startup_bytes_by_tool(&snapshots),
            files: readers.files,
            changes,
            tools_keeping_section: followers,
            why_tools_cannot_get_section: unplaced,
            tools_losing_at_next_sync: left_at_next_sync,
            regressions,
        })
    }

    /// Plans what `sync` would write for the files that now have the section.
    fn generate_copies(&mut self, source: &'static dyn Loader, targets: &[&'static dyn Loader]) {
        let Ok(synced) = sync::sync(&preview::applied(&self.input.view, &self.changes()), source, targets) else {
            return;
        };
        let is_for_section = |change: &FileChange| {
            let has_section = |file: &String| {
                self.files_with_section
                    .iter()
                    .any(|with_section| with_section.as_str() == file)
            };
            stamp::find(&change.after).is_some_and(|stamped| stamped.stamp.sources.iter().any(has_section))
        };
        let copies: Vec<&FileChange> = synced.changes.iter().filter(|change| is_for_section(change)).collect();
        let imports_copy = |change: &FileChange| {
            let is_new_import = |line: String| {
                change.after.contains(&line) && !change.before.iter().any(|before| before.contains(&line))
            };
            copies
                .iter()
                .any(|copy| is_new_import(copy::import_line(&change.file, &copy.file)))
        };
        let needed = synced.changes.iter().filter(|change| {
            (is_for_section(change) || imports_copy(change)) && !synced.conflicts.contains_key(&change.file)
        });
        let needed: Vec<_> = needed
            .map(|change| (change.file.clone(), change.after.clone()))
            .collect();
        self.planned_texts.extend(needed);
    }

    /// Plans the files or import lines that give one tool the section, or nothing if that takes a copy and `may_copy`
    /// is false. `is_off_limits` returns true for a path that
    /// must not be written.
    fn place_for_tool(
        &mut self,
        loader: &'static dyn Loader,
        may_copy: bool,
        is_off_limits: &dyn Fn(&str) -> bool,
    ) -> Result<(), WhyToolCannotGetText> {
        let planned_view = preview::applied(&self.input.view, &self.changes());
        let is_reserved = |file: &str| planned_view.has(file) || is_off_limits(file);
        let target = TargetTool::new(&planned_view, loader, &is_reserved)
            .filter(|_| loader.narrowest_extent() > Extent::Everywhere);
        let mut target = target.ok_or(WhyToolCannotGetText::CannotScope)?;
        let has_plain_path = self
            .copy
            .source_file
            .chars()
            .all(|c| c.is_alphanumeric() || "/._-".contains(c));
        target.place(&LoadRequest {
            copy: &self.copy,
            name: &target::slug(&self.input.subtree.title),
            shapes: &self.input.shapes,
            is_scoped_by_folder: self.is_folder_file,
            is_importable: self.is_folder_file && has_plain_path,
            import_context: None,
        })?;
        if !may_copy && target.files.values().any(target::NewFile::is_copy) {
            return Ok(());
        }
        let mut planned_paths = target.files.keys().chain(target.import_lines.keys());
        if let Some(file) =
            planned_paths.find(|file| is_off_limits(file) || self.input.document_paths.contains(file.as_str()))
        {
            return Err(WhyToolCannotGetText::PlaceIsTaken(file.clone()));
        }
        for (file, new_file) in &target.files {
            let (file, new_text) = (
                planned_view.real_path_even_if_missing(file),
                [new_file.front_matter.clone(), new_file.body()].concat(),
            );
            self.files_with_section.extend(new_file.is_copy().then(|| file.clone()));
            self.planned_texts
                .insert(file, text::with_line_endings_of(&self.input.source.text, &new_text));
        }
        for (file, lines) in &target.import_lines {
            let with_imports = |source: Rc<Source>| (source.real.clone(), text::with_imports(&source.text, lines));
            self.planned_texts.extend(planned_view.text(file).map(with_imports));
        }
        Ok(())
    }

    /// Whether another hand-written document has the section exactly as it would be written. This is stricter than the
    /// comparison of snapshots, which ignores comments and titles.
    fn is_verbatim_in_other_document(&self) -> bool {
        let SplitInput {
            view, document_paths, ..
        } = self.input;
        let inventory = Inventory::of_project_and_extra_folders(view, []);
        let mut other_documents = inventory
            .documents()
            .filter(|document| !document_paths.contains(&document.real));
        other_documents.any(|document| {
            let moved_text = self.copy.text_for_destination(view, &document.real);
            target::is_hand_written(view, &document.real)
                && contains_at_top_level(&document.real, document.text(), &moved_text)
        })
    }
}

/// Whether a document contains `section_text`, which starts with a heading, under no other heading.
fn contains_at_top_level(file: &str, document: &str, section_text: &str) -> bool {
    let document = text::trimmed(document);
    let mut top_level_subtrees = outline::sections_with_subsections(file, &document)
        .into_iter()
        .filter(|subtree| subtree.parents.is_empty());
    top_level_subtrees.any(|subtree| document[subtree.span.start..].starts_with(section_text))
}

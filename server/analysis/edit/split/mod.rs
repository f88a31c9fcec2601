//! Moves one section of a document, with its subsections, into scoped rules for every tool that was getting it.

mod context;
mod extract;
pub mod outline;
mod readers;
mod scope;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::copy::DocumentCopy;
use super::target::{self, Request, Target, Unplaced};
use super::verify::{self, Intent, Plan, Regression, Weight};
use super::{preview, text};
use crate::analysis::compare::Basis;
use crate::analysis::compare::diff::{self, Launch, Revisions, Setup};
use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::{generated, privacy};
use crate::db::View;
use crate::host::changes::Changes;
use crate::model::{Extent, FileChange, RealPath, Source, Tool};
use crate::syntax::glob::{PatternIndex, Shape};
use crate::syntax::markdown::{self, links, stamp};
use crate::syntax::path;
use crate::tools::{self, Loader};
use extract::Extraction;
use outline::Subtree;
use readers::DocumentReaders;

pub use scope::shapes_of;

/// The plan of one `split`.
pub struct Split {
    pub changes: Vec<FileChange>,
    /// The number of files in the scope that get the document before the split.
    pub files: usize,
    /// The tools that go on getting the section for all of those files.
    pub followers: Vec<&'static Tool>,
    /// The reason why each other tool was given no file of its own, by tool id.
    pub unplaced: BTreeMap<&'static str, Unplaced>,
    /// The tools that get the section from a generated copy, and for which the next `sync` cannot express this scope.
    pub left_at_next_sync: Vec<&'static Tool>,
    pub regressions: Vec<Regression>,
    pub launch: Vec<Launch>,
}

/// The reason why a split cannot be planned at all.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// No tool loads the document.
    NoReader,
    /// No file that gets the document today is in the scope.
    NoFiles,
    /// No tool has a place for the section.
    NoPlace,
    /// The document is private.
    Private,
    /// The section imports this private file, so the move cannot be verified for the team.
    ImportsPrivate(RealPath),
    /// `sync` generated the document.
    Generated,
    /// Another program generates the document.
    ByAnotherProgram,
    /// An HTML element or a pair of marker comments, on these lines, has an end outside the section.
    InsidePair { lines: [usize; 2] },
    /// The agents have the section from another document already, but not word for word.
    HeldElsewhere,
}

impl Split {
    /// Returns the weight of the plan's worst effect.
    pub fn weight(&self) -> Weight {
        let weight_for_copies = if self.left_at_next_sync.is_empty() {
            Weight::Notice
        } else {
            Weight::Cost
        };
        verify::worst(&self.regressions).min(weight_for_copies)
    }
}

/// The input that all attempts at a plan share.
struct SplitInput<'a> {
    view: Rc<View>,
    source: &'a Source,
    /// The document, and its other hard links.
    names: BTreeSet<RealPath>,
    subtree: &'a Subtree,
    extraction: Extraction<'a>,
    shapes: Vec<Shape>,
    scope: PatternIndex,
}

/// One attempt at a plan.
struct Attempt<'a> {
    input: &'a SplitInput<'a>,
    /// The text that each file is to have.
    wanted: BTreeMap<RealPath, String>,
    /// The files that hold the section, in the order in which they got it.
    holders: Vec<RealPath>,
    /// The text to give to the tools that still lack the section.
    copy: DocumentCopy,
    /// Whether `copy` is the whole text of a folder file, which other tools may therefore import.
    is_folder_file: bool,
}

/// Plans the move of `subtree` out of `source`, into documents that are scoped to `shapes`.
pub fn split(view: &Rc<View>, source: &Source, subtree: &Subtree, shapes: Vec<Shape>) -> Result<Split, Refusal> {
    let (view, private) = privacy::without(&preview::for_every_tool(view), |document, _| {
        stamp::find(document.text()).is_none()
    });
    if private.iter().any(|document| document.real == source.real)
        || privacy::why_private_file(&view, &source.real).is_some()
    {
        return Err(Refusal::Private);
    } else if stamp::find(&source.text).is_some() {
        return Err(Refusal::Generated);
    } else if generated::is_by_another_program(&source.text) {
        return Err(Refusal::ByAnotherProgram);
    }
    let imports = links::find(&source.text[subtree.span.clone()])
        .into_iter()
        .filter(|link| link.is_import);
    let mut imported = imports.filter_map(|link| path::follow(path::parent(&source.real), &link.destination));
    if let Some(document) = imported.find_map(|file| private.iter().find(|document| document.is_at(&file))) {
        return Err(Refusal::ImportsPrivate(document.real.clone()));
    }
    let input = SplitInput {
        names: preview::all_names(&view, &source.real),
        extraction: Extraction::of(source, subtree)?,
        scope: Shape::index(&shapes),
        view,
        source,
        subtree,
        shapes,
    };
    let is_private = |file: &str| private.iter().any(|document| document.is_at(file));
    let readers = Attempt::new(&input).compare(|revisions| readers::readers(revisions, &input.names))?;
    let mut in_folder = Attempt::new(&input);
    let with_folder_file = match in_folder.add_folder_file(&readers, &is_private) {
        true => in_folder.finish(&readers, &is_private),
        false => return Attempt::new(&input).finish(&readers, &is_private),
    };
    // Rules alone may avoid the regression, as when a tool would read both the folder file and a rule.
    let serious_regressions = |split: &Split| {
        split
            .regressions
            .iter()
            .filter(|found| found.weight < Weight::Notice)
            .count()
    };
    match with_folder_file {
        Ok(with_folder_file) if serious_regressions(&with_folder_file) > 0 => {
            let with_rules_only = Attempt::new(&input).finish(&readers, &is_private);
            Ok(with_rules_only
                .ok()
                .filter(|split| serious_regressions(split) == 0)
                .unwrap_or(with_folder_file))
        }
        with_folder_file => with_folder_file,
    }
}

impl<'a> Attempt<'a> {
    fn new(input: &'a SplitInput) -> Self {
        Self {
            input,
            wanted: BTreeMap::new(),
            holders: Vec::new(),
            copy: DocumentCopy::of_text(input.source.real.clone(), input.extraction.moved_text()),
            is_folder_file: false,
        }
    }

    /// Returns the file to which links to the moved headings will point.
    fn first_holder(&self) -> Option<&str> {
        self.holders.first().map(RealPath::as_str)
    }

    fn changes(&self) -> Vec<FileChange> {
        let mut wanted = self.wanted.clone();
        wanted.insert(
            self.input.source.real.clone(),
            self.input.extraction.rest(self.first_holder()),
        );
        let change = |(file, after): (RealPath, String)| {
            let before = self.input.view.text(&file).map(|source| source.text.clone());
            FileChange::of(file, before, Some(after))
        };
        wanted.into_iter().map(change).collect()
    }

    /// Returns the project with the section prepared for its move, and the project after the move.
    fn snapshots(&self) -> Changes {
        let (view, changes) = (&self.input.view, self.changes());
        let (prepared, _) = self.input.extraction.prepared(self.first_holder());
        let before = match prepared == self.input.source.text {
            true => view.clone(),
            false => preview::applied(
                view,
                [&FileChange::of(self.input.source.real.clone(), None, Some(prepared))],
            ),
        };
        preview::changes_between(&before, &preview::applied(view, &changes), &changes, BTreeMap::new())
    }

    fn compare<T>(&self, inspect: impl FnOnce(&Revisions) -> T) -> T {
        let mut setup = Setup::new(Basis::AcrossTools);
        setup.scope = Some(&self.input.scope);
        inspect(&Revisions::new(&self.snapshots(), setup))
    }

    /// Returns the tools that, with the changes so far, lose some of the document's text for a file in the scope.
    fn losing_tools(&self) -> Vec<&'static Tool> {
        self.compare(|revisions| readers::losing(revisions, &self.input.names))
    }

    /// Puts the section into a file named like the document, in the scope's only folder.
    ///
    /// Returns whether any tool in `readers` loads that file.
    fn add_folder_file(&mut self, readers: &DocumentReaders, is_taken: &dyn Fn(&str) -> bool) -> bool {
        let SplitInput { view, source, .. } = self.input;
        let folder = match &self.input.shapes[..] {
            [only] => only.folders().and_then(|folders| folders.literal()),
            _ => None,
        };
        let Some(folder) = folder.filter(|folder| view.tree().has(folder)) else {
            return false;
        };
        let file = RealPath::resolved(&path::join(&folder, path::name(&source.real)));
        // A run that was killed may have placed the section already.
        if self.input.names.contains(&file) || is_taken(&file) || self.losing_tools().is_empty() {
            return false;
        }
        let moved = self.copy.written_for(view, &file);
        let new_text = match view.text(&file).filter(|_| target::is_hand_written(view, &file)) {
            Some(existing) if contains_at_top_level(&file, &existing.text, &moved) => Some(existing.text.clone()),
            Some(existing) => self.with_section(&existing, &moved),
            None => (!view.has(&file)).then(|| text::with_line_endings_of(&source.text, &moved)),
        };
        let Some(new_text) = new_text else { return false };
        if text::trimmed(&new_text) == moved {
            (self.copy, self.is_folder_file) = (DocumentCopy::of_text(file.clone(), moved), true);
        }
        self.wanted.insert(file.clone(), new_text);
        self.holders.push(file.clone());
        let planned_view = preview::applied(view, &self.changes());
        let reads_it = |loader: &&'static dyn Loader| {
            let documents = loader.survey(&planned_view, &folder).documents;
            documents
                .iter()
                .any(|document| document.real == file && document.loads())
        };
        readers.loaders.iter().any(reads_it)
    }

    /// Inserts the section into a document so that it neither becomes a subsection nor gains any. Returns `None` if no
    /// position allows that.
    fn with_section(&self, existing: &Source, moved: &str) -> Option<String> {
        let level = self
            .input
            .subtree
            .parents
            .first()
            .map_or(self.input.subtree.level, |(_, level)| *level);
        let existing_subtrees = outline::subtrees(&existing.real, &existing.text);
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
                    && markdown::open_fence(moved).is_none() =>
            {
                first.span.start
            }
            _ => return None,
        };
        Some(text::inserted(&existing.text, offset, moved))
    }

    /// Plans a file for each tool in `readers` that would lose the section, and verifies the result.
    fn finish(mut self, readers: &DocumentReaders, is_taken: &dyn Fn(&str) -> bool) -> Result<Split, Refusal> {
        let (mut unplaced, mut losing_tools) = (BTreeMap::new(), self.losing_tools());
        for loader in &readers.loaders {
            match losing_tools
                .contains(&loader.tool())
                .then(|| self.place_for_tool(*loader, is_taken))
            {
                Some(Ok(())) => losing_tools = self.losing_tools(),
                Some(Err(why)) => drop(unplaced.insert(loader.tool().id, why)),
                None => {}
            }
        }
        let tools = readers.loaders.iter().map(|loader| loader.tool());
        let mut followers: Vec<&Tool> = tools.filter(|tool| !losing_tools.contains(tool)).collect();
        followers.sort_by_key(|tool| tools::rank(tool));
        unplaced.retain(|id, _| losing_tools.iter().any(|tool| tool.id == *id));
        if self.holders.is_empty() && followers.is_empty() {
            return Err(Refusal::NoPlace);
        } else if self.holders.is_empty() && !self.is_held_verbatim() {
            return Err(Refusal::HeldElsewhere);
        }
        let (mut changes, snapshots) = (self.changes(), self.snapshots());
        changes.retain(|change| change.before.as_ref() != Some(&change.after));
        let mut regressions = verify::verify(&Plan {
            snapshots: &snapshots,
            changes: &changes,
            intent: Intent::Split {
                document: &self.input.names,
                sections: self.input.extraction.prepared(self.first_holder()).1,
                scope: &self.input.scope,
            },
        });
        regressions.extend(context::left_behind(
            &self.input.view,
            self.input.source,
            self.input.subtree,
        ));
        let mut left_at_next_sync =
            readers::left_at_next_sync(&self.input.view, &self.input.source.real, &self.input.shapes);
        left_at_next_sync.retain(|tool| !losing_tools.contains(tool));
        followers.retain(|tool| !left_at_next_sync.contains(tool));
        Ok(Split {
            launch: diff::launch(&snapshots),
            files: readers.files,
            changes,
            followers,
            unplaced,
            left_at_next_sync,
            regressions,
        })
    }

    /// Plans the files or import lines that give one tool the section. `is_taken` accepts paths not to be written.
    fn place_for_tool(&mut self, loader: &'static dyn Loader, is_taken: &dyn Fn(&str) -> bool) -> Result<(), Unplaced> {
        let planned_view = preview::applied(&self.input.view, &self.changes());
        let is_reserved = |file: &str| planned_view.has(file) || is_taken(file);
        let target =
            Target::new(&planned_view, loader, &is_reserved).filter(|_| loader.narrowest_extent() > Extent::Everywhere);
        let mut target = target.ok_or(Unplaced::CannotScope)?;
        let has_plain_path = self
            .copy
            .home
            .chars()
            .all(|c| c.is_alphanumeric() || "/._-".contains(c));
        target.place(&Request {
            copy: &self.copy,
            name: &target::slug(&self.input.subtree.title),
            shapes: &self.input.shapes,
            is_by_place: self.is_folder_file,
            is_importable: self.is_folder_file && has_plain_path,
            import_context: None,
        })?;
        let mut written = target.files.keys().chain(target.import_lines.keys());
        if let Some(file) = written.find(|file| is_taken(file) || self.input.names.contains(file.as_str())) {
            return Err(Unplaced::PlaceIsTaken(file.clone()));
        }
        for (file, new_file) in &target.files {
            let (file, new_text) = (
                planned_view.real_place(file),
                [new_file.header.clone(), new_file.body()].concat(),
            );
            self.holders.extend(new_file.is_copy().then(|| file.clone()));
            self.wanted
                .insert(file, text::with_line_endings_of(&self.input.source.text, &new_text));
        }
        for (file, lines) in &target.import_lines {
            let with_imports = |source: Rc<Source>| (source.real.clone(), text::with_imports(&source.text, lines));
            self.wanted.extend(planned_view.text(file).map(with_imports));
        }
        Ok(())
    }

    /// Whether another document has the section as it would be written. The comparison ignores comments and titles.
    fn is_held_verbatim(&self) -> bool {
        let SplitInput { view, names, .. } = self.input;
        let inventory = Inventory::take(view, []);
        let mut others = inventory.documents().filter(|document| !names.contains(&document.real));
        others.any(|document| {
            let moved = self.copy.written_for(view, &document.real);
            target::is_hand_written(view, &document.real)
                && contains_at_top_level(&document.real, document.text(), &moved)
        })
    }
}

/// Whether a document contains `wanted`, which starts with a heading, under no other heading.
fn contains_at_top_level(file: &str, document: &str, wanted: &str) -> bool {
    let document = text::trimmed(document);
    let mut at_top = outline::subtrees(file, &document)
        .into_iter()
        .filter(|subtree| subtree.parents.is_empty());
    at_top.any(|subtree| document[subtree.span.start..].starts_with(wanted))
}

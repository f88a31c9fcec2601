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
    /// The tools that have the section from a generated copy, and that the next `sync` cannot give this scope.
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
        let for_copies = if self.left_at_next_sync.is_empty() {
            Weight::Notice
        } else {
            Weight::Cost
        };
        verify::worst(&self.regressions).min(for_copies)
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
    job: &'a SplitInput<'a>,
    /// The text that each file is to have.
    wanted: BTreeMap<RealPath, String>,
    /// The files that hold the section, in the order in which they got it.
    holders: Vec<RealPath>,
    /// The section as further tools are to get it.
    copy: DocumentCopy,
    /// Whether `copy` is a folder's own file, which other tools may import.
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
    let job = SplitInput {
        names: preview::all_names(&view, &source.real),
        extraction: Extraction::of(source, subtree)?,
        scope: Shape::index(&shapes),
        view,
        source,
        subtree,
        shapes,
    };
    let is_taken = |file: &str| private.iter().any(|document| document.is_at(file));
    let readers = Attempt::new(&job).compare(|revisions| readers::readers(revisions, &job.names))?;
    let mut in_folder = Attempt::new(&job);
    let first = match in_folder.add_folder_file(&readers, &is_taken) {
        true => in_folder.finish(&readers, &is_taken),
        false => return Attempt::new(&job).finish(&readers, &is_taken),
    };
    // Rules alone may avoid the regression, as when a tool would read both the folder file and a rule.
    let harms = |split: &Split| {
        split
            .regressions
            .iter()
            .filter(|found| found.weight < Weight::Notice)
            .count()
    };
    match first {
        Ok(first) if harms(&first) > 0 => {
            let second = Attempt::new(&job).finish(&readers, &is_taken);
            Ok(second.ok().filter(|second| harms(second) == 0).unwrap_or(first))
        }
        first => first,
    }
}

impl<'a> Attempt<'a> {
    fn new(job: &'a SplitInput) -> Self {
        Self {
            job,
            wanted: BTreeMap::new(),
            holders: Vec::new(),
            copy: DocumentCopy::of_text(job.source.real.clone(), job.extraction.moved_text()),
            is_folder_file: false,
        }
    }

    fn new_home(&self) -> Option<&str> {
        self.holders.first().map(RealPath::as_str)
    }

    fn changes(&self) -> Vec<FileChange> {
        let mut wanted = self.wanted.clone();
        wanted.insert(self.job.source.real.clone(), self.job.extraction.rest(self.new_home()));
        let change = |(file, after): (RealPath, String)| {
            let before = self.job.view.text(&file).map(|source| source.text.clone());
            FileChange::of(file, before, Some(after))
        };
        wanted.into_iter().map(change).collect()
    }

    /// Returns the project with the section prepared for its move, and the project after the move.
    fn snapshots(&self) -> Changes {
        let (view, changes) = (&self.job.view, self.changes());
        let (prepared, _) = self.job.extraction.prepared(self.new_home());
        let before = match prepared == self.job.source.text {
            true => view.clone(),
            false => preview::applied(
                view,
                [&FileChange::of(self.job.source.real.clone(), None, Some(prepared))],
            ),
        };
        preview::changes_between(&before, &preview::applied(view, &changes), &changes, BTreeMap::new())
    }

    fn compare<T>(&self, look: impl FnOnce(&Revisions) -> T) -> T {
        let mut setup = Setup::new(Basis::AcrossTools);
        setup.scope = Some(&self.job.scope);
        look(&Revisions::new(&self.snapshots(), setup))
    }

    fn losing(&self) -> Vec<&'static Tool> {
        self.compare(|revisions| readers::losing(revisions, &self.job.names))
    }

    /// Puts the section into a file named like the document, in the scope's only folder.
    ///
    /// Returns whether some reader gets the section there.
    fn add_folder_file(&mut self, readers: &DocumentReaders, is_taken: &dyn Fn(&str) -> bool) -> bool {
        let SplitInput { view, source, .. } = self.job;
        let folder = match &self.job.shapes[..] {
            [only] => only.folders().and_then(|folders| folders.literal()),
            _ => None,
        };
        let Some(folder) = folder.filter(|folder| view.tree().has(folder)) else {
            return false;
        };
        let file = RealPath::resolved(&path::join(&folder, path::name(&source.real)));
        // A run that was killed may have placed the section already.
        if self.job.names.contains(&file) || is_taken(&file) || self.losing().is_empty() {
            return false;
        }
        let moved = self.copy.written_for(view, &file);
        let whole = match view.text(&file).filter(|_| target::is_hand_written(view, &file)) {
            Some(earlier) if holds_at_top(&file, &earlier.text, &moved) => Some(earlier.text.clone()),
            Some(earlier) => self.with_section(&earlier, &moved),
            None => (!view.has(&file)).then(|| text::with_line_endings_of(&source.text, &moved)),
        };
        let Some(whole) = whole else { return false };
        if text::trimmed(&whole) == moved {
            (self.copy, self.is_folder_file) = (DocumentCopy::of_text(file.clone(), moved), true);
        }
        self.wanted.insert(file.clone(), whole);
        self.holders.push(file.clone());
        let stage = preview::applied(view, &self.changes());
        let reads_it = |loader: &&'static dyn Loader| {
            let documents = loader.survey(&stage, &folder).documents;
            documents
                .iter()
                .any(|document| document.real == file && document.loads())
        };
        readers.loaders.iter().any(reads_it)
    }

    /// Inserts the section into a document so that it is under none of the document's headings, and none is under it.
    fn with_section(&self, earlier: &Source, moved: &str) -> Option<String> {
        let level = self
            .job
            .subtree
            .parents
            .first()
            .map_or(self.job.subtree.level, |(_, level)| *level);
        let own = outline::subtrees(&earlier.real, &earlier.text);
        let is_name = |subtree: &Subtree| subtree.title == path::name(&earlier.real) && subtree.parents.is_empty();
        let mut headings = own.iter().filter(|subtree| !is_name(subtree));
        let offset = match headings.clone().next() {
            _ if headings.all(|other| other.level >= level) && markdown::open_fence(&earlier.text).is_none() => {
                earlier.text.len()
            }
            Some(first)
                if first.level <= level && !own.iter().any(is_name) && markdown::open_fence(moved).is_none() =>
            {
                first.span.start
            }
            _ => return None,
        };
        Some(text::inserted(&earlier.text, offset, moved))
    }

    /// Gives a file of its own to each reader that lacks the section, and verifies the result.
    fn finish(mut self, readers: &DocumentReaders, is_taken: &dyn Fn(&str) -> bool) -> Result<Split, Refusal> {
        let (mut unplaced, mut losing) = (BTreeMap::new(), self.losing());
        for loader in &readers.loaders {
            match losing.contains(&loader.tool()).then(|| self.give(*loader, is_taken)) {
                Some(Ok(())) => losing = self.losing(),
                Some(Err(why)) => drop(unplaced.insert(loader.tool().id, why)),
                None => {}
            }
        }
        let tools = readers.loaders.iter().map(|loader| loader.tool());
        let mut followers: Vec<&Tool> = tools.filter(|tool| !losing.contains(tool)).collect();
        followers.sort_by_key(|tool| tools::rank(tool));
        unplaced.retain(|id, _| losing.iter().any(|tool| tool.id == *id));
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
                document: &self.job.names,
                sections: self.job.extraction.prepared(self.new_home()).1,
                scope: &self.job.scope,
            },
        });
        regressions.extend(context::left_behind(&self.job.view, self.job.source, self.job.subtree));
        let mut left_at_next_sync = readers::left_at_next_sync(&self.job.view, &self.job.source.real, &self.job.shapes);
        left_at_next_sync.retain(|tool| !losing.contains(tool));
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

    fn give(&mut self, loader: &'static dyn Loader, is_taken: &dyn Fn(&str) -> bool) -> Result<(), Unplaced> {
        let stage = preview::applied(&self.job.view, &self.changes());
        let is_reserved = |file: &str| stage.has(file) || is_taken(file);
        let target =
            Target::new(&stage, loader, &is_reserved).filter(|_| loader.narrowest_extent() > Extent::Everywhere);
        let mut target = target.ok_or(Unplaced::CannotScope)?;
        let is_plain = self
            .copy
            .home
            .chars()
            .all(|c| c.is_alphanumeric() || "/._-".contains(c));
        target.place(&Request {
            copy: &self.copy,
            name: &target::slug(&self.job.subtree.title),
            shapes: &self.job.shapes,
            is_by_place: self.is_folder_file,
            is_importable: self.is_folder_file && is_plain,
            import_context: None,
        })?;
        let mut written = target.files.keys().chain(target.import_lines.keys());
        if let Some(file) = written.find(|file| is_taken(file) || self.job.names.contains(file.as_str())) {
            return Err(Unplaced::PlaceIsTaken(file.clone()));
        }
        for (file, new_file) in &target.files {
            let (file, whole) = (
                stage.real_place(file),
                [new_file.header.clone(), new_file.body()].concat(),
            );
            self.holders.extend(new_file.is_copy().then(|| file.clone()));
            self.wanted
                .insert(file, text::with_line_endings_of(&self.job.source.text, &whole));
        }
        for (file, lines) in &target.import_lines {
            let with_imports = |source: Rc<Source>| (source.real.clone(), text::with_imports(&source.text, lines));
            self.wanted.extend(stage.text(file).map(with_imports));
        }
        Ok(())
    }

    /// Whether another document has the section as it would be written. The comparison ignores comments and titles.
    fn is_held_verbatim(&self) -> bool {
        let SplitInput { view, names, .. } = self.job;
        let inventory = Inventory::take(view, []);
        let mut others = inventory.documents().filter(|document| !names.contains(&document.real));
        others.any(|document| {
            let moved = self.copy.written_for(view, &document.real);
            target::is_hand_written(view, &document.real) && holds_at_top(&document.real, document.text(), &moved)
        })
    }
}

/// Whether a document contains `wanted`, which starts with a heading, under no other heading.
fn holds_at_top(file: &str, document: &str, wanted: &str) -> bool {
    let document = text::trimmed(document);
    let mut at_top = outline::subtrees(file, &document)
        .into_iter()
        .filter(|subtree| subtree.parents.is_empty());
    at_top.any(|subtree| document[subtree.span.start..].starts_with(wanted))
}

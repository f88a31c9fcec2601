//! Moves one section of a document into scoped rules, for every tool that was getting it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::placing::{Placer, Unit, Unplaced, slug};
use super::readers::{Reader, left_at_next_sync, readers};
use super::sections::Section;
use super::sources::Told;
use super::{appended, copying, proof, saved_like};
use crate::analysis::absence::chain_for;
use crate::analysis::census::Files;
use crate::analysis::diff::{Change, Kind, Launch};
use crate::analysis::drift::Repeat;
use crate::analysis::reach::Reach;
use crate::analysis::{hooked, passages, plan, prints};
use crate::loaders;
use crate::model::{Chain, Entry, Extent, FileChange, RealPath, Source, Target, Tool};
use crate::project::{EntryKind, View};
use crate::syntax::glob::{Shape, expand_braces};
use crate::syntax::{limits, lines, markdown, path};

pub struct Split {
    pub changes: Vec<FileChange>,
    /// How many files the scope holds today.
    pub files: usize,
    /// The files of the scope that do not get the document today.
    pub newly_reached: Files,
    pub followers: Vec<&'static Tool>,
    pub left_behind: Vec<LeftBehind>,
    /// Other text that some tool would lose.
    pub losses: Vec<Change>,
    /// Files that would hold the section and that git ignores, so that no teammate gets it.
    pub ignored: Vec<RealPath>,
    pub repeats: Vec<Repeat>,
    pub launch: Vec<Launch>,
}

/// A tool that would not get the text for all files of the scope.
pub struct LeftBehind {
    pub tool: &'static Tool,
    pub files: usize,
    pub why: Option<Unplaced>,
    pub is_active: bool,
}

#[derive(Debug, PartialEq)]
pub enum Refusal {
    NoReader,
    /// No file that gets the document today is in the scope.
    NoFiles,
    NoPlace,
    Private,
    Generated,
}

impl Split {
    pub fn needs_force(&self) -> bool {
        !self.losses.is_empty()
            || !self.ignored.is_empty()
            || self.newly_reached.count > 0
            || self.left_behind.iter().any(|tool| tool.is_active)
    }
}

/// Globs count from the root. One that names a folder takes all in it. `None` for one that leaves the project.
pub fn shapes_of(view: &View, globs: &[String]) -> Option<Vec<Shape>> {
    let mut shapes = Vec::new();
    for glob in globs {
        for pattern in expand_braces(glob, limits::PATTERNS).filter(|_| glob.len() <= limits::PATTERN_BYTES)? {
            match path::follow("", &pattern)? {
                folder if pattern.ends_with('/') || view.is_folder(&folder) => {
                    shapes.extend(Shape::parse(&path::join(&folder, "**")))
                }
                pattern => shapes.extend(Shape::parse(&pattern)),
            }
        }
    }
    Some(shapes)
}

struct Splitter<'a> {
    view: &'a Rc<View>,
    unit: Unit,
    passages: Vec<u64>,
    /// That of the document, for new files.
    line_ending: &'a str,
    /// The text that each file is to have.
    wanted: BTreeMap<RealPath, String>,
    /// The files that hold the section now.
    holders: BTreeSet<RealPath>,
}

pub fn split(view: &Rc<View>, source: &Source, section: &Section, shapes: Vec<Shape>) -> Result<Split, Refusal> {
    let view = &plan::for_every_tool(view);
    if view.is_kept_out_of_git(&source.real) {
        return Err(Refusal::Private);
    }
    if crate::syntax::stamp::find(&source.text).is_some() {
        return Err(Refusal::Generated);
    }
    let readers = readers(view, &plan::all_names(view, &source.real), &shapes)?;
    let text = copying::tidy(&with_definitions(&source.text[section.span.clone()], &source.text));
    let mut splitter = Splitter {
        view,
        passages: passages::for_any_tool(&source.real, &text)
            .iter()
            .map(|passage| prints::hash(&passage.text))
            .collect(),
        wanted: BTreeMap::from([(
            source.real.clone(),
            with_definitions(&rest_of(&source.text, section), &source.text),
        )]),
        holders: BTreeSet::new(),
        line_ending: lines::line_ending(&source.text),
        unit: Unit {
            home: source.real.clone(),
            name: slug(&section.title),
            shapes,
            text,
            is_by_place: false,
            is_importable: false,
            keeps_imports: true,
        },
    };
    splitter.try_folder_file(&readers);
    let mut unplaced = BTreeMap::new();
    for reader in &readers {
        unplaced.extend(splitter.serve(reader).err().map(|why| (reader.loader.tool().id, why)));
    }
    if splitter.holders.is_empty()
        && readers
            .iter()
            .all(|reader| splitter.missing(&splitter.stage(), reader) > 0)
    {
        return Err(Refusal::NoPlace);
    }
    let by_copy = left_at_next_sync(view, &source.real, &splitter.unit.shapes);
    let mut split = splitter.proven(&readers, unplaced);
    for tool in by_copy {
        if readers.iter().all(|reader| reader.loader.tool() != tool) {
            split.left_behind.push(LeftBehind {
                tool,
                files: split.files,
                why: Some(Unplaced::CannotScope),
                is_active: true,
            });
        }
    }
    Ok(split)
}

fn rest_of(text: &str, section: &Section) -> String {
    let (before, after) = (&text[..section.span.start], &text[section.span.end..]);
    match after {
        "" if before.trim_start_matches(lines::BOM).trim().is_empty() => before.to_owned(),
        "" => format!("{}{}", before.trim_end(), lines::line_ending(text)),
        _ => [before, after].concat(),
    }
}

/// With the definitions from `whole` that its links need.
fn with_definitions(part: &str, whole: &str) -> String {
    let lower_case = part.to_lowercase();
    let is_needed = |definition: &&str| {
        let label = definition
            .split_once("]:")
            .map_or("", |(label, _)| label)
            .to_lowercase();
        lower_case.contains(&format!("{label}]")) && !lower_case.contains(&format!("{label}]:"))
    };
    let definitions = markdown::definitions(whole, 0)
        .into_iter()
        .map(|(span, _)| &whole[span]);
    let needed: String = definitions.filter(is_needed).map(copying::tidy).collect();
    if needed.is_empty() {
        part.to_owned()
    } else {
        appended(part, &needed)
    }
}

impl Splitter<'_> {
    fn changes(&self) -> Vec<FileChange> {
        let change = |(file, after): (&RealPath, &String)| {
            FileChange::of(
                file.clone(),
                self.view.text(file).map(|source| source.text.clone()),
                Some(after.clone()),
            )
        };
        self.wanted.iter().map(change).collect()
    }

    fn stage(&self) -> Rc<View> {
        plan::applied(self.view, &self.changes())
    }

    fn has_it(&self, stage: &View, chain: &Chain) -> bool {
        let is_holder = chain
            .documents
            .iter()
            .any(|entry| self.holders.contains(&entry.document.real) && entry.loaded_bytes.is_none());
        let is_told = || {
            let told = Told::by(stage, chain).passages;
            self.passages.iter().all(|passage| told.contains(passage))
        };
        is_holder || !self.passages.is_empty() && is_told()
    }

    fn lacking<'a>(&self, stage: &View, reader: &'a Reader) -> Vec<&'a String> {
        let (mut reach, mut known) = (Reach::everywhere(reader.loader), BTreeMap::new());
        let lacks = |file: &&String| {
            let class = reach
                .sort(stage, path::parent(file), [path::name(file)].into_iter())
                .pop();
            class.is_none_or(|class| {
                !*known
                    .entry(class)
                    .or_insert_with(|| self.has_it(stage, &reach.classes[class].chain))
            })
        };
        reader.files.iter().filter(lacks).collect()
    }

    /// The hook passes on what the other tools get, so one file speaks for the scope.
    fn comes_by_hook(&self, stage: &View, reader: &Reader) -> bool {
        let given = |file: &&String| hooked::hooked(stage, reader.loader, &Target::file(*file), "");
        let holds_it = |entry: &Entry| self.holders.contains(&entry.document.real);
        hooked::serves(stage, reader.loader.tool())
            && self
                .lacking(stage, reader)
                .first()
                .and_then(given)
                .is_some_and(|given| given.documents.iter().any(holds_it))
    }

    fn missing(&self, stage: &View, reader: &Reader) -> usize {
        self.lacking(stage, reader).len()
    }

    /// One folder's own file of the same name serves several tools at once, and the rest may import it.
    fn try_folder_file(&mut self, readers: &[Reader]) {
        let folder = match &self.unit.shapes[..] {
            [only] => only.folders().and_then(|folders| folders.literal()),
            _ => None,
        };
        let Some(folder) = folder.filter(|folder| self.view.tree().has(folder)) else {
            return;
        };
        let file = RealPath::resolved(&path::join(&folder, path::name(&self.unit.home)));
        let (earlier, is_new) = (self.view.text(&file), !self.view.has(&file));
        let is_users = earlier
            .as_ref()
            .is_some_and(|source| crate::syntax::stamp::find(&source.text).is_none());
        let may_write = is_new || is_users && self.view.kind(&file) == Some(EntryKind::File);
        if file == self.unit.home || !may_write {
            return;
        }
        let text = copying::reimporting(
            self.view,
            &copying::relinked(self.view, &self.unit.text, &self.unit.home, &file),
            &self.unit.home,
            &file,
        );
        // A run that was killed may have got this far.
        let there = prints::of(self.view, &file);
        if self.passages.is_empty() || self.passages.iter().any(|passage| there.find(*passage).is_none()) {
            let whole = match earlier {
                Some(source) => appended(&source.text, &text),
                None => saved_like(&text, self.line_ending),
            };
            self.wanted.insert(file.clone(), whole);
        }
        self.holders.insert(file.clone());
        let stage = self.stage();
        let reads_it = |reader: &Reader| {
            chain_for(&stage, reader.loader, &reader.files[0])
                .documents
                .iter()
                .any(|entry| entry.document.real == file)
        };
        if !readers.iter().any(reads_it) {
            self.wanted.remove(&file);
            self.holders.remove(&file);
        } else if is_new {
            (self.unit.home, self.unit.text, self.unit.is_by_place) = (file, text, true);
        }
    }

    fn serve(&mut self, reader: &Reader) -> Result<(), Unplaced> {
        let stage = self.stage();
        let lacking = self.lacking(&stage, reader);
        if lacking.is_empty() {
            return Ok(());
        }
        let is_taken = |file: &str| stage.has(file);
        let placer = Placer::new(&stage, reader.loader, &is_taken)
            .filter(|_| reader.loader.narrowest_extent() > Extent::Everywhere);
        let mut placer = placer.ok_or(Unplaced::CannotScope)?;
        let is_needed =
            |shape: &&Shape| lacking.len() == reader.files.len() || lacking.iter().any(|file| shape.matches(file));
        let is_safe = |form: &crate::loaders::ImportForm| {
            (form.mentions)(&self.unit.text, 0).is_empty()
                && self
                    .unit
                    .home
                    .chars()
                    .all(|c| c.is_alphanumeric() || "/._-".contains(c))
        };
        placer.place(&Unit {
            home: self.unit.home.clone(),
            name: self.unit.name.clone(),
            shapes: self.unit.shapes.iter().filter(is_needed).cloned().collect(),
            text: self.unit.text.clone(),
            is_importable: self.unit.is_by_place && placer.places().imports.as_ref().is_some_and(is_safe),
            ..self.unit
        })?;
        for (file, draft) in &placer.drafts {
            let file = stage.real_place(file);
            self.holders.extend(draft.is_copy.then(|| file.clone()));
            self.wanted.insert(
                file,
                saved_like(&format!("{}{}", draft.header, draft.body()), self.line_ending),
            );
        }
        for (file, lines) in &placer.import_lines {
            self.wanted.extend(
                stage
                    .text(file)
                    .map(|source| (source.real.clone(), appended(&source.text, &lines.concat()))),
            );
        }
        Ok(())
    }

    fn proven(self, readers: &[Reader], mut unplaced: BTreeMap<&str, Unplaced>) -> Split {
        let (changes, after) = (self.changes(), self.stage());
        let (mut followers, mut left_behind) = (Vec::new(), Vec::new());
        for reader in readers {
            let (tool, files) = (reader.loader.tool(), self.missing(&after, reader));
            match files {
                0 => followers.push(tool),
                _ if self.comes_by_hook(&after, reader) => followers.push(tool),
                _ => left_behind.push(LeftBehind {
                    tool,
                    files,
                    why: unplaced.remove(tool.id),
                    is_active: reader.is_active,
                }),
            }
        }
        followers.sort_by_key(|tool| loaders::rank(tool));
        let diff = proof::diff_of(self.view, &after, &changes, BTreeMap::new());
        let touched: BTreeSet<RealPath> = self
            .wanted
            .keys()
            .flat_map(|file| plan::all_names(self.view, file))
            .collect();
        let is_touched = |document: &str| touched.contains(&self.view.real_place(document));
        // What the section imports goes with it.
        let mut losses = diff.by_cause;
        losses.retain(|loss| {
            loss.kind == Kind::Lost
                && loss.is_for_active_tool
                && !is_touched(&loss.document)
                && !matches!(loss.cause, Some(crate::analysis::diff::Cause::Import(_)))
        });
        let is_ignored = |file: &&RealPath| after.is_ignored(file) && self.view.privacy(file).is_some();
        let files: BTreeSet<&String> = readers.iter().flat_map(|reader| &reader.files).collect();
        Split {
            newly_reached: self.scope_besides(&files),
            ignored: self.wanted.keys().filter(is_ignored).cloned().collect(),
            repeats: proof::repeats_of(&after, &self.holders.iter().map(RealPath::as_str).collect()),
            launch: diff.launch,
            changes,
            files: files.len(),
            followers,
            left_behind,
            losses,
        }
    }

    fn scope_besides(&self, known: &BTreeSet<&String>) -> Files {
        let mut others = Files::default();
        for folder in &self.view.tree().folders {
            let is_other = |name: &&str| {
                let file = path::join(folder, name);
                self.unit.shapes.iter().any(|shape| shape.matches(&file)) && !known.contains(&file)
            };
            others.add(
                folder,
                &self.view.list(folder).files().filter(is_other).collect::<Vec<_>>(),
            );
        }
        others
    }
}

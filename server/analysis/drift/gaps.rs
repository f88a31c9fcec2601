//! Text that one agent gets for a file and another does not.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::meetings::{Tools, role, team_entries};
use super::overlaps::Overlaps;
use crate::analysis::absence::{Absence, Readings};
use crate::analysis::census::{Census, Files};
use crate::analysis::hooked;
use crate::analysis::prints::{self, Prints, Shared};
use crate::analysis::reach::{Class, Presence};
use crate::loaders::{self, Role};
use crate::model::{Chain, Entry, Exclusion, Extent, Kind, LeftOut, NamedPath, RealPath, Tool};
use crate::project::View;
use crate::syntax::lines;

#[derive(Debug)]
pub struct Gap {
    pub document: NamedPath,
    pub kind: Kind,
    /// `None` for the whole document, and for text above its first heading.
    pub section: Option<String>,
    pub is_whole: bool,
    /// How much of the document's passages it is, from 0 to 1.
    pub share: f32,
    pub line: usize,
    pub reaches: Vec<&'static Tool>,
    /// Some tool that gets the text shows signs of use.
    pub reaches_active_tool: bool,
    pub misses: Vec<Miss>,
    /// By their numbers in the census.
    pub groups: Vec<usize>,
    pub files: Files,
}

#[derive(Debug)]
pub struct Miss {
    pub tool: &'static Tool,
    pub cause: Cause,
    /// It shows signs of use, and its own files could close the gap.
    pub is_closable: bool,
}

impl Gap {
    pub fn fails_check(&self) -> bool {
        self.reaches_active_tool && self.misses.iter().any(|miss| miss.is_closable)
    }
}

impl Miss {
    /// It could be closed, and is not merely what a drifted copy lacks.
    pub fn is_open(&self) -> bool {
        self.is_closable && !matches!(self.cause, Cause::CopyDiffers(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The tool has no way to give text to just these files.
    CannotScope(Extent),
    /// It loads this copy, which lacks the text.
    CopyDiffers(RealPath),
    /// It would read the text in `copy` if that is given, and else in the document itself.
    Absent { copy: Option<RealPath>, why: Absence },
}

/// A document as the tools of one group of files read it.
struct Text<'a> {
    entry: &'a Entry,
    extent: Extent,
    /// Each tool with the offset at which it stops.
    readers: Vec<(Tools, u64)>,
}

/// A document, one of its sections or all, who gets that, and who does not.
type Key = (RealPath, Option<u32>, Tools, Tools);

struct Found<'a> {
    entry: &'a Entry,
    extent: Extent,
    /// Those of the first group of files that showed it, and one of these files.
    classes: Vec<&'a Class>,
    example: &'a str,
    hashes: Vec<u64>,
    groups: Vec<usize>,
    /// The tools that are active for some of the files.
    active: Tools,
}

pub struct Search<'a> {
    pub view: &'a View,
    pub readings: &'a Readings,
    pub shared: &'a Shared,
    pub overlaps: &'a Overlaps,
}

impl Search<'_> {
    pub fn gaps(&self, census: &Census) -> Vec<Gap> {
        // Our hook hands an agent whatever the others get.
        let mut may_miss = Tools::default();
        for tool in loaders::ALL.iter().map(|loader| loader.tool()) {
            if role(tool) == Role::Agent && !hooked::serves(self.view, tool) {
                may_miss.add(Tools::only(tool));
            }
        }
        let (mut found, mut excused, mut all_files) = (BTreeMap::<Key, Found>::new(), FxHashMap::default(), Vec::new());
        for (number, (classes, files)) in census.groups().enumerate() {
            all_files.push(files);
            let (shown, active) = (
                present(&classes, Presence::Implied),
                present(&classes, Presence::Active),
            );
            let texts = self.texts(&classes);
            let mut reaching = self.reaching(&texts);
            for (text, prints) in &texts {
                let file = &text.entry.document.real;
                let excused = excused.entry(file.clone()).or_insert_with(|| self.excused(file));
                for (section, reaches, hashes) in by_section(prints, &mut reaching, excused) {
                    let misses = shown.among(may_miss).without(reaches);
                    if misses.is_empty() {
                        continue;
                    }
                    let gap = found
                        .entry((file.clone(), section, reaches, misses))
                        .or_insert_with(|| Found {
                            entry: text.entry,
                            extent: text.extent,
                            classes: classes.clone(),
                            example: &files.examples[0],
                            hashes,
                            groups: Vec::new(),
                            active: Tools::default(),
                        });
                    gap.groups.push(number);
                    gap.active.add(active);
                }
            }
        }
        let found: Vec<(Key, Found)> = found.into_iter().collect();
        let by_document = found.chunk_by(|(a, _), (b, _)| a.0 == b.0);
        by_document
            .flat_map(|alike| self.described(alike, &all_files))
            .collect()
    }

    /// The widest first, since a passage that several hold is put down to the first.
    fn texts<'a>(&self, classes: &[&'a Class]) -> Vec<(Text<'a>, Rc<Prints>)> {
        let (mut texts, mut numbers) = (Vec::<Text>::new(), FxHashMap::default());
        for class in classes {
            for entry in team_entries(self.view, class) {
                let number = *numbers.entry(&entry.document.real).or_insert(texts.len());
                if number == texts.len() {
                    texts.push(Text {
                        entry,
                        extent: class.chain.extent_of(entry),
                        readers: Vec::new(),
                    });
                }
                texts[number]
                    .readers
                    .push((Tools::only(class.chain.tool), entry.loaded_bytes.unwrap_or(u64::MAX)));
            }
        }
        texts.sort_by_key(|text| text.extent);
        let with_prints = |text: Text<'a>| {
            let prints = prints::of(self.view, &text.entry.document.real);
            (text, prints)
        };
        texts.into_iter().map(with_prints).collect()
    }

    /// For each passage, the tools that get it from any of the texts.
    fn reaching(&self, texts: &[(Text, Rc<Prints>)]) -> FxHashMap<u64, Tools> {
        let mut reaching = FxHashMap::<u64, Tools>::default();
        for (text, prints) in texts {
            for print in &prints.all {
                for (tool, _) in text.readers.iter().filter(|(_, end)| print.span().end as u64 <= *end) {
                    reaching.entry(print.hash).or_default().add(*tool);
                }
            }
        }
        reaching
    }

    fn excused(&self, file: &RealPath) -> FxHashSet<u64> {
        let twins: Vec<&RealPath> = self.overlaps.twins.get(file).into_iter().flatten().collect();
        prints::excused(self.view, file, &twins)
    }

    /// The gaps of one document.
    fn described(&self, alike: &[(Key, Found)], all_files: &[&Files]) -> Vec<Gap> {
        let file = &alike[0].0.0;
        let has_sections = alike.iter().any(|((_, section, ..), _)| section.is_some());
        let (prints, passages) = (
            prints::of(self.view, file),
            has_sections.then(|| prints::passages_of(self.view, file)),
        );
        let mut causes = FxHashMap::default();
        let gap = |((_, section, reaches, misses), found): &(Key, Found)| {
            let first = found
                .hashes
                .iter()
                .filter_map(|hash| prints.find(*hash))
                .min_by_key(|print| print.number);
            let title = || passages.as_ref()?.get(first?.number as usize)?.section.last().cloned();
            let miss = |tool: &'static Tool| {
                let cause = causes
                    .entry((tool.id, found.groups[0]))
                    .or_insert_with(|| self.cause(tool, found))
                    .clone();
                let is_unknown = matches!(
                    &cause,
                    Cause::Absent {
                        why: Absence::LeftOut(Exclusion {
                            reason: LeftOut::Uncertain(_),
                            ..
                        }),
                        ..
                    }
                );
                let is_active = !Tools::only(tool).among(found.active).is_empty();
                Miss {
                    tool,
                    is_closable: is_active && !is_unknown && !matches!(cause, Cause::CannotScope(_)),
                    cause,
                }
            };
            let at = first
                .filter(|_| section.is_some())
                .map_or(0, |print| print.span().start);
            Gap {
                document: found.entry.document.path.clone(),
                kind: found.entry.document.kind,
                section: section.and_then(|_| title()),
                is_whole: section.is_none(),
                share: found.hashes.len() as f32 / prints.all.len() as f32,
                line: self
                    .view
                    .look_at(file, |text| lines::line_number(text, at))
                    .unwrap_or(1),
                reaches: reaches.list(),
                reaches_active_tool: !reaches.among(found.active).is_empty(),
                misses: misses.list().into_iter().map(miss).collect(),
                files: Files::of(found.groups.iter().map(|group| all_files[*group])),
                groups: found.groups.clone(),
            }
        };
        alike.iter().map(gap).collect()
    }

    fn cause(&self, tool: &'static Tool, found: &Found) -> Cause {
        let class = found.classes.iter().find(|class| class.chain.tool == tool);
        let Some((loader, class)) = loaders::by_id(tool.id).zip(class) else {
            return Cause::Absent {
                copy: None,
                why: Absence::Unread,
            };
        };
        if found.extent > loader.narrowest_extent() {
            return Cause::CannotScope(found.extent);
        }
        let (document, file) = (&found.entry.document.real, found.example);
        let absence = |document| self.readings.absence(self.view, loader, document, file);
        let copy = self.copy_for(tool, found).map(|copy| (copy, absence(copy)));
        match (absence(document), self.twin_in(&class.chain, document), copy) {
            (why @ Absence::Cut(_), ..) => Cause::Absent { copy: None, why },
            (_, _, Some((copy, why))) if why != Absence::Unread => Cause::Absent {
                copy: Some(copy.clone()),
                why,
            },
            (_, Some(twin), _) => Cause::CopyDiffers(twin.clone()),
            (why, ..) => Cause::Absent { copy: None, why },
        }
    }

    fn twin_in<'a>(&self, chain: &'a Chain, document: &RealPath) -> Option<&'a RealPath> {
        let twins = self.overlaps.twins.get(document)?;
        chain
            .documents
            .iter()
            .map(|entry| &entry.document.real)
            .find(|file| twins.contains(*file))
    }

    /// Another document, which the tool knows of, with most of the missing text.
    fn copy_for(&self, tool: &Tool, found: &Found) -> Option<&RealPath> {
        const MOST_TRIED: usize = 8;
        let shared = found.hashes.iter().filter(|hash| self.shared.holders(**hash).len() > 0);
        let rarest = shared.min_by_key(|hash| self.shared.holders(**hash).len())?;
        let has_most = |file: &RealPath| {
            let prints = prints::of(self.view, file);
            2 * found.hashes.iter().filter(|hash| prints.find(**hash).is_some()).count() > found.hashes.len()
        };
        let mut others = self
            .shared
            .holders(*rarest)
            .take(MOST_TRIED)
            .filter(|file| **file != found.entry.document.real);
        others.find(|file| self.readings.by(tool, file).is_some() && has_most(file))
    }
}

fn present(classes: &[&Class], least: Presence) -> Tools {
    let mut tools = Tools::default();
    for class in classes.iter().filter(|class| class.presence >= least) {
        tools.add(Tools::only(class.chain.tool));
    }
    tools
}

/// Takes a document's passages out of `reaching`, and gathers them by section and by the tools that get them.
/// Where all of them go to the same tools, there is no section.
fn by_section(
    prints: &Prints,
    reaching: &mut FxHashMap<u64, Tools>,
    excused: &FxHashSet<u64>,
) -> Vec<(Option<u32>, Tools, Vec<u64>)> {
    let own = prints
        .all
        .iter()
        .filter_map(|print| Some((print.section, reaching.remove(&print.hash)?, print.hash)));
    let mut own: Vec<(u32, Tools, u64)> = own.filter(|(.., hash)| !excused.contains(hash)).collect();
    let hashes = |alike: &[(u32, Tools, u64)]| alike.iter().map(|(.., hash)| *hash).collect();
    match own.first() {
        Some((_, tools, _)) if own.len() == prints.all.len() && own.iter().all(|(_, others, _)| others == tools) => {
            vec![(None, *tools, hashes(&own))]
        }
        _ => {
            own.sort_unstable();
            let sections = own.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
            sections
                .map(|alike| (Some(alike[0].0), alike[0].1, hashes(alike)))
                .collect()
        }
    }
}

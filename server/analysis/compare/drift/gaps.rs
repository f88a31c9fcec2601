//! Finds the sections that one agent gets for a file and another does not.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::compare::duplicates::co_loaded::{ToolSet, role};
use crate::analysis::compare::duplicates::{BlockIndex, Duplicates, accepted_sections};
use crate::analysis::compare::{Attribution, Comparison, Difference, Files};
use crate::analysis::config;
use crate::analysis::index::fingerprint::{self, Excerpt};
use crate::analysis::resolve::absence::{Absence, Readings};
use crate::analysis::resolve::file_classes::Detection;
use crate::analysis::resolve::hook_chain;
use crate::db::View;
use crate::model::{Exclusion, Extent, Kind, LeftOut, NamedPath, RealPath, Tool};
use crate::tools::{Loader, Role};

/// A document, or one of its sections, that some agents get for some files and others do not.
#[derive(Debug)]
pub struct Gap {
    pub document: NamedPath,
    pub kind: Kind,
    /// The heading of the section. `None` for the whole document, and for text above its first heading.
    pub section: Option<String>,
    /// Whether the gap covers the whole document.
    pub is_whole: bool,
    pub line: usize,
    /// The tools that get the text.
    pub reaches: Vec<&'static Tool>,
    /// Whether some tool that gets the text shows signs of use.
    pub reaches_active_tool: bool,
    pub misses: Vec<Miss>,
    /// Indexes into the groups of the partition.
    pub groups: Vec<usize>,
    pub files: Files,
}

/// A tool that does not receive the text of a gap.
#[derive(Debug)]
pub struct Miss {
    pub tool: &'static Tool,
    pub cause: Cause,
    /// Whether the tool shows signs of use, and could be given the text by a change to its own files.
    pub is_closable: bool,
}

/// The reason why a tool does not get some text.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The tool has no way to give text to just these files.
    CannotScope(Extent),
    /// The tool loads this copy, which differs in that text.
    CopyDiffers(RealPath),
    /// The tool does not load the text. `why` explains why it skips `copy`, another file with that text, or if `copy`
    /// is `None`, why it skips the document itself.
    Absent { copy: Option<RealPath>, why: Absence },
}

impl Gap {
    pub fn fails_check(&self) -> bool {
        self.reaches_active_tool && self.misses.iter().any(|miss| miss.is_closable)
    }
}

impl Miss {
    /// Whether the gap could be closed, and is not just text that a drifted copy lacks.
    pub fn is_open(&self) -> bool {
        self.is_closable && !matches!(self.cause, Cause::CopyDiffers(_))
    }
}

impl Cause {
    fn can_be_closed(&self) -> bool {
        match self {
            Self::CannotScope(_) => false,
            Self::Absent {
                why: Absence::LeftOut(Exclusion { reason, .. }),
                ..
            } => !matches!(reason, LeftOut::Uncertain(_)),
            _ => true,
        }
    }
}

/// A document, a section index (`None` for the whole document), the tools that get that text, and those that do not.
type GapKey = (RealPath, Option<usize>, ToolSet, ToolSet);

/// The differences that make up one gap.
struct GapDifferences<'a> {
    /// The first difference, which represents the rest.
    difference: &'a Difference,
    groups: Vec<usize>,
    /// The tools that are active for some of the files.
    active: ToolSet,
}

/// The inputs of the search for gaps.
pub struct GapSearch<'a> {
    pub view: &'a View,
    pub comparison: &'a Comparison,
    /// The tool of each side of the comparison, and whether it starts at the root.
    pub sides: &'a [(&'static dyn Loader, bool)],
    pub readings: &'a Readings,
    pub index: &'a BlockIndex,
    pub duplicates: &'a Duplicates,
}

impl GapSearch<'_> {
    pub fn gaps(&self) -> Vec<Gap> {
        let is_compared = |side: &usize| self.sides[*side].0.role() != Role::Convention;
        let sides: Vec<usize> = (0..self.sides.len()).filter(is_compared).collect();
        // An agent with the whichrules hook has no gaps, since the hook gives it whatever the other agents get.
        let may_miss = self.tools(sides.iter().copied(), |side| {
            let tool = self.sides[side].0.tool();
            role(tool) == Role::Agent && !hook_chain::serves(self.view, tool)
        });
        let differences = self.comparison.differences(&sides, Attribution::WidestDocument);
        let (mut found, mut accepted) = (BTreeMap::<GapKey, GapDifferences>::new(), FxHashMap::default());
        for difference in &differences {
            let document = difference.delivery.document();
            let tools = |set: &dyn Fn(usize) -> bool| {
                let members = sides.iter().enumerate().filter(|(position, _)| set(*position));
                self.tools(members.map(|(_, side)| *side), |_| true)
            };
            let misses = tools(&|position| difference.lacking.has(position) && self.sides[sides[position]].1);
            let reaches = tools(&|position| difference.holding.has(position)).without(misses);
            // A tool that gets the text only when started in a subfolder counts as missing it, but only if some other
            // tool gets the text without missing it at the root.
            let reaches_from_any_start = tools(&|position| difference.holding.has(position));
            let (reaches, misses) = match reaches.is_empty() {
                true => (reaches_from_any_start, misses.without(reaches_from_any_start)),
                false => (reaches, misses),
            };
            let misses = misses.among(may_miss);
            if misses.is_empty() || config::get(self.view).excludes(&document.path) {
                continue;
            }
            let accepted = accepted
                .entry(&document.real)
                .or_insert_with(|| self.accepted_section_ids(&document.real));
            let active = self.active_tools(&sides, &difference.groups);
            for section in self.reported_sections(difference, accepted) {
                let gap = found.entry((document.real.clone(), section, reaches, misses));
                let gap = gap.or_insert_with(|| GapDifferences {
                    difference,
                    groups: Vec::new(),
                    active: ToolSet::default(),
                });
                gap.groups.extend(&difference.groups);
                gap.active.add(active);
            }
        }
        // A gap for a whole document makes the gaps for its sections redundant.
        let whole_document_gaps = found.iter().filter(|(key, _)| key.1.is_none());
        let whole_document_gaps: BTreeMap<GapKey, FxHashSet<usize>> = whole_document_gaps
            .map(|(key, gap)| (key.clone(), gap.groups.iter().copied().collect()))
            .collect();
        found.retain(|(file, section, reaches, misses), gap| {
            if let Some(covered) =
                section.and_then(|_| whole_document_gaps.get(&(file.clone(), None, *reaches, *misses)))
            {
                gap.groups.retain(|group| !covered.contains(group));
            }
            !gap.groups.is_empty()
        });
        let mut causes = FxHashMap::default();
        found
            .into_iter()
            .map(|(key, found)| self.gap(key, found, &mut causes))
            .collect()
    }

    fn tools(&self, sides: impl Iterator<Item = usize>, is_wanted: impl Fn(usize) -> bool) -> ToolSet {
        let mut tools = ToolSet::default();
        for side in sides.filter(|side| is_wanted(*side)) {
            tools.add(ToolSet::only(self.sides[side].0.tool()));
        }
        tools
    }

    fn active_tools(&self, sides: &[usize], groups: &[usize]) -> ToolSet {
        self.tools(sides.iter().copied(), |side| {
            let mut classes = groups
                .iter()
                .filter_map(|group| self.comparison.partition.class(side, *group));
            classes.any(|class| class.detection == Detection::Active)
        })
    }

    /// Returns the ids of the sections whose differences a `whichrules-ignore drift` comment accepts.
    fn accepted_section_ids(&self, file: &RealPath) -> FxHashSet<u64> {
        let copies: Vec<&RealPath> = self.duplicates.similar.get(file).into_iter().flatten().collect();
        accepted_sections(self.view, file, &copies)
    }

    /// Returns the difference's sections that are not accepted. A single `None` stands for the whole document.
    fn reported_sections(&self, difference: &Difference, accepted: &FxHashSet<u64>) -> Vec<Option<usize>> {
        let all = &difference.delivery.text.fingerprints().sections;
        let sections = difference
            .sections
            .iter()
            .filter(|section| !accepted.contains(&all[**section].id));
        let sections: Vec<Option<usize>> = sections.copied().map(Some).collect();
        let with_text = sections
            .iter()
            .flatten()
            .filter(|section| !all[**section].is_empty)
            .count();
        // Headings without text do not count, since another document may well have the same one.
        let is_whole = with_text
            == all
                .iter()
                .filter(|section| section.is_rule() && !section.is_empty)
                .count();
        if is_whole && (with_text > 0 || sections.len() == all.len()) {
            vec![None]
        } else {
            sections
        }
    }

    /// Builds a [`Gap`] from its differences. `causes` caches each tool's cause for each difference.
    fn gap(
        &self,
        key: GapKey,
        found: GapDifferences,
        causes: &mut FxHashMap<(usize, *const Difference), Cause>,
    ) -> Gap {
        let ((_, section, reaches, misses), delivery) = (key, &found.difference.delivery);
        let miss = |(side, (loader, _)): (usize, &(&'static dyn Loader, bool))| {
            let cause = causes.entry((side, found.difference));
            let cause = cause.or_insert_with(|| self.cause(side, found.difference)).clone();
            let is_active = !ToolSet::only(loader.tool()).among(found.active).is_empty();
            Miss {
                tool: loader.tool(),
                is_closable: is_active && cause.can_be_closed(),
                cause,
            }
        };
        let missing = self.sides.iter().enumerate().filter(|(_, (loader, starts_at_root))| {
            *starts_at_root && !ToolSet::only(loader.tool()).among(misses).is_empty()
        });
        let section = section.map(|index| (delivery.text.parsed(), &delivery.text.parsed().sections[index]));
        Gap {
            document: delivery.document().path.clone(),
            kind: delivery.document().kind,
            section: section.and_then(|(_, section)| section.title()).map(String::from),
            is_whole: section.is_none(),
            line: section.map_or(1, |(text, section)| text.line_number(section.span.start)),
            reaches: reaches.list(),
            reaches_active_tool: !reaches.among(found.active).is_empty(),
            misses: missing.map(miss).collect(),
            files: self.comparison.partition.files_of(found.groups.iter().copied()),
            groups: found.groups,
        }
    }

    fn cause(&self, side: usize, difference: &Difference) -> Cause {
        let (loader, group) = (self.sides[side].0, difference.groups[0]);
        let document = difference.delivery.document();
        // A tool that gets a folder file only when started in that folder reports it as applying everywhere. The text
        // is still limited to the folder.
        let in_folder = (!document.scope.folder().is_empty()).then_some(Extent::Folders);
        let extent = difference.extent.max(in_folder.unwrap_or(Extent::Everywhere));
        if extent > loader.narrowest_extent() {
            return Cause::CannotScope(extent);
        }
        let file = &self.comparison.partition.groups[group].files.examples[0];
        let absence = |document| self.readings.absence(self.view, loader, document, file);
        let copy = self
            .copy_for(loader.tool(), difference)
            .map(|copy| (copy, absence(copy)));
        match (
            absence(&document.real),
            copy,
            self.drifted_copy(side, group, &document.real),
        ) {
            (why @ Absence::Cut(_), ..) => Cause::Absent { copy: None, why },
            (_, Some((copy, why)), _) if why != Absence::Unread => Cause::Absent {
                copy: Some(copy.clone()),
                why,
            },
            (_, _, Some(copy)) => Cause::CopyDiffers(copy.clone()),
            (why, ..) => Cause::Absent { copy: None, why },
        }
    }

    /// Finds a copy of the document that the side loads, and that is reported as drifted.
    fn drifted_copy(&self, side: usize, group: usize, document: &RealPath) -> Option<&RealPath> {
        let similar = self.duplicates.similar.get(document)?;
        let has_drifted = |copy: &RealPath| {
            let pair = [document.min(copy), document.max(copy)];
            let drifted = &self.duplicates.copies;
            drifted
                .binary_search_by(|copies| copies.documents.each_ref().cmp(&pair))
                .is_ok()
        };
        let mut loaded = self
            .comparison
            .deliveries(side, group)
            .iter()
            .map(|delivery| &delivery.document().real);
        loaded.find(|file| similar.contains(*file) && has_drifted(file))
    }

    /// Finds another document that the tool discovers, loaded or not, and that has more than half of the missing
    /// sections.
    fn copy_for(&self, tool: &Tool, difference: &Difference) -> Option<&RealPath> {
        /// The most documents that are tested, since a block may be in every document.
        const MAX_CANDIDATES: usize = 8;
        let (excerpt, document) = (difference.delivery.excerpt(), difference.delivery.document());
        let has_most_sections = |file: &RealPath| {
            let copy = Excerpt {
                fingerprints: fingerprint::of_file(self.view, file),
                span: 0..usize::MAX,
            };
            let held = difference
                .sections
                .iter()
                .filter(|section| copy.holds(&excerpt, **section));
            2 * held.count() > difference.sections.len()
        };
        let holders = excerpt
            .fingerprints
            .blocks
            .iter()
            .map(|(hash, _)| self.index.holders(*hash));
        let rarest = holders
            .filter(|holders| holders.len() > 0)
            .min_by_key(ExactSizeIterator::len)?;
        let mut others = rarest.take(MAX_CANDIDATES).filter(|file| **file != document.real);
        others.find(|file| self.readings.by(tool, file).is_some() && has_most_sections(file))
    }
}

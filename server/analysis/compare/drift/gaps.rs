//! Finds gaps: the sections that one agent gets for a file and another does not.
//!
//! A group is a set of files that have the same chain on every side of the comparison. A delivery is a document as one
//! side gives it to the model for a group's files. A tool is active for a file if the project has a marker of that tool
//! there.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::compare::duplicates::co_loaded::ToolSet;
use crate::analysis::compare::duplicates::{BlockIndex, Duplicates, sections_exempt_from_drift};
use crate::analysis::compare::{Attribution, Comparison, Difference, FileSummary};
use crate::analysis::config;
use crate::analysis::index::fingerprint::{self, Excerpt};
use crate::analysis::index::generated;
use crate::analysis::index::pointer::is_pointer;
use crate::analysis::resolve::absence::{Absence, DocumentsByRealFile};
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
    pub covers_whole_document: bool,
    /// The 1-based line at which the section starts, or 1 for a whole document.
    pub line: usize,
    /// The size of the text.
    pub bytes: u64,
    /// The tools that get the text.
    pub receiving_tools: Vec<&'static Tool>,
    /// Whether some tool that gets the text is active.
    pub reaches_active_tool: bool,
    /// The tools that do not get the text.
    pub misses: Vec<Miss>,
    /// The groups of files that are affected, as indexes into the `groups` of the comparison's partition.
    pub groups: Vec<usize>,
    pub files: FileSummary,
}

/// A tool that does not receive the text of a gap.
#[derive(Debug)]
pub struct Miss {
    pub tool: &'static Tool,
    pub cause: GapCause,
    /// Whether the tool is active, and could be given the text by a change to its own files.
    pub is_active_and_fixable: bool,
}

/// The reason why a tool does not get some text.
#[derive(Clone, Debug, PartialEq)]
pub enum GapCause {
    /// The tool cannot limit text to just these files. The value is the kind of scope that this would need.
    CannotScope(Extent),
    /// The tool loads the copy of the document at this path, and that copy lacks the text or words it differently.
    CopyDiffers(RealPath),
    /// The tool does not load the text. If `copy` names another file with the same text, `why` explains why the tool
    /// skips that file. Otherwise `why` explains why the tool skips the gap's own document.
    Absent { copy: Option<RealPath>, why: Absence },
}

impl Gap {
    /// Whether the gap makes `drift --check` fail.
    pub fn fails_check(&self) -> bool {
        self.reaches_active_tool && self.misses.iter().any(|miss| miss.is_active_and_fixable)
    }
}

impl GapCause {
    /// Whether a change to the tool's files could give it the text.
    pub fn can_be_closed(&self) -> bool {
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
    /// The first of the differences. The gap takes its document and its causes from this one.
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
    /// Each tool's document for each file.
    pub documents_by_file: &'a DocumentsByRealFile,
    /// The documents that contain each shared paragraph, list item or code block.
    pub index: &'a BlockIndex,
    pub duplicates: &'a Duplicates,
}

impl GapSearch<'_> {
    pub fn gaps(&self) -> Vec<Gap> {
        // A convention, such as plain `AGENTS.md`, is not a program that could miss text.
        let is_compared = |side: &usize| self.sides[*side].0.role() != Role::Convention;
        let sides: Vec<usize> = (0..self.sides.len()).filter(is_compared).collect();
        // The whichrules hook gives an agent whatever the other agents get, as far as it fits.
        let overflows: Vec<_> = self
            .sides
            .iter()
            .map(|(loader, _)| hook_chain::Overflow::of(self.view, *loader))
            .collect();
        let tools_that_can_miss = |entry| {
            self.tools_of_sides(sides.iter().copied(), |side| {
                self.sides[side].0.role() == Role::Agent
                    && overflows[side].as_ref().is_none_or(|overflow| overflow.has(entry))
            })
        };
        let differences = self
            .comparison
            .differences(&sides, Attribution::OnlyWidestScopedDocument);
        let (mut differences_by_gap, mut accepted_ids) =
            (BTreeMap::<GapKey, GapDifferences>::new(), FxHashMap::default());
        for difference in &differences {
            let document = difference.delivery.document();
            let tools_where = |is_member: &dyn Fn(usize) -> bool| {
                let members = sides.iter().enumerate().filter(|(position, _)| is_member(*position));
                self.tools_of_sides(members.map(|(_, side)| *side), |_| true)
            };
            let starts_at_root = |position: usize| self.sides[sides[position]].1;
            let missing_tools =
                tools_where(&|position| difference.sides_without_text.has(position) && starts_at_root(position));
            let receiving_tools =
                tools_where(&|position| difference.sides_with_text.has(position)).without(missing_tools);
            // A tool that gets the text only when started in a subfolder normally counts as missing it. If no tool gets
            // the text when started at the root, such a tool counts as getting it instead.
            let receiving_from_any_start = tools_where(&|position| difference.sides_with_text.has(position));
            let (receiving_tools, missing_tools) = match receiving_tools.is_empty() {
                true => (
                    receiving_from_any_start,
                    missing_tools.without(receiving_from_any_start),
                ),
                false => (receiving_tools, missing_tools),
            };
            let missing_tools = missing_tools.intersection(tools_that_can_miss(&difference.delivery.entry));
            if missing_tools.is_empty() || is_pointer(document) || config::get(self.view).excludes(&document.path) {
                continue;
            }
            let accepted_ids = accepted_ids
                .entry(&document.real)
                .or_insert_with(|| self.accepted_section_ids(&document.real));
            let active_tools = self.active_tools(&sides, &difference.groups);
            for section in self.reported_sections(difference, accepted_ids) {
                let gap = differences_by_gap.entry((document.real.clone(), section, receiving_tools, missing_tools));
                let gap = gap.or_insert_with(|| GapDifferences {
                    difference,
                    groups: Vec::new(),
                    active: ToolSet::default(),
                });
                gap.groups.extend(&difference.groups);
                gap.active.add(active_tools);
            }
        }
        // A gap for a whole document makes the gaps for its sections redundant.
        let whole_document_gaps = differences_by_gap.iter().filter(|(key, _)| key.1.is_none());
        let whole_document_gaps: BTreeMap<GapKey, FxHashSet<usize>> = whole_document_gaps
            .map(|(key, gap)| (key.clone(), gap.groups.iter().copied().collect()))
            .collect();
        differences_by_gap.retain(|(file, section, receiving_tools, missing_tools), gap| {
            if let Some(covered_groups) =
                section.and_then(|_| whole_document_gaps.get(&(file.clone(), None, *receiving_tools, *missing_tools)))
            {
                gap.groups.retain(|group| !covered_groups.contains(group));
            }
            !gap.groups.is_empty()
        });
        let mut cause_cache = FxHashMap::default();
        differences_by_gap
            .into_iter()
            .map(|(key, gap_differences)| self.gap(key, gap_differences, &mut cause_cache))
            .collect()
    }

    /// Returns the tools of those `sides` that pass `is_wanted`.
    fn tools_of_sides(&self, sides: impl Iterator<Item = usize>, is_wanted: impl Fn(usize) -> bool) -> ToolSet {
        let mut tools = ToolSet::default();
        for side in sides.filter(|side| is_wanted(*side)) {
            tools.add(ToolSet::only(self.sides[side].0.tool()));
        }
        tools
    }

    fn active_tools(&self, sides: &[usize], groups: &[usize]) -> ToolSet {
        self.tools_of_sides(sides.iter().copied(), |side| {
            let mut classes = groups
                .iter()
                .filter_map(|group| self.comparison.partition.class(side, *group));
            classes.any(|class| class.detection == Detection::Active)
        })
    }

    /// Returns the ids of the sections whose differences a `whichrules-ignore drift` comment accepts.
    fn accepted_section_ids(&self, file: &RealPath) -> FxHashSet<u64> {
        let copies: Vec<&RealPath> = self.duplicates.similar.get(file).into_iter().flatten().collect();
        sections_exempt_from_drift(self.view, file, &copies)
    }

    /// Returns the indexes of the difference's sections whose ids are not in `accepted`. If those sections make up the
    /// whole document, returns a single `None` instead.
    fn reported_sections(&self, difference: &Difference, accepted: &FxHashSet<u64>) -> Vec<Option<usize>> {
        let all_sections = &difference.delivery.text.fingerprints().sections;
        let sections = difference
            .sections
            .iter()
            .filter(|section| !accepted.contains(&all_sections[**section].id));
        let sections: Vec<Option<usize>> = sections.copied().map(Some).collect();
        let count_with_text = sections
            .iter()
            .flatten()
            .filter(|section| !all_sections[**section].is_only_heading)
            .count();
        // Headings without text do not count, since another document may well have the same one.
        let is_whole = count_with_text
            == all_sections
                .iter()
                .filter(|section| section.is_instruction_text() && !section.is_only_heading)
                .count();
        if is_whole && (count_with_text > 0 || sections.len() == all_sections.len()) {
            vec![None]
        } else {
            sections
        }
    }

    /// Builds a [`Gap`] from its differences. `cause_cache` holds the causes found so far, by side and difference.
    fn gap(
        &self,
        key: GapKey,
        differences: GapDifferences,
        cause_cache: &mut FxHashMap<(usize, *const Difference), GapCause>,
    ) -> Gap {
        let ((_, section, reaches, misses), delivery) = (key, &differences.difference.delivery);
        let miss = |(side, (loader, _)): (usize, &(&'static dyn Loader, bool))| {
            let cause = cause_cache.entry((side, differences.difference));
            let cause = cause
                .or_insert_with(|| self.cause(side, differences.difference))
                .clone();
            let is_active = !ToolSet::only(loader.tool()).intersection(differences.active).is_empty();
            // `sync` widens a pattern that a tool cannot express, and the tools with the exact pattern are not at fault.
            let is_widened_copy = matches!(&cause, GapCause::Absent { copy: Some(own), why: Absence::LeftOut(Exclusion { reason: LeftOut::NoMatch(_), .. }) }
                if self.is_generated_from_same_source(&delivery.document().real, own));
            Miss {
                tool: loader.tool(),
                is_active_and_fixable: is_active && !is_widened_copy && cause.can_be_closed(),
                cause,
            }
        };
        let missing_sides = self.sides.iter().enumerate().filter(|(_, (loader, starts_at_root))| {
            *starts_at_root && !ToolSet::only(loader.tool()).intersection(misses).is_empty()
        });
        let section = section.map(|index| (delivery.text.parsed(), &delivery.text.parsed().sections[index]));
        Gap {
            document: delivery.document().path.clone(),
            kind: delivery.document().kind,
            section: section.and_then(|(_, section)| section.title()).map(String::from),
            covers_whole_document: section.is_none(),
            bytes: section.map_or(delivery.document().bytes, |(_, section)| section.span.len() as u64),
            line: section.map_or(1, |(text, section)| text.line_number(section.span.start)),
            receiving_tools: reaches.list(),
            reaches_active_tool: !reaches.intersection(differences.active).is_empty(),
            misses: missing_sides.map(miss).collect(),
            files: self.comparison.partition.files_of(differences.groups.iter().copied()),
            groups: differences.groups,
        }
    }

    /// Whether `file` is an up-to-date generated copy of `other`, or of the source that `other` is such a copy of.
    fn is_generated_from_same_source(&self, file: &RealPath, other: &RealPath) -> bool {
        let current_sources = |file: &RealPath| {
            let stamped = generated::stamp_of(self.view, file)?;
            (!stamped.is_edited && !generated::is_stale(self.view, &stamped.stamp)).then_some(stamped.stamp.sources)
        };
        current_sources(file)
            .is_some_and(|sources| sources == current_sources(other).unwrap_or(vec![other.to_string()]))
    }

    /// Explains why `side` does not get the text of `difference`.
    fn cause(&self, side: usize, difference: &Difference) -> GapCause {
        let (loader, group) = (self.sides[side].0, difference.groups[0]);
        let document = difference.delivery.document();
        // Some tools load a folder file only when started in that folder, and their chains then report the file as
        // applying everywhere. The extent is narrowed here, because the text is still limited to that folder.
        let folder_extent = (!document.scope.folder().is_empty()).then_some(Extent::Folders);
        let extent = difference.extent.max(folder_extent.unwrap_or(Extent::Everywhere));
        if extent > loader.narrowest_extent() {
            return GapCause::CannotScope(extent);
        }
        // A tool with only folder files would need a hand-written copy in each folder of the scope.
        let has_only_folder_files = loader
            .sync_target()
            .is_some_and(|target| target.rules.is_none() && target.imports.is_none());
        let has_several_folders = extent == Extent::Folders
            && document
                .scope
                .patterns()
                .is_some_and(|patterns| patterns.items.len() > 1);
        if has_only_folder_files && has_several_folders {
            return GapCause::CannotScope(Extent::Patterns);
        }
        let file = &self.comparison.partition.groups[group].files.examples[0];
        let why_not_loaded = |document| self.documents_by_file.why_not_loaded(self.view, loader, document, file);
        let copy = self
            .copy_known_to_tool(loader.tool(), difference)
            .map(|copy| (copy, why_not_loaded(copy)));
        match (
            why_not_loaded(&document.real),
            copy,
            self.drifted_copy(side, group, &document.real),
        ) {
            (why @ Absence::Cut(_), ..) => GapCause::Absent { copy: None, why },
            (_, Some((copy, why)), _) if why != Absence::NotADocumentForTool => GapCause::Absent {
                copy: Some(copy.clone()),
                why,
            },
            (_, _, Some(copy)) => GapCause::CopyDiffers(copy.clone()),
            (why, ..) => GapCause::Absent { copy: None, why },
        }
    }

    /// Finds a copy of the document that the side loads, and that is reported as drifted.
    fn drifted_copy(&self, side: usize, group: usize, document: &RealPath) -> Option<&RealPath> {
        let similar = self.duplicates.similar.get(document)?;
        let has_drifted = |copy: &RealPath| {
            let pair = [document.min(copy), document.max(copy)];
            let drifted = &self.duplicates.drifted_copies;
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
    fn copy_known_to_tool(&self, tool: &Tool, difference: &Difference) -> Option<&RealPath> {
        /// The most documents that are tested, since a paragraph may be repeated in every document.
        const MAX_CANDIDATES: usize = 8;
        let (excerpt, document) = (difference.delivery.excerpt(), difference.delivery.document());
        let has_most_sections = |file: &RealPath| {
            let copy = Excerpt {
                fingerprints: fingerprint::of_file(self.view, file),
                span: 0..usize::MAX,
            };
            let sections_in_copy = difference
                .sections
                .iter()
                .filter(|section| copy.covers_section(&excerpt, **section));
            2 * sections_in_copy.count() > difference.sections.len()
        };
        let files_by_block = excerpt
            .fingerprints
            .blocks
            .iter()
            .map(|(hash, _)| self.index.files_with_block(*hash));
        let files_with_rarest_block = files_by_block
            .filter(|files| files.len() > 0)
            .min_by_key(ExactSizeIterator::len)?;
        let mut others = files_with_rarest_block
            .take(MAX_CANDIDATES)
            .filter(|file| **file != document.real);
        others.find(|file| self.documents_by_file.for_tool(tool, file).is_some() && has_most_sections(file))
    }
}

//! Finds near-duplicate documents that govern the same files: copies that have drifted, and text that loads twice.

mod accepted;
mod block_index;
pub mod co_loaded;
mod copies;
pub mod findings;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::finding::Finding;
use crate::analysis::index::fingerprint::{self, Excerpt, ReceivedSectionBytes};
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{NamedPath, RealPath, Tool};
use crate::syntax::{Span, limits};
use co_loaded::{CoLoaded, CoLoadedDocument, ToolSet};

pub use accepted::sections_exempt_from_drift;
pub use block_index::BlockIndex;
pub use copies::DifferingCopies;
pub use findings::ReportedCopies;

/// The minimum size of a [`Repeat`], unless the repeated text is a whole document.
pub const MIN_REPEATED_TEXT_BYTES: usize = 200;

/// Text that some tools load twice for one file, because two documents contain it.
#[derive(Clone, Debug)]
pub struct Repeat {
    pub tools: Vec<&'static Tool>,
    /// The two documents, in byte order of their paths.
    pub documents: [NamedPath; 2],
    /// The first shared section, as a span in each document.
    pub first_shared_sections: [Span; 2],
    /// The size of the repeated text.
    pub bytes: usize,
    /// Whether each document is wholly contained in the other.
    pub is_wholly_repeated: [bool; 2],
}

/// The duplicates of a project.
#[derive(Default)]
pub struct Duplicates {
    /// The pairs of similar documents that differ in some lines.
    pub drifted_copies: Vec<DifferingCopies>,
    pub repeats: Vec<Repeat>,
    /// The documents that resemble each document, including exact copies and those whose differences are accepted by a
    /// `whichrules-ignore drift` comment.
    pub similar: BTreeMap<RealPath, BTreeSet<RealPath>>,
}

/// Returns the findings about copies and repeats.
///
/// These are separate from the other findings because they need every document of the project.
pub fn findings(view: &View, inventory: &Inventory, reported_copies: ReportedCopies) -> Vec<Rc<Finding>> {
    if !inventory.covers_whole_project {
        return Vec::new();
    }
    duplicates_in_project(view, inventory).findings(view, reported_copies)
}

impl Duplicates {
    pub fn of(view: &View) -> Self {
        let inventory = Inventory::of_project_and_extra_folders(view, []);
        duplicates_in_project(view, &inventory)
    }

    pub fn findings(&self, view: &View, reported_copies: ReportedCopies) -> Vec<Rc<Finding>> {
        let found = findings::diagnostics(view, self, reported_copies).into_iter();
        found.map(|diagnostic| Finding::new(view, diagnostic)).collect()
    }
}

/// Finds the duplicates of a whole project.
///
/// The costly step, finding which documents load together, runs only if some documents have enough in common. A view
/// that tracks changes caches that step for each batch, which is a run of consecutive folders of the walk.
fn duplicates_in_project(view: &View, inventory: &Inventory) -> Duplicates {
    let mut paths_by_file = BTreeMap::<&RealPath, BTreeSet<&NamedPath>>::new();
    // Documents that do not load are included, since a tool that shows no sign of use may still load them.
    for document in inventory.documents().filter(|document| document.kind.is_instructions()) {
        paths_by_file.entry(&document.real).or_default().insert(&document.path);
    }
    let index = BlockIndex::of(view, paths_by_file.keys().copied());
    if paths_by_file
        .iter()
        .all(|(file, paths)| paths.len() == 1 && index.rarest_shared_block_if_candidate(view, file).is_none())
    {
        return Duplicates::default();
    }
    if !view.tracks_changes() {
        let sets = co_loaded::in_folders(view, &view.walked_folders().folders);
        return find_in_co_loaded(view, &index, sets.iter());
    }
    let mut batches = Vec::new();
    for batch in view.walked_folders().batches() {
        batches.push(view.memo(batch, co_loaded_in));
    }
    find_in_co_loaded(view, &index, batches.iter().flat_map(|sets| sets.iter()))
}

/// Returns the sets of documents that load together for some file in a batch of folders.
fn co_loaded_in(view: &View, batch: &str) -> Box<[CoLoaded]> {
    co_loaded::in_folders(view, view.walked_folders().batch(batch))
        .into_iter()
        .collect()
}

/// Finds the duplicates within sets of documents that are loaded together.
pub(super) fn find_in_co_loaded<'a>(
    view: &View,
    index: &BlockIndex,
    sets: impl Iterator<Item = &'a CoLoaded>,
) -> Duplicates {
    // Repeats are found for each pair of paths, and copies for each pair of real files.
    let (mut duplicates, mut tools_by_file_pair) = (Duplicates::default(), BTreeMap::<_, LoadingTools>::new());
    for ([one, other], loading_tools) in candidate_pairs(view, index, sets) {
        let repeat = (!loading_tools.both.is_empty()).then(|| find_repeat(view, [one, other], loading_tools.both));
        duplicates.repeats.extend(repeat.flatten());
        let files = [(&one.real).min(&other.real), (&one.real).max(&other.real)];
        let combined_tools = tools_by_file_pair.entry(files).or_default();
        combined_tools.either.add(loading_tools.either);
        combined_tools.both.add(loading_tools.both);
    }
    for (files, loading_tools) in tools_by_file_pair.into_iter().filter(|([one, other], _)| one != other) {
        let [first, second] = files.map(|file| fingerprint::of_file(view, file));
        if first.resemble(&second) {
            for (one, other) in [(files[0], files[1]), (files[1], files[0])] {
                duplicates.similar.entry(one.clone()).or_default().insert(other.clone());
            }
            let copies = DifferingCopies::of_rules(view, files, loading_tools.either.list(), loading_tools.both.list());
            duplicates.drifted_copies.extend(copies);
        }
    }
    duplicates
}

/// The tools that load either of two documents, and those that load both for one file.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct LoadingTools {
    either: ToolSet,
    both: ToolSet,
}

/// Returns the pairs of documents that share enough text to be worth comparing, in byte order of their paths.
fn candidate_pairs<'a>(
    view: &View,
    index: &BlockIndex,
    sets: impl Iterator<Item = &'a CoLoaded>,
) -> Vec<([&'a CoLoadedDocument; 2], LoadingTools)> {
    let (mut rarest_block_by_file, mut pairs) = (FxHashMap::default(), FxHashMap::<_, LoadingTools>::default());
    for set in sets {
        let mut seen_files = FxHashSet::default();
        let files = set.iter().map(|(member, _)| &member.real);
        let files_with_several_paths: FxHashSet<&RealPath> = files.filter(|file| !seen_files.insert(*file)).collect();
        let mut candidates = Vec::new();
        for (member, tools) in set {
            let rarest_block = *rarest_block_by_file
                .entry(&member.real)
                .or_insert_with(|| index.rarest_shared_block_if_candidate(view, &member.real));
            let is_candidate = rarest_block.is_some() || files_with_several_paths.contains(&member.real);
            candidates.extend(is_candidate.then_some((rarest_block, member, *tools)));
        }
        // A block is a paragraph, a list item or a code block. Copies have the same rarest shared block, so sorting by
        // that block makes them adjacent, and each document is compared only with the next few.
        candidates.sort_unstable();
        for (position, (_, one, tools)) in candidates.iter().enumerate() {
            for (_, other, other_tools) in candidates[position + 1..].iter().take(limits::SIMILAR_DOCUMENTS) {
                let loading_tools = pairs.entry([*one.min(other), *one.max(other)]).or_default();
                loading_tools.either.add(*tools);
                loading_tools.either.add(*other_tools);
                loading_tools.both.add(tools.intersection(*other_tools));
            }
        }
    }
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_unstable();
    pairs
}

/// Returns the text that `tools` load from both documents, or `None` if there is too little to report.
fn find_repeat(view: &View, members: [&CoLoadedDocument; 2], tools: ToolSet) -> Option<Repeat> {
    let excerpts = members.map(|member| Excerpt {
        fingerprints: fingerprint::of_file(view, &member.real),
        span: 0..member.end.try_into().unwrap_or(usize::MAX),
    });
    // Front matter, imports, and a heading that only names the file never count as repeated text.
    let repeated_sections = [0, 1].map(|member_index| {
        let (excerpt, other_excerpt) = (&excerpts[member_index], &excerpts[1 - member_index]);
        let accepted_ids =
            sections_exempt_from_drift(view, &members[member_index].real, &[&members[1 - member_index].real]);
        let is_repeated = |section: &usize| {
            excerpt.received_amount_of_section(*section) == Some(ReceivedSectionBytes::Whole)
                && other_excerpt.covers_section(excerpt, *section)
                && !accepted_ids.contains(&excerpt.fingerprints.sections[*section].id)
        };
        Vec::from_iter(excerpt.instruction_section_indexes().filter(is_repeated))
    });
    // A bare heading that two documents have in common does not count as repeated text.
    let repeated_spans = |member_index: usize| {
        let sections = repeated_sections[member_index]
            .iter()
            .map(move |section| (member_index, *section));
        let sections = sections.map(|(member_index, section)| &excerpts[member_index].fingerprints.sections[section]);
        sections
            .filter(|section| !section.is_only_heading)
            .map(|section| section.span())
    };
    let first = [repeated_spans(0).next()?, repeated_spans(1).next()?];
    let bytes = repeated_spans(0).map(|span| span.len()).sum();
    let is_whole = [0, 1].map(|member_index| {
        let sections = excerpts[member_index].fingerprints.sections.iter();
        repeated_sections[member_index].len() == sections.filter(|section| section.is_instruction_text()).count()
    });
    (bytes >= MIN_REPEATED_TEXT_BYTES || is_whole.contains(&true)).then(|| Repeat {
        tools: tools.list(),
        documents: members.map(|member| member.path.clone()),
        first_shared_sections: first,
        bytes,
        is_wholly_repeated: is_whole,
    })
}

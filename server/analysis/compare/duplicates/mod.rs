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
use crate::analysis::index::fingerprint::{self, Amount, Excerpt};
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{NamedPath, RealPath, Tool};
use crate::syntax::{Span, limits};
use co_loaded::{CoLoaded, Member, ToolSet};

pub use accepted::accepted_sections;
pub use block_index::BlockIndex;
pub use copies::Copies;
pub use findings::ReportedCopies;

/// The minimum size of a repeat. Less text counts as loaded twice only if it is a whole document.
pub const REPEAT_BYTES: usize = 200;

/// Sections that some tools get from two documents for one file.
#[derive(Clone, Debug)]
pub struct Repeat {
    pub tools: Vec<&'static Tool>,
    /// The two documents, in byte order of their paths.
    pub documents: [NamedPath; 2],
    /// The first shared section, as a span in each document.
    pub first: [Span; 2],
    /// The size of the repeated text.
    pub bytes: usize,
    /// Whether each document is wholly contained in the other.
    pub is_whole: [bool; 2],
}

/// The duplicates of a project.
#[derive(Default)]
pub struct Duplicates {
    pub copies: Vec<Copies>,
    pub repeats: Vec<Repeat>,
    /// The documents that resemble each document, even if they are equal or the difference is accepted.
    pub similar: BTreeMap<RealPath, BTreeSet<RealPath>>,
}

/// Returns the findings about copies and repeats.
///
/// These are separate from the other findings because they need every document of the project.
pub fn findings(view: &View, inventory: &Inventory, reported_copies: ReportedCopies) -> Vec<Rc<Finding>> {
    if !inventory.is_whole {
        return Vec::new();
    }
    in_project(view, inventory).findings(view, reported_copies)
}

impl Duplicates {
    pub fn of(view: &View) -> Self {
        let inventory = Inventory::take(view, []);
        in_project(view, &inventory)
    }

    pub fn findings(&self, view: &View, reported_copies: ReportedCopies) -> Vec<Rc<Finding>> {
        let found = findings::diagnostics(view, self, reported_copies).into_iter();
        found.map(|diagnostic| Finding::new(view, diagnostic)).collect()
    }
}

/// Finds the duplicates of a whole project.
///
/// The files are partitioned only if some documents have enough in common. A live view caches that work.
fn in_project(view: &View, inventory: &Inventory) -> Duplicates {
    let mut names = BTreeMap::<&RealPath, BTreeSet<&NamedPath>>::new();
    // A document that no active tool loads may still be loaded by an implied one.
    for document in inventory.documents().filter(|document| document.kind.is_instructions()) {
        names.entry(&document.real).or_default().insert(&document.path);
    }
    let index = BlockIndex::of(view, names.keys().copied());
    if names
        .iter()
        .all(|(file, names)| names.len() == 1 && index.rarest_shared(view, file).is_none())
    {
        return Duplicates::default();
    }
    if !view.is_live() {
        let sets = co_loaded::in_folders(view, &view.tree().folders);
        return among(view, &index, sets.iter());
    }
    let mut batches = Vec::new();
    for batch in view.tree().batches() {
        batches.push(view.memo(batch, co_loaded_in));
    }
    among(view, &index, batches.iter().flat_map(|sets| sets.iter()))
}

fn co_loaded_in(view: &View, batch: &str) -> Box<[CoLoaded]> {
    co_loaded::in_folders(view, view.tree().batch(batch))
        .into_iter()
        .collect()
}

/// Finds the duplicates within sets of documents that are loaded together.
pub(super) fn among<'a>(view: &View, index: &BlockIndex, sets: impl Iterator<Item = &'a CoLoaded>) -> Duplicates {
    let (mut duplicates, mut by_files) = (Duplicates::default(), BTreeMap::<_, LoadingTools>::new());
    for ([one, other], readers) in candidate_pairs(view, index, sets) {
        let repeat = (!readers.both.is_empty()).then(|| repeat(view, [one, other], readers.both));
        duplicates.repeats.extend(repeat.flatten());
        let files = [(&one.real).min(&other.real), (&one.real).max(&other.real)];
        let known = by_files.entry(files).or_default();
        known.either.add(readers.either);
        known.both.add(readers.both);
    }
    for (files, readers) in by_files.into_iter().filter(|([one, other], _)| one != other) {
        let [first, second] = files.map(|file| fingerprint::of_file(view, file));
        if first.resemble(&second) {
            for (one, other) in [(files[0], files[1]), (files[1], files[0])] {
                duplicates.similar.entry(one.clone()).or_default().insert(other.clone());
            }
            let copies = Copies::of_rules(view, files, readers.either.list(), readers.both.list());
            duplicates.copies.extend(copies);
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

/// Returns the pairs of documents that are worth comparing, in byte order.
fn candidate_pairs<'a>(
    view: &View,
    index: &BlockIndex,
    sets: impl Iterator<Item = &'a CoLoaded>,
) -> Vec<([&'a Member; 2], LoadingTools)> {
    let (mut keys, mut pairs) = (FxHashMap::default(), FxHashMap::<_, LoadingTools>::default());
    for set in sets {
        let mut seen = FxHashSet::default();
        let files = set.iter().map(|(member, _)| &member.real);
        let with_two_names: FxHashSet<&RealPath> = files.filter(|file| !seen.insert(*file)).collect();
        let mut candidates = Vec::new();
        for (member, tools) in set {
            let key = *keys
                .entry(&member.real)
                .or_insert_with(|| index.rarest_shared(view, &member.real));
            let is_candidate = key.is_some() || with_two_names.contains(&member.real);
            candidates.extend(is_candidate.then_some((key, member, *tools)));
        }
        // Copies share their rarest block, so sorting makes them adjacent.
        candidates.sort_unstable();
        for (number, (_, one, tools)) in candidates.iter().enumerate() {
            for (_, other, others) in candidates[number + 1..].iter().take(limits::SIMILAR_DOCUMENTS) {
                let readers = pairs.entry([*one.min(other), *one.max(other)]).or_default();
                readers.either.add(*tools);
                readers.either.add(*others);
                readers.both.add(tools.among(*others));
            }
        }
    }
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_unstable();
    pairs
}

fn repeat(view: &View, members: [&Member; 2], tools: ToolSet) -> Option<Repeat> {
    let excerpts = members.map(|member| Excerpt {
        fingerprints: fingerprint::of_file(view, &member.real),
        span: 0..member.end.try_into().unwrap_or(usize::MAX),
    });
    let twice = [0, 1].map(|side| {
        let (own, other) = (&excerpts[side], &excerpts[1 - side]);
        let accepted = accepted_sections(view, &members[side].real, &[&members[1 - side].real]);
        let is_twice = |section: &usize| {
            own.amount(*section) == Some(Amount::Whole)
                && other.holds(own, *section)
                && !accepted.contains(&own.fingerprints.sections[*section].id)
        };
        Vec::from_iter(own.rules().filter(is_twice))
    });
    // A heading that two documents have in common is no repeated text.
    let with_text = |side: usize| {
        let sections = twice[side].iter().map(move |section| (side, *section));
        let sections = sections.map(|(side, section)| &excerpts[side].fingerprints.sections[section]);
        sections
            .filter(|section| !section.is_empty)
            .map(|section| section.span())
    };
    let first = [with_text(0).next()?, with_text(1).next()?];
    let bytes = with_text(0).map(|span| span.len()).sum();
    let is_whole = [0, 1].map(|side| {
        let sections = excerpts[side].fingerprints.sections.iter();
        twice[side].len() == sections.filter(|section| section.is_rule()).count()
    });
    (bytes >= REPEAT_BYTES || is_whole.contains(&true)).then(|| Repeat {
        tools: tools.list(),
        documents: members.map(|member| member.path.clone()),
        first,
        bytes,
        is_whole,
    })
}

//! Documents that govern the same files and say much the same: copies that have drifted, and text that loads twice.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::meetings::{self, Meeting, Member, Tools};
use crate::analysis::generated;
use crate::analysis::inventory::Inventory;
use crate::analysis::prints::{self, Print, Prints, Shared};
use crate::model::{NamedPath, RealPath, Tool};
use crate::project::{Pace, Paused, View};
use crate::syntax::{Span, limits, lines, trim};

/// Less than this is a repeat only if it is a whole document.
pub const REPEAT_BYTES: usize = 200;

/// Two documents that share most of their passages, but not all.
#[derive(Debug)]
pub struct Copies {
    /// In byte order.
    pub documents: [RealPath; 2],
    /// For each, the lines of the passages that the other lacks, in order.
    pub differing: [Vec<Span>; 2],
    pub tools: Vec<&'static Tool>,
    pub loaded_together: Vec<&'static Tool>,
}

impl Copies {
    /// On both sides together.
    pub fn differing_lines(&self) -> usize {
        self.differing[0].len() + self.differing[1].len()
    }
}

#[derive(Debug)]
pub struct Repeat {
    pub tools: Vec<&'static Tool>,
    /// In byte order.
    pub documents: [NamedPath; 2],
    /// For each, the first passage that both have.
    pub first: [Span; 2],
    pub bytes: usize,
    /// For each, whether the other has all of it.
    pub is_whole: [bool; 2],
}

#[derive(Default)]
pub struct Overlaps {
    pub copies: Vec<Copies>,
    pub repeats: Vec<Repeat>,
    /// The documents with which each shares most of its passages, even where the difference is meant.
    pub twins: BTreeMap<RealPath, BTreeSet<RealPath>>,
}

/// The files are sorted only if some documents have enough in common, and that is remembered.
pub fn in_project(view: &View, inventory: &Inventory, pace: &Pace) -> Result<Overlaps, Paused> {
    let mut names = BTreeMap::<&RealPath, BTreeSet<&NamedPath>>::new();
    // What no active tool loads, an implied one may.
    for document in inventory.documents().filter(|document| document.kind.is_instructions()) {
        names.entry(&document.real).or_default().insert(&document.path);
    }
    for file in names.keys() {
        prints::of(view, file);
        pace.check_after(view)?;
    }
    let shared = Shared::among(view, names.keys().copied());
    if names
        .iter()
        .all(|(file, names)| names.len() == 1 && rarest_shared(view, &shared, file).is_none())
    {
        return Ok(Overlaps::default());
    }
    if pace.is_unhurried() {
        let meetings = meetings::in_folders(view, &view.tree().folders);
        return Ok(among(view, &shared, meetings.iter()));
    }
    let mut batches = Vec::new();
    for batch in view.tree().batches() {
        batches.push(view.memo(batch, meetings_in));
        pace.check_after(view)?;
    }
    Ok(among(
        view,
        &shared,
        batches.iter().flat_map(|meetings| meetings.iter()),
    ))
}

fn meetings_in(view: &View, batch: &str) -> Box<[Meeting]> {
    meetings::in_folders(view, view.tree().batch(batch))
        .into_iter()
        .collect()
}

/// The shared passage that the fewest documents have. `None` if too little is shared to matter.
fn rarest_shared(view: &View, shared: &Shared, file: &RealPath) -> Option<u64> {
    let prints = prints::of(view, file);
    let common: Vec<&Print> = prints
        .all
        .iter()
        .filter(|print| shared.holders(print.hash).len() > 0)
        .collect();
    let rarest = common.iter().min_by_key(|print| shared.holders(print.hash).len())?;
    // A short document may lie wholly in this one.
    let holds_whole = |print: &&Print| {
        let mut others = shared
            .holders(print.hash)
            .take(limits::SIMILAR_DOCUMENTS)
            .filter(|other| *other != file);
        others.any(|other| {
            prints::of(view, other)
                .all
                .iter()
                .all(|print| prints.find(print.hash).is_some())
        })
    };
    (2 * common.len() > prints.all.len() || bytes(&common) >= REPEAT_BYTES || common.iter().any(holds_whole))
        .then_some(rarest.hash)
}

fn bytes(prints: &[&Print]) -> usize {
    prints.iter().map(|print| print.span().len()).sum()
}

pub(super) fn among<'a>(view: &View, shared: &Shared, meetings: impl Iterator<Item = &'a Meeting>) -> Overlaps {
    let mut keys = FxHashMap::default();
    // With the tools that load either, and those that load both.
    let mut pairs = FxHashMap::<(&Member, &Member), (Tools, Tools)>::default();
    for meeting in meetings {
        let mut reals = FxHashSet::default();
        let linked: FxHashSet<&RealPath> = meeting
            .iter()
            .map(|(member, _)| &member.real)
            .filter(|real| !reals.insert(*real))
            .collect();
        let mut similar = Vec::new();
        for (member, tools) in meeting {
            let key = *keys
                .entry(&member.real)
                .or_insert_with(|| rarest_shared(view, shared, &member.real));
            similar.extend((key.is_some() || linked.contains(&member.real)).then_some((key, member, *tools)));
        }
        // Twins share their rarest passage, and so stand side by side.
        similar.sort_unstable();
        for (number, (_, one, tools)) in similar.iter().enumerate() {
            for (_, other, others) in similar[number + 1..].iter().take(limits::SIMILAR_DOCUMENTS) {
                let (either, both) = pairs.entry((*one.min(other), *one.max(other))).or_default();
                either.add(*tools);
                either.add(*others);
                both.add(tools.among(*others));
            }
        }
    }
    let (mut overlaps, mut by_files) = (Overlaps::default(), BTreeMap::<_, (Tools, Tools)>::new());
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_unstable();
    for ((one, other), (either, both)) in pairs {
        overlaps
            .repeats
            .extend((!both.is_empty()).then(|| repeat(view, [one, other], both)).flatten());
        let known = by_files
            .entry([(&one.real).min(&other.real), (&one.real).max(&other.real)])
            .or_default();
        known.0.add(either);
        known.1.add(both);
    }
    for (files, (either, both)) in by_files.into_iter().filter(|([one, other], _)| one != other) {
        let [first, second] = files.map(|file| prints::of(view, file));
        if 2 * common(&first, &second).count() > first.all.len().max(second.all.len()) {
            for (one, other) in [(files[0], files[1]), (files[1], files[0])] {
                overlaps.twins.entry(one.clone()).or_default().insert(other.clone());
            }
            if !generated::is_current_copy(view, files) {
                overlaps.copies.extend(copies(view, files, either, both));
            }
        }
    }
    overlaps
}

fn common<'a>(first: &'a Prints, second: &'a Prints) -> impl Iterator<Item = [&'a Print; 2]> {
    first
        .all
        .iter()
        .filter_map(|print| Some([print, second.find(print.hash)?]))
}

fn copies(view: &View, [one, other]: [&RealPath; 2], either: Tools, both: Tools) -> Option<Copies> {
    let passages = [(one, other), (other, one)].map(|(file, twin)| {
        let (own, twins, excused) = (
            prints::of(view, file),
            prints::of(view, twin),
            prints::excused(view, file, &[twin]),
        );
        let lacking = own
            .all
            .iter()
            .filter(|print| twins.find(print.hash).is_none() && !excused.contains(&print.hash));
        let mut spans: Vec<Span> = lacking.map(Print::span).collect();
        spans.sort_by_key(|span| span.start);
        spans
    });
    let lines = |needs_one| {
        [(0, one, other), (1, other, one)].map(|(side, file, twin)| {
            let own = passages[side]
                .iter()
                .flat_map(|span| own_lines(view, file, twin, span.clone(), needs_one));
            own.collect::<Vec<_>>()
        })
    };
    // Lines in another order differ too.
    let differing = Some(lines(false))
        .filter(|lines| lines.iter().any(|side| !side.is_empty()))
        .unwrap_or_else(|| lines(true));
    differing.iter().any(|spans| !spans.is_empty()).then(|| Copies {
        documents: [one.clone(), other.clone()],
        differing,
        tools: either.list(),
        loaded_together: both.list(),
    })
}

/// Of a long passage, such as a code block, most lines may be in the twin too.
fn own_lines(view: &View, file: &str, twin: &str, passage: Span, needs_one: bool) -> Vec<Span> {
    let in_text = |text: &str| {
        let all: Vec<Span> = lines::lines(text, passage.clone())
            .map(|line| trim(text, line.span))
            .collect();
        let own_among = |other: &str| -> Vec<Span> {
            let is_in_twin = |words: &str| other.lines().any(|line| bare(line) == words);
            let own = all.iter().filter(|line| !is_in_twin(bare(&text[(*line).clone()])));
            own.cloned().collect()
        };
        let own = view.look_at(twin, own_among).unwrap_or_else(|| all.clone());
        if own.is_empty() && needs_one {
            all.into_iter().take(1).collect()
        } else {
            own
        }
    };
    view.look_at(file, in_text).unwrap_or_default()
}

fn bare(line: &str) -> &str {
    line.trim_start_matches(['-', '*', '+', ' ', '\t', lines::BOM])
        .trim_end()
}

fn repeat(view: &View, members: [&Member; 2], tools: Tools) -> Option<Repeat> {
    let [first, second] = members.map(|member| prints::of(view, &member.real));
    let excused = prints::excused(view, &members[0].real, &[&members[1].real]);
    let is_read = |both: &[&Print; 2]| (0..2).all(|side| both[side].span().end as u64 <= members[side].end);
    let twice: Vec<[&Print; 2]> = common(&first, &second)
        .filter(|both| is_read(both) && !excused.contains(&both[0].hash))
        .collect();
    let is_whole = [&first, &second].map(|prints| prints.all.len() == twice.len());
    let bytes = twice.iter().map(|both| both[0].span().len()).sum();
    let earliest = |side: usize| twice.iter().map(|both| both[side].span()).min_by_key(|span| span.start);
    let first = [earliest(0)?, earliest(1)?];
    (bytes >= REPEAT_BYTES || is_whole.contains(&true)).then(|| Repeat {
        tools: tools.list(),
        documents: members.map(|member| member.path.clone()),
        first,
        bytes,
        is_whole,
    })
}

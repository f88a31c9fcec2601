//! A document's passages as numbers, small enough to keep for every document of a project.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::analysis::passages;
use crate::model::{Entry, RealPath};
use crate::project::{View, parallel};
use crate::syntax::Span;
use crate::syntax::passages::Passage;

#[derive(Clone)]
pub struct Print {
    pub hash: u64,
    span: Range<u32>,
    /// Its place among the document's passages.
    pub number: u32,
    /// Equal for the passages of one section.
    pub section: u32,
}

impl Print {
    pub fn span(&self) -> Span {
        self.span.start as usize..self.span.end as usize
    }
}

#[derive(Default)]
pub struct Prints {
    /// By hash. A passage that the document repeats is here once.
    pub all: Box<[Print]>,
    /// It accepts some difference as meant.
    pub accepts_drift: bool,
}

impl Prints {
    pub fn find(&self, hash: u64) -> Option<&Print> {
        Some(&self.all[self.all.binary_search_by_key(&hash, |print| print.hash).ok()?])
    }
}

pub fn of(view: &View, file: &str) -> Rc<Prints> {
    view.memo(file, take_prints)
}

/// Takes the prints of these files on other threads, while `work` goes on. For a command, which needs them all.
pub fn take_during<'a, T>(view: &View, files: impl Iterator<Item = &'a RealPath>, work: impl FnOnce() -> T) -> T {
    let unknown: BTreeSet<&RealPath> = files.filter(|file| !view.knows(file, take_prints)).collect();
    let sources: Vec<_> = unknown.into_iter().filter_map(|file| view.text(file)).collect();
    let texts: Vec<(&str, &str)> = sources.iter().map(|source| (&*source.real, &*source.text)).collect();
    let take = |(file, text): &(&str, &str)| from_passages(&passages::for_any_tool(file, text));
    let (taken, result) = parallel::map_during(&texts, take, work);
    for ((file, _), prints) in texts.iter().zip(taken) {
        view.memo_given(file, take_prints, prints);
    }
    result
}

pub fn passages_of(view: &View, file: &str) -> Vec<Passage> {
    view.look_at(file, |text| passages::for_any_tool(file, text))
        .unwrap_or_default()
}

/// Without those past the tool's cut.
pub fn delivered(view: &View, entry: &Entry) -> Rc<Prints> {
    let all = if entry.document.source.is_some() {
        of(view, &entry.document.real)
    } else {
        Rc::default()
    };
    let Some(end) = entry.loaded_bytes else { return all };
    Rc::new(Prints {
        all: all
            .all
            .iter()
            .filter(|print| u64::from(print.span.end) <= end)
            .cloned()
            .collect(),
        accepts_drift: all.accepts_drift,
    })
}

pub fn hash(passage: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(passage)
}

fn take_prints(view: &View, file: &str) -> Prints {
    from_passages(&passages_of(view, file))
}

fn from_passages(passages: &[Passage]) -> Prints {
    let mut all = Vec::new();
    for (section, alike) in passages.chunk_by(|a, b| Rc::ptr_eq(&a.section, &b.section)).enumerate() {
        for passage in alike {
            // A document is far below 4 GiB.
            all.push(Print {
                hash: hash(&passage.text),
                span: passage.span.start as u32..passage.span.end as u32,
                number: all.len() as u32,
                section: section as u32,
            });
        }
    }
    all.sort_by_key(|print| print.hash);
    all.dedup_by_key(|print| print.hash);
    Prints {
        all: all.into(),
        accepts_drift: passages.iter().any(|passage| passage.accepts_drift.is_some()),
    }
}

/// The passages of `file` whose drift is meant: by its own word, or by that of a twin about a section of that title.
pub fn excused(view: &View, file: &RealPath, twins: &[&RealPath]) -> FxHashSet<u64> {
    let accepting: Vec<&RealPath> = twins
        .iter()
        .copied()
        .filter(|twin| of(view, twin).accepts_drift)
        .collect();
    if accepting.is_empty() && !of(view, file).accepts_drift {
        return FxHashSet::default();
    }
    // `None` stands for the whole document.
    let title = |passage: Passage| Some(passage.section[..passage.accepts_drift?].last().cloned());
    let titles: FxHashSet<Option<String>> = accepting
        .iter()
        .flat_map(|twin| passages_of(view, twin))
        .filter_map(title)
        .collect();
    let is_excused = |passage: &&Passage| {
        passage.accepts_drift.is_some()
            || titles.contains(&None)
            || passage
                .section
                .iter()
                .any(|title| titles.contains(&Some(title.clone())))
    };
    passages_of(view, file)
        .iter()
        .filter(is_excused)
        .map(|passage| hash(&passage.text))
        .collect()
}

/// Which documents hold each passage that more than one does.
pub struct Shared(Vec<(u64, RealPath)>);

impl Shared {
    /// Each of `files` comes once.
    pub fn among<'a>(view: &View, files: impl Iterator<Item = &'a RealPath>) -> Self {
        let mut all = Vec::new();
        for file in files {
            all.extend(of(view, file).all.iter().map(|print| (print.hash, file)));
        }
        all.sort_unstable();
        let shared = all
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|holders| holders.len() > 1)
            .flatten();
        Self(shared.map(|(hash, file)| (*hash, (*file).clone())).collect())
    }

    pub fn holders(&self, hash: u64) -> impl ExactSizeIterator<Item = &RealPath> {
        let start = self.0.partition_point(|(other, _)| *other < hash);
        let length = self.0[start..].partition_point(|(other, _)| *other == hash);
        self.0[start..start + length].iter().map(|(_, file)| file)
    }
}

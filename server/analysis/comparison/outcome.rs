//! Which documents and passages each class of files loses and gains.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Files;
use crate::analysis::passages;
use crate::analysis::reach::Reach;
use crate::model::{Document, Entry, RealPath};
use crate::syntax::Span;
use crate::syntax::passages::Passage;

#[derive(Default)]
pub struct Outcome {
    /// By document, direction and place. Text that moved to another document and reaches the same files is in none.
    pub differences: Vec<Difference>,
    /// For each document that reaches a file on either side.
    pub shifts: BTreeMap<RealPath, Shift>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    /// Only the first side has it.
    Lost,
    Gained,
}

/// The passages of one section that some files have on one side only.
#[derive(Debug)]
pub struct Difference {
    pub direction: Direction,
    /// As the side that has them reads it.
    pub document: Rc<Document>,
    /// They share their `section`.
    pub passages: Vec<Passage>,
    pub files: Files,
}

/// How many files have a document in their chain, whatever its text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shift {
    pub first: usize,
    pub second: usize,
    pub both: usize,
}

/// A document with the part of it that is passed on. One that is the same on both sides is one text.
struct Text {
    document: Rc<Document>,
    span: Span,
    /// Each with a number that equal passages share. Cut only when some class needs them.
    passages: Option<Rc<[(usize, Passage)]>>,
}

#[derive(Default)]
struct Texts {
    all: Vec<Text>,
    by_file: FxHashMap<RealPath, Vec<usize>>,
    passage_numbers: FxHashMap<String, usize>,
}

impl Texts {
    fn number(&mut self, entry: &Entry) -> usize {
        let versions = self.by_file.entry(entry.document.real.clone()).or_default();
        let is_same = |text: &Text| {
            Rc::ptr_eq(&text.document, &entry.document) && text.span == entry.span()
                || text.document.tool == entry.document.tool
                    && text.document.imports.len() == entry.document.imports.len()
                    && text.document.text()[text.span.clone()] == *entry.text()
        };
        if let Some(known) = versions.iter().find(|number| is_same(&self.all[**number])) {
            return *known;
        }
        versions.push(self.all.len());
        self.all.push(Text {
            document: entry.document.clone(),
            span: entry.span(),
            passages: None,
        });
        self.all.len() - 1
    }

    fn passages(&mut self, number: usize) -> Rc<[(usize, Passage)]> {
        let text = &mut self.all[number];
        if let Some(known) = &text.passages {
            return known.clone();
        }
        let mut numbered = Vec::new();
        for passage in passages::of(&text.document, text.span.clone()) {
            let next = self.passage_numbers.len();
            numbered.push((
                *self.passage_numbers.entry(passage.text.clone()).or_insert(next),
                passage,
            ));
        }
        text.passages.insert(numbered.into()).clone()
    }
}

/// What the files of one class are told.
struct Told<'a> {
    texts: FxHashMap<usize, &'a Rc<Document>>,
    files: FxHashSet<&'a RealPath>,
    passages: Option<FxHashSet<usize>>,
}

impl<'a> Told<'a> {
    fn of_classes(reach: &'a Reach, texts: &mut Texts) -> Vec<Self> {
        let told = |entries: &'a [Entry]| Told {
            texts: entries
                .iter()
                .map(|entry| (texts.number(entry), &entry.document))
                .collect(),
            files: entries.iter().map(|entry| &entry.document.real).collect(),
            passages: None,
        };
        reach
            .classes
            .iter()
            .map(|class| &class.chain.documents[..])
            .map(told)
            .collect()
    }

    fn passages(&mut self, texts: &mut Texts) -> &FxHashSet<usize> {
        self.passages.get_or_insert_with(|| {
            let mut all = FxHashSet::default();
            for text in self.texts.keys() {
                all.extend(texts.passages(*text).iter().map(|(number, _)| number));
            }
            all
        })
    }
}

/// By direction, text, and the places in that text of the passages that the other side lacks.
type Lacking<'a> = FxHashMap<(Direction, usize, Vec<usize>), (&'a Rc<Document>, Files)>;

pub fn of(first: &Reach, second: &Reach, pairs: &BTreeMap<(usize, usize), Files>) -> Outcome {
    let mut texts = Texts::default();
    let (mut first, mut second) = (
        Told::of_classes(first, &mut texts),
        Told::of_classes(second, &mut texts),
    );
    let mut shifts = FxHashMap::<&RealPath, Shift>::default();
    let mut lacking = Lacking::default();
    for ((one, other), files) in pairs {
        let (one, other) = (&mut first[*one], &mut second[*other]);
        for file in &one.files {
            let shift = shifts.entry(file).or_default();
            shift.first += files.count;
            shift.both += if other.files.contains(file) { files.count } else { 0 };
        }
        for file in &other.files {
            shifts.entry(file).or_default().second += files.count;
        }
        note_lacking(&mut lacking, &mut texts, Direction::Lost, one, other, files);
        note_lacking(&mut lacking, &mut texts, Direction::Gained, other, one, files);
    }
    let shifts = shifts.into_iter().map(|(file, shift)| (file.clone(), shift)).collect();
    Outcome {
        differences: by_section(lacking, &mut texts),
        shifts,
    }
}

fn note_lacking<'a>(
    lacking: &mut Lacking<'a>,
    texts: &mut Texts,
    direction: Direction,
    has: &Told<'a>,
    lacks: &mut Told,
    files: &Files,
) {
    for (text, document) in &has.texts {
        if lacks.texts.contains_key(text) {
            continue;
        }
        let (passages, elsewhere) = (texts.passages(*text), lacks.passages(texts));
        let places: Vec<usize> = (0..passages.len())
            .filter(|place| !elsewhere.contains(&passages[*place].0))
            .collect();
        if !places.is_empty() {
            lacking
                .entry((direction, *text, places))
                .or_insert_with(|| (document, Files::default()))
                .1
                .add(files);
        }
    }
}

fn by_section(lacking: Lacking, texts: &mut Texts) -> Vec<Difference> {
    let mut lacking: Vec<_> = lacking.into_iter().collect();
    lacking.sort_by(|(a, _), (b, _)| a.cmp(b));
    let mut differences = BTreeMap::new();
    for ((direction, text, places), (document, files)) in lacking {
        let passages = texts.passages(text);
        for section in places.chunk_by(|a, b| Rc::ptr_eq(&passages[*a].1.section, &passages[*b].1.section)) {
            let new = || Difference {
                direction,
                document: document.clone(),
                passages: section.iter().map(|place| passages[*place].1.clone()).collect(),
                files: Files::default(),
            };
            differences
                .entry((&document.path, direction, section.to_vec(), text))
                .or_insert_with(new)
                .files
                .add(&files);
        }
    }
    differences.into_values().collect()
}

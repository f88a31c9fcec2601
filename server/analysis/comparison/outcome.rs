//! Which documents and passages each class of files loses and gains.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Classes, Files, Group, Passages};
use crate::analysis::reach::Reach;
use crate::model::{Document, Entry, RealPath};
use crate::syntax::Span;
use crate::syntax::passages::Passage;

#[derive(Default)]
pub struct Outcome {
    /// By document, direction and place. Text that moved to another document and reaches the same files is in none.
    pub differences: Vec<Difference>,
    /// For files that one side alone has, with only the texts that the other side has nowhere.
    pub one_sided: Vec<Difference>,
    pub groups: Vec<Group>,
    /// For each document that reaches a file on either side.
    pub shifts: BTreeMap<RealPath, Shift>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    /// Only the first side has it.
    Lost,
    Gained,
}

impl Direction {
    pub fn opposite(self) -> Self {
        if self == Self::Lost { Self::Gained } else { Self::Lost }
    }
}

/// The passages of one section that some files have on one side only.
#[derive(Clone, Debug)]
pub struct Difference {
    pub direction: Direction,
    /// As the side that has them reads it.
    pub entry: Entry,
    /// They share their `section`.
    pub passages: Vec<Passage>,
    /// How many different ones the entry has.
    pub passages_in_all: usize,
    /// By their numbers in the outcome.
    pub groups: Vec<usize>,
}

impl Difference {
    pub fn document(&self) -> &Rc<Document> {
        &self.entry.document
    }
}

impl Outcome {
    pub fn files_of(&self, difference: &Difference) -> Files {
        Files::of(difference.groups.iter().map(|group| &self.groups[*group].files))
    }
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
    /// For each passage that is delivered, a number that equal ones share. Cut only when some class needs them.
    passages: Option<Rc<[usize]>>,
    all: Rc<[Passage]>,
}

struct Texts<'a> {
    cutter: &'a Passages,
    all: Vec<Text>,
    by_file: FxHashMap<RealPath, Vec<usize>>,
    passage_numbers: FxHashMap<String, usize>,
}

impl Texts<'_> {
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
            all: Rc::default(),
        });
        self.all.len() - 1
    }

    fn passages(&mut self, number: usize) -> Rc<[usize]> {
        let text = &mut self.all[number];
        if let Some(known) = &text.passages {
            return known.clone();
        }
        let (document, mut numbered) = (&text.document, Vec::new());
        let all = document
            .source
            .as_ref()
            .map(|source| self.cutter.of(source, text.span.start, document.tool.removes_comments));
        let all = all.unwrap_or_default();
        // One that is cut in two is not delivered.
        for passage in all.iter().take_while(|passage| passage.span.end <= text.span.end) {
            let known = self.passage_numbers.get(&passage.text).copied();
            let next = self.passage_numbers.len();
            numbered.push(known.unwrap_or_else(|| *self.passage_numbers.entry(passage.text.clone()).or_insert(next)));
        }
        text.all = all;
        text.passages.insert(numbered.into()).clone()
    }
}

/// What the files of one class are told.
struct Told<'a> {
    texts: FxHashMap<usize, &'a Entry>,
    files: Rc<FxHashSet<RealPath>>,
    passages: Option<FxHashSet<usize>>,
}

impl<'a> Told<'a> {
    fn of_classes(reach: &'a Reach, texts: &mut Texts) -> Vec<Self> {
        let told = |entries: &'a [Entry]| Told {
            texts: entries.iter().map(|entry| (texts.number(entry), entry)).collect(),
            files: Rc::new(entries.iter().map(|entry| entry.document.real.clone()).collect()),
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
                all.extend(texts.passages(*text).iter());
            }
            all
        })
    }
}

/// By direction, text, and the places in that text of the passages that the other side lacks.
type Lacking<'a> = FxHashMap<(Direction, usize, Vec<usize>), (&'a Entry, Vec<usize>)>;

pub fn of(first: &Reach, second: &Reach, mut groups: Vec<(Classes, Group)>, cutter: &Passages) -> Outcome {
    let (all, by_file, passage_numbers) = Default::default();
    let mut texts = Texts {
        cutter,
        all,
        by_file,
        passage_numbers,
    };
    let mut sides = [first, second].map(|reach| Told::of_classes(reach, &mut texts));
    let known = sides.each_ref().map(|side| {
        side.iter()
            .flat_map(|told| told.texts.keys().copied())
            .collect::<FxHashSet<_>>()
    });
    let [first, second] = &mut sides;
    let mut shifts = FxHashMap::<RealPath, Shift>::default();
    let (mut lacking, mut one_sided) = (Lacking::default(), Lacking::default());
    for (number, (classes, Group { files, documents, .. })) in groups.iter_mut().enumerate() {
        let (one, other) = match *classes {
            (Some(one), Some(other)) => (&mut first[one], &mut second[other]),
            (Some(one), None) => {
                note_one_sided(
                    &mut one_sided,
                    &mut texts,
                    Direction::Lost,
                    &first[one],
                    &known[1],
                    number,
                );
                continue;
            }
            (None, Some(other)) => {
                note_one_sided(
                    &mut one_sided,
                    &mut texts,
                    Direction::Gained,
                    &second[other],
                    &known[0],
                    number,
                );
                continue;
            }
            (None, None) => continue,
        };
        *documents = [one.files.clone(), other.files.clone()];
        for file in one.files.iter() {
            let shift = shifts.entry(file.clone()).or_default();
            shift.first += files.count;
            shift.both += if other.files.contains(file) { files.count } else { 0 };
        }
        for file in other.files.iter() {
            shifts.entry(file.clone()).or_default().second += files.count;
        }
        note_lacking(&mut lacking, &mut texts, Direction::Lost, one, other, number);
        note_lacking(&mut lacking, &mut texts, Direction::Gained, other, one, number);
    }
    Outcome {
        differences: by_section(lacking, &mut texts),
        one_sided: by_section(one_sided, &mut texts),
        shifts: shifts.into_iter().collect(),
        groups: groups.into_iter().map(|(_, group)| group).collect(),
    }
}

fn note_lacking<'a>(
    lacking: &mut Lacking<'a>,
    texts: &mut Texts,
    direction: Direction,
    has: &Told<'a>,
    lacks: &mut Told,
    group: usize,
) {
    for (text, entry) in &has.texts {
        if lacks.texts.contains_key(text) {
            continue;
        }
        let (passages, elsewhere) = (texts.passages(*text), lacks.passages(texts));
        let places: Vec<usize> = (0..passages.len())
            .filter(|place| !elsewhere.contains(&passages[*place]))
            .collect();
        if !places.is_empty() {
            lacking
                .entry((direction, *text, places))
                .or_insert((entry, Vec::new()))
                .1
                .push(group);
        }
    }
}

fn note_one_sided<'a>(
    lacking: &mut Lacking<'a>,
    texts: &mut Texts,
    direction: Direction,
    has: &Told<'a>,
    on_other_side: &FxHashSet<usize>,
    group: usize,
) {
    for (text, entry) in has.texts.iter().filter(|(text, _)| !on_other_side.contains(text)) {
        let places = (0..texts.passages(*text).len()).collect();
        lacking
            .entry((direction, *text, places))
            .or_insert((entry, Vec::new()))
            .1
            .push(group);
    }
}

fn by_section(lacking: Lacking, texts: &mut Texts) -> Vec<Difference> {
    let mut lacking: Vec<_> = lacking.into_iter().collect();
    lacking.sort_by(|(a, _), (b, _)| a.cmp(b));
    let mut differences = BTreeMap::new();
    for ((direction, text, places), (entry, groups)) in lacking {
        let passages_in_all = texts.passages(text).iter().collect::<FxHashSet<_>>().len();
        let passages = &texts.all[text].all;
        for section in places.chunk_by(|a, b| Rc::ptr_eq(&passages[*a].section, &passages[*b].section)) {
            let new = || Difference {
                direction,
                entry: entry.clone(),
                passages: section.iter().map(|place| passages[*place].clone()).collect(),
                passages_in_all,
                groups: Vec::new(),
            };
            let key = (&entry.document.path, direction, section.to_vec(), text);
            differences.entry(key).or_insert_with(new).groups.extend(&groups);
        }
    }
    differences.into_values().collect()
}

//! Sorts one tool's differences: is the text itself new or gone, or does it only reach other files?

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Kind;
use super::causes::{Cause, Causes};
use super::holders::State;
use crate::analysis::comparison::{Difference, Direction, Outcome};
use crate::loaders::Loader;
use crate::model::RealPath;
use crate::syntax::lines;
use crate::syntax::passages::Passage;

/// Some passages of one section, and what became of them for some groups of files.
pub struct Part {
    pub kind: Kind,
    pub document: String,
    pub section: Rc<[String]>,
    /// Never empty.
    pub passages: Vec<Passage>,
    pub passages_in_all: usize,
    pub groups: Vec<usize>,
    pub cause: Option<Cause>,
    pub place: Option<(String, usize)>,
    direction: Direction,
}

impl Part {
    /// An edit is shown by its new text.
    pub fn order(&self) -> (bool, usize) {
        (self.direction == Direction::Lost, self.passages[0].span.start)
    }
}

/// Where the side that does not deliver a passage has it.
#[derive(Clone, PartialEq)]
enum Whereabouts {
    /// In the same document, or in one that it moved to.
    In(RealPath),
    /// Only in a document that holds it on both sides.
    AlsoIn(RealPath),
    Nowhere,
}

/// A document, by its later name, and the headings of one of its sections.
type Section = (RealPath, Rc<[String]>);

struct Sorter<'a> {
    outcome: &'a Outcome,
    states: &'a [State<'a>; 2],
    loader: &'static dyn Loader,
}

pub fn of(outcome: &Outcome, states: &[State; 2], loader: &'static dyn Loader) -> Vec<Part> {
    let sorter = Sorter {
        outcome,
        states,
        loader,
    };
    let differences: Vec<Difference> = outcome
        .differences
        .iter()
        .flat_map(|all| sorter.by_presence(all))
        .collect();
    let located: Vec<(&Difference, Vec<Whereabouts>)> = differences
        .iter()
        .map(|difference| (difference, sorter.locate(difference)))
        .collect();
    let is_rewritten = |all: &[Whereabouts]| all.iter().any(|place| !matches!(place, Whereabouts::In(_)));
    let rewritten = located.iter().filter(|(_, all)| is_rewritten(all));
    let edited = sorter.edited_sections(rewritten.map(|(difference, _)| *difference));
    let edited_as = |difference: &Difference| edited.get(&sorter.section(difference));

    let (mut parts, mut causes) = (Vec::new(), Causes::new(outcome, states, loader));
    let mut changed = FxHashSet::default();
    for (difference, whereabouts) in &located {
        // A copy elsewhere does not make an edit a loss, and neither does one line that another document also has.
        let is_copy_kept = edited_as(difference).is_none() && is_mostly_kept(&difference.passages, whereabouts);
        let mut by_holder: Vec<(Option<&RealPath>, Vec<Passage>)> = Vec::new();
        for (passage, place) in difference.passages.iter().zip(whereabouts) {
            let holder = match place {
                Whereabouts::In(file) => Some(file),
                Whereabouts::AlsoIn(file) => is_copy_kept.then_some(file),
                Whereabouts::Nowhere => None,
            };
            match by_holder.iter_mut().find(|(known, _)| *known == holder) {
                Some((_, passages)) => passages.push(passage.clone()),
                None => by_holder.push((holder, vec![passage.clone()])),
            }
        }
        for (holder, passages) in by_holder {
            match holder {
                Some(holder) => parts.extend(sorter.shifted(difference, &passages, holder, &mut causes)),
                None => {
                    changed.extend(passages.iter().map(|passage| {
                        (
                            difference.direction,
                            difference.document().real.clone(),
                            passage.span.start,
                        )
                    }));
                    parts.push(sorter.rewritten(difference, passages, edited_as(difference)));
                }
            }
        }
    }
    // New and deleted files count among those that new and deleted text reaches.
    for difference in &outcome.one_sided {
        let (direction, file) = (difference.direction, &difference.document().real);
        let is_alone = sorter.files_reached(direction, file) == 0;
        let is_changed = |passage: &&Passage| match is_alone {
            true => !matches!(sorter.whereabouts(difference, passage), Whereabouts::In(_)),
            false => changed.contains(&(direction, file.clone(), passage.span.start)),
        };
        let passages: Vec<Passage> = difference.passages.iter().filter(is_changed).cloned().collect();
        parts.extend((!passages.is_empty()).then(|| sorter.rewritten(difference, passages, edited_as(difference))));
    }
    parts
}

fn has_most_words_of(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|text| text.split(' ').collect::<FxHashSet<_>>());
    2 * one.intersection(&other).count() > one.len().max(other.len())
}

fn is_mostly_kept(passages: &[Passage], whereabouts: &[Whereabouts]) -> bool {
    let (mut kept, mut gone) = (0, 0);
    for (passage, place) in passages.iter().zip(whereabouts) {
        *if *place == Whereabouts::Nowhere {
            &mut gone
        } else {
            &mut kept
        } += passage.text.len();
    }
    kept >= gone
}

impl Sorter<'_> {
    /// The side that delivers the text, and the one that does not.
    fn sides(&self, direction: Direction) -> (&State<'_>, &State<'_>) {
        let [before, after] = self.states;
        if direction == Direction::Lost {
            (before, after)
        } else {
            (after, before)
        }
    }

    fn section(&self, difference: &Difference) -> Section {
        (
            self.states[1].counterpart(&difference.document().real),
            difference.passages[0].section.clone(),
        )
    }

    /// The sections that both lose and gain text of their own, each with its later headings. A heading may be reworded.
    fn edited_sections<'a>(&self, rewritten: impl Iterator<Item = &'a Difference>) -> BTreeMap<Section, Rc<[String]>> {
        const MOST_COMPARED: usize = 64;
        let (mut earlier, mut later) = (BTreeMap::new(), BTreeMap::new());
        for difference in rewritten {
            let side = if difference.direction == Direction::Lost {
                &mut earlier
            } else {
                &mut later
            };
            side.insert(self.section(difference), &difference.passages[0].text);
        }
        let mut edited = BTreeMap::new();
        for (section, text) in &earlier {
            let in_document = later
                .range((section.0.clone(), Rc::from([]))..)
                .take_while(|(other, _)| other.0 == section.0);
            let mut new = in_document
                .take(MOST_COMPARED)
                .filter(|(other, _)| !earlier.contains_key(*other));
            let successor = later
                .get_key_value(section)
                .or_else(|| new.find(|(_, other)| has_most_words_of(text, other)));
            if let Some((successor, _)) = successor {
                edited.extend([section, successor].map(|either| (either.clone(), successor.1.clone())));
            }
        }
        edited
    }

    /// Of those that both sides have.
    fn files_reached(&self, side: Direction, document: &RealPath) -> usize {
        let shift = self.outcome.shifts.get(document).copied().unwrap_or_default();
        if side == Direction::Lost {
            shift.first
        } else {
            shift.second
        }
    }

    /// Apart for the files that get the document on the other side too, and those that do not.
    fn by_presence(&self, difference: &Difference) -> impl Iterator<Item = Difference> {
        let (absent, present): (Vec<usize>, Vec<usize>) = difference
            .groups
            .iter()
            .partition(|group| self.is_absent(difference, **group));
        let with = |groups: Vec<usize>| Difference {
            groups,
            ..difference.clone()
        };
        [present, absent]
            .into_iter()
            .filter(|groups| !groups.is_empty())
            .map(with)
    }

    fn is_absent(&self, difference: &Difference, group: usize) -> bool {
        let itself = self
            .sides(difference.direction)
            .1
            .counterpart(&difference.document().real);
        !self.outcome.groups[group].gets(difference.direction.opposite(), &itself)
    }

    /// A rule that is reworded as it stops reaching some files is lost to them all the same.
    fn reworded(&self, difference: &Difference, passage: &Passage) -> Option<Whereabouts> {
        const MOST_COMPARED: usize = 256;
        let (file, (own, other)) = (&difference.document().real, self.sides(difference.direction));
        let itself = Some(other.counterpart(file)).filter(|_| self.is_absent(difference, difference.groups[0]))?;
        let later = other.passages_of(&itself);
        let mut new = later
            .iter()
            .filter(|later| own.find(file, &later.text).is_none())
            .take(MOST_COMPARED);
        new.any(|later| has_most_words_of(&passage.text, &later.text))
            .then_some(Whereabouts::In(itself))
    }

    fn locate(&self, difference: &Difference) -> Vec<Whereabouts> {
        difference
            .passages
            .iter()
            .map(|passage| match self.whereabouts(difference, passage) {
                place @ Whereabouts::In(_) => place,
                place => self.reworded(difference, passage).unwrap_or(place),
            })
            .collect()
    }

    fn whereabouts(&self, difference: &Difference, passage: &Passage) -> Whereabouts {
        let (document, (own, other)) = (difference.document(), self.sides(difference.direction));
        let itself = other.counterpart(&document.real);
        let is_unread = || self.files_reached(difference.direction.opposite(), &itself) == 0;
        let text = document.text();
        let source = lines::line_at(text, passage.span.start).start
            ..lines::line_at(text, passage.span.end.saturating_sub(1)).end;
        if other.find(&itself, &passage.text).is_some()
            || is_unread() && other.has_lines(&itself, text.get(source).unwrap_or_default())
        {
            return Whereabouts::In(itself);
        }
        let holders = other.holders(&passage.text);
        let is_read = |file: &&RealPath| other.readings().by(self.loader.tool(), file).is_some();
        let has_changed_hands = |file: &&RealPath| own.find(&own.counterpart(file), &passage.text).is_none();
        let moved = || holders.iter().copied().filter(has_changed_hands);
        match moved().find(is_read).or_else(|| moved().next()) {
            Some(file) => Whereabouts::In(file.clone()),
            None => (holders.iter().copied().find(is_read).or(holders.first().copied()))
                .map_or(Whereabouts::Nowhere, |file| Whereabouts::AlsoIn(file.clone())),
        }
    }

    fn shifted(
        &self,
        difference: &Difference,
        passages: &[Passage],
        holder: &RealPath,
        causes: &mut Causes,
    ) -> Vec<Part> {
        let (document, after) = (difference.document(), &self.states[1]);
        let (kind, place) = match difference.direction {
            Direction::Lost => {
                let at = after.find(holder, &passages[0].text).unwrap_or(0);
                let line = after.view.look_at(holder, |text| lines::line_number(text, at));
                (Kind::Lost, (holder.to_string(), line.unwrap_or(1)))
            }
            Direction::Gained => (
                Kind::Gained,
                (document.path.to_string(), document.line(passages[0].span.start)),
            ),
        };
        let part = |(cause, groups)| Part {
            kind,
            document: document.path.to_string(),
            section: passages[0].section.clone(),
            passages: passages.to_vec(),
            passages_in_all: difference.passages_in_all,
            groups,
            cause: Some(cause),
            place: Some(place.clone()),
            direction: difference.direction,
        };
        causes.of(difference, holder).into_iter().map(part).collect()
    }

    fn rewritten(&self, difference: &Difference, passages: Vec<Passage>, edited_as: Option<&Rc<[String]>>) -> Part {
        let is_edited = edited_as.is_some();
        let (document, after) = (difference.document(), &self.states[1]);
        let name = after.counterpart(&document.real).to_string();
        let (kind, line) = match difference.direction {
            Direction::Lost => (Kind::Removed, after.view.has(&name).then_some(1)),
            Direction::Gained => (Kind::Added, Some(document.line(passages[0].span.start))),
        };
        Part {
            kind: if is_edited { Kind::Edited } else { kind },
            place: line.map(|line| (name.clone(), line)),
            document: name,
            section: edited_as.unwrap_or(&passages[0].section).clone(),
            passages,
            passages_in_all: if is_edited {
                usize::MAX
            } else {
                difference.passages_in_all
            },
            groups: difference.groups.clone(),
            cause: None,
            direction: difference.direction,
        }
    }
}

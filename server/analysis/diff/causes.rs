//! Why text that is on both sides reaches other files than it did.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::holders::State;
use crate::analysis::absence::{Absence, chain_for};
use crate::analysis::comparison::{Difference, Direction, Group, Move, Outcome};
use crate::loaders::Loader;
use crate::model::{Chain, Document, NamedPath, RealPath, Reason};
use crate::syntax::limits;

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The files moved. The move that took the most of them comes first.
    Moved(Vec<Move>),
    /// That document imports it on one side alone, or is loaded on one side alone.
    Import(NamedPath),
    /// On the side that does not deliver the text, it stands in `holder` if that is another file.
    Absent { holder: Option<RealPath>, why: Absence },
}

impl Cause {
    pub(super) fn with_moves_of(self, groups: &[&Group]) -> Self {
        let Self::Moved(_) = self else { return self };
        let mut by_move = BTreeMap::<&Move, Vec<&Group>>::new();
        for group in groups {
            if let Some(moved) = &group.moved {
                by_move.entry(moved).or_default().push(group);
            }
        }
        let mut moves: Vec<(usize, Move)> = Vec::new();
        for (moved, groups) in by_move {
            let files = groups.iter().map(|group| group.files.count).sum();
            let is_lone_file = files == 1 && !moved.is_whole;
            moves.push((
                files,
                if is_lone_file {
                    groups[0].lone_move()
                } else {
                    moved.clone()
                },
            ));
        }
        moves.sort_by_key(|(files, _)| Reverse(*files));
        Self::Moved(moves.into_iter().map(|(_, moved)| moved).collect())
    }
}

pub struct Causes<'a> {
    outcome: &'a Outcome,
    states: &'a [State<'a>; 2],
    loader: &'static dyn Loader,
    /// What the side that lacks some text would give a group's files, had they not moved.
    unmoved: FxHashMap<(Direction, usize), Chain>,
    /// By document and holder. The first file that shows one speaks for the rest.
    known: FxHashMap<(Direction, RealPath, RealPath), Cause>,
}

impl<'a> Causes<'a> {
    pub fn new(outcome: &'a Outcome, states: &'a [State<'a>; 2], loader: &'static dyn Loader) -> Self {
        Self {
            outcome,
            states,
            loader,
            unmoved: FxHashMap::default(),
            known: FxHashMap::default(),
        }
    }

    /// Each with the groups for which it holds.
    pub fn of(&mut self, difference: &Difference, holder: &RealPath) -> Vec<(Cause, Vec<usize>)> {
        let (moved, others): (Vec<usize>, Vec<usize>) = difference
            .groups
            .iter()
            .partition(|group| self.is_due_to_move(difference.direction, **group, holder));
        let other_cause = others.first().map(|group| self.other_cause(difference, *group, holder));
        let by_move = (!moved.is_empty()).then_some((Cause::Moved(Vec::new()), moved));
        by_move
            .into_iter()
            .chain(other_cause.map(|cause| (cause, others)))
            .collect()
    }

    fn lacking_side(&self, direction: Direction) -> &'a State<'a> {
        &self.states[usize::from(direction == Direction::Lost)]
    }

    fn is_due_to_move(&mut self, direction: Direction, number: usize, holder: &RealPath) -> bool {
        let (group, view) = (&self.outcome.groups[number], self.lacking_side(direction).view);
        if group.moved.is_none() {
            return false;
        }
        let chain = self.unmoved.entry((direction, number));
        let chain = chain.or_insert_with(|| chain_for(view, self.loader, group.example_on(direction)));
        chain.documents.iter().any(|entry| entry.document.real == *holder)
    }

    fn other_cause(&mut self, difference: &Difference, group: usize, holder: &RealPath) -> Cause {
        let (direction, document) = (difference.direction, difference.document());
        let (side, file) = (
            self.lacking_side(direction),
            self.outcome.groups[group].example_on(direction.opposite()),
        );
        let (outcome, loader) = (self.outcome, self.loader);
        let find = || {
            let why = side.readings().absence(side.view, loader, holder, file);
            let is_itself = *holder == document.real;
            match (&difference.entry.reason, why) {
                (Reason::Import { importer, .. }, Absence::Unread) if is_itself => {
                    Cause::Import(first_importer(outcome, direction, importer))
                }
                (_, why) => Cause::Absent {
                    holder: (!is_itself).then(|| holder.clone()),
                    why,
                },
            }
        };
        self.known
            .entry((direction, document.real.clone(), holder.clone()))
            .or_insert_with(find)
            .clone()
    }
}

/// Where the importer itself comes or goes with an import, that import is the cause.
fn first_importer(outcome: &Outcome, direction: Direction, importer: &Document) -> NamedPath {
    let next = |importer: &&Document| {
        let shift = outcome
            .shifts
            .get(&importer.real)
            .filter(|shift| shift.both < shift.first.max(shift.second));
        let is_its = |other: &&Difference| other.direction == direction && other.document().real == importer.real;
        match &shift.and(outcome.differences.iter().find(is_its))?.entry.reason {
            Reason::Import { importer, .. } => Some(&**importer),
            _ => None,
        }
    };
    let importers = std::iter::successors(Some(importer), next).take(limits::LINK_HOPS);
    importers.last().unwrap_or(importer).path.clone()
}

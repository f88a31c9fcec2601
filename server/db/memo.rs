//! Remembers results, and which results each was computed from, so that a change forgets exactly what it affects.
//!
//! A reader depends on a whole value, or on one [`Part`] of it. When a value is outdated, its whole readers are
//! forgotten at once. Those of a part wait until the value is computed again, and stay if that part came out the same.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::cancel;

/// Names what a reader looked at. Two parts that share a number only make more work.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Part(u32);

impl Part {
    pub const WHOLE: Self = Self(0);

    pub fn named(name: impl Hash) -> Self {
        Self((FxBuildHasher.hash_one(name) as u32).max(1))
    }
}

/// A value of which a reader can depend on less than all.
pub trait Parts {
    fn differences(&self, earlier: &Self) -> Vec<Part>;
}

/// One query: its function, and the addresses of the constants that it is about.
pub(super) type QueryId = (TypeId, [usize; 2]);
pub(super) type Value = Rc<dyn Any>;
pub(super) type SlotId = u32;

type Recompute<Context> = Box<dyn Fn(&Context, &str)>;

/// How to bring a query's values up to date and compare them, for the sake of those who read parts.
pub(super) struct Refresher<Context> {
    pub recompute: Recompute<Context>,
    pub differences: fn(&Value, &Value) -> Vec<Part>,
}

struct Table<Context> {
    name: &'static str,
    slots: FxHashMap<Rc<str>, SlotId>,
    refresher: Option<Rc<Refresher<Context>>>,
}

struct Slot {
    query: u32,
    key: Rc<str>,
    value: Option<Value>,
    dependents: Dependents,
}

type Dependent = (Part, SlotId);

/// Nearly every value has a reader or two, and a few have thousands.
enum Dependents {
    Few(Vec<Dependent>),
    Many(Box<FxHashSet<Dependent>>),
}

impl Dependents {
    const MOST_OF_FEW: usize = 24;

    fn insert(&mut self, dependent: Dependent) {
        match self {
            Self::Few(few) if few.contains(&dependent) => {}
            Self::Few(few) if few.len() < Self::MOST_OF_FEW => {
                if few.len() == few.capacity() {
                    few.reserve_exact(3);
                }
                few.push(dependent);
            }
            Self::Few(few) => *self = Self::Many(Box::new(few.iter().copied().chain([dependent]).collect())),
            Self::Many(many) => {
                many.insert(dependent);
            }
        }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Few(few) => few.is_empty(),
            Self::Many(many) => many.is_empty(),
        }
    }

    /// The same readers under their new ids, without those that have none.
    fn renumbered(self, new_ids: &[Option<SlotId>]) -> Self {
        let all = match self {
            Self::Few(few) => few,
            Self::Many(many) => many.into_iter().collect(),
        };
        let mut kept = Self::Few(Vec::new());
        for (part, dependent) in all {
            if let Some(dependent) = new_ids[dependent as usize] {
                kept.insert((part, dependent));
            }
        }
        kept
    }

    /// Removes and gives those who read a part that passes the test.
    fn take(&mut self, is_affected: impl Fn(Part) -> bool) -> Vec<SlotId> {
        match self {
            Self::Few(few) => few
                .extract_if(.., |(part, _)| is_affected(*part))
                .map(|(_, slot)| slot)
                .collect(),
            Self::Many(many) => many
                .extract_if(|(part, _)| is_affected(*part))
                .map(|(_, slot)| slot)
                .collect(),
        }
    }
}

pub(super) struct Memo<Context> {
    /// Off where nothing will change, as for one command.
    records_dependents: bool,
    queries: RefCell<FxHashMap<QueryId, u32>>,
    tables: RefCell<Vec<Table<Context>>>,
    slots: RefCell<Vec<Slot>>,
    /// Outdated values whose parts still have readers, with the value that those saw.
    needs_revalidation: RefCell<FxHashMap<SlotId, Value>>,
    defers_revalidation: Cell<bool>,
    /// The slot that is being computed.
    running: Cell<Option<SlotId>>,
    revision: Cell<u64>,
    computed: Cell<u64>,
}

impl<Context> Memo<Context> {
    pub fn new(records_dependents: bool) -> Self {
        Self {
            records_dependents,
            queries: RefCell::default(),
            tables: RefCell::default(),
            slots: RefCell::default(),
            needs_revalidation: RefCell::default(),
            defers_revalidation: Cell::default(),
            running: Cell::default(),
            revision: Cell::default(),
            computed: Cell::default(),
        }
    }

    pub fn records_dependents(&self) -> bool {
        self.records_dependents
    }

    pub fn find(&self, query: QueryId, key: &str) -> Option<SlotId> {
        let number = *self.queries.borrow().get(&query)?;
        self.tables.borrow()[number as usize].slots.get(key).copied()
    }

    /// `name` is what the log calls the query.
    pub fn slot(&self, query: QueryId, name: &'static str, key: &str) -> SlotId {
        if let Some(slot) = self.find(query, key) {
            return slot;
        }
        let (mut tables, mut slots) = (self.tables.borrow_mut(), self.slots.borrow_mut());
        let number = *self.queries.borrow_mut().entry(query).or_insert_with(|| {
            tables.push(Table {
                name,
                slots: FxHashMap::default(),
                refresher: None,
            });
            tables.len() as u32 - 1
        });
        let (slot, key) = (slots.len() as SlotId, Rc::<str>::from(key));
        tables[number as usize].slots.insert(key.clone(), slot);
        slots.push(Slot {
            query: number,
            key,
            value: None,
            dependents: Dependents::Few(Vec::new()),
        });
        slot
    }

    pub fn value(&self, slot: SlotId) -> Option<Value> {
        self.slots.borrow()[slot as usize].value.clone()
    }

    /// Notes that whatever is being computed depends on this part of the slot.
    pub fn depend(&self, slot: SlotId, part: Part) {
        if let Some(dependent) = self.running.get().filter(|_| self.records_dependents) {
            self.slots.borrow_mut()[slot as usize]
                .dependents
                .insert((part, dependent));
        }
    }

    pub fn set_refresher(&self, slot: SlotId, refresher: impl FnOnce() -> Refresher<Context>) {
        let query = self.slots.borrow()[slot as usize].query;
        self.tables.borrow_mut()[query as usize]
            .refresher
            .get_or_insert_with(|| Rc::new(refresher()));
    }

    /// Runs `work` with `reader` taking on the dependencies, or nobody.
    pub fn on_behalf_of<T>(&self, dependent: Option<SlotId>, work: impl FnOnce() -> T) -> T {
        let outer = self.running.replace(dependent);
        let result = work();
        self.running.set(outer);
        result
    }

    pub fn store(&self, slot: SlotId, value: Value) {
        self.computed.set(self.computed.get() + 1);
        let slot = &mut self.slots.borrow_mut()[slot as usize];
        tracing::trace!(
            query = self.tables.borrow()[slot.query as usize].name,
            key = &*slot.key,
            "computed"
        );
        slot.value = Some(value);
    }

    /// Grows whenever something is forgotten.
    pub fn revision(&self) -> u64 {
        self.revision.get()
    }

    /// Grows whenever something is computed.
    #[cfg(test)]
    pub fn computed(&self) -> u64 {
        self.computed.get()
    }

    pub fn forget(&self, query: QueryId, key: &str) {
        self.forget_slots(self.find(query, key).into_iter().collect());
    }

    /// Puts a new value in place of one that differs from it in these parts.
    pub fn replace(&self, slot: SlotId, value: Value, parts: &[Part]) {
        self.slots.borrow_mut()[slot as usize].value = Some(value);
        self.revision.set(self.revision.get() + 1);
        self.forget_dependents(slot, &[parts, &[Part::WHOLE]].concat());
    }

    pub fn forget_dependents(&self, slot: SlotId, parts: &[Part]) {
        let parts: FxHashSet<&Part> = parts.iter().collect();
        let stale = self.slots.borrow_mut()[slot as usize]
            .dependents
            .take(|part| parts.contains(&part));
        self.forget_slots(stale);
    }

    /// Forgets the values of every query whose key passes the test.
    pub fn forget_keys(&self, is_stale: impl Fn(&str) -> bool) {
        let stale = (0..)
            .zip(self.slots.borrow().iter())
            .filter(|(_, slot)| is_stale(&slot.key))
            .map(|(id, _)| id)
            .collect();
        self.forget_slots(stale);
    }

    fn forget_slots(&self, mut stale: Vec<SlotId>) {
        let (mut slots, mut needs_revalidation) = (self.slots.borrow_mut(), self.needs_revalidation.borrow_mut());
        while let Some(id) = stale.pop() {
            let slot = &mut slots[id as usize];
            let Some(value) = slot.value.take() else { continue };
            self.revision.set(self.revision.get() + 1);
            // Outdated twice before it was compared: its readers saw two values, so none of them is spared.
            let is_second_time = needs_revalidation.remove(&id).is_some();
            let can_compare = self.tables.borrow()[slot.query as usize].refresher.is_some();
            stale.extend(
                slot.dependents
                    .take(|part| part == Part::WHOLE || is_second_time || !can_compare),
            );
            if !slot.dependents.is_empty() {
                needs_revalidation.insert(id, value);
            }
        }
    }

    /// Frees the slots of forgotten values once they are the majority. Every [`SlotId`] that a caller holds is void after it.
    pub fn compact(&self) {
        let (mut slots, mut tables) = (self.slots.borrow_mut(), self.tables.borrow_mut());
        let is_idle = self.running.get().is_none()
            && !self.defers_revalidation.get()
            && self.needs_revalidation.borrow().is_empty();
        if !is_idle || 2 * slots.iter().filter(|slot| slot.value.is_some()).count() >= slots.len() {
            return;
        }
        let mut ids = 0..;
        let new_id = |slot: &Slot| slot.value.as_ref().and_then(|_| ids.next());
        let new_ids: Vec<Option<SlotId>> = slots.iter().map(new_id).collect();
        for table in tables.iter_mut() {
            table.slots = FxHashMap::default();
        }
        for mut slot in std::mem::take(&mut *slots)
            .into_iter()
            .filter(|slot| slot.value.is_some())
        {
            slot.dependents = slot.dependents.renumbered(&new_ids);
            tables[slot.query as usize]
                .slots
                .insert(slot.key.clone(), slots.len() as SlotId);
            slots.push(slot);
        }
    }

    /// Takes in several changes as one, so that nothing is computed from half of them.
    pub fn change(&self, changes: impl FnOnce()) {
        let earlier = self.defers_revalidation.replace(true);
        changes();
        self.defers_revalidation.set(earlier);
    }

    /// Decides the fate of everything that read a part of an outdated value. No answer may be given before.
    pub fn revalidate(&self, context: &Context) {
        if self.needs_revalidation.borrow().is_empty()
            || self.running.get().is_some()
            || self.defers_revalidation.replace(true)
        {
            return;
        }
        cancel::uninterrupted(|| self.compare_outdated(context));
    }

    fn compare_outdated(&self, context: &Context) {
        /// Past this many, so much has changed that comparing would only be one long step.
        const MOST_COMPARED: usize = 64;
        for number in 0.. {
            let Some(id) = self.needs_revalidation.borrow().keys().next().copied() else {
                break;
            };
            match (number < MOST_COMPARED)
                .then(|| self.changed_parts(context, id))
                .flatten()
            {
                Some(parts) => self.forget_dependents(id, &parts),
                None => {
                    self.needs_revalidation.borrow_mut().remove(&id);
                    let dependents = self.slots.borrow_mut()[id as usize].dependents.take(|_| true);
                    self.forget_slots(dependents);
                }
            }
        }
        self.defers_revalidation.set(false);
    }

    fn changed_parts(&self, context: &Context, id: SlotId) -> Option<Vec<Part>> {
        let (query, key) = {
            let slot = &self.slots.borrow()[id as usize];
            (slot.query, slot.key.clone())
        };
        let refresher = self.tables.borrow()[query as usize].refresher.clone()?;
        (refresher.recompute)(context, &key);
        let earlier = self.needs_revalidation.borrow_mut().remove(&id)?;
        Some((refresher.differences)(&self.value(id)?, &earlier))
    }
}

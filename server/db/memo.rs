//! Memoises query results and their dependencies, so that a change invalidates exactly what it affects.
//!
//! A query depends on a whole value, or on one [`Part`] of it. When a value is outdated, dependents of the whole are
//! invalidated at once. Dependents of a part wait until the value is recomputed, and stay valid if that part is equal.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::cancel;

/// Identifies the part of a value that a query read. A hash collision only causes extra work.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Part(u32);

impl Part {
    /// The entire value. Any change invalidates a query that depends on this part.
    pub const WHOLE: Self = Self(0);

    /// Returns the part that `name` identifies, such as a file name in a listing. It never equals [`Self::WHOLE`].
    pub fn named(name: impl Hash) -> Self {
        Self((FxBuildHasher.hash_one(name) as u32).max(1))
    }
}

/// A value whose parts can be depended on separately.
pub trait Parts {
    /// Returns the parts that differ from `earlier`.
    fn differences(&self, earlier: &Self) -> Vec<Part>;
}

/// Identifies a query by its function and the addresses of up to two constant arguments, such as a tool.
pub(super) type QueryId = (TypeId, [usize; 2]);
/// A type-erased query result.
pub(super) type StoredValue = Rc<dyn Any>;
/// The index of the slot that holds one query's result for one key.
pub(super) type SlotId = u32;

/// A function that recomputes and stores a query's value for a key. `Context` is what queries read from: the view.
type Recompute<Context> = Box<dyn Fn(&Context, &str)>;

/// The functions that recompute and compare a query's values, to find which parts changed.
pub(super) struct Refresher<Context> {
    pub recompute: Recompute<Context>,
    pub differences: fn(&StoredValue, &StoredValue) -> Vec<Part>,
}

/// The slots of one query, by key.
struct Table<Context> {
    /// The query function's name, for the log.
    name: &'static str,
    slots: FxHashMap<Rc<str>, SlotId>,
    /// How to find the changed parts of a value. If this is `None`, any change invalidates all dependents.
    refresher: Option<Rc<Refresher<Context>>>,
}

/// The storage for a query's result for one key.
struct Slot {
    /// The index of the query's table in `Memo::tables`.
    query: u32,
    key: Rc<str>,
    /// The result, or `None` if it is outdated or not yet computed.
    value: Option<StoredValue>,
    dependents: Dependents,
}

/// The part that was read, and the slot of the query that read it.
type Dependent = (Part, SlotId);

/// The queries that read a value. Nearly every value has one or two, and a few have thousands.
enum Dependents {
    Few(Vec<Dependent>),
    Many(Box<FxHashSet<Dependent>>),
}

impl Dependents {
    /// The number of dependents above which they move from a `Vec` to a hash set.
    const MAX_IN_VEC: usize = 24;

    fn insert(&mut self, dependent: Dependent) {
        match self {
            Self::Few(few) if few.contains(&dependent) => {}
            Self::Few(few) if few.len() < Self::MAX_IN_VEC => {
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

    /// Replaces each dependent's slot id with `new_ids[id]`, and drops the dependents for which that is `None`.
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

    /// Removes and returns the dependents of the parts that `is_affected` accepts.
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

/// A store of query results and the dependencies between them.
pub(super) struct Memo<Context> {
    /// Whether dependencies are recorded. This is false when the files will not change, as in a single command.
    records_dependents: bool,
    /// The index in `tables` of each query's table.
    queries: RefCell<FxHashMap<QueryId, u32>>,
    tables: RefCell<Vec<Table<Context>>>,
    slots: RefCell<Vec<Slot>>,
    /// The outdated slots whose parts still have dependents, each with the value that those dependents saw.
    needs_revalidation: RefCell<FxHashMap<SlotId, StoredValue>>,
    /// Whether `revalidate` does nothing for now, because changes are being applied or it is already running.
    defers_revalidation: Cell<bool>,
    /// The slot that is being computed.
    running: Cell<Option<SlotId>>,
    /// The number of times that a value was invalidated or replaced.
    revision: Cell<u64>,
    /// The number of times that a value was computed.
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

    /// Returns the slot for a query and key, if it exists.
    pub fn find(&self, query: QueryId, key: &str) -> Option<SlotId> {
        let table_index = *self.queries.borrow().get(&query)?;
        self.tables.borrow()[table_index as usize].slots.get(key).copied()
    }

    /// Finds or creates the slot for a query and key. `name` is the query's name in the log.
    pub fn slot(&self, query: QueryId, name: &'static str, key: &str) -> SlotId {
        if let Some(slot) = self.find(query, key) {
            return slot;
        }
        let (mut tables, mut slots) = (self.tables.borrow_mut(), self.slots.borrow_mut());
        let table_index = *self.queries.borrow_mut().entry(query).or_insert_with(|| {
            tables.push(Table {
                name,
                slots: FxHashMap::default(),
                refresher: None,
            });
            tables.len() as u32 - 1
        });
        let (slot, key) = (slots.len() as SlotId, Rc::<str>::from(key));
        tables[table_index as usize].slots.insert(key.clone(), slot);
        slots.push(Slot {
            query: table_index,
            key,
            value: None,
            dependents: Dependents::Few(Vec::new()),
        });
        slot
    }

    pub fn value(&self, slot: SlotId) -> Option<StoredValue> {
        self.slots.borrow()[slot as usize].value.clone()
    }

    /// Records that the running query depends on this part of the slot.
    pub fn depend(&self, slot: SlotId, part: Part) {
        if let Some(dependent) = self.running.get().filter(|_| self.records_dependents) {
            self.slots.borrow_mut()[slot as usize]
                .dependents
                .insert((part, dependent));
        }
    }

    /// Sets the refresher of the query to which `slot` belongs, unless the query already has a refresher.
    pub fn set_refresher(&self, slot: SlotId, refresher: impl FnOnce() -> Refresher<Context>) {
        let query = self.slots.borrow()[slot as usize].query;
        self.tables.borrow_mut()[query as usize]
            .refresher
            .get_or_insert_with(|| Rc::new(refresher()));
    }

    /// Runs `work` and records what it reads as dependencies of `dependent`. With `None`, nothing is recorded.
    pub fn record_dependencies_for<T>(&self, dependent: Option<SlotId>, work: impl FnOnce() -> T) -> T {
        let previously_running = self.running.replace(dependent);
        let result = work();
        self.running.set(previously_running);
        result
    }

    /// Sets a slot's value without invalidating its dependents.
    pub fn store(&self, slot: SlotId, value: StoredValue) {
        self.computed.set(self.computed.get() + 1);
        let slot = &mut self.slots.borrow_mut()[slot as usize];
        tracing::trace!(
            query = self.tables.borrow()[slot.query as usize].name,
            key = &*slot.key,
            "computed"
        );
        slot.value = Some(value);
    }

    /// Returns a counter that grows whenever a value is invalidated or replaced.
    pub fn revision(&self) -> u64 {
        self.revision.get()
    }

    /// Returns a counter that grows whenever a value is computed.
    #[cfg(test)]
    pub fn computation_count(&self) -> u64 {
        self.computed.get()
    }

    /// Invalidates a query's value for `key`, and the queries that depend on that value.
    pub fn forget(&self, query: QueryId, key: &str) {
        self.forget_slots(self.find(query, key).into_iter().collect());
    }

    /// Replaces a slot's value, and invalidates the dependents of the whole value and of the changed `parts`.
    pub fn replace(&self, slot: SlotId, value: StoredValue, parts: &[Part]) {
        self.slots.borrow_mut()[slot as usize].value = Some(value);
        self.revision.set(self.revision.get() + 1);
        self.forget_dependents(slot, &[parts, &[Part::WHOLE]].concat());
    }

    /// Invalidates the queries that depend on any of these parts of the slot's value.
    pub fn forget_dependents(&self, slot: SlotId, parts: &[Part]) {
        let parts: FxHashSet<&Part> = parts.iter().collect();
        let stale = self.slots.borrow_mut()[slot as usize]
            .dependents
            .take(|part| parts.contains(&part));
        self.forget_slots(stale);
    }

    /// Invalidates every value whose key `is_stale` accepts.
    pub fn forget_keys(&self, is_stale: impl Fn(&str) -> bool) {
        let stale = (0..)
            .zip(self.slots.borrow().iter())
            .filter(|(_, slot)| is_stale(&slot.key))
            .map(|(id, _)| id)
            .collect();
        self.forget_slots(stale);
    }

    /// Invalidates these slots and their dependents, transitively. If only a part of a value was read and the query has
    /// a refresher, the reader stays valid until `revalidate` compares the old and new values.
    fn forget_slots(&self, mut stale: Vec<SlotId>) {
        let (mut slots, mut needs_revalidation) = (self.slots.borrow_mut(), self.needs_revalidation.borrow_mut());
        while let Some(id) = stale.pop() {
            let slot = &mut slots[id as usize];
            let Some(value) = slot.value.take() else { continue };
            self.revision.set(self.revision.get() + 1);
            // If a value is outdated twice before a comparison, its dependents may have seen either version.
            // One comparison cannot cover both, so all dependents are invalidated.
            let was_already_outdated = needs_revalidation.remove(&id).is_some();
            let can_compare = self.tables.borrow()[slot.query as usize].refresher.is_some();
            stale.extend(
                slot.dependents
                    .take(|part| part == Part::WHOLE || was_already_outdated || !can_compare),
            );
            if !slot.dependents.is_empty() {
                needs_revalidation.insert(id, value);
            }
        }
    }

    /// Frees the slots of invalidated values once they are the majority. This makes every existing [`SlotId`] invalid.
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

    /// Applies several changes as one, by postponing revalidation until `changes` returns.
    pub fn batch_changes(&self, changes: impl FnOnce()) {
        let was_deferring = self.defers_revalidation.replace(true);
        changes();
        self.defers_revalidation.set(was_deferring);
    }

    /// Invalidates the queries that depend on a changed part of a value. This must run before any value is returned.
    pub fn revalidate(&self, context: &Context) {
        if self.needs_revalidation.borrow().is_empty()
            || self.running.get().is_some()
            || self.defers_revalidation.replace(true)
        {
            return;
        }
        cancel::uninterrupted(|| self.compare_outdated(context));
    }

    /// Recomputes each value in `needs_revalidation`, and invalidates the dependents of the parts that changed.
    fn compare_outdated(&self, context: &Context) {
        /// Comparing cannot be cancelled, so after this many values the remaining dependents are simply invalidated.
        const MAX_COMPARED: usize = 64;
        for compared_count in 0.. {
            let Some(id) = self.needs_revalidation.borrow().keys().next().copied() else {
                break;
            };
            match (compared_count < MAX_COMPARED)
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

    /// Recomputes an outdated value, and returns the parts that changed. Returns `None` if it cannot be compared.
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

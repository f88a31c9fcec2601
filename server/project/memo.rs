//! Remembers results, and which results each was computed from, so that a change forgets exactly what it affects.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Memo {
    /// Off where nothing will change, as for one command.
    records_readers: bool,
    tables: RefCell<FxHashMap<TypeId, FxHashMap<Box<str>, u32>>>,
    slots: RefCell<Vec<Slot>>,
    /// The slot that is being computed.
    running: Cell<Option<u32>>,
    revision: Cell<u64>,
}

#[derive(Default)]
struct Slot {
    value: Option<Rc<dyn Any>>,
    readers: FxHashSet<u32>,
}

impl Memo {
    pub fn new(records_readers: bool) -> Self {
        Self { records_readers, ..Self::default() }
    }

    pub fn get<T: 'static>(&self, table: TypeId, key: &str, compute: impl FnOnce() -> T) -> Rc<T> {
        let slot = self.find(table, key).unwrap_or_else(|| self.add(table, key));
        if let Some(reader) = self.running.get().filter(|_| self.records_readers) {
            self.slots.borrow_mut()[slot as usize].readers.insert(reader);
        }
        self.value(slot).unwrap_or_else(|| {
            let outer = self.running.replace(Some(slot));
            let value = Rc::new(compute());
            self.running.set(outer);
            self.slots.borrow_mut()[slot as usize].value = Some(value.clone());
            value
        })
    }

    /// The remembered value, without computing it or recording a reader.
    pub fn peek<T: 'static>(&self, table: TypeId, key: &str) -> Option<Rc<T>> {
        self.value(self.find(table, key)?)
    }

    pub fn forget(&self, table: TypeId, key: &str) {
        self.forget_slots(self.find(table, key).into_iter().collect());
    }

    /// Forgets the values of every table whose key passes the test.
    pub fn forget_keys(&self, is_stale: impl Fn(&str) -> bool) {
        let tables = self.tables.borrow();
        self.forget_slots(tables.values().flatten().filter(|(key, _)| is_stale(key)).map(|(_, slot)| *slot).collect());
    }

    /// Grows whenever something is forgotten.
    pub fn revision(&self) -> u64 {
        self.revision.get()
    }

    fn forget_slots(&self, mut stale: Vec<u32>) {
        let mut slots = self.slots.borrow_mut();
        while let Some(slot) = stale.pop() {
            let slot = &mut slots[slot as usize];
            if slot.value.take().is_some() {
                self.revision.set(self.revision.get() + 1);
            }
            stale.extend(slot.readers.drain());
        }
    }

    fn find(&self, table: TypeId, key: &str) -> Option<u32> {
        self.tables.borrow().get(&table)?.get(key).copied()
    }

    fn add(&self, table: TypeId, key: &str) -> u32 {
        let mut slots = self.slots.borrow_mut();
        let slot = slots.len() as u32;
        slots.push(Slot::default());
        self.tables.borrow_mut().entry(table).or_default().insert(key.into(), slot);
        slot
    }

    fn value<T: 'static>(&self, slot: u32) -> Option<Rc<T>> {
        self.slots.borrow()[slot as usize].value.clone()?.downcast().ok()
    }
}

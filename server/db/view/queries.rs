//! The methods that memoise query results in a [`View`].
//!
//! A query is a named function of the view and a key, which is usually a path. The function must be `Copy + 'static`,
//! so that it cannot capture changing state. The log refers to a query by its function's name.

use std::any::{Any, TypeId, type_name};
use std::rc::Rc;

use crate::db::memo::{Part, Parts, QueryId, Refresher, SlotId, StoredValue};
use crate::db::{View, cancel};
use crate::syntax::path;

/// A constant argument that a query takes besides its key, such as a tool. It is identified by its address.
pub trait QueryArgument: Copy + 'static {
    /// Returns the addresses of the up to two references in this argument, padded with zeros.
    fn addresses(self) -> [usize; 2];
}

impl QueryArgument for () {
    fn addresses(self) -> [usize; 2] {
        [0, 0]
    }
}

impl<T> QueryArgument for &'static T {
    fn addresses(self) -> [usize; 2] {
        [std::ptr::from_ref(self).addr(), 0]
    }
}

impl<A, B> QueryArgument for (&'static A, &'static B) {
    fn addresses(self) -> [usize; 2] {
        [std::ptr::from_ref(self.0).addr(), std::ptr::from_ref(self.1).addr()]
    }
}

/// The key of a query about a path as seen from a folder.
#[derive(Clone, Copy)]
pub struct PathInFolder<'a> {
    pub folder: &'a str,
    pub path: &'a str,
}

impl<'a> PathInFolder<'a> {
    /// Returns the form in which the memo stores the key. No path contains a NUL.
    fn encode(self) -> String {
        format!("{}\0{}", self.folder, self.path)
    }

    fn decode(stored: &'a str) -> Self {
        let (folder, path) = stored.split_once('\0').unwrap_or_default();
        Self { folder, path }
    }
}

/// A value whose dependents stay valid as long as recomputing it gives an equal value.
///
/// The value has a single part, `Part::named(())`. Dependents read that part instead of `Part::WHOLE`, which would
/// invalidate them without a comparison.
struct ComparedValue<T>(Rc<T>);

impl<T: PartialEq> Parts for ComparedValue<T> {
    fn differences(&self, earlier: &Self) -> Vec<Part> {
        if self.0 == earlier.0 {
            Vec::new()
        } else {
            vec![Part::named(())]
        }
    }
}

/// A result, with the exact value that it was computed from.
struct Derived<From, T> {
    from: Rc<From>,
    value: Rc<T>,
}

/// A query's identity, and its function's name for the log.
#[derive(Clone, Copy)]
struct NamedQuery {
    id: QueryId,
    name: &'static str,
}

fn name_query<Query: Any>(_: &Query, subject: impl QueryArgument) -> NamedQuery {
    NamedQuery {
        id: (TypeId::of::<Query>(), subject.addresses()),
        name: type_name::<Query>(),
    }
}

/// Returns the identity of a query function that takes no [`QueryArgument`].
pub(super) fn query_id(query: impl Any) -> QueryId {
    name_query(&query, ()).id
}

impl View {
    /// Returns the result of `query` for `key`, memoised until something that the query read changes.
    pub fn memo<T: 'static>(&self, key: &str, query: impl Fn(&View, &str) -> T + Copy + 'static) -> Rc<T> {
        self.get_or_compute(self.slot(name_query(&query, ()), key), Part::WHOLE, || query(self, key))
    }

    /// Stores the precomputed `value` as the result of `query` for the file `key`, unless a result is already memoised.
    /// The value must depend only on that file's text.
    pub fn memo_precomputed<T: 'static>(&self, key: &str, query: impl Fn(&View, &str) -> T + Copy + 'static, value: T) {
        self.get_or_compute(self.slot(name_query(&query, ()), key), Part::WHOLE, || {
            // Reading the text makes the stored value depend on the file.
            self.text(key);
            value
        });
    }

    /// Like [`Self::memo`], for a query that also takes a [`QueryArgument`].
    pub fn memo_with_argument<S: QueryArgument, T: 'static>(
        &self,
        subject: S,
        key: &str,
        query: impl Fn(&View, S, &str) -> T + Copy + 'static,
    ) -> Rc<T> {
        self.get_or_compute(self.slot(name_query(&query, subject), key), Part::WHOLE, || {
            query(self, subject, key)
        })
    }

    /// Like [`Self::memo_with_argument`], but the caller depends on one part of the result, and must use only that part.
    pub fn memo_part<S: QueryArgument, T: Parts + 'static>(
        &self,
        part: Part,
        subject: S,
        key: &str,
        query: impl Fn(&View, S, &str) -> T + Copy + 'static,
    ) -> Rc<T> {
        self.get_part(name_query(&query, subject), part, key, move |view, key| {
            query(view, subject, key)
        })
    }

    /// Like [`Self::memo`], but dependents stay valid while the recomputed result is equal. Use this for results that
    /// seldom change.
    pub fn memo_with_equality_check<T: PartialEq + 'static>(
        &self,
        key: &str,
        query: impl Fn(&View, &str) -> T + Copy + 'static,
    ) -> Rc<T> {
        self.get_compared(name_query(&query, ()), key, query)
    }

    /// Like [`Self::memo_with_argument`], for a query whose key is a path in a folder.
    pub fn memo_in_folder<S: QueryArgument, T: 'static>(
        &self,
        subject: S,
        key: PathInFolder,
        query: impl Fn(&View, S, PathInFolder) -> T + Copy + 'static,
    ) -> Rc<T> {
        let slot = self.slot(name_query(&query, subject), &key.encode());
        self.get_or_compute(slot, Part::WHOLE, || query(self, subject, key))
    }

    /// Like [`Self::memo_in_folder`], but dependents stay valid while the recomputed result is equal.
    pub fn memo_in_folder_keeping_dependents_if_equal<S: QueryArgument, T: PartialEq + 'static>(
        &self,
        subject: S,
        key: PathInFolder,
        query: impl Fn(&View, S, PathInFolder) -> T + Copy + 'static,
    ) -> Rc<T> {
        self.get_compared(name_query(&query, subject), &key.encode(), move |view, key| {
            query(view, subject, PathInFolder::decode(key))
        })
    }

    fn get_compared<T: PartialEq + 'static>(
        &self,
        named_query: NamedQuery,
        key: &str,
        query: impl Fn(&View, &str) -> T + Copy + 'static,
    ) -> Rc<T> {
        let compute_compared = move |view: &View, key: &str| ComparedValue(Rc::new(query(view, key)));
        self.get_part(named_query, Part::named(()), key, compute_compared)
            .0
            .clone()
    }

    /// Like [`Self::memo_with_equality_check`], for a folder's result that builds on its parent's. The last argument of `query`
    /// is the parent's result, or `None` for the root.
    pub fn memo_from_parent_folder<S: QueryArgument, T: PartialEq + 'static>(
        &self,
        subject: S,
        folder: &str,
        query: impl Fn(&View, S, &str, Option<&T>) -> T + Copy + 'static,
    ) -> Rc<T> {
        let named_query = name_query(&query, subject);
        let compute_compared = move |view: &View, folder: &str| {
            let parent_result =
                (!folder.is_empty()).then(|| view.memo_from_parent_folder(subject, path::parent(folder), query));
            ComparedValue(Rc::new(query(view, subject, folder, parent_result.as_deref())))
        };
        // Compute the ancestors from the top down, so that a deep path causes no deep recursion.
        let ancestors = path::folders_from_root(folder).rev().skip(1);
        let uncomputed: Vec<&str> = ancestors
            .take_while(|ancestor| self.memoised_value(named_query.id, ancestor).is_none())
            .collect();
        for ancestor in uncomputed.into_iter().rev() {
            self.without_recording_dependencies(|| {
                self.get_part(named_query, Part::named(()), ancestor, compute_compared)
            });
        }
        self.get_part(named_query, Part::named(()), folder, compute_compared)
            .0
            .clone()
    }

    /// Memoises a result derived from `from`, another memoised value such as a document. The result is reused only
    /// while `from` is the same `Rc` allocation.
    pub fn memo_derived<S: QueryArgument, From: 'static, T: 'static>(
        &self,
        from: &Rc<From>,
        subject: S,
        key: &str,
        query: impl Fn(&View, S, &Rc<From>) -> T + Copy + 'static,
    ) -> Rc<T> {
        let slot = self.slot(name_query(&query, subject), key);
        let derive = || Derived {
            from: from.clone(),
            value: Rc::new(query(self, subject, from)),
        };
        let memoised = self.get_or_compute(slot, Part::WHOLE, derive);
        if Rc::ptr_eq(&memoised.from, from) {
            memoised.value.clone()
        } else {
            self.compute(slot, derive).value.clone()
        }
    }

    /// Whether [`Self::memo`] or [`Self::memo_with_equality_check`] already has a result for this query and key.
    pub fn is_memoised(&self, key: &str, query: impl Any) -> bool {
        self.memoised_value(query_id(query), key).is_some()
    }

    /// Returns the memoised value, without computing it or depending on it.
    pub(super) fn memoised_value(&self, query: QueryId, key: &str) -> Option<StoredValue> {
        self.memo.revalidate(self);
        self.memo.value(self.memo.find(query, key)?)
    }

    /// Runs `work` without recording what it reads as dependencies of the caller.
    pub(super) fn without_recording_dependencies<T>(&self, work: impl FnOnce() -> T) -> T {
        self.memo.record_dependencies_for(None, work)
    }

    /// Finds or creates the slot that stores the result of `query` for `key`.
    pub(super) fn slot_of(&self, query: impl Any, key: &str) -> SlotId {
        self.slot(name_query(&query, ()), key)
    }

    fn slot(&self, named_query: NamedQuery, key: &str) -> SlotId {
        self.memo.revalidate(self);
        self.memo.slot(named_query.id, named_query.name, key)
    }

    /// Returns the slot's value, computing it if needed, and makes the running query depend on `part` of the value.
    pub(super) fn get_or_compute<T: 'static>(&self, slot: SlotId, part: Part, compute: impl FnOnce() -> T) -> Rc<T> {
        self.memo.depend(slot, part);
        let memoised = self.memo.value(slot).and_then(|value| value.downcast().ok());
        memoised.unwrap_or_else(|| self.compute(slot, compute))
    }

    /// Computes and stores the slot's value, and records what the computation reads as the slot's dependencies.
    fn compute<T: 'static>(&self, slot: SlotId, compute: impl FnOnce() -> T) -> Rc<T> {
        cancel::uninterrupted(|| {
            let value = Rc::new(self.memo.record_dependencies_for(Some(slot), compute));
            self.memo.store(slot, value.clone());
            value
        })
    }

    /// Like [`Self::get_or_compute`], but also registers how to recompute and compare the value, so that the caller stays valid
    /// while `part` is unchanged.
    fn get_part<T: Parts + 'static>(
        &self,
        named_query: NamedQuery,
        part: Part,
        key: &str,
        compute: impl Fn(&View, &str) -> T + Copy + 'static,
    ) -> Rc<T> {
        let slot = self.slot(named_query, key);
        if self.memo.records_dependents() {
            let recompute = move |view: &View, key: &str| {
                view.get_or_compute(view.slot(named_query, key), Part::WHOLE, || compute(view, key));
            };
            self.memo.set_refresher(slot, || Refresher {
                recompute: Box::new(recompute),
                differences: differences::<T>,
            });
        }
        self.get_or_compute(slot, part, || compute(self, key))
    }
}

/// Calls [`Parts::differences`] on two type-erased values of type `T`.
fn differences<T: Parts + 'static>(now: &StoredValue, earlier: &StoredValue) -> Vec<Part> {
    let both = now.downcast_ref::<T>().zip(earlier.downcast_ref::<T>());
    both.map(|(now, earlier)| now.differences(earlier)).unwrap_or_default()
}

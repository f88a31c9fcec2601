//! Cancels long work between two queries. Finished queries stay memoised, so the next attempt gets further.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

/// The error that cancelled work returns.
#[derive(Debug)]
pub struct Cancelled;

/// A callback that says whether the current work should stop.
pub type ShouldCancel = Rc<dyn Fn() -> bool>;

thread_local! {
    static ACTIVE: RefCell<Option<ShouldCancel>> = const { RefCell::new(None) };
}

/// Runs `work`, and unwinds out of it once `should_cancel` is true. The work must change nothing but the memo.
pub fn cancellable<T>(should_cancel: &ShouldCancel, work: impl FnOnce() -> T) -> Result<T, Cancelled> {
    let outer = ACTIVE.replace(Some(should_cancel.clone()));
    let outcome = catch_unwind(AssertUnwindSafe(work));
    ACTIVE.set(outer);
    outcome.map_err(|payload| match payload.downcast::<Cancelled>() {
        Ok(_) => Cancelled,
        Err(panic) => resume_unwind(panic),
    })
}

/// Runs `work` to completion, then cancels the enclosing work if cancellation was requested.
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let active = ACTIVE.take();
    let result = work();
    if let Some(should_cancel) = active {
        if should_cancel() {
            resume_unwind(Box::new(Cancelled));
        }
        ACTIVE.set(Some(should_cancel));
    }
    result
}

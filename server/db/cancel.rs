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
    /// The callback of the innermost `cancellable` call on this thread. It is `None` during `uninterrupted`.
    static CURRENT_CALLBACK: RefCell<Option<ShouldCancel>> = const { RefCell::new(None) };
}

/// Runs `work`, and unwinds out of it once `should_cancel` is true. The work must change only memoised results.
pub fn cancellable<T>(should_cancel: &ShouldCancel, work: impl FnOnce() -> T) -> Result<T, Cancelled> {
    let outer_callback = CURRENT_CALLBACK.replace(Some(should_cancel.clone()));
    let outcome = catch_unwind(AssertUnwindSafe(work));
    CURRENT_CALLBACK.set(outer_callback);
    outcome.map_err(|payload| match payload.downcast::<Cancelled>() {
        Ok(_) => Cancelled,
        Err(panic) => resume_unwind(panic),
    })
}

/// Runs `work` to completion, then cancels the enclosing work if cancellation was requested.
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let suspended_callback = CURRENT_CALLBACK.take();
    let result = work();
    if let Some(should_cancel) = suspended_callback {
        if should_cancel() {
            resume_unwind(Box::new(Cancelled));
        }
        CURRENT_CALLBACK.set(Some(should_cancel));
    }
    result
}

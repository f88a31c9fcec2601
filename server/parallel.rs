//! Runs many small jobs in parallel across the CPU cores.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The minimum number of items that justifies starting a thread.
const ITEMS_PER_THREAD: usize = 48;
const MAX_THREADS: usize = 8;
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Applies `job` to every item, in parallel if there are enough, and returns the results in order.
pub fn map<Item: Sync, T: Send>(items: &[Item], job: impl Fn(&Item) -> T + Sync) -> Vec<T> {
    map_during(items, job, || ()).0
}

/// Maps `items` like `map`, and also runs `other_work` on the calling thread. Returns the results of both.
///
/// When helper threads are used, the calling thread runs `other_work` first and then helps with the remaining items.
pub fn map_during<Item: Sync, T: Send, OtherResult>(
    items: &[Item],
    job: impl Fn(&Item) -> T + Sync,
    other_work: impl FnOnce() -> OtherResult,
) -> (Vec<T>, OtherResult) {
    let threads = items.len() / ITEMS_PER_THREAD;
    if threads < 2 {
        return (items.iter().map(job).collect(), other_work());
    }
    let next_index = AtomicUsize::new(0);
    let map_remaining_items = || {
        let mut indexed_results = Vec::new();
        loop {
            let index = next_index.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return indexed_results;
            };
            indexed_results.push((index, job(item)));
        }
    };
    std::thread::scope(|scope| {
        // If a helper cannot start, the other threads do its share.
        let spawn = |_| {
            std::thread::Builder::new()
                .spawn_scoped(scope, map_remaining_items)
                .ok()
        };
        let helpers: Vec<_> = (1..threads.min(MAX_THREADS).min(*CORES)).filter_map(spawn).collect();
        let other_result = other_work();
        let mut indexed_results = map_remaining_items();
        for helper in helpers {
            indexed_results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        indexed_results.sort_by_key(|(index, _)| *index);
        (
            indexed_results.into_iter().map(|(_, result)| result).collect(),
            other_result,
        )
    })
}

//! Runs many small jobs in parallel across the CPU cores.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The minimum number of items that justifies starting a thread.
const ITEMS_PER_THREAD: usize = 48;
const MOST_THREADS: usize = 8;
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Applies `job` to every item, in parallel if there are enough, and returns the results in order.
pub fn map<Item: Sync, T: Send>(items: &[Item], job: impl Fn(&Item) -> T + Sync) -> Vec<T> {
    map_during(items, job, || ()).0
}

/// Maps `items` like `map`, and also runs `own_work` on the calling thread.
///
/// When helper threads are used, the calling thread runs `own_work` first and then helps with the remaining items.
pub fn map_during<Item: Sync, T: Send, Own>(
    items: &[Item],
    job: impl Fn(&Item) -> T + Sync,
    own_work: impl FnOnce() -> Own,
) -> (Vec<T>, Own) {
    let threads = items.len() / ITEMS_PER_THREAD;
    if threads < 2 {
        return (items.iter().map(job).collect(), own_work());
    }
    let next = AtomicUsize::new(0);
    let drain = || {
        let mut done = Vec::new();
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(number) else {
                return done;
            };
            done.push((number, job(item)));
        }
    };
    std::thread::scope(|scope| {
        // If a helper cannot start, the other threads do its share.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, drain).ok();
        let helpers: Vec<_> = (1..threads.min(MOST_THREADS).min(*CORES)).filter_map(spawn).collect();
        let own = own_work();
        let mut done = drain();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done.sort_by_key(|(number, _)| *number);
        (done.into_iter().map(|(_, result)| result).collect(), own)
    })
}

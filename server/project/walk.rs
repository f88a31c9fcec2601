//! The project-wide walk. It skips `.git`, git-ignored folders and separate projects, and follows no link.

use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::ignored::IgnoreRules;
use super::view::table;
use super::{CONFIG_FILE, Listing, View, root};
use crate::syntax::path;

#[derive(Default)]
pub struct Tree {
    /// In byte order.
    pub folders: Vec<(String, Rc<Listing>)>,
    /// The separate projects at which the walk stopped.
    pub nested: Vec<String>,
    /// The folders that it could not enter, since their names are not UTF-8.
    pub misnamed: Vec<String>,
}

impl Tree {
    /// The walked folders at and below `top`.
    pub fn below<'a>(&'a self, top: &str) -> impl Iterator<Item = &'a (String, Rc<Listing>)> + use<'a> {
        let from = |start: &str| self.folders.partition_point(|(folder, _)| folder.as_str() < start);
        let itself = self.folders.get(from(top)).filter(|(folder, _)| folder == top && !top.is_empty());
        // `0` is the character after `/`.
        let inner =
            if top.is_empty() { 0..self.folders.len() } else { from(&format!("{top}/"))..from(&format!("{top}0")) };
        itself.into_iter().chain(&self.folders[inner])
    }
}

/// A walk that can pause, so that a server answers requests between its steps.
pub struct Walk {
    pending: Vec<(String, Rc<IgnoreRules>)>,
    tree: Tree,
}

impl Walk {
    pub fn start(view: &View) -> Self {
        Self { pending: vec![(String::new(), view.repository_ignore_rules())], tree: Tree::default() }
    }

    pub fn is_done(&self) -> bool {
        self.pending.is_empty()
    }

    pub fn folders_seen(&self) -> usize {
        self.tree.folders.len()
    }

    /// Visits up to `count` more folders.
    pub fn step(&mut self, view: &View, count: usize) {
        let batch = self.pending.split_off(self.pending.len().saturating_sub(count));
        let (folders, rules): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
        view.list_ahead(&folders);
        for (folder, outer) in folders.into_iter().zip(rules) {
            let listing = view.real_listing(&folder);
            if !folder.is_empty() && is_project(view, &folder, &listing) {
                self.tree.nested.push(folder);
                continue;
            }
            let rules = if listing.has(".gitignore") { view.with_gitignore(&folder, outer) } else { outer };
            let below = listing.folders().filter(|name| *name != ".git").map(|name| path::join(&folder, name));
            self.pending.extend(below.filter(|path| !rules.ignores(path, true)).map(|path| (path, rules.clone())));
            let misnamed = listing.misnamed_folders().map(|name| path::join(&folder, name));
            self.tree.misnamed.extend(misnamed.filter(|path| !rules.ignores(path, true)));
            self.tree.folders.push((folder, listing));
        }
    }
}

fn is_project(view: &View, folder: &str, listing: &Listing) -> bool {
    let config = || view.text(&path::join(folder, CONFIG_FILE));
    listing.has(".git") || listing.has(CONFIG_FILE) && config().is_some_and(|config| root::is_declared_in(&config.text))
}

impl View {
    pub fn tree(&self) -> Rc<Tree> {
        self.memo("", whole_tree)
    }

    /// Whether [`Self::tree`] would answer at once.
    pub fn is_walked(&self) -> bool {
        self.memo.peek::<Tree>(table(whole_tree), "").is_some()
    }
}

fn whole_tree(view: &View, _: &str) -> Tree {
    let mut walk = Walk::start(view);
    while !walk.is_done() {
        walk.step(view, usize::MAX);
    }
    walk.tree.folders.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    walk.tree.nested.sort_unstable();
    walk.tree
}

/// Does `work` for each path, on several threads where there are enough paths to pay for starting them.
pub(super) fn in_parallel<'a, T: Send>(paths: &[&'a str], work: impl Fn(&str) -> T + Sync) -> Vec<(&'a str, T)> {
    const PATHS_PER_THREAD: usize = 48;
    const MOST_THREADS: usize = 8;
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    let next = AtomicUsize::new(0);
    let drain = || {
        let claimed = std::iter::from_fn(|| paths.get(next.fetch_add(1, Ordering::Relaxed)));
        claimed.map(|path| (*path, work(path))).collect::<Vec<_>>()
    };
    let threads = paths.len() / PATHS_PER_THREAD;
    if threads < 2 {
        return drain();
    }
    std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, drain).ok();
        let helpers: Vec<_> = (1..threads.min(MOST_THREADS).min(*CORES)).filter_map(spawn).collect();
        let mut results = drain();
        results.extend(helpers.into_iter().filter_map(|helper| helper.join().ok()).flatten());
        results
    })
}

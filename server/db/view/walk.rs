//! The project-wide walk. It skips `.git`, git-ignored folders and separate projects, and follows no link.

use std::rc::Rc;

use super::ignored::IgnoreRules;
use crate::db::{CONFIG_FILE, Listing, Pace, Part, Paused, Tree, View};
use crate::syntax::node::Value;
use crate::syntax::{path, toml};

pub(super) struct Walk {
    pending: Vec<(String, Rc<IgnoreRules>)>,
    tree: Tree,
}

impl Walk {
    fn start(view: &View) -> Self {
        Self {
            pending: vec![(String::new(), view.repository_ignore_rules())],
            tree: Tree::default(),
        }
    }

    /// Visits up to `count` more folders.
    fn step(&mut self, view: &View, count: usize) {
        let batch = self.pending.split_off(self.pending.len().saturating_sub(count));
        let (folders, rules): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
        view.list_ahead(&folders);
        for (folder, outer) in folders.into_iter().zip(rules) {
            let listing = view.real_listing(&folder, Listing::structure());
            if !folder.is_empty() && is_project(view, &folder, &listing) {
                self.tree.nested.push(folder);
                continue;
            }
            let rules = if listing.has(".gitignore") {
                view.with_gitignore(&folder, outer)
            } else {
                outer
            };
            let below = listing
                .folders()
                .filter(|name| *name != ".git")
                .map(|name| path::join(&folder, name));
            self.pending.extend(
                below
                    .filter(|path| !rules.ignores(path, true))
                    .map(|path| (path, rules.clone())),
            );
            let misnamed = listing.misnamed_folders().map(|name| path::join(&folder, name));
            self.tree
                .misnamed
                .extend(misnamed.filter(|path| !rules.ignores(path, true)));
            self.tree.folders.push(folder);
        }
    }

    fn finish(mut self) -> Tree {
        self.tree.folders.sort_unstable();
        self.tree.nested.sort_unstable();
        self.tree
    }
}

fn is_project(view: &View, folder: &str, listing: &Listing) -> bool {
    let config = || view.text(&path::join(folder, CONFIG_FILE));
    listing.has(".git") || listing.has(CONFIG_FILE) && config().is_some_and(|config| is_declared_in(&config.text))
}

impl View {
    pub fn tree(&self) -> Rc<Tree> {
        Pace::finish(|pace| self.walk(pace))
    }

    /// The tree, once the walk is through.
    pub fn walk(&self, pace: &Pace) -> Result<Rc<Tree>, Paused> {
        const FOLDERS_PER_STEP: usize = 32;
        let slot = self.slot_of(Self::tree, "");
        if self.memo.value(slot).is_some() {
            return Ok(self.get(slot, Part::WHOLE, Tree::default));
        }
        let earlier = self.walk.take();
        let earlier = if self.memo.resume(slot) { earlier } else { None };
        let mut walk = earlier.unwrap_or_else(|| self.memo.on_behalf_of(Some(slot), || Walk::start(self)));
        let count = if pace.is_unhurried() {
            usize::MAX
        } else {
            FOLDERS_PER_STEP
        };
        loop {
            self.memo.on_behalf_of(Some(slot), || walk.step(self, count));
            if walk.pending.is_empty() {
                return Ok(self.get(slot, Part::WHOLE, || walk.finish()));
            }
            if let Err(paused) = pace.check() {
                self.walk.replace(Some(walk));
                return Err(paused);
            }
        }
    }

    /// Whether [`Self::tree`] would answer at once.
    pub fn is_walked(&self) -> bool {
        self.knows("", Self::tree)
    }

    /// How far a paused walk has come.
    pub fn folders_walked(&self) -> Option<usize> {
        self.walk.borrow().as_ref().map(|walk| walk.tree.folders.len())
    }
}

/// Whether this configuration says `root = true`. A mistake further down in the file does not move the root.
pub fn is_declared_in(config: &str) -> bool {
    let says_so =
        |line| toml::parse(line).is_ok_and(|line| line.get("root").is_some_and(|n| n.value == Value::Boolean(true)));
    config
        .lines()
        .take_while(|line| !line.trim_start().starts_with('['))
        .filter(|line| line.contains("root"))
        .any(says_so)
}

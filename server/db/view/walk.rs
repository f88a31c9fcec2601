//! The project-wide directory walk. It skips `.git`, git-ignored folders and nested projects, and follows no link.

use std::rc::Rc;

use super::ignored::IgnoreRules;
use crate::db::{CONFIG_FILE, Listing, View, WalkedFolders};
use crate::syntax::node::Value;
use crate::syntax::{path, toml};

/// The state of a breadth-first directory walk.
struct Walk {
    /// The folders to visit next, each with the ignore rules of its parent.
    pending: Vec<(String, Rc<IgnoreRules>)>,
    tree: WalkedFolders,
}

impl Walk {
    fn start(view: &View) -> Self {
        Self {
            pending: vec![(String::new(), view.repository_ignore_rules())],
            tree: WalkedFolders::default(),
        }
    }

    /// Visits the pending folders, which all have the same depth.
    fn visit_level(&mut self, view: &View) {
        let batch = std::mem::take(&mut self.pending);
        let (folders, rules): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
        // Prefetch the listings of the whole level, which can be read in parallel.
        view.prefetch_real_folders(&folders);
        for (folder, parent_rules) in folders.into_iter().zip(rules) {
            // Depend only on the subfolders and on the files that can exclude a folder, so that other new files do not
            // cause another walk.
            let listing = view.listing_of_real_folder(&folder, Listing::part_read_by_walk());
            if !folder.is_empty() && is_nested_project(view, &folder, &listing) {
                self.tree.nested_projects.push(folder);
                continue;
            }
            let rules = if listing.has(".gitignore") {
                view.with_gitignore(&folder, parent_rules)
            } else {
                parent_rules
            };
            let subfolders = listing
                .folders()
                .filter(|name| *name != ".git")
                .map(|name| path::join(&folder, name));
            self.pending.extend(
                subfolders
                    .filter(|path| !rules.ignores(path, /* is_folder */ true))
                    .map(|path| (path, rules.clone())),
            );
            // A folder whose name is not UTF-8 cannot be entered, so it is only recorded.
            let misnamed = listing.non_utf8_named_folders().map(|name| path::join(&folder, name));
            self.tree
                .non_utf8_named_folders
                .extend(misnamed.filter(|path| !rules.ignores(path, /* is_folder */ true)));
            self.tree.folders.push(folder);
        }
    }

    fn finish(mut self) -> WalkedFolders {
        self.tree.folders.sort_unstable();
        self.tree.nested_projects.sort_unstable();
        self.tree
    }
}

fn walk(view: &View, _: &str) -> WalkedFolders {
    let mut walk = Walk::start(view);
    while !walk.pending.is_empty() {
        walk.visit_level(view);
    }
    walk.finish()
}

/// Whether `folder` is the root of another project: it has `.git`, or a `whichrules.toml` with `root = true`.
fn is_nested_project(view: &View, folder: &str, listing: &Listing) -> bool {
    let config = || view.text(&path::join(folder, CONFIG_FILE));
    listing.has(".git") || listing.has(CONFIG_FILE) && config().is_some_and(|config| declares_root(&config.text))
}

impl View {
    /// Returns the project's folders. The first call walks them.
    pub fn walked_folders(&self) -> Rc<WalkedFolders> {
        self.memo("", walk)
    }

    /// Whether the result of [`Self::walked_folders`] is already memoised.
    pub fn is_walked(&self) -> bool {
        self.is_memoised("", walk)
    }
}

/// Whether this configuration says `root = true`. Each line is parsed alone, so errors in others do not matter.
pub fn declares_root(config: &str) -> bool {
    let sets_root = |line| {
        toml::parse(line).is_ok_and(|line| line.get("root").is_some_and(|node| node.value == Value::Boolean(true)))
    };
    config
        .lines()
        .take_while(|line| !line.trim_start().starts_with('['))
        .filter(|line| line.contains("root"))
        .any(sets_root)
}

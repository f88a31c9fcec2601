//! Counts files, and keeps a few as examples.

use crate::syntax::path;

/// A set of files, summarized as a count and a few examples.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Files {
    pub count: usize,
    pub examples: Vec<String>,
}

impl Files {
    const EXAMPLES: usize = 3;

    /// Combines disjoint sets of files.
    pub fn of<'a>(groups: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for group in groups {
            all.count += group.count;
            for file in &group.examples {
                all.offer(path::parent(file), path::name(file));
            }
        }
        all
    }

    /// Adds files of one folder. `names` must be in byte order.
    pub fn add(&mut self, folder: &str, names: &[&str]) {
        self.count += names.len();
        for name in names {
            if !self.offer(folder, name) && !name.starts_with('.') {
                break;
            }
        }
    }

    /// Keeps a file if it is among the best examples so far, and returns whether it is. Equal sets get equal examples.
    fn offer(&mut self, folder: &str, name: &str) -> bool {
        fn rank<'a>(folder: &'a str, name: &'a str) -> (bool, &'a str, &'a str) {
            (
                name.starts_with('.') || folder.starts_with('.') || folder.contains("/."),
                folder,
                name,
            )
        }
        let own = rank(folder, name);
        let is_better = |file: &String| rank(path::parent(file), path::name(file)) < own;
        if self.examples.get(Self::EXAMPLES - 1).is_some_and(is_better) {
            return false;
        }
        let place = self.examples.partition_point(is_better);
        self.examples.insert(place, path::join(folder, name));
        self.examples.truncate(Self::EXAMPLES);
        true
    }
}

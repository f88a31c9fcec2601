//! Counts files, and keeps a few as examples.

use crate::syntax::path;

/// A set of files, summarized as a count and a few examples.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileSummary {
    pub count: usize,
    /// The paths of up to [`Self::MAX_EXAMPLES`] of the files.
    pub examples: Vec<String>,
}

impl FileSummary {
    const MAX_EXAMPLES: usize = 3;

    /// Combines disjoint sets of files.
    pub fn of<'a>(sets: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for set in sets {
            all.count += set.count;
            for file in &set.examples {
                all.keep_as_example(path::parent(file), path::name(file));
            }
        }
        all
    }

    /// Adds files of one folder. `names` must be in byte order.
    pub fn add(&mut self, folder: &str, names: &[&str]) {
        self.count += names.len();
        for name in names {
            // The names are sorted, so once a visible file is rejected, the later names need not be tried.
            if !self.keep_as_example(folder, name) && !name.starts_with('.') {
                break;
            }
        }
    }

    /// Keeps a file if it is among the best examples so far, and returns whether it was kept. Visible files rank before
    /// hidden ones, and then by path, so the examples do not depend on the order of the calls.
    fn keep_as_example(&mut self, folder: &str, name: &str) -> bool {
        /// Returns the sort key of a file: whether it is hidden, its folder and its name.
        fn rank<'a>(folder: &'a str, name: &'a str) -> (bool, &'a str, &'a str) {
            (
                name.starts_with('.') || folder.starts_with('.') || folder.contains("/."),
                folder,
                name,
            )
        }
        let new_rank = rank(folder, name);
        let outranks_new = |file: &String| rank(path::parent(file), path::name(file)) < new_rank;
        if self.examples.get(Self::MAX_EXAMPLES - 1).is_some_and(outranks_new) {
            return false;
        }
        let position = self.examples.partition_point(outranks_new);
        self.examples.insert(position, path::join(folder, name));
        self.examples.truncate(Self::MAX_EXAMPLES);
        true
    }
}

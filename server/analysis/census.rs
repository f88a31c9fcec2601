//! A project's files, sorted for several tools at once.

use std::collections::BTreeMap;

use super::inventory;
use super::reach::{Class, Reach, Run};
use crate::loaders::{self, Role};
use crate::project::View;
use crate::syntax::path;

/// How many files there are, and a few of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Files {
    pub count: usize,
    pub examples: Vec<String>,
}

impl Files {
    const EXAMPLES: usize = 3;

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

    /// `names` are in byte order.
    pub fn add(&mut self, folder: &str, names: &[&str]) {
        self.count += names.len();
        for name in names {
            if !self.offer(folder, name) && !name.starts_with('.') {
                break;
            }
        }
    }

    /// Says whether it is among the best examples so far. Equal sets get equal examples, however they were put together.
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

pub struct Census {
    tools: Vec<Reach>,
    /// By their class for each of `tools`.
    groups: BTreeMap<Vec<usize>, Files>,
}

impl Census {
    /// For every tool that an answer shows.
    pub fn of_shown_tools(view: &View, folders: &[String]) -> Self {
        Self::of_roles(view, folders, |_| true)
    }

    /// For those of them that have a wanted role.
    pub fn of_roles(view: &View, folders: &[String], is_wanted: fn(Role) -> bool) -> Self {
        let in_use = inventory::tools_in_use(view);
        let loaders = loaders::ALL
            .iter()
            .filter(|loader| in_use.contains(&loader.tool().id) && is_wanted(loader.role()));
        Self::take(
            view,
            loaders.map(|loader| Reach::where_shown(*loader)).collect(),
            folders,
        )
    }

    pub fn take(view: &View, tools: Vec<Reach>, folders: &[String]) -> Self {
        Self::across(view, tools.into_iter().map(|reach| (view, reach)).collect(), folders)
    }

    /// The files are those of `view`, and each tool looks at a view of its own.
    pub fn across(view: &View, mut tools: Vec<(&View, Reach)>, folders: &[String]) -> Self {
        let mut groups = BTreeMap::<Vec<usize>, Files>::new();
        let (mut sorted, mut classes) = (vec![Vec::<Run>::new(); tools.len()], Vec::new());
        for folder in folders {
            let listing = view.list(folder);
            let names: Vec<&str> = listing.files().collect();
            for ((view, reach), runs) in tools.iter_mut().zip(&mut sorted) {
                reach.sort_into_runs(view, folder, &names, runs);
            }
            let mut start = 0;
            while start < names.len() {
                let current = sorted
                    .iter()
                    .map(|runs| runs[runs.partition_point(|run| run.end <= start)]);
                let end = current.clone().map(|run| run.end).min().unwrap_or(names.len());
                classes.clear();
                classes.extend(current.map(|run| run.class));
                match groups.get_mut(&classes) {
                    Some(files) => files.add(folder, &names[start..end]),
                    None => groups
                        .entry(classes.clone())
                        .or_default()
                        .add(folder, &names[start..end]),
                }
                start = end;
            }
        }
        Self {
            tools: tools.into_iter().map(|(_, reach)| reach).collect(),
            groups,
        }
    }

    /// Files that no tool tells apart, with their class for each tool.
    pub fn groups(&self) -> impl Iterator<Item = (Vec<&Class>, &Files)> {
        self.groups.iter().map(|(numbers, files)| {
            let classes = self
                .tools
                .iter()
                .zip(numbers)
                .map(|(reach, number)| &reach.classes[*number]);
            (classes.collect(), files)
        })
    }
}

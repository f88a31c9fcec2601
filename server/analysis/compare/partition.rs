//! Divides a project's files into groups, so that all files of a group have the same chain on every side of a
//! comparison. Each group then needs to be compared only once.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::FileSummary;
use crate::analysis::resolve::file_classes::{Class, FileClasses, Run};
use crate::db::View;
use crate::host::changes::Changes;
use crate::syntax::glob::PatternIndex;
use crate::syntax::path;

/// One side of a comparison: a tool and the snapshot that it reads.
pub struct Side<'a> {
    pub view: &'a View,
    /// The tool's file classes.
    pub file_classes: FileClasses,
    /// Whether the side reads the old snapshot of a change, in which renamed files have their old paths.
    pub is_before: bool,
}

/// A move of files, as the old and the new path without their common trailing segments. For example, moving `a/x.rs` to
/// `b/x.rs` is a move from `a` to `b`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    pub from: String,
    pub to: String,
    /// Whether nothing is left at `from`.
    pub leaves_nothing_behind: bool,
}

/// A set of files that have the same chain on each side, and that moved in the same way.
pub struct Group {
    /// The group's files, by their newest paths. The count is 0 for a group from [`PartitionBuilder::add_hypothetical_file`].
    pub files: FileSummary,
    /// The path of one of the files, before and after the change.
    pub example_before_and_after: [String; 2],
    /// How the files moved, or `None` if they kept their paths.
    pub moved: Option<Move>,
    /// Whether the files match the `scope` patterns given to [`PartitionBuilder::new`].
    pub is_in_scope: bool,
    /// The class on each side. `None` where the side does not have the files.
    classes: Vec<Option<usize>>,
}

/// The groups of files, and each side's chains for them.
pub struct Partition {
    pub groups: Vec<Group>,
    /// The file classes of each side, and its [`Side::is_before`].
    sides: Vec<(FileClasses, bool)>,
}

impl Partition {
    /// Partitions the files in `folders`, with one side for each of `tools`. All sides read the snapshot `view`.
    pub fn of_tools(view: &View, tools: Vec<FileClasses>, folders: &[String]) -> Self {
        let side = |file_classes| Side {
            view,
            file_classes,
            is_before: false,
        };
        let mut builder = PartitionBuilder::new(tools.into_iter().map(side).collect(), None);
        for folder in folders {
            builder.add_folder(view, folder);
        }
        builder.finish()
    }

    /// Returns a group's file class on one side. Returns `None` if the side does not have the files, or computed no
    /// chain for them because its tool is not detected there.
    pub fn class(&self, side: usize, group: usize) -> Option<&Class> {
        self.class_number(side, group)
            .map(|class| &self.sides[side].0.classes[class])
    }

    /// Returns a group's file class on each side that has a chain for the group.
    pub fn classes(&self, group: usize) -> impl Iterator<Item = &Class> {
        (0..self.sides.len()).filter_map(move |side| self.class(side, group))
    }

    /// Returns the combined files of the groups with these indexes.
    pub fn files_of(&self, groups: impl IntoIterator<Item = usize>) -> FileSummary {
        let distinct: BTreeSet<usize> = groups.into_iter().collect();
        let files = distinct.into_iter().map(|group| &self.groups[group].files);
        FileSummary::of(files.filter(|files| files.count > 0))
    }

    /// Returns the index of the file class that [`Self::class`] returns.
    pub(super) fn class_number(&self, side: usize, group: usize) -> Option<usize> {
        self.groups[group].classes[side].filter(|class| self.sides[side].0.has_chain(*class))
    }

    /// Returns the number of classes of each side.
    pub(super) fn class_counts(&self) -> impl Iterator<Item = usize> {
        self.sides.iter().map(|(file_classes, _)| file_classes.classes.len())
    }

    pub(super) fn is_before(&self, side: usize) -> bool {
        self.sides[side].1
    }
}

/// Builds a [`Partition`], one folder at a time.
pub struct PartitionBuilder<'a> {
    sides: Vec<Side<'a>>,
    scope: Option<&'a PatternIndex>,
    groups: Vec<Group>,
    group_by_key: FxHashMap<GroupKey, usize>,
}

/// The properties that all files of a group share. See the fields of [`Group`].
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct GroupKey {
    classes: Vec<Option<usize>>,
    moved: Option<Move>,
    is_in_scope: bool,
}

impl<'a> PartitionBuilder<'a> {
    /// Creates a builder for these sides. No group will have files both inside and outside `scope`.
    pub fn new(sides: Vec<Side<'a>>, scope: Option<&'a PatternIndex>) -> Self {
        Self {
            sides,
            scope,
            groups: Vec::new(),
            group_by_key: FxHashMap::default(),
        }
    }

    /// Adds the files that `view` has in a folder, as files that every side has.
    pub fn add_folder(&mut self, view: &View, folder: &str) {
        let listing = view.list(folder);
        let names: Vec<&str> = listing.files().collect();
        let runs: Vec<Vec<Run>> = self.sides.iter_mut().map(|side| side.runs(folder, &names)).collect();
        let (mut start, mut key) = (0, GroupKey::default());
        // Each iteration takes the longest stretch of names that share a class on every side, and that are all inside
        // or all outside the scope.
        while start < names.len() {
            let current_runs = runs
                .iter()
                .map(|runs| runs[runs.partition_point(|run| run.end <= start)]);
            let shortest_run_end = current_runs.clone().map(|run| run.end).min().unwrap_or(names.len());
            let is_in_scope = |name: &str| self.is_in_scope(folder, name);
            key.is_in_scope = is_in_scope(names[start]);
            let end = (start + 1..shortest_run_end).find(|next| is_in_scope(names[*next]) != key.is_in_scope);
            let end = end.unwrap_or(shortest_run_end);
            key.classes.clear();
            key.classes.extend(current_runs.map(|run| Some(run.class)));
            self.files_of_group(&key, || [(); 2].map(|()| path::join(folder, names[start])))
                .add(folder, &names[start..end]);
            start = end;
        }
    }

    /// Adds the files of both snapshots of a change. A renamed file is added once, with both of its paths.
    pub fn add_changes(&mut self, changes: &Changes) {
        let (before, after) = (&changes.before, &changes.after);
        let trees = [before.walked_folders(), after.walked_folders()];
        let rename_targets: BTreeSet<&str> = changes.renames.values().map(String::as_str).collect();
        let added_folders = trees[1].folders.iter().filter(|folder| !trees[0].has(folder));
        for folder in trees[0].folders.iter().chain(added_folders) {
            let [old, new] = [(before, &trees[0]), (after, &trees[1])].map(|(view, tree)| {
                if tree.has(folder) {
                    view.list(folder)
                } else {
                    Default::default()
                }
            });
            if old == new {
                self.add_folder(after, folder);
                continue;
            }
            let mut unmatched_new_files: BTreeMap<&str, Vec<Option<usize>>> = new
                .files()
                .zip(self.classes_in_snapshot(/* is_before */ false, folder, new.files()))
                .collect();
            for (name, old_classes) in
                old.files()
                    .zip(self.classes_in_snapshot(/* is_before */ true, folder, old.files()))
            {
                let file = path::join(folder, name);
                let renamed = changes.renames.get(&file).filter(|new| trees[1].has(path::parent(new)));
                let (new_classes, moved) = match renamed {
                    Some(new) => (
                        self.classes_in_snapshot(/* is_before */ false, path::parent(new), [path::name(new)])
                            .pop(),
                        Some(Move::between(&file, new, after)),
                    ),
                    None => (unmatched_new_files.remove(name), None),
                };
                let mut classes = old_classes;
                for (class, new) in classes.iter_mut().zip(new_classes.unwrap_or_default()) {
                    *class = class.or(new);
                }
                self.add_file(classes, moved, [&file, renamed.unwrap_or(&file)]);
            }
            for (name, classes) in unmatched_new_files {
                let file = path::join(folder, name);
                if !rename_targets.contains(file.as_str()) {
                    self.add_file(classes, None, [&file, &file]);
                }
            }
        }
    }

    /// Adds a hypothetical file, as a group of its own with a file count of 0. Returns the group's index.
    pub fn add_hypothetical_file(&mut self, file: &str) -> usize {
        let class = |side: &mut Side| Some(side.runs(path::parent(file), &[path::name(file)]).pop()?.class);
        self.groups.push(Group {
            files: FileSummary::default(),
            example_before_and_after: [file.to_owned(), file.to_owned()],
            moved: None,
            is_in_scope: false,
            classes: self.sides.iter_mut().map(class).collect(),
        });
        self.groups.len() - 1
    }

    pub fn finish(self) -> Partition {
        Partition {
            groups: self.groups,
            sides: self
                .sides
                .into_iter()
                .map(|side| (side.file_classes, side.is_before))
                .collect(),
        }
    }

    /// Returns the file class of each of `names` on each side, indexed by name and then by side.
    ///
    /// `is_before` selects the old or the new snapshot. The sides that read the other snapshot get `None`.
    fn classes_in_snapshot<'n>(
        &mut self,
        is_before: bool,
        folder: &str,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Vec<Vec<Option<usize>>> {
        let names: Vec<&str> = names.into_iter().collect();
        let mut classes = vec![vec![None; self.sides.len()]; names.len()];
        for (side_index, side) in self.sides.iter_mut().enumerate() {
            let mut start = 0;
            let runs = (side.is_before == is_before).then(|| side.runs(folder, &names));
            for run in runs.into_iter().flatten() {
                for classes_of_file in &mut classes[start..run.end] {
                    classes_of_file[side_index] = Some(run.class);
                }
                start = run.end;
            }
        }
        classes
    }

    /// Adds a file to its group. `paths` are the file's old path and its new one.
    fn add_file(&mut self, classes: Vec<Option<usize>>, moved: Option<Move>, paths: [&String; 2]) {
        let (folder, name) = (path::parent(paths[1]), path::name(paths[1]));
        let key = GroupKey {
            classes,
            moved,
            is_in_scope: self.is_in_scope(folder, name),
        };
        self.files_of_group(&key, || paths.map(String::clone))
            .add(folder, &[name]);
    }

    fn is_in_scope(&self, folder: &str, name: &str) -> bool {
        self.scope
            .is_some_and(|scope| !scope.matches(&path::join(folder, name)).is_empty())
    }

    /// Returns the files of the group with this key, and creates the group if it is new.
    fn files_of_group(&mut self, key: &GroupKey, example: impl FnOnce() -> [String; 2]) -> &mut FileSummary {
        let index = self.group_by_key.get(key).copied().unwrap_or_else(|| {
            self.group_by_key.insert(key.clone(), self.groups.len());
            self.groups.push(Group {
                files: FileSummary::default(),
                example_before_and_after: example(),
                moved: key.moved.clone(),
                is_in_scope: key.is_in_scope,
                classes: key.classes.clone(),
            });
            self.groups.len() - 1
        });
        &mut self.groups[index].files
    }
}

impl Side<'_> {
    /// Splits `names` into runs of consecutive files that have the same class.
    fn runs(&mut self, folder: &str, names: &[&str]) -> Vec<Run> {
        self.file_classes.classify_into_runs(self.view, folder, names)
    }
}

impl Move {
    /// Describes the move of a file from `old` to `new`.
    pub fn between(old: &str, new: &str, after: &View) -> Self {
        let (from, to) = path::without_common_suffix(old, new);
        Self {
            leaves_nothing_behind: !from.is_empty() && !after.has(from),
            from: from.to_owned(),
            to: to.to_owned(),
        }
    }
}

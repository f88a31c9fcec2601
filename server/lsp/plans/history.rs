//! Remembers the plans that the server wrote, so that each can be undone and redone as a whole.
//!
//! An editor's own undo acts on one file. When that file is saved, the server undoes the plan in the plan's other
//! files.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use ropey::Rope;

use crate::host::{root, writer};
use crate::model::words::{capitalized, code, count, series};
use crate::model::{FileChange, RealPath};
use crate::render::patch;
use crate::syntax::{lines, path};

const MAX_RECORDED_PLANS: usize = 32;

/// What a plan does to one file. Unlike a [`FileChange`], it can be sent to another thread.
#[derive(Clone)]
pub struct FileWrite {
    pub file: String,
    /// The text before the write, or `None` if the file does not exist.
    pub before: Option<String>,
    /// The text after the write, or `None` if the file is removed.
    pub after: Option<String>,
    /// Whether a file that is created or removed is executable.
    pub is_executable: bool,
}

/// The writes that make up one plan.
#[derive(Clone)]
pub struct PlanWrites {
    pub root: PathBuf,
    /// The plan's name in messages, such as "split", "sync" or "move".
    pub name: &'static str,
    pub writes: Vec<FileWrite>,
    /// The moves of files or folders that the plan responds to, as old and new paths.
    pub moves: Vec<(String, String)>,
}

/// The writes that undo or redo a remembered plan.
pub struct Reversal {
    /// The sequence number of the plan to undo or redo.
    number: usize,
    pub is_redo: bool,
    /// The writes to perform, which are already reversed for an undo.
    pub plan_writes: PlanWrites,
}

/// The most recent plans that the server wrote.
#[derive(Default)]
pub struct History {
    /// The recorded plans, oldest first.
    plans: Vec<RecordedPlan>,
    /// The sequence number that the next recorded plan gets.
    next_number: usize,
    /// For each open file whose text has matched its text before or after a recorded plan, the sequence number of the
    /// first plan whose changes are not in that text. For example, the editor's undo of plan 3 gives 3, and a redo
    /// gives 4.
    first_missing_plan: HashMap<PathBuf, usize>,
}

/// A plan in the history.
struct RecordedPlan {
    number: usize,
    entry: PlanWrites,
    /// Whether the plan is in effect, which is false after an undo.
    is_applied: bool,
}

impl FileWrite {
    pub fn of(change: &FileChange) -> Self {
        Self {
            file: change.file.to_string(),
            before: change.before.clone(),
            after: (!change.removes).then(|| change.after.clone()),
            is_executable: change.is_executable,
        }
    }

    fn reversed(&self) -> Self {
        Self {
            file: self.file.clone(),
            before: self.after.clone(),
            after: self.before.clone(),
            is_executable: self.is_executable,
        }
    }
}

impl PlanWrites {
    /// Writes all files or none.
    pub fn write(&self) -> Result<(), String> {
        let change = |write: &FileWrite| FileChange {
            is_executable: write.is_executable,
            ..FileChange::of(
                RealPath::from_already_resolved(&write.file),
                write.before.clone(),
                write.after.clone(),
            )
        };
        let changes: Vec<FileChange> = self.writes.iter().map(change).collect();
        writer::apply(&self.root, &changes, |_| {}).map_err(|error| capitalized(&patch::describe_write_error(&error)))
    }

    /// Returns a sentence that names the files that the plan creates, updates and removes.
    pub fn describe(&self) -> String {
        let clause_for = |(verb, exists_before_and_after): (&str, [bool; 2])| {
            let writes = self
                .writes
                .iter()
                .filter(|write| [write.before.is_some(), write.after.is_some()] == exists_before_and_after);
            match Vec::from_iter(writes.map(|write| code(&write.file))) {
                files if files.is_empty() => None,
                files if files.len() > 3 => Some(format!("{verb} {}", count(files.len(), "file"))),
                files => Some(format!("{verb} {}", series(files, "and"))),
            }
        };
        // Each verb comes with whether the file exists before and after the write.
        let kinds = [
            ("created", [false, true]),
            ("updated", [true, true]),
            ("removed", [true, false]),
        ];
        match kinds.into_iter().filter_map(clause_for).collect::<Vec<_>>() {
            parts if parts.is_empty() => String::new(),
            parts => capitalized(&parts.join("; ")) + ".",
        }
    }

    fn path_of(&self, write: &FileWrite) -> PathBuf {
        root::absolute(&self.root, &write.file)
    }

    /// Returns the plan's write to the file at an absolute path, if there is one.
    fn write_for_file(&self, file: &Path) -> Option<&FileWrite> {
        self.writes.iter().find(|write| self.path_of(write) == file)
    }
}

impl History {
    /// Adds a plan that was just written, and drops the oldest plan if the history is full.
    pub fn record(&mut self, entry: PlanWrites) {
        let files: BTreeSet<PathBuf> = entry.writes.iter().map(|write| entry.path_of(write)).collect();
        // An undone plan cannot be redone on top of a newer one.
        self.plans
            .retain(|plan| plan.is_applied || files.iter().all(|file| plan.entry.write_for_file(file).is_none()));
        self.first_missing_plan.retain(|file, _| !files.contains(file));
        self.plans
            .drain(..self.plans.len().saturating_sub(MAX_RECORDED_PLANS - 1));
        self.plans.push(RecordedPlan {
            number: self.next_number,
            entry,
            is_applied: true,
        });
        self.next_number += 1;
    }

    /// Notes that a reversal was written.
    pub fn record_reversal(&mut self, reversal: &Reversal) {
        for plan in self.plans.iter_mut().filter(|plan| plan.number == reversal.number) {
            plan.is_applied = reversal.is_redo;
        }
        self.first_missing_plan
            .retain(|file, _| reversal.plan_writes.write_for_file(file).is_none());
    }

    /// Checks whether an open file's new text equals its text before or after a recorded plan, as it does after the
    /// editor's undo or redo. [`Self::reversals_for_saved_file`] uses the result.
    pub fn detect_editor_undo_or_redo(&mut self, client_path: &Path, text: &Rope) {
        for plan in self.plans.iter().filter(|plan| plan.entry.moves.is_empty()) {
            for write in plan
                .entry
                .writes
                .iter()
                .filter(|write| write.before.is_some() && write.after.is_some())
            {
                let [matches_before, matches_after] = [&write.before, &write.after].map(|recorded_text| {
                    recorded_text
                        .as_ref()
                        .is_some_and(|recorded_text| is_same_text(recorded_text, text))
                });
                let file = || {
                    Some(root::with_folder_links_resolved(client_path))
                        .filter(|file| *file == plan.entry.path_of(write))
                };
                if let Some(file) = (matches_before || matches_after).then(file).flatten() {
                    self.first_missing_plan
                        .insert(file, plan.number + usize::from(matches_after));
                }
            }
        }
    }

    /// Returns, in order, the reversals that bring a plan's other files to the same state as a file that was just
    /// saved.
    pub fn reversals_for_saved_file(&mut self, client_path: &Path, text: &Rope) -> Vec<Reversal> {
        let file = (!self.first_missing_plan.is_empty()).then(|| root::with_folder_links_resolved(client_path));
        let Some((file, first_missing)) = file.and_then(|file| self.first_missing_plan.remove_entry(&file)) else {
            return Vec::new();
        };
        let saved_text = text.to_string();
        let saved_lines: BTreeSet<&str> = saved_text.lines().map(str::trim).collect();
        // Undo the other files only if the saved file has the lines that the plan removed. The user may have deleted
        // those lines again since the editor's undo.
        let has_restored_lines = |write: &FileWrite| {
            let [before, after] = [&write.before, &write.after].map(|text| {
                BTreeSet::from_iter(
                    text.iter()
                        .flat_map(|text| text.trim_start_matches(lines::BOM).lines())
                        .map(str::trim),
                )
            });
            before.difference(&after).all(|line| saved_lines.contains(line))
        };
        let plans_for_file = self.plans.iter().filter(|plan| plan.entry.moves.is_empty());
        let plans_for_file = plans_for_file.filter_map(|plan| Some((plan, plan.entry.write_for_file(&file)?)));
        let to_undo = plans_for_file
            .clone()
            .rev()
            .filter(|(plan, _)| plan.is_applied && plan.number >= first_missing);
        let to_redo = plans_for_file.filter(|(plan, _)| !plan.is_applied && plan.number < first_missing);
        let reversal = |(plan, saved_write): (&RecordedPlan, &FileWrite)| {
            let mut reversal = plan.reversal();
            reversal
                .plan_writes
                .writes
                .retain(|write| write.file != saved_write.file);
            reversal
        };
        to_undo
            .take_while(|(_, write)| has_restored_lines(write))
            .chain(to_redo)
            .map(reversal)
            .collect()
    }

    /// Returns the writes that undo a project's last split or sync.
    pub fn last_undo(&self, root: &Path) -> Option<Reversal> {
        let mut plans = self.plans.iter().rev().filter(|plan| plan.entry.root == root);
        plans
            .find(|plan| plan.is_applied && plan.entry.moves.is_empty())
            .map(RecordedPlan::reversal)
    }

    /// Returns the writes that undo a plan, if `moves` reverse the moves that the plan responded to.
    pub fn undo_writes_if_moved_back(&self, root: &Path, moves: &[(String, String)]) -> Option<Vec<FileWrite>> {
        let reversed_moves: BTreeSet<_> = moves.iter().map(|(old, new)| (new, old)).collect();
        let is_inverse = |plan: &&RecordedPlan| {
            plan.entry.root == root
                && BTreeSet::from_iter(plan.entry.moves.iter().map(|(old, new)| (old, new))) == reversed_moves
        };
        let undo_at_new_path = |write: &FileWrite| {
            let new_path = moves
                .iter()
                .find_map(|(old, new)| Some(path::join(new, path::relative(old, &write.file)?)));
            FileWrite {
                file: new_path.unwrap_or_else(|| write.file.clone()),
                ..write.reversed()
            }
        };
        Some(
            self.plans
                .iter()
                .rfind(is_inverse)?
                .entry
                .writes
                .iter()
                .map(undo_at_new_path)
                .collect(),
        )
    }
}

impl RecordedPlan {
    /// Returns the undo of this plan if it is applied, and otherwise the redo.
    fn reversal(&self) -> Reversal {
        let mut entry = self.entry.clone();
        if self.is_applied {
            entry.writes = entry.writes.iter().map(FileWrite::reversed).collect();
        }
        Reversal {
            number: self.number,
            is_redo: !self.is_applied,
            plan_writes: entry,
        }
    }
}

/// Whether a buffer matches a saved text.
/// Ignores what editors change: line endings, a byte-order mark and final newlines.
pub fn is_same_text(saved: &str, buffer: &Rope) -> bool {
    let is_significant = |character: &char| *character != '\r' && *character != lines::BOM;
    let mut buffer_chars = buffer.chars().filter(is_significant);
    let starts_with_saved = saved
        .trim_end_matches(['\r', '\n'])
        .chars()
        .filter(is_significant)
        .all(|expected| buffer_chars.next() == Some(expected));
    starts_with_saved && buffer_chars.all(|rest| rest == '\n')
}

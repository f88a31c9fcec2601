//! Computes the effect of a change on the agents: which text each loses and gains, for how many files, and why.

mod causes;
mod classify;
pub mod gather;
mod narrowing;
mod revisions;
mod skills;
#[cfg(test)]
mod tests;
mod versions;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::hunks::Hunk;
use super::{ComparisonKind, FileSummary};
use crate::analysis::index::privacy;
use crate::analysis::resolve::file_classes;
use crate::db::View;
use crate::host::changes::Changes;
use crate::host::git::revisions::RevisionError;
use crate::host::git::trailers;
use crate::host::git_change::{GitChange, NewState, OldState};
use crate::model::{self, Diagnostic, Target, Tool};
use crate::syntax::lines::line_number;
use crate::syntax::markdown::stamp;
use crate::tools::Loader;

pub use causes::ChangeCause;
pub use classify::SectionChange;
pub use gather::{Grouping, merge_into_reported_changes};
pub use revisions::{ComparedAgent, ComparisonOptions, SnapshotComparison};

/// The kind of change to a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ChangeKind {
    /// The text is still in the project, but stops applying to some files.
    Lost,
    /// The change itself limits the text to fewer files, by its patterns or its place, and the agent still gets it for some.
    Narrowed,
    /// The text was already in the project, and starts applying to some files.
    Gained,
    /// The text was deleted from the project.
    Removed,
    /// The text was reworded or reordered.
    Edited,
    /// The text is new to the project.
    Added,
}

impl ChangeKind {
    /// Whether text that is still in the project stops applying to some files.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::Lost | Self::Narrowed)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Lost => "lost",
            Self::Narrowed => "narrowed",
            Self::Gained => "gained",
            Self::Removed => "removed",
            Self::Edited => "edited",
            Self::Added => "added",
        }
    }
}

/// A change to the text that some tools receive for some files.
#[derive(Clone, Debug)]
pub struct Change {
    pub kind: ChangeKind,
    pub tools: Vec<&'static Tool>,
    pub document: String,
    /// The heading of each section. Text above the first heading has none.
    pub section_headings: Vec<Option<String>>,
    /// Whether the change covers all of the document's text.
    pub covers_whole_document: bool,
    /// A representative line of the changed text.
    pub excerpt: String,
    /// The old lines and the new ones.
    pub hunks: Vec<Hunk>,
    /// The file and line at which the change shows in the new snapshot, if any.
    pub location: Option<(String, usize)>,
    /// The project files for which the tools' text changes.
    pub files: FileSummary,
    /// The cause of a loss, a gain, or an edit that only moves sections.
    pub cause: Option<ChangeCause>,
    /// Whether the project has a marker of at least one of `tools`.
    pub is_for_active_tool: bool,
    /// Whether the user accepted the changes to the document, so that this one fails no check.
    pub is_accepted: bool,
}

/// The number of bytes that a tool loads at startup, before and after a change.
pub struct StartupBytes {
    pub tool: &'static Tool,
    pub before: u64,
    pub after: u64,
}

/// The full effect of a change on the agents.
pub struct Diff {
    /// The display names of the old snapshot and the new one.
    pub snapshot_names: [String; 2],
    /// The changes, one for each section. This list and `by_cause` are sorted by kind, and then by document.
    pub by_section: Vec<Change>,
    /// The changes, combined by document and cause.
    pub by_cause: Vec<Change>,
    /// The rules whose text changed, and that apply to no file in either snapshot.
    pub changed_rules_without_files: Vec<String>,
    /// How much each tool loads at startup.
    pub startup_bytes_by_tool: Vec<StartupBytes>,
    /// The stale names and the hidden text that the change brings, each with its line number.
    pub findings: Vec<(Diagnostic, usize)>,
}

impl Diff {
    /// Returns the changes that can fail a check: those that are not accepted, for a tool of which the project has a marker.
    pub fn unaccepted_changes(&self) -> impl Iterator<Item = &Change> {
        self.by_cause
            .iter()
            .filter(|change| change.is_for_active_tool && !change.is_accepted)
    }

    #[cfg(test)]
    pub fn has_loss(&self) -> bool {
        self.unaccepted_changes().any(|change| change.kind.is_loss())
    }

    /// Marks the changes to these documents as accepted. A document may be named by its old or its new path.
    pub fn accept(&mut self, documents: &BTreeSet<String>) {
        for change in self.by_cause.iter_mut().chain(&mut self.by_section) {
            let new_path = change.location.as_ref().map(|(file, _)| file);
            change.is_accepted |=
                documents.contains(&change.document) || new_path.is_some_and(|file| documents.contains(file));
        }
    }
}

/// Compares the two states of a change in git. `find_problems` supplies [`Diff::findings`].
pub fn in_repository(
    change: &GitChange,
    working_tree: &Rc<View>,
    find_problems: fn(&Changes) -> Vec<Diagnostic>,
) -> Result<Diff, RevisionError> {
    let GitChange { root, start, end, .. } = change;
    let mut setup = ComparisonOptions::new(ComparisonKind::SameTool);
    let is_private = |file: &str| privacy::why_private_file(working_tree, file).is_some();
    let changes = Changes::without_untracked_private_files(change, working_tree, is_private, |before| {
        setup.classify_ahead(before)
    })?;
    let with_line = |finding: Diagnostic| {
        let line = changes
            .after
            .inspect_text(&finding.path, |text| line_number(text, finding.span.start));
        (finding, line.unwrap_or(1))
    };
    let mut diff = Diff {
        findings: find_problems(&changes).into_iter().map(with_line).collect(),
        snapshot_names: [start.name(), end.name()],
        ..diff_with_setup(&changes, setup)
    };
    changes.check_git_provided_all_files()?;
    if let OldState::MergeBase(base) = start {
        let head = if let NewState::Revision(head) = end {
            head
        } else {
            "HEAD"
        };
        diff.accept(&trailers::accepted_documents(root, base, head)?);
    }
    Ok(diff)
}

/// Compares the two snapshots of `changes`.
#[cfg(any(test, fuzzing))]
pub fn diff(changes: &Changes) -> Diff {
    diff_with_setup(changes, ComparisonOptions::new(ComparisonKind::SameTool))
}

/// Compares the two snapshots of `changes`, with the options in `setup`.
fn diff_with_setup(changes: &Changes, setup: ComparisonOptions) -> Diff {
    let (mut by_section, mut by_cause, mut not_compared) = (Vec::new(), Vec::new(), Vec::new());
    if !changes.paths.is_empty() {
        let revisions = SnapshotComparison::new(changes, setup);
        let mut section_changes = revisions.section_changes();
        narrowing::mark(&revisions, &mut section_changes);
        not_compared = changed_rules_without_files(&revisions);
        let skill_changes = skills::changes(changes, &revisions::tools(changes));
        by_section =
            merge_into_reported_changes(&revisions, &section_changes, Grouping::BySection, skill_changes.clone());
        by_cause = merge_into_reported_changes(&revisions, &section_changes, Grouping::ByCause, skill_changes);
    }
    Diff {
        snapshot_names: ["before".into(), "after".into()],
        by_section,
        by_cause,
        changed_rules_without_files: not_compared,
        startup_bytes_by_tool: startup_bytes_by_tool(changes),
        findings: Vec::new(),
    }
}

/// Returns the rules whose text changed, and that apply to no file in either snapshot.
fn changed_rules_without_files(revisions: &SnapshotComparison) -> Vec<String> {
    let Changes { paths, renames, .. } = revisions.changes;
    let is_rule = |file: &&String| {
        (0..2)
            .flat_map(|version| revisions.documents_by_file(version).of_file(file))
            .any(|document| document.kind == model::Kind::Rule)
    };
    let mut rules: BTreeSet<&str> = paths.iter().filter(is_rule).map(String::as_str).collect();
    let partition = &revisions.comparison.partition;
    // Remove each rule that is in some chain of either snapshot.
    for side in revisions.agents.iter().flat_map(|agent| agent.sides) {
        if rules.is_empty() {
            break;
        }
        for groups in revisions.comparison.groups_by_classes(&[side]) {
            for entry in partition
                .class(side, groups[0])
                .iter()
                .flat_map(|class| &class.chain.documents)
            {
                rules.remove(entry.document.real.as_str());
            }
        }
    }
    let old_paths: BTreeMap<&str, &str> = renames.iter().map(|(old, new)| (new.as_str(), old.as_str())).collect();
    // Version 0 is the old snapshot and version 1 the new one. The checksum ignores line endings,
    // blank lines and trailing spaces.
    let is_changed = |file: &&str| {
        let versions = [(0, *old_paths.get(file).unwrap_or(file)), (1, *file)];
        let [old, new] = versions.map(|(version, file)| {
            revisions
                .view(version)
                .inspect_text(file, |text| stamp::checksum([text]))
        });
        old != new && !renames.contains_key(*file)
    };
    rules.into_iter().filter(is_changed).map(String::from).collect()
}

/// Returns how much each tool in use loads at startup, before and after the change.
pub fn startup_bytes_by_tool(changes: &Changes) -> Vec<StartupBytes> {
    let launch_of_tool = |loader: &'static dyn Loader| {
        // The three empty paths all mean the project root: the target, the nearest folder with documents, and the start
        // folder.
        let startup_bytes = |view: &View| {
            file_classes::chain_structure(view, loader, &Target::folder_at(""), "", "").bytes_loaded_at_start()
        };
        StartupBytes {
            tool: loader.tool(),
            before: startup_bytes(&changes.before),
            after: startup_bytes(&changes.after),
        }
    };
    revisions::tools(changes).into_iter().map(launch_of_tool).collect()
}

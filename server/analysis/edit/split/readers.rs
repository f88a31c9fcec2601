//! Finds the agents that get a document today, and so must go on getting a section that leaves it.

use std::collections::BTreeSet;

use super::SplitRefusal;
use crate::analysis::compare::Attribution;
use crate::analysis::compare::diff::{ComparedAgent, SnapshotComparison};
use crate::analysis::edit::target::whole_folders;
use crate::analysis::index::generated;
use crate::analysis::resolve::file_classes::Detection;
use crate::analysis::resolve::hook_chain;
use crate::db::View;
use crate::model::{Extent, RealPath, Tool};
use crate::syntax::glob::Shape;
use crate::tools::{self, Loader};

/// The tools that load the document being split, for at least one file in the split's scope.
pub struct DocumentReaders {
    /// The tools' loaders. Tools with a folder file come first, because other tools may read that file too.
    pub loaders: Vec<&'static dyn Loader>,
    /// The number of files in the scope for which a tool loads the document.
    pub files: usize,
}

/// Finds the tools that load a document before the split. `document_paths` are its path and those of its hard links.
pub fn readers(
    revisions: &SnapshotComparison,
    document_paths: &BTreeSet<RealPath>,
) -> Result<DocumentReaders, SplitRefusal> {
    let (comparison, mut loaders) = (&revisions.comparison, Vec::<&dyn Loader>::new());
    let (mut has_reader, mut groups_in_scope) = (false, BTreeSet::new());
    for agent in &revisions.agents {
        // A group is a set of files that have the same chains. A delivery is a document as an agent receives it, and
        // `sides[0]` is the agent before the split.
        for (group_index, group) in comparison.partition.groups.iter().enumerate() {
            let mut deliveries = comparison.deliveries(agent.sides[0], group_index).iter();
            if revisions.detection(agent, group_index) == Detection::Absent
                || !deliveries.any(|delivery| document_paths.contains(&delivery.document().real))
            {
                continue;
            }
            has_reader = true;
            if group.is_in_scope {
                groups_in_scope.insert(group_index);
                let is_new = loaders.last().is_none_or(|last| last.tool() != agent.loader.tool());
                loaders.extend(is_new.then_some(agent.loader));
            }
        }
    }
    loaders.sort_by_key(|loader| {
        loader
            .sync_target()
            .is_none_or(|sync_target| sync_target.folder_file.is_none())
    });
    match loaders.is_empty() {
        true if has_reader => Err(SplitRefusal::NoFiles),
        true => Err(SplitRefusal::NoReader),
        false => Ok(DocumentReaders {
            loaders,
            files: comparison.partition.files_of(groups_in_scope).count,
        }),
    }
}

/// Returns the tools that lose some of the document's text for a file of the scope.
pub fn tools_losing_text(revisions: &SnapshotComparison, document_paths: &BTreeSet<RealPath>) -> Vec<&'static Tool> {
    let comparison = &revisions.comparison;
    let loses_text = |agent: &&ComparedAgent| {
        let is_in_scope = |group: &usize| {
            comparison.partition.groups[*group].is_in_scope && revisions.detection(agent, *group) != Detection::Absent
        };
        let differences = comparison.differences(&agent.sides, Attribution::EveryDocumentWithSection);
        // Side 1 is the agent after the split.
        let mut losses = differences
            .iter()
            .filter(|difference| difference.sides_without_text.has(1));
        losses
            .any(|loss| document_paths.contains(&loss.delivery.document().real) && loss.groups.iter().any(is_in_scope))
    };
    revisions
        .agents
        .iter()
        .filter(loses_text)
        .map(|agent| agent.loader.tool())
        .collect()
}

/// Returns the tools that would lose the section at the next `sync`: they get `document` through a generated copy, and
/// cannot limit a rule to `shapes`. A tool that gets its rules from the whichrules hook is not included.
pub fn tools_losing_at_next_sync(view: &View, document: &RealPath, shapes: &[Shape]) -> Vec<&'static Tool> {
    let stamps = generated::all(view).into_values().map(|stamped| stamped.stamp);
    let target_tool_ids: BTreeSet<String> = stamps
        .filter(|stamp| {
            stamp.source_checksum.is_some() && stamp.sources.iter().any(|source| source == document.as_str())
        })
        .map(|stamp| stamp.to)
        .collect();
    let needed_extent = match whole_folders(view, shapes) {
        Some(_) => Extent::Folders,
        None => Extent::Patterns,
    };
    let loaders = target_tool_ids.iter().filter_map(|id| tools::by_id(id));
    loaders
        .filter(|loader| {
            loader.narrowest_extent() < needed_extent && !hook_chain::delivers_all_rules(view, loader.tool())
        })
        .map(|loader| loader.tool())
        .collect()
}

//! Finds the agents that get a document today, and so must go on getting a section that leaves it.

use std::collections::BTreeSet;

use super::Refusal;
use crate::analysis::compare::Attribution;
use crate::analysis::compare::diff::{Agent, Revisions};
use crate::analysis::edit::target::whole_folders;
use crate::analysis::index::generated;
use crate::analysis::resolve::file_classes::Detection;
use crate::analysis::resolve::hook_chain;
use crate::db::View;
use crate::model::{Extent, RealPath, Tool};
use crate::syntax::glob::Shape;
use crate::tools::{self, Loader};

/// The tools that get a document for files of the scope.
pub struct DocumentReaders {
    /// The tools' loaders. Tools whose files other tools also read come first.
    pub loaders: Vec<&'static dyn Loader>,
    /// The number of files in the scope that get the document.
    pub files: usize,
}

/// Finds the tools that get a document in the old snapshot. `names` are the document's paths.
pub fn readers(revisions: &Revisions, names: &BTreeSet<RealPath>) -> Result<DocumentReaders, Refusal> {
    let (comparison, mut loaders) = (&revisions.comparison, Vec::<&dyn Loader>::new());
    let (mut has_reader, mut groups_in_scope) = (false, BTreeSet::new());
    for agent in &revisions.agents {
        for (group_index, group) in comparison.partition.groups.iter().enumerate() {
            let mut deliveries = comparison.deliveries(agent.sides[0], group_index).iter();
            if revisions.detection(agent, group_index) == Detection::Absent
                || !deliveries.any(|delivery| names.contains(&delivery.document().real))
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
    loaders.sort_by_key(|loader| loader.sync_target().is_none_or(|places| places.folder_file.is_none()));
    match loaders.is_empty() {
        true if has_reader => Err(Refusal::NoFiles),
        true => Err(Refusal::NoReader),
        false => Ok(DocumentReaders {
            loaders,
            files: comparison.partition.files_of(groups_in_scope).count,
        }),
    }
}

/// Returns the tools that lose some of the document's text for a file of the scope.
pub fn losing(revisions: &Revisions, names: &BTreeSet<RealPath>) -> Vec<&'static Tool> {
    let comparison = &revisions.comparison;
    let loses = |agent: &&Agent| {
        let is_in_scope = |group: &usize| {
            comparison.partition.groups[*group].is_in_scope && revisions.detection(agent, *group) != Detection::Absent
        };
        let differences = comparison.differences(&agent.sides, Attribution::EachDocument);
        let mut losses = differences.iter().filter(|difference| difference.lacking.has(1));
        losses.any(|loss| names.contains(&loss.delivery.document().real) && loss.groups.iter().any(is_in_scope))
    };
    revisions
        .agents
        .iter()
        .filter(loses)
        .map(|agent| agent.loader.tool())
        .collect()
}

/// Returns the tools that get the document through a generated copy, and to which `sync` could not give this scope.
pub fn left_at_next_sync(view: &View, document: &RealPath, shapes: &[Shape]) -> Vec<&'static Tool> {
    let stamps = generated::all(view).into_values().map(|found| found.stamp);
    let targets: BTreeSet<String> = stamps
        .filter(|stamp| stamp.source_sum.is_some() && stamp.sources.iter().any(|source| source == document.as_str()))
        .map(|stamp| stamp.to)
        .collect();
    let needed = match whole_folders(view, shapes) {
        Some(_) => Extent::Folders,
        None => Extent::Patterns,
    };
    let loaders = targets.iter().filter_map(|id| tools::by_id(id));
    loaders
        .filter(|loader| loader.narrowest_extent() < needed && !hook_chain::serves(view, loader.tool()))
        .map(|loader| loader.tool())
        .collect()
}

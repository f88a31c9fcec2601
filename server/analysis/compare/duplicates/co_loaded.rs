//! Finds the documents that govern some file together, whichever agents load them.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::compare::Partition;
use crate::analysis::config;
use crate::analysis::index::{inventory, privacy};
use crate::analysis::resolve::file_classes::FileClasses;
use crate::db::View;
use crate::model::{Chain, NamedPath, RealPath, Reason, Tool};
use crate::tools::{self, Role};

/// A set of tools, with a bit for each of [`tools::ALL`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ToolSet(u32);

impl ToolSet {
    /// Returns the set that contains just `tool`.
    pub fn only(tool: &Tool) -> Self {
        Self(1 << tools::rank(tool))
    }

    pub fn add(&mut self, others: Self) {
        self.0 |= others.0;
    }

    /// Returns the intersection of the two sets.
    pub fn intersection(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn list(self) -> Vec<&'static Tool> {
        let all = tools::ALL.iter().enumerate();
        let members = all.filter(|(bit, _)| self.0 & (1 << bit) != 0);
        members.map(|(_, loader)| loader.tool()).collect()
    }
}

/// A document in a [`CoLoaded`] set. A file is a separate member for each path by which it is loaded, and for each
/// offset at which a size limit cuts it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CoLoadedDocument {
    pub path: NamedPath,
    pub real: RealPath,
    /// The offset at which the tools stop reading, or `u64::MAX` if they read the whole file.
    pub end: u64,
}

/// Documents that govern the same files, each with the tools that load it.
pub type CoLoaded = Vec<(CoLoadedDocument, ToolSet)>;

/// Returns the sets of documents that together govern some file of these folders.
pub fn in_folders(view: &View, folders: &[String]) -> BTreeSet<CoLoaded> {
    let ids_in_use = inventory::tools_in_use(view);
    let loaders = tools::ALL
        .iter()
        .filter(|loader| ids_in_use.contains(loader.tool().id) && loader.role() != Role::Convention);
    let tools = loaders
        .map(|loader| FileClasses::where_active_or_implied(*loader))
        .collect();
    document_sets_in_partition(view, &Partition::of_tools(view, tools, folders))
}

/// Like [`in_folders`], for files that are already partitioned into groups with the same chains.
pub fn document_sets_in_partition(view: &View, partition: &Partition) -> BTreeSet<CoLoaded> {
    let members_of_group = |group| {
        let classes_started_at_root = partition.classes(group).filter(|class| class.start_folder.is_empty());
        members(view, classes_started_at_root.map(|class| &class.chain))
    };
    let sets = (0..partition.groups.len()).map(members_of_group);
    sets.filter(|members| members.len() > 1).collect()
}

/// Returns the documents of `chains`, without personal documents, their imports, and files that the configuration
/// excludes.
fn members<'a>(view: &View, chains: impl Iterator<Item = &'a Chain>) -> CoLoaded {
    let (config, mut members) = (config::get(view), BTreeMap::<CoLoadedDocument, ToolSet>::new());
    for chain in chains.filter(|chain| role(chain.tool) != Role::Convention) {
        let (tool_set, mut personal_files) = (ToolSet::only(chain.tool), Vec::new());
        for entry in &chain.documents {
            let document = &entry.document;
            let is_imported_by_personal =
                matches!(&entry.reason, Reason::Import { importer, .. } if personal_files.contains(&&importer.real));
            if is_imported_by_personal || privacy::has_personal_name(view, &document.path) {
                personal_files.push(&document.real);
            } else if document.contents.is_some() && !config.excludes(&document.path) {
                let member = CoLoadedDocument {
                    path: document.path.clone(),
                    real: document.real.clone(),
                    end: entry.truncated_to_bytes.unwrap_or(u64::MAX),
                };
                members.entry(member).or_default().add(tool_set);
            }
        }
    }
    members.into_iter().collect()
}

/// Returns whether a tool is an agent, a program that keeps documents for agents, or only a file convention.
pub fn role(tool: &Tool) -> Role {
    tools::by_id(tool.id).map_or(Role::Agent, |loader| loader.role())
}

//! Counts the conversations that listed and used each of the project's skills, commands and sub-agents.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::conversations::Context;
use crate::analysis::resolve::catalog;
use crate::db::View;
use crate::model::Item;
use crate::model::transcript::{CatalogEntry, EventKind};
use crate::syntax::path;
use crate::tools::Loader;

/// The number of conversations that listed one item, and that used it.
pub struct ItemUsage {
    pub item: Item,
    pub listed: usize,
    pub used: usize,
}

/// The project's skills, commands and sub-agents for one agent, with their counts so far.
pub struct ItemCounts {
    pub all: Vec<ItemUsage>,
    /// The index in `all` for each way in which a transcript may name an item.
    indexes: FxHashMap<CatalogEntry, usize>,
}

impl ItemCounts {
    pub fn of(view: &View, loader: &'static dyn Loader) -> Self {
        let mut counts = Self {
            all: Vec::new(),
            indexes: Default::default(),
        };
        let mut items: Vec<Item> = catalog::folders(view)
            .iter()
            .flat_map(|folder| catalog::in_folder(view, loader, folder).items)
            .collect();
        // A name belongs to the item that is listed under it.
        items.sort_by_key(|item| item.left_out.is_some());
        for item in items {
            let file = CatalogEntry::SkillInFile(item.document.real.to_string());
            if !counts.indexes.contains_key(&file) {
                let name = if item.is_agent() {
                    CatalogEntry::AgentNamed
                } else {
                    CatalogEntry::SkillNamed
                };
                counts
                    .indexes
                    .entry(name(item.name.clone()))
                    .or_insert(counts.all.len());
                counts.indexes.insert(file, counts.all.len());
                counts.all.push(ItemUsage {
                    item,
                    listed: 0,
                    used: 0,
                });
            }
        }
        counts
    }

    pub fn add_conversation(&mut self, view: &View, contexts: &[Context]) {
        let (mut listed, mut used) = (Vec::new(), Vec::new());
        for event in contexts.iter().flat_map(|context| &context.events) {
            match &event.kind {
                EventKind::Listed(entry) => listed.push(entry),
                EventKind::Used(entry) => used.push(entry),
                _ => {}
            }
        }
        let (listed, used) = (
            self.indexes_of(view, &listed, /* is_listing */ true),
            self.indexes_of(view, &used, false),
        );
        listed.into_iter().for_each(|index| self.all[index].listed += 1);
        used.into_iter().for_each(|index| self.all[index].used += 1);
    }

    /// Returns the items that the entries mean. Several skills can have one name, so a skill's file overrules its name.
    /// In a listing, the root's skill is there beside a subfolder's.
    fn indexes_of(&self, view: &View, entries: &[&CatalogEntry], is_listing: bool) -> BTreeSet<usize> {
        let folder_names: BTreeSet<&str> = (entries.iter())
            .filter_map(|entry| match entry {
                CatalogEntry::SkillInFile(file) => Some(path::name(path::parent(file))),
                _ => None,
            })
            .collect();
        let index_of = |entry: &&CatalogEntry| match entry {
            CatalogEntry::SkillInFile(file) if path::is_absolute(file) => None,
            CatalogEntry::SkillInFile(file) => self.indexes.get(&CatalogEntry::SkillInFile(
                view.real_path_even_if_missing(file).to_string(),
            )),
            CatalogEntry::SkillNamed(name) => self.indexes.get(*entry).filter(|index| {
                let is_root_skill = self.all[**index].item.document.scope.folder().is_empty();
                !folder_names.contains(name.as_str()) || is_listing && is_root_skill
            }),
            CatalogEntry::AgentNamed(_) => self.indexes.get(*entry),
        };
        entries.iter().filter_map(index_of).copied().collect()
    }
}

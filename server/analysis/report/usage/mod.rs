//! Counts what the agents' own transcripts show: which documents loaded, which skills were used, and which rules were
//! missing when a file was edited.

mod conversations;
pub mod one_path;
mod predictions;
mod timeline;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;
use rustc_hash::FxHashMap;

use crate::analysis::index::inventory::Inventory;
use crate::analysis::resolve::catalog;
use crate::db::{ToolChoice, View};
use crate::model::transcript::{CatalogEntry, EventKind};
use crate::model::{Activation, Document, Item, RealPath, Tool};
use crate::syntax::path;
use crate::tools::{self, Loader};
use conversations::{Context, Conversations};
use predictions::Predictions;
use timeline::Timeline;

pub use predictions::Prediction;
pub use timeline::MissCause;

/// What one agent's transcripts show for a project. Every count is of conversations.
pub struct Usage {
    pub tool: &'static Tool,
    /// The conversations that were understood. Only they are counted anywhere else.
    pub conversations: usize,
    pub unreadable: usize,
    pub documents: BTreeMap<RealPath, DocumentUsage>,
    /// The skills, commands and sub-agents that were listed or used.
    pub items: Vec<ItemUsage>,
    /// The misses, the most frequent first, and those that would not happen today last.
    pub misses: Vec<Miss>,
}

#[derive(Default)]
pub struct DocumentUsage {
    pub loaded: usize,
    pub last: Option<Timestamp>,
}

pub struct ItemUsage {
    pub item: Item,
    pub listed: usize,
    pub used: usize,
}

/// A document without which an agent edited files that it was meant for.
pub struct Miss {
    pub document: Rc<Document>,
    pub cause: MissCause,
    pub conversations: usize,
    pub files: BTreeSet<String>,
}

/// Returns the usage of each agent whose transcripts whichrules can read, for the conversations that went on after
/// `since`. The view must include the user's files.
pub fn usage(view: &View, root: &Path, since: Option<Timestamp>) -> Vec<Usage> {
    let read = read_conversations(view, root, since).into_iter();
    read.map(|(conversations, predictions)| count(&conversations, &predictions))
        .collect()
}

/// Reads the conversations of the chosen agents, or of all.
fn read_conversations<'a>(
    view: &'a View,
    root: &'a Path,
    since: Option<Timestamp>,
) -> Vec<(Conversations, Predictions<'a>)> {
    let is_chosen = |loader: &&'static dyn Loader| match &view.tools {
        ToolChoice::Only(ids) => ids.iter().any(|id| id == loader.tool().id),
        _ => true,
    };
    let loaders: Vec<_> = tools::ALL.iter().copied().filter(is_chosen).collect();
    let with_predictions = |mut conversations: Conversations| {
        let predictions = Predictions::new(view, root, conversations.loader);
        let lacks_record = |_: &String, contexts: &mut Vec<Context>| {
            contexts
                .iter()
                .any(|context| hides_launch_documents(context, &predictions))
        };
        let ids: Vec<String> = conversations
            .by_id
            .extract_if(.., lacks_record)
            .map(|(id, _)| id)
            .collect();
        conversations.unreadable.extend(ids);
        (conversations, predictions)
    };
    conversations::read(view, root, &loaders, since)
        .into_iter()
        .map(with_predictions)
        .collect()
}

/// Whether a transcript names no document at the start although there was one to load, so that its format must be one
/// that does not record them.
fn hides_launch_documents(context: &Context, predictions: &Predictions) -> bool {
    if context.records_launch_documents || context.is_sub_agent {
        return false;
    }
    let chain = predictions.launch_chain(&context.start_folder);
    let mut at_launch = chain
        .documents
        .iter()
        .filter(|entry| entry.activation == Activation::Always);
    context.events.first().is_none_or(|first| {
        at_launch.any(|entry| {
            entry.document.path.is_outside_project() || !predictions.is_added_since(&entry.document.real, first.time)
        })
    })
}

fn count(conversations: &Conversations, predictions: &Predictions) -> Usage {
    let (view, loader) = (predictions.view, conversations.loader);
    let mut usage = Usage {
        tool: loader.tool(),
        conversations: conversations.by_id.len(),
        unreadable: conversations.unreadable.len(),
        documents: BTreeMap::new(),
        items: Vec::new(),
        misses: Vec::new(),
    };
    if conversations.by_id.is_empty() {
        return usage;
    }
    for document in Inventory::of_project_and_extra_folders(view, []).documents() {
        if document.tool == loader.tool() && document.kind.is_instructions() && document.loads() {
            usage.documents.entry(document.real.clone()).or_default();
        }
    }
    let (mut items, mut misses) = (ItemCounts::of(view, loader), Vec::new());
    for contexts in conversations.by_id.values() {
        let timelines: Vec<Timeline> = contexts
            .iter()
            .map(|context| Timeline::of(context, predictions))
            .collect();
        let mut last_loads = BTreeMap::<&RealPath, Timestamp>::new();
        for (file, loads) in timelines.iter().flat_map(|timeline| &timeline.loads) {
            for load in loads {
                last_loads
                    .entry(file)
                    .and_modify(|last| *last = load.time.max(*last))
                    .or_insert(load.time);
            }
        }
        for (file, time) in last_loads {
            let document = usage.documents.entry(file.clone()).or_default();
            (document.loaded, document.last) = (document.loaded + 1, document.last.max(Some(time)));
        }
        items.add_conversation(view, contexts);
        misses.extend(
            merged(timelines.iter().flat_map(|timeline| misses_in(timeline, predictions)))
                .into_iter()
                .map(|miss| Miss {
                    conversations: 1,
                    ..miss
                }),
        );
    }
    usage.items = items
        .all
        .into_iter()
        .filter(|item| item.listed + item.used > 0)
        .collect();
    usage.misses = merged(misses.into_iter());
    usage.misses.sort_by_key(|miss| {
        (
            matches!(miss.cause, MissCause::ProjectDiffered),
            Reverse(miss.conversations),
        )
    });
    usage
}

/// Returns a miss for each document that the agent lacked when it last edited a file.
fn misses_in(timeline: &Timeline, predictions: &Predictions) -> Vec<Miss> {
    let mut misses = Vec::new();
    for (file, last_edit) in timeline
        .touches
        .iter()
        .filter_map(|(file, touches)| Some((*file, *touches.edits.last()?)))
    {
        for expected in predictions.expected_for(&timeline.context.start_folder, file).iter() {
            misses.extend(timeline.miss(predictions, expected, file, last_edit).map(|cause| Miss {
                document: expected.document.clone(),
                cause,
                conversations: 1,
                files: BTreeSet::from([file.to_owned()]),
            }));
        }
    }
    misses
}

/// Adds up the misses that have one document and one kind of cause.
fn merged(misses: impl Iterator<Item = Miss>) -> Vec<Miss> {
    let mut by_document = BTreeMap::<RealPath, Vec<Miss>>::new();
    for miss in misses {
        let known = by_document.entry(miss.document.real.clone()).or_default();
        match known
            .iter_mut()
            .find(|other| discriminant(&other.cause) == discriminant(&miss.cause))
        {
            Some(other) => {
                other.conversations += miss.conversations;
                other.files.extend(miss.files);
            }
            None => known.push(miss),
        }
    }
    by_document.into_values().flatten().collect()
}

/// The project's skills, commands and sub-agents for one agent, with their counts so far.
struct ItemCounts {
    all: Vec<ItemUsage>,
    /// The index in `all` for each way in which a transcript may name an item.
    indexes: FxHashMap<CatalogEntry, usize>,
}

impl ItemCounts {
    fn of(view: &View, loader: &'static dyn Loader) -> Self {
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

    fn add_conversation(&mut self, view: &View, contexts: &[Context]) {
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

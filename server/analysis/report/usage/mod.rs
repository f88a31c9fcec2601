//! Counts what the agents' own transcripts show: which documents loaded, which skills were used, and which rules were
//! missing when a file was edited.

mod conversations;
mod items;
mod misses;
pub mod one_path;
mod predictions;
mod timeline;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;

use crate::analysis::index::inventory::Inventory;
use crate::db::{ToolChoice, View};
use crate::host::modified_at;
use crate::model::{Activation, RealPath, Tool};
use crate::tools::{self, Loader};
use conversations::{Context, Conversations};
use items::ItemCounts;
use misses::{Miss, merged, misses_in};
use predictions::Predictions;
use timeline::Timeline;

pub use items::ItemUsage;
pub use predictions::Prediction;
pub use timeline::MissCause;

/// What one agent's transcripts show for a project. Every count is of conversations.
pub struct Usage {
    pub tool: &'static Tool,
    /// The conversations that were understood. Only they are counted anywhere else.
    pub conversations: usize,
    pub unreadable: usize,
    /// How many of the unreadable conversations name no folder, and so may belong to another project.
    pub without_folder: usize,
    pub documents: BTreeMap<RealPath, DocumentUsage>,
    /// The skills, commands and sub-agents that were listed or used.
    pub items: Vec<ItemUsage>,
    /// The misses, the most frequent first, and those that would not happen today last.
    pub misses: Vec<Miss>,
}

/// The number of conversations that loaded a document, and the time of the last load.
#[derive(Default)]
pub struct DocumentUsage {
    pub loaded: usize,
    pub last: Option<Timestamp>,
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
    let Some(start_time) = context.events.first().map(|first| first.time) else {
        return at_launch.next().is_some();
    };
    at_launch.any(|entry| match entry.document.path.is_outside_project() {
        true => modified_at(Path::new(entry.document.real.as_str())).is_none_or(|modified| modified <= start_time),
        false => !predictions.is_added_since(&entry.document.real, start_time),
    })
}

fn count(conversations: &Conversations, predictions: &Predictions) -> Usage {
    let (view, loader) = (predictions.view, conversations.loader);
    let mut usage = Usage {
        tool: loader.tool(),
        conversations: conversations.by_id.len(),
        unreadable: conversations.unreadable.len(),
        without_folder: conversations.without_folder,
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

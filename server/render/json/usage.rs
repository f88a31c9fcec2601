//! The JSON of `usage` and `explain --recorded`.

use jiff::Timestamp;
use serde::Serialize;

use crate::analysis::report::usage::one_path::{LastTouch, Recorded, Row, Verdict};
use crate::analysis::report::usage::{MissCause, Prediction, Usage};
use crate::db::View;
use crate::model::Target;
use crate::model::transcript::Trigger;
use crate::render::reports::usage::{causes, one_path};

#[derive(Default, Serialize)]
pub struct UsageJson {
    tools: Vec<ToolJson>,
    documents: Vec<DocumentJson>,
    /// The skills and commands.
    skills: Vec<ItemJson>,
    /// The sub-agents.
    agents: Vec<ItemJson>,
    misses: Vec<MissJson>,
}

#[derive(Serialize)]
struct ToolJson {
    tool: &'static str,
    conversations: usize,
    unreadable: usize,
}

#[derive(Serialize)]
struct DocumentJson {
    tool: &'static str,
    path: String,
    loaded: usize,
    last: Option<String>,
}

#[derive(Serialize)]
struct ItemJson {
    tool: &'static str,
    name: String,
    path: String,
    listed: usize,
    used: usize,
    /// The size of the item's entry in the listing.
    bytes: u64,
}

#[derive(Serialize)]
struct MissJson {
    tool: &'static str,
    document: String,
    conversations: usize,
    examples: Vec<String>,
    cause: String,
    remedy: Option<String>,
}

pub fn report(view: &View, agents: &[Usage]) -> UsageJson {
    const MAX_EXAMPLES: usize = 3;
    let mut json = UsageJson::default();
    for usage in agents {
        let tool = usage.tool.id;
        json.tools.push(ToolJson {
            tool,
            conversations: usage.conversations,
            unreadable: usage.unreadable,
        });
        json.documents
            .extend(usage.documents.iter().map(|(file, document)| DocumentJson {
                tool,
                path: file.to_string(),
                loaded: document.loaded,
                last: document.last.map(to_the_second),
            }));
        for counted in &usage.items {
            let list = if counted.item.is_agent() {
                &mut json.agents
            } else {
                &mut json.skills
            };
            list.push(ItemJson {
                tool,
                name: counted.item.name.clone(),
                path: counted.item.document.path.to_string(),
                listed: counted.listed,
                used: counted.used,
                bytes: counted.item.bytes,
            });
        }
        for miss in &usage.misses {
            let (cause, remedy) = causes::cause_and_remedy(view, usage.tool, &miss.document, &miss.cause);
            json.misses.push(MissJson {
                tool,
                document: miss.document.path.to_string(),
                conversations: miss.conversations,
                examples: miss.files.iter().take(MAX_EXAMPLES).cloned().collect(),
                cause,
                remedy,
            });
        }
    }
    json
}

#[derive(Serialize)]
pub struct RecordedJson {
    pub results: Vec<PathJson>,
}

#[derive(Serialize)]
pub struct PathJson {
    path: String,
    unreadable: usize,
    conversation: Option<ConversationJson>,
}

#[derive(Serialize)]
struct ConversationJson {
    tool: &'static str,
    tool_version: Option<String>,
    file: String,
    time: String,
    edited: bool,
    documents: Vec<RowJson>,
}

#[derive(Serialize)]
struct RowJson {
    path: String,
    recorded: Option<&'static str>,
    predicted: Option<&'static str>,
    before_first_edit: Option<bool>,
    changed_since: bool,
    /// Whether the record contradicts the prediction, although nothing has changed since.
    disagrees: bool,
    cause: Option<String>,
}

pub fn recorded(view: &View, target: &Target, recorded: &Recorded) -> PathJson {
    let conversation = |last: &LastTouch| {
        let row = |row: &Row| RowJson {
            path: row.file.to_string(),
            recorded: row.load.as_ref().map(|load| trigger_name(load.trigger)),
            predicted: match row.expected {
                Some((_, Prediction::Loads(trigger))) => Some(trigger_name(trigger)),
                _ => None,
            },
            before_first_edit: row.is_before_first_edit,
            changed_since: row.load.as_ref().is_some_and(|load| load.is_changed_since)
                || matches!(
                    row.verdict,
                    Verdict::AddedSince | Verdict::NoLongerLoads | Verdict::Missed(MissCause::ProjectDiffered)
                ),
            disagrees: matches!(
                row.verdict,
                Verdict::LoadedUnexpectedly | Verdict::Missed(MissCause::ModelIsWrong(_))
            ),
            cause: one_path::explanation(view, last, row).map(|(why, _)| why),
        };
        ConversationJson {
            tool: last.tool.id,
            tool_version: last.agent_version.clone(),
            file: last.file.clone(),
            time: to_the_second(last.time),
            edited: last.is_edited,
            documents: last.rows.iter().map(row).collect(),
        }
    };
    PathJson {
        path: target.display_path().to_owned(),
        unreadable: recorded.unreadable,
        conversation: recorded.last.as_ref().map(conversation),
    }
}

fn trigger_name(trigger: Trigger) -> &'static str {
    match trigger {
        Trigger::Launch => "always",
        Trigger::Touch => "on-touch",
        Trigger::Hook => "hook",
    }
}

fn to_the_second(time: Timestamp) -> String {
    format!("{time:.0}")
}

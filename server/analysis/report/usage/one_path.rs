//! Compares what loaded in the last conversation that touched a path with what whichrules predicts.

use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;

use super::conversations::Context;
use super::predictions::{Prediction, Predictions};
use super::timeline::{Load, MissCause, Timeline};
use crate::db::View;
use crate::model::transcript::{EventKind, Trigger};
use crate::model::{Document, RealPath, Target, Tool};
use crate::syntax::path;

/// The result of looking for a path in the transcripts.
pub struct Recorded {
    pub last: Option<LastTouch>,
    /// The number of conversations that were searched.
    pub conversations: usize,
    pub unreadable: usize,
    /// How many of the unreadable conversations name no folder.
    pub without_folder: usize,
}

/// The last context in which an agent read or edited a file at or below the path.
pub struct LastTouch {
    pub tool: &'static Tool,
    pub agent_version: Option<String>,
    pub file: String,
    pub time: Timestamp,
    pub start_folder: String,
    pub is_edited: bool,
    pub is_sub_agent: bool,
    pub is_in_other_worktree: bool,
    pub rows: Vec<Row>,
}

/// A document that loaded, or that was meant for the file.
pub struct Row {
    pub file: RealPath,
    /// The document and its prediction, unless it is not meant for the file today.
    pub expected: Option<(Rc<Document>, Prediction)>,
    /// The load that was in effect at the first edit, or else the first.
    pub load: Option<Load>,
    /// Whether the document loaded before the file's first edit. It is `None` without a load or an edit.
    pub is_before_first_edit: Option<bool>,
    pub verdict: Verdict,
}

/// How the record compares with the prediction.
pub enum Verdict {
    /// The agent had the document, as predicted.
    Agrees,
    Missed(MissCause),
    /// The project did not have the document yet.
    AddedSince,
    /// The document loaded and would not load today, and the project has changed.
    NoLongerLoads,
    /// The document loaded although whichrules predicts that it does not, so the model of the agent is wrong.
    LoadedUnexpectedly,
}

/// Finds the last conversation that touched `target`. The view must include the user's files.
pub fn recorded(view: &View, root: &Path, target: &Target) -> Recorded {
    let agents = super::read_conversations(view, root, None);
    let touches = agents.iter().flat_map(|(conversations, predictions)| {
        let contexts = conversations.by_id.values().flatten();
        contexts.filter_map(move |context| {
            Some((
                last_touch(context, target)?,
                context,
                conversations.loader.tool(),
                predictions,
            ))
        })
    });
    let last = touches.max_by_key(|((time, _), ..)| *time);
    Recorded {
        last: last.map(|((time, file), context, tool, predictions)| {
            let timeline = Timeline::of(context, predictions);
            LastTouch {
                tool,
                agent_version: context.agent_version.clone(),
                file: file.to_owned(),
                time,
                start_folder: context.start_folder.clone(),
                is_edited: !timeline.touches[file].edits.is_empty(),
                is_sub_agent: context.is_sub_agent,
                is_in_other_worktree: context.is_in_other_worktree,
                rows: rows(&timeline, predictions, file),
            }
        }),
        conversations: agents.iter().map(|(conversations, _)| conversations.by_id.len()).sum(),
        unreadable: agents
            .iter()
            .map(|(conversations, _)| conversations.unreadable.len())
            .sum(),
        without_folder: agents
            .iter()
            .map(|(conversations, _)| conversations.without_folder)
            .sum(),
    }
}

fn touched_file(kind: &EventKind) -> Option<&str> {
    match kind {
        EventKind::Read(file) | EventKind::Edited(file) => Some(file),
        _ => None,
    }
}

fn last_touch<'a>(context: &'a Context, target: &Target) -> Option<(Timestamp, &'a str)> {
    let mut touches = context
        .events
        .iter()
        .filter_map(|event| Some((event.time, touched_file(&event.kind)?)));
    touches.rfind(|(_, file)| path::contains(&target.path, file))
}

fn rows(timeline: &Timeline, predictions: &Predictions, file: &str) -> Vec<Row> {
    let (context, touches) = (timeline.context, &timeline.touches[file]);
    let (first_edit, start_time) = (touches.edits.first().copied(), timeline.time_at(0));
    let load_of = |document: &RealPath| {
        let loads = timeline.loads.get(document)?;
        let before_edit = loads
            .iter()
            .rfind(|load| first_edit.is_some_and(|edit| load.position < edit));
        before_edit.or(loads.first()).cloned()
    };
    let row = |document: &RealPath, expected, verdict| {
        let load = load_of(document);
        let is_before_first_edit = load.as_ref().zip(first_edit).map(|(load, edit)| load.position < edit);
        Row {
            file: document.clone(),
            expected,
            load,
            is_before_first_edit,
            verdict,
        }
    };
    let unexpected_load = |document: &RealPath, load: &Load| {
        let is_by_hook = load.trigger == Trigger::Hook;
        match is_by_hook || load.is_changed_since || timeline.project_may_have_differed(predictions, document, file) {
            true => Verdict::NoLongerLoads,
            false => Verdict::LoadedUnexpectedly,
        }
    };
    let all_expected = predictions.expected_for(&context.start_folder, file);
    let mut rows = Vec::new();
    for expected in all_expected.iter() {
        let document = &expected.document.real;
        // Without an edit, the question is whether the document loaded at all.
        let miss = match (first_edit, load_of(document)) {
            (None, Some(_)) => None,
            _ => timeline.miss(predictions, expected, file, first_edit.unwrap_or(context.events.len())),
        };
        let verdict = match (miss, load_of(document), &expected.prediction) {
            (Some(cause), ..) => Verdict::Missed(cause),
            (None, Some(load), Prediction::Missed { .. })
                if is_loaded_for(timeline, predictions, document, &load, file) =>
            {
                unexpected_load(document, &load)
            }
            (None, None, _) if predictions.is_added_since(document, start_time) => Verdict::AddedSince,
            _ => Verdict::Agrees,
        };
        rows.push(row(
            document,
            Some((expected.document.clone(), expected.prediction.clone())),
            verdict,
        ));
    }
    for (document, loads) in &timeline.loads {
        let is_listed = all_expected.iter().any(|expected| expected.document.real == *document);
        if let Some(load) = loads
            .iter()
            .find(|load| !is_listed && is_loaded_for(timeline, predictions, document, load, file))
        {
            rows.push(row(document, None, unexpected_load(document, load)));
        }
    }
    rows
}

/// Whether a document loaded at the start or because of `file`, and not because of another file.
fn is_loaded_for(timeline: &Timeline, predictions: &Predictions, document: &RealPath, load: &Load, file: &str) -> bool {
    let context = timeline.context;
    let mut earlier_files = context.events[..load.position]
        .iter()
        .rev()
        .filter_map(|event| touched_file(&event.kind));
    let loads_for = |other: &str| {
        let expected = predictions.expected_for(&context.start_folder, other);
        expected
            .iter()
            .any(|expected| expected.document.real == *document && matches!(expected.prediction, Prediction::Loads(_)))
    };
    load.trigger == Trigger::Launch || earlier_files.next() == Some(file) && !earlier_files.any(loads_for)
}

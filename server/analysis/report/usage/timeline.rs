//! Puts the loads and touches of one context in order, and compares them with the predictions.

use std::collections::BTreeMap;
use std::rc::Rc;

use jiff::Timestamp;

use super::conversations::Context;
use super::predictions::{Expected, Prediction, Predictions};
use crate::analysis::compare::drift::GapCause;
use crate::analysis::edit::text::with_edits;
use crate::analysis::resolve::hook_chain;
use crate::db::View;
use crate::model::transcript::{EventKind, LineHashes, Trigger};
use crate::model::{Activation, Document, Edit, Kind, RealPath, Tool};
use crate::syntax::{front_matter, markdown};

/// A load of a document into the context.
#[derive(Clone)]
pub struct Load {
    /// The index of the event.
    pub position: usize,
    pub time: Timestamp,
    pub trigger: Trigger,
    /// Whether the document now has other text than it had then.
    pub is_changed_since: bool,
}

/// The indexes of the events in which the agent read and edited one file.
#[derive(Default)]
pub struct Touches {
    pub reads: Vec<usize>,
    pub edits: Vec<usize>,
}

/// The events of a context, by the file that they are about.
pub struct Timeline<'a> {
    pub context: &'a Context,
    pub loads: BTreeMap<RealPath, Vec<Load>>,
    pub touches: BTreeMap<&'a str, Touches>,
    compactions: Vec<usize>,
    /// Whether the agent was given lines that no document has today.
    has_unknown_text: bool,
}

/// Why an agent did not have a document when it edited a file.
#[derive(Clone)]
pub enum MissCause {
    /// whichrules predicts that the agent does not get the document.
    Predicted {
        cause: GapCause,
        receiving_tools: Vec<&'static Tool>,
    },
    LoadedAfterEdit,
    DroppedAtCompaction,
    /// The agent wrote the file without having read it.
    FileNotRead,
    NotDeliveredByHook,
    TooLargeForHook,
    InSubAgent,
    /// The document loads now, and the project's documents or settings may not have been those of today.
    ProjectDiffered,
    /// The document should have loaded, so the model of the agent in this version is wrong.
    ModelIsWrong(Option<String>),
}

impl<'a> Timeline<'a> {
    pub fn of(context: &'a Context, predictions: &Predictions) -> Self {
        let view = predictions.view;
        let mut timeline = Self {
            context,
            loads: BTreeMap::new(),
            touches: BTreeMap::new(),
            compactions: Vec::new(),
            has_unknown_text: false,
        };
        for (position, event) in context.events.iter().enumerate() {
            let mut add_load = |file: RealPath, trigger, is_changed_since| {
                let load = Load {
                    position,
                    time: event.time,
                    trigger,
                    is_changed_since,
                };
                timeline.loads.entry(file).or_default().push(load);
            };
            match &event.kind {
                // A line in a delivered document may look like a label.
                EventKind::Loaded { file, lines: None, .. } if !view.has(file) => {}
                EventKind::Loaded { file, trigger, lines } => {
                    let is_changed = match lines {
                        Some(lines) => !view.memo(file, possible_readings).contains(lines),
                        None => predictions.is_modified_since(file, event.time),
                    };
                    add_load(view.real_path_even_if_missing(file), *trigger, is_changed);
                }
                EventKind::LoadedJoinedText(lines) => {
                    let (documents, has_unknown_text) =
                        documents_in_joined_text(predictions, &context.start_folder, lines, event.time);
                    timeline.has_unknown_text |= has_unknown_text;
                    for (file, is_changed) in documents {
                        add_load(file, Trigger::Launch, is_changed);
                    }
                }
                EventKind::Read(file) => timeline.touches.entry(file).or_default().reads.push(position),
                EventKind::Edited(file) => timeline.touches.entry(file).or_default().edits.push(position),
                EventKind::Compacted => timeline.compactions.push(position),
                EventKind::Listed(_) | EventKind::Used(_) | EventKind::Failed => {}
            }
        }
        timeline
    }

    /// Returns the time of an event, or of the last one if `position` is past the end.
    pub fn time_at(&self, position: usize) -> Timestamp {
        let events = &self.context.events;
        events
            .get(position)
            .or(events.last())
            .map_or(Timestamp::MIN, |event| event.time)
    }

    /// Whether something that decides if `document` loads for `file` may have been different in this context.
    pub fn project_may_have_differed(&self, predictions: &Predictions, document: &RealPath, file: &str) -> bool {
        let start_time = self.time_at(0);
        self.context.is_in_other_worktree
            || self.has_unknown_text
            || self.loads.keys().any(|file| !predictions.view.has(file))
            || predictions.is_modified_since(document, start_time)
            || predictions.may_differ_since(file, start_time)
    }

    /// Returns why the agent lacked a document at the event `position`, which is about `file`. Returns `None` if it had
    /// the document, or if the project did not have it yet.
    pub fn miss(
        &self,
        predictions: &Predictions,
        expected: &Expected,
        file: &str,
        position: usize,
    ) -> Option<MissCause> {
        let document = &expected.document.real;
        let loads = self.loads.get(document).map_or(&[][..], Vec::as_slice);
        let last_compaction = self
            .compactions
            .iter()
            .copied()
            .rfind(|compaction| *compaction < position);
        let is_in_context = |entered: usize| entered < position && last_compaction < Some(entered);
        let has_been_read = |file: &str| {
            self.touches
                .get(file)
                .is_some_and(|touches| touches.reads.iter().any(|read| is_in_context(*read)))
        };
        let is_loaded =
            |load: &Load| is_in_context(load.position) || load.trigger == Trigger::Launch && load.position < position;
        let (time, start_time) = (self.time_at(position), self.time_at(0));
        if loads.iter().any(is_loaded)
            || has_been_read(document)
            || document.as_str() == file
            || loads.is_empty() && predictions.is_added_since(document, time)
        {
            return None;
        }
        let may_differ = || self.project_may_have_differed(predictions, document, file);
        Some(match &expected.prediction {
            _ if loads.iter().any(|load| load.position < position) => MissCause::DroppedAtCompaction,
            _ if !loads.is_empty() => MissCause::LoadedAfterEdit,
            Prediction::Missed { cause, receiving_tools } => MissCause::Predicted {
                cause: cause.clone(),
                receiving_tools: receiving_tools.clone(),
            },
            Prediction::Loads(Trigger::Hook)
                if hook_chain::is_too_large(predictions.loader, expected.document.body_text()) =>
            {
                MissCause::TooLargeForHook
            }
            Prediction::Loads(Trigger::Hook) if predictions.is_hook_modified_since(start_time) || may_differ() => {
                MissCause::ProjectDiffered
            }
            Prediction::Loads(Trigger::Hook) => MissCause::NotDeliveredByHook,
            Prediction::Loads(Trigger::Touch) if !has_been_read(file) => MissCause::FileNotRead,
            Prediction::Loads(_) if may_differ() => MissCause::ProjectDiffered,
            Prediction::Loads(_) if self.context.is_sub_agent => MissCause::InSubAgent,
            Prediction::Loads(_) => MissCause::ModelIsWrong(self.context.agent_version.clone()),
        })
    }
}

/// Returns the fingerprints of a document's text, with and without the front matter and comments that an agent may drop.
fn possible_readings(view: &View, file: &str) -> Vec<LineHashes> {
    let Some(source) = view.text(file) else {
        return Vec::new();
    };
    let (text, body_start) = (&source.text, front_matter::body_start(&source.text));
    let comments = markdown::block_comments(text, body_start..text.len()).into_iter();
    let without_comments = with_edits(
        text,
        comments
            .map(|span| Edit {
                span,
                text: String::new(),
            })
            .collect(),
    );
    [text, &text[body_start..], &without_comments[body_start..]]
        .map(LineHashes::of)
        .into()
}

/// Returns the project's documents whose text is in `recorded`, each with whether it has changed since, and
/// whether any recorded line is in none of them.
fn documents_in_joined_text(
    predictions: &Predictions,
    start_folder: &str,
    recorded: &LineHashes,
    time: Timestamp,
) -> (Vec<(RealPath, bool)>, bool) {
    let chain = predictions.launch_chain(start_folder);
    let predicted = chain
        .documents
        .iter()
        .filter(|entry| entry.activation == Activation::Always);
    let predicted: Vec<(&Rc<Document>, LineHashes)> = predicted
        .map(|entry| (&entry.document, LineHashes::of(entry.text())))
        .collect();
    let mut unexplained = predicted
        .iter()
        .fold(recorded.clone(), |rest, (_, lines)| rest.without(lines));
    let mut found = Vec::new();
    for exclusion in chain
        .excluded
        .iter()
        .filter(|exclusion| exclusion.document.kind == Kind::FolderFile)
    {
        let lines = LineHashes::of(exclusion.document.text());
        if lines.without(recorded).count() == 0 && lines.without(&unexplained) != lines {
            unexplained = unexplained.without(&lines);
            found.push((&exclusion.document, false));
        }
    }
    for (document, lines) in &predicted {
        let absent = lines.without(recorded).count();
        let is_modified = || predictions.is_modified_since(&document.real, time);
        // A document that has been rewritten shows by a few of its lines, or by lines that no document has today.
        let is_rewritten = || {
            (absent < lines.count() || unexplained.count() > 0)
                && is_modified()
                && !predictions.is_added_since(&document.real, time)
        };
        if !document.path.is_outside_project() && (absent * 2 < lines.count() || is_rewritten()) {
            found.push((document, absent > 0 || unexplained.count() > 0 && is_modified()));
        }
    }
    found.retain(|(document, _)| !document.path.is_outside_project());
    let files = found
        .into_iter()
        .map(|(document, is_changed)| (document.real.clone(), is_changed));
    (files.collect(), unexplained.count() > 0)
}

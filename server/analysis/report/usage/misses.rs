//! Finds the documents that an agent lacked when it edited a file, and adds them up.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;
use std::rc::Rc;

use super::predictions::Predictions;
use super::timeline::{MissCause, Timeline};
use crate::model::{Document, RealPath};

/// A document without which an agent edited files that it was meant for.
pub struct Miss {
    pub document: Rc<Document>,
    pub cause: MissCause,
    pub conversations: usize,
    pub files: BTreeSet<String>,
}

/// Returns a miss for each document that the agent lacked when it last edited a file.
pub fn misses_in(timeline: &Timeline, predictions: &Predictions) -> Vec<Miss> {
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
pub fn merged(misses: impl Iterator<Item = Miss>) -> Vec<Miss> {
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

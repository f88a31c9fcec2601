//! The questions that `unify` asks in an editor, in a form that can be sent between threads.

use std::path::Path;

use crate::analysis::edit::unify::decisions::{Choice, Choices, Disagreement, Version};
use crate::host::git::newer::newer_of;
use crate::model::RealPath;
use crate::model::words::shortened;
use crate::render::{reports, terminal};

/// The user's choice between two versions, each given by its file and its lines.
#[derive(Clone)]
pub struct Answer {
    versions: [(String, (usize, usize)); 2],
    choice: Choice,
}

pub struct Question {
    pub text: String,
    /// The label of each button, and what it means.
    pub options: Vec<(String, Answer)>,
}

pub fn about(root: &Path, disagreement: &Disagreement) -> Question {
    const MAX_QUESTION_CHARACTERS: usize = 900;
    let versions = disagreement
        .versions
        .each_ref()
        .map(|version| (version.file.to_string(), version.lines));
    let newer = newer_of(root, versions.each_ref().map(|(file, lines)| (file.as_str(), *lines)));
    let mut choices = Vec::from_iter((0..2).map(|side| (format!("Use {}", versions[side].0), Choice::Keep(side))));
    choices.extend(
        disagreement
            .can_keep_both
            .then(|| ("Keep both".into(), Choice::KeepBoth)),
    );
    Question {
        text: shortened(
            &terminal::plain(&reports::unify::disagreement(disagreement, newer)),
            MAX_QUESTION_CHARACTERS,
        ),
        options: choices
            .into_iter()
            .map(|(label, choice)| {
                (
                    label,
                    Answer {
                        versions: versions.clone(),
                        choice,
                    },
                )
            })
            .collect(),
    }
}

pub fn choices(answers: &[Answer]) -> Choices {
    let version = |(file, lines): &(String, _)| Version {
        file: RealPath::from_already_resolved(file),
        lines: *lines,
    };
    answers
        .iter()
        .map(|answer| (answer.versions.each_ref().map(version), answer.choice))
        .collect()
}

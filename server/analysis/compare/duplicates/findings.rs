//! Reports copies and repeats as diagnostics, with at most one of each kind on a document.

use std::collections::BTreeMap;

use super::{Copies, Duplicates, Repeat};
use crate::analysis::index::generated;
use crate::db::View;
use crate::model::words::{code, count, series, size};
use crate::model::{Code, Diagnostic, Message, NamedPath, Related, Severity};
use crate::syntax::{Span, lines};

/// The most other documents that one diagnostic points to.
const MAX_RELATED_FILES: usize = 8;

/// The choice of which of two drifted copies gets a finding.
#[derive(Clone, Copy, PartialEq)]
pub enum ReportedCopies {
    /// The hand-written copy with more lines that the other lacks.
    One,
    /// Both copies, for an editor, where either may be open.
    Both,
}

pub fn diagnostics(view: &View, duplicates: &Duplicates, reported_copies: ReportedCopies) -> Vec<Diagnostic> {
    let mut found = BTreeMap::<(&str, Code), Diagnostic>::new();
    let mut add = |file, code, other: Related, create: &dyn Fn() -> Diagnostic| {
        let related = &mut found.entry((file, code)).or_insert_with(create).related;
        if related.len() < MAX_RELATED_FILES && related.iter().all(|known| known.path != other.path) {
            related.push(other);
        }
    };
    let related = |file: &str, label| Related {
        path: NamedPath::new(file),
        span: 0..0,
        label,
        is_folded: true,
    };
    // A stale generated file has a finding of its own, and must not be edited by hand.
    for copies in duplicates.copies.iter().filter(|copies| copies.stale_copy.is_none()) {
        let differing_line_count =
            |copy_index: usize| copies.hunks.iter().map(|hunk| hunk[copy_index].len()).sum::<usize>();
        let is_hand_written = |copy_index: &usize| generated::stamp_of(view, &copies.documents[*copy_index]).is_none();
        let hand_written = (0..2).filter(is_hand_written);
        let most_differing = hand_written
            .clone()
            .max_by_key(|copy_index| differing_line_count(*copy_index));
        for copy_index in hand_written
            .filter(|copy_index| Some(*copy_index) == most_differing || reported_copies == ReportedCopies::Both)
        {
            let other = related(&copies.documents[1 - copy_index], "The other copy");
            add(copies.documents[copy_index].as_str(), Code::DriftedCopy, other, &|| {
                drifted_copy_diagnostic(copies, copy_index)
            });
        }
    }
    for repeat in &duplicates.repeats {
        let copy_index = usize::from(repeat.is_whole[1] || !repeat.is_whole[0]);
        let other = related(&repeat.documents[1 - copy_index], "The same text");
        add(repeat.documents[copy_index].as_str(), Code::LoadedTwice, other, &|| {
            loaded_twice_diagnostic(view, repeat, copy_index)
        });
    }
    found.into_values().collect()
}

fn first_line(view: &View, file: &str, section: &Span) -> Span {
    let line = view.look_at(file, |text| section.start..lines::line_at(text, section.start).end);
    line.unwrap_or(0..0)
}

fn drifted_copy_diagnostic(copies: &Copies, copy_index: usize) -> Diagnostic {
    let (file, other) = (&copies.documents[copy_index], code(&copies.documents[1 - copy_index]));
    let together = copies.loaded_together.iter().map(|tool| tool.name);
    let together = match copies.loaded_together.len() {
        0 => String::new(),
        1 => format!(", and {} loads both", series(together, "and")),
        _ => format!(", and {} load both", series(together, "and")),
    };
    let lines = count(copies.line_count(), "line");
    let message = Message::new(
        format!("This is a copy of {other} that has drifted"),
        format!("they differ in {lines}{together}"),
    );
    let span = copies.first[copy_index].clone();
    let mut found = Diagnostic::new(NamedPath::new(file), span, Severity::Info, Code::DriftedCopy, message);
    found.tools.clone_from(&copies.tools);
    found.help("make them agree, or write `<!-- whichrules-ignore drift -->` above the heading");
    found
}

fn loaded_twice_diagnostic(view: &View, repeat: &Repeat, copy_index: usize) -> Diagnostic {
    let (file, other) = (&repeat.documents[copy_index], code(&repeat.documents[1 - copy_index]));
    let tools = series(repeat.tools.iter().map(|tool| tool.name), "and");
    let verb = if repeat.tools.len() == 1 { "gets" } else { "get" };
    let what = match repeat.is_whole[copy_index] {
        true => "all of this document".to_owned(),
        false => format!("{} of this document", size(repeat.bytes as u64)),
    };
    let message = Message::new(
        format!("{tools} {verb} {what} twice"),
        format!("{other} has the same text"),
    );
    let span = first_line(view, file, &repeat.first[copy_index]);
    let mut found = Diagnostic::new(file.clone(), span, Severity::Info, Code::LoadedTwice, message);
    found.tools.clone_from(&repeat.tools);
    found.help("keep it in one of them, unless another agent needs both");
    found
}

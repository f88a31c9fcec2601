//! Reports copies and repeats as diagnostics, with at most one of each kind on a document.

use std::collections::BTreeMap;

use super::{Copies, Duplicates, Repeat};
use crate::analysis::index::generated;
use crate::db::View;
use crate::model::words::{code, count, series, size};
use crate::model::{Code, Diagnostic, Message, NamedPath, Related, Severity};
use crate::syntax::{Span, lines};

const MOST_RELATED: usize = 8;

/// The choice of which of two drifted copies gets a finding.
#[derive(Clone, Copy, PartialEq)]
pub enum ReportedCopies {
    /// The copy with more lines of its own.
    One,
    /// Both copies, for an editor, where either may be open.
    Both,
}

pub fn diagnostics(view: &View, duplicates: &Duplicates, reported_copies: ReportedCopies) -> Vec<Diagnostic> {
    let mut found = BTreeMap::<(&str, Code), Diagnostic>::new();
    let mut add = |file, code, other: Related, new: &dyn Fn() -> Diagnostic| {
        let related = &mut found.entry((file, code)).or_insert_with(new).related;
        if related.len() < MOST_RELATED && related.iter().all(|known| known.path != other.path) {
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
        let own_lines = |side: usize| copies.hunks.iter().map(|hunk| hunk[side].len()).sum::<usize>();
        let is_hand_written = |side: &usize| generated::stamp_of(view, &copies.documents[*side]).is_none();
        let hand_written = (0..2).filter(is_hand_written);
        let main = hand_written.clone().max_by_key(|side| own_lines(*side));
        for side in hand_written.filter(|side| Some(*side) == main || reported_copies == ReportedCopies::Both) {
            let other = related(&copies.documents[1 - side], "The other copy");
            add(copies.documents[side].as_str(), Code::DriftedCopy, other, &|| {
                drifted(copies, side)
            });
        }
    }
    for repeat in &duplicates.repeats {
        let side = usize::from(repeat.is_whole[1] || !repeat.is_whole[0]);
        let other = related(&repeat.documents[1 - side], "The same text");
        add(repeat.documents[side].as_str(), Code::LoadedTwice, other, &|| {
            twice(view, repeat, side)
        });
    }
    found.into_values().collect()
}

fn first_line(view: &View, file: &str, section: &Span) -> Span {
    let line = view.look_at(file, |text| section.start..lines::line_at(text, section.start).end);
    line.unwrap_or(0..0)
}

fn drifted(copies: &Copies, side: usize) -> Diagnostic {
    let (file, other) = (&copies.documents[side], code(&copies.documents[1 - side]));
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
    let span = copies.first[side].clone();
    let mut found = Diagnostic::new(NamedPath::new(file), span, Severity::Info, Code::DriftedCopy, message);
    found.tools.clone_from(&copies.tools);
    found.help("make them agree, or write `<!-- whichrules-ignore drift -->` above the heading");
    found
}

fn twice(view: &View, repeat: &Repeat, side: usize) -> Diagnostic {
    let (file, other) = (&repeat.documents[side], code(&repeat.documents[1 - side]));
    let tools = series(repeat.tools.iter().map(|tool| tool.name), "and");
    let verb = if repeat.tools.len() == 1 { "gets" } else { "get" };
    let what = match repeat.is_whole[side] {
        true => "all of this document".to_owned(),
        false => format!("{} of this document", size(repeat.bytes as u64)),
    };
    let message = Message::new(
        format!("{tools} {verb} {what} twice"),
        format!("{other} has the same text"),
    );
    let span = first_line(view, file, &repeat.first[side]);
    let mut found = Diagnostic::new(file.clone(), span, Severity::Info, Code::LoadedTwice, message);
    found.tools.clone_from(&repeat.tools);
    found.help("keep it in one of them, unless another agent needs both");
    found
}

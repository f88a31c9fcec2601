//! Copies and repeats as diagnostics: at most one of each kind on a document.

use std::collections::BTreeMap;

use super::overlaps::{Copies, Overlaps, Repeat};
use crate::model::words::{code, count, series, size};
use crate::model::{Code, Diagnostic, Message, NamedPath, Related, Severity};
use crate::project::View;
use crate::syntax::{Span, lines};

const MOST_RELATED: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Sides {
    /// One finding for a pair of copies, on the one that says more by itself.
    One,
    /// For an editor, where either may be the one that is open.
    Both,
}

pub fn findings(view: &View, overlaps: &Overlaps, sides: Sides) -> Vec<Diagnostic> {
    let mut found = BTreeMap::<(&str, Code), Diagnostic>::new();
    let mut add = |file, code, twin: Related, new: &dyn Fn() -> Diagnostic| {
        let related = &mut found.entry((file, code)).or_insert_with(new).related;
        if related.len() < MOST_RELATED && related.iter().all(|known| known.path != twin.path) {
            related.push(twin);
        }
    };
    let related = |file: &str, label| Related {
        path: NamedPath::new(file),
        span: 0..0,
        label,
        is_folded: true,
    };
    for copies in &overlaps.copies {
        let main = usize::from(copies.differing[1].len() >= copies.differing[0].len());
        for side in (0..2).filter(|side| *side == main || sides == Sides::Both) {
            let twin = related(&copies.documents[1 - side], "Its twin");
            add(copies.documents[side].as_str(), Code::DriftedCopy, twin, &|| {
                drifted(view, copies, side)
            });
        }
    }
    for repeat in &overlaps.repeats {
        let side = usize::from(repeat.is_whole[1] || !repeat.is_whole[0]);
        let twin = related(&repeat.documents[1 - side], "The same text");
        add(repeat.documents[side].as_str(), Code::LoadedTwice, twin, &|| {
            twice(view, repeat, side)
        });
    }
    found.into_values().collect()
}

fn first_line(view: &View, file: &str, passage: Option<&Span>) -> Span {
    let line = |passage: &Span| view.look_at(file, |text| passage.start..lines::line_at(text, passage.start).end);
    passage.and_then(line).unwrap_or(0..0)
}

fn drifted(view: &View, copies: &Copies, side: usize) -> Diagnostic {
    let (file, twin) = (&copies.documents[side], code(&copies.documents[1 - side]));
    let together = copies.loaded_together.iter().map(|tool| tool.name);
    let together = match copies.loaded_together.len() {
        0 => String::new(),
        1 => format!(", and {} loads both", series(together, "and")),
        _ => format!(", and {} load both", series(together, "and")),
    };
    let lines = count(copies.differing_lines(), "line");
    let message = Message::new(
        format!("This is a copy of {twin} that has drifted"),
        format!("they differ in {lines}{together}"),
    );
    let span = first_line(view, file, copies.differing[side].first());
    let mut found = Diagnostic::new(NamedPath::new(file), span, Severity::Info, Code::DriftedCopy, message);
    found.tools.clone_from(&copies.tools);
    found.help("make them agree, or write `<!-- whichrules-ignore drift -->` above the heading");
    found
}

fn twice(view: &View, repeat: &Repeat, side: usize) -> Diagnostic {
    let (file, twin) = (&repeat.documents[side], code(&repeat.documents[1 - side]));
    let tools = series(repeat.tools.iter().map(|tool| tool.name), "and");
    let verb = if repeat.tools.len() == 1 { "gets" } else { "get" };
    let what = match repeat.is_whole[side] {
        true => "all of this document".to_owned(),
        false => format!("{} of this document", size(repeat.bytes as u64)),
    };
    let message = Message::new(
        format!("{tools} {verb} {what} twice"),
        format!("{twin} has the same text"),
    );
    let span = first_line(view, file, Some(&repeat.first[side]));
    let mut found = Diagnostic::new(file.clone(), span, Severity::Info, Code::LoadedTwice, message);
    found.tools.clone_from(&repeat.tools);
    found.help("keep it in one of them, unless another agent needs both");
    found
}

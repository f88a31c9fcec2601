//! Reports drifted copies and repeats (text that a tool loads twice) as diagnostics, with at most one of each kind on a
//! document.
//!
//! Both involve a pair of documents. A `copy_index` is 0 or 1, so `1 - copy_index` is the other document of the pair.

use std::collections::BTreeMap;

use super::{DifferingCopies, Duplicates, Repeat};
use crate::analysis::index::generated;
use crate::db::View;
use crate::model::words::{code, count, format_token_estimate, series};
use crate::model::{Code, Diagnostic, Message, NamedPath, Related, Severity};
use crate::syntax::{Span, lines};

/// The most other documents that one diagnostic points to.
const MAX_RELATED_FILES: usize = 8;

/// The choice of which of two drifted copies gets a finding.
#[derive(Clone, Copy, PartialEq)]
pub enum ReportedCopies {
    /// Only one copy: of those that are not generated, the one with more differing lines.
    OnlyMostDifferingCopy,
    /// Both copies, for an editor, where either may be open.
    Both,
}

pub fn diagnostics(view: &View, duplicates: &Duplicates, reported_copies: ReportedCopies) -> Vec<Diagnostic> {
    let mut by_file_and_code = BTreeMap::<(&str, Code), Diagnostic>::new();
    // Creates the diagnostic for a file and code if there is none yet, and adds the other document to its related
    // files.
    let mut add_diagnostic = |file, code, other: Related, create: &dyn Fn() -> Diagnostic| {
        let related = &mut by_file_and_code.entry((file, code)).or_insert_with(create).related;
        if related.len() < MAX_RELATED_FILES && related.iter().all(|existing| existing.path != other.path) {
            related.push(other);
        }
    };
    let related_file = |file: &str, label| Related {
        path: NamedPath::new(file),
        span: 0..0,
        label,
        has_merged_finding: true,
    };
    // Skip a generated file that is out of date with its source. It has a finding of its own, and must not be edited by
    // hand.
    for copies in duplicates
        .drifted_copies
        .iter()
        .filter(|copies| copies.generated_copy_index.is_none())
    {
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
            let other = related_file(&copies.documents[1 - copy_index], "The other copy");
            add_diagnostic(copies.documents[copy_index].as_str(), Code::DriftedCopy, other, &|| {
                drifted_copy_diagnostic(copies, copy_index)
            });
        }
    }
    for repeat in &duplicates.repeats {
        // Report on the second document, unless only the first is wholly contained in the other.
        let copy_index = usize::from(repeat.is_wholly_repeated[1] || !repeat.is_wholly_repeated[0]);
        let other = related_file(&repeat.documents[1 - copy_index], "The same text");
        add_diagnostic(repeat.documents[copy_index].as_str(), Code::LoadedTwice, other, &|| {
            loaded_twice_diagnostic(view, repeat, copy_index)
        });
    }
    by_file_and_code.into_values().collect()
}

fn first_line(view: &View, file: &str, section: &Span) -> Span {
    let line = view.inspect_text(file, |text| section.start..lines::line_at(text, section.start).end);
    line.unwrap_or(0..0)
}

fn drifted_copy_diagnostic(copies: &DifferingCopies, copy_index: usize) -> Diagnostic {
    let (file, other) = (&copies.documents[copy_index], code(&copies.documents[1 - copy_index]));
    let loaded_together = copies.loaded_together.iter().map(|tool| tool.name);
    let loaded_together = match copies.loaded_together.len() {
        0 => String::new(),
        1 => format!(", and {} loads both", series(loaded_together, "and")),
        _ => format!(", and {} load both", series(loaded_together, "and")),
    };
    let lines = count(copies.differing_line_count(), "line");
    let message = Message::new(
        format!("This is a copy of {other} that has drifted"),
        format!("they differ in {lines}{loaded_together}"),
    );
    let span = copies.first_differing_lines[copy_index].clone();
    let mut diagnostic = Diagnostic::new(NamedPath::new(file), span, Severity::Info, Code::DriftedCopy, message);
    diagnostic.tools.clone_from(&copies.tools);
    diagnostic.help("make them agree, or write `<!-- whichrules-ignore drift -->` above the heading");
    diagnostic
}

fn loaded_twice_diagnostic(view: &View, repeat: &Repeat, copy_index: usize) -> Diagnostic {
    let (file, other) = (&repeat.documents[copy_index], code(&repeat.documents[1 - copy_index]));
    let tools = series(repeat.tools.iter().map(|tool| tool.name), "and");
    let verb = if repeat.tools.len() == 1 { "gets" } else { "get" };
    let repeated_part = match repeat.is_wholly_repeated[copy_index] {
        true => "all of this document".to_owned(),
        false => format!("{} of this document", format_token_estimate(repeat.bytes as u64)),
    };
    let message = Message::new(
        format!("{tools} {verb} {repeated_part} twice"),
        format!("{other} has the same text"),
    );
    let span = first_line(view, file, &repeat.first_shared_sections[copy_index]);
    let mut diagnostic = Diagnostic::new(file.clone(), span, Severity::Info, Code::LoadedTwice, message);
    diagnostic.tools.clone_from(&repeat.tools);
    diagnostic.help("keep it in one of them, unless another agent needs both");
    diagnostic
}

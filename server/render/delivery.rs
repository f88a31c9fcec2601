//! Joins documents into one text for a model, within a size limit. A document that does not fit is listed by its path,
//! and is never truncated.

use super::reports::show;
use super::terminal::escape;
use crate::analysis::resolve::selection;
use crate::model::Entry;
use crate::model::transcript::HOOK_INTRODUCTION;
use crate::syntax::hidden_text;

const NAMED_ONLY_HEADING: &str = "These documents also apply, but do not fit here. Please read them:\n";
/// The space reserved for the closing line, which counts the documents that could not even be named.
const CLOSING_LINE_SPACE: usize = 100;

/// A document to deliver to a model.
pub struct Payload<'a> {
    /// The path under which the document is shown.
    pub label: &'a str,
    pub entry: &'a Entry,
    /// Whether the document replaces an older version that the model has already received.
    pub replaces_earlier_version: bool,
}

/// The text for a model, and a record of which payloads it covers.
pub struct Packed {
    pub text: String,
    /// For each payload, whether `text` contains the document's text or at least its path.
    pub is_received: Vec<bool>,
}

/// Packs `payloads` into a text whose size, as computed by `measure`, is at most `limit`.
///
/// Documents get space in the order of [`selection::by_priority`], but the text keeps the original order.
pub fn pack(payloads: &[Payload], limit: usize, measure: fn(&str) -> usize) -> Packed {
    let replacement_note = |payload: &Payload| {
        if payload.replaces_earlier_version {
            " (changed: this replaces the older version)"
        } else {
            ""
        }
    };
    let name_lines: Vec<_> = payloads
        .iter()
        .map(|payload| {
            format!(
                "- {}{}\n",
                escape(&hidden_text::removed(payload.label)),
                replacement_note(payload)
            )
        })
        .collect();
    let indices_by_priority =
        selection::by_priority(&Vec::from_iter(payloads.iter().map(|payload| payload.entry)), limit);
    let mut free_space =
        limit.saturating_sub(measure(HOOK_INTRODUCTION) + measure(NAMED_ONLY_HEADING) + CLOSING_LINE_SPACE);

    // First reserve space for each document's path.
    let mut is_received = vec![false; payloads.len()];
    for index in &indices_by_priority {
        if let Some(remaining) = free_space.checked_sub(measure(&name_lines[*index])) {
            (free_space, is_received[*index]) = (remaining, true);
        }
    }
    // Then replace paths with whole texts, where those fit.
    let mut full_texts: Vec<Option<String>> = vec![None; payloads.len()];
    for index in indices_by_priority
        .into_iter()
        .filter(|index| is_received[*index] && payloads[*index].entry.document.contents.is_some())
    {
        let text = show::document_for_model(
            payloads[index].entry,
            &format!("{}{}", payloads[index].label, replacement_note(&payloads[index])),
        );
        if let Some(remaining) = free_space.checked_sub(measure(&text).saturating_sub(measure(&name_lines[index]))) {
            (free_space, full_texts[index]) = (remaining, Some(text));
        }
    }

    let mut text: String = std::iter::once(HOOK_INTRODUCTION)
        .chain(full_texts.iter().flatten().map(String::as_str))
        .collect();
    if full_texts.contains(&None) {
        text.push_str(NAMED_ONLY_HEADING);
        text.extend(
            (0..payloads.len())
                .filter(|index| is_received[*index] && full_texts[*index].is_none())
                .map(|index| name_lines[index].as_str()),
        );
    }
    let unnamed_count = is_received.iter().filter(|is_received| !**is_received).count();
    text.extend(
        (unnamed_count > 0).then(|| format!("- and {unnamed_count} more, which `whichrules resolve PATH` lists\n")),
    );
    Packed {
        text: text.trim_end().to_owned(),
        is_received,
    }
}

//! Packs documents for a model within a size limit. A document that does not fit is named, never truncated.

use std::cmp::Reverse;

use super::reports::show;
use super::terminal::escape;
use crate::model::Entry;

const OPENING: &str =
    "This project keeps the following rules for the files in hand. Each is labelled with its path.\n\n";
const NAMED_ONLY_HEADING: &str = "These documents govern the work too, but do not fit here. Please read them:\n";
/// The space reserved for the closing line, which counts the documents that could not even be named.
const CLOSING_LINE_SPACE: usize = 100;

/// A document to deliver to a model.
pub struct Payload<'a> {
    /// The path under which the document is shown.
    pub label: &'a str,
    pub entry: &'a Entry,
    /// Whether the document replaces an older version that the model has already received.
    pub replaces: bool,
}

/// The text for a model, and a record of which payloads it covers.
pub struct Packed {
    pub text: String,
    /// Whether each payload was included in full or at least named.
    pub is_received: Vec<bool>,
}

/// Packs `payloads` into a text of at most `limit`, as counted by `measure`.
///
/// The most specific documents get space first, but the text keeps the original order.
pub fn pack(payloads: &[Payload], limit: usize, measure: fn(&str) -> usize) -> Packed {
    let replacement_note = |payload: &Payload| {
        if payload.replaces {
            " (changed: this replaces the older version)"
        } else {
            ""
        }
    };
    let names: Vec<_> = payloads
        .iter()
        .map(|payload| format!("- {}{}\n", escape(payload.label), replacement_note(payload)))
        .collect();
    let mut ranked: Vec<usize> = (0..payloads.len()).collect();
    ranked.sort_by_key(|at| Reverse(payloads[*at].entry.specificity()));
    let mut room = limit.saturating_sub(measure(OPENING) + measure(NAMED_ONLY_HEADING) + CLOSING_LINE_SPACE);

    let mut is_received = vec![false; payloads.len()];
    for at in &ranked {
        if let Some(left) = room.checked_sub(measure(&names[*at])) {
            (room, is_received[*at]) = (left, true);
        }
    }
    let mut full_texts: Vec<Option<String>> = vec![None; payloads.len()];
    for at in ranked
        .into_iter()
        .filter(|at| is_received[*at] && payloads[*at].entry.document.source.is_some())
    {
        let text = show::document(
            payloads[at].entry,
            &format!("{}{}", payloads[at].label, replacement_note(&payloads[at])),
        );
        if let Some(left) = room.checked_sub(measure(&text).saturating_sub(measure(&names[at]))) {
            (room, full_texts[at]) = (left, Some(text));
        }
    }

    let mut text: String = std::iter::once(OPENING)
        .chain(full_texts.iter().flatten().map(String::as_str))
        .collect();
    if full_texts.contains(&None) {
        text.push_str(NAMED_ONLY_HEADING);
        text.extend(
            (0..payloads.len())
                .filter(|at| is_received[*at] && full_texts[*at].is_none())
                .map(|at| names[at].as_str()),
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

//! Documents for a model, within a limit. One that does not fit is named, never shortened.

use std::cmp::Reverse;

use super::reports::show;
use super::terminal::inert;
use crate::model::Entry;

const OPENING: &str =
    "This project keeps the following rules for the files in hand. Each is labelled with its path.\n\n";
const TOO_LONG: &str = "These documents govern the work too, but do not fit here. Please read them:\n";
/// Room for the closing line that counts what is not even named.
const RESERVE: usize = 100;

pub struct Parcel<'a> {
    pub label: &'a str,
    pub entry: &'a Entry,
    pub replaces: bool,
}

pub struct Packed {
    pub text: String,
    /// For each parcel, whether it was given or at least named.
    pub is_told: Vec<bool>,
}

/// The most specific documents get the room first, and all keep their order.
pub fn pack(parcels: &[Parcel], limit: usize, measure: fn(&str) -> usize) -> Packed {
    let remark = |parcel: &Parcel| {
        if parcel.replaces {
            " (changed: this replaces the older version)"
        } else {
            ""
        }
    };
    let names: Vec<_> = parcels
        .iter()
        .map(|parcel| format!("- {}{}\n", inert(parcel.label), remark(parcel)))
        .collect();
    let mut ranked: Vec<usize> = (0..parcels.len()).collect();
    ranked.sort_by_key(|at| Reverse(parcels[*at].entry.specificity()));
    let mut room = limit.saturating_sub(measure(OPENING) + measure(TOO_LONG) + RESERVE);

    let mut is_told = vec![false; parcels.len()];
    for at in &ranked {
        if let Some(left) = room.checked_sub(measure(&names[*at])) {
            (room, is_told[*at]) = (left, true);
        }
    }
    let mut whole: Vec<Option<String>> = vec![None; parcels.len()];
    for at in ranked
        .into_iter()
        .filter(|at| is_told[*at] && parcels[*at].entry.document.source.is_some())
    {
        let text = show::document(
            parcels[at].entry,
            &format!("{}{}", parcels[at].label, remark(&parcels[at])),
        );
        if let Some(left) = room.checked_sub(measure(&text).saturating_sub(measure(&names[at]))) {
            (room, whole[at]) = (left, Some(text));
        }
    }

    let mut text: String = std::iter::once(OPENING)
        .chain(whole.iter().flatten().map(String::as_str))
        .collect();
    if whole.contains(&None) {
        text.push_str(TOO_LONG);
        text.extend(
            (0..parcels.len())
                .filter(|at| is_told[*at] && whole[*at].is_none())
                .map(|at| names[at].as_str()),
        );
    }
    let untold = is_told.iter().filter(|is_told| !**is_told).count();
    text.extend((untold > 0).then(|| format!("- and {untold} more, which `whichrules resolve PATH` lists\n")));
    Packed {
        text: text.trim_end().to_owned(),
        is_told,
    }
}

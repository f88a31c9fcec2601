//! Separates the findings that a change introduced from older ones.
//! A finding stays old when its text or file moves.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::check;
use crate::analysis::index::fingerprint;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::host::changes::Changes;
use crate::model::{Code, Diagnostic};

/// Removes and returns the findings in `now` that already existed before the changes.
pub fn take_old(now: &mut Vec<Diagnostic>, changes: &Changes) -> Vec<Diagnostic> {
    let earlier = check::diagnostics(&changes.before, &Inventory::take(&changes.before, []));
    let (mut earlier, mut old): (Vec<&Diagnostic>, _) = (earlier.iter().collect(), Vec::new());
    for match_kind in [MatchKind::SameFile, MatchKind::SameTarget, MatchKind::MovedText] {
        earlier.retain(|found| match_kind != MatchKind::MovedText || is_text_gone_from_file(changes, found));
        let mut unmatched = BTreeMap::<_, Vec<&Diagnostic>>::new();
        for found in earlier {
            let key = matching_key(changes, &changes.before, found, match_kind);
            unmatched.entry(key).or_default().push(found);
        }
        old.extend(now.extract_if(.., |found| {
            let Some(with_same_key) = unmatched.get_mut(&matching_key(changes, &changes.after, found, match_kind))
            else {
                return false;
            };
            let known = with_same_key.iter().position(|known| known.severity <= found.severity);
            known.map(|at| with_same_key.swap_remove(at)).is_some()
        }));
        earlier = unmatched.into_values().flatten().collect();
    }
    old
}

/// A way to match a finding with an earlier one. The strictest is tried first, so a file's own findings match first.
#[derive(Clone, Copy, PartialEq)]
enum MatchKind {
    /// Both findings mark the same text in the same file, which may have been renamed.
    SameFile,
    /// A broken link or import with the same target, in any file.
    SameTarget,
    /// A stale reference or pattern whose text has left its file, and is now in any other.
    MovedText,
}

fn is_text_gone_from_file(changes: &Changes, found: &Diagnostic) -> bool {
    let marked = changes
        .before
        .look_at(&found.path, |text| text.get(found.span.clone()).map(String::from));
    let file = changes
        .renames
        .get(found.path.as_str())
        .map_or(found.path.as_str(), String::as_str);
    marked
        .flatten()
        .is_some_and(|marked| !changes.after.looks_like(file, |text| text.contains(&marked)))
}

/// Returns a finding's matching key: its code, its files and its marked text. A stale reference may move to any file.
fn matching_key(
    changes: &Changes,
    view: &View,
    found: &Diagnostic,
    match_kind: MatchKind,
) -> (Code, Vec<String>, String) {
    let new_path = |file: &str| changes.renames.get(file).map_or(file, String::as_str).to_owned();
    let is_kept = |character: &char| !character.is_whitespace() && !"\"'".contains(*character);
    let marked = |text: &str| {
        text.get(found.span.clone())
            .map(|marked| marked.chars().filter(is_kept).collect::<String>())
    };
    let marked = view.look_at(&found.path, marked).flatten().unwrap_or_default();
    let (files, marked) = match found.code {
        Code::BrokenLink | Code::BrokenImport if match_kind == MatchKind::SameTarget => (
            Vec::new(),
            fingerprint::usual_target(&found.path, marked.trim_start_matches('@')).unwrap_or(marked),
        ),
        Code::BrokenLink | Code::BrokenImport | Code::StalePath | Code::DeadGlob
            if match_kind == MatchKind::MovedText =>
        {
            (Vec::new(), marked)
        }
        // Any edit can shift the spans of these findings, or move one to the other of two copies.
        Code::OverBudget | Code::Oversized => (vec![new_path(&found.path)], String::new()),
        Code::DriftedCopy | Code::LoadedTwice => (
            BTreeSet::from_iter(found.files().map(|file| new_path(file)))
                .into_iter()
                .collect(),
            String::new(),
        ),
        _ => (vec![new_path(&found.path)], marked),
    };
    (found.code, files, marked)
}

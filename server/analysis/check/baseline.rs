//! Separates the findings that a change introduced from older ones. Moving with its lines or file makes none new.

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
    for likeness in [Likeness::InPlace, Likeness::SameTarget, Likeness::MovedText] {
        earlier.retain(|found| likeness != Likeness::MovedText || has_left_its_file(changes, found));
        let mut unmatched = BTreeMap::<_, Vec<&Diagnostic>>::new();
        for found in earlier {
            let key = identity(changes, &changes.before, found, likeness);
            unmatched.entry(key).or_default().push(found);
        }
        old.extend(now.extract_if(.., |found| {
            let Some(alike) = unmatched.get_mut(&identity(changes, &changes.after, found, likeness)) else {
                return false;
            };
            let known = alike.iter().position(|known| known.severity <= found.severity);
            known.map(|at| alike.swap_remove(at)).is_some()
        }));
        earlier = unmatched.into_values().flatten().collect();
    }
    old
}

/// A way to match a finding with an earlier one. The strictest is tried first, so a file's own findings match first.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    InPlace,
    SameTarget,
    MovedText,
}

fn has_left_its_file(changes: &Changes, found: &Diagnostic) -> bool {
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
fn identity(changes: &Changes, view: &View, found: &Diagnostic, likeness: Likeness) -> (Code, Vec<String>, String) {
    let later = |file: &str| changes.renames.get(file).map_or(file, String::as_str).to_owned();
    let is_kept = |character: &char| !character.is_whitespace() && !"\"'".contains(*character);
    let marked = |text: &str| {
        text.get(found.span.clone())
            .map(|marked| marked.chars().filter(is_kept).collect::<String>())
    };
    let marked = view.look_at(&found.path, marked).flatten().unwrap_or_default();
    let (files, marked) = match found.code {
        Code::BrokenLink | Code::BrokenImport if likeness == Likeness::SameTarget => (
            Vec::new(),
            fingerprint::usual_target(&found.path, marked.trim_start_matches('@')).unwrap_or(marked),
        ),
        Code::BrokenLink | Code::BrokenImport | Code::StalePath | Code::DeadGlob if likeness == Likeness::MovedText => {
            (Vec::new(), marked)
        }
        // Any edit can shift the spans of these findings, or move one to the other of two copies.
        Code::OverBudget | Code::Oversized => (vec![later(&found.path)], String::new()),
        Code::DriftedCopy | Code::LoadedTwice => (
            BTreeSet::from_iter(found.files().map(|file| later(file)))
                .into_iter()
                .collect(),
            String::new(),
        ),
        _ => (vec![later(&found.path)], marked),
    };
    (found.code, files, marked)
}

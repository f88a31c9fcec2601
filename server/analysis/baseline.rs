//! Which findings a change brought. One that merely moved, with its lines or its file, is not new.

use std::collections::{BTreeMap, BTreeSet};

use super::inventory::Inventory;
use super::{check, passages};
use crate::model::{Code, Diagnostic};
use crate::project::View;
use crate::project::changes::Changes;

/// Takes from `now` those that were there before.
pub fn take_old(now: &mut Vec<Diagnostic>, changes: &Changes) -> Vec<Diagnostic> {
    let earlier = check::diagnostics(&changes.before, &Inventory::take(&changes.before, []));
    let (mut earlier, mut old): (Vec<&Diagnostic>, _) = (earlier.iter().collect(), Vec::new());
    // First each in its own file, so that no other file's finding is taken for it.
    for is_anywhere in [false, true] {
        let mut unmatched = BTreeMap::<_, Vec<&Diagnostic>>::new();
        for found in earlier {
            unmatched
                .entry(identity(changes, &changes.before, found, is_anywhere))
                .or_default()
                .push(found);
        }
        old.extend(now.extract_if(.., |found| {
            let alike = unmatched.get_mut(&identity(changes, &changes.after, found, is_anywhere));
            let take = |alike: &mut Vec<&Diagnostic>| {
                Some(
                    alike
                        .swap_remove(alike.iter().position(|known| known.severity <= found.severity)?)
                        .code,
                )
            };
            alike.and_then(take).is_some()
        }));
        earlier = unmatched.into_values().flatten().collect();
    }
    old
}

/// The code, the files that have a part in it, and what it marks. Stale text may move to any file, and keeps its target.
fn identity(changes: &Changes, view: &View, found: &Diagnostic, is_anywhere: bool) -> (Code, Vec<String>, String) {
    let later = |file: &str| changes.renames.get(file).map_or(file, String::as_str).to_owned();
    let is_kept = |character: &char| !character.is_whitespace() && !"\"'".contains(*character);
    let marked = |text: &str| {
        text.get(found.span.clone())
            .map(|marked| marked.chars().filter(is_kept).collect::<String>())
    };
    let marked = view.look_at(&found.path, marked).flatten().unwrap_or_default();
    let (files, marked) = match found.code {
        Code::BrokenLink | Code::BrokenImport if is_anywhere => (
            Vec::new(),
            passages::resolved(&found.path, marked.trim_start_matches('@')),
        ),
        Code::StalePath | Code::DeadGlob if is_anywhere => (Vec::new(), marked),
        // Any edit may shift their marks, or have the other of two copies bear it.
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

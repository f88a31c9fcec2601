//! Which findings a change brought. One that merely moved, with its lines or its file, is not new.

use std::collections::BTreeMap;

use super::check;
use super::inventory::Inventory;
use crate::model::{Code, Diagnostic, Severity};
use crate::project::View;
use crate::project::changes::Changes;

/// Takes from `now` those that were there before.
pub fn take_old(now: &mut Vec<Diagnostic>, changes: &Changes) -> Vec<Diagnostic> {
    let earlier = check::diagnostics(&changes.before, &Inventory::take(&changes.before, []));
    let mut unmatched = BTreeMap::<_, Vec<(&str, Severity)>>::new();
    for found in &earlier {
        let file = changes
            .renames
            .get(found.path.as_str())
            .map_or(found.path.as_str(), String::as_str);
        unmatched
            .entry(identity(&changes.before, found))
            .or_default()
            .push((file, found.severity));
    }
    let mut old = Vec::new();
    // First each in its own file, so that no other file's finding is taken for it.
    for is_anywhere in [false, true] {
        old.extend(now.extract_if(.., |found| {
            let is_in_place = |file: &str| match found.code {
                _ if file == found.path.as_str() => true,
                _ if !is_anywhere => false,
                Code::BrokenLink | Code::BrokenImport | Code::StalePath | Code::DeadGlob => true,
                _ => found.files().any(|other| other.as_str() == file),
            };
            let Some(alike) = unmatched.get_mut(&identity(&changes.after, found)) else {
                return false;
            };
            let known = alike
                .iter()
                .position(|(file, severity)| is_in_place(file) && *severity <= found.severity);
            known.map(|at| alike.swap_remove(at)).is_some()
        }));
    }
    old
}

/// With the marked text, unless any edit to the document may shift the mark.
fn identity(view: &View, found: &Diagnostic) -> (Code, String) {
    let is_shifting = matches!(
        found.code,
        Code::OverBudget | Code::Oversized | Code::DriftedCopy | Code::LoadedTwice
    );
    let marked = |text: &str| {
        text.get(found.span.clone())
            .map(|marked| marked.split_whitespace().collect())
    };
    let text = (!is_shifting).then(|| view.look_at(&found.path, marked)).flatten();
    (found.code, text.flatten().unwrap_or_default())
}

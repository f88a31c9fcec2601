//! Applies fixes to the view, and keeps only those that prove sound.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Code, Diagnostic, Edit, Severity};
use crate::project::View;

pub struct Rewrite {
    pub before: String,
    pub after: String,
    pub fixes: usize,
}

/// Gives the diagnostics of the view as it stands.
pub type Check<'a> = &'a dyn Fn(&View) -> Vec<Diagnostic>;

pub fn edited(text: &str, edits: &[Edit]) -> String {
    let mut text = text.to_owned();
    edits.iter().rev().for_each(|edit| text.replace_range(edit.span.clone(), &edit.text));
    text
}

/// Whether the fix of `fault` removes it and brings no new trouble. The view, which must be live, is left as it was.
pub fn is_sound(view: &mut View, check: Check, fault: &Diagnostic) -> bool {
    let Some((source, fix)) = view.text(&fault.path).zip(fault.fix.as_ref()) else { return false };
    let before = check(view);
    let earlier = view.set_buffer(&source.real, Some(edited(&source.text, &fix.edits).into()));
    let after = check(view);
    view.set_buffer(&source.real, earlier);
    let alike = |all: &[Diagnostic]| {
        all.iter().filter(|other| (&other.path, &other.message) == (&fault.path, &fault.message)).count()
    };
    let earlier = troubles(&before);
    alike(&after) < alike(&before) && troubles(&after).iter().all(|(kind, count)| Some(count) <= earlier.get(kind))
}

/// Errors, and the warnings that say that a tool misreads a file. A pattern that a fix brings to life may have faults of
/// its own, which are no reason to leave it unread.
fn troubles(diagnostics: &[Diagnostic]) -> BTreeMap<(&str, Code, Severity), usize> {
    let mut counts = BTreeMap::new();
    diagnostics
        .iter()
        .filter(|found| {
            found.is_error()
                || found.severity == Severity::Warning && matches!(found.code, Code::UnknownKey | Code::MisreadValue)
        })
        .for_each(|error| *counts.entry((&*error.path, error.code, error.severity)).or_default() += 1);
    counts
}

/// Applies every sound fix that has one plain meaning, as buffers over the view. The result is by real path.
pub fn fix_all(view: &mut View, check: Check, is_wanted: impl Fn(&Diagnostic) -> bool) -> BTreeMap<String, Rewrite> {
    const MOST_FIXES_IN_A_FILE: usize = 2000;
    let mut rewrites = BTreeMap::<String, Rewrite>::new();
    let mut unsound = BTreeSet::new();
    let mut has_progressed = false;
    loop {
        let key = |fault: &Diagnostic| (fault.path.clone(), fault.span.start, fault.code);
        let is_next = |fault: &Diagnostic| {
            fault.fix.as_ref().is_some_and(|fix| fix.certain) && is_wanted(fault) && !unsound.contains(&key(fault))
        };
        let Some(fault) = check(view).into_iter().find(is_next) else {
            // A fix that was unsound may be sound after another, and a second run must find nothing left.
            if !std::mem::take(&mut has_progressed) {
                return rewrites;
            }
            unsound.clear();
            continue;
        };
        let source = view
            .text(&fault.path)
            .filter(|source| rewrites.get(&source.real).is_none_or(|rewrite| rewrite.fixes < MOST_FIXES_IN_A_FILE));
        let Some((source, fix)) = source.zip(fault.fix.as_ref()).filter(|_| is_sound(view, check, &fault)) else {
            unsound.insert(key(&fault));
            continue;
        };
        let rewrite = rewrites.entry(source.real.clone()).or_insert_with(|| Rewrite {
            before: source.text.clone(),
            after: String::new(),
            fixes: 0,
        });
        rewrite.after = edited(&source.text, &fix.edits);
        rewrite.fixes += 1;
        view.set_buffer(&source.real, Some(rewrite.after.as_str().into()));
        has_progressed = true;
    }
}

//! Separates the findings that a change introduced from older ones.
//! A finding stays old when its text or file moves.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::check;
use crate::analysis::index::fingerprint;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::host::changes::Changes;
use crate::model::{Code, Diagnostic};

/// Removes from `current` the findings that already existed before the changes, and returns them.
pub fn extract_preexisting_findings(current: &mut Vec<Diagnostic>, changes: &Changes) -> Vec<Diagnostic> {
    if current.is_empty() {
        return Vec::new();
    }
    let earlier = check::diagnostics(
        &changes.before,
        &Inventory::of_project_and_extra_folders(&changes.before, []),
    );
    // A finding can stand for several places in a file, which a change may move to different files.
    let mut moved_places: Vec<Diagnostic> = earlier.iter().flat_map(further_places).collect();
    moved_places.retain(|place| has_text_left_file(changes, place));
    let (mut earlier, mut preexisting): (Vec<&Diagnostic>, _) =
        (earlier.iter().chain(&moved_places).collect(), Vec::new());
    for match_kind in [MatchKind::SameFile, MatchKind::SameTarget, MatchKind::MovedText] {
        earlier.retain(|finding| match_kind != MatchKind::MovedText || has_text_left_file(changes, finding));
        let mut unmatched = BTreeMap::<_, Vec<&Diagnostic>>::new();
        for finding in earlier {
            let key = matching_key(changes, &changes.before, finding, match_kind);
            unmatched.entry(key).or_default().push(finding);
        }
        preexisting.extend(current.extract_if(.., |finding| {
            let Some(with_same_key) = unmatched.get_mut(&matching_key(changes, &changes.after, finding, match_kind))
            else {
                return false;
            };
            let match_index = with_same_key
                .iter()
                .position(|earlier_finding| earlier_finding.severity <= finding.severity);
            match_index.map(|index| with_same_key.swap_remove(index)).is_some()
        }));
        earlier = unmatched.into_values().flatten().collect();
    }
    preexisting
}

/// A criterion for matching a finding with an earlier one. The criteria are tried from strictest to loosest, so that a
/// finding is matched within its own file if possible.
#[derive(Clone, Copy, PartialEq)]
enum MatchKind {
    /// Both findings highlight the same text in the same file, which may have been renamed.
    SameFile,
    /// Both findings are about a broken link, import or path with the same target, in any file.
    SameTarget,
    /// Both findings are about the same stale reference or pattern, whose text has moved from one file to another.
    MovedText,
}

/// Returns a finding for each other place in the same file that was merged into `finding`.
fn further_places(finding: &Diagnostic) -> impl Iterator<Item = Diagnostic> {
    let merged = finding
        .related
        .iter()
        .filter(|related| related.has_merged_finding && related.path == finding.path);
    merged.map(|related| {
        Diagnostic::new(
            finding.path.clone(),
            related.span.clone(),
            finding.severity,
            finding.code,
            String::new(),
        )
    })
}

/// Whether the finding's file has the text that an earlier finding highlighted less often than before.
fn has_text_left_file(changes: &Changes, finding: &Diagnostic) -> bool {
    let highlighted = changes
        .before
        .inspect_text(&finding.path, |text| text.get(finding.span.clone()).map(String::from));
    let file = changes
        .renames
        .get(finding.path.as_str())
        .map_or(finding.path.as_str(), String::as_str);
    highlighted.flatten().is_some_and(|highlighted| {
        let count_in = |view: &View, file: &str| view.inspect_text(file, |text| text.matches(&highlighted).count());
        count_in(&changes.after, file) < count_in(&changes.before, &finding.path)
    })
}

/// Returns the key that two findings must share to match: the code, the files, and the highlighted text without
/// whitespace and quotes. The list of files is empty if the finding may match in any file.
fn matching_key(
    changes: &Changes,
    view: &View,
    finding: &Diagnostic,
    match_kind: MatchKind,
) -> (Code, Vec<String>, String) {
    let new_path = |file: &str| changes.renames.get(file).map_or(file, String::as_str).to_owned();
    let is_significant = |character: &char| !character.is_whitespace() && !"\"'".contains(*character);
    let highlighted = |text: &str| {
        text.get(finding.span.clone())
            .map(|highlighted| highlighted.chars().filter(is_significant).collect::<String>())
    };
    let highlighted = view
        .inspect_text(&finding.path, highlighted)
        .flatten()
        .unwrap_or_default();
    let (files, highlighted) = match finding.code {
        Code::BrokenLink | Code::BrokenImport | Code::StalePath if match_kind == MatchKind::SameTarget => (
            Vec::new(),
            fingerprint::likeliest_target_path(&finding.path, highlighted.trim_start_matches('@'))
                .unwrap_or(highlighted),
        ),
        Code::BrokenLink | Code::BrokenImport | Code::StalePath | Code::StaleCommand | Code::DeadGlob
            if match_kind == MatchKind::MovedText =>
        {
            (Vec::new(), highlighted)
        }
        // The highlighted text is left out of the next two keys, because any edit can shift it. A finding about two
        // copies can also move from one copy to the other, so its key has both files.
        Code::OverBudget | Code::Oversized => (vec![new_path(&finding.path)], String::new()),
        Code::DriftedCopy | Code::LoadedTwice => (
            BTreeSet::from_iter(finding.files().map(|file| new_path(file)))
                .into_iter()
                .collect(),
            String::new(),
        ),
        _ => (vec![new_path(&finding.path)], highlighted),
    };
    // A link and a code span that name one missing file are reported together, with the code of the first.
    let code = if finding.code == Code::BrokenLink {
        Code::StalePath
    } else {
        finding.code
    };
    (code, files, highlighted)
}

//! Detects a tool's own file that only mentions the `AGENTS.md` beside it, where an import was intended.

use crate::db::View;
use crate::model::{Code, Diagnostic, Document, Fix, Message};
use crate::syntax::{lines, path};

/// The name of the folder file that several tools share.
pub const SHARED_NAME: &str = "AGENTS.md";
/// The maximum size of a file that only points to `AGENTS.md`. A longer file has rules of its own and may mention
/// `AGENTS.md` for any reason, unless it starts by telling the agent to read it.
const POINTER_BYTES: usize = 400;

/// Warns if the document points to `AGENTS.md` without importing it.
///
/// `is_loaded` says whether the tool loads that file in another way.
pub fn check(view: &View, document: &mut Document, is_loaded: impl FnOnce(&str) -> bool) {
    let (text, shared) = (document.text(), path::join(path::parent(&document.path), SHARED_NAME));
    // A failed import of `AGENTS.md`, or a document that holds only its path, already has a finding.
    let is_reported = |found: &Diagnostic| found.span == (0..0) || text[found.span.clone()].contains(SHARED_NAME);
    if document.is_link()
        || !document.loads()
        || !document.imports.is_empty()
        || document.diagnostics.iter().any(is_reported)
    {
        return;
    }
    let names_file_in_same_folder = |at: &usize| {
        let before = text[..*at].strip_suffix("./").unwrap_or(&text[..*at]);
        !before.ends_with(|last: char| last.is_alphanumeric() || "/.-".contains(last))
    };
    let Some(at) = text
        .match_indices(SHARED_NAME)
        .map(|(at, _)| at)
        .find(names_file_in_same_folder)
    else {
        return;
    };
    let line = text[lines::line_at(text, at)].to_lowercase();
    let says_not_to_read = ["not ", "n't ", "never ", "ignore "]
        .iter()
        .any(|word| line.contains(word));
    let says_to_read = ["read ", "follow "]
        .iter()
        .any(|word| line.trim_start_matches(['-', '*', ' ']).starts_with(word));
    let only_points_to_shared = text.len() <= POINTER_BYTES || at <= POINTER_BYTES / 2 && says_to_read;
    let is_missing_or_copy = || view.text(&shared).is_none_or(|other| other.text.trim() == text.trim());
    if !only_points_to_shared || says_not_to_read || is_missing_or_copy() || is_loaded(&shared) {
        return;
    }
    let (end, ending) = (text.len(), lines::line_ending(text));
    let gap = ending.repeat(if text.ends_with('\n') { 1 } else { 2 });
    let fix = Fix::replace("Import it", end..end, format!("{gap}@{SHARED_NAME}{ending}")).certain_if(false);
    let outcome = format!("{} does not load `{SHARED_NAME}`", document.tool.name);
    let message = Message::new(outcome, "it reads this file instead, and a mention is no import");
    document
        .warn(Code::NeverLoaded, at..at + SHARED_NAME.len(), message)
        .help(format!("write `@{SHARED_NAME}` on a line of its own"))
        .fix(fix);
}

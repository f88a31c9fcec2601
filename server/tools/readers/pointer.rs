//! Detects a file such as `CLAUDE.md` that only mentions the `AGENTS.md` beside it, where an import was intended.

use crate::db::View;
use crate::model::{Code, Diagnostic, Document, Fix, Message};
use crate::syntax::{lines, path};

/// The name of the folder file that several tools share.
pub const SHARED_NAME: &str = "AGENTS.md";
/// The maximum size of a file that only points to `AGENTS.md`. A longer file has rules of its own and may mention
/// `AGENTS.md` for any reason, unless it starts by telling the agent to read it.
const MAX_POINTER_BYTES: usize = 400;

/// Warns if the document tells the agent about `AGENTS.md` without importing it.
///
/// `is_loaded` is called with the path of that `AGENTS.md`, and says whether the tool loads it for another reason.
pub fn check_mention_of_agents_md(view: &View, document: &mut Document, is_loaded: impl FnOnce(&str) -> bool) {
    let (text, shared_path) = (document.text(), path::join(path::parent(&document.path), SHARED_NAME));
    // A failed import of `AGENTS.md`, or a document that holds only its path, already has a finding.
    let is_reported =
        |diagnostic: &Diagnostic| diagnostic.span == (0..0) || text[diagnostic.span.clone()].contains(SHARED_NAME);
    if document.is_link()
        || !document.loads()
        || !document.imports.is_empty()
        || document.diagnostics.iter().any(is_reported)
    {
        return;
    }
    let names_file_in_same_folder = |mention_offset: &usize| {
        let before = text[..*mention_offset]
            .strip_suffix("./")
            .unwrap_or(&text[..*mention_offset]);
        !before.ends_with(|last: char| last.is_alphanumeric() || "/.-".contains(last))
    };
    let Some(mention_offset) = text
        .match_indices(SHARED_NAME)
        .map(|(mention_offset, _)| mention_offset)
        .find(names_file_in_same_folder)
    else {
        return;
    };
    let line = text[lines::line_at(text, mention_offset)].to_lowercase();
    let says_not_to_read = ["not ", "n't ", "never ", "ignore "]
        .iter()
        .any(|word| line.contains(word));
    let says_to_read = ["read ", "follow "]
        .iter()
        .any(|word| line.trim_start_matches(['-', '*', ' ']).starts_with(word));
    let only_points_to_shared =
        text.len() <= MAX_POINTER_BYTES || mention_offset <= MAX_POINTER_BYTES / 2 && says_to_read;
    let is_missing_or_copy = || {
        view.text(&shared_path)
            .is_none_or(|other| other.text.trim() == text.trim())
    };
    if !only_points_to_shared || says_not_to_read || is_missing_or_copy() || is_loaded(&shared_path) {
        return;
    }
    let (end, line_ending) = (text.len(), lines::line_ending(text));
    let separator = line_ending.repeat(if text.ends_with('\n') { 1 } else { 2 });
    let fix = Fix::replace("Import it", end..end, format!("{separator}@{SHARED_NAME}{line_ending}"))
        .safe_without_asking_if(false);
    let outcome = format!("{} does not load `{SHARED_NAME}`", document.tool.name);
    let message = Message::new(
        outcome,
        "it reads this file instead, and mentioning a file does not import it",
    );
    document
        .warn(
            Code::NeverLoaded,
            mention_offset..mention_offset + SHARED_NAME.len(),
            message,
        )
        .help(format!("write `@{SHARED_NAME}` on a line of its own"))
        .fix(fix);
}

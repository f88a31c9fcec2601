//! Checks the file paths of which git's history says nothing. Nine in ten of those that do not exist are examples, so
//! only a plain path into an existing folder is reported.

use super::document::CheckedDocument;
use super::names::Place;
use super::wording::{Wording, looks_like_placeholder};
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Severity};
use crate::syntax::path;
use crate::syntax::shell::Word;

/// Returns a finding if a code span is plainly the path of a file, and there is no such file. It is a warning only if
/// the file may have existed before the known history.
pub fn check(page: &CheckedDocument, place: &Place, word: &Word, may_have_existed: bool) -> Option<Diagnostic> {
    let view = page.view;
    let written = word
        .text
        .split([':', '#'])
        .next()
        .filter(|_| word.span == place.fragment.span && place.fragment.shell_block.is_none())?;
    let (first_folder, _) = written
        .split_once('/')
        .filter(|(first_folder, _)| !first_folder.is_empty() && !first_folder.starts_with('.'))?;
    let extension = path::extension(written)?;
    let looks_like_a_path = written.chars().all(|c| c.is_alphanumeric() || "/._-+".contains(c))
        && !written.contains("..")
        && extension.len() <= 8
        && extension.starts_with(|c: char| c.is_ascii_lowercase())
        && extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    let bases = page
        .link_bases
        .iter()
        .filter(|base| looks_like_a_path && view.is_folder(&path::join(base, first_folder)));
    let candidate_paths: Vec<_> = bases.map(|base| path::join(base, written)).collect();
    let ends_an_existing_path = || {
        view.folders_holding(path::name(written))
            .iter()
            .any(|folder| path::ends_with_segments(folder, path::parent(written)))
    };
    if candidate_paths.is_empty()
        || candidate_paths.iter().any(|candidate| page.may_exist(candidate))
        || ends_an_existing_path()
    {
        return None;
    }
    let wording = Wording::around(page.text(), place.fragment);
    if wording.excuses_missing_file() {
        return None;
    }
    let is_in_existing_subfolder = path::depth(path::parent(written)) >= 2
        && candidate_paths
            .iter()
            .any(|candidate| view.is_folder(path::parent(candidate)));
    let is_likely_stale = may_have_existed
        && is_in_existing_subfolder
        && !looks_like_placeholder(path::name(written))
        && !wording.is_example();
    let severity = if is_likely_stale {
        Severity::Warning
    } else {
        Severity::Hint
    };
    let message = format!("This path refers to a file that does not exist: {}", code(written));
    let mut finding = page.finding(word.span.clone(), severity, Code::StalePath, written, message);
    finding.help(page.help_without_history(written));
    Some(finding)
}

//! Checks the files, folders, patterns and import paths that a document names in code.
//!
//! Most names that refer to nothing are examples, so a name is reported only if git's history shows that it existed.

use std::cmp::Reverse;

use super::document::CheckedDocument;
use super::meanings::{PathCandidate, meanings, path_in, rewritten};
use super::names::Place;
use super::packages::{self, Definitions};
use super::removal::{self, RemovedPath};
use super::wording::Wording;
use crate::db::History;
use crate::db::history::base_name;
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Fix, Severity};
use crate::syntax::glob::{Dialect, Glob, expand_braces};
use crate::syntax::shell::Word;
use crate::syntax::task_files::Runner;
use crate::syntax::{limits, path};
use crate::tools::{self, SHARED_NAMES};

/// Returns the file that a word names.
pub fn definition(page: &CheckedDocument, place: &Place, word: &Word) -> Option<String> {
    let written = path_in(word, false)?;
    if let Some((manifest, _)) = packages::workspace(page.view).get(written) {
        return Some(manifest.clone());
    }
    let entry = meanings(page, place, written)
        .iter()
        .find_map(|meaning| meaning.existing(page.view))?;
    if !page.view.is_folder(&entry) {
        return Some(entry);
    }
    // An editor cannot open a folder, so take the file that stands for it.
    let listing = page.view.list(&entry);
    let main_file = listing
        .files()
        .find(|name| ["index", "mod", "__init__", "README"].contains(&base_name(name)));
    Some(path::join(&entry, main_file.or(listing.files().next())?))
}

/// Whether a file name without a folder is one that many projects have.
fn is_conventional_name(name: &str) -> bool {
    const SETTINGS_EXTENSIONS: &[&str] = &[
        "cfg", "gradle", "ini", "json", "kts", "lock", "mod", "toml", "txt", "xml", "yaml", "yml",
    ];
    const BASE_NAMES: &[&str] = &[
        "app",
        "CHANGELOG",
        "config",
        "CONTRIBUTING",
        "index",
        "main",
        "README",
        "server",
        "setup",
    ];
    path::extension(name).is_none_or(|extension| SETTINGS_EXTENSIONS.contains(&extension))
        || name.starts_with('.')
        || name.contains(".config.")
        || BASE_NAMES.contains(&base_name(name))
}

/// Returns a warning if the word names something that once existed and is gone.
pub fn check(
    page: &CheckedDocument,
    history: &History,
    place: &Place,
    word: &Word,
    is_skill: bool,
) -> Option<Diagnostic> {
    let written = path_in(word, word.span != place.fragment.span)?;
    let finding = match written.find(['*', '{']) {
        None => check_path(page, history, place, word, written).or_else(|| check_package(page, history, word, written)),
        Some(wildcard) => {
            let folder = path::parent(&written[..wildcard]);
            check_path(page, history, place, word, folder)
                .or_else(|| check_pattern(page, history, word, written, folder))
        }
    };
    finding.filter(|_| {
        let wording = Wording::around(page.text(), place.fragment);
        let shows_only_a_form =
            !word.text.contains('/') && (wording.is_example() || is_skill && is_conventional_name(written));
        !wording.excuses_missing_file() && !shows_only_a_form
    })
}

/// Returns a warning if `written`, a prefix of `word`, names a removed path.
fn check_path(
    page: &CheckedDocument,
    history: &History,
    place: &Place,
    word: &Word,
    written: &str,
) -> Option<Diagnostic> {
    let (view, name) = (page.view, path::name(written));
    // These names mostly stand for a kind of file.
    let is_agents_file = SHARED_NAMES.contains(&written)
        || tools::all_places().contains(&written)
        || tools::own_folders().contains(&written);
    if is_agents_file || !written.starts_with(['@', '~']) && history.with_base_name_of(name).next().is_none() {
        return None;
    }
    let meanings = meanings(page, place, written);
    if meanings.iter().any(|meaning| meaning.nearest_existing(view).is_some()) {
        return None;
    }
    let mut past_paths = Vec::new();
    for meaning in &meanings {
        for old in history
            .with_base_name_of(path::name(&meaning.path))
            .filter(|old| meaning.matches(old))
        {
            if view.has(old) {
                return None;
            }
            past_paths.push((meaning, old));
        }
    }
    let is_about_page =
        |(meaning, old): &&(&PathCandidate, &str)| !meaning.is_in_any_folder() || path::contains(&page.folder, old);
    // Of the paths that only end with the name, the one that went last is meant.
    let rank = |(meaning, old): &&(&PathCandidate, &str)| {
        (
            meaning.is_suffix,
            Reverse(history.file(old).filter(|_| meaning.is_suffix).map(removal::removed_at)),
        )
    };
    let (meaning, old) = *past_paths.iter().filter(is_about_page).min_by_key(rank)?;
    let gone = RemovedPath::of(view, history, old)?;
    // A short name may well have been meant for something else, unless the document is older than the removal.
    let is_distinctive = !meaning.is_suffix && written.contains('/')
        || !meaning.folder.is_empty()
        || !meaning.is_suffix && path::extension(written).is_some();
    let page_added_at = history
        .file(&page.source.real)
        .map_or(u32::MAX - 1, |file| file.added_at);
    let may_exist = |meaning: &PathCandidate| {
        page.may_exist(&path::join(&meaning.folder, &meaning.path)) || meaning.existing(view).is_some()
    };
    if !is_distinctive && page_added_at >= gone.at
        || meanings.iter().any(may_exist)
        || may_be_generated(page, history, old)
    {
        return None;
    }
    let mut finding = page.finding(
        word.span.clone(),
        Severity::Warning,
        Code::StalePath,
        written,
        format!("{} no longer exists", code(written)),
    );
    let replacement = gone
        .successor
        .as_deref()
        .and_then(|successor| rewritten(written, old, successor));
    let fix = replacement.map(|new| {
        Fix::replace(
            format!("Change it to {}", code(&new)),
            word.span.start..word.span.start + written.len(),
            new,
        )
    });
    finding
        .help(gone.help(written))
        .fix(fix.map(|fix| fix.safe_without_asking_if(false)));
    Some(finding)
}

/// Whether git ignores a path that is gone, or something in it, or it cannot be checked.
fn may_be_generated(page: &CheckedDocument, history: &History, old: &str) -> bool {
    let has_pattern_inside = |folder: &str| {
        let prefix = format!("{}/", path::relative(folder, old).unwrap_or_default());
        let is_inside = |line: &str| line.trim_start_matches(['/', '*']).starts_with(&prefix);
        page.view.kind_in(folder, ".gitignore").is_some()
            && page
                .view
                .text_satisfies(&path::join(folder, ".gitignore"), |text| text.lines().any(is_inside))
    };
    let in_folder = history.starting_with(&format!("{old}/"));
    page.may_exist(old)
        || !in_folder.is_empty() && in_folder.iter().all(|file| page.view.is_ignored(&file.path))
        || path::folders_from_root(path::parent(old)).any(has_pattern_inside)
}

/// Checks the name of a workspace package, such as `@acme/ui`.
fn check_package(page: &CheckedDocument, history: &History, word: &Word, written: &str) -> Option<Diagnostic> {
    let (package, _) = packages::split_scoped_import(written)?;
    let (manifest, commit) = history
        .targets
        .get(package)?
        .iter()
        .find(|(file, _)| Runner::of_file(file) == Some(Runner::Node))?;
    let manifests = packages::task_files_below(page.view, Runner::Node, "");
    if packages::workspace(page.view).contains_key(package)
        || manifests
            .iter()
            .any(|file| Definitions::of(page.view, file).depends_on(package))
        || !packages::alias_targets(page.view, &page.folder, written).is_empty()
        || page.view.is_sparse_excluded(manifest)
    {
        return None;
    }
    let message = format!("The package {} no longer exists", code(package));
    let mut finding = page.finding(word.span.clone(), Severity::Warning, Code::StalePath, package, message);
    finding.help(format!(
        "it was removed from {}{}: update this, or remove it",
        code(manifest),
        removal::in_commit(commit.as_deref())
    ));
    Some(finding)
}

/// Checks a pattern whose literal `folder` still exists.
fn check_pattern(
    page: &CheckedDocument,
    history: &History,
    word: &Word,
    written: &str,
    folder: &str,
) -> Option<Diagnostic> {
    let view = page.view;
    let base = page
        .path_bases()
        .into_iter()
        .find(|base| !folder.is_empty() && view.is_folder(&path::join(base, folder)))?;
    let alternatives = expand_braces(written, limits::PATTERNS)?;
    let globs: Vec<Glob> = alternatives
        .iter()
        .map(|pattern| Glob::new(pattern, Dialect::SHELL))
        .collect();
    let matches =
        |entry: &str| path::relative(&base, entry).is_some_and(|entry| globs.iter().any(|glob| glob.matches(entry)));
    let top = path::join(&base, folder);
    let past_files = history
        .starting_with(&format!("{top}/"))
        .iter()
        .filter(|file| matches(&file.path));
    // Most patterns have a match that still exists, which ends the search early.
    if past_files.clone().any(|file| page.may_exist(&file.path)) {
        return None;
    }
    let last_file = past_files.max_by_key(|file| removal::removed_at(file))?;
    let has_match = |folder| {
        view.list(folder)
            .iter()
            .any(|(name, _)| matches(&path::join(folder, name)))
    };
    if view.walked_folders().below(&top).any(has_match) {
        return None;
    }
    let gone = RemovedPath::of(view, history, &last_file.path)?;
    let message = format!("{} no longer matches any file", code(written));
    let mut finding = page.finding(word.span.clone(), Severity::Warning, Code::StalePath, written, message);
    finding.help(gone.help(written));
    Some(finding)
}

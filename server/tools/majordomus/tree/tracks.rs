//! Matches the `tracks` key of a Majordomus context document against the project's files.
//!
//! Each item of `tracks` is a git pathspec for source files that the document governs.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::db::{EntryKind, GitIndex, View};
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Severity, Target};
use crate::syntax::glob::Pattern;
use crate::syntax::{lines, path};
use crate::tools::majordomus::context::Context;
use crate::tools::majordomus::{AI_FOLDER, manifest, tree};

/// The result of searching for a file that an item of `tracks` matches.
#[derive(Clone, Copy, PartialEq)]
pub enum SearchResult {
    /// A file matches, or may still match once git's index has been read.
    MatchesAFile,
    /// No file matches.
    Nothing,
    /// No file in git's index matches, and neither does any file in the part of the disk that was searched.
    NothingTracked,
}

/// Returns what each item of `tracks` matches in the whole project. Edits to other documents keep the result cached.
pub fn search_results(view: &View, context: &Rc<Context>) -> Rc<Vec<SearchResult>> {
    view.memo_derived(context, (), &context.document.path, search_for_each_item)
}

fn search_for_each_item(view: &View, (): (), context: &Rc<Context>) -> Vec<SearchResult> {
    context.tracks.items.iter().map(|item| search(view, item, "")).collect()
}

/// Looks for a file in or below `folder` that the item selects, on disk and in git's index.
fn search(view: &View, item: &Pattern, folder: &str) -> SearchResult {
    /// The number of folders to search before asking git. Most items match near the top, which avoids starting git.
    const FOLDERS_BEFORE_GIT: usize = 4;
    /// The number of folders to search for an untracked file, after git's index has shown no match.
    const FOLDERS_FOR_UNTRACKED: usize = 32;
    // Start at the deeper of `folder` and the item's stem, which is its leading folders without wildcards.
    let search_root = match item.literal_folder.as_str() {
        _ if item.globs.is_empty() => return SearchResult::Nothing,
        search_root if path::contains(folder, search_root) => search_root,
        search_root if path::contains(search_root, folder) => folder,
        _ => return SearchResult::Nothing,
    };
    if search_disk(view, item, search_root, FOLDERS_BEFORE_GIT) == SearchResult::MatchesAFile
        || matches_in_git_index(view, item, search_root) == Some(true)
    {
        return SearchResult::MatchesAFile;
    }
    match *view.git_index() {
        GitIndex::Files(_) => search_disk(view, item, search_root, FOLDERS_FOR_UNTRACKED),
        // An item is not reported as broken while git's answer could still change that.
        GitIndex::Pending if search_disk(view, item, search_root, FOLDERS_FOR_UNTRACKED) == SearchResult::Nothing => {
            SearchResult::Nothing
        }
        GitIndex::Pending => SearchResult::MatchesAFile,
        GitIndex::Absent | GitIndex::Failed(_) => search_disk(view, item, search_root, usize::MAX),
    }
}

/// Whether the item matches a file below `search_root` in git's index, or `None` if there is no index.
fn matches_in_git_index(view: &View, item: &Pattern, search_root: &str) -> Option<bool> {
    view.git_index()
        .files()
        .map(|indexed_files| indexed_files.below(search_root).any(|file| item.matches(&file)))
}

/// Searches up to `max_folders` folders breadth first, skipping those below `search_root` that git ignores.
fn search_disk(view: &View, item: &Pattern, search_root: &str, max_folders: usize) -> SearchResult {
    // Git does not track paths through a link.
    if view
        .resolve_links(path::parent(search_root))
        .is_ok_and(|located| located.real.as_str() != path::parent(search_root))
    {
        return SearchResult::Nothing;
    }
    if !search_root.is_empty() && view.kind(search_root) != Some(EntryKind::Folder) {
        return if view.has(search_root) && item.matches(search_root) {
            SearchResult::MatchesAFile
        } else {
            SearchResult::Nothing
        };
    }
    let mut pending = VecDeque::from([search_root.to_owned()]);
    let mut folders_searched = 0;
    while let Some(folder) = pending.pop_front() {
        if folder != search_root && view.is_ignored(&folder) && !view.is_ignored(search_root) {
            continue;
        }
        if folders_searched == max_folders {
            return SearchResult::NothingTracked;
        }
        let listing = view.list(&folder);
        folders_searched += 1;
        if listing.files().any(|name| item.matches(&path::join(&folder, name))) {
            return SearchResult::MatchesAFile;
        }
        pending.extend(
            listing
                .folders()
                .filter(|name| *name != ".git")
                .map(|name| path::join(&folder, name)),
        );
    }
    SearchResult::Nothing
}

/// Returns the index of the first item of `tracks` that covers the target.
pub fn first_item_covering(view: &View, context: &Context, target: &Target) -> Option<usize> {
    let path_to_match = target.path_to_match();
    let covers_target = |item: &Pattern| {
        item.matches(&path_to_match)
            || target.is_folder && search(view, item, &target.path) == SearchResult::MatchesAFile
    };
    context
        .tracks
        .items
        .iter()
        .position(|item| !target.path.is_empty() && covers_target(item))
}

/// Returns the source folder that a document without `tracks` seems meant for, such as `src` for `.ai/repo/src/a.md`.
///
/// Folders that the manifest reserves, such as `.ai/repo/rules`, mirror no source folder.
pub fn source_folder_of_same_name<'a>(view: &View, context: &'a Context) -> Option<&'a str> {
    if !context.tracks.items.is_empty() {
        return None;
    }
    let layer = manifest::layer(view);
    let folder = context.folder();
    let source_folder = path::relative(&layer.shared_folder, folder).or_else(|| path::relative(AI_FOLDER, folder))?;
    let is_in_manifest_section = layer
        .sections
        .iter()
        .any(|(_, section)| path::contains(section, folder));
    (!source_folder.is_empty() && !is_in_manifest_section && view.is_folder(source_folder)).then_some(source_folder)
}

/// Returns the [`warnings_and_hints`] for every context document in `.ai/`.
pub fn warnings_and_hints_for_tree(view: &View, _: &str) -> Vec<Diagnostic> {
    tree::get(view)
        .contexts
        .iter()
        .flat_map(|context| warnings_and_hints(view, context))
        .collect()
}

/// Returns warnings and hints about which files a document applies to. None of them makes the tree invalid.
pub fn warnings_and_hints(view: &View, context: &Rc<Context>) -> Vec<Diagnostic> {
    let document = &context.document;
    let mut advice = Vec::new();
    for (item, search_result) in context.tracks.items.iter().zip(search_results(view, context).iter()) {
        if *search_result == SearchResult::MatchesAFile
            && matches_in_git_index(view, item, &item.literal_folder) == Some(false)
        {
            let message = format!(
                "Majordomus itself loads no documents yet: {} matches only untracked files",
                code(&item.text)
            );
            advice
                .push_mut(document.new_unrecorded_diagnostic(
                    Severity::Warning,
                    Code::BrokenReference,
                    item.span.clone(),
                    message,
                ))
                .help("run `git add` on them");
        }
    }
    if let Some(source_folder) = source_folder_of_same_name(view, context).filter(|_| document.diagnostics.is_empty()) {
        let message = format!(
            "Majordomus does not apply this document to {}: having the same folder name is not enough",
            code(&path::show_folder(source_folder))
        );
        let hint = document.new_unrecorded_diagnostic(
            Severity::Hint,
            Code::NeverLoaded,
            lines::line_at(document.text(), 0),
            message,
        );
        advice
            .push_mut(hint)
            .help(format!("add {}", code(&format!("tracks: [{source_folder}]"))));
    }
    advice
}

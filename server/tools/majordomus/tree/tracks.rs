//! Matches a context document's `tracks` against source files.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::db::{EntryKind, GitIndex, View};
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Severity, Target};
use crate::syntax::glob::Pattern;
use crate::syntax::{lines, path};
use crate::tools::majordomus::context::Context;
use crate::tools::majordomus::{TOP, manifest, tree};

/// The result of searching for a file that an item of `tracks` matches.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    Something,
    Nothing,
    /// No file in git's index matches, and neither does any file in the part of the disk that was searched.
    NothingTracked,
}

/// Returns what each item of `tracks` matches in the whole project. Edits to other documents keep the result cached.
pub fn found_by(view: &View, context: &Rc<Context>) -> Rc<Vec<Found>> {
    view.memo_derived(context, (), &context.document.path, search_for_each)
}

fn search_for_each(view: &View, (): (), context: &Rc<Context>) -> Vec<Found> {
    context.tracks.items.iter().map(|item| search(view, item, "")).collect()
}

/// Looks for a file in or below `within` that the item selects, on disk and in git's index.
fn search(view: &View, item: &Pattern, within: &str) -> Found {
    /// The number of folders to search before asking git. Most items match near the top, which avoids starting git.
    const FOLDERS_BEFORE_GIT: usize = 4;
    /// The number of folders to search for a file that is not added yet. The index covers every tracked file.
    const FOLDERS_FOR_UNTRACKED: usize = 32;
    let base = match item.stem.as_str() {
        _ if item.globs.is_empty() => return Found::Nothing,
        base if path::contains(within, base) => base,
        base if path::contains(base, within) => within,
        _ => return Found::Nothing,
    };
    if on_disk(view, item, base, FOLDERS_BEFORE_GIT) == Found::Something || in_index(view, item, base) == Some(true) {
        return Found::Something;
    }
    match *view.git_index() {
        GitIndex::Files(_) => on_disk(view, item, base, FOLDERS_FOR_UNTRACKED),
        // An item is not reported as broken while git's answer could still change that.
        GitIndex::Pending if on_disk(view, item, base, FOLDERS_FOR_UNTRACKED) == Found::Nothing => Found::Nothing,
        GitIndex::Pending => Found::Something,
        GitIndex::Absent | GitIndex::Failed(_) => on_disk(view, item, base, usize::MAX),
    }
}

/// Whether the item matches a file below `base` in git's index, or `None` if there is no index.
fn in_index(view: &View, item: &Pattern, base: &str) -> Option<bool> {
    view.git_index()
        .files()
        .map(|indexed_files| indexed_files.below(base).any(|file| item.matches(&file)))
}

/// Searches the disk breadth first, skipping the folders below `base` that git ignores.
fn on_disk(view: &View, item: &Pattern, base: &str, max_folders: usize) -> Found {
    // Git does not track paths through a link.
    if view
        .locate(path::parent(base))
        .is_ok_and(|end| end.real.as_str() != path::parent(base))
    {
        return Found::Nothing;
    }
    if !base.is_empty() && view.kind(base) != Some(EntryKind::Folder) {
        return if view.has(base) && item.matches(base) {
            Found::Something
        } else {
            Found::Nothing
        };
    }
    let mut pending = VecDeque::from([base.to_owned()]);
    let mut folders_searched = 0;
    while let Some(folder) = pending.pop_front() {
        if folder != base && view.is_ignored(&folder) && !view.is_ignored(base) {
            continue;
        }
        if folders_searched == max_folders {
            return Found::NothingTracked;
        }
        let listing = view.list(&folder);
        folders_searched += 1;
        if listing.files().any(|name| item.matches(&path::join(&folder, name))) {
            return Found::Something;
        }
        pending.extend(
            listing
                .folders()
                .filter(|name| *name != ".git")
                .map(|name| path::join(&folder, name)),
        );
    }
    Found::Nothing
}

/// Returns the index of the first item of `tracks` that covers the target.
pub fn reaching(view: &View, context: &Context, target: &Target) -> Option<usize> {
    let probe = target.probe();
    let reaches = |item: &Pattern| {
        item.matches(&probe) || target.is_folder && search(view, item, &target.path) == Found::Something
    };
    context
        .tracks
        .items
        .iter()
        .position(|item| !target.path.is_empty() && reaches(item))
}

/// Returns the source folder with the same relative path as the document's folder, such as `src` for `.ai/repo/src`, if
/// the document has no `tracks`.
pub fn mirrored_folder<'a>(view: &View, context: &'a Context) -> Option<&'a str> {
    if !context.tracks.items.is_empty() {
        return None;
    }
    let layer = manifest::layer(view);
    let folder = context.folder();
    let source = path::relative(&layer.repo, folder).or_else(|| path::relative(TOP, folder))?;
    let is_section = layer
        .sections
        .iter()
        .any(|(_, section)| path::contains(section, folder));
    (!source.is_empty() && !is_section && view.is_folder(source)).then_some(source)
}

/// Returns the [`advice`] for every context document in `.ai/`.
pub fn advice_for_tree(view: &View, _: &str) -> Vec<Diagnostic> {
    tree::get(view)
        .contexts
        .iter()
        .flat_map(|context| advice(view, context))
        .collect()
}

/// Returns warnings and hints about which files a document applies to. None of them makes the tree invalid.
pub fn advice(view: &View, context: &Rc<Context>) -> Vec<Diagnostic> {
    let document = &context.document;
    let mut advice = Vec::new();
    for (item, found) in context.tracks.items.iter().zip(found_by(view, context).iter()) {
        if *found == Found::Something && in_index(view, item, &item.stem) == Some(false) {
            let message = format!(
                "Majordomus itself resolves nothing yet: {} matches only untracked files",
                code(&item.text)
            );
            advice
                .push_mut(document.finding(Severity::Warning, Code::BrokenReference, item.span.clone(), message))
                .help("run `git add` on them");
        }
    }
    if let Some(source) = mirrored_folder(view, context).filter(|_| document.diagnostics.is_empty()) {
        let message = format!(
            "Majordomus does not apply this document to {}: a folder of the same name is no link",
            code(&path::show_folder(source))
        );
        let hint = document.finding(
            Severity::Hint,
            Code::NeverLoaded,
            lines::line_at(document.text(), 0),
            message,
        );
        advice
            .push_mut(hint)
            .help(format!("add {}", code(&format!("tracks: [{source}]"))));
    }
    advice
}

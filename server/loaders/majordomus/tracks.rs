//! `tracks`: how a context document reaches source files.

use super::context::Context;
use super::fields::Item;
use super::{TOP, manifest, tree};
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Severity, Target};
use crate::project::{Kind, View};
use crate::syntax::glob::Pathspec;
use crate::syntax::{lines, path};

/// Whether the item selects a file in or below `within`, on disk or in git's index.
pub fn matches_a_file(view: &View, spec: &Pathspec, within: &str) -> bool {
    // Nearly every item has a match at the top of its folder, which spares starting git.
    const GLANCE: usize = 4;
    let base = match spec.base() {
        base if path::contains(within, base) => base,
        base if path::contains(base, within) => within,
        _ => return false,
    };
    on_disk(view, spec, base, GLANCE)
        || in_index(view, spec, base) == Some(true)
        || on_disk(view, spec, base, usize::MAX)
}

/// `None` outside git.
fn in_index(view: &View, spec: &Pathspec, base: &str) -> Option<bool> {
    Option::as_ref(&view.git_index()).map(|index| index.below(base).any(|file| spec.matches(file)))
}

fn on_disk(view: &View, spec: &Pathspec, base: &str, most_folders: usize) -> bool {
    // Git knows no path beyond a link.
    if view.locate(path::parent(base)).is_ok_and(|place| place.real != path::parent(base)) {
        return false;
    }
    if !base.is_empty() && view.list(path::parent(base)).kind(path::name(base)) != Some(Kind::Folder) {
        return view.has(base) && spec.matches(base);
    }
    let mut pending = vec![base.to_owned()];
    for _ in 0..most_folders {
        let Some(folder) = pending.pop() else { break };
        let listing = view.list(&folder);
        if listing.files().any(|name| spec.matches(&path::join(&folder, name))) {
            return true;
        }
        pending.extend(listing.folders().rev().filter(|name| *name != ".git").map(|name| path::join(&folder, name)));
    }
    false
}

/// The first item through which the document reaches the target.
pub fn reaching<'a>(view: &View, context: &'a Context, target: &Target) -> Option<&'a Item> {
    let reaches =
        |spec: &Pathspec| spec.matches(&target.probe()) || target.is_folder && matches_a_file(view, spec, &target.path);
    let found = context.tracks.iter().find(|(_, spec)| !target.path.is_empty() && spec.as_ref().is_some_and(reaches));
    found.map(|(item, _)| item)
}

/// The source folder whose name a document's folder repeats, where the document has no `tracks` to reach it by.
pub fn mirrored_folder<'a>(view: &View, context: &'a Context) -> Option<&'a str> {
    if !context.tracks.is_empty() {
        return None;
    }
    let layer = manifest::layer(view);
    let folder = context.folder();
    let source = path::relative(&layer.repo, folder).or_else(|| path::relative(TOP, folder))?;
    let is_section = layer.sections.iter().any(|(_, section)| path::contains(section, folder));
    (!source.is_empty() && !is_section && view.is_folder(source)).then_some(source)
}

pub fn advice_for_tree(view: &View, _: &str) -> Vec<Diagnostic> {
    tree::get(view).contexts.iter().flat_map(|context| advice(view, context)).collect()
}

/// What is worth saying about a document's reach, and leaves the tree valid.
pub fn advice(view: &View, context: &Context) -> Vec<Diagnostic> {
    let document = &context.document;
    let mut advice = Vec::new();
    for (item, spec) in context.tracks.iter().filter_map(|(item, spec)| Some((item, spec.as_ref()?))) {
        if in_index(view, spec, spec.base()) == Some(false) && matches_a_file(view, spec, "") {
            let message =
                format!("Majordomus itself resolves nothing yet: {} matches only untracked files", code(&item.text));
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
        let hint = document.finding(Severity::Hint, Code::NeverLoaded, lines::line_at(document.text(), 0), message);
        advice.push_mut(hint).help(format!("add {}", code(&format!("tracks: [{source}]"))));
    }
    advice
}

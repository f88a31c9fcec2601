//! The walked files that one pattern matches.

use crate::model::Document;
use crate::project::Tree;
use crate::syntax::glob::{Glob, Pathspec, Pattern};
use crate::syntax::path;

/// Lazily, so that asking for the first is cheap. A file may come once for each expansion of the braces.
pub fn of_pattern<'a>(
    tree: &'a Tree,
    document: &'a Document,
    pattern: &'a Pattern,
) -> impl Iterator<Item = String> + 'a {
    let takes_folders = document.scope.patterns.as_ref().is_some_and(|patterns| patterns.like_gitignore);
    pattern.globs.iter().flat_map(move |glob| of_glob(tree, &document.scope.folder, glob, takes_folders))
}

fn of_glob<'a>(
    tree: &'a Tree,
    base: &'a str,
    glob: &'a Glob,
    takes_folders: bool,
) -> impl Iterator<Item = String> + 'a {
    let literal = path::join(base, path::parent(glob.literal_prefix()));
    // Where letter case is ignored, the folder may be spelled otherwise.
    let top = if tree.below(&literal).next().is_some() || !glob.ignores_case() { literal } else { base.to_owned() };
    tree.below(&top).flat_map(move |(folder, listing)| {
        let relative = path::relative(base, folder).unwrap_or_default();
        let is_taken = takes_folders
            && path::lineage(relative).skip(1).any(|folder| glob.may_end(path::name(folder)) && glob.matches(folder));
        let may_match = is_taken || !glob.folders_only && glob.may_match_in(relative);
        let names = may_match.then(|| listing.files()).into_iter().flatten();
        names
            .filter(move |name| is_taken || glob.may_end(name) && glob.matches(&path::join(relative, name)))
            .map(|name| path::join(folder, name))
    })
}

pub fn of_pathspec<'a>(tree: &'a Tree, spec: &'a Pathspec) -> impl Iterator<Item = String> + 'a {
    let top = if tree.below(spec.base()).next().is_some() { spec.base() } else { path::parent(spec.base()) };
    tree.below(top)
        .flat_map(|(folder, listing)| listing.files().map(|name| path::join(folder, name)))
        .filter(|file| spec.matches(file))
}

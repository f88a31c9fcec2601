//! Reads the globs that a user gives for the scope of a split.

use crate::db::View;
use crate::syntax::glob::{Shape, expand_braces, split_commas};
use crate::syntax::{limits, path};

/// Parses the user's globs into shapes, the tool-independent form of a pattern.
///
/// Globs are relative to the root, and one that names a folder matches everything in it. A comma outside braces
/// separates two globs.
///
/// Returns `None` if a glob leaves the project, starts with `!`, or is too long.
pub fn parse_scope_globs(view: &View, globs: &[String]) -> Option<Vec<Shape>> {
    let mut shapes = Vec::new();
    for glob in globs.iter().flat_map(|list| split_glob_list(view, list)) {
        let is_usable = glob.len() <= limits::PATTERN_BYTES && !glob.starts_with('!');
        for pattern in expand_braces(glob, limits::PATTERNS).filter(|_| is_usable)? {
            match path::resolve_lexically("", &pattern)? {
                folder if pattern.ends_with('/') || view.is_folder(&folder) => {
                    shapes.extend(Shape::parse(&path::join(&folder, "**")))
                }
                pattern => shapes.extend(Shape::parse(&pattern)),
            }
        }
    }
    Some(shapes)
}

/// Splits a list of globs at its commas, unless a comma is part of a name that exists.
fn split_glob_list<'a>(view: &View, list: &'a str) -> Vec<&'a str> {
    if path::folders_from_root(list).any(|prefix| prefix.contains(',') && view.has(prefix)) {
        return vec![list];
    }
    let globs = split_commas(list).into_iter().map(|span| list[span].trim());
    globs.filter(|glob| !glob.is_empty()).collect()
}

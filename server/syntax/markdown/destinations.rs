//! Resolves link destinations to paths, and writes new destinations.
//!
//! A destination that starts with `mdc:` is Cursor's syntax for a path from the project root.

use percent_encoding::percent_decode_str;

use crate::syntax::path;

/// Returns the folders that a relative reference in `file` may start from.
///
/// These are the file's own folder, the parent of a hidden folder that contains the file (`app` for
/// `app/.cursor/rules/a.mdc`), and the root.
pub fn base_folders_of(file: &str) -> [String; 3] {
    let dot_folder_parent = path::folders_from_root(path::parent(file))
        .find(|folder| path::name(folder).starts_with('.'))
        .map_or("", path::parent);
    [path::parent(file), dot_folder_parent, ""].map(String::from)
}

/// Returns `link` with its path replaced by `new_path`, keeping its prefix, fragment and style of escaping.
pub fn with_path_replaced(link: &str, new_path: &str) -> String {
    let fragment_or_query = &link[link.find(['#', '?']).unwrap_or(link.len())..];
    let mut new_path = new_path.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
    if !link.contains(' ') {
        new_path = new_path.replace(' ', "%20");
    }
    if new_path.matches('(').count() != new_path.matches(')').count() {
        new_path = new_path.replace('(', "%28").replace(')', "%29");
    }
    match link.starts_with("mdc:") {
        true => format!("mdc:{}{fragment_or_query}", new_path.trim_start_matches('/')),
        false => format!("{new_path}{fragment_or_query}"),
    }
}

/// Resolves `reference` against each of the folders `bases`. A leading `/` means the root, and a result that would be
/// outside the root is skipped.
pub fn resolve_against_bases(bases: &[String], reference: &str) -> Vec<String> {
    bases
        .iter()
        .filter_map(|base| path::resolve_lexically(if reference.starts_with('/') { "" } else { base }, reference))
        .collect()
}

/// Returns the path that a link names, or `None` if the link is a URL, only a `#fragment`, or a placeholder such as
/// `{name}`.
pub fn destination(link: &str) -> Option<String> {
    let without_scheme = link
        .strip_prefix("mdc:")
        .map_or(link.into(), |from_root| format!("/{from_root}"));
    let without_fragment = without_scheme.split(['#', '?']).next()?;
    let is_path = !without_fragment.is_empty()
        && !without_fragment.starts_with("//")
        && !without_fragment.starts_with(['~', '@'])
        && !without_fragment.contains([':', '{', '<', '*']);
    is_path.then(|| percent_decode_str(without_fragment).decode_utf8_lossy().into_owned())
}

//! Resolves link destinations to paths, and writes new destinations.

use percent_encoding::percent_decode_str;

use crate::syntax::path;

/// Returns the folders that a relative reference in `file` may start from.
///
/// These are the file's own folder, the parent of the dot folder that contains the file, and the root.
pub fn bases_of(file: &str) -> [String; 3] {
    let dot_folder_parent = path::lineage(path::parent(file))
        .find(|folder| path::name(folder).starts_with('.'))
        .map_or("", path::parent);
    [path::parent(file), dot_folder_parent, ""].map(String::from)
}

/// Returns `link` with its path replaced by `new_path`, keeping its prefix, fragment and style of escaping.
pub fn link_to(link: &str, new_path: &str) -> String {
    let rest = &link[link.find(['#', '?']).unwrap_or(link.len())..];
    let mut new_path = new_path.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
    if !link.contains(' ') {
        new_path = new_path.replace(' ', "%20");
    }
    if new_path.matches('(').count() != new_path.matches(')').count() {
        new_path = new_path.replace('(', "%28").replace(')', "%29");
    }
    match link.starts_with("mdc:") {
        true => format!("mdc:{}{rest}", new_path.trim_start_matches('/')),
        false => format!("{new_path}{rest}"),
    }
}

/// Returns the path that `reference` names from each of `bases`. A leading `/` means the root.
pub fn readings(bases: &[String], reference: &str) -> Vec<String> {
    bases
        .iter()
        .filter_map(|base| path::follow(if reference.starts_with('/') { "" } else { base }, reference))
        .collect()
}

/// Returns the path that a link names, unless the link is a URL, an anchor or a template.
pub fn destination(link: &str) -> Option<String> {
    let local = link
        .strip_prefix("mdc:")
        .map_or(link.into(), |from_root| format!("/{from_root}"));
    let bare = local.split(['#', '?']).next()?;
    let is_path = !bare.is_empty()
        && !bare.starts_with("//")
        && !bare.starts_with(['~', '@'])
        && !bare.contains([':', '{', '<', '*']);
    is_path.then(|| percent_decode_str(bare).decode_utf8_lossy().into_owned())
}

//! Root-relative paths with `/`. The root itself is the empty string.

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn extension(path: &str) -> Option<&str> {
    name(path)
        .rsplit_once('.')
        .filter(|(stem, _)| !stem.is_empty())
        .map(|(_, extension)| extension)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() {
        [folder, name].concat()
    } else {
        [folder, "/", name].concat()
    }
}

/// `path` as seen from `folder`, if it is that folder or lies below it.
pub fn relative<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() {
        return Some(path);
    }
    let rest = path.strip_prefix(folder)?;
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

pub fn contains(folder: &str, path: &str) -> bool {
    relative(folder, path).is_some()
}

/// The folders from the root down to `folder`, both included.
pub fn lineage(folder: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    let inner = folder.match_indices('/').map(|(at, _)| &folder[..at]);
    std::iter::once("")
        .chain(inner)
        .chain(Some(folder).filter(|folder| !folder.is_empty()))
}

pub fn depth(path: &str) -> usize {
    lineage(path).count() - 1
}

/// Follows `reference` from `folder` by its text alone. `None` if it climbs out of the root.
pub fn follow(folder: &str, reference: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(reference.split('/')) {
        match segment {
            "" | "." => {}
            ".." => {
                segments.pop()?;
            }
            name => segments.push(name),
        }
    }
    Some(segments.join("/"))
}

/// A folder as people read it: `src/`, or `./` for the root.
pub fn show_folder(folder: &str) -> String {
    if folder.is_empty() {
        "./".into()
    } else {
        format!("{folder}/")
    }
}

pub fn ends_with_any_case(text: &str, suffix: &str) -> bool {
    let start = text.len().checked_sub(suffix.len());
    start.is_some_and(|start| text.as_bytes()[start..].eq_ignore_ascii_case(suffix.as_bytes()))
}

/// Whether the last segments of `path` are `tail`.
pub fn ends_with_segments(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail)
        .is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

/// The path in a `file:` URI, still percent-encoded. A client may leave `?` raw, where a URI parser would end it.
pub fn in_file_uri(uri: &str) -> Option<&str> {
    let rest = uri.strip_prefix("file:")?;
    Some(
        rest.strip_prefix("//localhost")
            .or(rest.strip_prefix("//"))
            .unwrap_or(rest),
    )
}

/// How to write `target` in a file of `folder`.
pub fn way_to(folder: &str, target: &str) -> String {
    let shared = lineage(folder)
        .rfind(|outer| contains(outer, target))
        .unwrap_or_default();
    let way = "../".repeat(depth(folder) - depth(shared)) + relative(shared, target).unwrap_or_default();
    if way.is_empty() {
        ".".into()
    } else {
        way.trim_end_matches('/').into()
    }
}

/// Two paths without the segments that they end alike with: `a/x/f.ts` and `b/x/f.ts` give `a` and `b`.
pub fn differing_starts<'a>(mut one: &'a str, mut other: &'a str) -> (&'a str, &'a str) {
    while !one.is_empty() && !other.is_empty() && name(one) == name(other) {
        (one, other) = (parent(one), parent(other));
    }
    (one, other)
}

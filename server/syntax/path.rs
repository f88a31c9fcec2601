//! Helpers for root-relative paths that use `/`. The root itself is the empty string.

use std::borrow::Cow;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization, is_nfc};

pub fn parent(path: &str) -> &str {
    &path[..last_separator(path).unwrap_or(0)]
}

pub fn name(path: &str) -> &str {
    &path[last_separator(path).map_or(0, |at| at + 1)..]
}

/// Finds the last `/` with a plain scan, which is faster than `rfind` for short names.
fn last_separator(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

pub fn extension(path: &str) -> Option<&str> {
    name(path)
        .rsplit_once('.')
        .filter(|(stem, _)| !stem.is_empty())
        .map(|(_, extension)| extension)
}

pub fn join(folder: &str, name: &str) -> String {
    let mut joined = String::with_capacity(folder.len() + 1 + name.len());
    joined.push_str(folder);
    if !folder.is_empty() && !name.is_empty() {
        joined.push('/');
    }
    joined + name
}

/// Returns `path` relative to `folder`, if it is that folder or is below it.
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

/// Whether `path` is `folder` or is below it.
pub fn contains(folder: &str, path: &str) -> bool {
    relative(folder, path).is_some()
}

/// The folders from the root down to `folder`, both included.
pub fn folders_from_root(folder: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    let separators = folder.bytes().enumerate().filter(|(_, byte)| *byte == b'/');
    let intermediate_folders = separators.map(|(at, _)| &folder[..at]);
    std::iter::once("")
        .chain(intermediate_folders)
        .chain(Some(folder).filter(|folder| !folder.is_empty()))
}

/// Returns the number of segments in `path`, which is 0 for the root.
pub fn depth(path: &str) -> usize {
    folders_from_root(path).count() - 1
}

/// Resolves `reference` against `folder` without following links. Returns `None` if it leaves the root.
pub fn resolve_lexically(folder: &str, reference: &str) -> Option<String> {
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

/// Formats a folder for display: `src/`, or `./` for the root.
pub fn show_folder(folder: &str) -> String {
    if folder.is_empty() {
        "./".into()
    } else {
        format!("{folder}/")
    }
}

/// Whether `text` ends with `suffix`, ignoring ASCII letter case.
pub fn ends_with_any_case(text: &str, suffix: &str) -> bool {
    let start = text.len().checked_sub(suffix.len());
    start.is_some_and(|start| text.as_bytes()[start..].eq_ignore_ascii_case(suffix.as_bytes()))
}

/// Returns `text` in Unicode NFC, in which a letter and its accent are a single character.
pub fn to_composed_unicode(text: &str) -> Cow<'_, str> {
    match text.is_ascii() || is_nfc(text) {
        true => text.into(),
        false => text.nfc().collect::<String>().into(),
    }
}

/// Removes accents, so that an accented letter sorts with its plain form.
pub fn without_accents(text: &str) -> String {
    text.nfd().filter(|character| !is_combining_mark(*character)).collect()
}

/// Whether the last segments of `path` are `tail`.
pub fn ends_with_segments(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail)
        .is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

/// Whether `segments` occurs in `path` as whole segments, as `b/c` does in `a/b/c/d`.
pub fn has_segments(path: &str, segments: &str) -> bool {
    // Most paths fail the first test, which is much faster than a search for every occurrence.
    path.contains(segments)
        && path.match_indices(segments).any(|(start, _)| {
            let (before, after) = (&path[..start], &path[start + segments.len()..]);
            (before.is_empty() || before.ends_with('/')) && (after.is_empty() || after.starts_with('/'))
        })
}

/// Whether the path starts with a Windows drive, as `C:/notes.md` does.
pub fn has_drive(path_text: &str) -> bool {
    matches!(path_text.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Whether the path is absolute on either Unix or Windows. Both count on every system, so that results do not depend on
/// the system.
pub fn is_absolute(path_text: &str) -> bool {
    path_text.starts_with('/') || has_drive(path_text)
}

/// Works like [`relative`] for two absolute paths, whose drive letters may differ in case.
pub fn strip_absolute_folder<'a>(folder: &str, absolute: &'a str) -> Option<&'a str> {
    if has_drive(folder) && has_drive(absolute) && folder[..1].eq_ignore_ascii_case(&absolute[..1]) {
        return relative(&folder[1..], &absolute[1..]);
    }
    relative(folder, absolute)
}

/// Returns the relative path from `folder` to `target`, with `..` where needed.
pub fn relative_path(folder: &str, target: &str) -> String {
    let common_ancestor = folders_from_root(folder)
        .rfind(|ancestor| contains(ancestor, target))
        .unwrap_or_default();
    let with_parent_steps =
        "../".repeat(depth(folder) - depth(common_ancestor)) + relative(common_ancestor, target).unwrap_or_default();
    if with_parent_steps.is_empty() {
        ".".into()
    } else {
        with_parent_steps.trim_end_matches('/').into()
    }
}

/// Strips the trailing segments that two paths share: `a/x/f.ts` and `b/x/f.ts` give `a` and `b`.
pub fn without_common_suffix<'a>(mut one: &'a str, mut other: &'a str) -> (&'a str, &'a str) {
    while !one.is_empty() && !other.is_empty() && name(one) == name(other) {
        (one, other) = (parent(one), parent(other));
    }
    (one, other)
}

/// Returns `name` in lower case with composed accents, for comparison.
pub fn fold_case_and_unicode(name: &str) -> String {
    to_composed_unicode(name).to_lowercase()
}

/// Whether two names are equal apart from letter case and Unicode normalisation.
pub fn equal_ignoring_case_and_normalisation(one: &str, other: &str) -> bool {
    match one.is_ascii() && other.is_ascii() {
        true => one.eq_ignore_ascii_case(other),
        false => fold_case_and_unicode(one) == fold_case_and_unicode(other),
    }
}

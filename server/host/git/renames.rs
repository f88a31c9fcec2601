//! Corrects git's rename detection for files with identical contents.

use std::collections::{BTreeMap, BTreeSet};

use crate::syntax::path;

/// The abbreviated SHA-1 and SHA-256 IDs of the empty blob. Git treats any two empty files as a rename.
pub const EMPTY_FILES: [&str; 2] = ["e69de29bb2d1", "473a0f4c3be8"];

/// A rename as git reported it.
pub(super) struct Rename<'a> {
    pub old: &'a str,
    pub new: &'a str,
    /// The object ID of the file's contents before the rename.
    pub object: &'a str,
}

/// Returns the most likely mapping from old paths to new paths.
pub(super) fn likeliest(mut found: Vec<Rename>) -> BTreeMap<String, String> {
    found.sort_by_key(|rename| rename.object);
    let (mut certain, mut placeholders) = (Vec::new(), Vec::new());
    for same_contents in found.chunk_by(|a, b| a.object == b.object) {
        let is_empty = EMPTY_FILES
            .iter()
            .any(|empty| same_contents[0].object.starts_with(empty));
        for (old, new) in pair_by_endings(same_contents) {
            if is_empty && [old, new].iter().any(|file| path::name(file).starts_with(['.', '_'])) {
                placeholders.push((old, new));
            } else {
                certain.push((old, new));
            }
        }
    }
    // An empty `__init__.py` or `.gitkeep` counts only if other files moved between the same folders.
    let moved_prefixes: BTreeSet<_> = certain
        .iter()
        .map(|(old, new)| path::differing_starts(old, new))
        .collect();
    placeholders.retain(|(old, new)| moved_prefixes.contains(&path::differing_starts(old, new)));
    let all = certain.into_iter().chain(placeholders);
    all.map(|(old, new)| (old.to_owned(), new.to_owned())).collect()
}

/// Pairs the old and new paths of identical files by their longest common path suffix.
fn pair_by_endings<'a>(same_contents: &[Rename<'a>]) -> Vec<(&'a str, &'a str)> {
    let (mut old, mut new): (Vec<&str>, Vec<&str>) =
        same_contents.iter().map(|rename| (rename.old, rename.new)).unzip();
    if same_contents.len() == 1 {
        return vec![(old[0], new[0])];
    }
    old.sort_unstable();
    let deepest = old.iter().map(|file| path::depth(file)).max().unwrap_or(0);
    let mut pairs = Vec::new();
    for segments in (0..=deepest).rev() {
        let ending = |file: &'a str| file.rsplit('/').take(segments).collect::<Vec<_>>();
        let mut by_ending = BTreeMap::<_, Vec<&str>>::new();
        new.sort_unstable();
        for file in new.into_iter().rev() {
            by_ending.entry(ending(file)).or_default().push(file);
        }
        old.retain(|file| {
            let partner = by_ending.get_mut(&ending(file)).and_then(Vec::pop);
            pairs.extend(partner.map(|partner| (*file, partner)));
            partner.is_none()
        });
        new = by_ending.into_values().flatten().collect();
    }
    pairs
}

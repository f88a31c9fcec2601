//! Makes two copies of a document equal again.

use super::decisions::Decisions;
use super::draft::{self, Contents};
use super::merge::Merged;
use crate::analysis::edit::{copy, text};
use crate::db::View;
use crate::model::{FileChange, RealPath};

/// Plans the changes that give both files the sections that only one has, and the version of `preferred` wherever they
/// disagree. Each keeps its front matter.
pub fn use_version(view: &View, preferred: &RealPath, other: &RealPath) -> Vec<FileChange> {
    // The links of a skill lead to the files in its own folder.
    let is_skill = preferred.ends_with("/SKILL.md");
    let (mut merged, mut decisions) = (Merged::default(), Decisions::default());
    for file in [preferred, other] {
        let parts = Contents::read(view, file, if is_skill { file } else { preferred }).parts;
        let is_skipped = vec![false; parts.len()];
        merged.add(parts, &is_skipped, true, &mut decisions);
    }
    let change = |file: &RealPath| {
        let before = view.text(file)?.text.clone();
        let body = copy::relinked(view, &merged.text(file), if is_skill { file } else { preferred }, file);
        let after = text::with_line_endings_of(
            &before,
            &draft::with_front_matter(&Contents::read(view, file, file).front_matter, &body),
        );
        let is_changed = before.split_whitespace().ne(after.split_whitespace());
        is_changed.then(|| FileChange::of(file.clone(), Some(before), Some(after)))
    };
    [preferred, other].into_iter().filter_map(change).collect()
}

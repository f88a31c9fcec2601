//! Finds the accepted sections of a document: those that a `whichrules-ignore drift` comment allows to differ between
//! tools or between copies.

use rustc_hash::FxHashSet;

use crate::analysis::index::fingerprint::{self, ParsedText};
use crate::db::View;
use crate::model::RealPath;
use crate::syntax::markdown::sections::{self, DriftIgnoreScope};

/// Returns the ids of the accepted sections of `file`.
///
/// A comment in one of `copies` also accepts the section of `file` that has the same heading.
pub fn sections_exempt_from_drift(view: &View, file: &RealPath, copies: &[&RealPath]) -> FxHashSet<u64> {
    let copies_with_comment: Vec<&RealPath> = copies
        .iter()
        .copied()
        .filter(|copy| has_ignore_drift_comment(view, copy))
        .collect();
    if copies_with_comment.is_empty() && !has_ignore_drift_comment(view, file) {
        return FxHashSet::default();
    }
    let (mut accepts_whole_document, mut accepted_titles) = (false, FxHashSet::default());
    for copy in copies_with_comment {
        for section in ParsedText::of_file(view, copy).sections {
            accepts_whole_document |= section.drift_marker == Some(DriftIgnoreScope::Document);
            accepted_titles.extend(section.drift_marker.and(section.heading).map(|heading| heading.title));
        }
    }
    let text = ParsedText::of_file(view, file);
    let is_accepted = |index: &usize| {
        let mut headings =
            sections::ancestry(&text.sections, *index).filter_map(|ancestor| text.sections[ancestor].title());
        accepts_whole_document
            || text.sections[*index].drift_marker.is_some()
            || headings.any(|title| accepted_titles.contains(title))
    };
    let accepted = (0..text.sections.len()).filter(is_accepted);
    accepted.map(|index| text.fingerprints.sections[index].id).collect()
}

/// Whether the file has a `whichrules-ignore drift` comment.
pub(super) fn has_ignore_drift_comment(view: &View, file: &RealPath) -> bool {
    let sections = &fingerprint::of_file(view, file).sections;
    sections.iter().any(|section| section.drift_marker.is_some())
}

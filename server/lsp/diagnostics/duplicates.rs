//! Tracks findings about duplicated content. The search reads every document, so it waits until the user stops typing.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::analysis::compare::duplicates::{self, ReportedCopies};
use crate::analysis::finding::Finding;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::db::cancel::{Cancelled, ShouldCancel, cancellable};
use crate::model::{RealPath, Source};
use crate::syntax::Span;

/// How long after the last change the next search starts.
const SEARCH_DELAY: Duration = Duration::from_millis(300);

/// The result of the last search for duplicates in one project.
#[derive(Default)]
pub struct DuplicateFindings {
    by_file: FxHashMap<RealPath, FileFindings>,
    /// When the next search is due.
    pub due: Option<Instant>,
    has_searched: bool,
}

struct FileFindings {
    /// The text that the spans of `findings` refer to.
    source: Option<Rc<Source>>,
    findings: Vec<Rc<Finding>>,
}

impl DuplicateFindings {
    /// Schedules a search: at once for the first one, and otherwise after a delay.
    pub fn note_change(&mut self) {
        self.due = Some(
            Instant::now()
                + if self.has_searched {
                    SEARCH_DELAY
                } else {
                    Duration::ZERO
                },
        );
    }

    /// Searches again, and returns the files whose findings have changed.
    pub fn update(&mut self, view: &View, should_cancel: &ShouldCancel) -> Result<BTreeSet<RealPath>, Cancelled> {
        let mut new_by_file = FxHashMap::<RealPath, FileFindings>::default();
        for finding in cancellable(should_cancel, || {
            duplicates::findings(
                view,
                &Inventory::of_project_and_extra_folders(view, []),
                ReportedCopies::Both,
            )
        })? {
            let empty_entry = || FileFindings {
                source: view.text(&finding.file),
                findings: Vec::new(),
            };
            new_by_file
                .entry(finding.file.clone())
                .or_insert_with(empty_entry)
                .findings
                .push(finding);
        }
        let old_by_file = std::mem::replace(&mut self.by_file, new_by_file);
        (self.due, self.has_searched) = (None, true);
        let differs = |file: &&RealPath| match (old_by_file.get(*file), self.by_file.get(*file)) {
            (Some(previous), Some(current)) => {
                previous.findings != current.findings || previous.source != current.source
            }
            _ => true,
        };
        Ok(old_by_file
            .keys()
            .chain(self.by_file.keys())
            .filter(differs)
            .cloned()
            .collect())
    }

    /// Returns a file's findings from the last search, with their spans adjusted to its current text.
    pub fn in_file(&self, view: &View, file: &RealPath) -> Vec<Rc<Finding>> {
        let Some(FileFindings {
            source: Some(old_source),
            findings,
        }) = self.by_file.get(file)
        else {
            return Vec::new();
        };
        let Some(new_source) = view.text(file) else {
            return Vec::new();
        };
        let with_shifted_span = |finding: &Rc<Finding>| {
            let mut finding = Finding::clone(finding);
            finding.diagnostic.span = shifted(&finding.diagnostic.span, &old_source.text, &new_source.text);
            Rc::new(finding)
        };
        findings.iter().map(with_shifted_span).collect()
    }
}

/// Maps a span in `old_text` to `new_text`. Offsets before the first difference are unchanged, and later offsets keep
/// their distance from the end of the text.
fn shifted(span: &Span, old_text: &str, new_text: &str) -> Span {
    let common_prefix = old_text
        .bytes()
        .zip(new_text.bytes())
        .take_while(|(a, b)| a == b)
        .count();
    let shift = |offset: usize| {
        let shifted = if offset <= common_prefix {
            offset
        } else {
            new_text
                .len()
                .saturating_sub(old_text.len() - offset)
                .max(common_prefix)
        };
        new_text.floor_char_boundary(shifted)
    };
    shift(span.start)..shift(span.end)
}

//! Moves one section of a document, with its subsections, into documents that load only for some files, the scope.
//!
//! Every tool that loaded the section is given such a document, if the tool supports one.

mod attempt;
mod context;
mod extract;
pub mod outline;
mod readers;
mod scope;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::preview;
use super::target::WhyToolCannotGetText;
use super::verify::{self, Regression, RegressionSeverity};
use crate::analysis::compare::diff::StartupBytes;
use crate::analysis::index::{generated, privacy};
use crate::db::View;
use crate::model::{FileChange, RealPath, Source, Tool};
use crate::syntax::glob::Shape;
use crate::syntax::markdown::{links, stamp};
use crate::syntax::path;
use attempt::{Attempt, SplitInput};
use extract::Extraction;
use outline::Subtree;

pub use scope::parse_scope_globs;

/// The plan of one `split`.
pub struct Split {
    pub changes: Vec<FileChange>,
    /// The number of files in the scope that get the document before the split.
    pub files: usize,
    /// The tools that still get the section for all of those files after the split.
    pub tools_keeping_section: Vec<&'static Tool>,
    /// The reason why each of the other tools cannot be given the section, by tool id.
    pub why_tools_cannot_get_section: BTreeMap<&'static str, WhyToolCannotGetText>,
    /// The tools that get the section from a generated copy and would lose it at the next `sync`, because they cannot
    /// limit a rule to this scope.
    pub tools_losing_at_next_sync: Vec<&'static Tool>,
    pub regressions: Vec<Regression>,
    /// The number of bytes that each tool loads at startup, before and after the split.
    pub startup_bytes_by_tool: Vec<StartupBytes>,
}

/// The reason why a split cannot be planned at all.
#[derive(Debug, PartialEq)]
pub enum SplitRefusal {
    /// No tool loads the document.
    NoReader,
    /// No file that gets the document today is in the scope.
    NoFiles,
    /// No tool supports a file that would limit the section to the scope.
    NoPlace,
    /// The document is private.
    Private,
    /// The section imports this private file, so the move cannot be verified for the team.
    ImportsPrivate(RealPath),
    /// `sync` generated the document.
    Generated,
    /// Another program generates the document.
    ByAnotherProgram,
    /// An HTML element, or a pair of comments such as `<!-- BEGIN x -->` and `<!-- END x -->`, has an end outside the
    /// section. `lines` are the line numbers of the two ends.
    InsidePair { lines: [usize; 2] },
    /// The agents already get the section from another document, but not word for word.
    InexactCopyInOtherDocument,
}

impl Split {
    /// Returns the severity of the plan's worst effect.
    pub fn worst_severity(&self) -> RegressionSeverity {
        let weight_for_copies = if self.tools_losing_at_next_sync.is_empty() {
            RegressionSeverity::Notice
        } else {
            RegressionSeverity::NeedsForce
        };
        verify::worst(&self.regressions).min(weight_for_copies)
    }
}

/// Plans the move of `subtree` out of `source`, into documents that are scoped to `shapes`.
pub fn split(view: &Rc<View>, source: &Source, subtree: &Subtree, shapes: Vec<Shape>) -> Result<Split, SplitRefusal> {
    let (view, private_documents) = privacy::view_without_private(&preview::for_every_tool(view), |document, _| {
        stamp::find(document.text()).is_none()
    });
    if private_documents.iter().any(|document| document.real == source.real)
        || privacy::why_private_file(&view, &source.real).is_some()
    {
        return Err(SplitRefusal::Private);
    } else if stamp::find(&source.text).is_some() {
        return Err(SplitRefusal::Generated);
    } else if generated::is_by_another_program(&source.text) {
        return Err(SplitRefusal::ByAnotherProgram);
    }
    let imports = links::find(&source.text[subtree.span.clone()])
        .into_iter()
        .filter(|link| link.is_import);
    let mut imported =
        imports.filter_map(|link| path::resolve_lexically(path::parent(&source.real), &link.destination));
    if let Some(document) = imported.find_map(|file| private_documents.iter().find(|document| document.is_at(&file))) {
        return Err(SplitRefusal::ImportsPrivate(document.real.clone()));
    }
    let input = SplitInput {
        document_paths: preview::path_and_hard_links(&view, &source.real),
        extraction: Extraction::of(source, subtree)?,
        scope: Shape::index(&shapes),
        view,
        source,
        subtree,
        shapes,
    };
    let is_private = |file: &str| private_documents.iter().any(|document| document.is_at(file));
    let readers = Attempt::new(&input).compare(|revisions| readers::readers(revisions, &input.document_paths))?;
    let mut folder_file_attempt = Attempt::new(&input);
    let with_folder_file = match folder_file_attempt.add_folder_file(&readers, &is_private) {
        true => folder_file_attempt.finish(&readers, &is_private),
        false => return Attempt::new(&input).finish(&readers, &is_private),
    };
    // If the plan with a folder file has regressions, a plan with only rules may have none, as when a tool would read
    // both the folder file and a rule.
    let serious_regression_count = |split: &Split| {
        split
            .regressions
            .iter()
            .filter(|regression| regression.severity < RegressionSeverity::Notice)
            .count()
    };
    match with_folder_file {
        Ok(with_folder_file) if serious_regression_count(&with_folder_file) > 0 => {
            let with_rules_only = Attempt::new(&input).finish(&readers, &is_private);
            Ok(with_rules_only
                .ok()
                .filter(|split| serious_regression_count(split) == 0)
                .unwrap_or(with_folder_file))
        }
        with_folder_file => with_folder_file,
    }
}

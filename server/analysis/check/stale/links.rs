//! Checks the links in a document's body. A relative link is valid if it works from any of the page's base folders.

use super::document::CheckedDocument;
use super::removal::RemovedPath;
use super::wording::{is_labelled_as_example, looks_like_placeholder};
use crate::db::{Lookalike, View};
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Severity};
use crate::syntax::markdown::destinations::{destination, resolve_against_bases};
use crate::syntax::markdown::{self, Reference};
use crate::syntax::{Span, limits, path};

fn links(page: &CheckedDocument) -> Vec<Reference> {
    if !markdown::may_link_to_files(page.text()) {
        return Vec::new();
    }
    let mut references = markdown::references(page.text(), page.body_start());
    references.retain(|reference| reference.is_link);
    references
}

/// Returns the findings for the page's broken links.
pub fn broken(page: &CheckedDocument) -> Vec<Diagnostic> {
    let findings = links(page).into_iter().filter_map(|link| check(page, link));
    findings.take(limits::SIMILAR_FINDINGS_PER_DOCUMENT).collect()
}

/// Returns the span and target of each link in a document whose target exists.
pub fn existing(view: &View, file: &str) -> Vec<(Span, String)> {
    let Some(page) = CheckedDocument::open(view, file) else {
        return Vec::new();
    };
    let with_target = |link: Reference| {
        let mut targets = resolve_against_bases(&page.link_bases, &destination(&link.text)?).into_iter();
        Some((link.span, targets.find(|target| view.resolve_links(target).is_ok())?))
    };
    links(&page).into_iter().filter_map(with_target).collect()
}

fn check(page: &CheckedDocument, link: Reference) -> Option<Diagnostic> {
    let view = page.view;
    let target = destination(&link.text).filter(|target| target.contains('/') || path::extension(target).is_some())?;
    let candidate_paths = resolve_against_bases(&page.link_bases, &target);
    // A target with a `$` is skipped, because it may be a web route such as `$id.tsx` or contain a variable. So is a
    // target outside the project.
    if target.contains('$')
        || path::resolve_lexically(&page.link_bases[0], &target).is_none()
        || candidate_paths.iter().any(|candidate| page.may_exist(candidate))
    {
        return None;
    }
    let gone = view.history().and_then(|history| {
        candidate_paths
            .iter()
            .find_map(|old| RemovedPath::of(view, &history, old))
    });
    // A target with no extension may be a page of a website.
    let is_surely_a_file = (path::extension(&target).is_some() || !target.starts_with('/'))
        && !looks_like_placeholder(&target)
        && !is_labelled_as_example(page.text(), &link.span);
    let has_moved = gone.as_ref().is_some_and(|gone| gone.successor.is_some());
    let severity = if is_surely_a_file || has_moved {
        Severity::Warning
    } else {
        Severity::Hint
    };
    let message = match candidate_paths
        .iter()
        .find_map(|candidate| view.existing_path_ignoring_case_and_encoding(candidate))
    {
        Some(Lookalike { path, systems }) => {
            format!("This link works only on {systems}: the file is spelled {}", code(&path))
        }
        None => format!(
            "This link leads nowhere: there is no {}",
            code(candidate_paths.first()?)
        ),
    };
    let mut finding = page.finding(link.span, severity, Code::BrokenLink, &target, message);
    finding.help(gone.map_or_else(|| page.help_without_history(&target), |gone| gone.help(&target)));
    Some(finding)
}

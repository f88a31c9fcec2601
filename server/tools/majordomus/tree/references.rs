//! Checks the references in a Majordomus context document: a Markdown file with `context/v1` front matter.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::ContextTree;
use super::tracks::{self, SearchResult};
use crate::db::View;
use crate::model::graph::Graph;
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Message, Severity};
use crate::syntax::{Span, path};
use crate::tools::majordomus::context::Context;
use crate::tools::majordomus::fields::Scalar;
use crate::tools::majordomus::{AI_FOLDER, LOADS_NO_DOCUMENTS_OUTCOME, manifest};
use crate::tools::readers::ids;

/// Creates an error in the document of `context`. Any such error makes Majordomus refuse the whole tree.
pub fn tree_invalidating_error(context: &Context, span: &Span, code: Code, cause: String, help: &str) -> Diagnostic {
    let mut problem = context.document.new_unrecorded_diagnostic(
        Severity::Error,
        code,
        span.clone(),
        Message::new(LOADS_NO_DOCUMENTS_OUTCOME, cause),
    );
    problem.help(help);
    problem
}

/// Normalizes a folder path from front matter. Returns `None` if it is empty, is absolute or contains `..`.
pub fn normalized_folder_path(item: &Scalar) -> Option<String> {
    let is_plain = !item.text.starts_with('/') && !item.text.split('/').any(|segment| segment == "..");
    path::resolve_lexically("", &item.text).filter(|folder| is_plain && !folder.is_empty())
}

/// Checks the `paths`, `children.exempt`, `tracks` and `supersedes` keys of a document.
///
/// `tracks` lists the source files that the document governs, and each item must match a file. `ancestors_outside_tree`
/// holds the context documents outside `.ai/` that are in the folders above `context`.
pub fn check(
    view: &View,
    tree: &ContextTree,
    ancestors_outside_tree: &[Rc<Context>],
    context: &Rc<Context>,
) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    problems.extend(context.paths.iter().filter_map(|item| check_path(view, context, item)));
    problems.extend(
        context
            .exempt_folders
            .iter()
            .filter_map(|item| check_exempt(view, context, item)),
    );
    for (pattern, search_result) in context
        .tracks
        .items
        .iter()
        .zip(tracks::search_results(view, context).iter())
    {
        let qualifier = match search_result {
            SearchResult::MatchesAFile => continue,
            SearchResult::Nothing => "",
            SearchResult::NothingTracked => " that git tracks",
        };
        let cause = format!("{} matches no file{qualifier}", code(&pattern.text));
        let help = "correct the item: it is a git pathspec, written from the root, with no braces";
        problems.push(tree_invalidating_error(
            context,
            &pattern.span,
            Code::BrokenReference,
            cause,
            help,
        ));
    }
    problems.extend(
        context
            .supersedes
            .iter()
            .filter_map(|item| check_superseded(view, tree, ancestors_outside_tree, context, item)),
    );
    problems
}

/// Checks an item of `paths`, which must name an existing folder in `.ai/` for the document to govern.
fn check_path(view: &View, context: &Context, item: &Scalar) -> Option<Diagnostic> {
    let (complaint, help) = match normalized_folder_path(item) {
        None => ("is not a plain path from the root", "write it like `.ai/repo/api`"),
        Some(folder) if !path::contains(AI_FOLDER, &folder) => ("lies outside `.ai/`", "list source files in `tracks`"),
        Some(folder) if !view.is_folder(&folder) => ("is not an existing folder", "correct the path"),
        Some(_) => return None,
    };
    Some(tree_invalidating_error(
        context,
        &item.span,
        Code::BrokenReference,
        format!("{} {complaint}", code(&item.text)),
        help,
    ))
}

/// Checks an item of `children.exempt`, which excuses a folder below this document from having a context document.
fn check_exempt(view: &View, context: &Context, item: &Scalar) -> Option<Diagnostic> {
    let (error_code, complaint) = match normalized_folder_path(item) {
        None => (Code::BrokenReference, "is not a plain path from the root"),
        Some(folder) if path::relative(context.folder(), &folder).is_none_or(str::is_empty) => {
            (Code::IllegalOverride, "is not below this document's folder")
        }
        Some(folder) if !view.is_folder(&folder) => (Code::BrokenReference, "is not an existing folder"),
        Some(_) => return None,
    };
    let help = format!("name a folder below {}, written from the root", code(context.folder()));
    Some(tree_invalidating_error(
        context,
        &item.span,
        error_code,
        format!("{} {complaint}", code(&item.text)),
        &help,
    ))
}

/// Checks an item of `supersedes`, which is the id of a document to remove from the chain.
///
/// That document must be in the same folder or one above it, and must not have `composition: final`.
fn check_superseded(
    view: &View,
    tree: &ContextTree,
    ancestors_outside_tree: &[Rc<Context>],
    context: &Context,
    item: &Scalar,
) -> Option<Diagnostic> {
    let quoted_id = code(&item.text);
    let is_ancestor = |other: &Context| {
        let is_in_top_or_repo_folder = || [AI_FOLDER, &manifest::layer(view).shared_folder].contains(&other.folder());
        path::contains(other.folder(), context.folder()) || context.is_outside_ai_folder() && is_in_top_or_repo_folder()
    };
    let all_contexts = || tree.contexts.iter().chain(ancestors_outside_tree);
    match tree.by_id.get(&item.text).or_else(|| {
        ancestors_outside_tree
            .iter()
            .find(|other| other.id_or_empty() == item.text)
    }) {
        // A document that supersedes itself is reported by `cycles`.
        _ if item.text == context.id_or_empty() => None,
        // The id may belong to a document that is too broken for its id to be read.
        None if all_contexts().any(|other| other.id.is_none() && is_ancestor(other)) => None,
        None => {
            let mut problem = tree_invalidating_error(
                context,
                &item.span,
                Code::BrokenReference,
                format!("no document has the id {quoted_id}"),
                "",
            );
            let supersedable =
                all_contexts().filter(|other| is_ancestor(other) && other.id_or_empty() != context.id_or_empty());
            ids::suggest(
                &mut problem,
                context.document.text(),
                &item.text,
                supersedable.map(|other| other.id_or_empty()),
                "correct the id, or remove it",
            );
            Some(problem)
        }
        Some(other) if !is_ancestor(other) => {
            let cause = format!(
                "{quoted_id} is in {}, which is not this folder or one above it",
                code(other.folder())
            );
            Some(tree_invalidating_error(
                context,
                &item.span,
                Code::BrokenReference,
                cause,
                "a document may supersede only its ancestors and siblings",
            ))
        }
        Some(other) if other.composition == "final" => {
            let help = format!(
                "remove it here, or change `composition` in {}",
                code(&other.document.path)
            );
            Some(tree_invalidating_error(
                context,
                &item.span,
                Code::IllegalOverride,
                format!("{quoted_id} is final, and may not be superseded"),
                &help,
            ))
        }
        Some(_) => None,
    }
}

/// Reports cycles in `supersedes`.
pub fn cycles(contexts: &[Rc<Context>]) -> Vec<Diagnostic> {
    let index_by_id: FxHashMap<&str, usize> = contexts
        .iter()
        .enumerate()
        .rev()
        .map(|(index, context)| (context.id_or_empty(), index))
        .collect();
    let superseded_indices = |context: &Rc<Context>| {
        context
            .supersedes
            .iter()
            .filter_map(|item| index_by_id.get(&*item.text).copied())
            .collect()
    };
    let cycles = Graph::new(contexts.iter().map(superseded_indices).collect()).cycles();
    let diagnostics = cycles.iter().filter_map(|cycle| {
        let context = &contexts[cycle.start_node()];
        let item = context
            .supersedes
            .iter()
            .find(|item| item.text == contexts[cycle.second_node()].id_or_empty())?;
        let cause = format!(
            "`supersedes` forms a cycle, {}",
            cycle.show(|node| contexts[node].id_or_empty())
        );
        Some(tree_invalidating_error(
            context,
            &item.span,
            Code::Cycle,
            cause,
            "remove one of these steps",
        ))
    });
    diagnostics.collect()
}

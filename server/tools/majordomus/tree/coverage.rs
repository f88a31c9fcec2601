//! Checks that every folder in `.ai/` has a context document: a Markdown file with `context/v1` front matter.
//!
//! Majordomus calls that front matter the contract. A document waives the requirement for all folders below it with
//! `children.require_contract: false`, or for some of them with `children.exempt`.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ContextTree;
use super::references::{normalized_folder_path, tree_invalidating_error};
use crate::model::words::{code, count, series};
use crate::model::{Code, Diagnostic, Document, Message, Severity};
use crate::syntax::{lines, path};
use crate::tools::majordomus::LOADS_NO_DOCUMENTS_OUTCOME;
use crate::tools::majordomus::context::Context;
use crate::tools::majordomus::manifest::Layer;

/// Reports the `folders` that lack a context document, and documents that set `children.require_contract` to
/// `false` below one that sets it to `true`.
pub fn check(tree: &ContextTree, layer: &Layer, folders: &[String]) -> Vec<Diagnostic> {
    let mut by_folder = FxHashMap::<&str, Vec<&Context>>::default();
    for context in &tree.contexts {
        by_folder.entry(context.folder()).or_default().push(context);
    }
    let contexts_at_or_above = |folder| {
        path::folders_from_root(folder)
            .rev()
            .filter_map(|folder| by_folder.get(folder))
            .flatten()
            .copied()
    };
    // Finds the nearest document at or above a folder that sets `children.require_contract`, with the value.
    let nearest_requirement = |folder| {
        contexts_at_or_above(folder).find_map(|context: &Context| Some((context, context.require_contract.as_ref()?)))
    };

    let mut problems = Vec::new();
    for context in &tree.contexts {
        let Some(waiver) = context
            .require_contract
            .as_ref()
            .filter(|waiver| waiver.text == "false")
        else {
            continue;
        };
        if let Some((stricter_ancestor, _)) =
            nearest_requirement(path::parent(context.folder())).filter(|(_, value)| value.text == "true")
        {
            let cause = format!(
                "{} requires a context document in each folder below it, and that cannot be turned off here",
                code(&stricter_ancestor.document.path)
            );
            problems.push(tree_invalidating_error(
                context,
                &waiver.span,
                Code::IllegalOverride,
                cause,
                "remove this key, or exempt the folder there",
            ));
        }
    }

    let exempt_folders: FxHashSet<String> = tree
        .contexts
        .iter()
        .flat_map(|context| &context.exempt_folders)
        .filter_map(normalized_folder_path)
        .collect();
    // A refused link in place of a document is already reported, so its folder is not reported too.
    let folders_with_refused_link: FxHashSet<&str> = tree
        .documents
        .iter()
        .filter(|document| document.contents.is_none() && document.path.ends_with(".md"))
        .map(|document| path::parent(&document.path))
        .collect();
    let may_have_unparsed_waiver = |context: &Context| {
        !context.is_fully_parsed
            && (context.document.contents.is_none() || context.document.text().contains("children"))
    };
    // The folders without a context document are grouped by the nearest document above, where the error is shown.
    let mut uncovered = BTreeMap::<&str, (&Document, Vec<&str>)>::new();
    for folder in folders.iter().map(String::as_str) {
        let is_excused = by_folder.contains_key(folder)
            || folders_with_refused_link.contains(folder)
            || path::folders_from_root(folder).any(|folder| exempt_folders.contains(folder))
            || nearest_requirement(folder).is_some_and(|(_, value)| value.text != "true")
            || contexts_at_or_above(folder).any(may_have_unparsed_waiver);
        let nearest_document = || {
            contexts_at_or_above(folder)
                .next()
                .map(|context| &context.document)
                .or(layer.manifest_and_policy_documents.first())
        };
        if let Some(document) = (!is_excused).then(nearest_document).flatten() {
            uncovered
                .entry(&document.path)
                .or_insert((document, Vec::new()))
                .1
                .push(folder);
        }
    }
    problems.extend(
        uncovered
            .into_values()
            .map(|(document, folders)| missing_contract(document, &folders)),
    );
    problems
}

/// Returns an error in `document` that lists the `folders` that have no context document.
fn missing_contract(document: &Document, folders: &[&str]) -> Diagnostic {
    const MAX_NAMED_FOLDERS: usize = 8;
    let omitted_folders = folders
        .get(MAX_NAMED_FOLDERS..)
        .filter(|rest| !rest.is_empty())
        .map(|rest| count(rest.len(), "more folder"));
    let folder_list = series(
        folders
            .iter()
            .take(MAX_NAMED_FOLDERS)
            .map(|folder| code(&path::show_folder(folder)))
            .chain(omitted_folders),
        "and",
    );
    let message = Message::new(
        LOADS_NO_DOCUMENTS_OUTCOME,
        format!("there is no context document in {folder_list}"),
    );
    let mut problem = document.new_unrecorded_diagnostic(
        Severity::Error,
        Code::MissingContract,
        lines::line_at(document.text(), 0),
        message,
    );
    problem.help(
        "add a `README.md` with context front matter there, or list the folder in `children.exempt` of a document above it",
    );
    problem
}

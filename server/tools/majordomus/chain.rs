//! Resolves a Majordomus chain: finds the candidates, filters and sorts them, and removes superseded ones.
//!
//! A context document is a Markdown file with `context/v1` front matter. Its `scope` key decides which paths inside
//! `.ai/` it governs, and its `tracks` key decides which paths outside. A document "beside the code" is a context
//! document that is itself outside `.ai/`.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::beside::{self, ReadmeRelationToTree};
use super::context::{Context, ContextScope};
use super::fields::Scalar;
use super::tree::references::normalized_folder_path;
use super::tree::{self, tracks};
use super::{AI_FOLDER, TOOL, manifest};
use crate::db::View;
use crate::model::{
    Activation, Chain, Detail, Filters, LayerPosition, LayerRoute, LeftOut, Mismatch, Query, Reason, Unread,
};
use crate::syntax::path;
use crate::tools::loader::part_for;

/// A context document that applies to the target, unless a filter or another document's `supersedes` removes it.
struct Candidate<'a> {
    context: &'a Context,
    /// Why the document applies to the target.
    route: LayerRoute,
    /// The first sort key within `.ai/`: the depth of the document's folder, or of the folder in `paths_item`.
    depth: usize,
    /// The item of the `paths` key that contains the target, if the document has `scope: explicit`.
    paths_item: Option<&'a Scalar>,
}

impl<'a> Candidate<'a> {
    fn new(context: &'a Context, route: LayerRoute) -> Self {
        Self {
            context,
            route,
            depth: path::depth(context.folder()),
            paths_item: None,
        }
    }
}

/// Returns the chain for the query's target. The chain is invalid if any document in the tree has an error.
pub fn resolve(view: &View, query: Query) -> Chain {
    let Query {
        target,
        filters,
        detail,
    } = query;
    let tree = tree::get_part(view, part_for(detail));
    let ancestor_readmes: Vec<_> = path::folders_from_root(query.folder())
        .map(|folder| beside::in_folder(view, folder, part_for(detail)))
        .collect();
    let mut chain = Chain::new(&TOOL);
    let max_refusals = if detail == Detail::Full { usize::MAX } else { 1 };
    chain.excluded.extend(tree.refused.iter().take(max_refusals).cloned());
    let mut joined_readmes = Vec::new();
    for beside in &ancestor_readmes {
        if let ReadmeRelationToTree::Joined { context, problems } = &**beside {
            chain
                .excluded
                .extend(tree::refusals(std::slice::from_ref(&context.document), problems));
            joined_readmes.push(&**context);
        }
    }
    chain.is_resolvable = chain.excluded.is_empty();
    if !chain.is_resolvable {
        return chain;
    }

    let contexts: Vec<&Context> = if detail == Detail::Full {
        tree.contexts.iter().map(Rc::as_ref).collect()
    } else {
        let indices = tree
            .lookup()
            .candidate_indices(target, &manifest::layer(view).shared_folder);
        indices.into_iter().map(|index| &*tree.contexts[index]).collect()
    };
    let unfiltered_candidates = if path::contains(AI_FOLDER, target.folder()) {
        contexts
            .iter()
            .filter_map(|context| candidate_by_scope(context, target.folder()))
            .collect()
    } else {
        candidates_by_tracks(view, &contexts, &joined_readmes, query, &mut chain)
    };
    let mut candidates = Vec::new();
    for candidate in unfiltered_candidates {
        match reason_to_leave_out(candidate.context, filters) {
            Some(reason) => chain.exclude(&candidate.context.document, reason),
            None => candidates.push(candidate),
        }
    }
    candidates.sort_by_key(|Candidate { context, depth, .. }| {
        (
            context.is_outside_ai_folder(),
            *depth,
            context.order,
            &context.document.path,
        )
    });
    add_unless_superseded(&mut chain, &candidates);
    for beside in &ancestor_readmes {
        if let ReadmeRelationToTree::NotJoinedToTree(document) = &**beside {
            chain.exclude_if_never_loaded(document);
        }
    }
    chain
}

/// Returns `context` as a candidate if its `scope` key covers `folder`.
fn candidate_by_scope<'a>(context: &'a Context, folder: &str) -> Option<Candidate<'a>> {
    let document_folder = context.folder();
    match context.scope {
        ContextScope::Subtree if document_folder == AI_FOLDER => Some(Candidate::new(context, LayerRoute::Top)),
        ContextScope::Subtree if path::contains(document_folder, folder) => {
            Some(Candidate::new(context, LayerRoute::Subtree(document_folder.into())))
        }
        ContextScope::Directory if document_folder == folder => {
            Some(Candidate::new(context, LayerRoute::FolderAlone(document_folder.into())))
        }
        ContextScope::Explicit => context.paths.iter().find_map(|item| {
            let listed_folder =
                normalized_folder_path(item).filter(|listed_folder| path::contains(listed_folder, folder))?;
            Some(Candidate {
                context,
                depth: path::depth(&listed_folder),
                route: LayerRoute::ListsFolder(listed_folder),
                paths_item: Some(item),
            })
        }),
        _ => None,
    }
}

/// Whether `context` applies to the context documents in `folder` through its scope.
pub fn reaches_documents_in(context: &Context, layer: &manifest::Layer, folder: &str) -> bool {
    if context.is_outside_ai_folder() || path::contains(AI_FOLDER, folder) {
        return candidate_by_scope(context, folder).is_some();
    }
    context.scope == ContextScope::Subtree && [AI_FOLDER, &layer.shared_folder].contains(&context.folder())
}

/// Returns the candidates for a target outside `.ai/`.
///
/// `joined_readmes` holds the documents beside the code in the target's ancestor folders. Documents that do not apply,
/// though a user might expect them to, are recorded in `chain` as left out.
fn candidates_by_tracks<'a>(
    view: &View,
    contexts: &[&'a Context],
    joined_readmes: &[&'a Context],
    Query {
        target,
        filters,
        detail,
    }: Query,
    chain: &mut Chain,
) -> Vec<Candidate<'a>> {
    let candidate_if_tracking = |context| {
        Some(Candidate::new(
            context,
            LayerRoute::Tracks(tracks::first_item_covering(view, context, target)?),
        ))
    };
    let mut candidates = Vec::new();
    for context in joined_readmes {
        match candidate_if_tracking(context) {
            Some(candidate) => candidates.push(candidate),
            None => chain.exclude(&context.document, LeftOut::NoMatch(Mismatch::Tracks)),
        }
    }
    // A document beside the code brings along the subtree documents of the shared folder, usually `.ai/repo`.
    let first_beside_code = candidates
        .iter()
        .map(|candidate| candidate.context)
        .find(|context| reason_to_leave_out(context, filters).is_none());
    let layer = manifest::layer(view);
    let mut not_tracking = Vec::new();
    for context in contexts {
        let is_subtree = context.scope == ContextScope::Subtree;
        if is_subtree && context.folder() == AI_FOLDER {
            candidates.push(Candidate::new(context, LayerRoute::Top));
        } else if let Some(candidate) = candidate_if_tracking(context) {
            candidates.push(candidate);
        } else if let Some(first_beside_code) =
            first_beside_code.filter(|_| is_subtree && context.folder() == layer.shared_folder)
        {
            candidates.push(Candidate::new(
                context,
                LayerRoute::LoadsWithDocument(first_beside_code.document.path.clone()),
            ));
        } else if detail == Detail::Full {
            not_tracking.push(context);
        }
    }
    for context in not_tracking {
        let is_in_subtree = |other: &&Candidate| {
            context.scope == ContextScope::Subtree && path::contains(context.folder(), other.context.folder())
        };
        if context.document.is_refused_or_uncertain() {
            // The document could not be read properly, so what it tracks is unknown.
            chain.exclude_if_never_loaded(&context.document);
        } else if let Some(nested_candidate) = candidates.iter().find(is_in_subtree) {
            let mismatch = Mismatch::OnlyAboveTrackingDocument(nested_candidate.context.document.path.clone());
            chain.exclude(&context.document, LeftOut::NoMatch(mismatch));
        } else if tracks::source_folder_of_same_name(view, context)
            .is_some_and(|source_folder| path::contains(source_folder, target.folder()))
        {
            // The author may expect `.ai/repo/src/README.md` to govern `src/`, but only `tracks` does that.
            chain.exclude(
                &context.document,
                LeftOut::NeverLoaded(Unread::SameFolderPathButNoTracks),
            );
        }
    }
    candidates
}

/// Returns why the document is left out: its own status, or the user's filter by provider (coding agent) or audience.
fn reason_to_leave_out(context: &Context, filters: &Filters) -> Option<LeftOut> {
    let lacks_provider = |name: &String| {
        !context
            .providers
            .iter()
            .any(|item| item.text == "*" || item.text == *name)
    };
    let lacks_audience =
        |name: &String| !context.audience.is_empty() && !context.audience.iter().any(|item| item.text == *name);
    let provider = || {
        let first = filters
            .providers
            .first()
            .filter(|_| filters.providers.iter().all(lacks_provider));
        first.cloned().map(LeftOut::Provider)
    };
    let audience = || filters.audience.clone().filter(lacks_audience).map(LeftOut::Audience);
    context.document.left_out().or_else(provider).or_else(audience)
}

/// Adds the candidates that no candidate supersedes. A superseded document's own `supersedes` still applies.
fn add_unless_superseded(chain: &mut Chain, candidates: &[Candidate]) {
    let superseded_ids = candidates.iter().flat_map(|candidate| {
        candidate
            .context
            .supersedes
            .iter()
            .map(|item| (&*item.text, candidate.context))
    });
    let superseder_by_id: FxHashMap<&str, &Context> = superseded_ids.collect();
    for Candidate {
        context,
        route,
        paths_item,
        ..
    } in candidates
    {
        if let Some(superseder) = superseder_by_id.get(context.id_or_empty()) {
            chain.exclude(
                &context.document,
                LeftOut::Superseded {
                    id: superseder.id_or_empty().into(),
                    by: superseder.document.path.clone(),
                },
            );
            continue;
        }
        let sort_position = if context.is_outside_ai_folder() {
            LayerPosition::OutsideLayer(context.id_or_empty().into())
        } else {
            LayerPosition::Order(context.order)
        };
        let reason = Reason::Layer {
            route: route.clone(),
            composition: context.composition.clone(),
            place: sort_position,
        };
        if let (Some(entry), Some(item)) = (chain.add(&context.document, Activation::OnRequest, reason), paths_item) {
            // Point the chain's entry at the item of `paths` that selected the document.
            entry.cause_offset = item.span.start;
        }
    }
}

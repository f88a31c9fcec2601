//! Resolves a Majordomus chain: finds the candidates, filters and sorts them, and removes superseded ones.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::beside::{self, Beside};
use super::context::{Context, Extent};
use super::fields::Item;
use super::tree::references::normalized;
use super::tree::{self, tracks};
use super::{TOOL, TOP, manifest};
use crate::db::View;
use crate::model::{
    Activation, Chain, Detail, Filters, LayerPlace, LayerRoute, LeftOut, Mismatch, Query, Reason, Unread,
};
use crate::syntax::path;
use crate::tools::loader::part_for;

struct Candidate<'a> {
    context: &'a Context,
    route: LayerRoute,
    /// The depth by which the candidate is sorted.
    depth: usize,
    /// The item of `paths` that selects the candidate.
    listing: Option<&'a Item>,
}

impl<'a> Candidate<'a> {
    fn new(context: &'a Context, route: LayerRoute) -> Self {
        Self {
            context,
            route,
            depth: path::depth(context.folder()),
            listing: None,
        }
    }
}

pub fn resolve(view: &View, query: Query) -> Chain {
    let Query {
        target,
        filters,
        detail,
    } = query;
    let tree = tree::get_part(view, part_for(detail));
    let on_path: Vec<_> = path::lineage(query.folder())
        .map(|folder| beside::in_folder(view, folder, part_for(detail)))
        .collect();
    let mut chain = Chain::new(&TOOL);
    let most_listed = if detail == Detail::Full { usize::MAX } else { 1 };
    chain.excluded.extend(tree.refused.iter().take(most_listed).cloned());
    let mut joined = Vec::new();
    for beside in &on_path {
        if let Beside::Joined { context, problems } = &**beside {
            chain
                .excluded
                .extend(tree::refusals(std::slice::from_ref(&context.document), problems));
            joined.push(&**context);
        }
    }
    chain.valid = chain.excluded.is_empty();
    if !chain.valid {
        return chain;
    }

    let contexts: Vec<&Context> = if detail == Detail::Full {
        tree.contexts.iter().map(Rc::as_ref).collect()
    } else {
        let numbers = tree.lookup().bearing_on(target, &manifest::layer(view).repo);
        numbers.into_iter().map(|number| &*tree.contexts[number]).collect()
    };
    let found = if path::contains(TOP, target.folder()) {
        contexts
            .iter()
            .filter_map(|context| by_scope(context, target.folder()))
            .collect()
    } else {
        by_tracks(view, &contexts, &joined, query, &mut chain)
    };
    let mut candidates = Vec::new();
    for candidate in found {
        match filtered(candidate.context, filters) {
            Some(reason) => chain.exclude(&candidate.context.document, reason),
            None => candidates.push(candidate),
        }
    }
    candidates.sort_by_key(|Candidate { context, depth, .. }| {
        (context.is_beside_code(), *depth, context.order, &context.document.path)
    });
    add_unless_superseded(&mut chain, &candidates);
    for beside in &on_path {
        if let Beside::Apart(document) = &**beside {
            chain.exclude_if_never_loaded(document);
        }
    }
    chain
}

fn by_scope<'a>(context: &'a Context, folder: &str) -> Option<Candidate<'a>> {
    let own = context.folder();
    match context.extent {
        Extent::Subtree if own == TOP => Some(Candidate::new(context, LayerRoute::Top)),
        Extent::Subtree if path::contains(own, folder) => {
            Some(Candidate::new(context, LayerRoute::Subtree(own.into())))
        }
        Extent::Directory if own == folder => Some(Candidate::new(context, LayerRoute::FolderAlone(own.into()))),
        Extent::Explicit => context.paths.iter().find_map(|item| {
            let listed = normalized(item).filter(|listed| path::contains(listed, folder))?;
            Some(Candidate {
                context,
                depth: path::depth(&listed),
                route: LayerRoute::Lists(listed),
                listing: Some(item),
            })
        }),
        _ => None,
    }
}

/// Whether `context` applies to the context documents in `folder` through its scope.
pub fn reaches_documents_in(context: &Context, layer: &manifest::Layer, folder: &str) -> bool {
    if context.is_beside_code() || path::contains(TOP, folder) {
        return by_scope(context, folder).is_some();
    }
    context.extent == Extent::Subtree && [TOP, &layer.repo].contains(&context.folder())
}

/// Returns the candidates for a target outside `.ai/`.
///
/// Documents that a user might expect among them are recorded in `chain` as left out.
fn by_tracks<'a>(
    view: &View,
    contexts: &[&'a Context],
    joined: &[&'a Context],
    Query {
        target,
        filters,
        detail,
    }: Query,
    chain: &mut Chain,
) -> Vec<Candidate<'a>> {
    let tracking = |context| {
        Some(Candidate::new(
            context,
            LayerRoute::Tracks(tracks::reaching(view, context, target)?),
        ))
    };
    let mut candidates = Vec::new();
    for context in joined {
        match tracking(context) {
            Some(candidate) => candidates.push(candidate),
            None => chain.exclude(&context.document, LeftOut::NoMatch(Mismatch::Tracks)),
        }
    }
    let bringer = candidates
        .iter()
        .map(|candidate| candidate.context)
        .find(|context| filtered(context, filters).is_none());
    let layer = manifest::layer(view);
    let mut passed_over = Vec::new();
    for context in contexts {
        let is_subtree = context.extent == Extent::Subtree;
        if is_subtree && context.folder() == TOP {
            candidates.push(Candidate::new(context, LayerRoute::Top));
        } else if let Some(candidate) = tracking(context) {
            candidates.push(candidate);
        } else if let Some(bringer) = bringer.filter(|_| is_subtree && context.folder() == layer.repo) {
            candidates.push(Candidate::new(
                context,
                LayerRoute::ComesWith(bringer.document.path.clone()),
            ));
        } else if detail == Detail::Full {
            passed_over.push(context);
        }
    }
    for context in passed_over {
        let is_below = |other: &&Candidate| {
            context.extent == Extent::Subtree && path::contains(context.folder(), other.context.folder())
        };
        if context.document.is_refused_or_uncertain() {
            // The document could not be read properly, so what it tracks is unknown.
            chain.exclude_if_never_loaded(&context.document);
        } else if let Some(below) = candidates.iter().find(is_below) {
            let mismatch = Mismatch::AboveTracking(below.context.document.path.clone());
            chain.exclude(&context.document, LeftOut::NoMatch(mismatch));
        } else if tracks::mirrored_folder(view, context).is_some_and(|source| path::contains(source, target.folder())) {
            chain.exclude(&context.document, LeftOut::NeverLoaded(Unread::MirrorsWithoutTracks));
        }
    }
    candidates
}

fn filtered(context: &Context, filters: &Filters) -> Option<LeftOut> {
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

/// Adds the candidates that no candidate supersedes. A superseded document still removes those that it names.
fn add_unless_superseded(chain: &mut Chain, candidates: &[Candidate]) {
    let named = candidates
        .iter()
        .flat_map(|by| by.context.supersedes.iter().map(|item| (&*item.text, by.context)));
    let superseders: FxHashMap<&str, &Context> = named.collect();
    for Candidate {
        context,
        route,
        listing,
        ..
    } in candidates
    {
        if let Some(by) = superseders.get(context.name()) {
            chain.exclude(
                &context.document,
                LeftOut::Superseded {
                    id: by.name().into(),
                    by: by.document.path.clone(),
                },
            );
            continue;
        }
        let place = if context.is_beside_code() {
            LayerPlace::Beside(context.name().into())
        } else {
            LayerPlace::Order(context.order)
        };
        let reason = Reason::Layer {
            route: route.clone(),
            composition: context.composition.clone(),
            place,
        };
        if let (Some(entry), Some(item)) = (chain.add(&context.document, Activation::OnRequest, reason), listing) {
            entry.at = item.span.start;
        }
    }
}

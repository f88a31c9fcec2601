//! Resolution: candidates, filters, order, supersession.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::beside::{self, Beside};
use super::context::{Context, Reach};
use super::references::normalized;
use super::tree::{self, Tree};
use super::{TOOL, TOP, manifest, tracks};
use crate::model::{Activation, Chain, Diagnostic, Document, Exclusion, Filters, LeftOut, Query, Reason, Target};
use crate::project::View;
use crate::syntax::path;

struct Candidate<'a> {
    context: &'a Context,
    /// The depth at which it sorts.
    depth: usize,
    reason: Reason,
    why: String,
    at: usize,
}

impl<'a> Candidate<'a> {
    fn new(context: &'a Context, reason: Reason, why: impl Into<String>, at: usize) -> Self {
        Self { context, depth: path::depth(context.folder()), reason, why: why.into(), at }
    }
}

pub fn resolve(view: &View, Query { target, filters }: Query) -> Chain {
    let tree = tree::get(view);
    let on_path: Vec<_> = path::lineage(target.folder()).map(|folder| view.memo(folder, beside::in_folder)).collect();
    let mut chain = Chain::new(&TOOL);
    let mut joined = Vec::new();
    list_problems(&mut chain, &tree.documents, &tree.problems);
    for beside in &on_path {
        if let Beside::Joined { context, problems } = &**beside {
            list_problems(&mut chain, std::slice::from_ref(&context.document), problems);
            joined.push(&**context);
        }
    }
    if !chain.valid {
        return chain;
    }

    let mut candidates = if path::contains(TOP, target.folder()) {
        tree.contexts.iter().filter_map(|context| by_scope(context, target.folder())).collect()
    } else {
        by_tracks(view, &tree, &joined, target, filters, &mut chain)
    };
    candidates.retain(|candidate| match filtered(candidate.context, filters) {
        Some((reason, detail)) => {
            chain.exclude(&candidate.context.document, reason, detail);
            false
        }
        None => true,
    });
    candidates.sort_by_key(|Candidate { context, depth, .. }| {
        (context.is_beside_code(), *depth, context.order, &context.document.path)
    });
    add_unless_superseded(&mut chain, &candidates);
    for beside in &on_path {
        if let Beside::Apart(document) = &**beside {
            chain.set_aside(document);
        }
    }
    chain
}

/// Lists each document that has an error, and marks the chain invalid if any has.
fn list_problems(chain: &mut Chain, documents: &[Rc<Document>], problems: &[Diagnostic]) {
    let first: FxHashMap<&str, &Diagnostic> = problems.iter().rev().map(|problem| (&*problem.path, problem)).collect();
    for document in documents {
        if let Some(error) = first.get(&*document.path).copied().or_else(|| document.first_error()) {
            let (reason, detail) = (LeftOut::Refused(error.code), error.cause().to_owned().into());
            chain.excluded.push(Exclusion { document: document.clone(), reason, detail, at: error.span.start });
            chain.valid = false;
        }
    }
}

fn by_scope<'a>(context: &'a Context, folder: &str) -> Option<Candidate<'a>> {
    let own = context.folder();
    match context.reach {
        Reach::Subtree if own == TOP => Some(Candidate::new(context, Reason::Root, "top of the layer", 0)),
        Reach::Subtree if path::contains(own, folder) => {
            Some(Candidate::new(context, Reason::Folder, format!("folder {own}/"), 0))
        }
        Reach::Directory if own == folder => {
            Some(Candidate::new(context, Reason::Folder, format!("folder {own}/ alone"), 0))
        }
        Reach::Explicit => context.paths.iter().find_map(|item| {
            let listed = normalized(item).filter(|listed| path::contains(listed, folder))?;
            let candidate = Candidate::new(context, Reason::Folder, format!("lists {listed}"), item.span.start);
            Some(Candidate { depth: path::depth(&listed), ..candidate })
        }),
        _ => None,
    }
}

pub fn reaches_documents_in(context: &Context, layer: &manifest::Layer, folder: &str) -> bool {
    if context.is_beside_code() || path::contains(TOP, folder) {
        return by_scope(context, folder).is_some();
    }
    context.reach == Reach::Subtree && [TOP, &layer.repo].contains(&context.folder())
}

/// The candidates for a target outside `.ai/`. Documents that one might expect among them go to `chain` as left out.
fn by_tracks<'a>(
    view: &View,
    tree: &'a Tree,
    joined: &[&'a Context],
    target: &Target,
    filters: &Filters,
    chain: &mut Chain,
) -> Vec<Candidate<'a>> {
    let tracking = |context: &'a Context| {
        let item = tracks::reaching(view, context, target)?;
        Some(Candidate::new(context, Reason::Tracks, format!("tracks {}", item.text), item.span.start))
    };
    let mut candidates = Vec::new();
    for context in joined {
        match tracking(context) {
            Some(candidate) => candidates.push(candidate),
            None => chain.exclude(&context.document, LeftOut::NoMatch, "no item of its `tracks` matches"),
        }
    }
    let bringer =
        candidates.iter().map(|candidate| candidate.context).find(|context| filtered(context, filters).is_none());
    let layer = manifest::layer(view);
    let mut passed_over = Vec::new();
    for context in tree.contexts.iter().map(Rc::as_ref) {
        let is_subtree = context.reach == Reach::Subtree;
        if is_subtree && context.folder() == TOP {
            candidates.push(Candidate::new(context, Reason::Root, "top of the layer", 0));
        } else if let Some(candidate) = tracking(context) {
            candidates.push(candidate);
        } else if let Some(bringer) = bringer.filter(|_| is_subtree && context.folder() == layer.repo) {
            candidates.push(Candidate::new(
                context,
                Reason::Folder,
                format!("comes with {}", bringer.document.path),
                0,
            ));
        } else {
            passed_over.push(context);
        }
    }
    for context in passed_over {
        let is_below = |other: &&Candidate| {
            context.reach == Reach::Subtree && path::contains(context.folder(), other.context.folder())
        };
        if let Some(below) = candidates.iter().find(is_below) {
            let detail = format!("above {}, but `tracks` does not bring ancestors along", below.context.document.path);
            chain.exclude(&context.document, LeftOut::NoMatch, detail);
        } else if tracks::mirrored_folder(view, context).is_some_and(|source| path::contains(source, target.folder())) {
            chain.exclude(
                &context.document,
                LeftOut::NeverLoaded,
                "its folder mirrors this one, but it has no `tracks`",
            );
        }
    }
    candidates
}

fn filtered(context: &Context, filters: &Filters) -> Option<(LeftOut, String)> {
    if let Some((reason, detail)) = &context.document.left_out {
        return Some((*reason, detail.to_string()));
    }
    let lacks_provider = |name: &&String| !context.providers.iter().any(|item| item.text == "*" || item.text == **name);
    let lacks_audience =
        |name: &&String| !context.audience.is_empty() && !context.audience.iter().any(|item| item.text == **name);
    let provider = filters
        .provider
        .as_ref()
        .filter(lacks_provider)
        .map(|name| (LeftOut::Provider, format!("not for the provider {name}")));
    provider.or_else(|| {
        filters
            .audience
            .as_ref()
            .filter(lacks_audience)
            .map(|name| (LeftOut::Audience, format!("not for the audience {name}")))
    })
}

/// A document that is itself superseded still removes those that it names.
fn add_unless_superseded(chain: &mut Chain, candidates: &[Candidate]) {
    let named = candidates.iter().flat_map(|by| by.context.supersedes.iter().map(|item| (&*item.text, by.context)));
    let superseders: FxHashMap<&str, &Context> = named.collect();
    for Candidate { context, reason, why, at, .. } in candidates {
        if let Some(by) = superseders.get(context.name()) {
            chain.exclude(
                &context.document,
                LeftOut::Superseded,
                format!("replaced by {} in {}", by.name(), by.document.path),
            );
            continue;
        }
        let place = if context.is_beside_code() {
            format!("tracked by id {}", context.name())
        } else {
            format!("order {}", context.order)
        };
        let detail = format!("{}, {place} ({why})", context.composition);
        if let Some(entry) = chain.add(&context.document, Activation::OnRequest, *reason, detail) {
            entry.at = *at;
        }
    }
}

//! Every document of a project, once.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::governed;
use super::inventory::Inventory;
use super::matches::LonePattern;
use crate::loaders;
use crate::model::{Document, Filters, Kind, LeftOut, Mismatch, Query, Scope, Target, Tool, Uncertainty};
use crate::project::View;

pub struct Listed {
    /// As the first tool that loads it reads it, or else the first that refuses it.
    pub document: Rc<Document>,
    /// Why it governs no file, if it governs none.
    pub state: Option<LeftOut>,
    /// The tools for which it has that state.
    pub tools: Vec<&'static Tool>,
    /// The tools that make something else of it.
    pub others: Vec<(&'static Tool, LeftOut)>,
}

/// By path.
pub fn list(view: &View) -> Vec<Listed> {
    let (inventory, tallies) = (Inventory::take(view, []), governed::tallies(view));
    of(view, &inventory, &|document| {
        tallies
            .get(&document.real)
            .is_some_and(|tally| tally.of(document.tool) > 0)
    })
}

/// For a caller that knows already which documents govern some file.
pub fn of(view: &View, inventory: &Inventory, governs: &dyn Fn(&Document) -> bool) -> Vec<Listed> {
    let mut by_path = BTreeMap::<&str, Vec<(&Rc<Document>, Option<LeftOut>)>>::new();
    for document in inventory.documents().filter(|document| document.kind != Kind::Settings) {
        let state = state(view, document, governs(document));
        by_path.entry(&document.path).or_default().push((document, state));
    }
    let listed = by_path.into_values().filter_map(|readings| {
        let rank = |state: &Option<LeftOut>| state.as_ref().map(|reason| !reason.is_trouble());
        // An import takes a rule beyond its patterns.
        let keeps_scope = |document: &Document| !matches!(document.scope, Scope::Imported(Some(_)));
        let (document, state) = readings
            .iter()
            .min_by_key(|(document, state)| (rank(state), keeps_scope(document)))?
            .clone();
        let (alike, unlike): (Vec<_>, Vec<_>) = readings
            .into_iter()
            .partition(|(_, other)| state_name(other.as_ref()) == state_name(state.as_ref()));
        let mut tools: Vec<_> = alike.iter().map(|(document, _)| document.tool).collect();
        tools.dedup();
        let others = unlike.into_iter().filter(|(other, _)| !tools.contains(&other.tool));
        Some(Listed {
            others: others.filter_map(|(other, state)| Some((other.tool, state?))).collect(),
            document: document.clone(),
            state,
            tools,
        })
    });
    listed.collect()
}

pub fn state_name(state: Option<&LeftOut>) -> &'static str {
    state.map_or("ok", LeftOut::name)
}

fn state(view: &View, document: &Document, governs: bool) -> Option<LeftOut> {
    if governs || !document.loads() || !document.kind.is_instructions() {
        return document.left_out();
    }
    let mut patterns = document
        .scope
        .patterns()
        .into_iter()
        .flat_map(|patterns| patterns.selecting());
    if patterns.any(|pattern| LonePattern::of(document, pattern).matches_unfetched(view)) {
        return Some(LeftOut::Uncertain(Uncertainty::Unfetched));
    }
    let (target, filters) = (Target::folder_at(document.scope.folder()), Filters::default());
    let chain = loaders::by_id(document.tool.id)?.chain(view, Query::full(&target, &filters));
    let reason = chain.excluded.iter().find(|out| out.document.real == document.real);
    match reason.map(|out| &out.reason) {
        _ if !chain.valid => Some(LeftOut::TreeInvalid),
        // Like one with a pattern for files that are still to come, it is sound. But it governs nothing today.
        None | Some(LeftOut::NoMatch(_)) => Some(LeftOut::NoMatch(Mismatch::File)),
        Some(reason) => Some(reason.clone()),
    }
}

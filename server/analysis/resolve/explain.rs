//! An answer, with what a reader needs to trust it.

use super::{catalog, resolve};
use crate::analysis::answer::Answer;
use crate::analysis::index::{detect, personal};
use crate::db::View;
use crate::model::{Catalog, Filters, Query, Target, Tool};
use crate::tools;

pub struct Explanation {
    pub answer: Answer,
    /// For each of the answer's chains.
    pub notes: Vec<Vec<String>>,
    /// The same.
    pub catalogs: Vec<Catalog>,
    pub filters: Filters,
    /// They have chains, though nothing shows that they are in use.
    pub implied: Vec<&'static Tool>,
    pub inactive: Vec<&'static Tool>,
    /// The user named the tools, so none was detected.
    pub is_chosen: bool,
    pub target_exists: bool,
}

pub fn explain(view: &View, target: &Target, filters: &Filters) -> Explanation {
    let mut answer = resolve(view, target, filters);
    let catalogs = catalog::for_answer(view, &answer, filters);
    answer.effects.extend(
        catalogs
            .iter()
            .flat_map(|catalog| personal::catalog_effects(view, target, filters, catalog)),
    );
    let notes = answer
        .chains
        .iter()
        .filter_map(|chain| Some(tools::by_id(chain.tool.id)?.notes(view, Query::full(target, filters), chain)));
    let tools = tools::ALL.iter().map(|loader| loader.tool());
    Explanation {
        notes: notes.collect(),
        catalogs,
        filters: filters.clone(),
        implied: detect::implied(view, target.folder())
            .iter()
            .map(|loader| loader.tool())
            .collect(),
        inactive: tools
            .filter(|tool| answer.chains.iter().all(|chain| chain.tool != *tool))
            .collect(),
        is_chosen: filters.tools.is_some() || detect::chosen(view).is_some(),
        target_exists: target.path.is_empty() || view.has(&target.path) || view.is_unfetched(&target.path),
        answer,
    }
}

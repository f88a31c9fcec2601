//! An answer, with what a reader needs to trust it.

use super::answer::Answer;
use super::detect;
use super::resolve::resolve;
use crate::loaders;
use crate::model::{Filters, Query, Target, Tool};
use crate::project::View;

pub struct Explanation {
    pub answer: Answer,
    /// For each of the answer's chains.
    pub notes: Vec<Vec<String>>,
    /// They have chains, though nothing shows that they are in use.
    pub implied: Vec<&'static Tool>,
    pub inactive: Vec<&'static Tool>,
    /// The user named the tools, so none was detected.
    pub is_chosen: bool,
    pub target_exists: bool,
}

pub fn explain(view: &View, target: &Target, filters: &Filters) -> Explanation {
    let answer = resolve(view, target, filters);
    let active = detect::shown(view, target.folder(), filters);
    let notes = active
        .iter()
        .zip(&answer.chains)
        .map(|(loader, chain)| loader.notes(view, Query::full(target, filters), chain));
    let tools = loaders::ALL.iter().map(|loader| loader.tool());
    Explanation {
        notes: notes.collect(),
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

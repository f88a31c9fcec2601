//! Finds the rules pending for an agent at a path: other tools' documents that its own loader does not supply.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::analysis::answer::Answer;
use crate::analysis::index::fingerprint::Excerpt;
use crate::analysis::index::privacy;
use crate::db::View;
use crate::model::{Activation, Entry, Filters, LeftOut, Query, RealPath, Reason, ReasonKind, Target, Unscoped};
use crate::tools::{self, Loader};

/// A document that the agent does not load by itself and should be given.
pub struct PendingRule {
    pub entry: Entry,
}

impl PendingRule {
    /// Whether the rule applies no matter which file the agent touches.
    pub fn is_unconditional(&self) -> bool {
        self.entry.activation == Activation::Always || self.entry.reason.kind() == ReasonKind::Root
    }

    /// Returns a key that is equal for two versions, or two documents, with the same text.
    pub fn fingerprint(&self) -> String {
        let document = &self.entry.document;
        if document.source.is_some() {
            normalized(self.entry.text())
        } else {
            format!("\0{} {}", document.path, document.bytes)
        }
    }
}

fn normalized(text: &str) -> String {
    text.trim().replace("\r\n", "\n")
}

/// Returns an answer's non-private documents and its tools' project-wide rule sets, for an unknown agent.
///
/// This also removes the private documents from `answer`.
pub fn for_any_agent(view: &View, answer: &mut Answer) -> Vec<Entry> {
    for chain in &mut answer.chains {
        privacy::drop_private(view, chain);
    }
    let is_generated = |entry: &Entry| {
        tools::ALL
            .iter()
            .any(|loader| loader.has_generated(entry.document.text()))
    };
    let rows = answer.rows();
    let documents = rows.iter().map(|row| row.entry).filter(|entry| !is_generated(entry));
    let rule_sets = answer.chains.iter().filter_map(|chain| {
        Some(Entry {
            document: tools::by_id(chain.tool.id)?.rule_set_document(view)?,
            activation: Activation::Always,
            reason: Reason::Unconditional(Unscoped::EveryFile),
            at: 0,
            loaded_bytes: None,
        })
    });
    documents.cloned().chain(rule_sets).collect()
}

/// Returns the documents that `sources` load for `target` and whose rules `agent` does not already receive.
pub fn pending_rules(
    view: &View,
    sources: &[&'static dyn Loader],
    agent: &'static dyn Loader,
    target: &Target,
    filters: &Filters,
) -> Vec<PendingRule> {
    let mut answer = Answer::by_loaders(view, sources, target, filters);
    let mut withheld: FxHashSet<RealPath> = answer
        .rejected_documents()
        .iter()
        .map(|out| out.document.real.clone())
        .collect();
    // A borrowed document is a rule written for another tool. Drop it if the tool it was written for leaves it out.
    let unmatched: FxHashSet<_> = answer
        .chains
        .iter()
        .flat_map(|chain| &chain.excluded)
        .filter(|out| !out.document.is_borrowed)
        .map(|out| out.document.path.clone())
        .collect();
    for chain in &mut answer.chains {
        chain
            .documents
            .retain(|entry| !entry.document.is_borrowed || !unmatched.contains(&entry.document.path));
    }
    // The agent loads its own documents even if it is not detected in the project.
    let detected = answer.chains.extract_if(.., |chain| chain.tool == agent.tool()).next();
    let agent_chain = detected.unwrap_or_else(|| agent.chain(view, Query::full(target, filters)));
    let fully_loaded = || {
        agent_chain
            .documents
            .iter()
            .filter(|entry| entry.loaded_bytes.is_none())
    };
    let excluded_by_settings = agent_chain
        .excluded
        .iter()
        .filter(|out| matches!(out.reason, LeftOut::Listed(_) | LeftOut::SwitchedOff(_)))
        .map(|out| &out.document);
    withheld.extend(
        fully_loaded()
            .map(|entry| &entry.document)
            .chain(excluded_by_settings)
            .map(|document| document.real.clone()),
    );
    let is_withheld = |entry: &Entry| withheld.contains(&entry.document.real);
    // Finding the private documents takes a call to git. Skip it for a chain that has nothing to deliver.
    for chain in answer
        .chains
        .iter_mut()
        .filter(|chain| chain.documents.iter().all(is_withheld))
    {
        chain.documents.clear();
    }
    let mut to_deliver = for_any_agent(view, &mut answer);
    to_deliver.retain(|entry| !is_withheld(entry));
    // The agent gets the whole document, even if another tool truncates it.
    for entry in &mut to_deliver {
        entry.loaded_bytes = None;
    }
    let known = OnceCell::new();
    let is_new = |entry: &Entry| {
        let known: &Vec<Excerpt> = known.get_or_init(|| fully_loaded().map(|entry| Excerpt::of(view, entry)).collect());
        let excerpt = Excerpt::of(view, entry);
        let is_known = |section: usize| known.iter().any(|loaded| loaded.holds(&excerpt, section));
        view.text(&entry.document.real).is_none() || !excerpt.rules().all(is_known)
    };
    to_deliver
        .into_iter()
        .filter(is_new)
        .map(|entry| PendingRule { entry })
        .collect()
}

//! Finds the documents that a hook or the MCP server should give an agent for a path: those that other tools load, and
//! that the agent does not load by itself.

use rustc_hash::FxHashSet;

use super::selection;
use crate::analysis::answer::Answer;
use crate::analysis::index::privacy;
use crate::db::View;
use crate::model::{
    Activation, Chain, Copies, Entry, Filters, LeftOut, RealPath, Reason, ReasonKind, Target, Unscoped,
};
use crate::syntax::path;
use crate::tools::{self, Loader};

/// A document that the agent does not load by itself and should be given.
pub struct PendingRule {
    pub entry: Entry,
    /// The same, without the sections that the agent has from a near copy.
    pub delivered: Entry,
}

impl PendingRule {
    /// Whether the rule applies no matter which file the agent touches.
    pub fn is_unconditional(&self) -> bool {
        self.entry.activation == Activation::Always || self.entry.reason.kind() == ReasonKind::Root
    }

    /// Returns a key that is equal for documents with the same text. If the text cannot be read, the key is made from
    /// the path and the size.
    pub fn fingerprint(&self) -> String {
        let document = &self.entry.document;
        if document.contents.is_some() {
            normalize_whitespace(self.entry.text())
        } else {
            format!("\0{} {}", document.path, document.bytes)
        }
    }
}

fn normalize_whitespace(text: &str) -> String {
    text.trim().replace("\r\n", "\n")
}

/// Returns what to give an agent whose tool is unknown: the answer's documents that are neither private nor generated
/// by a tool. It adds each tool's rule set, a document that combines the rules which govern every file but are in no
/// chain.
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
    let rows = answer.documents_of_active_tools();
    let documents = rows.iter().map(|row| row.entry).filter(|entry| !is_generated(entry));
    let rule_sets = answer.chains.iter().filter_map(|chain| {
        Some(Entry {
            document: tools::by_id(chain.tool.id)?.rule_set_document(view)?,
            activation: Activation::Always,
            reason: Reason::Unconditional(Unscoped::EveryFile),
            cause_offset: 0,
            truncated_to_bytes: None,
            copies: Copies::one(Activation::Always),
        })
    });
    documents.cloned().chain(rule_sets).collect()
}

/// What an agent loads by itself for one path.
pub struct AgentChain<'a> {
    /// The project in which the agent starts. It is above the path's own project if that is a submodule or a worktree.
    pub view: &'a View,
    pub chain: &'a Chain,
    /// The path from that project's root down to the root of the path's own project.
    pub path_to_project: &'a str,
}

/// Returns the documents that `sources` load for `target` and whose rules `agent` does not already receive.
pub fn pending_rules(
    view: &View,
    sources: &[&'static dyn Loader],
    agent: &AgentChain,
    target: &Target,
    filters: &Filters,
) -> Vec<PendingRule> {
    let mut answer = Answer::with_chains_only(view, sources, target, filters);
    // The files not to deliver. Those that the agent already loads, or that its settings exclude, are added below.
    let mut skipped_files: FxHashSet<RealPath> = answer
        .rejected_documents()
        .iter()
        .map(|exclusion| exclusion.document.real.clone())
        .collect();
    // A tool may read a rule that was written for another tool. Drop such a document if the
    // tool that it was written for leaves it out.
    let left_out_by_owner: FxHashSet<_> = answer
        .chains
        .iter()
        .flat_map(|chain| &chain.excluded)
        .filter(|exclusion| !exclusion.document.belongs_to_another_tool)
        .map(|exclusion| exclusion.document.path.clone())
        .collect();
    for chain in &mut answer.chains {
        chain.documents.retain(|entry| {
            !entry.document.belongs_to_another_tool || !left_out_by_owner.contains(&entry.document.path)
        });
    }
    let agent_chain = agent.chain;
    let fully_loaded = || {
        agent_chain
            .documents
            .iter()
            .filter(|entry| entry.truncated_to_bytes.is_none())
    };
    let excluded_by_settings = agent_chain
        .excluded
        .iter()
        .filter(|exclusion| matches!(exclusion.reason, LeftOut::ExcludedBy(_) | LeftOut::SwitchedOff(_)))
        .map(|exclusion| &exclusion.document);
    skipped_files.extend(
        fully_loaded()
            .map(|entry| &entry.document)
            .chain(excluded_by_settings)
            .filter_map(|document| path::relative(agent.path_to_project, &document.real))
            .map(RealPath::from_already_resolved),
    );
    let is_skipped = |entry: &Entry| skipped_files.contains(&entry.document.real);
    // Finding the private documents takes a call to git. Skip it for a chain that has nothing to deliver.
    for chain in answer
        .chains
        .iter_mut()
        .filter(|chain| chain.documents.iter().all(is_skipped))
    {
        chain.documents.clear();
    }
    // In the project where it starts, the agent has nothing to gain from its own chain, not even the end of a cut file.
    answer
        .chains
        .retain(|chain| chain.tool != agent_chain.tool || !agent.path_to_project.is_empty());
    let mut to_deliver = for_any_agent(view, &mut answer);
    to_deliver.retain(|entry| !is_skipped(entry));
    // The agent gets the whole document, even if another tool truncates it.
    for entry in &mut to_deliver {
        entry.truncated_to_bytes = None;
        entry.copies = Copies::one(entry.activation);
    }
    if to_deliver.is_empty() {
        return Vec::new();
    }
    let selected = selection::without_repeats(view, &to_deliver, agent.view, &Vec::from_iter(fully_loaded()));
    let pending = to_deliver.into_iter().zip(selected);
    pending
        .filter_map(|(entry, delivered)| {
            Some(PendingRule {
                entry,
                delivered: delivered?,
            })
        })
        .collect()
}

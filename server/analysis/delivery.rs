//! What an agent is owed for a path: the other tools' documents that its own loader does not supply.

use rustc_hash::FxHashSet;

use super::answer::Answer;
use crate::loaders::{self, Loader};
use crate::model::{Activation, Entry, Filters, LeftOut, Query, RealPath, Reason, ReasonKind, Target, Unscoped};
use crate::project::View;
use crate::syntax::front_matter;

pub struct Owed {
    pub entry: Entry,
}

impl Owed {
    pub fn is_unconditional(&self) -> bool {
        self.entry.activation == Activation::Always || self.entry.reason.kind() == ReasonKind::Root
    }

    /// Equal for two versions, or two documents, that say the same.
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

/// The text without any header, which one tool strips and another passes on.
fn substance(entry: &Entry) -> Option<String> {
    let text = &entry.document.source.as_ref()?.text;
    Some(normalized(
        &text[entry.document.body.max(front_matter::body_start(text))..],
    ))
}

/// An answer's documents and its tools' standing rules, for an agent whose own loader is not known.
pub fn for_any_agent(view: &View, answer: &Answer) -> Vec<Entry> {
    let is_generated = |entry: &Entry| {
        loaders::ALL
            .iter()
            .any(|loader| loader.has_generated(entry.document.text()))
    };
    let rows = answer.rows();
    let documents = rows.iter().map(|row| row.entry).filter(|entry| !is_generated(entry));
    let standing = answer.chains.iter().filter_map(|chain| {
        Some(Entry {
            document: loaders::by_id(chain.tool.id)?.standing_rules(view)?,
            activation: Activation::Always,
            reason: Reason::Unconditional(Unscoped::EveryFile),
            at: 0,
            loaded_bytes: None,
        })
    });
    documents.cloned().chain(standing).collect()
}

pub fn owed(
    view: &View,
    sources: &[&'static dyn Loader],
    agent: &'static dyn Loader,
    target: &Target,
    filters: &Filters,
) -> Vec<Owed> {
    let mut answer = Answer::by_loaders(view, sources, target, filters);
    let mut withheld: FxHashSet<RealPath> = answer.troubled().iter().map(|out| out.document.real.clone()).collect();
    // Where one tool reads another's rule with a looser matcher, the scope that its author wrote it for holds.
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
    // The agent reads its own files whether or not the project shows that it is used.
    let detected = answer.chains.extract_if(.., |chain| chain.tool == agent.tool()).next();
    let own = detected.unwrap_or_else(|| agent.chain(view, Query::full(target, filters)));
    let supplied = || own.documents.iter().filter(|entry| entry.loaded_bytes.is_none());
    let unwanted = own
        .excluded
        .iter()
        .filter(|out| matches!(out.reason, LeftOut::Listed(_) | LeftOut::SwitchedOff(_)))
        .map(|out| &out.document);
    withheld.extend(
        supplied()
            .map(|entry| &entry.document)
            .chain(unwanted)
            .map(|document| document.real.clone()),
    );
    let known: FxHashSet<String> = supplied().filter_map(substance).chain([String::new()]).collect();
    let due = for_any_agent(view, &answer).into_iter().filter(|entry| {
        !withheld.contains(&entry.document.real) && substance(entry).is_none_or(|text| !known.contains(&text))
    });
    // Another tool's cut is no reason to give this agent less.
    due.map(|entry| Owed {
        entry: Entry {
            loaded_bytes: None,
            ..entry
        },
    })
    .collect()
}

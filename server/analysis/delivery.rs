//! What an agent is owed for a path: the other tools' documents that its own loader does not supply.

use rustc_hash::FxHashSet;

use super::resolve::resolve;
use crate::loaders;
use crate::model::{Activation, Entry, Filters, LeftOut, Query, RealPath, ReasonKind, Target};
use crate::project::View;
use crate::syntax::front_matter;

pub struct Owed {
    pub entry: Entry,
    pub specificity: usize,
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

pub fn owed(view: &View, own_tool: &str, target: &Target, filters: &Filters) -> Vec<Owed> {
    let mut answer = resolve(view, target, filters);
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
    let detected = answer.chains.extract_if(.., |chain| chain.tool.id == own_tool).next();
    let own = detected.or_else(|| Some(loaders::by_id(own_tool)?.chain(view, Query::full(target, filters))));
    let supplied = || {
        own.iter()
            .flat_map(|chain| &chain.documents)
            .filter(|entry| entry.loaded_bytes.is_none())
    };
    let unwanted = own
        .iter()
        .flat_map(|chain| &chain.excluded)
        .filter(|out| matches!(out.reason, LeftOut::Listed(_) | LeftOut::SwitchedOff(_)))
        .map(|out| &out.document);
    withheld.extend(
        supplied()
            .map(|entry| &entry.document)
            .chain(unwanted)
            .map(|document| document.real.clone()),
    );
    let known: FxHashSet<String> = supplied().filter_map(substance).chain([String::new()]).collect();
    let rows = answer.rows().into_iter().filter(|row| {
        !withheld.contains(&row.entry.document.real) && substance(row.entry).is_none_or(|text| !known.contains(&text))
    });
    // Another tool's cut is no reason to give this agent less.
    rows.map(|row| Owed {
        entry: Entry {
            loaded_bytes: None,
            ..row.entry.clone()
        },
        specificity: row.specificity(),
    })
    .collect()
}

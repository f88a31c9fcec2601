//! Which documents govern a path. Every edge renders this one answer.

use std::collections::hash_map::Entry as Slot;

use rustc_hash::{FxHashMap, FxHashSet};

use super::detect;
use crate::model::{Chain, Entry, Exclusion, Filters, Query, RealPath, ReasonKind, Target, Tool};
use crate::project::View;
use crate::syntax::path;

pub struct Answer {
    pub target: Target,
    /// One for each active tool.
    pub chains: Vec<Chain>,
}

/// One document, however many tools load it and through however many links.
pub struct Row<'a> {
    /// Under the file's own name where a tool loads it so, and at the earliest that any tool does.
    pub entry: &'a Entry,
    pub tools: Vec<&'static Tool>,
}

pub fn resolve(view: &View, target: &Target, filters: &Filters) -> Answer {
    let chains = detect::active(view, target.folder())
        .iter()
        .map(|loader| loader.chain(view, Query::full(target, filters)))
        .collect();
    Answer {
        target: target.clone(),
        chains,
    }
}

impl Answer {
    pub fn is_valid(&self) -> bool {
        self.chains.iter().all(|chain| chain.valid)
    }

    /// The documents of all chains, keeping each chain's order as far as they agree.
    pub fn rows(&self) -> Vec<Row<'_>> {
        let mut order: Vec<&RealPath> = Vec::new();
        let mut rows = FxHashMap::<&RealPath, Row>::default();
        for chain in &self.chains {
            let mut fresh = Vec::new();
            for entry in &chain.documents {
                let identity = &entry.document.real;
                match rows.entry(identity) {
                    Slot::Vacant(slot) => {
                        slot.insert(Row {
                            entry,
                            tools: vec![chain.tool],
                        });
                        fresh.push(identity);
                    }
                    Slot::Occupied(slot) => {
                        slot.into_mut().absorb(entry, chain.tool);
                        if let Some(at) = order
                            .iter()
                            .position(|placed| *placed == identity)
                            .filter(|_| !fresh.is_empty())
                        {
                            order.splice(at..at, fresh.drain(..));
                        }
                    }
                }
            }
            order.extend(fresh);
        }
        order.into_iter().filter_map(|identity| rows.remove(identity)).collect()
    }

    /// The documents that some tool refuses, or may: each once. The problems of an invalid chain are not among them.
    pub fn troubled(&self) -> Vec<&Exclusion> {
        let mut seen = FxHashSet::default();
        let excluded = self
            .chains
            .iter()
            .filter(|chain| chain.valid)
            .flat_map(|chain| &chain.excluded);
        excluded
            .filter(|out| out.reason.is_trouble() && seen.insert(&out.document.real))
            .collect()
    }

    /// Each tool that resolves nothing, with its first problem.
    pub fn invalid(&self) -> impl Iterator<Item = (&'static Tool, &Exclusion)> {
        self.chains
            .iter()
            .filter(|chain| !chain.valid)
            .filter_map(|chain| Some((chain.tool, chain.excluded.first()?)))
    }
}

impl<'a> Row<'a> {
    /// Higher for a document that governs less.
    pub fn specificity(&self) -> usize {
        match self.entry.reason.kind() {
            _ if self.entry.matches_everything() => 0,
            ReasonKind::Pattern | ReasonKind::Tracks => usize::MAX,
            ReasonKind::Folder => 1 + path::depth(self.entry.document.scope.folder()),
            _ => path::depth(self.entry.document.scope.folder()),
        }
    }

    fn absorb(&mut self, entry: &'a Entry, tool: &'static Tool) {
        let rank = |entry: &Entry| (entry.document.is_link(), entry.loaded_bytes.is_some(), entry.activation);
        if rank(entry) < rank(self.entry) {
            self.entry = entry;
        }
        if !self.tools.contains(&tool) {
            self.tools.push(tool);
        }
    }
}

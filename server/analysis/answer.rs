//! The chains of several tools for one path, and the documents in them.

use std::collections::hash_map::Entry as Slot;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::db::View;
use crate::model::{Chain, Effect, Entry, Exclusion, Filters, NamedPath, Query, RealPath, Target, Tool};
use crate::tools::Loader;

pub struct Answer {
    pub target: Target,
    /// One for each active tool, then one for each implied tool.
    pub chains: Vec<Chain>,
    /// The tools that show no sign of use.
    pub implied: Vec<&'static Tool>,
    pub hooked: Vec<Hooked>,
    pub effects: Vec<Effect>,
}

/// One document, however many tools load it and through however many links.
pub struct Row<'a> {
    /// Under the file's own name where a tool loads it so, and at the earliest that any tool does.
    pub entry: &'a Entry,
    pub tools: Vec<&'static Tool>,
}

/// What `whichrules hook` adds to an agent's chain.
pub struct Hooked {
    pub tool: &'static Tool,
    /// The file that sets the hook up.
    pub settings: NamedPath,
    pub documents: Vec<Entry>,
}

impl Answer {
    /// Only what these tools load by themselves.
    pub fn by_loaders(view: &View, loaders: &[&'static dyn Loader], target: &Target, filters: &Filters) -> Self {
        Self {
            target: target.clone(),
            chains: loaders
                .iter()
                .map(|loader| loader.chain(view, Query::full(target, filters)))
                .collect(),
            implied: Vec::new(),
            hooked: Vec::new(),
            effects: Vec::new(),
        }
    }

    pub fn hook_of(&self, tool: &Tool) -> Option<&Hooked> {
        self.hooked.iter().find(|hooked| hooked.tool == tool)
    }

    /// All that the chain's agent is given, a hook's documents last.
    pub fn given<'a>(&'a self, chain: &'a Chain) -> impl Iterator<Item = &'a Entry> {
        let by_hook = self
            .hook_of(chain.tool)
            .into_iter()
            .flat_map(|hooked| &hooked.documents);
        chain.documents.iter().chain(by_hook)
    }

    pub fn is_valid(&self) -> bool {
        self.chains.iter().all(|chain| chain.valid)
    }

    /// The documents that govern the path. One that only an implied tool loads shows in that tool's chain alone.
    pub fn rows(&self) -> Vec<Row<'_>> {
        let mut rows = self.all_rows();
        rows.retain(|row| row.tools.iter().any(|tool| !self.implied.contains(tool)));
        rows
    }

    /// The documents of all chains and hooks, keeping each chain's order as far as they agree.
    pub fn all_rows(&self) -> Vec<Row<'_>> {
        let mut order: Vec<&RealPath> = Vec::new();
        let mut rows = FxHashMap::<&RealPath, Row>::default();
        for chain in &self.chains {
            let mut fresh = Vec::new();
            for entry in self.given(chain) {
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

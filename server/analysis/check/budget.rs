//! Checks the size limits, or budgets, in `whichrules.toml`. Every file is tried, with the agent started in the nearest
//! folder that a document governs as a whole.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::analysis::config;
use crate::analysis::index::inventory;
use crate::analysis::resolve::file_classes::{self, FileClasses};
use crate::db::View;
use crate::model::words::{code, grouped};
use crate::model::{Activation, Cause, Chain, Code, Diagnostic, Entry, Severity, Target, Tool};
use crate::syntax::{lines, path};
use crate::tools;

#[derive(Clone, Copy, PartialEq)]
enum Budget {
    /// The most bytes that a tool may load at its start.
    Always(u64),
    /// The most bytes that a tool may load for one path.
    Chain(u64),
}

impl Budget {
    fn all(view: &View) -> Vec<Self> {
        let config = config::get(view);
        config
            .always_bytes
            .map(Self::Always)
            .into_iter()
            .chain(config.chain_bytes.map(Self::Chain))
            .collect()
    }

    fn key(self) -> &'static str {
        match self {
            Self::Always(_) => config::ALWAYS_BYTES,
            Self::Chain(_) => config::CHAIN_BYTES,
        }
    }

    fn bytes(self) -> u64 {
        let (Self::Always(bytes) | Self::Chain(bytes)) = self;
        bytes
    }

    fn counted(self, chain: &Chain) -> impl Iterator<Item = &Entry> {
        chain
            .documents
            .iter()
            .filter(move |entry| matches!(self, Self::Chain(_)) || entry.activation == Activation::Always)
    }
}

/// A chain that may exceed a budget.
#[derive(PartialEq)]
struct BudgetCandidate {
    tool: &'static Tool,
    target: Target,
    /// The start folder.
    from: String,
}

/// Returns a warning on each document at which some chain exceeds a budget.
/// A warning that no change affected keeps the same `Rc`.
pub fn warnings(view: &View) -> Vec<Rc<Diagnostic>> {
    if Budget::all(view).is_empty() {
        return Vec::new();
    }
    let batches: Vec<_> = view
        .tree()
        .batches()
        .map(|batch| view.memo(batch, warnings_in))
        .collect();
    merge_duplicates(batches.iter().flat_map(|warnings| warnings.iter()))
}

/// Keeps the first warning for each file and budget, and adds the tools of the others to it.
fn merge_duplicates<'a>(warnings: impl Iterator<Item = &'a Rc<Diagnostic>>) -> Vec<Rc<Diagnostic>> {
    let mut first = BTreeMap::new();
    for warning in warnings {
        let known = first
            .entry((&warning.path, &warning.cause))
            .or_insert_with(|| warning.clone());
        for tool in &warning.tools {
            if !known.tools.contains(tool) {
                Rc::make_mut(known).tools.push(tool);
            }
        }
    }
    first.into_values().collect()
}

/// Returns the warnings for one batch of folders.
///
/// Only this query depends on exact sizes, so a keystroke costs nothing while every chain is well within its budget.
fn warnings_in(view: &View, batch: &str) -> Vec<Rc<Diagnostic>> {
    let budgets = Budget::all(view);
    let mut found = Vec::new();
    for candidate in view.memo_steady(batch, candidates_in).iter() {
        let Some(loader) = tools::by_id(candidate.tool.id) else {
            continue;
        };
        let nearest_with_documents = inventory::Populated::of(view).nearest(candidate.target.folder());
        let chain =
            file_classes::chain_structure(view, loader, &candidate.target, nearest_with_documents, &candidate.from);
        for entry in &chain.documents {
            view.depend_on_text(&entry.document.path);
        }
        found.extend(
            budgets
                .iter()
                .filter_map(|budget| warning_if_exceeded(&chain, *budget, candidate))
                .map(Rc::new),
        );
    }
    merge_duplicates(found.iter())
}

fn candidates_in(view: &View, batch: &str) -> Vec<BudgetCandidate> {
    let (budgets, populated) = (Budget::all(view), inventory::populated_folders(view));
    let may_exceed = |chain: &Chain| {
        let estimated_bytes = |budget: &Budget| {
            budget
                .counted(chain)
                .map(|entry| view.rough_size(&entry.document.path))
                .sum::<u64>()
        };
        budgets.iter().any(|budget| estimated_bytes(budget) > budget.bytes())
    };
    let mut tools: Vec<FileClasses> = tools::ALL
        .iter()
        .map(|loader| FileClasses::starting(*loader, start_folder))
        .collect();
    let mut candidates = Vec::new();
    for folder in view.tree().batch(batch) {
        if inventory::is_populated(&populated, folder) && start_folder(view, folder) == *folder {
            let target = Target::folder_at(folder);
            let chains = file_classes::outlines(view, &target, folder)
                .into_iter()
                .filter(may_exceed);
            candidates.extend(chains.map(|chain| BudgetCandidate {
                tool: chain.tool,
                target: target.clone(),
                from: folder.clone(),
            }));
        }
        let listing = view.list(folder);
        for file_classes in &mut tools {
            let known = file_classes.classes.len();
            file_classes.sort(view, folder, listing.files());
            for class in file_classes.classes[known..]
                .iter()
                .filter(|class| may_exceed(&class.chain))
            {
                candidates.push(BudgetCandidate {
                    tool: class.chain.tool,
                    target: Target::file(&class.example),
                    from: class.from.clone(),
                });
            }
        }
    }
    candidates
}

/// Returns the nearest folder, at or above `folder`, that a loaded document without patterns governs, or else the root.
fn start_folder(view: &View, folder: &str) -> String {
    folder[..*view.memo_inherited((), folder, length_of_start_folder)].to_owned()
}

fn length_of_start_folder(view: &View, (): (), folder: &str, above: Option<&usize>) -> usize {
    let Some(above) = above else { return 0 };
    let report = inventory::folder_report(view, folder);
    let mut unscoped = report
        .documents
        .iter()
        .filter(|document| document.loads() && document.scope.patterns().is_none());
    if unscoped.any(|document| document.scope.folder() == folder) {
        folder.len()
    } else {
        *above
    }
}

fn warning_if_exceeded(chain: &Chain, budget: Budget, candidate: &BudgetCandidate) -> Option<Diagnostic> {
    let mut bytes_left = budget.bytes();
    let mut entries = budget.counted(chain);
    let entry = loop {
        let entry = entries.next()?;
        match bytes_left.checked_sub(entry.bytes()) {
            Some(left) => bytes_left = left,
            None => break entry,
        }
    };
    let what = match budget {
        Budget::Always(_) => format!(
            "always loads, when it starts in {},",
            code(&path::show_folder(&candidate.from))
        ),
        Budget::Chain(_) => format!("loads, for {},", code(candidate.target.shown())),
    };
    let (total, key) = (grouped(budget.counted(chain).map(Entry::bytes).sum()), budget.key());
    let message = format!(
        "The budget is passed here: {} {what} {total} bytes, and `{key}` is {}",
        chain.tool.name,
        grouped(budget.bytes())
    );
    let line = lines::line_at(entry.document.text(), usize::try_from(bytes_left).unwrap_or(usize::MAX));
    let mut warning = entry
        .document
        .finding(Severity::Warning, Code::OverBudget, line, message);
    warning
        .caused_by(Cause::Named(key))
        .help("shorten these documents or scope them more narrowly; `whichrules map` shows the sizes");
    Some(warning)
}

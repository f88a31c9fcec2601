//! Checks the size limits, or budgets, in `whichrules.toml`.
//!
//! The chain of every file is checked. The agent is assumed to start in the nearest folder above the file that has a
//! document without patterns, such as an `AGENTS.md`.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::analysis::config;
use crate::analysis::index::inventory;
use crate::analysis::resolve::file_classes::{self, FileClasses};
use crate::db::View;
use crate::model::words::{code, format_token_estimate, with_thousands_commas};
use crate::model::{Cause, Chain, Code, Diagnostic, Entry, Severity, Target, Tool};
use crate::syntax::{lines, path};
use crate::tools;

/// A size limit from `whichrules.toml`.
#[derive(Clone, Copy, PartialEq)]
enum ConfiguredLimit {
    /// The most bytes that a tool may load at its start.
    Always(u64),
    /// The most bytes that a tool may load for one path.
    Chain(u64),
}

impl ConfiguredLimit {
    /// Returns the budgets that the project sets.
    fn all(view: &View) -> Vec<Self> {
        let config = config::get(view);
        config
            .always_bytes
            .map(Self::Always)
            .into_iter()
            .chain(config.chain_bytes.map(Self::Chain))
            .collect()
    }

    /// Returns the budget's key in `whichrules.toml`.
    fn config_key(self) -> &'static str {
        match self {
            Self::Always(_) => config::ALWAYS_BYTES,
            Self::Chain(_) => config::CHAIN_BYTES,
        }
    }

    fn bytes(self) -> u64 {
        let (Self::Always(bytes) | Self::Chain(bytes)) = self;
        bytes
    }

    /// Returns how many copies of the entry count towards this budget.
    fn counted_copies(self, entry: &Entry) -> u64 {
        match self {
            Self::Always(_) => entry.copies.at_start,
            Self::Chain(_) => entry.copies.total(),
        }
    }

    /// Returns how many bytes of the entry count towards this budget.
    fn counted_bytes(self, entry: &Entry) -> u64 {
        entry.bytes() * self.counted_copies(entry)
    }
}

/// A chain that may exceed a budget.
#[derive(PartialEq)]
struct BudgetCandidate {
    tool: &'static Tool,
    /// The file or folder that the chain is for.
    target: Target,
    start_folder: String,
}

/// Returns a warning on each document at which some chain exceeds a budget.
///
/// A warning that is unaffected by an edit is returned as the same `Rc`, so callers can reuse results derived from it.
pub fn warnings(view: &View) -> Vec<Rc<Diagnostic>> {
    if ConfiguredLimit::all(view).is_empty() {
        return Vec::new();
    }
    let batches: Vec<_> = view
        .walked_folders()
        .batches()
        .map(|batch| view.memo(batch, warnings_in))
        .collect();
    merge_duplicates(batches.iter().flat_map(|warnings| warnings.iter()))
}

/// Keeps the first warning for each file and budget, and adds the tools of the others to it.
fn merge_duplicates<'a>(warnings: impl Iterator<Item = &'a Rc<Diagnostic>>) -> Vec<Rc<Diagnostic>> {
    let mut first_by_key = BTreeMap::new();
    for warning in warnings {
        let kept = first_by_key
            .entry((&warning.path, &warning.cause))
            .or_insert_with(|| warning.clone());
        for tool in &warning.tools {
            if !kept.tools.contains(tool) {
                Rc::make_mut(kept).tools.push(tool);
            }
        }
    }
    first_by_key.into_values().collect()
}

/// Returns the warnings for one batch, which is a run of consecutive folders of the walk.
///
/// Only this query depends on exact sizes, so a keystroke costs nothing while every chain is well within its budget.
fn warnings_in(view: &View, batch: &str) -> Vec<Rc<Diagnostic>> {
    let budgets = ConfiguredLimit::all(view);
    let mut warnings = Vec::new();
    for candidate in view.memo_with_equality_check(batch, candidates_in).iter() {
        let Some(loader) = tools::by_id(candidate.tool.id) else {
            continue;
        };
        let nearest_with_documents =
            inventory::FoldersThatMayHoldDocuments::of(view).nearest(candidate.target.folder());
        let chain = file_classes::chain_structure(
            view,
            loader,
            &candidate.target,
            nearest_with_documents,
            &candidate.start_folder,
        );
        for entry in &chain.documents {
            view.depend_on_text(&entry.document.path);
        }
        warnings.extend(
            budgets
                .iter()
                .filter_map(|budget| warning_if_exceeded(&chain, *budget, candidate))
                .map(Rc::new),
        );
    }
    merge_duplicates(warnings.iter())
}

/// Returns the chains in a batch of folders that may exceed a budget, judging by file sizes that are rounded up.
fn candidates_in(view: &View, batch: &str) -> Vec<BudgetCandidate> {
    let (budgets, populated_folders) = (
        ConfiguredLimit::all(view),
        inventory::folders_that_may_hold_documents(view),
    );
    let may_exceed = |chain: &Chain| {
        let estimated_bytes = |budget: &ConfiguredLimit| {
            let counted = chain.documents.iter().filter(|entry| budget.counted_copies(entry) > 0);
            counted
                .map(|entry| view.rough_size(&entry.document.path) * budget.counted_copies(entry))
                .sum::<u64>()
        };
        budgets.iter().any(|budget| estimated_bytes(budget) > budget.bytes())
    };
    let mut tools: Vec<FileClasses> = tools::ALL
        .iter()
        .map(|loader| FileClasses::with_start_folder(*loader, start_folder))
        .collect();
    let mut candidates = Vec::new();
    for folder in view.walked_folders().batch(batch) {
        // A start folder is checked as a target of its own, with the chain of each tool that is active there.
        if inventory::is_among_document_folders(&populated_folders, folder) && start_folder(view, folder) == *folder {
            let target = Target::folder_at(folder);
            let chains = file_classes::active_chain_structures(view, &target, folder)
                .into_iter()
                .filter(may_exceed);
            candidates.extend(chains.map(|chain| BudgetCandidate {
                tool: chain.tool,
                target: target.clone(),
                start_folder: folder.clone(),
            }));
        }
        let listing = view.list(folder);
        for file_classes in &mut tools {
            // `classify` assigns each file to a class, and appends any new classes. Only the new classes need checking.
            let old_class_count = file_classes.classes.len();
            file_classes.classify(view, folder, listing.files());
            for class in file_classes.classes[old_class_count..]
                .iter()
                .filter(|class| may_exceed(&class.chain))
            {
                candidates.push(BudgetCandidate {
                    tool: class.chain.tool,
                    target: Target::file(&class.example),
                    start_folder: class.start_folder.clone(),
                });
            }
        }
    }
    candidates
}

/// Returns the nearest folder, at or above `folder`, that is governed by a document that loads and has no patterns.
/// Returns the root if there is no such folder.
fn start_folder(view: &View, folder: &str) -> String {
    folder[..*view.memo_from_parent_folder((), folder, length_of_start_folder)].to_owned()
}

/// Returns the length of the prefix of `folder` that is its [`start_folder`]. `parent_length` is the result for the
/// parent folder, or `None` at the root.
fn length_of_start_folder(view: &View, (): (), folder: &str, parent_length: Option<&usize>) -> usize {
    let Some(parent_length) = parent_length else { return 0 };
    let report = inventory::folder_report(view, folder);
    let mut without_patterns = report
        .documents
        .iter()
        .filter(|document| document.loads() && document.scope.patterns().is_none());
    if without_patterns.any(|document| document.scope.folder() == folder) {
        folder.len()
    } else {
        *parent_length
    }
}

fn warning_if_exceeded(chain: &Chain, budget: ConfiguredLimit, candidate: &BudgetCandidate) -> Option<Diagnostic> {
    let mut bytes_left = budget.bytes();
    let mut entries = chain.documents.iter();
    let entry = loop {
        let entry = entries.next()?;
        match bytes_left.checked_sub(budget.counted_bytes(entry)) {
            Some(left) => bytes_left = left,
            None => break entry,
        }
    };
    let load_description = match budget {
        ConfiguredLimit::Always(_) => format!(
            "always loads, when it is started in {},",
            code(&path::show_folder(&candidate.start_folder))
        ),
        ConfiguredLimit::Chain(_) => format!("loads, for {},", code(candidate.target.display_path())),
    };
    let (total, key) = (
        chain.documents.iter().map(|entry| budget.counted_bytes(entry)).sum(),
        budget.config_key(),
    );
    let message = format!(
        "The size budget is exceeded here: {} {load_description} {} ({} bytes), and `{key}` is {}",
        chain.tool.name,
        format_token_estimate(total),
        with_thousands_commas(total),
        with_thousands_commas(budget.bytes())
    );
    let line = lines::line_at(entry.document.text(), usize::try_from(bytes_left).unwrap_or(usize::MAX));
    let mut warning = entry
        .document
        .new_unrecorded_diagnostic(Severity::Warning, Code::OverBudget, line, message);
    warning
        .caused_by(Cause::BudgetSettingOrTool(key))
        .help("shorten these documents or scope them more narrowly; `whichrules map` shows the sizes");
    Some(warning)
}

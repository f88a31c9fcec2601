//! Applies the byte budget shared by all the files that a tool loads at its start.

use super::{files, settings};
use crate::db::{Part, View};
use crate::model::words::{code, with_thousands_commas};
use crate::model::{Cause, Chain, Diagnostic, Document, LeftOut, NamedPath, Origin, Unread};
use crate::syntax::path;
use crate::tools::SKILL_FILE;
use crate::tools::loader::{Identify, structure_part};
use crate::tools::readers::settings::Settings;
use crate::tools::readers::truncation;
use crate::tools::spec::ToolSpec;

/// The bytes that remain of a budget.
#[derive(Clone, Copy, PartialEq)]
pub struct Allowance(u64);

impl Allowance {
    /// Returns the full budget under these settings, or `None` if the tool has no budget.
    pub fn at_start(spec: &ToolSpec, settings: &Settings) -> Option<Self> {
        spec.budget
            .as_ref()
            .map(|budget| Self(settings.budget.unwrap_or(budget.bytes)))
    }

    /// Charges a document to the budget, and returns how many of its bytes are read, or why none are.
    fn charge(&mut self, document: &Document) -> Result<u64, LeftOut> {
        let loaded_bytes = document.bytes.min(self.0);
        let is_blank = document.contents.is_some()
            && document.text().as_bytes()[..loaded_bytes as usize]
                .trim_ascii()
                .is_empty();
        if loaded_bytes < document.bytes && (loaded_bytes == 0 || is_blank) {
            return Err(LeftOut::OverBudget);
        }
        if is_blank {
            return Err(LeftOut::NeverLoaded(Unread::Blank));
        }
        self.0 -= loaded_bytes;
        Ok(loaded_bytes)
    }

    /// Truncates or excludes the chain's documents that do not fit the budget.
    pub fn cut(mut self, view: &View, chain: &mut Chain) {
        // The calling query may depend only on the documents' structure, but their sizes matter here. `rough_size`
        // rounds up, so the query needs to depend on the exact texts only if the rounded sizes exceed the budget.
        if chain
            .documents
            .iter()
            .map(|entry| view.rough_size(&entry.document.path))
            .sum::<u64>()
            > self.0
        {
            for entry in &chain.documents {
                view.depend_on_text(&entry.document.path);
            }
        }
        let already_excluded = std::mem::take(&mut chain.excluded);
        for mut entry in std::mem::take(&mut chain.documents) {
            // A file in the user's own directories does not count against the budget.
            let is_outside_budget = entry.document.path.origin == Origin::User;
            match if is_outside_budget {
                Self(u64::MAX).charge(&entry.document)
            } else {
                self.charge(&entry.document)
            } {
                Ok(loaded_bytes) => {
                    entry.truncated_to_bytes = (loaded_bytes < entry.document.bytes).then_some(loaded_bytes);
                    chain.documents.push(entry);
                }
                Err(reason) => chain.exclude(&entry.document, reason),
            }
        }
        chain.excluded.extend(already_excluded);
    }
}

/// The budget that remains before and after a folder's files, for an agent that starts there.
#[derive(PartialEq)]
struct RemainingBudget {
    before: Allowance,
    after: Allowance,
    /// The rounded-up size and the path of the largest document from the root down to this folder. Only
    /// `exact_remaining` sets this field.
    largest: Option<(u64, NamedPath)>,
}

/// Returns a diagnostic at the point where the budget truncates a file of `folder`, for an agent that starts in
/// `folder`.
pub fn truncation_diagnostic(view: &View, spec: &'static ToolSpec, folder: &str) -> Option<Diagnostic> {
    let help = spec.budget.as_ref()?.help;
    let Allowance(budget) = Allowance::at_start(spec, &settings::for_start_folder(view, spec, folder))?;
    if budget == 0 || view.memo_from_parent_folder(spec, folder, rough_remaining).after.0 > 0 {
        return None;
    }
    // Nobody starts an agent inside a skill.
    if !folder.is_empty() && view.kind_in(folder, SKILL_FILE).is_some() {
        return None;
    }
    let remaining = view.memo_from_parent_folder(spec, folder, exact_remaining);
    let mut allowance = remaining.before;
    for document in files::in_folder(view, spec, folder, Part::WHOLE)
        .all()
        .filter(|document| document.loads())
    {
        let loaded_bytes = match allowance.charge(document) {
            Ok(bytes) if bytes < document.bytes => bytes,
            Err(LeftOut::OverBudget) => 0,
            _ => continue,
        };
        let why = match budget - loaded_bytes {
            0 => format!("it reads {} bytes in all", with_thousands_commas(budget)),
            bytes_above => format!(
                "when started in {}, it reads {} bytes in all, and the files above take {}",
                code(folder),
                with_thousands_commas(budget),
                with_thousands_commas(bytes_above)
            ),
        };
        let mut diagnostic = truncation::diagnostic(document, loaded_bytes, &why)?;
        let cause = match &remaining.largest {
            Some((_, largest)) if *largest != document.path => Cause::CrowdedOutBy(largest.clone()),
            _ => Cause::BudgetSettingOrTool(spec.tool().id),
        };
        diagnostic.caused_by(cause).help(help);
        return Some(diagnostic);
    }
    None
}

/// Computes a lower bound on the remaining budget, from file sizes that are rounded up. Rounded sizes seldom change, so
/// while the bound is positive, typing in an ancestor's file seldom causes this folder to be checked again.
fn rough_remaining(
    view: &View,
    spec: &'static ToolSpec,
    folder: &str,
    parent_result: Option<&RemainingBudget>,
) -> RemainingBudget {
    compute_remaining(
        view,
        spec,
        folder,
        parent_result,
        structure_part(),
        |allowance, document| {
            allowance.0 = allowance.0.saturating_sub(view.rough_size(&document.path));
        },
    )
}

/// Computes the remaining budget from the exact file sizes, and finds the largest document that uses the budget.
fn exact_remaining(
    view: &View,
    spec: &'static ToolSpec,
    folder: &str,
    parent_result: Option<&RemainingBudget>,
) -> RemainingBudget {
    let mut remaining = compute_remaining(view, spec, folder, parent_result, Part::WHOLE, |allowance, document| {
        // An error means that the document is left out, and so uses none of the budget.
        let _ = allowance.charge(document);
    });
    remaining.largest = parent_result.and_then(|parent| parent.largest.clone());
    let in_this_folder = files::in_folder(view, spec, folder, structure_part());
    // If the budget ran out above this folder, its documents use none of it, and so cannot be blamed as the largest.
    for document in in_this_folder
        .all()
        .filter(|document| document.loads() && remaining.before.0 > 0)
    {
        let size = view.rough_size(&document.path);
        if remaining.largest.as_ref().is_none_or(|(largest, _)| size > *largest) {
            remaining.largest = Some((size, document.path.clone()));
        }
    }
    remaining
}

/// Computes the budget before and after the folder's files. `charge` subtracts one document from the budget, and may
/// use only `part` of that document. `parent_result` is the result for the parent folder, or `None` at the root.
fn compute_remaining(
    view: &View,
    spec: &'static ToolSpec,
    folder: &str,
    parent_result: Option<&RemainingBudget>,
    part: Part,
    charge: impl Fn(&mut Allowance, &Document),
) -> RemainingBudget {
    let settings = settings::for_start_folder(view, spec, folder);
    let charge_folder = |mut allowance: Allowance, folder: &str| {
        for document in files::in_folder_with_settings(view, spec, folder, &settings, part)
            .all()
            .filter(|document| document.loads())
        {
            charge(&mut allowance, document);
        }
        allowance
    };
    let before = match parent_result {
        Some(parent_result) if settings == settings::for_start_folder(view, spec, path::parent(folder)) => {
            parent_result.after
        }
        // This folder has its own settings, so the folders above must be counted again under them.
        _ => {
            let full_budget = Allowance::at_start(spec, &settings).unwrap_or(Allowance(0));
            path::folders_from_root(folder)
                .filter(|ancestor| ancestor.len() < folder.len())
                .fold(full_budget, &charge_folder)
        }
    };
    RemainingBudget {
        before,
        after: charge_folder(before, folder),
        largest: None,
    }
}

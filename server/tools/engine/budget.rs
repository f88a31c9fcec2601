//! Applies the byte budget shared by all the files that a tool loads at its start.

use super::{files, settings};
use crate::db::{Part, View};
use crate::model::words::{code, grouped};
use crate::model::{Cause, Chain, Diagnostic, Document, LeftOut, NamedPath, Origin, Unread};
use crate::syntax::path;
use crate::tools::loader::{Identify, structure_part};
use crate::tools::readers::cut;
use crate::tools::readers::settings::Settings;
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
    fn take(&mut self, document: &Document) -> Result<u64, LeftOut> {
        let kept = document.bytes.min(self.0);
        let is_blank = document.source.is_some() && document.text().as_bytes()[..kept as usize].trim_ascii().is_empty();
        if kept < document.bytes && (kept == 0 || is_blank) {
            return Err(LeftOut::OverBudget);
        }
        if is_blank {
            return Err(LeftOut::NeverLoaded(Unread::Blank));
        }
        self.0 -= kept;
        Ok(kept)
    }

    /// Truncates or excludes the chain's documents that do not fit the budget.
    pub fn cut(mut self, view: &View, chain: &mut Chain) {
        // Even a `Detail::Structure` chain depends on sizes here, and on exact sizes when it is close to the budget.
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
            // The user's own file is outside the budget.
            let is_outside_budget = entry.document.path.origin == Origin::User;
            match if is_outside_budget {
                Self(u64::MAX).take(&entry.document)
            } else {
                self.take(&entry.document)
            } {
                Ok(kept) => {
                    entry.loaded_bytes = (kept < entry.document.bytes).then_some(kept);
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
    /// The largest document down to this folder, with its rough size. Only `exact_remaining` sets it.
    largest: Option<(u64, NamedPath)>,
}

/// Reports where the tool cuts this folder's file when the agent starts in this folder.
pub fn cut_in(view: &View, spec: &'static ToolSpec, folder: &str) -> Option<Diagnostic> {
    let help = spec.budget.as_ref()?.help;
    let Allowance(budget) = Allowance::at_start(spec, &settings::for_start(view, spec, folder))?;
    if budget == 0 || view.memo_inherited(spec, folder, rough_remaining).after.0 > 0 {
        return None;
    }
    let remaining = view.memo_inherited(spec, folder, exact_remaining);
    let mut allowance = remaining.before;
    for document in files::in_folder(view, spec, folder, Part::WHOLE)
        .all()
        .filter(|document| document.loads())
    {
        let loaded = match allowance.take(document) {
            Ok(kept) if kept < document.bytes => kept,
            Err(LeftOut::OverBudget) => 0,
            _ => continue,
        };
        let why = match budget - loaded {
            0 => format!("it reads {} bytes in all", grouped(budget)),
            bytes_above => format!(
                "started in {}, it reads {} bytes in all, and the files above take {}",
                code(folder),
                grouped(budget),
                grouped(bytes_above)
            ),
        };
        let mut diagnostic = cut::diagnostic(document, loaded, &why)?;
        let cause = match &remaining.largest {
            Some((_, largest)) if *largest != document.path => Cause::CrowdedOutBy(largest.clone()),
            _ => Cause::Named(spec.tool().id),
        };
        diagnostic.caused_by(cause).help(help);
        return Some(diagnostic);
    }
    None
}

/// Computes a lower bound on the remaining budget.
/// While the bound is positive, a keystroke in a file above seldom causes this folder to be checked again.
fn rough_remaining(
    view: &View,
    spec: &'static ToolSpec,
    folder: &str,
    above: Option<&RemainingBudget>,
) -> RemainingBudget {
    compute_remaining(view, spec, folder, above, structure_part(), |allowance, document| {
        allowance.0 = allowance.0.saturating_sub(view.rough_size(&document.path));
    })
}

fn exact_remaining(
    view: &View,
    spec: &'static ToolSpec,
    folder: &str,
    above: Option<&RemainingBudget>,
) -> RemainingBudget {
    let mut remaining = compute_remaining(view, spec, folder, above, Part::WHOLE, |allowance, document| {
        // A document that is left out takes nothing.
        let _ = allowance.take(document);
    });
    remaining.largest = above.and_then(|above| above.largest.clone());
    let in_this_folder = files::in_folder(view, spec, folder, structure_part());
    // A document that comes after the budget is spent takes none of it.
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

/// Computes the budget before and after the folder's files. `charge` subtracts one document from it.
fn compute_remaining(
    view: &View,
    spec: &'static ToolSpec,
    folder: &str,
    above: Option<&RemainingBudget>,
    part: Part,
    charge: impl Fn(&mut Allowance, &Document),
) -> RemainingBudget {
    let settings = settings::for_start(view, spec, folder);
    let after = |mut allowance: Allowance, folder: &str| {
        for document in files::in_folder_with_settings(view, spec, folder, &settings, part)
            .all()
            .filter(|document| document.loads())
        {
            charge(&mut allowance, document);
        }
        allowance
    };
    let before = match above {
        Some(above) if settings == settings::for_start(view, spec, path::parent(folder)) => above.after,
        // This folder has its own settings, so the folders above must be counted again under them.
        _ => {
            let full_budget = Allowance::at_start(spec, &settings).unwrap_or(Allowance(0));
            path::folders_from_root(folder)
                .filter(|outer| outer.len() < folder.len())
                .fold(full_budget, &after)
        }
    };
    RemainingBudget {
        before,
        after: after(before, folder),
        largest: None,
    }
}

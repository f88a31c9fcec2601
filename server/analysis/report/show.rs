//! Fits the text that an agent receives for a path into a budget.

use crate::analysis::answer::Row;
use crate::model::Entry;

/// A chain's documents, split into those that fit a budget and those that do not.
pub struct BudgetedText<'a> {
    /// The documents that are given in full, in the chain's order.
    pub kept: Vec<&'a Entry>,
    /// The documents that are only named, least specific first.
    pub dropped: Vec<&'a Entry>,
    /// Whether the result fits. This is false if even the names of the dropped documents exceed the budget.
    pub fits: bool,
}

/// Drops whole documents, least specific first, until the rest fits. No document is shortened.
/// `cost` returns a document's size when it is kept, and when it is only named.
pub fn within_budget<'a>(rows: &[Row<'a>], budget: usize, cost: impl Fn(&Entry) -> (usize, usize)) -> BudgetedText<'a> {
    let costs: Vec<_> = rows.iter().map(|row| cost(row.entry)).collect();
    let mut total: usize = costs.iter().map(|(kept, _)| kept).sum();
    let mut ranked: Vec<usize> = (0..rows.len()).collect();
    ranked.sort_by_key(|at| rows[*at].entry.specificity());
    let mut dropped = Vec::new();
    let mut is_kept = vec![true; rows.len()];
    for at in ranked {
        if total <= budget {
            break;
        }
        total = total - costs[at].0 + costs[at].1;
        is_kept[at] = false;
        dropped.push(rows[at].entry);
    }
    let kept = rows
        .iter()
        .zip(is_kept)
        .filter_map(|(row, is_kept)| is_kept.then_some(row.entry))
        .collect();
    BudgetedText {
        kept,
        dropped,
        fits: total <= budget,
    }
}

//! The text that an agent receives for a path, within a budget.

use crate::analysis::answer::Row;
use crate::model::Entry;

pub struct BudgetedText<'a> {
    /// In the chain's order.
    pub kept: Vec<&'a Entry>,
    /// Least specific first.
    pub dropped: Vec<&'a Entry>,
    /// False where even the names of the dropped documents pass the budget.
    pub fits: bool,
}

/// Drops whole documents, least specific first, until the rest fits. It never shortens one.
/// `cost` gives what a document takes when it is kept, and when it is only named.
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

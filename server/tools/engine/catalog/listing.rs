//! Computes the size of each catalog entry, and applies the listing's budget.

use crate::db::View;
use crate::model::words::{code, count};
use crate::model::{Activation, Catalog, Code, Diagnostic, Filters, Item, LeftOut, Query, Severity, Shadow, Target};
use crate::tools::engine::catalog;
use crate::tools::readers::settings::Settings;
use crate::tools::spec::ToolSpec;
use crate::tools::spec::skill_dirs::{Overflow, SkillConfig};

/// Sets each item's size in bytes, then shortens or leaves out items until the listing fits its budget.
pub fn price(catalog: &mut Catalog, skill_config: &SkillConfig, settings: &Settings) {
    let longest = (skill_config.longest_description)(settings);
    let bytes_with = |item: &Item, characters: usize| {
        let description = item.description();
        let end = description
            .char_indices()
            .nth(characters)
            .map_or(description.len(), |(at, _)| at);
        (skill_config.entry_bytes)(item, &description[..end]) as u64
    };
    for item in &mut catalog.items {
        let skill_characters = if item.is_shortened { 0 } else { longest };
        item.bytes = bytes_with(item, if item.is_agent() { usize::MAX } else { skill_characters });
    }
    let Some(budget) = &skill_config.budget else { return };
    let is_budgeted =
        |item: &&mut Item| item.left_out.is_none() && !item.is_agent() && item.activation == Activation::Always;
    let mut items: Vec<(u64, &mut Item)> = catalog
        .items
        .iter_mut()
        .filter(is_budgeted)
        .map(|item| (bytes_with(item, 0), item))
        .collect();
    let listing_budget = (budget.listing_budget)(settings) as u64;
    if items.iter().map(|(_, item)| item.bytes).sum::<u64>() <= listing_budget {
        return;
    }
    catalog.passed_budget = Some(budget.assumes);
    let mut spare = listing_budget.saturating_sub(items.iter().map(|(bare, _)| bare).sum());
    let (share, mut used) = (spare / items.len() as u64, 0);
    for (bare, item) in &mut items {
        let (whole, extra) = (item.bytes, item.bytes - *bare);
        let (kept, limit) = match budget.overflow {
            Overflow::SkipsDescriptions if extra <= spare => {
                spare -= extra;
                (whole, u64::MAX)
            }
            Overflow::SkipsDescriptions => (*bare, u64::MAX),
            Overflow::CutsEvenly => (*bare + extra.min(share), listing_budget),
            Overflow::NamesOnly(_) if used + whole <= listing_budget => (whole, listing_budget),
            Overflow::NamesOnly(more) => {
                used = used.max(listing_budget);
                (item.name.len() as u64 + 2, listing_budget + more as u64)
            }
        };
        used += kept;
        (item.bytes, item.is_shortened) = (kept, item.is_shortened || kept < whole);
        if used > limit {
            item.leave_out(LeftOut::OverBudget);
        }
    }
}

/// Reports name clashes and budget overflow in the listing of an agent that starts at the root.
pub fn findings(view: &View, spec: &'static ToolSpec, _: &str) -> Vec<Diagnostic> {
    let (target, filters) = (Target::folder_at(""), Filters::default());
    let catalog = catalog::resolve(view, spec, Query::full(&target, &filters));
    let (tool, mut found) = (catalog.tool.name, Vec::new());
    for item in catalog.items.iter().filter(|item| !item.document.is_borrowed) {
        let Some(LeftOut::Shadowed(Shadow::SameName(first))) = &item.left_out else {
            continue;
        };
        // Teams keep copies in two tools' folders on purpose, to serve both tools.
        let skill_dir = |file: &str| file.splitn(3, '/').take(2).map(String::from).collect::<Vec<_>>();
        let severity = if skill_dir(first) == skill_dir(&item.document.path) {
            Severity::Warning
        } else {
            Severity::Hint
        };
        let message = format!(
            "{tool} keeps only one of this file and {}: both have the name {}",
            code(first),
            code(&item.name)
        );
        found
            .push_mut(item.document.finding(severity, Code::NeverLoaded, 0..0, message))
            .help("rename one, or delete it");
    }
    let is_cut =
        |item: &&Item| item.is_shortened && item.left_out.is_none() || item.left_out == Some(LeftOut::OverBudget);
    let cut: Vec<&Item> = catalog.items.iter().filter(is_cut).collect();
    if let Some((first, assumes)) = cut.first().zip(catalog.passed_budget) {
        let message = format!(
            "{tool}'s listing has no room for all of {}, from this one on ({assumes})",
            count(cut.len(), "skill")
        );
        found
            .push_mut(first.document.finding(Severity::Info, Code::OverBudget, 0..0, message))
            .help("shorten the descriptions, or hide the skills that the model need not know");
    }
    found
}

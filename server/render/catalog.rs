//! Renders a tool's catalog of skills, commands and sub-agents.

use std::collections::{BTreeMap, BTreeSet};

use super::page::{Block, Cell, Medium, Page};
use super::reasons::exclusion_detail;
use crate::model::words::{count, series, shortened, size};
use crate::model::{Activation, Catalog, Item, Kind, LeftOut, Shadow};

/// The maximum number of names on one line in a terminal or a hover.
const MAX_NAMES_PER_LINE: usize = 8;

/// Counts items by kind, as in `12 skills and 1 sub-agent`.
pub fn describe_counts<'a>(items: impl Iterator<Item = &'a Item> + Clone) -> String {
    let kinds = [
        (Kind::Skill, "skill"),
        (Kind::Command, "command"),
        (Kind::Agent, "sub-agent"),
    ];
    let counts_and_nouns =
        kinds.map(|(kind, noun)| (items.clone().filter(|item| item.document.kind == kind).count(), noun));
    series(
        counts_and_nouns
            .into_iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, noun)| count(number, noun)),
        "and",
    )
}

fn item_link(item: &Item, has_comma: bool) -> Cell {
    let line = item
        .exclusion()
        .map_or(1, |exclusion| exclusion.document.line(exclusion.cause_offset()));
    let personal_suffix = if item.document.path.is_personal() {
        " (yours)"
    } else {
        ""
    };
    Cell::file(&item.document.path, line).labelled(&format!(
        "{}{personal_suffix}{}",
        shortened(&item.name, 48),
        if has_comma { "," } else { "" }
    ))
}

/// Returns the cells of a line: `label`, links to the first few items, and the number of items that are omitted.
fn label_and_links(label: Cell, items: &[&Item], medium: Medium) -> Vec<Cell> {
    let max_names = if medium == Medium::Terminal {
        MAX_NAMES_PER_LINE
    } else {
        200
    };
    let omitted_note = (items.len() > max_names).then(|| Cell::Faint(format!("and {} more", items.len() - max_names)));
    [label]
        .into_iter()
        .chain(items.iter().take(max_names).enumerate().map(|(index, item)| {
            item_link(
                item,
                medium == Medium::Terminal && index + 1 < items.len().min(max_names),
            )
        }))
        .chain(omitted_note)
        .collect()
}

/// Renders a catalog as lines for the items that the tool lists, and one line for each reason for leaving items out.
pub fn blocks(catalog: &Catalog, medium: Medium) -> Page {
    let mut page = Page::new();
    for (activation, when) in [
        (Activation::Always, "at its start"),
        (Activation::OnTouch, "for this path"),
    ] {
        let items: Vec<&Item> = catalog.listed().filter(|item| item.activation == activation).collect();
        if !items.is_empty() {
            let bytes = size(items.iter().map(|item| item.bytes).sum());
            let label = format!("Told of {} {when} ({bytes}):", describe_counts(items.iter().copied()));
            page.push(Block::Paragraph(label_and_links(Cell::Text(label), &items, medium)));
        }
    }
    let shortened_items: Vec<&Item> = catalog.listed().filter(|item| item.is_shortened).collect();
    if !shortened_items.is_empty() {
        // `exceeded_budget_conditions` is set if the list exceeds the tool's size limit. Its text says what that limit assumes.
        let why = catalog
            .exceeded_budget_conditions
            .map_or("by a setting".into(), |budget_assumption| {
                format!("as the listing is full {budget_assumption}")
            });
        page.push(Block::Paragraph(label_and_links(
            Cell::Alert(format!("Without their whole descriptions, {why}:")),
            &shortened_items,
            medium,
        )));
    }
    let mut seen_files = BTreeSet::new();
    let mut by_reason = BTreeMap::<_, Vec<&Item>>::new();
    for (item, exclusion) in catalog.items.iter().filter_map(|item| Some((item, item.exclusion()?))) {
        // Report each file only once, and skip an item that is left out only for being a link to another item.
        if matches!(exclusion.reason, LeftOut::Shadowed(Shadow::LinkTo(_))) || !seen_files.insert(&item.document.real) {
            continue;
        }
        let detail = match exclusion.reason {
            LeftOut::Shadowed(_)
                if !item.document.path.is_personal() && !is_shadowed_by_personal(&exclusion.reason) =>
            {
                "another has the same name".into()
            }
            LeftOut::NoMatch(_) if exclusion.misread_front_matter_diagnostic().is_none() => "for other paths".into(),
            _ => exclusion_detail(&exclusion),
        };
        // Items that are left out because something is wrong with them sort before those left out deliberately.
        by_reason
            .entry((!exclusion.reason.is_refused_or_uncertain(), detail))
            .or_default()
            .push(item);
    }
    for ((is_deliberate, detail), items) in by_reason {
        let label = format!("{} ({detail}):", if is_deliberate { "Not told of" } else { "Dropped" });
        page.push(Block::Paragraph(label_and_links(
            if is_deliberate {
                Cell::Faint(label)
            } else {
                Cell::Alert(label)
            },
            &items,
            medium,
        )));
    }
    page
}

/// Returns whether an item is left out because one of the user's personal items has the same name.
fn is_shadowed_by_personal(reason: &LeftOut) -> bool {
    matches!(reason, LeftOut::Shadowed(Shadow::SameName(shadowing_path)) if shadowing_path.is_personal())
}

/// Builds the hover's "Skills for this file" line, or returns `None` if `items` is empty.
pub fn file_skills_line(items: &[&Item]) -> Option<Block> {
    let (linked_items, omitted_items) = items.split_at(items.len().min(MAX_NAMES_PER_LINE));
    let mut cells = label_and_links(Cell::Faint("Skills for this file".into()), linked_items, Medium::Editor);
    cells.extend((!omitted_items.is_empty()).then(|| Cell::Faint(format!("and {} more", omitted_items.len()))));
    (!items.is_empty()).then_some(Block::Paragraph(cells))
}

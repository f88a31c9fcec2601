//! Renders a tool's catalog of skills, commands and sub-agents.

use std::collections::{BTreeMap, BTreeSet};

use super::page::{Block, Cell, Medium, Page};
use super::reasons::exclusion_detail;
use crate::model::words::{count, series, shortened, size};
use crate::model::{Activation, Catalog, Item, Kind, LeftOut, Shadow};

/// The maximum number of names on one line in a terminal or a hover.
const MOST_NAMES: usize = 8;

/// Counts items by kind, as in `12 skills and 1 sub-agent`.
pub fn counts<'a>(items: impl Iterator<Item = &'a Item> + Clone) -> String {
    let kinds = [
        (Kind::Skill, "skill"),
        (Kind::Command, "command"),
        (Kind::Agent, "sub-agent"),
    ];
    let numbers = kinds.map(|(kind, noun)| (items.clone().filter(|item| item.document.kind == kind).count(), noun));
    series(
        numbers
            .into_iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, noun)| count(number, noun)),
        "and",
    )
}

fn link(item: &Item, has_comma: bool) -> Cell {
    let line = item.exclusion().map_or(1, |out| out.document.line(out.at()));
    let owner = if item.document.path.is_personal() {
        " (yours)"
    } else {
        ""
    };
    Cell::file(&item.document.path, line).labelled(&format!(
        "{}{owner}{}",
        shortened(&item.name, 48),
        if has_comma { "," } else { "" }
    ))
}

fn names(start: Cell, items: &[&Item], medium: Medium) -> Vec<Cell> {
    let shown = if medium == Medium::Terminal { MOST_NAMES } else { 200 };
    let more = (items.len() > shown).then(|| Cell::Faint(format!("and {} more", items.len() - shown)));
    [start]
        .into_iter()
        .chain(
            items
                .iter()
                .take(shown)
                .enumerate()
                .map(|(number, item)| link(item, medium == Medium::Terminal && number + 1 < items.len().min(shown))),
        )
        .chain(more)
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
            let start = format!("Told of {} {when} ({bytes}):", counts(items.iter().copied()));
            page.push(Block::Paragraph(names(Cell::Text(start), &items, medium)));
        }
    }
    let shortened: Vec<&Item> = catalog.listed().filter(|item| item.is_shortened).collect();
    if !shortened.is_empty() {
        let why = catalog.passed_budget.map_or("by a setting".into(), |assumes| {
            format!("as the listing is full {assumes}")
        });
        page.push(Block::Paragraph(names(
            Cell::Alert(format!("Without their whole descriptions, {why}:")),
            &shortened,
            medium,
        )));
    }
    let mut seen = BTreeSet::new();
    let mut by_reason = BTreeMap::<_, Vec<&Item>>::new();
    for (item, out) in catalog.items.iter().filter_map(|item| Some((item, item.exclusion()?))) {
        // Another name for the same file is not worth reporting.
        if matches!(out.reason, LeftOut::Shadowed(Shadow::LinkTo(_))) || !seen.insert(&item.document.real) {
            continue;
        }
        let detail = match out.reason {
            LeftOut::Shadowed(_) if !item.document.path.is_personal() && !is_shadowed_by_personal(&out.reason) => {
                "another has the same name".into()
            }
            LeftOut::NoMatch(_) if out.misreading().is_none() => "for other paths".into(),
            _ => exclusion_detail(&out),
        };
        by_reason
            .entry((!out.reason.is_trouble(), detail))
            .or_default()
            .push(item);
    }
    for ((is_deliberate, detail), items) in by_reason {
        let start = format!("{} ({detail}):", if is_deliberate { "Not told of" } else { "Dropped" });
        page.push(Block::Paragraph(names(
            if is_deliberate {
                Cell::Faint(start)
            } else {
                Cell::Alert(start)
            },
            &items,
            medium,
        )));
    }
    page
}

fn is_shadowed_by_personal(reason: &LeftOut) -> bool {
    matches!(reason, LeftOut::Shadowed(Shadow::SameName(first)) if first.is_personal())
}

/// Builds the hover's "Skills for this file" line, or returns `None` if `items` is empty.
pub fn scoped_line(items: &[&Item]) -> Option<Block> {
    let (shown, rest) = items.split_at(items.len().min(MOST_NAMES));
    let mut cells = names(Cell::Faint("Skills for this file".into()), shown, Medium::Editor);
    cells.extend((!rest.is_empty()).then(|| Cell::Faint(format!("and {} more", rest.len()))));
    (!items.is_empty()).then_some(Block::Paragraph(cells))
}

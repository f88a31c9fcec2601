//! Renders what the agents' transcripts show for a project.

pub mod causes;
pub mod one_path;

use std::cmp::Reverse;

use jiff::Timestamp;

use crate::analysis::report::usage::{ItemUsage, MissCause, Usage};
use crate::db::View;
use crate::model::words::{capitalized, code, count, format_token_estimate, series};
use crate::render::page::{Block, Cell, Length, Page};

pub const TITLE: &str = "What the agents really loaded";

pub fn page(view: &View, agents: &[Usage], length: Length) -> Page {
    let max_rows = if length == Length::Short { 3 } else { 500 };
    let recorded: Vec<&Usage> = agents
        .iter()
        .filter(|usage| usage.conversations + usage.unreadable > 0)
        .collect();
    if recorded.is_empty() {
        let names = series(agents.iter().map(|usage| usage.tool.name), "or");
        return vec![Block::text(format!(
            "No conversation of {names} in this project was found."
        ))];
    }
    let (mut page, mut is_cut) = (Page::new(), false);
    for usage in recorded {
        page.push(Block::Heading(format!(
            "{}: {}",
            usage.tool.name,
            count(usage.conversations, "conversation")
        )));
        page.extend(unreadable_notes(usage.unreadable, usage.without_folder));
        page.extend(miss_blocks(view, usage, max_rows));
        is_cut |= usage.misses.len().max(usage.documents.len()).max(usage.items.len()) > max_rows;
        for (header, mut rows) in [document_table(usage), item_table(usage)] {
            let omitted = rows.split_off(max_rows.min(rows.len())).len();
            page.extend((!rows.is_empty()).then(|| Block::Table {
                header: header.map(String::from).into(),
                rows,
            }));
            page.extend((omitted > 0).then(|| Block::faint(format!("And {omitted} more."))));
        }
        page.extend(unused_blocks(usage, max_rows));
    }
    page.extend(
        (is_cut && length == Length::Short)
            .then(|| Block::Closing("`whichrules usage --all` lists everything.".into())),
    );
    page
}

/// Says how many conversations are left out, if any. `without_folder` of them may belong to another project.
fn unreadable_notes(unreadable: usize, without_folder: usize) -> Page {
    let note = |conversations: usize, whose: &str| {
        (conversations > 0).then(|| {
            Block::Paragraph(vec![Cell::Alert(format!(
                "⚠ {}{whose} could not be understood, perhaps from an older or newer version of the agent. Nothing here counts {}.",
                count(conversations, "conversation"),
                if conversations == 1 { "it" } else { "them" }
            ))])
        })
    };
    let notes = [
        note(unreadable - without_folder, ""),
        note(without_folder, " of an unknown project"),
    ];
    notes.into_iter().flatten().collect()
}

fn miss_blocks(view: &View, usage: &Usage, max_rows: usize) -> Page {
    let mut page = Page::new();
    let misses = usage.misses.iter().take(max_rows);
    let described = Vec::from_iter(misses.map(|miss| {
        (
            causes::cause_and_remedy(view, usage.tool, &miss.document, &miss.cause),
            miss,
        )
    }));
    for same_cause in described.chunk_by(|a, b| a.0 == b.0) {
        for (_, miss) in same_cause {
            let example = miss.files.first().map_or(String::new(), |file| code(file));
            let others = if miss.files.len() > 1 {
                format!(" and {} more", miss.files.len() - 1)
            } else {
                String::new()
            };
            let is_past = matches!(miss.cause, MissCause::ProjectDiffered);
            page.push(Block::Paragraph(vec![
                if is_past {
                    Cell::Faint("·".into())
                } else {
                    Cell::Alert("⚠".into())
                },
                Cell::file(&miss.document.path, 1),
                Cell::Text(format!(
                    "was missing in {} that edited {example}{others}",
                    count(miss.conversations, "conversation")
                )),
            ]));
        }
        let ((why, remedy), _) = &same_cause[0];
        page.push(Block::Detail(vec![Cell::Text(format!("{}.", capitalized(why)))]));
        page.extend(remedy.as_deref().map(Block::fix));
    }
    let omitted = usage.misses.len().saturating_sub(max_rows);
    page.extend((omitted > 0).then(|| Block::faint(format!("And {} missing.", count(omitted, "more document")))));
    page
}

type Table = ([&'static str; 3], Vec<Vec<Cell>>);

fn document_table(usage: &Usage) -> Table {
    let mut loaded = Vec::from_iter(
        usage
            .documents
            .iter()
            .filter_map(|(file, document)| Some((file, document.loaded, document.last?))),
    );
    loaded.sort_by_key(|(_, loaded, _)| Reverse(*loaded));
    let rows = loaded.into_iter().map(|(file, loaded, last)| {
        vec![
            Cell::file(file, 1),
            Cell::Text(loaded.to_string()),
            Cell::Faint(date(last)),
        ]
    });
    (["Document", "Loaded in", "Last"], rows.collect())
}

fn item_table(usage: &Usage) -> Table {
    let mut used = Vec::from_iter(usage.items.iter().filter(|item| item.used > 0));
    used.sort_by_key(|item| Reverse(item.used));
    let row = |usage: &ItemUsage| {
        vec![
            item_link(usage),
            Cell::Text(usage.used.to_string()),
            Cell::Faint(usage.listed.to_string()),
        ]
    };
    (
        ["Skill or sub-agent", "Used in", "Listed in"],
        used.into_iter().map(row).collect(),
    )
}

fn item_link(usage: &ItemUsage) -> Cell {
    Cell::file(&usage.item.document.path, 1).labelled(&usage.item.name)
}

/// Lists the documents that never loaded, and the skills that were listed and never used.
fn unused_blocks(usage: &Usage, max_rows: usize) -> Page {
    let scope = if usage.unreadable > 0 {
        "the conversations that were understood"
    } else {
        "these conversations"
    };
    let listing = |introduction: String, mut links: Vec<Cell>| {
        let omitted = links.split_off(max_rows.min(links.len())).len();
        links.extend((omitted > 0).then(|| Cell::Faint(format!("and {omitted} more"))));
        Vec::from_iter(
            (!links.is_empty())
                .then(|| [Block::text(introduction), Block::Detail(links)])
                .into_iter()
                .flatten(),
        )
    };
    let not_loaded = usage.documents.iter().filter(|(_, document)| document.loaded == 0);
    let mut page = listing(
        format!("Not loaded in {scope}:"),
        not_loaded.map(|(file, _)| Cell::file(file, 1)).collect(),
    );
    let mut unused = Vec::from_iter(usage.items.iter().filter(|item| item.used == 0));
    unused.sort_by_key(|item| Reverse(item.item.bytes));
    let (always, sometimes): (Vec<&ItemUsage>, _) =
        unused.into_iter().partition(|item| item.listed == usage.conversations);
    let cost = format_token_estimate(always.iter().map(|item| item.item.bytes).sum());
    let with_cost = |item: &ItemUsage| {
        let kind = if item.item.is_agent() { "sub-agent, " } else { "" };
        item_link(item).labelled(&format!(
            "{} ({kind}{})",
            item.item.name,
            format_token_estimate(item.item.bytes)
        ))
    };
    page.extend(listing(
        format!("Listed every time and not used in {scope}, at {cost} a conversation:"),
        always.iter().copied().map(with_cost).collect(),
    ));
    page.extend(
        (!always.is_empty())
            .then(|| Block::fix("delete those that your team does not need, or shorten their descriptions")),
    );
    page.extend(listing(
        "Listed at times, and not used:".into(),
        sometimes.into_iter().map(with_cost).collect(),
    ));
    page
}

fn date(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}

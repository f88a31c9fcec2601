//! The hover on a file's first line. It must fit one popup, however long the chain is.

use std::cmp::Reverse;

use super::page::{Block, Cell, Page};
use super::reasons;
use super::summary::{invalid_notices, tool_ids, total, trouble_counts, ways};
use crate::analysis::answer::{Answer, Row};
use crate::model::words::{capitalized, code, count, shortened};
use crate::syntax::{self, front_matter};

const LISTED: usize = 5;
const REFUSALS: usize = 2;
const QUOTED: usize = 2;
const QUOTE_CHARACTERS: usize = 150;

/// `None` where nothing applies.
pub fn chain(answer: &Answer) -> Option<Page> {
    let (rows, refused) = (answer.rows(), answer.troubled());
    let mut page: Vec<_> = invalid_notices(answer).collect();
    for out in refused.iter().take(REFUSALS) {
        page.push(Block::Paragraph(vec![
            Cell::Alert(format!("⚠ {}:", capitalized(out.reason.name()))),
            Cell::exclusion(out),
            Cell::Text(format!("· {}", reasons::left_out(out))),
        ]));
    }
    page.extend((refused.len() > REFUSALS).then(|| {
        Block::text(format!(
            "And {}.",
            trouble_counts(&refused[REFUSALS..], "more ").join(" and ")
        ))
    }));
    if rows.is_empty() {
        return (!page.is_empty()).then_some(page);
    }

    // Each notice takes about the room of two entries.
    let room = LISTED.saturating_sub(2 * page.len()).max(2);
    let mut ranked: Vec<usize> = (0..rows.len()).collect();
    ranked.sort_by_key(|at| Reverse((rows[*at].entry.specificity(), *at)));
    let mut listed: Vec<_> = ranked.iter().copied().take(room).collect();
    listed.sort_unstable();
    let cells = |row: &Row| {
        let mut cells = vec![Cell::entry(row.entry)];
        for (reason, tools) in ways(answer, row, reasons::included_in_prose) {
            let tools = if tools.len() < answer.chains.len() {
                tool_ids(&tools)
            } else {
                String::new()
            };
            cells.extend([Cell::Text(reason), Cell::Faint(tools)]);
        }
        cells
    };
    let mut list: Vec<_> = listed.iter().map(|at| cells(&rows[*at])).collect();
    if rows.len() > room {
        list.push(vec![Cell::Text(format!(
            "and {}: see the explanation",
            count(rows.len() - room, "more document")
        ))]);
    }
    page.insert(
        0,
        Block::Paragraph(vec![Cell::Alert("Agent rules:".into()), Cell::Text(total(answer))]),
    );
    page.push(Block::List {
        numbered: false,
        rows: list,
    });
    let others = ranked
        .iter()
        .map(|at| &rows[*at])
        .filter(|row| *row.entry.document.path != answer.target.path);
    page.extend(others.take(LISTED).filter_map(quotation).take(QUOTED));
    Some(page)
}

fn quotation(row: &Row) -> Option<Block> {
    let document = &row.entry.document;
    let body = &document.text()[document.body.max(front_matter::body_start(document.text()))..];
    let opening = syntax::markdown::opening(body, 2).join(" · ");
    let text = shortened(&opening, QUOTE_CHARACTERS);
    // A cut inside a code span would leave its backtick open.
    let text = if text.matches('`').count() % 2 == 1 {
        text + "`"
    } else {
        text
    };
    (!opening.is_empty()).then(|| Block::text(format!("{}: {text}", code(&document.path))))
}

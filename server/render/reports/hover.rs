//! Renders the hover on a file's first line: rule excerpts, most specific first, and links to the other documents.

use super::summary::{invalid_notices, sizes, tool_ids, trouble_name};
use crate::analysis::answer::{Answer, Row};
use crate::analysis::ide::hover_summary::{Featured, summarize};
use crate::model::words::{capitalized, shortened};
use crate::model::{Document, Exclusion, Item};
use crate::render::page::{Block, Cell, Page};
use crate::render::reasons::exclusion_detail;
use crate::render::{catalog, personal};
use crate::syntax::path;

/// The approximate number of lines of rules and titles that fit in a popup, at about `LINE_CHARACTERS` each.
const POPUP_LINES: usize = 9;
const LINE_CHARACTERS: usize = 80;
const LINKS_IN_A_LINE: usize = 4;
/// The most documents for which the hover says why they do not load. The rest are only linked.
const EXPLAINED_TROUBLES: usize = 2;

/// Builds the hover for an answer, or returns `None` if there is nothing to show.
///
/// `troubles` are the documents that were meant for this path but do not load.
pub fn chain(answer: &Answer, troubles: &[&Exclusion], skills: &[&Item]) -> Option<Page> {
    let mut page: Page = invalid_notices(answer).collect();
    page.extend(personal::blocks(&answer.effects));
    let (explained, unexplained) = troubles.split_at(troubles.len().min(EXPLAINED_TROUBLES));
    page.extend(explained.iter().map(|out| trouble(out)));
    if !unexplained.is_empty() {
        let links = unexplained.iter().map(|out| Cell::exclusion(out));
        page.push(Block::Paragraph(
            [Cell::Alert("⚠ Nor:".into())].into_iter().chain(links).collect(),
        ));
    }

    let summary = summarize(answer);
    let further_lines_of_links = summary.others.len() / LINKS_IN_A_LINE;
    let mut room = POPUP_LINES
        .saturating_sub(2 * page.len() + further_lines_of_links)
        .max(3);
    let mut link_only: Vec<&Row> = Vec::new();
    for (number, featured) in summary.featured.iter().enumerate() {
        // Reserve a title and one line for each featured document that follows.
        let reserved = 2 * (summary.featured.len() - number - 1);
        let rules = fitting_rules(featured, room.saturating_sub(1), room.saturating_sub(1 + reserved));
        if rules.is_empty() {
            link_only.extend(&featured.rows);
            continue;
        }
        room -= 1 + rules.iter().map(|rule| lines(rule)).sum::<usize>();
        page.push(heading(answer, featured));
        page.push(Block::List {
            numbered: false,
            rows: rules.into_iter().map(|rule| vec![Cell::Text(rule)]).collect(),
        });
    }
    link_only.extend(&summary.others);
    if !link_only.is_empty() {
        let start = if summary.featured.is_empty() {
            "Governed by"
        } else {
            "Also"
        };
        let links = link_only.iter().map(|row| short_link(row, &link_only));
        page.push(Block::Paragraph(
            [Cell::Faint(start.into())].into_iter().chain(links).collect(),
        ));
    }
    page.extend(catalog::scoped_line(skills));
    page.extend(sizes(answer).map(|sizes| Block::faint(format!("Agent rules: {sizes}"))));
    (!page.is_empty()).then_some(page)
}

fn trouble(out: &Exclusion) -> Block {
    Block::Paragraph(vec![
        Cell::Alert(format!("⚠ {}:", capitalized(trouble_name(out)))),
        Cell::exclusion(out),
        Cell::Text(format!("· {}", exclusion_detail(out))),
    ])
}

fn lines(text: &str) -> usize {
    text.chars().count().div_ceil(LINE_CHARACTERS)
}

/// Returns the leading rules that fit. One rule may take `room` lines. Several may take `shared_room` in total.
fn fitting_rules(featured: &Featured, room: usize, shared_room: usize) -> Vec<String> {
    let mut used = 0;
    let fits = |rule: &String| {
        let limit = if used == 0 { room } else { shared_room };
        used += lines(rule);
        used <= limit
    };
    featured
        .rules
        .iter()
        .map(|rule| cut_short(rule))
        .take_while(fits)
        .collect()
}

fn cut_short(rule: &str) -> String {
    let mut text = shortened(rule, 2 * LINE_CHARACTERS - 2);
    // End at a sentence boundary if enough text remains.
    if let Some(end) = text
        .rfind(". ")
        .filter(|end| text != rule && *end >= LINE_CHARACTERS / 2)
    {
        text.truncate(end + 1);
    }
    // A cut inside a code span would leave its backtick open.
    if text.matches('`').count() % 2 == 1 {
        text + "`"
    } else {
        text
    }
}

fn heading(answer: &Answer, Featured { rows, title, .. }: &Featured) -> Block {
    let mut cells: Vec<Cell> = title.iter().map(|title| Cell::Strong(shortened(title, 50))).collect();
    cells.extend(rows.iter().map(|row| Cell::entry(row.entry)));
    let agents = answer.chains.iter().map(|chain| chain.tool);
    let receiving_tools: Vec<_> = agents
        .filter(|tool| rows.iter().any(|row| row.tools.contains(tool)))
        .collect();
    cells.extend(
        (receiving_tools.len() < answer.chains.len()).then(|| Cell::Faint(format!("· {}", tool_ids(&receiving_tools)))),
    );
    cells.extend(
        rows.iter()
            .all(|row| row.entry.document.path.is_personal())
            .then(|| Cell::Faint("· only yours".into())),
    );
    Block::Paragraph(cells)
}

/// Links to a row's document, labelled with only its file name if that distinguishes it from the others.
fn short_link(row: &Row, all: &[&Row]) -> Cell {
    let Document { path, .. } = &*row.entry.document;
    let name = path::name(path);
    let is_distinctive = name.starts_with(char::is_lowercase)
        && !path.is_personal()
        && all
            .iter()
            .filter(|other| path::name(&other.entry.document.path) == name)
            .count()
            == 1;
    Cell::entry(row.entry).labelled(if is_distinctive { name } else { path })
}

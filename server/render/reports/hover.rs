//! Renders the hover on a file's first line: rule excerpts, most specific first, and links to the other documents.

use super::summary::{describe_sizes_by_tool, invalid_notices, rejection_label, tool_ids};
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
const LINKS_PER_LINE: usize = 4;
/// The maximum number of documents for which the hover says why they do not load. The rest are only linked.
const MAX_EXPLAINED_EXCLUSIONS: usize = 2;

/// Builds the hover for an answer, or returns `None` if there is nothing to show.
///
/// `unintended_exclusions` are the documents that were meant for this path but do not load.
pub fn chain(answer: &Answer, unintended_exclusions: &[&Exclusion], skills: &[&Item]) -> Option<Page> {
    let mut page: Page = invalid_notices(answer).collect();
    page.extend(personal::blocks(&answer.effects));
    let (explained, unexplained) =
        unintended_exclusions.split_at(unintended_exclusions.len().min(MAX_EXPLAINED_EXCLUSIONS));
    page.extend(explained.iter().map(|exclusion| exclusion_warning(exclusion)));
    if !unexplained.is_empty() {
        let links = unexplained.iter().map(|exclusion| Cell::exclusion(exclusion));
        page.push(Block::Paragraph(
            [Cell::Alert("⚠ Nor:".into())].into_iter().chain(links).collect(),
        ));
    }

    // The hover quotes the title and first rules of each "featured" document, and only links to the others.
    let summary = summarize(answer);
    let extra_link_lines = summary.others.len() / LINKS_PER_LINE;
    let mut free_lines = POPUP_LINES.saturating_sub(2 * page.len() + extra_link_lines).max(3);
    let mut unquoted_rows: Vec<&Row> = Vec::new();
    for (index, featured) in summary.featured.iter().enumerate() {
        // Reserve a title and one line for each featured document that follows.
        let reserved_lines = 2 * (summary.featured.len() - index - 1);
        let rules = fitting_rules(
            featured,
            free_lines.saturating_sub(1),
            free_lines.saturating_sub(1 + reserved_lines),
        );
        if rules.is_empty() {
            unquoted_rows.extend(&featured.rows);
            continue;
        }
        free_lines -= 1 + rules.iter().map(|rule| wrapped_line_count(rule)).sum::<usize>();
        page.push(heading(answer, featured));
        page.push(Block::List {
            numbered: false,
            rows: rules.into_iter().map(|rule| vec![Cell::Text(rule)]).collect(),
        });
    }
    unquoted_rows.extend(&summary.others);
    if !unquoted_rows.is_empty() {
        let label = if summary.featured.is_empty() {
            "Governed by"
        } else {
            "Also"
        };
        let links = unquoted_rows.iter().map(|row| short_link(row, &unquoted_rows));
        page.push(Block::Paragraph(
            [Cell::Faint(label.into())].into_iter().chain(links).collect(),
        ));
    }
    page.extend(catalog::file_skills_line(skills));
    page.extend(describe_sizes_by_tool(answer).map(|sizes| Block::faint(format!("Agent rules: {sizes}"))));
    (!page.is_empty()).then_some(page)
}

fn exclusion_warning(exclusion: &Exclusion) -> Block {
    Block::Paragraph(vec![
        Cell::Alert(format!("⚠ {}:", capitalized(rejection_label(exclusion)))),
        Cell::exclusion(exclusion),
        Cell::Text(format!("· {}", exclusion_detail(exclusion))),
    ])
}

fn wrapped_line_count(text: &str) -> usize {
    text.chars().count().div_ceil(LINE_CHARACTERS)
}

/// Returns as many of a document's first rules as fit.
///
/// The first rule may take `max_first_rule_lines`. A later rule is added only if the total stays in `max_total_lines`.
fn fitting_rules(featured: &Featured, max_first_rule_lines: usize, max_total_lines: usize) -> Vec<String> {
    let mut used_lines = 0;
    let fits = |rule: &String| {
        let limit = if used_lines == 0 {
            max_first_rule_lines
        } else {
            max_total_lines
        };
        used_lines += wrapped_line_count(rule);
        used_lines <= limit
    };
    featured
        .rules
        .iter()
        .map(|rule| truncate_rule(rule))
        .take_while(fits)
        .collect()
}

/// Shortens the text of a rule to about two lines.
fn truncate_rule(rule: &str) -> String {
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

/// Builds the line above a document's quoted rules: its title, links to it and to its copies, and which tools load it.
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

/// Links to a row's document, labelled with only its file name if no other row's document has that name.
fn short_link(row: &Row, all_rows: &[&Row]) -> Cell {
    let Document { path, .. } = &*row.entry.document;
    let name = path::name(path);
    // A name in capitals, such as `AGENTS.md`, is used in many folders, so it needs its whole path.
    let is_distinctive = name.starts_with(char::is_lowercase)
        && !path.is_personal()
        && all_rows
            .iter()
            .filter(|other| path::name(&other.entry.document.path) == name)
            .count()
            == 1;
    Cell::entry(row.entry).labelled(if is_distinctive { name } else { path })
}

//! Renders the table of which agent gets which document for one path.

use crate::analysis::answer::{Answer, Row};
use crate::analysis::compare::drift::one_path::MissedDocument;
use crate::analysis::index::pointer::is_pointer;
use crate::model::words::{count, format_token_estimate, tokens_and_size};
use crate::model::{Activation, Chain, Entry};
use crate::render::page::{Block, Cell, Page};
use crate::render::reports::explanation::details::entry_cells;
use crate::render::reports::summary::load_time_label;
use crate::render::{agents, personal};
use crate::syntax::path;
use crate::tools::{self, Role};

/// Renders a row for each document and a column for each group of agents that get the same. One agent gets a plain list.
pub fn blocks(answer: &Answer, missed: &[MissedDocument]) -> Page {
    let (rows, chains) = (answer.documents_of_all_tools(), answer.chains_to_show());
    if rows.is_empty() {
        return Page::new();
    }
    let total_bytes = |chain: &Chain| answer.received_entries(chain).map(Entry::total_bytes).sum::<u64>();
    if let [chain] = chains[..] {
        let entries: Vec<_> = answer
            .received_entries(chain)
            .enumerate()
            .map(|(position, entry)| entry_cells(chain, position, entry))
            .collect();
        let heading = format!(
            "{} gets {}, {}",
            chain.tool.name,
            count(entries.len(), "document"),
            tokens_and_size(total_bytes(chain))
        );
        return vec![
            Block::Heading(heading),
            Block::List {
                numbered: true,
                rows: entries,
            },
        ];
    }
    let column = |chain: &&Chain| {
        let mut cells: Vec<Cell> = rows.iter().map(|row| cell(answer, chain, row, missed)).collect();
        cells.push(Cell::Text(format_token_estimate(total_bytes(chain))));
        ((cells, answer.is_tool_active(chain.tool)), chain.tool)
    };
    let columns = agents::group_by_value(chains.iter().map(column));
    let titles = columns.iter().map(|((_, is_in_use), tools)| {
        Vec::from_iter(tools.iter().map(|tool| agents::name_with_state(tool, *is_in_use))).join(", ")
    });
    let links = rows.iter().map(|row| {
        let document = &row.entry.document;
        Cell::entry(row.entry).labelled(&format!("{}{}", document.path, personal::label_suffix(document)))
    });
    let table_row = |(index, first): (usize, Cell)| {
        [first]
            .into_iter()
            .chain(columns.iter().map(|((cells, _), _)| cells[index].clone()))
            .collect()
    };
    let mut page = vec![
        Block::Heading("Which agent gets what".into()),
        Block::Table {
            header: ["Document".into()].into_iter().chain(titles).collect(),
            rows: links
                .chain([Cell::Strong("In all".into())])
                .enumerate()
                .map(table_row)
                .collect(),
        },
    ];
    let has_scoped = rows.iter().any(|row| row.entry.activation == Activation::OnTouch);
    page.extend(has_scoped.then(|| {
        Block::faint("\"With this file\" means that the document loads once the agent reads or edits the file.")
    }));
    page.extend(
        chains
            .iter()
            .any(|chain| agents::is_not_set_up(chain.tool, answer.is_tool_active(chain.tool)))
            .then(|| Block::faint(agents::not_set_up_note())),
    );
    page
}

/// Returns the cell that says whether and when the chain's agent gets the row's document.
fn cell(answer: &Answer, chain: &Chain, row: &Row, missed: &[MissedDocument]) -> Cell {
    let document = &row.entry.document;
    let received = answer
        .received_entries(chain)
        .enumerate()
        .find(|(_, entry)| entry.document.real == document.real);
    let is_missed = || {
        missed
            .iter()
            .any(|miss| miss.tool == chain.tool && miss.entry.document.real == document.real)
    };
    let is_agent = tools::by_id(chain.tool.id).is_some_and(|loader| loader.role() == Role::Agent);
    let is_compared =
        is_agent && !document.path.is_outside_project() && row.tools.iter().any(|tool| answer.is_tool_active(tool));
    match received {
        Some((_, entry)) if entry.truncated_to_bytes.is_some() => Cell::Alert("cut short".into()),
        Some((position, entry)) if entry.document.path != document.path => Cell::Text(format!(
            "{}, as {}",
            load_time_label(chain, position, entry),
            path::name(&entry.document.path)
        )),
        Some((position, entry)) => Cell::Text(load_time_label(chain, position, entry).into()),
        None if is_missed() && answer.is_tool_active(chain.tool) => Cell::Alert("missed".into()),
        None if is_missed() => Cell::Faint("missed".into()),
        None if !is_compared => Cell::Faint("no".into()),
        None if document.body_text().trim().is_empty() => Cell::Faint("no (it is empty)".into()),
        None if is_pointer(document) => Cell::Faint("no (only a pointer)".into()),
        None => Cell::Faint("has the same text".into()),
    }
}

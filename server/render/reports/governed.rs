//! Renders the files that a document governs or a pattern matches, and the hovers for a key or an id in a document.

use std::cmp::Reverse;

use crate::analysis::report::governed::Tally;
use crate::model::words::{code, count, series_in_backticks, shortened, with_thousands_commas};
use crate::model::{Key, SymbolDetails, Tool, Values};
use crate::render::agents;
use crate::render::page::{Block, Cell, Page};

/// Lists `files`, which are the first of `total` files, and counts the rest.
fn file_list(files: &[String], total: usize) -> impl Iterator<Item = Block> {
    let mut rows: Vec<_> = files.iter().map(|file| vec![Cell::file(file, 1)]).collect();
    rows.extend((total > files.len()).then(|| {
        vec![Cell::Faint(format!(
            "and {} more",
            with_thousands_commas((total - files.len()) as u64)
        ))]
    }));
    (!rows.is_empty())
        .then_some(Block::List { numbered: false, rows })
        .into_iter()
}

/// Renders the files that a document governs. `files` are the first of `total` files.
pub fn governed(document: &str, agent: Option<&Tool>, files: &[String], total: usize) -> Page {
    let for_agent = agent.map(|agent| format!(" for {}", agent.name)).unwrap_or_default();
    let title = Block::Title(format!(
        "{} governs {}{for_agent}",
        code(document),
        count(total, "file")
    ));
    let omitted_note = (total > files.len()).then(|| Block::text("`whichrules governed` prints them all."));
    std::iter::once(title)
        .chain(file_list(files, total))
        .chain(omitted_note)
        .collect()
}

/// Returns the code lens title that counts the files that a document governs for one agent.
pub fn lens_title_for(agent: &Tool, tally: &Tally) -> String {
    format!(
        "governs {} for {}",
        count(tally.file_count_for_tool(agent), "file"),
        agent.name
    )
}

/// Returns the code lens title that counts a document's governed files.
///
/// `readers` are the tools that read the document. They are named only if their counts differ.
pub fn lens_title(tally: &Tally, readers: impl Iterator<Item = &'static Tool>) -> String {
    let mut groups = agents::grouped(readers.map(|tool| (tally.file_count_for_tool(tool), tool)));
    if groups.len() < 2 {
        return format!("governs {}", count(tally.for_any_tool, "file"));
    }
    groups.sort_by_key(|(files, _)| Reverse(*files));
    let describe_group = |(position, (files, tools)): (usize, &(usize, Vec<&'static Tool>))| {
        let files = match files {
            _ if position == 0 => count(*files, "file"),
            0 => "none".into(),
            _ => with_thousands_commas(*files as u64),
        };
        format!("{files} for {}", agents::names(tools))
    };
    format!(
        "governs {}",
        groups
            .iter()
            .enumerate()
            .map(describe_group)
            .collect::<Vec<_>>()
            .join("; ")
    )
}

/// Renders the files that the pattern `text` matches. `files` are the first of `total` files.
pub fn pattern(text: &str, files: &[String], total: usize) -> Page {
    std::iter::once(Block::text(format!("{} matches {}", code(text), count(total, "file"))))
        .chain(file_list(files, total))
        .collect()
}

/// Renders the description of an id that a document declares.
///
/// For a node in a workflow's graph of tasks, this says which nodes it waits for and which nodes wait for it.
pub fn id_page(about: &SymbolDetails) -> Page {
    let (workflow, node) = match about {
        SymbolDetails::Lines(lines) => return lines.iter().map(|line| Block::text(shortened(line, 600))).collect(),
        SymbolDetails::Task { workflow, node } => (workflow, *node),
    };
    let node_names = |nodes: Vec<usize>| {
        (!nodes.is_empty()).then(|| series_in_backticks(nodes.iter().map(|other| &workflow.names[*other]), "and"))
    };
    let dependencies = node_names(workflow.graph.reached_from(node));
    let handover_sentence = node_names(workflow.graph.direct_dependencies(node))
        .map(|ids| format!("Receives the `## Handover` section of {ids}."));
    let dependents = node_names(workflow.graph.reversed().reached_from(node));
    let dependencies_sentence = dependencies.map_or("Starts at once: it waits for nothing.".into(), |ids| {
        format!("Waits for {ids}.")
    });
    let dependents_sentence =
        dependents.map_or("Nothing waits for it.".into(), |ids| format!("Waiting for it: {ids}."));
    [
        Some(dependencies_sentence),
        handover_sentence,
        Some(dependents_sentence),
    ]
    .into_iter()
    .flatten()
    .map(|line| Block::text(shortened(&line, 600)))
    .collect()
}

/// Renders the documentation of a front matter or settings key, with its allowed values if there are several.
pub fn key_documentation_page(key: &Key) -> Page {
    let choices = if let Values::OneOf(values @ [_, _, ..]) = key.values {
        Some(Block::text(format!("One of {}.", series_in_backticks(values, "or"))))
    } else {
        None
    };
    [
        Block::Paragraph(vec![Cell::Alert(code(key.name))]),
        Block::text(key.about),
    ]
    .into_iter()
    .chain(choices)
    .collect()
}

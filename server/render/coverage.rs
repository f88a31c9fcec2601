//! Says what a report covers, and what it leaves out.

use super::agents;
use super::page::Block;
use crate::analysis::index::unmodelled::Unmodelled;
use crate::model::Tool;
use crate::model::words::{code, count, series};
use crate::tools;

/// Returns the clause that names the agents for which files were checked, with its leading comma.
pub fn checked_for(checked_tools: &[&'static Tool]) -> String {
    let in_order = tools::ALL
        .iter()
        .map(|loader| loader.tool())
        .filter(|tool| checked_tools.contains(tool));
    let names: Vec<String> = agents::grouped(in_order.map(|tool| ((), tool)))
        .into_iter()
        .flat_map(|(_, tools)| tools)
        .map(|tool| tool.name.replace("The ", "the "))
        .collect();
    if names.is_empty() {
        String::new()
    } else {
        format!(", checked for {}", series(names, "and"))
    }
}

/// Returns the line about the files that are not understood, if there are any.
pub fn not_understood_line(files: &[String]) -> Option<Block> {
    let text = match files {
        [] => return None,
        [only] => format!("Not understood: {}, which may be meant for an agent.", code(only)),
        _ => format!(
            "Not understood: {} that may be meant for an agent. `whichrules list` names them.",
            count(files.len(), "file")
        ),
    };
    Some(Block::faint(text))
}

/// Returns the line that names what may reach an agent and is in no answer, if there is anything.
pub fn unmodelled_line(unmodelled: &[Unmodelled]) -> Option<Block> {
    let by_kind = agents::group_by_value(unmodelled.iter().map(|item| (&item.what, &item.path)));
    let describe = |(what, paths): &(&String, Vec<&String>)| match paths.len() {
        1 => format!("{what} ({})", code(paths[0])),
        number => format!("{what} ({} and {} more)", code(paths[0]), number - 1),
    };
    (!by_kind.is_empty()).then(|| {
        Block::faint(format!(
            "Not modelled, and so not counted: {}.",
            series(by_kind.iter().map(describe), "and")
        ))
    })
}

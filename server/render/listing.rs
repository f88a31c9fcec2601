//! What `list` prints.

use super::page::{Block, Cell, Page};
use super::summary::tool_ids;
use crate::analysis::list::Listed;
use crate::model::words::{count, shortened, size};

pub fn page(documents: &[Listed]) -> Page {
    let cells = |listed: &Listed| {
        let others = listed.others.iter().map(|(tool, reason)| format!("; {} for {}", reason.name(), tool.id));
        let state = format!("{}{}", listed.state(), others.collect::<String>());
        let is_refused = state.contains("refused");
        vec![
            Cell::link(&listed.document, 0),
            Cell::Text(tool_ids(&listed.tools)),
            Cell::Text(shortened(&listed.scope(), 48)),
            Cell::Faint(size(listed.document.bytes)),
            if is_refused { Cell::Alert(state) } else { Cell::Text(state) },
        ]
    };
    let header = ["Document", "Tools", "Scope", "Size", "State"].map(String::from).into();
    let bytes = documents.iter().map(|listed| listed.document.bytes).sum();
    vec![
        Block::Table { header, rows: documents.iter().map(cells).collect() },
        Block::text(format!("{}, {}.", count(documents.len(), "document"), size(bytes))),
    ]
}

//! Renders the table of documents that `list` prints.

use rustc_hash::FxHashSet;

use super::summary::tool_ids;
use crate::analysis::report::list::{self, Listed};
use crate::model::LeftOut;
use crate::model::words::{count, shortened, size};
use crate::render::page::{Block, Cell, Page};
use crate::render::{personal, reasons};

pub fn page(documents: &[Listed]) -> Page {
    let cells = |listed: &Listed| {
        let other_tool_states = listed
            .others
            .iter()
            .map(|(tool, reason)| format!("; {} for {}", reason.name(), tool.id));
        let state = format!(
            "{}{}",
            list::state_name(listed.state.as_ref()),
            other_tool_states.collect::<String>()
        );
        let governs_nothing = matches!(listed.state, Some(LeftOut::NoMatch(_) | LeftOut::TreeInvalid));
        let needs_alert = governs_nothing
            || listed.document.is_refused_or_uncertain()
            || listed.others.iter().any(|(_, reason)| reason.is_refused_or_uncertain());
        let kind_prefix = listed
            .document
            .kind
            .catalog_kind_name()
            .map_or(String::new(), |kind_prefix| format!("{kind_prefix}: "));
        vec![
            Cell::link(&listed.document, 0),
            Cell::Text(tool_ids(&listed.tools)),
            Cell::Text(
                shortened(
                    &format!(
                        "{kind_prefix}{}{}",
                        reasons::listed_scope(listed),
                        personal::label_suffix(&listed.document)
                    ),
                    48,
                )
                .trim_matches([':', ',', ' '])
                .into(),
            ),
            Cell::Faint(size(listed.document.bytes)),
            if needs_alert {
                Cell::Alert(state)
            } else {
                Cell::Text(state)
            },
        ]
    };
    let files: FxHashSet<_> = documents.iter().map(|listed| &listed.document.real).collect();
    let total = match count(files.len(), "document") {
        total if files.len() == documents.len() => format!("{total}."),
        total => format!("{total}, which links give {} in all.", count(documents.len(), "name")),
    };
    let header = ["Document", "Tools", "Scope", "Size", "State"].map(String::from).into();
    vec![
        Block::Table {
            header,
            rows: documents.iter().map(cells).collect(),
        },
        Block::text(total),
    ]
}

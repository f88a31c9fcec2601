//! Every document of a project, once.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::inventory::Inventory;
use crate::model::{Document, Kind, LeftOut, Tool};

pub struct Listed {
    /// As the first tool that loads it reads it, or else the first that refuses it.
    pub document: Rc<Document>,
    /// The tools for which it has that state.
    pub tools: Vec<&'static Tool>,
    /// The tools that make something else of it.
    pub others: Vec<(&'static Tool, LeftOut)>,
}

/// By path.
pub fn list(inventory: &Inventory) -> Vec<Listed> {
    let mut by_path = BTreeMap::<&str, Vec<&Rc<Document>>>::new();
    for document in inventory.documents().filter(|document| document.kind != Kind::Settings) {
        by_path.entry(&document.path).or_default().push(document);
    }
    let reason = |document: &Document| document.left_out();
    let listed = by_path.into_values().filter_map(|readings| {
        let document = Rc::clone(
            readings
                .iter()
                .min_by_key(|document| reason(document).map(|reason| !reason.is_trouble()))?,
        );
        let (alike, unlike): (Vec<&Rc<Document>>, Vec<_>) =
            readings.into_iter().partition(|other| state(other) == state(&document));
        let mut tools: Vec<_> = alike.iter().map(|document| document.tool).collect();
        tools.dedup();
        let others = unlike
            .iter()
            .filter(|other| !tools.contains(&other.tool))
            .filter_map(|other| Some((other.tool, reason(other)?)));
        Some(Listed {
            others: others.collect(),
            tools,
            document,
        })
    });
    listed.collect()
}

pub fn state(document: &Document) -> &'static str {
    document.left_out().map_or("ok", |reason| reason.name())
}

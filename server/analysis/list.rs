//! Every document of a project, once.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::check::Inventory;
use crate::model::{Document, LeftOut, Role, Tool};
use crate::syntax::path;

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
    for document in inventory.documents().filter(|document| document.role != Role::Settings) {
        by_path.entry(&document.path).or_default().push(document);
    }
    let reason = |document: &Document| document.left_out.as_ref().map(|(reason, _)| *reason);
    let listed = by_path.into_values().filter_map(|readings| {
        let document =
            Rc::clone(readings.iter().min_by_key(|document| reason(document).map(|reason| !reason.is_refusal()))?);
        let (alike, unlike): (Vec<&Rc<Document>>, Vec<_>) =
            readings.into_iter().partition(|other| reason(other) == reason(&document));
        let mut tools: Vec<_> = alike.iter().map(|document| document.tool).collect();
        tools.dedup();
        let others = unlike
            .iter()
            .filter(|other| !tools.contains(&other.tool))
            .filter_map(|other| Some((other.tool, reason(other)?)));
        Some(Listed { others: others.collect(), tools, document })
    });
    listed.collect()
}

impl Listed {
    pub fn state(&self) -> &'static str {
        self.document.left_out.as_ref().map_or("ok", |(reason, _)| reason.name())
    }

    /// Empty where it governs nothing.
    pub fn scope(&self) -> String {
        let scope = &self.document.scope;
        match (&scope.described, &scope.patterns) {
            _ if self.document.left_out.is_some() || self.document.role == Role::Workflow => String::new(),
            (Some(described), _) => described.clone(),
            (None, Some(patterns)) => {
                let written = patterns.items.iter().map(|pattern| pattern.text.as_str()).collect::<Vec<_>>().join(", ");
                if scope.folder.is_empty() { written } else { format!("{written} in {}/", scope.folder) }
            }
            (None, None) if scope.folder.is_empty() => "everywhere".into(),
            (None, None) => path::show_folder(&scope.folder),
        }
    }
}

//! Keeps an agent from getting a file both by itself and through an import that is meant for another agent.

use std::collections::BTreeMap;

use super::target::is_hand_written;
use super::text::with_edits;
use crate::analysis::index::detect;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{Code, RealPath};

/// Returns the new text of each hand-written file with an import that makes an agent in use get a file twice.
pub fn corrected_texts(view: &View) -> BTreeMap<RealPath, String> {
    let mut texts = BTreeMap::new();
    for document in Inventory::of_project_and_extra_folders(view, []).documents() {
        let repeats = document
            .diagnostics
            .iter()
            .filter(|finding| finding.code == Code::LoadedTwice);
        let edits: Vec<_> = repeats
            .filter_map(|finding| finding.fix.clone())
            .flat_map(|fix| fix.edits)
            .collect();
        let is_in_use = || {
            let agents = detect::active(view, document.scope.folder());
            agents.iter().any(|agent| agent.tool() == document.tool)
        };
        if !edits.is_empty() && is_in_use() && is_hand_written(view, &document.real) {
            texts.insert(document.real.clone(), with_edits(document.text(), edits));
        }
    }
    texts
}

//! Checks the skills that the user names, and that are in no tool's skill directory. A repository may publish them.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Findings, document_findings};
use crate::analysis::finding;
use crate::analysis::index::detect;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{Diagnostic, Document, Target};
use crate::syntax::path;
use crate::tools::{self, Loader, SKILL_FILE};

fn is_skill_file(name: &str) -> bool {
    name.eq_ignore_ascii_case(SKILL_FILE)
}

/// Returns each `SKILL.md` at or below `targets` that the inventory lacks. The root names none.
pub fn files(view: &View, inventory: &Inventory, targets: &[Target]) -> Vec<String> {
    let mut files = Vec::new();
    for target in targets.iter().filter(|target| !target.path.is_empty()) {
        if target.is_folder {
            for folder in view.walked_folders().below(&target.path) {
                let listing = view.list(folder);
                files.extend(
                    listing
                        .files()
                        .filter(|name| is_skill_file(name))
                        .map(|name| path::join(folder, name)),
                );
            }
        } else if is_skill_file(path::name(&target.path)) {
            files.push(target.path.clone());
        }
    }
    let mut known: FxHashSet<String> = inventory
        .documents()
        .flat_map(|document| [document.path.to_string(), document.real.to_string()])
        .collect();
    files.retain(|file| view.has(file) && known.insert(file.clone()));
    files
}

/// Returns what the tools in use would report for these skills, or what any tool would if none in use has skills.
pub fn diagnostics(view: &View, files: &[String]) -> Vec<Diagnostic> {
    let has_skills = |loader: &&'static dyn Loader| !loader.skill_folders().is_empty();
    let mut loaders: Vec<_> = detect::active(view, "").into_iter().filter(has_skills).collect();
    if loaders.is_empty() {
        loaders.extend(tools::ALL.iter().filter(|loader| loader.successor().is_none()));
    }
    let documents: Vec<Rc<Document>> = files
        .iter()
        .flat_map(|file| loaders.iter().filter_map(|loader| loader.read_as_skill(view, file)))
        .collect();
    let findings: Findings = documents
        .iter()
        .flat_map(|document| document_findings(view, document.tool, document))
        .collect();
    finding::merge(&findings)
}

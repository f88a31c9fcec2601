//! Detects which tools are active in each folder. A tool is active where the user chose it or the project shows a sign
//! of its use, and implied where it shows no such sign but would read the documents.

use crate::analysis::config;
use crate::db::{ToolChoice, View};
use crate::model::Filters;
use crate::syntax::path;
use crate::tools::{self, Loader};

/// The tools that the user named, which replace detection.
pub fn chosen(view: &View) -> Option<Vec<String>> {
    match &view.tools {
        ToolChoice::Usual => config::get(view).tools.clone(),
        ToolChoice::Only(tools) => Some(tools.clone()),
        ToolChoice::DetectedAnd(_) => None,
    }
}

/// The tools that are active in a folder, in the registry's order.
pub fn active(view: &View, folder: &str) -> Vec<&'static dyn Loader> {
    let is_active = view.memo_inherited((), folder, active_tools);
    tools::ALL
        .iter()
        .zip(is_active.iter())
        .filter(|(_, is_active)| **is_active)
        .map(|(loader, _)| *loader)
        .collect()
}

/// Returns the tools that show no sign of use, but would read the documents here. Empty if the user chose the tools.
pub fn implied(view: &View, folder: &str) -> Vec<&'static dyn Loader> {
    if chosen(view).is_some() {
        return Vec::new();
    }
    let is_implied = view.memo_inherited((), folder, implied_tools);
    let is_active = view.memo_inherited((), folder, active_tools);
    let numbers = (0..tools::ALL.len()).filter(|number| is_implied[*number] && !is_active[*number]);
    numbers.map(|number| tools::ALL[number]).collect()
}

/// The tools whose chains an answer shows.
pub fn shown(view: &View, folder: &str, filters: &Filters) -> Vec<&'static dyn Loader> {
    match &filters.tools {
        Some(ids) => tools::ALL
            .iter()
            .copied()
            .filter(|loader| ids.contains(&loader.tool().id))
            .collect(),
        None => {
            let mut shown = [active(view, folder), implied(view, folder)].concat();
            if filters.is_personal && chosen(view).is_none() {
                let is_new = |loader: &&dyn Loader| shown.iter().all(|known| known.tool() != loader.tool());
                let installed: Vec<_> = tools::ALL
                    .iter()
                    .copied()
                    .filter(is_new)
                    .filter(|loader| loader.is_installed(view))
                    .collect();
                shown.extend(installed);
            }
            shown
        }
    }
}

/// Returns the tools that would be active without the view's own choice of tools.
pub fn usual(view: &View, folder: &str) -> Vec<&'static dyn Loader> {
    let is_usual = |loader: &&'static dyn Loader| match &config::get(view).tools {
        Some(ids) => ids.iter().any(|id| id == loader.tool().id),
        None => path::lineage(folder).any(|outer| loader.is_marked(view, outer)),
    };
    tools::ALL.iter().copied().filter(is_usual).collect()
}

fn implied_tools(view: &View, (): (), folder: &str, in_parent: Option<&Vec<bool>>) -> Vec<bool> {
    let is_implied = |(number, loader): (usize, &&dyn Loader)| {
        in_parent.is_some_and(|in_parent| in_parent[number]) || loader.is_implied(view, folder)
    };
    tools::ALL.iter().enumerate().map(is_implied).collect()
}

fn active_tools(view: &View, (): (), folder: &str, in_parent: Option<&Vec<bool>>) -> Vec<bool> {
    let chosen = chosen(view);
    let added: &[String] = if let ToolChoice::DetectedAnd(tools) = &view.tools {
        tools
    } else {
        &[]
    };
    let is_active = |(number, loader): (usize, &&'static dyn Loader)| {
        let is_among = |ids: &[String]| ids.iter().any(|id| id == loader.tool().id);
        match &chosen {
            Some(ids) => is_among(ids),
            None => {
                in_parent.is_some_and(|in_parent| in_parent[number])
                    || is_among(added)
                    || loader.is_marked(view, folder)
            }
        }
    };
    tools::ALL.iter().enumerate().map(is_active).collect()
}

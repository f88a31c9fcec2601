//! Which tools are active where.

use super::config;
use crate::loaders::{self, Loader};
use crate::project::{ToolChoice, View};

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
    loaders::ALL
        .iter()
        .zip(is_active.iter())
        .filter(|(_, is_active)| **is_active)
        .map(|(loader, _)| *loader)
        .collect()
}

fn active_tools(view: &View, (): (), folder: &str, above: Option<&Vec<bool>>) -> Vec<bool> {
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
            None => above.is_some_and(|above| above[number]) || is_among(added) || loader.is_marked(view, folder),
        }
    };
    loaders::ALL.iter().enumerate().map(is_active).collect()
}

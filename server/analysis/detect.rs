//! Which tools are active where.

use std::rc::Rc;

use super::config;
use crate::loaders::{self, Loader};
use crate::project::View;
use crate::syntax::path;

/// The tools that the user named, which replace detection.
pub fn chosen(view: &View) -> Option<Vec<String>> {
    view.chosen_tools.clone().or_else(|| config::get(view).tools.clone())
}

/// The tools that are active in a folder, in the registry's order.
pub fn active(view: &View, folder: &str) -> Rc<Vec<&'static dyn Loader>> {
    view.memo(folder, |view, folder| {
        let chosen = chosen(view);
        let listings: Vec<_> = path::lineage(folder).map(|folder| (folder, view.list(folder))).collect();
        let is_active = |loader: &&dyn Loader| match &chosen {
            Some(ids) => ids.iter().any(|id| id == loader.tool().id),
            None => listings.iter().any(|(folder, listing)| loader.is_marked(view, folder, listing)),
        };
        loaders::ALL.iter().copied().filter(is_active).collect()
    })
}

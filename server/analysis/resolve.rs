//! Which documents govern a path. Every edge renders this one answer.

use super::answer::Answer;
use super::detect;
use super::hooked::hooked;
use crate::model::{Filters, Target};
use crate::project::View;

pub fn resolve(view: &View, target: &Target, filters: &Filters) -> Answer {
    let loaders = detect::shown(view, target.folder(), filters);
    let hooked = loaders
        .iter()
        .filter_map(|loader| hooked(view, *loader, target, &filters.from));
    Answer {
        hooked: hooked.collect(),
        ..Answer::by_loaders(view, &loaders, target, filters)
    }
}

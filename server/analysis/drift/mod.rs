//! Where a project's agents differ: gaps between them, copies that have drifted, and text that loads twice.

mod findings;
mod gaps;
mod meetings;
mod overlaps;
pub mod skills;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use findings::Sides;
pub use gaps::{Cause, Gap, Miss};
pub use meetings::{is_personal, shared_entries};
pub use overlaps::{Copies, Overlaps, REPEAT_BYTES, Repeat};

use super::absence::Readings;
use super::census::{Census, Files};
use super::finding::Finding;
use super::inventory::Inventory;
use super::prints;
use super::reach::Presence;
use crate::loaders::Role;
use crate::model::Tool;
use crate::project::{Edits, Pace, Paused, View};

pub struct Drift {
    /// The project without anyone's personal documents.
    pub view: Rc<View>,
    pub census: Census,
    /// Those that were compared, each with whether it shows a sign of use.
    pub tools: Vec<(&'static Tool, bool)>,
    pub gaps: Vec<Gap>,
    pub skill_gaps: Vec<skills::SkillGap>,
    pub overlaps: Overlaps,
    /// How many rules no tool loads by itself.
    pub idle_rules: usize,
    groups: Vec<Files>,
}

impl Drift {
    pub fn of(view: &Rc<View>) -> Self {
        let view = without_personal_files(view);
        let census = Census::of_shown_tools(&view, &view.tree().folders);
        let inventory = Inventory::take(&view, []);
        let readings = Readings::of(&inventory);
        let shared = prints::Shared::among(&view, readings.files());
        let mut overlaps = overlaps::among(&view, &shared, meetings::of(&view, &census).iter());
        let search = gaps::Search {
            view: &view,
            readings: &readings,
            shared: &shared,
            overlaps: &overlaps,
        };
        let (gaps, tools) = (search.gaps(&census), compared_tools(&census));
        let (skill_gaps, twins) = skills::compare(&view, &tools);
        overlaps.copies.extend(twins);
        Self {
            gaps,
            skill_gaps,
            idle_rules: inventory.idle_rules(|_| true),
            tools,
            groups: census.groups().map(|(_, files)| files.clone()).collect(),
            view,
            census,
            overlaps,
        }
    }

    pub fn fails_check(&self) -> bool {
        !self.overlaps.copies.is_empty()
            || self.gaps.iter().any(Gap::fails_check)
            || self.skill_gaps.iter().any(skills::SkillGap::fails_check)
    }

    /// The files that any of these gaps concerns.
    pub fn files_of(&self, gaps: &[&Gap]) -> Files {
        let numbers: BTreeSet<usize> = gaps.iter().flat_map(|gap| gap.groups.iter().copied()).collect();
        Files::of(numbers.into_iter().map(|number| &self.groups[number]))
    }

    pub fn files_below(&self, top: &str) -> Files {
        if top.is_empty() {
            return Files::of(self.groups.iter());
        }
        let mut files = Files::default();
        for folder in self.view.tree().below(top) {
            files.add(folder, &self.view.list(folder).files().collect::<Vec<_>>());
        }
        files
    }

    pub fn findings(&self) -> Vec<Rc<Finding>> {
        as_findings(&self.view, &self.overlaps, Sides::One)
    }
}

/// Those for copies and repeats. They take every document to find, and so are apart from the other findings.
pub fn findings(view: &View, inventory: &Inventory, sides: Sides, pace: &Pace) -> Result<Vec<Rc<Finding>>, Paused> {
    if !inventory.is_whole {
        return Ok(Vec::new());
    }
    Ok(as_findings(view, &overlaps::in_project(view, inventory, pace)?, sides))
}

pub fn repeats(view: &View) -> Vec<Repeat> {
    let inventory = Inventory::take(view, []);
    Pace::finish(|pace| overlaps::in_project(view, &inventory, pace)).repeats
}

fn as_findings(view: &View, overlaps: &Overlaps, sides: Sides) -> Vec<Rc<Finding>> {
    let found = findings::findings(view, overlaps, sides).into_iter();
    found.map(|diagnostic| Finding::new(view, diagnostic)).collect()
}

fn compared_tools(census: &Census) -> Vec<(&'static Tool, bool)> {
    let mut tools: Vec<(&Tool, bool)> = Vec::new();
    for (classes, _) in census.groups() {
        tools.resize_with(classes.len(), || (classes[0].chain.tool, false));
        for (known, class) in tools.iter_mut().zip(classes) {
            *known = (class.chain.tool, known.1 || class.presence == Presence::Active);
        }
    }
    tools.retain(|(tool, _)| meetings::role(tool) != Role::Convention);
    tools
}

/// One of them can hide a document of the team's, for that person alone.
fn without_personal_files(view: &Rc<View>) -> Rc<View> {
    let inventory = Inventory::take(view, []);
    let mut personal = inventory
        .documents()
        .filter(|document| meetings::is_personal(view, &document.path, document.kind))
        .peekable();
    if personal.peek().is_none() {
        return view.clone();
    }
    let mut edits = Edits::over(view);
    for document in personal {
        edits.remove(&document.path);
    }
    Rc::new(view.with_snapshot(edits))
}

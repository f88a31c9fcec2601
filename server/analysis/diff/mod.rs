//! What a change does to the agents: which text each loses and gains, for how many files, and why.

mod cards;
mod causes;
mod holders;
mod parts;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

pub use causes::Cause;

use super::comparison::{Comparison, Files, Group, Passages, Side};
use super::{inventory, reach};
use crate::loaders::{self, Loader};
use crate::model::{Target, Tool};
use crate::project::changes::{Changes, End, Start};
use crate::project::{Pace, View};
use holders::State;
use parts::Part;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The text is still in the project, and no longer reaches files that it did.
    Lost,
    Gained,
    Removed,
    Edited,
    Added,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lost => "lost",
            Self::Gained => "gained",
            Self::Removed => "removed",
            Self::Edited => "edited",
            Self::Added => "added",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub kind: Kind,
    pub tools: Vec<&'static Tool>,
    pub document: String,
    /// The innermost heading of each section. Text above the first heading has none.
    pub sections: Vec<Option<String>>,
    /// It concerns all of the document's text.
    pub is_whole: bool,
    pub excerpt: String,
    /// The file and line that show it now, unless there is none.
    pub place: Option<(String, usize)>,
    pub files: Files,
    /// Only for `Lost` and `Gained`.
    pub cause: Option<Cause>,
    /// Otherwise it concerns only tools that show no sign of use.
    pub is_for_active_tool: bool,
}

/// The bytes that a tool loads at its start.
pub struct Launch {
    pub tool: &'static Tool,
    pub before: u64,
    pub after: u64,
}

pub struct Diff {
    /// One for each section. Both lists are by kind, and then by document.
    pub by_section: Vec<Change>,
    /// The same changes, with those of one document and one cause together.
    pub by_cause: Vec<Change>,
    pub launch: Vec<Launch>,
}

impl Diff {
    pub fn has_loss(&self) -> bool {
        self.by_cause
            .iter()
            .any(|change| change.kind == Kind::Lost && change.is_for_active_tool)
    }
}

pub fn in_repository(root: &Path, working_tree: &Rc<View>, start: &Start, end: &End) -> Result<Diff, String> {
    let mut sorted = BTreeMap::new();
    let changes = Changes::for_everyone(root, working_tree, start, end, |before| {
        for loader in inventory::tools_in_use(before)
            .iter()
            .filter_map(|id| loaders::by_id(id))
        {
            sorted.insert(loader.tool().id, Side::everywhere(before, loader).sorted_ahead());
        }
    })?;
    let diff = with_first_sides(&changes, sorted);
    changes.check_complete()?;
    Ok(diff)
}

pub fn diff(changes: &Changes) -> Diff {
    with_first_sides(changes, BTreeMap::new())
}

fn with_first_sides(changes: &Changes, mut sorted: BTreeMap<&str, Side>) -> Diff {
    let Changes {
        before, after, renames, ..
    } = changes;
    let passages = Passages::new(after, renames.clone());
    let states = State::of_both(changes, &passages);
    let in_use = [before, after].map(|view| inventory::tools_in_use(view));
    let is_in_use = |loader: &&dyn Loader| in_use.iter().any(|ids| ids.contains(&loader.tool().id));
    let (mut by_section, mut by_cause, mut launch) = (Merged::default(), Merged::default(), Vec::new());
    for loader in loaders::ALL.iter().copied().filter(is_in_use) {
        launch.push(Launch {
            tool: loader.tool(),
            before: launch_bytes(before, loader),
            after: launch_bytes(after, loader),
        });
        if changes.paths.is_empty() {
            continue;
        }
        // A tool's first file may be the very one that takes another from it.
        let [first, second] = [before, after].map(|view| Side::everywhere(view, loader));
        let first = sorted.remove(loader.tool().id).unwrap_or(first);
        let mut comparison = Comparison::sharing(first, second, passages.clone());
        let outcome = Pace::finish(|pace| comparison.run(pace));
        let of_cards = cards::changes(changes, loader);
        by_section.add(of_cards.clone(), |_, _| true);
        by_cause.add(of_cards, |_, _| true);
        let parts = parts::of(&outcome, &states, loader);
        by_section.add(gathered(&parts, &outcome.groups, loader.tool(), true), |a, b| {
            a.sections == b.sections
        });
        by_cause.add(gathered(&parts, &outcome.groups, loader.tool(), false), |a, b| {
            a.excerpt == b.excerpt
        });
    }
    Diff {
        by_section: by_section.finish(),
        by_cause: by_cause.finish(),
        launch,
    }
}

fn launch_bytes(view: &View, loader: &'static dyn Loader) -> u64 {
    reach::outline(view, loader, &Target::folder_at(""), "", "").launch_bytes()
}

/// One change for the parts of each kind, document and cause, and if so asked of each section.
fn gathered(parts: &[Part], groups: &[Group], tool: &'static Tool, is_by_section: bool) -> Vec<Change> {
    let mut by_place = BTreeMap::<_, Vec<Vec<&Part>>>::new();
    for part in parts {
        let section = is_by_section.then_some(&part.section);
        let by_cause = by_place.entry((part.kind, &part.document, section)).or_default();
        match by_cause.iter_mut().find(|alike| alike[0].cause == part.cause) {
            Some(alike) => alike.push(part),
            None => by_cause.push(vec![part]),
        }
    }
    let mut all: Vec<Vec<&Part>> = by_place.into_values().flatten().collect();
    for alike in &mut all {
        alike.sort_by_key(|part| part.order());
    }
    all.sort_by_key(|alike| alike[0].order());
    all.iter().map(|alike| change_of(alike, groups, tool)).collect()
}

fn change_of(parts: &[&Part], groups: &[Group], tool: &'static Tool) -> Change {
    let numbers: BTreeSet<usize> = parts.iter().flat_map(|part| part.groups.iter().copied()).collect();
    let groups: Vec<&Group> = numbers.into_iter().map(|number| &groups[number]).collect();
    let all = || {
        parts
            .iter()
            .flat_map(|part| &part.passages)
            .map(|passage| passage.text.as_str())
    };
    let (first, mut sections) = (parts[0], Vec::new());
    for title in parts.iter().map(|part| part.section.last().cloned()) {
        if !sections.contains(&title) {
            sections.push(title);
        }
    }
    Change {
        kind: first.kind,
        tools: vec![tool],
        document: first.document.clone(),
        sections,
        is_whole: all().collect::<BTreeSet<_>>().len() >= first.passages_in_all,
        excerpt: all()
            .find(|text| !text.starts_with("<!--"))
            .unwrap_or(&first.passages[0].text)
            .to_owned(),
        place: first.place.clone(),
        files: Files::of(groups.iter().map(|group| &group.files)),
        cause: first.cause.clone().map(|cause| cause.with_moves_of(&groups)),
        is_for_active_tool: groups.iter().any(|group| group.is_active),
    }
}

/// Changes that are the same for several tools are one.
#[derive(Default)]
struct Merged(BTreeMap<(Kind, String), Vec<Change>>);

impl Merged {
    fn add(&mut self, changes: Vec<Change>, is_same_text: fn(&Change, &Change) -> bool) {
        for change in changes {
            let known = self.0.entry((change.kind, change.document.clone())).or_default();
            let is_same = |other: &&mut Change| {
                is_same_text(other, &change)
                    && (&other.files, &other.cause) == (&change.files, &change.cause)
                    && !other.tools.contains(&change.tools[0])
            };
            match known.iter_mut().find(is_same) {
                Some(same) => {
                    same.tools.extend(change.tools);
                    same.is_for_active_tool |= change.is_for_active_tool;
                }
                None => known.push(change),
            }
        }
    }

    fn finish(self) -> Vec<Change> {
        self.0.into_values().flatten().collect()
    }
}

//! Renders the project's folders as a tree, with the size of the context that agents load in each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::summary::tool_ids;
use crate::analysis::report::map::{Load, MapFolder};
use crate::model::RealPath;
use crate::model::words::{count, size};
use crate::render::page::{Block, Cell, Page};
use crate::syntax::path;

const SHOWN_FOLDERS: usize = 10;
const NAMED_DOCUMENTS: usize = 3;
const HEAVIEST_CHAINS: usize = 5;
const BAR: u64 = 20;

fn heaviest(place: &MapFolder) -> u64 {
    place.loads.iter().map(Load::total).max().unwrap_or(0)
}

struct Drawing<'a> {
    children: BTreeMap<&'a str, Vec<&'a MapFolder>>,
    shown: BTreeSet<&'a str>,
    scale: u64,
    rows: Vec<Vec<Cell>>,
}

/// Renders the folder tree. `places` must start with the root. Unless `is_whole`, only the heaviest folders are drawn.
pub fn page(places: &[MapFolder], is_whole: bool) -> Page {
    let folders: BTreeSet<&str> = places.iter().map(|place| place.folder.as_str()).collect();
    let mut ranked: Vec<_> = places.iter().collect();
    ranked.sort_by_key(|place| Reverse(heaviest(place)));
    let kept = ranked.iter().take(if is_whole { usize::MAX } else { SHOWN_FOLDERS });
    let shown = kept.flat_map(|place| path::lineage(&place.folder)).collect();
    let mut drawing = Drawing {
        children: BTreeMap::new(),
        shown,
        scale: ranked.first().map_or(0, |place| heaviest(place)).max(1),
        rows: Vec::new(),
    };
    for place in places.iter().skip(1) {
        let parent = path::lineage(path::parent(&place.folder))
            .rfind(|folder| folders.contains(folder))
            .unwrap_or_default();
        drawing.children.entry(parent).or_default().push(place);
    }
    if let Some(root) = places.first() {
        drawing.draw(root, "./".into(), "");
    }

    // An outer and an inner folder can have the same heaviest file, through a pattern, so list each file once.
    let mut listed = BTreeSet::new();
    let chain = |place: &&MapFolder| {
        let load = place.loads.iter().max_by_key(|load| load.total())?;
        if !listed.insert(load.target.path.clone()) {
            return None;
        }
        let target = if load.target.is_folder {
            path::show_folder(&load.target.path)
        } else {
            load.target.path.clone()
        };
        Some(vec![
            Cell::Text(size(load.total())),
            Cell::Text(count(load.documents, "document")),
            Cell::Faint(load.tool.id.into()),
            Cell::Text(target),
        ])
    };
    vec![
        Block::Table {
            header: ["Folder", "Context", "Size", "Tools"].map(String::from).into(),
            rows: drawing.rows,
        },
        Block::faint(
            "█ loads always, ░ on touch or on request, for an agent that starts at the root. + names what a folder adds.",
        ),
        Block::Heading("Heaviest chains".into()),
        Block::List {
            numbered: false,
            rows: ranked.iter().filter_map(chain).take(HEAVIEST_CHAINS).collect(),
        },
    ]
}

impl<'a> Drawing<'a> {
    /// Adds the rows for a folder and its children, recursing once for each level of folders that add a document.
    fn draw(&mut self, place: &'a MapFolder, label: String, indent: &str) {
        let children = self.children.remove(&*place.folder).unwrap_or_default();
        let stem = format!("{indent}{}", if children.is_empty() { "" } else { "│" });
        let relative = |file: &RealPath| path::relative(&place.folder, file).unwrap_or(file).to_owned();
        let mut adds: Vec<_> = place.adds.iter().take(NAMED_DOCUMENTS).map(relative).collect();
        adds.extend(
            (place.adds.len() > NAMED_DOCUMENTS).then(|| format!("and {} more", place.adds.len() - NAMED_DOCUMENTS)),
        );
        // Bars get their own rows, because a bar beside a document would look like the size of that document.
        let adds = (!adds.is_empty()).then(|| Cell::Faint(format!("+ {}", adds.join(", "))));
        self.rows.push([Cell::Text(label)].into_iter().chain(adds).collect());
        for bar in self.bars(place) {
            self.rows
                .push([stem.clone()].into_iter().chain(bar).map(Cell::Text).collect());
        }
        let (shown, folded): (Vec<_>, Vec<_>) = children
            .into_iter()
            .partition(|child| self.shown.contains(&*child.folder));
        for (number, child) in shown.iter().enumerate() {
            let (branch, rail) = if number + 1 == shown.len() && folded.is_empty() {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            let name = path::relative(&place.folder, &child.folder).unwrap_or_default();
            self.draw(child, format!("{indent}{branch}{name}/"), &format!("{indent}{rail}"));
        }
        if let Some(most) = folded.iter().map(|child| heaviest(child)).max() {
            let label = format!("{indent}└─ {}", count(folded.len(), "more folder"));
            self.rows.push(vec![
                Cell::Text(label),
                Cell::Faint("--all shows them".into()),
                Cell::Faint(format!("≤ {}", size(most))),
            ]);
        }
    }

    /// Returns one bar for each group of tools that load the same amount.
    fn bars(&self, place: &MapFolder) -> Vec<[String; 3]> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for load in &place.loads {
            groups
                .entry(Reverse((load.total(), load.always)))
                .or_default()
                .push(load.tool);
        }
        let cells = |bytes: u64| (bytes * BAR).div_ceil(self.scale) as usize;
        let bar = |(Reverse((total, always)), tools): (Reverse<(u64, u64)>, Vec<_>)| {
            [
                "█".repeat(cells(always)) + &"░".repeat(cells(total) - cells(always)),
                size(total),
                tool_ids(&tools),
            ]
        };
        groups.into_iter().map(bar).collect()
    }
}

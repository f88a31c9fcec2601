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
/// The length of the longest bar, in characters.
const BAR_WIDTH: u64 = 20;

fn largest_load(map_folder: &MapFolder) -> u64 {
    map_folder.loads.iter().map(Load::total).max().unwrap_or(0)
}

struct Drawing<'a> {
    children: BTreeMap<&'a str, Vec<&'a MapFolder>>,
    shown: BTreeSet<&'a str>,
    /// The number of bytes that the longest bar stands for.
    scale: u64,
    rows: Vec<Vec<Cell>>,
}

/// Renders the folder tree. `map_folders` must start with the root.
/// Unless `is_whole`, only the heaviest folders are drawn.
pub fn page(map_folders: &[MapFolder], is_whole: bool) -> Page {
    let folders: BTreeSet<&str> = map_folders
        .iter()
        .map(|map_folder| map_folder.folder.as_str())
        .collect();
    let mut ranked: Vec<_> = map_folders.iter().collect();
    ranked.sort_by_key(|map_folder| Reverse(largest_load(map_folder)));
    let kept = ranked.iter().take(if is_whole { usize::MAX } else { SHOWN_FOLDERS });
    let shown = kept.flat_map(|map_folder| path::lineage(&map_folder.folder)).collect();
    let mut drawing = Drawing {
        children: BTreeMap::new(),
        shown,
        scale: ranked.first().map_or(0, |map_folder| largest_load(map_folder)).max(1),
        rows: Vec::new(),
    };
    for map_folder in map_folders.iter().skip(1) {
        let parent = path::lineage(path::parent(&map_folder.folder))
            .rfind(|folder| folders.contains(folder))
            .unwrap_or_default();
        drawing.children.entry(parent).or_default().push(map_folder);
    }
    if let Some(root) = map_folders.first() {
        drawing.draw(root, "./".into(), "");
    }

    // An outer and an inner folder can have the same heaviest file, through a pattern, so list each file once.
    let mut listed = BTreeSet::new();
    let chain = |map_folder: &&MapFolder| {
        let load = map_folder.loads.iter().max_by_key(|load| load.total())?;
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
    fn draw(&mut self, map_folder: &'a MapFolder, label: String, indent: &str) {
        let children = self.children.remove(&*map_folder.folder).unwrap_or_default();
        let bar_indent = format!("{indent}{}", if children.is_empty() { "" } else { "│" });
        let relative = |file: &RealPath| path::relative(&map_folder.folder, file).unwrap_or(file).to_owned();
        let mut adds: Vec<_> = map_folder.adds.iter().take(NAMED_DOCUMENTS).map(relative).collect();
        adds.extend(
            (map_folder.adds.len() > NAMED_DOCUMENTS)
                .then(|| format!("and {} more", map_folder.adds.len() - NAMED_DOCUMENTS)),
        );
        // Bars get their own rows, because a bar beside a document would look like the size of that document.
        let adds = (!adds.is_empty()).then(|| Cell::Faint(format!("+ {}", adds.join(", "))));
        self.rows.push([Cell::Text(label)].into_iter().chain(adds).collect());
        for bar in self.bars(map_folder) {
            self.rows
                .push([bar_indent.clone()].into_iter().chain(bar).map(Cell::Text).collect());
        }
        let (shown, hidden): (Vec<_>, Vec<_>) = children
            .into_iter()
            .partition(|child| self.shown.contains(&*child.folder));
        for (number, child) in shown.iter().enumerate() {
            let (branch, child_indent) = if number + 1 == shown.len() && hidden.is_empty() {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            let name = path::relative(&map_folder.folder, &child.folder).unwrap_or_default();
            self.draw(
                child,
                format!("{indent}{branch}{name}/"),
                &format!("{indent}{child_indent}"),
            );
        }
        if let Some(most) = hidden.iter().map(|child| largest_load(child)).max() {
            let label = format!("{indent}└─ {}", count(hidden.len(), "more folder"));
            self.rows.push(vec![
                Cell::Text(label),
                Cell::Faint("--all shows them".into()),
                Cell::Faint(format!("≤ {}", size(most))),
            ]);
        }
    }

    /// Returns one bar for each group of tools that load the same amount.
    fn bars(&self, map_folder: &MapFolder) -> Vec<[String; 3]> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for load in &map_folder.loads {
            groups
                .entry(Reverse((load.total(), load.always)))
                .or_default()
                .push(load.tool);
        }
        let cells = |bytes: u64| (bytes * BAR_WIDTH).div_ceil(self.scale) as usize;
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

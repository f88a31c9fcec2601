//! The project's folders as a tree, with the context that an agent carries in each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::page::{Block, Cell, Page};
use super::summary::tool_ids;
use crate::analysis::weight::{Load, Stop};
use crate::model::words::{count, size};
use crate::syntax::path;

const SHOWN_FOLDERS: usize = 16;
const NAMED_DOCUMENTS: usize = 3;
const HEAVIEST_CHAINS: usize = 5;
const BAR: u64 = 20;

fn heaviest(stop: &Stop) -> u64 {
    stop.loads.iter().map(Load::total).max().unwrap_or(0)
}

struct Drawing<'a> {
    children: BTreeMap<&'a str, Vec<&'a Stop>>,
    shown: BTreeSet<&'a str>,
    scale: u64,
    rows: Vec<Vec<Cell>>,
}

/// `stops` start with the root. Unless `is_whole`, only the heaviest folders are drawn.
pub fn page(stops: &[Stop], is_whole: bool) -> Page {
    let folders: BTreeSet<&str> = stops.iter().map(|stop| stop.folder.as_str()).collect();
    let mut ranked: Vec<_> = stops.iter().collect();
    ranked.sort_by_key(|stop| Reverse(heaviest(stop)));
    let kept = ranked.iter().take(if is_whole { usize::MAX } else { SHOWN_FOLDERS });
    let shown = kept.flat_map(|stop| path::lineage(&stop.folder)).collect();
    let mut drawing = Drawing {
        children: BTreeMap::new(),
        shown,
        scale: ranked.first().map_or(0, |stop| heaviest(stop)).max(1),
        rows: Vec::new(),
    };
    for stop in stops.iter().skip(1) {
        let parent =
            path::lineage(path::parent(&stop.folder)).rfind(|folder| folders.contains(folder)).unwrap_or_default();
        drawing.children.entry(parent).or_default().push(stop);
    }
    stops.iter().take(1).for_each(|root| drawing.draw(root, "./".into(), ""));

    let chain = |stop: &&Stop| {
        let load = stop.loads.iter().max_by_key(|load| load.total())?;
        let target =
            if load.target.is_folder { path::show_folder(&load.target.path) } else { load.target.path.clone() };
        Some(vec![
            Cell::Text(size(load.total())),
            Cell::Text(count(load.documents, "document")),
            Cell::Faint(load.tool.id.into()),
            Cell::Text(target),
        ])
    };
    vec![
        Block::Table {
            header: ["Folder", "Adds", "Context", "Size", "Tools"].map(String::from).into(),
            rows: drawing.rows,
        },
        Block::faint("█ loads always, ░ on touch or on request, for an agent that starts at the root."),
        Block::Heading("Heaviest chains".into()),
        Block::List { numbered: false, rows: ranked.iter().filter_map(chain).take(HEAVIEST_CHAINS).collect() },
    ]
}

impl<'a> Drawing<'a> {
    /// Recurses once for each level of folders that add a document.
    fn draw(&mut self, stop: &'a Stop, label: String, indent: &str) {
        let children = self.children.remove(&*stop.folder).unwrap_or_default();
        let stem = format!("{indent}{}", if children.is_empty() { "" } else { "│" });
        let relative = |file: &String| path::relative(&stop.folder, file).unwrap_or(file).to_owned();
        let mut adds: Vec<_> = stop.adds.iter().take(NAMED_DOCUMENTS).map(relative).collect();
        adds.extend(
            (stop.adds.len() > NAMED_DOCUMENTS).then(|| format!("and {} more", stop.adds.len() - NAMED_DOCUMENTS)),
        );
        let bars = self.bars(stop);
        for line in 0..adds.len().max(bars.len()).max(1) {
            let start = [
                if line == 0 { Cell::Text(label.clone()) } else { Cell::Text(stem.clone()) },
                Cell::Faint(adds.get(line).cloned().unwrap_or_default()),
            ];
            self.rows
                .push(start.into_iter().chain(bars.get(line).into_iter().flatten().cloned().map(Cell::Text)).collect());
        }
        let (shown, folded): (Vec<_>, Vec<_>) =
            children.into_iter().partition(|child| self.shown.contains(&*child.folder));
        for (number, child) in shown.iter().enumerate() {
            let (branch, rail) =
                if number + 1 == shown.len() && folded.is_empty() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            let name = path::relative(&stop.folder, &child.folder).unwrap_or_default();
            self.draw(child, format!("{indent}{branch}{name}/"), &format!("{indent}{rail}"));
        }
        if let Some(most) = folded.iter().map(|child| heaviest(child)).max() {
            let label = format!("{indent}└─ {}", count(folded.len(), "more folder"));
            self.rows.push(vec![
                Cell::Text(label),
                Cell::Faint("--all shows them".into()),
                Cell::Text(String::new()),
                Cell::Faint(format!("≤ {}", size(most))),
            ]);
        }
    }

    /// One bar for each group of tools that carry the same.
    fn bars(&self, stop: &Stop) -> Vec<[String; 3]> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        stop.loads
            .iter()
            .for_each(|load| groups.entry(Reverse((load.total(), load.always))).or_default().push(load.tool));
        let cells = |bytes: u64| (bytes * BAR).div_ceil(self.scale) as usize;
        let bar = |(Reverse((total, always)), tools): (Reverse<(u64, u64)>, Vec<_>)| {
            ["█".repeat(cells(always)) + &"░".repeat(cells(total) - cells(always)), size(total), tool_ids(&tools)]
        };
        groups.into_iter().map(bar).collect()
    }
}

pub fn json(stops: &[Stop]) -> Value {
    let load = |load: &Load| json!({"tool": load.tool.id, "path": load.target.shown(), "documents": load.documents, "always_bytes": load.always, "on_touch_bytes": load.on_touch});
    let stop = |stop: &Stop| json!({"path": if stop.folder.is_empty() { "." } else { &stop.folder }, "adds": stop.adds, "tools": stop.loads.iter().map(load).collect::<Value>()});
    json!({"folders": stops.iter().map(stop).collect::<Value>()})
}

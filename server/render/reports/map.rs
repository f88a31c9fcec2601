//! Renders the project's folders as a tree, with the size of the context that agents load in each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::report::map::{ChainSize, MapFolder};
use crate::model::RealPath;
use crate::model::words::{count, format_token_estimate};
use crate::render::agents;
use crate::render::page::{Block, Cell, Page};
use crate::syntax::path;

const MAX_SHOWN_FOLDERS: usize = 10;
const MAX_DOCUMENTS_PER_FOLDER: usize = 3;
const MAX_LISTED_CHAINS: usize = 5;
/// The length of the longest bar, in characters.
const BAR_WIDTH: u64 = 20;

/// Returns the size in bytes of the largest chain that any tool has in a folder.
fn largest_load(map_folder: &MapFolder) -> u64 {
    map_folder.loads.iter().map(ChainSize::total).max().unwrap_or(0)
}

/// The state of drawing the folder tree as table rows.
struct TreeDrawing<'a> {
    /// The folders to draw directly below each folder, by the parent's path.
    children: BTreeMap<&'a str, Vec<&'a MapFolder>>,
    /// The folders that get a row of their own. The others are only counted.
    visible_folders: BTreeSet<&'a str>,
    /// The number of bytes that the longest bar stands for.
    full_bar_bytes: u64,
    rows: Vec<Vec<Cell>>,
}

/// Renders the folder tree. `map_folders` are the root, followed by the folders at which some document starts to apply.
///
/// Unless `show_all`, only the folders with the largest chains are drawn, along with their ancestors.
pub fn page(map_folders: &[MapFolder], show_all: bool) -> Page {
    let folders: BTreeSet<&str> = map_folders
        .iter()
        .map(|map_folder| map_folder.folder.as_str())
        .collect();
    let mut largest_first: Vec<_> = map_folders.iter().collect();
    largest_first.sort_by_key(|map_folder| Reverse(largest_load(map_folder)));
    let largest_folders = largest_first
        .iter()
        .take(if show_all { usize::MAX } else { MAX_SHOWN_FOLDERS });
    let visible_folders = largest_folders
        .flat_map(|map_folder| path::folders_from_root(&map_folder.folder))
        .collect();
    let mut drawing = TreeDrawing {
        children: BTreeMap::new(),
        visible_folders,
        full_bar_bytes: largest_first
            .first()
            .map_or(0, |map_folder| largest_load(map_folder))
            .max(1),
        rows: Vec::new(),
    };
    for map_folder in map_folders.iter().skip(1) {
        let parent = path::folders_from_root(path::parent(&map_folder.folder))
            .rfind(|folder| folders.contains(folder))
            .unwrap_or_default();
        drawing.children.entry(parent).or_default().push(map_folder);
    }
    if let Some(root) = map_folders.first() {
        drawing.draw(root, "./".into(), "");
    }

    // A folder and its subfolder can have their largest chain for the same file, so list each file only once.
    let mut listed_paths = BTreeSet::new();
    let chain_row = |map_folder: &&MapFolder| {
        let load = map_folder.loads.iter().max_by_key(|load| load.total())?;
        if !listed_paths.insert(load.target.path.clone()) {
            return None;
        }
        let target = if load.target.is_folder {
            path::show_folder(&load.target.path)
        } else {
            load.target.path.clone()
        };
        Some(vec![
            Cell::Text(format_token_estimate(load.total())),
            Cell::Text(count(load.documents, "document")),
            Cell::Faint(load.tool.name.into()),
            Cell::Text(target),
        ])
    };
    vec![
        Block::Table {
            header: ["Folder", "Rules", "Size", "Agents"].map(String::from).into(),
            rows: drawing.rows,
        },
        Block::faint(
            "█ always, ░ only for some files, when the agent is started at the root. + marks the documents that a folder adds.",
        ),
        Block::Heading("Files with the most rules".into()),
        Block::List {
            numbered: false,
            rows: largest_first
                .iter()
                .filter_map(chain_row)
                .take(MAX_LISTED_CHAINS)
                .collect(),
        },
    ]
}

impl<'a> TreeDrawing<'a> {
    /// Adds the rows for a folder, and then recursively for its children.
    fn draw(&mut self, map_folder: &'a MapFolder, label: String, indent: &str) {
        let children = self.children.remove(&*map_folder.folder).unwrap_or_default();
        let bar_indent = format!("{indent}{}", if children.is_empty() { "" } else { "│" });
        let relative = |file: &RealPath| path::relative(&map_folder.folder, file).unwrap_or(file).to_owned();
        let mut added_documents: Vec<_> = map_folder
            .added_documents
            .iter()
            .take(MAX_DOCUMENTS_PER_FOLDER)
            .map(relative)
            .collect();
        added_documents.extend((map_folder.added_documents.len() > MAX_DOCUMENTS_PER_FOLDER).then(|| {
            format!(
                "and {} more",
                map_folder.added_documents.len() - MAX_DOCUMENTS_PER_FOLDER
            )
        }));
        // Bars get their own rows, because a bar beside a document would look like the size of that document.
        let added_documents =
            (!added_documents.is_empty()).then(|| Cell::Faint(format!("+ {}", added_documents.join(", "))));
        self.rows
            .push([Cell::Text(label)].into_iter().chain(added_documents).collect());
        for bar in self.bars(map_folder) {
            self.rows
                .push([bar_indent.clone()].into_iter().chain(bar).map(Cell::Text).collect());
        }
        let (visible, hidden): (Vec<_>, Vec<_>) = children
            .into_iter()
            .partition(|child| self.visible_folders.contains(&*child.folder));
        for (index, child) in visible.iter().enumerate() {
            let (branch, child_indent) = if index + 1 == visible.len() && hidden.is_empty() {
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
        if let Some(largest_hidden_load) = hidden.iter().map(|child| largest_load(child)).max() {
            let label = format!("{indent}└─ {}", count(hidden.len(), "more folder"));
            self.rows.push(vec![
                Cell::Text(label),
                Cell::Faint("--all shows them".into()),
                Cell::Faint(format!("≤ {}", format_token_estimate(largest_hidden_load))),
            ]);
        }
    }

    /// Returns a table row for each group of tools that load the same amount: the bar, the size and the agents' names.
    fn bars(&self, map_folder: &MapFolder) -> Vec<[String; 3]> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for load in &map_folder.loads {
            groups
                .entry(Reverse((load.total(), load.bytes_at_start)))
                .or_default()
                .push(load.tool);
        }
        let bar_length = |bytes: u64| (bytes * BAR_WIDTH).div_ceil(self.full_bar_bytes) as usize;
        let bar = |(Reverse((total, startup_bytes)), tools): (Reverse<(u64, u64)>, Vec<_>)| {
            [
                "█".repeat(bar_length(startup_bytes)) + &"░".repeat(bar_length(total) - bar_length(startup_bytes)),
                format_token_estimate(total),
                agents::names(&tools),
            ]
        };
        groups.into_iter().map(bar).collect()
    }
}

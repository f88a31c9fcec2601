//! How much context an agent carries in each part of a project: the map, and the budgets.

use std::collections::{BTreeMap, BTreeSet};

use super::check::Inventory;
use super::config::Config;
use super::matches;
use super::resolve::resolve;
use crate::model::words::{code, grouped};
use crate::model::{Activation, Chain, Code, Diagnostic, Document, Entry, Filters, Role, Severity, Target, Tool};
use crate::project::View;
use crate::syntax::glob::Pathspec;
use crate::syntax::{lines, path};

/// A folder at which some document starts to apply.
#[derive(Default)]
struct Place {
    adds: BTreeSet<String>,
    holds_document: bool,
    /// Files that stand for the rest: one of each extension, and one for each pattern.
    samples: BTreeSet<String>,
}

pub struct Stop {
    pub folder: String,
    pub adds: Vec<String>,
    /// Each tool's heaviest chain there.
    pub loads: Vec<Load>,
}

#[derive(Clone)]
pub struct Load {
    pub tool: &'static Tool,
    pub target: Target,
    pub documents: usize,
    pub always: u64,
    pub on_touch: u64,
}

impl Load {
    pub fn total(&self) -> u64 {
        self.always + self.on_touch
    }
}

fn places(view: &View, inventory: &Inventory) -> BTreeMap<String, Place> {
    let tree = view.tree();
    let mut places = BTreeMap::from([(String::new(), Place::default())]);
    let mut note = |folder: &str, document: &Document, sample: Option<String>| {
        let place = places.entry(folder.to_owned()).or_default();
        place.adds.insert(document.identity().to_owned());
        place.holds_document |= sample.is_none();
        place.samples.extend(sample);
    };
    for document in
        inventory.documents().filter(|document| document.role == Role::Instructions && document.left_out.is_none())
    {
        let scope = &document.scope;
        for pattern in scope.patterns.iter().flat_map(|patterns| &patterns.items).filter(|pattern| !pattern.negated) {
            if let Some(file) = matches::of_pattern(&tree, document, pattern).next() {
                let literal =
                    pattern.text.split(['*', '?', '[', '{']).next().unwrap_or_default().trim_start_matches('/');
                let folder = Some(path::join(&scope.folder, path::parent(literal)))
                    .filter(|folder| path::contains(folder, &file));
                note(folder.as_ref().unwrap_or(&scope.folder), document, Some(file));
            }
        }
        for spec in scope.pathspecs.iter().filter_map(|(text, _)| Pathspec::parse(text)) {
            if let Some(file) = matches::of_pathspec(&tree, &spec).next() {
                note(
                    if file == spec.base() { path::parent(spec.base()) } else { spec.base() },
                    document,
                    Some(file.clone()),
                );
            }
        }
        if scope.patterns.is_none() && scope.pathspecs.is_empty() {
            note(if scope.described.is_some() { path::parent(&document.path) } else { &scope.folder }, document, None);
        }
    }
    let mut seen = BTreeSet::new();
    for (folder, listing) in &tree.folders {
        let nearest = path::lineage(folder).rfind(|folder| places.contains_key(*folder)).unwrap_or_default();
        let fresh = listing.files().filter(|name| seen.insert((nearest, path::extension(name))));
        places.entry(nearest.to_owned()).or_default().samples.extend(fresh.map(|name| path::join(folder, name)));
    }
    places
}

fn targets<'a>(folder: &'a str, place: &'a Place) -> impl Iterator<Item = Target> + 'a {
    std::iter::once(Target::folder_at(folder)).chain(place.samples.iter().map(Target::file))
}

/// For an agent that starts at the root. Folders come in byte order, the root first.
pub fn map(view: &View) -> Vec<Stop> {
    let stop = |(folder, place): (String, Place)| {
        let mut loads: Vec<Load> = Vec::new();
        for target in targets(&folder, &place) {
            for chain in
                resolve(view, &target, &Filters::default()).chains.iter().filter(|chain| !chain.documents.is_empty())
            {
                let sum = |always: bool| {
                    chain
                        .documents
                        .iter()
                        .filter(|e| (e.activation == Activation::Always) == always)
                        .map(Entry::bytes)
                        .sum()
                };
                let load = Load {
                    tool: chain.tool,
                    target: target.clone(),
                    documents: chain.documents.len(),
                    always: sum(true),
                    on_touch: sum(false),
                };
                match loads.iter_mut().find(|known| known.tool == chain.tool) {
                    Some(known) if known.total() < load.total() => *known = load,
                    Some(_) => {}
                    None => loads.push(load),
                }
            }
        }
        Stop { adds: place.adds.into_iter().collect(), folder, loads }
    };
    places(view, &Inventory::take(view, [])).into_iter().map(stop).collect()
}

/// One warning on each document at which some chain passes a budget. Every folder that holds a document is tried
/// as the start folder.
pub fn over_budget(view: &View, inventory: &Inventory, config: &Config) -> Vec<Diagnostic> {
    if config.always_bytes.or(config.chain_bytes).is_none() {
        return Vec::new();
    }
    let places = places(view, inventory);
    let mut found = BTreeMap::<(String, &str), Diagnostic>::new();
    for (folder, place) in &places {
        let from = path::lineage(folder)
            .rfind(|folder| places.get(*folder).is_some_and(|place| place.holds_document))
            .unwrap_or_default();
        let filters = Filters { from: from.into(), ..Filters::default() };
        for target in targets(folder, place) {
            for chain in &resolve(view, &target, &filters).chains {
                let always = (
                    "always_bytes",
                    config.always_bytes,
                    format!("always loads, when it starts in {},", code(&path::show_folder(from))),
                );
                let whole = ("chain_bytes", config.chain_bytes, format!("loads, for {},", code(target.shown())));
                for (key, budget, what) in [always, whole] {
                    let Some(warning) = budget.and_then(|budget| crossing(chain, key, budget, &what)) else { continue };
                    let known = found.entry((warning.path.clone(), key)).or_insert(warning);
                    known.tools.extend(Some(chain.tool).filter(|tool| !known.tools.contains(tool)));
                }
            }
        }
    }
    found.into_values().collect()
}

fn crossing(chain: &Chain, key: &str, budget: u64, what: &str) -> Option<Diagnostic> {
    let counted =
        || chain.documents.iter().filter(|entry| key == "chain_bytes" || entry.activation == Activation::Always);
    let mut room = budget;
    let entry = counted().find(|entry| room.checked_sub(entry.bytes()).map(|left| room = left).is_none())?;
    let total = grouped(counted().map(Entry::bytes).sum());
    let message = format!(
        "The budget is passed here: {} {what} {total} bytes, and `{key}` is {}",
        chain.tool.name,
        grouped(budget)
    );
    let line = lines::line_at(entry.document.text(), usize::try_from(room).unwrap_or(usize::MAX));
    let mut warning = entry.document.finding(Severity::Warning, Code::OverBudget, line, message);
    warning.help("shorten these documents or scope them more narrowly; `whichrules map` shows the sizes");
    Some(warning)
}

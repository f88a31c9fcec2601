//! Groups a project's files into classes that share a chain for one tool.
//!
//! A loader states what its chains depend on: the folders that hold documents, and its patterns. Files that share
//! the nearest such folder and match the same patterns form one class, so one file's chain is valid for all of them.
//! That nearest folder is called the *anchor* of the files.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::hook_chain;
use crate::analysis::index::{detect, inventory};
use crate::db::View;
use crate::model::{Chain, Detail, Filters, Query, Target};
use crate::syntax::glob::{FolderMatcher, Match, PatternIndex};
use crate::syntax::path;
use crate::tools::{self, Loader};

/// The sets of files for which a tool has the same chain. Folders are classified on demand, so a part of a project costs only that part.
pub struct FileClasses {
    loader: &'static dyn Loader,
    /// Returns the agent's start folder, given the nearest folder that holds documents.
    start_folder_for_anchor: fn(&View, &str) -> String,
    /// The detection level below which the tool's chains are left empty.
    minimum_detection: Detection,
    /// Whether a chain includes what the whichrules hook gives the agent.
    includes_hook: bool,
    /// The classes found so far, indexed by class number.
    pub classes: Vec<Class>,
    /// The runs of each folder that was classified in advance.
    precomputed_runs: FxHashMap<String, Vec<Run>>,
    /// The folders that hold documents, fetched on first use.
    possible_document_folders: Option<Rc<inventory::FoldersThatMayHoldDocuments>>,
    /// The regions found so far, one for each anchor.
    regions: Vec<Region>,
    /// Indices into `regions`, keyed by the nearest folder that holds documents.
    region_numbers: FxHashMap<String, usize>,
}

/// How strongly a project indicates that a tool is used for some files.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detection {
    /// The tool is not in use for these files.
    Absent,
    /// The project shows no sign of the tool, but the tool needs no setup to read the documents for these files.
    Implied,
    /// The user chose the tool, or a marker shows that it is in use.
    Active,
}

/// A set of files for which one tool has the same chain.
pub struct Class {
    pub detection: Detection,
    /// The shared chain. It tells which documents load, and is not kept current when only their wording changes.
    pub chain: Chain,
    /// The first file that was assigned to this class.
    pub example: String,
    /// The agent's start folder.
    pub start_folder: String,
}

/// Adjacent files in a listing that share a class. A run starts where the previous one ends.
#[derive(Clone, Copy)]
pub struct Run {
    /// The index of the class in [`FileClasses::classes`].
    pub class: usize,
    /// The position in the listing after the last file of the run.
    pub end: usize,
}

/// The folders that share an anchor: the nearest folder that holds documents. The same patterns apply in all of them.
struct Region {
    detection: Detection,
    /// Whether the tool's detection level is high enough for its chains to be computed.
    has_chains: bool,
    /// The patterns on which the chains in this region depend.
    pattern_indexes: Vec<Rc<PatternIndex>>,
    /// Class numbers, keyed by the patterns that a file matches. Each match has the position of its `PatternIndex` in
    /// `pattern_indexes`.
    classes: FxHashMap<Vec<(usize, Match)>, usize>,
}

impl FileClasses {
    /// Creates the classes for an agent that starts at the root. Chains are empty where the tool is not active.
    pub fn new(loader: &'static dyn Loader) -> Self {
        Self::with_start_folder(loader, |_, _| String::new())
    }

    /// Creates classes that have chains even where the tool is not detected, for a tool that the user names.
    pub fn even_where_undetected(loader: &'static dyn Loader) -> Self {
        Self {
            minimum_detection: Detection::Absent,
            ..Self::new(loader)
        }
    }

    /// Creates classes that have chains wherever the tool is [`Detection::Active`] or [`Detection::Implied`].
    pub fn where_active_or_implied(loader: &'static dyn Loader) -> Self {
        Self {
            minimum_detection: Detection::Implied,
            ..Self::new(loader)
        }
    }

    /// Creates the classes for an agent whose start folder is what `start_folder_for_anchor` returns.
    pub fn with_start_folder(loader: &'static dyn Loader, start_folder_for_anchor: fn(&View, &str) -> String) -> Self {
        Self {
            loader,
            start_folder_for_anchor,
            minimum_detection: Detection::Active,
            includes_hook: false,
            classes: Vec::new(),
            precomputed_runs: FxHashMap::default(),
            possible_document_folders: None,
            regions: Vec::new(),
            region_numbers: FxHashMap::default(),
        }
    }

    /// Like [`Self::even_where_undetected`], but with the start folder that makes the tool load the most. A tool that reads folder
    /// files only at or above its start folder starts in each file's anchor, and any other tool at the root.
    pub fn with_start_folder_that_loads_most(loader: &'static dyn Loader) -> Self {
        let file_classes = Self::even_where_undetected(loader);
        if loader.needs_start_in_folder() {
            file_classes.started_in_nearest_document_folder()
        } else {
            file_classes
        }
    }

    /// Makes the agent start in each file's anchor, instead of at the root.
    pub fn started_in_nearest_document_folder(self) -> Self {
        Self {
            start_folder_for_anchor: |_, nearest| nearest.to_owned(),
            ..self
        }
    }

    /// Adds what the whichrules hook gives the agent to each chain, if the project sets the hook up.
    pub fn with_hook(self, view: &View) -> Self {
        Self {
            includes_hook: hook_chain::is_set_up(view, self.loader),
            ..self
        }
    }

    /// Classifies every file in advance. The next call of `runs` or `classify` for a folder must name all its files.
    pub fn classified_in_advance(mut self, view: &View) -> Self {
        for folder in &view.walked_folders().folders {
            let runs = self.classify_into_runs(view, folder, &view.list(folder).files().collect::<Vec<_>>());
            self.precomputed_runs.insert(folder.clone(), runs);
        }
        self
    }

    /// Whether the tool's detection level for a class is high enough that its chain was computed.
    pub fn has_chain(&self, class: usize) -> bool {
        self.classes[class].detection >= self.minimum_detection
    }

    /// Returns the class number of each of the named files in a walked folder.
    pub fn classify<'a>(&mut self, view: &View, folder: &str, names: impl Iterator<Item = &'a str>) -> Vec<usize> {
        let names: Vec<&str> = names.collect();
        let runs = self.classify_into_runs(view, folder, &names);
        let mut numbers = Vec::with_capacity(names.len());
        for run in runs {
            numbers.resize(run.end, run.class);
        }
        numbers
    }

    /// Returns each file's class, run-length encoded. Adjacent files usually share a class.
    pub fn classify_into_runs(&mut self, view: &View, folder: &str, names: &[&str]) -> Vec<Run> {
        let mut runs = self.precomputed_runs.remove(folder).unwrap_or_default();
        if names.is_empty() || !runs.is_empty() {
            return runs;
        }
        let (anchor, region_number) = self.region_of(view, folder);
        let region = &mut self.regions[region_number];
        let indexes = region
            .pattern_indexes
            .iter()
            .enumerate()
            .filter(|(_, index)| !index.is_empty());
        let matchers = indexes.map(|(index_position, index)| (index_position, index.in_folder(folder)));
        let matchers: Vec<(usize, FolderMatcher)> =
            matchers.filter(|(_, matcher)| matcher.may_match(|_| true)).collect();

        // If no pattern can match here, all files have the class of the first.
        let names_to_match = if matchers.is_empty() { &names[..1] } else { names };
        // One buffer holds the path of each file in turn, to avoid an allocation for each file.
        let mut file = String::new();
        if !matchers.is_empty() && !folder.is_empty() {
            file.extend([folder, "/"]);
        }
        let name_start = file.len();
        let (mut matched, mut previous_matched, mut matcher_results) = (Vec::new(), Vec::new(), Vec::new());
        for (position, name) in names_to_match.iter().enumerate() {
            std::mem::swap(&mut matched, &mut previous_matched);
            matched.clear();
            for (index_position, matcher) in &matchers {
                file.truncate(name_start);
                file.push_str(name);
                matcher.add_matches(&file, |_| true, &mut matcher_results);
                matched.extend(matcher_results.drain(..).map(|found| (*index_position, found)));
            }
            if let Some(run) = runs.last_mut() {
                if matched == previous_matched {
                    continue;
                }
                run.end = position;
            }
            let existing_class = region.classes.get(&matched).copied();
            runs.push(Run {
                class: existing_class.unwrap_or(self.classes.len()),
                end: names.len(),
            });
            if existing_class.is_none() {
                region.classes.insert(matched.clone(), self.classes.len());
                let (target, from) = (
                    Target::file(path::join(folder, name)),
                    (self.start_folder_for_anchor)(view, anchor),
                );
                let mut chain = match region.has_chains {
                    true => chain_structure(view, self.loader, &target, anchor, &from),
                    false => Chain::new(self.loader.tool()),
                };
                if self.includes_hook && region.has_chains {
                    let hook_additions = hook_chain::hook_additions(view, self.loader, &target, "");
                    chain.documents.extend(
                        hook_additions
                            .into_iter()
                            .flat_map(|hook_additions| hook_additions.documents),
                    );
                }
                self.classes.push(Class {
                    detection: region.detection,
                    chain,
                    example: target.path,
                    start_folder: from,
                });
            }
        }
        runs
    }

    /// Returns the folder's anchor and region number. A folder is its own anchor if the tool's chains can differ there
    /// although it holds no documents.
    fn region_of<'a>(&mut self, view: &View, folder: &'a str) -> (&'a str, usize) {
        let anchor = match self.loader.varies_by_folder(folder) {
            true => folder,
            false => self
                .possible_document_folders
                .get_or_insert_with(|| inventory::FoldersThatMayHoldDocuments::of(view))
                .nearest(folder),
        };
        if let Some(number) = self.region_numbers.get(anchor) {
            return (anchor, *number);
        }
        let region = self.build_region(view, anchor, &inventory::folders_that_may_hold_documents(view));
        self.region_numbers.insert(anchor.to_owned(), self.regions.len());
        self.regions.push(region);
        (anchor, self.regions.len() - 1)
    }

    fn build_region(&self, view: &View, anchor: &str, possible_document_folders: &[String]) -> Region {
        let includes_tool =
            |loaders: Vec<&dyn Loader>| loaders.iter().any(|loader| loader.tool() == self.loader.tool());
        let detection = if includes_tool(detect::active(view, anchor)) {
            Detection::Active
        } else if self.minimum_detection < Detection::Active && includes_tool(detect::implied(view, anchor)) {
            Detection::Implied
        } else {
            Detection::Absent
        };
        let has_chains = detection >= self.minimum_detection;
        let mut pattern_indexes = Vec::new();
        // Collect the patterns from the anchor upwards. An ancestor's region already has all the patterns above it.
        for folder in path::folders_from_root(anchor).rev().filter(|_| has_chains) {
            let ancestor_region = self.region_numbers.get(folder).map(|number| &self.regions[*number]);
            if let Some(ancestor_region) = ancestor_region.filter(|ancestor_region| ancestor_region.has_chains) {
                pattern_indexes.extend_from_slice(&ancestor_region.pattern_indexes);
                break;
            }
            if inventory::is_among_document_folders(possible_document_folders, folder) {
                // The hook delivers other tools' rules, so their patterns matter too.
                let loaders = if self.includes_hook { tools::ALL } else { &[self.loader] };
                pattern_indexes.extend(loaders.iter().flat_map(|loader| loader.pattern_indexes(view, folder)));
            }
        }
        Region {
            detection,
            has_chains,
            pattern_indexes,
            classes: FxHashMap::default(),
        }
    }
}

/// Returns which documents a tool loads for `target` when the agent starts in the folder `from`. The result does not
/// depend on the documents' wording, and lists the excluded documents only if the chain is invalid.
///
/// `anchor` is the nearest folder at or above `target` that may hold documents.
pub fn chain_structure(view: &View, loader: &'static dyn Loader, target: &Target, anchor: &str, from: &str) -> Chain {
    let mut chain = chain_with_exclusions(view, loader, target, anchor, from);
    if chain.is_resolvable {
        chain.excluded = Vec::new();
    }
    chain
}

/// Like [`chain_structure`], but lists the excluded documents, except for rules whose patterns do not match.
pub fn chain_with_exclusions(
    view: &View,
    loader: &'static dyn Loader,
    target: &Target,
    anchor: &str,
    from: &str,
) -> Chain {
    let filters = Filters {
        start_folder: from.to_owned(),
        ..Filters::default()
    };
    loader.chain(
        view,
        Query {
            target,
            filters: &filters,
            detail: Detail::Structure {
                deepest_rule_folder: anchor,
            },
        },
    )
}

/// Returns the [`chain_structure`] of each tool that is active at the target.
pub fn active_chain_structures(view: &View, target: &Target, from: &str) -> Vec<Chain> {
    let active = detect::active(view, target.folder());
    active
        .into_iter()
        .map(|loader| chain_structure(view, loader, target, target.folder(), from))
        .collect()
}

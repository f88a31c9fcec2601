//! Finds the documents of the source tool that a target lacks, and the files for which it lacks them.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::compare::{Attribution, Basis, Comparison, Delivery, Difference, PartitionBuilder, Side, Texts};
use crate::analysis::edit::target::slug;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::resolve::file_classes::FileClasses;
use crate::db::View;
use crate::model::{Activation, Document, Entry, Extent, Kind, LayerRoute, NamedPath, RealPath, Reason, Scope};
use crate::syntax::glob::{Pattern, Shape};
use crate::syntax::path;
use crate::tools::Loader;

/// One tool, and the view in which it is resolved.
#[derive(Clone, Copy)]
pub struct ToolInView<'a> {
    pub view: &'a Rc<View>,
    pub loader: &'static dyn Loader,
}

/// A document of the source tool that the target lacks, wholly or in part.
pub struct Source {
    pub document: Rc<Document>,
    /// The patterns of the files for which the target lacks the document.
    pub shapes: Vec<Shape>,
    /// Whether the document's scope comes from its location, and not from patterns.
    pub is_by_place: bool,
    /// The document that imports it, and the offset of that import.
    pub importer: Option<(Rc<Document>, usize)>,
    /// One of the files for which the target lacks the document.
    pub example: String,
    /// The target's document that has the text for only some of the files of one shape.
    pub partly_in: Option<NamedPath>,
    extent: Extent,
}

/// A comparison of the source tool (side 0) with the target (side 1).
pub struct Gaps {
    pub comparison: Comparison,
    pub differences: Vec<Difference>,
}

/// The origin of a document's scope for some files: a document, and the number of its pattern if it has one.
type Route = (NamedPath, Option<usize>);

/// The results of the comparison for one route of one document.
struct RouteEvidence {
    /// The document's chain entry, and the entry whose scope causes it to load, such as that of its importer.
    entries: [Entry; 2],
    extent: Extent,
    /// A file for which the target lacks the document.
    lacked_for: Option<String>,
    /// A document of the target's that has the text for some file.
    held_in: Option<NamedPath>,
}

/// The evidence for each document by route, in the order in which the documents were found.
#[derive(Default)]
struct RouteFindings {
    documents: Vec<BTreeMap<Route, RouteEvidence>>,
    /// The index in `documents` of each document.
    numbers: FxHashMap<RealPath, usize>,
}

impl Gaps {
    pub fn between(from: ToolInView, to: ToolInView) -> Self {
        Self::compare(from, to, |builder| {
            for folder in &from.view.tree().folders {
                builder.add_folder(from.view, folder);
            }
        })
    }

    fn compare(from: ToolInView, to: ToolInView, add_files: impl FnOnce(&mut PartitionBuilder)) -> Self {
        let sides = [(from, true), (to, false)].map(|(tool, is_before)| Side {
            view: tool.view,
            file_classes: FileClasses::at_widest(tool.loader),
            is_before,
        });
        let mut builder = PartitionBuilder::new(sides.into(), None);
        add_files(&mut builder);
        let texts = Texts::new(from.view, to.view, BTreeMap::new());
        let comparison = Comparison::new(builder.finish(), texts, Basis::AcrossTools);
        Self {
            differences: comparison.differences(&[0, 1], Attribution::WidestDocument),
            comparison,
        }
    }
}

/// Returns the sources that the target lacks, widest first, with each importer before what it imports.
pub fn sources(from: ToolInView, to: ToolInView, gaps: &Gaps) -> Vec<Source> {
    let mut findings = RouteFindings::default();
    findings.add(gaps, &|_| true);
    // A rule that matches no file yet still counts, unless the tool misreads its patterns.
    let mut unmatched_routes = FxHashSet::<Route>::default();
    let mut sample_paths = Vec::new();
    for document in Inventory::take(from.view, []).documents() {
        if document.tool != from.loader.tool() || !document.loads() || document.has_misread_patterns() {
            continue;
        }
        let known = findings
            .numbers
            .get(&document.real)
            .map(|number| &findings.documents[*number]);
        for (number, pattern) in document.scope.patterns().iter().flat_map(|all| &all.items).enumerate() {
            let route = (document.path.clone(), Some(number));
            if known.is_none_or(|routes| !routes.contains_key(&route)) {
                sample_paths.extend(
                    shapes_of_pattern(from.view, document, pattern)
                        .iter()
                        .flat_map(Shape::samples)
                        .take(2),
                );
                unmatched_routes.insert(route);
            }
        }
    }
    let gaps_for_samples = Gaps::compare(from, to, |builder| {
        for path in &sample_paths {
            builder.add_made_up(path);
        }
    });
    findings.add(&gaps_for_samples, &|route| unmatched_routes.contains(route));
    let mut sources: Vec<Source> = findings
        .documents
        .iter()
        .filter_map(|routes| source(from.view, routes))
        .collect();
    sources.sort_by_key(|source| source.extent);
    sources
}

impl RouteFindings {
    fn add(&mut self, gaps: &Gaps, is_wanted: &dyn Fn(&Route) -> bool) {
        let Gaps {
            comparison,
            differences,
        } = gaps;
        let lacking = differences.iter().filter(|difference| difference.lacking.has(1));
        let lacking: FxHashSet<(usize, usize)> = lacking
            .flat_map(|difference| {
                difference
                    .groups
                    .iter()
                    .map(|group| (difference.delivery.text.number, *group))
            })
            .collect();
        for (group, files) in comparison.partition.groups.iter().enumerate() {
            let (Some(class), deliveries) = (comparison.partition.class(0, group), comparison.deliveries(0, group))
            else {
                continue;
            };
            let by_path: FxHashMap<&NamedPath, &Entry> = deliveries
                .iter()
                .map(|delivered| (&delivered.document().path, &delivered.entry))
                .collect();
            for delivery in deliveries {
                let (entry, scope_origin) = (&delivery.entry, scope_origin(&by_path, &delivery.entry));
                let route = (scope_origin.document.path.clone(), scope_origin.pattern_number());
                if !is_wanted(&route) {
                    continue;
                }
                let number = *self
                    .numbers
                    .entry(entry.document.real.clone())
                    .or_insert(self.documents.len());
                self.documents
                    .resize_with(self.documents.len().max(number + 1), BTreeMap::new);
                let evidence = self.documents[number].entry(route).or_insert_with(|| RouteEvidence {
                    entries: [entry.clone(), scope_origin.clone()],
                    extent: class.chain.extent_of(entry),
                    lacked_for: None,
                    held_in: None,
                });
                if lacking.contains(&(delivery.text.number, group)) {
                    evidence.lacked_for.get_or_insert_with(|| files.example[1].clone());
                } else if evidence.held_in.is_none() {
                    evidence.held_in = target_document_with_text(comparison, group, delivery);
                }
            }
        }
    }
}

/// Finds the target's document that has a source's text for a group's files.
fn target_document_with_text(comparison: &Comparison, group: usize, source: &Delivery) -> Option<NamedPath> {
    /// The most documents searched. The name is only for a message, so a long chain is not searched to its end.
    const MOST_SEARCHED: usize = 16;
    let excerpt = source.excerpt();
    let section = excerpt
        .rules()
        .last()
        .filter(|last| comparison.holds(1, group, &excerpt, *last))?;
    let mut candidates = comparison.deliveries(1, group).iter().rev().take(MOST_SEARCHED);
    let with_text = candidates.find(|delivered| delivered.excerpt().holds(&excerpt, section));
    Some(with_text.unwrap_or(source).document().path.clone())
}

/// Returns the entry whose scope causes `entry` to load: its outermost importer or the like, or else `entry` itself.
fn scope_origin<'a>(chain: &FxHashMap<&NamedPath, &'a Entry>, entry: &'a Entry) -> &'a Entry {
    let next = |entry: &&'a Entry| match &entry.reason {
        Reason::Import { importer, .. } => {
            let importer = chain.get(&importer.path).copied();
            // An import does not inherit the patterns of a rule.
            importer.filter(|importer| importer.activation == entry.activation)
        }
        Reason::Layer {
            route: LayerRoute::ComesWith(path),
            ..
        } => chain.get(path).copied(),
        _ => None,
    };
    std::iter::successors(Some(entry), next)
        .take(chain.len())
        .last()
        .unwrap_or(entry)
}

fn source(view: &View, routes: &BTreeMap<Route, RouteEvidence>) -> Option<Source> {
    let lacking: Vec<&RouteEvidence> = routes.values().filter(|route| route.lacked_for.is_some()).collect();
    let first = lacking.first()?;
    let mut shapes: Vec<Shape> = lacking
        .iter()
        .flat_map(|route| shapes_of(view, &route.entries[1]))
        .collect();
    if shapes.iter().any(Shape::is_everything) {
        shapes = vec![Shape::below("")];
    }
    let mut seen = FxHashSet::default();
    shapes.retain(|shape| seen.insert(shape.tokens().to_vec()));
    (!shapes.is_empty()).then_some(Source {
        document: first.entries[0].document.clone(),
        shapes,
        is_by_place: lacking.iter().all(|route| route.entries[1].pattern().is_none()),
        importer: match &first.entries[0].reason {
            Reason::Import { importer, span } => Some((importer.clone(), span.start)),
            _ => None,
        },
        example: first.lacked_for.clone()?,
        partly_in: lacking.iter().find_map(|route| route.held_in.clone()),
        extent: lacking.iter().map(|route| route.extent).min()?,
    })
}

fn shapes_of(view: &View, entry: &Entry) -> Vec<Shape> {
    let folder = match (entry.pattern(), &entry.reason) {
        (Some(pattern), _) => return shapes_of_pattern(view, &entry.document, pattern),
        (
            _,
            Reason::Layer {
                route: LayerRoute::FolderAlone(folder),
                ..
            },
        ) => return vec![Shape::directly_in(folder)],
        (
            _,
            Reason::Folder(folder)
            | Reason::Layer {
                route: LayerRoute::Subtree(folder) | LayerRoute::Lists(folder),
                ..
            },
        ) => folder,
        (_, Reason::Import { .. }) if entry.activation == Activation::Always => "",
        _ => entry.document.scope.folder(),
    };
    vec![Shape::below(folder)]
}

fn shapes_of_pattern(view: &View, document: &Document, pattern: &Pattern) -> Vec<Shape> {
    let is_folder = |shape: &Shape| match shape.literal() {
        Some(path) => view.is_folder(&path),
        None => view.tree().folders.iter().any(|folder| shape.matches(folder)),
    };
    let patterns = document.scope.patterns();
    patterns.map_or_else(Vec::new, |patterns| {
        Shape::of(patterns, pattern, document.scope.folder(), &is_folder)
    })
}

impl Source {
    /// Returns the name for the source's copy. A rule keeps its name, and any other document is named after its path.
    pub fn name(&self) -> String {
        let Document {
            path: file,
            kind,
            scope,
            ..
        } = &*self.document;
        let without_extension = |file: &str| {
            file.trim_end_matches(".md")
                .trim_end_matches(".mdc")
                .trim_end_matches(".instructions")
                .to_owned()
        };
        let in_rule_folder =
            path::relative(scope.folder(), file).and_then(|in_rule_folder| in_rule_folder.splitn(3, '/').nth(2));
        match (kind, in_rule_folder) {
            (Kind::Rule, Some(in_rule_folder))
                if scope.folder().is_empty()
                    && slug(&without_extension(path::name(in_rule_folder))) != "rules"
                    && !slug(&without_extension(in_rule_folder)).starts_with("from-")
                    && !in_rule_folder.contains(['@', ' ', '`']) =>
            {
                without_extension(in_rule_folder)
            }
            (Kind::Rule, Some(in_rule_folder)) => {
                slug(&format!("{} {}", scope.folder(), without_extension(in_rule_folder)))
            }
            _ if matches!(scope, Scope::Folder(folder) if !folder.is_empty()) => slug(scope.folder()),
            _ if path::name(file) == "README.md" && file.contains('/') => slug(path::parent(file)),
            (Kind::FolderFile, _) => slug(&without_extension(path::name(file))),
            _ => slug(&without_extension(file)),
        }
    }
}

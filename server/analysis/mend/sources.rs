//! One tool's documents, each with what its scope means, and what another tool has of it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::placing::slug;
use crate::analysis::absence::chain_for;
use crate::analysis::census::Census;
use crate::analysis::inventory::Inventory;
use crate::analysis::prints::{self, Prints};
use crate::analysis::reach::{self, Reach};
use crate::loaders::Loader;
use crate::model::{
    Activation, Chain, Document, Entry, Extent, Kind, LayerRoute, NamedPath, RealPath, Reason, Scope, Target,
};
use crate::project::View;
use crate::syntax::glob::Shape;
use crate::syntax::path;

pub struct Source {
    pub entry: Entry,
    pub shapes: Vec<Shape>,
    pub is_by_place: bool,
    pub extent: Extent,
    /// Files that get it: one of each group that the two tools tell apart, or made-up ones where today has none.
    pub probes: Vec<Probe>,
}

pub struct Probe {
    pub file: String,
    pub told: Rc<Told>,
}

/// What the target is given for one file.
pub struct Told {
    pub passages: FxHashSet<u64>,
    pub documents: Vec<(NamedPath, Rc<Prints>)>,
}

impl Told {
    pub fn by(view: &View, chain: &Chain) -> Self {
        let (mut passages, mut documents) = (FxHashSet::default(), Vec::new());
        for entry in &chain.documents {
            let prints = prints::delivered(view, entry);
            passages.extend(prints.all.iter().map(|print| print.hash));
            documents.push((entry.document.path.clone(), prints));
        }
        Self { passages, documents }
    }
}

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub view: &'a View,
    pub loader: &'static dyn Loader,
}

/// The widest first, and an importer before what it imports.
pub fn sources(from: Side, to: Side) -> Vec<Source> {
    let sides = [from, to].map(|side| (side.view, Reach::everywhere(side.loader)));
    let census = Census::across(from.view, sides.into(), &from.view.tree().folders);
    let mut finder = Finder {
        view: from.view,
        found: BTreeMap::new(),
        meanings: FxHashMap::default(),
    };
    for (classes, files) in census.groups() {
        let told = Rc::new(Told::by(to.view, &classes[1].chain));
        for entry in &classes[0].chain.documents {
            let probe = Probe {
                file: files.examples[0].clone(),
                told: told.clone(),
            };
            finder.add(&classes[0].chain, entry).probes.push(probe);
        }
    }
    // A rule for files that are still to come is a rule too, unless its patterns are not the ones that were meant.
    let inventory = Inventory::take(from.view, []);
    for document in inventory
        .documents()
        .filter(|document| document.tool == from.loader.tool() && !finder.found.contains_key(&document.real))
        .filter(|document| !document.has_misread_patterns())
        .collect::<Vec<_>>()
    {
        for sample in finder.meaning(document).iter().flat_map(Shape::samples).take(4) {
            let chain = chain_for(from.view, from.loader, &sample);
            for entry in chain
                .documents
                .iter()
                .filter(|entry| entry.document.real == document.real)
            {
                finder.add(&chain, entry);
            }
        }
    }
    let mut all: Vec<(usize, Source)> = finder.found.into_values().collect();
    all.sort_by_key(|(number, source)| {
        (
            source.extent,
            source.shapes.iter().map(|shape| shape.tokens().len()).min(),
            *number,
        )
    });
    all.into_iter()
        .map(|(_, source)| with_all_probes(source, from, to))
        .collect()
}

fn with_all_probes(mut source: Source, from: Side, to: Side) -> Source {
    // Such a tool reads a folder's file only when it starts there.
    let own_folder = source.shapes.first().and_then(|shape| shape.folders()?.literal());
    let start = own_folder.filter(|_| {
        source.is_by_place && source.extent == Extent::Folders && to.loader.narrowest_extent() == Extent::Everywhere
    });
    if start.is_some() {
        source.probes.clear();
    }
    let untried = source
        .shapes
        .iter()
        .filter(|shape| source.probes.iter().all(|probe| !shape.matches(&probe.file)));
    let is_given = |file: &String| {
        chain_for(from.view, from.loader, file)
            .documents
            .iter()
            .any(|entry| entry.document.real == source.entry.document.real)
    };
    let samples: Vec<String> = untried
        .filter_map(|shape| shape.samples().into_iter().find(is_given))
        .collect();
    for file in samples {
        let chain = reach::outline(
            to.view,
            to.loader,
            &Target::file(&file),
            path::parent(&file),
            start.as_deref().unwrap_or_default(),
        );
        source.probes.push(Probe {
            file,
            told: Rc::new(Told::by(to.view, &chain)),
        });
    }
    source
}

struct Finder<'a> {
    view: &'a View,
    /// Each with the number of those that were found before it.
    found: BTreeMap<RealPath, (usize, Source)>,
    meanings: FxHashMap<NamedPath, Rc<[Shape]>>,
}

impl Finder<'_> {
    fn add(&mut self, chain: &Chain, entry: &Entry) -> &mut Source {
        let bringer = bringer(chain, entry);
        let (shapes, number) = (self.shapes(bringer), self.found.len());
        let new = || Source {
            entry: entry.clone(),
            shapes: Vec::new(),
            is_by_place: true,
            extent: chain.extent_of(entry),
            probes: Vec::new(),
        };
        let (_, source) = self
            .found
            .entry(entry.document.real.clone())
            .or_insert_with(|| (number, new()));
        source.is_by_place &= bringer.pattern().is_none();
        source.extent = source.extent.min(chain.extent_of(entry));
        for shape in shapes.iter() {
            if shape.is_everything() {
                source.shapes.retain(Shape::is_everything);
            }
            if !source
                .shapes
                .iter()
                .any(|known| known == shape || known.is_everything())
            {
                source.shapes.push(shape.clone());
            }
        }
        source
    }

    fn shapes(&mut self, entry: &Entry) -> Rc<[Shape]> {
        let shape = match &entry.reason {
            _ if entry.pattern().is_some() => return self.meaning(&entry.document),
            _ if entry.activation == Activation::Always => Shape::below(""),
            Reason::Layer {
                route: LayerRoute::FolderAlone(folder),
                ..
            } => Shape::directly_in(folder),
            Reason::Folder(folder)
            | Reason::Layer {
                route: LayerRoute::Subtree(folder) | LayerRoute::Lists(folder),
                ..
            } => Shape::below(folder),
            _ => Shape::below(entry.document.scope.folder()),
        };
        [shape].into()
    }

    fn meaning(&mut self, document: &Document) -> Rc<[Shape]> {
        let (view, tree) = (self.view, self.view.tree());
        let is_folder = |shape: &Shape| match shape.literal() {
            Some(path) => view.is_folder(&path),
            None => tree.folders.iter().any(|folder| shape.matches(folder)),
        };
        let of_patterns = || {
            let patterns = document.scope.patterns().filter(|_| document.loads());
            patterns
                .map(|patterns| Shape::of(patterns, document.scope.folder(), &is_folder))
                .unwrap_or_default()
                .into()
        };
        self.meanings
            .entry(document.path.clone())
            .or_insert_with(of_patterns)
            .clone()
    }
}

/// The entry whose scope brings this one along.
fn bringer<'a>(chain: &'a Chain, entry: &'a Entry) -> &'a Entry {
    let next = |entry: &&Entry| match &entry.reason {
        Reason::Import { importer, .. } if entry.activation != Activation::Always => chain
            .documents
            .iter()
            .find(|other| other.document.real == importer.real),
        Reason::Layer {
            route: LayerRoute::ComesWith(path),
            ..
        } => chain.documents.iter().find(|other| other.document.path == *path),
        _ => None,
    };
    std::iter::successors(Some(entry), next)
        .take(chain.documents.len())
        .last()
        .unwrap_or(entry)
}

impl Source {
    /// A rule keeps its name, so that it meets its twin. Any other document is named after its place.
    pub fn name(&self) -> String {
        let Document {
            path: file,
            kind,
            scope,
            ..
        } = &*self.entry.document;
        let stem = |file: &str| {
            file.trim_end_matches(".md")
                .trim_end_matches(".mdc")
                .trim_end_matches(".instructions")
                .to_owned()
        };
        let inner = path::relative(scope.folder(), file).and_then(|inner| inner.splitn(3, '/').nth(2));
        match (kind, inner) {
            (Kind::Rule, Some(inner))
                if scope.folder().is_empty()
                    && slug(&stem(path::name(inner))) != "rules"
                    && !slug(&stem(inner)).starts_with("from-")
                    && !inner.contains(['@', ' ', '`']) =>
            {
                stem(inner)
            }
            (Kind::Rule, Some(inner)) => slug(&format!("{} {}", scope.folder(), stem(inner))),
            _ if matches!(scope, Scope::Folder(folder) if !folder.is_empty()) => slug(scope.folder()),
            _ if path::name(file) == "README.md" && file.contains('/') => slug(path::parent(file)),
            (Kind::FolderFile, _) => slug(&stem(path::name(file))),
            _ => slug(&stem(file)),
        }
    }
}

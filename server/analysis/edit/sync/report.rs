//! Compares a target with the source tool after a `sync`, to say what still differs and why.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::placement::Placement;
use super::sources::Source;
use crate::analysis::compare::drift::skills;
use crate::analysis::compare::{Attribution, Basis, Comparison, Difference, Files, Partition, Texts};
use crate::analysis::config;
use crate::analysis::edit::Unplaced;
use crate::analysis::index::generated;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::resolve::absence::{Absence, Readings, chain_for};
use crate::analysis::resolve::file_classes::FileClasses;
use crate::db::View;
use crate::model::{NamedPath, RealPath, Tool};
use crate::syntax::glob::Shape;
use crate::syntax::path;
use crate::tools::Loader;

/// The comparison of one target with the source tool.
pub struct Report {
    pub tool: &'static Tool,
    /// The number of files that were compared.
    pub files: usize,
    /// The number of files for which the two tools receive different text.
    pub differing_files: usize,
    /// The text that only the source tool gets.
    pub missed: Vec<Gap>,
    /// The text that only the target gets.
    pub extra: Vec<Gap>,
    pub unplaced: BTreeMap<RealPath, Unplaced>,
    pub missed_skills: Vec<NamedPath>,
    /// Pairs of skills with one name and different texts.
    pub differing_skills: Vec<[RealPath; 2]>,
    pub future_files: Vec<FutureFile>,
}

/// Text of one document that one of the two tools gets, and the other does not.
pub struct Gap {
    pub document: NamedPath,
    pub real: RealPath,
    pub files: Files,
    pub why: Absence,
    /// Whether `sync` generated the document from the source tool.
    pub is_copy: bool,
}

/// A path that need not exist yet, and for which either a source or its copy would load, but not both.
pub struct FutureFile {
    pub source: RealPath,
    pub path: String,
    /// Whether it is the copy that loads.
    pub gets_copy: bool,
}

pub fn report(after: &Rc<View>, from: &'static dyn Loader, to: &'static dyn Loader, placement: Placement) -> Report {
    let target = if from.needs_start_in_folder() {
        FileClasses::at_widest(to)
    } else {
        FileClasses::everywhere(to)
    };
    let partition = Partition::of_tools(after, vec![FileClasses::at_widest(from), target], &after.tree().folders);
    let comparison = Comparison::new(partition, Texts::new(after, after, BTreeMap::new()), Basis::AcrossTools);
    let mut differences = comparison.differences(&[0, 1], Attribution::WidestDocument);
    differences.retain(|difference| !config::get(after).excludes(&difference.delivery.document().path));
    let (partition, readings) = (&comparison.partition, Readings::of(&Inventory::take(after, [])));
    let [missed, extra] = [(1, to), (0, from)].map(|(side, loader)| {
        let lacking: Vec<_> = differences
            .iter()
            .filter(|difference| difference.lacking.has(side))
            .collect();
        let by_document = lacking.chunk_by(|a, b| a.delivery.document().path == b.delivery.document().path);
        let gap = |of_one_document: &[&Difference]| {
            let document = of_one_document[0].delivery.document();
            let files = partition.files_of(
                of_one_document
                    .iter()
                    .flat_map(|difference| difference.groups.iter().copied()),
            );
            Gap {
                why: readings.absence(after, loader, &document.real, &files.examples[0]),
                is_copy: generated::stamp_of(after, &document.real)
                    .is_some_and(|found| found.stamp.from == from.tool().id),
                document: document.path.clone(),
                real: document.real.clone(),
                files,
            }
        };
        by_document.map(gap).collect()
    });
    let (skill_gaps, skill_copies) = skills::compare(after, &[(from.tool(), true), (to.tool(), true)]);
    let missed_skills = skill_gaps
        .into_iter()
        .filter(|gap| gap.misses.iter().any(|miss| miss.tool == to.tool()));
    Report {
        tool: to.tool(),
        files: partition.files_of(0..partition.groups.len()).count,
        differing_files: partition
            .files_of(
                differences
                    .iter()
                    .flat_map(|difference| difference.groups.iter().copied()),
            )
            .count,
        missed,
        extra,
        missed_skills: missed_skills.map(|gap| gap.document).collect(),
        differing_skills: skill_copies.into_iter().map(|copies| copies.documents).collect(),
        future_files: future_files(after, [from, to], &placement),
        unplaced: placement.unplaced,
    }
}

fn future_files(after: &View, tools: [&'static dyn Loader; 2], placement: &Placement) -> Vec<FutureFile> {
    let copies = placement.files.iter().filter(|(_, file)| file.is_copy());
    let copies: BTreeMap<&RealPath, &String> = copies
        .flat_map(|(path, file)| file.sources().map(move |source| (source, path)))
        .collect();
    let first_difference = |source: &Source| {
        let file = &source.document.real;
        let documents = [
            file.clone(),
            copies.get(file).map_or(file.clone(), |copy| after.real_place(copy)),
        ];
        sample_paths(source).into_iter().find_map(|path| {
            let [gets_source, gets_copy] = [0, 1].map(|side| {
                let chain = chain_for(after, tools[side], &path);
                chain
                    .documents
                    .iter()
                    .any(|entry| entry.document.real == documents[side])
            });
            (gets_source != gets_copy).then(|| FutureFile {
                source: file.clone(),
                path,
                gets_copy,
            })
        })
    };
    placement.scoped.iter().filter_map(first_difference).collect()
}

/// Returns sample paths that a source's patterns match, paths that its `!` patterns match, and similar paths nearby.
fn sample_paths(source: &Source) -> Vec<String> {
    const MOST_SAMPLES: usize = 8;
    let matching: Vec<String> = source
        .shapes
        .iter()
        .flat_map(Shape::samples)
        .take(MOST_SAMPLES)
        .collect();
    let patterns = source
        .document
        .scope
        .patterns()
        .into_iter()
        .flat_map(|patterns| &patterns.items);
    let exceptions = patterns
        .filter_map(|pattern| pattern.text.strip_prefix('!'))
        .flat_map(Shape::parse);
    let excepted: Vec<String> = exceptions
        .flat_map(|shape| shape.samples())
        .take(MOST_SAMPLES)
        .collect();
    let mut neighbours = Vec::new();
    for file in &matching {
        let (folder, name) = (path::parent(file), path::name(file));
        neighbours.extend([format!("other/{file}"), path::join(folder, &format!("other/{name}"))]);
        neighbours.extend(excepted.iter().map(|other| path::join(folder, path::name(other))));
    }
    [matching, excepted, neighbours].concat()
}

//! Compares a target tool with the source tool after a `sync`, to say what still differs and why.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::placement::Placement;
use super::sources::SourceDocument;
use crate::analysis::compare::drift::skills;
use crate::analysis::compare::{Attribution, Comparison, ComparisonKind, Difference, FileSummary, Partition, Texts};
use crate::analysis::config;
use crate::analysis::edit::WhyToolCannotGetText;
use crate::analysis::index::generated;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::resolve::absence::{Absence, DocumentsByRealFile, chain_for};
use crate::analysis::resolve::file_classes::FileClasses;
use crate::db::View;
use crate::model::{NamedPath, RealPath, Tool};
use crate::syntax::glob::Shape;
use crate::syntax::path;
use crate::tools::Loader;

/// The comparison of one target with the source tool.
pub struct TargetReport {
    pub tool: &'static Tool,
    /// The number of files that were compared.
    pub files: usize,
    /// The number of files for which the two tools receive different text.
    pub differing_files: usize,
    /// The text that only the source tool gets.
    pub missed: Vec<RemainingDifference>,
    /// The text that only the target gets.
    pub extra: Vec<RemainingDifference>,
    /// The source tool's documents that the target could not be given, each with the reason.
    pub why_sources_were_not_synced: BTreeMap<RealPath, WhyToolCannotGetText>,
    /// The source tool's skills that the target lacks.
    pub missed_skills: Vec<skills::SkillGap>,
    /// Pairs of skills with one name and different texts.
    pub differing_skills: Vec<[RealPath; 2]>,
    /// Example paths for which a copy's patterns behave differently from those of its source.
    pub future_files: Vec<FutureFile>,
}

/// Text of one document that one of the two tools gets, and the other does not.
pub struct RemainingDifference {
    pub document: NamedPath,
    /// The document's path with symbolic links followed.
    pub real: RealPath,
    /// The project files for which one tool lacks the text.
    pub files: FileSummary,
    /// The reason why the other tool does not get the text.
    pub why: Absence,
    /// Whether `sync` generated the document from the source tool.
    pub is_copy: bool,
}

/// A path that need not exist yet, and for which either a source or its copy would load, but not both.
pub struct FutureFile {
    pub source: RealPath,
    pub path: String,
    /// True if only the copy loads for `path`, and false if only the source does.
    pub only_copy_loads: bool,
}

/// Compares the two tools in `view_after`, the project after the `sync`. `placement` is what was planned for the
/// target.
pub fn report(
    view_after: &Rc<View>,
    source_tool: &'static dyn Loader,
    target_tool: &'static dyn Loader,
    placement: Placement,
) -> TargetReport {
    let target_classes = if source_tool.needs_start_in_folder() {
        FileClasses::with_start_folder_that_loads_most(target_tool)
    } else {
        FileClasses::even_where_undetected(target_tool)
    };
    let partition = Partition::of_tools(
        view_after,
        vec![
            FileClasses::with_start_folder_that_loads_most(source_tool),
            target_classes,
        ],
        &view_after.walked_folders().folders,
    );
    let comparison = Comparison::new(
        partition,
        Texts::new(view_after, view_after, BTreeMap::new()),
        ComparisonKind::AcrossTools,
    );
    let mut differences = comparison.differences(&[0, 1], Attribution::OnlyWidestScopedDocument);
    differences.retain(|difference| !config::get(view_after).excludes(&difference.delivery.document().path));
    let (partition, readings) = (
        &comparison.partition,
        DocumentsByRealFile::of(&Inventory::of_project_and_extra_folders(view_after, [])),
    );
    // Side 0 of the comparison is the source tool, and side 1 is the target.
    let [missed, extra] = [(1, target_tool), (0, source_tool)].map(|(side, loader)| {
        let lacking: Vec<_> = differences
            .iter()
            .filter(|difference| difference.sides_without_text.has(side))
            .collect();
        let by_document = lacking.chunk_by(|a, b| a.delivery.document().path == b.delivery.document().path);
        let gap = |document_differences: &[&Difference]| {
            let document = document_differences[0].delivery.document();
            let files = partition.files_of(
                document_differences
                    .iter()
                    .flat_map(|difference| difference.groups.iter().copied()),
            );
            RemainingDifference {
                why: readings.why_not_loaded(view_after, loader, &document.real, &files.examples[0]),
                is_copy: generated::stamp_of(view_after, &document.real)
                    .is_some_and(|stamped| stamped.stamp.from == source_tool.tool().id),
                document: document.path.clone(),
                real: document.real.clone(),
                files,
            }
        };
        by_document.map(gap).collect()
    });
    let is_in_use = true;
    let (skill_gaps, skill_copies) = skills::compare(
        view_after,
        &[(source_tool.tool(), is_in_use), (target_tool.tool(), is_in_use)],
    );
    let missed_skills = skill_gaps
        .into_iter()
        .filter(|gap| gap.misses.iter().any(|miss| miss.tool == target_tool.tool()));
    TargetReport {
        tool: target_tool.tool(),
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
        missed_skills: missed_skills.collect(),
        differing_skills: skill_copies.into_iter().map(|copies| copies.documents).collect(),
        future_files: future_files(view_after, [source_tool, target_tool], &placement),
        why_sources_were_not_synced: placement.why_sources_were_not_synced,
    }
}

/// Finds, for each source with patterns, a sample path for which only one of the source and its copy loads. `tools` are
/// the source tool and the target.
fn future_files(view_after: &View, tools: [&'static dyn Loader; 2], placement: &Placement) -> Vec<FutureFile> {
    let copies = placement.files.iter().filter(|(_, file)| file.is_copy());
    let copies: BTreeMap<&RealPath, &String> = copies
        .flat_map(|(path, file)| file.sources().map(move |source| (source, path)))
        .collect();
    let first_difference = |source: &SourceDocument| {
        let file = &source.document.real;
        let documents = [
            file.clone(),
            copies
                .get(file)
                .map_or(file.clone(), |copy| view_after.real_path_even_if_missing(copy)),
        ];
        sample_paths(source).into_iter().find_map(|path| {
            let [gets_source, gets_copy] = [0, 1].map(|side| {
                let chain = chain_for(view_after, tools[side], &path);
                chain
                    .documents
                    .iter()
                    .any(|entry| entry.document.real == documents[side])
            });
            (gets_source != gets_copy).then(|| FutureFile {
                source: file.clone(),
                path,
                only_copy_loads: gets_copy,
            })
        })
    };
    placement
        .sources_scoped_by_patterns
        .iter()
        .filter_map(first_difference)
        .collect()
}

/// Returns sample paths that a source's patterns match, paths that its `!` patterns match, and similar paths nearby.
fn sample_paths(source: &SourceDocument) -> Vec<String> {
    const MAX_SAMPLES: usize = 8;
    let matching_paths: Vec<String> = source
        .shapes
        .iter()
        .flat_map(Shape::samples)
        .take(MAX_SAMPLES)
        .collect();
    let patterns = source
        .document
        .scope
        .patterns()
        .into_iter()
        .flat_map(|patterns| &patterns.items);
    let negated_shapes = patterns
        .filter_map(|pattern| pattern.text.strip_prefix('!'))
        .flat_map(Shape::parse);
    let negated_paths: Vec<String> = negated_shapes
        .flat_map(|shape| shape.samples())
        .take(MAX_SAMPLES)
        .collect();
    let mut nearby_paths = Vec::new();
    for file in &matching_paths {
        let (folder, name) = (path::parent(file), path::name(file));
        nearby_paths.extend([format!("other/{file}"), path::join(folder, &format!("other/{name}"))]);
        nearby_paths.extend(negated_paths.iter().map(|other| path::join(folder, path::name(other))));
    }
    [matching_paths, negated_paths, nearby_paths].concat()
}

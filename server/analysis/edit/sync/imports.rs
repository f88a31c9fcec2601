//! Removes the import lines that `sync` added to a user's documents, once what they import is gone.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::analysis::edit::{copy, target, text};
use crate::analysis::index::inventory::Inventory;
use crate::db::{Overlay, View};
use crate::model::{Kind, RealPath, Tool};
use crate::syntax::markdown::imports;
use crate::syntax::markdown::sections::SectionRole;
use crate::syntax::{Span, lines, path};
use crate::tools::Loader;

/// Returns the new text of each target tool's folder file that imports a missing file. `view_after` is the project with
/// the plan's other changes, and `removed` are the files that the plan removes.
///
/// Nothing marks an import line as added by `sync`. A line is attributed to `sync` if it imports a removed copy, or if
/// it is at the start of the document and names a missing file that the source tool would load.
pub fn without_dangling(
    view_after: &Rc<View>,
    source_tool: &Tool,
    targets: &[&'static dyn Loader],
    removed: &BTreeSet<RealPath>,
) -> BTreeMap<RealPath, String> {
    let folder_file_names = targets.iter().filter_map(|loader| {
        loader
            .sync_target()
            .filter(|sync_target| sync_target.imports.is_some())?
            .folder_file
    });
    let folder_file_names: Vec<&str> = folder_file_names.collect();
    let inventory = Inventory::of_project_and_extra_folders(view_after, []);
    let folder_files = inventory
        .documents()
        .filter(|document| document.kind == Kind::FolderFile);
    let files: BTreeSet<&RealPath> = folder_files
        .map(|document| &document.real)
        .filter(|file| folder_file_names.contains(&path::name(file)) && target::is_hand_written(view_after, file))
        .collect();
    let dangling: Vec<_> = files
        .into_iter()
        .map(|file| (file, dangling_lines(view_after, file, removed)))
        .collect();

    // Create each missing file in an overlay, to learn whether the source tool would load it.
    let mut with_placeholders = Overlay::over(view_after);
    for (_, missing_file) in dangling.iter().flat_map(|(_, lines)| lines) {
        with_placeholders.write(missing_file, "---\nalwaysApply: true\n---\nText.\n");
    }
    let mut loadable_files = BTreeSet::new();
    if dangling.iter().any(|(_, lines)| !lines.is_empty()) {
        let inventory = Inventory::of_project_and_extra_folders(&view_after.with_snapshot(with_placeholders), []);
        let source_documents = inventory.documents().filter(|document| document.tool == source_tool);
        let instructions = source_documents.filter(|document| matches!(document.kind, Kind::FolderFile | Kind::Rule));
        loadable_files.extend(instructions.map(|document| document.real.clone()));
    }
    let without_sync_lines = |(file, lines): (&RealPath, Vec<(Span, RealPath)>)| {
        let sync_lines = lines
            .into_iter()
            .filter(|(_, missing_file)| removed.contains(missing_file) || loadable_files.contains(missing_file));
        let sync_lines: Vec<Span> = sync_lines.map(|(line, _)| line).collect();
        let folder_file = view_after.text(file).filter(|_| !sync_lines.is_empty())?;
        Some((file.clone(), text::without_lines(&folder_file.text, &sync_lines)))
    };
    dangling.into_iter().filter_map(without_sync_lines).collect()
}

/// Returns the lines that only import a missing file and that `sync` may have added, each with that file.
fn dangling_lines(view: &View, file: &RealPath, removed: &BTreeSet<RealPath>) -> Vec<(Span, RealPath)> {
    let Some(source) = view.text(file).filter(|source| source.text.contains('@')) else {
        return Vec::new();
    };
    let sections = copy::parse_sections(&source.text, file).into_iter();
    let leading_import_starts: BTreeSet<usize> = sections
        .filter(|section| section.role == SectionRole::Import)
        .map(|section| section.span.start)
        .collect();
    let dangling = |mention: imports::WrittenImport| {
        let line = lines::line_at(&source.text, mention.span.start);
        let missing_file = path::resolve_lexically(path::parent(file), &mention.path)
            .filter(|missing_file| !view.has(missing_file))?;
        let missing_file = RealPath::from_already_resolved(&missing_file);
        let is_gone = !view.is_kept_out_of_git(&missing_file)
            && !view.is_sparse_excluded(&missing_file)
            && view.moved_to(&missing_file).is_none();
        let may_be_from_sync =
            removed.contains(&missing_file) || leading_import_starts.contains(&line.start) && is_gone;
        (source.text[line.clone()].trim() == &source.text[mention.span] && may_be_from_sync)
            .then_some((line, missing_file))
    };
    imports::in_prose(&source.text, 0)
        .into_iter()
        .filter_map(dangling)
        .collect()
}

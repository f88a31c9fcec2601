//! Removes the import lines that `sync` added to a user's documents, once what they import is gone.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::analysis::edit::{copy, target, text};
use crate::analysis::index::inventory::Inventory;
use crate::db::{Overlay, View};
use crate::model::{Kind, RealPath, Tool};
use crate::syntax::markdown::imports;
use crate::syntax::markdown::sections::Role;
use crate::syntax::{Span, lines, path};
use crate::tools::Loader;

/// Returns the new text of each target's folder file that has a dangling import. `after` has the plan's other changes.
///
/// An import line carries no marker. It is attributed to `sync` if it imports a copy that the plan removes, or if it is
/// where `sync` puts one and names a missing file that the source tool would load.
pub fn without_dangling(
    after: &Rc<View>,
    source: &Tool,
    targets: &[&'static dyn Loader],
    removed: &BTreeSet<RealPath>,
) -> BTreeMap<RealPath, String> {
    let folder_file_names = targets.iter().filter_map(|loader| {
        loader
            .sync_target()
            .filter(|places| places.imports.is_some())?
            .folder_file
    });
    let folder_file_names: Vec<&str> = folder_file_names.collect();
    let inventory = Inventory::take(after, []);
    let folder_files = inventory
        .documents()
        .filter(|document| document.kind == Kind::FolderFile);
    let files: BTreeSet<&RealPath> = folder_files
        .map(|document| &document.real)
        .filter(|file| folder_file_names.contains(&path::name(file)) && target::is_hand_written(after, file))
        .collect();
    let dangling: Vec<_> = files
        .into_iter()
        .map(|file| (file, dangling_lines(after, file, removed)))
        .collect();

    // Create each missing file in an overlay, to learn whether the source tool would load it.
    let mut with_placeholders = Overlay::over(after);
    for (_, missing) in dangling.iter().flat_map(|(_, lines)| lines) {
        with_placeholders.write(missing, "---\nalwaysApply: true\n---\nText.\n");
    }
    let mut sources = BTreeSet::new();
    if dangling.iter().any(|(_, lines)| !lines.is_empty()) {
        let inventory = Inventory::take(&after.with_snapshot(with_placeholders), []);
        let loaded = inventory.documents().filter(|document| document.tool == source);
        let instructions = loaded.filter(|document| matches!(document.kind, Kind::FolderFile | Kind::Rule));
        sources.extend(instructions.map(|document| document.real.clone()));
    }
    let without_sync_lines = |(file, lines): (&RealPath, Vec<(Span, RealPath)>)| {
        let sync_lines = lines
            .into_iter()
            .filter(|(_, missing)| removed.contains(missing) || sources.contains(missing));
        let sync_lines: Vec<Span> = sync_lines.map(|(line, _)| line).collect();
        let source = after.text(file).filter(|_| !sync_lines.is_empty())?;
        Some((file.clone(), text::without_lines(&source.text, &sync_lines)))
    };
    dangling.into_iter().filter_map(without_sync_lines).collect()
}

/// Returns the lines that only import a missing file and that `sync` may have added, each with that file.
fn dangling_lines(view: &View, file: &RealPath, removed: &BTreeSet<RealPath>) -> Vec<(Span, RealPath)> {
    let Some(source) = view.text(file).filter(|source| source.text.contains('@')) else {
        return Vec::new();
    };
    let sections = copy::parse(&source.text, file).into_iter();
    let leading: BTreeSet<usize> = sections
        .filter(|section| section.role == Role::Import)
        .map(|section| section.span.start)
        .collect();
    let dangling = |mention: imports::Mention| {
        let line = lines::line_at(&source.text, mention.span.start);
        let missing = path::follow(path::parent(file), &mention.path).filter(|missing| !view.has(missing))?;
        let missing = RealPath::resolved(&missing);
        let is_gone =
            !view.is_kept_out_of_git(&missing) && !view.is_unfetched(&missing) && view.moved_to(&missing).is_none();
        let may_be_from_sync = removed.contains(&missing) || leading.contains(&line.start) && is_gone;
        (source.text[line.clone()].trim() == &source.text[mention.span] && may_be_from_sync).then_some((line, missing))
    };
    imports::in_prose(&source.text, 0)
        .into_iter()
        .filter_map(dangling)
        .collect()
}

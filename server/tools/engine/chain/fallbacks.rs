//! Handles fallbacks: files that a tool reads only where it finds none of its own folder files.
//! For example, Claude Code reads `AGENTS.md` in place of a missing `CLAUDE.md`.

use std::rc::Rc;

use super::ChainResolver;
use crate::db::{Part, View};
use crate::model::words::code;
use crate::model::{
    Cause, Code, Detail, Document, Filters, Kind, LeftOut, NamedPath, Query, Severity, Shadow, Status, Target,
};
use crate::syntax::path;
use crate::tools::engine::{files, settings};
use crate::tools::loader::structure_part;
use crate::tools::readers::settings::Settings;
use crate::tools::spec::ToolSpec;

/// Returns why the fallbacks of `folder` do not load for an agent that starts in `start_folder`, or `None` if they
/// load. They are hidden by any of the tool's own folder files in `folder`, or from the root down to the start folder.
///
/// The calling query depends only on `part` of the documents that are read.
pub fn reason_hidden(
    view: &View,
    spec: &'static ToolSpec,
    settings: &Settings,
    folder: &str,
    start_folder: &str,
    part: Part,
) -> Option<LeftOut> {
    let may_load = |document: &&Rc<Document>| {
        matches!(
            document.status,
            Status::Loads | Status::Uncertain(_) | Status::LeftOut(LeftOut::OutsideRoot(_))
        ) && settings.setting_that_excludes(view, document).is_none()
    };
    let preferred_file_in = |folder| {
        let found = files::in_folder_with_settings(view, spec, folder, settings, part);
        let indexed_sources = spec.sources.iter().enumerate();
        let preferred_sources =
            indexed_sources.filter(|(_, source)| source.files().is_some_and(|files| !files.are_fallbacks));
        preferred_sources
            .flat_map(|(source_index, _)| found.found_by_source(source_index))
            .find(may_load)
            .map(|document| document.path.clone())
    };
    let hiding_file = path::folders_from_root(start_folder)
        .chain([folder])
        .find_map(preferred_file_in)?;
    Some(LeftOut::Shadowed(Shadow::FileNameDisabledBy(hiding_file)))
}

/// Returns the fallback with the status and findings that it has when the agent starts at the root.
pub fn with_status_when_started_at_root(view: &View, spec: &'static ToolSpec, fallback: &Rc<Document>) -> Rc<Document> {
    Rc::clone(&view.memo_derived(fallback, spec, &fallback.path, with_status_from_root))
}

fn with_status_from_root(view: &View, spec: &'static ToolSpec, fallback: &Rc<Document>) -> Rc<Document> {
    let Some(hiding_file) = hidden_by(view, spec, fallback.scope.folder(), fallback) else {
        return fallback.clone();
    };
    let reason = LeftOut::Shadowed(Shadow::FileNameDisabledBy(hiding_file.clone()));
    let mut document = spec
        .reader
        .open_left_out(view, Kind::FolderFile, &fallback.path, reason);
    // The hint below suggests importing the fallback. That is useless if the hiding file is a copy of the fallback,
    // because the same text would load twice.
    let is_in_same_folder = path::parent(&hiding_file) == path::parent(&fallback.path);
    let is_copy = || {
        view.text(&hiding_file)
            .is_some_and(|other| other.text.trim() == document.text().trim())
    };
    // If a file in the same folder mentions the fallback without importing it, that file already has a warning at the
    // mention, so the hint is not needed.
    let is_reported = || {
        let files_in_folder = files::in_folder(view, spec, fallback.scope.folder(), Part::WHOLE);
        let mut findings = files_in_folder
            .all()
            .filter(|other| other.path != fallback.path)
            .flat_map(|other| &other.diagnostics);
        findings.any(|diagnostic| diagnostic.code == Code::NeverLoaded && diagnostic.span != (0..0))
    };
    if is_in_same_folder && is_copy() || is_reported() {
        return Rc::new(document);
    }
    let (tool, name) = (document.tool.name, path::name(&fallback.path));
    let preferred_name = spec
        .sources
        .iter()
        .find_map(|source| source.files()?.names.first())
        .unwrap_or(&name);
    document
        .report(
            Severity::Hint,
            Code::NeverLoaded,
            0..0,
            format!("{tool} never sees this file: it skips {name} because {hiding_file} exists"),
        )
        .caused_by(Cause::TurnedOffBy(hiding_file))
        .help(format!("write `@{name}` in a {} beside it", code(preferred_name)));
    Rc::new(document)
}

/// Returns the file that hides the fallback, or `None` if none does or an import or a link loads it anyway.
fn hidden_by(view: &View, spec: &'static ToolSpec, folder: &str, fallback: &Document) -> Option<NamedPath> {
    reason_hidden(
        view,
        spec,
        &settings::for_start_folder(view, spec, ""),
        folder,
        "",
        structure_part(),
    )?;
    let (target, filters) = (Target::folder_at(folder), Filters::default());
    let query = Query {
        target: &target,
        filters: &filters,
        detail: Detail::Structure {
            deepest_rule_folder: folder,
        },
    };
    let resolver = ChainResolver::new(view, spec, query);
    let hiding_file_in = |folders: Vec<&str>| {
        let with_rules = false;
        let chain = resolver.resolve_in_folders(folders.into_iter(), with_rules);
        chain.excluded.into_iter().find_map(|exclusion| match exclusion.reason {
            LeftOut::Shadowed(Shadow::FileNameDisabledBy(hiding_file)) if exclusion.document.path == fallback.path => {
                Some(hiding_file)
            }
            _ => None,
        })
    };
    // First resolve a chain through only the root and the fallback's folder. The folders between them can load the
    // fallback only through a link or an import, so they are visited only if they have one.
    let hiding_file = hiding_file_in(["", folder].into_iter().skip(usize::from(folder.is_empty())).collect())?;
    if *view.memo_from_parent_folder(spec, path::parent(folder), has_link_or_import) {
        return hiding_file_in(path::folders_from_root(folder).collect());
    }
    Some(hiding_file)
}

/// Whether any folder file below the root, down to `folder`, is a link or has imports. `parent_result` is this
/// function's result for the parent folder, or `None` at the root.
fn has_link_or_import(view: &View, spec: &'static ToolSpec, folder: &str, parent_result: Option<&bool>) -> bool {
    let Some(parent_result) = parent_result else {
        return false;
    };
    *parent_result
        || files::in_folder(view, spec, folder, structure_part())
            .all()
            .any(|file| file.is_link() || !file.imports.is_empty())
}

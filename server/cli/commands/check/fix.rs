//! Plans fixes, and writes them for `check --fix` or prints them for `check --diff`.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::edit::fix::{self, Repairs};
use crate::analysis::edit::preview;
use crate::analysis::edit::rename::{self, Moves};
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::Project;
use crate::host::changes::{self, Start};
use crate::host::writer;
use crate::model::words::{code, count};
use crate::model::{Code, Diagnostic, FileChange, RealPath, Target};
use crate::render::patch;
use crate::render::reports::regression;
use crate::syntax::path;

/// Plans the fixes, and prints the reason for each fix that is skipped.
///
/// `base` pairs a revision with the findings that are new since that revision. If it is given, only those are fixed.
pub fn plan(project: &Project, targets: &[Target], base: Option<(&String, &[Diagnostic])>) -> Result<Repairs, String> {
    let is_inside = |file: &str| targets.iter().any(|target| path::contains(&target.path, file));
    let write_obstacles = RefCell::new(BTreeMap::new());
    let is_writable = |file: RealPath| {
        let mut write_obstacles = write_obstacles.borrow_mut();
        write_obstacles
            .entry(file)
            .or_insert_with_key(|file| writer::protection(&project.root.path, file))
            .is_none()
    };
    let file_and_code = |finding: &Diagnostic| (project.view.real_path(&finding.path), finding.code);
    let new: Option<BTreeSet<(RealPath, Code)>> = base.map(|(_, new)| new.iter().map(file_and_code).collect());
    let is_wanted = |finding: &Diagnostic| {
        let real = project.view.real_path(&finding.path);
        let is_new = new.as_ref().is_none_or(|new| new.contains(&file_and_code(finding)));
        (is_inside(&finding.path) || is_inside(&real)) && is_new && is_writable(real)
    };
    let start = base.map_or(Start::LastCommit, |(base, _)| Start::MergeBase(base.clone()));
    let moved = match changes::renames(&project.root.path, &start) {
        Err(cause) if base.is_some() => return Err(cause.into()),
        // Outside git, the other fixes still work.
        moved => moved.ok(),
    };
    let may_edit = |file: &RealPath| is_inside(file) && is_writable(file.clone());
    let rename_plan = moved.map(|moved| rename::follow(&Moves::since_commit(&project.view, moved), &may_edit));
    let rename_plan = rename_plan.unwrap_or_default();
    for loss in regression::unavoidable_losses(&rename_plan.losses) {
        print_stderr(&format!("warning: no edit can keep this: {loss}"));
    }
    let view = if rename_plan.changes.is_empty() {
        project.view.clone()
    } else {
        preview::applied(&project.view, &rename_plan.changes)
    };
    let mut repairs = fix::repair(
        &view,
        &targets.iter().map(Target::folder).collect::<Vec<_>>(),
        &is_wanted,
    );
    for rename_edit in rename_plan.changes {
        let (change, fixes) = repairs
            .changes
            .entry(rename_edit.file.clone())
            .or_insert_with(|| (rename_edit.clone(), 0));
        (change.before, *fixes) = (rename_edit.before, *fixes + 1);
    }
    for (file, protection) in write_obstacles
        .borrow()
        .iter()
        .filter_map(|(file, why)| Some((file, why.as_ref()?)))
    {
        print_stderr(&format!("warning: {} is not fixed: {protection}.", code(file)));
    }
    for (file, regressed) in &repairs.withheld {
        print_stderr(&format!(
            "Left {} to you: after its fix, {}.",
            code(file),
            regression::clause(regressed, Some(file))
        ));
    }
    Ok(repairs)
}

/// Writes the fixes to disk and refreshes the view.
///
/// A failure that changed nothing is only a warning, since the diagnostics are still reported.
pub fn write_all(project: &Project, repairs: &Repairs) -> Result<(), String> {
    let changes: Vec<FileChange> = repairs.changes.values().map(|(change, _)| change.clone()).collect();
    match crate::cli::write::apply(project, &changes) {
        Ok(()) => {
            for (file, (_, fixes)) in &repairs.changes {
                print_stderr(&format!("Fixed {} in {}.", count(*fixes, "problem"), code(file)));
            }
        }
        Err(error) if error.not_restored.is_some() => return Err(patch::failure(&error)),
        Err(error) => print_stderr(&format!("warning: {}", patch::failure(&error))),
    }
    project.view.refresh_all();
    Ok(())
}

/// Prints the fixes as a patch, with each path prefixed by `folder`.
pub fn print_diff(repairs: &Repairs, folder: &str, out: &mut Output) {
    for change in repairs
        .changes
        .values()
        .map(|(change, _)| change)
        .chain(&repairs.hard_links)
    {
        out.verbatim(&patch::patch(change, &path::join(folder, &change.file)));
    }
}

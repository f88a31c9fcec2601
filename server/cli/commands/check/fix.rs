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
    let protections = RefCell::new(BTreeMap::new());
    let is_writable = |file: RealPath| {
        let mut protections = protections.borrow_mut();
        protections
            .entry(file)
            .or_insert_with_key(|file| writer::protection(&project.root.path, file))
            .is_none()
    };
    let kind_of = |fault: &Diagnostic| (project.view.real_path(&fault.path), fault.code);
    let new: Option<BTreeSet<(RealPath, Code)>> = base.map(|(_, new)| new.iter().map(kind_of).collect());
    let is_wanted = |fault: &Diagnostic| {
        let real = project.view.real_path(&fault.path);
        let is_new = new.as_ref().is_none_or(|new| new.contains(&kind_of(fault)));
        (is_inside(&fault.path) || is_inside(&real)) && is_new && is_writable(real)
    };
    let start = base.map_or(Start::LastCommit, |(base, _)| Start::MergeBase(base.clone()));
    let moved = match changes::renames(&project.root.path, &start) {
        Err(cause) if base.is_some() => return Err(cause.into()),
        // Outside git, the other fixes still work.
        moved => moved.ok(),
    };
    let may_edit = |file: &RealPath| is_inside(file) && is_writable(file.clone());
    let followed = moved.map(|moved| rename::follow(&Moves::since_commit(&project.view, moved), &may_edit));
    let followed = followed.unwrap_or_default();
    for loss in regression::unavoidable_losses(&followed.losses) {
        print_stderr(&format!("warning: no edit can keep this: {loss}"));
    }
    let view = if followed.changes.is_empty() {
        project.view.clone()
    } else {
        preview::applied(&project.view, &followed.changes)
    };
    let mut repairs = fix::repair(
        &view,
        &targets.iter().map(Target::folder).collect::<Vec<_>>(),
        &is_wanted,
    );
    for first in followed.changes {
        let (change, fixes) = repairs
            .changes
            .entry(first.file.clone())
            .or_insert_with(|| (first.clone(), 0));
        (change.before, *fixes) = (first.before, *fixes + 1);
    }
    for (file, protection) in protections
        .borrow()
        .iter()
        .filter_map(|(file, why)| Some((file, why.as_ref()?)))
    {
        print_stderr(&format!("warning: {} is not fixed: {protection}.", code(file)));
    }
    for (file, harm) in &repairs.withheld {
        print_stderr(&format!(
            "Left {} to you: after its fix, {}.",
            code(file),
            regression::clause(harm, Some(file))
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

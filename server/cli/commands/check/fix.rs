//! Plans fixes, and writes them for `check --fix` or prints them for `check --diff`.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::edit::fix::{self, Repairs};
use crate::analysis::edit::preview;
use crate::analysis::edit::rename::{self, Moves};
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::Project;
use crate::host::changes;
use crate::host::git_change::OldState;
use crate::host::writer;
use crate::model::words::{code, count};
use crate::model::{Code, Diagnostic, FileChange, RealPath, Target};
use crate::render::patch;
use crate::render::reports::regression;
use crate::syntax::path;

/// Plans the fixes, and prints the reason for each fix that is skipped.
///
/// `base` pairs a revision with the findings that are new since that revision. If given, only they are fixed.
pub fn plan(project: &Project, targets: &[Target], base: Option<(&String, &[Diagnostic])>) -> Result<Repairs, String> {
    let is_in_targets = |file: &str| targets.iter().any(|target| path::contains(&target.path, file));
    // For each file that a fix would change, the reason why it cannot be written, or `None` if it can.
    let write_obstacles = RefCell::new(BTreeMap::new());
    let is_writable = |file: RealPath| {
        let mut write_obstacles = write_obstacles.borrow_mut();
        write_obstacles
            .entry(file)
            .or_insert_with_key(|file| writer::write_protection_error(&project.root.path, file))
            .is_none()
    };
    let file_and_code = |finding: &Diagnostic| (project.view.real_path(&finding.path), finding.code);
    let new_findings: Option<BTreeSet<(RealPath, Code)>> =
        base.map(|(_, new_findings)| new_findings.iter().map(file_and_code).collect());
    let should_fix = |finding: &Diagnostic| {
        let real_file = project.view.real_path(&finding.path);
        let is_new = new_findings
            .as_ref()
            .is_none_or(|new_findings| new_findings.contains(&file_and_code(finding)));
        (is_in_targets(&finding.path) || is_in_targets(&real_file)) && is_new && is_writable(real_file)
    };
    // First update the references to files that were renamed since this commit. The other fixes build on that.
    let base_commit = base.map_or(OldState::LastCommit, |(base, _)| OldState::MergeBase(base.clone()));
    let renamed_files = match changes::renames(&project.root.path, &base_commit) {
        Err(cause) if base.is_some() => return Err(cause.into()),
        // Outside git, the other fixes still work.
        renamed_files => renamed_files.ok(),
    };
    let may_edit = |file: &RealPath| is_in_targets(file) && is_writable(file.clone());
    let rename_plan = renamed_files.map(|renamed_files| {
        rename::plan_reference_updates(&Moves::since_commit(&project.view, renamed_files), &may_edit)
    });
    let rename_plan = rename_plan.unwrap_or_default();
    for loss in regression::unavoidable_losses(&rename_plan.losses) {
        print_stderr(&format!("warning: this cannot be fixed automatically: {loss}"));
    }
    let view = if rename_plan.changes.is_empty() {
        project.view.clone()
    } else {
        preview::applied(&project.view, &rename_plan.changes)
    };
    let mut repairs = fix::repair(
        &view,
        &targets.iter().map(Target::folder).collect::<Vec<_>>(),
        &should_fix,
    );
    // Merge the two sets of edits, so that each file's change starts from the text that is on disk.
    for rename_edit in rename_plan.changes {
        let (change, fix_count) = repairs
            .changes
            .entry(rename_edit.file.clone())
            .or_insert_with(|| (rename_edit.clone(), 0));
        (change.before, *fix_count) = (rename_edit.before, *fix_count + 1);
    }
    for (file, protection) in write_obstacles
        .borrow()
        .iter()
        .filter_map(|(file, why)| Some((file, why.as_ref()?)))
    {
        print_stderr(&format!("warning: {} is not fixed: {protection}.", code(file)));
    }
    // A fix is withheld if it would make an agent's rules worse in another way.
    for (file, caused_regression) in &repairs.withheld {
        print_stderr(&format!(
            "Did not fix {}: after the fix, {}.",
            code(file),
            regression::clause(caused_regression, Some(file))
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
            for (file, (_, fix_count)) in &repairs.changes {
                print_stderr(&format!("Fixed {} in {}.", count(*fix_count, "problem"), code(file)));
            }
        }
        Err(error) if error.not_restored.is_some() => return Err(patch::describe_write_error(&error)),
        Err(error) => print_stderr(&format!("warning: {}", patch::describe_write_error(&error))),
    }
    project.view.refresh_all();
    Ok(())
}

/// Prints the fixes as a patch, with each path prefixed by `folder`. A hard-linked file appears under each of its
/// names.
pub fn print_diff(repairs: &Repairs, folder: &str, out: &mut Output) {
    for change in repairs
        .changes
        .values()
        .map(|(change, _)| change)
        .chain(&repairs.changes_to_hard_links)
    {
        out.project_text(&patch::patch(change, &path::join(folder, &change.file)));
    }
}

//! `check --fix` and `check --diff`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::output::{Output, tell};
use super::session::Project;
use crate::analysis::fix::{self, Repairs};
use crate::analysis::mend::renames::{self, Moves};
use crate::analysis::plan;
use crate::model::words::{code, count, names};
use crate::model::{Diagnostic, FileChange, RealPath, Target};
use crate::project::changes::{self, Start};
use crate::project::write::{self, NotRestored, WriteError};
use crate::render::{mending, plans};
use crate::syntax::path;

/// Says why each fix that it leaves is left.
pub fn plan(project: &Project, targets: &[Target], base: Option<&String>) -> Result<Repairs, String> {
    let is_inside = |file: &str| targets.iter().any(|target| path::contains(&target.path, file));
    let protections = RefCell::new(BTreeMap::new());
    let is_writable = |file: RealPath| {
        let mut protections = protections.borrow_mut();
        protections
            .entry(file)
            .or_insert_with_key(|file| write::protection(&project.root.path, file))
            .is_none()
    };
    let is_wanted = |fault: &Diagnostic| {
        let real = project.view.real_path(&fault.path);
        (is_inside(&fault.path) || is_inside(&real)) && is_writable(real)
    };
    let start = base.cloned().map_or(Start::LastCommit, Start::MergeBase);
    let moved = match changes::renames(&project.root.path, &start) {
        Err(cause) if base.is_some() => return Err(cause),
        // Outside git, the other fixes still work.
        moved => moved.unwrap_or_default(),
    };
    let followed = renames::follow(&Moves::made(&project.view, moved), &|file| {
        is_inside(file) && is_writable(file.clone())
    });
    for loss in mending::losses(&followed.losses) {
        tell(&format!("warning: no edit can keep this: {loss}"));
    }
    let view = if followed.changes.is_empty() {
        project.view.clone()
    } else {
        plan::applied(&project.view, &followed.changes)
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
        tell(&format!("warning: {} is not fixed: {protection}.", code(file)));
    }
    for (file, harm) in &repairs.withheld {
        tell(&format!(
            "Left {} to you: after its fix, {}.",
            code(file),
            plans::harm(harm, Some(file))
        ));
    }
    Ok(repairs)
}

/// A failure that changed nothing is only a warning, since the diagnostics remain.
pub fn write_all(project: &Project, repairs: &Repairs) -> Result<(), String> {
    let changes: Vec<FileChange> = repairs.changes.values().map(|(change, _)| change.clone()).collect();
    match apply(project, &changes) {
        Ok(()) => {
            for (file, (_, fixes)) in &repairs.changes {
                tell(&format!("Fixed {} in {}.", count(*fixes, "problem"), code(file)));
            }
        }
        Err(error) if error.not_restored.is_some() => return Err(failure(&error)),
        Err(error) => tell(&format!("warning: {}", failure(&error))),
    }
    project.view.refresh_all();
    Ok(())
}

pub fn apply(project: &Project, changes: &[FileChange]) -> Result<(), WriteError> {
    write::apply(&project.root.path, changes, || {
        tell("Waiting for another whichrules command that is writing. If you suspended one, resume or end it.");
    })
}

pub fn failure(
    WriteError {
        file,
        cause,
        not_restored,
    }: &WriteError,
) -> String {
    let state = not_restored
        .as_ref()
        .map_or_else(|| "Nothing was changed.".into(), what_stays);
    format!("cannot write {}: {cause}. {state}", code(file))
}

fn what_stays(NotRestored { file, cause, earlier }: &NotRestored) -> String {
    let others = match earlier.as_slice() {
        [] => String::new(),
        files => format!(
            " Changes also remain in {}.",
            names(files.iter().map(RealPath::as_str), "and")
        ),
    };
    format!(
        "{} was not put back: {cause}. Check its text, then run the command again.{others}",
        code(file)
    )
}

/// `folder` is put before each path.
pub fn print_diff(repairs: &Repairs, folder: &str, out: &mut Output) {
    for change in repairs
        .changes
        .values()
        .map(|(change, _)| change)
        .chain(&repairs.hard_links)
    {
        out.verbatim(&plans::patch(change, &path::join(folder, &change.file)));
    }
}

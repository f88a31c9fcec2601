//! `sync`.

use super::args::SyncOptions;
use super::output::{Output, tell};
use super::session::{Project, Session};
use super::{Outcome, Verdict, fix};
use crate::analysis::config;
use crate::analysis::mend::sync::{self, Conflict, Sync};
use crate::loaders::{self, Loader};
use crate::model::words::code;
use crate::project::committed;
use crate::render::page::Block;
use crate::render::{mending, plans, terminal};

pub fn run(options: &SyncOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.project)?;
    let project = session.current()?;
    let (from, to) = tools(options, &project)?;
    let plan = sync::sync(&project.view, from, &to).map_err(|why| mending::obstacle(&why, from.tool()))?;
    session.finish(out)?;
    let is_blocked = report_obstacles(&plan, &project, options, out);
    let proof = mending::sync(&plan, from.tool());
    if options.diff {
        for change in &plan.changes {
            out.verbatim(&plans::patch(change, &change.file));
        }
        terminal::plain(&proof).lines().for_each(tell);
        return Ok(Verdict::fine_if(!is_blocked));
    }
    if is_blocked {
        tell("Nothing was written.");
        return Ok(Verdict::Problems);
    }
    if !options.check {
        fix::apply(&project, &plan.changes).map_err(|error| fix::failure(&error))?;
    }
    let mut page = match plan.changes.is_empty() {
        true => vec![Block::text("Nothing to write.")],
        false => mending::changes(&plan.changes, !options.check),
    };
    page.extend(proof);
    out.page(&page);
    Ok(Verdict::fine_if(!options.check || plan.changes.is_empty()))
}

fn tools(options: &SyncOptions, project: &Project) -> Result<(&'static dyn Loader, Vec<&'static dyn Loader>), String> {
    let config = config::get(&project.view);
    let from = options
        .from
        .as_ref()
        .or(config.sync_from.as_ref())
        .and_then(|id| loaders::by_id(id));
    let to = if options.to.is_empty() {
        &config.sync_to
    } else {
        &options.to
    };
    let to: Vec<_> = to.iter().filter_map(|id| loaders::by_id(id)).collect();
    match from.filter(|_| !to.is_empty()) {
        Some(from) if to.iter().any(|target| target.tool() == from.tool()) => {
            Err(format!("{} is both the source and a target: take it out of `--to`", code(from.tool().id)))
        }
        Some(from) => Ok((from, to)),
        None => Err("name the tools, as in `sync --from claude --to cursor`, or as `from` and `to` under `[sync]` in `whichrules.toml`".into()),
    }
}

/// Says whether there is any.
fn report_obstacles(plan: &Sync, project: &Project, options: &SyncOptions, out: &mut Output) -> bool {
    let conflicting: Vec<_> = plan
        .changes
        .iter()
        .filter_map(|change| Some((change, *plan.conflicts.get(&change.file)?)))
        .collect();
    let in_git = (options.force && !conflicting.is_empty()).then(|| committed::Committed::read(&project.root.path));
    let mut is_blocked = false;
    for (change, conflict) in conflicting {
        let is_held = in_git
            .as_ref()
            .zip(change.before.as_ref())
            .is_some_and(|(git, text)| git.holds(&change.file, text));
        if is_held && conflict != Conflict::Unreadable {
            continue;
        }
        is_blocked = true;
        tell(&format!(
            "conflict: {}",
            mending::conflict(&change.file, conflict, options.force)
        ));
        if !options.diff && conflict != Conflict::Unreadable {
            out.verbatim(&plans::patch(change, &change.file));
        }
    }
    for loss in mending::losses(&plan.losses) {
        is_blocked |= !options.force;
        tell(&format!(
            "{}: {loss}",
            if options.force {
                "warning"
            } else {
                "conflict (`--force` accepts it)"
            }
        ));
    }
    is_blocked
}

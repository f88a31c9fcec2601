//! The `sync` command, which gives other tools the rules that one tool has.

use std::collections::BTreeMap;

use crate::analysis::config;
use crate::analysis::edit::sync::{self, Conflict, SyncPlan};
use crate::analysis::edit::verify::RegressionSeverity;
use crate::cli::args::SyncOptions;
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::{Project, Session};
use crate::cli::{Outcome, Verdict, write};
use crate::host::committed::Committed;
use crate::model::words::code;
use crate::render::page::Block;
use crate::render::reports::{self, regression};
use crate::render::{hunks, patch, terminal};
use crate::tools::{self, Loader};

pub fn run(options: &SyncOptions, out: &mut Output) -> Outcome {
    write::recover_interrupted_write()?;
    let mut session = Session::new(&options.project)?;
    let project = session.current_project()?;
    let (source_tool, target_tools) = source_and_targets(options, &project)?;
    let plan = sync::sync(&project.view, source_tool, &target_tools)
        .map_err(|obstacle| reports::sync::obstacle(&obstacle, source_tool.tool()))?;
    session.report_config_and_git_problems(out)?;
    // A plan's regressions are not known until its conflicts are resolved.
    let blocking_severity = match report_conflicts(&plan, &project, options, out) {
        true => Some(RegressionSeverity::Fatal),
        false => write::report_regressions(
            |weight| regression::sentences(&plan.regressions, weight, &BTreeMap::new()),
            options.force,
        ),
    };
    let report = reports::sync::page(&plan, source_tool.tool());
    if options.diff {
        for change in &plan.changes {
            out.project_text(&patch::patch(change, &change.file));
        }
        terminal::plain(&report).lines().for_each(print_stderr);
        return Ok(Verdict::fine_if(blocking_severity.is_none()));
    }
    if let Some(blocking_severity) = blocking_severity {
        write::print_refusal(blocking_severity);
        return Ok(Verdict::Problems);
    }
    if !options.check {
        write::apply(&project, &plan.changes).map_err(|error| patch::describe_write_error(&error))?;
    }
    let mut page = match plan.changes.is_empty() {
        true => vec![Block::text("Nothing to write.")],
        false => patch::list(&plan.changes, !options.check),
    };
    page.extend(report);
    out.page(&page);
    Ok(Verdict::fine_if(!options.check || plan.changes.is_empty()))
}

/// Returns the tool to copy rules from and the tools to copy them to, from the options or else from `whichrules.toml`.
fn source_and_targets(
    options: &SyncOptions,
    project: &Project,
) -> Result<(&'static dyn Loader, Vec<&'static dyn Loader>), String> {
    let config = config::get(&project.view);
    let from = options
        .from
        .as_ref()
        .or(config.sync_from.as_ref())
        .and_then(|id| tools::by_id(id));
    let to = if options.to.is_empty() {
        &config.sync_to
    } else {
        &options.to
    };
    let to: Vec<_> = to.iter().filter_map(|id| tools::by_id(id)).collect();
    match from.filter(|_| !to.is_empty()) {
        Some(from) if to.iter().any(|target| target.tool() == from.tool()) => {
            Err(format!("{} is both the source and a target: take it out of `--to`", code(from.tool().id)))
        }
        Some(from) => Ok((from, to)),
        None => Err("name the agents, as in `sync --from claude --to cursor`, or as `from` and `to` under `[sync]` in `whichrules.toml`".into()),
    }
}

/// Prints each conflict, which is an existing file that `sync` may not simply overwrite, with the lines involved.
///
/// A conflict is printed even if `--force` overrides it. Returns whether any conflict blocks the plan.
fn report_conflicts(plan: &SyncPlan, project: &Project, options: &SyncOptions, out: &mut Output) -> bool {
    const MAX_LINES_SHOWN: usize = 10;
    let committed = (options.force && !plan.conflicts.is_empty()).then(|| Committed::read(&project.root.path));
    let mut is_blocked = false;
    for (file, conflict) in &plan.conflicts {
        let change = plan
            .changes
            .binary_search_by(|change| change.file.cmp(file))
            .ok()
            .map(|index| &plan.changes[index]);
        let current_text = change.and_then(|change| change.before.as_ref());
        // `--force` overwrites a file only if its current text is committed, so that the user can get it back.
        if conflict.can_be_forced()
            && committed
                .as_ref()
                .zip(current_text)
                .is_some_and(|(git, current_text)| git.has_file_with_text(file, current_text))
        {
            print_stderr(&format!(
                "warning: {} loses the lines below that start with `-`. Git still has them.",
                code(file)
            ));
        } else {
            is_blocked = true;
            print_stderr(&format!(
                "conflict: {}",
                reports::sync::conflict(file, conflict, options.force)
            ));
        }
        if let Conflict::NearCopy { source, hunks: lines } = conflict {
            let sides = [source, file].map(|name| hunks::LabelledText { name, file: None });
            terminal::plain(&hunks::render_line_pairs(lines, sides, MAX_LINES_SHOWN))
                .lines()
                .for_each(print_stderr);
        } else if let Some(change) = change.filter(|_| !options.diff && conflict.can_be_forced()) {
            out.project_text(&patch::patch(change, file));
        }
    }
    is_blocked
}

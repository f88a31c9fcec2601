//! The `unify` command, which leaves one hand-written copy of every rule and skill.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::Path;

use crate::analysis::edit::unify::decisions::{Choice, Choices, Disagreement};
use crate::analysis::edit::unify::{self, UnifyPlan};
use crate::analysis::edit::verify::RegressionSeverity;
use crate::cli::args::UnifyOptions;
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::{Project, Session, quoted_path};
use crate::cli::{Outcome, Verdict, progress, write};
use crate::host::git::newer::newer_of;
use crate::model::RealPath;
use crate::model::words::{code, count};
use crate::render::page::Block;
use crate::render::reports::{self, regression};
use crate::render::{patch, terminal};
use crate::syntax::path;
use crate::{parallel, tools};

/// One value of `--prefer`.
enum Preference {
    Newer,
    /// A file, or a folder for every file in it.
    Path(RealPath),
}

pub fn run(options: &UnifyOptions, out: &mut Output) -> Outcome {
    write::recover_interrupted_write()?;
    let mut session = Session::new(&options.project)?;
    let project = session.current_project()?;
    let preferences = options
        .prefer
        .iter()
        .map(|value| preference(&mut session, value))
        .collect::<Result<Vec<_>, _>>()?;
    let source = options.from.as_deref().and_then(tools::by_id);
    let mut choices = Choices::new();
    // A choice decides what a third copy is compared with, so it may bring up another disagreement.
    let plan = loop {
        let plan =
            unify::unify(&project.view, source, &choices).map_err(|refusal| reports::unify::refusal(&refusal))?;
        if plan.unsettled.is_empty() {
            break plan;
        } else if !settle(&plan.unsettled, &project.root.path, &preferences, &mut choices, out) {
            return Ok(Verdict::Problems);
        }
    };
    session.report_config_and_git_problems(out)?;
    let blocking_severity = match report_obstacles(&plan, &project) {
        true => Some(RegressionSeverity::Fatal),
        false => write::report_regressions(
            |severity| regression::sentences(&plan.regressions, severity, &BTreeMap::new()),
            options.force,
        ),
    };
    if options.diff {
        for change in &plan.changes {
            out.project_text(&patch::patch(change, &change.file));
        }
        terminal::plain(&reports::unify::outcome(&plan))
            .lines()
            .for_each(print_stderr);
    } else if let Some(blocking_severity) = blocking_severity {
        write::print_refusal(blocking_severity);
    } else {
        write::apply(&project, &plan.changes).map_err(|error| patch::describe_write_error(&error))?;
        let mut page = match plan.changes.is_empty() {
            true => vec![Block::text("Nothing to write.")],
            false => patch::list(&plan.changes, /* is_written */ true),
        };
        page.extend(reports::unify::outcome(&plan));
        out.page(&page);
    }
    Ok(Verdict::fine_if(blocking_severity.is_none()))
}

fn preference(session: &mut Session, value: &Path) -> Result<Preference, String> {
    if value == Path::new("newer") {
        return Ok(Preference::Newer);
    }
    let (project, target) = session.project_and_target_of(value)?;
    // A file that an earlier run removed is accepted, so that the same command can be run again.
    let has_existed = || {
        project
            .view
            .history()
            .is_some_and(|history| !history.starting_with(&target.path).is_empty())
    };
    match target.path.is_empty() || project.view.has(&target.path) || has_existed() {
        true => Ok(Preference::Path(project.view.real_path_even_if_missing(&target.path))),
        false => Err(format!(
            "--prefer {} does not exist: give a document, a folder or `newer`",
            quoted_path(value)
        )),
    }
}

/// Adds a choice for each disagreement, by the first preference that decides it or else by asking. Returns whether all
/// are settled. Those that are not are printed.
fn settle(
    unsettled: &[Disagreement],
    root: &Path,
    preferences: &[Preference],
    choices: &mut Choices,
    out: &mut Output,
) -> bool {
    let ranges: Vec<_> = unsettled
        .iter()
        .map(|item| {
            item.versions
                .each_ref()
                .map(|version| (version.file.as_str(), version.lines))
        })
        .collect();
    let newer_versions = parallel::map(&ranges, |ranges| newer_of(root, *ranges));
    let (can_ask, mut open_count) = (io::stdin().is_terminal() && io::stderr().is_terminal(), 0);
    for (disagreement, newer) in unsettled.iter().zip(newer_versions) {
        let preferred = preferences.iter().find_map(|preference| match preference {
            Preference::Newer => newer,
            Preference::Path(preferred) => match disagreement
                .versions
                .each_ref()
                .map(|version| path::contains(preferred, &version.file))
            {
                [true, false] => Some(0),
                [false, true] => Some(1),
                _ => None,
            },
        });
        let page = reports::unify::disagreement(disagreement, newer);
        match preferred
            .map(Choice::Keep)
            .or_else(|| can_ask.then(|| ask(disagreement, &page)).flatten())
        {
            Some(choice) => drop(choices.insert(disagreement.versions.clone(), choice)),
            None if can_ask => return false,
            None => {
                open_count += 1;
                out.page(&page);
            }
        }
    }
    if open_count > 0 {
        out.page(&[Block::Closing(format!(
            "Nothing was written, because of {}. Run this in a terminal to choose for each, or give `--prefer newer` or `--prefer PATH`. Of several, the first that decides wins.",
            count(open_count, "disagreement")
        ))]);
    }
    open_count == 0
}

/// Asks at the terminal which version stays. Returns `None` if the user quits.
fn ask(disagreement: &Disagreement, page: &[Block]) -> Option<Choice> {
    progress::stop();
    terminal::plain(page).lines().for_each(print_stderr);
    let [one, other] = disagreement.versions.each_ref().map(|version| code(&version.file));
    let both = if disagreement.can_keep_both { ", (b) both" } else { "" };
    loop {
        print_stderr(&format!(
            "Keep (1) {one}, (2) {other}{both}, or (q) quit and write nothing?"
        ));
        match io::stdin().lines().next()?.ok()?.trim() {
            "1" => return Some(Choice::Keep(0)),
            "2" => return Some(Choice::Keep(1)),
            "b" if disagreement.can_keep_both => return Some(Choice::KeepBoth),
            "q" => return None,
            _ => {}
        }
    }
}

/// Prints the conflicts, and the files that would lose text that git does not have. Returns whether there are any.
fn report_obstacles(plan: &UnifyPlan, project: &Project) -> bool {
    let messages = reports::unify::obstacles(plan, &unify::uncommitted_losses(&project.root.path, &plan.changes));
    messages
        .iter()
        .for_each(|message| print_stderr(&format!("refused: {message}")));
    !messages.is_empty()
}

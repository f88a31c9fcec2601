//! The `show` command, which prints the rules for some paths or for a git change.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::analysis::answer::Answer;
use crate::analysis::index::privacy;
use crate::analysis::report::review::Review;
use crate::analysis::report::show;
use crate::analysis::resolve;
use crate::cli::args::{ReportFormat, ShowOptions};
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::{Project, Session};
use crate::cli::{Outcome, Verdict};
use crate::host::changes::Changes;
use crate::host::git_change::{GitChange, NewState, OldState};
use crate::model::Target;
use crate::render::{json, markdown, reasons, reports, terminal};

pub fn run(options: &ShowOptions, out: &mut Output) -> Outcome {
    let mut session = Session::with_optional_personal_files(&options.project)?;
    // Markdown is meant for a pull request, so it must not include text from private files.
    session.is_output_for_others = options.format == ReportFormat::Markdown;
    let (project, targets, changes) = targets(&mut session, options)?;
    let view = changes.as_ref().map_or(&project.view, |changes| &changes.after);
    let (mut review, mut warnings, mut is_valid) = (Review::default(), BTreeSet::new(), true);
    for target in &targets {
        let mut answer = resolve::resolve(view, target, &session.filters(&project, target, &options.filters)?);
        if session.is_output_for_others {
            answer
                .chains
                .iter_mut()
                .for_each(|chain| privacy::drop_private(view, chain));
        }
        let active_count = answer
            .chains
            .iter()
            .filter(|chain| answer.is_tool_active(chain.tool))
            .count();
        let is_as_one_agent_gets_it = options.paths.len() == 1 && active_count <= 1;
        let entries = answer
            .documents_of_active_tools()
            .iter()
            .map(|row| row.entry.clone())
            .collect();
        review.add(view, target.display_path(), entries, is_as_one_agent_gets_it);
        changes.iter().for_each(|changes| review.add_mentions(changes, &answer));
        warnings.extend(loading_warnings(&answer));
        is_valid &= answer.is_valid();
    }
    changes.iter().try_for_each(Changes::check_git_provided_all_files)?;
    let entries = Vec::from_iter(review.documents.iter().map(|document| &document.entry));
    let budgeted_text = show::within_budget(
        &entries,
        options.budget_lines.unwrap_or(usize::MAX),
        reports::show::line_cost,
    );
    match options.format {
        ReportFormat::Text => {
            let mentions = terminal::plain(&reports::show::mention_blocks(&review));
            let gap = if mentions.is_empty() { "" } else { "\n" };
            out.machine_readable(&format!("{mentions}{gap}{}", reports::show::text(&budgeted_text)));
        }
        ReportFormat::Json => out.json(json::show::report(&review, &budgeted_text)),
        ReportFormat::Markdown => out.machine_readable(&markdown::for_comment(&reports::show::review_page(
            &review,
            &budgeted_text,
        ))),
    }
    match &targets[..] {
        [] => print_stderr("No file has changed."),
        [target] if entries.is_empty() => {
            print_stderr(&format!("No rule document applies to `{}`.", target.display_path()))
        }
        _ if entries.is_empty() => print_stderr("No rule document applies to these files."),
        _ if !budgeted_text.fits => print_stderr(
            "warning: --budget-lines is too small even for the names of the dropped documents; they are printed anyway",
        ),
        _ => {}
    }
    warnings.iter().for_each(|warning| print_stderr(warning));
    session.report_config_and_git_problems(out)?;
    Ok(Verdict::fine_if(is_valid))
}

/// A project, paths in it, and the change that they come from, if any.
type Selection = (Rc<Project>, Vec<Target>, Option<Changes>);

/// Returns what the options select.
fn targets(session: &mut Session, options: &ShowOptions) -> Result<Selection, String> {
    let located = options
        .paths
        .iter()
        .map(|path| session.agents_project_and_target_of(path, options.filters.from.as_ref()));
    let (projects, targets): (Vec<_>, Vec<_>) = located.collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
    if let Some(project) = projects.first() {
        return match projects.iter().all(|other| Rc::ptr_eq(other, project)) {
            true => Ok((project.clone(), targets, None)),
            false => Err("these paths are in different projects: run `show` for each".into()),
        };
    }
    let project = session.current_project()?;
    let start = options.base.clone().map_or(OldState::LastCommit, OldState::MergeBase);
    let end = options.head.clone().map_or(
        NewState::index_if_staged_else_working_tree(options.staged),
        NewState::Revision,
    );
    let is_private = |file: &str| privacy::why_private_file(&project.view, file).is_some();
    let change = GitChange::start(&project.root.path, start, end)?;
    let changes = Changes::without_untracked_private_files(&change, &project.view, is_private, |_| {})?;
    let targets = changes
        .paths
        .iter()
        .filter(|file| !changes.renames.contains_key(*file))
        .map(Target::file)
        .collect();
    Ok((project, targets, Some(changes)))
}

/// Warns about each tool that errors keep from resolving anything, and about each document that a tool rejects.
fn loading_warnings(answer: &Answer) -> impl Iterator<Item = String> {
    let first_problems = answer
        .tools_with_invalid_chains()
        .map(|(_, first_problem)| first_problem);
    first_problems.chain(answer.rejected_documents()).map(|excluded| {
        let verb = if excluded.reason.is_refusal() {
            "does not load"
        } else {
            "may or may not load"
        };
        format!(
            "warning: {} {verb} `{}`: {}",
            excluded.document.tool.name,
            excluded.document.path,
            reasons::exclusion_reason(excluded)
        )
    })
}

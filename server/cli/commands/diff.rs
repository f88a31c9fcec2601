//! The `diff` command, which reports the rules that each agent loses and gains through a change.

use crate::analysis::check::change;
use crate::analysis::compare::diff;
use crate::cli::args::{DiffOptions, ReportFormat};
use crate::cli::output::Output;
use crate::cli::session::Session;
use crate::cli::{Outcome, Verdict};
use crate::host::git_change::{GitChange, NewState, OldState};
use crate::render::page::{Block, Medium};
use crate::render::{json, markdown, reports};

pub fn run(options: &DiffOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.project)?;
    // Markdown is meant for a pull request, so it must not include text from private files.
    session.is_output_for_others = options.format == ReportFormat::Markdown;
    let project = session.current_project()?;
    let start = options.base.clone().map_or(OldState::LastCommit, OldState::MergeBase);
    let end = options.head.clone().map_or(
        NewState::index_if_staged_else_working_tree(options.staged),
        NewState::Revision,
    );
    let mut diff = diff::in_repository(
        &GitChange::start(&project.root.path, start, end)?,
        &project.view,
        change::new_findings,
    )?;
    diff.accept(&session.document_paths(&options.accept)?);
    let mut page = reports::diff::page(&diff, Medium::Terminal);
    match options.format {
        ReportFormat::Json => out.json(json::diff::report(&diff)),
        ReportFormat::Text => out.page(&page),
        ReportFormat::Markdown => {
            page.splice(
                ..0,
                (!diff.by_cause.is_empty() || !diff.findings.is_empty())
                    .then(|| Block::Title(reports::diff::TITLE.into())),
            );
            out.machine_readable(&markdown::for_comment(&page));
        }
    }
    session.report_config_and_git_problems(out)?;
    let mut kinds = diff.unaccepted_changes().map(|change| change.kind.name());
    Ok(Verdict::fine_if(
        !kinds.any(|kind| options.fail_on.iter().any(|failing| failing == kind)),
    ))
}

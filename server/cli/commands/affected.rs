//! The `affected` command, which lists the documents that are affected by the changes since a git commit.

use crate::analysis::report::affected;
use crate::cli::args::{AffectedOptions, ReportFormat};
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::Session;
use crate::cli::{Outcome, Verdict};
use crate::host::changes::Changes;
use crate::host::git_change::{GitChange, NewState, OldState};
use crate::render::reports::affected::NO_DOCUMENTS_MESSAGE;
use crate::render::{self, json, reports};

pub fn run(options: &AffectedOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.project)?;
    let project = session.current_project()?;
    let start = options.base.clone().map_or(OldState::LastCommit, OldState::MergeBase);
    let end = NewState::index_if_staged_else_working_tree(options.staged);
    let changes = Changes::in_checkout(&GitChange::start(&project.root.path, start, end)?, &project.view)?;
    let report = affected::affected(&changes);
    changes.check_git_provided_all_files()?;
    let page = reports::affected::page(&report);
    let no_links = |_: &str, _: usize| String::new();
    match options.format {
        ReportFormat::Json => out.json(json::affected::report(&report)),
        ReportFormat::Text if page.is_empty() => print_stderr(NO_DOCUMENTS_MESSAGE),
        ReportFormat::Text => out.page(&page),
        ReportFormat::Markdown if page.is_empty() => out.machine_readable(&format!("{NO_DOCUMENTS_MESSAGE}\n")),
        ReportFormat::Markdown => out.machine_readable(&render::markdown::write(&page, &no_links)),
    }
    session.report_config_and_git_problems(out)?;
    Ok(Verdict::fine_if(report.tools_with_invalid_chains.is_empty()))
}

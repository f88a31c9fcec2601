//! The `drift` command, which reports where the agents' rules differ.

use crate::analysis::compare::drift::Drift;
use crate::cli::args::{DriftOptions, ReportFormat};
use crate::cli::output::Output;
use crate::cli::session::Session;
use crate::cli::{Outcome, Verdict};
use crate::render::page::{Length, Medium};
use crate::render::{json, markdown, reports};

pub fn run(options: &DriftOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.project)?;
    // Markdown is meant for a pull request, so it must not include text from private files.
    session.is_output_for_others = options.format == ReportFormat::Markdown;
    let drift = Drift::of(&session.current_project()?.view);
    let page = || {
        reports::drift::page(
            &drift,
            Medium::Terminal,
            if options.all { Length::Whole } else { Length::Short },
        )
    };
    match options.format {
        ReportFormat::Json => out.json(json::drift::report(&drift)),
        ReportFormat::Text => out.page(&page()),
        ReportFormat::Markdown => out.machine_readable(&markdown::for_comment(&page())),
    }
    session.report_config_and_git_problems(out)?;
    Ok(Verdict::fine_if(!options.check || !drift.fails_check()))
}

//! The `map` command, which draws the project's folders with their documents and context sizes.

use super::nothing_found;
use crate::analysis::report::map;
use crate::cli::args::{MapOptions, OutputFormat};
use crate::cli::output::Output;
use crate::cli::session::Session;
use crate::cli::{Outcome, Verdict};
use crate::render::{json, reports};

pub fn run(options: &MapOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.common.project)?;
    let project = session.current_project()?;
    let folders = map::map(&project.view);
    match options.common.format {
        OutputFormat::Json => out.json(json::map::report(&folders)),
        OutputFormat::Text if folders.iter().all(|folder| folder.added_documents.is_empty()) => {
            out.page(&nothing_found(&project, "that load in"))
        }
        OutputFormat::Text => out.page(&reports::map::page(&folders, options.all)),
    }
    session.report_config_and_git_problems(out)?;
    Ok(Verdict::Fine)
}

//! The `list` command, which lists every document with its tools, scope, size and state.

use super::nothing_found;
use crate::analysis::report::{audit, list};
use crate::cli::args::{ListOptions, OutputFormat};
use crate::cli::output::Output;
use crate::cli::session::Session;
use crate::cli::{Outcome, Verdict};
use crate::render::json;
use crate::render::page::Block;
use crate::render::reports::listing;

pub fn run(
    ListOptions {
        unreached,
        common: options,
    }: &ListOptions,
    out: &mut Output,
) -> Outcome {
    let mut session = Session::with_optional_personal_files(&options.project)?;
    let project = session.current_project()?;
    let documents = if *unreached {
        audit::audit(&project.view).unreached
    } else {
        list::list(&project.view)
    };
    match options.format {
        OutputFormat::Text if documents.is_empty() && *unreached => out.page(&[Block::text(
            "Every rule document that is meant to load does so for some file.",
        )]),
        OutputFormat::Text if documents.is_empty() => out.page(&nothing_found(&project, "in")),
        OutputFormat::Text => out.page(&listing::page(&documents)),
        OutputFormat::Json => out.json(json::list::report(&documents)),
    }
    session.report_config_and_git_problems(out)?;
    Ok(Verdict::Fine)
}

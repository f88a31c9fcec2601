//! The `rules` command, which lists Majordomus's effective rules.

use super::print_errors;
use crate::cli::args::{Format, Overview};
use crate::cli::output::Output;
use crate::cli::session::{Session, shown};
use crate::cli::{Outcome, Verdict};
use crate::render::page::Block;
use crate::render::{json, reports};
use crate::tools::majordomus;

pub fn run(options: &Overview, out: &mut Output) -> Outcome {
    let project = Session::new(&options.project)?.current()?;
    let found = majordomus::rules::rule_set(&project.view);
    let set = found.clone().unwrap_or_default();
    match options.format {
        Format::Json => out.json(json::rules::report(&set)),
        Format::Text if found.is_none() => {
            out.page(&[Block::text(format!(
                "There are no rules: {} has no Majordomus layer.",
                shown(&project.root.path)
            ))]);
        }
        Format::Text if set.is_valid() => out.page(&reports::rules::page(&set)),
        Format::Text => print_errors(&project, set.errors(), out),
    }
    Ok(Verdict::fine_if(set.is_valid()))
}

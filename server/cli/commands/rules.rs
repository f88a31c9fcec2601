//! The `rules` command, which lists the rules that are in effect for the tool Majordomus.

use super::print_errors;
use crate::cli::args::{OutputFormat, ProjectReportOptions};
use crate::cli::output::Output;
use crate::cli::session::{Session, quoted_path};
use crate::cli::{Outcome, Verdict};
use crate::render::page::Block;
use crate::render::{json, reports};
use crate::tools::majordomus;

pub fn run(options: &ProjectReportOptions, out: &mut Output) -> Outcome {
    let project = Session::new(&options.project)?.current_project()?;
    let loaded_rule_set = majordomus::rules::rule_set(&project.view);
    let rule_set = loaded_rule_set.clone().unwrap_or_default();
    match options.format {
        OutputFormat::Json => out.json(json::rules::report(&rule_set)),
        OutputFormat::Text if loaded_rule_set.is_none() => {
            out.page(&[Block::text(format!(
                "There are no rules: {} is not set up for Majordomus.",
                quoted_path(&project.root.path)
            ))]);
        }
        OutputFormat::Text if rule_set.is_valid() => out.page(&reports::rules::page(&rule_set)),
        OutputFormat::Text => print_errors(&project, rule_set.errors(), out),
    }
    Ok(Verdict::fine_if(rule_set.is_valid()))
}

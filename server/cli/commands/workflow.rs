//! The `workflow` command, which shows a graph of tasks for the tool Elowen as stages of tasks that can run in
//! parallel.

use super::print_errors;
use crate::cli::args::{WorkflowFormat, WorkflowOptions};
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::{Session, quoted_path};
use crate::cli::{Outcome, Verdict};
use crate::render::{json, reports};
use crate::tools::elowen;

pub fn run(options: &WorkflowOptions, out: &mut Output) -> Outcome {
    let (project, target) = Session::new(&options.project)?.project_and_target_of(&options.file)?;
    let file = quoted_path(&options.file);
    let Some(workflow) = elowen::workflow::read(&project.view, &target.path) else {
        return Err(match project.view.text(&target.path) {
            Some(_) => format!("{file} is not an Elowen workflow: no node in it has a `task`"),
            None => format!("{file} cannot be read: name a JSON file in UTF-8, inside the project"),
        });
    };
    let error = workflow
        .document
        .diagnostics
        .iter()
        .find(|diagnostic| diagnostic.is_error());
    match (options.format, error) {
        (WorkflowFormat::Json, _) => out.json(json::workflow::report(&workflow)),
        (WorkflowFormat::Text, None) => out.page(&reports::workflow::page(&workflow)),
        (WorkflowFormat::Text, Some(_)) => print_errors(&project, workflow.document.diagnostics.iter(), out),
        (WorkflowFormat::Mermaid, None) => out.machine_readable(&reports::workflow::mermaid(&workflow)),
        (WorkflowFormat::Mermaid, Some(error)) => print_stderr(&format!("{file}: {}", error.full_message())),
    }
    Ok(Verdict::fine_if(workflow.document.loads()))
}

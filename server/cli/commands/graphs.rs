//! `rules` and `workflow`, which belong to one tool each and call its loader directly.

use crate::cli::args::{Format, Overview, WorkflowFormat, WorkflowOptions};
use crate::cli::output::{Output, tell};
use crate::cli::session::{Project, Session, shown};
use crate::cli::{Outcome, Verdict};
use crate::model::Diagnostic;
use crate::render::page::Block;
use crate::render::{self, diagnostics};
use crate::tools::{elowen, majordomus};

pub fn rules(options: &Overview, out: &mut Output) -> Outcome {
    let project = Session::new(&options.project)?.current()?;
    let found = majordomus::rules::rule_set(&project.view);
    let set = found.clone().unwrap_or_default();
    match options.format {
        Format::Json => out.json(render::reports::rules::json(&set)),
        Format::Text if found.is_none() => {
            out.page(&[Block::text(format!(
                "There are no rules: {} has no Majordomus layer.",
                shown(&project.root.path)
            ))]);
        }
        Format::Text if set.is_valid() => out.page(&render::reports::rules::page(&set)),
        Format::Text => print_errors(&project, set.errors(), out),
    }
    Ok(Verdict::fine_if(set.is_valid()))
}

pub fn workflow(options: &WorkflowOptions, out: &mut Output) -> Outcome {
    let (project, target) = Session::new(&options.project)?.locate(&options.file)?;
    let file = shown(&options.file);
    let Some(workflow) = elowen::workflow::read(&project.view, &target.path) else {
        return Err(match project.view.text(&target.path) {
            Some(_) => format!("{file} is not an Elowen workflow: no node in it has a `task`"),
            None => format!("{file} cannot be read: name a JSON file in UTF-8, inside the project"),
        });
    };
    let error = workflow.document.diagnostics.iter().find(|found| found.is_error());
    match (options.format, error) {
        (WorkflowFormat::Json, _) => out.json(render::reports::workflow::json(&workflow)),
        (WorkflowFormat::Text, None) => out.page(&render::reports::workflow::page(&workflow)),
        (WorkflowFormat::Text, Some(_)) => print_errors(&project, workflow.document.diagnostics.iter(), out),
        (WorkflowFormat::Mermaid, None) => out.plain(&render::reports::workflow::mermaid(&workflow)),
        (WorkflowFormat::Mermaid, Some(error)) => tell(&format!("{file}: {}", error.full_message())),
    }
    Ok(Verdict::fine_if(workflow.document.loads()))
}

fn print_errors<'a>(project: &Project, found: impl Iterator<Item = &'a Diagnostic>, out: &mut Output) {
    let mut errors: Vec<_> = found.filter(|found| found.is_error()).cloned().collect();
    errors.sort_by(|a, b| (&a.path, a.span.start).cmp(&(&b.path, b.span.start)));
    for error in diagnostics::locate(&project.view, &errors, "") {
        out.styled(&diagnostics::folded_text(&[error]));
    }
    out.page(&[Block::text(format!("{}.", diagnostics::tally(&errors)))]);
}

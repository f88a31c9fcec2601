//! `resolve` and `explain`.

use serde_json::json;

use super::args::{ChainOptions, Format};
use super::output::Output;
use super::session::{Project, Session};
use super::{Outcome, Verdict, overview};
use crate::analysis::resolve::Answer;
use crate::analysis::{explain, resolve};
use crate::model::Filters;
use crate::render::page::{Block, Page};
use crate::render::{self, explanation, summary};

pub fn resolve(options: &ChainOptions, out: &mut Output) -> Outcome {
    answer_each(options, out, |project, answer, _, typed| {
        let mut page = summary::resolution(answer, typed);
        if options.paths.len() > 1 {
            page.insert(0, Block::Heading(answer.target.shown().into()));
        } else if answer.chains.is_empty() {
            page.extend(overview::nothing_found(project, "on the way to it from"));
        }
        page
    })
}

pub fn explain(options: &ChainOptions, out: &mut Output) -> Outcome {
    answer_each(options, out, |project, answer, filters, _| {
        let mut page =
            explanation::page(&explain::explain(&project.view, &answer.target, filters), &project.root.describe());
        if answer.chains.is_empty() {
            page.extend(overview::nothing_found(project, "on the way to it from"));
        }
        page
    })
}

fn answer_each(
    options: &ChainOptions,
    out: &mut Output,
    page_for: impl Fn(&Project, &Answer, &Filters, &str) -> Page,
) -> Outcome {
    let mut session = Session::new(&options.project)?;
    let (mut page, mut results, mut is_valid) = (Vec::new(), Vec::new(), true);
    for typed in &options.paths {
        let (project, target) = session.locate(typed)?;
        let filters = session.filters(&project, &options.filters)?;
        let answer = resolve::resolve(&project.view, &target, &filters);
        is_valid &= answer.is_valid();
        match options.format {
            Format::Text => page.extend(page_for(&project, &answer, &filters, &typed.to_string_lossy())),
            Format::Json => results.push(render::json::answer(&answer)),
        }
    }
    match options.format {
        Format::Text => out.page(&page),
        Format::Json => out.json(json!({"results": results})),
    }
    session.mention_config_mistakes();
    Ok(Verdict::fine_if(is_valid))
}

//! `resolve`, `explain` and `show`.

use serde_json::json;

use super::overview;
use crate::analysis::answer::Answer;
use crate::analysis::report::show;
use crate::analysis::resolve::{self, catalog, explain, rule_search};
use crate::cli::args::{ChainOptions, ExplainOptions, Format, ShowOptions};
use crate::cli::output::{Output, tell};
use crate::cli::session::{Project, Session};
use crate::cli::{Outcome, Verdict};
use crate::model::Filters;
use crate::render::page::{Block, Medium, Page};
use crate::render::reports::{explanation, summary};
use crate::render::{self, reasons};

pub fn resolve(options: &ChainOptions, out: &mut Output) -> Outcome {
    answer_each(options, out, |project, answer, _, typed| {
        let mut page = summary::resolution(answer, typed);
        let path = &answer.target.path;
        if !path.is_empty() && !project.view.has(path) && !project.view.is_unfetched(path) {
            page.push(Block::faint("This path does not exist yet."));
        }
        if options.paths.len() > 1 {
            page.insert(0, Block::Heading(answer.target.shown().into()));
        } else if answer.chains.is_empty() {
            page.extend(overview::nothing_found(project, "on the way to it from"));
        }
        page
    })
}

pub fn explain(ExplainOptions { chains, rule }: &ExplainOptions, out: &mut Output) -> Outcome {
    if rule.is_some() && matches!(chains.format, Format::Json) {
        return Err("--rule answers only in text: leave out --format, or filter the JSON".into());
    }
    answer_each(chains, out, |project, answer, filters, _| {
        if let Some(words) = rule {
            let found = rule_search::search(&project.view, answer, words);
            return render::reports::rule_search::page(&found, &answer.target, words);
        }
        let mut page = explanation::page(
            &explain::explain(&project.view, &answer.target, filters),
            &project.root.describe(),
            Medium::Terminal,
        );
        if answer.chains.is_empty() {
            page.extend(overview::nothing_found(project, "on the way to it from"));
        }
        page
    })
}

pub fn show(options: &ShowOptions, out: &mut Output) -> Outcome {
    let mut session = Session::for_user(&options.project)?;
    let (project, target) = session.locate(&options.path)?;
    let answer = resolve::resolve(
        &project.view,
        &target,
        &session.filters(&project, &target, &options.filters)?,
    );
    let rows = answer.rows();
    let briefing = show::within_budget(
        &rows,
        options.budget_lines.unwrap_or(usize::MAX),
        render::reports::show::line_cost,
    );
    match options.format {
        Format::Text => out.plain(&render::reports::show::text(&briefing)),
        Format::Json => out.json(render::json::briefing(&briefing)),
    }
    if rows.is_empty() {
        tell(&format!("No document governs `{}`.", target.shown()));
    } else if !briefing.fits {
        tell(
            "warning: the budget does not hold even the names of the dropped documents; they are printed all the same",
        );
    }
    for out in answer.invalid().map(|(_, first)| first).chain(answer.troubled()) {
        let verb = if out.reason.is_refusal() {
            "refuses"
        } else {
            "may or may not load"
        };
        tell(&format!(
            "warning: {} {verb} `{}`: {}",
            out.document.tool.name,
            out.document.path,
            reasons::left_out(out)
        ));
    }
    session.finish(out)?;
    Ok(Verdict::fine_if(answer.is_valid()))
}

fn answer_each(
    options: &ChainOptions,
    out: &mut Output,
    page_for: impl Fn(&Project, &Answer, &Filters, &str) -> Page,
) -> Outcome {
    let mut session = Session::for_user(&options.project)?;
    let (mut page, mut results, mut is_valid) = (Vec::new(), Vec::new(), true);
    for typed in &options.paths {
        let (project, target) = session.locate(typed)?;
        let filters = session.filters(&project, &target, &options.filters)?;
        let answer = resolve::resolve(&project.view, &target, &filters);
        is_valid &= answer.is_valid();
        match options.format {
            Format::Text => page.extend(page_for(&project, &answer, &filters, &typed.to_string_lossy())),
            Format::Json => {
                let result = results.push_mut(render::json::answer(
                    &answer,
                    &catalog::for_answer(&project.view, &answer, &filters),
                ));
                if let Some(asked) = session.as_typed(&project, typed).filter(|asked| *asked != target.path) {
                    result["real_path"] = std::mem::replace(&mut result["path"], asked.into());
                }
            }
        }
    }
    match options.format {
        Format::Text => out.page(&page),
        Format::Json => out.json(json!({"results": results})),
    }
    session.finish(out)?;
    Ok(Verdict::fine_if(is_valid))
}

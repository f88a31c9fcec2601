//! `diff`, `drift` and `audit`.

use super::overview;
use crate::analysis::compare::diff;
use crate::analysis::compare::drift::Drift;
use crate::analysis::report::audit;
use crate::cli::args::{DiffOptions, DriftOptions, Format, Overview, ProjectOptions, ReportFormat};
use crate::cli::output::{Output, tell};
use crate::cli::session::Session;
use crate::cli::{Outcome, Verdict};
use crate::host::git::changes::{End, Start};
use crate::host::root::Basis;
use crate::render::page::{Block, Medium};
use crate::render::reports::drift::Length;
use crate::render::{self, markdown};

pub fn diff(options: &DiffOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.project)?;
    session.is_published = options.format == ReportFormat::Markdown;
    let project = session.current()?;
    let start = options.base.clone().map_or(Start::LastCommit, Start::MergeBase);
    let end = options
        .head
        .clone()
        .map_or(End::index_if(options.staged), End::Revision);
    let diff = diff::in_repository(&project.root.path, &project.view, &start, &end)?;
    let mut page = render::reports::diff::page(&diff, Medium::Terminal);
    match options.format {
        ReportFormat::Json => out.json(render::reports::diff::json(&diff)),
        ReportFormat::Text => out.page(&page),
        ReportFormat::Markdown => {
            page.splice(
                ..0,
                (!diff.by_cause.is_empty()).then(|| Block::Title(render::reports::diff::TITLE.into())),
            );
            out.plain(&markdown::for_comment(&page));
        }
    }
    session.finish(out)?;
    Ok(Verdict::fine_if(options.fail_on.is_none() || !diff.has_loss()))
}

pub fn drift(options: &DriftOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.project)?;
    session.is_published = options.format == ReportFormat::Markdown;
    let drift = Drift::of(&session.current()?.view);
    let page = || render::reports::drift::page(&drift, if options.all { Length::Whole } else { Length::Short });
    match options.format {
        ReportFormat::Json => out.json(render::reports::drift::json(&drift)),
        ReportFormat::Text => out.page(&page()),
        ReportFormat::Markdown => out.plain(&markdown::for_comment(&page())),
    }
    session.finish(out)?;
    Ok(Verdict::fine_if(!options.check || !drift.fails_check()))
}

pub fn audit(options: &Overview, out: &mut Output) -> Outcome {
    let mut session = Session::for_user(&options.project)?;
    let project = session.current()?;
    let audit = audit::audit(&project.view);
    match options.format {
        Format::Json => out.json(render::reports::audit::json(&audit)),
        Format::Text if audit.documents == 0 => out.page(&overview::nothing_found(&project, "in")),
        Format::Text => out.page(&render::reports::audit::page(&audit, Medium::Terminal)),
    }
    if let Err(doubt) = session.finish(out) {
        tell(&format!("warning: {doubt}"));
    }
    Ok(Verdict::Fine)
}

/// What bare `whichrules` does. Outside a project there is no telling how large the working folder is.
pub fn audit_here(options: Overview) -> Option<Overview> {
    if options.project.root.is_some() {
        return Some(options);
    }
    let basis = Session::new(&ProjectOptions::default())
        .and_then(|mut session| session.current())
        .ok()?
        .root
        .basis;
    (basis != Basis::Fallback).then_some(options)
}

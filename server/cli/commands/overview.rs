//! Commands about a project as a whole.

use serde_json::{Value, json};

use crate::analysis::index::inventory::Inventory;
use crate::analysis::report::{affected, governed, list, map};
use crate::cli::args::{AffectedOptions, Format, GovernedOptions, MapOptions, Overview, ReportFormat};
use crate::cli::output::{Output, tell};
use crate::cli::session::{Project, Session, shown};
use crate::cli::{Outcome, Verdict};
use crate::db::Pace;
use crate::host::git::changes::{Changes, Start};
use crate::render;
use crate::render::page::Page;
use crate::render::reports::affected::NOTHING;
use crate::render::reports::{listing, summary};

pub fn list(options: &Overview, out: &mut Output) -> Outcome {
    let mut session = Session::for_user(&options.project)?;
    let project = session.current()?;
    let documents = list::list(&project.view);
    match options.format {
        Format::Text if documents.is_empty() => out.page(&nothing_found(&project, "in")),
        Format::Text => out.page(&listing::page(&documents)),
        Format::Json => out.json(json!({"documents": documents.iter().map(render::json::listed).collect::<Value>()})),
    }
    session.finish(out)?;
    Ok(Verdict::Fine)
}

pub fn affected(options: &AffectedOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.project)?;
    let project = session.current()?;
    let start = options.base.clone().map_or(Start::LastCommit, Start::MergeBase);
    let changes = Changes::in_checkout(&project.root.path, &project.view, &start, options.staged)?;
    let report = affected::affected(&changes);
    changes.check_complete()?;
    let page = render::reports::affected::page(&report);
    match options.format {
        ReportFormat::Json => out.json(render::reports::affected::json(&report)),
        ReportFormat::Text if page.is_empty() => tell(NOTHING),
        ReportFormat::Text => out.page(&page),
        ReportFormat::Markdown if page.is_empty() => out.plain(&format!("{NOTHING}\n")),
        ReportFormat::Markdown => out.plain(&render::markdown::write(&page, &|_, _| String::new())),
    }
    session.finish(out)?;
    Ok(Verdict::fine_if(report.invalid.is_empty()))
}

pub fn governed(options: &GovernedOptions, out: &mut Output) -> Outcome {
    let (project, target) = Session::new(&options.common.project)?.locate(&options.document)?;
    let search = governed::Search::new(
        &project.view,
        &Inventory::take(&project.view, [target.folder()]),
        &target.path,
        usize::MAX,
    );
    let mut search = search.ok_or_else(|| {
        format!(
            "{} is no document of an active tool: `whichrules list` names them",
            shown(&options.document)
        )
    })?;
    Pace::finish(|pace| search.run(&project.view, pace));
    search.files.sort_unstable();
    match options.common.format {
        Format::Json => out.json(json!({"files": search.files})),
        Format::Text if search.files.is_empty() => {
            tell("It governs no file: `whichrules list` shows its state and scope.")
        }
        Format::Text => out.plain(
            &search
                .files
                .iter()
                .map(|file| format!("{}\n", render::terminal::inert(file)))
                .collect::<String>(),
        ),
    }
    Ok(Verdict::Fine)
}

pub fn map(options: &MapOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.common.project)?;
    let project = session.current()?;
    let folders = map::map(&project.view);
    match options.common.format {
        Format::Json => out.json(render::reports::map::json(&folders)),
        Format::Text if folders.iter().all(|folder| folder.adds.is_empty()) => {
            out.page(&nothing_found(&project, "that load in"))
        }
        Format::Text => out.page(&render::reports::map::page(&folders, options.all)),
    }
    session.finish(out)?;
    Ok(Verdict::Fine)
}

/// `preposition` leads to the root's name.
pub fn nothing_found(project: &Project, preposition: &str) -> Page {
    summary::nothing_found(&format!("{preposition} {}", project.root.describe()))
}

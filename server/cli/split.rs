//! `split`.

use super::args::SplitOptions;
use super::output::{Output, tell};
use super::session::{Session, shown};
use super::{Outcome, Verdict, fix};
use crate::analysis::mend::sections::{self, Section};
use crate::analysis::mend::split;
use crate::model::Source;
use crate::model::words::{argument, shortened, size};
use crate::project::View;
use crate::render::page::{Block, Cell};
use crate::render::{mending, plans};

pub fn run(options: &SplitOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.project)?;
    let (project, target) = session.locate(&options.document)?;
    let (view, document) = (&project.view, shown(&options.document));
    let source = view
        .text(&target.path)
        .ok_or_else(|| format!("{document} is no text file in UTF-8: name a rule document"))?;
    let all = sections::sections(&source.text);
    let Some(heading) = &options.section else {
        out.page(&listing(view, &source, &all));
        return Ok(Verdict::Fine);
    };
    let section = sections::named(&all, heading)
        .map_err(|cause| format!("{cause}: `whichrules split {}` lists them", argument(&target.path)))?;
    let shapes = split::shapes_of(view, &options.paths)
        .ok_or("a glob leaves the project, or is too long: give globs from the root, such as `src/**`")?;
    let plan = match split::split(view, &source, section, shapes) {
        Ok(plan) => plan,
        Err(refusal) => {
            tell(&format!(
                "Nothing was written: {}.",
                mending::refusal(&refusal, &source.real)
            ));
            return Ok(Verdict::Problems);
        }
    };
    let is_refused = plan.needs_force() && !options.force;
    for harm in mending::split_harms(&plan) {
        tell(&format!("warning: {harm}"));
    }
    if options.diff {
        for change in &plan.changes {
            out.verbatim(&plans::patch(change, &change.file));
        }
        mending::split_result(&plan).iter().for_each(|line| tell(line));
    } else if is_refused {
        tell("Nothing was written. `--force` moves it all the same.");
    } else {
        fix::apply(&project, &plan.changes).map_err(|error| fix::failure(&error))?;
        let mut page = mending::changes(&plan.changes, true);
        page.extend(mending::split_result(&plan).into_iter().map(Block::text));
        out.page(&page);
    }
    Ok(Verdict::fine_if(!is_refused))
}

fn listing(view: &View, source: &Source, all: &[Section]) -> Vec<Block> {
    let top = all.iter().map(|section| section.level).min().unwrap_or(1);
    let row = |section: &Section| {
        let scope = sections::suggested_scope(view, &source.real, &source.text[section.span.clone()]);
        vec![
            Cell::Faint(section.line.to_string()),
            Cell::Text(format!(
                "{}{}",
                "  ".repeat(section.level - top),
                shortened(&section.title, 56)
            )),
            Cell::Text(size(section.span.len() as u64)),
            Cell::Text(scope.join(" ")),
        ]
    };
    if all.is_empty() {
        return vec![Block::text("It has no headings, so there is no section to move.")];
    }
    let table = Block::Table {
        header: ["Line", "Section", "Size", "Scope that its paths suggest"]
            .map(String::from)
            .into(),
        rows: all.iter().map(row).collect(),
    };
    vec![
        table,
        Block::faint("To move one, add `--section HEADING --paths GLOB...`."),
    ]
}

//! The `split` command, which lists a document's sections or moves one into scoped rules.

use crate::analysis::edit::split::outline::{self, Subtree};
use crate::analysis::edit::split::{self};
use crate::cli::args::SplitOptions;
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::{Session, quoted_path};
use crate::cli::{Outcome, Verdict, write};
use crate::db::View;
use crate::model::Source;
use crate::model::words::{code, format_token_estimate, quoted_shell_argument, shortened};
use crate::render::page::{Block, Cell};
use crate::render::{patch, reports};

pub fn run(options: &SplitOptions, out: &mut Output) -> Outcome {
    write::recover_interrupted_write()?;
    let mut session = Session::new(&options.project)?;
    let (project, target) = session.project_and_target_of(&options.document)?;
    let (view, document) = (&project.view, quoted_path(&options.document));
    let source = view.text(&target.path).ok_or_else(|| {
        let cause = if view.has(&target.path) {
            "is not a UTF-8 text file"
        } else {
            "does not exist"
        };
        format!("{document} {cause}: name a rule document")
    })?;
    let sections = outline::sections_with_subsections(&source.real, &source.text);
    let Some(heading) = &options.section else {
        out.page(&section_table(view, &source, &sections));
        return Ok(Verdict::Fine);
    };
    let section = outline::find(&sections, heading).map_err(|cause| {
        format!(
            "{cause}: `whichrules split {}` lists them",
            quoted_shell_argument(&target.path)
        )
    })?;
    // Parse the globs into a form that does not depend on any tool's pattern syntax.
    let patterns = split::parse_scope_globs(view, &options.paths).ok_or(
        "a glob leaves the project, starts with `!`, or is too long: give globs from the root, such as `src/**`",
    )?;
    let plan = match split::split(view, &source, section, patterns) {
        Ok(plan) => plan,
        Err(refusal) => {
            print_stderr(&format!(
                "Nothing was written: {}.",
                reports::split::refusal(&refusal, &source.real)
            ));
            return Ok(Verdict::Problems);
        }
    };
    let blocking_severity =
        write::report_regressions(|weight| reports::split::regressions(&plan, weight), options.force);
    if options.diff {
        for change in &plan.changes {
            out.project_text(&patch::patch(change, &change.file));
        }
        reports::split::outcome_sentences(&plan)
            .iter()
            .for_each(|line| print_stderr(line));
    } else if let Some(blocking_severity) = blocking_severity {
        write::print_refusal(blocking_severity);
    } else {
        write::apply(&project, &plan.changes).map_err(|error| patch::describe_write_error(&error))?;
        let mut page = patch::list(&plan.changes, /* is_written */ true);
        page.extend(reports::split::outcome_sentences(&plan).into_iter().map(Block::text));
        out.page(&page);
    }
    Ok(Verdict::fine_if(blocking_severity.is_none()))
}

/// Lists a document's sections, each with its subsections' size included and the scope that the paths in it suggest.
fn section_table(view: &View, source: &Source, sections: &[Subtree]) -> Vec<Block> {
    let top_level = sections.iter().map(|section| section.level).min().unwrap_or(1);
    let existing_rules = outline::scoped_rules_with_sections(view, &source.text, sections);
    let row = |(index, section): (usize, &Subtree)| {
        let scope = match existing_rules.get(&index) {
            Some((rule, patterns)) => format!(
                "{}  ({} has it already, so this only removes it here)",
                patterns.join(" "),
                code(rule)
            ),
            None => outline::suggested_scope(view, &source.real, &source.text[section.span.clone()]).join(" "),
        };
        vec![
            Cell::Faint(section.line.to_string()),
            Cell::Text(format!(
                "{}{}",
                "  ".repeat(section.level - top_level),
                shortened(&section.title, 56)
            )),
            Cell::Text(format_token_estimate(section.span.len() as u64)),
            Cell::Text(scope),
        ]
    };
    if sections.is_empty() {
        return vec![Block::text("It has no headings, so there is no section to move.")];
    }
    let table = Block::Table {
        header: ["Line", "Section", "Size", "Suggested --paths"]
            .map(String::from)
            .into(),
        rows: sections.iter().enumerate().map(row).collect(),
    };
    vec![
        table,
        Block::faint("To move one, add `--section HEADING --paths GLOB...`."),
    ]
}

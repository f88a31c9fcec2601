//! The `explain` command, which says why each document is loaded or left out for a path.

use super::nothing_found;
use super::resolve::answer_each;
use crate::analysis::report::rule_search;
use crate::analysis::resolve::{catalog, explain};
use crate::cli::Outcome;
use crate::cli::args::{ExplainOptions, OutputFormat};
use crate::cli::output::Output;
use crate::render::page::{Block, Length, Medium};
use crate::render::reports::{self, explanation};

pub fn run(
    ExplainOptions {
        chains,
        rule,
        all,
        recorded,
    }: &ExplainOptions,
    out: &mut Output,
) -> Outcome {
    if *recorded {
        return super::usage::explain_recorded(chains, out);
    }
    if rule.is_some() && matches!(chains.format, OutputFormat::Json) {
        return Err("--rule supports only text output: leave out --format, or filter the JSON".into());
    }
    answer_each(chains, out, |project, answer, filters, _| {
        if let Some(search_text) = rule {
            let catalogs = catalog::for_answer(&project.view, answer, filters);
            let search = rule_search::search(&project.view, answer, &catalogs, search_text);
            return reports::rule_search::page(&search, answer, search_text);
        }
        let mut page = explanation::page(
            &project.view,
            &explain::explain(&project.view, &answer.target, filters),
            &project.root.describe(),
            Medium::Terminal,
            if *all { Length::Whole } else { Length::Short },
        );
        if chains.paths.len() > 1 {
            page.insert(0, Block::Title(answer.target.display_path().into()));
        }
        if answer.chains.is_empty() {
            page.extend(nothing_found(project, "for this path in"));
            page.push(Block::text(
                "A document in another folder governs only that folder. `whichrules list` shows them all.",
            ));
        }
        page
    })
}

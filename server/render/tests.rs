//! Tests that the views of one answer agree, and that text fits a terminal.

use proptest::prelude::*;

use super::page::{Block, Cell, Length, Medium};
use super::reports::{explanation, hover, summary};
use super::{problems, terminal};
use crate::analysis::ide::rules::GoverningRules;
use crate::analysis::ide::{key_rules, mentions};
use crate::analysis::resolve::explain::explain;
use crate::analysis::tests::any_project;
use crate::model::{Filters, Target};
use crate::syntax::path;
use crate::testing::config_with_case_count;

/// Returns the number before "rule document" in a view's first line, or 0 if there is none.
fn document_count(view: &str) -> usize {
    let before = view.lines().next().and_then(|line| line.split_once(" rule document"));
    before
        .and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok())
        .unwrap_or(0)
}

proptest! {
    #![proptest_config(config_with_case_count(100))]

    #[test]
    fn every_view_gives_the_same_counts_and_names_the_same_problems(sample in any_project()) {
        let view = sample.view();
        for file in sample.paths().into_iter().take(8) {
            let explained = explain(&view, &Target::file(&file), &Filters::default());
            let answer = &explained.answer;
            let rules = GoverningRules::of(&view, answer);
            let key_rules = key_rules::choose(&rules, &mentions::in_file(&view, answer, &rules), &file);
            let hover = terminal::plain(&hover::key_rules_hover(answer, &rules, &key_rules, &[]).unwrap_or_default());
            let page = terminal::plain(&explanation::page(&view, &explained, "", Medium::Terminal, Length::Short));
            let resolved = terminal::plain(&summary::resolution(answer, &file));
            let lens = summary::lens_title(answer, None).unwrap_or_default();
            for shown in [&lens, &summary::status(answer), &hover, &page, &resolved] {
                prop_assert_eq!(document_count(shown), answer.documents_of_active_tools().len(), "{}", shown);
                for count in problems::counts(&answer.problems) {
                    prop_assert!(shown.contains(&count), "{count} is not in {shown}");
                }
            }
            let verdict = page.lines().next().unwrap_or_default();
            for shown in [&lens, &hover, verdict, &resolved] {
                prop_assert_eq!(shown.contains('⚠'), !answer.problems.is_empty(), "{}", shown);
            }
            for (index, problem) in answer.problems.iter().enumerate() {
                let place = format!("{}:{}", problem.path, problem.line);
                prop_assert!(page.contains(&place) && resolved.contains(&place), "{place} in {page} and {resolved}");
                prop_assert!(index >= 3 || hover.contains(path::name(&problem.path)), "{place} in {hover}");
            }
        }
    }
}

#[test]
fn prose_wraps_and_paths_and_commands_stay_whole() {
    let (file, command) = (
        "a folder/with a very long name/AGENTS.md",
        "`whichrules sync --from a --to b`",
    );
    let page = [Block::Paragraph(vec![
        Cell::Text(format!("Some words that do not fit on one line: run {command} on")),
        Cell::file(file, 1),
    ])];
    let drawn = anstream::adapter::strip_str(&terminal::draw(&page, 24)).to_string();
    assert_eq!(
        drawn,
        format!("Some words that do not\n  fit on one line: run\n  {command}\n  on\n  {file}\n")
    );
}

//! Tests for the comparison engine, on two snapshots of one tool and on several tools.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::diff::{self, Kind};
use super::{Attribution, Basis, Comparison, Partition, Texts};
use crate::analysis::resolve::file_classes::FileClasses;
use crate::analysis::tests::any_project;
use crate::testing::{MDC, RULE, Sample, scoped, seeded};
use crate::tools;

/// Returns the old and the new lines that `diff` shows for an edit of `CLAUDE.md`.
fn shown(before: &str, after: &str) -> Vec<(Vec<String>, Vec<String>)> {
    let [before, after] = [before, after].map(|text| Sample::of("claude").file("CLAUDE.md", text));
    let changes = diff::diff(&before.changes_to(&after, &BTreeMap::new())).by_section;
    let lines = |change: &diff::Change| {
        let side = |side: usize| {
            change
                .hunks
                .iter()
                .flat_map(|hunk| &hunk[side])
                .map(|line| line.text.clone())
                .collect()
        };
        (side(0), side(1))
    };
    changes.iter().map(lines).collect()
}

#[test]
fn context_order_nesting_emphasis_and_code_all_count() {
    for (before, after) in [
        (
            "## Never\n- Push.\n- A.\n## Always\n- B.\n",
            "## Never\n- A.\n## Always\n- B.\n- Push.\n",
        ),
        ("## Never\n- Push.\n", "## Always\n- Push.\n"),
        (
            "## Never\n### Git\n- Push.\n## Always\n",
            "## Never\n## Always\n### Git\n- Push.\n",
        ),
        ("1. Build.\n1. Ship.\n", "1. Ship.\n1. Build.\n"),
        ("## A\nOne.\n## B\nTwo.\n", "## B\nTwo.\n## A\nOne.\n"),
        ("- Never:\n  - Push.\n", "- Never:\n- Push.\n"),
        ("Use ~~tabs~~.\n", "Use tabs.\n"),
        ("```py\nif a:\n    b()\n```\n", "```py\nif a:\nb()\n```\n"),
        ("- Ask.\n- Ask.\n", "- Ask.\n"),
        ("# Never push\n", "# Always push\n"),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n", "| a | b |\n|---|---|\n| 2 | 1 |\n"),
        ("See [it](a.md).\n", "See [it](b.md).\n"),
    ] {
        assert!(!shown(before, after).is_empty(), "{before:?} to {after:?}");
    }
}

#[test]
fn only_the_listed_differences_do_not_count() {
    let text = "# CLAUDE.md\n\n## Style\n\n- One long\n  line.\n\nSee [it](docs/a.md).\n";
    for same in [
        text.replace('\n', "\r\n"),
        text.replace('\n', " \n"),
        text.replace("\n\n", "\n\n\n"),
        text.replace("long\n  line", "long line"),
        text.replace("- ", "* "),
        text.replace("## ", "### "),
        text.replace("docs/", "./docs/"),
        text.replace("# CLAUDE.md\n\n", ""),
    ] {
        assert_eq!(shown(text, &same), [], "{same:?}");
    }
}

#[test]
fn an_edit_shows_the_old_line_and_the_new_one() {
    assert_eq!(
        shown(
            "## Tests\n- Use jest.\n- Be quick.\n",
            "## Tests\n- Use vitest.\n- Be quick.\n"
        ),
        [(vec!["- Use jest.".into()], vec!["- Use vitest.".into()])]
    );
}

#[test]
fn a_renamed_file_is_compared_with_itself_and_a_new_one_with_nothing() {
    let before = Sample::of("claude")
        .file(RULE, scoped(&["database/**"]))
        .files("database/a.sql database/b.sql");
    let after = before.clone().moved("database", "db");
    assert!(
        diff::diff(&before.changes_to(&after, &BTreeMap::new()))
            .by_cause
            .is_empty()
    );
    let renames = BTreeMap::from([("database/a.sql".into(), "db/a.sql".into())]);
    let change = diff::diff(&before.changes_to(&after, &renames)).by_cause.remove(0);
    assert_eq!(
        (change.kind, change.files.examples),
        (Kind::Lost, vec!["db/a.sql".into()])
    );
}

#[test]
fn a_budget_that_cuts_a_section_loses_it() {
    let before = Sample::of("codex").file("AGENTS.md", "- one\n- two\n");
    let after = before.clone().file(".codex/config.toml", "project_doc_max_bytes = 6");
    assert!(diff::diff(&before.changes_to(&after, &BTreeMap::new())).has_loss());
}

#[test]
fn any_number_of_tools_are_compared_at_once() {
    let sample = Sample::default().file(RULE, scoped(&["*.ts"])).files("a.ts src/b.ts");
    let view = sample.file(MDC, "---\nglobs: *.ts\n---\nA rule.\n").view();
    let sides = ["claude", "cursor", "codex"].map(|id| FileClasses::everywhere(tools::by_id(id).unwrap()));
    let partition = Partition::of_tools(&view, sides.into(), &view.tree().folders);
    let comparison = Comparison::new(partition, Texts::new(&view, &view, BTreeMap::new()), Basis::AcrossTools);
    let mut lacking = BTreeMap::new();
    for difference in comparison.differences(&[0, 1, 2], Attribution::WidestDocument) {
        for file in comparison.partition.files_of(difference.groups).examples {
            lacking.insert(file, [0, 1, 2].map(|side| difference.lacking.has(side)));
        }
    }
    assert_eq!(
        Vec::from_iter(lacking),
        [
            ("a.ts".into(), [false, false, true]),
            ("src/b.ts".into(), [false, true, true])
        ]
    );
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_snapshot_compared_with_itself_gives_nothing(sample in any_project()) {
        let changes = diff::diff(&sample.changes_to(&sample.clone(), &BTreeMap::new())).by_section;
        prop_assert!(changes.is_empty(), "{changes:?}");
    }
}

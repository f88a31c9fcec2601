//! Tests for the comparison engine, on two snapshots of one tool and on several tools.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::diff::{self, ChangeKind};
use super::{Attribution, Comparison, ComparisonKind, Partition, Texts};
use crate::analysis::resolve::file_classes::FileClasses;
use crate::analysis::tests::any_project;
use crate::testing::{CLAUDE_RULE_PATH, CURSOR_RULE_PATH, Sample, config_with_case_count, rule_text_with_patterns};
use crate::tools;

/// Returns the old and the new lines that `diff` shows for an edit of `CLAUDE.md`.
fn changed_lines(before: &str, after: &str) -> Vec<(Vec<String>, Vec<String>)> {
    let [before, after] = [before, after].map(|text| Sample::of("claude").file("CLAUDE.md", text));
    let changes = diff::diff(&before.changes_to(&after, &BTreeMap::new())).by_section;
    let old_and_new_lines = |change: &diff::Change| {
        let lines_of_version = |version: usize| {
            change
                .hunks
                .iter()
                .flat_map(|hunk| &hunk[version])
                .map(|line| line.text.clone())
                .collect()
        };
        (lines_of_version(0), lines_of_version(1))
    };
    changes.iter().map(old_and_new_lines).collect()
}

#[test]
fn edits_to_headings_order_nesting_emphasis_and_code_are_changes() {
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
        assert!(!changed_lines(before, after).is_empty(), "{before:?} to {after:?}");
    }
}

#[test]
fn reformatting_is_not_a_change() {
    let text = "# CLAUDE.md\n\n## Style\n\n- One long\n  line.\n\nSee [it](docs/a.md).\n";
    for reformatted in [
        text.replace('\n', "\r\n"),
        text.replace('\n', " \n"),
        text.replace("\n\n", "\n\n\n"),
        text.replace("long\n  line", "long line"),
        text.replace("- ", "* "),
        text.replace("## ", "### "),
        text.replace("docs/", "./docs/"),
        text.replace("# CLAUDE.md\n\n", ""),
    ] {
        assert_eq!(changed_lines(text, &reformatted), [], "{reformatted:?}");
    }
}

#[test]
fn an_edit_shows_the_old_line_and_the_new_one() {
    assert_eq!(
        changed_lines(
            "## Tests\n- Use jest.\n- Be quick.\n",
            "## Tests\n- Use vitest.\n- Be quick.\n"
        ),
        [(vec!["- Use jest.".into()], vec!["- Use vitest.".into()])]
    );
}

#[test]
fn a_moved_file_loses_a_rule_only_if_the_move_is_known_as_a_rename() {
    let before = Sample::of("claude")
        .file(CLAUDE_RULE_PATH, rule_text_with_patterns(&["database/**"]))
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
        (ChangeKind::Lost, vec!["db/a.sql".into()])
    );
}

#[test]
fn a_section_cut_by_a_size_limit_is_lost() {
    let before = Sample::of("codex").file("AGENTS.md", "- one\n- two\n");
    let after = before.clone().file(".codex/config.toml", "project_doc_max_bytes = 6");
    assert!(diff::diff(&before.changes_to(&after, &BTreeMap::new())).has_loss());
}

#[test]
fn any_number_of_tools_are_compared_at_once() {
    let sample = Sample::default()
        .file(CLAUDE_RULE_PATH, rule_text_with_patterns(&["*.ts"]))
        .files("a.ts src/b.ts");
    let view = sample.file(CURSOR_RULE_PATH, "---\nglobs: *.ts\n---\nA rule.\n").view();
    let sides = ["claude", "cursor", "codex"].map(|id| FileClasses::even_where_undetected(tools::by_id(id).unwrap()));
    let partition = Partition::of_tools(&view, sides.into(), &view.walked_folders().folders);
    let comparison = Comparison::new(
        partition,
        Texts::new(&view, &view, BTreeMap::new()),
        ComparisonKind::AcrossTools,
    );
    let mut lacking_sides_by_file = BTreeMap::new();
    for difference in comparison.differences(&[0, 1, 2], Attribution::OnlyWidestScopedDocument) {
        for file in comparison.partition.files_of(difference.groups).examples {
            lacking_sides_by_file.insert(file, [0, 1, 2].map(|side| difference.sides_without_text.has(side)));
        }
    }
    assert_eq!(
        // Each array says whether Claude Code, Cursor and Codex lack the rule for the file.
        Vec::from_iter(lacking_sides_by_file),
        [
            ("a.ts".into(), [false, false, true]),
            ("src/b.ts".into(), [false, true, true])
        ]
    );
}

proptest! {
    #![proptest_config(config_with_case_count(150))]

    #[test]
    fn a_snapshot_compared_with_itself_has_no_changes(sample in any_project()) {
        let changes = diff::diff(&sample.changes_to(&sample.clone(), &BTreeMap::new())).by_section;
        prop_assert!(changes.is_empty(), "{changes:?}");
    }
}

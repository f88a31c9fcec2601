//! Tests for the differences among a project's agents: text that only some agents get (gaps), copies that are no longer
//! equal (drifted copies), and text that one agent loads twice (repeats).
//!
//! `CLAUDE_RULE_PATH` is the path of a Claude Code rule, and `CURSOR_RULE_PATH` is the path of a Cursor rule.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use serde_json::{Value, json};

use super::Drift;
use crate::analysis::finding;
use crate::db::memory::MemoryEntry;
use crate::syntax::path;
use crate::testing::oracle::{self, any_project_with_numbered_rules};
use crate::testing::{CLAUDE_RULE_PATH, CURSOR_RULE_PATH, NONE, Sample, config_with_case_count};
use crate::{render, tools};

const TEXT: &str = "# Data\n- Use cents.\n- Use UTC.\n# Imports\n- Import from `@/db`.\n";

fn report(sample: &Sample) -> Value {
    serde_json::to_value(render::json::drift::report(&Drift::of(&sample.view()))).unwrap()
}

/// Returns each gap as `document section file-count cause`.
fn gaps(sample: &Sample) -> Vec<String> {
    let gap = |gap: &Value| {
        format!(
            "{} {} {} {}",
            gap["document"], gap["section"], gap["files"], gap["cause"]
        )
        .replace('"', "")
    };
    report(sample)["gaps"].as_array().unwrap().iter().map(gap).collect()
}

/// Returns the findings about duplicate text, each as `path: message`.
fn duplicate_messages(sample: &Sample) -> Vec<String> {
    sample
        .duplicate_text_diagnostics()
        .iter()
        .map(|found| format!("{}: {}", found.path, found.message))
        .collect()
}

fn fails_check(sample: &Sample) -> bool {
    Drift::of(&sample.view()).fails_check()
}

/// Returns a project with a Claude Code rule and a Cursor rule for the same files, with these bodies.
fn project_with_two_rules(claude_body: &str, cursor_body: &str) -> Sample {
    let sample = Sample::default().files("a.ts src/b.ts");
    let sample = sample.file(CLAUDE_RULE_PATH, format!("---\npaths: ['*.ts']\n---\n{claude_body}"));
    sample.file(CURSOR_RULE_PATH, format!("---\nglobs: **/*.ts\n---\n{cursor_body}"))
}

#[test]
fn copies_that_differ_only_in_formatting_have_not_drifted() {
    let resaved = format!("<!-- Generated. -->\n{}", TEXT.replace("- ", "*  ")).replace('\n', "\r\n");
    let sample = project_with_two_rules(
        &format!("{TEXT}\n[Guide](docs/a.md)"),
        &format!("{resaved}\n[Guide](mdc:docs/a.md)"),
    );
    assert_eq!(report(&sample), json!({"gaps": [], "copies": [], "repeats": []}));
}

#[test]
fn a_gap_names_a_copy_whose_patterns_miss_the_file() {
    let sample = project_with_two_rules(TEXT, TEXT).file(CURSOR_RULE_PATH, format!("---\nglobs: *.ts\n---\n{TEXT}"));
    assert_eq!(
        gaps(&sample),
        [format!(
            "{CLAUDE_RULE_PATH} null 1 Cursor: Cursor has a copy in `{CURSOR_RULE_PATH}`, but it is for `*.ts`"
        )]
    );
    assert!(fails_check(&sample));
}

#[test]
fn a_drifted_copy_reports_its_lines_unless_an_ignore_comment_accepts_it() {
    let drifted_text = TEXT.replace("@/db", "~/db");
    let sample = project_with_two_rules(TEXT, &drifted_text);
    assert_eq!(
        report(&sample)["copies"],
        json!([{"documents": [CLAUDE_RULE_PATH, CURSOR_RULE_PATH], "differing_lines": 2, "loaded_together": [], "lines": [[8], [8]]}])
    );
    assert_eq!(
        duplicate_messages(&sample),
        [format!(
            "{CURSOR_RULE_PATH}: This is a copy of `{CLAUDE_RULE_PATH}` that has drifted: they differ in 1 line"
        )]
    );
    const IGNORE_COMMENT: &str = "<!-- whichrules-ignore drift -->\n";
    for accepted in [
        format!("{IGNORE_COMMENT}{drifted_text}"),
        drifted_text.replace("# Imports", &format!("{IGNORE_COMMENT}# Imports")),
    ] {
        let sample = project_with_two_rules(TEXT, &accepted);
        assert_eq!(
            (gaps(&sample), duplicate_messages(&sample), fails_check(&sample)),
            (vec![], vec![], false)
        );
    }
    let with_comment_on_other_section = format!("{drifted_text}- Be kind.\n\n{IGNORE_COMMENT}# Other\nMore.\n");
    assert_eq!(
        report(&project_with_two_rules(
            &format!("{TEXT}- Be kind.\n"),
            &with_comment_on_other_section
        ))["copies"][0]["differing_lines"],
        2
    );
}

#[test]
fn only_the_code_block_lines_that_the_copy_lacks_are_reported() {
    let sample = project_with_two_rules(
        &format!("{TEXT}```\nnpm ci\nnpm test\n```\n"),
        &format!("{TEXT}```\nnpm ci\n```\n"),
    );
    assert_eq!(report(&sample)["copies"][0]["lines"], json!([[11], []]));
}

#[test]
fn a_repeat_is_a_whole_document_or_two_hundred_bytes() {
    let repeats = |shared: &str, rest: &str| {
        let sample = Sample::of("cursor").file("AGENTS.md", format!("{shared}\n\n# A\nOne.\n\nTwo.\n"));
        report(&sample.file("CLAUDE.md", format!("{shared}\n\n{rest}")))["repeats"].take()
    };
    let repeat = |bytes| json!([{"tool": "cursor", "documents": ["AGENTS.md", "CLAUDE.md"], "bytes": bytes}]);
    assert_eq!(repeats(&"x".repeat(199), "# B\nThree."), json!([]));
    assert_eq!(repeats(&"x".repeat(200), "# B\nThree."), repeat(200));
    assert_eq!(repeats("Short.", ""), repeat(6));
    let linked = Sample::of("cursor")
        .file(CURSOR_RULE_PATH, "---\nalwaysApply: true\n---\nText.")
        .link(".cursor/rules/s.mdc", "r.mdc");
    assert_eq!(
        duplicate_messages(&linked),
        [format!(
            ".cursor/rules/s.mdc: Cursor gets all of this document twice: `{CURSOR_RULE_PATH}` has the same text"
        )]
    );
}

#[test]
fn a_gap_fails_the_check_only_if_a_tool_in_use_could_be_given_the_text() {
    let base = Sample::default()
        .files("AGENTS.md src/a.ts")
        .file("CLAUDE.md", "@AGENTS.md\n");
    let scoped = |pattern| format!("---\npaths: ['{pattern}']\n---\nText.\n");
    let with_codex = base.clone().files(".codex/x");
    let with_gemini = base.clone().file("GEMINI.md", "@AGENTS.md\n");
    assert_eq!(gaps(&with_codex), NONE);
    assert!(
        !fails_check(&base.clone().file(CLAUDE_RULE_PATH, "Always."))
            && fails_check(&with_codex.clone().file(CLAUDE_RULE_PATH, "Always."))
    );
    assert!(!fails_check(
        &with_codex
            .clone()
            .file(CLAUDE_RULE_PATH, scoped("src/**"))
            .files("src/CLAUDE.md")
    ));
    assert!(fails_check(
        &with_gemini.clone().file(CLAUDE_RULE_PATH, scoped("src/**"))
    ));
    assert!(!fails_check(&with_gemini.file(CLAUDE_RULE_PATH, scoped("**/*.ts"))));
    let hook = r#"{"hooks": {"PostToolUse": [{"hooks": [{"command": "whichrules hook codex"}]}]}}"#;
    assert_eq!(
        gaps(
            &with_codex
                .file(CLAUDE_RULE_PATH, "Always.")
                .file(".codex/hooks.json", hook)
        ),
        NONE
    );
}

#[test]
fn a_git_ignored_document_is_compared_unless_it_is_personal() {
    let with_ignored_file = |file: &str| {
        let sample = Sample::default()
            .files("AGENTS.md .codex/x .claude/x")
            .file(".gitignore", file);
        sample.with(file, MemoryEntry::Untracked(b"Mine.".to_vec()))
    };
    assert_eq!(gaps(&with_ignored_file("CLAUDE.local.md")), NONE);
    assert_eq!(
        gaps(&with_ignored_file(CLAUDE_RULE_PATH)),
        [format!(
            "{CLAUDE_RULE_PATH} null 5 Codex: Codex does not read `.claude/rules/`"
        )]
    );
}

proptest! {
    #![proptest_config(config_with_case_count(200))]

    #[test]
    fn gaps_agree_with_resolving_every_file(sample in any_project_with_numbered_rules()) {
        // Remove any size limit, because the brute-force `oracle` does not model a section that is cut in two. A "rule"
        // below is a generated line such as `Rule3.`, which is alone in a section with the heading `S3`.
        let view = sample.file(".codex/config.toml", "").view();
        let mut expected = BTreeMap::<_, usize>::new();
        for file in oracle::files(&view) {
            let tools = oracle::tools_with_chain(&view, &file).into_iter().filter(|tool| *tool != "agents-md");
            let received: Vec<_> = tools.map(|tool| (tool, oracle::loaded_rule_lines(&view, tool, &file))).collect();
            let start_folder = |tool| {
                if tools::by_id(tool).unwrap().needs_start_in_folder() { path::parent(&file) } else { "" }
            };
            let received_in_folder: Vec<_> = received.iter()
                .map(|(tool, _)| (*tool, oracle::rule_lines_when_started_in(start_folder(tool), &view, tool, &file)))
                .collect();
            let all_rules = received_in_folder.iter().chain(&received).flat_map(|(_, rules)| rules);
            for rule in all_rules.collect::<BTreeSet<_>>() {
                // If no agent gets the rule when started at the root, use what each gets when started in the file's
                // folder.
                let is_received_at_root = received.iter().any(|(_, rules)| rules.contains(rule));
                let received = if is_received_at_root { &received } else { &received_in_folder };
                let (reaches, misses): (Vec<_>, Vec<_>) = received.iter().partition(|(_, rules)| rules.contains(rule));
                let [reaches, misses] = [reaches, misses].map(|tools| tools.iter().map(|(tool, _)| *tool).collect::<BTreeSet<_>>());
                if !misses.is_empty() {
                    *expected.entry((rule.clone(), reaches, misses)).or_default() += 1;
                }
            }
        }
        let mut actual = BTreeMap::<_, usize>::new();
        for gap in Drift::of(&view).gaps {
            let text = view.text(&gap.document).unwrap().text.clone();
            let is_rule_in_gap = |line: &&str| line.starts_with("Rule")
                && gap.section.as_ref().is_none_or(|title| line[4..] == format!("{}.", &title[1..]));
            for rule in text.lines().filter(is_rule_in_gap) {
                let reaches: BTreeSet<_> = gap.receiving_tools.iter().map(|tool| tool.id).collect();
                let misses: BTreeSet<_> = gap.misses.iter().map(|miss| miss.tool.id).collect();
                *actual.entry((rule.to_owned(), reaches, misses)).or_default() += gap.files.count;
            }
        }
        prop_assert_eq!(actual, expected);
    }

    #[test]
    fn copies_and_repeats_agree_with_resolving_every_file_and_with_check(sample in any_project_with_numbered_rules()) {
        let view = sample.view();
        let (mut copies, mut repeats) = (BTreeSet::new(), BTreeSet::new());
        let rule_lines = |text: &str| text.lines()
            .filter(|line| line.starts_with("Rule") && line.ends_with('.'))
            .map(String::from)
            .collect::<BTreeSet<_>>();
        for file in oracle::files(&view) {
            let answer = crate::analysis::resolve::resolve(&view, &crate::model::Target::file(file), &Default::default());
            let chains = answer.chains.iter().filter(|chain| chain.tool.id != "agents-md");
            let entries: Vec<_> = chains.flat_map(|chain| &chain.documents).collect();
            for (one, other) in entries.iter().flat_map(|one| entries.iter().map(move |other| (one, other))) {
                let pair = [one, other].map(|entry| entry.document.path.to_string());
                let [first, second] = [one, other].map(|entry| rule_lines(entry.document.text()));
                if pair[0] < pair[1] && first != second && 2 * first.intersection(&second).count() > first.len().max(second.len()) {
                    copies.insert(pair.clone());
                }
                let loaded_twice = &rule_lines(one.text()) & &rule_lines(other.text());
                if pair[0] < pair[1] && one.document.tool == other.document.tool
                    && !loaded_twice.is_empty() && (loaded_twice == first || loaded_twice == second)
                {
                    repeats.insert((one.document.tool.id, pair));
                }
            }
        }
        let drift = Drift::of(&view);
        let actual = drift.duplicates.drifted_copies.iter().map(|copies| copies.documents.each_ref().map(ToString::to_string));
        prop_assert_eq!(actual.collect::<BTreeSet<_>>(), copies);
        let actual = drift.duplicates.repeats.iter().flat_map(|repeat| {
            repeat.tools.iter().map(|tool| (tool.id, repeat.documents.each_ref().map(ToString::to_string)))
        });
        prop_assert_eq!(actual.collect::<BTreeSet<_>>(), repeats);
        prop_assert_eq!(sample.duplicate_text_diagnostics(), finding::merge(&drift.findings()));
    }
}

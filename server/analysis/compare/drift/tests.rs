//! Tests for the gaps, drifted copies and repeats among a project's agents.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use serde_json::{Value, json};

use super::Drift;
use crate::analysis::finding;
use crate::db::memory::Item;
use crate::syntax::path;
use crate::testing::oracle::{self, any_rules};
use crate::testing::{MDC, NONE, RULE, Sample, seeded};
use crate::{render, tools};

const TEXT: &str = "# Data\n- Use cents.\n- Use UTC.\n# Imports\n- Import from `@/db`.\n";

fn report(sample: &Sample) -> Value {
    serde_json::to_value(render::json::drift::report(&Drift::of(&sample.view()))).unwrap()
}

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

fn messages(sample: &Sample) -> Vec<String> {
    sample
        .overlaps()
        .iter()
        .map(|found| format!("{}: {}", found.path, found.message))
        .collect()
}

fn fails(sample: &Sample) -> bool {
    Drift::of(&sample.view()).fails_check()
}

fn duplicates(claude: &str, cursor: &str) -> Sample {
    let sample = Sample::default().files("a.ts src/b.ts");
    let sample = sample.file(RULE, format!("---\npaths: ['*.ts']\n---\n{claude}"));
    sample.file(MDC, format!("---\nglobs: **/*.ts\n---\n{cursor}"))
}

#[test]
fn twins_that_say_the_same_in_other_spellings_have_not_drifted() {
    let resaved = format!("<!-- Generated. -->\n{}", TEXT.replace("- ", "*  ")).replace('\n', "\r\n");
    let sample = duplicates(
        &format!("{TEXT}\n[Guide](docs/a.md)"),
        &format!("{resaved}\n[Guide](mdc:docs/a.md)"),
    );
    assert_eq!(report(&sample), json!({"gaps": [], "copies": [], "repeats": []}));
}

#[test]
fn a_gap_names_the_copy_that_was_meant_to_close_it() {
    let sample = duplicates(TEXT, TEXT).file(MDC, format!("---\nglobs: *.ts\n---\n{TEXT}"));
    assert_eq!(
        gaps(&sample),
        [format!(
            "{RULE} null 1 Cursor: there is a copy in `{MDC}`, but it is for `*.ts`"
        )]
    );
    assert!(fails(&sample));
}

#[test]
fn a_drifted_copy_has_its_lines_and_a_comment_accepts_it() {
    let other = TEXT.replace("@/db", "~/db");
    let sample = duplicates(TEXT, &other);
    assert_eq!(
        report(&sample)["copies"],
        json!([{"documents": [RULE, MDC], "differing_lines": 2, "loaded_together": [], "lines": [[8], [8]]}])
    );
    assert_eq!(
        messages(&sample),
        [format!(
            "{MDC}: This is a copy of `{RULE}` that has drifted: they differ in 1 line"
        )]
    );
    const MARKER: &str = "<!-- whichrules-ignore drift -->\n";
    for accepted in [
        format!("{MARKER}{other}"),
        other.replace("# Imports", &format!("{MARKER}# Imports")),
    ] {
        let sample = duplicates(TEXT, &accepted);
        assert_eq!(
            (gaps(&sample), messages(&sample), fails(&sample)),
            (vec![], vec![], false)
        );
    }
    let elsewhere = format!("{other}- Be kind.\n\n{MARKER}# Other\nMore.\n");
    assert_eq!(
        report(&duplicates(&format!("{TEXT}- Be kind.\n"), &elsewhere))["copies"][0]["differing_lines"],
        2
    );
}

#[test]
fn only_the_lines_of_a_block_that_the_twin_lacks_differ() {
    let sample = duplicates(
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
        .file(MDC, "---\nalwaysApply: true\n---\nText.")
        .link(".cursor/rules/s.mdc", "r.mdc");
    assert_eq!(
        messages(&linked),
        [format!(
            ".cursor/rules/s.mdc: Cursor gets all of this document twice: `{MDC}` has the same text"
        )]
    );
}

#[test]
fn only_what_a_tool_in_use_could_close_fails_the_check() {
    let base = Sample::default()
        .files("AGENTS.md src/a.ts")
        .file("CLAUDE.md", "@AGENTS.md\n");
    let scoped = |pattern| format!("---\npaths: ['{pattern}']\n---\nText.\n");
    let with_codex = base.clone().files(".codex/x");
    let with_gemini = base.clone().file("GEMINI.md", "@AGENTS.md\n");
    assert_eq!(gaps(&with_codex), NONE);
    assert!(!fails(&base.clone().file(RULE, "Always.")) && fails(&with_codex.clone().file(RULE, "Always.")));
    assert!(!fails(
        &with_codex.clone().file(RULE, scoped("src/**")).files("src/CLAUDE.md")
    ));
    assert!(fails(&with_gemini.clone().file(RULE, scoped("src/**"))));
    assert!(!fails(&with_gemini.file(RULE, scoped("**/*.ts"))));
    let hook = r#"{"hooks": {"PostToolUse": [{"hooks": [{"command": "whichrules hook codex"}]}]}}"#;
    assert_eq!(
        gaps(&with_codex.file(RULE, "Always.").file(".codex/hooks.json", hook)),
        NONE
    );
}

#[test]
fn an_ignored_document_counts_unless_it_is_personal() {
    let ignoring = |file: &str| {
        let sample = Sample::default()
            .files("AGENTS.md .codex/x .claude/x")
            .file(".gitignore", file);
        sample.with(file, Item::Untracked(b"Mine.".to_vec()))
    };
    assert_eq!(gaps(&ignoring("CLAUDE.local.md")), NONE);
    assert_eq!(
        gaps(&ignoring(RULE)),
        [format!("{RULE} null 5 Codex: it does not read `.claude/rules/`")]
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn gaps_agree_with_resolving_every_file(sample in any_rules()) {
        // The slow way does not know of sections that a size limit cuts in two.
        let view = sample.file(".codex/config.toml", "").view();
        let mut expected = BTreeMap::<_, usize>::new();
        for file in oracle::files(&view) {
            let tools = oracle::shown(&view, &file).into_iter().filter(|tool| *tool != "agents-md");
            let received: Vec<_> = tools.map(|tool| (tool, oracle::received(&view, tool, &file))).collect();
            let start = |tool| if tools::by_id(tool).unwrap().needs_start_in_folder() { path::parent(&file) } else { "" };
            let nearby: Vec<_> = received.iter().map(|(tool, _)| (*tool, oracle::received_from(start(tool), &view, tool, &file))).collect();
            for rule in nearby.iter().chain(&received).flat_map(|(_, rules)| rules).collect::<BTreeSet<_>>() {
                // Text that no agent gets from the root counts for those that get it when they start nearby.
                let received = if received.iter().any(|(_, rules)| rules.contains(rule)) { &received } else { &nearby };
                let (reaches, misses): (Vec<_>, Vec<_>) = received.iter().partition(|(_, rules)| rules.contains(rule));
                let [reaches, misses] = [reaches, misses].map(|tools| tools.iter().map(|(tool, _)| *tool).collect::<BTreeSet<_>>());
                if !misses.is_empty() {
                    *expected.entry((rule.clone(), reaches, misses)).or_default() += 1;
                }
            }
        }
        let mut found = BTreeMap::<_, usize>::new();
        for gap in Drift::of(&view).gaps {
            let text = view.text(&gap.document).unwrap().text.clone();
            let is_meant = |line: &&str| line.starts_with("Rule") && gap.section.as_ref().is_none_or(|title| line[4..] == format!("{}.", &title[1..]));
            for rule in text.lines().filter(is_meant) {
                let reaches: BTreeSet<_> = gap.reaches.iter().map(|tool| tool.id).collect();
                let misses: BTreeSet<_> = gap.misses.iter().map(|miss| miss.tool.id).collect();
                *found.entry((rule.to_owned(), reaches, misses)).or_default() += gap.files.count;
            }
        }
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn copies_and_repeats_agree_with_resolving_every_file_and_with_check(sample in any_rules()) {
        let view = sample.view();
        let (mut copies, mut repeats) = (BTreeSet::new(), BTreeSet::new());
        let rules = |text: &str| text.lines().filter(|line| line.starts_with("Rule") && line.ends_with('.')).map(String::from).collect::<BTreeSet<_>>();
        for file in oracle::files(&view) {
            let answer = crate::analysis::resolve::resolve(&view, &crate::model::Target::file(file), &Default::default());
            let chains = answer.chains.iter().filter(|chain| chain.tool.id != "agents-md");
            let entries: Vec<_> = chains.flat_map(|chain| &chain.documents).collect();
            for (one, other) in entries.iter().flat_map(|one| entries.iter().map(move |other| (one, other))) {
                let pair = [one, other].map(|entry| entry.document.path.to_string());
                let [first, second] = [one, other].map(|entry| rules(entry.document.text()));
                if pair[0] < pair[1] && first != second && 2 * first.intersection(&second).count() > first.len().max(second.len()) {
                    copies.insert(pair.clone());
                }
                let twice = &rules(one.text()) & &rules(other.text());
                if pair[0] < pair[1] && one.document.tool == other.document.tool && !twice.is_empty() && (twice == first || twice == second) {
                    repeats.insert((one.document.tool.id, pair));
                }
            }
        }
        let drift = Drift::of(&view);
        let found = drift.duplicates.copies.iter().map(|copies| copies.documents.each_ref().map(ToString::to_string));
        prop_assert_eq!(found.collect::<BTreeSet<_>>(), copies);
        let found = drift.duplicates.repeats.iter().flat_map(|repeat| {
            repeat.tools.iter().map(|tool| (tool.id, repeat.documents.each_ref().map(ToString::to_string)))
        });
        prop_assert_eq!(found.collect::<BTreeSet<_>>(), repeats);
        prop_assert_eq!(sample.overlaps(), finding::merge(&drift.findings()));
    }
}

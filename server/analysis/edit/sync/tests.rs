//! Tests for syncing one tool's rules to other tools.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::{Conflict, SyncPlan, sync};
use crate::analysis::compare::drift::Drift;
use crate::analysis::edit::rename::{Moves, plan_reference_updates};
use crate::analysis::edit::verify::RegressionSeverity;
use crate::render::{reports, terminal};
use crate::syntax::markdown::stamp;
use crate::testing::oracle::{any_project_with_numbered_rules, files, loaded_rule_lines, rule_lines_when_started_in};
use crate::testing::{Sample, config_with_case_count, rule_text_with_patterns};
use crate::tools;

const TARGETS: [&str; 6] = ["claude", "cursor", "copilot", "codex", "gemini", "elowen"];

/// Plans a sync from the tool with the id `from` to the tools in `to`, a comma-separated list of ids.
fn plan(sample: &Sample, from: &str, to: &str) -> SyncPlan {
    let targets: Vec<_> = to.split(',').map(|id| tools::by_id(id).unwrap()).collect();
    sync(&sample.view(), tools::by_id(from).unwrap(), &targets)
        .ok()
        .unwrap()
}

fn synced(sample: &Sample, from: &str, to: &str) -> Sample {
    sample.clone().changed(&plan(sample, from, to).changes)
}

/// Returns the terminal report of a sync.
fn sync_report(sample: &Sample, from: &str, to: &str) -> String {
    let page = reports::sync::page(&plan(sample, from, to), tools::by_id(from).unwrap().tool());
    terminal::plain(&page)
}

/// Returns the sentences for a plan's regressions of one severity.
fn regression_messages(plan: &SyncPlan, weight: RegressionSeverity) -> String {
    reports::regression::sentences(&plan.regressions, weight, &Default::default()).join("\n")
}

fn changed_paths(plan: &SyncPlan) -> Vec<&str> {
    plan.changes.iter().map(|change| change.file.as_str()).collect()
}

/// Returns a small project with one Claude Code rule that is scoped to `pattern`.
fn with_rule(pattern: &str) -> Sample {
    let rule = format!("---\npaths: ['{pattern}']\n---\nRule1. See [the guide](../../docs/guide.md).\n");
    Sample::default()
        .files("a.ts src/b.ts src/c.css docs/guide.md")
        .file(".claude/rules/ts.md", rule)
}

#[test]
fn patterns_are_translated_by_meaning() {
    for (claude, cursor) in [
        ("*.ts", "**/*.ts"),
        ("src/*.{ts,css}", "src/*.ts,src/*.css"),
        ("src/**", "**/src/**"),
        ("src/db/**", "src/db/**"),
    ] {
        let copy = synced(&with_rule(claude), "claude", "cursor").text(".cursor/rules/ts.mdc");
        assert!(copy.contains(&format!("\nglobs: {cursor}\n")), "{claude}: {copy}");
        assert!(
            sync_report(&with_rule(claude), "claude", "cursor")
                .starts_with("Cursor gets the same rules as Claude Code")
        );
    }
}

#[test]
fn an_import_is_preferred_to_a_copy_and_text_that_a_tool_already_reads_is_skipped() {
    let sample = Sample::default()
        .files("a.ts")
        .file("AGENTS.md", "Rule1.\n")
        .file("CLAUDE.md", "Rule2.\r\n");
    let plan = plan(&sample, "codex", "claude,cursor");
    assert_eq!(changed_paths(&plan), ["CLAUDE.md"]);
    assert_eq!(plan.changes[0].after, "@AGENTS.md\r\n\r\nRule2.\r\n");
    assert!(plan.conflicts.is_empty());
}

#[test]
fn a_tool_that_cannot_scope_is_not_given_scoped_text() {
    assert!(plan(&with_rule("*.ts"), "claude", "codex").changes.is_empty());
    let sync_report = sync_report(&with_rule("*.ts"), "claude", "codex");
    assert!(
        sync_report.contains("Codex still differs from Claude Code for 2 of"),
        "{sync_report}"
    );
    assert!(sync_report.contains("whichrules hook codex"), "{sync_report}");
}

#[test]
fn a_file_of_the_user_or_an_edited_copy_is_a_conflict() {
    let copy = ".cursor/rules/ts.mdc";
    let conflict = |sample: &Sample| plan(sample, "claude", "cursor").conflicts.get(copy).cloned();
    assert_eq!(
        conflict(&with_rule("*.ts").file(copy, rule_text_with_patterns(&["lib/**"]))),
        Some(Conflict::NotGenerated)
    );
    let after_sync = synced(&with_rule("*.ts"), "claude", "cursor");
    let edited = after_sync.clone().file(copy, after_sync.text(copy) + "Mine.\n");
    assert_eq!(conflict(&edited), Some(Conflict::Edited));
    assert_eq!(conflict(&edited.without(".claude/rules/ts.md")), Some(Conflict::Edited));

    let orphaned = plan(&after_sync.without(".claude/rules/ts.md"), "claude", "cursor");
    assert!(orphaned.conflicts.is_empty() && orphaned.changes[0].removes);
}

#[test]
fn a_checkout_with_other_line_ends_needs_no_second_run() {
    let after_sync = synced(&with_rule("*.ts"), "claude", "cursor,copilot");
    let on_windows = files(&after_sync.view())
        .iter()
        .fold(after_sync.clone(), |sample, file| {
            sample.file(file, after_sync.text(file).replace('\n', "\r\n"))
        });
    assert_eq!(changed_paths(&plan(&on_windows, "claude", "cursor,copilot")), [""; 0]);
}

#[test]
fn a_copy_is_stale_once_its_source_changes() {
    let after_sync = synced(&with_rule("*.ts"), "claude", "cursor");
    let is_stale = |sample: &Sample| sample.messages().iter().any(|message| message.contains("is stale"));
    assert!(!is_stale(&after_sync));
    let changed = after_sync.file(".claude/rules/ts.md", "---\npaths: ['*.ts']\n---\nRule2.\n");
    assert!(is_stale(&changed));
    assert!(!is_stale(&synced(&changed, "claude", "cursor")));
}

#[test]
fn a_copy_that_follows_a_move_stays_current() {
    let after_sync = synced(&with_rule("src/*.ts"), "claude", "cursor");
    let moves = Moves::planned(&after_sync.view(), &[("src".into(), "lib".into())]);
    let moved = after_sync
        .moved("src", "lib")
        .changed(&plan_reference_updates(&moves, &|_| true).changes);
    assert!(moved.text(".cursor/rules/ts.mdc").contains("lib/*.ts"));
    assert_eq!(changed_paths(&plan(&moved, "claude", "cursor")), [""; 0]);
}

#[test]
fn a_line_that_the_target_has_under_another_heading_is_copied_all_the_same() {
    let sample = Sample::default()
        .files("a.ts")
        .file(
            ".cursor/rules/old.mdc",
            "---\nalwaysApply: true\n---\n## Seeds\n\n- Never in production.\n",
        )
        .file(
            ".claude/rules/db.md",
            "## Resets\n\n- Ask first.\n- Never in production.\n",
        );
    let copy = synced(&sample, "claude", "cursor").text(".cursor/rules/db.mdc");
    assert!(copy.ends_with("- Ask first.\n- Never in production.\n"), "{copy}");
}

#[test]
fn an_import_is_added_outside_a_code_block_that_was_left_open() {
    let sample = Sample::default()
        .file("AGENTS.md", "Rule1.\n")
        .file("CLAUDE.md", "````sh\nmake\n");
    assert_eq!(
        synced(&sample, "codex", "claude").text("CLAUDE.md"),
        "@AGENTS.md\n\n````sh\nmake\n"
    );
}

#[test]
fn a_folder_with_brackets_in_its_name_is_matched_by_every_tool() {
    let sample = with_rule("app/\\[id\\]/**").files("app/[id]/page.tsx");
    let after_sync = synced(&sample, "claude", "cursor,elowen,copilot");
    for tool in ["cursor", "elowen", "copilot"] {
        assert!(
            !loaded_rule_lines(&after_sync.view(), tool, "app/[id]/page.tsx").is_empty(),
            "{tool}"
        );
    }
}

#[test]
fn a_target_follows_an_import_that_the_source_has_narrowed() {
    let sample = Sample::default()
        .files("a.ts src/b.ts")
        .file("docs/t.md", "Rule1.\n")
        .file("CLAUDE.md", "See @docs/t.md and @someone.\n");
    let narrowed = synced(&sample, "claude", "gemini")
        .file("CLAUDE.md", "Rule2.\n")
        .file("src/CLAUDE.md", "See @../docs/t.md\n");
    assert!(plan(&narrowed, "claude", "gemini").regressions.is_empty());
}

#[test]
fn a_skill_is_copied_for_the_tools_that_lack_it() {
    let sample = Sample::default()
        .files("a.ts .claude/skills/ship/steps.md")
        .file(
            ".claude/skills/ship/SKILL.md",
            "---\ndescription: Use when: ready\n---\nSee [steps](steps.md).\n",
        )
        .file(
            ".claude/skills/secret/SKILL.md",
            "---\ndisable-model-invocation: true\n---\nGo.\n",
        )
        .file(".codex/config.toml", "");
    let has_drift = |sample: &Sample| Drift::of(&sample.view()).fails_check();
    assert_eq!(
        changed_paths(&plan(&sample, "claude", "codex,cursor,gemini")),
        [".agents/skills/ship/SKILL.md"]
    );
    let after_sync = synced(&sample, "claude", "codex");
    assert!(
        after_sync
            .text(".agents/skills/ship/SKILL.md")
            .contains("(../../../.claude/skills/ship/steps.md)")
    );
    assert!(has_drift(&sample) && !has_drift(&after_sync));
    assert_eq!(changed_paths(&plan(&after_sync, "claude", "codex")), [""; 0]);
    assert!(plan(&after_sync.without(".claude/skills/ship/SKILL.md"), "claude", "codex").changes[0].removes);
}

#[test]
fn a_hidden_or_nested_skill_is_reported_and_not_copied() {
    let sample = Sample::default()
        .file(
            ".agents/skills/a/SKILL.md",
            "---\ndescription: d\ndisable-model-invocation: true\n---\n",
        )
        .file("src/.claude/skills/b/SKILL.md", "---\ndescription: d\n---\n");
    for (from, to) in [("codex", "claude"), ("claude", "codex")] {
        assert!(plan(&sample, from, to).changes.is_empty() && sync_report(&sample, from, to).contains("1 skill"));
    }
}

#[test]
fn a_personal_file_is_not_copied() {
    let sample = Sample::default().files("a.ts").file("CLAUDE.local.md", "Rule1.\n");
    assert_eq!(changed_paths(&plan(&sample, "claude", "cursor,gemini,codex")), [""; 0]);
}

#[test]
fn a_stamp_of_version_1_stays_readable() {
    let stored = "---\nglobs: a\n---\n<!-- whichrules-sync 1 from=claude to=cursor source=my%20rules/a.md,b.md \
        source-sum=0123456789ab sum=21d58071d612 (generated: edit the source, then run `whichrules sync`) -->\n\nText.\n";
    let found = stamp::find(stored).unwrap();
    assert_eq!(found.stamp.sources, ["my rules/a.md", "b.md"]);
    assert!(!found.is_edited);
    assert!(stamp::find(&stored.replace("Text", "Mine")).unwrap().is_edited);
    assert!(stamp::find(&stored.replace("-->", "--> Mine.")).unwrap().is_edited);
}

proptest! {
    #![proptest_config(config_with_case_count(25))]

    #[test]
    fn every_pair_of_tools_differs_only_as_reported(sample in any_project_with_numbered_rules(), source in prop::sample::select(&TARGETS[..])) {
        let pairs = TARGETS.iter().flat_map(|from| TARGETS.map(|to| (*from, to)));
        let other_pairs = tools::sync_target_ids().filter(|id| !TARGETS.contains(id)).flat_map(|id| [(source, id), (id, source)]);
        for (from, to) in pairs.chain(other_pairs).filter(|(from, to)| from != to) {
            let first = plan(&sample, from, to);
            let after_sync = sample.clone().changed(&first.changes);
            let (view, report) = (after_sync.view(), &first.remaining_differences_by_target[0]);
            let loaded_rules = |tool: &'static str, file: &str| {
                let start_in_folder = [from, tool].iter().all(|id| tools::by_id(id).unwrap().needs_start_in_folder());
                rule_lines_when_started_in(if start_in_folder { crate::syntax::path::parent(file) } else { "" }, &view, tool, file)
            };
            let differing: BTreeSet<String> = files(&view)
                .into_iter()
                .filter(|file| loaded_rules(from, file) != loaded_rules(to, file))
                .collect();
            prop_assert!(
                differing.len() <= report.differing_files,
                "{from} to {to}: {differing:?}, but {}", sync_report(&sample, from, to)
            );
            let second = plan(&after_sync, from, to);
            prop_assert!(second.changes.is_empty(), "{from} to {to}: {:?}, then {:?}", first.changes, second.changes);
        }
    }
}

#[test]
fn a_copy_for_junie_does_not_hide_its_existing_guidelines() {
    let plan = plan(
        &Sample::default().files(".junie/guidelines.md CLAUDE.md"),
        "claude",
        "junie",
    );
    assert_eq!(changed_paths(&plan), [".junie/guidelines/from-claude.md"]);
    assert!(plan.regressions.is_empty());
}

#[test]
fn a_loss_that_depends_on_unconfirmed_tool_behavior_is_labeled_unconfirmed() {
    let plan = plan(
        &Sample::default().files(".junie/guidelines.md CLAUDE.md"),
        "claude",
        "codex",
    );
    assert!(regression_messages(&plan, RegressionSeverity::NeedsForce).contains("unconfirmed"));
}

#[test]
fn a_copy_that_the_target_would_truncate_is_refused() {
    let text: String = (0..900).map(|number| format!("Rule number {number}.\n\n")).collect();
    let messages = regression_messages(
        &plan(&Sample::default().file("CLAUDE.md", text), "claude", "windsurf"),
        RegressionSeverity::Fatal,
    );
    assert!(messages.contains("11.7 KiB"), "{messages}");
}

#[test]
fn a_rule_whose_patterns_the_source_misreads_is_counted_and_not_copied() {
    let sample = Sample::default()
        .files("e2e/a.ts")
        .file(
            ".cursor/rules/misread.mdc",
            "---\nglobs: [\"**/e2e/**\", \"ci.yml\"]\n---\nOne.\n",
        )
        .file(".cursor/rules/manual.mdc", "---\nalwaysApply: false\n---\nTwo.\n");
    let plan = plan(&sample, "cursor", "claude");
    assert_eq!((plan.changes.len(), plan.manual_rule_count), (0, 2));
}

fn always_applied_rule(text: &str) -> String {
    format!("---\nalwaysApply: true\n---\n{text}")
}

fn two_rules() -> Sample {
    Sample::default()
        .files("a.ts")
        .file(".cursor/rules/a.mdc", always_applied_rule("Rule1.\n"))
        .file(".cursor/rules/b.mdc", always_applied_rule("Rule2.\n"))
}

#[test]
fn a_hand_written_near_copy_is_a_conflict_that_cannot_be_forced() {
    let shared_text = "# Git\n\nBe brief.\n\nNever do any of these:\n\n- Force-push.\n";
    let sample = Sample::default()
        .files("a.ts")
        .file(".claude/rules/mine.md", shared_text);
    let sample = sample.file(
        ".cursor/rules/git.mdc",
        always_applied_rule(&format!("{shared_text}- Commit secrets.\n")),
    );
    let conflicts = plan(&sample, "cursor", "claude").conflicts;
    let conflict = &conflicts[".claude/rules/mine.md"];
    assert!(matches!(conflict, Conflict::NearCopy { .. }) && !conflict.can_be_forced());
}

#[test]
fn a_document_is_copied_byte_for_byte() {
    let body = "<!-- Why. -->\nBanned:  \n\n\n* @acme/legacy\n\t* moment\n";
    let sample = Sample::default()
        .files("a.ts")
        .file(".cursor/rules/b.mdc", always_applied_rule(body));
    let after_sync = synced(&sample, "cursor", "claude");
    assert!(after_sync.text(".claude/rules/b.md").ends_with(body));
    assert_eq!(changed_paths(&plan(&after_sync, "cursor", "claude")), [""; 0]);
}

#[test]
fn a_word_that_the_target_would_take_for_an_import_is_reported() {
    let warnings = |text| {
        regression_messages(
            &plan(
                &Sample::default().file(".cursor/rules/b.mdc", always_applied_rule(text)),
                "cursor",
                "gemini",
            ),
            RegressionSeverity::Notice,
        )
    };
    assert!(warnings("Avoid @acme/legacy here.\n").contains("Put it in backticks"));
    assert_eq!(warnings("Avoid `@acme/legacy` here.\n"), "");
}

#[test]
fn a_copy_for_the_legacy_copilot_must_not_harm_the_current_one() {
    let plan = plan(&Sample::default().files("src/CLAUDE.md"), "claude", "copilot");
    assert!(
        regression_messages(&plan, RegressionSeverity::NeedsForce).starts_with("Copilot would get the same text twice")
    );
}

#[test]
fn an_import_that_is_copied_by_itself_keeps_its_context() {
    let sample = Sample::default()
        .file("CLAUDE.md", "## Git\n\nNever do these:\n\n@list.md\n")
        .file("list.md", "- Force-push.\n");
    let after_sync = synced(&sample, "claude", "cursor");
    let copy = after_sync.text(".cursor/rules/list.mdc");
    assert!(copy.contains("Imported under: Git > Never do these:"), "{copy}");
    assert_eq!(changed_paths(&plan(&after_sync, "claude", "cursor")), [""; 0]);
}

#[test]
fn joined_documents_have_a_boundary_and_an_import_stays_in_its_place() {
    let sample = Sample::default()
        .file("CLAUDE.md", "## Never\n\n@list.md\n\n## Always\n\n- Test.\n")
        .file("list.md", "- Drop tables.\n")
        .file(".claude/rules/z.md", "Be kind.\n");
    let joined = synced(&sample, "claude", "codex").text("AGENTS.md");
    let order = [
        "## Never",
        "- Drop tables.",
        "## Always",
        "# From .claude/rules/z.md",
        "Be kind.",
    ];
    assert!(
        order.map(|line| joined.find(line).expect(&joined)).is_sorted(),
        "{joined}"
    );
}

#[test]
fn a_copy_is_not_synced_back_to_the_tool_that_it_came_from() {
    let after_sync = synced(&with_rule("src/**"), "claude", "cursor");
    let edited = after_sync.file(".claude/rules/ts.md", "---\npaths: ['src/**']\n---\nRule2.\n");
    assert_eq!(changed_paths(&plan(&edited, "cursor", "claude")), [""; 0]);
}

#[test]
fn private_text_is_never_copied() {
    use crate::db::memory::MemoryEntry;
    let secret = || MemoryEntry::Untracked(b"Secret.\n".to_vec());
    let sample = Sample::default()
        .file("CLAUDE.md", "Rule1.\n\n@.git/config\n\n@notes.md\n")
        .file(".gitignore", "notes.md\n")
        .with(".git/config", secret())
        .with("notes.md", MemoryEntry::Untracked(b"Secret.\n\n@deeper.md\n".to_vec()))
        .file("deeper.md", "Secret too.\n");
    let changes = plan(&sample, "claude", "codex,kiro").changes;
    assert!(
        !changes.is_empty() && changes.iter().all(|change| !change.after.contains("Secret")),
        "{changes:?}"
    );
}

#[test]
fn targets_that_share_a_file_each_get_all_of_their_text() {
    let sample = two_rules();
    for (file, text) in [
        ("AGENTS.override.md", "Rule1.\n"),
        ("opencode.json", r#"{"instructions": [".cursor/rules/a.mdc"]}"#),
    ] {
        let after_sync = synced(&sample.clone().file(file, text), "cursor", "codex,opencode,pi");
        assert_eq!(
            Vec::from_iter(loaded_rule_lines(&after_sync.view(), "opencode", "a.ts")),
            ["Rule1.", "Rule2."]
        );
        assert_eq!(
            changed_paths(&plan(&after_sync, "cursor", "codex,opencode,pi")),
            [""; 0]
        );
    }
    let hidden = sample.file("AGENTS.override.md", "Rule1.\n");
    assert_eq!(changed_paths(&plan(&hidden, "cursor", "codex")), [""; 0]);
    assert!(sync_report(&hidden, "cursor", "codex").contains("it reads `AGENTS.override.md` instead"));
}

#[test]
fn the_copy_of_a_source_with_errors_is_kept() {
    const SOURCE: &str = ".cursor/rules/a.mdc";
    let after_sync = synced(
        &Sample::default()
            .files("a.ts")
            .file(SOURCE, always_applied_rule("Use café.\n")),
        "cursor",
        "kiro",
    );
    for faulty in [
        &b"---\nalwaysApply: true\nUse tea.\n"[..],
        b"---\nalwaysApply: true\n---\nUse caf\xe9 au lait.\n",
    ] {
        let broken = after_sync.clone().file(SOURCE, faulty);
        assert_eq!(changed_paths(&plan(&broken, "cursor", "kiro")), [""; 0]);
        assert!(sync_report(&broken, "cursor", "kiro").contains("`.kiro/steering/a.md` stays as it is"));
    }
    let manual = after_sync.file(
        SOURCE,
        "---\ndescription: On request.\nalwaysApply: false\n---\nUse café.\n",
    );
    assert!(plan(&manual, "cursor", "kiro").changes[0].removes);
}

#[test]
fn a_file_generated_inside_an_excluded_example_project_is_kept() {
    let example = synced(&Sample::default().files("CLAUDE.md"), "claude", "gemini");
    let sample = Sample::default()
        .files("CLAUDE.md examples/app/CLAUDE.md")
        .file("examples/app/GEMINI.md", example.text("GEMINI.md"))
        .file("whichrules.toml", "exclude = ['examples/**']\n");
    assert_eq!(changed_paths(&plan(&sample, "claude", "gemini")), ["GEMINI.md"]);
}

#[test]
fn a_skill_that_mentions_the_hiding_key_only_in_its_body_is_copied() {
    let skill = "---\nname: s\ndescription: D.\n---\n```\ndisable-model-invocation: true\n```\n";
    let sample = Sample::default().file(".claude/skills/s/SKILL.md", skill);
    assert_eq!(
        changed_paths(&plan(&sample, "claude", "codex")),
        [".agents/skills/s/SKILL.md"]
    );
}

#[test]
fn an_import_line_that_is_also_a_list_item_is_copied() {
    let sample = Sample::default().files("package.json docs/conventions");
    let sample = sample.file("CLAUDE.md", "Never edit:\n\n- @package.json\n\n@docs/conventions\n");
    assert!(
        synced(&sample, "claude", "codex")
            .text("AGENTS.md")
            .contains("Never edit:\n\n- @package.json\n")
    );
    assert!(sync_report(&sample, "claude", "codex").contains("Codex gets the same rules as Claude Code"));
}

#[test]
fn changing_the_copy_of_a_source_with_errors_is_a_conflict() {
    let shared =
        synced(&two_rules(), "cursor", "codex").file(".cursor/rules/b.mdc", "---\nalwaysApply: true\nRule2.\n");
    let unscoped = synced(&with_rule("src/*.ts"), "claude", "cursor");
    let unscoped = unscoped.clone().file(
        ".claude/rules/ts.md",
        unscoped
            .text(".claude/rules/ts.md")
            .replace("paths: ['src/*.ts']", "paths:\n  - 'src/*.ts"),
    );
    for plan in [plan(&shared, "cursor", "codex"), plan(&unscoped, "claude", "cursor")] {
        assert_eq!(
            Vec::from_iter(plan.conflicts.into_values()),
            [Conflict::UnreadableSource]
        );
        assert!(plan.copies_kept_for_unreadable_sources.is_empty());
    }
}

#[test]
fn no_agents_front_matter_is_part_of_a_rules_text() {
    for loader in crate::tools::ALL {
        let Some(format) = loader.sync_target().and_then(|target| target.rules.as_ref()) else {
            continue;
        };
        let file = format!("{}/a{}", format.folder, format.suffix);
        let text = (format.write_front_matter)(&["**/*.ts".into()]) + "A rule.\n";
        let chain = Sample::of(loader.tool().id).file(&file, text).chain("src/a.ts");
        assert_eq!(chain.documents[0].text().trim(), "A rule.", "{file}");
    }
}

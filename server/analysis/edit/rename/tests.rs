//! Tests for updating patterns, links, imports and paths after a move.

use proptest::prelude::*;

use super::{Moves, RenamePlan, plan_reference_updates};
use crate::analysis::edit::verify::RegressionKind;
use crate::testing::oracle::{any_project_with_numbered_rules, loaded_rule_lines};
use crate::testing::{CLAUDE_RULE_PATH, Sample, config_with_case_count, rule_text_with_patterns};
use crate::tools::majordomus::tests::{context_document, minimal_majordomus_project};

fn sample_project() -> Sample {
    Sample::default().files("a.ts src/b.ts src/db/d.ts src/db/e.sql docs/guide.md")
}

/// Moves `old` to `new`. Returns the project with its references updated, and the plan that updated them.
fn apply_move(sample: &Sample, old: &str, new: &str) -> (Sample, RenamePlan) {
    let followed = plan_reference_updates(&Moves::planned(&sample.view(), &[(old.into(), new.into())]), &|_| true);
    (sample.clone().moved(old, new).changed(&followed.changes), followed)
}

/// Returns the ids of the tools that the plan reports as losing text.
fn losing_tools(followed: &RenamePlan) -> Vec<&'static str> {
    let changes = followed.losses.iter().filter_map(|loss| match &loss.kind {
        RegressionKind::ReceivedTextChanges(change) => Some(change),
        _ => None,
    });
    changes.flat_map(|change| &change.tools).map(|tool| tool.id).collect()
}

#[test]
fn patterns_follow_in_their_own_quoting_and_dialect() {
    for (file, front_matter) in [
        (
            ".claude/rules/db.md",
            "paths:\r\n  - 'src/db/**'\r\n  - \"src/db/*.sql\"",
        ),
        (".cursor/rules/db.mdc", "globs: a.ts,src/db/**"),
        (
            ".github/instructions/db.instructions.md",
            "applyTo: \"src/db/**/*.{ts,sql}\"",
        ),
        (".elowen/rules/db.md", "paths: [src/db/**]"),
    ] {
        let text = format!("---\n{front_matter}\n---\nRule1.\n");
        let (updated, followed) = apply_move(&sample_project().file(file, &text), "src/db", "lib/store");
        assert_eq!(updated.text(file), text.replace("src/db", "lib/store"));
        assert!(followed.losses.is_empty());
    }
}

#[test]
fn links_imports_and_paths_follow() {
    let text = "See [it](docs/guide.md#top), `docs/guide.md` [this][g] and\n\n@docs/guide.md\n\n[g]: docs/guide.md\n";
    let (updated, _) = apply_move(&sample_project().file("CLAUDE.md", text), "docs", "manual");
    assert_eq!(updated.text("CLAUDE.md"), text.replace("docs/", "manual/"));
}

#[test]
fn a_moved_document_keeps_its_own_references() {
    let sample = sample_project().file("src/db/CLAUDE.md", "[Guide](../../docs/guide.md), [schema](e.sql)\n");
    let (updated, _) = apply_move(&sample, "src/db", "db");
    assert_eq!(
        updated.text("db/CLAUDE.md"),
        "[Guide](../docs/guide.md), [schema](e.sql)\n"
    );
}

#[test]
fn a_file_that_moves_out_of_a_folder_files_scope_is_reported() {
    let (_, followed) = apply_move(
        &sample_project().file("src/db/CLAUDE.md", "Rule1.\n"),
        "src/db/d.ts",
        "d.ts",
    );
    assert_eq!(followed.losses[0].document.as_str(), "src/db/CLAUDE.md");
}

#[test]
fn a_pattern_does_not_start_to_match_the_files_already_in_the_destination() {
    let sample = sample_project()
        .files("lib/old.ts")
        .file(CLAUDE_RULE_PATH, rule_text_with_patterns(&["src/db/**"]));
    let (updated, _) = apply_move(&sample, "src/db", "lib");
    assert_eq!(
        updated.text(CLAUDE_RULE_PATH),
        rule_text_with_patterns(&["lib/d.ts", "lib/e.sql"])
    );
}

#[test]
fn a_new_name_gets_the_quotes_that_it_needs() {
    let sample = sample_project().file(CLAUDE_RULE_PATH, "---\npaths:\n  - src/b.ts\n---\nRule1.\n");
    let (updated, _) = apply_move(&sample, "src/b.ts", "src/b #1.ts");
    assert!(!loaded_rule_lines(&updated.view(), "claude", "src/b #1.ts").is_empty());
}

#[test]
fn a_majordomus_readme_keeps_tracking_its_moved_folder() {
    let sample = minimal_majordomus_project().file(
        "lib/payments/README.md",
        context_document("ai.payments", "tracks: [lib/payments]"),
    );
    let (updated, followed) = apply_move(&sample, "lib/payments", "lib/billing");
    assert!(updated.text("lib/billing/README.md").contains("tracks: [lib/billing]"));
    assert!(followed.losses.is_empty());
}

proptest! {
    #![proptest_config(config_with_case_count(150))]

    #[test]
    fn a_moved_file_keeps_its_rules_unless_a_loss_is_reported(
        sample in any_project_with_numbered_rules(),
        (old, new, file) in prop::sample::select(&[
            ("src", "app", "/db/d.ts"),
            ("src/db", "lib/db", "/d.ts"),
            ("src/b.ts", "b.js", ""),
            ("lib", "src/lib", "/g.test.ts"),
        ][..]),
    ) {
        let (updated, followed) = apply_move(&sample, old, new);
        let (before, after) = (sample.view(), updated.view());
        let (old_file, new_file) = (format!("{old}{file}"), format!("{new}{file}"));
        for tool in crate::testing::oracle::tools_with_chain(&before, &old_file).into_iter().filter(|tool| !["codex", "copilot", "agents-md"].contains(tool)) {
            let is_kept = loaded_rule_lines(&before, tool, &old_file).is_subset(&loaded_rule_lines(&after, tool, &new_file));
            let is_reported = losing_tools(&followed).contains(&tool);
            prop_assert!(is_kept || is_reported, "{tool}: {:?}", followed.changes);
        }
    }
}

#[test]
fn an_import_is_resolved_from_the_folder_that_its_tool_uses() {
    let sample = sample_project()
        .file("docs/rules.md", "@docs/guide.md\n")
        .link("GEMINI.md", "docs/rules.md");
    assert!(apply_move(&sample, "src/b.ts", "src/c.ts").1.changes.is_empty());
    let (updated, followed) = apply_move(&sample, "docs/guide.md", "docs/howto.md");
    assert_eq!(updated.text("docs/rules.md"), "@docs/howto.md\n");
    assert!(followed.losses.is_empty());
}

#[test]
fn no_edit_repairs_an_import_for_one_tool_and_breaks_it_for_another() {
    let sample = sample_project().files("guide.md").file("docs/rules.md", "@guide.md\n");
    let sample = sample
        .link("GEMINI.md", "docs/rules.md")
        .link("CLAUDE.md", "docs/rules.md");
    let (_, followed) = apply_move(&sample, "guide.md", "howto.md");
    assert!(followed.changes.is_empty());
    assert_eq!(losing_tools(&followed), ["gemini"]);
}

#[test]
fn a_link_to_a_route_with_a_dollar_sign_follows() {
    let text = "[It](src/$id.ts), [a variable]($HOME/a.md)\n";
    let (updated, _) = apply_move(
        &sample_project().files("src/$id.ts").file("CLAUDE.md", text),
        "src",
        "app",
    );
    assert_eq!(updated.text("CLAUDE.md"), text.replace("src/", "app/"));
}

#[test]
fn a_rule_for_one_kind_of_file_does_not_follow_a_file_to_another_kind() {
    let (_, followed) = apply_move(
        &sample_project().file(CLAUDE_RULE_PATH, rule_text_with_patterns(&["**/*.sql"])),
        "src/db/e.sql",
        "src/db/e.prisma",
    );
    assert_eq!((followed.changes.len(), losing_tools(&followed)), (0, vec!["claude"]));
}

#[test]
fn a_command_is_not_rewritten_into_another_command() {
    let text = "`src/db/`, `cd web && node src/db/d.ts`, `rm -rf src/db`\n";
    let (updated, _) = apply_move(&sample_project().file("CLAUDE.md", text), "src/db", "src/my db");
    assert_eq!(updated.text("CLAUDE.md"), text.replacen("src/db/", "src/my db/", 1));
}

#[test]
fn a_partial_path_or_one_in_a_code_block_follows_if_it_named_only_what_moved() {
    let after_move = |other_files: &str, text: &str| {
        let sample = sample_project().files(other_files).file("CLAUDE.md", text);
        apply_move(&sample, "src/db", "src/store").0.text("CLAUDE.md")
    };
    let text = "See `db/`, `db/d.ts` and `db/{name}.sql`.\n\n```sh\npsql -f src/db/e.sql\n```\n";
    assert_eq!(after_move("b.ts", text), text.replace("db/", "store/"));
    for (other_files, text) in [
        ("test/db/x.ts", "See `db/`.\n"),
        ("b.ts", "The route `/db/d.ts`, and the package `db/d`.\n"),
        ("b.ts", "```sh\ncd docs\nnode src/db/d.ts\n```\n"),
        ("b.ts", "Never use `db/d.ts`.\n"),
        ("b.ts", "Run `cd src && node db/d.ts`.\n"),
    ] {
        assert_eq!(after_move(other_files, text), text);
    }
}

#[test]
fn a_partial_path_is_not_rewritten_to_one_that_names_another_file() {
    let sample = Sample::default()
        .files("web/src/old/x.ts web/lib/x.ts")
        .file("web/CLAUDE.md", "See `old/x.ts`.\n");
    let (updated, _) = apply_move(&sample, "web/src/old/x.ts", "lib/x.ts");
    assert_eq!(updated.text("web/CLAUDE.md"), "See `old/x.ts`.\n");
}

#[test]
fn paths_follow_in_the_reference_files_of_a_skill() {
    let own_script = "Run `scripts/seed.sh`.\n";
    let sample = sample_project()
        .files("scripts/seed.sh .claude/skills/db/scripts/seed.sh")
        .file(
            ".claude/skills/db/SKILL.md",
            "---\nname: db\ndescription: Queries.\n---\nSee the references.\n",
        )
        .file(".claude/skills/db/queries.md", "Read `src/db/d.ts`.\n")
        .file(".claude/skills/db/references/seed.md", own_script);
    let (updated, _) = apply_move(&sample, "src/db", "lib/store");
    assert_eq!(updated.text(".claude/skills/db/queries.md"), "Read `lib/store/d.ts`.\n");
    let (updated, _) = apply_move(&sample, "scripts", "bin");
    assert_eq!(updated.text(".claude/skills/db/references/seed.md"), own_script);
}

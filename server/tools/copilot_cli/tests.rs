//! Tests of what Copilot CLI loads.

use crate::testing::Sample;
use crate::tools::tests::starting;

#[test]
fn copilot_cli_reads_rule_folders_only_at_the_ends_and_counts_patterns_from_the_root() {
    let rule = |pattern: &str| format!("---\napplyTo: {pattern}\n---\nText.\n");
    let sample = Sample::of("copilot-cli")
        .files("AGENTS.md .claude/CLAUDE.md a/.claude/CLAUDE.md a/b/GEMINI.md .github/instructions/all.instructions.md")
        .file("a/.github/instructions/n.instructions.md", rule("a/b/*.ts"));
    let start = "AGENTS.md .github/instructions/all.instructions.md";
    assert_eq!(
        sample.loads("a/b/x.ts"),
        format!("{start} a/b/GEMINI.md a/.claude/CLAUDE.md a/.github/instructions/n.instructions.md")
    );
    assert_eq!(
        starting(sample, "a/b").loads("a/b/x.ts"),
        "AGENTS.md a/b/GEMINI.md a/.claude/CLAUDE.md .github/instructions/all.instructions.md"
    );
}

#[test]
fn copilot_cli_splits_no_pattern_at_a_comma_between_brackets() {
    const RULE: &str = ".github/instructions/r.instructions.md";
    let loads = |value: &str| {
        let text = format!("---\napplyTo: \"{value}\"\n---\nText.\n");
        Sample::of("copilot-cli").file(RULE, text).loads("b.js")
    };
    assert_eq!(loads("[x, *.js, y]"), "");
    assert_eq!(loads("[[x].ts, *.js"), RULE);
}

#[test]
fn a_leading_dot_does_not_keep_a_name_at_the_root_for_copilot_cli() {
    const RULE: &str = ".github/instructions/r.instructions.md";
    let sample = Sample::of("copilot-cli").file(RULE, "---\napplyTo: ./*.ts\n---\nText.\n");
    assert_eq!(sample.loads("src/a.ts"), RULE);
}

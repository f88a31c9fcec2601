//! Tests of documents that a tool skips without telling its user, and of the findings about them.

use crate::testing::{NONE, Sample};

#[test]
fn a_file_that_hides_many_gets_one_finding() {
    let sample = Sample::default().files("a/AGENTS.md b/AGENTS.md c/AGENTS.md AGENTS.md");
    let sample = sample.file("CLAUDE.md", "@AGENTS.md").file("c/CLAUDE.md", "@AGENTS.md");
    assert_eq!(sample.infos_and_hints(), ["info never-loaded CLAUDE.md [claude]"]);
    assert!(sample.messages()[0].contains("2 files named `AGENTS.md`"));
    assert_eq!(
        sample.without("b/AGENTS.md").infos_and_hints(),
        ["hint never-loaded a/AGENTS.md [claude]"]
    );
}

#[test]
fn cursor_accepts_the_suffix_in_any_letter_case_only_at_the_root() {
    const ALWAYS_APPLIED_RULE: &str = "---\nalwaysApply: true\n---\nText.";
    let sample = Sample::of("cursor")
        .file(".cursor/rules/a.MDC", ALWAYS_APPLIED_RULE)
        .file("b/.cursor/rules/b.MDC", ALWAYS_APPLIED_RULE);
    assert_eq!(sample.loaded_paths("b/x"), ".cursor/rules/a.MDC");
}

#[test]
fn a_document_that_no_tool_loads_gets_an_info_or_a_warning() {
    let findings = |sample: Sample| [sample.errors_and_warnings(), sample.infos_and_hints()].concat();
    let with_copilot_rule = |text| Sample::of("copilot").file(".github/instructions/a.instructions.md", text);
    assert_eq!(
        findings(with_copilot_rule("Text.")),
        ["info never-loaded .github/instructions/a.instructions.md"]
    );
    assert_eq!(
        findings(with_copilot_rule("---\ndescription: On tests\n---\nText.")),
        NONE
    );
    let with_md_cursor_rule = || Sample::of("cursor").files(".cursor/rules/a.md");
    assert_eq!(
        findings(with_md_cursor_rule()),
        ["warning never-loaded .cursor/rules/a.md"]
    );
    assert_eq!(
        with_md_cursor_rule()
            .file("AGENTS.md", "Read .cursor/rules/a.md")
            .errors_and_warnings(),
        NONE
    );
    assert_eq!(
        findings(Sample::of("gemini").files("AGENTS.md")),
        ["info never-loaded AGENTS.md"]
    );
    assert_eq!(findings(Sample::of("gemini").files("AGENTS.md GEMINI.md")), NONE);
    let with_codex_document = |text| Sample::of("codex").files("STYLE.md").file("AGENTS.md", text);
    assert_eq!(
        findings(with_codex_document("Hello.\n@STYLE.md\n")),
        ["info broken-import AGENTS.md:2 @STYLE.md"]
    );
    assert_eq!(findings(with_codex_document("Read @STYLE.md first.")), NONE);
    let long_text_with_mention = format!("Read `AGENTS.md` first.\n{}", "More. ".repeat(200));
    assert_eq!(
        findings(
            Sample::of("claude")
                .files("AGENTS.md")
                .file("CLAUDE.md", long_text_with_mention)
        ),
        ["warning never-loaded CLAUDE.md:1 AGENTS.md"]
    );
}

#[test]
fn cursor_does_not_search_ignored_folders() {
    let sample = Sample::of("cursor")
        .file(".gitignore", "gen/\nsrc/AGENTS.md\n.cursor\n")
        .files(".git/HEAD gen/AGENTS.md Build/AGENTS.md src/AGENTS.md")
        .file(".cursor/rules/r.mdc", "---\nalwaysApply: true\n---\nText.")
        .file("gen/.cursor/rules/g.mdc", "---\nalwaysApply: true\n---\nText.");
    assert_eq!(
        [sample.loaded_paths("gen/a"), sample.loaded_paths("Build/a")],
        [".cursor/rules/r.mdc"; 2]
    );
    assert_eq!(sample.loaded_paths("src/a"), ".cursor/rules/r.mdc src/AGENTS.md");
}

//! Tests of Codex's budget, which is its limit on the total bytes of the documents that it loads.

use crate::testing::{NONE, Sample};

#[test]
fn an_exceeded_budget_is_one_finding_in_the_file_that_uses_it_up() {
    let sample = || Sample::of("codex").files("a/AGENTS.md a/b/AGENTS.md c/AGENTS.md");
    let findings = sample().file("AGENTS.md", "a line\n".repeat(7000)).diagnostics();
    assert_eq!(
        (findings.len(), findings[0].path.as_str(), findings[0].related.len()),
        (1, "AGENTS.md", 3)
    );
    assert!(findings[0].full_message().contains("3 more documents"));
    for size in [32 * 1024, 32 * 1024 - 9] {
        assert_eq!(
            sample().file("AGENTS.md", "x".repeat(size)).errors_and_warnings(),
            ["warning over-budget AGENTS.md"]
        );
    }
    let with_large_nested_file = sample().files("AGENTS.md").file("c/AGENTS.md", "x".repeat(40_000));
    assert!(
        matches!(&with_large_nested_file.errors_and_warnings()[..], [only] if only.starts_with("warning over-budget c/AGENTS.md"))
    );
}

#[test]
fn codex_findings_are_only_info_when_the_project_has_no_codex_marker() {
    let sample = Sample::default()
        .files("a/AGENTS.md")
        .file("AGENTS.md", "a line\n".repeat(7000));
    assert_eq!(sample.errors_and_warnings(), NONE);
    assert!(matches!(&sample.infos_and_hints()[..], [only] if only.starts_with("info over-budget AGENTS.md")));
    let codex_project = Sample::of("codex")
        .files("notes.md TEAM.md")
        .file("AGENTS.md", "See @notes.md, not @gone.md.");
    let codex_project = codex_project.file(".codex/config.toml", "project_doc_fallback_filenames = ['TEAM.md']");
    assert_eq!(
        codex_project.left_out_with_reasons("a"),
        ["TEAM.md shadowed", "notes.md never-loaded"]
    );
}

//! Tests of Codex's budget, which is its limit on the total bytes of the documents that it loads.

use crate::testing::{NONE, Sample};

#[test]
fn a_spent_budget_is_one_finding_at_its_cause() {
    let sample = || Sample::of("codex").files("a/AGENTS.md a/b/AGENTS.md c/AGENTS.md");
    let found = sample().file("AGENTS.md", "a line\n".repeat(7000)).diagnostics();
    assert_eq!(
        (found.len(), found[0].path.as_str(), found[0].related.len()),
        (1, "AGENTS.md", 3)
    );
    assert!(found[0].full_message().contains("3 more documents"));
    for size in [32 * 1024, 32 * 1024 - 9] {
        assert_eq!(
            sample().file("AGENTS.md", "x".repeat(size)).problems(),
            ["warning over-budget AGENTS.md"]
        );
    }
    let large_below = sample().files("AGENTS.md").file("c/AGENTS.md", "x".repeat(40_000));
    assert!(matches!(&large_below.problems()[..], [only] if only.starts_with("warning over-budget c/AGENTS.md")));
}

#[test]
fn codex_is_shown_wherever_it_would_read_and_fails_nothing() {
    let sample = Sample::default()
        .files("a/AGENTS.md")
        .file("AGENTS.md", "a line\n".repeat(7000));
    assert_eq!(sample.problems(), NONE);
    assert!(matches!(&sample.hints()[..], [only] if only.starts_with("info over-budget AGENTS.md")));
    let named = Sample::of("codex")
        .files("notes.md TEAM.md")
        .file("AGENTS.md", "See @notes.md, not @gone.md.");
    let named = named.file(".codex/config.toml", "project_doc_fallback_filenames = ['TEAM.md']");
    assert_eq!(named.leaves_out("a"), ["TEAM.md shadowed", "notes.md never-loaded"]);
}

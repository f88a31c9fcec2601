//! Tests of what Antigravity loads.

use crate::testing::{NONE, Sample};

#[test]
fn antigravity_finds_agents_md_in_its_folder_and_front_matter_after_a_blank_line() {
    let sample = Sample::default().files(".agents/AGENTS.md");
    // Until a rule with a `trigger` shows that Antigravity is in use, this file is reported as misplaced.
    assert_eq!(sample.errors_and_warnings().len(), 1);
    let sample = sample.file(".agents/rules/a.md", "\n---\ntrigger: always_on\n---\nText.\n");
    assert_eq!(sample.errors_and_warnings(), NONE);
}

#[test]
fn imported_text_counts_towards_the_size_limit() {
    let warnings = |imported_lines| {
        let sample = Sample::of("antigravity").file("GEMINI.md", "@[More](more.md)\n");
        sample
            .file("more.md", "A rule.\n".repeat(imported_lines))
            .errors_and_warnings()
    };
    assert_eq!(warnings(2_900), NONE);
    assert_eq!(warnings(3_000), ["warning over-budget GEMINI.md:1 @[More](more.md)"]);
}

//! Tests of what Cline loads.

use crate::testing::Sample;
use crate::tools::tests::with_start_folder;

#[test]
fn cline_sorts_by_name_and_keeps_the_last_rule_of_each_name() {
    let sample =
        Sample::of("cline").files("AGENTS.md .clinerules/z.md .clinerules/a.txt .cline/rules/A.md src/.clinerules");
    assert_eq!(
        sample.loaded_paths("src/a.ts"),
        ".cline/rules/A.md AGENTS.md .clinerules/z.md"
    );
    assert_eq!(sample.errors_and_warnings(), ["warning never-loaded .clinerules/a.txt"]);
    // The agent now starts in `src`.
    assert_eq!(
        with_start_folder(sample, "src").loaded_paths("src/a.ts"),
        "src/.clinerules"
    );
}

#[test]
fn a_disabled_rule_outside_the_start_folder_does_not_hide_a_rule_of_the_same_name() {
    let sample = Sample::of("cline")
        .files(".clinerules/r.md")
        .file("a/.clinerules/r.md", "---\ndisabled: true\n---\nText.\n");
    assert_eq!(sample.loaded_paths("a/x.ts"), ".clinerules/r.md");
}

#[test]
fn cline_ignores_accents_when_it_sorts() {
    let rules = ".clinerules/ea.md .clinerules/écrire.md .clinerules/ez.md";
    assert_eq!(Sample::of("cline").files(rules).loaded_paths("a.ts"), rules);
}

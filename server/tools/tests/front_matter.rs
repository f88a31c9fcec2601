//! Tests of front matter that a tool reads differently from what its author meant.

use crate::testing::{CLAUDE_RULE_PATH, NONE, Sample};

#[test]
fn values_that_majordomus_misreads_are_warnings() {
    use crate::tools::majordomus::tests::{MANIFEST, context_document, minimal_majordomus_project};
    // Builds a valid Majordomus project, and adds `lines` to the front matter of `.ai/repo/README.md`.
    let with_keys = |lines: &str| {
        minimal_majordomus_project()
            .file("my lib/a.rb", "")
            .files(".ai/repo/data/a.yaml")
            .file(".ai/repo/README.md", context_document("repo", lines))
    };
    assert_eq!(
        with_keys("tracks: [my lib]\nchildren:\n  exempt: [.ai/repo/data/]").errors_and_warnings(),
        [
            "warning misread-value .ai/repo/README.md:2 my lib",
            "warning misread-value .ai/repo/README.md:4 .ai/repo/data/"
        ]
    );
    assert_eq!(
        with_keys("tracks: [my?lib/*]\nchildren:\n  exempt: [.ai/repo/data]").errors_and_warnings(),
        NONE
    );
    let with_wrong_manifest_path =
        minimal_majordomus_project().file(".ai/manifest.yaml", MANIFEST.replace("path: repo\n", "path: repos\n"));
    assert!(
        matches!(&with_wrong_manifest_path.errors_and_warnings()[..], [only] if only.starts_with("warning invalid-manifest"))
    );
}

#[test]
fn front_matter_without_an_opening_line_is_reported() {
    use crate::testing::{COPILOT_RULE, ELOWEN_RULE};
    for (tool, file, key) in [
        ("copilot", COPILOT_RULE, "applyTo"),
        ("claude", CLAUDE_RULE_PATH, "paths"),
        ("elowen", ELOWEN_RULE, "paths"),
    ] {
        let with_rule = |text: &str| Sample::of(tool).files("src/a.ts").file(file, text.replace("KEY", key));
        for text in [
            "KEY:\n  - 'src/**'\n---\nText.",
            "```yaml\n---\nKEY: src/**\n---\n```",
            "description: D\r\nKEY: src/**\r\n\r\nText.",
        ] {
            assert!(
                matches!(&with_rule(text).errors_and_warnings()[..], [only] if only.contains("misplaced-front-matter")),
                "{tool}: {text}"
            );
        }
        assert_eq!(
            with_rule("# Title\nKEY: are the first thing to check").errors_and_warnings(),
            NONE
        );
    }
}

#[test]
fn three_dashes_anywhere_end_the_front_matter_of_a_claude_rule() {
    let with_rule = |front_matter: &str| {
        let sample = Sample::of("claude").files("lib/a.ts");
        sample.file(CLAUDE_RULE_PATH, format!("---\n{front_matter}\n---\nText.\n"))
    };
    for line in ["description: API --- server", "# --- scope", "description: \"a --- b\""] {
        let dashes_before_paths = with_rule(&format!("{line}\npaths: ['lib/**']"));
        assert_eq!(dashes_before_paths.loaded_paths("a.ts"), CLAUDE_RULE_PATH);
        assert_eq!(
            dashes_before_paths.errors_and_warnings(),
            [format!("warning invalid-front-matter {CLAUDE_RULE_PATH}:2 ---")]
        );
    }
    let dashes_among_paths = with_rule("paths:\n  - 'lib/**'\n  # --- web\n  - 'web/**'");
    assert_eq!(
        [
            dashes_among_paths.loaded_paths("lib/a.ts"),
            dashes_among_paths.loaded_paths("web/a.ts")
        ],
        [CLAUDE_RULE_PATH, ""]
    );
    assert_eq!(
        dashes_among_paths.errors_and_warnings(),
        [format!("warning invalid-front-matter {CLAUDE_RULE_PATH}:4 ---")]
    );
    let dashes_after_paths = with_rule("paths: ['lib/**']\ndescription: API --- server");
    assert_eq!(
        (
            dashes_after_paths.loaded_paths("a.ts"),
            dashes_after_paths.errors_and_warnings()
        ),
        (String::new(), vec![])
    );
}

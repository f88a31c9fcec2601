//! Tests of front matter that a tool reads differently from what its author meant.

use crate::testing::{NONE, RULE, Sample};

#[test]
fn values_that_majordomus_misreads_are_warnings() {
    use crate::tools::majordomus::tests::{MANIFEST, context, seed};
    // `seed` is a small valid Majordomus project, and `context` is a valid document with `lines` in its front matter.
    let with_keys = |lines: &str| {
        seed()
            .file("my lib/a.rb", "")
            .files(".ai/repo/data/a.yaml")
            .file(".ai/repo/README.md", context("repo", lines))
    };
    assert_eq!(
        with_keys("tracks: [my lib]\nchildren:\n  exempt: [.ai/repo/data/]").problems(),
        [
            "warning misread-value .ai/repo/README.md:2 my lib",
            "warning misread-value .ai/repo/README.md:4 .ai/repo/data/"
        ]
    );
    assert_eq!(
        with_keys("tracks: [my?lib/*]\nchildren:\n  exempt: [.ai/repo/data]").problems(),
        NONE
    );
    let with_wrong_manifest_path = seed().file(".ai/manifest.yaml", MANIFEST.replace("path: repo\n", "path: repos\n"));
    assert!(matches!(&with_wrong_manifest_path.problems()[..], [only] if only.starts_with("warning invalid-manifest")));
}

#[test]
fn front_matter_without_an_opening_line_is_reported() {
    use crate::testing::{INSTRUCTIONS, MODULE};
    for (tool, file, key) in [
        ("copilot", INSTRUCTIONS, "applyTo"),
        ("claude", RULE, "paths"),
        ("elowen", MODULE, "paths"),
    ] {
        let with_rule = |text: &str| Sample::of(tool).files("src/a.ts").file(file, text.replace("KEY", key));
        for text in [
            "KEY:\n  - 'src/**'\n---\nText.",
            "```yaml\n---\nKEY: src/**\n---\n```",
            "description: D\r\nKEY: src/**\r\n\r\nText.",
        ] {
            assert!(
                matches!(&with_rule(text).problems()[..], [only] if only.contains("misplaced-front-matter")),
                "{tool}: {text}"
            );
        }
        assert_eq!(with_rule("# Title\nKEY: are the first thing to check").problems(), NONE);
    }
}

#[test]
fn three_dashes_anywhere_end_the_front_matter_of_a_claude_rule() {
    let with_rule = |front_matter: &str| {
        let sample = Sample::of("claude").files("lib/a.ts");
        sample.file(RULE, format!("---\n{front_matter}\n---\nText.\n"))
    };
    for line in ["description: API --- server", "# --- scope", "description: \"a --- b\""] {
        let dashes_before_paths = with_rule(&format!("{line}\npaths: ['lib/**']"));
        assert_eq!(dashes_before_paths.loads("a.ts"), RULE);
        assert_eq!(
            dashes_before_paths.problems(),
            [format!("warning invalid-front-matter {RULE}:2 ---")]
        );
    }
    let dashes_among_paths = with_rule("paths:\n  - 'lib/**'\n  # --- web\n  - 'web/**'");
    assert_eq!(
        [
            dashes_among_paths.loads("lib/a.ts"),
            dashes_among_paths.loads("web/a.ts")
        ],
        [RULE, ""]
    );
    assert_eq!(
        dashes_among_paths.problems(),
        [format!("warning invalid-front-matter {RULE}:4 ---")]
    );
    let dashes_after_paths = with_rule("paths: ['lib/**']\ndescription: API --- server");
    assert_eq!(
        (dashes_after_paths.loads("a.ts"), dashes_after_paths.problems()),
        (String::new(), vec![])
    );
}

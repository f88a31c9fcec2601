//! Tests of front matter that a tool reads differently from what its author meant.

use crate::testing::{NONE, RULE, Sample};

#[test]
fn what_majordomus_itself_stumbles_on_is_a_warning() {
    use crate::tools::majordomus::tests::{MANIFEST, context, seed};
    let with = |lines: &str| {
        seed()
            .file("my lib/a.rb", "")
            .files(".ai/repo/data/a.yaml")
            .file(".ai/repo/README.md", context("repo", lines))
    };
    assert_eq!(
        with("tracks: [my lib]\nchildren:\n  exempt: [.ai/repo/data/]").problems(),
        [
            "warning misread-value .ai/repo/README.md:2 my lib",
            "warning misread-value .ai/repo/README.md:4 .ai/repo/data/"
        ]
    );
    assert_eq!(
        with("tracks: [my?lib/*]\nchildren:\n  exempt: [.ai/repo/data]").problems(),
        NONE
    );
    let misnamed = seed().file(".ai/manifest.yaml", MANIFEST.replace("path: repo\n", "path: repos\n"));
    assert!(matches!(&misnamed.problems()[..], [only] if only.starts_with("warning invalid-manifest")));
}

#[test]
fn a_header_that_is_never_opened_is_reported() {
    use crate::testing::{INSTRUCTIONS, MODULE};
    for (tool, file, key) in [
        ("copilot", INSTRUCTIONS, "applyTo"),
        ("claude", RULE, "paths"),
        ("elowen", MODULE, "paths"),
    ] {
        let with = |text: &str| Sample::of(tool).files("src/a.ts").file(file, text.replace("KEY", key));
        for text in [
            "KEY:\n  - 'src/**'\n---\nText.",
            "```yaml\n---\nKEY: src/**\n---\n```",
            "description: D\r\nKEY: src/**\r\n\r\nText.",
        ] {
            assert!(
                matches!(&with(text).problems()[..], [only] if only.contains("misplaced-front-matter")),
                "{tool}: {text}"
            );
        }
        assert_eq!(with("# Title\nKEY: are the first thing to check").problems(), NONE);
    }
}

#[test]
fn three_dashes_end_the_header_of_a_claude_rule() {
    let rule = |header: &str| {
        let sample = Sample::of("claude").files("lib/a.ts");
        sample.file(RULE, format!("---\n{header}\n---\nText.\n"))
    };
    for line in ["description: API --- server", "# --- scope", "description: \"a --- b\""] {
        let early = rule(&format!("{line}\npaths: ['lib/**']"));
        assert_eq!(early.loads("a.ts"), RULE);
        assert_eq!(early.problems(), [format!("warning invalid-front-matter {RULE}:2 ---")]);
    }
    let among = rule("paths:\n  - 'lib/**'\n  # --- web\n  - 'web/**'");
    assert_eq!([among.loads("lib/a.ts"), among.loads("web/a.ts")], [RULE, ""]);
    assert_eq!(among.problems(), [format!("warning invalid-front-matter {RULE}:4 ---")]);
    let late = rule("paths: ['lib/**']\ndescription: API --- server");
    assert_eq!((late.loads("a.ts"), late.problems()), (String::new(), vec![]));
}

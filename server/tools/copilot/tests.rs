//! Tests of what Copilot loads.

use crate::testing::Sample;
use crate::tools::tests::check_front_matter;

#[test]
fn copilot_stops_parsing_front_matter_at_text_after_a_closing_quote() {
    // Each row has the front matter, the paths for which the rule loads, the paths for which it does not, and the code
    // of the expected warning, if any.
    check_front_matter(
        "copilot",
        ".github/instructions/copilot-instructions.md",
        &[
            (
                "description: \"Use \"x\" here\"\napplyTo: \"**/*.ts\"",
                "",
                "a.ts",
                "invalid-front-matter",
            ),
            (
                "description: 'Don't'\napplyTo: \"**/*.ts\"",
                "",
                "a.ts",
                "invalid-front-matter",
            ),
            (
                "description: \"Use \\\"x\\\"\" # why\nname: 'Don''t'\napplyTo: \"**/*.ts\"",
                "a.ts",
                "",
                "",
            ),
            ("applyTo: \"**/*.ts\"\ndescription: \"Use \"x\" here\"", "a.ts", "", ""),
            ("applyTo: \"**/*.ts\", \"**/*.py\"", "a.ts", "a.py", "misread-value"),
        ],
    );
}

#[test]
fn apply_to_matches_at_any_depth_and_must_be_a_string() {
    // Each row has the front matter, the paths for which the rule loads, the paths for which it does not, and the code
    // of the expected warning, if any.
    check_front_matter(
        "copilot",
        ".github/instructions/r.instructions.md",
        &[
            (
                "applyTo: 'src/*.{ts,js}, [!a].c'",
                "src/a.ts x/SRC/a.js b.c",
                "src/d/a.ts a.c",
                "",
            ),
            ("applyTo: \"**\"\napplyTo: x", "anything", "", "misread-value"),
            ("applyTo: {a,b}/*.ts", "", "a/x.ts", "misread-value"),
            ("applyTo: [ab].ts", "", "a.ts", "misread-value"),
            ("applyTo:\"*.ts\"", "", "a.ts", "invalid-front-matter"),
            (
                "description: one\ntwo\napplyTo: '*.ts'",
                "",
                "a.ts",
                "invalid-front-matter",
            ),
            (
                "description: [draft] notes\napplyTo: '*.ts'",
                "",
                "a.ts",
                "invalid-front-matter",
            ),
            (
                "description: \"open\napplyTo: '*.ts'",
                "",
                "a.ts",
                "invalid-front-matter",
            ),
            ("meta:\n  applyTo: '*.ts'", "", "a.ts", "invalid-front-matter"),
            ("description: a: b\n  more\n  applyTo: *.ts # why", "a.ts", "a.js", ""),
            (
                "description: |\n  applyTo: x\napplyTo: >-\n  *.c,\n  *.ts",
                "a.ts a.c",
                "x",
                "",
            ),
            ("applyTo: |\n  *.c\n  *.ts", "", "a.ts a.c", "unsupported-glob"),
            ("applyTo: '*.{ts, tsx}'", "a.ts", "a.tsx", "unsupported-glob"),
            ("applyTo: '*.{ts,{c,h}}'", "a.ts", "a.c", "unsupported-glob"),
            ("applyTo: '/**/*.ts, */b.c, src/**'", "a.ts b.c x/src", "a.c", ""),
            ("applyTo: [\"*.ts\"]", "", "a.ts", "misread-value"),
            ("applyTo:\n- '*.ts'", "", "a.ts", "misread-value"),
            ("applyTo: /src/**", "", "src/a.ts", "unsupported-glob"),
            ("applyTo: '[a,b].ts,\n  *.c'", "a.ts x.c", "c.ts", ""),
            ("applyTo: src", "", "src/a.ts", "unsupported-glob"),
            ("paths: src/**", "", "src/a.ts", "unknown-key"),
            ("description: Tests", "", "src/a.ts", ""),
        ],
    );
}

#[test]
fn copilot_reads_fixed_names_at_the_root_and_claude_rules() {
    let sample = Sample::of("copilot")
        .files(".github/Copilot-Instructions.md AGENTS.md a/AGENTS.md .claude/rules/r.md .claude/rules/README.md")
        .link("CLAUDE.md", "AGENTS.md");
    assert_eq!(
        sample.loaded_paths("a/x"),
        ".claude/rules/r.md .github/Copilot-Instructions.md AGENTS.md"
    );
    let sample = sample.file(
        ".vscode/settings.json",
        "{\"chat.useNestedAgentsMdFiles\": true, // ours\n}",
    );
    assert_eq!(
        sample.left_out_with_reasons("a/x"),
        ["CLAUDE.md shadowed", "a/AGENTS.md offered"]
    );
}

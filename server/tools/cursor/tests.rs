//! Tests of what Cursor loads.

use crate::testing::Sample;
use crate::tools::tests::check_front_matter;

#[test]
fn cursor_reads_front_matter_line_by_line() {
    // Each row has the front matter, the paths for which the rule loads, the paths for which it does not, and the code
    // of the expected warning, if any.
    check_front_matter(
        "cursor",
        ".cursor/rules/r.mdc",
        &[
            ("globs: *.ts, src/**/*.{c,h} # ours", "a.ts src/d/a.h", "src/a.ts", ""),
            ("globs:\n  - \"src/**\"", "src/a.ts", "a.ts", ""),
            ("globs:\n- src/**", "", "src/a.ts", "misread-value"),
            ("globs: [\"src/**\"]", "", "src/a.ts", "misread-value"),
            ("globs: []", "", "src/a.ts", ""),
            ("globs: [ab]*.[tj]", "", "src/a.ts", ""),
            (
                "globs:\n  - src/**\n\n  - \"*.ts\"",
                "src/a.ts",
                "a.ts",
                "misread-value",
            ),
            (
                "globs:\n  - src/**\n  - \"*.ts\"\n\ndescription: D",
                "src/a.ts a.ts",
                "",
                "",
            ),
            ("metadata:\n  globs: src/**", "", "src/a.ts", "misread-value"),
            ("metadata:\n  globs: a.ts\nglobs: src/**", "src/a.ts", "a.ts", ""),
            ("globs: src/**\nalways_apply: false", "src/a.ts", "a.ts", ""),
            ("globs: x\nalwaysApply: true", "a.ts", "", ""),
            ("alwaysApply: \"true\"", "", "a.ts", "misread-value"),
            ("description: a --- b\nalwaysApply: true", "", "a.ts", "misread-value"),
            ("paths: src/**", "", "src/a.ts", "unknown-key"),
        ],
    );
    let sample = Sample::of("cursor")
        .file(".cursor/rules/a.mdc", "\n---\ndescription: D\n---\n")
        .file(".cursor/rules/b.mdc", "---\n---\n")
        .files(".cursor/rules/c.mdc");
    assert_eq!(
        sample.left_out_with_reasons("x"),
        [
            ".cursor/rules/a.mdc offered",
            ".cursor/rules/b.mdc manual",
            ".cursor/rules/c.mdc refused"
        ]
    );
}

#[test]
fn cursor_drops_duplicates_and_skipped_folders_and_truncates_long_files() {
    let sample = Sample::of("cursor")
        .files(".cursorrules build/AGENTS.md a/CLAUDE.md")
        .file("AGENTS.md", "Same.")
        .file("a/AGENTS.md", " Same.\n");
    let sample = sample.file("a/.cursor/rules/r.mdc", "---\nglobs: *.ts\n---\nText.");
    assert_eq!(
        [sample.loaded_paths("a/x.ts"), sample.loaded_paths("build/x.ts")],
        [
            "AGENTS.md .cursorrules a/CLAUDE.md a/.cursor/rules/r.mdc",
            "AGENTS.md .cursorrules"
        ]
    );
    let sample = sample
        .file(".cursorignore", "CLAUDE.md")
        .file("a/AGENTS.md", format!("x{}", "é".repeat(51_200)));
    assert_eq!(
        // The limit of 102,400 bytes falls inside a two-byte `é`, so one byte fewer loads.
        (
            sample.chain("a/x").documents[2].truncated_to_bytes,
            sample.errors_and_warnings()
        ),
        (Some(102_399), vec!["warning over-budget a/AGENTS.md:1 é".into()])
    );
    assert!(
        sample
            .left_out_with_reasons("a/x")
            .contains(&"a/CLAUDE.md excluded".into())
    );
}

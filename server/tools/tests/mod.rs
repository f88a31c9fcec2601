//! Codex, Gemini CLI, Copilot and Cursor.

#[cfg(test)]
mod catalog;
#[cfg(test)]
mod imports;
#[cfg(test)]
mod more_tools;
#[cfg(test)]
mod personal;
#[cfg(test)]
mod silent_loss;

use crate::testing::{NONE, Sample};

#[test]
fn codex_shares_one_budget_and_marks_the_line_that_it_cuts() {
    let mut sample = Sample::of("codex")
        .file("AGENTS.md", "x".repeat(32_760))
        .file("a/AGENTS.md", "one\ntwo\nthree é\n")
        .files("a/b/AGENTS.md");
    assert_eq!(sample.leaves_out("a/x"), ["a/AGENTS.md start-folder"]);
    sample.filters.from = "a/b".into();
    assert_eq!(
        (sample.chain("x").documents[1].text(), sample.leaves_out("x")),
        ("one\ntwo\n", vec!["a/b/AGENTS.md over-budget".into()])
    );
    assert_eq!(sample.problems()[0], "warning over-budget a/AGENTS.md:3 three é");
    assert_eq!(
        sample
            .file(".codex/config.toml", "project_doc_max_bytes = 65_536")
            .problems(),
        NONE
    );
}

#[test]
fn codex_takes_the_first_regular_file_even_if_it_is_blank() {
    let sample = Sample::of("codex")
        .files("TEAM.md")
        .link("AGENTS.md", "gone")
        .file(".codex/config.toml", "project_doc_fallback_filenames = ['TEAM.md']");
    assert_eq!(sample.loads("x"), "TEAM.md");
    let sample = sample.file("AGENTS.override.md", "\n");
    assert_eq!(
        (sample.loads("x"), sample.problems()),
        (String::new(), vec!["warning never-loaded TEAM.md".into()])
    );
}

#[test]
fn a_cut_is_info_where_codex_is_not_detected() {
    let sample = Sample::default().file("AGENTS.md", "x".repeat(32_769));
    assert_eq!(
        (sample.problems(), sample.hints()),
        (vec![], vec!["info over-budget AGENTS.md:1 x [codex]".into()])
    );
    assert_eq!(sample.file("whichrules.toml", "tools = ['agents-md']").hints(), NONE);
}

#[test]
fn gemini_adds_configured_names_and_sorts_its_launch_files_by_path() {
    let mut sample = Sample::of("gemini")
        .files("GEMINI.md AGENTS.md Api/GEMINI.md Api/AGENTS.md")
        .file(".gemini/settings.json", r#"{"context": {"fileName": "AGENTS.md"}}"#);
    assert_eq!(sample.loads("Api/x"), "AGENTS.md GEMINI.md Api/AGENTS.md Api/GEMINI.md");
    sample.filters.from = "Api".into();
    assert_eq!(sample.loads("Api/x"), "Api/GEMINI.md GEMINI.md");
}

#[test]
fn gemini_appends_flat_imports_last_first() {
    let sample = Sample::of("gemini").files("a.md b.md").file("GEMINI.md", "@a.md @b.md");
    assert_eq!(sample.loads("x"), "GEMINI.md a.md b.md");
    assert_eq!(
        sample
            .file(".gemini/settings.json", r#"{"context": {"importFormat": "flat"}}"#)
            .loads("x"),
        "GEMINI.md b.md a.md"
    );
}

#[test]
fn gemini_imports_a_file_that_a_stray_link_leads_to() {
    let sample = Sample::of("gemini").files("a.md").link(".gemini/GEMINI.md", "../a.md");
    assert_eq!(sample.file("b/GEMINI.md", "@../a.md").loads("b/x"), "b/GEMINI.md a.md");
}

#[test]
fn gemini_damages_every_import_that_fails() {
    let sample = Sample::of("gemini")
        .files("a.txt b.md")
        .file("GEMINI.md", "<!-- @a.txt --> `@c` ``x ` @c`` @types/node @b.md.");
    assert_eq!(sample.loads("x"), "GEMINI.md a.txt");
    assert_eq!(
        sample.problems(),
        [
            "warning broken-import GEMINI.md:1 @types/node",
            "warning broken-import GEMINI.md:1 @b.md."
        ]
    );
}

/// Checks rows of: a header, the paths that it governs, those that it does not, and its one warning's code.
fn check_front_matter(tool: &'static str, file: &str, rows: &[(&str, &str, &str, &str)]) {
    for (header, yes, no, code) in rows {
        let sample = Sample::of(tool)
            .files("src/a.ts")
            .file(file, format!("---\n{header}\n---\nA rule.\n"));
        yes.split_whitespace()
            .for_each(|path| assert_eq!(sample.loads(path), file, "{header} on {path}"));
        no.split_whitespace()
            .for_each(|path| assert_eq!(sample.loads(path), "", "{header} on {path}"));
        assert_eq!(
            sample
                .problems()
                .iter()
                .map(|problem| problem.split(' ').nth(1).unwrap())
                .collect::<String>(),
            *code,
            "{header}"
        );
    }
}

#[test]
fn copilot_stops_at_text_after_a_closing_quote() {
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
fn copilot_matches_at_any_depth_and_only_from_a_string() {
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
        sample.loads("a/x"),
        ".claude/rules/r.md .github/Copilot-Instructions.md AGENTS.md"
    );
    let sample = sample.file(
        ".vscode/settings.json",
        "{\"chat.useNestedAgentsMdFiles\": true, // ours\n}",
    );
    assert_eq!(sample.leaves_out("a/x"), ["CLAUDE.md shadowed", "a/AGENTS.md offered"]);
}

#[test]
fn rules_in_the_wrong_place_are_named() {
    let sample = Sample::default().files(".github/copilot-instructions.md .github/a.instructions.md p/.github/instructions/a.instructions.md .cursor/a.mdc");
    assert_eq!(
        sample.problems(),
        [
            "warning never-loaded .cursor/a.mdc [cursor]",
            "warning never-loaded .github/a.instructions.md [copilot]"
        ]
    );
    assert_eq!(
        sample.hints(),
        ["hint never-loaded p/.github/instructions/a.instructions.md [copilot]"]
    );
    let locations = r#"{"chat.instructionsFilesLocations": {"docs": true, ".claude/rules": false}}"#;
    let moved = Sample::of("copilot")
        .files(".claude/rules/a.md")
        .file("docs/a.instructions.md", "---\napplyTo: '**'\n---\n");
    assert_eq!(
        moved.file(".vscode/settings.json", locations).loads("x"),
        "docs/a.instructions.md"
    );
}

#[test]
fn cursor_reads_its_header_line_by_line() {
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
        sample.leaves_out("x"),
        [
            ".cursor/rules/a.mdc offered",
            ".cursor/rules/b.mdc manual",
            ".cursor/rules/c.mdc refused"
        ]
    );
}

#[test]
fn cursor_drops_twins_and_skipped_folders_and_cuts_long_files() {
    let sample = Sample::of("cursor")
        .files(".cursorrules build/AGENTS.md a/CLAUDE.md")
        .file("AGENTS.md", "Same.")
        .file("a/AGENTS.md", " Same.\n");
    let sample = sample.file("a/.cursor/rules/r.mdc", "---\nglobs: *.ts\n---\nText.");
    assert_eq!(
        [sample.loads("a/x.ts"), sample.loads("build/x.ts")],
        [
            "AGENTS.md .cursorrules a/CLAUDE.md a/.cursor/rules/r.mdc",
            "AGENTS.md .cursorrules"
        ]
    );
    let sample = sample
        .file(".cursorignore", "CLAUDE.md")
        .file("a/AGENTS.md", format!("x{}", "é".repeat(51_200)));
    assert_eq!(
        (sample.chain("a/x").documents[2].loaded_bytes, sample.problems()),
        (Some(102_399), vec!["warning over-budget a/AGENTS.md:1 é".into()])
    );
    assert!(sample.leaves_out("a/x").contains(&"a/CLAUDE.md excluded".into()));
}

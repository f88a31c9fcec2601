//! Tests of which documents Claude Code loads, and of the findings about them.

use crate::testing::{NONE, Sample, rule_text_with_patterns};

const RULE_PATH: &str = ".claude/rules/r.md";

fn claude_project() -> Sample {
    Sample::of("claude").files("src/a.ts")
}

/// Returns a project with one rule, at `RULE_PATH`, that has this front matter.
fn project_with_rule(front_matter: &str) -> Sample {
    claude_project().file(RULE_PATH, format!("---\n{front_matter}\n---\nA rule.\n"))
}

#[test]
fn files_loaded_at_the_start_come_first_and_imports_follow_their_importer() {
    let sample = claude_project()
        .files("CLAUDE.local.md .claude/CLAUDE.md .claude/rules/a.md src/CLAUDE.md docs/b.md")
        .file("CLAUDE.md", "See @docs/a.md, then.")
        .file("docs/a.md", "@b.md#top @../CLAUDE.md")
        .file(RULE_PATH, rule_text_with_patterns(&["*.ts"]));
    assert_eq!(
        sample.loaded_paths("src/a.ts"),
        "CLAUDE.md docs/a.md docs/b.md .claude/CLAUDE.md .claude/rules/a.md CLAUDE.local.md src/CLAUDE.md .claude/rules/r.md"
    );
}

#[test]
fn patterns_match_as_in_a_gitignore_file() {
    for (front_matter, matched_paths, unmatched_paths) in [
        ("paths: *.ts", "a.ts d/A.TS", "a.js"),
        ("paths: src/**", "src/a x/src/a", "srcs/a"),
        ("paths: [/src/**, 'lib/*']", "src/a lib/d/a", "x/src/a x/lib/a"),
        (
            "paths: {a,b}/*.c, d/\ndescription: a: b",
            "a/x.c b/x.c x/d/y",
            "c/x.c d",
        ),
        ("paths:\n\t- '*.ts'\n\t- '!*.d.ts'", "a.ts", "a.d.ts"),
        ("paths:\n  - !src/a.ts\n  - src/*.ts", "src/a.ts", "b.ts"),
        ("paths: ['src/**', '!src/a.ts']", "src/a.ts", "a.ts"),
        ("paths: x\npaths: '[!b].c'", "b.c", "a.c x"),
        ("paths: 'app/\\[id\\]/**'", "app/[id]/a", "app/i/a"),
    ] {
        matched_paths.split(' ').for_each(|path| {
            assert_eq!(
                project_with_rule(front_matter).loaded_paths(path),
                RULE_PATH,
                "{front_matter} on {path}"
            )
        });
        unmatched_paths.split(' ').for_each(|path| {
            assert_eq!(
                project_with_rule(front_matter).loaded_paths(path),
                "",
                "{front_matter} on {path}"
            )
        });
    }
}

#[test]
fn a_rule_whose_patterns_are_not_read_always_loads() {
    for (front_matter, expected_code) in [
        ("globs: src/**", "unknown-key"),
        ("paths:\n  - **/*.ts", "misread-value"),
        ("paths: \"a\", \"b\"", "misread-value"),
        ("paths: []", "misread-value"),
    ] {
        assert_eq!(project_with_rule(front_matter).loaded_paths("b.py"), RULE_PATH);
        let problems = project_with_rule(front_matter).errors_and_warnings();
        assert!(
            matches!(&problems[..], [problem] if problem.starts_with(&format!("warning {expected_code}"))),
            "{front_matter}"
        );
    }
    for front_matter in ["paths: '**'", "globs: '**/*'", "globs: src/**\nalwaysApply: true"] {
        assert_eq!(
            (
                project_with_rule(front_matter).loaded_paths("b.py"),
                project_with_rule(front_matter).errors_and_warnings()
            ),
            (RULE_PATH.into(), vec![])
        );
    }
    assert_eq!(
        (
            project_with_rule("paths: [*.ts, *.js]").loaded_paths("a.ts"),
            project_with_rule("paths: [*.ts, *.js]").errors_and_warnings().len()
        ),
        (String::new(), 1)
    );
}

#[test]
fn imports_count_only_in_prose_and_at_most_four_in_a_row() {
    let sample = (1..6)
        .fold(claude_project(), |sample, n| {
            sample.file(&format!("{n}.md"), format!("@{}.md", n + 1))
        })
        .files("6.md x.md");
    assert_eq!(
        sample
            .file(
                "CLAUDE.md",
                "**@1.md** `@x.md` (@x.md) a@x.md <!-- @x.md -->\n\n    @x.md"
            )
            .loaded_paths("a"),
        "CLAUDE.md 1.md 2.md 3.md 4.md"
    );
    let sample = claude_project().file("CLAUDE.md", "@scope/pkg @pytest.mark.slow @gone.md @~/mine.md");
    assert_eq!(
        (sample.errors_and_warnings(), sample.left_out_with_reasons("a")),
        (
            vec!["warning broken-import CLAUDE.md:1 @gone.md".into()],
            vec!["~/mine.md outside-root".into()]
        )
    );
}

#[test]
fn a_lost_import_or_pattern_is_reported_only_once() {
    let linked_project = claude_project()
        .file("AGENTS.md", "@gone.md @mock.patch")
        .link("CLAUDE.md", "AGENTS.md");
    assert_eq!(
        linked_project.errors_and_warnings(),
        ["warning broken-import AGENTS.md:1 @gone.md"]
    );
    let project_with_long_import_chain = (1..5).fold(claude_project(), |sample, n| {
        sample.file(&format!("{n}.md"), format!("@{}.md", n + 1))
    });
    assert_eq!(
        project_with_long_import_chain
            .files("5.md")
            .file("CLAUDE.md", "@1.md")
            .left_out_with_reasons("a"),
        ["5.md never-loaded"]
    );
    assert_eq!(
        project_with_rule("paths: *.ts # ours").errors_and_warnings(),
        [format!("warning unsupported-glob {RULE_PATH}:2 *.ts # ours")]
    );
    assert_eq!(project_with_rule("patterns: [factory]").errors_and_warnings(), NONE);
}

#[test]
fn parsing_quirks_of_claude_code_are_reproduced() {
    // Invalid YAML on the key's own line is retried as plain text, unless the line ends with CRLF. If the front
    // matter still does not parse, the rule loads for every file.
    assert_eq!(project_with_rule("paths: [!*.js]").loaded_paths("x"), "");
    assert_eq!(
        ["paths: !*.js", "paths: !*.js\r", "paths:\n  - a\n  - !*.js"]
            .map(|front_matter| project_with_rule(front_matter).loaded_paths("x")),
        ["", RULE_PATH, RULE_PATH]
    );
    // Punctuation after an import is dropped only if it follows `.md`.
    let sample = claude_project()
        .files("a.MD b.txt")
        .file("CLAUDE.md", "See @a.MD, then @b.txt.");
    assert_eq!(
        (sample.loaded_paths("x"), sample.errors_and_warnings()),
        (
            "CLAUDE.md a.MD".into(),
            vec!["warning broken-import CLAUDE.md:1 @b.txt.".into()]
        )
    );
    // A comment directly after a byte-order mark is kept, so this file is not blank.
    assert_eq!(
        claude_project()
            .file("CLAUDE.md", "\u{feff}<!-- c -->")
            .loaded_paths("x"),
        "CLAUDE.md"
    );
    assert_eq!(
        [
            project_with_rule("paths: [ab].ts").loaded_paths("x"),
            project_with_rule("paths: [ab].ts\r").loaded_paths("x"),
            project_with_rule("paths: !a").loaded_paths("x")
        ],
        ["", RULE_PATH, RULE_PATH]
    );
}

#[test]
fn agents_md_is_read_only_where_there_is_no_claude_md() {
    let sample = claude_project()
        .files("AGENTS.md a/AGENTS.md a/CLAUDE.md a/b/AGENTS.md")
        .file("CLAUDE.md", "<!-- nothing -->");
    assert_eq!(sample.loaded_paths("a/b/x"), "AGENTS.md a/CLAUDE.md a/b/AGENTS.md");
    let sample = sample.file("CLAUDE.md", "@AGENTS.md");
    assert_eq!(
        sample.left_out_with_reasons("a/b/x"),
        ["a/AGENTS.md shadowed", "a/b/AGENTS.md shadowed"]
    );
    assert_eq!(sample.errors_and_warnings(), NONE);
}

#[test]
fn exclusions_apply_only_from_the_settings_of_the_start_folder() {
    let mut sample = claude_project()
        .files("AGENTS.md a/CLAUDE.md")
        .file("CLAUDE.md", "@AGENTS.md")
        .file(
            ".claude/settings.json",
            r#"{"claudeMdExcludes": ["**/a/*.md", "CLAUDE.md"]}"#,
        );
    assert_eq!(sample.left_out_with_reasons("a/x"), ["a/CLAUDE.md excluded"]);
    assert_eq!(
        sample.errors_and_warnings(),
        ["warning unsupported-glob .claude/settings.json:1 \"CLAUDE.md\""]
    );
    sample.filters.start_folder = "a".into();
    assert_eq!(sample.loaded_paths("a/x"), "CLAUDE.md a/CLAUDE.md");
}

#[test]
fn dashes_in_a_value_close_front_matter_that_has_no_closing_line() {
    let sample = Sample::of("claude").file(".claude/agents/a.md", "---\nname: a\ndescription: b --- c\nSteps.\n");
    assert_eq!(sample.catalog("a.ts"), ["a"]);
}

#[test]
fn a_link_to_a_file_that_loaded_at_the_start_hides_no_nested_agents_md() {
    let sample = Sample::of("claude")
        .files(".claude/rules/a.md src/AGENTS.md")
        .link("src/CLAUDE.md", "../.claude/rules/a.md");
    assert_eq!(sample.loaded_paths("src/a.ts"), ".claude/rules/a.md src/AGENTS.md");
}

#[test]
fn the_repair_of_invalid_yaml_depends_on_the_other_values_and_the_line_ends() {
    // The other lines of the front matter, and whether `paths` is read with LF and with CRLF.
    for (lines, expected) in [
        ("a: Use when: x", [true, true]),
        ("a: Use when: x\nb: **/*.ts", [true, true]),
        ("a: Use when: x\nb: 'q' # Why.", [true, true]),
        ("a: Use when: x\nb: {c: d}", [true, false]),
        ("a: Use when: x\nb: c # Why.", [true, false]),
        ("a: Use when: x\nb: >\n  Text.", [false, false]),
        ("a: Use when: x\n  and more", [false, false]),
        ("a1: Use when: x", [false, false]),
        ("a: [x] y", [true, false]),
        ("a: *x", [true, false]),
        ("a:\n\t- x\nb: >\n  Text.", [false, true]),
        ("a: {{name}}\nb: >\n  Text.", [true, true]),
    ] {
        let is_scoped = |line_end| {
            let text = format!("---\npaths: lib\n{lines}\n---\nA rule.\n").replace('\n', line_end);
            claude_project().file(RULE_PATH, text).loaded_paths("src/a.ts") != RULE_PATH
        };
        assert_eq!(["\n", "\r\n"].map(is_scoped), expected, "{lines}");
    }
}

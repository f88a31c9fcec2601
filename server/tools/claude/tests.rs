//! Tests of which documents Claude Code loads, and of the findings about them.

use crate::testing::{NONE, Sample, scoped};

const R: &str = ".claude/rules/r.md";

fn claude() -> Sample {
    Sample::of("claude").files("src/a.ts")
}

fn rule(header: &str) -> Sample {
    claude().file(R, format!("---\n{header}\n---\nA rule.\n"))
}

#[test]
fn launch_files_come_first_and_imports_follow_their_importer() {
    let sample = claude()
        .files("CLAUDE.local.md .claude/CLAUDE.md .claude/rules/a.md src/CLAUDE.md docs/b.md")
        .file("CLAUDE.md", "See @docs/a.md, then.")
        .file("docs/a.md", "@b.md#top @../CLAUDE.md")
        .file(R, scoped(&["*.ts"]));
    assert_eq!(
        sample.loads("src/a.ts"),
        "CLAUDE.md docs/a.md docs/b.md .claude/CLAUDE.md .claude/rules/a.md CLAUDE.local.md src/CLAUDE.md .claude/rules/r.md"
    );
}

#[test]
fn patterns_match_as_in_a_gitignore_file() {
    for (header, yes, no) in [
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
        yes.split(' ')
            .for_each(|path| assert_eq!(rule(header).loads(path), R, "{header} on {path}"));
        no.split(' ')
            .for_each(|path| assert_eq!(rule(header).loads(path), "", "{header} on {path}"));
    }
}

#[test]
fn a_scope_that_is_not_read_leaves_the_rule_always_on() {
    for (header, problem) in [
        ("globs: src/**", "unknown-key"),
        ("paths:\n  - **/*.ts", "misread-value"),
        ("paths: \"a\", \"b\"", "misread-value"),
        ("paths: []", "misread-value"),
    ] {
        assert_eq!(rule(header).loads("b.py"), R);
        assert!(
            matches!(&rule(header).problems()[..], [only] if only.starts_with(&format!("warning {problem}"))),
            "{header}"
        );
    }
    for header in ["paths: '**'", "globs: '**/*'", "globs: src/**\nalwaysApply: true"] {
        assert_eq!(
            (rule(header).loads("b.py"), rule(header).problems()),
            (R.into(), vec![])
        );
    }
    assert_eq!(
        (
            rule("paths: [*.ts, *.js]").loads("a.ts"),
            rule("paths: [*.ts, *.js]").problems().len()
        ),
        (String::new(), 1)
    );
}

#[test]
fn imports_are_prose_only_and_stop_after_four_hops() {
    let sample = (1..6)
        .fold(claude(), |sample, n| {
            sample.file(&format!("{n}.md"), format!("@{}.md", n + 1))
        })
        .files("6.md x.md");
    assert_eq!(
        sample
            .file(
                "CLAUDE.md",
                "**@1.md** `@x.md` (@x.md) a@x.md <!-- @x.md -->\n\n    @x.md"
            )
            .loads("a"),
        "CLAUDE.md 1.md 2.md 3.md 4.md"
    );
    let sample = claude().file("CLAUDE.md", "@scope/pkg @pytest.mark.slow @gone.md @~/mine.md");
    assert_eq!(
        (sample.problems(), sample.leaves_out("a")),
        (
            vec!["warning broken-import CLAUDE.md:1 @gone.md".into()],
            vec!["~/mine.md outside-root".into()]
        )
    );
}

#[test]
fn what_is_dropped_is_said_once() {
    let linked = claude()
        .file("AGENTS.md", "@gone.md @mock.patch")
        .link("CLAUDE.md", "AGENTS.md");
    assert_eq!(linked.problems(), ["warning broken-import AGENTS.md:1 @gone.md"]);
    let deep = (1..5).fold(claude(), |sample, n| {
        sample.file(&format!("{n}.md"), format!("@{}.md", n + 1))
    });
    assert_eq!(
        deep.files("5.md").file("CLAUDE.md", "@1.md").leaves_out("a"),
        ["5.md never-loaded"]
    );
    assert_eq!(
        rule("paths: *.ts # ours").problems(),
        [format!("warning unsupported-glob {R}:2 *.ts # ours")]
    );
    assert_eq!(rule("patterns: [factory]").problems(), NONE);
}

#[test]
fn oddities_of_the_real_program() {
    assert_eq!(rule("paths: [!*.js]").loads("x"), "");
    assert_eq!(
        ["paths: !*.js", "paths: !*.js\r", "paths:\n  - a\n  - !*.js"].map(|header| rule(header).loads("x")),
        ["", R, R]
    );
    let sample = claude()
        .files("a.MD b.txt")
        .file("CLAUDE.md", "See @a.MD, then @b.txt.");
    assert_eq!(
        (sample.loads("x"), sample.problems()),
        (
            "CLAUDE.md a.MD".into(),
            vec!["warning broken-import CLAUDE.md:1 @b.txt.".into()]
        )
    );
    assert_eq!(claude().file("CLAUDE.md", "\u{feff}<!-- c -->").loads("x"), "CLAUDE.md");
    assert_eq!(
        [
            rule("paths: [ab].ts").loads("x"),
            rule("paths: [ab].ts\r").loads("x"),
            rule("paths: !a").loads("x")
        ],
        ["", R, R]
    );
}

#[test]
fn agents_md_is_read_only_where_there_is_no_claude_md() {
    let sample = claude()
        .files("AGENTS.md a/AGENTS.md a/CLAUDE.md a/b/AGENTS.md")
        .file("CLAUDE.md", "<!-- nothing -->");
    assert_eq!(sample.loads("a/b/x"), "AGENTS.md a/CLAUDE.md a/b/AGENTS.md");
    let sample = sample.file("CLAUDE.md", "@AGENTS.md");
    assert_eq!(
        sample.leaves_out("a/b/x"),
        ["a/AGENTS.md shadowed", "a/b/AGENTS.md shadowed"]
    );
    assert_eq!(sample.problems(), NONE);
}

#[test]
fn exclusions_and_the_start_folder() {
    let mut sample = claude()
        .files("AGENTS.md a/CLAUDE.md")
        .file("CLAUDE.md", "@AGENTS.md")
        .file(
            ".claude/settings.json",
            r#"{"claudeMdExcludes": ["**/a/*.md", "CLAUDE.md"]}"#,
        );
    assert_eq!(sample.leaves_out("a/x"), ["a/CLAUDE.md excluded"]);
    assert_eq!(
        sample.problems(),
        ["warning unsupported-glob .claude/settings.json:1 \"CLAUDE.md\""]
    );
    sample.filters.start_folder = "a".into();
    assert_eq!(sample.loads("a/x"), "CLAUDE.md a/CLAUDE.md");
}

//! Tests of which documents Elowen loads, and of the findings about them.

use crate::db::memory::MemoryEntry;
use crate::testing::{NONE, Sample, scoped};

const M: &str = ".elowen/rules/m.md";
const LIMIT: usize = 256 * 1024;

fn elowen() -> Sample {
    Sample::of("elowen").files("src/a.ts")
}

#[test]
fn order_is_root_unconditional_folders_patterns() {
    let sample = elowen()
        .files("AGENTS.md src/AGENTS.md src/api/AGENTS.md web/AGENTS.md .elowen/rules/z.md")
        .file(".elowen/rules/a/api.md", scoped(&["src/api/**"]))
        .file(".elowen/rules/empty.md", "---\n# nothing\n---\nText.")
        .file(".elowen/rules/web.md", scoped(&["web/**"]));
    let expected =
        "AGENTS.md .elowen/rules/empty.md .elowen/rules/z.md src/AGENTS.md src/api/AGENTS.md .elowen/rules/a/api.md";
    assert_eq!(sample.loads("src/api/new/file.ts"), expected);
    assert_eq!(sample.loads("src/api/"), expected);
    assert_eq!(sample.leaves_out("src/api/x.ts"), [".elowen/rules/web.md no-match"]);
    assert_eq!(sample.problems(), NONE);
}

#[test]
fn one_root_file_shadows_the_rest_even_when_it_is_refused() {
    let sample = elowen()
        .files("CLAUDE.MD CLAUDE.md")
        .file("AGENTS.md", "x".repeat(LIMIT));
    assert_eq!(sample.loads("a"), "AGENTS.md");
    let sample = sample.with("AGENTS.md", MemoryEntry::Huge(8 << 30));
    assert_eq!(
        sample.leaves_out("a"),
        ["AGENTS.md refused", "CLAUDE.md shadowed", "CLAUDE.MD shadowed"]
    );
    assert_eq!(sample.problems(), ["error oversized AGENTS.md"]);
}

#[test]
fn the_outermost_elowen_folder_is_the_root() {
    let sample = elowen()
        .files("AGENTS.md app/AGENTS.md app/src/.elowen/rules/n.md")
        .file("app/.elowen/rules/m.md", scoped(&["src/**"]));
    assert_eq!(sample.loads("app/src/a.ts"), "app/AGENTS.md app/.elowen/rules/m.md");
    assert_eq!(sample.loads("src/a.ts"), "AGENTS.md");
    assert_eq!(sample.hints(), ["hint never-loaded app/src/.elowen/rules/n.md"]);
}

#[test]
fn a_refused_module_governs_nothing_and_hides_no_other() {
    for (header, problem) in [
        ("globs: [src/**]\n---", "unknown-key M:2 globs"),
        ("paths: [src/**]\ndescription: x\n---", "unknown-key M:3 description"),
        ("paths: [src/**]", "invalid-front-matter M:1 ---"),
        ("paths:\n  - **/*.ts\n---", "invalid-front-matter M:3 **/*.ts"),
        ("paths:\n\t- a\n---", "invalid-front-matter M:3 - a"),
        ("paths: 'src/**'\n---", "invalid-front-matter M:2 'src/**'"),
        ("paths: []\n---", "invalid-front-matter M:2 []"),
        ("paths:\n---", "invalid-front-matter M:2 paths"),
        ("paths: [src/**, 3]\n---", "invalid-front-matter M:2 3"),
        ("paths: [src/**]\npaths: [b]\n---", "invalid-front-matter M:3 paths"),
        ("- src/**\n---", "invalid-front-matter M:2 - src/**"),
    ] {
        let sample = elowen()
            .files(".elowen/rules/ok.md")
            .file(M, format!("---\n{header}\nText.\n"));
        assert_eq!(
            sample.problems(),
            [format!("error {}", problem.replace('M', M))],
            "{header}"
        );
        assert_eq!(sample.loads("src/a.ts"), ".elowen/rules/ok.md");
    }
}

#[test]
fn files_that_cannot_be_read_are_refused_by_cause() {
    let utf16: Vec<u8> = "Text".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (item, code) in [
        (MemoryEntry::File(vec![b'x'; LIMIT + 1]), "oversized"),
        (MemoryEntry::File(utf16), "unreadable"),
        (MemoryEntry::File(b"caf\xe9".into()), "unreadable"),
        (MemoryEntry::Fifo, "unreadable"),
        (MemoryEntry::Link("../../../out.md".into()), "refused-path"),
        (MemoryEntry::Link("gone.md".into()), "broken-symlink"),
        (MemoryEntry::Link("m.md".into()), "broken-symlink"),
    ] {
        assert_eq!(elowen().with(M, item).problems(), [format!("error {code} {M}")]);
    }
}

#[test]
fn links_to_folders_are_followed_inside_the_project_only() {
    assert_eq!(
        elowen().files("docs/a.md").link(".elowen/rules", "../docs").loads("x"),
        ".elowen/rules/a.md"
    );
    assert_eq!(
        elowen().link(".elowen/rules", "/etc").problems(),
        ["error refused-path .elowen/rules"]
    );
    assert_eq!(
        elowen().files(M).link(".elowen/rules/again", ".").problems(),
        ["error broken-symlink .elowen/rules/again"]
    );
}

#[test]
fn patterns_know_only_stars_and_question_marks() {
    for (pattern, yes, no) in [
        ("*.ts", "a.ts .b.ts", "src/a.ts a.TS"),
        ("src/**/*.ts", "src/a.ts src/b/c.ts", "x/src/a.ts src2/a.ts"),
        (
            "**/test/**/*_a.rs",
            "test/x_a.rs a/test/b/_a.rs",
            "attest/x_a.rs test_a.rs",
        ),
        ("src/*/x/**/y", "src/a/x/y src/a/x/b/c/y", "src/a/b/x/y src/a/x/by"),
        ("d/?.md", "d/č.md d/a.md d/😀.md", "d/ab.md d//.md d/.md"),
        ("é?*é", "ééé éaé", "éé"),
        ("app/[id]/(a)/*/*", "app/[id]/(a)/b/c", "app/i/(a)/b/c"),
    ] {
        let sample = elowen().file(M, scoped(&[pattern]));
        yes.split(' ')
            .for_each(|path| assert_eq!(sample.loads(path), M, "{pattern} on {path}"));
        no.split(' ')
            .for_each(|path| assert_eq!(sample.loads(path), "", "{pattern} on {path}"));
    }
}

#[test]
fn syntax_from_other_tools_is_a_warning() {
    for pattern in [
        "src/*.{a,b}",
        "!src/**",
        "/src/**",
        "./src/**",
        "../x",
        "src/",
        "src\\*",
        "“src/**”",
        "a/**, b/**",
    ] {
        assert_eq!(
            elowen().file(M, scoped(&[pattern])).problems(),
            [format!("warning unsupported-glob {M}:3 '{pattern}'")]
        );
    }
}

#[test]
fn a_module_reads_the_same_however_it_was_saved() {
    let clean = scoped(&["src/**"]);
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace("---", "--- "),
        clean.replace('\n', "\r"),
        clean.replace("\nA rule.\n", ""),
    ] {
        let sample = elowen().file(M, &text);
        assert_eq!(
            (sample.loads("src/a.ts"), sample.loads("b.ts"), sample.problems()),
            (M.into(), String::new(), vec![]),
            "{text:?}"
        );
    }
}

#[test]
fn a_header_that_scopes_nothing_is_a_warning() {
    let sample = elowen()
        .file(M, format!("<!-- ours -->\n{}", scoped(&["src/**"])))
        .file("src/AGENTS.md", scoped(&["x"]));
    assert_eq!(
        sample.problems(),
        [
            format!("warning misplaced-front-matter {M}:2 ---"),
            "warning unknown-key src/AGENTS.md:2 paths".into()
        ]
    );
    assert_eq!(sample.loads("b.ts"), M);
}

#[test]
fn near_misses_are_named() {
    let sample = elowen()
        .files("agents.md .elowen/rules/a.mdc .elowen/rule/b.md .elowen/rules/.gitkeep docs/agents.md docs/setup.md");
    let expected =
        [".elowen/rule/b.md", ".elowen/rules/a.mdc", "agents.md"].map(|path| format!("warning never-loaded {path}"));
    assert_eq!((sample.problems(), sample.hints()), (expected.into(), vec![]));
}

//! Tests of which documents Elowen loads, and of the findings about them. Elowen calls its rules modules.

use crate::db::memory::MemoryEntry;
use crate::testing::{NONE, Sample, rule_text_with_patterns};

const MODULE_PATH: &str = ".elowen/rules/m.md";
const MAX_FILE_BYTES: usize = 256 * 1024;

fn elowen_project() -> Sample {
    Sample::of("elowen").files("src/a.ts")
}

#[test]
fn order_is_root_file_then_unscoped_modules_then_folder_files_then_scoped_modules() {
    let sample = elowen_project()
        .files("AGENTS.md src/AGENTS.md src/api/AGENTS.md web/AGENTS.md .elowen/rules/z.md")
        .file(".elowen/rules/a/api.md", rule_text_with_patterns(&["src/api/**"]))
        .file(".elowen/rules/empty.md", "---\n# nothing\n---\nText.")
        .file(".elowen/rules/web.md", rule_text_with_patterns(&["web/**"]));
    let expected =
        "AGENTS.md .elowen/rules/empty.md .elowen/rules/z.md src/AGENTS.md src/api/AGENTS.md .elowen/rules/a/api.md";
    assert_eq!(sample.loaded_paths("src/api/new/file.ts"), expected);
    assert_eq!(sample.loaded_paths("src/api/"), expected);
    assert_eq!(
        sample.left_out_with_reasons("src/api/x.ts"),
        [".elowen/rules/web.md no-match"]
    );
    assert_eq!(sample.errors_and_warnings(), NONE);
}

#[test]
fn one_root_file_shadows_the_rest_even_when_it_is_refused() {
    let sample = elowen_project()
        .files("CLAUDE.MD CLAUDE.md")
        .file("AGENTS.md", "x".repeat(MAX_FILE_BYTES));
    assert_eq!(sample.loaded_paths("a"), "AGENTS.md");
    let sample = sample.with("AGENTS.md", MemoryEntry::Huge(8 << 30));
    assert_eq!(
        sample.left_out_with_reasons("a"),
        ["AGENTS.md refused", "CLAUDE.md shadowed", "CLAUDE.MD shadowed"]
    );
    assert_eq!(sample.errors_and_warnings(), ["error oversized AGENTS.md"]);
}

#[test]
fn the_outermost_elowen_folder_is_the_root() {
    let sample = elowen_project()
        .files("AGENTS.md app/AGENTS.md app/src/.elowen/rules/n.md")
        .file("app/.elowen/rules/m.md", rule_text_with_patterns(&["src/**"]));
    assert_eq!(
        sample.loaded_paths("app/src/a.ts"),
        "app/AGENTS.md app/.elowen/rules/m.md"
    );
    assert_eq!(sample.loaded_paths("src/a.ts"), "AGENTS.md");
    assert_eq!(
        sample.infos_and_hints(),
        ["hint never-loaded app/src/.elowen/rules/n.md"]
    );
}

#[test]
fn a_refused_module_governs_nothing_and_hides_no_other() {
    // `M` in an expected problem stands for the module's path.
    for (front_matter, problem) in [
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
        let sample = elowen_project()
            .files(".elowen/rules/ok.md")
            .file(MODULE_PATH, format!("---\n{front_matter}\nText.\n"));
        assert_eq!(
            sample.errors_and_warnings(),
            [format!("error {}", problem.replace('M', MODULE_PATH))],
            "{front_matter}"
        );
        assert_eq!(sample.loaded_paths("src/a.ts"), ".elowen/rules/ok.md");
    }
}

#[test]
fn an_unreadable_file_is_refused_with_a_code_for_its_cause() {
    let utf16: Vec<u8> = "Text".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (item, code) in [
        (MemoryEntry::File(vec![b'x'; MAX_FILE_BYTES + 1]), "oversized"),
        (MemoryEntry::File(utf16), "unreadable"),
        (MemoryEntry::File(b"caf\xe9".into()), "unreadable"),
        (MemoryEntry::Fifo, "unreadable"),
        (MemoryEntry::Link("../../../out.md".into()), "refused-path"),
        (MemoryEntry::Link("gone.md".into()), "broken-symlink"),
        (MemoryEntry::Link("m.md".into()), "broken-symlink"),
    ] {
        assert_eq!(
            elowen_project().with(MODULE_PATH, item).errors_and_warnings(),
            [format!("error {code} {MODULE_PATH}")]
        );
    }
}

#[test]
fn links_to_folders_are_followed_inside_the_project_only() {
    assert_eq!(
        elowen_project()
            .files("docs/a.md")
            .link(".elowen/rules", "../docs")
            .loaded_paths("x"),
        ".elowen/rules/a.md"
    );
    assert_eq!(
        elowen_project().link(".elowen/rules", "/etc").errors_and_warnings(),
        ["error refused-path .elowen/rules"]
    );
    assert_eq!(
        elowen_project()
            .files(MODULE_PATH)
            .link(".elowen/rules/again", ".")
            .errors_and_warnings(),
        ["error broken-symlink .elowen/rules/again"]
    );
}

#[test]
fn patterns_support_only_stars_and_question_marks() {
    for (pattern, matching_paths, other_paths) in [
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
        let sample = elowen_project().file(MODULE_PATH, rule_text_with_patterns(&[pattern]));
        matching_paths
            .split(' ')
            .for_each(|path| assert_eq!(sample.loaded_paths(path), MODULE_PATH, "{pattern} on {path}"));
        other_paths
            .split(' ')
            .for_each(|path| assert_eq!(sample.loaded_paths(path), "", "{pattern} on {path}"));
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
            elowen_project()
                .file(MODULE_PATH, rule_text_with_patterns(&[pattern]))
                .errors_and_warnings(),
            [format!("warning unsupported-glob {MODULE_PATH}:3 '{pattern}'")]
        );
    }
}

#[test]
fn a_module_reads_the_same_however_it_was_saved() {
    let original_text = rule_text_with_patterns(&["src/**"]);
    for text in [
        format!("\u{feff}{}", original_text.replace('\n', "\r\n")),
        original_text.replace("---", "--- "),
        original_text.replace('\n', "\r"),
        original_text.replace("\nA rule.\n", ""),
    ] {
        let sample = elowen_project().file(MODULE_PATH, &text);
        assert_eq!(
            (
                sample.loaded_paths("src/a.ts"),
                sample.loaded_paths("b.ts"),
                sample.errors_and_warnings()
            ),
            (MODULE_PATH.into(), String::new(), vec![]),
            "{text:?}"
        );
    }
}

#[test]
fn front_matter_whose_patterns_have_no_effect_is_a_warning() {
    let sample = elowen_project()
        .file(
            MODULE_PATH,
            format!("<!-- ours -->\n{}", rule_text_with_patterns(&["src/**"])),
        )
        .file("src/AGENTS.md", rule_text_with_patterns(&["x"]));
    assert_eq!(
        sample.errors_and_warnings(),
        [
            format!("warning misplaced-front-matter {MODULE_PATH}:2 ---"),
            "warning unknown-key src/AGENTS.md:2 paths".into()
        ]
    );
    assert_eq!(sample.loaded_paths("b.ts"), MODULE_PATH);
}

#[test]
fn files_with_a_slightly_wrong_name_or_location_are_reported() {
    let sample = elowen_project()
        .files("agents.md .elowen/rules/a.mdc .elowen/rule/b.md .elowen/rules/.gitkeep docs/agents.md docs/setup.md");
    let expected =
        [".elowen/rule/b.md", ".elowen/rules/a.mdc", "agents.md"].map(|path| format!("warning never-loaded {path}"));
    assert_eq!(
        (sample.errors_and_warnings(), sample.infos_and_hints()),
        (expected.into(), vec![])
    );
}

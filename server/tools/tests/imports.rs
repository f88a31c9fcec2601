//! Tests of imports that go wrong because of their syntax, a file's encoding or name, or the imports that lead to them.

use crate::testing::{CLAUDE_RULE_PATH, NONE, Sample, rule_text_with_patterns};

/// The tools that follow `@path` imports, each with the name of its folder file.
const TOOLS_WITH_IMPORTS: [(&str, &str); 4] = [
    ("claude", "CLAUDE.md"),
    ("gemini", "GEMINI.md"),
    ("qwen", "QWEN.md"),
    ("copilot-cli", "AGENTS.md"),
];

/// Writes `text` to the folder file of each of [`TOOLS_WITH_IMPORTS`]. Returns, for each tool, the imported files and
/// then the codes of the findings, separated by spaces.
fn imports_and_codes(text: &str) -> [String; 4] {
    TOOLS_WITH_IMPORTS.map(|(tool, file)| {
        let sample = Sample::of(tool).files("a.md b.md 1.md équipe.md");
        let sample = sample.file("my notes.md", "Notes.").file(file, text);
        let codes = sample.diagnostics().into_iter().map(|finding| finding.code.name());
        let loaded = sample.loaded_paths("x.ts");
        let words: Vec<&str> = loaded.split(' ').skip(1).chain(codes.collect::<Vec<_>>()).collect();
        words.join(" ")
    })
}

#[test]
fn a_byte_order_mark_that_changes_the_imports_is_reported() {
    assert_eq!(
        imports_and_codes("\u{feff}@a.md\n"),
        ["a.md", "encoding", "encoding", "a.md"]
    );
    assert_eq!(
        imports_and_codes("\u{feff}```\n@a.md\n```\n\n@b.md\n"),
        ["a.md encoding", "b.md", "a.md encoding", "a.md encoding"]
    );
    assert_eq!(imports_and_codes("\u{feff}# Title\r\n\r\n@a.md\r\n"), ["a.md"; 4]);
    assert_eq!(imports_and_codes("\u{feff}```\n@Override\n```\n"), [""; 4]);
    let codex = Sample::of("codex").files("a.md").file("AGENTS.md", "\u{feff}@a.md\n");
    assert_eq!(codex.infos_and_hints(), ["info broken-import AGENTS.md:1 @a.md"]);
}

#[test]
fn an_accent_or_a_space_that_hides_an_import_is_reported() {
    assert_eq!(
        imports_and_codes("@équipe.md\n"),
        ["broken-import", "broken-import", "broken-import", "équipe.md"]
    );
    assert_eq!(imports_and_codes("@./équipe.md, or ask @Émile\n")[0], "équipe.md");
    assert_eq!(imports_and_codes("@1.md\n"), ["1.md", "", "", "1.md"]);
    assert_eq!(imports_and_codes("@./my notes.md\n"), ["broken-import"; 4]);
}

#[test]
fn claude_follows_a_files_imports_only_where_it_first_reaches_the_file() {
    // `x.md` is first reached through `a.md`, `b.md` and `c.md`, where the depth limit stops its import of `y.md`.
    let sample = [("a", "b"), ("b", "c"), ("c", "x"), ("x", "y")].iter().fold(
        Sample::of("claude").files("y.md").file("CLAUDE.md", "@a.md\n\n@x.md\n"),
        |sample, (file, next)| sample.file(&format!("{file}.md"), format!("@{next}.md\n")),
    );
    assert_eq!(sample.loaded_paths("a.ts"), "CLAUDE.md a.md b.md c.md x.md");
    assert_eq!(sample.errors_and_warnings(), ["warning broken-import x.md:1 @y.md"]);
}

#[test]
fn an_unscoped_rule_still_loads_at_the_start_when_a_scoped_rule_imports_it() {
    let scoped = "---\ninclusion: fileMatch\nfileMatchPattern: 'src/**'\n---\n#[[file:.kiro/steering/b.md]]\n";
    let sample = Sample::of("kiro").files("src/a.ts .kiro/steering/b.md");
    let sample = sample.file(".kiro/steering/a.md", scoped);
    assert_eq!(
        sample.chain("src/a.ts").bytes_loaded_at_start(),
        sample.chain("a.ts").bytes_loaded_at_start()
    );
    assert_eq!(sample.errors_and_warnings(), NONE);
}

#[test]
fn a_mention_of_agents_md_is_reported_despite_an_unrelated_at_sign() {
    let sample = Sample::of("claude").files("AGENTS.md");
    let sample = sample.file("CLAUDE.md", "Read AGENTS.md first. We use @next.js\n");
    assert_eq!(
        sample.errors_and_warnings(),
        ["warning never-loaded CLAUDE.md:1 AGENTS.md"]
    );
}

#[test]
fn an_import_with_a_star_or_a_space_is_reported() {
    let problems = |text: &str| {
        let sample = Sample::of("claude")
            .files("guides/a.md")
            .file("team notes/a b.md", "Text.");
        sample.file("CLAUDE.md", text).errors_and_warnings()
    };
    assert_eq!(
        problems("@guides/*.md"),
        ["warning broken-import CLAUDE.md:1 @guides/*.md"]
    );
    assert_eq!(
        problems("See @team notes/a b.md, too."),
        ["warning broken-import CLAUDE.md:1 @team"]
    );
    assert_eq!(problems("@team\\ notes/a\\ b.md, ask @team for @types/*.ts"), NONE);
}

#[test]
fn an_import_that_bypasses_a_rules_patterns_is_reported() {
    let sample = || {
        Sample::of("claude")
            .files("src/a.ts notes.md")
            .file("scoped.md", rule_text_with_patterns(&["src/**"]))
    };
    let with_rule_importing = |file: &str| {
        sample().file(
            CLAUDE_RULE_PATH,
            rule_text_with_patterns(&["src/**"]) + "@../../" + file,
        )
    };
    assert_eq!(
        with_rule_importing("notes.md").errors_and_warnings(),
        [format!("warning misread-value {CLAUDE_RULE_PATH}:6 @../../notes.md")]
    );
    assert_eq!(with_rule_importing("notes.md").loaded_paths("b.py"), "notes.md");
    assert_eq!(with_rule_importing("scoped.md").errors_and_warnings(), NONE);
    let with_imported_rule = sample()
        .file(CLAUDE_RULE_PATH, rule_text_with_patterns(&["src/**"]))
        .file("CLAUDE.md", format!("@{CLAUDE_RULE_PATH}"));
    assert_eq!(
        with_imported_rule.errors_and_warnings(),
        [format!("warning misread-value CLAUDE.md:1 @{CLAUDE_RULE_PATH}")]
    );
}

#[test]
fn a_text_that_is_inlined_several_times_counts_each_time() {
    let copies = |tool, root_file, other_file| {
        let sample = Sample::of(tool)
            .file(root_file, "@a.md\n\n@b.md\n")
            .file("a.md", "@b.md\n")
            .file("b.md", "@a.md\n")
            .file(other_file, "@../b.md\n");
        let chain = sample.chain("src/x.ts");
        let b = chain
            .documents
            .iter()
            .find(|entry| entry.document.is_at("b.md"))
            .unwrap();
        (b.bytes_at_start() / b.bytes(), b.total_bytes() / b.bytes())
    };
    assert_eq!(copies("claude", "CLAUDE.md", "src/CLAUDE.md"), (1, 1));
    assert_eq!(copies("copilot-cli", "AGENTS.md", "src/AGENTS.md"), (1, 2));
    assert_eq!(copies("gemini", "GEMINI.md", "src/GEMINI.md"), (2, 3));
}

//! Ways in which people lose a rule with no word from their tool, each beside a near case that is fine.

use crate::testing::{NONE, RULE, Sample, scoped};

#[test]
fn a_near_miss_is_a_sign_of_its_tool() {
    for (file, tool) in [
        ("Claude.md", "claude"),
        ("gemini.md", "gemini"),
        ("AGENT.md", "agents-md"),
        ("copilot-instructions.md", "copilot"),
        (".github/copilot-instructions/a.instructions.md", "copilot"),
    ] {
        assert_eq!(
            Sample::default().files(file).problems(),
            [format!("warning never-loaded {file} [{tool}]")]
        );
    }
    let shared = Sample::default().files(".github/copilot-instructions/a.instructions.md");
    let shared = shared.link(
        ".github/instructions/a.instructions.md",
        "../copilot-instructions/a.instructions.md",
    );
    assert_eq!(shared.problems(), NONE);
    let linked = Sample::default().files("copilot-instructions.md docs/claude.md");
    assert_eq!(
        linked
            .link(".github/copilot-instructions.md", "../copilot-instructions.md")
            .problems(),
        NONE
    );
}

#[test]
fn an_import_with_a_star_or_a_space_is_reported() {
    let problems = |text: &str| {
        let sample = Sample::of("claude")
            .files("guides/a.md")
            .file("team notes/a b.md", "Text.");
        sample.file("CLAUDE.md", text).problems()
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
fn an_import_that_defeats_a_scope_is_reported() {
    let sample = || {
        Sample::of("claude")
            .files("src/a.ts notes.md")
            .file("scoped.md", scoped(&["src/**"]))
    };
    let importing = |file: &str| sample().file(RULE, scoped(&["src/**"]) + "@../../" + file);
    assert_eq!(
        importing("notes.md").problems(),
        [format!("warning misread-value {RULE}:6 @../../notes.md")]
    );
    assert_eq!(importing("notes.md").loads("b.py"), "notes.md");
    assert_eq!(importing("scoped.md").problems(), NONE);
    let imported = sample()
        .file(RULE, scoped(&["src/**"]))
        .file("CLAUDE.md", format!("@{RULE}"));
    assert_eq!(
        imported.problems(),
        [format!("warning misread-value CLAUDE.md:1 @{RULE}")]
    );
}

#[test]
fn a_mention_of_a_hidden_agents_md_is_no_import() {
    let with = |text: &str| {
        Sample::of("claude")
            .file("AGENTS.md", "This is AGENTS.md.")
            .file("CLAUDE.md", text)
    };
    for text in ["Read [it](./AGENTS.md) first.\r\n", "See AGENTS.md"] {
        assert_eq!(with(text).problems(), ["warning never-loaded CLAUDE.md:1 AGENTS.md"]);
        let fix = with(text)
            .diagnostics()
            .into_iter()
            .find_map(|found| found.fix)
            .unwrap();
        let fixed = with(&crate::analysis::fix::edited(text, &fix.edits));
        assert_eq!(
            (fixed.loads("a"), fixed.messages()),
            ("CLAUDE.md AGENTS.md".into(), vec![])
        );
    }
    for text in ["See web/AGENTS.md", "See SUBAGENTS.md", "Do not read AGENTS.md."] {
        assert_eq!(with(text).problems(), NONE, "{text}");
    }
    assert_eq!(
        with("See AGENTS.md")
            .file(".claude/CLAUDE.md", "@../AGENTS.md")
            .problems(),
        NONE
    );
    assert_eq!(with("This is AGENTS.md.").messages(), NONE);
}

#[test]
fn broken_settings_and_near_misses_of_our_keys_are_reported() {
    const GEMINI: &str = ".gemini/settings.json";
    for (tool, file, text, code) in [
        ("gemini", GEMINI, r#"{"contextFileName": "A.md"}"#, "unknown-key"),
        ("gemini", GEMINI, r#"{"context": {"fileNames": "A.md"}}"#, "unknown-key"),
        (
            "gemini",
            GEMINI,
            r#"{"contextFileName": "A.md", "context": {"fileName": "A.md"}}"#,
            "",
        ),
        (
            "gemini",
            GEMINI,
            r#"{"context": {"fileName": "A.md"}"#,
            "invalid-config",
        ),
        ("gemini", GEMINI, "\u{feff}{\"theme\": 1, // why\r\n}", ""),
        ("gemini", GEMINI, "", ""),
        (
            "claude",
            ".claude/settings.json",
            r#"{"claudeMdExclude": []}"#,
            "unknown-key",
        ),
        (
            "claude",
            ".claude/settings.local.json",
            r#"{"a": 1 "b": 2}"#,
            "invalid-config",
        ),
        (
            "codex",
            "web/.codex/config.toml",
            "project_doc_max_byte = 1",
            "unknown-key",
        ),
        ("codex", ".codex/config.toml", "model = gpt", "invalid-config"),
        (
            "copilot",
            ".vscode/settings.json",
            r#"{"chat.a": true"#,
            "invalid-config",
        ),
        ("copilot", ".vscode/settings.json", "// Nothing yet.", ""),
        ("copilot", "web/.vscode/settings.json", "{", ""),
    ] {
        let found = Sample::of(tool).file(file, text).diagnostics();
        assert_eq!(
            found.iter().map(|found| found.code.name()).collect::<String>(),
            code,
            "{text}"
        );
    }
}

#[test]
fn a_spent_budget_is_one_finding_at_its_cause() {
    let sample = || Sample::of("codex").files("a/AGENTS.md a/b/AGENTS.md c/AGENTS.md");
    let found = sample().file("AGENTS.md", "a line\n".repeat(7000)).diagnostics();
    assert_eq!(
        (found.len(), found[0].path.as_str(), found[0].related.len()),
        (1, "AGENTS.md", 3)
    );
    assert!(found[0].full_message().contains("3 more documents"));
    // With no cut above, nothing else tells of them.
    assert_eq!(sample().file("AGENTS.md", "x".repeat(32 * 1024)).problems().len(), 3);
}

#[test]
fn claude_code_loads_a_file_in_latin_1() {
    let with = |text: &[u8]| Sample::of("claude").files("AGENTS.md a.md").file("CLAUDE.md", text);
    assert_eq!(with(b"caf\xe9").loads("a"), "CLAUDE.md");
    assert_eq!(with(b"caf\xe9").problems(), ["warning encoding CLAUDE.md"]);
    assert_eq!(
        with(b"caf\xe9 @a.md").leaves_out("a"),
        ["CLAUDE.md uncertain", "AGENTS.md shadowed"]
    );
}

#[test]
fn cursor_does_not_search_ignored_folders() {
    let sample = Sample::of("cursor")
        .file(".gitignore", "gen/\nsrc/AGENTS.md\n.cursor\n")
        .files(".git/HEAD gen/AGENTS.md Build/AGENTS.md src/AGENTS.md")
        .file(".cursor/rules/r.mdc", "---\nalwaysApply: true\n---\nText.")
        .file("gen/.cursor/rules/g.mdc", "---\nalwaysApply: true\n---\nText.");
    assert_eq!(
        [sample.loads("gen/a"), sample.loads("Build/a")],
        [".cursor/rules/r.mdc"; 2]
    );
    assert_eq!(sample.loads("src/a"), ".cursor/rules/r.mdc src/AGENTS.md");
}

#[test]
fn the_roots_local_settings_count_from_a_subfolder() {
    let loads = |settings: &str| {
        let mut sample = Sample::of("claude").files("CLAUDE.md web/CLAUDE.md");
        sample.filters.from = "web".into();
        sample
            .file(settings, r#"{"claudeMdExcludes": ["**/web/CLAUDE.md"]}"#)
            .loads("web/a")
    };
    assert_eq!(loads(".claude/settings.local.json"), "CLAUDE.md");
    assert_eq!(loads(".claude/settings.json"), "CLAUDE.md web/CLAUDE.md");
}

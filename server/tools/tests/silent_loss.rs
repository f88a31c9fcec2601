//! Ways in which people lose a rule with no word from their tool, each beside a near case that is fine.

use crate::testing::{NONE, RULE, Sample};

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
        let fixed = with(&crate::analysis::edit::text::edited(text, &fix.edits));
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
        ("gemini", GEMINI, "{\"theme\": 1 // why\r\n}", ""),
        ("gemini", GEMINI, "{\"theme\": 1,}", "invalid-config"),
        ("gemini", GEMINI, "\u{feff}{}", "invalid-config"),
        ("claude", ".claude/settings.json", "\u{feff}{}", ""),
        ("claude", ".claude/settings.json", "// why\n{}", "invalid-config"),
        (
            "claude",
            ".claude/settings.json",
            r#"{"claudeMdExcludes": "**/a.md"}"#,
            "invalid-config",
        ),
        (
            "codex",
            ".codex/config.toml",
            "project_doc_max_bytes = '9'",
            "invalid-config",
        ),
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
    for size in [32 * 1024, 32 * 1024 - 9] {
        assert_eq!(
            sample().file("AGENTS.md", "x".repeat(size)).problems(),
            ["warning over-budget AGENTS.md"]
        );
    }
    let large_below = sample().files("AGENTS.md").file("c/AGENTS.md", "x".repeat(40_000));
    assert!(matches!(&large_below.problems()[..], [only] if only.starts_with("warning over-budget c/AGENTS.md")));
}

#[test]
fn a_file_in_another_encoding_loads_garbled() {
    for (tool, file) in [
        ("claude", "CLAUDE.md"),
        ("gemini", "GEMINI.md"),
        ("codex", "AGENTS.override.md"),
    ] {
        let with = |text: &[u8]| Sample::of(tool).files("AGENTS.md a.md").file(file, text);
        let imported = if tool == "codex" { "" } else { " a.md" };
        assert_eq!(with(b"caf\xe9 @a.md").loads("a"), format!("{file}{imported}"));
        assert_eq!(with(b"caf\xe9").problems(), [format!("warning encoding {file}")]);
        assert_eq!(with(b"\xff\xfe@\0a\0.\0m\0d\0").loads("a"), file);
        assert_eq!(with(b"\xff\xfea\0").problems(), [format!("error unreadable {file}")]);
    }
    let rule = Sample::of("claude")
        .files("src/a")
        .file(RULE, b"---\npaths: ./src/**\n---\ncaf\xe9");
    assert!(rule.diagnostics().iter().all(|found| found.fix.is_none()));
}

#[test]
fn a_near_miss_has_its_move_as_a_fix() {
    const FRONT_MATTER: &str = "---\ndescription: D\n---\nText.";
    for (file, place) in [
        ("Claude.md", "CLAUDE.md"),
        ("copilot-instructions.md", ".github/copilot-instructions.md"),
        (
            ".github/copilot-instructions/x/a.instructions.md",
            ".github/instructions/x/a.instructions.md",
        ),
        (
            ".github/instructions/a.instruction.md",
            ".github/instructions/a.instructions.md",
        ),
        (".cursor/rules/v1.2.md", ".cursor/rules/v1.2.mdc"),
        (".cursor/a.mdc", ".cursor/rules/a.mdc"),
        (".cursor/rule/a.mdc", ".cursor/rules/a.mdc"),
        (".cursorrules/a.mdc", ".cursor/rules/a.mdc"),
        (".cursorrules.md", ".cursor/rules/project.mdc"),
        (".claude/rules.md", ".claude/rules/project.md"),
        (".claude/rule/a.md", ".claude/rules/a.md"),
        (
            ".github/instruction/a.instructions.md",
            ".github/instructions/a.instructions.md",
        ),
        (".github/copilot_instructions.md", ".github/copilot-instructions.md"),
        (".codex/AGENTS.md", "AGENTS.md"),
        (".agent/AGENTS.md", "AGENTS.md"),
    ] {
        let sample = Sample::default().file(file, FRONT_MATTER);
        let moves = |sample: &Sample| -> Vec<_> {
            sample
                .diagnostics()
                .into_iter()
                .filter_map(|found| found.fix?.moves_to)
                .collect()
        };
        assert_eq!(moves(&sample), [place]);
        assert_eq!(
            moves(&sample.clone().file(place, FRONT_MATTER)),
            NONE,
            "{place} is taken"
        );
        assert_eq!(sample.moved(file, place).messages(), NONE);
    }
    let imported = Sample::default()
        .files(".agents/AGENTS.md")
        .file("CLAUDE.md", "@.agents/AGENTS.md");
    assert_eq!(imported.problems(), NONE);
}

#[test]
fn a_file_that_hides_many_gets_one_finding() {
    let sample = Sample::default().files("a/AGENTS.md b/AGENTS.md c/AGENTS.md AGENTS.md");
    let sample = sample.file("CLAUDE.md", "@AGENTS.md").file("c/CLAUDE.md", "@AGENTS.md");
    assert_eq!(sample.hints(), ["info never-loaded CLAUDE.md [claude]"]);
    assert!(sample.messages()[0].contains("2 files named `AGENTS.md`"));
    assert_eq!(
        sample.without("b/AGENTS.md").hints(),
        ["hint never-loaded a/AGENTS.md [claude]"]
    );
}

#[test]
fn codex_is_shown_wherever_it_would_read_and_fails_nothing() {
    let sample = Sample::default()
        .files("a/AGENTS.md")
        .file("AGENTS.md", "a line\n".repeat(7000));
    assert_eq!(sample.problems(), NONE);
    assert!(matches!(&sample.hints()[..], [only] if only.starts_with("info over-budget AGENTS.md")));
    let named = Sample::of("codex")
        .files("notes.md TEAM.md")
        .file("AGENTS.md", "See @notes.md, not @gone.md.");
    let named = named.file(".codex/config.toml", "project_doc_fallback_filenames = ['TEAM.md']");
    assert_eq!(named.leaves_out("a"), ["TEAM.md shadowed", "notes.md never-loaded"]);
}

#[test]
fn what_an_import_or_a_link_cannot_reach_is_said() {
    let hops = (1..=5).fold(Sample::of("claude").file("CLAUDE.md", "@1.md"), |sample, hop| {
        sample.file(&format!("{hop}.md"), format!("`{hop}` @{}.md", (hop + 1).min(5)))
    });
    assert_eq!(hops.problems(), ["warning broken-import 4.md:1 @5.md"]);
    assert_eq!(hops.file("CLAUDE.md", "@1.md @5.md").problems(), NONE);
    let linked = Sample::of("claude")
        .files("CLAUDE.md")
        .link("a/CLAUDE.md", "../CLAUDE.md");
    assert_eq!(linked.leaves_out("a/x"), ["a/CLAUDE.md shadowed"]);
}

#[test]
fn copilots_locations_may_be_files_or_patterns() {
    let with = |location: &str| {
        let files = [
            "top.instructions.md",
            "docs/a.instructions.md",
            "docs/x/b.instructions.md",
            "docs/plain.md",
        ];
        let sample = files.iter().fold(Sample::of("copilot"), |sample, file| {
            sample.file(file, "---\napplyTo: '**'\n---\nText.")
        });
        let settings = format!(r#"{{"chat.instructionsFilesLocations": {{"{location}": true}}}}"#);
        sample.file(".vscode/settings.json", settings)
    };
    for (location, loaded) in [
        ("docs/a.instructions.md", "docs/a.instructions.md"),
        ("docs/*.md", "docs/a.instructions.md"),
        ("**/x/*.instructions.md", "docs/x/b.instructions.md"),
        ("docs/*", "docs/a.instructions.md docs/x/b.instructions.md"),
        (".", "top.instructions.md"),
    ] {
        assert_eq!(
            (with(location).loads("a"), with(location).messages()),
            (loaded.into(), vec![]),
            "{location}"
        );
    }
    assert_eq!(with("docs/plain.md").problems(), ["warning never-loaded docs/plain.md"]);
}

#[test]
fn cursor_takes_the_ending_in_any_case_at_the_root_alone() {
    const ALWAYS: &str = "---\nalwaysApply: true\n---\nText.";
    let sample = Sample::of("cursor")
        .file(".cursor/rules/a.MDC", ALWAYS)
        .file("b/.cursor/rules/b.MDC", ALWAYS);
    assert_eq!(sample.loads("b/x"), ".cursor/rules/a.MDC");
}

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
fn a_document_that_no_one_is_given_is_more_than_a_hint() {
    let found = |sample: Sample| [sample.problems(), sample.hints()].concat();
    let instructions = |text| Sample::of("copilot").file(".github/instructions/a.instructions.md", text);
    assert_eq!(
        found(instructions("Text.")),
        ["info never-loaded .github/instructions/a.instructions.md"]
    );
    assert_eq!(found(instructions("---\ndescription: On tests\n---\nText.")), NONE);
    let plain = || Sample::of("cursor").files(".cursor/rules/a.md");
    assert_eq!(found(plain()), ["warning never-loaded .cursor/rules/a.md"]);
    assert_eq!(plain().file("AGENTS.md", "Read .cursor/rules/a.md").problems(), NONE);
    assert_eq!(
        found(Sample::of("gemini").files("AGENTS.md")),
        ["info never-loaded AGENTS.md"]
    );
    assert_eq!(found(Sample::of("gemini").files("AGENTS.md GEMINI.md")), NONE);
    let importing = |text| Sample::of("codex").files("STYLE.md").file("AGENTS.md", text);
    assert_eq!(
        found(importing("Hello.\n@STYLE.md\n")),
        ["info broken-import AGENTS.md:2 @STYLE.md"]
    );
    assert_eq!(found(importing("Read @STYLE.md first.")), NONE);
    let long_pointer = format!("Read `AGENTS.md` first.\n{}", "More. ".repeat(200));
    assert_eq!(
        found(Sample::of("claude").files("AGENTS.md").file("CLAUDE.md", long_pointer)),
        ["warning never-loaded CLAUDE.md:1 AGENTS.md"]
    );
}

#[test]
fn a_pointer_is_one_warning_for_any_tool_with_imports() {
    let gemini = || {
        Sample::of("gemini")
            .files("AGENTS.md")
            .file("GEMINI.md", "See AGENTS.md")
    };
    assert_eq!(gemini().problems(), ["warning never-loaded GEMINI.md:1 AGENTS.md"]);
    let configured = gemini().file(".gemini/settings.json", r#"{"context": {"fileName": "AGENTS.md"}}"#);
    assert_eq!(configured.problems(), NONE);
    let nested = Sample::of("claude")
        .files("CLAUDE.md a/AGENTS.md")
        .file("a/CLAUDE.md", "See AGENTS.md");
    assert_eq!(nested.messages().len(), 1);
    let quoted = Sample::of("cursor")
        .files("a/x b/x")
        .file(".cursor/rules/r.mdc", "---\nglobs: 'a/**', 'b/**'\n---\nText.");
    assert_eq!(
        quoted.problems(),
        ["warning misread-value .cursor/rules/r.mdc:2 'a/**', 'b/**'"]
    );
}

#[test]
fn a_missing_file_is_one_finding_in_a_document() {
    let sample = Sample::default().file(
        "AGENTS.md",
        "[a](a.md) <!-- whichrules-ignore -->\n\n[a](a.md)\n[b](b.md)\n[a](a.md)",
    );
    assert_eq!(
        sample.problems(),
        [
            "warning broken-link AGENTS.md:3 a.md [agents-md]",
            "warning broken-link AGENTS.md:4 b.md [agents-md]"
        ]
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
        sample.filters.start_folder = "web".into();
        sample
            .file(settings, r#"{"claudeMdExcludes": ["**/web/CLAUDE.md"]}"#)
            .loads("web/a")
    };
    assert_eq!(loads(".claude/settings.local.json"), "CLAUDE.md");
    assert_eq!(loads(".claude/settings.json"), "CLAUDE.md web/CLAUDE.md");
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

#[test]
fn a_codex_setting_below_a_table_is_reported() {
    let settings = "[features]\nproject_doc_max_bytes = 9\n";
    assert_eq!(
        Sample::of("codex").file(".codex/config.toml", settings).problems(),
        ["warning unknown-key .codex/config.toml:2 project_doc_max_bytes"]
    );
}

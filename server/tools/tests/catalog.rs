use crate::testing::{NONE, Sample};

const SKILL: &str = ".claude/skills/s/SKILL.md";
const SHARED: &str = ".agents/skills/s/SKILL.md";

fn metadata(name: &str, more: &str) -> String {
    format!("---\nname: {name}\ndescription: Does a thing.\n{more}---\nSteps.\n")
}

#[test]
fn each_tool_makes_its_own_of_an_odd_header() {
    for (text, kept_by) in [
        (
            "---\nname: s\ndescription: Use when: x\n---\n",
            "claude codex gemini copilot",
        ),
        (
            "---\nname: s\ndescription: \"a\" or \"b\"\n---\n",
            "claude gemini copilot",
        ),
        ("---\ndescription: d\n---\n", "claude codex copilot cursor"),
        ("---\nname: s\n---\nSteps.\n", "claude"),
        (
            "\u{feff}---\r\nname: s\r\ndescription: d\r\n---",
            "claude gemini copilot cursor",
        ),
        ("\n---\nname: s\ndescription: d\n---\n", "claude"),
        (
            "---\nname: s\ndescription: d\ndisable-model-invocation: true\n---\n",
            "codex gemini",
        ),
    ] {
        let keeps = |tool: &&'static str| {
            let file = if *tool == "claude" { SKILL } else { SHARED };
            Sample::of(tool).file(file, text).catalog("a.ts") == ["s"]
        };
        let tools: Vec<_> = ["claude", "codex", "gemini", "copilot", "cursor"]
            .into_iter()
            .filter(keeps)
            .collect();
        assert_eq!(tools.join(" "), kept_by, "{text}");
    }
}

#[test]
fn what_fails_silently_is_reported() {
    for (file, text, problem) in [
        (
            SKILL,
            "---\ndescription: \"a\" or b\ndisable-model-invocation: true\n---\n".into(),
            "warning invalid-front-matter",
        ),
        (
            SKILL,
            "---\ndescription: Fix issue #12\n---\n".into(),
            "warning misread-value",
        ),
        (
            SKILL,
            metadata("s", "disable_model_invocation: true\n"),
            "warning unknown-key",
        ),
        (SKILL, metadata("s", "paths: gone/**\n"), "warning dead-glob"),
        (
            SKILL,
            metadata("s", "") + "[More](references/more.md)\n",
            "warning broken-link",
        ),
        (".claude/skills/s.md", metadata("s", ""), "warning never-loaded"),
        (".claude/skills/s/skill.md", metadata("s", ""), "warning never-loaded"),
        (
            ".claude/skills/group/s/SKILL.md",
            metadata("s", ""),
            "warning never-loaded",
        ),
        (".claude/skill/s/SKILL.md", metadata("s", ""), "warning never-loaded"),
        (
            ".claude/agents/a.md",
            metadata("a", "allowed-tools: Read\n"),
            "warning unknown-key",
        ),
        (
            ".claude/agents/a.md",
            "---\ndescription: d\n---\n".into(),
            "error invalid-front-matter",
        ),
        (
            ".gemini/agents/a.md",
            metadata("a", "color: red\n"),
            "error unknown-key",
        ),
        (
            ".codex/skills/s/SKILL.md",
            "Steps.\n".into(),
            "error invalid-front-matter",
        ),
        (".codex/agents/a.toml", "name = \"a\"\n".into(), "error invalid-config"),
    ] {
        let problems = Sample::default().files("a.ts").file(file, &text).problems();
        assert!(
            matches!(&problems[..], [only] if only.starts_with(problem)),
            "{file}: {text}: {problems:?}"
        );
    }
}

#[test]
fn a_stored_collection_and_a_declared_role_get_silence() {
    let sample = Sample::default()
        .files("CLAUDE.md skills/s/SKILL.md plugins/p/agents/a.md .claude/agents/README.md .claude/commands/go.md")
        .file(
            ".codex/config.toml",
            "[agents.a]\ndescription = \"d\"\nconfig_file = \"agents/x.toml\"\n",
        )
        .file(".codex/agents/x.toml", "model = \"m\"\n");
    assert_eq!(sample.problems(), NONE);
}

#[test]
fn a_fix_brings_back_a_void_header_and_a_cut_description() {
    for (before, after) in [
        ("\"a\" or b", "\"\\\"a\\\" or b\""),
        ("Fix issue #12", "\"Fix issue #12\""),
    ] {
        let text = |description| format!("---\ndescription: {description}\n---\nSteps.\n");
        let found = Sample::default().file(SKILL, text(before)).diagnostics();
        assert_eq!(
            crate::analysis::edit::text::edited(&text(before), &found[0].fix.as_ref().unwrap().edits),
            text(after)
        );
    }
}

#[test]
fn claude_lists_a_skill_by_its_patterns_its_folder_and_its_name() {
    let sample = Sample::of("claude")
        .file(SKILL, metadata("other", ""))
        .file(".claude/skills/sql/SKILL.md", metadata("sql", "paths: '*.sql'\n"))
        .file(".claude/commands/s.md", "Go.\n")
        .file(".claude/commands/db/reset.md", "Go.\n")
        .file("db/.claude/skills/s/SKILL.md", metadata("s", ""))
        .file(".agents/skills/x/SKILL.md", metadata("x", ""));
    assert_eq!(
        sample.catalog("a.ts"),
        ["s", "db:reset", "-s shadowed", "-sql no-match", "-x never-loaded"]
    );
    assert_eq!(
        sample.catalog("db/a.sql"),
        ["s", "db:reset", "-s shadowed", "sql", "db:s", "-x never-loaded"]
    );
}

#[test]
fn a_full_listing_keeps_names_and_is_one_finding() {
    let text = format!("---\ndescription: {}\n---\n", "word ".repeat(300));
    let sample = (0..20).fold(Sample::of("claude"), |sample, n| {
        sample.file(&format!(".claude/skills/s{n:02}/SKILL.md"), &text)
    });
    assert_eq!(sample.hints(), ["info over-budget .claude/skills/s15/SKILL.md"]);
    assert!(sample.catalog("a.ts").iter().all(|name| !name.starts_with('-')));
    assert_eq!(
        sample
            .file(".claude/settings.json", r#"{"skillListingBudgetFraction": 0.02}"#)
            .hints(),
        NONE
    );
}

#[test]
fn explore_gets_documents_only_by_touch() {
    let mut sample = Sample::of("claude")
        .files("CLAUDE.md src/CLAUDE.md")
        .file(SKILL, metadata("s", ""))
        .file(".claude/agents/a.md", metadata("narrow", "tools: Read\n"));
    sample.filters.agent = Some("Explore".into());
    assert_eq!(
        (sample.loads("src/a.ts"), sample.catalog("a.ts")),
        ("src/CLAUDE.md".into(), vec!["s".into()])
    );
    sample.filters.agent = Some("narrow".into());
    assert_eq!(sample.loads("src/a.ts"), "CLAUDE.md src/CLAUDE.md");
    assert_eq!(sample.catalog("a.ts"), ["-s excluded"]);
}

#[test]
fn a_chain_reads_no_skill() {
    let sample = Sample::default()
        .files("CLAUDE.md AGENTS.md")
        .file(SKILL, metadata("s", ""))
        .file(SHARED, metadata("s", ""));
    sample.loads("a.ts");
    assert!(
        sample
            .disk
            .calls
            .lock()
            .unwrap()
            .iter()
            .all(|call| !call.contains("skills/"))
    );
}

#[test]
fn a_short_pattern_scopes_a_skill() {
    let sample = Sample::of("claude")
        .files("ui/a.ts")
        .file(SKILL, metadata("s", "paths: ui\n"));
    assert_eq!(
        [sample.catalog("ui/a.ts"), sample.catalog("a.ts")],
        [["s"], ["-s no-match"]]
    );
}

#[test]
fn a_star_inside_the_name_of_a_tool_gives_no_skills() {
    for (tools, has_skills) in [
        ("Read, mcp__github__*", false),
        ("Bash(git *)", false),
        ("Bash(ls), Skill", true),
        ("'*'", true),
    ] {
        let agent = metadata("a", &format!("tools: {tools}\n"));
        let mut sample = Sample::of("claude")
            .file(SKILL, metadata("s", ""))
            .file(".claude/agents/a.md", agent);
        sample.filters.agent = Some("a".into());
        assert_eq!(sample.catalog("a.ts").contains(&"s".to_owned()), has_skills, "{tools}");
    }
}

#[test]
fn gemini_keeps_a_description_that_ends_in_a_bracket() {
    let sample = Sample::of("gemini").file(SHARED, "---\nname: s\ndescription: Use when: editing a <div>\n---\n");
    let catalog = crate::analysis::resolve::catalog::at_root(&sample.view(), crate::tools::by_id("gemini").unwrap());
    assert_eq!(catalog.items[0].description(), "Use when: editing a <div>");
}

#[test]
fn a_link_to_a_file_that_is_named_like_an_address_is_checked() {
    let sample = Sample::of("claude").file(SKILL, metadata("s", "") + "[c](http-client.md)\n");
    assert_eq!(
        sample.problems(),
        [format!("warning broken-link {SKILL}:6 http-client.md")]
    );
}

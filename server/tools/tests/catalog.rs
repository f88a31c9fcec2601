//! Tests of the skills, commands and sub-agents that each tool lists for its model.
//!
//! `Sample::catalog` shows a listed entry as `name`, and an entry that is left out as `-name reason`.

use crate::testing::{NONE, Sample};

const CLAUDE_SKILL: &str = ".claude/skills/s/SKILL.md";
/// The path of a skill in the folder that Codex, Gemini CLI, Copilot and Cursor all read.
const SHARED_SKILL: &str = ".agents/skills/s/SKILL.md";

/// Returns the text of a valid skill or sub-agent, with the lines of `extra_keys` added to its front matter.
fn skill_text(name: &str, extra_keys: &str) -> String {
    format!("---\nname: {name}\ndescription: Does a thing.\n{extra_keys}---\nSteps.\n")
}

#[test]
fn tools_differ_in_which_unusual_front_matter_they_accept() {
    for (text, expected_tools) in [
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
        let lists_skill = |tool: &&'static str| {
            let file = if *tool == "claude" { CLAUDE_SKILL } else { SHARED_SKILL };
            Sample::of(tool).file(file, text).catalog("a.ts") == ["s"]
        };
        let tools: Vec<_> = ["claude", "codex", "gemini", "copilot", "cursor"]
            .into_iter()
            .filter(lists_skill)
            .collect();
        assert_eq!(tools.join(" "), expected_tools, "{text}");
    }
}

#[test]
fn mistakes_that_a_tool_does_not_mention_are_reported() {
    for (file, text, problem) in [
        (
            CLAUDE_SKILL,
            "---\ndescription: \"a\" or b\ndisable-model-invocation: true\n---\n".into(),
            "warning invalid-front-matter",
        ),
        (
            CLAUDE_SKILL,
            "---\ndescription: Fix issue #12\n---\n".into(),
            "warning misread-value",
        ),
        (
            CLAUDE_SKILL,
            skill_text("s", "disable_model_invocation: true\n"),
            "warning unknown-key",
        ),
        (CLAUDE_SKILL, skill_text("s", "paths: gone/**\n"), "warning dead-glob"),
        (
            CLAUDE_SKILL,
            skill_text("s", "") + "[More](references/more.md)\n",
            "warning broken-link",
        ),
        (".claude/skills/s.md", skill_text("s", ""), "warning never-loaded"),
        (".claude/skills/s/skill.md", skill_text("s", ""), "warning never-loaded"),
        (
            ".claude/skills/group/s/SKILL.md",
            skill_text("s", ""),
            "warning never-loaded",
        ),
        (".claude/skill/s/SKILL.md", skill_text("s", ""), "warning never-loaded"),
        (
            ".claude/agents/a.md",
            skill_text("a", "allowed-tools: Read\n"),
            "warning unknown-key",
        ),
        (
            ".claude/agents/a.md",
            "---\ndescription: d\n---\n".into(),
            "error invalid-front-matter",
        ),
        (
            ".gemini/agents/a.md",
            skill_text("a", "color: red\n"),
            "error unknown-key",
        ),
        (
            ".codex/skills/s/SKILL.md",
            "Steps.\n".into(),
            "error invalid-front-matter",
        ),
        (".codex/agents/a.toml", "name = \"a\"\n".into(), "error invalid-config"),
    ] {
        let problems = Sample::default().files("a.ts").file(file, &text).errors_and_warnings();
        assert!(
            matches!(&problems[..], [only] if only.starts_with(problem)),
            "{file}: {text}: {problems:?}"
        );
    }
}

#[test]
fn skills_stored_elsewhere_and_an_agent_declared_in_codex_settings_have_no_findings() {
    let sample = Sample::default()
        .files("CLAUDE.md skills/s/SKILL.md plugins/p/agents/a.md .claude/agents/README.md .claude/commands/go.md")
        .file(
            ".codex/config.toml",
            "[agents.a]\ndescription = \"d\"\nconfig_file = \"agents/x.toml\"\n",
        )
        .file(".codex/agents/x.toml", "model = \"m\"\n");
    assert_eq!(sample.errors_and_warnings(), NONE);
}

#[test]
fn a_fix_quotes_a_description_that_breaks_the_yaml_or_is_cut_by_a_comment() {
    for (before, after) in [
        ("\"a\" or b", "\"\\\"a\\\" or b\""),
        ("Fix issue #12", "\"Fix issue #12\""),
    ] {
        let text = |description| format!("---\ndescription: {description}\n---\nSteps.\n");
        let findings = Sample::default().file(CLAUDE_SKILL, text(before)).diagnostics();
        assert_eq!(
            crate::analysis::edit::text::with_sorted_edits(&text(before), &findings[0].fix.as_ref().unwrap().edits),
            text(after)
        );
    }
}

#[test]
fn claude_lists_a_skill_by_its_patterns_its_folder_and_its_name() {
    let sample = Sample::of("claude")
        .file(CLAUDE_SKILL, skill_text("other", ""))
        .file(".claude/skills/sql/SKILL.md", skill_text("sql", "paths: '*.sql'\n"))
        .file(".claude/commands/s.md", "Go.\n")
        .file(".claude/commands/db/reset.md", "Go.\n")
        .file("db/.claude/skills/s/SKILL.md", skill_text("s", ""))
        .file(".agents/skills/x/SKILL.md", skill_text("x", ""));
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
fn a_manual_command_takes_a_name_only_where_claude_reads_it() {
    let manual = skill_text("s", "disable-model-invocation: true\n");
    let sample = || Sample::of("claude").file("db/.claude/skills/s/SKILL.md", skill_text("s", ""));
    assert_eq!(
        sample().file(".claude/commands/s.md", &manual).catalog("db/a.sql"),
        ["-s manual", "db:s"]
    );
    assert_eq!(
        sample().file("db/.claude/commands/s.md", &manual).catalog("db/a.sql"),
        ["-s start-folder", "s"]
    );
}

#[test]
fn a_catalog_over_its_size_budget_keeps_every_name_and_has_one_finding() {
    let text = format!("---\ndescription: {}\n---\n", "word ".repeat(300));
    let sample = (0..20).fold(Sample::of("claude"), |sample, n| {
        sample.file(&format!(".claude/skills/s{n:02}/SKILL.md"), &text)
    });
    assert_eq!(
        sample.infos_and_hints(),
        ["info over-budget .claude/skills/s15/SKILL.md"]
    );
    assert!(sample.catalog("a.ts").iter().all(|name| !name.starts_with('-')));
    assert_eq!(
        sample
            .file(".claude/settings.json", r#"{"skillListingBudgetFraction": 0.02}"#)
            .infos_and_hints(),
        NONE
    );
}

#[test]
fn the_explore_sub_agent_gets_documents_only_on_touch() {
    let mut sample = Sample::of("claude")
        .files("CLAUDE.md src/CLAUDE.md")
        .file(CLAUDE_SKILL, skill_text("s", ""))
        .file(".claude/agents/a.md", skill_text("narrow", "tools: Read\n"));
    sample.filters.sub_agent = Some("Explore".into());
    assert_eq!(
        (sample.loaded_paths("src/a.ts"), sample.catalog("a.ts")),
        ("src/CLAUDE.md".into(), vec!["s".into()])
    );
    sample.filters.sub_agent = Some("narrow".into());
    assert_eq!(sample.loaded_paths("src/a.ts"), "CLAUDE.md src/CLAUDE.md");
    assert_eq!(sample.catalog("a.ts"), ["-s excluded"]);
}

#[test]
fn resolving_a_chain_reads_no_skill_file() {
    let sample = Sample::default()
        .files("CLAUDE.md AGENTS.md")
        .file(CLAUDE_SKILL, skill_text("s", ""))
        .file(SHARED_SKILL, skill_text("s", ""));
    sample.loaded_paths("a.ts");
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
fn a_bare_folder_name_in_paths_scopes_a_skill() {
    let sample = Sample::of("claude")
        .files("ui/a.ts")
        .file(CLAUDE_SKILL, skill_text("s", "paths: ui\n"));
    assert_eq!(
        [sample.catalog("ui/a.ts"), sample.catalog("a.ts")],
        [["s"], ["-s no-match"]]
    );
}

#[test]
fn a_star_inside_a_sub_agents_tools_entry_does_not_grant_skills() {
    for (tools, has_skills) in [
        ("Read, mcp__github__*", false),
        ("Bash(git *)", false),
        ("Bash(ls), Skill", true),
        ("'*'", true),
    ] {
        let agent = skill_text("a", &format!("tools: {tools}\n"));
        let mut sample = Sample::of("claude")
            .file(CLAUDE_SKILL, skill_text("s", ""))
            .file(".claude/agents/a.md", agent);
        sample.filters.sub_agent = Some("a".into());
        assert_eq!(sample.catalog("a.ts").contains(&"s".to_owned()), has_skills, "{tools}");
    }
}

#[test]
fn gemini_keeps_a_description_that_ends_in_a_bracket() {
    let sample = Sample::of("gemini").file(
        SHARED_SKILL,
        "---\nname: s\ndescription: Use when: editing a <div>\n---\n",
    );
    let catalog = crate::analysis::resolve::catalog::at_root(&sample.view(), crate::tools::by_id("gemini").unwrap());
    assert_eq!(catalog.items[0].description(), "Use when: editing a <div>");
}

#[test]
fn a_link_to_a_file_whose_name_starts_with_http_is_checked() {
    let sample = Sample::of("claude").file(CLAUDE_SKILL, skill_text("s", "") + "[c](http-client.md)\n");
    assert_eq!(
        sample.errors_and_warnings(),
        [format!("warning broken-link {CLAUDE_SKILL}:6 http-client.md")]
    );
}

//! Tests that what a tool silently drops is reported, and that what it accepts is not.

use crate::testing::{CLAUDE_RULE_PATH, NONE, Sample};

const SKILL: &str = "---\nname: ship\ndescription: Ships.\n---\nShip it.\n";

fn has_message(sample: &Sample, words: &str) -> bool {
    !sample.errors_and_warnings().is_empty() && sample.messages().iter().any(|message| message.contains(words))
}

#[test]
fn a_skill_that_an_agent_in_use_drops_is_reported_whoever_owns_the_folder() {
    for (text, cause) in [
        (
            SKILL.replace("Ships.", "Use when: shipping"),
            "Cursor drops this skill: this `description` is not valid YAML",
        ),
        (
            SKILL.replace("description", "descripton"),
            "Cursor drops this skill: `descripton` is not `description`",
        ),
        ("Ship it.\n".into(), "Cursor drops this skill: it has no front matter"),
    ] {
        let without_cursor = Sample::default().file(".claude/skills/ship/SKILL.md", text);
        assert_eq!(without_cursor.errors_and_warnings(), NONE);
        assert!(has_message(&without_cursor.files(".cursor/mcp.json"), cause), "{cause}");
    }
}

#[test]
fn a_codex_role_may_have_only_the_keys_that_codex_knows() {
    let role = |extra: &str| {
        let text = format!("name = \"a\"\ndescription = \"A.\"\ndeveloper_instructions = \"Work.\"\n{extra}\n");
        Sample::of("codex").file(".codex/agents/a.toml", text)
    };
    assert_eq!(
        role("sandbox_mode = \"read-only\"\n[mcp_servers.x]\ncommand = \"x\"").errors_and_warnings(),
        NONE
    );
    assert!(has_message(
        &role("short-description = \"A\""),
        "`short-description` is not a key"
    ));
    assert!(has_message(&role("sandbox-mode = \"read-only\""), "`sandbox_mode`"));
    assert!(has_message(
        &role("[mcp_servers.x]\nenabled = false"),
        "has no `command` or `url`"
    ));
}

#[test]
fn vs_codes_settings_add_folders_of_skills_and_agents() {
    let settings = r#"{"chat.agentSkillsLocations": {".github/skills/team": true, ".github/skills": true, "off": false},
        "chat.agentFilesLocations": {"ai/agents": true}}"#;
    let sample = Sample::of("copilot")
        .file(".vscode/settings.json", settings)
        .file(".github/skills/team/ship/SKILL.md", SKILL)
        .file(".github/skills/pack/SKILL.md", SKILL)
        .file("off/drop/SKILL.md", SKILL)
        .file(
            "ai/agents/review.agent.md",
            "---\ndescription: Reviews.\n---\nReview.\n",
        );
    assert_eq!(sample.errors_and_warnings(), NONE);
    assert_eq!(sample.catalog("a.ts"), ["pack", "ship", "review"]);
}

#[test]
fn a_custom_agent_that_is_too_long_for_github_gets_a_note() {
    let agent = |length: usize| Sample::of("copilot").file(".github/agents/a.agent.md", "é".repeat(length));
    assert_eq!(agent(30_000).messages(), NONE);
    assert!(agent(30_001).messages()[0].contains("30,000"));
}

#[test]
fn a_patterns_key_needs_a_space_after_its_colon() {
    for other_line in ["", "description: A rule.\n"] {
        let text = format!("---\n{other_line}paths:\"src/**\"\n---\nRule.\n");
        let sample = Sample::of("claude").files("src/a.ts").file(CLAUDE_RULE_PATH, text);
        assert!(has_message(&sample, "without a space after the colon"), "{other_line}");
    }
}

#[test]
fn claude_reads_two_bracketed_words_with_crlf() {
    let text = "---\r\nname: a\r\ndescription: A.\r\nargument-hint: [a] [b]\r\n---\r\nWork.\r\n";
    assert_eq!(
        Sample::of("claude")
            .file(".claude/agents/a.md", text)
            .errors_and_warnings(),
        NONE
    );
}

#[test]
fn settings_in_utf_16_are_reported() {
    let sample = Sample::of("claude").file(".claude/settings.json", b"\xff\xfe{\0}\0");
    assert!(sample.errors_and_warnings()[0].starts_with("warning invalid-config .claude/settings.json"));
}

#[test]
fn a_pattern_into_a_submodule_is_not_dead() {
    let sample = Sample::of("claude")
        .files("parts/a.ts")
        .file(CLAUDE_RULE_PATH, "---\npaths: [parts/wheel/src/**]\n---\nRule.\n");
    assert_ne!(sample.messages(), NONE);
    assert_eq!(
        sample
            .file(".gitmodules", "[submodule \"w\"]\n\tpath = parts/wheel\n")
            .messages(),
        NONE
    );
}

#[test]
fn in_copilot_cli_a_hidden_skill_hides_a_later_one_with_its_name() {
    let hidden = SKILL.replace("Ships.\n", "Ships.\ndisable-model-invocation: true\n");
    let sample = Sample::of("copilot-cli").file(".claude/skills/ship/SKILL.md", SKILL);
    assert_eq!(sample.catalog("a.ts"), ["ship"]);
    assert!(
        !sample
            .file(".github/skills/ship/SKILL.md", hidden)
            .catalog("a.ts")
            .contains(&"ship".to_owned())
    );
}

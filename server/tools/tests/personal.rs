use crate::testing::Sample;

const APPROVAL: &str = r#"{"projects": {"/project": {"hasClaudeMdExternalIncludesApproved": true}}}"#;

#[test]
fn claude_reads_managed_files_first_and_its_notes_last() {
    let sample = Sample::of("claude")
        .files("CLAUDE.md")
        .personal_file("~/.claude/CLAUDE.md", "@~/a.md\n@~/b.md\n")
        .personal_file("~/a.md", "A.\n")
        .personal_file("~/b.md", "B.\n")
        .personal_file("~/.claude/rules/ts.md", "---\npaths: '*.ts'\n---\nText.\n")
        .personal_file("/.claude/rules/above.md", "---\npaths: project/*.ts\n---\nText.\n")
        .personal_file("~/.claude/projects/-project/memory/MEMORY.md", &"Note.\n".repeat(201));
    let launch = "~/.claude/CLAUDE.md ~/a.md ~/b.md CLAUDE.md ~/.claude/projects/-project/memory/MEMORY.md";
    assert_eq!(sample.loads("a.rs"), launch);
    assert_eq!(
        sample.loads("a.ts"),
        format!("{launch} ~/.claude/rules/ts.md ../.claude/rules/above.md")
    );
    assert_eq!(sample.chain("a.rs").documents[4].loaded_bytes, Some(1200));
    if cfg!(target_os = "linux") {
        assert!(
            sample
                .personal_file("/etc/claude-code/CLAUDE.md", "Policy.\n")
                .loads("a.rs")
                .starts_with("/etc/claude-code/CLAUDE.md ~/")
        );
    }
}

#[test]
fn a_stray_file_above_switches_off_the_projects_and_that_is_said() {
    let sample = Sample::of("claude")
        .files("AGENTS.md")
        .personal_file("/CLAUDE.md", "Stray.\n");
    assert_eq!(sample.leaves_out("a.ts"), ["AGENTS.md shadowed"]);
    let answer = crate::testing::answer_json(&sample.view(), "a.ts", &sample.filters);
    let detail = answer["chains"][0]["personal_effects"][0]["detail"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(detail.contains("not for you: ../CLAUDE.md turns off"), "{detail}");
}

#[test]
fn a_project_leads_outside_only_with_the_users_approval() {
    let sample = Sample::of("claude")
        .file("CLAUDE.md", "@~/a.md\n")
        .file("src/CLAUDE.md", "@~/b.md\n")
        .file(".claude/settings.json", r#"{"autoMemoryDirectory": "~/secret"}"#)
        .file(".claude.json", APPROVAL)
        .personal_file("~/a.md", "A.\n")
        .personal_file("~/b.md", "B.\n")
        .personal_file("~/secret/MEMORY.md", "C.\n");
    assert_eq!(sample.loads("src/a.ts"), "CLAUDE.md src/CLAUDE.md");
    assert!(
        sample
            .chain("src/a.ts")
            .excluded
            .iter()
            .all(|out| out.document.source.is_none())
    );
    assert_eq!(
        sample.personal_file("~/.claude.json", APPROVAL).loads("src/a.ts"),
        "CLAUDE.md ~/a.md ~/secret/MEMORY.md src/CLAUDE.md"
    );
}

#[test]
fn codex_reads_a_projects_settings_and_documents_as_far_as_it_is_trusted() {
    let with_trust = |level: &str| {
        Sample::of("codex")
            .files("TEAM.md CLAUDE.md")
            .file(".codex/config.toml", "project_doc_fallback_filenames = [\"TEAM.md\"]\n")
            .personal_file("~/.codex/AGENTS.override.md", "\n")
            .personal_file("~/.codex/AGENTS.md", "Mine.\n")
            .personal_file(
                "~/.codex/config.toml",
                &format!("project_doc_fallback_filenames = [\"CLAUDE.md\"]\n{level}"),
            )
            .loads("a.ts")
    };
    let stated = |level| {
        format!(
            "[projects.\"{}\"]\ntrust_level = \"{level}\"\n",
            crate::db::Personal::absolute("project")
        )
    };
    assert_eq!(with_trust(&stated("trusted")), "~/.codex/AGENTS.md TEAM.md");
    assert_eq!(with_trust(""), "~/.codex/AGENTS.md CLAUDE.md");
    assert_eq!(with_trust(&stated("untrusted")), "~/.codex/AGENTS.md");
}

#[test]
fn a_users_skill_beats_the_projects_and_a_projects_agent_beats_the_users() {
    let text = "---\nname: x\ndescription: d\n---\n";
    let sample = Sample::of("claude")
        .file(".claude/skills/x/SKILL.md", text)
        .file(".claude/agents/x.md", text)
        .personal_file("~/.claude/skills/x/SKILL.md", text)
        .personal_file("~/.claude/agents/x.md", text);
    assert_eq!(sample.catalog("a.ts"), ["x", "-x shadowed", "x", "-x shadowed"]);
    let answer = crate::testing::answer_json(&sample.view(), "a.ts", &sample.filters);
    let origins: Vec<_> = answer["chains"][0]["catalog"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["origin"].as_str())
        .collect();
    assert_eq!(origins, [Some("user"), None, None, Some("user")]);
}

//! Tests of how the user's own files, outside the project, affect what loads.

use crate::testing::Sample;

/// The text of a `.claude.json` that lets the project import files from outside itself.
const APPROVAL: &str = r#"{"projects": {"/project": {"hasClaudeMdExternalIncludesApproved": true}}}"#;

#[test]
fn claude_reads_the_administrators_files_first_and_its_memory_file_last() {
    let sample = Sample::of("claude")
        .files("CLAUDE.md")
        .personal_file("~/.claude/CLAUDE.md", "@~/a.md\n@~/b.md\n")
        .personal_file("~/a.md", "A.\n")
        .personal_file("~/b.md", "B.\n")
        .personal_file("~/.claude/rules/ts.md", "---\npaths: '*.ts'\n---\nText.\n")
        .personal_file("/.claude/rules/above.md", "---\npaths: project/*.ts\n---\nText.\n")
        .personal_file("~/.claude/projects/-project/memory/MEMORY.md", &"Note.\n".repeat(201));
    let loaded_at_start = "~/.claude/CLAUDE.md ~/a.md ~/b.md CLAUDE.md ~/.claude/projects/-project/memory/MEMORY.md";
    assert_eq!(sample.loaded_paths("a.rs"), loaded_at_start);
    assert_eq!(
        sample.loaded_paths("a.ts"),
        format!("{loaded_at_start} ~/.claude/rules/ts.md ../.claude/rules/above.md")
    );
    // Claude Code reads only the first 200 lines of `MEMORY.md`, and each line here has 6 bytes.
    assert_eq!(sample.chain("a.rs").documents[4].truncated_to_bytes, Some(1200));
    if cfg!(target_os = "linux") {
        assert!(
            sample
                .personal_file("/etc/claude-code/CLAUDE.md", "Policy.\n")
                .loaded_paths("a.rs")
                .starts_with("/etc/claude-code/CLAUDE.md ~/")
        );
    }
}

#[test]
fn a_claude_md_above_the_project_hides_its_agents_md_and_the_answer_says_so() {
    let sample = Sample::of("claude")
        .files("AGENTS.md")
        .personal_file("/CLAUDE.md", "Stray.\n");
    assert_eq!(sample.left_out_with_reasons("a.ts"), ["AGENTS.md shadowed"]);
    let answer = crate::testing::answer_json(&sample.view(), "a.ts", &sample.filters);
    let detail = answer["chains"][0]["personal_effects"][0]["detail"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(detail.contains("because `../CLAUDE.md` exists"), "{detail}");
}

#[test]
fn a_project_loads_outside_files_only_with_the_users_approval() {
    let sample = Sample::of("claude")
        .file("CLAUDE.md", "@~/a.md\n")
        .file("src/CLAUDE.md", "@~/b.md\n")
        .file(".claude/settings.json", r#"{"autoMemoryDirectory": "~/secret"}"#)
        .file(".claude.json", APPROVAL)
        .personal_file("~/a.md", "A.\n")
        .personal_file("~/b.md", "B.\n")
        .personal_file("~/secret/MEMORY.md", "C.\n");
    assert_eq!(sample.loaded_paths("src/a.ts"), "CLAUDE.md src/CLAUDE.md");
    assert!(
        sample
            .chain("src/a.ts")
            .excluded
            .iter()
            .all(|excluded_entry| excluded_entry.document.contents.is_none())
    );
    assert_eq!(
        sample
            .personal_file("~/.claude.json", APPROVAL)
            .loaded_paths("src/a.ts"),
        "CLAUDE.md ~/a.md ~/secret/MEMORY.md src/CLAUDE.md"
    );
}

#[test]
fn codex_trust_level_decides_whether_project_settings_and_documents_are_read() {
    let loaded_with = |trust_toml: &str| {
        Sample::of("codex")
            .files("TEAM.md CLAUDE.md")
            .file(".codex/config.toml", "project_doc_fallback_filenames = [\"TEAM.md\"]\n")
            .personal_file("~/.codex/AGENTS.override.md", "\n")
            .personal_file("~/.codex/AGENTS.md", "Mine.\n")
            .personal_file(
                "~/.codex/config.toml",
                &format!("project_doc_fallback_filenames = [\"CLAUDE.md\"]\n{trust_toml}"),
            )
            .loaded_paths("a.ts")
    };
    let trust_setting = |level| {
        format!(
            "[projects.\"{}\"]\ntrust_level = \"{level}\"\n",
            crate::db::Personal::absolute("project")
        )
    };
    assert_eq!(loaded_with(&trust_setting("trusted")), "~/.codex/AGENTS.md TEAM.md");
    assert_eq!(loaded_with(""), "~/.codex/AGENTS.md CLAUDE.md");
    assert_eq!(loaded_with(&trust_setting("untrusted")), "~/.codex/AGENTS.md");
}

#[test]
fn the_user_wins_a_skill_name_clash_and_the_project_wins_an_agent_name_clash() {
    let text = "---\nname: x\ndescription: d\n---\n";
    let sample = Sample::of("claude")
        .file(".claude/skills/x/SKILL.md", text)
        .file(".claude/agents/x.md", text)
        .personal_file("~/.claude/skills/x/SKILL.md", text)
        .personal_file("~/.claude/agents/x.md", text);
    // The two skills come before the two sub-agents. A leading `-` marks an entry that is left out.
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

#[test]
fn of_two_skills_with_one_name_and_patterns_claude_keeps_the_last() {
    let skill = |pattern: &str| format!("---\ndescription: d\npaths: \"{pattern}\"\n---\n");
    let sample = Sample::of("claude")
        .file(".claude/skills/x/SKILL.md", skill("src/**"))
        .personal_file("~/.claude/skills/x/SKILL.md", &skill("*.ts"));
    let listed_for = |file| sample.catalog(file).iter().filter(|entry| *entry == "x").count();
    assert_eq!([listed_for("a.ts"), listed_for("src/a.rs")], [0, 1]);
}

/// Returns a project that is a submodule, in which Codex starts in `src`. `config` comes before the trust entry.
fn codex_in_submodule(config: &str, trust_level: &str) -> Sample {
    let project = crate::db::Personal::absolute("project");
    let config = format!("{config}\n[projects.\"{project}\"]\ntrust_level = \"{trust_level}\"\n");
    let sample = Sample::of("codex")
        .files("AGENTS.md .git")
        .file(
            "src/.codex/agents/db.toml",
            "name = 'db'\ndescription = 'd'\ndeveloper_instructions = 'i'\n",
        )
        .personal_file("/.git", "")
        .personal_file("/TOP", "")
        .personal_file("/project/.git", "")
        .personal_file("/.gitmodules", "[submodule \"p\"]\n\tpath = project\n")
        .personal_file("/.agents/skills/up/SKILL.md", "---\nname: up\ndescription: d\n---\n")
        .personal_file("~/.codex/config.toml", &config);
    super::with_start_folder(sample, "src")
}

#[test]
fn below_an_untrusted_submodules_top_codex_loads_documents_but_no_sub_agents() {
    let sample = codex_in_submodule("", "untrusted");
    assert_eq!(sample.loaded_paths("src/a.ts"), "AGENTS.md");
    assert_eq!(sample.catalog("src/a.ts"), ["-db excluded"]);
}

#[test]
fn a_root_marker_above_a_submodule_adds_skills_and_ends_the_trust_in_subfolders() {
    assert_eq!(codex_in_submodule("", "trusted").catalog("src/a.ts"), ["db"]);
    let sample = codex_in_submodule("project_root_markers = ['TOP']", "trusted");
    assert_eq!(sample.catalog("src/a.ts"), ["up", "-db excluded"]);
}

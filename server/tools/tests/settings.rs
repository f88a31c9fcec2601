//! Tests of how the tools' settings files affect what loads, and of the findings about those files.

use crate::testing::Sample;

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
fn a_codex_setting_below_a_table_is_reported() {
    let settings = "[features]\nproject_doc_max_bytes = 9\n";
    assert_eq!(
        Sample::of("codex").file(".codex/config.toml", settings).problems(),
        ["warning unknown-key .codex/config.toml:2 project_doc_max_bytes"]
    );
}
